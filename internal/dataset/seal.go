package dataset

import (
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// MaxCoordinate bounds a coordinate's size, so that sums of squared distances stay finite.
const MaxCoordinate = 1e100

// unitTolerance is how far from 1 rounding can take the sum of scaled masses.
const unitTolerance = 1e-15

// Seal checks the dataset, scales each measure to mass 1 and sorts 1-D samples.
// A measure whose Total is set has been scaled already, and is left as it is.
// Seal never writes to the slices of a measure, so datasets can share them.
func (d *Dataset) Seal(ctx context.Context) error {
	if err := d.SealUnsorted(ctx); err != nil {
		return err
	}
	return d.Sort(ctx)
}

// Sort sorts 1-D samples on all cores. Otherwise each is sorted when it is first needed.
func (d *Dataset) Sort(ctx context.Context) error {
	if d.Kind != Samples || d.Dim() != 1 {
		return nil
	}
	return parallel.For(ctx, d.Len(), func(_, i int) error {
		d.Measures[i].sorted()
		return nil
	})
}

// SealUnsorted is Seal without Sort, which can then run while the dataset is being stored.
func (d *Dataset) SealUnsorted(ctx context.Context) error {
	if err := d.checkShape(); err != nil {
		return err
	}
	// Every measure is tried, so that the fault reported is the first one, whichever worker finds it.
	faults := make([]error, d.Len())
	const valuesPerTask = 1 << 14
	if err := parallel.Blocks(ctx, d.Len(), 1+int(valuesPerTask*int64(d.Len())/max(d.Values(), 1)), func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			faults[i] = d.sealMeasure(&d.Measures[i])
		}
		return nil
	}); err != nil {
		return err
	}
	for i, fault := range faults {
		if fault != nil {
			return invalid.Errorf("measure %s: %v", invalid.Quote(d.Measures[i].ID), fault)
		}
	}
	return nil
}

// contents identifies the memory that a measure held when it was sealed. A copy
// that is given other points or weights no longer matches, and is sealed afresh.
type contents struct {
	coords, weights *float64
	values, dim     int
}

func (m *Measure) contents(dim int) contents {
	c := contents{values: len(m.Coords) + len(m.Weights), dim: dim}
	if len(m.Coords) > 0 {
		c.coords = &m.Coords[0]
	}
	if len(m.Weights) > 0 {
		c.weights = &m.Weights[0]
	}
	return c
}

func (d *Dataset) sealMeasure(m *Measure) error {
	if err := d.checkSizes(m); err != nil {
		return err
	}
	if m.Total != 0 && m.sealed == m.contents(d.Dim()) {
		return nil
	}
	if err := d.checkCoordinates(m.Coords); err != nil {
		return err
	}
	if err := m.scale(d.Dim()); err != nil {
		return err
	}
	m.sorted = nil
	if d.Kind == Samples && d.Dim() == 1 {
		points, weights := m.Coords, m.Weights
		m.sorted = sync.OnceValue(func() quantile.Func { return quantile.FromSample(points, weights) })
	}
	m.sealed = m.contents(d.Dim())
	return nil
}

func (d *Dataset) checkCoordinates(coords []float64) error {
	if simd.Dot(coords, coords) < MaxCoordinate*MaxCoordinate/2 {
		return nil // none can be too large, or NaN, if the sum of their squares is neither
	}
	for i, x := range coords {
		if !(math.Abs(x) <= MaxCoordinate) {
			return fmt.Errorf("point %d has %v in column %s; coordinates must be finite and within ±%g, so remove or correct it",
				i/d.Dim(), x, invalid.Quote(d.Columns[i%d.Dim()].Name), MaxCoordinate)
		}
	}
	return nil
}

func (m *Measure) scale(dim int) error {
	if m.Weights == nil {
		m.Total = float64(len(m.Coords) / dim)
		return nil
	}
	for j, w := range m.Weights {
		if !(w >= 0 && w <= math.MaxFloat64) {
			return fmt.Errorf("weight %d is %v; a mass must be finite and not negative", j, w)
		}
	}
	total := otcore.Total(m.Weights)
	switch {
	case total == 0:
		return fmt.Errorf("its %d weights are all zero, so its total mass is zero; remove it or give it some mass", len(m.Weights))
	case !(total <= math.MaxFloat64):
		return fmt.Errorf("the sum of its %d weights overflows; scale them down", len(m.Weights))
	case math.Abs(total-1) > unitTolerance:
		scaled := make([]float64, len(m.Weights))
		for j, w := range m.Weights {
			scaled[j] = w / total
		}
		m.Weights = scaled
	}
	if m.Total == 0 {
		m.Total = total
	}
	return nil
}
