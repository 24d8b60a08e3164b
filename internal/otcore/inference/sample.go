// Package inference tests, regresses and clusters measures that have been
// embedded as Euclidean vectors, where a Fréchet mean is an ordinary mean.
package inference

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

// Sample is a list of vectors, held with mean 0 and variance 1 so that no
// statistic overflows and no threshold depends on the data's units.
type Sample struct {
	// Variance is the mean squared distance from the mean, in the data's units.
	// If it is 0, so is every row.
	Variance float64

	origin []float64
	scale  float64
	noise  float64        // in the rows' units
	rows   tangent.Matrix // (vector − origin) / scale
	points tangent.Matrix // as far apart as the rows, in as few coordinates as pays
}

// rounding is the relative error that a long sum can have gathered.
const rounding = 1e-13

// NewSample takes over the vectors, and overwrites them. Magnitude is the size
// of the numbers that they were computed from: differences that its rounding
// could explain count as none.
func NewSample(ctx context.Context, vectors tangent.Matrix, magnitude float64) (*Sample, error) {
	s, err := standardize(ctx, vectors, rounding*magnitude)
	if err == nil && s.Len() <= min(vectors.Width/2, maxCompressed) {
		s.points, err = compress(ctx, s.rows)
	}
	return s, err
}

func standardize(ctx context.Context, vectors tangent.Matrix, noise float64) (*Sample, error) {
	s := &Sample{origin: vectors.Center(), rows: vectors, points: vectors}
	variance := simd.Dot(vectors.Data, vectors.Data) / float64(s.Len())
	if math.Sqrt(variance) <= noise {
		clear(vectors.Data)
		return s, ctx.Err()
	}
	s.Variance, s.scale = variance, math.Sqrt(variance)
	s.noise = max(noise/s.scale, rounding)
	return s, parallel.Blocks(ctx, len(vectors.Data), 1<<16, func(_, lo, hi int) error {
		floats.Scale(1/s.scale, vectors.Data[lo:hi])
		return nil
	})
}

// maxCompressed is the number of rows at which compress costs about as much as
// the thousand permutations that it would speed up.
const maxCompressed = 400

// compress returns the coordinates of n rows in a basis of their span, which are
// n wide. Modified Gram–Schmidt keeps their distances even if the rows are dependent.
func compress(ctx context.Context, rows tangent.Matrix) (tangent.Matrix, error) {
	n := rows.Len()
	rest, coords := tangent.Matrix{Width: rows.Width, Data: slices.Clone(rows.Data)}, tangent.NewMatrix(n, n)
	for k := 0; k < n && ctx.Err() == nil; k++ {
		axis := rest.Row(k)
		length := math.Sqrt(simd.Dot(axis, axis))
		if length <= rounding {
			continue
		}
		floats.Scale(1/length, axis)
		coords.Row(k)[k] = length
		for i := k + 1; i < n; i++ {
			coords.Row(i)[k] = removeAxis(rest.Row(i), axis)
		}
	}
	return coords, ctx.Err()
}

// Len returns the number of vectors.
func (s *Sample) Len() int { return s.rows.Len() }

// subset returns a sample of some points. Its units are those of s's rows.
func (s *Sample) subset(ctx context.Context, members []int) (*Sample, error) {
	picked := tangent.NewMatrix(len(members), s.points.Width)
	for k, i := range members {
		copy(picked.Row(k), s.points.Row(i))
	}
	return standardize(ctx, picked, s.noise)
}

// vector returns what a row stands for, in the data's units.
func (s *Sample) vector(row []float64) []float64 {
	vector := slices.Clone(s.origin)
	simd.Axpy(s.scale, row, vector)
	return vector
}

// Partition describes a sample that is divided into groups, in the data's units.
type Partition struct {
	Counts    []int
	Means     [][]float64
	Variances []float64 // the mean squared distance of each group from its mean
	Distances []float64 // of each vector from the mean of its group
	Explained float64   // the share of the sample's variance that lies between the groups
}

// Divide describes the groups, of which none is empty; vector i is in group of[i].
func (s *Sample) Divide(ctx context.Context, of []int, groups int) (Partition, error) {
	p := Partition{Counts: countGroups(of, groups), Variances: make([]float64, groups), Distances: make([]float64, len(of))}
	means := groupMeans(s.rows, of, p.Counts)
	for i, j := range of {
		squared := s.Variance * simd.Distance2(s.rows.Row(i), means.Row(j))
		p.Distances[i] = math.Sqrt(squared)
		p.Variances[j] += squared / float64(p.Counts[j])
	}
	for j, count := range p.Counts {
		p.Means = append(p.Means, s.vector(means.Row(j)))
		p.Explained += float64(count) / float64(len(of)) * simd.Dot(means.Row(j), means.Row(j))
	}
	p.Explained = min(p.Explained, 1)
	return p, ctx.Err()
}

func countGroups(of []int, groups int) []int {
	counts := make([]int, groups)
	for _, j := range of {
		counts[j]++
	}
	return counts
}

// listGroups returns the members of each group, in order.
func listGroups(of []int) [][]int {
	members := make([][]int, slices.Max(of)+1)
	for i, j := range of {
		members[j] = append(members[j], i)
	}
	return members
}

func groupMeans(x tangent.Matrix, of, counts []int) tangent.Matrix {
	means := tangent.NewMatrix(len(counts), x.Width)
	for i, j := range of {
		simd.Axpy(1/float64(counts[j]), x.Row(i), means.Row(j))
	}
	return means
}

// removeAxis makes v orthogonal to a unit axis, and returns what it had along it.
func removeAxis(v, axis []float64) float64 {
	along := simd.Dot(v, axis)
	simd.Axpy(-along, axis, v)
	return along
}
