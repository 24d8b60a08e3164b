package analysis

import (
	"cmp"
	"context"
	"math"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/barycenter"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/resample"
)

//nolint:unparam // it has the signature of every method's planner
func planFreeBarycenter(_ context.Context, all cohort, p *BarycenterParams) (estimator, error) {
	const defaultSupport, defaultPoints = 1000, 2000
	largest := 0
	for i := range all.Measures {
		largest = max(largest, all.Cloud(i).Len())
	}
	p.SupportSize = cmp.Or(p.SupportSize, min(largest, defaultSupport, cmp.Or(p.MaxPoints, defaultPoints)))
	p.MaxPoints = cmp.Or(p.MaxPoints, max(p.SupportSize, defaultPoints))
	p.limit(barycenter.FreeSupportTolerance, barycenter.FreeSupportIterations)
	points, dim := min(largest, p.MaxPoints), all.Dim()
	clouds := 8*int64(dim+1)*(int64(all.Len())*int64(points)+int64(parallel.Width())*int64(largest)) + 16*int64(parallel.Width())*int64(largest)
	return estimator{
		cost: Cost{
			Memory: clouds + barycenter.FreeSupportMemory(all.Len(), points, p.SupportSize, dim),
			Work:   2e-6 * float64(all.Len()) * math.Pow(float64(points+p.SupportSize), 1.5),
		},
		values: int64(p.SupportSize)*int64(dim+1) + 3*int64(p.Levels),
		leaner: "lower support_size and max_points",
		fit:    p.fitFreeSupport,
	}, nil
}

func (p *BarycenterParams) fitFreeSupport(ctx context.Context, c cohort, progress otcore.Progress) (fit BarycenterFit, outcome otcore.Convergence, err error) {
	clouds, reduced := make([]otcore.Cloud, c.Len()), make([]bool, c.Len())
	err = parallel.For(ctx, c.Len(), func(_, i int) (err error) {
		whole := c.Cloud(i)
		reduced[i] = whole.Len() > p.MaxPoints
		clouds[i], err = resample.Reduce(ctx, whole, p.MaxPoints, otcore.Rand(p.Seed, i))
		return err
	})
	if err != nil {
		return fit, outcome, err
	}
	support, err := barycenter.FreeSupport{Inputs: clouds, Weights: c.weights, Size: p.SupportSize, Seed: p.Seed}.Solve(ctx, p.control(progress))
	if err != nil {
		return fit, outcome, err
	}
	fit = BarycenterFit{Barycenter: cloudMeasure(support.Cloud, p.Levels), Objective: support.Objective, FrechetVariance: new(support.Objective)}
	var ids []string
	for i := range reduced {
		if reduced[i] {
			ids = append(ids, c.Measures[i].ID)
		}
	}
	if ids != nil {
		fit.Reduction = &CloudReduction{Method: "seeded systematic sample along the leaves of a k-d tree", Points: p.MaxPoints, IDs: ids}
	}
	return fit, support.Convergence, nil
}
