// Command scaling generates the kernels of Sinkhorn's iteration, and of its sweeps over point clouds.
package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/wasserstat/wasserstat/internal/otcore/simd/gen/emit"
)

const rowBytes = 64

func main() {
	scalingStep()
	crossDots()
	setScores()
	keep()
	expSum()
	addAcross()
	emit.Generate()
}

func scalingStep() {
	emit.Function("scalingStepAVX2", "func(step, x, logQ, masses []float64, sums *[3][8]float64)")
	emit.BothWidths(func() {
		step, x, logQ, masses := emit.Slice("step"), emit.Slice("x"), emit.Slice("logQ"), emit.Slice("masses")
		n := emit.PerRow()
		sums, absolute := emit.Zeros(3*n), emit.Bits(1<<63-1)
		emit.Loop(emit.Len("step"), []int{32, 8}[n-1:], func(count int) {
			ratios := emit.Load(logQ, count/emit.Width)
			for i, v := range ratios {
				asm.VSUBPD(emit.At(x, i), v, v)
				asm.VSUBPD(emit.At(step, i), v, v)
				asm.VMOVUPD(v, emit.At(step, i))
				asm.VXORPD(emit.Bits(1<<63), v, v)
				asm.VMINPD(emit.Float(709), v, v)
			}
			emit.Exp(ratios)
			for i, v := range ratios {
				mass, unknown := emit.Load(emit.At(masses, i), 1)[0], emit.Load(emit.At(x, i), 1)[0]
				asm.VFMADD231PD(unknown, mass, sums[i%n])
				asm.VSUBPD(emit.Float(1), v, v)
				asm.VANDPD(absolute, v, v)
				asm.VFMADD231PD(v, mass, sums[n+i%n])
				asm.VANDPD(absolute, unknown, unknown)
				asm.VFMADD231PD(unknown, mass, sums[2*n+i%n])
			}
			emit.Advance(8*count, step, x, logQ, masses)
		})
		emit.Store(sums, emit.Pointer("sums"))
	})
}

func crossDots() {
	emit.Function("crossDotsAVX2", "func(weights, a, b, x, y []float64, sums *[5][8]float64)")
	emit.BothWidths(func() {
		weights, a, b, x, y := emit.Slice("weights"), emit.Slice("a"), emit.Slice("b"), emit.Slice("x"), emit.Slice("y")
		n := emit.PerRow()
		sums := emit.Zeros(5 * n)
		emit.Loop(emit.Len("weights"), []int{8}, func(int) {
			for part := range n {
				load := func(from operand.Mem) reg.VecVirtual { return emit.Load(emit.At(from, part), 1)[0] }
				va, vb, vx, wx, wy := load(a), load(b), load(x), emit.Vector(), load(weights)
				asm.VMULPD(vx, wy, wx)
				asm.VMULPD(emit.At(y, part), wy, wy)
				for i, factors := range [][2]reg.VecVirtual{{va, wx}, {vb, wx}, {va, wy}, {vb, wy}, {vx, wx}} {
					asm.VFMADD231PD(factors[0], factors[1], sums[n*i+part])
				}
			}
			emit.Advance(rowBytes, weights, a, b, x, y)
		})
		emit.Store(sums, emit.Pointer("sums"))
	})
}

// indexAt returns the r-th of the 32-bit indices at an address.
func indexAt(index operand.Mem, r int) reg.GPVirtual {
	j := asm.GP64()
	asm.MOVLQSX(index.Offset(4*r), j)
	return j
}

func setScores() {
	emit.Function("setScoresAVX2", "func(tile, points, targets, bonus []float64, index []int32, top *[8]float64)")
	emit.BothWidths(func() {
		n := emit.PerRow()
		tile, index, tops := emit.Slice("tile"), emit.Slice("index"), emit.Load(emit.Pointer("top"), n)
		dim := emit.Len("points")
		asm.SHRQ(operand.U8(3), dim)
		emit.Loop(emit.Len("index"), []int{4, 1}, func(rows int) {
			var scores []reg.VecVirtual
			bonus, targets, at := emit.Slice("bonus"), emit.Slice("targets"), make([]reg.GPVirtual, rows)
			for r := range at {
				at[r] = indexAt(index, r)
				for range n {
					scores = append(scores, emit.BroadcastFrom(bonus.Idx(at[r], 8)))
				}
				asm.IMULQ(dim, at[r])
			}
			points, left := emit.Slice("points"), asm.GP64()
			asm.MOVQ(dim, left)
			emit.Loop(left, []int{1}, func(int) {
				x := emit.Load(points, n)
				for r := range at {
					y, gap := emit.BroadcastFrom(targets.Idx(at[r], 8)), emit.Vector()
					for half := range x {
						asm.VSUBPD(y, x[half], gap)
						asm.VFNMADD231PD(gap, gap, scores[n*r+half])
					}
				}
				emit.Advance(rowBytes, points)
				emit.Advance(8, targets)
			})
			emit.Store(scores, tile)
			for i, v := range scores {
				asm.VMAXPD(v, tops[i%emit.PerRow()], tops[i%emit.PerRow()])
			}
			emit.Advance(rows*rowBytes, tile)
			emit.Advance(rows*4, index)
		})
		emit.Store(tops, emit.Pointer("top"))
	})
}

// keep writes every row and advances only past the kept ones, so that it has no branch to mispredict.
func keep() {
	emit.Function("keepAVX2", "func(tile []float64, floor *[8]float64, index []int32) int")
	from, to, fromIndex, toIndex := emit.Slice("tile"), emit.Slice("tile"), emit.Slice("index"), emit.Slice("index")
	floor, kept := emit.Load(emit.Pointer("floor"), 2), asm.GP64()
	asm.XORQ(kept, kept)
	emit.Loop(emit.Len("index"), []int{1}, func(int) {
		row, j, hit := emit.Load(from, 2), indexAt(fromIndex, 0), asm.GP64()
		emit.Store(row, to)
		asm.MOVL(j.As32(), toIndex.Idx(kept, 4))
		for i, v := range row {
			asm.VCMPPD(operand.U8(emit.GreaterOrEqual), floor[i], v, v)
		}
		asm.VORPD(row[0], row[1], row[0])
		asm.XORQ(hit, hit)
		asm.VTESTPD(row[0], row[0])
		asm.SETNE(hit.As8())
		asm.ADDQ(hit, kept)
		asm.SHLQ(operand.U8(6), hit)
		asm.ADDQ(hit, to.Base)
		emit.Advance(rowBytes, from)
		emit.Advance(4, fromIndex)
	})
	asm.Store(kept, asm.ReturnIndex(0))
	emit.Return()
}

func expSum() {
	emit.Function("expSumAVX2", "func(tile []float64, top, sums *[8]float64)")
	emit.BothWidths(func() {
		tile, top, sums := emit.Slice("tile"), emit.Pointer("top"), emit.Zeros(emit.PerRow())
		emit.Loop(emit.Len("tile"), emit.Steps(4), func(count int) {
			rows := emit.Load(tile, count/emit.Width)
			for i, v := range rows {
				asm.VSUBPD(emit.At(top, i%emit.PerRow()), v, v)
			}
			emit.Exp(rows)
			emit.Store(rows, tile)
			for i, v := range rows {
				asm.VADDPD(v, sums[i%emit.PerRow()], sums[i%emit.PerRow()])
			}
			emit.Advance(8*count, tile)
		})
		emit.Store(sums, emit.Pointer("sums"))
	})
}

func addAcross() {
	emit.Function("addAcrossAVX2", "func(tile, dst []float64, scale *[8]float64, index []int32)")
	tile, dst, index, scale := emit.Slice("tile"), emit.Slice("dst"), emit.Slice("index"), emit.Load(emit.Pointer("scale"), 2)
	emit.Loop(emit.Len("index"), []int{1}, func(int) {
		products, upper, at := asm.YMM(), asm.XMM(), dst.Idx(indexAt(index, 0), 8)
		asm.VMULPD(tile, scale[0], products)
		asm.VFMADD231PD(tile.Offset(32), scale[1], products)
		sum := products.AsX()
		asm.VEXTRACTF128(operand.U8(1), products, upper)
		asm.VADDPD(upper, sum, sum)
		asm.VUNPCKHPD(sum, sum, upper)
		asm.VADDSD(upper, sum, sum)
		asm.VADDSD(at, sum, sum)
		asm.VMOVSD(sum, at)
		emit.Advance(rowBytes, tile)
		emit.Advance(4, index)
	})
	emit.Return()
}
