// Command tile generates the kernels on tiles, whose rows are eight values wide.
package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/wasserstat/wasserstat/internal/otcore/simd/gen/emit"
)

const rowBytes = 64

func main() {
	mulStrip()
	copyRows()
	interleave("interleaveAVX2", true)
	interleave("deinterleaveAVX2", false)
	parabolaMax()
	parabolaAbove()
	parabolaExp()
	parabolaLog()
	logAdd()
	emit.Generate()
}

// fourRows returns the addresses of four rows that lie a stride apart.
func fourRows(first operand.Mem, stride, tripleStride reg.Register) [4]operand.Mem {
	return [4]operand.Mem{first, first.Idx(stride, 1), first.Idx(stride, 2), first.Idx(tripleStride, 1)}
}

func triple(stride reg.Register) reg.Register {
	product := asm.GP64()
	asm.LEAQ(operand.Mem{Base: stride, Index: stride, Scale: 2}, product)
	return product
}

func clone(address operand.Mem) operand.Mem {
	base := asm.GP64()
	asm.MOVQ(address.Base, base)
	return operand.Mem{Base: base}
}

func mulStrip() {
	emit.Function("mulStripAVX2", "func(c []float64, cStride int, a []float64, aStride int, b []float64, bStride, m, k int)")
	emit.BothWidths(func() {
		c, a := emit.Slice("c"), emit.Slice("a")
		cStride, aStride, bStride := emit.Stride("cStride"), emit.Stride("aStride"), emit.Stride("bStride")
		aTriple := triple(aStride)
		// Eight sums at a time keep both multipliers busy.
		steps := []int{8, 4, 2, 1}[emit.PerRow()-1:]
		emit.Loop(emit.Int("m"), steps, func(rows int) {
			n := emit.PerRow()
			sums, b, columns := emit.Zeros(n*rows), emit.Slice("b"), []operand.Mem{clone(a)}
			if rows > 4 {
				columns = append(columns, operand.Mem{Base: asm.GP64()})
				asm.LEAQ(a.Idx(aStride, 4), columns[1].Base)
			}
			emit.Loop(emit.Int("k"), []int{2, 1}, func(step int) {
				for j := range step {
					y := emit.Load(b, n)
					for i := range rows {
						x := emit.BroadcastFrom(fourRows(columns[i/4], aStride, aTriple)[i%4].Offset(8 * j))
						for part, v := range y {
							asm.VFMADD231PD(x, v, sums[n*i+part])
						}
					}
					asm.ADDQ(bStride, b.Base)
				}
				emit.Advance(8*step, columns...)
			})
			for i := range rows {
				emit.Store(sums[n*i:n*i+n], c)
				asm.ADDQ(cStride, c.Base)
				asm.ADDQ(aStride, a.Base)
			}
		})
	})
}

func copyRows() {
	emit.Function("copyRowsAVX2", "func(dst []float64, dstStride int, src []float64, srcStride, rows int)")
	dst, src, dstStride, srcStride := emit.Slice("dst"), emit.Slice("src"), emit.Stride("dstStride"), emit.Stride("srcStride")
	emit.Loop(emit.Int("rows"), []int{1}, func(int) {
		emit.Store(emit.Load(src, 2), dst)
		asm.ADDQ(srcStride, src.Base)
		asm.ADDQ(dstStride, dst.Base)
	})
	emit.Return()
}

// interleave transposes between eight lines and a tile, four rows at a time.
func interleave(name string, toTile bool) {
	emit.Function(name, "func(tile, lines []float64, stride int)")
	tile, lower, stride := emit.Slice("tile"), emit.Slice("lines"), emit.Stride("stride")
	upper, tripleStride := operand.Mem{Base: asm.GP64()}, triple(stride)
	asm.LEAQ(lower.Idx(stride, 4), upper.Base)
	emit.Loop(emit.Len("tile"), []int{32}, func(int) {
		for half, lines := range []operand.Mem{lower, upper} {
			from, to := fourRows(lines, stride, tripleStride), [4]operand.Mem{}
			for j := range to {
				to[j] = tile.Offset(j*rowBytes + 32*half)
			}
			if !toTile {
				from, to = to, from
			}
			transpose(to, from)
		}
		emit.Advance(4*rowBytes, tile)
		emit.Advance(32, lower, upper)
	})
	emit.Return()
}

func transpose(to, from [4]operand.Mem) {
	for half := range 2 {
		pairs, column := emit.Vectors(2), asm.YMM()
		for i, pair := range pairs {
			asm.VMOVUPD(from[i].Offset(16*half), pair.AsX())
			asm.VINSERTF128(operand.U8(1), from[i+2].Offset(16*half), pair, pair)
		}
		asm.VUNPCKLPD(pairs[1], pairs[0], column)
		asm.VMOVUPD(column, to[2*half])
		asm.VUNPCKHPD(pairs[1], pairs[0], column)
		asm.VMOVUPD(column, to[2*half+1])
	}
}

func logAdd() {
	emit.Function("logAddAVX2", "func(dst, src []float64)")
	emit.BothWidths(func() {
		dst, src := emit.Slice("dst"), emit.Slice("src")
		emit.Loop(emit.Len("src"), emit.Steps(4), func(step int) {
			gaps := emit.Load(src, step/emit.Width)
			for i, gap := range gaps {
				larger, at := emit.Vector(), emit.At(dst, i)
				asm.VMAXPD(at, gap, larger)
				asm.VMINPD(at, gap, gap)
				asm.VSUBPD(larger, gap, gap)
				asm.VMOVUPD(larger, at)
			}
			emit.Exp(gaps)
			for _, v := range gaps {
				asm.VADDPD(emit.Float(1), v, v)
			}
			emit.Log(gaps)
			for i, v := range gaps {
				asm.VADDPD(emit.At(dst, i), v, v)
			}
			emit.Store(gaps, dst)
			emit.Advance(8*step, dst, src)
		})
	})
}
