package simplex

import (
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

// Masses are whole numbers of units, so that pivots never round them.
const maxUnits = 1 << 62

func uniform(c otcore.Cloud) bool {
	return !slices.ContainsFunc(c.Weights, func(w float64) bool { return w != c.Weights[0] })
}

// totalUnits returns the units in a mass of 1: a number that equal masses divide exactly.
func totalUnits(a, b otcore.Cloud) int64 {
	divisor := int64(1)
	for _, c := range [...]otcore.Cloud{a, b} {
		if uniform(c) {
			divisor *= int64(c.Len())
		}
	}
	return maxUnits - maxUnits%divisor
}

// apportion returns the units of each point, in dst's memory. Any mass gets at least one.
func apportion(dst []int64, c otcore.Cloud, total int64) []int64 {
	dst = resize(dst, c.Len())
	if uniform(c) {
		each := total / int64(len(dst))
		for i := range dst {
			dst[i] = each
		}
		return dst
	}
	scale, heaviest := float64(total)/otcore.Total(c.Weights), 0
	for i, w := range c.Weights {
		dst[i] = int64(math.Ceil(w * scale))
		total -= dst[i]
		if w > c.Weights[heaviest] {
			heaviest = i
		}
	}
	dst[heaviest] += total
	return dst
}
