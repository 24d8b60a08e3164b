package gpca

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/resample"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

// Bootstrap draws intervals for the shares of a population's variance that its
// components explain, by resampling whole measures.
//
// The directions minimise the residual, so that to first order their sampling
// error leaves it unchanged, and resamples need no refit. The second-order term
// is a bias b: a fit flatters its own measures by b, while a fit to half of them
// wrongs the other half by 2b. So each measure's residual is first moved a third
// of the way to its held-out value. The intervals are studentized, as residuals
// are very skewed, and widened by the size of the correction, which is rough.
type Bootstrap struct {
	Replicates int
	Confidence float64
	Seed       int64
	// Refit and Project are the method that made the fit.
	Refit   func(ctx context.Context, e *tangent.Embedding) (*Fit, error)
	Project func(ctx context.Context, e *tangent.Embedding, directions tangent.Matrix) (Projection, error)
}

// Interval is a confidence interval for a share.
type Interval struct{ Lo, Hi float64 }

// Intervals returns those for the share that each component adds, and for the
// running total. Each holds the fit's own share. The embedding is on the line,
// or has only rows.
func (b Bootstrap) Intervals(ctx context.Context, e *tangent.Embedding, fit *Fit) (added, cumulative []Interval, err error) {
	k, n := fit.Len(), e.Rows.Len()
	stages, err := b.debiased(ctx, e, fit)
	if err != nil {
		return nil, nil, err
	}
	shares := make([]share, 0, 2*k)
	for c := range k {
		shares = append(shares, newShare(stages, c, c+1, fit), newShare(stages, 0, c+1, fit))
	}
	draws, counts := resample.New(b.Seed, n), tangent.NewMatrix(parallel.Width(), n)
	pivots := tangent.NewMatrix(len(shares), b.Replicates)
	err = parallel.For(ctx, b.Replicates, func(worker, r int) error {
		draws.Counts(counts.Row(worker), r)
		for j, s := range shares {
			if shift, se := s.under(counts.Row(worker)); se > 0 {
				pivots.Row(j)[r] = shift / se
			}
		}
		return nil
	})
	ones := slices.Repeat([]float64{1}, n)
	for j, s := range shares {
		_, se := s.under(ones)
		slices.Sort(pivots.Row(j))
		bound := func(p float64) float64 { return s.estimate - se*stat.Quantile(p, stat.Empirical, pivots.Row(j), nil) }
		doubt := math.Abs(s.fitted - s.estimate)
		interval := Interval{min(max(bound((1+b.Confidence)/2)-doubt, 0), s.fitted), max(min(bound((1-b.Confidence)/2)+doubt, 1), s.fitted)}
		if j%2 == 0 {
			added = append(added, interval)
		} else {
			cumulative = append(cumulative, interval)
		}
	}
	return added, cumulative, err
}

// debiased returns the fit's stages, each a third of the way to its held-out value.
func (b Bootstrap) debiased(ctx context.Context, e *tangent.Embedding, fit *Fit) (tangent.Matrix, error) {
	n := e.Rows.Len()
	stages := tangent.Matrix{Width: n, Data: slices.Concat(fit.Stages...)}
	order := otcore.Rand(b.Seed, -1).Perm(n)
	halves := [2][]int{order[:n/2], order[n/2:]}
	return stages, parallel.For(ctx, 2, func(_, h int) error {
		training, held := split(e, halves[h], halves[1-h])
		half, err := b.Refit(ctx, training)
		if err != nil {
			return err
		}
		for c := range stages.Len() {
			p, err := b.Project(ctx, held, half.Directions.Slice(0, min(c, half.Len())))
			if err != nil {
				return err
			}
			for j, i := range halves[1-h] {
				stages.Row(c)[i] += (p.Residuals[j] - stages.Row(c)[i]) / 3
			}
		}
		return nil
	})
}

// split embeds two lists of the measures at the barycenter of the first.
func split(e *tangent.Embedding, first, second []int) (training, held *tangent.Embedding) {
	gather := func(measures []int) *tangent.Embedding {
		part := &tangent.Embedding{Rows: tangent.NewMatrix(len(measures), e.Rows.Width)}
		for j, i := range measures {
			copy(part.Rows.Row(j), e.Rows.Row(i))
		}
		return part
	}
	training, held = gather(first), gather(second)
	mean := training.Rows.Center()
	for j := range second {
		simd.Sub(held.Rows.Row(j), held.Rows.Row(j), mean)
	}
	for j := range first {
		training.Distances2 = append(training.Distances2, simd.Dot(training.Rows.Row(j), training.Rows.Row(j)))
	}
	if e.Base.Dim == 1 {
		training.Space = tangent.AtQuantiles(e.Exp(mean).Coords, e.Lo, e.Hi)
		held.Space = training.Space
	}
	return training, held
}

// share is the ratio Σ gain_i / Σ total_i. Its terms are kept as the totals d and
// the deviations e = gain − estimate·d, both over the sum of the totals.
type share struct {
	fitted, estimate float64 // before and after the correction for bias
	d, e, dd, de, ee []float64
}

// newShare returns the share of the variance that goes between two stages.
func newShare(stages tangent.Matrix, from, to int, fit *Fit) share {
	n, total := stages.Width, floats.Sum(stages.Row(0))
	terms := tangent.NewMatrix(5, n)
	s := share{d: terms.Row(0), e: terms.Row(1), dd: terms.Row(2), de: terms.Row(3), ee: terms.Row(4)}
	if fit.MeanResidual(0) == 0 {
		return s
	}
	s.fitted = (fit.MeanResidual(from) - fit.MeanResidual(to)) / fit.MeanResidual(0)
	for i := range n {
		s.d[i], s.e[i] = stages.Row(0)[i]/total, (stages.Row(from)[i]-stages.Row(to)[i])/total
	}
	s.estimate = floats.Sum(s.e)
	simd.Axpy(-s.estimate, s.d, s.e)
	simd.Mul(s.dd, s.d, s.d)
	simd.Mul(s.de, s.d, s.e)
	simd.Mul(s.ee, s.e, s.e)
	return s
}

// under returns how far the ratio moves when measures count so many times each,
// and its standard error then.
func (s share) under(counts []float64) (shift, se float64) {
	total := simd.Dot(counts, s.d)
	if total == 0 {
		return 0, 0
	}
	shift = simd.Dot(counts, s.e) / total
	variance := simd.Dot(counts, s.ee) - 2*shift*simd.Dot(counts, s.de) + shift*shift*simd.Dot(counts, s.dd)
	return shift, math.Sqrt(max(variance, 0)) / total
}
