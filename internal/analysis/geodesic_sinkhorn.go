package analysis

import (
	"context"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/sinkhorn"
)

// planSinkhornGeodesic plans the path of entropic barycenters with weights 1−t and t.
func planSinkhornGeodesic(ends *dataset.Dataset, p *GeodesicParams) (task[GeodesicResult], error) {
	grid, err := p.Grid.resolve(ends)
	if err != nil {
		return task[GeodesicResult]{}, err
	}
	if p.Epsilon, err = fixEpsilon(p.Epsilon, gridEpsilon(grid), grid.Diameter2()); err != nil {
		return task[GeodesicResult]{}, err
	}
	if p.Debiased {
		p.limit(sinkhorn.DebiasedTolerance, sinkhorn.MaxIterations)
	}
	p.limit(sinkhorn.BarycenterTolerance, sinkhorn.MaxIterations)
	problem := sinkhorn.Barycenter{Grid: grid, Epsilon: p.Epsilon.Value, Debiased: p.Debiased}
	cost := sinkhornBarycenterCost(problem, ends.Len())
	return task[GeodesicResult]{
		cost:   Cost{Memory: cost.Memory + p.stepsMemory(grid.Len()*(grid.Dim()+1)), Work: cost.Work * float64(len(p.Times))},
		leaner: "ask for fewer times, or a coarser grid",
		run: func(ctx context.Context, progress otcore.Progress) (*GeodesicResult, otcore.Convergence, error) {
			return p.traceBarycenters(ctx, ends, problem, progress)
		},
	}, nil
}

func (p *GeodesicParams) traceBarycenters(ctx context.Context, ends *dataset.Dataset, problem sinkhorn.Barycenter, progress otcore.Progress) (*GeodesicResult, otcore.Convergence, error) {
	r, outcome, steps := &GeodesicResult{Space: newSpace(ends)}, otcore.Direct, float64(len(p.Times))
	var err error
	if problem.Inputs, err = binned(ctx, ends, problem.Grid); err != nil {
		return nil, outcome, err
	}
	for k, t := range p.Times {
		problem.Weights = []float64{1 - t, t}
		solution, err := problem.Solve(ctx, p.control(progress.Part(float64(k)/steps, float64(k+1)/steps)))
		if err != nil {
			return nil, outcome, err
		}
		outcome = outcome.And(solution.Convergence)
		r.Steps = append(r.Steps, GeodesicStep{
			T:       t,
			Measure: gridMeasure(problem.Grid, solution.Masses, p.Levels),
			Mixture: gridMeasure(problem.Grid, mixMasses(problem.Inputs[0], problem.Inputs[1], t), p.Levels),
		})
	}
	return r, outcome, nil
}
