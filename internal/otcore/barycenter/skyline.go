package barycenter

import (
	"context"
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// skyline is a symmetric positive definite matrix, or its Cholesky factor,
// that stores each row from its first non-zero element to the diagonal. Unlike
// gonum's band matrices it follows a ragged profile, and can be interrupted.
type skyline struct {
	first  []int32
	start  []int // of each row in values
	values []float64
}

// reset makes an n×n matrix of the sums of the given entries on and below the diagonal.
func (m *skyline) reset(n int, entries []entry) {
	m.first, m.start = m.first[:0], append(m.start[:0], 0)
	for i := range n {
		m.first = append(m.first, int32(i))
	}
	for _, e := range entries {
		m.first[e.row] = min(m.first[e.row], e.column)
	}
	for i, first := range m.first {
		m.start = append(m.start, m.start[i]+i+1-int(first))
	}
	m.values = slices.Grow(m.values[:0], m.start[n])[:m.start[n]]
	clear(m.values)
	for _, e := range entries {
		m.values[m.start[e.row]+int(e.column-m.first[e.row])] += e.value
	}
}

func (m *skyline) row(i int) (first int, values []float64) {
	return int(m.first[i]), m.values[m.start[i]:m.start[i+1]]
}

// factor replaces the matrix by its Cholesky factor. The diagonal is first
// raised by more than rounding can take from it, so that every pivot is positive.
func (m *skyline) factor(ctx context.Context) error {
	for i := range m.first {
		if i%64 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		first, row := m.row(i)
		for j := first; j < i; j++ {
			otherFirst, other := m.row(j)
			from, pivot := max(first, otherFirst), other[j-otherFirst]
			x := (row[j-first] - simd.Dot(row[from-first:j-first], other[from-otherFirst:j-otherFirst])) / pivot
			if math.Abs(x) < 1e-40*pivot {
				x = 0 // fill-in decays geometrically, into numbers that are slow to multiply
			}
			row[j-first] = x
		}
		before, diagonal := row[:i-first], row[i-first]
		row[i-first] = math.Sqrt(max((1+2e-14)*diagonal-simd.Dot(before, before), 1e-14*diagonal))
	}
	return nil
}

// refine returns the solution of a system whose matrix is applied accurately by
// times, and of which m is the factor. High derivatives on a fine grid are too
// ill-conditioned for the factor alone, so it preconditions conjugate gradients.
func (m *skyline) refine(ctx context.Context, times func([]float64) []float64, rhs []float64) ([]float64, error) {
	const mostSteps = 100
	x, residual, direction := make([]float64, len(rhs)), slices.Clone(rhs), make([]float64, len(rhs))
	var gained float64
	for step, previous := 0, 1.0; step < mostSteps && ctx.Err() == nil; step++ {
		next := slices.Clone(residual)
		m.solve(next)
		size := simd.Dot(residual, next)
		simd.Axpy(size/previous, direction, next)
		direction, previous = next, size
		image := times(direction)
		length := size / simd.Dot(direction, image)
		if !(length*size > 1e-10*gained) {
			break
		}
		simd.Axpy(length, direction, x)
		simd.Axpy(-length, image, residual)
		gained += length * size
	}
	return x, ctx.Err()
}

// solve overwrites x with the factored matrix's inverse times x.
func (m *skyline) solve(x []float64) {
	for i := range x {
		first, row := m.row(i)
		x[i] = (x[i] - simd.Dot(row[:i-first], x[first:i])) / row[i-first]
	}
	for i := range slices.Backward(x) {
		first, row := m.row(i)
		x[i] /= row[i-first]
		simd.Axpy(-x[i], row[:i-first], x[first:i])
	}
}
