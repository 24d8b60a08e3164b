package tabular

import (
	"context"
	"slices"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

// columnTable reads a 1-D sample from each column.
type columnTable struct {
	*table
	columns, margins []int
	pieces           [][][]float64 // for each column, its values chunk by chunk
	reached          []int         // for each column, the rows down to its last cell
	filled           int           // cells that are not empty
	rows             int
}

func (t *table) readColumns(ctx context.Context) (*dataset.Dataset, error) {
	if t.ID != "" {
		return nil, invalid.Field("id", "does not apply to layout=columns, where the header holds the ids; remove it")
	}
	c := &columnTable{table: t}
	var err error
	if c.columns, err = t.chosen(); err != nil {
		return nil, err
	}
	if c.columns == nil {
		c.columns, c.margins = t.dropUnnamed(t.except())
	}
	if err := c.check(); err != nil {
		return nil, err
	}
	n := len(c.columns)
	c.pieces, c.reached = make([][][]float64, n), make([]int, n)
	if err := t.scan(ctx, func() collector {
		return &columnRows{columnTable: c, values: make([][]float64, n), last: make([]int, n)}
	}); err != nil {
		return nil, err
	}
	data, gaps := &dataset.Dataset{Kind: dataset.Samples, Columns: []dataset.Column{{Name: "x"}}}, -c.filled
	for j, k := range c.columns {
		data.Measures = append(data.Measures, dataset.Measure{ID: t.names[k], Coords: slices.Concat(c.pieces[j]...)})
		c.pieces[j], gaps = nil, gaps+c.reached[j]
	}
	if gaps > 0 {
		t.note("skipped %d empty cells between the values of a column", gaps)
	}
	return data, nil
}

func (c *columnTable) check() error {
	if err := c.checkNames(c.columns); err != nil {
		return err
	}
	if c.Header == 0 && c.source.names == nil && c.header.count(isNumeric) == len(c.names) {
		if c.header.count(func(heading cell) bool { return heading.number }) < len(c.names) {
			return invalid.Errorf("line %d holds only numbers, so the table seems to have no header; add a line of ids, or add header=%[1]d if these are ids", c.header.line)
		}
		c.note("took the numbers on line %d for ids", c.header.line)
	}
	if err := c.Budget.Measures(len(c.columns)); err != nil {
		return err
	}
	return c.settleNotation(c.columns)
}

type columnRows struct {
	*columnTable
	values                [][]float64
	last                  []int
	count, cells, dropped int
}

func (c *columnRows) add(r row) error {
	c.count++
	for j, k := range c.columns {
		if k >= len(r.cells) && c.Columns == nil {
			break // the columns are in order
		}
		if r.at(k).empty() {
			continue
		}
		x, present, err := c.number(r, k)
		if err != nil {
			return err
		}
		if c.last[j], c.cells = c.count, c.cells+1; present {
			c.values[j] = append(c.values[j], x)
		} else {
			c.dropped++
		}
	}
	return c.checkMargins(r, c.margins)
}

func (c *columnRows) finish() error {
	for j, values := range c.values {
		if c.last[j] > 0 {
			c.pieces[j], c.reached[j] = append(c.pieces[j], values), c.rows+c.last[j]
		}
	}
	c.rows, c.filled = c.rows+c.count, c.filled+c.cells
	c.account.DroppedRows += c.dropped
	return c.Budget.Hold(c.cells, 8)
}
