package gpca

import (
	"context"

	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

// Linear is ordinary PCA of the rows of x, about the origin. On the rows of a
// 1-D embedding it is log-PCA, whose residuals are a lower bound on geodesic
// ones but whose reconstructions need not be measures.
func Linear(ctx context.Context, x tangent.Matrix, k int) (*Fit, error) {
	none := tangent.Matrix{Width: x.Width}
	directions, err := principal(ctx, x, none, k, exactly)
	if err != nil {
		return nil, err
	}
	p, err := ProjectLinear(ctx, x, directions)
	if err != nil {
		return nil, err
	}
	fit := &Fit{Model: Model{Directions: directions}, Projection: p, Stages: make([][]float64, directions.Len()+1)}
	fit.Converged, fit.Stages[fit.Len()] = true, p.Residuals
	for c := fit.Len() - 1; c >= 0; c-- {
		fit.Stages[c] = make([]float64, x.Len())
		for i, t := range p.Scores[c] {
			fit.Stages[c][i] = fit.Stages[c+1][i] + t*t
		}
	}
	for _, scores := range p.Scores {
		fit.Ranges = append(fit.Ranges, rangeOf(scores))
	}
	return fit, nil
}

// ProjectLinear projects each row of x on the span of orthonormal directions.
func ProjectLinear(ctx context.Context, x, directions tangent.Matrix) (Projection, error) {
	return project(ctx, x, directions, func() func([]float64) { return func([]float64) {} })
}

// project scores each row by its coordinates, as adjusted by a function that
// newAdjuster makes for each worker.
func project(ctx context.Context, x, directions tangent.Matrix, newAdjuster func() func(scores []float64)) (Projection, error) {
	type workspace struct {
		scores, fitted []float64
		adjust         func([]float64)
	}
	k := directions.Len()
	p, spaces := newProjection(k, x.Len()), make([]workspace, parallel.Width())
	return p, parallel.Blocks(ctx, x.Len(), 1+(1<<14)/x.Width/max(k, 1), func(worker, lo, hi int) error {
		w := &spaces[worker]
		if w.adjust == nil {
			*w = workspace{make([]float64, k), make([]float64, x.Width), newAdjuster()}
		}
		for i := lo; i < hi; i++ {
			coordinates(w.scores, x.Row(i), directions)
			w.adjust(w.scores)
			for c, t := range w.scores {
				p.Scores[c][i] = t
			}
			clear(w.fitted)
			combine(w.fitted, w.scores, directions)
			p.Residuals[i] = simd.Distance2(x.Row(i), w.fitted)
		}
		return nil
	})
}

// Count returns how many of the fit's reconstructions, as vectors, pass a test.
func (f *Fit) Count(test func(vector []float64) bool) int {
	count, vector := 0, make([]float64, f.Directions.Width)
	for i := range f.Residuals {
		clear(vector)
		for c, scores := range f.Scores {
			simd.Axpy(scores[i], f.Directions.Row(c), vector)
		}
		if test(vector) {
			count++
		}
	}
	return count
}
