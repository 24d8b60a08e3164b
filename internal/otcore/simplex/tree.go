package simplex

import (
	"math"
	"slices"
)

// arc carries flow from a source to a sink. Both are numbered as nodes of the
// tree: sources first, then sinks.
type arc struct {
	source, sink int32
	flow         int64
}

// tree is a basis of the transport problem: a spanning tree of sources, sinks
// and a root, which acts as one more sink that takes nothing.
//
// The tree is strongly feasible (Cunningham): an arc without flow always has
// its source as the child. That rules out cycling, so pivots need no cap.
type tree struct {
	shape
	sources, root int32
	flow          []int64 // on the arc above each node

	// An arc's reduced cost is cost − price[source] + price[sink], and is zero in
	// the tree. While the patches are active, prices are stale until refreshed.
	price   []float64
	patches patches

	// Pivots since the last review, and the prices that they changed one by one.
	pivots, walked int

	ends, adjacent []int32 // scratch for build

	// Scratch for cycle.
	paths [2][]int32
	marks []uint32
	stamp uint32
}

// build makes the tree that holds a forest of arcs with positive flow. Each
// component hangs from the root by one of its sources. Prices stay as they are.
func (t *tree) build(sources, sinks int, forest []arc) {
	n := sources + sinks + 1
	t.sources, t.root = int32(sources), int32(n-1)
	t.flow, t.price = resize(t.flow, n), resize(t.price, n)
	t.patches.count, t.pivots, t.walked = 0, 0, 0
	t.paths[0], t.paths[1], t.marks, t.stamp = resize(t.paths[0], n), resize(t.paths[1], n), resize(t.marks, n), 0
	t.reset(n, t.root)

	// Each node's unvisited arcs form a list; entry 2k is arc k at its source, 2k+1 at its sink.
	t.ends, t.adjacent = resize(t.ends, n), resize(t.adjacent, 2*len(forest))
	for v := range t.root {
		t.ends[v], t.parent[v] = none, none
	}
	for k, a := range forest {
		t.adjacent[2*k], t.ends[a.source] = t.ends[a.source], int32(2*k)
		t.adjacent[2*k+1], t.ends[a.sink] = t.ends[a.sink], int32(2*k+1)
	}
	tail := t.root
	visit := func(v, parent int32, flow int64) {
		t.parent[v], t.flow[v] = parent, flow
		t.link(tail, v)
		tail = v
	}
	for top := range t.sources {
		if t.parent[top] != none {
			continue
		}
		visit(top, t.root, 0)
		for v := top; v != t.root; {
			end := t.ends[v]
			if end == none {
				t.last[v], v = tail, t.parent[v]
				continue
			}
			t.ends[v] = t.adjacent[end]
			a := forest[end/2]
			if other := a.source + a.sink - v; other != t.parent[v] {
				visit(other, v, a.flow)
				v = other
			}
		}
	}
	t.last[t.root] = tail
	t.link(tail, t.root)
}

// arcAbove returns the arc between a node and its parent.
func (t *tree) arcAbove(v int32) arc {
	return arc{min(v, t.parent[v]), max(v, t.parent[v]), t.flow[v]}
}

// pivot brings an arc of negative reduced cost into the tree.
func (t *tree) pivot(source, sink int32, reduced float64) {
	t.review()
	if t.flow[source] == 0 && !t.patches.active() && t.pivotInPlace(source, sink, reduced) {
		return
	}
	up, down := t.cycle(source, sink)

	// Flow falls above every other node of each path, from its first. Of the arcs
	// that empty together, the one to leave is the last on the way from the apex
	// through the source to the sink and back, which keeps the tree strongly feasible.
	flow := t.flow
	amount, out, hook := int64(math.MaxInt64), 0, sink
	for k := 0; k < len(up); k += 2 {
		if f := flow[up[k]]; f < amount {
			amount, out = f, k
		}
	}
	for k := 0; k < len(down); k += 2 {
		if f := flow[down[k]]; f <= amount {
			amount, out, hook = f, k, source
		}
	}
	if amount > 0 {
		t.push(up, amount)
		t.push(down, amount)
	}
	if hook == source {
		t.exchange(down[:out+1], source, amount, -reduced)
	} else {
		t.exchange(up[:out+1], sink, amount, reduced)
	}
}

// review divides the tree when patches would save work, and again whenever they are full.
func (t *tree) review() {
	const period, breakEven = 256, 300
	divide := t.patches.full()
	if t.pivots++; t.pivots == period {
		divide = divide || t.walked > period*breakEven
		t.pivots, t.walked = 0, 0
	}
	if divide {
		t.patches.divide(t)
	}
}

// pivotInPlace makes a pivot in which the empty arc above the source leaves, unless
// the sink lies under it too. Between equal masses nearly all pivots are of this
// kind, and they need only the source's small subtree, not the long cycle.
func (t *tree) pivotInPlace(source, sink int32, reduced float64) bool {
	side := t.smallerSide(source)
	if slices.Contains(side.nodes, sink) == side.under {
		return false
	}
	side.raise(t.price, reduced)
	t.walked += len(side.nodes)
	t.rehang([]int32{source}, sink)
	return true
}

// cycle returns the paths from two nodes up to their nearest common ancestor, the
// apex, without it. Both climb at once, until one meets a node that the other has marked.
func (t *tree) cycle(u, v int32) (fromU, fromV []int32) {
	if t.stamp < 2 {
		clear(t.marks)
		t.stamp = math.MaxUint32
	}
	uMark, vMark := t.stamp, t.stamp-1
	t.stamp -= 2
	parent, marks := t.parent, t.marks[:len(t.parent)]
	fromU, fromV = t.paths[0], t.paths[1][:len(t.paths[0])]
	for k := 0; ; k++ {
		fromU[k], fromV[k] = u, v
		if marks[u] == vMark {
			return fromU[:k], fromV[:slices.Index(fromV, u)]
		}
		marks[u] = uMark
		if marks[v] == uMark {
			return fromU[:slices.Index(fromU, v)], fromV[:k]
		}
		marks[v] = vMark
		u, v = parent[u], parent[v]
	}
}

// push sends flow around one side of a cycle.
func (t *tree) push(path []int32, amount int64) {
	flow := t.flow
	for _, v := range path {
		amount = -amount
		flow[v] += amount
	}
}

// exchange replaces the arc above a stem by one, with the given flow, from the
// stem's lower end to hook. The prices of the subtree that moves rise by some amount.
func (t *tree) exchange(stem []int32, hook int32, flow int64, by float64) {
	if t.patches.active() {
		t.patches.follow(t, stem, hook, by)
	} else {
		side := t.smallerSide(stem[len(stem)-1])
		side.raise(t.price, by)
		t.walked += len(side.nodes)
	}
	for _, v := range stem {
		t.flow[v], flow = flow, t.flow[v]
	}
	t.rehang(stem, hook)
}
