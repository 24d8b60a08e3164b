package barycenter

import (
	"context"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/simplex"
)

// Mixture returns the Euclidean mean Σ w_i x_i. It does not read an input of weight zero.
func Mixture(inputs [][]float64, weights []float64) []float64 {
	mean := make([]float64, len(inputs[slices.Index(weights, slices.Max(weights))]))
	for i, input := range inputs {
		if weights[i] > 0 {
			simd.Axpy(weights[i], input, mean)
		}
	}
	return mean
}

// FrechetVarianceMemory returns the bytes that FrechetVariance needs.
func FrechetVarianceMemory(grid otcore.Grid) int64 {
	return int64(parallel.Width()) * simplex.Memory(grid.Len(), grid.Len(), grid.Dim())
}

// FrechetVariance returns Σ w_i W2²(centre, ν_i) for masses on one grid.
func FrechetVariance(ctx context.Context, grid otcore.Grid, centre []float64, inputs [][]float64, weights []float64) (float64, error) {
	// A smooth centre has a little mass everywhere. Dropping the negligible part shrinks the problem.
	kept := slices.Clone(centre)
	for j, mass := range kept {
		if mass*float64(len(kept)) < 1e-12 {
			kept[j] = 0
		}
	}
	otcore.Normalize(kept)
	from, costs := grid.Cloud(kept), make([]float64, len(inputs))
	err := parallel.For(ctx, len(inputs), func(_, i int) error {
		if weights[i] == 0 {
			return nil
		}
		if grid.Dim() == 1 {
			costs[i] = quantile.Distance2(quantile.FromAtoms(grid.Axes[0], kept), quantile.FromAtoms(grid.Axes[0], inputs[i]))
			return nil
		}
		plan, err := simplex.Solve(ctx, from, grid.Cloud(inputs[i]), nil)
		if err == nil {
			costs[i] = plan.Cost
		}
		return err
	})
	return simd.Dot(weights, costs), err
}
