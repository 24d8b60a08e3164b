package barycenter

import (
	"context"
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/sinkhorn"
)

// PlaneMemory returns the bytes that SolvePlane needs for n measures.
func (p Penalized) PlaneMemory(n int) int64 {
	nodes, bandwidth := int64(p.Grid.Len()), int64(p.Order*len(p.Grid.Axes[1]))
	iteration := sinkhorn.Barycenter{Grid: p.Grid, Inputs: make([][]float64, n)}.Memory()
	return iteration + FrechetVarianceMemory(p.Grid) + 8*nodes*(2*bandwidth+int64(n)+128)
}

// SolvePlane solves the problem for masses on the nodes of a 2-D grid. Weights may be zero.
//
// It adds entropy to the transport terms, so that Sinkhorn's iteration applies,
// and takes it away by stages. The certificate has no entropy in it: the upper
// bound comes from exact plans, and the lower one from exact c-transforms.
func (p Penalized) SolvePlane(ctx context.Context, inputs [][]float64, weights []float64, control otcore.Control) (*Certified, error) {
	step, result := newDensityStep(p), new(Certified)
	problem := sinkhorn.Barycenter{Grid: p.Grid, Inputs: inputs, Weights: weights}
	err := problem.Anneal(ctx, step, control.MaxIterations, func(stage sinkhorn.Stage) (bool, error) {
		bound, err := p.dualBound(ctx, inputs, weights, stage, step)
		if err != nil {
			return false, err
		}
		gain := bound - result.LowerBound
		result.LowerBound, result.Iterations = max(result.LowerBound, bound), stage.Iterations
		// Exact plans are dear, so they wait until the bound has all but stopped rising.
		if gain > 4*control.Tolerance*bound && !stage.Last {
			control.Progress.Toward(gain/bound, control.Tolerance)
			return false, nil
		}
		transport, err := FrechetVariance(ctx, p.Grid, step.at.masses, inputs, weights)
		result.offer(step.at.masses, transport, step.at.penalty)
		result.judge(control)
		return result.Converged, err
	})
	// Measures that all agree, under a vanishing penalty, leave an objective too
	// small for any entropy to be negligible. They are then their own barycenter.
	if mixture := Mixture(inputs, weights); err == nil && !result.Converged && slices.Min(mixture) >= p.Floor {
		var transport float64
		transport, err = FrechetVariance(ctx, p.Grid, mixture, inputs, weights)
		result.offer(mixture, transport, simd.Dot(mixture, step.penalty.times(mixture)))
		result.judge(control)
	}
	return result, err
}

// dualBound returns a lower bound on the objective. For any potentials φ_i, any
// prices λ ≥ 0 and any μ of mass 1, with r = Σ w_i φ_i − λ + 2γAμ, this is one:
//
//	Σ w_i (⟨φ_i^c, ν_i⟩ + ⟨φ_i, μ⟩) − ⟨λ, μ − floor⟩ + γ·μᵀAμ − rᵀ(γA)⁻¹r/4.
//
// A stage's potentials leave a small r. That costs little when the penalty is
// stiff; when it is soft, r is better taken out of the potentials.
func (p Penalized) dualBound(ctx context.Context, inputs [][]float64, weights []float64, stage sinkhorn.Stage, step *densityStep) (float64, error) {
	at, mean := step.at, Mixture(stage.Potentials, weights)
	// The potentials' weighted mean: as the stage has it, and as r = 0 would.
	found, balanced, constant := make([]float64, len(mean)), make([]float64, len(mean)), at.penalty
	for j, slack := range at.slack {
		logMass := at.logSlack[j]
		if p.Floor > 0 {
			logMass = max(logMass, math.Log(at.masses[j]))
		}
		price := stage.Epsilon * (logMass - at.logSlack[j])
		found[j], balanced[j] = mean[j]+stage.Epsilon*logMass, price-2*at.pull[j]
		constant -= price * slack
	}
	foundValues, balancedValues := make([]float64, len(inputs)), make([]float64, len(inputs))
	err := parallel.For(ctx, len(inputs), func(_, i int) error {
		if weights[i] > 0 {
			own := stage.Potentials[i]
			simd.Sub(own, own, mean)
			foundValues[i] = transportBound(ctx, p.Grid, own, found, at.masses, inputs[i])
			balancedValues[i] = transportBound(ctx, p.Grid, own, balanced, at.masses, inputs[i])
		}
		return nil
	})
	simd.Sub(found, found, balanced)
	return constant + max(simd.Dot(weights, balancedValues), simd.Dot(weights, foundValues)-step.penalty.dualNorm(found)/4), err
}

// transportBound returns ⟨φ,μ⟩ + ⟨φ^c,ν⟩ for φ = own + shared, which is at most W2²(μ,ν).
func transportBound(ctx context.Context, grid otcore.Grid, own, shared, mu, nu []float64) float64 {
	potential, level := make([]float64, len(own)), simd.Dot(own, mu)+simd.Dot(shared, mu)
	for j := range potential {
		potential[j] = own[j] + (shared[j] - level)
	}
	return simd.Dot(potential, mu) + cTransformMean(ctx, grid, potential, nu)
}

// cTransformMean returns the mean under masses of φ^c(y) = min_x |x−y|² − φ(x),
// minimising along one axis at a time.
func cTransformMean(ctx context.Context, grid otcore.Grid, potential, masses []float64) float64 {
	rows, columns := grid.Axes[0], grid.Axes[1]
	nearest := make([]float64, len(columns)) // the minimum over the first axis, in each column
	var mean float64
	for i, y := range rows {
		line := masses[i*len(columns):][:len(columns)]
		if slices.Max(line) == 0 || ctx.Err() != nil {
			continue
		}
		for k, x := range rows {
			for j, phi := range potential[k*len(columns):][:len(columns)] {
				if value := (x-y)*(x-y) - phi; k == 0 || value < nearest[j] {
					nearest[j] = value
				}
			}
		}
		for j, mass := range line {
			if mass > 0 {
				least := math.Inf(1)
				for k, x := range columns {
					least = min(least, (x-columns[j])*(x-columns[j])+nearest[k])
				}
				mean += mass * least
			}
		}
	}
	return mean
}
