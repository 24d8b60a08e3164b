package sinkhorn

import (
	"context"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// Barycenter is the problem of finding the histogram r that minimises
//
//	Σ wᵢ·OTε(r, qᵢ),  where OTε = min ⟨C,U⟩ + ε·ΣU·log U over couplings U.
//
// Its solution is r = Π(Kvᵢ)^wᵢ, where K = exp(−C/ε), uᵢ = r/Kvᵢ and vᵢ = qᵢ/Kuᵢ
// (Benamou, Carlier, Cuturi, Nenna and Peyré 2015). The residual is the mean
// marginal error Σ wᵢ·‖vᵢ·Kuᵢ − qᵢ‖₁.
type Barycenter struct {
	Grid    otcore.Grid
	Inputs  [][]float64
	Weights []float64 // they sum to 1; an input of weight zero costs nothing
	Epsilon float64
	// Floor, below 1/N on N nodes, replaces each q by (1 − Floor·N)·q + Floor,
	// and holds r to entries of at least Floor.
	Floor float64
	// Debiased minimises Sinkhorn divergences instead, which removes the blur:
	// r = c·Π(Kvᵢ)^wᵢ with c·Kc = r (Janati, Cuturi and Gramfort 2020).
	Debiased bool
	// Start is nil, or a solution for the same Grid, Inputs and Floor.
	Start *Solution
}

// Solution is a solved Barycenter.
type Solution struct {
	Masses    []float64
	Objective float64
	otcore.Convergence

	epsilon    float64
	potentials [][]float64 // log vᵢ on each input's occupied nodes; nil for a weight of zero
	logC       []float64
}

// Memory returns the bytes that Solve needs, for inputs with no empty nodes.
func (b Barycenter) Memory() int64 {
	nodes, inputs := int64(b.Grid.Len()), int64(len(b.Inputs))
	return iterationMemory((inputs+1)*nodes) + marginalsMemory(inputs*nodes) + 8*nodes*(2*inputs+8+4*int64(parallel.Width())) + kernelMemory(b.Grid)
}

// Solve finds the barycenter.
func (b Barycenter) Solve(ctx context.Context, control otcore.Control) (*Solution, error) {
	p, err := newBarycenterDual(ctx, b)
	if err != nil {
		return nil, err
	}
	it := newIteration(p, p.masses, p.logMasses, b.Grid.Diameter2())
	it.symmetric = p.offsets[len(p.members)]
	if !b.Debiased {
		model, err := newMarginals(ctx, p)
		if err != nil {
			return nil, err
		}
		it.history.precondition(model)
	}
	from := it.cold
	if b.Start != nil {
		from = p.resume(it.x, b.Start)
	}
	outcome, err := it.solve(ctx, from, b.Epsilon, control)
	if err != nil {
		return nil, err
	}
	solution := &Solution{
		Masses: p.scratch, Objective: b.Epsilon * it.value, Convergence: outcome,
		epsilon: b.Epsilon, potentials: make([][]float64, len(b.Inputs)), logC: it.x[it.symmetric:],
	}
	simd.Exp(solution.Masses, p.logCenter)
	otcore.Normalize(solution.Masses)
	for j, mass := range solution.Masses {
		solution.Masses[j] = max(mass, b.Floor) // undoes rounding
	}
	for m, input := range p.members {
		solution.potentials[input] = it.x[p.offsets[m]:p.offsets[m+1]]
	}
	if b.Debiased {
		solution.Objective, err = p.divergence(ctx, it.x)
	}
	return solution, err
}

// divergence returns Σ wᵢ·(OTε(r,qᵢ) − OTε(r,r)/2 − OTε(qᵢ,qᵢ)/2) at the debiased solution x.
func (p *barycenterDual) divergence(ctx context.Context, x []float64) (float64, error) {
	own := make([]float64, len(p.members))
	err := parallel.For(ctx, len(own), func(_, m int) error {
		q := p.input(p.members[m])
		value, err := Histograms(ctx, p.Grid, q, q, p.Epsilon, otcore.Control{Tolerance: DebiasedTolerance, MaxIterations: MaxIterations})
		own[m] = p.weights[m] * value.Entropic
		return err
	})
	// The terms in ⟨r, log c⟩ cancel.
	inputs := p.offsets[len(p.members)]
	total := p.Epsilon * (simd.Dot(x[:inputs], p.masses) + p.shift)
	for _, value := range own {
		total -= value / 2
	}
	return total, err
}

// resume sets x from an earlier solution, and returns the ε that x then suits.
// An input that had no weight there keeps its cold start.
func (p *barycenterDual) resume(x []float64, start *Solution) float64 {
	// A step down of up to one stage is taken at once.
	epsilon := p.Epsilon
	for epsilon*shrink < start.epsilon {
		epsilon *= shrink
	}
	factor := start.epsilon / epsilon
	for m, input := range p.members {
		for j, g := range start.potentials[input] {
			at := p.offsets[m] + j
			x[at] += factor * (g - p.logMasses[at])
		}
	}
	copy(x[p.offsets[len(p.members)]:], start.logC)
	return epsilon
}

// input returns input i with the floor applied.
func (b Barycenter) input(i int) []float64 {
	if b.Floor == 0 {
		return b.Inputs[i]
	}
	q := slices.Clone(b.Inputs[i])
	for j := range q {
		q[j] = (1-b.Floor*float64(len(q)))*q[j] + b.Floor
	}
	return q
}
