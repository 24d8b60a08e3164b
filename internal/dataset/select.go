package dataset

import (
	"context"
	"slices"
	"strings"

	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
)

// Selection picks measures and columns of a dataset. The zero value picks
// every measure, and every column but an instrument's clock.
type Selection struct {
	IDs     []string `json:"ids,omitempty" minItems:"1" doc:"Keep these measures, in this order."`
	Where   Where    `json:"where,omitempty" doc:"For each label, the value or values to keep. A point label keeps points instead of measures."`
	Columns []string `json:"columns,omitempty" minItems:"1" doc:"Keep these columns, in this order. Histograms are summed over the others."`
}

// Select returns the sealed dataset that s picks, sharing memory with d where it can.
func (d *Dataset) Select(ctx context.Context, s Selection) (*Dataset, error) {
	columns, err := d.selectedColumns(s.Columns)
	if err != nil {
		return nil, err
	}
	picked := d
	if s.IDs != nil {
		if picked, err = picked.withIDs(s.IDs); err != nil {
			return nil, err
		}
	}
	if len(s.Where) > 0 {
		if picked, err = s.Where.apply(ctx, d, picked); err != nil {
			return nil, err
		}
	}
	if picked, err = picked.WithColumns(ctx, columns); err != nil || picked == d {
		return picked, err
	}
	return picked, picked.Seal(ctx)
}

// Column returns the index of the column with the given name. Failing an exact
// match it takes a stain, or a name in another letter case, if only one fits.
func (d *Dataset) Column(name string) (int, bool) {
	name = strings.TrimSpace(name)
	for _, fits := range []func(Column) bool{
		func(c Column) bool { return c.Name == name },
		func(c Column) bool { return strings.EqualFold(c.Name, name) },
		func(c Column) bool { return c.Stain != "" && strings.EqualFold(c.Stain, name) },
	} {
		if k := slices.IndexFunc(d.Columns, fits); k >= 0 {
			return k, !slices.ContainsFunc(d.Columns[k+1:], fits)
		}
	}
	return 0, false
}

// FindColumns returns the index of each named column. Its errors are about the given field.
func (d *Dataset) FindColumns(field string, names []string) ([]int, error) {
	var columns []int
	for _, name := range names {
		k, ok := d.Column(name)
		if !ok {
			return nil, invalid.Field(field, "no single column is named %s; the columns are %s", invalid.Quote(name), invalid.List(d.ColumnNames()))
		}
		if slices.Contains(columns, k) {
			return nil, invalid.Field(field, "column %s is listed twice; list it once", invalid.Quote(name))
		}
		columns = append(columns, k)
	}
	return columns, nil
}

// Measured returns the indices of all columns but an instrument's clock, unless there are no others.
func (d *Dataset) Measured() []int {
	onlyTime := !slices.ContainsFunc(d.Columns, func(c Column) bool { return !c.Time })
	columns := make([]int, 0, d.Dim())
	for k, column := range d.Columns {
		if !column.Time || onlyTime {
			columns = append(columns, k)
		}
	}
	return columns
}

func (d *Dataset) selectedColumns(names []string) ([]int, error) {
	switch {
	case names == nil:
		return d.Measured(), nil
	case len(names) == 0:
		return nil, invalid.Field("params.select.columns", "is empty; name a column, or leave it out to keep all")
	}
	return d.FindColumns("params.select.columns", names)
}

func (d *Dataset) withIDs(ids []string) (*Dataset, error) {
	const field = "params.select.ids"
	if len(ids) == 0 {
		return nil, invalid.Field(field, "is empty; name a measure, or leave it out to keep all")
	}
	if first, _, found := repeated(ids); found {
		return nil, invalid.Field(field, "%s is listed twice; list it once", invalid.Quote(ids[first]))
	}
	index := make(map[string]int, d.Len())
	for i := range d.Measures {
		index[d.Measures[i].ID] = i
	}
	rows := make([]int, len(ids))
	for j, id := range ids {
		var ok bool
		if rows[j], ok = index[id]; !ok {
			return nil, invalid.Field(field, "there is no measure %s; the ids are %s", invalid.Quote(id), invalid.List(d.IDs()))
		}
	}
	return d.WithMeasures(rows), nil
}

// WithMeasures returns a dataset of the measures at the given indices, with their labels.
func (d *Dataset) WithMeasures(rows []int) *Dataset {
	picked := *d
	picked.Measures, picked.Labels = gather(d.Measures, rows), gatherLabels(d.Labels, rows)
	return &picked
}

// WithPoints returns, unsealed, the sample made of the points at the given indices.
func (m *Measure) WithPoints(dim int, points []int) Measure {
	kept := Measure{ID: m.ID, Spillover: m.Spillover, PointLabels: gatherLabels(m.PointLabels, points)}
	kept.Coords = make([]float64, 0, len(points)*dim)
	for _, i := range points {
		kept.Coords = append(kept.Coords, m.Coords[i*dim:(i+1)*dim]...)
	}
	if m.Weights != nil {
		if kept.Weights = gather(m.Weights, points); m.Total != 0 {
			kept.Total = m.Total * otcore.Normalize(kept.Weights)
		}
	}
	return kept
}

func gather[T any](values []T, indices []int) []T {
	picked := make([]T, len(indices))
	for j, i := range indices {
		picked[j] = values[i]
	}
	return picked
}

func gatherLabels(labels []Label, indices []int) []Label {
	var picked []Label
	for _, label := range labels {
		picked = append(picked, Label{label.Name, gather(label.Values, indices)})
	}
	return picked
}

// WithColumns returns d if the indices are all its columns in order, and
// otherwise an unsealed dataset of the marginals on those columns.
func (d *Dataset) WithColumns(ctx context.Context, columns []int) (*Dataset, error) {
	if len(columns) == d.Dim() && slices.IsSorted(columns) {
		return d, nil
	}
	picked := *d
	picked.Columns, picked.Measures, picked.Image = gather(d.Columns, columns), slices.Clone(d.Measures), false
	var target []int32
	if d.Kind == Histograms {
		picked.Grid.Axes = gather(d.Grid.Axes, columns)
		target = marginalBins(d.Grid, columns)
	}
	return &picked, parallel.For(ctx, d.Len(), func(_, i int) error {
		m := &picked.Measures[i]
		if d.Kind == Samples {
			m.Coords = project(m.Coords, d.Dim(), columns)
			return nil
		}
		marginal := make([]float64, picked.Grid.Len())
		for bin, mass := range m.Weights {
			marginal[target[bin]] += mass
		}
		m.Weights = marginal
		return nil
	})
}

func project(coords []float64, dim int, columns []int) []float64 {
	projected := make([]float64, 0, len(coords)/dim*len(columns))
	for point := range slices.Chunk(coords, dim) {
		for _, k := range columns {
			projected = append(projected, point[k])
		}
	}
	return projected
}

// marginalBins returns, for each bin of the grid, its bin on the given axes alone.
func marginalBins(grid otcore.Grid, axes []int) []int32 {
	strides, stride := make([]int, grid.Dim()), 1
	for _, k := range slices.Backward(axes) {
		strides[k], stride = stride, stride*len(grid.Axes[k])
	}
	target := make([]int32, grid.Len())
	for bin := range target {
		rest := bin
		for k, axis := range slices.Backward(grid.Axes) {
			target[bin] += int32(rest % len(axis) * strides[k])
			rest /= len(axis)
		}
	}
	return target
}
