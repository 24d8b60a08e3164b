package simplex

import (
	"context"
	"math"
	"math/bits"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// pricer searches all arcs for those of least reduced cost, without storing any.
// For one source that is a nearest-neighbour search among sinks that carry prices.
//
// Sinks are cut into blocks, and a block is passed over if a lower bound rules it out.
type pricer struct {
	sources, sinks level
	packs          []float64 // the sinks, laid out for simd.Nearest
	bounds         []float64 // the blocks, laid out for simd.Reach; empty when bounds would not pay
	blockSize      int
	blocks         int

	found []int      // by each task
	masks [][]uint64 // for each worker
}

func (p *pricer) load(sources, sinks level) {
	m, dim := len(sinks.mass), sinks.Dim
	p.sources, p.sinks = sources, sinks
	p.blockSize, p.blocks, p.bounds = (m+simd.Pack-1)/simd.Pack*simd.Pack, 1, p.bounds[:0]
	const minBounded = 400
	if m >= minBounded {
		// About √m balances bounding against scanning. In more dimensions, only smaller blocks can be ruled out.
		if p.blockSize = 1 << (bits.Len(uint(m)) / 2); dim > 3 {
			p.blockSize = max(simd.Pack, p.blockSize/2)
		}
		p.blocks = (m + p.blockSize - 1) / p.blockSize
		p.bounds = resize(p.bounds, (p.blocks+simd.Lanes-1)/simd.Lanes*simd.Lanes*(3*dim+2))
		clear(p.bounds)
		for block := p.blocks; block%simd.Lanes != 0; block++ {
			*p.bound(block).base() = simd.Far
		}
	}
	p.packs = resize(p.packs, p.blocks*p.blockSize*(dim+1))
	for j := range p.blocks * p.blockSize {
		own := p.packed(j)
		own[0] = simd.Far
		for k, y := range sinks.Point(min(j, m-1)) {
			own[(k+1)*simd.Pack] = y
		}
	}
	p.masks = resize(p.masks, parallel.Width())
	for w := range p.masks {
		const cacheLine = 8 // words, so that no two workers write to one
		words := (p.blocks + 63) / 64
		p.masks[w] = resize(p.masks[w], words+2*cacheLine)[:words]
		p.masks[w][0] = 1
	}
}

// packed returns the values of a sink, which are simd.Pack apart.
func (p *pricer) packed(j int) []float64 {
	return p.packs[(j-j%simd.Pack)*(p.sinks.Dim+1)+j%simd.Pack:]
}

// bound is the terms of one block's lower bound, where simd.Reach reads them.
type bound []float64

func (b bound) base() *float64        { return &b[0] }
func (b bound) centre(k int) *float64 { return &b[(3*k+1)*simd.Lanes] }
func (b bound) origin(k int) *float64 { return &b[(3*k+2)*simd.Lanes] }
func (b bound) width(k int) *float64  { return &b[(3*k+3)*simd.Lanes] }
func (b bound) gain(dim int) *float64 { return &b[(3*dim+1)*simd.Lanes] }

func (p *pricer) bound(block int) bound {
	return p.bounds[(block-block%simd.Lanes)*(3*p.sinks.Dim+2)+block%simd.Lanes:]
}

// search appends to list, which has room for them, up to simd.Lanes arcs of low
// reduced cost for each source. If an arc's reduced cost is negative beyond the
// rounding of its prices, its source gets such an arc. Unless seeding, it gets no other kind.
func (p *pricer) search(ctx context.Context, list []candidate, t *tree, seeding bool) ([]candidate, error) {
	for j, price := range t.price[t.sources:t.root] {
		p.packed(j)[0] = price + rounding*math.Abs(price)
	}
	if len(p.bounds) > 0 {
		p.fitBounds(t)
	}
	var limit float64
	if seeding {
		limit = simd.Far / 2
	}

	const valuesPerTask = 1 << 20
	n, perTask := int(t.sources), max(16, valuesPerTask/len(p.sinks.Coords))
	if n <= perTask {
		return p.searchRows(list, p.masks[0], t.price, 0, n, limit), ctx.Err()
	}
	room := list[len(list):cap(list)]
	p.found = resize(p.found, (n+perTask-1)/perTask)
	err := parallel.Blocks(ctx, n, perTask, func(worker, lo, hi int) error {
		p.found[lo/perTask] = len(p.searchRows(room[lo*simd.Lanes:][:0], p.masks[worker], t.price, lo, hi, limit))
		return nil
	})
	if err != nil {
		return list, err
	}
	for task, found := range p.found {
		list = append(list, room[task*perTask*simd.Lanes:][:found]...)
	}
	return list, nil
}

// searchRows appends the arcs of sources lo to hi.
func (p *pricer) searchRows(list []candidate, mask []uint64, price []float64, lo, hi int, limit float64) []candidate {
	var best simd.Neighbours
	for i := lo; i < hi; i++ {
		x, own := p.sources.Point(i), price[i]-rounding*math.Abs(price[i])
		if len(p.bounds) > 0 {
			simd.Reach(mask, p.bounds, x, own)
		}
		lanes := simd.Nearest(&best, p.packs, p.blockSize/simd.Pack, mask, x, -own, limit)
		for ; lanes != 0; lanes &= lanes - 1 {
			j := best.Index(bits.TrailingZeros8(lanes))
			list = append(list, candidate{int32(i), int32(len(p.sources.mass) + j), otcore.Cost(x, p.sinks.Point(j))})
		}
	}
	return list
}

// fitBounds sets the blocks' lower bounds for the current prices.
//
// For a sink y = c + δ in a block with centre c, any point z and any ρ > 0,
//
//	|x−y|² + price = |x−c|² + (ρ|δ|² − 2⟨x−z, δ⟩) + (price + (1−ρ)|δ|² − 2⟨z−c, δ⟩),
//
// and each bracket is minimised on its own. The last is nearly constant when the
// block's mass comes from z + ρδ, so those are fitted to the tree. That keeps the
// bound tight however far, and by whatever scale, the clouds are apart.
func (p *pricer) fitBounds(t *tree) {
	partners := t.parent[t.sources:t.root]
	for block := range p.blocks {
		lo, hi := block*p.blockSize, min(len(partners), (block+1)*p.blockSize)
		b := p.bound(block)
		rho := p.fitMap(b, partners, lo, hi)
		base := math.Inf(1)
		for j := lo; j < hi; j++ {
			rest, size := p.packed(j)[0], 0.0
			for k, y := range p.sinks.Point(j) {
				delta, pull := y-*b.centre(k), 2*(*b.origin(k)-*b.centre(k))
				rest += ((1-rho)*delta - pull) * delta
				size += (1+rho)*delta*delta + math.Abs(pull*delta)
				*b.width(k) = max(*b.width(k), rho*math.Abs(delta))
			}
			base = min(base, rest-rounding*size)
		}
		*b.base(), *b.gain(p.sinks.Dim) = base, 1/rho
	}
}

// fitMap sets a block's centre c and origin z, clears its widths, and returns ρ,
// by least squares on the sources that its sinks hang from.
func (p *pricer) fitMap(b bound, partners []int32, lo, hi int) (rho float64) {
	dim, count := p.sinks.Dim, float64(hi-lo)
	var variance, covariance float64
	for k := range dim {
		ys, xs := p.sinks.Coords[k:], p.sources.Coords[k:]
		y0, x0 := ys[lo*dim], xs[int(partners[lo])*dim]
		var least, most, sy, sx, syy, sxy float64
		for j := lo; j < hi; j++ {
			y, x := ys[j*dim]-y0, xs[int(partners[j])*dim]-x0
			least, most = min(least, y), max(most, y)
			sy, sx, syy, sxy = sy+y, sx+x, syy+y*y, sxy+x*y
		}
		variance, covariance = variance+syy-sy*sy/count, covariance+sxy-sx*sy/count
		// Until ρ is known, the width holds how far the mean lies from the centre.
		*b.centre(k), *b.origin(k), *b.width(k) = y0+(least+most)/2, x0+sx/count, sy/count-(least+most)/2
	}
	const extreme = 1e9
	if rho = 1 / extreme; variance > 0 && covariance > rho*variance {
		rho = min(covariance/variance, extreme)
	}
	for k := range dim {
		*b.origin(k), *b.width(k) = *b.origin(k)-rho**b.width(k), 0
	}
	return rho
}
