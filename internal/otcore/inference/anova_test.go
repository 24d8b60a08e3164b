package inference

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/resample"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

func normalRows(seed int64, n, width int) tangent.Matrix {
	x, rng := tangent.NewMatrix(n, width), otcore.Rand(seed, 0)
	for i := range x.Data {
		x.Data[i] = rng.NormFloat64()
	}
	return x
}

func sampleOf(t testing.TB, x tangent.Matrix) *Sample {
	t.Helper()
	x.Data = slices.Clone(x.Data)
	return must(NewSample(t.Context(), x, 1))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func line(values ...float64) tangent.Matrix { return tangent.Matrix{Width: 1, Data: values} }

// cycling puts vector i in group i mod groups, and all in one stratum.
func cycling(n, groups int) Layout {
	l := Layout{Groups: identity(n), Strata: make([]int, n)}
	for i := range l.Groups {
		l.Groups[i] %= groups
	}
	return l
}

func agree(t rapid.TB, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-8*(1+math.Abs(want))) {
		t.Errorf("%s = %.12g, want %.12g", what, got, want)
	}
}

// textbook computes the statistics as published, from the pairs of groups.
func textbook(x tangent.Matrix, of []int) anova {
	n := float64(x.Len())
	squares := func(members []int) []float64 {
		mean := make([]float64, x.Width)
		for _, i := range members {
			floats.AddScaled(mean, 1/float64(len(members)), x.Row(i))
		}
		var all []float64
		for _, i := range members {
			all = append(all, math.Pow(floats.Distance(x.Row(i), mean, 2), 2))
		}
		return all
	}
	f := stat.Mean(squares(identity(x.Len())), nil)
	var shares, variances, scatters []float64
	var u, weights, scale, expected float64
	for j, members := range listGroups(of) {
		count := float64(len(members))
		share := count / n
		variance, scatter := stat.PopMeanVariance(squares(members), nil)
		for l := range j {
			u += share * shares[l] * (variance - variances[l]) * (variance - variances[l]) / (scatter * scatters[l])
		}
		shares, variances, scatters = append(shares, share), append(variances, variance), append(scatters, scatter)
		f, weights, scale = f-share*variance, weights+share/scatter, scale+share*share*scatter
		expected += (1 - share) * variance * count / (count - 1)
	}
	return anova{joint: n*u/weights + n*f*f/scale, location: n * f / expected, spread: n * u / weights}
}

func TestEveryPermutationMatchesTheTextbook(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		groups := rapid.IntRange(2, 7).Draw(rt, "groups")
		n, width := rapid.IntRange(4*groups, 150).Draw(rt, "n"), rapid.SampledFrom([]int{1, 3, 9, 70}).Draw(rt, "width")
		x, layout := normalRows(rapid.Int64().Draw(rt, "seed"), n, width), cycling(n, groups)
		c := must(Compare(t.Context(), sampleOf(t, x), layout, Permutations{Count: 18, Seed: 3}))
		check := func(of []int, got anova) {
			want := textbook(x, of)
			agree(rt, "joint", got.joint, want.joint)
			agree(rt, "location", got.location, want.location)
			agree(rt, "spread", got.spread, want.spread)
		}
		check(layout.Groups, anova{c.Joint.Statistic, c.Location.Statistic, c.Spread.Statistic})
		for b := range c.Joint.Null {
			of := make([]int, n)
			resample.New(3, n).Permutation(of, b+1)
			for i, from := range of {
				of[i] = layout.Groups[from]
			}
			check(of, anova{c.Joint.Null[b], c.Location.Null[b], c.Spread.Null[b]})
		}
	})
}

// Of the 20 ways to split six in halves, two are as extreme as the data. Of the
// 90 ways to split them in three pairs, six are. Rounding must not lose any.
func TestTiedArrangementsCount(t *testing.T) {
	for _, gap := range []float64{10, 1e4, 1e9} {
		for groups, want := range map[int]float64{2: 2.0 / 20, 3: 6.0 / 90} {
			x, layout := normalRows(1, 6, 20), cycling(6, groups)
			for i, j := range layout.Groups {
				floats.AddConst(gap*float64(j), x.Row(i))
			}
			c := must(Compare(t.Context(), sampleOf(t, x), layout, Permutations{Count: 9999}))
			if math.Abs(c.Location.P-want) > 0.01 || math.Abs(c.Joint.P-want) > 0.01 {
				t.Errorf("%d groups, %g apart: p = %g (location) and %g (joint), want %.3f", groups, gap, c.Location.P, c.Joint.P, want)
			}
		}
	}
}

func TestZeroVariances(t *testing.T) {
	for name, c := range map[string]struct {
		values  []float64
		differs bool
	}{
		"all the same":         {slices.Repeat([]float64{0.1}, 24), false},
		"apart by rounding":    {slices.Repeat([]float64{0.3, 0.30000000000000004}, 12), false},
		"copies in each group": {slices.Repeat([]float64{0.1, 0.7}, 12), true},
		"one group of copies":  {slices.Repeat([]float64{0, 5, 0, 6, 0, 8}, 4), true},
	} {
		got := must(Compare(t.Context(), sampleOf(t, line(c.values...)), cycling(24, 2), Permutations{Count: 99}))
		want := 1.0
		if c.differs {
			want = 0.01
		}
		if got.Joint.P != want || got.Location.P != want {
			t.Errorf("%s: p = %g (joint) and %g (location), want %g", name, got.Joint.P, got.Location.P, want)
		}
		if sum := got.Joint.Statistic + got.Location.Statistic + floats.Sum(got.Joint.Null); math.IsNaN(sum) || math.IsInf(sum, 0) {
			t.Errorf("%s: the statistics are not finite", name)
		}
	}
}

// Group 1 lies 2 above group 0 at both sites, but is mostly seen at the lower site.
func TestStrataDoNotHideADifference(t *testing.T) {
	x, layout := normalRows(1, 80, 1), cycling(80, 2)
	for i, group := range layout.Groups {
		if layout.Strata[i] = group; i < 20 {
			layout.Strata[i] = 1 - group
		}
		x.Data[i] += float64(2*group - 4*layout.Strata[i])
	}
	if c := must(Compare(t.Context(), sampleOf(t, x), layout, Permutations{Count: 199})); c.Location.P != 0.005 {
		t.Errorf("p = %g, want 0.005", c.Location.P)
	}
}

func TestPairsAreComparisonsOfTheirMembers(t *testing.T) {
	x, layout := normalRows(2, 30, 5), cycling(30, 3)
	slices.Sort(layout.Groups)
	pairs := must(ComparePairs(t.Context(), sampleOf(t, x), layout, Permutations{Count: 99}))
	alone := must(Compare(t.Context(), sampleOf(t, x.Slice(10, 30)), Layout{layout.Groups[:20], layout.Strata[:20]}, Permutations{Count: 99}))
	if len(pairs) != 3 || pairs[2].A != 1 || pairs[2].B != 2 {
		t.Fatalf("got pairs %+v", pairs)
	}
	agree(t, "statistic", pairs[2].Joint.Statistic, alone.Joint.Statistic)
	agree(t, "p", pairs[2].Joint.P, alone.Joint.P)
}

func TestHolm(t *testing.T) {
	got, want := Holm([]float64{0.01, 0.04, 0.03, 0.005, 0.6, 0.7}), []float64{0.05, 0.12, 0.12, 0.03, 1, 1}
	if !floats.EqualApprox(got, want, 1e-15) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCompressionKeepsDistances(t *testing.T) {
	x := normalRows(1, 12, 100)
	copy(x.Row(5), x.Row(2))
	floats.AddScaledTo(x.Row(7), x.Row(1), 1e-9, x.Row(9))
	s := sampleOf(t, x)
	if s.points.Width != 12 {
		t.Fatalf("width %d, want 12", s.points.Width)
	}
	for i := range 12 {
		for j := range i {
			agree(t, "distance²", s.Variance*simd.Distance2(s.points.Row(i), s.points.Row(j)), simd.Distance2(x.Row(i), x.Row(j)))
		}
	}
}

func TestCancellation(t *testing.T) {
	s := sampleOf(t, normalRows(1, 200, 8))
	ctx, cancel := context.WithCancel(t.Context())
	stop := func(float64) { cancel() }
	_, compared := Compare(ctx, s, cycling(200, 3), Permutations{Count: 100000, Progress: stop})
	_, clustered := KMeans{Clusters: 3, Restarts: 2}.Solve(ctx, s, kMeansLimits)
	if !errors.Is(compared, context.Canceled) || !errors.Is(clustered, context.Canceled) {
		t.Errorf("got %v and %v, want both canceled", compared, clustered)
	}
}

func BenchmarkCompare(b *testing.B) {
	for _, c := range []struct{ n, groups int }{{1060, 2}, {1060, 6}, {100000, 2}, {100000, 100}} {
		b.Run(fmt.Sprintf("n=%d/groups=%d", c.n, c.groups), func(b *testing.B) {
			s := sampleOf(b, normalRows(1, c.n, 200))
			for b.Loop() {
				must(Compare(b.Context(), s, cycling(c.n, c.groups), Permutations{Count: 1000}))
			}
		})
	}
}
