package barycenter

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
	"github.com/wasserstat/wasserstat/internal/otcore/simplex"
)

var freeLimits = otcore.Control{Tolerance: FreeSupportTolerance, MaxIterations: FreeSupportIterations}

func normalCloud(seed, dim, p int) otcore.Cloud {
	rng, cloud := otcore.Rand(int64(seed), 0), otcore.Cloud{Dim: dim, Coords: make([]float64, dim*p)}
	for j := range cloud.Coords {
		cloud.Coords[j] = rng.NormFloat64()
	}
	return cloud
}

func affine(cloud otcore.Cloud, scale, shift float64) otcore.Cloud {
	cloud.Coords = slices.Clone(cloud.Coords)
	for j, x := range cloud.Coords {
		cloud.Coords[j] = scale*x + shift
	}
	return cloud
}

func TestFreeSupportOfScaledCopies(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base := normalCloud(rapid.Int().Draw(t, "seed"), rapid.IntRange(1, 6).Draw(t, "dim"), rapid.IntRange(1, 40).Draw(t, "points"))
		origin := rapid.SampledFrom([]float64{0, 1.7e9}).Draw(t, "origin")
		inputs := []otcore.Cloud{affine(base, 1, origin), affine(base, 5, origin+4)}
		got, err := FreeSupport{Inputs: inputs, Weights: []float64{0.75, 0.25}, Size: base.Len()}.Solve(t.Context(), freeLimits)
		if err != nil || !got.Converged {
			t.Fatal(got, err)
		}
		if d := otcore.Cost(got.Cloud.Coords, affine(base, 2, origin+1).Coords); d > 1e-10 {
			t.Fatalf("the points are off by %g", d)
		}
	})
}

func TestFreeSupportOnTheLineIsTheCellMeans(t *testing.T) {
	inputs, weights := []otcore.Cloud{normalCloud(1, 1, 7), normalCloud(2, 1, 12), normalCloud(3, 1, 5)}, []float64{0.2, 0.5, 0.3}
	var funcs []quantile.Func
	for _, input := range inputs {
		funcs = append(funcs, quantile.FromSample(input.Coords, nil))
	}
	for _, size := range []int{1, 4, 12, 30} {
		got, err := FreeSupport{Inputs: inputs, Weights: weights, Size: size}.Solve(t.Context(), freeLimits)
		if err != nil || got.Cloud.Len() != size {
			t.Fatal(got, err)
		}
		if d := otcore.Cost(quantile.Sorted(got.Cloud.Coords), meanCells(t, funcs, weights, size)); d > 1e-4*got.Objective*float64(size) {
			t.Errorf("%d points are off by %g", size, d)
		}
	}
}

func TestFreeSupportImprovesAndReportsItsObjective(t *testing.T) {
	problem := FreeSupport{Weights: otcore.Uniform(4), Size: 50}
	for i := range 4 {
		problem.Inputs = append(problem.Inputs, affine(normalCloud(i, 3, 60+9*i), float64(1+i), 0))
	}
	for steps, before := 1, math.Inf(1); steps < 8; steps++ {
		got, err := problem.Solve(t.Context(), otcore.Control{Tolerance: 1e-12, MaxIterations: steps})
		if err != nil {
			t.Fatal(err)
		}
		var want float64
		for _, input := range problem.Inputs {
			plan, err := simplex.Solve(t.Context(), got.Cloud, input, nil)
			if err != nil {
				t.Fatal(err)
			}
			want += plan.Cost / 4
		}
		if steps == 1 {
			before = want
		} else if want >= before {
			t.Errorf("%d steps left %g, from %g", steps, want, before)
		}
		if math.Abs(got.Objective-want) > 1e-12*want {
			t.Errorf("%d steps: objective %g, really %g", steps, got.Objective, want)
		}
	}
}

func BenchmarkFreeSupport(b *testing.B) {
	problem := FreeSupport{Weights: otcore.Uniform(15), Size: 1000}
	for i := range 15 {
		problem.Inputs = append(problem.Inputs, normalCloud(i, 5, 1000))
	}
	for b.Loop() {
		if _, err := problem.Solve(b.Context(), otcore.Control{Tolerance: FreeSupportTolerance, MaxIterations: 10}); err != nil {
			b.Fatal(err)
		}
	}
}
