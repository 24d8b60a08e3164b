package simplex

import "math"

// arc carries flow from a source to a sink. Both are numbered as nodes of the
// tree: sources first, then sinks.
type arc struct {
	source, sink int32
	flow         int64
}

// tree is a basis of the transport problem: a spanning tree of sources, sinks
// and a root, which acts as one more sink that takes nothing. Each node holds
// the flow on the arc to its parent.
//
// The tree is strongly feasible (Cunningham): an arc without flow always has
// its source as the child. That rules out cycling, so pivots need no cap.
type tree struct {
	sources, root int32

	parent []int32
	size   []int32 // nodes in the subtree
	flow   []int64

	// The nodes form a ring in preorder, on which a subtree runs from its top to last[top].
	next, prev, last []int32

	// An arc's reduced cost is cost − price[source] + price[sink], and is zero in the tree.
	price []float64

	ends, adjacent []int32 // scratch for build
}

// build makes the tree that holds a forest of arcs with positive flow. Each
// component hangs from the root by one of its sources. Prices stay as they are.
func (t *tree) build(sources, sinks int, forest []arc) {
	n := sources + sinks + 1
	t.sources, t.root = int32(sources), int32(n-1)
	t.parent, t.size, t.flow = resize(t.parent, n), resize(t.size, n), resize(t.flow, n)
	t.next, t.prev, t.last = resize(t.next, n), resize(t.prev, n), resize(t.last, n)
	t.price = resize(t.price, n)

	// Each node's unvisited arcs form a list; entry 2k is arc k at its source, 2k+1 at its sink.
	t.ends, t.adjacent = resize(t.ends, n), resize(t.adjacent, 2*len(forest))
	for v := range n {
		t.ends[v], t.parent[v], t.size[v] = none, none, 1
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
				t.last[v] = tail
				t.size[t.parent[v]] += t.size[v]
				v = t.parent[v]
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

const none = -1

func (t *tree) link(u, v int32) { t.next[u], t.prev[v] = v, u }

// arcAbove returns the arc between a node and its parent.
func (t *tree) arcAbove(v int32) arc {
	if v < t.sources {
		return arc{v, t.parent[v], t.flow[v]}
	}
	return arc{t.parent[v], v, t.flow[v]}
}

// pivot brings an arc of negative reduced cost into the tree.
func (t *tree) pivot(source, sink int32, reduced float64) {
	parent, size, flow := t.parent, t.size, t.flow

	// Flow falls above the sources on the source's side of the cycle, and above
	// the sinks on the other. Of equal blockers, the last after the apex leaves.
	u, v := source, sink
	outU, outV := int32(none), int32(none)
	leastU, leastV := int64(math.MaxInt64), int64(math.MaxInt64)
	for u != v {
		if size[u] < size[v] {
			if u < t.sources && flow[u] < leastU {
				leastU, outU = flow[u], u
			}
			u = parent[u]
		} else {
			if v >= t.sources && flow[v] <= leastV {
				leastV, outV = flow[v], v
			}
			v = parent[v]
		}
	}
	apex, amount := u, min(leastU, leastV)
	if amount > 0 {
		t.push(source, apex, -amount)
		t.push(sink, apex, amount)
	}
	if leastV <= leastU {
		t.rehang(outV, sink, source, apex, amount)
		t.shift(sink, -reduced)
	} else {
		t.rehang(outU, source, sink, apex, amount)
		t.shift(source, reduced)
	}
}

// push sends flow up from a node to an ancestor.
func (t *tree) push(v, apex int32, amount int64) {
	for ; v != apex; v = t.parent[v] {
		if v < t.sources {
			t.flow[v] += amount
		} else {
			t.flow[v] -= amount
		}
	}
}

// rehang cuts off the subtree of out, turns it so that its node top is
// uppermost, and hangs it under hook.
func (t *tree) rehang(out, top, hook, apex int32, amount int64) {
	parent, size, last := t.parent, t.size, t.last
	moved := size[out]
	for v := parent[out]; v != apex; v = parent[v] {
		size[v] -= moved
	}
	for v := hook; v != apex; v = parent[v] {
		size[v] += moved
	}
	t.replaceLast(parent[out], last[out], t.prev[out])
	t.link(t.prev[out], t.next[last[out]])

	// Each node from top to out is followed by what it held apart from the one before.
	tail, below := last[top], size[top]
	before, after := t.prev[top], t.next[tail]
	child, childFlow, v := top, t.flow[top], parent[top]
	parent[top], t.flow[top], size[top] = hook, amount, moved
	for child != out {
		vBefore, vAfter := t.prev[v], after
		t.link(tail, v)
		tail = before
		if last[v] != last[child] {
			vAfter = t.next[last[v]]
			t.link(tail, after)
			tail = last[v]
		}
		before, after = vBefore, vAfter
		size[v], below = moved-below, size[v]
		t.flow[v], childFlow = childFlow, t.flow[v]
		parent[v], child, v = child, v, parent[v]
	}
	for v := out; v != hook; v = parent[v] {
		last[v] = tail
	}
	t.link(tail, t.next[hook])
	t.link(hook, top)
	t.replaceLast(hook, hook, tail)
}

// replaceLast changes the end of the subtrees, from v upward, that end at old.
func (t *tree) replaceLast(v, old, last int32) {
	for ; v != none && t.last[v] == old; v = t.parent[v] {
		t.last[v] = last
	}
}

// shift raises the prices in the subtree of top.
func (t *tree) shift(top int32, by float64) {
	first, last, count := top, t.last[top], t.size[top]
	if rest := t.root + 1 - count; rest < count {
		first, last, count, by = t.next[last], t.prev[first], rest, -by
	}
	// Walking from both ends lets the processor follow two links at once.
	price, next, prev := t.price, t.next, t.prev
	for range count / 2 {
		price[first] += by
		price[last] += by
		first, last = next[first], prev[last]
	}
	if count%2 == 1 {
		price[first] += by
	}
}

// resize returns a slice of length n with arbitrary contents, reusing s if it can.
func resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, n+n/8)
	}
	return s[:n]
}
