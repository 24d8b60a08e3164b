package analysis

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/otcore"
)

// locationScale returns samples of mean 1 + 2·dose + 3·[arm b] on the first axis,
// −dose on the second, and standard deviation 1 + dose/2, for doses from 0 to 2.
func locationScale(dim, n, points int) *dataset.Dataset {
	rng, coords := otcore.Rand(1, 0), make([][]float64, n)
	var doses, arms []string
	for i := range n {
		dose := 2 * float64(i) / float64(n-1)
		doses, arms = append(doses, fmt.Sprint(dose)), append(arms, "ab"[i%2:][:1])
		means := []float64{1 + 2*dose + 3*float64(i%2), -dose}
		for k := range points * dim {
			coords[i] = append(coords[i], means[k%dim]+(1+dose/2)*rng.NormFloat64())
		}
	}
	return tagged(samples(dim, coords...), "dose:"+strings.Join(doses, ","), "arm:"+strings.Join(arms, ","))
}

func TestRegressionRecoversLocationAndScale(t *testing.T) {
	for dim, points := range map[int]int{1: 2000, 2: 400} {
		r := run[*RegressResult](newLab(t, locationScale(dim, 60, points)), regressJob, "d0",
			`{"predictors": ["dose", "arm"], "at": {"dose": [0, 1, 2, 3], "arm": "b"}}`)
		var worstMean, worstScale float64
		for dose, p := range r.Predictions {
			for axis, want := range []float64{4 + 2*float64(dose), -float64(dose)}[:dim] {
				mean, deviation := stat.PopMeanStdDev(strided(p.Measure.cloud().Coords, axis, dim), p.Measure.Weights)
				worstMean, worstScale = max(worstMean, math.Abs(mean-want)), max(worstScale, math.Abs(deviation/(1+float64(dose)/2)-1))
			}
			if p.Extrapolated != (dose > 2) {
				t.Errorf("%d-D: extrapolated is %v at dose %d", dim, p.Extrapolated, dose)
			}
		}
		t.Logf("%d-D: means within %.3f, standard deviations within %.1f%%, R² %.4f", dim, worstMean, 100*worstScale, r.RSquared)
		near(t, "error of the means", worstMean, 0, 0.1)
		near(t, "relative error of the standard deviations", worstScale, 0, 0.03)
		near(t, "effect of arm b", r.Coefficients[1].Size, 3, 0.1)
		if r.RSquared < 0.95 || r.PValue != 0.001 || r.Terms[0].PValue != 0.001 || r.Terms[1].PValue != 0.001 {
			t.Errorf("%d-D: R² %g, p %g, terms %+v", dim, r.RSquared, r.PValue, r.Terms)
		}
	}
}

// Two points close in on each other by 2 a day, and would cross on day 4.
func TestExtrapolationStaysADistribution(t *testing.T) {
	l := newLab(t, tagged(samples(1, []float64{0, 8}, []float64{2, 8}, []float64{4, 8}), "day:0,1,2"),
		tagged(samples(1, []float64{-1, 7}, []float64{1, 7}, []float64{3, 7}), "day:0,1,2"),
		tagged(histograms(unitAxes(3), []float64{1, 0, 0}, []float64{0, 1, 0}, []float64{0, 0, 1}), "day:0,1,2"))
	for _, c := range []struct {
		data, params       string
		lo, hi, adjustment float64
	}{
		{"d0", `"at": 3`, 6, 8, 0},
		{"d0", `"at": 6`, 10, 10, 2},
		{"d0", `"at": 6, "domain": [0, 9]`, 9, 9, math.Sqrt(5)},
		{"d0", `"at": -1`, 0, 8, math.Sqrt2},
		{"d1", `"at": -1`, -3, 7, 0},
		{"d2", `"at": 5`, 2.5, 2.5, math.Hypot(2.5, 0.25)},
	} {
		r := run[*RegressResult](l, regressJob, c.data, `{"predictors": ["day"], "levels": 2, `+c.params+`}`)
		p := r.Predictions[0]
		near(t, c.params+": lower half", p.Measure.Quantiles[0], c.lo, 1e-9)
		near(t, c.params+": upper half", p.Measure.Quantiles[1], c.hi, 1e-9)
		near(t, c.params+": adjustment", p.Adjustment, c.adjustment, 1e-9)
		near(t, c.params+": R²", r.RSquared, 1, 1e-12)
	}
}

func regressionLab(t *testing.T) *lab {
	t.Helper()
	return newLab(t, tagged(loneAtoms(0, 1, 2, 13, 14, 15), "dose:0,1,2,3,4,5", "site:4,4,4,10,10,10", "arm:Low,Low,Low,High,High,High",
		"grams:0,0.001,0.002,0.003,0.004,0.005", "age:3,1,4,1,5,9", "typo:1,2,3,n/a,5,6", "lone:a,a,a,b,b,c", "same:1,1.0,1,1,1,1", "trio:a,b,c,a,b,c", "vast:0,1,2,3,4,1e300"))
}

func TestAtTakesEveryNaturalForm(t *testing.T) {
	l := regressionLab(t)
	for params, want := range map[string][]float64{
		`["dose", "arm"], "at": [{"dose": 1, "arm": "High"}, {"dose": " 2 ", "arm": "low "}]`: {11, 2},
		`["dose", "arm"], "at": {"dose": [1, 2], "arm": ["High", "Low"]}`:                     {11, 2},
		`["dose", "arm"], "at": {"dose": [1, 2], "arm": "High"}`:                              {11, 12},
		`["dose", "arm"], "at": [ [1, "High"] , [2, "Low"] ]`:                                 {11, 2},
		`["dose", "arm"], "at": [{"dose": 1}, {"arm": "Low"}, {}]`:                            {6, 2.5, 7.5},
		`["dose", "arm"]`: {5, 6.25, 7.5, 8.75, 10, 12.5, 2.5},
		`["dose", "site"], "categorical": ["site"], "at": {"dose": 0, "site": [4.0, "10"]}`: {0, 10},
		`["site"], "at": [4, 7]`: {1, 7.5},
		`["arm"], "at": "High"`:  {14},
		`["arm"], "at": []`:      {14, 1},
	} {
		r := run[*RegressResult](l, regressJob, "d0", `{"predictors": `+params+`}`)
		got := fieldOf(r.Predictions, func(p Prediction) float64 { return math.Round(p.Measure.Mean[0]*1e9) / 1e9 })
		if !slices.Equal(got, want) || len(r.Params.At.Named) != len(want) {
			t.Errorf("%s: means %v, want %v", params, got, want)
		}
	}
}

func TestRegressRefusals(t *testing.T) {
	l := regressionLab(t)
	l.refuses(regressJob, "d0", ``, "predictors")
	for params, phrases := range map[string][]string{
		`[]`:                               {"params.predictors"},
		`null`:                             {"predictors"},
		`["weight"]`:                       {`"weight"`, `"dose"`},
		`["dose", "age", "grams"]`:         {`labels "dose", "grams" are collinear`},
		`["site", "arm"]`:                  {`labels "site", "arm" are collinear`},
		`["dose", "dose"]`:                 {"twice"},
		`["typo"]`:                         {`"m3"`, `"n/a"`, "categorical"},
		`["lone"]`:                         {`"m5"`},
		`["same"]`:                         {`"same"`, "every"},
		`["vast"]`:                         {"rescale"},
		`["dose", "age", "trio", "arm"]`:   {"at least 7 measures"},
		`["dose"], "categorical": ["arm"]`: {"params.categorical", `"arm"`},
		`["arm"], "at": ["Low", "Medium"]`: {"params.at[1]", `"Medium"`, `"High", "Low"`},
		`["dose"], "at": [{"age": 1}]`:     {`"age" is not one of the predictors`},
		`["dose"], "at": {"age": 1}`:       {`"age" is not one of the predictors`},
		`["dose"], "at": "lots"`:           {"numeric", `"lots"`},
		`["dose"], "at": 1e300`:            {"too far"},
		`["dose"], "at": [{"dose": null}]`: {"at"},
		`["dose"], "at": [null]`:           {"at"},
		`["dose", "age"], "at": [1, 2]`:    {"one value for each"},
		`["dose", "age"], "at": {"dose": [1, 2], "age": [1, 2, 3]}`: {"same number"},
		`["dose"], "at": [` + strings.Repeat("1,", 1000) + `1]`:     {"limit is 1000"},
	} {
		l.refuses(regressJob, "d0", `{"predictors": `+params+`}`, phrases...)
	}
}
