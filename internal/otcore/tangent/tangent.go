// Package tangent embeds measures in the tangent space at their barycenter,
// where each is a plain Euclidean vector.
//
// The barycenter has atoms y_j of mass m_j. A measure to which optimal transport
// carries y_j, on average, to T_j has the vector √m_j·(T_j − y_j). On the line
// the atoms are equal probability cells, T_j is the measure's mean quantile over
// cell j, and distances between vectors are Wasserstein distances. Above, they
// approximate them (linearised optimal transport).
package tangent

import (
	"context"
	"math"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/simplex"
)

// Space is the tangent space at a measure.
type Space struct {
	Base   otcore.Cloud // all its masses are positive; on the line, equal and in order
	Lo, Hi float64      // on the line, the interval that measures lie in

	roots []float64 // √m_j, once for each coordinate
}

// At returns the tangent space at a cloud of two or more dimensions.
func At(base otcore.Cloud) Space {
	roots := make([]float64, len(base.Coords))
	for i := range roots {
		roots[i] = math.Sqrt(base.Weight(i / base.Dim))
	}
	return Space{Base: base, roots: roots}
}

// AtQuantiles returns the tangent space at a measure on the interval [lo, hi].
func AtQuantiles(quantiles []float64, lo, hi float64) Space {
	s := At(otcore.Cloud{Dim: 1, Coords: quantiles})
	s.Lo, s.Hi = lo, hi
	return s
}

// Width returns the length of a vector.
func (s Space) Width() int { return len(s.roots) }

// Log sets vector to the one that moves the atoms to the given places.
func (s Space) Log(vector, places []float64) {
	simd.Sub(vector, places, s.Base.Coords)
	simd.Mul(vector, vector, s.roots)
}

// Vector is the reverse of Field.
func (s Space) Vector(field []float64) []float64 {
	vector := make([]float64, len(field))
	simd.Mul(vector, field, s.roots)
	return vector
}

// Field returns how far a vector moves each atom.
func (s Space) Field(vector []float64) []float64 {
	field := make([]float64, len(vector))
	for i, x := range vector {
		field[i] = x / s.roots[i]
	}
	return field
}

// Move returns the atoms moved by a vector.
func (s Space) Move(vector []float64) otcore.Cloud {
	moved := s.Base
	moved.Coords = s.Field(vector)
	simd.Axpy(1, s.Base.Coords, moved.Coords)
	return moved
}

// Exp returns the measure that a vector stands for. On the line, that is the
// nearest one whose quantiles are in order and within the interval.
func (s Space) Exp(vector []float64) otcore.Cloud {
	moved := s.Move(vector)
	if moved.Dim == 1 {
		s.repair(moved.Coords)
	}
	return moved
}

func (s Space) repair(quantiles []float64) {
	quantile.Isotonic(quantiles)
	for j, q := range quantiles {
		quantiles[j] = min(max(q, s.Lo), s.Hi)
	}
}

// Matrix is a list of vectors of one length, one after another.
type Matrix struct {
	Width int
	Data  []float64
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, width int) Matrix { return Matrix{width, make([]float64, rows*width)} }

// Len returns the number of rows.
func (m Matrix) Len() int { return len(m.Data) / m.Width }

// Row returns row i, sharing the matrix's memory.
func (m Matrix) Row(i int) []float64 { return m.Data[i*m.Width : (i+1)*m.Width : (i+1)*m.Width] }

// Slice returns rows lo to hi, sharing the matrix's memory.
func (m Matrix) Slice(lo, hi int) Matrix {
	return Matrix{m.Width, m.Data[lo*m.Width : hi*m.Width : hi*m.Width]}
}

// Center subtracts the mean row from every row, and returns it. Rows that are
// all the same become exactly zero.
func (m Matrix) Center() []float64 {
	origin, mean := append([]float64(nil), m.Row(0)...), make([]float64, m.Width)
	for i := range m.Len() {
		simd.Sub(m.Row(i), m.Row(i), origin)
		simd.Axpy(1/float64(m.Len()), m.Row(i), mean)
	}
	for i := range m.Len() {
		simd.Sub(m.Row(i), m.Row(i), mean)
	}
	simd.Axpy(1, origin, mean)
	return mean
}

// Embedding is a list of measures as vectors of one tangent space.
type Embedding struct {
	Space
	// Rows has a vector for each measure. At their own barycenter, the mean row
	// is zero on the line, and small but not zero above.
	Rows Matrix
	// Distances2 is each measure's squared Wasserstein distance from the base.
	// Above one dimension it exceeds the squared length of its row, which
	// forgets how a plan splits an atom.
	Distances2 []float64

	// Above one dimension: the measures, and the optimal plan from the base to each.
	Clouds []otcore.Cloud
	Plans  []*simplex.Plan
}

// Line embeds n measures on [lo, hi] at their barycenter, by their means over
// equal probability cells.
func Line(ctx context.Context, n int, measure func(i int) quantile.Func, levels int, lo, hi float64) (*Embedding, error) {
	rows, err := cells(ctx, n, measure, levels)
	if err != nil {
		return nil, err
	}
	space := AtQuantiles(rows.Center(), lo, hi)
	// Only rounding can have put the mean out of order, or out of the interval.
	for j, q := range space.Base.Coords {
		lo = min(max(q, lo), hi)
		space.Base.Coords[j] = lo
	}
	return space.embedRows(ctx, rows, func(row []float64) { simd.Mul(row, row, space.roots) })
}

// EmbedLine embeds n measures on the line in the space.
func (s Space) EmbedLine(ctx context.Context, n int, measure func(i int) quantile.Func) (*Embedding, error) {
	rows, err := cells(ctx, n, measure, s.Width())
	if err != nil {
		return nil, err
	}
	return s.embedRows(ctx, rows, func(row []float64) { s.Log(row, row) })
}

func cells(ctx context.Context, n int, measure func(i int) quantile.Func, levels int) (Matrix, error) {
	rows := NewMatrix(n, levels)
	return rows, parallel.For(ctx, n, func(_, i int) error {
		copy(rows.Row(i), measure(i).Cells(levels))
		return nil
	})
}

func (s Space) embedRows(ctx context.Context, rows Matrix, toVector func(row []float64)) (*Embedding, error) {
	e := &Embedding{Space: s, Rows: rows, Distances2: make([]float64, rows.Len())}
	return e, parallel.Blocks(ctx, rows.Len(), 64, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			toVector(rows.Row(i))
			e.Distances2[i] = simd.Dot(rows.Row(i), rows.Row(i))
		}
		return nil
	})
}
