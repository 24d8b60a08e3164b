package inference

import (
	"context"
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

// lloyd alternates between giving each point to its nearest centre and moving each
// centre to its points' mean. Hamerly's bounds spare it most of the distances, and
// running sums the rest of the work on points that stay where they are.
type lloyd struct {
	x, centres, sums tangent.Matrix
	counts           []int
	of, wanted       []int     // each point's cluster (−1 at first), and its nearest centre
	upper, lower     []float64 // bounds on its distance from its own centre, and from any other
}

func newLloyd(x, centres tangent.Matrix) *lloyd {
	n, k := x.Len(), centres.Len()
	return &lloyd{
		x: x, centres: centres, sums: tangent.NewMatrix(k, x.Width), counts: make([]int, k),
		of: slices.Repeat([]int{-1}, n), wanted: make([]int, n),
		upper: slices.Repeat([]float64{math.Inf(1)}, n), lower: make([]float64, n),
	}
}

func (l *lloyd) run(ctx context.Context, control otcore.Control) (outcome otcore.Convergence, err error) {
	for !outcome.Converged && outcome.Iterations < control.MaxIterations {
		err := parallel.Blocks(ctx, len(l.of), 1+(1<<12)/len(l.counts), func(_, lo, hi int) error {
			for i := lo; i < hi; i++ {
				l.choose(i)
			}
			return nil
		})
		if err != nil {
			return outcome, err
		}
		outcome.Iterations++
		outcome.Residual = float64(l.reassign()) / float64(len(l.of))
		outcome.Converged = outcome.Residual <= control.Tolerance
		l.recentre()
	}
	return outcome, nil
}

// choose finds the nearest centre to point i. Its own wins any tie within
// rounding, so that no point can go back and forth.
func (l *lloyd) choose(i int) {
	if l.upper[i] <= l.lower[i] {
		return
	}
	point, own := l.x.Row(i), l.of[i]
	first, second := math.Inf(1), math.Inf(1)
	if own >= 0 {
		first = simd.Distance2(point, l.centres.Row(own)) * (1 - rounding)
		if l.upper[i] = math.Sqrt(first); l.upper[i] <= l.lower[i] {
			return
		}
	}
	for j := range l.counts {
		if j == own {
			continue
		}
		if square := simd.Distance2(point, l.centres.Row(j)); square < first {
			l.wanted[i], first, second = j, square, first
		} else {
			second = min(second, square)
		}
	}
	l.upper[i], l.lower[i] = math.Sqrt(first), math.Sqrt(second)
}

// reassign moves the points, and returns how many wanted to. A cluster's last
// point must stay, and so becomes its centre.
func (l *lloyd) reassign() (restless int) {
	for i, to := range l.wanted {
		from := l.of[i]
		if to == from {
			continue
		}
		restless++
		if from >= 0 && l.counts[from] == 1 {
			l.wanted[i], l.upper[i], l.lower[i] = from, math.Inf(1), 0
			continue
		}
		if from >= 0 {
			l.counts[from]--
			simd.Axpy(-1, l.x.Row(i), l.sums.Row(from))
		}
		l.of[i] = to
		l.counts[to]++
		simd.Axpy(1, l.x.Row(i), l.sums.Row(to))
	}
	return restless
}

// recentre moves the centres to their means, and widens the bounds by as much.
func (l *lloyd) recentre() {
	shifts, mean := make([]float64, len(l.counts)), make([]float64, l.x.Width)
	var farthest, next float64
	for j, count := range l.counts {
		clear(mean)
		simd.Axpy(1/float64(count), l.sums.Row(j), mean)
		shifts[j] = math.Sqrt(simd.Distance2(mean, l.centres.Row(j)))
		copy(l.centres.Row(j), mean)
		farthest, next = max(farthest, shifts[j]), max(next, min(farthest, shifts[j]))
	}
	for i, j := range l.of {
		l.upper[i] += shifts[j]
		if shifts[j] == farthest {
			l.lower[i] -= next
		} else {
			l.lower[i] -= farthest
		}
	}
}

// loss returns the mean squared distance of the points from their centres.
func (l *lloyd) loss() (sum float64) {
	for i, j := range l.of {
		sum += simd.Distance2(l.x.Row(i), l.centres.Row(j))
	}
	return sum / float64(len(l.of))
}
