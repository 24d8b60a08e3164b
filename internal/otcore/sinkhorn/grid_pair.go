package sinkhorn

import (
	"context"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// gridPair is the geometry of two histograms on one grid.
type gridPair struct {
	grid           otcore.Grid
	histograms     [2][]float64
	source, target support
	a              marginal
	epsilon        float64
	kernel         gridKernel
	scratch        []float64  // per source point
	points         *cloudPair // the same measures as clouds, made when links are asked for
}

func newGridPair(grid otcore.Grid, a, b []float64) *gridPair {
	p := &gridPair{
		grid: grid, histograms: [2][]float64{a, b},
		source: newSupport(grid, a), target: newSupport(grid, b), a: newMarginal(occupied(nil, a)),
	}
	p.scratch = make([]float64, len(p.a.masses))
	return p
}

func (p *gridPair) setEpsilon(epsilon float64) {
	p.epsilon, p.kernel = epsilon, newGridKernel(p.grid, epsilon)
}

// between applies a kernel from the occupied nodes of one support to those of another.
func (k gridKernel) between(ctx context.Context, dst []float64, to support, src []float64, from support) error {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	blurred := to.field(&w.b)
	err := k.apply(ctx, w, blurred, from.scatter(&w.a, src))
	to.gather(dst, blurred)
	return err
}

func (p *gridPair) blur(ctx context.Context, g, logKv []float64) error {
	return p.kernel.between(ctx, logKv, p.source, g, p.target)
}

func (p *gridPair) blurBoth(ctx context.Context, g, logKv, logKu []float64) error {
	if err := p.blur(ctx, g, logKv); err != nil {
		return err
	}
	simd.Sub(p.scratch, p.a.logs, logKv)
	return p.kernel.between(ctx, logKu, p.target, p.scratch, p.source)
}

func (p *gridPair) cost(ctx context.Context, g, logKv []float64) (float64, error) {
	var total float64
	for axis := range p.grid.Axes {
		kernel := p.kernel
		kernel.costAxis = axis
		if err := kernel.between(ctx, p.scratch, p.source, g, p.target); err != nil {
			return 0, err
		}
		simd.Sub(p.scratch, p.scratch, logKv)
		simd.Exp(p.scratch, p.scratch)
		total += simd.Dot(p.a.masses, p.scratch)
	}
	return p.epsilon * total, nil
}

func (p *gridPair) links(ctx context.Context, g []float64) ([]link, error) {
	const maxPairs = 1 << 30 // finding the links looks at every pair once
	if len(g)*len(p.scratch) > maxPairs {
		return nil, nil
	}
	if p.points == nil {
		origin := make([]float64, p.grid.Dim())
		p.points = newCloudPair(arranged(ctx, p.grid.Cloud(p.histograms[0]), origin), p.grid.Cloud(p.histograms[1]))
	}
	p.points.setEpsilon(p.epsilon)
	return p.points.links(ctx, g)
}
