package barycenter

import (
	"context"
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// densityStep is the Sobolev penalty as a sinkhorn.Penalty. With s = μ − floor,
// it minimises Σ s·log s − ⟨a,μ⟩ + γ·μᵀAμ/ε over μ of mass 1, by Newton's method
// from its last answer. The entropy of s, in place of μ's, keeps μ above the floor.
type densityStep struct {
	floor   float64
	penalty sobolev
	entries []entry
	own     []float64 // the penalty's diagonal
	at      *density

	// The Hessian 1/s + 2γA/ε, factored at some earlier density on the nodes
	// where the penalty matters. It serves for as long as the steps shrink fast.
	epsilon float64
	coupled []int
	hessian skyline
	system  []entry
}

// density is a feasible μ.
type density struct {
	logSlack, slack, masses []float64
	pull                    []float64 // γAμ
	penalty                 float64
}

func newDensityStep(p Penalized) *densityStep {
	d := &densityStep{floor: p.Floor, penalty: newSobolev(p.Grid, p.Order, p.Gamma), own: make([]float64, p.Grid.Len())}
	d.entries = d.penalty.entries()
	for _, e := range d.entries {
		if e.row == e.column {
			d.own[e.row] = e.value
		}
	}
	d.at = d.newDensity(make([]float64, p.Grid.Len()))
	return d
}

// newDensity scales exp(logSlack) to the mass that the floor leaves.
func (d *densityStep) newDensity(logSlack []float64) *density {
	n := len(logSlack)
	x := &density{logSlack: logSlack, slack: make([]float64, n), masses: make([]float64, n)}
	top, spare := slices.Max(logSlack), 1-d.floor*float64(n)
	for j := range logSlack {
		logSlack[j] -= top
	}
	simd.Exp(x.slack, logSlack)
	shift := math.Log(spare / otcore.Normalize(x.slack))
	for j := range logSlack {
		if logSlack[j] += shift; logSlack[j] < -200 {
			x.slack[j] = 0 // so that no product is subnormal
		}
		x.slack[j] *= spare
		x.masses[j] = x.slack[j] + d.floor
	}
	x.pull = d.penalty.times(x.masses)
	x.penalty = simd.Dot(x.masses, x.pull)
	return x
}

func (x *density) value(a []float64, epsilon float64) float64 {
	return simd.Dot(x.slack, x.logSlack) - simd.Dot(a, x.masses) + x.penalty/epsilon
}

// Minimize implements sinkhorn.Penalty.
func (d *densityStep) Minimize(ctx context.Context, a []float64, epsilon float64) (float64, error) {
	const mostSteps, precision = 200, 1e-9
	stale := epsilon != d.epsilon
	for step, before := 0, math.Inf(1); step < mostSteps; step++ {
		if stale {
			if err := d.factor(ctx, epsilon); err != nil {
				return 0, err
			}
		}
		next, whole := d.search(a, d.direction(a))
		moved := 0.0
		for j, slack := range next.slack {
			moved += math.Abs(slack - d.at.slack[j])
		}
		if d.at = next; whole && moved < precision || stale && moved == 0 || ctx.Err() != nil {
			break
		}
		stale, before = !whole || moved > before/3, moved
	}
	value := d.at.value(a, epsilon)
	if copy(a, d.at.logSlack); d.floor > 0 {
		simd.Log(a, d.at.masses)
	}
	return value, ctx.Err()
}

func (d *densityStep) factor(ctx context.Context, epsilon float64) error {
	d.epsilon, d.coupled, d.system = epsilon, d.coupled[:0], d.system[:0]
	place := make([]int32, len(d.own))
	for j, slack := range d.at.slack {
		if place[j] = -1; slack*d.own[j] > 1e-4*epsilon {
			place[j] = int32(len(d.coupled))
			d.coupled, d.system = append(d.coupled, j), append(d.system, entry{place[j], place[j], 1 / slack})
		}
	}
	for _, e := range d.entries {
		if row, column := place[e.row], place[e.column]; row >= 0 && column >= 0 {
			d.system = append(d.system, entry{row, column, 2 * e.value / epsilon})
		}
	}
	d.hessian.reset(len(d.coupled), d.system)
	return d.hessian.factor(ctx)
}

// solve returns the inverse of the Hessian times r.
func (d *densityStep) solve(r []float64) []float64 {
	x, part := make([]float64, len(r)), make([]float64, len(d.coupled))
	for j, slack := range d.at.slack {
		x[j] = r[j] * slack / (1 + 2*slack*d.own[j]/d.epsilon)
	}
	for k, j := range d.coupled {
		part[k] = r[j]
	}
	d.hessian.solve(part)
	for k, j := range d.coupled {
		x[j] = part[k]
	}
	return x
}

// direction returns Newton's step in t = log s + b·s, for the diagonal b of
// 2γA/ε. The optimality condition is nearly linear in t both where the penalty
// rules and where the entropy does, however many orders of magnitude s must move.
func (d *densityStep) direction(a []float64) []float64 {
	r, ones := make([]float64, len(a)), slices.Repeat([]float64{1}, len(a))
	simd.Sub(r, a, d.at.logSlack)
	simd.Axpy(-2/d.epsilon, d.at.pull, r)
	// The multiplier of the mass is the constant that makes the change sum to 0.
	response := d.solve(ones)
	simd.Axpy(-simd.Dot(response, r)/simd.Dot(response, ones), ones, r)
	change := d.solve(r)
	for j, pull := range d.penalty.times(change) {
		r[j] -= 2 * (pull - d.own[j]*change[j]) / d.epsilon
	}
	return r
}

// search backtracks along a direction in t, and reports whether it took all of it.
func (d *densityStep) search(a, direction []float64) (next *density, whole bool) {
	value := d.at.value(a, d.epsilon)
	rounding := 1e-13 * (1 + math.Abs(value) + d.at.penalty/d.epsilon)
	for length := 1.0; length > 1e-6; length /= 3 {
		logSlack := make([]float64, len(a))
		for j, z := range d.at.logSlack {
			b := 2 * d.own[j] / d.epsilon
			logSlack[j] = follow(z, b*d.at.slack[j], b, length*direction[j])
		}
		if next = d.newDensity(logSlack); next.value(a, d.epsilon) <= value+rounding {
			return next, length == 1
		}
	}
	return d.at, false
}

// follow returns the value of z at which z + b·exp(z) is greater by change. It is given w = b·exp(z).
func follow(z, w, b, change float64) float64 {
	if step := change / (1 + w); math.Abs(step) < 1e-3 {
		return z + step - step*step*w/(2*(1+w))
	}
	// The new w solves w + log w = x: it is Wright's omega function.
	t, logB := z+w+change, math.Log(b)
	x := t + logB
	if x < -36 {
		return t
	}
	if w = x - math.Log(max(x, 1)); x < 1 {
		w = 1 / (1 + math.Exp(-x))
	}
	for range 4 {
		w *= (1 + x - math.Log(w)) / (1 + w)
	}
	return math.Log(w) - logB
}
