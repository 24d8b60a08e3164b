// Package barycenter holds the estimators of a Wasserstein barycenter that are
// built on the quantile, Sinkhorn and simplex solvers, and the measures of their
// uncertainty. Weights are positive and sum to 1 unless a function says otherwise.
package barycenter

import (
	"context"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// Exact returns the barycenter Q = Σ w_i Q_i of measures on the line, and their
// Fréchet variance Σ w_i W2²(Q, Q_i). Weights may be zero.
func Exact(ctx context.Context, funcs []quantile.Func, weights []float64) (mean quantile.Func, variance float64, err error) {
	// For any R the variance is Σ w_i‖Q_i − R‖² − ‖Q − R‖². Taking one of the
	// measures for R keeps the digits, and spares comparing each measure with Q,
	// which has the breakpoints of them all.
	reference := funcs[referenceIndex(funcs, weights)]
	unlike := func(f quantile.Func) bool { return f.Hi != nil || f.Ends != nil || f.Len() != reference.Len() }
	if !slices.ContainsFunc(funcs, unlike) {
		return orderStatistics(ctx, funcs, weights, reference.Lo)
	}
	if mean, err = quantile.Barycenter(ctx, funcs, weights); err != nil {
		return mean, 0, err
	}
	distances := make([]float64, len(funcs))
	err = parallel.For(ctx, len(funcs), func(_, i int) error {
		distances[i] = quantile.Distance2(funcs[i], reference)
		return nil
	})
	return mean, max(0, simd.Dot(weights, distances)-quantile.Distance2(mean, reference)), err
}

// referenceIndex picks the measure of fewest pieces among the heavy ones, which
// cannot lie far from the barycenter compared with the rest.
func referenceIndex(funcs []quantile.Func, weights []float64) int {
	heaviest := slices.Max(weights)
	best := slices.Index(weights, heaviest)
	for i, f := range funcs {
		if 2*weights[i] >= heaviest && f.Len() < funcs[best].Len() {
			best = i
		}
	}
	return best
}

// orderStatistics is Exact for samples of one size. It reads the data once, in
// blocks whose working set stays in cache.
func orderStatistics(ctx context.Context, funcs []quantile.Func, weights, reference []float64) (quantile.Func, float64, error) {
	const block = 4096
	mean := make([]float64, len(reference))
	squares := make([]float64, (len(mean)+block-1)/block)
	err := parallel.Blocks(ctx, len(mean), block, func(_, lo, hi int) error {
		offset, shift := make([]float64, hi-lo), mean[lo:hi]
		var sum float64
		for i, f := range funcs {
			simd.Sub(offset, f.Lo[lo:hi], reference[lo:hi])
			simd.Axpy(weights[i], offset, shift)
			sum += weights[i] * simd.Dot(offset, offset)
		}
		squares[lo/block] = sum - simd.Dot(shift, shift)
		simd.Axpy(1, reference[lo:hi], shift)
		return nil
	})
	for j := 1; j < len(mean); j++ {
		mean[j] = max(mean[j], mean[j-1]) // against rounding
	}
	var variance float64
	for _, sum := range squares {
		variance += sum / float64(len(mean))
	}
	return quantile.Func{Lo: mean}, max(0, variance), err
}
