package inference

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

var kMeansLimits = otcore.Control{Tolerance: KMeansTolerance, MaxIterations: KMeansIterations}

// The bounds must never hide a nearer centre, even among tied and repeated points.
func TestKMeansEndsWithEveryPointAtItsNearestMean(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		n, width := rapid.IntRange(1, 300).Draw(rt, "n"), rapid.SampledFrom([]int{1, 2, 30}).Draw(rt, "width")
		x, distinct := normalRows(rapid.Int64().Draw(rt, "seed"), n, width), map[string]bool{}
		coarseness := rapid.SampledFrom([]float64{1, 1e-6}).Draw(rt, "coarseness")
		for i := range n {
			for k, value := range x.Row(i) {
				x.Row(i)[k] = math.Round(value/coarseness + 1e7)
			}
			distinct[fmt.Sprint(x.Row(i))] = true
		}
		k := rapid.IntRange(1, 12).Draw(rt, "k")
		x.Center()
		c, err := KMeans{Clusters: k, Restarts: 2}.Solve(t.Context(), sampleOf(t, x), kMeansLimits)
		if k > len(distinct) {
			if few, ok := errors.AsType[*TooFewError](err); !ok || few.Distinct != len(distinct) {
				rt.Fatalf("got %v, want %d distinct", err, len(distinct))
			}
			return
		}
		counts := countGroups(c.Of, k)
		if err != nil || !c.Converged || counts[k-1] == 0 || !slices.IsSortedFunc(counts, func(a, b int) int { return b - a }) {
			rt.Fatalf("error %v, %+v, counts %v", err, c.Convergence, counts)
		}
		means := groupMeans(x, c.Of, counts)
		for i, own := range c.Of {
			for j := range k {
				if simd.Distance2(x.Row(i), means.Row(j)) < simd.Distance2(x.Row(i), means.Row(own))*(1-1e-9) {
					rt.Fatalf("point %d is in cluster %d, but nearer to %d", i, own, j)
				}
			}
		}
	})
}

func TestKMeansFindsTheBestOfAllPartitions(t *testing.T) {
	const n, k = 8, 3
	for seed := range int64(5) {
		s, best, of := sampleOf(t, normalRows(seed, n, 2)), 0.0, make([]int, n)
		for code := range int(math.Pow(k, n)) {
			for i := range of {
				of[i], code = code%k, code/k
			}
			if !slices.Contains(countGroups(of, k), 0) {
				best = max(best, must(s.Divide(t.Context(), of, k)).Explained)
			}
		}
		c := must(KMeans{Clusters: k, Restarts: 50}.Solve(t.Context(), s, kMeansLimits))
		agree(t, "explained", must(s.Divide(t.Context(), c.Of, k)).Explained, best)
	}
}

// After one step, both points of the middle cluster are nearer to its neighbours.
func TestLloydLeavesNoClusterEmpty(t *testing.T) {
	l := newLloyd(line(-1.6, -1.7, -1, 1, 1.6, 1.7), line(-3, 0, 3))
	if outcome := must(l.run(t.Context(), kMeansLimits)); !outcome.Converged || !slices.Equal(l.counts, []int{3, 1, 2}) {
		t.Errorf("%+v with counts %v, want 3, 1 and 2", outcome, l.counts)
	}
}

func TestSilhouettesByHand(t *testing.T) {
	got := must(Silhouettes(t.Context(), sampleOf(t, line(0, 2, 10, 11, 15, 40)), []int{0, 0, 1, 1, 1, 2}, 0, nil))
	want := []float64{1 - 2.0/12, 1 - 2.0/10, 1 - 3.0/9, 1 - 2.5/10, 1 - 4.5/14, 0}
	if !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// On the line, the mean distance from x to a uniform law has a closed form.
func TestSampledSilhouettesAreClose(t *testing.T) {
	const n = 6000
	x, of, want := tangent.NewMatrix(n, 1), make([]int, n), make([]float64, n)
	for i := range of {
		u := (float64(i/2) + 0.5) / (n / 2)
		of[i] = i % 2
		x.Data[i] = float64(1-2*of[i]) * u
		want[i] = 1 - (u*u+(1-u)*(1-u))/2/(u+0.5)
	}
	got := must(Silhouettes(t.Context(), sampleOf(t, x), of, 0, nil))
	if worst, bias := floats.Distance(got, want, math.Inf(1)), stat.Mean(got, nil)-stat.Mean(want, nil); worst > 0.06 || math.Abs(bias) > 0.01 {
		t.Errorf("errors up to %g, and %g in the mean", worst, bias)
	}
}

func BenchmarkKMeansAndSilhouettes(b *testing.B) {
	for _, n := range []int{1060, 100000} {
		b.Run(fmt.Sprintf("n=%d", n), func(b *testing.B) {
			x := normalRows(1, n, 200)
			for i := range x.Data {
				x.Data[i] /= float64(1 + i%200) // a spectrum like that of quantile functions
			}
			s := sampleOf(b, x)
			for b.Loop() {
				c := must(KMeans{Clusters: 5, Restarts: 10}.Solve(b.Context(), s, kMeansLimits))
				must(Silhouettes(b.Context(), s, c.Of, 0, nil))
			}
		})
	}
}
