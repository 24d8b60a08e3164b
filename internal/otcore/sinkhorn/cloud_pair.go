package sinkhorn

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// cloudPair is the geometry of two point clouds. It stores no kernel: each
// sweep recomputes it for a group of neighbouring sources at a time, one to a
// lane, against the targets that matter to that group.
type cloudPair struct {
	a, b    otcore.Cloud
	epsilon float64
	sources simd.Tile // per group, a row for each dimension, in units of √ε
	targets []float64 // in units of √ε
	near    nearTargets

	workers []groupScratch
	columns [][]float64 // the plan's column sums, per stripe
}

type groupScratch struct {
	terms, costs simd.Tile
	index        []int32
}

// maxStripes fixes how sums are split, so that they do not depend on the number of cores.
const maxStripes = 32

func newCloudPair(a, b otcore.Cloud) *cloudPair {
	groups := tilesOf(a.Len())
	const pairsPerStripe = 1 << 16
	return &cloudPair{
		a: a, b: b,
		sources: make(simd.Tile, groups*simd.Lanes*a.Dim), targets: make([]float64, len(b.Coords)),
		near:    newNearTargets(groups, b.Len()),
		workers: make([]groupScratch, parallel.Width()),
		columns: make([][]float64, min(maxStripes, groups, 1+a.Len()*b.Len()/pairsPerStripe)),
	}
}

func cloudPairMemory(points int64) int64 {
	return points*points/(8*simd.Lanes) + 8*points*(maxStripes+3*simd.Lanes*int64(parallel.Width()))
}

func (p *cloudPair) setEpsilon(epsilon float64) {
	p.epsilon = epsilon
	dim, origin, unit := p.a.Dim, p.b.Point(0), math.Sqrt(epsilon)
	for i, y := range p.b.Coords {
		p.targets[i] = (y - origin[i%dim]) / unit
	}
	for i := range p.sources {
		row := i / simd.Lanes
		source := min(row/dim*simd.Lanes+i%simd.Lanes, p.a.Len()-1) // spare lanes repeat the last
		p.sources[i] = (p.a.Point(source)[row%dim] - origin[row%dim]) / unit
	}
}

// group is the rows of the plan for up to Lanes sources.
type group struct {
	*groupScratch
	stripe, first, lanes int
	points               simd.Tile
	logKv                simd.Row
	scale                simd.Row // turns terms into entries of the plan
}

// sweep computes the plan of g and u = a/Kv, and visits its groups, in order within each stripe.
func (p *cloudPair) sweep(ctx context.Context, g []float64, visit func(*group)) error {
	groups, dim := tilesOf(p.a.Len()), p.a.Dim
	narrowTo := p.near.prepare(g, p.epsilon)
	return parallel.For(ctx, len(p.columns), func(worker, stripe int) error {
		rows := group{groupScratch: &p.workers[worker], stripe: stripe}
		for n := stripe; n < groups && ctx.Err() == nil; n += len(p.columns) {
			rows.first, rows.lanes = tileLines(n, p.a.Len())
			rows.points, rows.index = p.sources.Rows(n*dim, (n+1)*dim), p.near.list(rows.index, n)
			rows.terms = resize(rows.terms, len(rows.index)*simd.Lanes)
			top := rows.terms.SetScores(rows.points, p.targets, g, rows.index)
			if narrowTo > 0 {
				rows.index = rows.terms.KeepWithin(narrowTo, &top, rows.index)
				rows.terms = rows.terms.Rows(0, len(rows.index))
				p.near.store(rows.index, n)
			}
			sums := rows.terms.ExpSum(&top)
			rows.scale = simd.Row{}
			simd.Log(rows.logKv[:], sums[:])
			for l := range rows.lanes {
				rows.logKv[l] += top[l]
				rows.scale[l] = p.a.Weights[rows.first+l] / sums[l]
			}
			visit(&rows)
		}
		return nil
	})
}

func (p *cloudPair) blur(ctx context.Context, g, logKv []float64) error {
	return p.sweep(ctx, g, func(rows *group) { copy(logKv[rows.first:], rows.logKv[:rows.lanes]) })
}

func (p *cloudPair) blurBoth(ctx context.Context, g, logKv, logKu []float64) error {
	for stripe := range p.columns {
		p.columns[stripe] = resize(p.columns[stripe], len(g))
		clear(p.columns[stripe])
	}
	err := p.sweep(ctx, g, func(rows *group) {
		copy(logKv[rows.first:], rows.logKv[:rows.lanes])
		rows.terms.AddAcross(p.columns[rows.stripe], &rows.scale, rows.index)
	})
	// A column's dropped terms sum to less than this, so no step overshoots.
	dropped := math.Exp(-negligible)
	for j, mass := range p.b.Weights {
		logKu[j] = 0
		for _, sums := range p.columns {
			logKu[j] += sums[j]
		}
		logKu[j] = max(logKu[j], min(dropped, mass))
	}
	simd.Log(logKu, logKu)
	simd.Sub(logKu, logKu, g)
	return err
}

func (p *cloudPair) cost(ctx context.Context, g, _ []float64) (float64, error) {
	totals, zeros := make([]float64, len(p.columns)), make([]float64, len(g))
	err := p.sweep(ctx, g, func(rows *group) {
		rows.costs = resize(rows.costs, len(rows.terms))
		rows.costs.SetScores(rows.points, p.targets, zeros, rows.index)
		simd.Mul(rows.costs, rows.costs, rows.terms)
		for r := range rows.index {
			totals[rows.stripe] -= simd.Dot(rows.costs.Rows(r, r+1), rows.scale[:])
		}
	})
	var total float64
	for _, part := range totals {
		total += part
	}
	return p.epsilon * total, err
}

func (p *cloudPair) links(ctx context.Context, g []float64) ([]link, error) {
	const faintest = 1e-7 // of a row's largest entry
	stripes, most := make([][]link, len(p.columns)), maxLinks(int64(p.a.Len()), int64(len(g)))
	var count atomic.Int64
	err := p.sweep(ctx, g, func(rows *group) {
		if count.Load() > most {
			return
		}
		links := stripes[rows.stripe]
		for i, term := range rows.terms {
			if l := i % simd.Lanes; term > faintest && l < rows.lanes {
				links = append(links, link{int32(rows.first + l), rows.index[i/simd.Lanes], term * rows.scale[l]})
			}
		}
		count.Add(int64(len(links) - len(stripes[rows.stripe])))
		stripes[rows.stripe] = links
	})
	if count.Load() > most {
		return nil, err
	}
	return slices.Concat(stripes...), err
}
