package simplex

const none = -1

// shape is a rooted tree whose subtrees can be cut off, turned and hung elsewhere
// in time that does not depend on their size.
type shape struct {
	parent []int32 // the root is its own

	// The nodes form a ring in preorder, on which a subtree runs from its top to last[top].
	next, prev, last []int32

	sides [2][]int32 // scratch for smallerSide
}

// reset leaves a lone root, with room for n nodes in all.
func (s *shape) reset(n int, root int32) {
	s.parent, s.next, s.prev, s.last = resize(s.parent, n), resize(s.next, n), resize(s.prev, n), resize(s.last, n)
	s.sides[0], s.sides[1] = resize(s.sides[0], n), resize(s.sides[1], n)
	s.parent[root], s.last[root] = root, root
	s.link(root, root)
}

func (s *shape) link(u, v int32) { s.next[u], s.prev[v] = v, u }

// addLeaf hangs a new node under hook.
func (s *shape) addLeaf(v, hook int32) {
	s.parent[v], s.last[v] = hook, v
	s.insert(v, v, hook)
}

// insert puts a subtree's stretch of the ring right after its parent.
func (s *shape) insert(top, tail, hook int32) {
	s.link(tail, s.next[hook])
	s.link(hook, top)
	s.replaceLast(hook, hook, tail)
}

// replaceLast changes the end of the subtrees, from v upward, that end at old.
func (s *shape) replaceLast(v, old, last int32) {
	for ; s.last[v] == old; v = s.parent[v] {
		s.last[v] = last
	}
}

// rehang cuts off the subtree at the upper end of a stem, which is a path toward
// the root, turns it so that the stem's lower end is on top, and hangs it under hook.
func (s *shape) rehang(stem []int32, hook int32) {
	parent, last, next, prev := s.parent, s.last, s.next, s.prev
	top, out := stem[0], stem[len(stem)-1]
	s.replaceLast(parent[out], last[out], prev[out])
	s.link(prev[out], next[last[out]])

	// In the new preorder, each node of the stem is followed by what came before
	// its old child on the stem, and then by what came after that child's subtree.
	tail := last[top]
	before, after := prev[top], next[tail]
	for k, v := range stem[1:] {
		vBefore := prev[v]
		s.link(tail, v)
		tail, before = before, vBefore
		if end := last[v]; end != last[stem[k]] {
			vAfter := next[end]
			s.link(tail, after)
			tail, after = end, vAfter
		}
	}
	above := hook
	for _, v := range stem {
		parent[v], last[v], above = above, tail, v
	}
	s.insert(top, tail, hook)
}

// side is the nodes on one side of a cut.
type side struct {
	nodes []int32
	under bool // they are the subtree, and not the rest
}

// smallerSide returns the subtree of top or all the other nodes, whichever are
// fewer. It walks both stretches of the ring from both ends, since the processor
// follows four links at once as quickly as one.
func (s *shape) smallerSide(top int32) side {
	next, prev := s.next, s.prev[:len(s.next)]
	inner, outer := s.sides[0], s.sides[1][:len(s.sides[0])]
	a, b := top, s.last[top]
	c, d := next[b], prev[a]
	for k := 1; ; k += 2 {
		inner[k-1], inner[k], outer[k-1], outer[k] = a, b, c, d
		if a == b {
			return side{inner[:k], true}
		}
		if a = next[a]; a == b {
			return side{inner[:k+1], true}
		}
		if c == d {
			return side{outer[:k], false}
		}
		if c = next[c]; c == d {
			return side{outer[:k+1], false}
		}
		b, d = prev[b], prev[d]
	}
}

// raise raises the prices under the cut or, to the same effect, lowers the others.
func (s side) raise(price []float64, by float64) {
	if !s.under {
		by = -by
	}
	for _, v := range s.nodes {
		price[v] += by
	}
}

// resize returns a slice of length n with arbitrary contents, reusing s if it can.
func resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, n+n/8)
	}
	return s[:n]
}
