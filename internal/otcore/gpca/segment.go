package gpca

import (
	"context"
	"math"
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

// straighten moves the direction toward the displacement that the optimal plan
// between the ends gives, until the ratio is reached. If orthogonality to the
// fixed directions, or a tangle, holds that up, it also shortens the range.
func (s *segment) straighten(ctx context.Context, fixed tangent.Matrix) error {
	const pace, patience, shortening, maxSteps = 0.3, 12, 0.9, 120
	for step := 0; ; step++ {
		if err := s.measure(ctx); err != nil || s.ratio >= LeastRatio {
			return err
		}
		start, end := s.Move(s.vector(s.span.Lo)), s.Move(s.vector(s.span.Hi))
		// Each atom's displacement as a source and as a target: their sum is 2·(hi−lo)·v on a geodesic.
		shift := s.plan.Targets(start, end)
		simd.Sub(shift, shift, start.Coords)
		simd.Sub(end.Coords, end.Coords, s.plan.Sources(start, end))
		simd.Axpy(1, end.Coords, shift)
		scale(s.direction, 1-pace)
		simd.Axpy(pace/2/(s.span.Hi-s.span.Lo), s.Vector(shift), s.direction)
		orthonormalize(s.direction, fixed)
		if step >= patience {
			s.span = Range{shortening * s.span.Lo, shortening * s.span.Hi}
		}
		if step == maxSteps {
			s.span = Range{}
		}
	}
}

// fitSegment returns the geodesic, orthogonal to the fixed directions, that
// passes closest to the targets in the tangent space, or nil if they have no
// variance left. A longer path is harder to keep straight, so it tries ranges
// that cut off ever more of the outlying scores, for as long as that pays.
func fitSegment(ctx context.Context, space tangent.Space, targets, fixed tangent.Matrix) (*segment, error) {
	leading, err := principal(ctx, targets, fixed, 1, 1e-8)
	if err != nil || leading.Len() == 0 {
		return nil, err
	}
	scores := make([]float64, targets.Len())
	coordinates(scores, leading.Data, targets)
	whole := rangeOf(scores)
	var best *segment
	var plan *simplex.Plan
	most := -1.0
	for reach := max(-whole.Lo, whole.Hi); ; reach *= 0.85 {
		s := &segment{Space: space, direction: slices.Clone(leading.Data), span: Range{max(whole.Lo, -reach), min(whole.Hi, reach)}, plan: plan}
		if err := s.straighten(ctx, fixed); err != nil {
			return nil, err
		}
		coordinates(scores, s.direction, targets)
		gain := 0.0
		for _, t := range scores {
			gain += t*t - math.Pow(t-s.span.clip(t), 2)
		}
		if gain <= most {
			return best, nil
		}
		best, most, plan = s, gain, s.plan
		if slices.Equal(s.direction, leading.Data) {
			return best, nil
		}
	}
}
