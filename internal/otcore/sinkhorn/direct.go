package sinkhorn

import (
	"math"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// When no two nodes of the boxes are further apart than maxSpread, in units of
// ε, the whole kernel is one block. It is then applied as plain matrix
// products, with no logarithms between the axes.

// directLift keeps the products of a block's least input and least entry normal.
const directLift = 0x1p980

var logDirectLift = math.Log(directLift)

// directKernel is exp(−(x−y)²) on one axis. The first pass takes the lifted copy.
type directKernel struct{ plain, lifted []float64 }

func newDirectKernels(grid otcore.Grid, axes []*axisKernel) []directKernel {
	// Larger grids gain more from threads and from skipping negligible terms.
	const maxNodes, maxAxisNodes = 1 << 15, 128
	if grid.Dim() == 1 || grid.Len() > maxNodes {
		return nil
	}
	kernels := make([]directKernel, len(axes))
	for k, axis := range axes {
		n := len(axis.nodes)
		if n > maxAxisNodes || axis.nodes[n-1]*axis.nodes[n-1] > 4*maxSpread {
			return nil
		}
		plain, lifted := make([]float64, 0, n*n), make([]float64, n*n)
		for _, x := range axis.nodes {
			for _, y := range axis.nodes {
				plain = append(plain, -(x-y)*(x-y))
			}
		}
		simd.Exp(plain, plain)
		simd.Axpy(directLift, plain, lifted)
		kernels[k] = directKernel{plain, lifted}
	}
	return kernels
}

func (k gridKernel) isDirect(to, from box) bool {
	if k.direct == nil || k.costAxis >= 0 {
		return false
	}
	var furthest float64
	for a, axis := range k.axes {
		gap := max(axis.nodes[to[a].hi-1]-axis.nodes[from[a].lo], axis.nodes[from[a].hi-1]-axis.nodes[to[a].lo])
		furthest += gap * gap
	}
	return furthest <= maxSpread
}

func (k gridKernel) applyDirectly(w *workspace, dst, src field) {
	top := simd.Max(src.values)
	simd.ExpShifted(src.values, src.values, -top)
	first := true
	for axis, lines := range w.passes(dst, src) {
		to, from, n := dst.box[axis], src.box[axis], len(k.axes[axis].nodes)
		matrix := k.direct[axis].plain
		if first {
			matrix, first = k.direct[axis].lifted, false
		}
		if lines.inner == 1 {
			simd.MatMulStrided(lines.dst, lines.src, from.len(), matrix[from.lo*n+to.lo:], n, lines.outer, from.len(), to.len())
			continue
		}
		for slab := range lines.outer {
			simd.MatMulStrided(lines.dst[slab*to.len()*lines.inner:], matrix[to.lo*n+from.lo:], n,
				lines.src[slab*from.len()*lines.inner:], lines.inner, to.len(), from.len(), lines.inner)
		}
	}
	simd.LogShifted(dst.values, dst.values, top-logDirectLift)
}
