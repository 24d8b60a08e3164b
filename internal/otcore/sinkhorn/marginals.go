package sinkhorn

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// marginals is the preconditioner of a barycenter. Sinkhorn's step mends an error
// only as far as the kernel reaches, so smooth errors take many steps. This adds
// to it, for each axis, the step that would mend the marginals along that axis.
type marginals struct {
	*barycenterDual
	chains  []*chains // per axis
	perTask int       // members
	norms   []float64 // per task
}

// marginalsMemory bounds the bytes that preconditioning n unknowns takes, the history's share included.
func marginalsMemory(n int64) int64 { return 8 * 7 * n }

func newMarginals(ctx context.Context, p *barycenterDual) (*marginals, error) {
	const maxTasks, unknownsPerTask = 32, 1 << 12
	members := len(p.members)
	tasks := min(maxTasks, 1+len(p.masses)/unknownsPerTask)
	perTask := (members + tasks - 1) / tasks
	tasks = (members + perTask - 1) / perTask
	g := &marginals{barycenterDual: p, chains: make([]*chains, p.Grid.Dim()), perTask: perTask, norms: make([]float64, tasks)}
	return g, parallel.For(ctx, len(g.chains), func(_, axis int) error {
		g.chains[axis] = newChains(p, axis, tasks)
		return nil
	})
}

// each visits the members in a fixed order within each task, so that sums do not depend on the cores.
func (g *marginals) each(ctx context.Context, visit func(task, member int)) error {
	return parallel.Blocks(ctx, len(g.members), g.perTask, func(_, first, last int) error {
		for m := first; m < last; m++ {
			visit(first/g.perTask, m)
		}
		return nil
	})
}

func (g *marginals) fit(ctx context.Context) error {
	simd.Exp(g.scratch, g.logCenter)
	for axis, c := range g.chains {
		c.setCenter(g.kernel.axes[axis].nodes, g.scratch, len(g.chains))
	}
	err := g.each(ctx, func(task, m int) {
		for _, c := range g.chains {
			c.setResistors(task, m, g.weights[m])
		}
	})
	for _, c := range g.chains {
		c.resistances = c.collect(c.resistances)
	}
	return err
}

func (g *marginals) apply(ctx context.Context, direction, step []float64) (float64, error) {
	clear(g.norms)
	err := g.each(ctx, func(task, m int) {
		lo, hi := g.offsets[m], g.offsets[m+1]
		simd.Mul(direction[lo:hi], g.masses[lo:hi], step[lo:hi])
		g.norms[task] += simd.Dot(direction[lo:hi], step[lo:hi])
		mean := simd.Dot(g.masses[lo:hi], step[lo:hi]) / g.weights[m]
		for _, c := range g.chains {
			c.setCurrents(task, m, c.links[lo:hi], direction[lo:hi], mean)
		}
	})
	if err != nil {
		return 0, err
	}
	for _, c := range g.chains {
		c.setCommon()
	}
	err = g.each(ctx, func(task, m int) {
		lo, hi := g.offsets[m], g.offsets[m+1]
		copy(direction[lo:hi], step[lo:hi])
		for _, c := range g.chains {
			g.norms[task] += c.addPotential(m, g.weights[m], c.links[lo:hi], direction[lo:hi])
		}
	})
	return floats.Sum(g.norms), err
}
