package otcore

import "math"

// Control tells an iterative solver when to stop and where to report.
// Each solver documents its residual and its default limits.
type Control struct {
	Tolerance     float64
	MaxIterations int
	Progress      Progress
}

// Convergence says how an iterative solve ended. Missing the tolerance is not
// an error to a solver: its caller decides.
type Convergence struct {
	Converged  bool
	Iterations int
	Residual   float64
}

// Direct is the Convergence of a computation that does not iterate.
var Direct = Convergence{Converged: true}

// And combines the outcomes of two solves that serve one result.
func (c Convergence) And(other Convergence) Convergence {
	return Convergence{
		Converged:  c.Converged && other.Converged,
		Iterations: c.Iterations + other.Iterations,
		Residual:   max(c.Residual, other.Residual),
	}
}

// Progress receives the share of the work that is done, from 0 to 1. It is
// cheap and safe for concurrent use. A nil Progress discards reports.
type Progress func(done float64)

// Report reports the share done.
func (p Progress) Report(done float64) {
	if p != nil {
		p(min(max(done, 0), 1))
	}
}

// Toward reports how far a residual has fallen from 1 to its tolerance,
// on the logarithmic scale along which linear convergence is steady.
func (p Progress) Toward(residual, tolerance float64) {
	if p != nil && residual > 0 && tolerance < 1 {
		p.Report(math.Log(residual) / math.Log(tolerance))
	}
}

// Part returns the Progress of a step that spans from..to of the whole.
func (p Progress) Part(from, to float64) Progress {
	if p == nil {
		return nil
	}
	return func(done float64) { p(from + done*(to-from)) }
}
