package format

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

// merge joins the files' measures, in the space of the first file.
func (d *Decoder) merge(ctx context.Context) (*dataset.Dataset, error) {
	d.nameMeasures()
	first := d.parts[0]
	if len(d.parts) == 1 {
		return first.data, nil
	}
	merged := *first.data
	merged.Measures = make([]dataset.Measure, 0, d.measures)
	labels, origin := newLabelSet(d.budget, d.measures), make(map[string]string, d.measures)
	for p, next := range d.parts {
		data, err := conform(ctx, next.data, first)
		if err != nil {
			return nil, inFile(next.file, err)
		}
		if p > 0 {
			d.parts[p].data = nil // a reordered copy need not keep its original alive
		}
		for i, m := range data.Measures {
			if other, taken := origin[m.ID]; taken {
				return nil, inFile(next.file, invalid.Errorf("duplicate id %s, which file %s has too; rename one", invalid.Quote(m.ID), invalid.Quote(other)))
			}
			origin[m.ID] = next.file.name
			for _, label := range data.Labels {
				if err := labels.set(label.Name, merged.Len(), label.Values[i]); err != nil {
					return nil, err
				}
			}
			merged.Measures = append(merged.Measures, m)
		}
	}
	merged.Labels = labels.labels
	return &merged, nil
}

// nameMeasures gives an id to each measure without one: its file's name if it
// is alone there, else its position, after that name if there are several files.
func (d *Decoder) nameMeasures() {
	stems := map[string]int{}
	for _, p := range d.parts {
		stems[p.file.stem()]++
	}
	for _, p := range d.parts {
		stem := p.file.stem()
		if stems[stem] > 1 { // the same name in two folders of an archive
			stem = withoutExtension(p.file.name)
		}
		for i := range p.data.Measures {
			switch m := &p.data.Measures[i]; {
			case m.ID != "":
			case stem != "" && p.data.Len() == 1:
				m.ID = stem
			case stem != "" && len(d.parts) > 1:
				m.ID = stem + "_" + strconv.Itoa(i)
			default:
				m.ID = strconv.Itoa(i)
			}
		}
	}
}

// conform returns data with the columns of the first file, which are matched by name.
func conform(ctx context.Context, data *dataset.Dataset, first part) (*dataset.Dataset, error) {
	model, other := first.data, invalid.Quote(first.file.name)
	switch {
	case data.Kind != model.Kind:
		return nil, invalid.Errorf("it holds %s, and %s holds %s; upload them as separate datasets", data.Kind, other, model.Kind)
	case data.Kind == dataset.Samples:
	case !slices.Equal(data.Grid.Shape(), model.Grid.Shape()):
		return nil, invalid.Errorf("its grid has shape %v, and that of %s has %v; all histograms or images must have one size", data.Grid.Shape(), other, model.Grid.Shape())
	case !slices.EqualFunc(data.Grid.Axes, model.Grid.Axes, slices.Equal) || !slices.Equal(data.Edges, model.Edges):
		return nil, invalid.Errorf("its bins differ from those of %s; all histograms must share one grid", other)
	default:
		return data, nil
	}
	if slices.Equal(data.ColumnNames(), model.ColumnNames()) {
		return data, nil
	}
	var order []int
	var shared []string
	for _, column := range model.Columns {
		if k, ok := data.Column(column.Name); ok && strings.EqualFold(data.Columns[k].Name, column.Name) && !slices.Contains(order, k) {
			order, shared = append(order, k), append(shared, column.Name)
		}
	}
	if len(order) < max(model.Dim(), data.Dim()) {
		advice := "upload them as separate datasets"
		if len(shared) > 0 {
			advice = "keep those that they share with columns=" + strings.Join(shared, ",")
		}
		return nil, invalid.Errorf("its columns are %s, and those of %s are %s; %s", invalid.List(data.ColumnNames()), other, invalid.List(model.ColumnNames()), advice)
	}
	return data.WithColumns(ctx, order)
}

// defaultColumns names dimensions x, y and z, or x0, x1... if there are more.
func defaultColumns(dim int) []dataset.Column {
	columns := make([]dataset.Column, dim)
	for k := range columns {
		if columns[k].Name = "x" + strconv.Itoa(k); dim <= 3 {
			columns[k].Name = "xyz"[k : k+1]
		}
	}
	return columns
}
