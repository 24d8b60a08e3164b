// Package tabular reads measures and labels from tables: delimited text,
// workbooks and Parquet.
//
// A Source yields rows in chunks. The first rows settle where the header is,
// how numbers are spelled and what each column is for; then the chunks are
// parsed in parallel, and joined in order.
package tabular

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/format/budget"
	"github.com/wasserstat/wasserstat/internal/format/number"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
)

// The layouts of a table.
const (
	Wide    = "wide"    // a histogram in each row
	Long    = "long"    // a point in each row
	Columns = "columns" // a 1-D sample in each column
)

// Options are the upload's options of the same names.
type Options struct {
	Kind                        dataset.Kind
	Layout, ID, Weight, Decimal string
	Columns, Missing            []string
	Header                      int
	Budget                      *budget.Budget
}

// Account says how a table was read.
type Account struct {
	Layout, Delimiter, Decimal, IDColumn, WeightColumn string
	Rows, DroppedRows, EmptyCells                      int
	Notes                                              []string
}

// Source is a table's rows, whatever file holds them.
type Source struct {
	next      func() (chunk, error) // ends with io.EOF
	delimiter byte                  // of text
	names     []string              // the header, if the file keeps it apart from the rows
	notes     []string
}

// A chunk is a run of rows. It can be visited more than once, and alongside other chunks.
type chunk interface {
	// visit reads plain numbers with the given decimal mark. A row is valid only during the call.
	visit(mark byte, f func(row) error) error
}

type row struct {
	line  int // from 1
	cells []cell
}

type cell struct {
	text   []byte // trimmed; nil for a number that the file holds in binary
	value  float64
	number bool // value is set; other cells may still be numbers in a less plain notation
}

func (c cell) empty() bool { return len(c.text) == 0 && !c.number }

func (c cell) String() string {
	if c.number && c.text == nil {
		return number.String(c.value)
	}
	return string(c.text)
}

// at returns cell k, which is empty past the end of the row.
func (r row) at(k int) cell {
	if k < len(r.cells) {
		return r.cells[k]
	}
	return cell{}
}

// reach returns the number of cells up to the last that is not empty.
func (r row) reach() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1].empty() {
		n--
	}
	return n
}

func (r row) count(test func(cell) bool) (n int) {
	for _, c := range r.cells {
		if test(c) {
			n++
		}
	}
	return n
}

func (r row) filled() int { return len(r.cells) - r.count(cell.empty) }

// table is a Source whose header has been found.
type table struct {
	Options
	source  *Source
	first   chunk
	header  row
	names   []string // of the columns, up to the last that has one
	sample  []row    // the first rows of data
	numbers notation
	missing missingValues
	account Account
}

// Read returns the unsealed measures of a table. One that is a single measure has no id.
func Read(ctx context.Context, source *Source, options Options) (*dataset.Dataset, Account, error) {
	t, err := open(source, options, false)
	if err != nil {
		return nil, Account{}, err
	}
	if t.account.Layout = cmp.Or(t.Layout, t.guessLayout()); t.Weight != "" && t.account.Layout != Long {
		return nil, Account{}, invalid.Field("weight", "applies to long tables, and this one has the layout %s; remove it", t.account.Layout)
	}
	var data *dataset.Dataset
	switch t.account.Layout {
	case Wide:
		data, err = t.readWide(ctx)
	case Columns:
		data, err = t.readColumns(ctx)
	default:
		data, err = t.readLong(ctx)
	}
	return data, t.account, err
}

func (t *table) guessLayout() string {
	bins := t.header.count(func(c cell) bool { return isClass(c.String()) })
	isWide := bins >= 2 || bins == 1 && len(t.names) == 2 && isClass(t.names[1])
	if t.Kind != dataset.Samples && t.Weight == "" && (isWide || t.Kind == dataset.Histograms && t.binPrefix() != "") {
		return Wide
	}
	return Long
}

func (t *table) note(format string, args ...any) {
	t.account.Notes = append(t.account.Notes, fmt.Sprintf(format, args...))
}

// find returns the column that an option names.
func (t *table) find(option, name string) (int, error) {
	name = strings.TrimSpace(name)
	k := slices.Index(t.names, name)
	if k < 0 {
		k = slices.IndexFunc(t.names, func(other string) bool { return strings.EqualFold(name, other) })
	}
	if k < 0 {
		return 0, invalid.Field(option, "there is no column %s; the header, on line %d, has %s", invalid.Quote(name), t.header.line, invalid.List(t.names))
	}
	return k, nil
}

// place names a cell in a message.
func (t *table) place(r row, k int) string {
	if k >= len(t.names) || t.names[k] == "" {
		return fmt.Sprintf("line %d, column %d", r.line, k+1)
	}
	return fmt.Sprintf("line %d, column %s", r.line, invalid.Quote(t.names[k]))
}

// A collector gathers the rows of one chunk.
type collector interface {
	add(r row) error
	// finish runs once the chunk is read, for one chunk at a time and in their order.
	finish() error
}

// scan gives every row of data to a collector, a new one for each chunk.
func (t *table) scan(ctx context.Context, collect func() collector) error {
	// Chunks are read between the parallel loops, so that a slow sender holds no core.
	batch := append(make([]chunk, 0, 4*parallel.Width()), t.first)
	for more := true; more; batch = batch[:0] {
		for more && len(batch) < cap(batch) {
			next, err := t.source.next()
			if more = err == nil; more {
				batch = append(batch, next)
			} else if !errors.Is(err, io.EOF) {
				return err
			}
		}
		passes := make([]pass, len(batch))
		if err := parallel.For(ctx, len(batch), func(_, i int) error {
			passes[i] = pass{table: t, collector: collect()}
			passes[i].err = batch[i].visit(t.numbers.plainMark(t.source.delimiter), passes[i].take)
			return nil
		}); err != nil {
			return err
		}
		for _, p := range passes {
			if err := p.end(); err != nil {
				return err
			}
		}
	}
	if t.account.Rows == 0 {
		return t.noRows()
	}
	return nil
}

func (t *table) noRows() error {
	return invalid.Errorf("there are no rows of data below the header on line %d; if the file has some, "+
		"send it with curl --data-binary, since -d removes line breaks", t.header.line)
}

// pass reads one chunk.
type pass struct {
	*table
	collector collector
	rows      int
	skipped   []int // lines
	err       error
}

func (p *pass) take(r row) error {
	reach := r.reach()
	switch {
	case reach == 0 || r.line <= p.header.line:
		return nil
	case p.isRemark(r, reach) || p.repeatsHeader(r, reach):
		p.skipped = append(p.skipped, r.line)
		return nil
	case reach > len(p.names):
		return invalid.Errorf("line %d has %d cells, and the header on line %d has %d; name every column, and put quotes around a cell that holds the separator",
			r.line, reach, p.header.line, len(p.names))
	}
	p.rows++
	return p.collector.add(r)
}

func (p *pass) end() error {
	if p.err != nil {
		return p.err
	}
	const mostNoted = 10
	for _, line := range p.skipped {
		if len(p.account.Notes) < mostNoted {
			p.note("skipped line %d, a remark or a repeat of the header", line)
		}
	}
	p.account.Rows += p.rows
	return p.collector.finish()
}

// isRemark reports whether a row is a comment or a footnote: a lone cell that no one would use as an id.
func (t *table) isRemark(r row, reach int) bool {
	if reach != 1 || r.cells[0].number {
		return false
	}
	text := r.cells[0].String()
	return strings.HasPrefix(text, "```") || text[0] == '#' && (len(r.cells) == 1 || strings.HasPrefix(text, "# ")) ||
		len(t.names) > 1 && (text[0] == '*' || strings.Contains(text, ": ") || len(r.cells) == 1 && strings.Count(text, " ") >= 3)
}

func (t *table) repeatsHeader(r row, reach int) bool {
	if reach != len(t.names) || t.source.names != nil || t.header.cells[0].number {
		return false
	}
	for k, c := range r.cells[:reach] {
		if string(c.text) != string(t.header.cells[k].text) {
			return false
		}
	}
	return true
}

func (t *table) tooShort(r row) error {
	return invalid.Errorf("line %d has %d cells, and the header on line %d has %d; give every row a cell for each column",
		r.line, len(r.cells), t.header.line, len(t.names))
}

// interner shares one string among equal cells.
type interner map[string]string

func (in interner) text(c cell) string {
	if c.text == nil {
		c.text = []byte(c.String())
	}
	text, ok := in[string(c.text)]
	if !ok {
		text = string(c.text)
		in[text] = text
	}
	return text
}

// bytes returns the memory that the strings take.
func (in interner) bytes() (n int) {
	for text := range in {
		n += len(text)
	}
	return n
}
