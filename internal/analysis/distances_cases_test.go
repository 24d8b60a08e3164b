package analysis

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

// These are inputs on which common solvers return a wrong number, often in silence.

func weightedPair(x, a, y, b []float64) *dataset.Dataset {
	data := samples(1, x, y)
	data.Measures[0].Weights, data.Measures[1].Weights = a, b
	return data
}

func TestSinkhornDistancesOnHardCases(t *testing.T) {
	for _, c := range []struct {
		name                                    string
		data                                    *dataset.Dataset
		epsilon, transport, entropic, tolerance float64
	}{
		{
			"every kernel entry underflows",
			weightedPair([]float64{0, 1, 2}, []float64{2, 1, 1}, []float64{30, 31.5, 33}, []float64{1, 1, 2}),
			1, 969.4729493452996, 967.8201236064102, 1e-6,
		},
		{
			"a small imbalance must cross a wide gap",
			weightedPair([]float64{0, 10}, []float64{5001, 4999}, []float64{0, 10}, []float64{5000, 5000}),
			0.25, 0.01, -0.16352472246960503, 1e-5,
		},
		{
			"the same, as histograms",
			histograms([][]float64{{0, 10}}, []float64{5001, 4999}, []float64{5000, 5000}),
			0.25, 0.01, -0.16352472246960503, 1e-5,
		},
		{
			"the entropic value is negative",
			samples(1, []float64{0, 1}, []float64{0, 1}),
			1, 0.26894142136999516, -1.006408868078168, 1e-6,
		},
	} {
		l := newLab(t, c.data)
		for _, limits := range []string{"", `, "tolerance": 1e-10`} {
			r := run[*DistancesResult](l, distancesJob, "d0", fmt.Sprintf(`{"method": "sinkhorn", "epsilon": %g%s}`, c.epsilon, limits))
			near(t, c.name+limits+": transport_cost", r.TransportCost[0][1], c.transport, c.tolerance*c.transport)
			near(t, c.name+limits+": entropic", r.Entropic[0][1], c.entropic, c.tolerance*math.Abs(c.entropic))
		}
	}
}

func TestSinkhornDivergenceIncludesTheEntropy(t *testing.T) {
	l := newLab(t, samples(1, []float64{0, 2}, []float64{0.3, 1.7}))
	for _, params := range []string{`{"method": "sinkhorn", "epsilon": 4}`, `{"method": "sinkhorn", "epsilon": 4, "against": "d0", "tolerance": 1e-10}`} {
		r := run[*DistancesResult](l, distancesJob, "d0", params)
		near(t, "divergence", r.Divergence[0][1], 0.05950748070713585, 1e-8)
		near(t, "divergence from itself", r.Divergence[0][0], 0, 1e-8)
	}
}

// scatteredAndShifted returns n points and the same points in reverse, moved by (0.5, 0.25).
func scatteredAndShifted(n int) *dataset.Dataset {
	x, y := make([]float64, 2*n), make([]float64, 2*n)
	for k := range n {
		x[2*k], x[2*k+1] = float64(7919*k%10007)/10007, float64(31*k*k%10007)/10007
		y[2*(n-1-k)], y[2*(n-1-k)+1] = x[2*k]+0.5, x[2*k+1]+0.25
	}
	return samples(2, x, y)
}

func TestExactDistancesOnHardCases(t *testing.T) {
	x, y := []float64{4, 5, 7, 9, 0, 1, 8, 9, 2, 3}, []float64{8, 4, 2, 8, 2, 4, 6, 5, 0, 0}
	for _, c := range []struct {
		name               string
		data               *dataset.Dataset
		squared, tolerance float64
	}{
		{"far from the origin", samples(2, movedCoords(x, 1, 1.7e9), movedCoords(y, 1, 1.7e9)), 11.4, 1e-9},
		{"a shared outlier", samples(2, append(x, 1e9, 0), append(y, 1e9, 0)), 9.5, 1e-9},
		{"whole numbers", samples(1, []float64{1903, 1950, 1988}, []float64{1921, 1964, 2010}), 334.6666666666667, 1e-12},
		{"many pivots", scatteredAndShifted(3000), 0.3125, 1e-9},
		{"no room for a dense matrix", scatteredAndShifted(60000), 0.3125, 1e-9},
	} {
		w2 := run[*DistancesResult](newLab(t, c.data), distancesJob, "d0", `{}`).W2[0][1]
		near(t, c.name, w2*w2, c.squared, c.tolerance*c.squared)
	}
}

func TestANegativeMassNeverReachesASolver(t *testing.T) {
	data := samples(2, []float64{0, 0, 1, 2, 3, 1}, []float64{2, 2, 4, 0, 1, 5})
	data.Measures[0].Weights, data.Measures[1].Weights = []float64{0.7, -0.1, 0.4}, []float64{0.25, 0.25, 0.5}
	err := data.Seal(t.Context())
	if _, ok := errors.AsType[*invalid.Error](err); !ok || !strings.Contains(err.Error(), `"m0": weight 1 is -0.1`) {
		t.Errorf("got %v, want a refusal that names the weight", err)
	}
}
