// Package kd orders points along the leaves of a k-d tree, so that neighbours in
// the order are neighbours in space.
package kd

import (
	"context"
	"math/bits"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

// Sort orders the indices of points. The tree splits at powers of two, so any
// aligned run of 2ᵏ points is a compact cell, down to cells of the given size.
// If ctx ends meanwhile, it leaves the order unfinished.
func Sort(ctx context.Context, c otcore.Cloud, points []int32, cell int) {
	split(ctx, c, points, make([]float64, len(points)), max(cell, 2))
}

// Indices returns 0 to n−1.
func Indices(n int) []int32 {
	indices := make([]int32, n)
	for i := range indices {
		indices[i] = int32(i)
	}
	return indices
}

// split is Sort, with scratch for the keys.
func split(ctx context.Context, c otcore.Cloud, points []int32, keys []float64, cell int) {
	if len(points) <= cell || len(points) > 1<<12 && ctx.Err() != nil {
		return
	}
	axis := widestAxis(c, points)
	for s, i := range points {
		keys[s] = c.Coords[int(i)*c.Dim+axis]
	}
	half := 1 << (bits.Len(uint(len(points)-1)) - 1)
	selectLeast(points, keys, half)
	split(ctx, c, points[:half], keys[:half], cell)
	split(ctx, c, points[half:], keys[half:], cell)
}

// widestAxis returns the axis of greatest variance, judging many points by a few of them.
func widestAxis(c otcore.Cloud, points []int32) int {
	step := 1 + len(points)/128
	count := float64((len(points) + step - 1) / step)
	widest, most := 0, -1.0
	for axis := range c.Dim {
		coords := c.Coords[axis:]
		origin := coords[int(points[0])*c.Dim]
		var sum, squares float64
		for s := step; s < len(points); s += step {
			d := coords[int(points[s])*c.Dim] - origin
			sum, squares = sum+d, squares+d*d
		}
		if spread := squares*count - sum*sum; spread > most {
			widest, most = axis, spread
		}
	}
	return widest
}

// selectLeast moves the k points with the least keys to the front (Hoare).
func selectLeast(points []int32, keys []float64, k int) {
	state := uint64(len(keys))
	for lo, hi := 0, len(keys)-1; lo < k && k <= hi; {
		state = state*6364136223846793005 + 1442695040888963407
		a, b, c := keys[lo], keys[lo+int((state>>32)*uint64(hi-lo+1)>>32)], keys[k]
		pivot := max(min(a, b), min(max(a, b), c))
		i, j := lo, hi
		for i <= j {
			for keys[i] < pivot {
				i++
			}
			for keys[j] > pivot {
				j--
			}
			if i <= j {
				keys[i], keys[j], points[i], points[j] = keys[j], keys[i], points[j], points[i]
				i, j = i+1, j-1
			}
		}
		if k <= j {
			hi = j
		} else {
			lo = i
		}
	}
}
