// Package sliced estimates the sliced Wasserstein distance (Rabin, Peyré, Delon
// and Bernot): SW2² is the mean, over directions θ uniform on the sphere, of
// W2² between the projections of two measures on θ.
package sliced

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
)

// Pair names two clouds by their indices.
type Pair struct{ A, B int32 }

// Estimate is a Monte Carlo estimate of SW2, which is not squared.
type Estimate struct{ Distance, StandardError float64 }

// minFrames is the fewest independent frames from which an error is estimated,
// given as many projections.
const minFrames = 16

// Memory returns a bound on the bytes that Distances needs.
func Memory(points, pairs int64, dim, projections int) int64 {
	const perPoint, perPair = 80, 32
	return points*int64(frameSize(dim, projections))*perPoint + pairs*perPair
}

func frameSize(dim, projections int) int { return max(1, min(dim, projections/minFrames, 4)) }

// Distances estimates SW2 for each pair, from at least two projections. All
// pairs share the directions, so the estimates obey the triangle inequality.
//
// Directions come in independent frames of orthogonal ones, whose errors partly
// cancel. The standard error is taken from the spread between frames.
func Distances(ctx context.Context, clouds []otcore.Cloud, pairs []Pair, projections int, seed int64, progress otcore.Progress) ([]Estimate, error) {
	dim, origin := clouds[0].Dim, clouds[0].Point(0)
	if dim == 1 {
		projections = 2 // a line has one direction, and the second shows that the error is zero
	}
	size := frameSize(dim, projections)
	tallies := make([]tally, len(pairs))
	pairsPerTask := max(1, 1<<14/clouds[0].Len())
	frames := 0
	for done := 0; done < projections; done += size {
		directions := frame(otcore.Rand(seed, frames), min(size, projections-done), dim)
		funcs := make([]quantile.Func, len(directions)*len(clouds))
		err := parallel.For(ctx, len(funcs), func(_, k int) error {
			funcs[k] = project(clouds[k%len(clouds)], origin, directions[k/len(clouds)])
			return nil
		})
		if err != nil {
			return nil, err
		}
		table := quantile.NewTable(funcs)
		err = parallel.Blocks(ctx, len(pairs), pairsPerTask, func(_, lo, hi int) error {
			for p := lo; p < hi; p++ {
				var sum float64
				for first := 0; first < len(funcs); first += len(clouds) {
					sum += table.Distance2(first+int(pairs[p].A), first+int(pairs[p].B))
				}
				tallies[p].add(sum, float64(len(directions)), float64(done))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		frames++
		progress.Report(float64(done+size) / float64(projections))
	}
	estimates := make([]Estimate, len(pairs))
	for p, t := range tallies {
		if t.mean > 0 {
			// The delta method carries the error of the mean to its root.
			root := math.Sqrt(t.mean)
			estimates[p] = Estimate{root, t.spread / math.Sqrt(float64((frames-1)*projections)) / (2 * root)}
		}
	}
	return estimates, nil
}

// tally is a running mean, and the root of the summed squared deviations from
// it, by Welford's method. The square itself could overflow.
type tally struct{ mean, spread float64 }

// add counts a frame of n values with the given sum, after seen earlier ones.
func (t *tally) add(sum, n, seen float64) {
	deviation := sum/n - t.mean
	t.mean += deviation * (n / (seen + n))
	t.spread = math.Hypot(t.spread, deviation*math.Sqrt(n*seen/(seen+n)))
}

// frame draws n orthonormal directions, each of them uniform on the sphere.
func frame(random *rand.Rand, n, dim int) [][]float64 {
	directions := make([][]float64, n)
	for i := range directions {
		direction := make([]float64, dim)
		for k := range direction {
			direction[k] = random.NormFloat64()
		}
		for _, earlier := range directions[:i] {
			floats.AddScaled(direction, -floats.Dot(direction, earlier), earlier)
		}
		floats.Scale(1/floats.Norm(direction, 2), direction)
		directions[i] = direction
	}
	return directions
}

// project returns the law of ⟨x − origin, direction⟩. An origin among the data
// keeps the digits of points that lie far from zero.
func project(c otcore.Cloud, origin, direction []float64) quantile.Func {
	values := make([]float64, c.Len())
	for i := range values {
		var sum float64
		for k, x := range c.Point(i) {
			sum += (x - origin[k]) * direction[k]
		}
		values[i] = sum
	}
	return quantile.FromSample(values, c.Weights)
}
