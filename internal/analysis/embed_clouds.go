package analysis

import (
	"cmp"
	"context"
	"slices"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/otcore"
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
		clouds[i], err = resample.Reduce(ctx, data.Cloud(i), limit, otcore.Rand(seed, 0))
		return err
	})
}

// measureSize returns the points of measure i, or its occupied bins.
func measureSize(data *dataset.Dataset, i int) int {
	if data.Kind == dataset.Histograms {
		return tangent.Occupied(data.Measures[i].Weights)
	}
	return len(data.Measures[i].Coords) / data.Dim()
}

// countReduced returns how many measures embeddedClouds reduces.
func countReduced(data *dataset.Dataset, limit int) int {
	count := 0
	for i := range data.Measures {
		if data.Dim() > 1 && measureSize(data, i) > limit {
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
	largest := slices.MaxFunc(clouds, func(a, b otcore.Cloud) int { return cmp.Compare(a.Len(), b.Len()) })
	start, err := resample.Reduce(ctx, largest, size, otcore.Rand(seed, 0))
	return start, nil, err
}
