package gpca

import (
	"context"
	"fmt"
	"testing"

	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

// coverage returns how often the 95% intervals from n measures hold the shares
// of the first two components, and their total, in a large population.
func coverage(t testing.TB, n, repeats int) (covered [3]float64) {
	const levels = 20
	solve := func(ctx context.Context, e *tangent.Embedding) (*Fit, error) {
		return NestedLine(ctx, e, 2, lineDefaults)
	}
	population, _ := solve(t.Context(), waves(t.Context(), 50*repeats, levels, 0))
	first, both := 1-population.MeanResidual(1)/population.MeanResidual(0), 1-population.MeanResidual(2)/population.MeanResidual(0)
	for repeat := range repeats {
		e := waves(t.Context(), n, levels, 1+repeat)
		fit, _ := solve(t.Context(), e)
		added, cumulative, err := Bootstrap{Replicates: 400, Confidence: 0.95, Seed: int64(repeat), Refit: solve, Project: ProjectLine}.Intervals(t.Context(), e, fit)
		if err != nil {
			t.Fatal(err)
		}
		for j, truth := range []float64{first, both - first, both} {
			if interval := []Interval{added[0], added[1], cumulative[1]}[j]; interval.Lo <= truth && truth <= interval.Hi {
				covered[j] += 1 / float64(repeats)
			}
		}
	}
	return covered
}

func TestBootstrapCovers(t *testing.T) {
	for j, covered := range coverage(t, 50, 100) {
		if covered < 0.86 || covered > 0.995 {
			t.Errorf("interval %d covers %.2f of the time", j, covered)
		}
	}
}

func BenchmarkBootstrapCoverage(b *testing.B) {
	for _, n := range []int{20, 50, 200} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for j, covered := range coverage(b, n, 1000) {
				b.ReportMetric(100*covered, []string{"%first", "%second", "%both"}[j])
			}
		})
	}
}
