package analysis

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/wasserstat/wasserstat/internal/dataset"
)

func prepared(l *lab, datasetID, params string) (*PrepareResult, *dataset.Dataset) {
	l.t.Helper()
	result := run[*PrepareResult](l, prepareJob, datasetID, params)
	return result, l.datasets[result.DatasetID]
}

func nearCoords(t *testing.T, m dataset.Measure, want ...float64) {
	t.Helper()
	if len(m.Coords) != len(want) {
		t.Fatalf("%s has %v, want %v", m.ID, m.Coords, want)
	}
	for i := range want {
		near(t, m.ID, m.Coords[i], want[i], 1e-12)
	}
}

func TestPrepareTransformsLeaveTheSourceAndTheClockAlone(t *testing.T) {
	source := samples(2, []float64{5, 1, -10, 2}, []float64{0, 3})
	source.Columns[1].Time = true
	l := newLab(t, source)
	result, data := prepared(l, "d0", `{"steps": [{"type": "asinh", "cofactor": 5}]}`)
	nearCoords(t, data.Measures[0], math.Asinh(1), 1, math.Asinh(-2), 2)
	nearCoords(t, source.Measures[0], 5, 1, -10, 2)
	if !data.Columns[1].Time || !slices.Equal(result.Params.Steps[0].Columns, []string{"x0"}) {
		t.Errorf("columns %v, params %v", data.Columns, result.Params.Steps)
	}
	_, again := prepared(l, result.DatasetID, `{"steps": [{"type": "columns", "columns": ["X1"]}, {"type": "log", "base": 2, "offset": 1}]}`)
	nearCoords(t, again.Measures[1], 2)
	near(t, "sorted afresh", again.Quantile(0, "").Mean(), (1+math.Log2(3))/2, 1e-12)
	if len(again.Recipe) != 2 || again.Recipe[0].DatasetID != "d0" || again.Recipe[1].DatasetID != result.DatasetID {
		t.Errorf("recipe %v", again.Recipe)
	}
}

func TestPrepareCompensateRecoversTheDyes(t *testing.T) {
	// The dyes (100, 10) are seen as (100+0.1·10, 0.2·100+10), here in the other order.
	source := samples(3, []float64{30, 7, 101})
	source.Measures[0].Spillover = &dataset.Spillover{Columns: []string{"x2", "x0"}, Matrix: [][]float64{{1, 0.2}, {0.1, 1}}}
	l := newLab(t, source)
	result, data := prepared(l, "d0", `{"steps": [{"type": "compensate"}]}`)
	nearCoords(t, data.Measures[0], 10, 7, 100)
	l.refuses(prepareJob, result.DatasetID, `{"steps": [{"type": "compensate"}]}`, "compensated or transformed already")
	l.refuses(prepareJob, "d0", `{"steps": [{"type": "asinh", "cofactor": 5}, {"type": "compensate"}]}`, "steps[1]", "before any transform")
	l.refuses(prepareJob, "d0", `{"steps": [{"type": "columns", "columns": ["x0"]}, {"type": "compensate"}]}`, `"x2"`)
	l.refuses(prepareJob, "d0", `{"steps": [{"type": "compensate", "spillover": {"columns": ["x0", "x1"], "matrix": [[1, 1], [1, 1]]}}]}`, "singular")
	if source.Measures[0].Spillover == nil {
		t.Error("the source lost its matrix")
	}
}

func TestPrepareStandardize(t *testing.T) {
	l := newLab(t, samples(2, []float64{1, 7, 2, 7, 6, 7}, []float64{10, 7, 20, 7}))
	mean, deviation := stat.PopMeanStdDev([]float64{1, 2, 6, 10, 20}, nil)
	result, data := prepared(l, "d0", `{"steps": [{"type": "standardise"}]}`)
	near(t, "center", result.Steps[0].Center[0], mean, 1e-12)
	nearCoords(t, data.Measures[1], (10-mean)/deviation, 0, (20-mean)/deviation, 0)
	_, data = prepared(l, "d0", `{"steps": [{"type": "standardize", "scope": "measure"}]}`)
	nearCoords(t, data.Measures[1], -1, 0, 1, 0)
	_, data = prepared(l, "d0", `{"steps": [{"type": "standardize", "columns": ["x0"], "center": [10], "scale": [5]}]}`)
	nearCoords(t, data.Measures[1], 0, 7, 2, 7)
}

func TestPrepareGatesCarryWeightsAndLabels(t *testing.T) {
	source := samples(2, []float64{0, 0, 1, 1, 2, 5, 3, 1}, []float64{9, 9})
	source.Measures[0].Weights = []float64{1, 2, 3, 6}
	source.Measures[0].PointLabels = []dataset.Label{{Name: "type", Values: []string{"a", "b", "c", "d"}}}
	l := newLab(t, source)
	const gate = `"steps": [{"type": "rectangle", "columns": ["x0", "x1"], "min": [1, null], "max": [null, 1]}, {"type": "standardize", "columns": ["x1"]}]`
	l.refuses(prepareJob, "d0", `{`+gate+`}`, "steps[0]", `"m1"`, "drop_empty")
	result, data := prepared(l, "d0", `{"drop_empty": true, `+gate+`}`)
	m := data.Measures[0]
	nearCoords(t, m, 1, 0, 3, 0)
	near(t, "weight", m.Weights[0], 0.25, 1e-15)
	near(t, "share kept", result.Tables()[0].Columns[3].Numbers[0], 8.0/12, 1e-15)
	if data.Len() != 1 || !slices.Equal(m.PointLabels[0].Values, []string{"b", "d"}) || result.Steps[0].Totals[1] != 0 {
		t.Errorf("%d measures, labels %v, totals %v", data.Len(), m.PointLabels, result.Steps[0].Totals)
	}
	_, data = prepared(l, "d0", `{"steps": [{"type": "polygon", "columns": ["x0", "x1"], "vertices": [[0, 0], [4, 0], [2, 2]], "outside": true}]}`)
	nearCoords(t, data.Measures[0], 2, 5)
}

func TestPrepareGatesHistograms(t *testing.T) {
	l := newLab(t, histograms(unitAxes(2, 2), []float64{1, 3, 2, 4}))
	_, data := prepared(l, "d0", `{"steps": [{"type": "rectangle", "columns": ["x0"], "max": [0]}, {"type": "columns", "columns": ["x1"]}]}`)
	near(t, "mass", data.Measures[0].Weights[1], 0.75, 1e-15)
	near(t, "total", data.Measures[0].Total, 4, 1e-12)
	l.refuses(prepareJob, "d0", `{"steps": [{"type": "log"}]}`, "applies to samples")
}

func TestPolygonMatchesTheRectanglesThatMakeIt(t *testing.T) {
	shape := [][]float64{{0, 0}, {4, 0}, {4, 2}, {2, 2}, {2, 4}, {0, 4}}
	rapid.Check(t, func(t *rapid.T) {
		x, y := float64(rapid.IntRange(-2, 10).Draw(t, "x"))/2, float64(rapid.IntRange(-2, 10).Draw(t, "y"))/2
		slices.Reverse(shape)
		if want := min(x, y) >= 0 && max(x, y) <= 4 && min(x, y) <= 2; inPolygon(shape, x, y) != want {
			t.Fatalf("(%v, %v): want %v", x, y, want)
		}
	})
}

func TestPrepareSubsampleIsSeededAndUniform(t *testing.T) {
	line := unitAxes(10000)[0]
	l := newLab(t, samples(1, line, line, line[:3]))
	result, data := prepared(l, "d0", `{"seed": 4, "steps": [{"type": "subsample", "size": 1000}]}`)
	drawn := data.Measures[1].Coords
	near(t, "mean", stat.Mean(drawn, nil), 5000, 4*2887/math.Sqrt(1000))
	if len(slices.Compact(slices.Clone(drawn))) != 1000 || !slices.IsSorted(drawn) || data.Points(2) != 3 || slices.Equal(drawn, data.Measures[0].Coords) {
		t.Errorf("drew %d and %d points", len(drawn), data.Points(2))
	}
	params, _ := json.Marshal(result.Params)
	_, again := prepared(l, "d0", string(params))
	_, alone := prepared(l, "d0", `{"seed": 4, "select": {"ids": ["m1"]}, "steps": [{"type": "subsample", "fraction": 0.1}]}`)
	_, other := prepared(l, "d0", `{"seed": 5, "steps": [{"type": "subsample", "size": 1000}]}`)
	if !slices.Equal(again.Measures[1].Coords, drawn) || !slices.Equal(alone.Measures[0].Coords, drawn) || slices.Equal(other.Measures[1].Coords, drawn) {
		t.Error("the draw must depend on the seed and the measure alone")
	}
}

func TestPrepareRefusals(t *testing.T) {
	l := newLab(t, samples(2, []float64{0, 1}))
	for steps, phrase := range map[string]string{
		``:                               "nothing to do",
		`{"type": "blur"}`:               "steps[0].type",
		`{"type": "asinh"}`:              "cofactor",
		`{"type": "log"}`:                `"m0" has 0 in column "x0"`,
		`{"type": "log", "cofactor": 5}`: "does not use it",
		`{"type": "subsample"}`:          "size or fraction",
		`{"type": "polygon", "columns": ["x0", "x1"]}`:                     "at least three",
		`{"type": "rectangle", "columns": ["x9"], "min": [0]}`:             `"x0", "x1"`,
		`{"type": "rectangle", "columns": ["x0"], "min": [0, 1]}`:          "2 values for 1 columns",
		`{"type": "rectangle", "columns": ["x0"], "min": [2]}`:             "no point in any measure",
		`{"type": "rectangle", "columns": ["x0"], "min": [2], "max": [1]}`: "swap",
	} {
		l.refuses(prepareJob, "d0", `{"steps": [`+steps+`]}`, phrase)
	}
}
