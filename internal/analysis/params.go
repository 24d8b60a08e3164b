package analysis

import (
	"cmp"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
)

// Common holds the parameters that every job type takes.
type Common struct {
	Select            dataset.Selection `json:"select,omitzero" doc:"The measures and columns to analyse. Default: all."`
	Tolerance         float64           `json:"tolerance,omitempty" exclusiveMinimum:"0" exclusiveMaximum:"1" doc:"The residual at which an iterative solver stops. The default depends on the method."`
	MaxIterations     int               `json:"max_iterations,omitempty" minimum:"1" maximum:"100000000" doc:"The iterations after which a solver gives up."`
	AcceptUnconverged bool              `json:"accept_unconverged,omitempty" doc:"Return the result of a solver that missed its tolerance, instead of failing."`
	Seed              int64             `json:"seed" required:"false" doc:"Seeds every random choice. Default: 0."`
}

func (c *Common) common() *Common { return c }

// limit fills in a solver's default limits, where the request gave none.
func (c *Common) limit(tolerance float64, maxIterations int) {
	c.Tolerance = cmp.Or(c.Tolerance, tolerance)
	c.MaxIterations = cmp.Or(c.MaxIterations, maxIterations)
}

func (c *Common) control(progress otcore.Progress) otcore.Control {
	return otcore.Control{Tolerance: c.Tolerance, MaxIterations: c.MaxIterations, Progress: progress}
}

// accept fails a solve that missed its tolerance, unless the request allows that.
func (c *Common) accept(outcome otcore.Convergence) error {
	if outcome.Converged || c.AcceptUnconverged {
		return nil
	}
	return invalid.Errorf("the solver did not converge: after %d iterations its residual was %.3g, and the tolerance is %.3g; "+
		"raise max_iterations or tolerance, or set accept_unconverged", outcome.Iterations, outcome.Residual, c.Tolerance)
}

const defaultLevels = 200

// Line holds the parameters that apply to 1-D data only.
type Line struct {
	Levels    int               `json:"levels,omitempty" minimum:"1" maximum:"1000000" doc:"In 1-D, the number of equal probability cells. Default: 200."`
	WithinBin dataset.WithinBin `json:"within_bin,omitempty" enum:"uniform,center" doc:"For 1-D histograms under exact methods: mass is spread over each bin (uniform, the default) or lies at its centre."`
}

// resolve fills in the defaults for a method that works on exact quantile
// functions, or else on a grid's nodes, and refuses what does not apply.
func (l *Line) resolve(data *dataset.Dataset, exact bool) error {
	if data.Dim() == 1 {
		l.Levels = cmp.Or(l.Levels, defaultLevels)
	} else if l.Levels != 0 {
		return invalid.Field("params.levels", "applies to 1-D data only, and this data has %d dimensions; remove it", data.Dim())
	}
	if exact && data.Dim() == 1 && data.Kind == dataset.Histograms {
		l.WithinBin = cmp.Or(l.WithinBin, dataset.Uniform)
	} else if l.WithinBin != "" {
		return invalid.Field("params.within_bin", "applies only to 1-D histograms under exact methods; remove it")
	}
	return nil
}
