package sinkhorn

import (
	"context"
	"math"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// lineLaplacian is the preconditioner of a barycenter on a line.
//
// Sinkhorn's step mends an error only as far as the kernel reaches, so smooth
// errors take many steps. For a smooth change φ of one input's potential, the
// dual's curvature is
//
//	Σₓ r(x)·Var(φ | x) ≈ (ε/2)·∫ φ′(y)²·ρ(y) dy,
//
// where ρ(y) is the barycenter's density at the quantile level of y. That is a
// chain of resistors between the occupied nodes, which two running sums invert.
// What all inputs do together moves r instead, and Sinkhorn's step already
// mends it; so the mean rise of φ over each band of r, √ε wide, is held at zero.
type lineLaplacian struct {
	*barycenterDual
	perTask int // members

	// Per unknown, of the edge to the next one. A member's last has no resistance.
	resistance []float64
	band       []int32

	resistances []float64   // their weighted sum, per band
	sums        [][]float64 // per task, then band
	norms       []float64   // per task
}

func newLineLaplacian(p *barycenterDual) *lineLaplacian {
	const maxTasks, unknownsPerTask = 32, 1 << 12
	tasks := min(maxTasks, 1+len(p.masses)/unknownsPerTask)
	perTask := (len(p.members) + tasks - 1) / tasks
	tasks = (len(p.members) + perTask - 1) / perTask
	return &lineLaplacian{
		barycenterDual: p, perTask: perTask,
		resistance: make([]float64, len(p.masses)), band: make([]int32, len(p.masses)),
		sums: make([][]float64, tasks), norms: make([]float64, tasks),
	}
}

// fit sets the resistors for the current ε and barycenter.
func (l *lineLaplacian) fit(ctx context.Context) error {
	axis := l.kernel.axes[0].nodes // in units of √ε
	r := make([]float64, len(axis))
	simd.Exp(r, l.logCenter)
	edges, bands, ends := otcore.Edges(axis), make([]int32, len(axis)), make([]float64, len(axis))
	var band int32
	start, level := axis[0], 0.0
	for k, x := range axis {
		if x-start >= 1 {
			band, start = band+1, x
		}
		level += r[k]
		bands[k], ends[k], r[k] = band, level, r[k]/(edges[k+1]-edges[k])
	}
	// Rounding would swamp the far tails, and a valley of r would give steps without bound.
	const tail = 1e-9
	valley := 1e-2 / (edges[len(axis)] - edges[0])
	var err error
	l.resistances, err = l.sumByBand(ctx, int(band)+1, func(m int, sums []float64) {
		at, k, level, last := l.offsets[m]-1, 0, 0.0, 0
		for node, mass := range l.input(l.members[m]) {
			if mass == 0 {
				continue
			}
			if outer := min(level, 1-level); outer > tail {
				for k < len(ends)-1 && ends[k] < level {
					k++
				}
				l.band[at], l.resistance[at] = bands[k], 2*(axis[node]-axis[last])/max(r[k], valley*outer)
				sums[bands[k]] += l.weights[m] * l.resistance[at]
			}
			at, level, last = at+1, level+mass, node
		}
	})
	return err
}

func (l *lineLaplacian) apply(ctx context.Context, direction, step []float64) (float64, error) {
	// The current through each edge is what the step asks of the nodes before it.
	common, err := l.sumByBand(ctx, len(l.resistances), func(m int, sums []float64) {
		lo, hi := l.offsets[m], l.offsets[m+1]
		step, masses, currents := step[lo:hi], l.masses[lo:hi], direction[lo:hi]
		resistance, band := l.resistance[lo:hi], l.band[lo:hi]
		mean, current := simd.Dot(masses, step)/l.weights[m], 0.0
		for j, mass := range masses {
			current += mass * (step[j] - mean)
			currents[j] = current
			sums[band[j]] += current * resistance[j]
		}
	})
	if err != nil {
		return 0, err
	}
	for band, resistance := range l.resistances {
		common[band] /= max(resistance, math.SmallestNonzeroFloat64)
	}
	err = parallel.Blocks(ctx, len(l.members), l.perTask, func(_, first, last int) error {
		var norm float64
		for m := first; m < last; m++ {
			lo, hi := l.offsets[m], l.offsets[m+1]
			step, masses, direction := step[lo:hi], l.masses[lo:hi], direction[lo:hi]
			resistance, band := l.resistance[lo:hi], l.band[lo:hi]
			var phi float64
			unweighted := 1 / l.weights[m]
			for j, current := range direction {
				direction[j] = phi
				phi += resistance[j] * (common[band[j]] - current*unweighted)
			}
			mean := simd.Dot(masses, direction) * unweighted
			for j, s := range step {
				direction[j] += s - mean
				norm += masses[j] * s * direction[j]
			}
		}
		l.norms[first/l.perTask] = norm
		return nil
	})
	var norm float64
	for _, part := range l.norms {
		norm += part
	}
	return norm, err
}

// sumByBand returns what visit adds for all the members, summed in a fixed order.
func (l *lineLaplacian) sumByBand(ctx context.Context, bands int, visit func(member int, sums []float64)) ([]float64, error) {
	err := parallel.Blocks(ctx, len(l.members), l.perTask, func(_, first, last int) error {
		const cacheLine = 8 // so that no two workers write to one
		sums := resize(l.sums[first/l.perTask], bands+cacheLine)[:bands]
		clear(sums)
		for m := first; m < last; m++ {
			visit(m, sums)
		}
		l.sums[first/l.perTask] = sums
		return nil
	})
	if err != nil {
		return nil, err
	}
	total := make([]float64, bands)
	for _, sums := range l.sums {
		simd.Axpy(1, sums, total)
	}
	return total, nil
}
