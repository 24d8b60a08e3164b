package analysis

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/wasserstat/wasserstat/internal/invalid"
)

// LabelValue is a value of a label, which JSON may give as text, a number or a boolean.
type LabelValue struct {
	Text     string
	IsNumber bool // Text is a JSON number
}

func numberValue(x float64) LabelValue {
	return LabelValue{strconv.FormatFloat(x, 'g', -1, 64), true}
}

// Number returns the value as a finite number, if it can be read as one.
func (v LabelValue) Number() (float64, bool) {
	numbers, faults := labelNumbers([]string{v.Text})
	return numbers[0], faults == nil
}

// Schema implements huma.SchemaProvider.
func (LabelValue) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{AnyOf: []*huma.Schema{{Type: huma.TypeNumber}, {Type: huma.TypeString}, {Type: huma.TypeBoolean}}}
}

// MarshalJSON implements json.Marshaler.
func (v LabelValue) MarshalJSON() ([]byte, error) {
	if v.IsNumber {
		return []byte(v.Text), nil
	}
	return json.Marshal(v.Text)
}

// UnmarshalJSON implements json.Unmarshaler.
func (v *LabelValue) UnmarshalJSON(text []byte) error {
	switch text[0] {
	case '"':
		return json.Unmarshal(text, &v.Text)
	case '[', '{', 'n':
		return errors.New("a predictor's value in at must be a number or text")
	}
	*v = LabelValue{string(text), text[0] != 't' && text[0] != 'f'}
	return nil
}

// Setting holds a value for some or all of the predictors, by name.
type Setting map[string]LabelValue

// Settings is where to predict. It is written as a list of objects, and also
// read from the shorter forms that Schema lists.
type Settings struct {
	Named   []Setting
	columns map[string]labelValues // by predictor
	ordered []labelValues          // by setting, in the order of the predictors
}

// labelValues is a value or a list of values.
type labelValues []LabelValue

func (l *labelValues) UnmarshalJSON(text []byte) error {
	if text[0] == '[' {
		return json.Unmarshal(text, (*[]LabelValue)(l))
	}
	*l = make(labelValues, 1)
	return (*l)[0].UnmarshalJSON(text)
}

// Schema implements huma.SchemaProvider.
func (Settings) Schema(registry huma.Registry) *huma.Schema {
	value := LabelValue{}.Schema(registry)
	values := &huma.Schema{AnyOf: append(slices.Clone(value.AnyOf), &huma.Schema{Type: huma.TypeArray, Items: value})}
	return &huma.Schema{
		Examples: []any{[]any{map[string]any{"dose": 10}, map[string]any{"dose": 100}}},
		AnyOf: append([]*huma.Schema{
			{Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeObject, AdditionalProperties: value}, Description: "One object a prediction."},
			{Type: huma.TypeObject, AdditionalProperties: values, Description: "For each predictor, one value or a list of them."},
			{Type: huma.TypeArray, Items: values, Description: "For each prediction, the values in the order of predictors."},
		}, value.AnyOf...),
	}
}

// MarshalJSON implements json.Marshaler.
func (s Settings) MarshalJSON() ([]byte, error) { return json.Marshal(s.Named) }

// UnmarshalJSON implements json.Unmarshaler.
func (s *Settings) UnmarshalJSON(text []byte) error {
	switch {
	case string(text) == "null":
		return nil
	case text[0] == '{':
		return json.Unmarshal(text, &s.columns)
	case text[0] != '[':
		s.ordered = make([]labelValues, 1)
		return s.ordered[0].UnmarshalJSON(text)
	case json.Unmarshal(text, &s.Named) == nil:
		return nil
	}
	s.Named = nil
	return json.Unmarshal(text, &s.ordered)
}

const maxSettings = 1000

// name rewrites the shorter forms as Named.
func (s *Settings) name(predictors []string) error {
	count := len(s.Named) + len(s.ordered)
	for _, values := range s.columns {
		count = max(count, len(values))
	}
	if count > maxSettings {
		return invalid.Field("params.at", "asks for %d predictions, and the limit is %d; divide them among several jobs", count, maxSettings)
	}
	for len(s.Named) < count {
		s.Named = append(s.Named, Setting{})
	}
	for k, values := range s.ordered {
		if len(values) != len(predictors) {
			return invalid.Field(fmt.Sprintf("params.at[%d]", k), `needs one value for each of the predictors (%s), and has %d; or name them, as in [{%s: 1}]`,
				quoteSome(predictors), len(values), invalid.Quote(predictors[0]))
		}
		for j, value := range values {
			s.Named[k][predictors[j]] = value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.columns)) {
		values := s.columns[name]
		if !slices.Contains(predictors, name) {
			return noSuchPredictor("params.at", name, predictors)
		}
		if len(values) != 1 && len(values) != count {
			return invalid.Field("params.at", "%s has %d values, and another predictor has %d; give each the same number, or just one", invalid.Quote(name), len(values), count)
		}
		for k, setting := range s.Named {
			setting[name] = values[k%len(values)]
		}
	}
	s.columns, s.ordered = nil, nil
	return nil
}

func noSuchPredictor(field, name string, predictors []string) error {
	return invalid.Field(field, "%s is not one of the predictors, which are %s", invalid.Quote(name), quoteSome(predictors))
}

// describe writes a setting as "dose = 10, site = A".
func (s Setting) describe(predictors []string) string {
	var parts []string
	for _, name := range predictors {
		if value, ok := s[name]; ok {
			parts = append(parts, name+" = "+value.Text)
		}
	}
	if parts == nil {
		return "average"
	}
	return strings.Join(parts, ", ")
}
