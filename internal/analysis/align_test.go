package analysis

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/format"
)

func (l *lab) aligned(params string) (*AlignResult, *dataset.Dataset) {
	l.t.Helper()
	r := run[*AlignResult](l, alignJob, "d0", params)
	return r, l.datasets[r.DatasetID]
}

func (l *lab) totalDistance(datasetID string) float64 {
	l.t.Helper()
	return floats.Sum(slices.Concat(run[*DistancesResult](l, distancesJob, datasetID, `{}`).W2...))
}

func TestAlignOnTheLineMatchesRanks(t *testing.T) {
	l := newLab(t, samples(1, []float64{3, 1, 2}, []float64{10, 30, 20}))
	for params, want := range map[string][]float64{
		`{}`:                                 {16.5, 5.5, 11, 5.5, 16.5, 11},
		`{"reference": "m1"}`:                {30, 10, 20, 10, 30, 20},
		`{"amount": 0}`:                      {3, 1, 2, 10, 30, 20},
		`{"amount": 0.5, "reference": "m0"}`: {3, 1, 2, 5.5, 16.5, 11},
	} {
		_, data := l.aligned(params)
		if got := slices.Concat(data.Measures[0].Coords, data.Measures[1].Coords); !floats.EqualApprox(got, want, 1e-13) {
			t.Errorf("%s: got %v, want %v", params, got, want)
		}
	}
}

func TestAlignKeepsEveryPointWithWhatItCarries(t *testing.T) {
	data := noisyClouds(2, 600, 3)
	data.Labels = []dataset.Label{{Name: "site", Values: []string{"A", "B"}}}
	kinds := slices.Repeat([]string{"T", "B", "B"}, 200)
	original := data.Measures[0].Coords
	shifted := slices.Clone(original)
	for point := range slices.Chunk(shifted, 3) {
		floats.Add(point, []float64{8, 100, -4})
	}
	data.Measures[1].Coords = shifted
	for i := range data.Measures {
		data.Measures[i].PointLabels = []dataset.Label{{Name: "kind", Values: kinds}}
	}
	l := newLab(t, data)
	for _, params := range []string{
		`{"reference": "m0", "max_points": 50, "select": {"ids": ["m1"], "columns": ["x2", "x0"]}}`,
		`{"reference": "m0", "select": {"where": {"site": "B", "kind": "T"}, "columns": ["x0", "x2"]}}`,
	} {
		r, aligned := l.aligned(params)
		m := aligned.Measures[0]
		if aligned.Len() != 1 || aligned.Labels[0].Values[0] != "B" || !slices.Equal(m.PointLabels[0].Values, kinds) || aligned.Recipe[0].Type != "align" {
			t.Errorf("%s: labels %v, recipe %v", params, aligned.Labels, aligned.Recipe)
		}
		for k, want := range [][]float64{original, shifted, original} {
			if !floats.EqualApprox(strided(m.Coords, k, 3), strided(want, k, 3), 1e-9) {
				t.Errorf("%s: column %d is wrong", params, k)
			}
		}
		near(t, "squared move", r.Moved[0]*r.Moved[0], 80, 1e-9)
	}
	if data.Measures[1].Coords[0] != original[0]+8 {
		t.Error("the source dataset changed")
	}
}

func TestAlignBringsMeasuresTogether(t *testing.T) {
	line, _, _ := movedBumps(6, 100)
	images, _, _ := movedBumps(6, 40, 20)
	for name, c := range map[string]struct {
		data   *dataset.Dataset
		params string
	}{
		"histograms": {line, `{}`}, "images": {images, `{}`}, "samples": {noisyClouds(6, 100, 1), `{}`},
		"clouds": {noisyClouds(6, 100, 2), `{}`}, "subsampled": {noisyClouds(6, 400, 2), `{"max_points": 100}`},
		"single points": {samples(2, []float64{0, 0}, []float64{4, 2}), `{}`},
	} {
		l := newLab(t, c.data)
		r, aligned := l.aligned(c.params)
		if before, after := l.totalDistance("d0"), l.totalDistance(r.DatasetID); after > 0.1*before || aligned.Kind != c.data.Kind {
			t.Errorf("%s: distances went from %g to %g, as %s", name, before, after, aligned.Kind)
		}
	}
}

func TestAlignCorrectsShiftsBetweenPatients(t *testing.T) {
	l := newLab(t, publicData(t, "itn/itn_tcells_fsc_ssc.csv", format.Options{}))
	r, _ := l.aligned(`{}`)
	const pairs = 15 * 14
	before, after := l.totalDistance("d0")/pairs, l.totalDistance(r.DatasetID)/pairs
	t.Logf("the mean distance went from %g to %g", before, after)
	if after > 0.2*before {
		t.Error("want it cut by 80% or more")
	}
}

func TestAlignRefusals(t *testing.T) {
	l := newLab(t, samples(1, []float64{0}, []float64{1}))
	l.refuses(alignJob, "d0", `{"reference": "m9"}`, "params.reference", `"m9"`, `"m1"`)
	l.refuses(alignJob, "d0", `{"amount": 1.5}`, "params.amount")
	l.refuses(alignJob, "d0", `{"max_points": 5}`, "params.max_points")
}
