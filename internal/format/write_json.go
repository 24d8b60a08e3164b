package format

import (
	"bufio"
	"io"

	"github.com/go-json-experiment/json"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/format/number"
)

// WriteJSON writes a dataset as a Document, one measure at a time.
func WriteJSON(w io.Writer, d *dataset.Dataset) error {
	head := Document{
		Kind: d.Kind, Columns: d.ColumnNames(), Image: d.Image, Edges: listOf(d.Edges), Measures: []DocumentMeasure{},
		Axes: mapped(d.Grid.Axes, listOf),
	}
	for _, column := range d.Columns {
		if column.Time {
			head.TimeColumns = append(head.TimeColumns, column.Name)
		}
	}
	encoded, err := json.Marshal(head)
	if err != nil {
		return err
	}
	// A bufio.Writer keeps its first error, and gives it to every later call.
	out := bufio.NewWriterSize(w, 64<<10)
	_, _ = out.Write(encoded[:len(encoded)-len("]}")])
	for i := range d.Measures {
		if i > 0 {
			_ = out.WriteByte(',')
		}
		if err := writeMeasure(out, d, i); err != nil {
			return err
		}
	}
	_, _ = out.WriteString("]}\n")
	return out.Flush()
}

func writeMeasure(out *bufio.Writer, d *dataset.Dataset, i int) error {
	m := &d.Measures[i]
	entry := DocumentMeasure{ID: Text(m.ID), Spillover: m.Spillover, Labels: map[string]Text{}, PointLabels: map[string][]Text{}}
	if m.Weights != nil {
		entry.Total = m.Total
	}
	for _, label := range d.Labels {
		if label.Values[i] != "" {
			entry.Labels[label.Name] = Text(label.Values[i])
		}
	}
	for _, label := range m.PointLabels {
		entry.PointLabels[label.Name] = mapped(label.Values, func(value string) Text { return Text(value) })
	}
	encoded, err := json.Marshal(entry, json.Deterministic(true))
	if err != nil {
		return err
	}
	_, _ = out.Write(encoded[:len(encoded)-len("}")])
	if m.Coords != nil {
		_, _ = out.WriteString(`,"points":`)
		writeRows(out, m.Coords, d.Dim())
	}
	if m.Weights != nil {
		_, _ = out.WriteString(`,"weights":`)
		writeRows(out, m.Weights, 0)
	}
	return out.WriteByte('}')
}

// writeRows writes a list of lists of the given width, or of plain numbers if that is 0.
func writeRows(out *bufio.Writer, values []float64, width int) {
	_ = out.WriteByte('[')
	for i := 0; i < len(values); i += max(width, 1) {
		text := out.AvailableBuffer()
		if i > 0 {
			text = append(text, ',')
		}
		if width == 0 {
			text = number.Append(text, values[i])
		} else {
			text = appendList(text, values[i:i+width])
		}
		if _, err := out.Write(text); err != nil {
			return
		}
	}
	_ = out.WriteByte(']')
}

func appendList(text []byte, values []float64) []byte {
	separator := byte('[')
	for _, x := range values {
		text, separator = number.Append(append(text, separator), x), ','
	}
	return append(text, ']')
}

func listOf(values []float64) Numbers {
	if len(values) == 0 {
		return nil
	}
	return appendList(nil, values)
}
