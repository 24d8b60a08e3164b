package inference

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

// Design is the predictors of a regression with an intercept, factored as X − X̄ = QR.
type Design struct {
	Means []float64 // of each column

	columns [][]float64
	basis   tangent.Matrix // the columns of Q, as rows
	factor  tangent.Matrix // row k holds column k of R
}

// CollinearError lists columns, in order, of which the last is a linear function of the others.
type CollinearError struct{ Columns []int }

func (e *CollinearError) Error() string { return fmt.Sprintf("columns %v are collinear", e.Columns) }

// collinear is the share of a column's length that must lie outside the span of
// those before it. It lets through no copy in other units that was rounded to seven digits.
const collinear = 1e-6

// NewDesign factors one or more columns of equal length, or returns a *CollinearError.
func NewDesign(ctx context.Context, columns [][]float64) (*Design, error) {
	p := len(columns)
	d := &Design{columns: columns, basis: tangent.NewMatrix(p, len(columns[0])), factor: tangent.NewMatrix(p, p)}
	lengths := make([]float64, p)
	for k := 0; k < p && ctx.Err() == nil; k++ {
		axis, along := d.basis.Row(k), d.factor.Row(k)
		copy(axis, columns[k])
		d.Means = append(d.Means, tangent.Matrix{Width: 1, Data: axis}.Center()[0])
		lengths[k] = math.Sqrt(simd.Dot(axis, axis))
		if along[k] = orthogonalize(d.basis, k, along); along[k] <= collinear*lengths[k] {
			return nil, d.blame(k, lengths)
		}
		floats.Scale(1/along[k], axis)
	}
	return d, ctx.Err()
}

// blame finds the earlier columns that column k is made of.
func (d *Design) blame(k int, lengths []float64) error {
	multiples := tangent.Matrix{Width: 1, Data: slices.Clone(d.factor.Row(k)[:k])}
	d.solve(multiples)
	var involved []int
	for l, multiple := range multiples.Data {
		if math.Abs(multiple)*lengths[l] > 100*collinear*lengths[k] {
			involved = append(involved, l)
		}
	}
	return &CollinearError{append(involved, k)}
}

// solve replaces b by R⁻¹b, for as many leading columns as b has rows.
func (d *Design) solve(b tangent.Matrix) {
	for k := b.Len() - 1; k >= 0; k-- {
		floats.Scale(1/d.factor.Row(k)[k], b.Row(k))
		for l := range k {
			simd.Axpy(-d.factor.Row(k)[l], b.Row(k), b.Row(l))
		}
	}
}

// project returns the coordinates of the columns of x on orthonormal axes.
func project(ctx context.Context, x, axes tangent.Matrix) (tangent.Matrix, error) {
	c := newCombiner(x, axes, 1)
	return c.sums, c.combine(ctx, [][]int{identity(x.Len())})
}

// basisEndingWith returns orthonormal axes of the design, of which the leading
// ones span the columns outside lo to hi.
func (d *Design) basisEndingWith(ctx context.Context, lo, hi int) (tangent.Matrix, error) {
	p, n := d.basis.Len(), d.basis.Width
	if hi == p {
		return d.basis, nil
	}
	// The columns of R are the design's own in the coordinates of Q, so they give the rotation.
	turn := tangent.Matrix{Width: p, Data: slices.Concat(d.factor.Slice(0, lo).Data, d.factor.Slice(hi, p).Data, d.factor.Slice(lo, hi).Data)}
	basis, along := tangent.NewMatrix(p, n), make([]float64, p)
	for k := 0; k < p && ctx.Err() == nil; k++ {
		floats.Scale(1/orthogonalize(turn, k, along), turn.Row(k))
		for l, weight := range turn.Row(k) {
			simd.Axpy(weight, d.basis.Row(l), basis.Row(k))
		}
	}
	return basis, ctx.Err()
}

// orthogonalize moves to along what row k has of each orthonormal row before it,
// and returns the length that is left.
func orthogonalize(axes tangent.Matrix, k int, along []float64) float64 {
	for range 2 { // the second pass removes what rounding left of the first
		for l := range k {
			along[l] += removeAxis(axes.Row(k), axes.Row(l))
		}
	}
	return math.Sqrt(simd.Dot(axes.Row(k), axes.Row(k)))
}
