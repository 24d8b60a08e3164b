// Package emit holds the instruction sequences that several kernels share.
package emit

import (
	"fmt"
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Function starts a kernel whose pointer arguments do not escape.
func Function(name, signature string) {
	asm.TEXT(name, asm.NOSPLIT, signature)
	asm.Pragma("noescape")
}

// Width is the values in a vector of the code being written.
var Width = 4

// BothWidths writes a kernel's body for AVX-512 and for AVX2, and a choice between them.
// The two must add in the same order, so that results do not depend on the processor.
func BothWidths(body func()) {
	narrow, flag := Label("narrow"), operand.Mem{Symbol: operand.Symbol{Name: "·useAVX512"}, Base: reg.StaticBase}
	asm.CMPB(flag, operand.U8(0))
	asm.JE(operand.LabelRef(narrow))
	Width = 8
	body()
	Return()
	asm.Label(narrow)
	Width = 4
	body()
	Return()
}

// Vector returns a new register.
func Vector() reg.VecVirtual {
	if Width == 8 {
		return asm.ZMM()
	}
	return asm.YMM()
}

// PerRow returns the vectors in eight values, which is a row of a tile.
func PerRow() int { return 8 / Width }

// At returns the address of the i-th vector from an address.
func At(from operand.Mem, i int) operand.Mem { return from.Offset(8 * Width * i) }

// Return ends a kernel.
func Return() {
	asm.VZEROUPPER()
	asm.RET()
}

// Generate writes the kernels for the builds that use them.
func Generate() {
	asm.ConstraintExpr("!purego")
	asm.Generate()
}

// Slice returns the address of a slice parameter's first element.
func Slice(name string) operand.Mem {
	return operand.Mem{Base: asm.Load(asm.Param(name).Base(), asm.GP64())}
}

// Pointer returns the address that a pointer parameter holds.
func Pointer(name string) operand.Mem { return operand.Mem{Base: Int(name)} }

// Len returns a slice parameter's length.
func Len(name string) reg.Register { return asm.Load(asm.Param(name).Len(), asm.GP64()) }

// Int returns an integer parameter.
func Int(name string) reg.Register { return asm.Load(asm.Param(name), asm.GP64()) }

// Stride returns a parameter that counts float64 values, in bytes.
func Stride(name string) reg.Register {
	stride := Int(name)
	asm.SHLQ(operand.U8(3), stride)
	return stride
}

// Broadcast returns a float64 parameter in every lane.
func Broadcast(name string) reg.VecVirtual {
	parameter, err := asm.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return BroadcastFrom(parameter.Addr)
}

// BroadcastFrom returns the float64 at an address in every lane.
func BroadcastFrom(at operand.Mem) reg.VecVirtual {
	v := Vector()
	asm.VBROADCASTSD(at, v)
	return v
}

// Load returns n consecutive vectors.
func Load(from operand.Mem, n int) []reg.VecVirtual {
	vectors := Vectors(n)
	for i, v := range vectors {
		asm.VMOVUPD(At(from, i), v)
	}
	return vectors
}

// Store writes consecutive vectors.
func Store(vectors []reg.VecVirtual, to operand.Mem) {
	for i, v := range vectors {
		asm.VMOVUPD(v, At(to, i))
	}
}

// Vectors returns n new registers.
func Vectors(n int) []reg.VecVirtual {
	vectors := make([]reg.VecVirtual, n)
	for i := range vectors {
		vectors[i] = Vector()
	}
	return vectors
}

// Zeros returns n new registers that hold zero.
func Zeros(n int) []reg.VecVirtual {
	vectors := Vectors(n)
	for _, v := range vectors {
		asm.VXORPD(v, v, v)
	}
	return vectors
}

// Advance moves addresses on by a number of bytes.
func Advance(bytes int, addresses ...operand.Mem) {
	for _, address := range addresses {
		asm.ADDQ(operand.U32(bytes), address.Base)
	}
}

var labels int

// Label returns a name that no other label has.
func Label(role string) string {
	labels++
	return fmt.Sprintf("%s%d", role, labels)
}

// Steps returns the steps of a Loop over values: so many vectors at a time, then single rows.
func Steps(vectors int) []int { return []int{vectors * Width, 8} }

// Loop counts a register down to zero, running body for as many steps of each size as fit.
func Loop(count reg.Register, steps []int, body func(step int)) {
	for _, step := range steps {
		loop, done := Label("loop"), Label("done")
		asm.CMPQ(count, operand.U32(step))
		asm.JL(operand.LabelRef(done))
		asm.Label(loop)
		body(step)
		asm.SUBQ(operand.U32(step), count)
		asm.CMPQ(count, operand.U32(step))
		asm.JGE(operand.LabelRef(loop))
		asm.Label(done)
	}
}

var constants = map[uint64]operand.Mem{}

// Bits returns a vector with the same bits in every lane.
func Bits(bits uint64) operand.Op {
	if _, ok := constants[bits]; !ok {
		constants[bits] = asm.GLOBL(fmt.Sprintf("x%016x", bits), asm.RODATA|asm.NOPTR)
		for lane := range 4 {
			asm.DATA(8*lane, operand.U64(bits))
		}
	}
	if Width == 8 {
		return BroadcastFrom(constants[bits]) // the linker would not align a wider constant
	}
	return constants[bits]
}

// Float returns a vector with x in every lane.
func Float(x float64) operand.Op { return Bits(math.Float64bits(x)) }
