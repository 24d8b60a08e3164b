package simplex

import (
	"context"
	"math"
	"math/bits"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// candidate is an arc that the simplex may bring into the tree.
type candidate struct {
	source, sink int32
	cost         float64
}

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

	partners []float64     // for each sink, a source that the tree joins it to
	found    [][]candidate // by each task
	masks    [][]uint64    // for each worker
}

func (p *pricer) load(sources, sinks level) {
	m, dim := len(sinks.mass), sinks.Dim
	p.sources, p.sinks = sources, sinks
	p.blockSize, p.blocks, p.bounds = (m+simd.Pack-1)/simd.Pack*simd.Pack, 1, p.bounds[:0]
	if m > 200*dim {
		p.blockSize = max(simd.Pack, 1<<(bits.Len(uint(m))/2-1))
		p.blocks = (m + p.blockSize - 1) / p.blockSize
		p.bounds = resize(p.bounds, (p.blocks+simd.Lanes-1)/simd.Lanes*simd.Lanes*(3*dim+2))
		clear(p.bounds)
		for block := p.blocks; block%simd.Lanes != 0; block++ {
			p.bound(block)[0] = simd.Far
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

// bound returns the values of a block, which are simd.Lanes apart.
func (p *pricer) bound(block int) []float64 {
	return p.bounds[(block-block%simd.Lanes)*(3*p.sinks.Dim+2)+block%simd.Lanes:]
}

// search appends to list, for each source, up to simd.Lanes arcs of low reduced
// cost. If an arc's reduced cost is negative, beyond the rounding of its
// prices, its source gets such an arc. Unless seeding, it gets no other kind.
func (p *pricer) search(ctx context.Context, list []candidate, t *tree, price []float64, seeding bool) ([]candidate, error) {
	n, dim := len(p.sources.mass), p.sinks.Dim
	for j, own := range price[n : n+len(p.sinks.mass)] {
		p.packed(j)[0] = own + rounding*math.Abs(own)
	}
	if len(p.bounds) > 0 {
		p.fitBounds(t)
	}
	limit := 0.0
	if seeding {
		limit = simd.Far / 2
	}
	rows := func(list []candidate, mask []uint64, lo, hi int) []candidate {
		var best simd.Neighbours
		for i := lo; i < hi; i++ {
			x, own := p.sources.Point(i), price[i]-rounding*math.Abs(price[i])
			if len(p.bounds) > 0 {
				simd.Reach(mask, p.bounds, x, own)
			}
			lanes := simd.Nearest(&best, p.packs, p.blockSize/simd.Pack, mask, x, -own, limit)
			for ; lanes != 0; lanes &= lanes - 1 {
				j := best.Index(bits.TrailingZeros8(lanes))
				list = append(list, candidate{int32(i), int32(n + j), otcore.Cost(x, p.sinks.Point(j))})
			}
		}
		return list
	}

	const valuesPerTask = 1 << 20
	perTask := max(16, valuesPerTask/(len(p.sinks.mass)*dim))
	if n <= perTask {
		return rows(list, p.masks[0], 0, n), ctx.Err()
	}
	p.found = resize(p.found, (n+perTask-1)/perTask)
	err := parallel.Blocks(ctx, n, perTask, func(worker, lo, hi int) error {
		p.found[lo/perTask] = rows(p.found[lo/perTask][:0], p.masks[worker], lo, hi)
		return nil
	})
	for _, found := range p.found {
		list = append(list, found...)
	}
	return list, err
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
	m, dim := len(p.sinks.mass), p.sinks.Dim
	for block := range p.blocks {
		lo, hi := block*p.blockSize, min(m, (block+1)*p.blockSize)
		own := p.bound(block)
		var spread, partnerSpread float64
		for k := range dim {
			least, most := math.Inf(1), math.Inf(-1)
			y0, x0 := p.sinks.Coords[lo*dim+k], p.sources.Coords[int(t.parent[int(t.sources)+lo])*dim+k]
			var sy, sx, syy, sxy float64
			for j := lo; j < hi; j++ {
				y, x := p.sinks.Coords[j*dim+k]-y0, p.sources.Coords[int(t.parent[int(t.sources)+j])*dim+k]-x0
				least, most = min(least, y), max(most, y)
				sy, sx, syy, sxy = sy+y, sx+x, syy+y*y, sxy+x*y
			}
			count := float64(hi - lo)
			spread, partnerSpread = spread+syy-sy*sy/count, partnerSpread+sxy-sx*sy/count
			centre := y0 + (least+most)/2
			own[(3*k+1)*simd.Lanes], own[(3*k+2)*simd.Lanes], own[(3*k+3)*simd.Lanes] = centre, x0+sx/count, y0+sy/count-centre
		}
		rho := 1e-9
		if partnerSpread > rho*spread {
			rho = min(partnerSpread/spread, 1e9)
		}
		for k := range dim {
			own[(3*k+2)*simd.Lanes] -= rho * own[(3*k+3)*simd.Lanes]
			own[(3*k+3)*simd.Lanes] = 0
		}
		base := math.Inf(1)
		for j := lo; j < hi; j++ {
			rest, size := p.packed(j)[0], 0.0
			for k, y := range p.sinks.Point(j) {
				centre := own[(3*k+1)*simd.Lanes]
				delta, pull := y-centre, 2*(own[(3*k+2)*simd.Lanes]-centre)
				rest += ((1-rho)*delta - pull) * delta
				size += (1+rho)*delta*delta + math.Abs(pull*delta)
				own[(3*k+3)*simd.Lanes] = max(own[(3*k+3)*simd.Lanes], rho*math.Abs(delta))
			}
			base = min(base, rest-rounding*size)
		}
		own[0], own[(3*dim+1)*simd.Lanes] = base, 1/rho
	}
}
