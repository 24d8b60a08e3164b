package format

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/format/number"
)

// Document is the JSON form of a dataset.
type Document struct {
	Kind        dataset.Kind      `json:"kind,omitempty" enum:"samples,histograms" doc:"Default: histograms if there are axes or edges, else samples."`
	Columns     []string          `json:"columns,omitempty" doc:"The names of the dimensions."`
	TimeColumns []string          `json:"time_columns,omitempty" doc:"Columns that analyses leave out unless they are selected."`
	Axes        []Numbers         `json:"axes,omitempty" doc:"For histograms, the increasing bin centres of each dimension."`
	Edges       Numbers           `json:"edges,omitzero" doc:"For 1-D histograms, the increasing bin edges, in place of axes."`
	Image       bool              `json:"image,omitzero" doc:"The first of two axes is the rows of a picture, top first."`
	Measures    []DocumentMeasure `json:"measures" minItems:"1"`
}

// DocumentMeasure is the JSON form of one measure.
type DocumentMeasure struct {
	ID          Text               `json:"id" required:"false" doc:"Default: the measure's position, from 0."`
	Points      Points             `json:"points,omitzero" doc:"For samples, one list of coordinates for each point; in 1-D, plain numbers will do."`
	Weights     Numbers            `json:"weights,omitzero" doc:"The mass or count of each point (default: equal) or of each bin, last axis fastest."`
	Total       float64            `json:"total,omitzero" minimum:"0" doc:"What the weights summed to before they were scaled to 1."`
	Labels      map[string]Text    `json:"labels,omitempty"`
	PointLabels map[string][]Text  `json:"point_labels,omitempty" doc:"For each name, one value for each point."`
	Spillover   *dataset.Spillover `json:"spillover,omitempty"`
}

// Text is an id or a label. A number or a truth value is kept as it was spelled, and null is empty.
type Text string

// Schema describes a string, a number or a truth value.
func (Text) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{AnyOf: []*huma.Schema{{Type: huma.TypeString}, {Type: huma.TypeNumber}, {Type: huma.TypeBoolean}}}
}

// UnmarshalJSON reads any JSON value but a list or an object.
func (t *Text) UnmarshalJSON(data []byte) (err error) {
	switch data[0] {
	case '{', '[':
		return errors.New("it must be text or a number")
	case 'n':
		data = nil
	case '"':
		data, err = jsontext.AppendUnquote(nil, data)
	}
	*t = Text(data)
	return err
}

// Numbers is the JSON text of a list of numbers. It is parsed apart from the
// document so that measures can be parsed in parallel, and a null is not taken for 0.
type Numbers []byte

// Points is the JSON text of a list of numbers, or of a list of such lists.
type Points struct{ Numbers }

// Schema describes a list of numbers.
func (Numbers) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeNumber}}
}

// Schema describes a list of numbers or of lists of numbers.
func (p Points) Schema(registry huma.Registry) *huma.Schema {
	point := &huma.Schema{AnyOf: []*huma.Schema{{Type: huma.TypeNumber}, p.Numbers.Schema(registry)}}
	return &huma.Schema{Type: huma.TypeArray, Items: point}
}

// MarshalJSON returns the text.
func (n Numbers) MarshalJSON() ([]byte, error) { return n, nil }

// UnmarshalJSON keeps the text, unless it is null.
func (n *Numbers) UnmarshalJSON(data []byte) error {
	if string(data) != "null" {
		*n = bytes.Clone(data)
	}
	return nil
}

// count returns no less than the number of values.
func (n Numbers) count() int { return bytes.Count(n, []byte{','}) + 1 }

// parse reads a list of numbers, or a list of lists of one width, which is 0
// for the former. The text is known to be well-formed JSON.
func (n Numbers) parse() (values []float64, width int, err error) {
	if n == nil {
		return nil, 0, nil
	}
	values = make([]float64, 0, n.count())
	depth, rows, rowStart := 0, 0, 0
	for i := 0; i < len(n); i++ {
		switch c := n[i]; {
		case c == ',' || c <= ' ':
		case c == '[' && (depth == 0 || depth == 1 && len(values) == rows*width):
			depth, rowStart = depth+1, len(values)
		case c == ']' && depth == 2:
			if rows == 0 {
				width = len(values)
			}
			if len(values)-rowStart != width || width == 0 {
				return nil, 0, fmt.Errorf("[%d] has %d numbers, and [0] has %d; all must have the same dimension, of 1 or more", rows, len(values)-rowStart, width)
			}
			depth, rows = 1, rows+1
		case c == ']':
		default:
			x, length := number.Prefix(n[i:], '.')
			if length == 0 || depth == 0 || depth == 1 && rows > 0 {
				return nil, 0, n.fault(i, depth, rows, len(values)-rowStart*(depth-1))
			}
			values, i = append(values, x), i+length-1
		}
	}
	return values, width, nil
}

func (n Numbers) fault(at, depth, row, index int) error {
	if depth == 0 {
		return errors.New(" must be a list of numbers")
	}
	place := fmt.Sprintf("[%d]", index)
	if depth == 2 {
		place = fmt.Sprintf("[%d]%s", row, place)
	} else if row > 0 {
		place = fmt.Sprintf("[%d]", row)
	}
	_, length := number.Prefix(n[at:], '.')
	if n[at] == '[' || length > 0 {
		return fmt.Errorf("%s is nested unlike the others; give either numbers, or lists of numbers of the same dimension", place)
	}
	value := n[at:min(len(n), at+40)]
	if end := bytes.IndexAny(value, ",]"); end > 0 {
		value = value[:end]
	}
	return fmt.Errorf("%s is %s, not a finite number; remove it, or give a number without quotes", place, bytes.ToValidUTF8(bytes.TrimSpace(value), nil))
}
