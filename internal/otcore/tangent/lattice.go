package tangent

import (
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

// blocks cuts a grid into blocks of factor nodes a side.
type blocks struct {
	grid    otcore.Grid
	lattice otcore.Grid // the blocks' centres
	factor  int
}

func newBlocks(grid otcore.Grid, factor int) blocks {
	b := blocks{grid: grid, factor: factor}
	for _, nodes := range grid.Axes {
		var centres []float64
		for block := range slices.Chunk(nodes, factor) {
			centres = append(centres, block[0]+(block[len(block)-1]-block[0])/2)
		}
		b.lattice.Axes = append(b.lattice.Axes, centres)
	}
	return b
}

// of returns the block that holds a node.
func (b blocks) of(node int) int {
	block, stride := 0, 1
	for k, nodes := range slices.Backward(b.grid.Axes) {
		block += node % len(nodes) / b.factor * stride
		node, stride = node/len(nodes), stride*len(b.lattice.Axes[k])
	}
	return block
}

// pool returns the mass in each block.
func (b blocks) pool(masses []float64) []float64 {
	if b.factor == 1 {
		return masses
	}
	pooled := make([]float64, b.lattice.Len())
	for node, mass := range masses {
		if mass > 0 {
			pooled[b.of(node)] += mass
		}
	}
	return pooled
}

// centroids returns the centre of mass of each block that has any.
func (b blocks) centroids(masses []float64) otcore.Cloud {
	dim := b.grid.Dim()
	cloud := otcore.Cloud{Dim: dim}
	atomOf, at := make([]int, b.lattice.Len()), make([]float64, dim) // atoms count from 1
	for node, mass := range masses {
		if mass == 0 {
			continue
		}
		b.grid.Node(at, node)
		atom := &atomOf[b.of(node)]
		if *atom == 0 {
			cloud.Coords, cloud.Weights = append(cloud.Coords, at...), append(cloud.Weights, 0)
			*atom = cloud.Len()
		}
		cloud.Weights[*atom-1] += mass
		centroid := cloud.Point(*atom - 1)
		for k, x := range at {
			centroid[k] += mass / cloud.Weights[*atom-1] * (x - centroid[k])
		}
	}
	return cloud
}

// leastFactor returns the side below which no blocks can pool count nodes into limit.
func leastFactor(count, limit, dim int) int {
	return max(1, int(math.Ceil(math.Pow(float64(count)/float64(limit), 1/float64(dim))-1e-9)))
}

// Coarsen returns masses on a grid as at most limit points: the nodes that hold
// mass or, if there are too many, the centroids of the smallest blocks that will do.
func Coarsen(grid otcore.Grid, masses []float64, limit int) otcore.Cloud {
	count := otcore.Occupied(masses)
	if count <= limit {
		return grid.Cloud(masses)
	}
	for factor := leastFactor(count, limit, grid.Dim()); ; factor += 1 + factor/8 {
		if cloud := newBlocks(grid, factor).centroids(masses); cloud.Len() <= limit {
			return cloud
		}
	}
}
