package barycenter

import (
	"math"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// sobolev is a multiple of the matrix A = (I + L + … + L^order)/volume, for
// which μᵀAμ is the squared Sobolev norm of the density with cell masses μ.
// L is minus the Laplacian, with no flux through the edge of a regular grid.
type sobolev struct {
	rows, columns int        // a line is one row
	coupling      [2]float64 // 1/step², between rows and between columns
	order         int
	scale         float64 // the multiple, over a cell's volume
}

func newSobolev(grid otcore.Grid, order int, multiple float64) sobolev {
	a := sobolev{columns: len(grid.Axes[grid.Dim()-1]), order: order, scale: multiple}
	a.rows = grid.Len() / a.columns
	for k, axis := range grid.Axes {
		step := cellWidth(axis)
		a.scale /= step
		if len(axis) > 1 {
			a.coupling[2-grid.Dim()+k] = 1 / (step * step)
		}
	}
	return a
}

// cellWidth returns the step of a regular axis; a lone node has a cell of width 1.
func cellWidth(axis []float64) float64 {
	if len(axis) == 1 {
		return 1
	}
	return (axis[len(axis)-1] - axis[0]) / float64(len(axis)-1)
}

// times returns A·x.
func (a sobolev) times(x []float64) []float64 {
	sum, next := make([]float64, len(x)), make([]float64, len(x))
	simd.Axpy(a.scale, x, sum)
	for range a.order {
		clear(next)
		simd.Axpy(a.scale, x, next)
		link := func(p, q int, coupling float64) {
			flux := coupling * (sum[p] - sum[q])
			next[p], next[q] = next[p]+flux, next[q]-flux
		}
		for p := a.columns; p < len(x); p++ {
			link(p, p-a.columns, a.coupling[0])
		}
		for row := 0; row < len(x); row += a.columns {
			for p := row + 1; p < row+a.columns; p++ {
				link(p, p-1, a.coupling[1])
			}
		}
		sum, next = next, sum
	}
	return sum
}

// eigenvalue returns A's eigenvalue where L's is l.
func (a sobolev) eigenvalue(l float64) float64 {
	sum := a.scale
	for range a.order {
		sum = a.scale + l*sum
	}
	return sum
}

// entry is one element of a matrix.
type entry struct {
	row, column int32
	value       float64
}

// entries returns A's non-zero elements on and below the diagonal. They are
// read off A's products with combs, whose teeth are too far apart to interfere.
func (a sobolev) entries() []entry {
	period := 2*a.order + 1
	// tooth returns the index within order of i that is congruent to phase.
	tooth := func(i, phase int) int { return i - a.order + (phase+a.order+period-i%period)%period }
	var entries []entry
	comb := make([]float64, a.rows*a.columns)
	for row := range min(period, a.rows) {
		for column := range min(period, a.columns) {
			clear(comb)
			for i := row; i < a.rows; i += period {
				for j := column; j < a.columns; j += period {
					comb[i*a.columns+j] = 1
				}
			}
			for p, value := range a.times(comb) {
				if q := tooth(p/a.columns, row)*a.columns + tooth(p%a.columns, column); value != 0 && q <= p {
					entries = append(entries, entry{int32(p), int32(q), value})
				}
			}
		}
	}
	return entries
}

// dualNorm returns the greatest 2⟨r,x⟩ − xᵀAx over x that sum to 0. The cosine
// transform diagonalises A.
func (a sobolev) dualNorm(r []float64) float64 {
	spectrum := cosineTransform(cosineTransform(r, a.columns), a.rows)
	var sum float64
	for p := 1; p < len(spectrum); p++ {
		down := 2 * math.Sin(math.Pi*float64(p/a.columns)/float64(2*a.rows))
		across := 2 * math.Sin(math.Pi*float64(p%a.columns)/float64(2*a.columns))
		sum += spectrum[p] * spectrum[p] / a.eigenvalue(down*down*a.coupling[0]+across*across*a.coupling[1])
	}
	return sum
}

// cosineTransform returns the orthonormal DCT-II of each row of a matrix, as a column.
func cosineTransform(matrix []float64, width int) []float64 {
	fft, height := fourier.NewQuarterWaveFFT(width), len(matrix)/width
	transposed, row := make([]float64, len(matrix)), make([]float64, width)
	for i := range height {
		fft.CosSequence(row, matrix[i*width:][:width])
		row[0] /= math.Sqrt2
		for k, c := range row {
			transposed[k*height+i] = c / math.Sqrt(float64(8*width))
		}
	}
	return transposed
}
