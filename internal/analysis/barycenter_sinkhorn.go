package analysis

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/barycenter"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/sinkhorn"
)

func planSinkhornBarycenter(_ context.Context, all cohort, p *BarycenterParams) (estimator, error) {
	grid, err := p.resolveGrid(all, maxGridDim)
	if err != nil {
		return estimator{}, err
	}
	if err := p.resolveEpsilon(all.Kind, grid); err != nil {
		return estimator{}, err
	}
	if p.Debiased {
		p.limit(sinkhorn.DebiasedTolerance, sinkhorn.MaxIterations)
	}
	p.limit(sinkhorn.BarycenterTolerance, sinkhorn.MaxIterations)
	setting := sinkhorn.Barycenter{Grid: grid, Epsilon: cmp.Or(p.Epsilon.Value, barycenter.LeastCandidate(grid)), Floor: p.Floor, Debiased: p.Debiased}
	cost := sinkhornBarycenterCost(setting, all.Len())
	method := p.gridEstimator(all, grid, cost, func(ctx context.Context, c cohort, inputs [][]float64, progress otcore.Progress) (gridFit, error) {
		problem := setting
		problem.Inputs, problem.Weights = inputs, c.weights
		return p.fitSinkhorn(ctx, c, problem, progress)
	})
	if p.Epsilon.Word == autoEpsilon {
		method.add(Cost{Memory: barycenter.SelectMemory(grid, all.Len(), cost.Memory), Work: 5 * cost.Work})
	}
	return method, nil
}

// gridEpsilon returns about the least epsilon that hides a grid: its blur is one step wide.
func gridEpsilon(grid otcore.Grid) float64 { return 2 * grid.MaxStep() * grid.MaxStep() }

func sinkhornBarycenterCost(problem sinkhorn.Barycenter, n int) Cost {
	problem.Inputs = make([][]float64, n)
	iterations := 100 + 500*math.Sqrt(gridEpsilon(problem.Grid)/problem.Epsilon)
	return Cost{Memory: problem.Memory(), Work: 2e-8 * iterations * float64(n) * float64(problem.Grid.Len())}
}

func (p *BarycenterParams) resolveEpsilon(kind dataset.Kind, grid otcore.Grid) error {
	const field = "params.epsilon"
	diameter2 := gridEpsilon(grid) + grid.Diameter2()
	least, most := min(sinkhorn.MinEpsilon(diameter2), gridEpsilon(grid)), 1e30*diameter2
	if least < 1e-250 {
		return invalid.Field("params.grid", "its step of %g is too small to square; rescale the data with a prepare job", grid.MaxStep())
	}
	if p.Epsilon == nil {
		p.Epsilon = &Epsilon{Value: gridEpsilon(grid)}
		if p.EpsilonRule != "" || kind == dataset.Samples && !p.Debiased {
			p.Epsilon = &Epsilon{Word: autoEpsilon}
		}
	}
	switch e := p.Epsilon; {
	case e.Word == autoEpsilon && p.Debiased:
		return invalid.Field(field, "\"auto\" chooses the blur, which debiased removes; give a number, or remove one of them")
	case e.Word == autoEpsilon:
		p.EpsilonRule = cmp.Or(p.EpsilonRule, covarianceRule)
	case e.Value <= 0:
		return invalid.Field(field, "must be a positive number or \"auto\"")
	case e.Value < least || e.Value > most:
		return invalid.Field(field, "%g is out of scale with the grid, whose step is %g; it is in squared data units, and must be from %.3g to %.3g",
			e.Value, grid.MaxStep(), least, most)
	case p.EpsilonRule != "":
		return invalid.Field("params.epsilon_rule", "applies only to epsilon \"auto\"; remove it")
	}
	return nil
}

// fitSinkhorn solves a problem at the request's epsilon. The first fit of a job,
// which is of all the measures, replaces "auto" by its choice, so that the groups
// share it, and so that the result's parameters repeat the job to the last digit.
func (p *BarycenterParams) fitSinkhorn(ctx context.Context, c cohort, problem sinkhorn.Barycenter, progress otcore.Progress) (gridFit, error) {
	var selection *EpsilonSelection
	if p.Epsilon.Word == autoEpsilon {
		var err error
		if selection, err = p.selectEpsilon(ctx, c, problem, progress.Part(0, 0.9)); err != nil {
			return gridFit{}, err
		}
		p.Epsilon, p.EpsilonRule, progress = &Epsilon{Value: selection.Epsilon}, "", progress.Part(0.9, 1)
	}
	problem.Epsilon = p.Epsilon.Value
	fit, err := p.solveSinkhorn(ctx, problem, progress)
	fit.Selection = selection
	if p.Floor > 0 && !p.Debiased {
		size := c.smallestSample()
		bound := barycenter.BoundVariance(problem.Grid, problem.Epsilon, p.Floor, c.weights, size)
		fit.VarianceBound = &VarianceBound{Between: bound.Between, Sampling: bound.Sampling, Bound: bound.Between + bound.Sampling, Lipschitz: bound.Lipschitz, SampleSize: size}
	}
	return fit, err
}

func (p *BarycenterParams) solveSinkhorn(ctx context.Context, problem sinkhorn.Barycenter, progress otcore.Progress) (gridFit, error) {
	solution, err := problem.Solve(ctx, p.control(progress))
	if err != nil {
		return gridFit{}, err
	}
	fit := gridFit{BarycenterFit: BarycenterFit{Objective: solution.Objective}, masses: solution.Masses, outcome: solution.Convergence}
	loose := p.control(nil)
	loose.Tolerance = max(loose.Tolerance, barycenter.ReplicateTolerance(len(problem.Inputs)))
	fit.refit = func(weights []float64) ([]float64, otcore.Convergence, error) {
		resampled := problem
		resampled.Weights, resampled.Start = weights, solution
		replicate, err := resampled.Solve(ctx, loose)
		if err != nil {
			return nil, otcore.Convergence{}, err
		}
		return replicate.Masses, replicate.Convergence, nil
	}
	return fit, nil
}

const covarianceRule = "covariance"

var epsilonRules = map[string]barycenter.Rule{
	covarianceRule:         barycenter.CovarianceRule,
	"goldenshluger_lepski": barycenter.GoldenshlugerLepski,
}

func (p *BarycenterParams) selectEpsilon(ctx context.Context, c cohort, problem sinkhorn.Barycenter, progress otcore.Progress) (*EpsilonSelection, error) {
	const fewestToResample = 4
	if effective := 1 / simd.Dot(c.weights, c.weights); math.Round(effective) < fewestToResample {
		bandwidth, err := c.ruleBandwidth(ctx)
		epsilon := max(problem.Epsilon, 2*simd.Dot(bandwidth, bandwidth)/float64(c.Dim())*math.Pow(effective, -2/float64(c.Dim()+4)))
		return &EpsilonSelection{Rule: "bandwidth", Epsilon: epsilon, Candidates: []float64{epsilon}, Note: fmt.Sprintf(
			"Resampling needs %d measures and these count as %.3g, so the blur is set to Silverman's bandwidth for their pooled size, or to the least that the grid supports.",
			fewestToResample, effective)}, err
	}
	curve, err := barycenter.SelectEpsilon(ctx, problem, epsilonRules[p.EpsilonRule], p.Seed, progress)
	if err != nil {
		return nil, err
	}
	selection := &EpsilonSelection{
		Rule: p.EpsilonRule, Epsilon: curve.Epsilons[curve.Best], Replicates: barycenter.EpsilonReplicates, Iterations: curve.Iterations,
		Candidates: curve.Epsilons, Bias: curve.Bias, Variance: curve.Variance, Criterion: curve.Criterion,
	}
	switch curve.Best {
	case 0:
		selection.Boundary, selection.Note = "lower", "The least epsilon that the grid supports won; a finer grid may show more detail."
	case len(curve.Epsilons) - 1:
		selection.Boundary, selection.Note = "upper", "A blur as wide as the grid won: the measures say little about the barycenter's shape."
	}
	return selection, nil
}
