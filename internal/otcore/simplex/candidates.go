package simplex

import (
	"math"
	"slices"
)

// candidate is an arc that the simplex may bring into the tree.
type candidate struct {
	source, sink int32
	cost         float64
}

func (c *candidate) reduced(price []float64) float64 { return c.cost - price[c.source] + price[c.sink] }

// noise bounds the rounding error of the reduced cost.
func (c *candidate) noise(price []float64) float64 {
	return rounding * (math.Abs(price[c.source]) + math.Abs(price[c.sink]))
}

const maxBlock = 1 << 12

// blockSize returns how many candidates compete for one pivot.
func blockSize(candidates int) int {
	return min(max(24, int(math.Sqrt(float64(candidates)))/7), maxBlock)
}

// mostNegative returns the candidate whose reduced cost is least, if that is
// below limit and is not mere rounding.
func mostNegative(block []candidate, price []float64, limit float64) *candidate {
	best := &block[steepest(block, price)]
	if best.reduced(price) >= limit {
		return nil
	}
	if best.reduced(price) < -best.noise(price)/2 {
		return best
	}
	// The rounding of large prices may have hidden a true gain among small ones.
	best = nil
	for k := range block {
		if c := &block[k]; c.reduced(price) < limit && c.reduced(price) < -c.noise(price)/2 {
			best, limit = c, c.reduced(price)
		}
	}
	return best
}

// steepest returns the index of the most negative reduced cost, if any is negative.
// As unsigned integers, negative floats come after positive ones and grow with their
// size, so with the index in the low bits the search is a maximum, free of branches.
// Inlined, it would get them back: the compiler avoids conditional moves that lead to an address.
//
//go:noinline
func steepest(block []candidate, price []float64) uint64 {
	const indexMask = maxBlock - 1
	var top uint64
	for k := range block {
		top = max(top, math.Float64bits(block[k].reduced(price))&^indexMask|uint64(k))
	}
	return top & indexMask
}

// prune keeps at most so many candidates, roughly those of least reduced cost.
func prune(list []candidate, price []float64, most int) []candidate {
	if len(list) <= most {
		return list
	}
	var sample [31]float64
	for k := range sample {
		sample[k] = list[k*len(list)/len(sample)].reduced(price)
	}
	slices.Sort(sample[:])
	limit, kept := sample[max(0, len(sample)*most/len(list)-2)], 0
	for _, c := range list {
		list[kept] = c
		// Taking the sign bit spares a branch that could not be predicted.
		kept += int(math.Float64bits(c.reduced(price)-limit) >> 63)
	}
	return append(list[:0], list[max(0, kept-most):kept]...)
}
