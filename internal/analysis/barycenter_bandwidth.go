package analysis

import (
	"context"
	"slices"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/barycenter"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
)

// perColumn checks a bandwidth, and returns one for each of dim columns.
func (b Bandwidth) perColumn(dim int) ([]float64, error) {
	if len(b) != 1 && len(b) != dim {
		return nil, invalid.Field("params.bandwidth", "has %d numbers for %d columns; give one for all, or one for each", len(b), dim)
	}
	if slices.Min(b) < 0 || slices.Max(b) > dataset.MaxCoordinate {
		return nil, invalid.Field("params.bandwidth", "must be from 0, for no smoothing, to %g", dataset.MaxCoordinate)
	}
	return slices.Repeat(b, dim/len(b)), nil
}

// ruleBandwidth returns the weighted mean of the measures' bandwidths by
// Silverman's rule. For histograms it is at least half the widest step, so that the bins blend.
func (c cohort) ruleBandwidth(ctx context.Context) (Bandwidth, error) {
	own := make([][]float64, c.Len())
	err := parallel.For(ctx, c.Len(), func(_, i int) error {
		size := sampleSize(&c.Measures[i], c.Dim())
		if size == 0 {
			size = float64(c.Cloud(i).Len())
		}
		if c.Dim() == 1 {
			own[i] = []float64{barycenter.LineBandwidth(c.Quantile(i, dataset.Center), size)}
		} else {
			own[i] = barycenter.CloudBandwidth(c.Cloud(i), size)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	bandwidth := barycenter.Mixture(own, c.weights)
	for k := range c.Grid.Axes {
		bandwidth[k] = max(bandwidth[k], otcore.Grid{Axes: c.Grid.Axes[k : k+1]}.MaxStep()/2)
	}
	return bandwidth, nil
}

// smoothedInputs returns each of the masses on a grid smoothed by a Gaussian kernel.
func smoothedInputs(ctx context.Context, grid otcore.Grid, inputs [][]float64, bandwidth []float64) ([][]float64, error) {
	smooth := make([][]float64, len(inputs))
	return smooth, parallel.For(ctx, len(inputs), func(_, i int) (err error) {
		smooth[i], err = barycenter.SmoothGrid(ctx, grid, inputs[i], bandwidth)
		return err
	})
}

// smoothingCost returns the cost of smoothedInputs.
func smoothingCost(n int, grid otcore.Grid, bandwidth []float64) Cost {
	cost := Cost{Memory: 8 * int64(grid.Len()) * int64(n+parallel.Width())}
	for k, nodes := range grid.Axes {
		reach := otcore.Nearest(nodes, nodes[0]+10*bandwidth[k])
		cost.Work += float64(n) * float64(reach) * (1e-9*float64(grid.Len()) + 2e-8*float64(len(nodes)))
	}
	return cost
}
