package sinkhorn

import (
	"math"
	"testing"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

func TestGridKernelIsExactAtAnyRange(t *testing.T) {
	for seed := range 400 {
		rng, dim := otcore.Rand(1, seed), 1+seed%3
		grid := randomGrid(rng, dim, []int{300, 36, 11}[dim-1])
		epsilon, spread := math.Pow(10, 6*rng.Float64()-3), math.Pow(10, 5*rng.Float64())
		a, b := randomMasses(rng, grid.Len(), rng.Float64()), randomMasses(rng, grid.Len(), math.Sqrt(rng.Float64()))
		sources, targets := grid.Cloud(a), grid.Cloud(b)
		g, got := make([]float64, targets.Len()), make([]float64, sources.Len())
		for j := range g {
			g[j] = spread * rng.NormFloat64()
		}
		if err := newGridKernel(grid, epsilon).between(t.Context(), got, newSupport(grid, a), g, newSupport(grid, b)); err != nil {
			t.Fatal(err)
		}
		for i, want := range denseBlur(sources, targets, g, epsilon) {
			if !(math.Abs(got[i]-want) <= 1e-11+1e-13*(spread+grid.Diameter2()/epsilon)) {
				t.Fatalf("seed %d, shape %v, ε %g: [%d] = %.15g, want %.15g", seed, grid.Shape(), epsilon, i, got[i], want)
			}
		}
	}
}
