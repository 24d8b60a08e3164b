package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/wasserstat/wasserstat/internal/otcore/simd/gen/emit"
)

// lower subtracts (node − center)² from each row, taking the nodes in turn.
func lower(rows []reg.VecVirtual, nodes operand.Mem, center reg.VecVirtual) {
	n := emit.PerRow()
	for j := range len(rows) / n {
		offset := emit.BroadcastFrom(nodes.Offset(8 * j))
		asm.VSUBPD(center, offset, offset)
		for _, v := range rows[n*j : n*j+n] {
			asm.VFNMADD231PD(offset, offset, v)
		}
	}
}

func parabolaMax() {
	emit.Function("parabolaMaxAVX2", "func(tile, nodes []float64, center float64, top *[8]float64)")
	tile, nodes, center, top := emit.Slice("tile"), emit.Slice("nodes"), emit.Broadcast("center"), emit.Pointer("top")
	tops := append(emit.Load(top, 2), emit.Load(top, 2)...)
	emit.Loop(emit.Len("nodes"), []int{2, 1}, func(step int) {
		rows := emit.Load(tile, 2*step)
		lower(rows, nodes, center)
		for i, v := range rows {
			asm.VMAXPD(v, tops[i], tops[i])
		}
		emit.Advance(step*rowBytes, tile)
		emit.Advance(step*8, nodes)
	})
	asm.VMAXPD(tops[2], tops[0], tops[0])
	asm.VMAXPD(tops[3], tops[1], tops[1])
	emit.Store(tops[:2], top)
	emit.Return()
}

func parabolaAbove() {
	emit.Function("parabolaAboveAVX2", "func(tile, nodes []float64, center float64, floor *[8]float64) (lo, hi int)")
	tile, nodes, center := emit.Slice("tile"), emit.Slice("nodes"), emit.Broadcast("center")
	floor, lo, hi := emit.Load(emit.Pointer("floor"), 2), asm.GP64(), emit.Len("nodes")
	asm.XORQ(lo, lo)
	// skip moves one end inward until the row at index+offset is above the floor.
	skip := func(index reg.Register, offset int, move func(operand.Op)) {
		loop, done := emit.Label("loop"), emit.Label("done")
		asm.Label(loop)
		asm.CMPQ(lo, hi)
		asm.JGE(operand.LabelRef(done))
		at := asm.GP64()
		asm.IMUL3Q(operand.U8(rowBytes), index, at)
		row := emit.Load(tile.Idx(at, 1).Offset(offset*rowBytes), 2)
		lower(row, nodes.Idx(index, 8).Offset(offset*8), center)
		for i, v := range row {
			asm.VCMPPD(operand.U8(emit.Greater), floor[i], v, v)
		}
		asm.VORPD(row[0], row[1], row[0])
		asm.VTESTPD(row[0], row[0])
		asm.JNE(operand.LabelRef(done))
		move(index)
		asm.JMP(operand.LabelRef(loop))
		asm.Label(done)
	}
	skip(lo, 0, asm.INCQ)
	skip(hi, -1, asm.DECQ)
	asm.Store(lo, asm.Return("lo"))
	asm.Store(hi, asm.Return("hi"))
	emit.Return()
}

func parabolaExp() {
	parabolaMap("parabolaExpAVX2", func(rows []reg.VecVirtual, lanes operand.Mem, lower func()) {
		lower()
		for i, v := range rows {
			asm.VSUBPD(emit.At(lanes, i%emit.PerRow()), v, v)
		}
		emit.Exp(rows)
	})
}

func parabolaLog() {
	parabolaMap("parabolaLogAVX2", func(rows []reg.VecVirtual, lanes operand.Mem, lower func()) {
		emit.Log(rows)
		lower()
		for i, v := range rows {
			asm.VADDPD(emit.At(lanes, i%emit.PerRow()), v, v)
		}
	})
}

func parabolaMap(name string, apply func(rows []reg.VecVirtual, lanes operand.Mem, lower func())) {
	emit.Function(name, "func(dst, src, nodes []float64, center float64, lanes *[8]float64)")
	emit.BothWidths(func() {
		dst, src, nodes, lanes := emit.Slice("dst"), emit.Slice("src"), emit.Slice("nodes"), emit.Pointer("lanes")
		emit.Loop(emit.Len("nodes"), []int{4 / emit.PerRow(), 1}, func(step int) {
			rows := emit.Load(src, emit.PerRow()*step)
			apply(rows, lanes, func() { lower(rows, nodes, emit.Broadcast("center")) })
			emit.Store(rows, dst)
			emit.Advance(step*rowBytes, dst, src)
			emit.Advance(step*8, nodes)
		})
	})
}
