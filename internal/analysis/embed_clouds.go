package analysis

import (
	"cmp"
	"context"
	"slices"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/barycenter"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/resample"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

// embeddedClouds returns each measure as at most limit points. A measure is
// reduced in the same way wherever it stands, in whichever dataset.
func embeddedClouds(ctx context.Context, data *dataset.Dataset, limit int, seed int64) ([]otcore.Cloud, error) {
	clouds := make([]otcore.Cloud, data.Len())
	return clouds, parallel.For(ctx, data.Len(), func(_, i int) (err error) {
		if data.Kind == dataset.Histograms {
			clouds[i] = tangent.Coarsen(data.Grid, data.Measures[i].Weights, limit)
			return nil
		}
		clouds[i], err = resample.Reduce(ctx, withoutEmpty(data.Cloud(i)), limit, otcore.Rand(seed, 0))
		return err
	})
}

// countReduced returns how many measures embeddedClouds reduces.
func countReduced(data *dataset.Dataset, limit int) int {
	count := 0
	for i := range data.Measures {
		if data.Dim() > 1 && occupiedPoints(data, i) > limit {
			count++
		}
	}
	return count
}

// roughBarycenter estimates the barycenter of the data, which the clouds stand
// for, by at most size atoms. The sketch is nil unless they lie on a lattice.
func roughBarycenter(ctx context.Context, data *dataset.Dataset, clouds []otcore.Cloud, size int, seed int64, progress otcore.Progress) (otcore.Cloud, *tangent.Sketch, error) {
	if sketchable(data) {
		histograms, err := binned(ctx, data, data.Grid)
		if err != nil {
			return otcore.Cloud{}, nil, err
		}
		sketch, err := tangent.NewSketch(ctx, data.Grid, histograms, size, seed)
		return sketch.Atoms, &sketch, err
	}
	const tolerance, budget = 1e-2, 5 // tangent.Maps takes one more step
	support, err := freeBarycenter(clouds, size, seed).Solve(ctx, otcore.Control{Tolerance: tolerance, MaxIterations: budget, Progress: progress})
	if err != nil {
		return otcore.Cloud{}, nil, err
	}
	return support.Cloud, nil, nil
}

// freeBarycenter poses the barycenter of clouds, with no more atoms than the largest has points.
func freeBarycenter(clouds []otcore.Cloud, size int, seed int64) barycenter.FreeSupport {
	largest := slices.MaxFunc(clouds, func(a, b otcore.Cloud) int { return cmp.Compare(a.Len(), b.Len()) })
	return barycenter.FreeSupport{Inputs: clouds, Weights: otcore.Uniform(len(clouds)), Size: min(size, largest.Len()), Seed: seed}
}

// withoutEmpty drops the points that have no mass.
func withoutEmpty(cloud otcore.Cloud) otcore.Cloud {
	if !slices.Contains(cloud.Weights, 0) {
		return cloud
	}
	kept := otcore.Cloud{Dim: cloud.Dim}
	for i, mass := range cloud.Weights {
		if mass > 0 {
			kept.Coords, kept.Weights = append(kept.Coords, cloud.Point(i)...), append(kept.Weights, mass)
		}
	}
	return kept
}
