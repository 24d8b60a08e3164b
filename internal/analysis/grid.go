package analysis

import (
	"context"
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
)

// GridSpec asks for equally spaced nodes from min to max, inclusive.
type GridSpec struct {
	Size []int     `json:"size,omitempty" doc:"Nodes on each axis. Default: 256 in 1-D, 64 in 2-D, 32 in 3-D."`
	Min  []float64 `json:"min,omitempty" doc:"The first node on each axis. Default: the least value in the data."`
	Max  []float64 `json:"max,omitempty" doc:"The last node on each axis. Default: the greatest value in the data."`
}

const (
	maxGridDim   = 3
	maxGridNodes = 1 << 26
)

var defaultGridSize = [maxGridDim + 1]int{1: 256, 2: 64, 3: 32}

// resolve fills in the defaults and returns the grid. Histograms keep their own
// grid unless the request gives another.
func (s *GridSpec) resolve(data *dataset.Dataset) (otcore.Grid, error) {
	dim := data.Dim()
	if dim > maxGridDim {
		return otcore.Grid{}, invalid.Field("params.method", "this method works on a grid of at most %d dimensions, and the data has %d; "+
			"choose fewer with select.columns, or use a method for point clouds", maxGridDim, dim)
	}
	if data.Kind == dataset.Histograms && s.Size == nil && s.Min == nil && s.Max == nil {
		return data.Grid, nil
	}
	defaultBounds := s.Min == nil && s.Max == nil
	s.fill(data)
	if err := s.check(dim); err != nil {
		return otcore.Grid{}, err
	}
	grid := otcore.RegularGrid(s.Size, s.Min, s.Max)
	for k, nodes := range grid.Axes {
		if len(slices.Compact(slices.Clone(nodes))) < len(nodes) {
			return grid, invalid.Field("params.grid", "%q spans too little for %d distinct nodes; widen min and max", data.Columns[k].Name, len(nodes))
		}
		if defaultBounds && data.Kind == dataset.Samples && crowded(data, k, nodes) {
			return grid, invalid.Field("params.grid", "a grid from %g to %g would put over half of the distinct values of %q on one node; "+
				"transform it with a prepare job (asinh suits cytometry markers), or give grid.min and grid.max", s.Min[k], s.Max[k], data.Columns[k].Name)
		}
	}
	return grid, nil
}

func (s *GridSpec) fill(data *dataset.Dataset) {
	if s.Min == nil || s.Max == nil {
		lo, hi := otcore.Bounds(data.Clouds()...)
		if s.Min == nil {
			s.Min = lo
		}
		if s.Max == nil {
			s.Max = hi
		}
	}
	if s.Size == nil {
		s.Size = slices.Repeat([]int{defaultGridSize[data.Dim()]}, data.Dim())
		for k := range min(len(s.Size), len(s.Min), len(s.Max)) {
			if s.Min[k] == s.Max[k] {
				s.Size[k] = 1
			}
		}
	}
}

func (s *GridSpec) check(dim int) error {
	if len(s.Size) != dim || len(s.Min) != dim || len(s.Max) != dim {
		return invalid.Field("params.grid", "size, min and max need one number for each of the data's %d dimensions", dim)
	}
	nodes := 1.0
	for k, size := range s.Size {
		switch {
		case size < 1:
			return invalid.Field("params.grid.size", "axis %d has %d nodes; it needs at least 1", k, size)
		case s.Max[k] < s.Min[k] || math.Abs(s.Min[k]) > dataset.MaxCoordinate || math.Abs(s.Max[k]) > dataset.MaxCoordinate:
			return invalid.Field("params.grid", "axis %d runs from %g to %g; min must be below max, and both within ±%g", k, s.Min[k], s.Max[k], dataset.MaxCoordinate)
		}
		nodes *= float64(size)
	}
	if nodes > maxGridNodes {
		return invalid.Field("params.grid.size", "%.3g nodes would not fit in memory; the limit is %d, so use a coarser grid", nodes, maxGridNodes)
	}
	return nil
}

// crowded reports whether over half of a column's distinct values share a node,
// judging large data by an even subsample. A few values, or a few nodes, cannot
// help sharing, and do not count.
func crowded(data *dataset.Dataset, column int, nodes []float64) bool {
	const sampleSize, few = 1 << 16, 8
	stride := data.Dim() * (1 + int(data.Values())/data.Dim()/sampleSize)
	var values []float64
	for i := range data.Measures {
		coords := data.Measures[i].Coords
		for j := column; j < len(coords); j += stride {
			values = append(values, coords[j])
		}
	}
	values = slices.Compact(quantile.Sorted(values))
	if len(values) < few || len(nodes) < few {
		return false
	}
	counts := make([]int, len(nodes))
	for _, x := range values {
		counts[otcore.Nearest(nodes, x)]++
	}
	return 2*slices.Max(counts) > len(values)
}

// binned returns each measure's masses on the grid. The caller must not change them.
func binned(ctx context.Context, data *dataset.Dataset, grid otcore.Grid) ([][]float64, error) {
	own := data.Kind == dataset.Histograms && slices.EqualFunc(grid.Axes, data.Grid.Axes, slices.Equal)
	masses := make([][]float64, data.Len())
	return masses, parallel.For(ctx, data.Len(), func(_, i int) error {
		if own {
			masses[i] = data.Measures[i].Weights
		} else {
			masses[i] = grid.Bin(data.Cloud(i))
		}
		return nil
	})
}
