package simd

//go:generate go run -C gen ./nearest -out ../nearest_amd64.s -stubs ../nearest_amd64.go -pkg simd

import (
	"math"
	"math/bits"
)

const (
	// Pack is how many points Nearest takes at once. A pack holds their prices,
	// then their first coordinates, and so on.
	Pack = 2 * Lanes
	// Far is a price that keeps a point, or a block, from being found.
	Far = 1e300

	labelMask = 1<<28 - 1
)

// Neighbours holds the best point of each lane; point j is in lane j mod Lanes.
// The low bits of each value name its point, which leaves it 24 significant bits.
type Neighbours Row

// Index returns the point that is best in a lane.
func (n *Neighbours) Index(lane int) int {
	return int(math.Float64bits(n[lane])&labelMask)*Lanes + lane
}

// Nearest finds in each lane the point y with the least |x − y|² + price + offset,
// and returns a bit for each lane in which that is below limit. It searches the
// blocks, each of packsPerBlock packs, whose bits are set.
func Nearest(best *Neighbours, packs []float64, packsPerBlock int, blocks []uint64, x []float64, offset, limit float64) uint8 {
	if useAVX2 {
		return uint8(nearestAVX2((*Row)(best), packs, packsPerBlock, blocks, x, offset, limit))
	}
	return nearest(best, packs, packsPerBlock, blocks, x, offset, limit)
}

func nearest(best *Neighbours, packs []float64, packsPerBlock int, blocks []uint64, x []float64, offset, limit float64) (found uint8) {
	for lane := range best {
		best[lane] = Far
	}
	for w, word := range blocks {
		for ; word != 0; word &= word - 1 {
			first := (64*w + bits.TrailingZeros64(word)) * packsPerBlock
			for p := first; p < first+packsPerBlock; p++ {
				best.include(packs[p*Pack*(len(x)+1):], p, x, offset)
			}
		}
	}
	for lane, value := range best {
		if value < limit {
			found |= 1 << lane
		}
	}
	return found
}

func (n *Neighbours) include(pack []float64, index int, x []float64, offset float64) {
	for j := range Pack {
		sum := pack[j] + offset
		for k, xk := range x {
			d := xk - pack[(k+1)*Pack+j]
			sum += d * d
		}
		if sum < n[j%Lanes] {
			n[j%Lanes] = math.Float64frombits(math.Float64bits(sum)&^labelMask | uint64((index*Pack+j)/Lanes))
		}
	}
}

// Reach sets the bit of each block whose bound is below limit. The bound is
//
//	base + Σ (x − centre)² − gain·Σ s·(2t − s),  with t = |x − origin| and s = min(t, width),
//
// summed over coordinates. For each Lanes blocks, bounds holds a Row of bases,
// then Rows of centres, origins and widths for each coordinate, then a Row of gains.
func Reach(blocks []uint64, bounds, x []float64, limit float64) {
	clear(blocks)
	if useAVX2 {
		reachAVX2(blocks, bounds, x, limit)
		return
	}
	reach(blocks, bounds, x, limit)
}

func reach(blocks []uint64, bounds, x []float64, limit float64) {
	rows := 3*len(x) + 2
	for block := range len(bounds) / rows {
		own := bounds[block/Lanes*Lanes*rows+block%Lanes:]
		sum, gained := own[0], 0.0
		for k, xk := range x {
			d, t := xk-own[(3*k+1)*Lanes], math.Abs(xk-own[(3*k+2)*Lanes])
			s := min(t, own[(3*k+3)*Lanes])
			sum, gained = sum+d*d, gained+s*(2*t-s)
		}
		if sum-own[(rows-1)*Lanes]*gained < limit {
			blocks[block/64] |= 1 << (block % 64)
		}
	}
}
