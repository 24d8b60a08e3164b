package gpca

import (
	"context"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/simplex"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

// LeastRatio is the least geodesic ratio of a component of NestedMaps.
const LeastRatio = 0.9901

// segment is the path of the base's atoms along a unit direction, over a range.
type segment struct {
	tangent.Space
	direction []float64
	span      Range

	// ratio is the squared distance between the ends over the squared length of the
	// path. It is 1 if the path is a geodesic, and less if there is a shorter way.
	ratio float64
	plan  *simplex.Plan // between the ends
}

func (s *segment) vector(t float64) []float64 {
	v := slices.Clone(s.direction)
	scale(v, t)
	return v
}

// measure sets the ratio and the plan.
func (s *segment) measure(ctx context.Context) (err error) {
	length := s.span.Hi - s.span.Lo
	if s.ratio = 1; length*length == 0 {
		return nil
	}
	if s.plan, err = simplex.Solve(ctx, s.Move(s.vector(s.span.Lo)), s.Move(s.vector(s.span.Hi)), s.plan); err != nil {
		return err
	}
	s.ratio = min(s.plan.Cost/(length*length), 1)
	return nil
}

// fitSegment returns the geodesic, orthogonal to the fixed directions, that
// passes closest to the targets in the tangent space, or nil if they have no
// variance left. From their principal axis it alternates steps back to the
// geodesics with ever shorter steps toward the targets, and keeps the best.
func fitSegment(ctx context.Context, space tangent.Space, targets, fixed tangent.Matrix) (*segment, error) {
	const rounds, firstPace, slowing = 12, 0.5, 0.8
	leading, err := principal(ctx, targets, fixed, 1, 1e-8)
	if err != nil || leading.Len() == 0 {
		return nil, err
	}
	f := &segmentFit{segment: segment{Space: space, direction: leading.Data}, targets: targets, fixed: fixed, along: make([]float64, targets.Len())}
	coordinates(f.along, f.direction, targets)
	f.span = rangeOf(f.along)
	if err := f.measure(ctx); err != nil || f.ratio >= LeastRatio {
		return &f.segment, err
	}
	var best segment
	most, pace := -1.0, firstPace
	for range rounds {
		if err := f.straighten(ctx); err != nil {
			return nil, err
		}
		if gain := f.score().gain; gain > most {
			best, most = f.segment, gain
			best.direction = slices.Clone(f.direction)
		}
		f.approach(pace)
		pace *= slowing
	}
	return &best, nil
}

// segmentFit minimises the loss Σ‖b_i − t_i·v‖², over a unit direction v and
// scores t_i within a span, while the ratio is at least LeastRatio.
type segmentFit struct {
	segment
	targets, fixed tangent.Matrix
	along          []float64 // ⟨b_i, v⟩
}

// standing describes the loss near the current segment.
type standing struct {
	gain      float64 // over the loss at the barycenter
	squares   float64 // Σ t_i², which is half the curvature in v
	low, high overhang
}

// overhang counts the scores that an end of the span cuts off, which is half
// the loss's curvature in that end, and sums how far they lie beyond it.
type overhang struct{ count, sum float64 }

func (f *segmentFit) score() standing {
	coordinates(f.along, f.direction, f.targets)
	var s standing
	for _, p := range f.along {
		t := f.span.clip(p)
		s.gain, s.squares = s.gain+t*(2*p-t), s.squares+t*t
		if p < t {
			s.low = overhang{s.low.count + 1, s.low.sum + p - t}
		} else if p > t {
			s.high = overhang{s.high.count + 1, s.high.sum + p - t}
		}
	}
	// An end that cuts off nothing is about to cut off a score.
	s.low.count, s.high.count = s.low.count+1, s.high.count+1
	return s
}

// approach takes a share of the step to the segment that is best for the current scores.
func (f *segmentFit) approach(pace float64) {
	s := f.score()
	if s.squares == 0 {
		return
	}
	scale(f.direction, 1-pace)
	for i, p := range f.along {
		simd.Axpy(pace*f.span.clip(p)/s.squares, f.targets.Row(i), f.direction)
	}
	orthonormalize(f.direction, f.fixed)
	f.span.Lo += pace * s.low.sum / s.low.count
	f.span.Hi += pace * s.high.sum / s.high.count
}

// straighten reaches the ratio by Polyak steps, sharing each between the
// direction and the ends so that it costs the least loss. If that is slow it
// also shortens the span, which always succeeds in the end.
func (f *segmentFit) straighten(ctx context.Context) error {
	const aim, patience, shortening, maxSteps, trust = LeastRatio + 5e-4, 30, 0.9, 150, 0.1
	for step := 0; ; step++ {
		if err := f.measure(ctx); err != nil || f.ratio >= LeastRatio {
			return err
		}
		s := f.score()
		turn, low, high := f.ascent()
		// In units of the span's length, so that no power of the data's units overflows.
		length := f.span.Hi - f.span.Lo
		stiffness := max(s.squares/(length*length), 1e-9)
		size := (aim - f.ratio) / max(simd.Dot(turn, turn)/stiffness+low*low/s.low.count+high*high/s.high.count, epsilon)
		simd.Axpy(min(size/stiffness, 0.5), turn, f.direction)
		orthonormalize(f.direction, f.fixed)
		limit := Range{-trust, trust}
		f.span.Lo = min(f.span.Lo+length*limit.clip(size*low/s.low.count), 0)
		f.span.Hi = max(f.span.Hi+length*limit.clip(size*high/s.high.count), 0)
		if step >= patience {
			f.span = Range{shortening * f.span.Lo, shortening * f.span.Hi}
		}
		if step == maxSteps {
			f.span = Range{}
		}
	}
}

// ascent returns the gradient of the ratio in the direction, and in each end of
// the span over its length. It comes from the displacement that the optimal plan
// between the ends gives each atom, as a source and as a target; on a geodesic
// both are the path's own.
func (f *segmentFit) ascent() (turn []float64, low, high float64) {
	length := f.span.Hi - f.span.Lo
	start, end := f.Move(f.vector(f.span.Lo)), f.Move(f.vector(f.span.Hi))
	leaving, arriving := f.plan.Targets(start, end), f.plan.Sources(start, end)
	simd.Sub(leaving, leaving, start.Coords)
	simd.Sub(arriving, end.Coords, arriving)
	leaving, arriving = f.Vector(leaving), f.Vector(arriving)
	turn = make([]float64, len(f.direction))
	simd.Axpy(-2*f.span.Lo/length/length, leaving, turn)
	simd.Axpy(2*f.span.Hi/length/length, arriving, turn)
	reject(turn, with(f.fixed, f.direction))
	return turn, 2 * (f.ratio - simd.Dot(leaving, f.direction)/length), 2 * (simd.Dot(arriving, f.direction)/length - f.ratio)
}
