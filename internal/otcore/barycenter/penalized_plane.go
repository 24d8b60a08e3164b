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
	return result, err
}

// dualBound returns a lower bound on the objective. For any λ ≥ 0, any μ, and
// any potentials with Σ w_i φ_i = λ − 2γAμ, convexity makes this one:
//
//	Σ w_i (⟨φ_i^c, ν_i⟩ + ⟨φ_i, μ⟩) − ⟨λ, μ − floor⟩ + γ·μᵀAμ.
func (p Penalized) dualBound(ctx context.Context, inputs [][]float64, weights []float64, stage sinkhorn.Stage, step *densityStep) (float64, error) {
	at := step.at
	shift, bound := make([]float64, len(at.masses)), at.penalty
	for j, slack := range at.slack {
		var price float64
		if p.Floor > 0 {
			price = max(0, stage.Epsilon*(math.Log(at.masses[j])-at.logSlack[j]))
		}
		shift[j], bound = price-2*at.pull[j], bound-price*slack
	}
	simd.Axpy(-1, Mixture(stage.Potentials, weights), shift)
	values := make([]float64, len(inputs))
	err := parallel.For(ctx, len(inputs), func(_, i int) error {
		if weights[i] == 0 {
			return nil
		}
		potential := stage.Potentials[i]
		simd.Axpy(1, shift, potential)
		level := simd.Dot(potential, at.masses)
		for j := range potential {
			potential[j] -= level
		}
		values[i] = cTransformMean(ctx, p.Grid, potential, inputs[i])
		return nil
	})
	return bound + simd.Dot(weights, values), err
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
