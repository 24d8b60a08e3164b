// Package gpca finds the principal components of measures that package tangent
// has embedded: the geodesics through their barycenter that pass closest to
// them (Bigot, Gouet, Klein and López), and ordinary PCA for comparison.
package gpca

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

// Model is a list of components. There are fewer than were asked for if the
// measures vary in no more directions.
type Model struct {
	Directions tangent.Matrix // orthonormal rows
	Ranges     []Range        // the scores of each component
}

// Len returns the number of components.
func (m Model) Len() int { return m.Directions.Len() }

// Range is an interval of scores that holds zero.
type Range struct{ Lo, Hi float64 }

func (r Range) clip(t float64) float64 { return min(max(t, r.Lo), r.Hi) }

// Projection places measures on a model.
type Projection struct {
	Scores    [][]float64 // by component, then measure
	Residuals []float64   // each measure's squared distance from its reconstruction
}

func newProjection(k, n int) Projection {
	p := Projection{Scores: make([][]float64, k), Residuals: make([]float64, n)}
	for c := range p.Scores {
		p.Scores[c] = make([]float64, n)
	}
	return p
}

// Fit is a model with the projection of the measures that it was fitted to.
type Fit struct {
	Model
	Projection
	// Stages[c] holds the measures' residuals on the first c components alone.
	Stages [][]float64
	Ratios []float64 // above one dimension, each component's geodesic ratio
	otcore.Convergence
}

// newFit returns the fit of no components, which leaves the given distances.
func newFit(width int, distances2 []float64) *Fit {
	return &Fit{
		Model:       Model{Directions: tangent.Matrix{Width: width}},
		Projection:  Projection{Residuals: distances2},
		Stages:      [][]float64{distances2},
		Convergence: otcore.Direct,
	}
}

// MeanResidual returns the mean squared distance that the first k components leave.
func (f *Fit) MeanResidual(k int) float64 { return floats.Sum(f.Stages[k]) / float64(len(f.Stages[k])) }

// advance records the projection on one more component.
func (f *Fit) advance(directions tangent.Matrix, p Projection) {
	f.Directions, f.Projection, f.Stages = directions, p, append(f.Stages, p.Residuals)
	f.Ranges = nil
	for _, scores := range p.Scores {
		f.Ranges = append(f.Ranges, rangeOf(scores))
	}
}

// Pad adds components with no variance, whose scores are all zero, until there are k.
func (f *Fit) Pad(k int) {
	for axis := 0; f.Len() < k; axis++ {
		v := make([]float64, f.Directions.Width)
		v[len(v)-1-axis] = 1
		// Some axis keeps at least 1/width of its squared length.
		if length := orthonormalize(v, f.Directions); length*length*float64(len(v)) < 0.5 {
			continue
		}
		f.Directions = with(f.Directions, v)
		f.Ranges, f.Stages = append(f.Ranges, Range{}), append(f.Stages, f.Residuals)
		f.Scores = append(f.Scores, make([]float64, len(f.Residuals)))
		if f.Ratios != nil {
			f.Ratios = append(f.Ratios, 1)
		}
	}
}

func rangeOf(scores []float64) Range {
	return Range{min(0, slices.Min(scores)), max(0, slices.Max(scores))}
}

// with returns a copy of m with one more row.
func with(m tangent.Matrix, row []float64) tangent.Matrix {
	return tangent.Matrix{Width: m.Width, Data: slices.Concat(m.Data, row)}
}

// coordinates sets dst to the inner products of x with the rows of basis.
func coordinates(dst, x []float64, basis tangent.Matrix) {
	for c := range dst {
		dst[c] = simd.Dot(x, basis.Row(c))
	}
}

// combine adds to dst the rows of basis, times the scores.
func combine(dst, scores []float64, basis tangent.Matrix) {
	for c, t := range scores {
		simd.Axpy(t, basis.Row(c), dst)
	}
}

// reject removes from v its part in the span of orthonormal rows.
func reject(v []float64, basis tangent.Matrix) {
	for c := range basis.Len() {
		simd.Axpy(-simd.Dot(v, basis.Row(c)), basis.Row(c), v)
	}
}

// orthonormalize makes v a unit vector orthogonal to orthonormal rows, and
// returns the length of what was left of it.
func orthonormalize(v []float64, basis tangent.Matrix) float64 {
	reject(v, basis)
	reject(v, basis) // once more, for the rounding of the first
	length := math.Sqrt(simd.Dot(v, v))
	if length > 0 {
		scale(v, 1/length)
	}
	return length
}

func scale(v []float64, factor float64) {
	for j := range v {
		v[j] *= factor
	}
}

// orient fixes the sign of a direction: its largest entry is positive. Of
// entries that all but tie, as in symmetric data, the last decides.
func orient(v []float64) {
	largest := max(slices.Max(v), -slices.Min(v))
	for _, x := range slices.Backward(v) {
		if math.Abs(x) >= 0.999*largest {
			scale(v, math.Copysign(1, x))
			return
		}
	}
}

// chunks cuts rows into runs for parallel sums. The cut depends only on the
// shape of the data, so that the sums do not depend on the number of cores.
type chunks struct{ rows, size int }

func newChunks(x tangent.Matrix) chunks {
	const most, leastRows, leastValues = 64, 32, 1 << 14
	return chunks{x.Len(), max((x.Len()+most-1)/most, leastRows, leastValues/x.Width)}
}

func (c chunks) count() int { return (c.rows + c.size - 1) / c.size }

// each calls body on the rows of every chunk, in order and a few at a time.
func (c chunks) each(ctx context.Context, body func(chunk, lo, hi int)) error {
	const batch = 32
	return parallel.Blocks(ctx, c.rows, c.size, func(_, lo, hi int) error {
		for at := lo; at < hi && ctx.Err() == nil; at += batch {
			body(lo/c.size, at, min(at+batch, hi))
		}
		return nil
	})
}

// sumRows adds every other row of m to its first, which it returns.
func sumRows(m tangent.Matrix) []float64 {
	for i := 1; i < m.Len(); i++ {
		simd.Axpy(1, m.Row(i), m.Row(0))
	}
	return m.Row(0)
}
