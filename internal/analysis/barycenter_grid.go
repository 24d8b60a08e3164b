package analysis

import (
	"context"

	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/barycenter"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
)

// gridFit is a barycenter on a grid, before it is made a Measure and given a band.
type gridFit struct {
	BarycenterFit
	masses  []float64
	outcome otcore.Convergence
	refit   barycenter.Refit
}

// gridSolver fits a cohort, whose measures it is given as masses on the grid.
type gridSolver func(ctx context.Context, c cohort, inputs [][]float64, progress otcore.Progress) (gridFit, error)

// resolveGrid returns the grid of a method that serves up to the given dimension.
func (p *BarycenterParams) resolveGrid(all cohort, mostDim int) (otcore.Grid, error) {
	if err := p.refuseDimension(all.Dataset, mostDim); err != nil {
		return otcore.Grid{}, err
	}
	grid, err := p.Grid.resolve(all.Dataset)
	if err == nil && p.Floor*float64(grid.Len()) >= 1 {
		err = invalid.Field("params.floor", "%d nodes cannot each hold a mass of %g with any to spare; it must be below %g", grid.Len(), p.Floor, 1/float64(grid.Len()))
	}
	return grid, err
}

// gridEstimator adds what all methods on a grid share to a solver that costs so
// much a solve: binning, the bootstrap, and the Fréchet variances of groups.
func (p *BarycenterParams) gridEstimator(all cohort, grid otcore.Grid, cost Cost, solve gridSolver) estimator {
	nodes, n := int64(grid.Len()), int64(all.Len())
	method := estimator{cost: cost, values: nodes + int64(p.Levels), leaner: "use a coarser grid, fewer measures, or method " + string(gridlessMethod(all.Dim()))}
	method.cost.Memory += 8 * nodes * (n + int64(2*all.Dim()+4))
	method.cost.Work += 1e-8 * float64(all.Values())
	if grid.Dim() == 1 {
		method.values += 3 * nodes
	}
	if p.Bootstrap > 0 {
		method.values += 3 * nodes
		method.cost.Memory += int64(parallel.Width())*cost.Memory + 8*nodes*int64(barycenter.RefitBatch())
		method.cost.Work += 0.5 * float64(p.Bootstrap) * cost.Work
	}
	if p.GroupBy != "" {
		method.cost.Memory += barycenter.FrechetVarianceMemory(grid)
		method.cost.Work += 5e-5 * float64(n*nodes) * float64(grid.Dim()-1)
	}
	method.fit = func(ctx context.Context, c cohort, progress otcore.Progress) (BarycenterFit, otcore.Convergence, error) {
		fit, err := p.fitGrid(ctx, c, grid, solve, progress)
		return fit.BarycenterFit, fit.outcome, err
	}
	return method
}

func gridlessMethod(dim int) BarycenterMethod {
	if dim == 1 {
		return BarycenterExact
	}
	return BarycenterFreeSupport
}

func (p *BarycenterParams) fitGrid(ctx context.Context, c cohort, grid otcore.Grid, solve gridSolver, progress otcore.Progress) (gridFit, error) {
	inputs, err := binned(ctx, c.Dataset, grid)
	if err != nil {
		return gridFit{}, err
	}
	share := 2 / float64(2+p.Bootstrap)
	fit, err := solve(ctx, c, inputs, progress.Part(0, share))
	if err != nil {
		return fit, err
	}
	if err := p.accept(fit.outcome); err != nil {
		return fit, err
	}
	fit.Barycenter = gridMeasure(grid, fit.masses, p.Levels)
	if p.Bootstrap > 0 {
		band, outcome, err := p.bootstrap(progress.Part(share, 1)).PointwiseBand(ctx, fit.masses, c.weights, fit.refit)
		if err != nil {
			return fit, err
		}
		fit.Band = newBarycenterBand(bandOfWeights, band)
		// Replicates have a looser tolerance, so only a failed one's residual is reported.
		if outcome.Converged {
			outcome.Residual = 0
		}
		fit.outcome = fit.outcome.And(outcome)
	}
	if p.GroupBy != "" && fit.FrechetVariance == nil {
		variance, err := barycenter.FrechetVariance(ctx, grid, fit.masses, inputs, c.weights)
		fit.FrechetVariance = &variance
		return fit, err
	}
	return fit, nil
}
