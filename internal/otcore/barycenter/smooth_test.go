package barycenter

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
)

func TestSmoothLineIsTheGaussianMixture(t *testing.T) {
	const bandwidth = 0.3
	points, weights := []float64{-1e7, 0, 0.11, 0.9, 3.95, 7.1, 1e9}, []float64{0.1, 0.2, 0.1, 0.2, 0.1, 0.2, 0.1}
	atoms := quantile.FromSample(points, weights)
	smooth, err := SmoothLine(t.Context(), atoms, bandwidth)
	if err != nil || int64(smooth.Len()) > SmoothLinePieces(atoms, bandwidth) {
		t.Fatal(smooth.Len(), err)
	}
	for j := range smooth.Len() {
		var want float64
		for i, x := range points {
			want += weights[i] * distuv.Normal{Mu: x, Sigma: bandwidth}.CDF(smooth.Top(j))
		}
		if math.Abs(smooth.End(j)-want) > 2e-4 { // an atom's share is off by at most 6e-4 of its mass
			t.Fatalf("F(%g) = %g, want %g", smooth.Top(j), smooth.End(j), want)
		}
	}
}

func TestSmoothGridIsTheBinnedGaussian(t *testing.T) {
	grid := otcore.RegularGrid([]int{21, 31, 41}, []float64{-5, -3, -10}, []float64{5, 3, 10})
	centres, bandwidth := [2][]float64{{0, 0.2, -1}, {1, -0.4, 2}}, []float64{0.7, 0.3, 1.1}
	masses := grid.Bin(otcore.Cloud{Dim: 3, Coords: append(centres[0], centres[1]...), Weights: []float64{0.3, 0.7}})
	got, err := SmoothGrid(t.Context(), grid, masses, bandwidth)
	if d := floats.Distance(got, twoGaussians{0.3, centres, [2][]float64{bandwidth, bandwidth}}.masses(grid), 1); err != nil || d > 1e-5 {
		t.Errorf("L1 error %g; %v", d, err)
	}
	for _, width := range []float64{1e-300, 30, 1e100} {
		if got, _ := SmoothGrid(t.Context(), grid, masses, []float64{width, 0, width}); math.Abs(floats.Sum(got)-1) > 1e-12 {
			t.Errorf("bandwidth %g leaves mass %g", width, floats.Sum(got))
		}
	}
}

func TestBandwidthRules(t *testing.T) {
	// Uniform on [0,1], sd 0.289 is below IQR/1.34; with an outlier, it is not.
	if got, want := LineBandwidth(quantile.Func{Lo: []float64{0}, Hi: []float64{1}}, 32), 0.45/math.Sqrt(12); math.Abs(got-want) > 1e-12 {
		t.Errorf("uniform: %g, want %g", got, want)
	}
	if got, want := LineBandwidth(quantile.Func{Lo: []float64{0, 1, 2, 3, 1000}}, 32), 0.45*2/1.34; math.Abs(got-want) > 1e-12 {
		t.Errorf("with an outlier: %g, want %g", got, want)
	}
	if got := CloudBandwidth(otcore.Cloud{Dim: 2, Coords: []float64{0, 0, 2, 6}}, 64); !floats.EqualApprox(got, []float64{0.5, 1.5}, 1e-12) {
		t.Errorf("in the plane: %v", got)
	}
}
