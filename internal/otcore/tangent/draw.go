package tangent

import (
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

// Draw returns the masses on a grid of a measure whose atoms have moved. The
// atoms of from stand for cells of a lattice, which is the grid or a coarser
// one, and several may share a cell; to holds their new coordinates.
//
// Dropping each atom on its nearest node would leave holes where the map
// stretches, and speckle where it does not. Instead each is spread over the box
// that its cell has become, judged by where the neighbouring cells went. Atoms
// that have not moved are drawn exactly, and mass beyond the grid stays on its rim.
func Draw(grid, lattice otcore.Grid, from otcore.Cloud, to []float64) []float64 {
	dim := grid.Dim()
	places := make([]float64, len(to))
	for i, x := range to {
		places[i] = fractionalIndex(grid.Axes[i%dim], x)
	}
	cells := newMesh(grid, lattice, from, places)
	masses := make([]float64, grid.Len())
	shape, widths, strokes := grid.Shape(), make([]float64, dim), make([]stroke, dim)
	for i, mass := range from.Masses() {
		if mass == 0 {
			continue
		}
		cells.extent(widths, i)
		for k := range strokes {
			strokes[k].cover(places[i*dim+k], widths[k], shape[k])
		}
		paint(masses, shape, strokes, 0, mass)
	}
	otcore.Normalize(masses)
	return masses
}

// fractionalIndex returns the place of x on an axis whose node j is at j.
func fractionalIndex(nodes []float64, x float64) float64 {
	if len(nodes) == 1 {
		return 0
	}
	j := min(otcore.Nearest(nodes, x), len(nodes)-2)
	if x < nodes[j] && j > 0 {
		j--
	}
	return float64(j) + (x-nodes[j])/(nodes[j+1]-nodes[j])
}

// mesh knows where each occupied cell of a lattice went, in nodes of the grid.
type mesh struct {
	shape   []int
	pitch   []float64 // the width of a cell before it moves
	cellOf  []int     // by atom
	mass    []float64 // by cell
	centres otcore.Cloud
}

func newMesh(grid, lattice otcore.Grid, from otcore.Cloud, places []float64) *mesh {
	dim := lattice.Dim()
	m := &mesh{
		shape:   lattice.Shape(),
		cellOf:  make([]int, from.Len()),
		mass:    make([]float64, lattice.Len()),
		centres: otcore.Cloud{Dim: dim, Coords: make([]float64, dim*lattice.Len())},
	}
	for k, n := range m.shape {
		m.pitch = append(m.pitch, math.Ceil(float64(len(grid.Axes[k]))/float64(n)))
	}
	for i, mass := range from.Masses() {
		if mass == 0 {
			continue
		}
		cell := 0
		for k, x := range from.Point(i) {
			cell = cell*m.shape[k] + otcore.Nearest(lattice.Axes[k], x)
		}
		m.cellOf[i] = cell
		m.mass[cell] += mass
		centre := m.centres.Point(cell)
		for k := range centre {
			centre[k] += mass / m.mass[cell] * (places[i*dim+k] - centre[k])
		}
	}
	return m
}

// extent writes the sides of the box with the same variances as the
// parallelogram that an atom's cell has become. No side is less than it was:
// nothing finer is known, and a squeezed cell would show as a bright spot.
func (m *mesh) extent(widths []float64, atom int) {
	clear(widths)
	cell, stride := m.cellOf[atom], 1
	for axis, n := range slices.Backward(m.shape) {
		before, after := cell, cell
		j := cell / stride % n
		if j > 0 && m.mass[cell-stride] > 0 {
			before -= stride
		}
		if j < n-1 && m.mass[cell+stride] > 0 {
			after += stride
		}
		if before == after {
			widths[axis] += m.pitch[axis] * m.pitch[axis]
		} else {
			m.addEdge(widths, before, cell, after, m.pitch[axis])
		}
		stride *= n
	}
	for k, squared := range widths {
		widths[k] = max(math.Sqrt(squared), m.pitch[k])
	}
}

// addEdge adds the squares of the cell's edge along one axis of the lattice. A
// neighbour that is missing is given as the cell itself. A neighbour much
// farther away than the other lies across a tear, which must stay empty.
func (m *mesh) addEdge(squares []float64, before, cell, after int, pitch float64) {
	const tear = 3
	a, here, b := m.centres.Point(before), m.centres.Point(cell), m.centres.Point(after)
	back, forth := otcore.Cost(a, here), otcore.Cost(here, b)
	share := 0.5
	switch {
	case before == cell || after == cell:
		share = min(1, tear*pitch/math.Sqrt(back+forth))
	case forth > tear*tear*max(back, 1):
		b, share = here, 1
	case back > tear*tear*max(forth, 1):
		a, share = here, 1
	}
	for k := range squares {
		side := share * (b[k] - a[k])
		squares[k] += side * side
	}
}

// stroke is an atom's share of the consecutive nodes of one axis.
type stroke struct {
	first  int
	shares []float64
}

// cover spreads a unit of mass over a box at least one node wide. A wider box
// gets sloping sides, which still tile the axis, so that stretched cells blend.
func (s *stroke) cover(centre, width float64, nodes int) {
	slope := width - 1
	reach := (width + slope) / 2
	node := func(x float64) int { return int(min(max(math.Round(x), 0), float64(nodes-1))) }
	s.first, s.shares = node(centre-reach), s.shares[:0]
	done := 0.0
	for j, last := s.first, node(centre+reach); j < last; j++ {
		below := max(done, trapezoidBelow(float64(j)+0.5-centre, width, slope))
		s.shares, done = append(s.shares, below-done), below
	}
	s.shares = append(s.shares, 1-done)
}

// trapezoidBelow is the distribution function of the sum of two centred uniform
// variables of the given widths, the first being the larger.
func trapezoidBelow(x, width, slope float64) float64 {
	inside := (width+slope)/2 - math.Abs(x)
	var tail float64
	switch {
	case inside <= 0:
	case inside < slope:
		tail = inside * inside / (2 * width * slope)
	default:
		tail = (inside - slope/2) / width
	}
	if x > 0 {
		return 1 - tail
	}
	return tail
}

// paint adds the outer product of the strokes, times mass, to the block at an index.
func paint(masses []float64, shape []int, strokes []stroke, block int, mass float64) {
	first := block*shape[0] + strokes[0].first
	for j, share := range strokes[0].shares {
		if len(strokes) == 1 {
			masses[first+j] += mass * share
		} else {
			paint(masses, shape[1:], strokes[1:], first+j, mass*share)
		}
	}
}
