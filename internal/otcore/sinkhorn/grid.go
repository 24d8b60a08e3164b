package sinkhorn

import (
	"context"
	"iter"
	"sync"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// gridKernel applies exp(−C/ε) on a grid, in logarithms, one axis at a time.
type gridKernel struct {
	axes []*axisKernel
	// costAxis, unless it is −1, weighs each term by that axis's share of C/ε.
	costAxis int
	direct   []directKernel // per axis; nil unless the grid is small
}

func newGridKernel(grid otcore.Grid, epsilon float64) gridKernel {
	kernel := gridKernel{costAxis: -1}
	for _, axis := range grid.Axes {
		kernel.axes = append(kernel.axes, newAxisKernel(axis, epsilon))
	}
	kernel.direct = newDirectKernels(grid, kernel.axes)
	return kernel
}

// kernelMemory returns the bytes that a grid's kernel may take.
func kernelMemory(grid otcore.Grid) int64 {
	var values int64
	for _, axis := range grid.Axes {
		n := int64(len(axis))
		values += 4 * simd.Lanes * n * int64(parallel.Width())
		if !isRegular(axis) {
			values += n * n
		}
	}
	return 8 * values
}

// box is a span of each axis of a grid.
type box []span

func wholeBox(grid otcore.Grid) box {
	whole := make(box, grid.Dim())
	for k, axis := range grid.Axes {
		whole[k].hi = len(axis)
	}
	return whole
}

func (b box) len() int {
	n := 1
	for _, s := range b {
		n *= s.len()
	}
	return n
}

// field holds logarithms on a box of the grid, for one measure after another.
type field struct {
	box    box
	values []float64
}

// workspace is the memory that one application of a kernel needs.
type workspace struct {
	between [2][]float64 // results of the passes before the last
	pass    axisPass
	a, b    []float64 // for the caller's fields
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// apply sets dst to log(K·exp(src)). It may overwrite src.
func (k gridKernel) apply(ctx context.Context, w *workspace, dst, src field) error {
	if k.isDirect(dst.box, src.box) {
		k.applyDirectly(w, dst, src)
		return nil
	}
	for axis, lines := range w.passes(dst, src) {
		w.pass.reset(k.axes[axis], dst.box[axis], src.box[axis], axis == k.costAxis)
		if err := lines.run(ctx, &w.pass); err != nil {
			return err
		}
	}
	return nil
}

// passes yields each axis in turn, with the lines along it that lead from src to dst.
func (w *workspace) passes(dst, src field) iter.Seq2[int, lineSet] {
	return func(yield func(int, lineSet) bool) {
		dim, lines := len(src.box), lineSet{dst: src.values}
		// The last axis needs transposing, so it goes at the end that has fewer lines.
		lastFirst := len(src.values) < len(dst.values)
		for turn := range dim {
			axis, later := turn, src.box
			if lastFirst {
				axis, later = dim-1-turn, dst.box
			}
			lines = lineSet{dst: dst.values, src: lines.dst, inner: later[axis+1:].len()}
			lines.outer = len(lines.src) / (src.box[axis].len() * lines.inner)
			if turn < dim-1 {
				w.between[turn%2] = resize(w.between[turn%2], lines.outer*dst.box[axis].len()*lines.inner)
				lines.dst = w.between[turn%2]
			}
			if !yield(axis, lines) {
				return
			}
		}
	}
}

// lineSet is the lines along the middle axis of arrays shaped (outer, nodes, inner).
type lineSet struct {
	dst, src     []float64
	outer, inner int
}

func (s lineSet) run(ctx context.Context, pass *axisPass) error {
	const valuesPerTask = 1 << 13
	tiles := s.outer * tilesOf(s.inner)
	if s.inner == 1 {
		tiles = tilesOf(s.outer)
	}
	tilesPerTask := 1 + valuesPerTask/(len(pass.in)+len(pass.out))
	if tiles <= 2*tilesPerTask {
		s.runTiles(pass, 0, tiles)
		return nil
	}
	return parallel.Blocks(ctx, tiles, tilesPerTask, func(worker, lo, hi int) error {
		if worker == 0 {
			s.runTiles(pass, lo, hi)
			return nil
		}
		w := workspaces.Get().(*workspace)
		defer workspaces.Put(w)
		w.pass.reset(pass.axisKernel, pass.to, pass.from, pass.byCost)
		s.runTiles(&w.pass, lo, hi)
		return nil
	})
}

func tilesOf(lines int) int { return (lines + simd.Lanes - 1) / simd.Lanes }

func (s lineSet) runTiles(pass *axisPass, lo, hi int) {
	from, to := pass.from.len(), pass.to.len()
	for tile := lo; tile < hi; tile++ {
		if s.inner == 1 {
			first, lanes := tileLines(tile, s.outer)
			pass.in.Load(s.src[first*from:], 1, from, lanes)
			pass.run()
			pass.out.Store(s.dst[first*to:], 1, to, lanes)
			continue
		}
		slab := tile / tilesOf(s.inner)
		first, lanes := tileLines(tile%tilesOf(s.inner), s.inner)
		pass.in.Load(s.src[slab*from*s.inner+first:], s.inner, 1, lanes)
		pass.run()
		pass.out.Store(s.dst[slab*to*s.inner+first:], s.inner, 1, lanes)
	}
}

func tileLines(tile, lines int) (first, lanes int) {
	return tile * simd.Lanes, min(simd.Lanes, lines-tile*simd.Lanes)
}
