package simplex

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

// At returns the measure at time t on the geodesic from a to b (McCann): each
// entry of the plan, moved that share of its way.
func (p *Plan) At(a, b otcore.Cloud, t float64) otcore.Cloud {
	moved := otcore.Cloud{Dim: a.Dim, Coords: make([]float64, len(p.Mass)*a.Dim), Weights: p.Mass}
	for k := range p.Mass {
		between(moved.Point(k), a.Point(int(p.From[k])), b.Point(int(p.To[k])), t)
	}
	return moved
}

// between interpolates from the nearer end, so that both ends are met exactly.
func between(dst, x, y []float64, t float64) {
	if t > 0.5 {
		x, y, t = y, x, 1-t
	}
	for d := range dst {
		dst[d] = x[d] + t*(y[d]-x[d])
	}
}

// GridPath is a geodesic between two histograms, drawn on their grid.
//
// Each entry of the plan is a box that moves from a part of one bin to a part of
// another. A bin is divided along each axis in the order of where its mass goes,
// so boxes that start side by side stay side by side, and leave no holes.
// The plan still rounds every move to whole bins, which would show as speckle
// between the ends, so there it is smoothed over neighbouring bins.
type GridPath struct {
	grid       otcore.Grid
	mass       []float64
	start, end boxes
	roughness  float64 // from 0, if all mass makes the same move, to 1
}

type boxes struct{ lo, hi otcore.Cloud }

// OnGrid returns the geodesic of a plan between clouds that list all of a grid's nodes.
func (p *Plan) OnGrid(grid otcore.Grid) GridPath {
	return GridPath{grid, p.Mass, p.divide(grid, p.From, p.To), p.divide(grid, p.To, p.From), p.roughness(grid)}
}

// At returns the masses at time t. At times 0 and 1 they are the two histograms.
func (g GridPath) At(t float64) []float64 {
	canvas := otcore.NewCanvas(g.grid)
	lo, hi := make([]float64, g.grid.Dim()), make([]float64, g.grid.Dim())
	for k, mass := range g.mass {
		between(lo, g.start.lo.Point(k), g.end.lo.Point(k), t)
		between(hi, g.start.hi.Point(k), g.end.hi.Point(k), t)
		canvas.Add(lo, hi, mass)
	}
	diffuse(canvas.Masses, g.grid, g.roughness*min(t, 1-t, maxDiffusion))
	return canvas.Masses
}

// maxDiffusion damps a chequered pattern 25-fold, and adds a variance of 0.4 squared bins.
const maxDiffusion = 0.2

// diffuse passes a share of each bin's mass to each neighbour, one axis after another.
func diffuse(masses []float64, grid otcore.Grid, share float64) {
	stride := len(masses)
	for _, n := range grid.Shape() {
		stride /= n
		before := slices.Clone(masses)
		for k := range masses {
			if k/stride%n > 0 {
				flux := share * (before[k] - before[k-stride])
				masses[k], masses[k-stride] = masses[k]-flux, masses[k-stride]+flux
			}
		}
	}
}

// roughness returns the variance of the moves in squared bins, up to 1.
func (p *Plan) roughness(grid otcore.Grid) float64 {
	var variance float64
	moves, stride := make([]float64, len(p.Mass)), grid.Len()
	for _, n := range grid.Shape() {
		stride /= n
		for k := range moves {
			moves[k] = float64(int(p.To[k])/stride%n - int(p.From[k])/stride%n)
		}
		variance += stat.Moment(2, moves, p.Mass)
	}
	return min(variance, 1)
}

// divide returns the part of its own bin that each entry takes up.
func (p *Plan) divide(grid otcore.Grid, own, other []int32) boxes {
	dim := grid.Dim()
	parts := boxes{
		otcore.Cloud{Dim: dim, Coords: make([]float64, len(own)*dim)},
		otcore.Cloud{Dim: dim, Coords: make([]float64, len(own)*dim)},
	}
	held, entries := make([]float64, grid.Len()), make([]int, len(own))
	for k, mass := range p.Mass {
		held[own[k]] += mass
		entries[k] = k
	}
	stride := grid.Len()
	for axis, nodes := range grid.Axes {
		stride /= len(nodes)
		along := func(node int32) int { return int(node) / stride % len(nodes) }
		compare := func(k, l int) int {
			return cmp.Or(cmp.Compare(own[k], own[l]), cmp.Compare(along(other[k]), along(other[l])))
		}
		slices.SortStableFunc(entries, compare)
		edges, taken := otcore.Edges(nodes), make([]float64, len(held))
		for rest := entries; len(rest) > 0; {
			// Entries that go equally far along this axis share a slice of the bin.
			bin, n := own[rest[0]], 0
			from := taken[bin] / held[bin]
			for ; n < len(rest) && compare(rest[0], rest[n]) == 0; n++ {
				taken[bin] += p.Mass[rest[n]]
			}
			left, right := edges[along(bin)], edges[along(bin)+1]
			for _, k := range rest[:n] {
				parts.lo.Point(k)[axis] = min(left+from*(right-left), right)
				parts.hi.Point(k)[axis] = min(left+taken[bin]/held[bin]*(right-left), right)
			}
			rest = rest[n:]
		}
	}
	return parts
}
