package barycenter

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/resample"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/simplex"
)

// The default limits of FreeSupport.
const (
	FreeSupportTolerance  = 1e-4
	FreeSupportIterations = 1000
)

// FreeSupport minimises F(y) = Σ w_i W2²(y, ν_i) over the positions of Size
// points of fixed masses. Each iteration solves for the optimal plans, and moves
// every point towards the mean of its destinations, Σ w_i T_i(y) (Cuturi and
// Doucet 2014). F never rises, but the minimum that it reaches is local.
//
// The residual is the share of F that a move to those means is sure to remove.
type FreeSupport struct {
	Inputs  []otcore.Cloud
	Weights []float64
	Size    int
	Seed    int64
}

// Support is a free-support barycenter.
type Support struct {
	Cloud     otcore.Cloud
	Plans     []*simplex.Plan // optimal, from Cloud to each input
	Objective float64
	otcore.Convergence
}

// FreeSupportMemory returns the bytes that n inputs of up to so many points need.
func FreeSupportMemory(n, points, size, dim int) int64 {
	const bytesPerArc = 48
	perInput := bytesPerArc*int64(points+size) + 8*int64(size)*int64(dim)
	return int64(n)*perInput + int64(min(n, parallel.Width()))*simplex.Memory(size, points, dim)
}

// Solve returns the last positions for which it solved the plans.
func (f FreeSupport) Solve(ctx context.Context, control otcore.Control) (*Support, error) {
	start, err := f.start(ctx)
	if err != nil {
		return nil, err
	}
	s := &Support{Cloud: start, Plans: make([]*simplex.Plan, len(f.Inputs))}
	for {
		step, err := f.step(ctx, s, control)
		if err != nil {
			return nil, err
		}
		var gain, rounding float64
		for j := range s.Cloud.Len() {
			move, y := step.Point(j), s.Cloud.Point(j)
			gain += s.Cloud.Weight(j) * simd.Dot(move, move)
			rounding += s.Cloud.Weight(j) * 1e-30 * simd.Dot(y, y)
		}
		s.Iterations++
		if s.Residual = 0; gain > rounding {
			s.Residual = gain / s.Objective
		}
		if s.Converged = s.Residual <= control.Tolerance; s.Converged || s.Iterations >= control.MaxIterations {
			return s, nil
		}
		simd.Axpy(relaxation(s.Iterations, s.Residual, control), step.Coords, s.Cloud.Coords)
	}
}

// relaxation returns how far to move, in steps. Any length below 2 lowers F,
// and overshooting shakes the plans out of poor local minima. The first move
// and the last ones are plain, since they should land on the means.
func relaxation(iteration int, residual float64, control otcore.Control) float64 {
	if iteration == 1 || iteration == control.MaxIterations-1 || residual < 10*control.Tolerance {
		return 1
	}
	return 1.7
}

// step updates the plans and the objective, and returns Σ w_i T_i(y) − y.
func (f FreeSupport) step(ctx context.Context, s *Support, control otcore.Control) (otcore.Cloud, error) {
	// Early iterations cost the most, and how many will follow is unknown.
	k := float64(s.Iterations)
	progress := control.Progress.Part(k/(k+5), (k+1)/(k+6))
	moves := make([][]float64, len(f.Inputs))
	var done atomic.Int64
	err := parallel.For(ctx, len(f.Inputs), func(_, i int) (err error) {
		if s.Plans[i], err = simplex.Solve(ctx, s.Cloud, f.Inputs[i], s.Plans[i]); err != nil {
			return err
		}
		moves[i] = s.Plans[i].Targets(s.Cloud, f.Inputs[i])
		simd.Sub(moves[i], moves[i], s.Cloud.Coords)
		progress.Report(float64(done.Add(1)) / float64(len(moves)))
		return nil
	})
	if err != nil {
		return otcore.Cloud{}, err
	}
	s.Objective = 0
	for i, plan := range s.Plans {
		s.Objective += f.Weights[i] * plan.Cost
	}
	return otcore.Cloud{Dim: s.Cloud.Dim, Coords: Mixture(moves, f.Weights)}, nil
}

// start returns the largest input, brought to Size points and moved to the
// barycenter's mean. Measures that differ by translations need no more.
func (f FreeSupport) start(ctx context.Context) (otcore.Cloud, error) {
	largest := slices.MaxFunc(f.Inputs, func(a, b otcore.Cloud) int { return a.Len() - b.Len() })
	start, err := resample.Reduce(ctx, largest, f.Size, otcore.Rand(f.Seed, -1))
	if err != nil {
		return start, err
	}
	if start.Len() < f.Size {
		start = split(start, f.Size)
	}
	start.Coords = slices.Clone(start.Coords)
	own, shift := start.Mean(), make([]float64, start.Dim)
	for i, input := range f.Inputs {
		mean := input.Mean()
		simd.Sub(mean, mean, own)
		simd.Axpy(f.Weights[i], mean, shift)
	}
	for j := range start.Len() {
		simd.Axpy(1, shift, start.Point(j))
	}
	return start, nil
}

// split returns size points of equal mass, repeating each of the cloud's in proportion to its own.
func split(cloud otcore.Cloud, size int) otcore.Cloud {
	parts := otcore.Cloud{Dim: cloud.Dim}
	var passed otcore.Sum
	for j := range cloud.Len() {
		passed.Add(cloud.Weight(j))
		for float64(parts.Len())+0.5 < passed.Value()*float64(size) {
			parts.Coords = append(parts.Coords, cloud.Point(j)...)
		}
	}
	return parts
}
