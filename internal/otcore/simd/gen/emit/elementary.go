package emit

import (
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These sequences work on several vectors in step, to hide each other's latency.

// Exp replaces x, at most 709, by its exponential, or by 0 below −708.
// With x = k·ln 2 + r, it is 2^k times a Taylor polynomial in |r| ≤ ln 2 / 2.
func Exp(x []reg.VecVirtual) {
	const (
		degree = 11
		// Adding this rounds to an integer and leaves k + 1023 in the low bits.
		rounder = 0x1.8p52 + 1023
		ln2High = 0x1.62e42fefa39efp-1
		ln2Low  = math.Ln2 - ln2High
	)
	scale := Vectors(len(x))
	for i, r := range x {
		k, inRange := Vector(), reg.Register(Vector())
		if Width == 8 {
			inRange = asm.K()
		}
		asm.VCMPPD(operand.U8(GreaterOrEqual), Float(-708), r, inRange)
		asm.VMAXPD(Float(-708), r, r)
		asm.VMOVUPD(Float(rounder), scale[i])
		asm.VFMADD231PD(Float(math.Log2E), r, scale[i])
		asm.VSUBPD(Float(rounder), scale[i], k)
		asm.VFNMADD231PD(Float(ln2High), k, r)
		asm.VFNMADD231PD(Float(ln2Low), k, r)
		if Width == 8 {
			asm.VPSLLQ_Z(operand.U8(52), scale[i], inRange, scale[i])
		} else {
			asm.VPSLLQ(operand.U8(52), scale[i], scale[i])
			asm.VANDPD(inRange, scale[i], scale[i])
		}
	}
	coefficients := []float64{1}
	for n := 1; n <= degree; n++ {
		coefficients = append(coefficients, coefficients[n-1]/float64(n))
	}
	for i, p := range polynomial(x, coefficients) {
		asm.VMULPD(p, scale[i], x[i])
	}
}

// Log replaces finite x by its logarithm; below the least normal number it
// counts as that. With x = 2^k·m, √½ ≤ m < √2 and s = (m−1)/(m+1), it is
// k·ln 2 + 2·atanh s, by the series in s².
func Log(x []reg.VecVirtual) {
	const (
		terms    = 9
		one      = 0x3ff0000000000000
		rootHalf = 0x3fe6a09e667f3bcd
		mantissa = 1<<52 - 1
	)
	k, squares := Vectors(len(x)), Vectors(len(x))
	for i, s := range x {
		asm.VMAXPD(Float(0x1p-1022), s, s)
		asm.VPADDQ(Bits(one-rootHalf), s, s)
		asm.VPSRLQ(operand.U8(52), s, k[i])
		asm.VORPD(Float(0x1p52), k[i], k[i])
		asm.VSUBPD(Float(0x1p52+1023), k[i], k[i])
		asm.VANDPD(Bits(mantissa), s, s)
		asm.VPADDQ(Bits(rootHalf), s, s)
		asm.VADDPD(Float(1), s, squares[i])
		asm.VSUBPD(Float(1), s, s)
		asm.VDIVPD(squares[i], s, s)
	}
	for i, s := range x {
		asm.VMULPD(s, s, squares[i])
	}
	coefficients := make([]float64, terms)
	for n := range coefficients {
		coefficients[n] = 2 / float64(2*n+1)
	}
	for i, p := range polynomial(squares, coefficients) {
		asm.VMULPD(p, x[i], x[i])
		asm.VFMADD231PD(Float(math.Ln2), k[i], x[i])
	}
}

// Predicates of VCMPPD.
const (
	GreaterOrEqual = 0x1d
	Greater        = 0x1e
)

// polynomial evaluates Σ coefficients[n]·xⁿ by Horner's rule.
func polynomial(x []reg.VecVirtual, coefficients []float64) []reg.VecVirtual {
	sums := Vectors(len(x))
	last := len(coefficients) - 1
	for _, sum := range sums {
		asm.VMOVUPD(Float(coefficients[last]), sum)
	}
	for n := last - 1; n >= 0; n-- {
		coefficient := Float(coefficients[n])
		for i, sum := range sums {
			asm.VFMADD213PD(coefficient, x[i], sum)
		}
	}
	return sums
}
