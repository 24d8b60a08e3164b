// Package sinkhorn solves entropic transport problems: distances between
// histograms or point clouds, and barycenters on grids.
//
// Every problem is a dual, maximised by one iteration. Its unknowns are the
// logarithms of Sinkhorn's scalings, and kernels are applied in a way that no
// range of those can overflow, so there is no mode to choose.
package sinkhorn

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// Default limits. The residual is the L1 error of the plans' marginals, and an
// iteration is one application of the kernel in each direction.
const (
	BarycenterTolerance = 3e-6 // leaves the barycenter within 1e-4 in L1
	DebiasedTolerance   = 1e-4 // debiasing deconvolves, and converges far more slowly
	TransportTolerance  = 1e-7 // leaves values within 1e-5, relatively
	MaxIterations       = 100_000
)

// MinEpsilon returns the least ε for data of a squared diameter. Below it,
// float64 cannot resolve the potentials.
func MinEpsilon(diameter2 float64) float64 { return 1e-12 * diameter2 }

// dual is a concave function of x = log v, whose maximum has v·Ku = q.
type dual interface {
	setEpsilon(epsilon float64)
	// evaluate sets logKu, and returns the function's value less ⟨masses, x⟩.
	evaluate(ctx context.Context, x, logKu []float64) (float64, error)
}

// preconditioner is a cheap, symmetric model of a dual's inverse curvature.
type preconditioner interface {
	// fit adapts it to the point that was evaluated last.
	fit(ctx context.Context) error
	// apply turns Sinkhorn's step into a better direction, and returns their inner product.
	apply(ctx context.Context, direction, step []float64) (float64, error)
}

// iteration maximises a dual. Sinkhorn's step is log q − log(v·Ku); the
// iteration lengthens and turns it by what earlier steps showed of the curvature.
type iteration struct {
	dual      dual
	masses    []float64 // the weight of each unknown's marginal: q, or wᵢ·qᵢ
	logMasses []float64 // log q
	// symmetric is where the unknowns start that scale both sides of a plan.
	// Their steps are halved, and with them there is no value to climb.
	symmetric int

	cold     float64 // an ε at which the problem is easy from any start
	thorough bool    // every stage is solved to the full tolerance

	x, step         []float64
	value, residual float64
	iterations      int

	history *history
	newton  *newton // nil unless the dual can give its Hessian
	sums    []blockSums
}

// blockSums are one block's share of the sums over the unknowns.
type blockSums struct{ linear, residual, size float64 }

// blockLen is the unknowns that one task takes; their vectors fit in cache.
const blockLen = 2048

func blocksOf(n int) int { return (n + blockLen - 1) / blockLen }

func newIteration(d dual, masses, logMasses []float64, diameter2 float64) *iteration {
	n := len(masses)
	return &iteration{
		dual: d, masses: masses, logMasses: logMasses, symmetric: n, cold: diameter2 / 64,
		x: slices.Clone(logMasses), step: make([]float64, n),
		history: newHistory(masses), sums: make([]blockSums, blocksOf(n)),
	}
}

// iterationMemory returns the bytes that an iteration on n unknowns takes.
func iterationMemory(n int64) int64 { return 8 * n * (2*historyLen + 9) }

// shrink is the factor by which ε falls from one stage to the next.
const shrink = 4

// solve takes x, which suits the ε given by from, to the solution at epsilon.
func (it *iteration) solve(ctx context.Context, from, epsilon float64, control otcore.Control) (otcore.Convergence, error) {
	err := it.descend(ctx, from, epsilon, control)
	if errors.Is(err, errStalled) {
		// A little mass has a wide gap to cross, which it does readily only at a large ε.
		it.thorough = true
		copy(it.x, it.logMasses)
		err = it.descend(ctx, max(it.cold, epsilon), epsilon, control)
	}
	return otcore.Convergence{Converged: it.residual <= control.Tolerance, Iterations: it.iterations, Residual: it.residual}, err
}

var errStalled = errors.New("stalled")

// descend lowers ε in stages, each solved roughly and extrapolated to the next.
func (it *iteration) descend(ctx context.Context, from, epsilon float64, control otcore.Control) error {
	stages := max(0, int(math.Round(math.Log(max(from, epsilon)/epsilon)/math.Log(shrink))))
	var before []float64
	for stage := stages; stage > 0; stage-- {
		it.dual.setEpsilon(epsilon * math.Pow(shrink, float64(stage)))
		rough := control
		rough.MaxIterations--
		if !it.thorough {
			// Mass left out of place costs more to move at each later stage.
			rough.Tolerance = max(control.Tolerance, 1e-2*math.Exp2(float64(stage-stages)))
		}
		if err := it.climb(ctx, rough, control.Tolerance); err != nil {
			return err
		}
		before = it.extrapolate(before)
	}
	it.dual.setEpsilon(epsilon)
	return it.climb(ctx, control, control.Tolerance)
}

// extrapolate moves x to the next stage's ε, taking x to be linear in
// 1/ε. It takes the solution at the stage before, if any, and returns this one.
func (it *iteration) extrapolate(before []float64) []float64 {
	x, reach := it.x[:it.symmetric], float64(shrink)
	if before == nil {
		before, reach = slices.Clone(it.logMasses[:len(x)]), shrink-1
	}
	for j := range x {
		here := x[j] + it.step[j]
		x[j], before[j] = here+reach*(here-before[j]), here
	}
	clear(it.step)
	return before
}

// climb iterates at the current ε until the residual is within tolerance.
func (it *iteration) climb(ctx context.Context, control otcore.Control, finalTolerance float64) error {
	if it.iterations >= control.MaxIterations {
		return nil
	}
	// A preconditioner is fitted afresh after each leg. Two legs must halve the residual.
	const leg = 40
	start, legStart, least := it.iterations, it.iterations, 2.0
	earlier := [2]float64{math.Inf(1), math.Inf(1)} // the least residual after each of the last two legs
	err := it.restart(ctx, control.Tolerance)
	for err == nil && it.residual > control.Tolerance && it.iterations < control.MaxIterations {
		control.Progress.Toward(it.residual, finalTolerance)
		least = min(least, it.residual)
		switch {
		case it.newton != nil && it.newton.wanted(it.iterations-start, it.residual):
			err = it.newtonStep(ctx, control.MaxIterations)
		case it.history.preconditioner == nil || it.iterations < legStart+leg:
			err = it.acceleratedStep(ctx, control.MaxIterations)
		case 2*least > earlier[0] && !it.thorough && it.iterations < control.MaxIterations/10:
			return errStalled
		default:
			// Sinkhorn's own step resets the lightest nodes, which the acceleration cannot see.
			simd.Axpy(1, it.step, it.x)
			earlier, legStart = [2]float64{earlier[1], least}, it.iterations
			err = it.restart(ctx, control.Tolerance)
		}
	}
	return err
}

// restart evaluates x and, unless it is within tolerance, starts a new history there.
func (it *iteration) restart(ctx context.Context, tolerance float64) error {
	if err := it.evaluate(ctx); err != nil || it.residual <= tolerance {
		return err
	}
	return it.history.restart(ctx, it.step)
}

func (it *iteration) acceleratedStep(ctx context.Context, maxIterations int) error {
	h := it.history
	mixture := h.quasiNewton
	if it.symmetric < len(it.x) {
		mixture = h.anderson
	}
	slope, err := h.propose(ctx, it.x, it.step, mixture())
	if err != nil {
		return err
	}
	if _, err := it.search(ctx, slope, maxIterations); err != nil {
		return err
	}
	return h.record(ctx, it.step)
}

// search evaluates the move that the history has just made, and takes back as
// much of it as it must for the point to be no worse. It returns the share kept.
func (it *iteration) search(ctx context.Context, slope float64, maxIterations int) (float64, error) {
	const maxRetreats = 12
	value, residual, kept := it.value, it.residual, 1.0
	for retreats := 0; ; retreats++ {
		if err := it.evaluate(ctx); err != nil {
			return 0, err
		}
		loss := value - it.value
		better := loss <= it.noise()
		if it.symmetric < len(it.x) {
			better = it.residual < 10*residual
		}
		if better || it.history.plain || it.iterations >= maxIterations {
			return kept, nil
		}
		if it.symmetric < len(it.x) || retreats == maxRetreats {
			it.history.fallBack(it.x) // Sinkhorn's own step always gains
			kept = 0
			continue
		}
		// The top of the parabola through the two values and the first slope.
		share := max(0.1, min(0.5, slope*kept/(2*(slope*kept+loss))))
		it.history.shorten(it.x, share)
		kept *= share
	}
}

// evaluate sets the step, the value and the residual at x.
func (it *iteration) evaluate(ctx context.Context) error {
	it.iterations++
	value, err := it.dual.evaluate(ctx, it.x, it.step)
	if err != nil {
		return err
	}
	err = parallel.Blocks(ctx, len(it.x), blockLen, func(_, lo, hi int) error {
		sums := &it.sums[lo/blockLen]
		sums.linear, sums.residual, sums.size = simd.ScalingStep(it.step[lo:hi], it.x[lo:hi], it.logMasses[lo:hi], it.masses[lo:hi])
		for j := max(lo, it.symmetric); j < hi; j++ {
			it.step[j] /= 2
		}
		return nil
	})
	it.value, it.residual = value, 0
	for _, sums := range it.sums {
		it.value += sums.linear
		it.residual += sums.residual
	}
	// Rounding in x bounds how well the marginals are known. Their error is at most 2 by definition.
	it.residual = max(it.residual, it.size()*0x1p-52)
	if !(it.residual < 2) {
		it.residual = 2
	}
	return err
}

// size returns the mean of |x|, which sets the scale of rounding errors.
func (it *iteration) size() float64 {
	var size float64
	for _, sums := range it.sums {
		size += sums.size
	}
	return size
}

// noise returns the rounding error of the value.
func (it *iteration) noise() float64 { return 1e-14 * (100 + it.size() + math.Abs(it.value)) }
