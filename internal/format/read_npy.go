package format

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/format/npy"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

// maxColumns bounds the dimension of points.
const maxColumns = 1 << 16

// readStack reads an array of measures, or a vector as one measure.
func (d *Decoder) readStack(ctx context.Context, array *npy.Array) (*dataset.Dataset, error) {
	shape := array.Shape
	if len(shape) == 1 {
		shape = []int{1, shape[0]}
	}
	return d.readArray(ctx, array, shape)
}

// readArray reads an array as if it had the given shape, whose first axis runs over measures.
func (d *Decoder) readArray(ctx context.Context, array *npy.Array, shape []int) (*dataset.Dataset, error) {
	data := &dataset.Dataset{Kind: d.options.Kind}
	switch {
	case data.Kind == "":
		return nil, invalid.Field("kind", "is required for an array; add kind=histograms for shape (measures, *bins), "+
			"or kind=samples for (measures, points) or (measures, points, dimensions); this one has shape %v", array.Shape)
	case len(shape) < 2 || array.Len() == 0:
		return nil, invalid.Errorf("the array has shape %v, which holds no measure", array.Shape)
	case data.Kind == dataset.Samples && (len(shape) > 3 || len(shape) == 3 && shape[2] > maxColumns):
		return nil, invalid.Errorf("the array has shape %v; samples need (measures, points) or (measures, points, dimensions), "+
			"with at most %d dimensions", array.Shape, maxColumns)
	}
	if err := d.budget.Measures(shape[0]); err != nil {
		return nil, err
	}
	if err := d.budget.Hold(array.Len(), 8); err != nil {
		return nil, err
	}
	rows, err := array.Rows(ctx, shape[0])
	if err != nil {
		return nil, err
	}
	if data.Kind == dataset.Samples {
		data.Columns = defaultColumns(len(rows[0]) / shape[1])
		data.Measures = mapped(rows, func(row []float64) dataset.Measure { return dataset.Measure{Coords: row} })
		return data, nil
	}
	setUnitGrid(data, shape[1:]...)
	data.Measures = mapped(rows, func(row []float64) dataset.Measure { return dataset.Measure{Weights: row} })
	return data, nil
}

// setUnitGrid puts bins at 0, 1, 2... on each axis. Two such axes are a picture's rows and columns.
func setUnitGrid(data *dataset.Dataset, shape ...int) {
	for _, n := range shape {
		axis := make([]float64, n)
		for j := range axis {
			axis[j] = float64(j)
		}
		data.Grid.Axes = append(data.Grid.Axes, axis)
	}
	if data.Columns, data.Image = defaultColumns(len(shape)), len(shape) == 2; data.Image {
		data.Columns = []dataset.Column{{Name: "row"}, {Name: "column"}}
	}
}

// dropMissing drops the points that hold a number, such as NaN or -999, that the missing option lists.
func (d *Decoder) dropMissing(data *dataset.Dataset) {
	var codes []float64
	for _, text := range d.options.Missing {
		if code, err := strconv.ParseFloat(text, 64); err == nil {
			codes = append(codes, code)
		}
	}
	if codes == nil {
		return
	}
	dropNaN := slices.ContainsFunc(codes, math.IsNaN)
	isMissing := func(x float64) bool { return dropNaN && math.IsNaN(x) || slices.Contains(codes, x) }
	for i := range data.Measures {
		m, points := &data.Measures[i], data.Points(i)
		var kept []int
		for j := range points {
			if !slices.ContainsFunc(m.Coords[j*data.Dim():(j+1)*data.Dim()], isMissing) {
				kept = append(kept, j)
			}
		}
		if len(kept) < points {
			*m = m.WithPoints(data.Dim(), kept)
			d.reading.DroppedRows += points - len(kept)
		}
	}
}
