package sinkhorn

import (
	"math"
	"slices"
	"sort"

	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

const (
	// empty is the logarithm of no mass. It is finite so that empty − empty is not NaN.
	empty = -1e300
	// negligible is how far below a sum's largest term, in logarithms, a term is dropped.
	negligible = 32
	// maxSpread bounds the range of the exponents in one block of the kernel.
	// A term that underflows to zero is then negligible for the whole block.
	maxSpread = 660
	// lift scales the blocks so that no product is subnormal, and none overflows.
	lift = 0x1p477
)

// axisKernel applies the Gibbs kernel along one axis, in logarithms:
//
//	out(x) = log Σ_y exp(in(y) − (x−y)²), with nodes in units of √ε.
//
// That would take an exponential per pair of nodes. But for x = X+ξ in a block
// of outputs and y = Y+η in a chunk of inputs,
//
//	−(x−y)² = −(y−X)² + 2ξη − (x−Y)² + (X−Y)²,
//
// so it takes one exponential per input, a product with the small matrix
// exp(2ξη), and one logarithm per output, whatever the range of the values.
type axisKernel struct {
	nodes []float64
	// On equally spaced nodes the matrix is the same for a block and a chunk
	// anywhere. Otherwise they are cut at fixed places, and each pair has its own.
	regular        bool
	blocks, chunks []segment
	matrix         []float64
	stride         int
}

// segment is the nodes from lo up to hi.
type segment struct {
	lo, hi int
	center float64
}

func newAxisKernel(axis []float64, epsilon float64) *axisKernel {
	k := &axisKernel{nodes: make([]float64, len(axis)), regular: isRegular(axis)}
	n, unit := len(axis), math.Sqrt(epsilon)
	span := (axis[n-1] - axis[0]) / unit
	step := span / float64(max(n-1, 1))
	for j, x := range axis {
		if k.nodes[j] = (x - axis[0]) / unit; k.regular {
			k.nodes[j] = float64(j) * step
		}
	}
	// Wider blocks share more exponentials, but need more inputs each.
	const blockWidth, maxBlockNodes, maxChunkNodes = 12, 64, 1024
	k.blocks = cut(k.nodes, blockWidth, maxBlockNodes)
	if span*span <= maxSpread && n <= 2*maxBlockNodes {
		k.blocks = cut(k.nodes, span, n)
	}
	var widest float64
	for _, b := range k.blocks {
		widest = max(widest, k.nodes[b.hi-1]-k.nodes[b.lo])
	}
	k.chunks = cut(k.nodes, maxSpread/widest, maxChunkNodes)
	if k.regular {
		k.blocks, k.chunks = k.blocks[:1], k.chunks[:1]
	}
	k.fillMatrix()
	return k
}

// isRegular reports whether the nodes are equally spaced, but for rounding.
func isRegular(axis []float64) bool {
	first, last := axis[0], axis[len(axis)-1]
	rounding := 1e-15 * max(math.Abs(first), math.Abs(last))
	for j, x := range axis[1:] {
		if math.Abs(first+(last-first)*float64(j+1)/float64(len(axis)-1)-x) > rounding {
			return false
		}
	}
	return true
}

// cut splits nodes into segments of bounded width and count.
func cut(nodes []float64, width float64, count int) []segment {
	var segments []segment
	for lo := 0; lo < len(nodes); {
		hi := lo + 1
		for hi < len(nodes) && hi-lo < count && nodes[hi]-nodes[lo] <= width {
			hi++
		}
		if hi < len(nodes) && hi-lo > 4 {
			hi -= (hi - lo) % 4 // the product takes four rows at a time
		}
		segments = append(segments, segment{lo, hi, (nodes[lo] + nodes[hi-1]) / 2})
		lo = hi
	}
	return segments
}

func (k *axisKernel) fillMatrix() {
	k.stride = k.chunks[len(k.chunks)-1].hi
	k.matrix = make([]float64, k.blocks[len(k.blocks)-1].hi*k.stride)
	for _, block := range k.blocks {
		for i := block.lo; i < block.hi; i++ {
			row := k.matrix[i*k.stride:][:k.stride]
			for _, chunk := range k.chunks {
				for j := chunk.lo; j < chunk.hi; j++ {
					row[j] = 2 * (k.nodes[i] - block.center) * (k.nodes[j] - chunk.center)
				}
			}
			simd.Exp(row, row)
			for j := range row {
				row[j] *= lift
			}
		}
	}
}

// next returns the longest segment that starts at lo and ends by hi, and the
// index of its first node in the matrix.
func (k *axisKernel) next(segments []segment, lo, hi int) (segment, int) {
	if k.regular {
		return segment{lo, min(hi, lo+segments[0].hi), k.nodes[lo] + segments[0].center}, 0
	}
	whole := segments[sort.Search(len(segments), func(s int) bool { return segments[s].hi > lo })]
	return segment{lo, min(hi, whole.hi), whole.center}, lo
}

// span is the nodes of an axis from lo up to hi.
type span struct{ lo, hi int }

func (s span) len() int { return s.hi - s.lo }

// axisPass applies a kernel to tiles, from one span of nodes to another.
type axisPass struct {
	*axisKernel
	to, from span
	byCost   bool // weigh each term by (x−y)²

	in, out, exps, part simd.Tile
	probes              []float64 // where each block starts, and where the last ends
	reach               []span    // the inputs that matter at each probe
	weighted            []float64
}

func (p *axisPass) reset(kernel *axisKernel, to, from span, byCost bool) {
	p.axisKernel, p.to, p.from, p.byCost = kernel, to, from, byCost
	p.in, p.exps = resize(p.in, from.len()*simd.Lanes), resize(p.exps, from.len()*simd.Lanes)
	p.out, p.part = resize(p.out, to.len()*simd.Lanes), resize(p.part, to.len()*simd.Lanes)
	p.probes = p.probes[:0]
	for block := (segment{hi: to.lo}); block.hi < to.hi; {
		block, _ = p.next(p.blocks, block.hi, to.hi)
		p.probes = append(p.probes, p.nodes[block.lo])
	}
	p.probes = append(p.probes, p.nodes[to.hi-1])
	p.reach = resize(p.reach, len(p.probes))
}

func resize[S ~[]E, E any](s S, n int) S { return slices.Grow(s[:0], n)[:n] }

// run fills p.out from p.in.
func (p *axisPass) run() {
	if len(p.probes) == 2 && p.from.len() <= 32 {
		p.reach[0], p.reach[1] = p.from, p.from // the search would cost more than it saves
	} else {
		p.findReach(0, len(p.probes), p.from)
	}
	for b, lo := 0, p.to.lo; lo < p.to.hi; b++ {
		block, row := p.next(p.blocks, lo, p.to.hi)
		p.runBlock(block, row, span{p.reach[b].lo, p.reach[b+1].hi})
		lo = block.hi
	}
}

// findReach finds the inputs that matter at probes lo to hi, given that none
// outside within does. As x grows, later inputs only gain on earlier ones, so
// each probe bounds the search on both sides of it, and every node between two probes.
func (p *axisPass) findReach(lo, hi int, within span) {
	if lo == hi {
		return
	}
	middle, reach := (lo+hi)/2, within
	if within.len() > 0 {
		parabola := simd.Parabola{Nodes: p.nodes[within.lo:within.hi], Center: p.probes[middle]}
		in := p.in.Rows(within.lo-p.from.lo, within.hi-p.from.lo)
		floor := parabola.Max(in)
		for l := range floor {
			floor[l] -= negligible
		}
		first, last := parabola.Above(in, &floor)
		reach = span{within.lo + first, within.lo + last}
	}
	p.reach[middle] = reach
	if reach.len() == 0 {
		within = reach
	}
	p.findReach(lo, middle, span{within.lo, reach.hi})
	p.findReach(middle+1, hi, span{reach.lo, within.hi})
}

func (p *axisPass) runBlock(block segment, row int, inputs span) {
	out := p.out.Rows(block.lo-p.to.lo, block.hi-p.to.lo)
	if inputs.len() <= 0 {
		fill(out, empty)
		return
	}
	for lo, sums := inputs.lo, out; lo < inputs.hi; sums = p.part[:len(out)] {
		chunk, column := p.next(p.chunks, lo, inputs.hi)
		in, exps := p.in.Rows(chunk.lo-p.from.lo, chunk.hi-p.from.lo), p.exps.Rows(0, chunk.hi-chunk.lo)
		towardBlock := simd.Parabola{Nodes: p.nodes[chunk.lo:chunk.hi], Center: block.center}
		shift := towardBlock.Max(in)
		towardBlock.Exp(exps, in, &shift)

		matrix, stride := p.matrix[row*p.stride+column:], p.stride
		if p.byCost {
			matrix, stride = p.timesCost(matrix, block, chunk), exps.Len()
		}
		sums.Product(matrix, stride, exps)

		gap := block.center - chunk.center
		for l := range shift {
			shift[l] += gap*gap - logLift
		}
		simd.Parabola{Nodes: p.nodes[block.lo:block.hi], Center: chunk.center}.Log(sums, sums, &shift)
		if lo > inputs.lo {
			out.LogAdd(sums)
		}
		lo = chunk.hi
	}
}

var logLift = math.Log(lift)

func (p *axisPass) timesCost(matrix []float64, block, chunk segment) []float64 {
	p.weighted = p.weighted[:0]
	for i, x := range p.nodes[block.lo:block.hi] {
		for j, y := range p.nodes[chunk.lo:chunk.hi] {
			p.weighted = append(p.weighted, matrix[i*p.stride+j]*(x-y)*(x-y))
		}
	}
	return p.weighted
}

// fill doubles what it has filled, since copying is vectorised and a plain loop is not.
func fill(values []float64, x float64) {
	const seed = 16
	for i := range values[:min(seed, len(values))] {
		values[i] = x
	}
	for done := seed; done < len(values); done *= 2 {
		copy(values[done:], values[:done])
	}
}
