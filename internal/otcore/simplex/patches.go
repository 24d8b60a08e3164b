package simplex

import "math"

// patches makes pivots cheap on a large tree. A pivot changes the prices of a
// whole subtree, which on average holds a tenth of all nodes. So the tree is divided
// into connected patches, which form a much smaller tree, and the change goes to
// one offset per patch. A pivot splits at most one patch; when they have become
// too many, the tree is divided afresh.
type patches struct {
	shape
	count  int32     // 0 while the tree is not divided
	nodes  []patched // by node of the tree
	offset []float64 // by patch
	stem   []int32
}

// patched is a node whose price is base plus the offset of its patch.
type patched struct {
	base  float64
	patch int32
}

func (p *patches) active() bool { return p.count > 0 }

// full reports whether there is no room for another split.
func (p *patches) full() bool { return p.active() && int(p.count) == len(p.offset) }

// divide makes new patches, which from now on hold the tree's prices.
func (p *patches) divide(t *tree) {
	p.dissolve(t.price)
	n := len(t.price)
	// These balance the work of dividing, of splitting and of changing offsets.
	scale := int(math.Sqrt(float64(n)))
	size, splits := int32(scale/2+2), 8*scale
	p.nodes, p.offset = resize(p.nodes, n), resize(p.offset, n/int(size)+2+splits)
	clear(p.offset)
	p.reset(len(p.offset), 0)
	p.count = 1

	// From the leaves up, a node tops a patch once it has gathered enough of them.
	// Meanwhile the field patch counts those nodes.
	nodes := p.nodes
	for v, price := range t.price {
		nodes[v] = patched{price, 1}
	}
	for v := t.prev[t.root]; v != t.root; v = t.prev[v] {
		if gathered := nodes[v].patch; gathered < size {
			nodes[t.parent[v]].patch += gathered
		}
	}
	nodes[t.root].patch = 0
	for v := t.next[t.root]; v != t.root; v = t.next[v] {
		patch := nodes[t.parent[v]].patch
		if nodes[v].patch >= size {
			patch = p.add(patch)
		}
		nodes[v].patch = patch
	}
}

// add returns a new patch under another, with the same offset.
func (p *patches) add(above int32) int32 {
	patch := p.count
	p.count++
	p.addLeaf(patch, above)
	p.offset[patch] = p.offset[above]
	return patch
}

// dissolve gives the prices back to the tree, if the patches hold them.
func (p *patches) dissolve(price []float64) {
	if !p.active() {
		return
	}
	for v, node := range p.nodes {
		price[v] = node.base + p.offset[node.patch]
	}
	p.count = 0
}

// refresh brings the prices of some candidates' ends up to date.
func (p *patches) refresh(price []float64, list []candidate) {
	nodes, offset := p.nodes[:len(price)], p.offset
	for _, c := range list {
		source, sink := nodes[c.source], nodes[c.sink]
		price[c.source], price[c.sink] = source.base+offset[source.patch], sink.base+offset[sink.patch]
	}
}

// follow raises the prices of the subtree that t is about to rehang, and makes the same move.
func (p *patches) follow(t *tree, stem []int32, hook int32, by float64) {
	p.smallerSide(p.split(t, stem[len(stem)-1])).raise(p.offset, by)
	p.stem = append(p.stem[:0], p.nodes[stem[0]].patch)
	for _, v := range stem[1:] {
		if patch := p.nodes[v].patch; patch != p.stem[len(p.stem)-1] {
			p.stem = append(p.stem, patch)
		}
	}
	p.rehang(p.stem, p.nodes[hook].patch)
}

// split makes a node the top of a patch, and returns that patch.
func (p *patches) split(t *tree, top int32) int32 {
	old := p.nodes[top].patch
	if p.nodes[t.parent[top]].patch != old {
		return old
	}
	patch := p.add(old)
	for v, end := top, t.next[t.last[top]]; v != end; v = t.next[v] {
		if node := &p.nodes[v]; node.patch == old {
			node.patch = patch
		} else {
			p.rehang([]int32{node.patch}, patch)
			v = t.last[v]
		}
	}
	return patch
}
