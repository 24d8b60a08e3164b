package analysis

import (
	"cmp"
	"context"
	"math"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/barycenter"
)

func planPenalizedBarycenter(_ context.Context, all cohort, p *BarycenterParams) (estimator, error) {
	grid, err := p.resolveGrid(all, 2)
	if err != nil {
		return estimator{}, err
	}
	p.Order = cmp.Or(p.Order, grid.Dim())
	problem := barycenter.Penalized{Grid: grid, Gamma: p.Gamma, Order: p.Order, Floor: p.Floor}
	if err := checkPenalized(problem, all.Columns); err != nil {
		return estimator{}, err
	}
	var cost Cost
	if grid.Dim() == 1 {
		p.limit(barycenter.PenalizedLineTolerance, barycenter.PenalizedLineIterations)
		pieces := exactPieces(all)
		cost = Cost{Memory: 96*pieces + 2048*int64(grid.Len()), Work: 1e-6*float64(pieces) + 1e-4*float64(grid.Len())}
	} else {
		p.limit(barycenter.PenalizedPlaneTolerance, barycenter.PenalizedPlaneIterations)
		cost = Cost{Memory: problem.PlaneMemory(all.Len()), Work: float64(grid.Len()) * (1e-4*float64(all.Len()) + 1e-7*float64(grid.Len()))}
	}
	return p.gridEstimator(all, grid, cost, func(ctx context.Context, c cohort, inputs [][]float64, progress otcore.Progress) (gridFit, error) {
		solve := func(weights []float64, progress otcore.Progress) (*barycenter.Certified, error) {
			if grid.Dim() == 1 {
				return problem.SolveLine(ctx, c.Quantiles(dataset.Center), weights, p.control(progress))
			}
			return problem.SolvePlane(ctx, inputs, weights, p.control(progress))
		}
		solution, err := solve(c.weights, progress)
		if err != nil {
			return gridFit{}, err
		}
		fit := gridFit{masses: solution.Masses, outcome: solution.Convergence}
		fit.Objective, fit.FrechetVariance = solution.Objective(), &solution.Transport
		fit.Certificate = &GapCertificate{LowerBound: solution.LowerBound, Gap: fit.Objective - solution.LowerBound, RelativeGap: solution.Residual, Penalty: solution.Penalty}
		fit.refit = func(weights []float64) ([]float64, otcore.Convergence, error) {
			replicate, err := solve(weights, nil)
			if err != nil {
				return nil, otcore.Convergence{}, err
			}
			return replicate.Masses, replicate.Convergence, nil
		}
		return fit, nil
	}), nil
}

const maxPenalizedAxis = 8192

func checkPenalized(problem barycenter.Penalized, columns []dataset.Column) error {
	if problem.Gamma == 0 {
		return invalid.Field("params.gamma", "method \"penalized\" needs it; give the weight of the penalty, larger for a smoother result")
	}
	if problem.Order < problem.Grid.Dim() {
		return invalid.Field("params.order", "a 2-D density needs an order of at least 2 to be continuous")
	}
	for k, axis := range problem.Grid.Axes {
		if len(axis) > maxPenalizedAxis {
			return invalid.Field("params.grid", "method \"penalized\" takes up to %d nodes on an axis, and %q has %d; give a coarser grid", maxPenalizedAxis, columns[k].Name, len(axis))
		}
		for j := 2; j < len(axis); j++ {
			if first, step := axis[1]-axis[0], axis[j]-axis[j-1]; math.Abs(step-first) > 1e-3*first {
				return invalid.Field("params.grid", "method \"penalized\" needs equally spaced nodes, and those of %q are %g and %g apart; give a grid to bin them to",
					columns[k].Name, first, step)
			}
		}
	}
	if least, greatest := problem.Stiffness(); !(least > 1e-100 && greatest < 1e100) {
		return invalid.Field("params.gamma", "%g is out of all scale with a grid step of %g; change it, or rescale the data with a prepare job", problem.Gamma, problem.Grid.MaxStep())
	}
	return nil
}
