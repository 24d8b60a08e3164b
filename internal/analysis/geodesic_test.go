package analysis

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/simplex"
)

func geodesicOf(t *testing.T, params string, data *dataset.Dataset) *GeodesicResult {
	t.Helper()
	return run[*GeodesicResult](newLab(t, data), geodesicJob, "d0", params)
}

func TestGeodesicHasConstantSpeed(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		dim := rapid.IntRange(1, 4).Draw(rt, "dim")
		data := samples(dim, drawDistanceCoords(rt, dim, 2)...)
		r := geodesicOf(t, `{"times": [0, 0.3, 0.9, 1]}`, data)
		for _, step := range r.Steps {
			near(t, "the mass", floats.Sum(step.Measure.Weights), 1, 1e-12)
			near(t, "the mixture's mean", step.Mixture.Mean[0], step.Measure.Mean[0], 1e-12)
			for end, share := range []float64{step.T, 1 - step.T} {
				plan, err := simplex.Solve(t.Context(), data.Cloud(end), step.Measure.cloud(), nil)
				if err != nil {
					t.Fatal(err)
				}
				near(t, fmt.Sprint("the distance from an end at ", step.T), math.Sqrt(plan.Cost), share**r.W2, 1e-7)
			}
		}
	})
}

// geodesicBlob returns a Gaussian on a square grid of unit steps.
func geodesicBlob(size int, row, column, sd float64) []float64 {
	masses := make([]float64, size*size)
	for k := range masses {
		masses[k] = math.Exp(-otcore.Cost([]float64{float64(k / size), float64(k % size)}, []float64{row, column}) / (2 * sd * sd))
	}
	otcore.Normalize(masses)
	return masses
}

func TestGeodesicOnAGridIsSmooth(t *testing.T) {
	const size = 48
	from, to := geodesicBlob(size, 10, 12, 2), geodesicBlob(size, 26, 24, 5)
	data := histograms(unitAxes(size, size), from, to)
	r := geodesicOf(t, `{"times": [0, 0.3, 0.5, 0.8, 1]}`, data)
	near(t, "the error at the start", floats.Distance(r.Steps[0].Measure.Weights, from, 1), 0, 1e-12)
	near(t, "the error at the end", floats.Distance(r.Steps[4].Measure.Weights, to, 1), 0, 1e-12)
	smooth := geodesicOf(t, `{"times": [0, 0.3, 0.5, 0.8, 1], "method": "sinkhorn", "debiased": true}`, data)
	for k, step := range r.Steps {
		want := geodesicBlob(size, 10+16*step.T, 12+12*step.T, 2+3*step.T)
		got, worst, peaks := step.Measure.Weights, 0.0, 0
		for node, mass := range want {
			if mass > floats.Max(want)/10 {
				worst = max(worst, math.Abs(got[node]/mass-1))
				if got[node] > max(got[node-1], got[node+1], got[node-size], got[node+size]) {
					peaks++
				}
			}
		}
		near(t, fmt.Sprint("the worst bin's relative error at ", step.T), worst, 0, 0.15)
		if peaks != 1 {
			t.Errorf("at %g there are %d peaks", step.T, peaks)
		}
		near(t, fmt.Sprint("the debiased path's error at ", step.T), floats.Distance(smooth.Steps[k].Measure.Weights, want, 1), 0, 0.02)
		near(t, "the mixture", step.Mixture.Weights[500], (1-step.T)*from[500]+step.T*to[500], 1e-15)
	}
}

func TestGeodesicKeepsATranslatedPatternSharp(t *testing.T) {
	data := histograms(unitAxes(2, 4), []float64{1, 0, 0, 0, 0, 3, 0, 0}, []float64{0, 0, 1, 0, 0, 0, 0, 3})
	got := geodesicOf(t, `{"times": [0.5]}`, data).Steps[0].Measure.Weights
	if want := []float64{0, 0.25, 0, 0, 0, 0, 0.75, 0}; !floats.EqualApprox(got, want, 1e-15) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestGeodesicBetweenBinsOnALine(t *testing.T) {
	data := histograms(unitAxes(5), []float64{1, 0, 0, 0, 0}, []float64{0, 0, 1, 1, 1})
	step := geodesicOf(t, `{"times": [0.5], "levels": 2}`, data).Steps[0]
	if !floats.EqualApprox(step.Measure.Weights, []float64{0, 0.5, 0.5, 0, 0}, 1e-15) || !floats.EqualApprox(step.Measure.Quantiles, []float64{1, 2}, 1e-15) {
		t.Errorf("got %+v", step.Measure)
	}
	fading := geodesicOf(t, `{"times": [0.5], "levels": 2, "method": "euclidean"}`, data)
	if !reflect.DeepEqual(fading.Steps[0].Measure, step.Mixture) || fading.W2 != nil {
		t.Errorf("got %+v, want the mixture %+v", fading.Steps[0].Measure, step.Mixture)
	}
}

func TestGeodesicParamsRepeatTheJob(t *testing.T) {
	l := newLab(t, samples(2, []float64{0, 0, 1, 3}, []float64{2, 2}), histograms(unitAxes(3), []float64{1, 2, 0}), samples(1, []float64{1}, []float64{1}))
	for _, id := range []string{"d0", "d1", "d2"} {
		for _, params := range []string{`{}`, `{"to": "m0"}`, `{"method": "sinkhorn", "times": [0.5]}`, `{"method": "euclidean"}`} {
			first := run[*GeodesicResult](l, geodesicJob, id, params)
			resolved, _ := json.Marshal(first.Params)
			again := run[*GeodesicResult](l, geodesicJob, id, string(resolved))
			if again.Diagnostics = first.Diagnostics; !reflect.DeepEqual(first, again) {
				t.Errorf("%s on %s gives %+v, and then %+v", params, id, first, again)
			}
			if len(first.Tables()) < 2 || len(first.Arrays()) < 1+6*len(first.Steps) {
				t.Errorf("%s on %s lacks tables or arrays", params, id)
			}
		}
	}
}

func TestGeodesicRefusals(t *testing.T) {
	l := newLab(t, samples(2, []float64{0, 0}, []float64{2, 2}, []float64{5, 1}))
	l.refuses(geodesicJob, "d0", `{}`, "params.from", "3 measures")
	l.refuses(geodesicJob, "d0", `{"from": "m0", "to": "m9"}`, "params.to", "m9")
	l.refuses(geodesicJob, "d0", `{"from": "m0", "to": "m1", "times": [0, 1.5]}`, "times[1]", "0 to 1")
	l.refuses(geodesicJob, "d0", `{"from": "m0", "to": "m1", "epsilon": 1}`, "sinkhorn")
}
