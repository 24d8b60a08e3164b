package tabular

import (
	"context"
	"slices"

	"github.com/wasserstat/wasserstat/internal/format/number"
)

// Records is a table read as text, as labels are.
type Records struct {
	Names   []string
	Columns [][]string
	Lines   []int
}

// ReadRecords reads every cell as text. Numbers in another notation are
// respelled with a decimal point, so that analyses can read them.
func ReadRecords(ctx context.Context, source *Source, options Options) (*Records, error) {
	t, err := open(source, options, true)
	if err != nil {
		return nil, err
	}
	records := &Records{Names: t.names, Columns: make([][]string, len(t.names))}
	named := slices.DeleteFunc(t.except(), func(k int) bool { return t.names[k] == "" })
	if err := t.checkNames(named); err != nil {
		return nil, err
	}
	if err := t.scan(ctx, func() collector { return &recordRows{table: t, records: records, pool: interner{}} }); err != nil {
		return nil, err
	}
	for _, k := range named {
		// A column whose notation is unclear stays as it was written.
		if t.content(k) == numbers && t.settleNotation([]int{k}) == nil {
			t.respell(records.Columns[k])
		}
	}
	return records, nil
}

func (t *table) respell(values []string) {
	for i, value := range values {
		if _, plain := number.Parse([]byte(value), '.'); plain && t.numbers.mark == '.' || !slices.ContainsFunc([]byte(value), func(c byte) bool { return c-'0' > 9 }) {
			continue
		}
		if x, ok := t.numbers.parse([]byte(value)); ok {
			values[i] = number.String(x)
		}
	}
}

type recordRows struct {
	*table
	records *Records
	pool    interner
	lines   []int
	rows    [][]string
}

func (c *recordRows) add(r row) error {
	texts := make([]string, r.reach())
	for k := range texts {
		texts[k] = c.pool.text(r.cells[k])
	}
	c.lines, c.rows = append(c.lines, r.line), append(c.rows, texts)
	return nil
}

func (c *recordRows) finish() error {
	if err := c.Budget.Hold(16*len(c.rows)*len(c.names) + c.pool.bytes()); err != nil {
		return err
	}
	for _, texts := range c.rows {
		for k := range c.names {
			text := ""
			if k < len(texts) {
				text = texts[k]
			}
			c.records.Columns[k] = append(c.records.Columns[k], text)
		}
	}
	c.records.Lines = append(c.records.Lines, c.lines...)
	return nil
}
