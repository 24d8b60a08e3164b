package simplex

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
	Context() context.Context
}

// checked returns a plan after checking that it couples a and b at the cost that it states.
func checked(t failer, a, b otcore.Cloud, warm *Plan) *Plan {
	t.Helper()
	plan, err := Solve(t.Context(), a, b, warm)
	if err != nil {
		t.Fatalf("%v", err)
	}
	left := [2][]float64{slices.Clone(a.Masses()), slices.Clone(b.Masses())}
	var cost float64
	for k, mass := range plan.Mass {
		if !(mass > 0) {
			t.Fatalf("entry %d has mass %g", k, mass)
		}
		left[0][plan.From[k]] -= mass
		left[1][plan.To[k]] -= mass
		cost += mass * otcore.Cost(a.Point(int(plan.From[k])), b.Point(int(plan.To[k])))
	}
	if worst := max(slices.Max(left[0]), slices.Max(left[1]), -slices.Min(left[0]), -slices.Min(left[1])); worst > 1e-13 {
		t.Fatalf("a marginal is off by %g", worst)
	}
	if len(plan.Mass) >= a.Len()+b.Len() {
		t.Fatalf("%d entries between %d and %d points", len(plan.Mass), a.Len(), b.Len())
	}
	same(t, "the stated cost", plan.Cost, cost)
	return plan
}

func same(t failer, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-9*want) {
		t.Fatalf("%s is %.15g, want %.15g", what, got, want)
	}
}

// certify proves a plan optimal without the solver's prices: it finds dual
// potentials as shortest paths, which exist only if no cycle would lower the cost.
func certify(t failer, a, b otcore.Cloud, plan *Plan) {
	t.Helper()
	u, v := make([]float64, a.Len()), make([]float64, b.Len())
	scanned := slices.Repeat([]float64{1}, a.Len()) // each u when its row was last scanned
	slack := 1e-10 * plan.Cost
	for range a.Len() + 2 {
		changed := false
		for k, i := range plan.From {
			u[i] = min(u[i], v[plan.To[k]]-otcore.Cost(a.Point(int(i)), b.Point(int(plan.To[k]))))
		}
		for i := range u {
			if scanned[i] == u[i] {
				continue
			}
			scanned[i] = u[i]
			for j := range v {
				if path := u[i] + otcore.Cost(a.Point(i), b.Point(j)); path < v[j]-slack {
					v[j], changed = path, true
				}
			}
		}
		if !changed {
			return
		}
	}
	t.Fatalf("a cycle would lower the plan's cost of %g", plan.Cost)
}

// anyCloud draws a cloud that is smooth or full of ties, with equal, whole or wildly uneven masses.
func anyCloud(random *rand.Rand, n, dim int) otcore.Cloud {
	c := otcore.Cloud{Dim: dim, Coords: make([]float64, n*dim)}
	draw := []func() float64{
		random.NormFloat64,
		func() float64 { return float64(random.IntN(3)) },
		func() float64 { return float64(random.IntN(40)) },
		func() float64 { return math.Exp(2 * random.NormFloat64()) },
	}[random.IntN(4)]
	for i := range c.Coords {
		c.Coords[i] = draw()
	}
	weigh := []func() float64{
		nil,
		random.Float64,
		func() float64 { return float64(random.IntN(4)) },
		func() float64 { return math.Exp(-80 * random.Float64()) },
	}[random.IntN(4)]
	if weigh != nil {
		for range n {
			c.Weights = append(c.Weights, weigh())
		}
		c.Weights[random.IntN(n)] = 1
		otcore.Normalize(c.Weights)
	}
	return c
}

func gaussian(random *rand.Rand, n, dim int) otcore.Cloud {
	return mapped(otcore.Cloud{Dim: dim, Coords: make([]float64, n*dim)}, func(float64) float64 { return random.NormFloat64() })
}

func mapped(c otcore.Cloud, f func(float64) float64) otcore.Cloud {
	c.Coords = slices.Clone(c.Coords)
	for i, x := range c.Coords {
		c.Coords[i] = f(x)
	}
	return c
}

func drawPair(t *rapid.T, most int) (random *rand.Rand, a, b otcore.Cloud) {
	random = otcore.Rand(rapid.Int64().Draw(t, "seed"), 0)
	dim, n := rapid.IntRange(1, 6).Draw(t, "dim"), 1+random.IntN(most)
	a = anyCloud(random, n, dim)
	if random.IntN(2) == 0 {
		n = 1 + random.IntN(most)
	}
	return random, a, anyCloud(random, n, dim)
}

func TestPlansAreOptimalColdAndWarm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random, a, b := drawPair(t, 120)
		plan := checked(t, a, b, nil)
		certify(t, a, b, plan)
		same(t, "the reverse cost", checked(t, b, a, nil).Cost, plan.Cost)
		for _, step := range []float64{1e-3, 1} {
			a = mapped(a, func(x float64) float64 { return x + step*random.NormFloat64() })
			plan = checked(t, a, b, plan)
			certify(t, a, b, plan)
		}
	})
}

// These are large enough for the search to pass over blocks, and to run in parallel.
func TestLargePlansAreOptimal(t *testing.T) {
	for seed := range 6 {
		random := otcore.Rand(1, seed)
		dim := 2 + seed%3
		a, b := anyCloud(random, 850, dim), anyCloud(random, 850-seed/3*77, dim)
		certify(t, a, b, checked(t, a, b, nil))
	}
}

func bruteForce(a, b otcore.Cloud, free []int) float64 {
	if len(free) == 0 {
		return 0
	}
	least := math.Inf(1)
	for k, j := range free {
		rest := bruteForce(a, b, slices.Delete(slices.Clone(free), k, k+1))
		least = min(least, rest+otcore.Cost(a.Point(len(free)-1), b.Point(j))/float64(a.Len()))
	}
	return least
}

func TestAgreesWithEveryPermutationAcrossScales(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := otcore.Rand(rapid.Int64().Draw(t, "seed"), 0)
		n := 1 + random.IntN(7)
		centres := mapped(gaussian(random, n, 2), func(float64) float64 { return []float64{0, 0, 0, 1e5, -1e9, 1e13}[random.IntN(6)] })
		scatter := func(x float64) float64 { return x + random.NormFloat64() }
		a, b := mapped(centres, scatter), mapped(centres, scatter)
		same(t, "the cost", checked(t, a, b, nil).Cost, bruteForce(a, b, random.Perm(n)))
	})
}

// Whole coordinates and powers of two keep the moved clouds free of rounding.
func TestOffsetAndScaleDoNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		_, a, b := drawPair(t, 200)
		a, b = mapped(a, math.Round), mapped(b, math.Round)
		want := checked(t, a, b, nil).Cost
		scale := math.Ldexp(1, rapid.IntRange(-250, 250).Draw(t, "exponent"))
		move := func(x float64) float64 { return (x + 1.7e12) * scale }
		same(t, "the cost", checked(t, mapped(a, move), mapped(b, move), nil).Cost, want*scale*scale)
	})
}

// join returns the mixture that gives b a share of the mass.
func join(a, b otcore.Cloud, share float64) otcore.Cloud {
	both := otcore.Cloud{Dim: a.Dim, Coords: slices.Concat(a.Coords, b.Coords)}
	for _, w := range a.Masses() {
		both.Weights = append(both.Weights, w*(1-share))
	}
	for _, w := range b.Masses() {
		both.Weights = append(both.Weights, w*share)
	}
	return both
}

func TestFarGroupsThatBalanceAreMatchedApart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random, a, b := drawPair(t, 300)
		if slices.ContainsFunc(slices.Concat(a.Weights, b.Weights), func(w float64) bool { return w > 0 && w < 1e-7 }) {
			a.Weights, b.Weights = nil, nil // so light a point cannot be told from the rounding of the others
		}
		far := rapid.SampledFrom([]float64{1e7, 1e9, -1e14}).Draw(t, "far")
		share := rapid.SampledFrom([]float64{1e-12, 1e-3, 0.5, 0.9}).Draw(t, "share")
		n, away := 1+random.IntN(20), func(x float64) float64 { return x + far }
		a, b = mapped(a, math.Cbrt), mapped(b, func(x float64) float64 { return math.Cbrt(x) + 0.1 })
		c, d := mapped(gaussian(random, n, a.Dim), away), mapped(gaussian(random, n, a.Dim), away)
		want := (1-share)*checked(t, a, b, nil).Cost + share*checked(t, c, d, nil).Cost
		same(t, "the cost", checked(t, join(a, c, share), join(b, d, share), nil).Cost, want)
	})
}

// An outlier far along an axis takes the mass that lies furthest that way, and the rest must still be matched well.
func TestALightOutlierDoesNotSpoilTheRest(t *testing.T) {
	random := otcore.Rand(2, 0)
	a, b := gaussian(random, 500, 2), gaussian(random, 400, 2)
	outlier := otcore.Cloud{Dim: 2, Coords: []float64{1e9, 0}}
	for _, share := range []float64{1e-18, 1e-14} {
		want := checked(t, a, b, nil).Cost + share*otcore.Cost(outlier.Coords, []float64{3, 0})
		if got := checked(t, join(a, outlier, share), b, nil).Cost; math.Abs(got-want) > 3e-9*want {
			t.Errorf("with a share of %g the cost is %.12g, want %.12g", share, got, want)
		}
	}
}

func TestFewDistinctValues(t *testing.T) {
	random := otcore.Rand(3, 0)
	a := mapped(gaussian(random, 200_000, 2), math.Round)
	same(t, "the cost", checked(t, a, mapped(a, func(x float64) float64 { return x + 1 }), nil).Cost, 2)
	same(t, "the cost to itself", checked(t, a, a, nil).Cost, 0)
}

func TestAWarmPlanForOtherMassesIsIgnored(t *testing.T) {
	random := otcore.Rand(4, 0)
	a, b := gaussian(random, 30, 2), gaussian(random, 40, 2)
	warm := checked(t, a, b, nil)
	a = join(gaussian(random, 10, 2), gaussian(random, 20, 2), 0.1)
	certify(t, a, b, checked(t, a, b, warm))
}

func TestTargetsAndSources(t *testing.T) {
	a := otcore.Cloud{Dim: 2, Coords: []float64{0, 0, 9, 9, 10, 0}, Weights: []float64{0.75, 0, 0.25}}
	b := otcore.Cloud{Dim: 2, Coords: []float64{0, 3, 12, 0}}
	plan := checked(t, a, b, nil)
	if got, want := plan.Targets(a, b), []float64{4, 2, 9, 9, 12, 0}; !slices.Equal(got, want) {
		t.Errorf("targets %v, want %v", got, want)
	}
	if got, want := plan.Sources(a, b), []float64{0, 0, 5, 0}; !slices.Equal(got, want) {
		t.Errorf("sources %v, want %v", got, want)
	}
}

// Moving every point along the gradient of a convex function is optimal (Brenier).
func TestAKnownMap(t *testing.T) {
	random := otcore.Rand(6, 0)
	const n = 4000
	a, b := gaussian(random, n, 3), otcore.Cloud{Dim: 3}
	var want float64
	for i := range n {
		x := a.Point(i)
		bend := math.Tanh(3 * (x[0] + x[1] - x[2]))
		image := []float64{2*x[0] + x[1] + bend, x[0] + x[1] + bend, x[2]/10 - bend}
		a.Weights = append(a.Weights, random.ExpFloat64())
		b.Coords, b.Weights = append(b.Coords, image...), a.Weights
		want += a.Weights[i] * otcore.Cost(x, image)
	}
	want /= otcore.Normalize(a.Weights)
	same(t, "the cost", checked(t, a, b, nil).Cost, want)
}

// Unequal sizes make subtrees large enough for the pivots to go through patches.
func TestTheDualBoundMeetsTheCost(t *testing.T) {
	random := otcore.Rand(7, 0)
	a, b := gaussian(random, 2503, 4), gaussian(random, 2200, 4)
	plan := checked(t, a, b, nil)

	// Any prices give a lower bound, once the sources' are made feasible against all sinks.
	var bound otcore.Sum
	for i := range a.Len() {
		least := math.Inf(1)
		for j, v := range plan.potential {
			least = min(least, otcore.Cost(a.Point(i), b.Point(int(plan.layouts[1].first[j])))-v)
		}
		bound.Add(least * a.Weight(i))
	}
	for j, v := range plan.potential {
		bound.Add(v * b.Weight(j))
	}
	same(t, "the dual bound", bound.Value(), plan.Cost)
}

func TestMemoryBoundsWhatIsHeld(t *testing.T) {
	random := otcore.Rand(8, 0)
	for _, size := range [][3]int{{3000, 3000, 2}, {20_000, 30, 2}, {900, 1000, 12}} {
		a, b := gaussian(random, size[0], size[2]), gaussian(random, size[1], size[2])
		var before, after runtime.MemStats
		runtime.GC() // twice, to empty the pool
		runtime.GC()
		runtime.ReadMemStats(&before)
		_, err := Solve(t.Context(), a, b, nil)
		runtime.GC()
		runtime.ReadMemStats(&after)
		if held, bound := int64(after.HeapAlloc-before.HeapAlloc), Memory(size[0], size[1], size[2]); err != nil || held > bound {
			t.Errorf("%v: holds %d bytes, over the bound of %d; error %v", size, held, bound, err)
		}
	}
}

func TestCancellation(t *testing.T) {
	random := otcore.Rand(5, 0)
	ctx, cancel := context.WithCancel(t.Context())
	a, b := Arrange(ctx, gaussian(random, 100_000, 8)), Arrange(ctx, gaussian(random, 100_000, 8))
	_, err := a.To(ctx, b, func(float64) { cancel() })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
