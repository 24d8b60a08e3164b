package gpca

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

// The default limits on the line, for each run of the solver. Its residual is
// the share of the loss that the exact projection of the data adds to that of
// the solver's own iterate. With heavy tails the iterate can stay wedged just
// outside the cone; so after 900 iterations, the residual is at most
// the share of the loss that the last 300 or more removed.
const (
	LineTolerance  = 3e-4
	LineIterations = 5000
)

// ProjectLine finds, for each measure of a 1-D embedding, the nearest measure in
// the span of orthonormal directions.
func ProjectLine(ctx context.Context, e *tangent.Embedding, directions tangent.Matrix) (Projection, error) {
	valid := newCone(e.Space).section(directions)
	if len(valid.offsets) == 0 {
		return ProjectLinear(ctx, e.Rows, directions)
	}
	return project(ctx, e.Rows, directions, func() func([]float64) { return newProjector(valid, directions.Len()).project })
}

// NestedLine is nested geodesic PCA on the line. Each direction in turn
// minimises the mean squared distance from the data to the measures in the span
// of it and those before it. The problem is not convex; this is the local
// optimum reached from log-PCA.
func NestedLine(ctx context.Context, e *tangent.Embedding, k int, control otcore.Control) (*Fit, error) {
	fit, progress := newFit(e.Width(), e.Distances2), control.Progress
	for c := range k {
		start, err := principal(ctx, e.Rows, fit.Directions, 1, roughly)
		if err != nil || start.Len() == 0 {
			return fit, err
		}
		control.Progress = stage(progress, c, k)
		best, err := descend(ctx, e, with(fit.Directions, start.Data), c, control)
		if err != nil {
			return nil, err
		}
		fit.advance(best.Directions, best.Projection)
		fit.Convergence = fit.And(best.Convergence)
	}
	return fit, nil
}

// GlobalLine is geodesic PCA on the line with all k directions free at once. It
// starts from log-PCA, and is never worse than NestedLine. The directions are
// then turned within their span so that the scores are uncorrelated.
func GlobalLine(ctx context.Context, e *tangent.Embedding, k int, control otcore.Control) (*Fit, error) {
	progress := control.Progress
	control.Progress = progress.Part(0, 0.6)
	best, err := NestedLine(ctx, e, k, control)
	if err != nil || best.Len() < 2 {
		return best, err
	}
	start, err := principal(ctx, e.Rows, tangent.Matrix{Width: e.Width()}, k, exactly)
	if err != nil {
		return nil, err
	}
	control.Progress = progress.Part(0.6, 1)
	joint, err := descend(ctx, e, start, 0, control)
	if err != nil {
		return nil, err
	}
	outcome := best.And(joint.Convergence)
	if joint.loss() < best.loss() {
		best = joint
	}
	directions, err := principalAxes(best.Directions, best.Scores)
	if err != nil {
		return nil, err
	}
	fit, valid := newFit(e.Width(), e.Distances2), newCone(e.Space)
	for c := range directions.Len() {
		valid.settle(directions.Row(c))
		p, err := ProjectLine(ctx, e, directions.Slice(0, c+1))
		if err != nil {
			return nil, err
		}
		fit.advance(directions.Slice(0, c+1), p)
	}
	fit.Convergence = outcome
	return fit, nil
}

func (p Projection) loss() float64 { return floats.Sum(p.Residuals) }

// descend improves all but the first fixed directions, and projects the data on
// them. Every so often it projects exactly, and compares the loss with the
// solver's own, which comes from reconstructions that need not be measures.
func descend(ctx context.Context, e *tangent.Embedding, start tangent.Matrix, fixed int, control otcore.Control) (*Fit, error) {
	const checkEvery, settled, lookBack = 15, 900, 4
	valid, floor := newCone(e.Space), 1e-6*floats.Sum(e.Distances2)
	solver := newADMM(valid, e.Rows, start, fixed)
	var best *Fit
	var losses []float64 // the least so far, at each check
	var outcome otcore.Convergence
	for due := 1; !outcome.Converged && outcome.Iterations < control.MaxIterations; due += max(checkEvery, due/8) {
		for ; outcome.Iterations < min(due, control.MaxIterations); outcome.Iterations++ {
			if err := solver.step(ctx); err != nil {
				return nil, err
			}
		}
		scores, relaxed := solver.iterate()
		directions, err := valid.mend(ctx, solver.directions, fixed, scores)
		if err != nil {
			return nil, err
		}
		p, err := ProjectLine(ctx, e, directions)
		if err != nil {
			return nil, err
		}
		if best == nil || p.loss() < best.loss() {
			best = &Fit{Model: Model{Directions: directions}, Projection: p}
		}
		gap := max(best.loss()-relaxed, 0)
		if losses = append(losses, best.loss()); outcome.Iterations > settled {
			gap = min(gap, losses[len(losses)-1-lookBack]-best.loss())
		}
		outcome.Residual = gap / (best.loss() + floor)
		outcome.Converged = outcome.Residual <= control.Tolerance
		control.Progress.Toward(outcome.Residual, control.Tolerance)
	}
	best.Convergence = outcome
	return best, nil
}

// settle gives a direction its final form.
func (c *cone) settle(v []float64) {
	c.tie(v)
	orient(v)
}

// principalAxes returns the basis of the directions' span in which the scores
// are uncorrelated, by decreasing variance.
func principalAxes(directions tangent.Matrix, scores [][]float64) (tangent.Matrix, error) {
	moments := mat.NewSymDense(len(scores), nil)
	for a := range scores {
		for b := range a + 1 {
			moments.SetSym(a, b, simd.Dot(scores[a], scores[b]))
		}
	}
	_, rotation, err := eigen(moments)
	if err != nil {
		return directions, err
	}
	return product(rotation, directions), nil
}
