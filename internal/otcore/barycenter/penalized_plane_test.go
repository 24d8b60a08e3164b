package barycenter

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

var planeLimits = otcore.Control{Tolerance: PenalizedPlaneTolerance, MaxIterations: PenalizedPlaneIterations}

func TestPenalizedPlaneBracketsBruteForce(t *testing.T) {
	grid := otcore.RegularGrid([]int{3, 4}, []float64{0, 0}, []float64{2, 4.5})
	inputs := [][]float64{{0.5, 0.2, 0, 0, 0.3, 0, 0, 0, 0, 0, 0, 0}, otcore.Uniform(12), {0, 0, 0, 0.1, 0, 0, 0.2, 0, 0, 0.1, 0, 0.6}}
	weights := []float64{0.6, 0, 0.4}
	for _, p := range []Penalized{{grid, 0.05, 2, 0}, {grid, 1, 2, 0.03}, {grid, 10, 3, 0}} {
		penalty := densePenalty(p)
		objective := func(masses []float64) float64 {
			transport, err := FrechetVariance(t.Context(), grid, masses, inputs, weights)
			if err != nil {
				t.Fatal(err)
			}
			return transport + quadraticForm(penalty, masses)
		}
		_, least := minimizeByExchange(12, p.Floor, 1e-4, objective)
		got, err := p.SolvePlane(t.Context(), inputs, weights, otcore.Control{Tolerance: 1e-4, MaxIterations: PenalizedPlaneIterations})
		if err != nil || !got.Converged {
			t.Fatal(got, err)
		}
		if value := objective(got.Masses); math.Abs(got.Objective()-value) > 1e-9 || got.LowerBound > least || value > least*(1+1e-4) {
			t.Errorf("gamma %g: bounds %.9g, %.9g (really %.9g); brute force %.9g", p.Gamma, got.LowerBound, got.Objective(), value, least)
		}
	}
}

func TestPenalizedPlaneIsAlwaysCertified(t *testing.T) {
	for seed := range studySize(100, 1000) {
		rng := otcore.Rand(int64(seed), 0)
		scale := math.Pow(10, float64(rng.IntN(7)-3))
		size := []int{1 + rng.IntN(studySize(12, 24)), 1 + rng.IntN(studySize(12, 24))}
		p := Penalized{Grid: otcore.RegularGrid(size, []float64{-4 * scale, -4 * scale}, []float64{4 * scale, 4 * scale}), Order: 2 + rng.IntN(2)}
		p.Gamma, p.Floor = math.Pow(10, float64(rng.IntN(24)-12)), float64(rng.IntN(2))*rng.Float64()/float64(p.Grid.Len())
		inputs := make([][]float64, 1+rng.IntN(4))
		for i := range inputs {
			inputs[i] = p.Grid.Bin(affine(peakedPlane.draw(rng).sample(rng, 1+rng.IntN([]int{3, 300}[rng.IntN(2)])), scale, 0))
		}
		got, err := p.SolvePlane(t.Context(), inputs, otcore.Uniform(len(inputs)), planeLimits)
		if err != nil || !got.Converged || slices.Min(got.Masses) < p.Floor || math.Abs(floats.Sum(got.Masses)-1) > 1e-12 {
			t.Errorf("seed %d: %v nodes at scale %g, gamma %g, order %d, floor %g: %+v, %v", seed, size, scale, p.Gamma, p.Order, p.Floor, got.Convergence, err)
		}
	}
}
