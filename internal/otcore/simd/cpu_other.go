//go:build !amd64 || purego

package simd

const useAVX2 = false

// The assembly's names, for the branches that useAVX2 turns off.
var (
	dotAVX2, distance2AVX2, maxAVX2  func(x, y []float64) float64
	axpyAVX2                         func(a float64, x, y []float64)
	subAVX2, mulAVX2                 func(dst, x, y []float64)
	expAVX2, logAVX2                 func(dst, src []float64, shift float64)
	logAddAVX2                       func(dst, src []float64)
	mulStripAVX2                     func(c []float64, cStride int, a []float64, aStride int, b []float64, bStride, m, k int)
	copyRowsAVX2                     func(dst []float64, dstStride int, src []float64, srcStride, rows int)
	interleaveAVX2, deinterleaveAVX2 func(tile, lines []float64, stride int)
	parabolaMaxAVX2                  func(tile, nodes []float64, center float64, top *Row)
	parabolaAboveAVX2                func(tile, nodes []float64, center float64, floor *Row) (lo, hi int)
	parabolaExpAVX2, parabolaLogAVX2 func(dst, src, nodes []float64, center float64, lanes *Row)
	scalingStepAVX2                  func(step, x, logQ, masses []float64, sums *[3]Row)
	crossDotsAVX2                    func(weights, a, b, x, y []float64, sums *[5]Row)
	setScoresAVX2                    func(tile, points, targets, bonus []float64, index []int32, top *Row)
	keepAVX2                         func(tile []float64, floor *Row, index []int32) int
	expSumAVX2                       func(tile []float64, top, sums *Row)
	addAcrossAVX2                    func(tile, dst []float64, scale *Row, index []int32)
)
