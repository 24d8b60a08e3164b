package barycenter

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
)

var lineLimits = otcore.Control{Tolerance: PenalizedLineTolerance, MaxIterations: PenalizedLineIterations}

// densePenalty builds γ(I + L + … + L^order)/volume from its definition.
func densePenalty(p Penalized) *mat.Dense {
	n, volume := p.Grid.Len(), 1.0
	laplacian, stride := mat.NewDense(n, n, nil), n
	for _, axis := range p.Grid.Axes {
		h := axis[1] - axis[0]
		volume, stride = volume*h, stride/len(axis)
		for i := range n {
			if j := i - stride; i/stride%len(axis) > 0 {
				for _, e := range [][3]int{{i, i, 1}, {j, j, 1}, {i, j, -1}, {j, i, -1}} {
					laplacian.Set(e[0], e[1], laplacian.At(e[0], e[1])+float64(e[2])/(h*h))
				}
			}
		}
	}
	sum := mat.NewDense(n, n, nil)
	for k := range p.Order + 1 {
		var power mat.Dense
		power.Pow(laplacian, k)
		sum.Add(sum, &power)
	}
	sum.Scale(p.Gamma/volume, sum)
	return sum
}

func quadraticForm(a mat.Matrix, x []float64) float64 {
	v := mat.NewVecDense(len(x), x)
	return mat.Inner(v, a, v)
}

func TestSobolevMatchesItsDefinition(t *testing.T) {
	for order := 1; order <= 3; order++ {
		p := Penalized{Grid: otcore.RegularGrid([]int{9, 4}, []float64{0, 0}, []float64{4, 6}), Gamma: 0.3, Order: order}
		got := mat.NewDense(36, 36, nil)
		for _, e := range newSobolev(p.Grid, order, p.Gamma).entries() {
			got.Set(int(e.row), int(e.column), e.value)
			got.Set(int(e.column), int(e.row), e.value)
		}
		if !mat.EqualApprox(got, densePenalty(p), 1e-12) {
			t.Errorf("order %d: the entries differ from the dense matrix", order)
		}

		r := normalCloud(order, 1, 36).Coords
		floats.AddConst(-floats.Sum(r)/36, r)
		var inverse mat.Dense
		if err := inverse.Inverse(densePenalty(p)); err != nil {
			t.Fatal(err)
		}
		if got, want := newSobolev(p.Grid, order, p.Gamma).dualNorm(r), quadraticForm(&inverse, r); math.Abs(got-want) > 1e-9*want {
			t.Errorf("order %d: dual norm %g, want %g", order, got, want)
		}
	}
}

// minimizeByExchange minimises a convex function of masses by moving mass between pairs of nodes.
func minimizeByExchange(n int, floor, finest float64, objective func([]float64) float64) ([]float64, float64) {
	masses := otcore.Uniform(n)
	best := objective(masses)
	for step := 0.1; step > finest; {
		before := best
		for pair := range n * n {
			trial := slices.Clone(masses)
			moved := min(step, trial[pair/n]-floor)
			trial[pair/n] -= moved
			trial[pair%n] += moved
			if value := objective(trial); value < best*(1-1e-14) {
				masses, best = trial, value
			}
		}
		if best == before {
			step /= 2
		}
	}
	return masses, best
}

func TestPenalizedLineMatchesBruteForce(t *testing.T) {
	funcs := []quantile.Func{
		quantile.FromSample([]float64{0.2, 0.3, 0.9, 2.4, 2.5}, nil),
		quantile.FromSample([]float64{0.5, 1.2, 3.1}, []float64{0.5, 0.2, 0.3}),
	}
	weights := []float64{0.7, 0.3}
	grid := otcore.RegularGrid([]int{8}, []float64{0}, []float64{3.5})
	for _, p := range []Penalized{{grid, 0.01, 1, 0}, {grid, 0.002, 2, 0.05}, {grid, 1, 1, 0}} {
		penalty := densePenalty(p)
		objective := func(masses []float64) float64 {
			f := quantile.FromBins(otcore.Edges(grid.Axes[0]), masses)
			return weights[0]*quantile.Distance2(f, funcs[0]) + weights[1]*quantile.Distance2(f, funcs[1]) + quadraticForm(penalty, masses)
		}
		want, least := minimizeByExchange(8, p.Floor, 1e-7, objective)
		got, err := p.SolveLine(t.Context(), funcs, weights, lineLimits)
		if err != nil || !got.Converged {
			t.Fatal(got, err)
		}
		if value := objective(got.Masses); math.Abs(got.Objective()-value) > 1e-12 || got.LowerBound > least || value > least*(1+1e-8) {
			t.Errorf("gamma %g: bounds %.12g, %.12g (really %.12g); brute force %.12g", p.Gamma, got.LowerBound, got.Objective(), value, least)
		}
		if d := floats.Distance(got.Masses, want, 1); d > 1e-3 {
			t.Errorf("gamma %g: %g from the brute-force masses", p.Gamma, d)
		}
	}
}

func TestPenalizedLineIsAlwaysCertified(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := otcore.Rand(rapid.Int64().Draw(t, "seed"), 0)
		scale := math.Pow(10, float64(rng.IntN(7)-3))
		funcs := make([]quantile.Func, 1+rng.IntN(4))
		for i := range funcs {
			points := make([]float64, 1+rng.IntN([]int{3, 30, 300}[rng.IntN(3)]))
			for j := range points {
				points[j] = scale * (0.2 + 0.6*float64(rng.IntN(2)) + 0.05*rng.NormFloat64())
			}
			funcs[i] = quantile.FromSample(points, nil)
		}
		n := []int{1, 2, 30, 256, 256}[rng.IntN(5)]
		p := Penalized{Grid: otcore.RegularGrid([]int{n}, []float64{0}, []float64{scale}), Order: 1 + rng.IntN(3)}
		p.Gamma, p.Floor = math.Pow(10, float64(rng.IntN(24)-18)), float64(rng.IntN(2))*rng.Float64()/float64(n)
		got, err := p.SolveLine(t.Context(), funcs, otcore.Uniform(len(funcs)), lineLimits)
		if err != nil || !got.Converged || slices.Min(got.Masses) < p.Floor || math.Abs(floats.Sum(got.Masses)-1) > 1e-12 {
			t.Fatalf("%d nodes to %g, gamma %g, order %d, floor %g: %+v, %v", n, scale, p.Gamma, p.Order, p.Floor, got.Convergence, err)
		}
	})
}
