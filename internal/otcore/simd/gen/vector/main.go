// Command vector generates the kernels on plain slices, whose lengths are multiples of 8.
package main

import (
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/wasserstat/wasserstat/internal/otcore/simd/gen/emit"
)

func main() {
	reduction("dotAVX2", 0, asm.VADDPD, func(x reg.VecVirtual, y operand.Mem, sum reg.VecVirtual) {
		asm.VFMADD231PD(y, x, sum)
	})
	reduction("distance2AVX2", 0, asm.VADDPD, func(x reg.VecVirtual, y operand.Mem, sum reg.VecVirtual) {
		asm.VSUBPD(y, x, x)
		asm.VFMADD231PD(x, x, sum)
	})
	reduction("maxAVX2", math.Inf(-1), asm.VMAXPD, func(x reg.VecVirtual, _ operand.Mem, top reg.VecVirtual) {
		asm.VMAXPD(x, top, top)
	})
	axpy()
	binary("subAVX2", asm.VSUBPD)
	binary("mulAVX2", asm.VMULPD)
	unary("expAVX2", func(x []reg.VecVirtual) {
		shift(x)
		for _, v := range x {
			asm.VMINPD(emit.Float(709), v, v)
		}
		emit.Exp(x)
	})
	unary("logAVX2", func(x []reg.VecVirtual) {
		emit.Log(x)
		shift(x)
	})
	emit.Generate()
}

func reduction(name string, start float64, join func(...operand.Op), add func(x reg.VecVirtual, y operand.Mem, sum reg.VecVirtual)) {
	emit.Function(name, "func(x, y []float64) float64")
	x, y, sums := emit.Slice("x"), emit.Slice("y"), emit.Vectors(4)
	for _, sum := range sums {
		asm.VMOVUPD(emit.Float(start), sum)
	}
	emit.Loop(emit.Len("x"), emit.Steps(4), func(step int) {
		for i, v := range emit.Load(x, step/4) {
			add(v, y.Offset(32*i), sums[i])
		}
		emit.Advance(8*step, x, y)
	})
	join(sums[1], sums[0], sums[0])
	join(sums[3], sums[2], sums[2])
	join(sums[2], sums[0], sums[0])
	total, upper := sums[0].AsX(), asm.XMM()
	asm.VEXTRACTF128(operand.U8(1), sums[0], upper)
	join(upper, total, total)
	asm.VUNPCKHPD(total, total, upper)
	join(upper, total, total)
	asm.VZEROUPPER()
	asm.Store(total, asm.ReturnIndex(0))
	asm.RET()
}

func axpy() {
	emit.Function("axpyAVX2", "func(a float64, x, y []float64)")
	emit.BothWidths(func() {
		a, x, y := emit.Broadcast("a"), emit.Slice("x"), emit.Slice("y")
		emit.Loop(emit.Len("x"), emit.Steps(4), func(step int) {
			sums := emit.Load(y, step/emit.Width)
			for i, sum := range sums {
				asm.VFMADD231PD(emit.At(x, i), a, sum)
			}
			emit.Store(sums, y)
			emit.Advance(8*step, x, y)
		})
	})
}

func binary(name string, instruction func(...operand.Op)) {
	emit.Function(name, "func(dst, x, y []float64)")
	emit.BothWidths(func() {
		dst, x, y := emit.Slice("dst"), emit.Slice("x"), emit.Slice("y")
		emit.Loop(emit.Len("x"), emit.Steps(4), func(step int) {
			values := emit.Load(x, step/emit.Width)
			for i, v := range values {
				instruction(emit.At(y, i), v, v)
			}
			emit.Store(values, dst)
			emit.Advance(8*step, dst, x, y)
		})
	})
}

func unary(name string, apply func([]reg.VecVirtual)) {
	emit.Function(name, "func(dst, src []float64, shift float64)")
	emit.BothWidths(func() {
		dst, src := emit.Slice("dst"), emit.Slice("src")
		emit.Loop(emit.Len("src"), emit.Steps(4), func(step int) {
			values := emit.Load(src, step/emit.Width)
			apply(values)
			emit.Store(values, dst)
			emit.Advance(8*step, dst, src)
		})
	})
}

func shift(x []reg.VecVirtual) {
	by := emit.Broadcast("shift")
	for _, v := range x {
		asm.VADDPD(by, v, v)
	}
}
