package sinkhorn

import (
	"context"
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/kd"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// Value describes the coupling U of two measures that minimises
// ⟨C,U⟩ + ε·ΣU·log U, which is U = diag(u)·K·diag(v) for K = exp(−C/ε) (Cuturi 2013).
type Value struct {
	TransportCost float64 // ⟨C,U⟩
	Entropic      float64 // the minimum, which can be negative
	otcore.Convergence
}

// geometry applies the kernel between a source measure a and a target b, neither with empty points.
type geometry interface {
	setEpsilon(epsilon float64)
	// blur sets logKv, per source point, from g = log v.
	blur(ctx context.Context, g, logKv []float64) error
	// blurBoth also sets logKu, per target point, for u = a/Kv.
	blurBoth(ctx context.Context, g, logKv, logKu []float64) error
	// cost returns ⟨C,U⟩ for the plan of v and u = a/Kv.
	cost(ctx context.Context, g, logKv []float64) (float64, error)
	// links returns that plan's significant entries, or nil if it has too many.
	links(ctx context.Context, g []float64) ([]link, error)
}

// marginal is the positive masses of a measure.
type marginal struct{ masses, logs []float64 }

func newMarginal(masses []float64) marginal {
	m := marginal{masses, make([]float64, len(masses))}
	simd.Log(m.logs, masses)
	return m
}

// transport is the dual of a transport problem, with u eliminated.
type transport struct {
	geometry
	a, b      marginal
	diameter2 float64
	same      bool // a is b, so that u is v
	logKv     []float64
}

func (t *transport) evaluate(ctx context.Context, g, logKu []float64) (float64, error) {
	var err error
	if t.same {
		err = t.blur(ctx, g, t.logKv)
		copy(logKu, t.logKv)
	} else {
		err = t.blurBoth(ctx, g, t.logKv, logKu)
	}
	return simd.Dot(t.a.masses, t.a.logs) - simd.Dot(t.a.masses, t.logKv), err
}

func (t *transport) solve(ctx context.Context, epsilon float64, control otcore.Control) (Value, error) {
	t.logKv = make([]float64, len(t.a.masses))
	it := newIteration(t, t.b.masses, t.b.logs, t.diameter2)
	from := it.cold
	if t.same {
		// No mass has far to go, so there is no need for stages.
		it.symmetric, from = 0, epsilon
	} else {
		it.newton = &newton{geometry: t, sources: len(t.a.masses)}
	}
	outcome, err := it.solve(ctx, from, epsilon, control)
	if err != nil {
		return Value{}, err
	}
	cost, err := t.cost(ctx, it.x, t.logKv)
	if !t.same {
		// Add what the mass that is still out of place would cost to move, to first order.
		for j, gradient := range it.gradient() {
			cost += epsilon * gradient * (it.x[j] - t.b.logs[j])
		}
	}
	return Value{TransportCost: math.Max(cost, 0), Entropic: epsilon * it.value, Convergence: outcome}, err
}

// Histograms solves the problem between two histograms on one grid.
func Histograms(ctx context.Context, grid otcore.Grid, a, b []float64, epsilon float64, control otcore.Control) (Value, error) {
	pair := newGridPair(grid, a, b)
	t := transport{geometry: pair, a: pair.a, b: newMarginal(occupied(nil, b)), diameter2: grid.Diameter2(), same: slices.Equal(a, b)}
	return t.solve(ctx, epsilon, control)
}

// HistogramsMemory returns the bytes that Histograms needs.
func HistogramsMemory(grid otcore.Grid) int64 {
	nodes := int64(grid.Len())
	return iterationMemory(nodes) + 8*12*nodes + kernelMemory(grid) + newtonMemory(nodes, nodes)
}

// Clouds solves the problem between two point clouds.
func Clouds(ctx context.Context, a, b otcore.Cloud, epsilon float64, control otcore.Control) (Value, error) {
	same := slices.Equal(a.Coords, b.Coords) && slices.Equal(a.Weights, b.Weights)
	// A translation changes the cost by a constant and the plan not at all.
	aMean, bMean := a.Mean(), b.Mean()
	a, b = arranged(ctx, a, aMean), arranged(ctx, b, bMean)
	pair := newCloudPair(a, b)
	lo, hi := otcore.Bounds(a, b)
	t := transport{geometry: pair, a: newMarginal(a.Weights), b: newMarginal(b.Weights), diameter2: otcore.Cost(lo, hi), same: same}
	value, err := t.solve(ctx, epsilon, control)
	value.TransportCost += otcore.Cost(aMean, bMean)
	value.Entropic += otcore.Cost(aMean, bMean)
	return value, err
}

// CloudsMemory returns the bytes that Clouds needs for n and m points, apart from copies of them.
func CloudsMemory(n, m int) int64 {
	size := int64(max(n, m))
	return iterationMemory(size) + cloudPairMemory(size) + newtonMemory(int64(n), int64(m))
}

// arranged returns the points of positive mass, less an origin, so ordered that each run of Lanes is compact.
func arranged(ctx context.Context, c otcore.Cloud, origin []float64) otcore.Cloud {
	order := slices.DeleteFunc(kd.Indices(c.Len()), func(i int32) bool { return c.Weight(int(i)) == 0 })
	kd.Sort(ctx, c, order, simd.Lanes)
	moved := otcore.Cloud{Dim: c.Dim}
	for _, i := range order {
		moved.Weights = append(moved.Weights, c.Weight(int(i)))
		for k, x := range c.Point(int(i)) {
			moved.Coords = append(moved.Coords, x-origin[k])
		}
	}
	return moved
}
