package analysis

import (
	"context"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/barycenter"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

func planEuclideanBarycenter(_ context.Context, all cohort, p *BarycenterParams) (estimator, error) {
	grid, err := p.resolveGrid(all, maxGridDim)
	if err != nil {
		return estimator{}, err
	}
	if p.Bandwidth == nil {
		p.Bandwidth = Bandwidth{0}
	}
	bandwidth, err := p.Bandwidth.perColumn(all.Dim())
	if err != nil {
		return estimator{}, err
	}
	cost := Cost{Memory: 8 * int64(grid.Len()), Work: 1e-9 * float64(all.Len()*grid.Len())}
	method := p.gridEstimator(all, grid, cost, func(ctx context.Context, c cohort, inputs [][]float64, _ otcore.Progress) (gridFit, error) {
		inputs, err := smoothedInputs(ctx, grid, inputs, bandwidth)
		if err != nil {
			return gridFit{}, err
		}
		fit := gridFit{masses: barycenter.Mixture(inputs, c.weights), outcome: otcore.Direct}
		otcore.Normalize(fit.masses)
		for i, input := range inputs {
			fit.Objective += c.weights[i] * simd.Distance2(input, fit.masses)
		}
		fit.refit = func(weights []float64) ([]float64, otcore.Convergence, error) {
			return barycenter.Mixture(inputs, weights), otcore.Direct, nil
		}
		return fit, nil
	})
	method.add(smoothingCost(all.Len(), grid, bandwidth))
	return method, nil
}
