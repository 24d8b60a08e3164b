package tangent

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
)

func randomCloud(stream, n, dim int) otcore.Cloud {
	rng, c := otcore.Rand(1, stream), otcore.Cloud{Dim: dim, Coords: make([]float64, n*dim)}
	for i := range c.Coords {
		c.Coords[i] = rng.NormFloat64()
	}
	return c
}

func warped(t *testing.T, w *Warp, c otcore.Cloud) []float64 {
	t.Helper()
	c.Coords = slices.Clone(c.Coords)
	if err := w.Apply(t.Context(), c); err != nil {
		t.Fatal(err)
	}
	return c.Coords
}

func TestWarpReproducesAnAffineMapEverywhere(t *testing.T) {
	affine := func(axis int, x float64) float64 { return float64(axis) + (0.5+float64(axis))*x }
	for _, dim := range []int{2, 18} {
		anchors, others := randomCloud(0, 200, dim), randomCloud(1, 700, dim)
		if got := warped(t, NewWarp(anchors, mapped(anchors, affine)), others); !floats.EqualApprox(got, mapped(others, affine), 1e-9) {
			t.Errorf("in %d dimensions, points off the anchors do not follow the map", dim)
		}
	}
}

func TestWarpInterpolatesABentMap(t *testing.T) {
	bend := func(_ int, x float64) float64 { return x + math.Sin(2*x)/3 }
	anchors, others := randomCloud(0, 1000, 2), randomCloud(1, 1000, 2)
	w := NewWarp(anchors, mapped(anchors, bend))
	if !floats.EqualApprox(warped(t, w, anchors), mapped(anchors, bend), 1e-12) {
		t.Error("anchors miss their images")
	}
	want := mapped(others, bend)
	if miss, move := floats.Distance(warped(t, w, others), want, 2), floats.Distance(others.Coords, want, 2); miss > 0.15*move {
		t.Errorf("other points miss by %g, in a move of %g", miss, move)
	}
}

func TestWarpSendsEqualPointsToOnePlace(t *testing.T) {
	twins := otcore.Cloud{Dim: 2, Coords: []float64{1, 1, 1, 1}, Weights: []float64{0.75, 0.25}}
	got := warped(t, NewWarp(twins, []float64{0, 0, 8, 4}), otcore.Cloud{Dim: 2, Coords: []float64{1, 1, 5, 5}})
	if want := []float64{2, 1, 6, 5}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLineWarp(t *testing.T) {
	sample, target := quantile.FromSample([]float64{3, 1, 1, 2}, nil), quantile.FromBins([]float64{0, 80}, []float64{1})
	points := []float64{1, 2, 3, 0, 1.5, 5}
	NewLineWarp(sample, target).Apply(points)
	if want := []float64{20, 50, 70, 19, 35, 72}; !floats.EqualApprox(points, want, 1e-12) {
		t.Errorf("got %v, want %v", points, want)
	}
}
