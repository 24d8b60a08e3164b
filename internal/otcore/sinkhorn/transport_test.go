package sinkhorn

import (
	"math"
	"testing"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
)

func checkValue(t *testing.T, seed int, got Value, err error, cost, entropic float64) {
	t.Helper()
	scale := 1e-6 * max(cost, math.Abs(entropic), 1e-6)
	if err != nil || !got.Converged || !(math.Abs(got.TransportCost-cost) <= scale && math.Abs(got.Entropic-entropic) <= scale) {
		t.Errorf("seed %d: got %+v, %v; want cost %v and value %v", seed, got, err, cost, entropic)
	}
}

func TestBothGeometriesMatchTheReference(t *testing.T) {
	for seed := range 60 {
		rng, dim := otcore.Rand(3, seed), 1+seed%3
		grid, epsilon := randomGrid(rng, dim, []int{14, 7, 4}[dim-1]), 2+4*rng.Float64()
		a, b := randomMasses(rng, grid.Len(), 0.3), randomMasses(rng, grid.Len(), 0.3)
		if seed%5 == 0 {
			b = a
		}
		cost, entropic := referenceTransport(grid.Cloud(a), grid.Cloud(b), epsilon)
		got, err := Histograms(t.Context(), grid, a, b, epsilon, within(TransportTolerance))
		checkValue(t, seed, got, err, cost, entropic)
		nodes := grid.Cloud(otcore.Uniform(grid.Len())).Coords
		got, err = Clouds(t.Context(), otcore.Cloud{Dim: dim, Coords: nodes, Weights: a}, otcore.Cloud{Dim: dim, Coords: nodes, Weights: b},
			epsilon, within(TransportTolerance))
		checkValue(t, seed, got, err, cost, entropic)
	}
}

func TestGeometriesAgreeAtSmallEpsilon(t *testing.T) {
	for seed := range 8 {
		rng := otcore.Rand(4, seed)
		grid, epsilon := randomGrid(rng, 2, 24), math.Pow(10, -float64(seed%4))
		a, b := randomMasses(rng, grid.Len(), 0.5), randomMasses(rng, grid.Len(), 0.5)
		want, err := Clouds(t.Context(), grid.Cloud(a), grid.Cloud(b), epsilon, within(1e-9))
		if err != nil || !want.Converged {
			t.Fatal(want, err)
		}
		got, err := Histograms(t.Context(), grid, a, b, epsilon, within(TransportTolerance))
		checkValue(t, seed, got, err, want.TransportCost, want.Entropic)
	}
}

// Clusters of unequal mass must trade it across wide gaps, which stalls
// first-order steps. As ε vanishes, the cost tends to W2².
func TestClustersConvergeToTheExactCost(t *testing.T) {
	for seed := range 4 {
		rng := otcore.Rand(5, seed)
		draw := func(n int) otcore.Cloud {
			cloud := otcore.Cloud{Dim: 1}
			for range n {
				cloud.Coords = append(cloud.Coords, 1e6+rng.NormFloat64()+20*float64(rng.IntN(4)))
			}
			return cloud
		}
		a, b := draw(150), draw(211)
		exact := quantile.Distance2(quantile.FromSample(a.Coords, nil), quantile.FromSample(b.Coords, nil))
		got, err := Clouds(t.Context(), a, b, 1e-4, otcore.Control{Tolerance: TransportTolerance, MaxIterations: 1000})
		if excess := got.TransportCost - exact; err != nil || !got.Converged || excess < -1e-7 || excess > 1e-4 {
			t.Errorf("seed %d: got %+v, %v; W2² is %v", seed, got, err, exact)
		}
	}
}
