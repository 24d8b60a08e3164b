package sinkhorn

import (
	"context"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// A Penalty is a convex function E of a barycenter, added to its objective.
type Penalty interface {
	// Minimize finds the histogram r that minimises Σ r·(log r − a) + E(r)/ε.
	// It overwrites a with log r, and returns the minimum.
	Minimize(ctx context.Context, a []float64, epsilon float64) (float64, error)
}

// Stage is a penalized barycenter, roughly solved at one ε.
type Stage struct {
	Epsilon float64
	// Potentials holds −ε·log Kvᵢ on the whole grid, or nil for a weight of zero.
	Potentials [][]float64
	Iterations int  // in all stages so far
	Last       bool // ε can fall no further, or the iterations are spent
}

// Anneal solves the barycenter with a penalty at ever smaller ε, and so
// approaches the one without entropy. It shows each stage to visit, until that
// reports that it is done. It reads only the Grid, the Inputs and the Weights.
func (b Barycenter) Anneal(ctx context.Context, penalty Penalty, maxIterations int, visit func(Stage) (done bool, err error)) error {
	plain, err := newBarycenterDual(ctx, Barycenter{Grid: b.Grid, Inputs: b.Inputs, Weights: b.Weights})
	if err != nil {
		return err
	}
	p := &penalizedDual{barycenterDual: plain, penalty: penalty}
	diameter2 := max(b.Grid.Diameter2(), b.Grid.MaxStep()*b.Grid.MaxStep())
	it := newIteration(p, p.masses, p.logMasses, diameter2)
	var before []float64
	for epsilon := it.cold; ; epsilon /= shrink {
		p.setEpsilon(epsilon)
		// Mass that is out of place then costs no more than the entropy does.
		control := otcore.Control{Tolerance: min(1e-2, 2*epsilon/diameter2), MaxIterations: maxIterations}
		if err := it.climb(ctx, control, control.Tolerance); err != nil {
			return err
		}
		stage := Stage{
			Epsilon: epsilon, Potentials: p.potentials(), Iterations: it.iterations,
			Last: it.iterations >= maxIterations || control.Tolerance < 1e-8,
		}
		if done, err := visit(stage); done || stage.Last || err != nil {
			return err
		}
		before = it.extrapolate(before)
	}
}

// penalizedDual is a barycenter's dual in which a Penalty finds r from the Kvᵢ.
type penalizedDual struct {
	*barycenterDual
	penalty Penalty
}

func (p *penalizedDual) setEpsilon(epsilon float64) {
	p.Epsilon = epsilon
	p.barycenterDual.setEpsilon(epsilon)
}

func (p *penalizedDual) evaluate(ctx context.Context, x, logKu []float64) (float64, error) {
	if err := p.toCenter(ctx, x, nil); err != nil {
		return 0, err
	}
	value, err := p.penalty.Minimize(ctx, p.logCenter, p.Epsilon)
	if err != nil {
		return 0, err
	}
	return value, p.toInputs(ctx, logKu)
}

func (p *penalizedDual) potentials() [][]float64 {
	nodes, potentials := len(p.logCenter), make([][]float64, len(p.Inputs))
	for m, input := range p.members {
		potentials[input] = make([]float64, nodes)
		simd.Axpy(-p.Epsilon, p.blurred[m*nodes:(m+1)*nodes], potentials[input])
	}
	return potentials
}
