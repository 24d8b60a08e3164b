//go:build !purego

package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// The other tests hold the widest form to its definition; this one holds AVX2 to that.
func TestBothWidthsGiveTheSameBits(t *testing.T) {
	if !useAVX512 {
		t.Skip("skipped: needs AVX-512")
	}
	defer func() { useAVX512 = true }()
	outputs := func(rows int, wide bool) []float64 {
		useAVX512 = wide
		rng, n := rand.New(rand.NewPCG(7, 7)), rows*Lanes
		x, y, weights := random(rng, n, 800), random(rng, n, 9), random(rng, n, 1)
		var all []float64
		keep := func(kernel func(t Tile)) {
			t := Tile(slices.Clone(y))
			kernel(t)
			all = append(all, t...)
		}
		parabola, index := Parabola{Nodes: y[:rows], Center: 1}, make([]int32, rows)
		for r := range index {
			index[r] = int32(rng.IntN(rows))
		}
		keep(func(t Tile) { Axpy(3, x, t); Sub(t, t, weights); Mul(t, t, y) })
		keep(func(t Tile) { ExpShifted(t, x, 1); LogShifted(t[:n/2], t[:n/2], 2) })
		keep(func(t Tile) { t.Product(random(rng, rows*rows, 1), rows, x) })
		keep(func(t Tile) { parabola.Exp(t, x, new(parabola.Max(x))) })
		keep(func(t Tile) { parabola.Log(t, x, (*Row)(y)); t.LogAdd(x) })
		keep(func(t Tile) { t[0], t[1], t[2] = ScalingStep(t, weights, y, x) })
		keep(func(t Tile) { *(*[5]float64)(t) = CrossDots(weights, x, y, t, x) })
		keep(func(t Tile) { *(*Row)(t) = t.ExpSum(new(t.SetScores(weights, y, x, index))) })
		return all
	}
	for rows := 1; rows <= Lanes; rows++ {
		if !slices.Equal(outputs(rows, true), outputs(rows, false)) {
			t.Errorf("on %d rows, AVX-512 and AVX2 differ", rows)
		}
	}
}
