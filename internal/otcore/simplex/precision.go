package simplex

import (
	"cmp"
	"math"
	"slices"
)

// This file keeps the solver exact when costs span many orders of magnitude.
//
// When no reduced cost is below −rounding times its prices, the plan's cost exceeds
// the optimum by at most rounding times the mean size of a price. So each price must
// be accurate to its own size, and prices must not be much larger than the cost.

// accuracy is the relative error in the cost that is accepted.
const accuracy = 1e-10

// reprice computes the prices afresh from the tree, centred on zero. It carries
// twice the precision, so that a price keeps its digits even if the path to it
// passes an outlier.
func (w *network) reprice() {
	price := w.price
	w.low = resize(w.low, len(price))
	for v := w.next[w.root]; v != w.root; v = w.next[v] {
		up := w.parent[v]
		if up == w.root {
			w.low[v] = 0
			continue
		}
		step := w.cost(w.arcAbove(v))
		if v >= w.sources {
			step = -step
		}
		price[v] = price[up] + step
		part := price[v] - price[up]
		w.low[v] = w.low[up] + ((price[up] - (price[v] - part)) + (step - part))
	}
	centre := w.typicalSource()
	high, low := price[centre], w.low[centre]
	for v := range w.root {
		price[v] = (price[v] - high) + (w.low[v] - low)
	}
}

// typicalSource returns a source in the bulk of the mass: of the three at its
// quartiles, the one with the middle price.
func (w *network) typicalSource() int32 {
	var at [3]int32
	v, seen := int32(0), w.mass[0]
	for k := range at {
		for ; seen < w.total/4*int64(k+1); seen += w.mass[v] {
			v++
		}
		at[k] = v
	}
	slices.SortFunc(at[:], func(u, v int32) int { return cmp.Compare(w.price[u], w.price[v]) })
	return at[1]
}

// dropNoise empties the arcs whose flow is only the rounding of so many points'
// masses. Between groups that balance but lie far apart, as a shared outlier does
// from the rest, such an arc would cost more than all the true ones.
func (w *network) dropNoise(points int) {
	noise := int64(maxUnits>>50 + 2*points)
	for v := range w.root {
		if flow := w.flow[v]; flow > 0 && flow <= noise && flow < min(w.mass[v], w.mass[w.parent[v]])>>20 {
			w.flow[v] = 0
		}
	}
}

// release reports whether the prices are too large to prove the plan optimal.
// Long arcs without flow are what holds them apart, so it then rebuilds the tree
// from the arcs with flow, and sets the large prices to zero.
func (w *network) release() bool {
	var cost, size float64
	w.forest = w.forest[:0]
	for v := range w.root {
		size += float64(w.mass[v]) * math.Abs(w.price[v])
		if a := w.arcAbove(v); a.flow > 0 {
			cost += float64(a.flow) * w.cost(a)
			w.forest = append(w.forest, a)
		}
	}
	allowed := accuracy / rounding * cost
	if cost == 0 || size <= allowed {
		return false
	}
	w.build(int(w.sources), int(w.root-w.sources), w.forest)
	for v, price := range w.price {
		if math.Abs(price) > allowed/float64(w.total)/4 {
			w.price[v] = 0
		}
	}
	return true
}
