package otcore

import "slices"

// Grid is the product of one strictly increasing list of nodes per axis.
// Values on a grid are flat, with the last axis fastest.
type Grid struct {
	Axes [][]float64
}

// RegularGrid returns size[k] equally spaced nodes from lo[k] to hi[k],
// inclusive, on each axis k. An axis of one node has it in the middle.
func RegularGrid(size []int, lo, hi []float64) Grid {
	axes := make([][]float64, len(size))
	for k, n := range size {
		if n == 1 {
			axes[k] = []float64{lo[k] + (hi[k]-lo[k])/2}
			continue
		}
		axes[k] = make([]float64, n)
		step := (hi[k] - lo[k]) / float64(n-1)
		for j := range n {
			axes[k][j] = lo[k] + float64(j)*step
		}
		axes[k][n-1] = hi[k]
	}
	return Grid{Axes: axes}
}

// Dim returns the number of axes.
func (g Grid) Dim() int { return len(g.Axes) }

// Shape returns the number of nodes on each axis.
func (g Grid) Shape() []int {
	shape := make([]int, len(g.Axes))
	for k, axis := range g.Axes {
		shape[k] = len(axis)
	}
	return shape
}

// Len returns the number of nodes.
func (g Grid) Len() int {
	n := 1
	for _, axis := range g.Axes {
		n *= len(axis)
	}
	return n
}

// Node writes the coordinates of the node at a flat index to dst.
func (g Grid) Node(dst []float64, index int) {
	for k, axis := range slices.Backward(g.Axes) {
		dst[k] = axis[index%len(axis)]
		index /= len(axis)
	}
}

// MaxStep returns the widest gap between neighbouring nodes on any axis,
// or 1 for a grid of a single node.
func (g Grid) MaxStep() float64 {
	var step float64
	for _, axis := range g.Axes {
		for j := 1; j < len(axis); j++ {
			step = max(step, axis[j]-axis[j-1])
		}
	}
	if step == 0 {
		return 1
	}
	return step
}

// Cloud returns the nodes that hold mass, as weighted points.
func (g Grid) Cloud(masses []float64) Cloud {
	cloud := Cloud{Dim: g.Dim()}
	node := make([]float64, g.Dim())
	for index, mass := range masses {
		if mass > 0 {
			g.Node(node, index)
			cloud.Coords = append(cloud.Coords, node...)
			cloud.Weights = append(cloud.Weights, mass)
		}
	}
	return cloud
}

// Bin moves each point's mass to its nearest node.
func (g Grid) Bin(c Cloud) []float64 {
	masses := make([]float64, g.Len())
	for i := range c.Len() {
		index := 0
		for k, x := range c.Point(i) {
			index = index*len(g.Axes[k]) + Nearest(g.Axes[k], x)
		}
		if c.Weights == nil {
			masses[index]++
		} else {
			masses[index] += c.Weights[i]
		}
	}
	Normalize(masses)
	return masses
}

// Nearest returns the index of the node closest to x; a tie goes to the upper one.
func Nearest(nodes []float64, x float64) int {
	last := len(nodes) - 1
	if x <= nodes[0] {
		return 0
	}
	if x >= nodes[last] {
		return last
	}
	// On equally spaced nodes this guess is right, and saves the search.
	below := min(int((x-nodes[0])/(nodes[last]-nodes[0])*float64(last)), last-1)
	if x < nodes[below] || x > nodes[below+1] {
		above, _ := slices.BinarySearch(nodes, x)
		below = above - 1
	}
	if x-nodes[below] < nodes[below+1]-x {
		return below
	}
	return below + 1
}

// Edges returns the boundaries of the bins around the nodes: midway between
// neighbours, and as far again at each end. A lone node gets a bin of width 1.
func Edges(nodes []float64) []float64 {
	n := len(nodes)
	if n == 1 {
		return []float64{nodes[0] - 0.5, nodes[0] + 0.5}
	}
	edges := make([]float64, n+1)
	for j := 1; j < n; j++ {
		edges[j] = nodes[j-1] + (nodes[j]-nodes[j-1])/2
	}
	edges[0] = nodes[0] - (edges[1] - nodes[0])
	edges[n] = nodes[n-1] + (nodes[n-1] - edges[n-1])
	return edges
}

// Diameter2 returns the squared distance between opposite corners.
func (g Grid) Diameter2() float64 {
	var sum float64
	for _, axis := range g.Axes {
		width := axis[len(axis)-1] - axis[0]
		sum += width * width
	}
	return sum
}
