package sinkhorn

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

func randomBarycenter(seed, dim, maxSize int) Barycenter {
	rng := otcore.Rand(2, seed)
	b := Barycenter{Grid: randomGrid(rng, dim, maxSize), Weights: randomMasses(rng, 1+rng.IntN(10), 0.2)}
	for range b.Weights {
		b.Inputs = append(b.Inputs, randomMasses(rng, b.Grid.Len(), 0.5))
	}
	b.Epsilon = 2 + 3*rng.Float64()
	return b
}

func solve(t testing.TB, b Barycenter, tolerance float64) *Solution {
	t.Helper()
	solution, err := b.Solve(t.Context(), within(tolerance))
	if err != nil || !solution.Converged {
		t.Fatalf("shape %v, ε %g: %+v, %v", b.Grid.Shape(), b.Epsilon, solution.Convergence, err)
	}
	return solution
}

func TestBarycenterMatchesBregmanProjections(t *testing.T) {
	for seed := range 30 {
		dim := 1 + seed%3
		b := randomBarycenter(seed, dim, []int{10, 5, 3}[dim-1])
		if seed%2 == 1 {
			b.Floor = 0.5 / float64(b.Grid.Len())
		}
		got := solve(t, b, 1e-10)
		if miss := distanceL1(got.Masses, referenceBarycenter(b, 250)); miss > 1e-7 {
			t.Errorf("seed %d: %g from the reference", seed, miss)
		}
		var objective float64
		for i, weight := range b.Weights {
			_, entropic := referenceTransport(b.Grid.Cloud(got.Masses), b.Grid.Cloud(b.input(i)), b.Epsilon)
			objective += weight * entropic
		}
		if math.Abs(got.Objective-objective) > 1e-8 {
			t.Errorf("seed %d: objective %v, want %v", seed, got.Objective, objective)
		}
	}
}

// Two far modes of almost equal mass leave the dual nearly flat, and their tails reach 1e-300.
func TestBarycentersConvergeAcrossEmptyValleys(t *testing.T) {
	for seed := range 12 {
		rng, dim := otcore.Rand(3, seed), 1+seed%2
		b := Barycenter{Grid: otcore.RegularGrid([]int{200, 1 + 15*(dim-1)}[:dim], []float64{0, 0}, []float64{199, 15}), Epsilon: 2 + 30*rng.Float64()}
		b.Weights = randomMasses(rng, 2+rng.IntN(6), 0)
		for range b.Weights {
			q, at := make([]float64, b.Grid.Len()), make([]float64, dim)
			left, right, width := 60*rng.Float64(), 199-60*rng.Float64(), 0.3+8*rng.Float64()
			for j := range q {
				b.Grid.Node(at, j)
				x, y := (at[0]-left)/width, (at[0]-right)/width
				q[j] = math.Exp(-x*x) + math.Exp(-y*y)
			}
			otcore.Normalize(q)
			b.Inputs = append(b.Inputs, q)
		}
		got, tight := solve(t, b, BarycenterTolerance), solve(t, b, 1e-7)
		if miss := distanceL1(got.Masses, tight.Masses); miss > 1e-4 {
			t.Errorf("seed %d: %g from the limit after %d iterations", seed, miss, got.Iterations)
		}
	}
}

func TestDebiasedBarycenterMinimisesDivergences(t *testing.T) {
	for seed := range 6 {
		b := randomBarycenter(seed, 1+seed%2, 8-4*(seed%2))
		b.Debiased, b.Epsilon = true, 1
		got := solve(t, b, 1e-10)
		if miss := distanceL1(got.Masses, referenceBarycenter(b, 60000)); miss > 1e-5 {
			t.Errorf("seed %d: %g from the reference", seed, miss)
		}
		entropic := func(a, c []float64) float64 {
			value, err := Histograms(t.Context(), b.Grid, a, c, b.Epsilon, within(1e-9))
			if err != nil {
				t.Fatal(err)
			}
			return value.Entropic
		}
		var objective float64
		for i, q := range b.Inputs {
			objective += b.Weights[i] * (entropic(got.Masses, q) - entropic(q, q)/2 - entropic(got.Masses, got.Masses)/2)
		}
		if math.Abs(got.Objective-objective) > 1e-6 {
			t.Errorf("seed %d: objective %v, want %v", seed, got.Objective, objective)
		}
	}
}

// The barycenter of points is the kernel itself, around their weighted mean.
// Here the scalings reach exp(10⁵).
func TestBarycenterOfDistantPoints(t *testing.T) {
	grid := otcore.RegularGrid([]int{200, 90}, []float64{0, 0}, []float64{199, 178})
	b := Barycenter{Grid: grid, Weights: []float64{0.3, 0.7}, Epsilon: 0.4}
	b.Inputs = [][]float64{make([]float64, grid.Len()), make([]float64, grid.Len())}
	b.Inputs[0][0], b.Inputs[1][grid.Len()-1] = 1, 1
	want, node := make([]float64, grid.Len()), make([]float64, 2)
	for j := range want {
		grid.Node(node, j)
		want[j] = math.Exp(-otcore.Cost(node, []float64{0.7 * 199, 0.7 * 178}) / b.Epsilon)
	}
	otcore.Normalize(want)
	if miss := distanceL1(solve(t, b, BarycenterTolerance).Masses, want); miss > 1e-9 {
		t.Errorf("%g from the closed form", miss)
	}
}

func TestDefaultToleranceHoldsAtEveryEpsilon(t *testing.T) {
	for seed := range 36 {
		dim := 1 + seed%2
		b := randomBarycenter(seed, dim, []int{60, 14}[dim-1])
		b.Epsilon = math.Pow(10, float64(seed%9)/2-2)
		if miss := distanceL1(solve(t, b, BarycenterTolerance).Masses, solve(t, b, 1e-8).Masses); miss > 1e-4 {
			t.Errorf("seed %d, ε %g: L1 error %g", seed, b.Epsilon, miss)
		}
	}
}

func TestWarmStartChangesOnlyTheEffort(t *testing.T) {
	b := randomBarycenter(3, 2, 30)
	start := solve(t, b, 1e-8)
	b.Start = start
	if again := solve(t, b, 1e-7); again.Iterations != 1 {
		t.Errorf("restarting at the solution took %d iterations", again.Iterations)
	}
	slices.Reverse(b.Weights)
	for _, factor := range []float64{1, 0.1, 50} {
		b.Start, b.Epsilon = start, b.Epsilon*factor
		warm := solve(t, b, 1e-9)
		b.Start = nil
		if miss := distanceL1(warm.Masses, solve(t, b, 1e-9).Masses); miss > 1e-7 {
			t.Errorf("ε %g: %g from the cold solve", b.Epsilon, miss)
		}
	}
}

func TestBarycenterStopsWhenTold(t *testing.T) {
	b := randomBarycenter(3, 2, 30)
	for budget := 1; budget < 12; budget++ {
		solution, err := b.Solve(t.Context(), otcore.Control{Tolerance: 1e-12, MaxIterations: budget})
		if err != nil || solution.Converged || solution.Iterations != budget || math.Abs(otcore.Normalize(solution.Masses)-1) > 1e-12 {
			t.Fatalf("budget %d: %+v, %v", budget, solution.Convergence, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	control := within(1e-12)
	control.Progress = func(float64) { cancel() }
	if _, err := b.Solve(ctx, control); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after canceling", err)
	}
}
