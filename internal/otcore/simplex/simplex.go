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
func Memory(n, m, dim int) int64 { return int64(n+m)*int64(480+32*dim) + 160*int64(max(n, m)) + 1<<14 }

// Solve returns an optimal plan from a to b. Warm is nil, or a plan between
// clouds with the same masses at other positions, from which the search starts.
func Solve(ctx context.Context, a, b otcore.Cloud, warm *Plan) (*Plan, error) {
	if warm != nil && warm.holds(a, b) {
		return solve(ctx, warm.frame, a, b, warm, nil)
	}
	return Arrange(ctx, a).To(ctx, Arrange(ctx, b), nil)
}

// Arranged is a cloud that is ready to be matched with any number of others.
type Arranged struct {
	otcore.Cloud
	layout layout
}

// Arrange does the work that depends on one cloud only. If ctx ends meanwhile, it
// hurries, and leaves it to To to say so.
func Arrange(ctx context.Context, c otcore.Cloud) Arranged { return Arranged{c, newLayout(ctx, c)} }

// To returns an optimal plan from a to b.
func (a Arranged) To(ctx context.Context, b Arranged, progress otcore.Progress) (*Plan, error) {
	return solve(ctx, newFrame(a.layout, b.layout), a.Cloud, b.Cloud, nil, progress)
}

// solver holds the memory of one solve, for the next to use again.
type solver struct {
	pyramids [2]pyramid // of the sources and the sinks
	sketch   sketch
	network  network
}

var solvers = sync.Pool{New: func() any { return new(solver) }}

func solve(ctx context.Context, f frame, a, b otcore.Cloud, warm *Plan, progress otcore.Progress) (*Plan, error) {
	s := solvers.Get().(*solver)
	defer solvers.Put(s)
	plan := &Plan{frame: f}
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
	case warm != nil:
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
