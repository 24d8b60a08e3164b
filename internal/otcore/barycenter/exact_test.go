package barycenter

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
)

func TestExactVarianceIsTheMeanSquaredDistance(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := otcore.Rand(rapid.Int64().Draw(t, "seed"), 0)
		n, p, ragged, origin := 1+rng.IntN(6), 1+rng.IntN(2500), rng.IntN(2), 1e9*float64(rng.IntN(2))
		funcs, weights := make([]quantile.Func, n), make([]float64, n)
		for i := range funcs {
			points := make([]float64, p+ragged*rng.IntN(9))
			for j := range points {
				points[j] = origin + math.Round(10*rng.NormFloat64()) + float64(i)
			}
			funcs[i], weights[i] = quantile.FromSample(points, nil), 0.1+rng.Float64()
		}
		otcore.Normalize(weights)
		mean, variance, err := Exact(t.Context(), funcs, weights)
		plain, _ := quantile.Barycenter(t.Context(), funcs, weights)
		var want float64
		for i, f := range funcs {
			want += weights[i] * quantile.Distance2(plain, f)
		}
		if err != nil || math.Abs(variance-want) > (1e-12+1e-14*origin)*(1+want) || quantile.Distance2(mean, plain) > 1e-11 || !slices.IsSorted(mean.Lo) {
			t.Fatalf("variance %g, want %g; %v", variance, want, err)
		}
	})
}

// The measures are uniform on [a, a+b], with a on (−½, ½) and b on (1, 3). Their
// barycenter is uniform on [0, 2], so J2 = 4/6, and ∫Var Q = 1/12 + (1/3)/3.
func TestStudyRisk(t *testing.T) {
	const j2, spread = 4.0 / 6, 1.0/12 + 1.0/9
	truth, sizes, repeats := quantile.Func{Lo: []float64{0}, Hi: []float64{2}}, []int{5, 20, 80, 320}[:studySize(3, 4)], studySize(300, 2000)
	var terms, ones []float64 // of the fit risk = a/n + b/(np) + c/p², in relative error
	for _, n := range sizes {
		for _, p := range sizes {
			var risk, estimate float64
			rng := otcore.Rand(int64(n), p)
			for range repeats {
				funcs := make([]quantile.Func, n)
				for i := range funcs {
					a, b, points := between(rng, -0.5, 0.5), between(rng, 1, 3), make([]float64, p)
					for j := range points {
						points[j] = between(rng, a, a+b)
					}
					funcs[i] = quantile.FromSample(points, nil)
				}
				mean, variance, err := Exact(t.Context(), funcs, otcore.Uniform(n))
				if err != nil {
					t.Fatal(err)
				}
				reported := EstimateRisk(mean, variance, otcore.Uniform(n), float64(p))
				risk += quantile.Distance2(mean, truth) / float64(repeats)
				estimate += (reported.Between + reported.Sampling) / float64(repeats)
			}
			nf, pf := float64(n), float64(p)
			bound := spread/nf + 2*j2/(pf+1)
			t.Logf("n=%d p=%d: risk %.5f, bound %.5f, mean reported bound %.5f", n, p, risk, bound, estimate)
			if risk > bound || risk > estimate || math.Abs(estimate/bound-1) > 0.35 {
				t.Error("the risk is over its bound, or the bound is misjudged")
			}
			terms, ones = append(terms, 1/nf/risk, 1/(nf*pf)/risk, 1/(pf*pf)/risk), append(ones, 1)
		}
	}
	var fit mat.VecDense
	if err := fit.SolveVec(mat.NewDense(len(ones), 3, terms), mat.NewVecDense(len(ones), ones)); err != nil {
		t.Fatal(err)
	}
	t.Logf("risk = %.3f/n + %.2f/(np) + %.2f/p²", fit.AtVec(0), fit.AtVec(1), fit.AtVec(2))
	if math.Abs(fit.AtVec(0)/spread-1) > 0.15 {
		t.Errorf("the term in 1/n should be %.3f", spread)
	}
}

func TestVarianceBoundMatchesItsFormula(t *testing.T) {
	const epsilon, floor, n, p, nodes = 0.7, 1e-3, 4, 30, 12
	grid := otcore.Grid{Axes: [][]float64{{0, 1, 4}, {-2, 0, 1, 2}}}
	points, l2 := grid.Cloud(otcore.Uniform(nodes)), 0.0
	for m := range nodes {
		var widest float64
		for pair := range nodes * nodes {
			l, k := points.Point(pair/nodes), points.Point(pair%nodes)
			widest = max(widest, math.Abs(otcore.Cost(points.Point(m), l)-otcore.Cost(k, l)))
		}
		l2 += math.Pow(2*epsilon*math.Log(nodes)+widest-2*epsilon*math.Log(floor), 2)
	}
	got := BoundVariance(grid, epsilon, floor, otcore.Uniform(n), p)
	first, second := 32*l2/(epsilon*epsilon*n), 2*math.Sqrt(l2)/epsilon*(math.Sqrt(1.0*nodes/p)+2*floor*(nodes+math.Sqrt(nodes)))
	if math.Abs(got.Between/first-1) > 1e-12 || math.Abs(got.Sampling/second-1) > 1e-12 {
		t.Errorf("got %+v, want %g and %g", got, first, second)
	}
}
