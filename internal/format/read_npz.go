package format

import (
	"archive/zip"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/format/npy"
	"github.com/wasserstat/wasserstat/internal/format/number"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

// npzEntry is one array of an NPZ file, by its header.
type npzEntry struct {
	member *zip.File
	name   string
	shape  []int
	isText bool
}

func (e npzEntry) read(use func(*npy.Array) error) error {
	return readMember(e.member, func(r io.Reader) error {
		array, err := npy.Open(r)
		if err != nil {
			return err
		}
		return use(array)
	})
}

func listArrays(a *archive) ([]npzEntry, error) {
	var entries []npzEntry
	for _, member := range a.members {
		r, err := member.Open()
		if err != nil {
			return nil, err
		}
		array, err := npy.Open(r)
		_ = r.Close() // it was only read
		if err != nil {
			return nil, inFile(file{name: member.Name}, err)
		}
		entries = append(entries, npzEntry{member, file{name: member.Name}.stem(), array.Shape, array.TextLength() > 0})
	}
	return entries, nil
}

// readNPZ reads either one stack of measures, with arrays beside it that describe them, or one measure from each array.
func (d *Decoder) readNPZ(ctx context.Context, f file, a *archive) (*dataset.Dataset, error) {
	entries, err := listArrays(a)
	if err != nil {
		return nil, err
	}
	at, err := d.findStack(entries)
	if err != nil {
		return nil, err
	}
	if at < 0 {
		return d.readEachArray(ctx, f, entries)
	}
	var data *dataset.Dataset
	if err := entries[at].read(func(array *npy.Array) (err error) {
		data, err = d.readStack(ctx, array)
		return err
	}); err != nil {
		return nil, err
	}
	for _, e := range slices.Delete(entries, at, at+1) {
		if err := e.read(func(array *npy.Array) error { return d.describe(ctx, f, data, e, array) }); err != nil {
			return nil, err
		}
	}
	return data, nil
}

// findStack returns the array that holds all the measures, or -1 if each holds one.
func (d *Decoder) findStack(entries []npzEntry) (int, error) {
	if d.options.Sheet != "" {
		at := slices.IndexFunc(entries, func(e npzEntry) bool { return e.name == d.options.Sheet })
		if at < 0 {
			return 0, invalid.Field("sheet", "there is no array %s; the arrays are %s", invalid.Quote(d.options.Sheet),
				invalid.List(mapped(entries, func(e npzEntry) string { return e.name })))
		}
		return at, nil
	}
	var stacks []int
	for i, e := range entries {
		if len(entries) == 1 || !e.isText && len(e.shape) > 1 && e.name != "weights" {
			stacks = append(stacks, i)
		}
	}
	switch len(stacks) {
	case 0:
		return slices.IndexFunc(entries, func(e npzEntry) bool { return e.name == "weights" && len(e.shape) > 1 }), nil
	case 1:
		return stacks[0], nil
	}
	return -1, nil
}

func (d *Decoder) readEachArray(ctx context.Context, f file, entries []npzEntry) (*dataset.Dataset, error) {
	var all *dataset.Dataset
	for _, e := range entries {
		if err := e.read(func(array *npy.Array) error {
			data, err := d.readArray(ctx, array, append([]int{1}, array.Shape...))
			switch {
			case err != nil:
				return err
			case all == nil:
				all = data
			case data.Dim() != all.Dim() || !slices.Equal(data.Grid.Shape(), all.Grid.Shape()):
				return invalid.Errorf("its shape %v does not fit the %v of %s; save measures of one dimension, or choose one array with sheet=",
					e.shape, entries[0].shape, invalid.Quote(entries[0].name))
			default:
				all.Measures = append(all.Measures, data.Measures[0])
			}
			all.Measures[all.Len()-1].ID = e.name
			return nil
		}); err != nil {
			return nil, err
		}
	}
	d.reading.note(f.name, "read each of its %d arrays as one measure; sheet= reads one array as a stack of measures", len(entries))
	return all, nil
}

// describe takes weights, bins, names or a label from an array beside the stack.
func (d *Decoder) describe(ctx context.Context, f file, data *dataset.Dataset, e npzEntry, array *npy.Array) error {
	if err := d.budget.Hold(array.Len(), 16+array.TextLength()); err != nil {
		return err
	}
	isLine := data.Kind == dataset.Histograms && data.Dim() == 1
	switch {
	case e.name == "weights" && data.Kind == dataset.Samples && slices.Equal(e.shape, []int{data.Len(), data.Points(0)}):
		rows, err := array.Rows(ctx, data.Len())
		for i, row := range rows {
			data.Measures[i].Weights = row
		}
		return err
	case isLine && (e.name == "edges" || e.name == "axis") && len(e.shape) == 1 && array.Len() > 0:
		rows, err := array.Rows(ctx, 1)
		if data.Grid.Axes = rows; err == nil && e.name == "edges" {
			data.Grid.Axes, data.Edges = nil, rows[0]
		}
		return err
	case e.name == "columns" && slices.Equal(e.shape, []int{data.Dim()}):
		names, err := arrayText(ctx, array)
		for k, name := range names {
			data.Columns[k].Name = name
		}
		return err
	case !slices.Equal(e.shape, []int{data.Len()}):
		d.reading.note(f.name, "skipped the array %s, of shape %v", invalid.Quote(e.name), e.shape)
		return nil
	}
	values, err := arrayText(ctx, array)
	if !slices.Contains([]string{"ids", "id", "names"}, strings.ToLower(e.name)) {
		data.Labels = append(data.Labels, dataset.Label{Name: e.name, Values: values})
		return err
	}
	for i, id := range values {
		data.Measures[i].ID = id
	}
	return err
}

func arrayText(ctx context.Context, array *npy.Array) ([]string, error) {
	if array.TextLength() > 0 {
		return array.Text()
	}
	rows, err := array.Rows(ctx, 1)
	if err != nil {
		return nil, err
	}
	return mapped(rows[0], number.String), nil
}
