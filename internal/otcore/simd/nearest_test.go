package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// wholeNumbers are exact under both fused and separate rounding.
func wholeNumbers(random *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(random.IntN(300))
	}
	return values
}

func TestNearestAndReachMatchTheirPortableForms(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		dim, blocks, perBlock := 1+random.IntN(6), Lanes*(1+random.IntN(20)), 1+random.IntN(3)
		x, bounds := wholeNumbers(random, dim), wholeNumbers(random, blocks*(3*dim+2))
		reached, want := make([]uint64, (blocks+63)/64), make([]uint64, (blocks+63)/64)
		Reach(reached, bounds, x, -1e6)
		reach(want, bounds, x, -1e6)
		if !slices.Equal(reached, want) {
			t.Fatalf("Reach gives %x, want %x", reached, want)
		}

		packs := wholeNumbers(random, blocks*perBlock*Pack*(dim+1))
		var got, portable Neighbours
		found := Nearest(&got, packs, perBlock, reached, x, -500.5, 0)
		if found != nearest(&portable, packs, perBlock, reached, x, -500.5, 0) {
			t.Fatalf("Nearest gives %v, want %v", got, portable)
		}
		for lane := range Lanes {
			if found>>lane&1 == 0 {
				continue
			}
			j := got.Index(lane)
			pack := packs[j/Pack*Pack*(dim+1)+j%Pack:]
			value := pack[0] - 500.5
			for k, xk := range x {
				value += (xk - pack[(k+1)*Pack]) * (xk - pack[(k+1)*Pack])
			}
			if math.Abs(value-portable[lane]) > 0.01 {
				t.Fatalf("lane %d holds point %d of value %g, want %g", lane, j, value, portable[lane])
			}
		}
	}
}
