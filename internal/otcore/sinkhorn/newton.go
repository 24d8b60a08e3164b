package sinkhorn

import (
	"context"
	"math"

	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// link is an entry of a plan.
type link struct {
	source, target int32
	mass           float64
}

// maxLinks bounds the plans for which a Newton step pays.
func maxLinks(sources, targets int64) int64 { return min(sources*targets, 1<<19+32*(sources+targets)) }

func newtonMemory(sources, targets int64) int64 { return 96 * maxLinks(sources, targets) }

// newton takes over where first-order steps stall, which is where the plan
// falls into parts that only faint links join. The dual's Hessian is the
// Laplacian of the graph that the plan's entries weigh, and is then sparse.
type newton struct {
	geometry geometry
	sources  int

	active  bool
	damping float64
	// The residual when progress was last judged, and the iterations until then.
	checkpoint float64
	checked    int
}

// wanted reports whether to take a Newton step, after so many iterations at this ε.
func (n *newton) wanted(iterations int, residual float64) bool {
	// A Newton step costs about as much as this many others.
	const window, progress = 40, 4
	if iterations == 0 || iterations >= n.checked+window {
		if iterations > 0 && !n.active && residual*progress > n.checkpoint {
			n.active, n.damping = true, 1
		}
		n.checked, n.checkpoint = iterations, residual
	}
	return n.active
}

// gradient returns q − v·Ku.
func (it *iteration) gradient() []float64 {
	gradient := make([]float64, len(it.step))
	for j, step := range it.step {
		gradient[j] = -it.masses[j] * math.Expm1(min(-step, 700))
	}
	return gradient
}

func (it *iteration) newtonStep(ctx context.Context, maxIterations int) error {
	n := it.newton
	links, err := n.geometry.links(ctx, it.x)
	if n.active = links != nil; !n.active {
		return err
	}
	// Damping by the error itself vanishes at the solution, and bounds each step before it.
	gradient := it.gradient()
	system := newLaplacian(n.sources, len(gradient), links)
	for j, g := range gradient {
		system.ground[n.sources+j] = n.damping * (math.Abs(g) + it.residual*it.masses[j])
	}
	direction, err := system.solve(ctx, append(make([]float64, n.sources), gradient...))
	if err != nil {
		return err
	}
	direction = direction[n.sources:]
	it.history.impose(it.x, it.step, direction)
	kept, err := it.search(ctx, simd.Dot(gradient, direction), maxIterations)
	if err != nil {
		return err
	}
	if kept == 1 {
		n.damping = max(n.damping/3, 1e-9)
	} else {
		n.damping = min(n.damping/max(kept, 0.01), 1)
	}
	return it.history.record(ctx, it.step)
}
