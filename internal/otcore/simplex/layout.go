package simplex

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/kd"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
)

// layout lists a cloud's sites: the distinct places at which it has mass.
// Merging equal points keeps data with few distinct values from flooding the
// search with ties.
//
// Sites are in the order of kd.Sort. In 1-D they are sorted.
type layout struct {
	first []int32 // a point at each site
	next  []int32 // for each point, another at its site, or none

	weights []float64 // of the cloud that it was made for
}

func newLayout(ctx context.Context, c otcore.Cloud) layout {
	l := mergeEqual(c)
	if c.Dim > 1 {
		kd.Sort(ctx, c, l.first, 2)
		return l
	}
	keys := make([]float64, len(l.first))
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
