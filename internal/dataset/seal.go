package dataset

import (
	"context"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
)

// Seal checks the dataset, scales each measure to mass 1 and sorts 1-D samples.
// A measure whose Total is set has been scaled already, and is left as it is.
func (d *Dataset) Seal(ctx context.Context) error {
	if d.Kind == Histograms && d.Dim() == 1 && d.Edges == nil {
		d.Edges = otcore.Edges(d.Grid.Axes[0])
	}
	return parallel.For(ctx, d.Len(), func(_, i int) error {
		m := &d.Measures[i]
		if m.Total == 0 {
			m.Total = float64(len(m.Coords) / d.Dim())
			if m.Weights != nil {
				m.Total = otcore.Normalize(m.Weights)
			}
		}
		if d.Kind == Samples && d.Dim() == 1 && m.sorted.Len() == 0 {
			m.sorted = quantile.FromSample(m.Coords, m.Weights)
		}
		return nil
	})
}

// MaxCoordinate bounds a coordinate's size, so that sums of squared distances stay finite.
const MaxCoordinate = 1e100
