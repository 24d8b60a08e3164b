package gpca

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/simplex"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

// The default limits above one dimension, for each component. An iteration
// solves one transport problem a measure, and the residual is the share of the
// loss that it removed.
const (
	MapTolerance  = 2e-3
	MapIterations = 50
)

// placement holds each measure's reconstruction on some components, and the
// optimal plan from there to the measure.
type placement struct {
	*tangent.Embedding
	scores  [][]float64    // by measure
	targets tangent.Matrix // the vector to which the plan pulls the atoms
	plans   []*simplex.Plan
	costs   []float64
}

// atBase places every measure at the barycenter. Its slices are shared with e,
// which is safe because next makes new ones.
func atBase(e *tangent.Embedding) *placement {
	return &placement{e, make([][]float64, e.Rows.Len()), e.Rows, e.Plans, e.Distances2}
}

// next returns the placement on a model that follows from p, by at most steps
// transport solves a measure. Each sets the scores to the coordinates of a row
// of aims, within their ranges; nil aims stand for the latest targets. Those
// scores are the best for the latest plan, so that a step on the same
// components, or on more, never lengthens a residual.
func (p *placement) next(ctx context.Context, m Model, aims *tangent.Matrix, steps int, progress otcore.Progress) (*placement, error) {
	const worthwhile = 5e-4 // the least share of a residual that a further step must be sure to remove
	n := len(p.costs)
	q := &placement{p.Embedding, make([][]float64, n), with(p.targets, nil), slices.Clone(p.plans), make([]float64, n)}
	if aims == nil {
		aims = &q.targets
	}
	var done atomic.Int64
	return q, parallel.For(ctx, n, func(_, i int) error {
		for step := range steps {
			scores, vector := make([]float64, m.Len()), make([]float64, p.Width())
			coordinates(scores, aims.Row(i), m.Directions)
			for c, r := range m.Ranges {
				scores[c] = r.clip(scores[c])
			}
			if step > 0 && simd.Distance2(scores, q.scores[i]) <= worthwhile*q.costs[i] {
				break
			}
			combine(vector, scores, m.Directions)
			plan, err := p.Pull(ctx, q.targets.Row(i), p.Move(vector), p.Clouds[i], q.plans[i])
			if err != nil {
				return err
			}
			q.scores[i], q.plans[i], q.costs[i] = scores, plan, plan.Cost
		}
		progress.Report(float64(done.Add(1)) / float64(n))
		return nil
	})
}

func (p *placement) projection() Projection {
	out := newProjection(len(p.scores[0]), len(p.scores))
	out.Residuals = p.costs
	for i, scores := range p.scores {
		for c, t := range scores {
			out.Scores[c][i] = t
		}
	}
	return out
}

// first returns the model's first k components.
func (m Model) first(k int) Model { return Model{m.Directions.Slice(0, k), m.Ranges[:k]} }

// LogMaps is linearised optimal transport: PCA of the rows of an embedding above
// one dimension. The residuals are true squared Wasserstein distances.
func LogMaps(ctx context.Context, e *tangent.Embedding, k int, progress otcore.Progress) (*Fit, error) {
	fit, err := Linear(ctx, e.Rows, k)
	if err != nil {
		return nil, err
	}
	placed := atBase(e)
	fit.Stages[0], fit.Ratios = e.Distances2, make([]float64, fit.Len())
	for c := range fit.Len() {
		if placed, err = placed.next(ctx, fit.first(c+1), &e.Rows, 1, stage(progress, c, fit.Len())); err != nil {
			return nil, err
		}
		fit.Stages[c+1] = placed.costs
		path := segment{Space: e.Space, direction: fit.Directions.Row(c), span: fit.Ranges[c]}
		if err := path.measure(ctx); err != nil {
			return nil, err
		}
		fit.Ratios[c] = path.ratio
	}
	fit.Residuals = placed.costs
	return fit, nil
}

// ProjectLogMaps places measures on the directions of LogMaps.
func ProjectLogMaps(ctx context.Context, e *tangent.Embedding, directions tangent.Matrix, progress otcore.Progress) (Projection, error) {
	if directions.Len() == 0 {
		return Projection{Residuals: e.Distances2}, nil
	}
	unbounded := slices.Repeat([]Range{{math.Inf(-1), math.Inf(1)}}, directions.Len())
	placed, err := atBase(e).next(ctx, Model{directions, unbounded}, &e.Rows, 1, progress)
	if err != nil {
		return Projection{}, err
	}
	return placed.projection(), nil
}

// scoringSteps bounds the solves that fit a measure's scores to one more component.
const scoringSteps = 3

// NestedMaps is nested geodesic PCA above one dimension, after Seguy and Cuturi.
// Each component in turn is fitted to the true squared distances, orthogonal to
// those before it, and is a geodesic over its range to within LeastRatio.
func NestedMaps(ctx context.Context, e *tangent.Embedding, k int, control otcore.Control) (*Fit, error) {
	fit, placed, progress := newFit(e.Width(), e.Distances2), atBase(e), control.Progress
	fit.Ratios = []float64{}
	for c := range k {
		control.Progress = stage(progress, c, k).Part(0, 0.6)
		path, outcome, err := nextGeodesic(ctx, placed, fit.Model, control)
		if err != nil || path == nil {
			return fit, err
		}
		// Scoring afresh, as ProjectNestedMaps does, makes the two agree.
		fit.Model = fit.extend(path)
		if placed, err = placed.next(ctx, fit.Model, nil, scoringSteps, stage(progress, c, k).Part(0.6, 1)); err != nil {
			return nil, err
		}
		fit.Projection, fit.Stages = placed.projection(), append(fit.Stages, placed.costs)
		fit.Ratios, fit.Convergence = append(fit.Ratios, path.ratio), fit.And(outcome)
	}
	return fit, nil
}

// ProjectNestedMaps places measures on a model of NestedMaps, within its ranges.
func ProjectNestedMaps(ctx context.Context, e *tangent.Embedding, m Model, progress otcore.Progress) (Projection, error) {
	placed := atBase(e)
	for c := range m.Len() {
		var err error
		if placed, err = placed.next(ctx, m.first(c+1), nil, scoringSteps, stage(progress, c, m.Len())); err != nil {
			return Projection{}, err
		}
	}
	return placed.projection(), nil
}

func (m Model) extend(path *segment) Model {
	return Model{with(m.Directions, path.direction), append(slices.Clip(m.Ranges), path.span)}
}

// nextGeodesic alternates between fitting a geodesic to the targets and solving
// for new targets from the points on it. Holding the path to a geodesic can undo
// a step's gain, so it keeps the best. It returns nil if no variance is left.
func nextGeodesic(ctx context.Context, placed *placement, m Model, control otcore.Control) (*segment, otcore.Convergence, error) {
	var best *segment
	var outcome otcore.Convergence
	least, floor := math.Inf(1), 1e-9*Projection{Residuals: placed.Distances2}.loss()
	for !outcome.Converged && outcome.Iterations < control.MaxIterations {
		path, err := fitSegment(ctx, placed.Space, placed.targets, m.Directions)
		if err != nil {
			return nil, outcome, err
		}
		if path == nil {
			return best, otcore.Direct, nil
		}
		// The number of rounds is not known; each takes half of what is left.
		from := 1 - math.Pow(0.5, float64(outcome.Iterations))
		if placed, err = placed.next(ctx, m.extend(path), nil, 1, control.Progress.Part(from, (1+from)/2)); err != nil {
			return nil, outcome, err
		}
		loss := Projection{Residuals: placed.costs}.loss()
		outcome.Iterations++
		outcome.Residual = min(max(least-loss, 0)/(loss+floor), 1)
		outcome.Converged = outcome.Residual <= control.Tolerance
		if loss < least {
			best, least = path, loss
		}
	}
	return best, outcome, nil
}

// stage returns the Progress of component c of k.
func stage(progress otcore.Progress, c, k int) otcore.Progress {
	return progress.Part(float64(c)/float64(k), float64(c+1)/float64(k))
}
