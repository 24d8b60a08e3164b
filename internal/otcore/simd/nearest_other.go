//go:build !amd64 || purego

package simd

var (
	nearestAVX2 func(best *Row, packs []float64, packsPerBlock int, blocks []uint64, x []float64, offset, limit float64) int
	reachAVX2   func(blocks []uint64, bounds, x []float64, limit float64)
)
