package sliced

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

func gaussian(n, dim, stream int) otcore.Cloud {
	random := otcore.Rand(0, stream)
	c := otcore.Cloud{Dim: dim, Coords: make([]float64, n*dim)}
	for i := range c.Coords {
		c.Coords[i] = random.NormFloat64()
	}
	return c
}

// shifted moves a cloud along its first axis.
func shifted(c otcore.Cloud, by float64) otcore.Cloud {
	c.Coords = slices.Clone(c.Coords)
	for i := range c.Len() {
		c.Point(i)[0] += by
	}
	return c
}

func estimate(t testing.TB, a, b otcore.Cloud, projections int, seed int64) Estimate {
	t.Helper()
	estimates, err := Distances(t.Context(), []otcore.Cloud{a, b}, []Pair{{0, 1}}, projections, seed, nil)
	if err != nil {
		t.Fatal(err)
	}
	return estimates[0]
}

func TestWholeFramesMeasureATranslationExactly(t *testing.T) {
	for dim := 1; dim <= 4; dim++ {
		a := gaussian(30, dim, 0)
		got := estimate(t, a, shifted(a, 3), 96, 1)
		if want := 3 / math.Sqrt(float64(dim)); math.Abs(got.Distance-want) > 1e-12 || got.StandardError > 1e-12 {
			t.Errorf("%d dimensions: got %+v, want %g without error", dim, got, want)
		}
	}
}

func TestStandardErrorIsTheSpreadOverSeeds(t *testing.T) {
	const dim, seeds = 9, 400
	a := gaussian(5, dim, 0)
	var distances, stated []float64
	for seed := range int64(seeds) {
		e := estimate(t, a, shifted(a, 3), 101, seed)
		distances, stated = append(distances, e.Distance), append(stated, e.StandardError)
	}
	mean, spread := stat.MeanStdDev(distances, nil)
	if math.Abs(mean-1) > 0.01 {
		t.Errorf("mean estimate %g, want 1", mean)
	}
	if ratio := stat.Mean(stated, nil) / spread; ratio < 0.88 || ratio > 1.12 {
		t.Errorf("the stated error is %g times the actual spread", ratio)
	}
}

func TestWeightsActAsRepeatedPoints(t *testing.T) {
	weighted := otcore.Cloud{Dim: 2, Coords: []float64{0, 1, 4, 2}, Weights: []float64{0.25, 0.75}}
	repeated := otcore.Cloud{Dim: 2, Coords: []float64{0, 1, 4, 2, 4, 2, 4, 2}}
	other := gaussian(7, 2, 1)
	if got, want := estimate(t, weighted, other, 50, 0), estimate(t, repeated, other, 50, 0); math.Abs(got.Distance-want.Distance) > 1e-12 {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	a := gaussian(10, 2, 0)
	_, err := Distances(ctx, []otcore.Cloud{a, a}, []Pair{{0, 1}}, 1<<30, 0, func(float64) { cancel() })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkMillionPoints(b *testing.B) {
	x, y := gaussian(1e6, 5, 0), gaussian(1e6+1, 5, 1)
	for b.Loop() {
		estimate(b, x, y, 64, 0)
	}
}
