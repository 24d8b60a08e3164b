package tangent

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// Warp extends a map that is known at some points, its anchors, to every point.
// A displacement is the affine function that fits the anchors' best, plus a mean
// of what that leaves at the nearest anchors, weighted by inverse distance
// (Shepard's method, cut off smoothly). So anchors go exactly to their images,
// and the points between them are not gathered onto those.
type Warp struct {
	centre  []float64
	anchors Matrix // less the centre
	slope   Matrix // row k is the displacement per unit of coordinate k
	rest    Matrix // each anchor's displacement, less the slope's part
	probe   Matrix // a column (−2a, ‖a‖²) for each anchor a: (x, 1) times it ranks their distances from x
}

// NewWarp returns the warp that takes the points of a cloud, all of positive
// mass, to their images. Points that coincide go to the mean of theirs.
func NewWarp(from otcore.Cloud, images []float64) *Warp {
	dim := from.Dim
	w := &Warp{centre: from.Mean(), anchors: Matrix{Width: dim}, rest: Matrix{Width: dim}}
	masses := w.merge(from, Matrix{dim, images})
	w.fitSlope(masses)
	// In sorted order, each anchor would often be nearer than all before it, which slows the search.
	otcore.Rand(0, 0).Shuffle(len(masses), func(i, j int) {
		for k := range dim {
			w.anchors.Row(i)[k], w.anchors.Row(j)[k] = w.anchors.Row(j)[k], w.anchors.Row(i)[k]
			w.rest.Row(i)[k], w.rest.Row(j)[k] = w.rest.Row(j)[k], w.rest.Row(i)[k]
		}
	})
	w.probe = NewMatrix(dim+1, w.anchors.Len())
	for j := range w.anchors.Len() {
		a := w.anchors.Row(j)
		for k, x := range a {
			simd.Axpy(-x, w.slope.Row(k), w.rest.Row(j))
			w.probe.Row(k)[j] = -2 * x
		}
		w.probe.Row(dim)[j] = simd.Dot(a, a)
	}
	return w
}

// merge sets the anchors and their displacements, and returns their masses.
func (w *Warp) merge(from otcore.Cloud, images Matrix) []float64 {
	order := make([]int, from.Len())
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return slices.Compare(from.Point(a), from.Point(b)) })
	var masses []float64
	for n, i := range order {
		x := from.Point(i)
		if n == 0 || !slices.Equal(x, from.Point(order[n-1])) {
			masses = append(masses, 0)
			for k := range x {
				w.anchors.Data, w.rest.Data = append(w.anchors.Data, x[k]-w.centre[k]), append(w.rest.Data, 0)
			}
		}
		j := len(masses) - 1
		masses[j] += from.Weight(i)
		for k, y := range images.Row(i) {
			w.rest.Row(j)[k] += from.Weight(i) / masses[j] * (y - x[k] - w.rest.Row(j)[k])
		}
	}
	return masses
}

// fitSlope regresses the displacements on the anchors. The slope stays zero if
// they are too few to tell, and in directions along which they do not spread.
func (w *Warp) fitSlope(masses []float64) {
	dim := len(w.centre)
	w.slope = NewMatrix(dim, dim)
	if len(masses) < 4*dim {
		return
	}
	covariance, cross := NewMatrix(dim, dim), NewMatrix(dim, dim)
	for j, mass := range masses {
		for k, x := range w.anchors.Row(j) {
			simd.Axpy(mass*x, w.anchors.Row(j), covariance.Row(k))
			simd.Axpy(mass*x, w.rest.Row(j), cross.Row(k))
		}
	}
	const flat = 1e-10 // the share of the largest variance below which a direction has none
	var factors mat.SVD
	if factors.Factorize(mat.NewDense(dim, dim, covariance.Data), mat.SVDFull) && factors.Rank(flat) > 0 {
		factors.SolveTo(mat.NewDense(dim, dim, w.slope.Data), mat.NewDense(dim, dim, cross.Data), factors.Rank(flat))
	}
}

// neighbour is an anchor and its rank or distance from a point.
type neighbour struct {
	anchor int
	key    float64
}

// Apply moves the points of a cloud in place.
func (w *Warp) Apply(ctx context.Context, points otcore.Cloud) error {
	const batch, blockSize, neighbours = 8, 512, 8
	dim, m := points.Dim, w.anchors.Len()
	return parallel.Blocks(ctx, points.Len(), blockSize, func(_, lo, hi int) error {
		centred, ranks := NewMatrix(batch, dim+1), NewMatrix(batch, m)
		near := make([]neighbour, min(neighbours, m))
		for ; lo < hi && ctx.Err() == nil; lo += batch {
			rows := min(batch, hi-lo)
			for r := range rows {
				simd.Sub(centred.Row(r)[:dim], points.Point(lo+r), w.centre)
				centred.Row(r)[dim] = 1
			}
			simd.MatMul(ranks.Data, centred.Data, w.probe.Data, rows, dim+1, m)
			for r := range rows {
				smallest(near, ranks.Row(r))
				w.displace(points.Point(lo+r), centred.Row(r)[:dim], near)
			}
		}
		return nil
	})
}

// smallest sets near to the least of the keys, in increasing order.
func smallest(near []neighbour, keys []float64) {
	for n := range near {
		near[n].key = math.Inf(1)
	}
	bound := math.Inf(1)
	for anchor, key := range keys {
		if key >= bound {
			continue
		}
		n := len(near) - 1
		for ; n > 0 && near[n-1].key > key; n-- {
			near[n] = near[n-1]
		}
		near[n] = neighbour{anchor, key}
		bound = near[len(near)-1].key
	}
}

// displace moves a point, given also less the centre, by its nearest anchors.
func (w *Warp) displace(point, centred []float64, near []neighbour) {
	least, most := math.Inf(1), 0.0
	for n := range near {
		near[n].key = math.Sqrt(otcore.Cost(centred, w.anchors.Row(near[n].anchor)))
		least, most = min(least, near[n].key), max(most, near[n].key)
	}
	// The weight 1/d − 1/most, squared, vanishes as an anchor ceases to be near.
	total := 0.0
	for n, to := range near {
		weight := 1.0
		if to.key > least {
			weight = least / to.key * ((most - to.key) / (most - least))
		}
		near[n].key, total = weight*weight, total+weight*weight
	}
	for _, to := range near {
		simd.Axpy(to.key/total, w.rest.Row(to.anchor), point)
	}
	for k, x := range centred {
		simd.Axpy(x, w.slope.Row(k), point)
	}
}
