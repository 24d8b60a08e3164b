package barycenter

import (
	"context"
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// SolveLine solves the problem for measures of atoms on the line, with μ spread
// evenly inside its cells. Weights may be zero.
//
// There Σ w_i W2²(μ, ν_i) is W2²(μ, ν̄) plus the Fréchet variance, for the exact
// barycenter ν̄. In the cumulative masses F its Hessian is tridiagonal, so a
// primal-dual interior-point method takes Newton steps in linear time.
func (p Penalized) SolveLine(ctx context.Context, funcs []quantile.Func, weights []float64, control otcore.Control) (*Certified, error) {
	target, variance, err := Exact(ctx, funcs, weights)
	if err != nil {
		return nil, err
	}
	line := newLineProblem(p, target)
	n, unit := p.Grid.Len(), line.step*line.step
	at := line.uniform()
	barrier := 0.1 * at.value() / float64(n)
	prices := make([]float64, n) // the multipliers of the floor
	for j := range prices {
		prices[j] = barrier / at.slack[j]
	}
	for result := new(Certified); ; result.Iterations++ {
		result.offer(at.masses, variance+unit*at.transport, unit*at.penalty)
		result.LowerBound = max(result.LowerBound, variance+unit*(at.value()-line.gap(at, prices)))
		if result.judge(control); result.Converged || result.Iterations >= control.MaxIterations {
			return result, nil
		}
		direction, err := line.newton(ctx, at, prices, barrier)
		if err != nil {
			return nil, err
		}
		next, err := line.search(ctx, at, direction, barrier)
		if next == nil {
			return result, err
		}
		for j, slack := range at.slack {
			price := (barrier - prices[j]*(direction[j+1]-direction[j])) / slack
			prices[j] = min(max(price, prices[j]/100, 1e-3*barrier/next.slack[j]), 1e3*barrier/next.slack[j])
		}
		if -at.slope(direction, barrier) < 0.5*barrier*float64(n) {
			barrier = max(barrier/5, 0.01*control.Tolerance*result.Objective()/unit/float64(n))
		}
		at = next
	}
}

// lineProblem is the problem in units of cells, the first of which starts at 0.
type lineProblem struct {
	target       quantile.Func
	origin, step float64
	floor        float64
	penalty      sobolev
	curvature    []entry // the penalty's Hessian in μ
	hessian      skyline
}

func newLineProblem(p Penalized, target quantile.Func) *lineProblem {
	step := cellWidth(p.Grid.Axes[0])
	penalty := newSobolev(p.Grid, p.Order, p.Gamma/(step*step))
	line := &lineProblem{target: target, origin: p.Grid.Axes[0][0], step: step, floor: p.Floor, penalty: penalty, curvature: penalty.entries()}
	for k := range line.curvature {
		line.curvature[k].value *= 2
	}
	return line
}

// knot is the mass above the floor that lies before a cell's edge. It has twice
// the usual precision, because a nearly empty cell's mass is the difference of two.
type knot struct{ high, low float64 }

func (k knot) plus(x float64) knot {
	sum := k.high + x
	part := sum - k.high
	low := k.low + (k.high - (sum - part)) + (x - part)
	high := sum + low
	return knot{high, low - (high - sum)}
}

// linePoint is a density with the objective's derivatives there.
type linePoint struct {
	knots              []knot
	slack, masses      []float64 // μ − floor, and μ
	transport, penalty float64
	gradient           []float64 // in F
	diagonal, beside   []float64 // the transport term's Hessian in F
}

func (x *linePoint) value() float64 { return x.transport + x.penalty }

func (l *lineProblem) uniform() *linePoint {
	n := l.penalty.columns
	knots := make([]knot, n+1)
	for j := range n {
		knots[j+1] = knots[j].plus(1/float64(n) - l.floor)
	}
	return l.evaluate(knots)
}

func (l *lineProblem) evaluate(knots []knot) *linePoint {
	n := len(knots) - 1
	x := &linePoint{
		knots: knots, slack: make([]float64, n), masses: make([]float64, n),
		gradient: make([]float64, n+1), diagonal: make([]float64, n+1), beside: make([]float64, n),
	}
	atom := 0
	for j := range n {
		x.slack[j] = knots[j+1].plus(-knots[j].high).plus(-knots[j].low).high
		x.masses[j] = x.slack[j] + l.floor
		atom = l.integrate(x, j, atom)
	}
	pull := l.penalty.times(x.masses)
	x.penalty = simd.Dot(x.masses, pull)
	simd.Axpy(2, pull, x.gradient[1:])
	simd.Axpy(-2, pull, x.gradient[:n])
	return x
}

// integrate adds cell j's part of the transport term, ∫(Q_μ − Q_ν̄)², and of its
// derivatives. It takes the atom that the cell starts in, and returns the one it ends in.
func (l *lineProblem) integrate(x *linePoint, j, atom int) int {
	mass, last := x.masses[j], l.target.Len()-1
	for from := 0.0; ; atom++ {
		to := 1.0 // the share of the cell that goes to atoms up to this one
		if atom < last {
			to = min(1, max(from, (l.target.End(atom)-float64(j)*l.floor-x.knots[j].high-x.knots[j].low)/mass))
		}
		offset := float64(j) - 0.5 - (l.target.Lo[atom]-l.origin)/l.step
		d0, d1 := offset+from, offset+to
		x.transport += mass * (to - from) * (d0*d0 + d0*d1 + d1*d1) / 3
		upper := (to - from) * (from*(2*d0+d1) + to*(d0+2*d1)) / 3
		x.gradient[j+1] -= upper
		x.gradient[j] -= (to-from)*(d0+d1) - upper
		if to == 1 {
			return atom
		}
		jump := 2 * (l.target.Lo[atom+1] - l.target.Lo[atom]) / l.step / mass
		x.diagonal[j] += jump * (1 - to) * (1 - to)
		x.diagonal[j+1] += jump * to * to
		x.beside[j] += jump * to * (1 - to)
		from = to
	}
}

// gap bounds how far x's value is above the least. With g the gradient in μ,
// convexity gives Σ(g − min g)·slack. The penalty's curvature gives another
// bound for any prices of the floor, which rounding in g disturbs far less.
func (l *lineProblem) gap(x *linePoint, prices []float64) float64 {
	g := make([]float64, len(prices))
	for j := 1; j < len(g); j++ {
		g[j] = g[j-1] - x.gradient[j]
	}
	least, linear := slices.Min(g), 0.0
	for j := range g {
		linear += (g[j] - least) * x.slack[j]
	}
	unpriced := l.penalty.dualNorm(g) / 4
	simd.Sub(g, g, prices)
	return min(linear, unpriced, simd.Dot(prices, x.slack)+l.penalty.dualNorm(g)/4)
}

// newton returns the Newton step in F of the objective less barrier·Σ log slack.
func (l *lineProblem) newton(ctx context.Context, x *linePoint, prices []float64, barrier float64) ([]float64, error) {
	n := len(prices)
	entries := make([]entry, 0, 4*len(l.curvature)+5*n)
	// The first and the last knot are fixed, so knot j is unknown j−1.
	add := func(a, b int, value float64) {
		if a >= b && b > 0 && a < n {
			entries = append(entries, entry{int32(a - 1), int32(b - 1), value})
		}
	}
	addCells := func(i, j int, value float64) {
		add(i, j, value)
		add(i+1, j+1, value)
		add(i+1, j, -value)
		add(i, j+1, -value)
	}
	for _, e := range l.curvature {
		if addCells(int(e.row), int(e.column), e.value); e.row != e.column {
			addCells(int(e.column), int(e.row), e.value)
		}
	}
	direction := make([]float64, n+1)
	for j, slack := range x.slack {
		addCells(j, j, prices[j]/slack)
		add(j, j, x.diagonal[j])
		add(j+1, j, x.beside[j])
		if j > 0 {
			direction[j] = barrier/x.slack[j-1] - barrier/slack - x.gradient[j]
		}
	}
	l.hessian.reset(n-1, entries)
	if err := l.hessian.factor(ctx); err != nil {
		return nil, err
	}
	step, err := l.hessian.refine(ctx, func(v []float64) []float64 { return l.hessianTimes(x, prices, v) }, direction[1:n])
	copy(direction[1:n], step)
	return direction, err
}

// hessianTimes applies the matrix that newton assembles to a move of the inner knots.
func (l *lineProblem) hessianTimes(x *linePoint, prices, inner []float64) []float64 {
	n := len(prices)
	move, change, image := slices.Concat([]float64{0}, inner, []float64{0}), make([]float64, n), make([]float64, n+1)
	simd.Sub(change, move[1:], move)
	for j, pull := range l.penalty.times(change) {
		force := 2*pull + prices[j]/x.slack[j]*change[j]
		image[j] += x.diagonal[j]*move[j] + x.beside[j]*move[j+1] - force
		image[j+1] += x.beside[j]*move[j] + force
	}
	return image[1:n]
}

// slope returns the derivative along a direction of the objective with its barrier.
func (x *linePoint) slope(direction []float64, barrier float64) float64 {
	sum := simd.Dot(x.gradient, direction)
	for j, slack := range x.slack {
		sum -= barrier * (direction[j+1] - direction[j]) / slack
	}
	return sum
}

// search backtracks along a direction, and returns nil if it finds no better
// point. Near the optimum, rounding hides changes in the value but not in the slope.
func (l *lineProblem) search(ctx context.Context, x *linePoint, direction []float64, barrier float64) (*linePoint, error) {
	length := 1.0
	for j, slack := range x.slack {
		if loss := direction[j] - direction[j+1]; length*loss > 0.99*slack {
			length = 0.99 * slack / loss
		}
	}
	slope := x.slope(direction, barrier)
	for tries := 0; tries < 60 && ctx.Err() == nil; tries, length = tries+1, length/2 {
		knots := make([]knot, len(x.knots))
		for j, k := range x.knots {
			knots[j] = k.plus(length * direction[j])
		}
		next := l.evaluate(knots)
		change := next.value() - x.value()
		for j, slack := range next.slack {
			change -= barrier * math.Log(slack/x.slack[j])
		}
		if change <= 0.01*length*slope || change <= 1e-12*x.value() && next.slope(direction, barrier) <= -slope/2 {
			return next, nil
		}
	}
	return nil, ctx.Err()
}
