package simplex

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
)

// layout lists a cloud's sites: the distinct places at which it has mass.
// Merging equal points keeps data with few distinct values from flooding the
// search with ties.
//
// Sites are in the order of a k-d tree that splits at powers of two, so any
// aligned run of 2ᵏ sites is a compact cell. In 1-D they are sorted.
type layout struct {
	first []int32 // a point at each site
	next  []int32 // for each point, another at its site, or none

	weights []float64 // of the cloud that it was made for
}

func newLayout(ctx context.Context, c otcore.Cloud) layout {
	l := mergeEqual(c)
	keys := make([]float64, len(l.first))
	if c.Dim > 1 {
		splitCells(ctx, c, l.first, keys)
		return l
	}
	for s, i := range l.first {
		keys[s] = c.Coords[i]
	}
	order := quantile.Order(keys)
	for s, site := range order {
		order[s] = l.first[site]
	}
	l.first = order
	return l
}

func mergeEqual(c otcore.Cloud) layout {
	n := c.Len()
	l := layout{first: make([]int32, 0, n), next: make([]int32, n), weights: slices.Clone(c.Weights)}
	width := bits.Len(uint(2 * n))
	slots := make([]int32, 1<<width) // a hash table of sites, counted from 1
	for i := range n {
		l.next[i] = none
		if c.Weights != nil && c.Weights[i] == 0 {
			continue
		}
		var hash uint64
		for _, x := range c.Point(i) {
			high, low := bits.Mul64(hash^math.Float64bits(x+0), 0x9e3779b97f4a7c15)
			hash = high ^ low
		}
		slot := int(hash * 0x9e3779b97f4a7c15 >> (64 - width))
		for slots[slot] != 0 && !slices.Equal(c.Point(int(l.first[slots[slot]-1])), c.Point(i)) {
			slot = (slot + 1) & (len(slots) - 1)
		}
		if site := slots[slot] - 1; site >= 0 {
			l.next[i], l.first[site] = l.first[site], int32(i)
		} else {
			l.first = append(l.first, int32(i))
			slots[slot] = int32(len(l.first))
		}
	}
	return l
}

// holds reports whether a cloud that has moved still has the same masses at the same sites.
func (l layout) holds(c otcore.Cloud) bool {
	if len(l.next) != c.Len() || !slices.Equal(l.weights, c.Weights) {
		return false
	}
	for i, other := range l.next {
		if other != none && !slices.Equal(c.Point(i), c.Point(int(other))) {
			return false
		}
	}
	return true
}

// splitCells orders points as a k-d tree. Keys is scratch of the same length.
func splitCells(ctx context.Context, c otcore.Cloud, points []int32, keys []float64) {
	if len(points) <= 2 || len(points) > 1<<12 && ctx.Err() != nil {
		return
	}
	axis := widestAxis(c, points)
	for s, i := range points {
		keys[s] = c.Coords[int(i)*c.Dim+axis]
	}
	half := 1 << (bits.Len(uint(len(points)-1)) - 1)
	selectLeast(points, keys, half)
	splitCells(ctx, c, points[:half], keys[:half])
	splitCells(ctx, c, points[half:], keys[half:])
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
