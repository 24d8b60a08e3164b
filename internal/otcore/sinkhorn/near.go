package sinkhorn

import (
	"math"
	"math/bits"
)

// nearTargets remembers, for each group of sources, the targets whose terms
// came within a margin of a source's largest. Until the potentials drift by
// most of that margin, the other targets are negligible and need no look.
type nearTargets struct {
	targets    int
	sets       []uint64  // one bit per target, one set after another
	potentials []float64 // ε·g when the sets were made
	margin     float64   // in units of cost
}

func newNearTargets(groups, targets int) nearTargets {
	return nearTargets{targets: targets, sets: make([]uint64, groups*wordsFor(targets)), potentials: make([]float64, targets)}
}

func wordsFor(targets int) int { return (targets + 63) / 64 }

// prepare readies the sets for a sweep at g. If they should be narrowed during
// it, it returns the margin to keep, in units of ε; otherwise 0.
func (n *nearTargets) prepare(g []float64, epsilon float64) float64 {
	const wanted = negligible + 10
	least, most := math.Inf(1), math.Inf(-1)
	for j, before := range n.potentials {
		drift := epsilon*g[j] - before
		least, most = min(least, drift), max(most, drift)
	}
	left := (n.margin - (most - least)) / epsilon
	if left >= negligible && left <= 1.5*wanted {
		return 0
	}
	if !(left >= negligible) {
		n.fill()
	}
	for j := range g {
		n.potentials[j] = epsilon * g[j]
	}
	n.margin = wanted * epsilon
	return wanted
}

func (n *nearTargets) fill() {
	for i := range n.sets {
		n.sets[i] = math.MaxUint64
	}
	for end := wordsFor(n.targets); end <= len(n.sets); end += wordsFor(n.targets) {
		n.sets[end-1] >>= 64*wordsFor(n.targets) - n.targets
	}
}

func (n *nearTargets) set(group int) []uint64 {
	return n.sets[group*wordsFor(n.targets):][:wordsFor(n.targets)]
}

// list returns a group's targets, in the memory of dst.
func (n *nearTargets) list(dst []int32, group int) []int32 {
	dst, count := resize(dst, n.targets), 0
	for w, word := range n.set(group) {
		for ; word != 0; word &= word - 1 {
			dst[count] = int32(64*w + bits.TrailingZeros64(word))
			count++
		}
	}
	return dst[:count]
}

func (n *nearTargets) store(index []int32, group int) {
	set := n.set(group)
	clear(set)
	for _, j := range index {
		set[j>>6] |= 1 << (j & 63)
	}
}
