package dataset

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
)

// Where holds, by the name of a label, the values to keep.
type Where map[string]Choice

// Choice is one or more values of a label. Text must match exactly, while a
// number matches however it is spelled: 4 finds "4" and "4.0".
type Choice struct {
	Text    []string
	Numbers []float64
}

// Schema describes a value or a list of values.
func (Choice) Schema(huma.Registry) *huma.Schema {
	value := []*huma.Schema{{Type: huma.TypeString}, {Type: huma.TypeNumber}, {Type: huma.TypeBoolean}}
	list := &huma.Schema{Type: huma.TypeArray, Items: &huma.Schema{AnyOf: value}, MinItems: new(1)}
	return &huma.Schema{AnyOf: append(slices.Clone(value), list)}
}

// UnmarshalJSON reads a value or a list of values.
func (c *Choice) UnmarshalJSON(data []byte) error {
	var values []any
	if json.Unmarshal(data, &values) != nil {
		values = make([]any, 1)
		if err := json.Unmarshal(data, &values[0]); err != nil {
			return err
		}
	}
	*c = Choice{}
	for _, value := range values {
		switch value := value.(type) {
		case string:
			c.Text = append(c.Text, value)
		case bool:
			c.Text = append(c.Text, strconv.FormatBool(value))
		case float64:
			c.Numbers = append(c.Numbers, value)
		default:
			return errors.New("where takes, for each label, a value or a list of values")
		}
	}
	return nil
}

// MarshalJSON writes a lone value as itself, and others as a list.
func (c Choice) MarshalJSON() ([]byte, error) {
	values := []any{}
	for _, text := range c.Text {
		values = append(values, text)
	}
	for _, number := range c.Numbers {
		values = append(values, number)
	}
	if len(values) == 1 {
		return json.Marshal(values[0])
	}
	return json.Marshal(values)
}

// among returns the chosen values of a label. One that never occurs is taken for a mistake.
func (c Choice) among(field string, values []string) (map[string]bool, error) {
	present, chosen, spellings := map[string]bool{}, map[string]bool{}, map[float64][]string{}
	for _, value := range values {
		present[value] = true
		if x, err := strconv.ParseFloat(value, 64); err == nil {
			spellings[x] = append(spellings[x], value)
		}
	}
	wanted := slices.Clone(c.Text)
	for _, x := range slices.Compact(slices.Sorted(slices.Values(c.Numbers))) {
		if spellings[x] == nil {
			wanted = append(wanted, strconv.FormatFloat(x, 'g', -1, 64))
		}
		wanted = append(wanted, spellings[x]...)
	}
	for _, value := range wanted {
		if !present[value] {
			return nil, invalid.Field(field, "nothing has the value %s; the values are %s", invalid.Quote(value), invalid.List(values))
		}
		chosen[value] = true
	}
	return chosen, nil
}

// apply narrows picked, which is a part of whole, label by label.
func (w Where) apply(ctx context.Context, whole, picked *Dataset) (*Dataset, error) {
	const field = "params.select.where"
	for _, name := range slices.Sorted(maps.Keys(w)) {
		values := whole.pointLabelValues(name)
		label, ofMeasures := whole.Label(name)
		if ofMeasures {
			values = distinct(label.Values)
		} else if values == nil {
			return nil, invalid.Field(field, "there is no label %s; %s", invalid.Quote(name), whole.labelAdvice())
		}
		chosen, err := w[name].among(field+"."+name, values)
		if err != nil {
			return nil, err
		}
		if ofMeasures {
			label, _ = picked.Label(name)
			picked = picked.WithMeasures(label.indicesOf(chosen))
		} else if picked, err = picked.wherePoints(ctx, name, chosen); err != nil {
			return nil, err
		}
	}
	if picked.Len() == 0 {
		return nil, invalid.Field(field, "no measure meets all the conditions; loosen them")
	}
	return picked, nil
}

// wherePoints keeps the points with a chosen value, and the measures that have some.
func (d *Dataset) wherePoints(ctx context.Context, name string, chosen map[string]bool) (*Dataset, error) {
	thinned := *d
	thinned.Measures = make([]Measure, d.Len())
	err := parallel.For(ctx, d.Len(), func(_, i int) error {
		label, _ := d.Measures[i].PointLabel(name)
		thinned.Measures[i] = d.Measures[i].WithPoints(d.Dim(), label.indicesOf(chosen))
		return nil
	})
	var rows []int
	for i := range thinned.Measures {
		if thinned.Measures[i].HasMass() {
			rows = append(rows, i)
		}
	}
	return thinned.WithMeasures(rows), err
}

// HasMass reports whether a sample has a point of positive weight.
func (m *Measure) HasMass() bool {
	if m.Weights == nil {
		return len(m.Coords) > 0
	}
	return slices.ContainsFunc(m.Weights, func(w float64) bool { return w > 0 })
}

// PointLabel returns the point label with the given name.
func (m *Measure) PointLabel(name string) (Label, bool) {
	if k := slices.IndexFunc(m.PointLabels, func(l Label) bool { return l.Name == name }); k >= 0 {
		return m.PointLabels[k], true
	}
	return Label{}, false
}

// PointLabelNames returns the names of the point labels that any measure has.
func (d *Dataset) PointLabelNames() []string {
	var names []string
	for i := range d.Measures {
		for _, label := range d.Measures[i].PointLabels {
			names = append(names, label.Name)
		}
	}
	return distinct(names)
}

func (d *Dataset) pointLabelValues(name string) []string {
	lists := make([][]string, d.Len())
	for i := range lists {
		label, _ := d.Measures[i].PointLabel(name)
		lists[i] = label.Values
	}
	return distinct(lists...)
}

func (d *Dataset) labelAdvice() string {
	var names []string
	for _, label := range d.Labels {
		names = append(names, label.Name)
	}
	if names = append(names, d.PointLabelNames()...); len(names) == 0 {
		return "this dataset has none, so upload it with a labels table"
	}
	return "the labels are " + invalid.List(names)
}

func (l Label) indicesOf(chosen map[string]bool) []int {
	var indices []int
	for i, value := range l.Values {
		if chosen[value] {
			indices = append(indices, i)
		}
	}
	return indices
}

// distinct returns each value once, in the order of first appearance.
func distinct(lists ...[]string) []string {
	var values []string
	seen := map[string]bool{}
	for _, list := range lists {
		for _, value := range list {
			if !seen[value] {
				seen[value] = true
				values = append(values, value)
			}
		}
	}
	return values
}
