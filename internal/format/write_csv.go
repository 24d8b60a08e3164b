package format

import (
	"bufio"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/format/number"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/table"
)

// WriteCSV writes a table. Text that a spreadsheet would run as a formula gets an apostrophe in front.
func WriteCSV(w io.Writer, t table.Table) error {
	out, rows := newCSVWriter(w), 0
	for _, column := range t.Columns {
		out.text(column.Name)
		rows = max(rows, column.Len())
	}
	for i := 0; out.endRow() && i < rows; i++ {
		for _, column := range t.Columns {
			switch {
			case i < len(column.Numbers):
				out.number(column.Numbers[i])
			case i < len(column.Text):
				out.text(column.Text[i])
			default:
				out.text("")
			}
		}
	}
	return out.w.Flush()
}

// WriteMeasuresCSV writes a dataset with its labels: a 1-D histogram in each
// row, and otherwise a point, or a bin that holds mass, in each row.
func WriteMeasuresCSV(w io.Writer, d *dataset.Dataset) error {
	out := newCSVWriter(w)
	out.text("id")
	for _, label := range d.Labels {
		out.text(label.Name)
	}
	if d.Kind == dataset.Histograms && d.Dim() == 1 {
		out.wide(d)
	} else {
		out.long(d)
	}
	return out.w.Flush()
}

// csvWriter differs from encoding/csv in writing numbers without making strings of them.
type csvWriter struct {
	w   *bufio.Writer
	row []byte // each cell is followed by a comma
}

func newCSVWriter(w io.Writer) *csvWriter { return &csvWriter{w: bufio.NewWriterSize(w, 64<<10)} }

func (c *csvWriter) number(x float64) {
	if !math.IsNaN(x) {
		c.row = number.Append(c.row, x)
	}
	c.row = append(c.row, ',')
}

func (c *csvWriter) text(cell string) {
	if isFormula(cell) {
		cell = "'" + cell
	}
	// Semicolons and tabs separate cells in some locales, and could start a formula there.
	if strings.ContainsAny(cell, ",;\t\"\r\n") {
		cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
	}
	c.row = append(append(c.row, cell...), ',')
}

func isFormula(cell string) bool {
	if cell != "" && (cell[0] == '\t' || cell[0] == '\r') {
		return true
	}
	start := strings.TrimSpace(cell)
	if start == "" || !strings.ContainsRune("=+-@", rune(start[0])) {
		return false
	}
	_, isNumber := number.Parse([]byte(start), '.')
	return !isNumber
}

// endRow writes the row, and reports whether the destination still takes more.
func (c *csvWriter) endRow() bool {
	_, err := c.w.Write(append(c.row[:max(len(c.row)-1, 0)], '\n'))
	c.row = c.row[:0]
	return err == nil
}

func (c *csvWriter) identify(d *dataset.Dataset, i int) {
	c.text(d.Measures[i].ID)
	for _, label := range d.Labels {
		c.text(label.Values[i])
	}
}

func (c *csvWriter) wide(d *dataset.Dataset) {
	centred := hasDefaultEdges(d)
	for j, centre := range d.Grid.Axes[0] {
		if centred {
			c.number(centre)
		} else {
			c.text("[" + number.String(d.Edges[j]) + "," + number.String(d.Edges[j+1]) + ")")
		}
	}
	for i := 0; c.endRow() && i < d.Len(); i++ {
		c.identify(d, i)
		for _, mass := range d.Measures[i].Weights {
			c.number(mass)
		}
	}
}

func (c *csvWriter) long(d *dataset.Dataset) {
	pointLabels, weighted := d.PointLabelNames(), false
	for i := range d.Measures {
		weighted = weighted || d.Measures[i].Weights != nil
	}
	for _, name := range append(d.ColumnNames(), pointLabels...) {
		c.text(name)
	}
	if weighted {
		c.text(unusedName("weight", d.ColumnNames()))
	}
	for i := 0; c.endRow() && i < d.Len(); i++ {
		cloud := d.Cloud(i)
		labels := mapped(pointLabels, func(name string) []string {
			label, _ := d.Measures[i].PointLabel(name)
			return label.Values
		})
		for j := range cloud.Len() {
			if j > 0 && !c.endRow() {
				return
			}
			c.identify(d, i)
			for _, x := range cloud.Point(j) {
				c.number(x)
			}
			for _, values := range labels {
				if values == nil {
					c.text("")
				} else {
					c.text(values[j])
				}
			}
			if weighted {
				c.number(cloud.Weight(j))
			}
		}
	}
}

// unusedName returns name, or name_2, name_3... if it is taken.
func unusedName(name string, taken []string) string {
	candidate := name
	for n := 2; slices.Contains(taken, candidate); n++ {
		candidate = name + "_" + strconv.Itoa(n)
	}
	return candidate
}

func hasDefaultEdges(d *dataset.Dataset) bool {
	return slices.Equal(d.Edges, otcore.Edges(d.Grid.Axes[0]))
}
