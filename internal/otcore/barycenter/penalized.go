package barycenter

import (
	"github.com/wasserstat/wasserstat/internal/otcore"
)

// The default limits of Penalized. Its residual is the certified gap, as a share of the objective.
const (
	PenalizedLineTolerance   = 1e-8
	PenalizedLineIterations  = 2000
	PenalizedPlaneTolerance  = 1e-2
	PenalizedPlaneIterations = 20000
)

// Penalized is the problem of finding the masses μ ≥ Floor on a regular grid of
// one or two dimensions that minimise
//
//	Σ w_i W2²(μ, ν_i) + Gamma·‖f‖²,
//
// where f is μ's density and the norm is that of the Sobolev space H^Order
// (Bigot, Cazelles and Papadakis).
type Penalized struct {
	Grid  otcore.Grid
	Gamma float64
	Order int
	Floor float64 // below 1/N, on N nodes
}

// Certified is a solution with a proof of how good it is.
type Certified struct {
	Masses     []float64
	Transport  float64 // Σ w_i W2²(μ, ν_i)
	Penalty    float64
	LowerBound float64 // on the least objective
	otcore.Convergence
}

// Objective returns the value at the solution.
func (c *Certified) Objective() float64 { return c.Transport + c.Penalty }

// offer takes a feasible solution, if it is the best so far.
func (c *Certified) offer(masses []float64, transport, penalty float64) {
	if c.Masses == nil || transport+penalty <= c.Objective() {
		c.Masses, c.Transport, c.Penalty = masses, transport, penalty
	}
}

// judge sets the residual from the bounds.
func (c *Certified) judge(control otcore.Control) {
	c.LowerBound = min(c.LowerBound, c.Objective()) // against rounding
	c.Residual = (c.Objective() - c.LowerBound) / c.Objective()
	c.Converged = c.Residual <= control.Tolerance
	control.Progress.Toward(c.Residual, control.Tolerance)
}

// Stiffness returns the least and the greatest eigenvalue of the penalty, over
// the squared grid step. The solvers need both far inside the range of float64.
func (p Penalized) Stiffness() (least, greatest float64) {
	step := p.Grid.MaxStep()
	a := newSobolev(p.Grid, p.Order, p.Gamma/(step*step))
	return a.scale, a.eigenvalue(4 * (a.coupling[0] + a.coupling[1]))
}
