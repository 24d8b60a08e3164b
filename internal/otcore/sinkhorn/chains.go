package sinkhorn

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// chains models a barycenter's dual along one axis. For a smooth change φ of
// one input's potential, the dual's curvature is
//
//	Σₓ r(x)·Var(φ | x) ≈ (ε/2)·∫ φ′(y)²·ρ(y) dy,
//
// where ρ(y) is the barycenter's density at the quantile level of y. That is a
// chain of resistors between the input's occupied nodes, which two running sums
// invert. What all inputs do together moves r instead, and Sinkhorn's step already
// mends it; so the mean rise of φ over each band of r, √ε wide, is held at zero.
type chains struct {
	stride  int     // of the axis in the grid
	share   float64 // of the model's step that is taken
	offsets []int   // where each member's chain starts, and where the last ends
	links   []int32 // per unknown, its place in its member's chain

	// Per place in a chain.
	nodes      []int32
	masses     []float64 // of the marginal, times the member's weight
	resistance []float64 // up to the next place
	band       []int32
	values     []float64 // the current to the next place, and then φ

	// Per node of the axis, for the barycenter.
	positions, levels, density []float64
	bands                      []int32

	// Per band.
	resistances, common []float64
	sums                [][]float64 // for each task
}

func newChains(p *barycenterDual, axis, tasks int) *chains {
	size := len(p.Grid.Axes[axis])
	c := &chains{
		stride: p.whole[axis+1:].len(), offsets: []int{0}, links: make([]int32, 0, len(p.masses)),
		levels: make([]float64, size), density: make([]float64, size), bands: make([]int32, size), sums: make([][]float64, tasks),
	}
	most := min(len(p.masses), size*len(p.members))
	c.nodes, c.masses = make([]int32, 0, most), make([]float64, 0, most)
	marginal, place := make([]float64, size), make([]int32, size)
	for m, input := range p.members {
		q := p.input(input)
		c.marginal(marginal, q)
		for node, mass := range marginal {
			if place[node] = int32(len(c.nodes) - c.offsets[m]); mass > 0 {
				c.nodes, c.masses = append(c.nodes, int32(node)), append(c.masses, p.weights[m]*mass)
			}
		}
		c.offsets = append(c.offsets, len(c.nodes))
		c.eachRun(q, func(node int, run []float64) {
			for _, mass := range run {
				if mass > 0 {
					c.links = append(c.links, place[node])
				}
			}
		})
	}
	c.resistance, c.band, c.values = make([]float64, len(c.nodes)), make([]int32, len(c.nodes)), make([]float64, len(c.nodes))
	return c
}

// eachRun visits masses on the grid in order, a run at one node of the axis at a time.
func (c *chains) eachRun(masses []float64, visit func(node int, run []float64)) {
	for at := 0; at < len(masses); {
		for node := range c.levels {
			visit(node, masses[at:at+c.stride])
			at += c.stride
		}
	}
}

func (c *chains) marginal(dst, masses []float64) {
	clear(dst)
	c.eachRun(masses, func(node int, run []float64) {
		for _, mass := range run {
			dst[node] += mass
		}
	})
}

// setCenter takes the barycenter, and the axis's nodes in units of √ε.
func (c *chains) setCenter(positions, center []float64, dim int) {
	c.positions = positions
	c.marginal(c.density, center)
	floats.CumSum(c.levels, c.density)
	// Above one dimension the bands miss some of what the inputs do together, and
	// a full step overshoots, the more so the wider the barycenter is.
	if c.share = 1; dim > 1 {
		c.share = min(0.3, 0.55/math.Sqrt(max(stat.PopVariance(positions, c.density), 1)))
	}
	edges, start, band := otcore.Edges(positions), positions[0], int32(0)
	for node, x := range positions {
		if x-start >= 1 {
			band, start = band+1, x
		}
		c.bands[node] = band
		c.density[node] /= edges[node+1] - edges[node]
	}
	for task := range c.sums {
		const cacheLine = 8 // so that no two workers write to one
		c.sums[task] = make([]float64, band+1, band+1+cacheLine)
	}
}

// setResistors sets a member's chain.
func (c *chains) setResistors(task, m int, weight float64) {
	// Rounding would swamp the far tails, and a valley of r would give steps without bound.
	const tail = 1e-9
	valley := 1e-2 / (c.positions[len(c.positions)-1] - c.positions[0])
	node, level := 0, 0.0
	for j := c.offsets[m]; j < c.offsets[m+1]-1; j++ {
		level += c.masses[j] / weight
		for node < len(c.levels)-1 && c.levels[node] < level {
			node++
		}
		if outer := min(level, 1-level); outer > tail {
			gap := c.positions[c.nodes[j+1]] - c.positions[c.nodes[j]]
			conductance := max(c.density[node], valley*outer) / (2 * gap)
			c.band[j], c.resistance[j] = c.bands[node], c.share/max(conductance, c.splitting(node, level))
			c.sums[task][c.band[j]] += weight * c.resistance[j]
		}
	}
}

// splitting returns the conductance that is left when ε is far below the grid's
// step: that of the one node of the barycenter whose mass a level cuts in two.
func (c *chains) splitting(node int, level float64) float64 {
	below, above := level, c.levels[node]-level
	if node > 0 {
		below -= c.levels[node-1]
	}
	if above <= 0 {
		return 0
	}
	return below * above / (below + above)
}

// setCurrents takes a member's step, times its masses, and the step's mean. The
// current through a resistor is what the step asks of the places before it.
func (c *chains) setCurrents(task, m int, links []int32, gradient []float64, mean float64) {
	lo, hi := c.offsets[m], c.offsets[m+1]
	values, masses, resistance, band, sums := c.values[lo:hi], c.masses[lo:hi], c.resistance[lo:hi], c.band[lo:hi], c.sums[task]
	clear(values)
	for j, place := range links {
		values[place] += gradient[j]
	}
	var current float64
	for j, asked := range values {
		current += asked - mean*masses[j]
		values[j] = current
		sums[band[j]] += current * resistance[j]
	}
}

// setCommon finds the current that the members share in each band.
func (c *chains) setCommon() {
	c.common = c.collect(c.common)
	for band, resistance := range c.resistances {
		c.common[band] /= max(resistance, math.SmallestNonzeroFloat64)
	}
}

// addPotential adds φ to a member's direction, and returns its inner product with the step.
func (c *chains) addPotential(m int, weight float64, links []int32, direction []float64) (product float64) {
	lo, hi := c.offsets[m], c.offsets[m+1]
	values, resistance, band, common := c.values[lo:hi], c.resistance[lo:hi], c.band[lo:hi], c.common
	phi, unweighted := 0.0, 1/weight
	for j, current := range values {
		rise := resistance[j] * (common[band[j]] - current*unweighted)
		values[j], phi, product = phi, phi+rise, product-current*rise
	}
	mean := simd.Dot(c.masses[lo:hi], values) * unweighted
	for j, place := range links {
		direction[j] += values[place] - mean
	}
	return product
}

// collect returns the tasks' sums in dst's memory, and clears them.
func (c *chains) collect(dst []float64) []float64 {
	dst = resize(dst, len(c.sums[0]))
	clear(dst)
	for _, sums := range c.sums {
		simd.Axpy(1, sums, dst)
		clear(sums)
	}
	return dst
}
