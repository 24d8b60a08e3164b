package inference

import (
	"context"

	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

// manyGroups evaluates an arrangement in two passes over the centred rows x,
// whatever the number of groups: one for their means, one for the distances.
func manyGroups(x tangent.Matrix, of, counts []int) (batch int, newEvaluator func() evaluator[anova]) {
	g, n := len(counts), x.Len()
	batch = min(max(4*maxBatch/g, 1), maxBatch) // so that the means stay in cache
	return batch, func() evaluator[anova] {
		means, squares, groups := tangent.NewMatrix(batch*g, x.Width), tangent.NewMatrix(batch, n), make([]moments, g)
		return func(ctx context.Context, orders [][]int, statistics []anova) error {
			clear(means.Data)
			eachTile(ctx, n, batch, func(b, lo, hi int) {
				for i := lo; i < hi; i++ {
					j := of[orders[b][i]]
					simd.Axpy(1/float64(counts[j]), x.Row(i), means.Row(b*g+j))
				}
			})
			eachTile(ctx, n, batch, func(b, lo, hi int) {
				for i := lo; i < hi; i++ {
					squares.Row(b)[i] = simd.Distance2(x.Row(i), means.Row(b*g+of[orders[b][i]]))
				}
			})
			for b, order := range orders {
				for j := range groups {
					groups[j] = moments{offset: simd.Dot(means.Row(b*g+j), means.Row(b*g+j))}
				}
				statistics[b] = summarize(groups, counts, of, order, squares.Row(b))
			}
			return ctx.Err()
		}
	}
}

// eachTile visits a few of n rows for every member of a batch, before it moves on to the next few.
func eachTile(ctx context.Context, n, batch int, visit func(b, lo, hi int)) {
	const few = 16
	for lo := 0; lo < n && ctx.Err() == nil; lo += few {
		for b := range batch {
			visit(b, lo, min(n, lo+few))
		}
	}
}

// twoGroups evaluates a batch of arrangements by two matrix products. As the rows
// x are centred, both means are multiples of one sum, c = Σ (1ᵢ − λ₀)·xᵢ, where 1ᵢ
// marks group 0. Then |xᵢ − k·c|² needs only the products ⟨xᵢ, c⟩.
func twoGroups(x tangent.Matrix, of, counts []int) (batch int, newEvaluator func() evaluator[anova]) {
	n, n0, n1 := x.Len(), float64(counts[0]), float64(counts[1])
	codes, multiples := [2]float64{n1 / (n0 + n1), -n0 / (n0 + n1)}, [2]float64{1 / n0, -1 / n1}
	contrast, norms := tangent.NewMatrix(1, n), make([]float64, n)
	for i, j := range of {
		contrast.Data[i], norms[i] = codes[j], simd.Dot(x.Row(i), x.Row(i))
	}
	return maxBatch, func() evaluator[anova] {
		c := newCombiner(x, contrast, maxBatch)
		columns, products, squares := make([]float64, x.Width*maxBatch), make([]float64, tileRows*maxBatch), tangent.NewMatrix(maxBatch, n)
		return func(ctx context.Context, orders [][]int, statistics []anova) error {
			if err := c.combine(ctx, orders); err != nil {
				return err
			}
			transpose(columns, c.sums)
			var groups [maxBatch][2]moments
			for b := range orders {
				sum := c.sums.Row(b)
				for j, multiple := range multiples {
					groups[b][j].offset = multiple * multiple * simd.Dot(sum, sum)
				}
			}
			for lo := 0; lo < n && ctx.Err() == nil; lo += tileRows {
				hi := min(n, lo+tileRows)
				simd.MatMul(products, x.Slice(lo, hi).Data, columns, hi-lo, x.Width, maxBatch)
				for b, order := range orders {
					own := squares.Row(b)
					for i := lo; i < hi; i++ {
						j := of[order[i]]
						own[i] = norms[i] - 2*multiples[j]*products[(i-lo)*maxBatch+b] + groups[b][j].offset
					}
				}
			}
			for b, order := range orders {
				statistics[b] = summarize(groups[b][:], counts, of, order, squares.Row(b))
			}
			return ctx.Err()
		}
	}
}

func transpose(dst []float64, m tangent.Matrix) {
	n := m.Len()
	for i := range n {
		for k, value := range m.Row(i) {
			dst[k*n+i] = value
		}
	}
}
