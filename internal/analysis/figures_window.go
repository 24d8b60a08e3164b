package analysis

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

// window is the grid, over one or two columns, on which a figure's measures are drawn.
type window struct {
	otcore.Grid
	columns []int
	edges   [][]float64
	picture bool // points are a picture's pixels, moved
}

// windowSize is the number of cells along each axis of a window of one or two columns.
var windowSize = [...]int{1: 400, 2: 112}

// newWindow returns a window that holds all the sketches. In 2-D it is the
// grid of the first that has one.
func (s Space) newWindow(sketches []sketch, columns ...int) window {
	w := window{columns: columns, picture: s.Image && len(columns) == 2}
	gridded := slices.IndexFunc(sketches, func(s sketch) bool { return s.masses != nil })
	for _, column := range columns {
		var nodes []float64
		if gridded >= 0 && len(columns) == 2 {
			nodes = sketches[gridded].grid.Axes[column]
		} else {
			nodes = windowNodes(sketches, column, windowSize[len(columns)])
		}
		w.Axes, w.edges = append(w.Axes, nodes), append(w.edges, otcore.Edges(nodes))
	}
	return w
}

func windowNodes(sketches []sketch, column, n int) []float64 {
	lo, hi := reachOf(sketches, column)
	// A kernel reaches beyond the outermost point.
	var margin float64
	if !slices.ContainsFunc(sketches, func(s sketch) bool { return s.density != nil || s.masses != nil }) {
		margin = (hi - lo) / 25
	}
	if size := max(math.Abs(lo), math.Abs(hi)); hi-lo <= 1e-12*size {
		margin = cmp.Or(size/10, 1)
	}
	lo, hi = lo-margin, hi+margin
	half := (hi - lo) / float64(2*n)
	return otcore.RegularGrid([]int{n}, []float64{lo + half}, []float64{hi - half}).Axes[0]
}

// paint returns a sketch's marginal density in each cell of the window.
func (w window) paint(s sketch) []float64 {
	values := w.masses(s)
	for k, edges := range w.edges {
		inner := otcore.Grid{Axes: w.Axes[k+1:]}.Len()
		for i := range values {
			j := i / inner % (len(edges) - 1)
			values[i] /= edges[j+1] - edges[j]
		}
	}
	return values
}

func (w window) masses(s sketch) []float64 {
	switch {
	case s.parts != nil:
		masses := make([]float64, w.Len())
		for i, part := range s.parts {
			floats.AddScaled(masses, s.shares[i], w.masses(part))
		}
		return masses
	case s.density != nil:
		return integrate(s.density, w.edges[0])
	case s.masses == nil:
		return w.smooth(s.cloud, w.bandwidths(s.cloud))
	}
	grid, masses := marginalOf(s.grid, s.masses, w.columns)
	switch {
	case slices.EqualFunc(grid.Axes, w.Axes, slices.Equal):
		return masses
	case grid.Dim() == 1 && len(masses) > 1:
		return integrate(binDensity(otcore.Edges(grid.Axes[0]), masses), w.edges[0])
	}
	steps := make([]float64, grid.Dim())
	for k := range steps {
		steps[k] = otcore.Grid{Axes: grid.Axes[k : k+1]}.MaxStep() / 2
	}
	return w.smooth(s.grid.Cloud(s.masses), steps)
}

func (w window) bandwidths(cloud otcore.Cloud) []float64 {
	if w.picture {
		return slices.Repeat([]float64{0.6 * spacing(cloud)}, w.Dim())
	}
	widths := make([]float64, w.Dim())
	for k, column := range w.columns {
		widths[k] = bandwidth(cloud, column, w.Dim())
	}
	return widths
}

// marginalOf sums masses on a grid over all but the given columns.
func marginalOf(grid otcore.Grid, masses []float64, columns []int) (otcore.Grid, []float64) {
	var kept otcore.Grid
	var strides []int
	for _, column := range columns {
		kept.Axes = append(kept.Axes, grid.Axes[column])
		strides = append(strides, otcore.Grid{Axes: grid.Axes[column+1:]}.Len())
	}
	sums := make([]float64, kept.Len())
	for i, mass := range masses {
		index := 0
		for k, axis := range kept.Axes {
			index = index*len(axis) + i/strides[k]%len(axis)
		}
		sums[index] += mass
	}
	return kept, sums
}

// integrate returns the area between each pair of edges under the line through
// a density's points, which is level over the outer halves of its outer bins.
func integrate(d *Density, edges []float64) []float64 {
	outer, last := otcore.Edges(d.X), len(d.X)-1
	xs, ys := slices.Concat(outer[:1], d.X, outer[last+1:]), slices.Concat(d.Y[:1], d.Y, d.Y[last:])
	areas := make([]float64, len(edges)-1)
	for cell, j := 0, 0; cell < len(areas) && j < len(xs)-1; {
		if lo, hi := max(edges[cell], xs[j]), min(edges[cell+1], xs[j+1]); lo < hi {
			along := ((lo - xs[j]) + (hi - xs[j])) / 2 / (xs[j+1] - xs[j])
			areas[cell] += (hi - lo) * (ys[j] + along*(ys[j+1]-ys[j]))
		}
		if edges[cell+1] < xs[j+1] {
			cell++
		} else {
			j++
		}
	}
	return areas
}

// smooth returns a Gaussian kernel estimate of a cloud's mass in each cell.
// Points outside the window are left out.
func (w window) smooth(cloud otcore.Cloud, bandwidths []float64) []float64 {
	masses, rowLength := make([]float64, w.Len()), otcore.Grid{Axes: w.Axes[1:]}.Len()
	for i := range cloud.Len() {
		point, mass := cloud.Point(i), cloud.Weight(i)
		rows, rowShares := w.split(0, point)
		cells, cellShares := [2]int{}, [2]float64{1}
		if w.Dim() == 2 {
			cells, cellShares = w.split(1, point)
		}
		for a, row := range rows {
			masses[row*rowLength+cells[0]] += mass * rowShares[a] * cellShares[0]
			masses[row*rowLength+cells[1]] += mass * rowShares[a] * cellShares[1]
		}
	}
	for k, edges := range w.edges {
		n := len(edges) - 1
		sigma := bandwidths[k] / (edges[n] - edges[0]) * float64(n)
		masses = blurAxis(masses, n, otcore.Grid{Axes: w.Axes[k+1:]}.Len(), min(max(sigma, 0.5), float64(n)/8))
	}
	return masses
}

// split shares a point between the two nearest nodes of axis k.
func (w window) split(k int, point []float64) (nodes [2]int, shares [2]float64) {
	axis, edges, x := w.Axes[k], w.edges[k], point[w.columns[k]]
	if x < edges[0] || x > edges[len(axis)] {
		return nodes, shares
	}
	near := otcore.Nearest(axis, x)
	far := near + cmp.Compare(x, axis[near])
	if far == near || far < 0 || far == len(axis) {
		return [2]int{near, near}, [2]float64{1}
	}
	share := (x - axis[near]) / (axis[far] - axis[near])
	return [2]int{near, far}, [2]float64{1 - share, share}
}

// blurAxis spreads masses by a Gaussian of sigma cells, along an axis of n cells that lie stride apart.
func blurAxis(masses []float64, n, stride int, sigma float64) []float64 {
	radius := int(math.Ceil(4 * sigma))
	kernel := make([]float64, 2*radius+1)
	for j := range kernel {
		z := float64(j-radius) / sigma
		kernel[j] = math.Exp(-z * z / 2)
	}
	otcore.Normalize(kernel)
	blurred := make([]float64, len(masses))
	for i, mass := range masses {
		if mass == 0 {
			continue
		}
		at := i / stride % n
		for d := max(-radius, -at); d <= min(radius, n-1-at); d++ {
			blurred[i+d*stride] += mass * kernel[d+radius]
		}
	}
	return blurred
}
