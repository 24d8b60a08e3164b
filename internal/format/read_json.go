package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
)

func (d *Decoder) readJSON(ctx context.Context, r io.Reader) (*dataset.Dataset, error) {
	var doc Document
	measures := 0
	// This hook only counts, so that a flood of tiny measures is stopped as it arrives.
	count := json.UnmarshalFromFunc(func(*jsontext.Decoder, *DocumentMeasure) error {
		measures++
		return cmp.Or(ctx.Err(), d.budget.Measures(measures), json.SkipFunc)
	})
	err := json.UnmarshalRead(r, &doc, json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true), json.WithUnmarshalers(count))
	if err != nil {
		return nil, explainJSON(err)
	}
	for _, m := range doc.Measures {
		if err := d.budget.Hold(m.Points.count()+m.Weights.count(), 8); err != nil {
			return nil, err
		}
	}
	data, err := doc.space(d.options.Kind)
	if err != nil {
		return nil, err
	}
	if err := doc.readMeasures(ctx, data); err != nil {
		return nil, err
	}
	labels := newLabelSet(d.budget, len(doc.Measures))
	for i, m := range doc.Measures {
		for _, name := range slices.Sorted(maps.Keys(m.Labels)) {
			if err := labels.set(name, i, string(m.Labels[name])); err != nil {
				return nil, err
			}
		}
	}
	data.Labels = labels.labels
	return data, nil
}

func explainJSON(err error) error {
	if refusal, ok := errors.AsType[*invalid.Error](err); ok {
		return refusal
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		advice := "correct it; JSON has no NaN, infinity, comments or trailing commas"
		if strings.Contains(syntax.Err.Error(), "UTF-8") {
			advice = "name the file's encoding with the charset option, such as charset=windows-1252"
		}
		return invalid.Errorf("the JSON is malformed at byte %d, in %s: %v; %s", syntax.ByteOffset, fieldPath(syntax.JSONPointer), syntax.Err, advice)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return err
	case errors.Is(err, json.ErrUnknownName):
		return invalid.Field(fieldPath(semantic.JSONPointer), "unknown field; a dataset has kind, columns, axes or edges, and measures; "+
			"a measure has id, points, weights, labels and point_labels")
	case semantic.Err != nil:
		return invalid.Field(fieldPath(semantic.JSONPointer), "%v", semantic.Err)
	case semantic.JSONPointer == "":
		return invalid.Errorf(`the JSON must be an object such as {"kind": "samples", "measures": [{"points": [1, 2]}]}`)
	}
	wanted := map[reflect.Kind]string{reflect.Slice: "a list", reflect.String: "text", reflect.Bool: "true or false", reflect.Float64: "a number"}
	return invalid.Field(fieldPath(semantic.JSONPointer), "must be %s", cmp.Or(wanted[semantic.GoType.Kind()], "an object"))
}

// fieldPath turns /measures/3/points into measures[3].points.
func fieldPath(pointer jsontext.Pointer) string {
	var path strings.Builder
	for token := range pointer.Tokens() {
		switch {
		case path.Len() > 100:
		case token != "" && strings.Trim(token, "0123456789") == "":
			fmt.Fprintf(&path, "[%.20s]", token)
		default:
			fmt.Fprintf(&path, ".%.80s", token)
		}
	}
	return cmp.Or(strings.TrimPrefix(path.String(), "."), "the document")
}

// space returns the dataset without its measures.
func (doc *Document) space(asked dataset.Kind) (*dataset.Dataset, error) {
	gridded, implied := doc.Axes != nil || doc.Edges != nil, dataset.Samples
	if gridded {
		implied = dataset.Histograms
	}
	data := &dataset.Dataset{Kind: cmp.Or(dataset.Kind(strings.ToLower(strings.TrimSpace(string(doc.Kind)))), asked, implied), Image: doc.Image && len(doc.Axes) == 2}
	switch {
	case data.Kind != dataset.Samples && data.Kind != dataset.Histograms:
		return nil, invalid.Field("kind", "%s is not a kind of dataset; use samples or histograms", invalid.Quote(string(doc.Kind)))
	case data.Kind != implied && gridded:
		return nil, invalid.Field("axes", "samples have no axes or edges; remove them, or set kind to histograms")
	case data.Kind != implied:
		return nil, invalid.Field("axes", "histograms need axes, the bin centres of each dimension, or in 1-D edges")
	case len(doc.Measures) == 0:
		return nil, invalid.Field("measures", "is missing or empty; a dataset needs at least one measure")
	}
	var err error
	for k, text := range doc.Axes {
		var axis []float64
		if axis, err = text.flat(fmt.Sprintf("axes[%d]", k)); err != nil {
			return nil, err
		}
		data.Grid.Axes = append(data.Grid.Axes, axis)
	}
	data.Edges, err = doc.Edges.flat("edges")
	return data, err
}

func (n Numbers) flat(field string) ([]float64, error) {
	values, width, err := n.parse()
	if err == nil && width > 0 {
		err = errors.New(" must be one flat list of numbers")
	}
	if err != nil {
		return nil, invalid.Errorf("%s%v", field, err)
	}
	return values, nil
}

func (doc *Document) readMeasures(ctx context.Context, data *dataset.Dataset) error {
	n := len(doc.Measures)
	data.Measures = make([]dataset.Measure, n)
	dims, faults := make([]int, n), make([]error, n)
	if err := parallel.For(ctx, n, func(_, i int) error {
		data.Measures[i], dims[i], faults[i] = doc.Measures[i].parse(data)
		return nil
	}); err != nil {
		return err
	}
	for i, m := range doc.Measures {
		if faults[i] == nil && dims[i] != dims[0] {
			faults[i] = fmt.Errorf("points have %d dimensions, and those of measures[0] have %d; all must have the same dimension", dims[i], dims[0])
		}
		if faults[i] != nil && m.ID != "" {
			return invalid.Errorf("measure %s: measures[%d].%v", invalid.Quote(string(m.ID)), i, faults[i])
		} else if faults[i] != nil {
			return invalid.Errorf("measures[%d].%v", i, faults[i])
		}
	}
	if data.Columns = defaultColumns(dims[0]); doc.Columns != nil && len(doc.Columns) != dims[0] {
		return invalid.Field("columns", "has %d names, and the data has %d dimensions; give one name for each", len(doc.Columns), dims[0])
	}
	for k, name := range doc.Columns {
		data.Columns[k].Name = cmp.Or(strings.TrimSpace(name), data.Columns[k].Name)
	}
	clocks, err := data.FindColumns("time_columns", doc.TimeColumns)
	for _, k := range clocks {
		data.Columns[k].Time = true
	}
	return err
}

// parse returns the measure and its dimension, and lets go of its text. An error starts with a field's name.
func (entry *DocumentMeasure) parse(space *dataset.Dataset) (m dataset.Measure, dim int, err error) {
	m = dataset.Measure{ID: string(entry.ID), Spillover: entry.Spillover}
	if m.Coords, dim, err = entry.Points.parse(); err != nil {
		return m, 0, fmt.Errorf("points%w", err)
	}
	var width int
	if m.Weights, width, err = entry.Weights.parse(); err != nil {
		return m, 0, fmt.Errorf("weights%w", err)
	}
	entry.Points, entry.Weights = Points{}, nil
	switch axes := space.Grid.Axes; {
	case width > 0 && (len(axes) != 2 || width != len(axes[1])):
		return m, 0, errors.New("weights must be one flat list of numbers, last axis fastest")
	case space.Kind == dataset.Samples && len(m.Coords) == 0:
		return m, 0, errors.New("points is missing or empty; a sample needs at least one point")
	case space.Kind == dataset.Histograms && (m.Coords != nil || entry.PointLabels != nil):
		return m, 0, errors.New("points: a histogram has weights only; remove its points and point_labels, or set kind to samples")
	case space.Kind == dataset.Histograms:
		dim = len(axes)
	}
	var sum otcore.Sum
	for _, w := range m.Weights {
		sum.Add(w)
	}
	if entry.Total > 0 && math.Abs(sum.Value()-1) < 1e-9 {
		m.Total = entry.Total
	}
	for _, name := range slices.Sorted(maps.Keys(entry.PointLabels)) {
		values := mapped(entry.PointLabels[name], func(value Text) string { return string(value) })
		m.PointLabels = append(m.PointLabels, dataset.Label{Name: name, Values: values})
	}
	return m, max(dim, 1), nil
}
