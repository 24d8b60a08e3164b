package gpca

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/resample"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

// Interval is a confidence interval for a share.
type Interval struct{ Lo, Hi float64 }

// Bootstrap returns intervals for the share of variance that each component adds, and for the running total.
func (f *Fit) Bootstrap(ctx context.Context, x tangent.Matrix, replicates int, confidence float64, seed int64) (added, cumulative []Interval, err error) {
	k, n := f.Len(), len(f.Residuals)
	draws, counts := resample.New(seed, n), tangent.NewMatrix(parallel.Width(), n)
	shares := tangent.NewMatrix(2*k, replicates)
	err = parallel.For(ctx, replicates, func(worker, r int) error {
		draws.Counts(counts.Row(worker), r)
		total := simd.Dot(counts.Row(worker), f.Stages[0])
		before := total
		for c := 0; c < k && total > 0; c++ {
			left := simd.Dot(counts.Row(worker), f.Stages[c+1])
			shares.Row(c)[r], shares.Row(k + c)[r], before = (before-left)/total, 1-left/total, left
		}
		return nil
	})
	intervals := make([]Interval, 2*k)
	for c := range intervals {
		slices.Sort(shares.Row(c))
		intervals[c] = Interval{stat.Quantile((1-confidence)/2, stat.Empirical, shares.Row(c), nil), stat.Quantile((1+confidence)/2, stat.Empirical, shares.Row(c), nil)}
	}
	return intervals[:k], intervals[k:], err
}
