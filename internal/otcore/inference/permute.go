package inference

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/resample"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

// Permutations says how a null distribution is drawn.
type Permutations struct {
	Count    int
	Seed     int64
	Progress otcore.Progress
}

// part returns the same permutations for step k of n.
func (p Permutations) part(k, n int) Permutations {
	p.Progress = p.Progress.Part(float64(k)/float64(n), float64(k+1)/float64(n))
	return p
}

// Test is the outcome of a permutation test that rejects for large values.
type Test struct {
	Statistic float64
	P         float64
	Null      []float64 // the statistic under each permutation
}

// newTest compares the first statistic with the B others. If b of them are as
// large, P is (1+b)/(1+B), which is valid for any B. Statistics have no units,
// and those within rounding of each other count as tied.
func newTest(statistics []float64) Test {
	const tie = 1e-9
	observed, reached := statistics[0], 0
	for _, statistic := range statistics {
		if statistic >= observed-tie*(1+observed) {
			reached++
		}
	}
	return Test{Statistic: observed, P: float64(reached) / float64(len(statistics)), Null: statistics[1:]}
}

// Holm returns p-values adjusted for their number by Holm's step-down method.
func Holm(p []float64) []float64 {
	order := identity(len(p))
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(p[a], p[b]) })
	adjusted, floor := make([]float64, len(p)), 0.0
	for rank, i := range order {
		floor = max(floor, min(1, float64(len(p)-rank)*p[i]))
		adjusted[i] = floor
	}
	return adjusted
}

func identity(n int) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	return order
}

const (
	maxBatch = 16  // permutations that share one pass over the data
	tileRows = 128 // rows that stay in cache while a batch uses them
)

// PermutationMemory bounds the bytes that a test needs, beside copies of a
// sample of n vectors, when it sums them in so many ways: by group, or by column of a design.
func PermutationMemory(n, width, sums, permutations int) int64 {
	scratch := 3*maxBatch*int64(n) + 2*int64(max(sums, 4*maxBatch))*int64(width+tileRows)
	return 8 * (int64(parallel.Width())*scratch + 12*int64(permutations))
}

// An evaluator computes the statistic of each arrangement in a batch. In an
// arrangement, vector i has the labels of vector order[i].
type evaluator[S any] func(ctx context.Context, orders [][]int, statistics []S) error

// permute returns the statistic of the data as it is, and then under each
// permutation within the strata. All take the same path in full batches, so
// that equal arrangements round alike.
func permute[S any](ctx context.Context, p Permutations, strata [][]int, batch int, newEvaluator func() evaluator[S]) ([]S, error) {
	type workspace struct {
		orders   [][]int
		evaluate evaluator[S]
	}
	n := 0
	for _, members := range strata {
		n += len(members)
	}
	shuffler, batches := resample.Within(p.Seed, strata), p.Count/batch+1
	statistics, spaces := make([]S, batches*batch), make([]workspace, parallel.Width())
	var done atomic.Int64
	err := parallel.Blocks(ctx, len(statistics), batch, func(worker, lo, hi int) error {
		w := &spaces[worker]
		if w.evaluate == nil {
			*w = workspace{slices.Collect(slices.Chunk(make([]int, batch*n), n)), newEvaluator()}
		}
		for b, order := range w.orders {
			shuffler.Permutation(order, lo+b)
		}
		if lo == 0 {
			copy(w.orders[0], identity(n))
		}
		defer func() { p.Progress.Report(float64(done.Add(1)) / float64(batches)) }()
		return w.evaluate(ctx, w.orders, statistics[lo:hi])
	})
	return statistics[:p.Count+1], err
}

// combiner forms weighted sums of the rows of x, for a batch of arrangements at once.
type combiner struct {
	x       tangent.Matrix
	weights tangent.Matrix // each row has a weight for every row of x
	sums    tangent.Matrix // a row for each arrangement and row of weights, the latter fastest
	tile    []float64
	partial []float64
}

func newCombiner(x, weights tangent.Matrix, batch int) *combiner {
	m := batch * weights.Len()
	return &combiner{x, weights, tangent.NewMatrix(m, x.Width), make([]float64, m*tileRows), make([]float64, m*x.Width)}
}

// combine sets each sum to Σᵢ weights[order[i]]·xᵢ.
func (c *combiner) combine(ctx context.Context, orders [][]int) error {
	clear(c.sums.Data)
	for lo, n := 0, c.x.Len(); lo < n && ctx.Err() == nil; lo += tileRows {
		hi, tile := min(n, lo+tileRows), c.tile
		for _, order := range orders {
			for k := range c.weights.Len() {
				weights := c.weights.Row(k)
				for i, from := range order[lo:hi] {
					tile[i] = weights[from]
				}
				tile = tile[hi-lo:]
			}
		}
		simd.MatMul(c.partial, c.tile, c.x.Slice(lo, hi).Data, c.sums.Len(), hi-lo, c.x.Width)
		simd.Axpy(1, c.partial, c.sums.Data)
	}
	return ctx.Err()
}
