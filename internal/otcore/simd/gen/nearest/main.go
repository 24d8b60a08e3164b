// Command nearest generates the kernels that search for weighted nearest neighbours.
package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/wasserstat/wasserstat/internal/otcore/simd/gen/emit"
)

// These mirror the constants of package simd.
const (
	labelMask = 1<<28 - 1
	far       = 1e300
	lessThan  = 1 // a predicate of VCMPPD
)

func main() {
	nearest()
	reach()
	emit.Generate()
}

func nearest() {
	emit.Function("nearestAVX2", "func(best *[8]float64, packs []float64, packsPerBlock int, blocks []uint64, x []float64, offset, limit float64) int")
	packs, words, x := emit.Slice("packs"), emit.Slice("blocks"), emit.Slice("x")
	wordsLeft, dim, perBlock := emit.Len("blocks"), emit.Len("x"), emit.Int("packsPerBlock")
	offset, best := emit.Broadcast("offset"), emit.Vectors(2)
	for _, v := range best {
		asm.VMOVUPD(emit.Float(far), v)
	}
	packBytes, firstBlock, word := asm.GP64(), asm.GP64(), asm.GP64()
	asm.LEAQ(operand.Mem{Base: dim, Disp: 1}, packBytes)
	asm.SHLQ(operand.U8(7), packBytes)
	asm.XORQ(firstBlock, firstBlock)

	emit.Loop(wordsLeft, []int{1}, func(int) {
		asm.MOVQ(words, word)
		asm.TESTQ(word, word)
		asm.JZ(operand.LabelRef("wordDone"))
		asm.Label("block")
		index, left, pack := asm.GP64(), asm.GP64(), operand.Mem{Base: asm.GP64()}
		asm.TZCNTQ(word, index) // without BMI1 it runs as BSF, which agrees on a word that is not zero
		asm.ADDQ(firstBlock, index)
		asm.IMULQ(perBlock, index)
		asm.MOVQ(index, pack.Base)
		asm.IMULQ(packBytes, pack.Base)
		asm.ADDQ(packs.Base, pack.Base)
		label := asm.YMM()
		asm.ADDQ(index, index)
		asm.VMOVQ(index, label.AsX())
		asm.VPBROADCASTQ(label.AsX(), label)
		asm.MOVQ(perBlock, left)
		repeat(left, func() {
			sums := emit.Vectors(4)
			for i, sum := range sums {
				asm.VADDPD(pack.Offset(32*i), offset, sum)
			}
			emit.Advance(128, pack)
			eachCoordinate(x, dim, func(xk reg.VecVirtual) {
				for i, sum := range sums {
					d := asm.YMM()
					asm.VSUBPD(pack.Offset(32*i), xk, d)
					asm.VFMADD231PD(d, d, sum)
				}
				emit.Advance(128, pack)
			})
			for i, sum := range sums {
				asm.VPAND(emit.Bits(^uint64(labelMask)), sum, sum)
				asm.VPOR(label, sum, sum)
				asm.VMINPD(sum, best[i%2], best[i%2])
				if i%2 == 1 {
					asm.VPADDQ(emit.Bits(1), label, label)
				}
			}
		})
		asm.LEAQ(operand.Mem{Base: word, Disp: -1}, left)
		asm.ANDQ(left, word)
		asm.JNZ(operand.LabelRef("block"))
		asm.Label("wordDone")
		asm.ADDQ(operand.U8(64), firstBlock)
		emit.Advance(8, words)
	})
	emit.Store(best, emit.Pointer("best"))
	asm.Store(below(best, emit.Broadcast("limit")).As64(), asm.ReturnIndex(0))
	emit.Return()
}

func reach() {
	emit.Function("reachAVX2", "func(blocks []uint64, bounds, x []float64, limit float64)")
	out, bounds, x := emit.Slice("blocks"), emit.Slice("bounds"), emit.Slice("x")
	end, dim, limit := emit.Len("bounds"), emit.Len("x"), emit.Broadcast("limit")
	asm.LEAQ(bounds.Idx(end, 8), end)

	asm.Label("group")
	sums, gains := emit.Load(bounds, 2), emit.Zeros(2)
	emit.Advance(64, bounds)
	eachCoordinate(x, dim, func(xk reg.VecVirtual) {
		for i := range sums {
			d, t, s := asm.YMM(), asm.YMM(), asm.YMM()
			asm.VSUBPD(bounds.Offset(32*i), xk, d)
			asm.VFMADD231PD(d, d, sums[i])
			asm.VSUBPD(bounds.Offset(64+32*i), xk, t)
			asm.VANDPD(emit.Bits(1<<63-1), t, t)
			asm.VMINPD(bounds.Offset(128+32*i), t, s)
			asm.VFMSUB132PD(emit.Float(2), s, t)
			asm.VFMADD231PD(s, t, gains[i])
		}
		emit.Advance(192, bounds)
	})
	for i := range sums {
		asm.VFNMADD231PD(bounds.Offset(32*i), gains[i], sums[i])
	}
	emit.Advance(64, bounds)
	asm.MOVB(below(sums, limit).As8(), out)
	emit.Advance(1, out)
	asm.CMPQ(bounds.Base, end)
	asm.JB(operand.LabelRef("group"))
	emit.Return()
}

// repeat counts a positive register down to zero.
func repeat(count reg.Register, body func()) {
	loop := emit.Label("repeat")
	asm.Label(loop)
	body()
	asm.DECQ(count)
	asm.JNZ(operand.LabelRef(loop))
}

// eachCoordinate runs body with each of a point's coordinates in every lane.
func eachCoordinate(x operand.Mem, dim reg.Register, body func(xk reg.VecVirtual)) {
	k, loop := asm.GP64(), emit.Label("coordinate")
	asm.XORQ(k, k)
	asm.Label(loop)
	body(emit.BroadcastFrom(x.Idx(k, 8)))
	asm.INCQ(k)
	asm.CMPQ(k, dim)
	asm.JL(operand.LabelRef(loop))
}

// below returns a bit for each lane of two vectors that is below the limit. It overwrites them.
func below(pair []reg.VecVirtual, limit reg.VecVirtual) reg.GPVirtual {
	bits := []reg.GPVirtual{asm.GP64(), asm.GP64()}
	for i, v := range pair {
		asm.VCMPPD(operand.U8(lessThan), limit, v, v)
		asm.VMOVMSKPD(v, bits[i].As32())
	}
	asm.SHLQ(operand.U8(4), bits[1])
	asm.ORQ(bits[1], bits[0])
	return bits[0]
}
