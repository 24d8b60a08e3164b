package sinkhorn

import (
	"cmp"
	"context"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// laplacian is the Laplacian of a bipartite graph plus a diagonal, which ties
// vertices to a ground held at zero. Sources are numbered before targets.
type laplacian struct {
	sources int
	links   []link
	ground  []float64
}

func newLaplacian(sources, targets int, links []link) *laplacian {
	return &laplacian{sources: sources, links: links, ground: make([]float64, sources+targets)}
}

func (l *laplacian) times(dst, x []float64) {
	simd.Mul(dst, l.ground, x)
	for _, e := range l.links {
		target := l.sources + int(e.target)
		flow := e.mass * (x[e.source] - x[target])
		dst[e.source] += flow
		dst[target] -= flow
	}
}

// solve returns a rough solution, by preconditioned conjugate gradients. It overwrites rhs.
func (l *laplacian) solve(ctx context.Context, rhs []float64) ([]float64, error) {
	const maxSteps, reduction = 50, 1e-4
	factors, err := l.factorize(ctx)
	n := len(rhs)
	x, z, direction, product := make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)
	var first, previous float64
	for step := 0; step < maxSteps && err == nil; step++ {
		factors.solve(z, rhs)
		energy := simd.Dot(z, rhs)
		if first = cmp.Or(first, energy); energy <= reduction*first {
			break
		}
		if step > 0 {
			simd.Axpy(energy/previous, direction, z)
		}
		direction, z, previous = z, direction, energy
		l.times(product, direction)
		length := energy / simd.Dot(direction, product)
		simd.Axpy(length, direction, x)
		simd.Axpy(-length, product, rhs)
		err = ctx.Err()
	}
	return x, err
}

type edge struct {
	to     int32
	weight float64
}

// elimination is an approximate Cholesky factorisation.
type elimination struct {
	order  []int32
	degree []float64 // per vertex, when it was eliminated
	shares [][]edge  // per vertex, its later neighbours' shares of that degree
}

// factorize eliminates the vertices in turn. Exact elimination would join all
// of a vertex's neighbours; this joins them by a random tree that equals that
// clique on average (Kyng and Sachdeva 2016), so the graph never grows.
func (l *laplacian) factorize(ctx context.Context) (*elimination, error) {
	n, rng := len(l.ground), otcore.Rand(0, 0)
	f := &elimination{degree: slices.Clone(l.ground), shares: make([][]edge, n)}
	rank := make([]int, n)
	for v := range l.sources {
		f.order, rank[v] = append(f.order, int32(v)), v
	}
	for _, j := range rng.Perm(n - l.sources) {
		rank[l.sources+j] = len(f.order)
		f.order = append(f.order, int32(l.sources+j))
	}
	for _, e := range l.links {
		f.shares[e.source] = append(f.shares[e.source], edge{int32(l.sources) + e.target, e.mass})
	}
	seen, below := make([]int, n), []float64(nil)
	for turn, v := range f.order {
		if turn%256 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		edges := mergeParallel(f.shares[v], seen)
		slices.SortFunc(edges, func(a, b edge) int { return cmp.Compare(b.weight, a.weight) })
		below = append(below[:0], 0) // below[i] is the weight of the edges heavier than edge i
		for i, e := range edges {
			below = append(below, below[i]+e.weight)
		}
		ground := f.degree[v]
		f.degree[v] = max(ground+below[len(edges)], 1e-300)
		for i := range edges {
			share := edges[i].weight / f.degree[v]
			edges[i].weight = share
			f.degree[edges[i].to] += share * ground
			if i == 0 {
				continue
			}
			heavier, _ := slices.BinarySearch(below[1:i], rng.Float64()*below[i])
			a, b := edges[i].to, edges[heavier].to
			if rank[a] > rank[b] {
				a, b = b, a
			}
			f.shares[a] = append(f.shares[a], edge{b, share * below[i]})
		}
		f.shares[v] = edges
	}
	return f, nil
}

// mergeParallel sums edges to the same vertex. Seen is all zero, before and after.
func mergeParallel(edges []edge, seen []int) []edge {
	merged := edges[:0]
	for _, e := range edges {
		if at := seen[e.to]; at > 0 {
			merged[at-1].weight += e.weight
			continue
		}
		merged = append(merged, e)
		seen[e.to] = len(merged)
	}
	for _, e := range merged {
		seen[e.to] = 0
	}
	return merged
}

func (f *elimination) solve(x, rhs []float64) {
	copy(x, rhs)
	for _, v := range f.order {
		for _, e := range f.shares[v] {
			x[e.to] += e.weight * x[v]
		}
	}
	for _, v := range slices.Backward(f.order) {
		sum := x[v] / f.degree[v]
		for _, e := range f.shares[v] {
			sum += e.weight * x[e.to]
		}
		x[v] = sum
	}
}
