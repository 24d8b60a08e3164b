package analysis

import (
	"context"
	"reflect"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/barycenter"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/sinkhorn"
)

func planKernelBarycenter(ctx context.Context, all cohort, p *BarycenterParams) (estimator, error) {
	err := p.refuseDimension(all.Dataset, maxGridDim)
	if err == nil && p.Bandwidth == nil {
		p.Bandwidth, err = all.ruleBandwidth(ctx)
	}
	if err != nil {
		return estimator{}, err
	}
	bandwidth, err := p.Bandwidth.perColumn(all.Dim())
	switch {
	case err != nil:
		return estimator{}, err
	case all.Dim() == 1:
		return planKernelLine(all, p, bandwidth[0])
	default:
		return planKernelGrid(all, p, bandwidth)
	}
}

// planKernelLine takes the exact barycenter of the density estimates.
func planKernelLine(all cohort, p *BarycenterParams, bandwidth float64) (estimator, error) {
	if !reflect.ValueOf(p.Grid).IsZero() {
		return estimator{}, invalid.Field("params.grid", "method \"kernel\" needs no grid in 1-D; remove it")
	}
	var pieces int64
	for _, f := range all.Quantiles(dataset.Center) {
		pieces += barycenter.SmoothLinePieces(f, bandwidth)
	}
	method := p.lineEstimator(all, pieces)
	method.add(Cost{Memory: 48 * pieces, Work: 1e-8 * float64(all.Values())})
	method.leaner = "use a wider bandwidth, or method exact"
	method.fit = func(ctx context.Context, c cohort, progress otcore.Progress) (BarycenterFit, otcore.Convergence, error) {
		funcs := c.Quantiles(dataset.Center)
		err := parallel.For(ctx, len(funcs), func(_, i int) (err error) {
			funcs[i], err = barycenter.SmoothLine(ctx, funcs[i], bandwidth)
			return err
		})
		if err != nil {
			return BarycenterFit{}, otcore.Direct, err
		}
		fit, _, err := p.fitLine(ctx, funcs, c.weights, progress)
		return fit, otcore.Direct, err
	}
	return method, nil
}

// planKernelGrid takes the debiased Sinkhorn barycenter of the density
// estimates, so that all of the smoothing is the kernel's.
func planKernelGrid(all cohort, p *BarycenterParams, bandwidth []float64) (estimator, error) {
	grid, err := p.resolveGrid(all, maxGridDim)
	if err != nil {
		return estimator{}, err
	}
	p.limit(sinkhorn.DebiasedTolerance, sinkhorn.MaxIterations)
	problem := sinkhorn.Barycenter{Grid: grid, Epsilon: gridEpsilon(grid), Debiased: true}
	method := p.gridEstimator(all, grid, sinkhornBarycenterCost(problem, all.Len()), func(ctx context.Context, c cohort, inputs [][]float64, progress otcore.Progress) (fit gridFit, err error) {
		problem := problem
		problem.Weights = c.weights
		if problem.Inputs, err = smoothedInputs(ctx, grid, inputs, bandwidth); err != nil {
			return fit, err
		}
		return p.solveSinkhorn(ctx, problem, progress)
	})
	method.add(smoothingCost(all.Len(), grid, bandwidth))
	return method, nil
}
