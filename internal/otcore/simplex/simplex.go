// Package simplex solves the exact transport problem between point clouds,
//
//	W2² = min Σ Uᵢⱼ·|xᵢ − yⱼ|²  over couplings U,
//
// in memory proportional to the number of points.
//
// The clouds are coarsened by halves, and the plan of each level, refined, starts
// the next (Schmitzer's multiscale scheme). On each level a network simplex pivots
// among a short list of candidate arcs; a geometric search of all arcs then extends
// the list, until the dual prices prove the plan optimal.
package simplex

import (
	"context"
	"sync"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

// Memory returns a bound on the bytes that Solve needs for clouds of n and m points.
func Memory(n, m, dim int) int64 { return int64(n+m) * int64(1000+32*dim) }

// Solve returns an optimal plan from a to b. Warm is nil, or a plan between
// clouds with the same masses at other positions, from which the search starts.
func Solve(ctx context.Context, a, b otcore.Cloud, warm *Plan) (*Plan, error) {
	return Track(ctx, a, b, warm, nil)
}

// Track is Solve with reports of its progress.
func Track(ctx context.Context, a, b otcore.Cloud, warm *Plan, progress otcore.Progress) (*Plan, error) {
	s := solvers.Get().(*solver)
	defer solvers.Put(s)
	return s.solve(ctx, a, b, warm, progress)
}

// solver holds the memory of one solve, for the next to use again.
type solver struct {
	pyramids [2]pyramid // of the sources and the sinks
	sketch   sketch
	network  network
}

var solvers = sync.Pool{New: func() any { return new(solver) }}

func (s *solver) solve(ctx context.Context, a, b otcore.Cloud, warm *Plan, progress otcore.Progress) (*Plan, error) {
	plan := new(Plan)
	resumed := warm != nil && warm.holds(a, b)
	if resumed {
		plan.frame = warm.frame
	} else {
		plan.frame = newFrame(ctx, a, b)
	}
	clouds, total := plan.orient(a, b), totalUnits(a, b)
	for side, c := range clouds {
		s.pyramids[side].load(c, plan.layouts[side], total)
	}
	sources, sinks := s.pyramids[0].levels[0], s.pyramids[1].levels[0]

	var err error
	switch {
	case a.Dim == 1 || len(sinks.mass) == 1:
		s.sketch.inOrder(sources, sinks)
		s.network.adopt(sources, sinks, &s.sketch)
		s.network.dropNoise(a.Len() + b.Len())
		err = ctx.Err()
	case resumed:
		s.sketch.resume(warm, sources, sinks)
		err = s.finish(ctx, a.Len()+b.Len(), progress)
	default:
		if err = s.descend(ctx, progress.Part(0, coarseShare)); err == nil {
			err = s.finish(ctx, a.Len()+b.Len(), progress.Part(coarseShare, 1))
		}
	}
	if err != nil {
		return nil, err
	}
	plan.record(&s.network)
	plan.expand(clouds, [2][]int64{s.pyramids[0].units, s.pyramids[1].units}, total)
	return plan, nil
}

// coarseShare is about how much of the work lies on the coarser levels.
const coarseShare = 0.4

// descend solves each coarser level in turn, and leaves a sketch of the finest.
func (s *solver) descend(ctx context.Context, progress otcore.Progress) error {
	var levels [2][]level // on each side, the current one last
	for side := range levels {
		s.pyramids[side].coarsen()
		levels[side] = s.pyramids[side].levels
	}
	current := func(side int) level { return levels[side][len(levels[side])-1] }
	s.sketch.inOrder(current(0), current(1))
	for {
		for side := range levels {
			if len(levels[side]) > 1 {
				levels[side] = levels[side][:len(levels[side])-1]
				s.sketch.split(side, current(side), current(1-side))
			}
		}
		if len(levels[0]) == 1 {
			return nil
		}
		const tooFewToSolve = 8
		if len(current(0).mass) <= tooFewToSolve {
			continue
		}
		s.network.adopt(current(0), current(1), &s.sketch)
		if err := s.network.optimize(ctx, false, nil); err != nil {
			return err
		}
		s.sketch.take(&s.network)
		progress.Report(2 / float64(int(1)<<(len(levels[0])-1)))
	}
}

// finish solves the finest level, starting from the sketch.
func (s *solver) finish(ctx context.Context, points int, progress otcore.Progress) error {
	w := &s.network
	w.adopt(s.pyramids[0].levels[0], s.pyramids[1].levels[0], &s.sketch)
	if err := w.optimize(ctx, true, progress); err != nil {
		return err
	}
	if w.dropNoise(points); w.release() {
		if err := w.optimize(ctx, true, nil); err != nil {
			return err
		}
		w.dropNoise(points)
	}
	return nil
}
