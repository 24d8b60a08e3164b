package dataset

import (
	"errors"
	"fmt"
	"math"

	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
)

// checkShape checks all but the measures' own numbers, and completes a 1-D grid.
func (d *Dataset) checkShape() error {
	switch {
	case d.Kind != Samples && d.Kind != Histograms:
		return invalid.Field("kind", "%s is not a kind of dataset; use samples or histograms", invalid.Quote(string(d.Kind)))
	case d.Len() == 0:
		return invalid.Errorf("there are no measures; a dataset needs at least one")
	case d.Dim() == 0:
		return invalid.Errorf("there are no coordinates; a dataset needs at least one column of numbers")
	}
	if first, second, found := repeated(d.IDs()); found {
		return invalid.Errorf("duplicate id %s, on measures %d and %d; give each measure its own id", invalid.Quote(d.Measures[first].ID), first, second)
	}
	if first, _, found := repeated(d.ColumnNames()); found {
		return invalid.Errorf("two columns are named %s; give each its own name", invalid.Quote(d.Columns[first].Name))
	}
	for _, label := range d.Labels {
		if len(label.Values) != d.Len() {
			return invalid.Errorf("label %s has %d values for %d measures; give one for each", invalid.Quote(label.Name), len(label.Values), d.Len())
		}
	}
	if d.Kind == Histograms {
		return d.checkGrid()
	}
	return nil
}

func repeated(names []string) (first, second int, found bool) {
	seen := make(map[string]int, len(names))
	for i, name := range names {
		if first, ok := seen[name]; ok {
			return first, i, true
		}
		seen[name] = i
	}
	return 0, 0, false
}

func (d *Dataset) checkGrid() error {
	if d.Edges != nil {
		if err := d.checkEdges(); err != nil {
			return invalid.Field("edges", "%v", err)
		}
	}
	if d.Grid.Dim() != d.Dim() {
		return invalid.Field("axes", "there are %d axes for %d columns; give one list of bin centres for each dimension", d.Grid.Dim(), d.Dim())
	}
	bins := 1.0
	for k, axis := range d.Grid.Axes {
		if err := checkIncreasing(axis, 1); err != nil {
			return invalid.Field(fmt.Sprintf("axes[%d]", k), "%v", err)
		}
		if bins *= float64(len(axis)); bins > math.MaxInt32 {
			return invalid.Field("axes", "the grid has over %d bins, which is too large for memory; use coarser axes", math.MaxInt32)
		}
	}
	if d.Dim() == 1 && d.Edges == nil {
		d.Edges = otcore.Edges(d.Grid.Axes[0])
	}
	return nil
}

// checkEdges checks given edges against the bin centres, which default to their midpoints.
func (d *Dataset) checkEdges() error {
	if d.Dim() != 1 || d.Grid.Dim() > 1 {
		return errors.New("they apply to 1-D histograms only; give axes alone")
	}
	if d.Grid.Dim() == 0 {
		if err := checkIncreasing(d.Edges, 2); err != nil {
			return err
		}
		centres := make([]float64, len(d.Edges)-1)
		for j := range centres {
			centres[j] = d.Edges[j] + (d.Edges[j+1]-d.Edges[j])/2
		}
		d.Grid.Axes = [][]float64{centres}
	}
	centres := d.Grid.Axes[0]
	if len(d.Edges) != len(centres)+1 {
		return fmt.Errorf("there are %d edges for %d bin centres; give either axes or edges", len(d.Edges), len(centres))
	}
	for j, x := range centres {
		if lo, hi := d.Edges[j], d.Edges[j+1]; !(lo <= x && x <= hi && hi-lo <= 4*MaxCoordinate) {
			return fmt.Errorf("bin %d, from %v to %v, does not fit its centre %v; give either axes or edges", j, lo, hi, x)
		}
	}
	return nil
}

func checkIncreasing(values []float64, atLeast int) error {
	if len(values) < atLeast {
		return fmt.Errorf("there are %d values; give at least %d", len(values), atLeast)
	}
	for j, x := range values {
		if !(math.Abs(x) <= MaxCoordinate) {
			return fmt.Errorf("value %d is %v; coordinates must be finite and within ±%g", j, x, MaxCoordinate)
		}
		if j > 0 && x <= values[j-1] {
			return fmt.Errorf("value %d is %v, after %v; the values must be strictly increasing", j, x, values[j-1])
		}
	}
	return nil
}

func (d *Dataset) checkSizes(m *Measure) error {
	if d.Kind == Histograms {
		if len(m.Weights) != d.Grid.Len() {
			return fmt.Errorf("it has %d weights, and the grid has %d bins; give one weight for each bin", len(m.Weights), d.Grid.Len())
		}
		return nil
	}
	points := len(m.Coords) / d.Dim()
	switch {
	case len(m.Coords) == 0:
		return errors.New("it has no points; remove it or give it at least one")
	case len(m.Coords)%d.Dim() != 0:
		return fmt.Errorf("its %d coordinates do not make points of %d dimensions", len(m.Coords), d.Dim())
	case m.Weights != nil && len(m.Weights) != points:
		return fmt.Errorf("it has %d weights for %d points; give one weight for each point, or none", len(m.Weights), points)
	}
	for _, label := range m.PointLabels {
		if len(label.Values) != points {
			return fmt.Errorf("point label %s has %d values for %d points; give one for each", invalid.Quote(label.Name), len(label.Values), points)
		}
	}
	return nil
}
