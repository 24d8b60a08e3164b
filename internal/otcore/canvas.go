package otcore

import "sort"

// Canvas draws a moved measure on a grid. Each piece of mass is a box, shared
// among the bins that it overlaps; sending it to its nearest node instead would
// leave holes wherever the move stretches the measure.
type Canvas struct {
	Edges  [][]float64 // of the bins on each axis
	Masses []float64
}

// NewCanvas returns an empty canvas.
func NewCanvas(grid Grid) *Canvas {
	c := &Canvas{Masses: make([]float64, grid.Len())}
	for _, nodes := range grid.Axes {
		c.Edges = append(c.Edges, Edges(nodes))
	}
	return c
}

// Add spreads mass evenly over the box from lo to hi. What lies beyond the grid
// goes to its outer bins.
func (c *Canvas) Add(lo, hi []float64, mass float64) { c.add(0, 0, lo, hi, mass) }

func (c *Canvas) add(axis, index int, lo, hi []float64, mass float64) {
	if axis == len(lo) {
		c.Masses[index] += mass
		return
	}
	upper := c.Edges[axis][1:]
	from, to, last := lo[axis], hi[axis], len(upper)-1
	bin := sort.Search(last, func(j int) bool { return upper[j] > from })
	for ; bin < last && to > upper[bin]; bin++ {
		share := mass * ((upper[bin] - from) / (to - from))
		c.add(axis+1, index*len(upper)+bin, lo, hi, share)
		mass, from = mass-share, upper[bin]
	}
	c.add(axis+1, index*len(upper)+bin, lo, hi, mass)
}
