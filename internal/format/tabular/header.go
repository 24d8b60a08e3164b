package tabular

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/wasserstat/wasserstat/internal/invalid"
)

const (
	sampleRows  = 2000
	sampleCells = 30_000
	titleRows   = 100 // the most that may stand above a header
)

var errEnough = errors.New("enough rows")

// open finds the header. In a table of labels, rows of data may be all text.
func open(source *Source, options Options, ofLabels bool) (*table, error) {
	t := &table{Options: options, source: source, missing: newMissingValues(options.Missing), numbers: notation{mark: '.'}}
	t.account = Account{Delimiter: delimiterName(source.delimiter), Notes: source.notes}
	rows, err := t.readHead()
	if err != nil {
		return nil, err
	}
	if source.names != nil {
		for _, name := range source.names {
			t.header.cells = append(t.header.cells, cell{text: trim([]byte(name))})
		}
	} else {
		at, err := t.findHeader(rows, ofLabels)
		if err != nil {
			return nil, err
		}
		if t.header = rows[at]; at > 0 {
			t.note("took line %d for the header, and skipped what is above it, from %s", t.header.line, invalid.Quote(rows[0].cells[rows[0].reach()-1].String()))
		}
		rows = rows[at+1:]
	}
	for _, c := range t.header.cells[:t.header.reach()] {
		t.names = append(t.names, c.String())
	}
	if len(t.names) == 0 {
		return nil, invalid.Errorf("the table has no named column; give it a header")
	}
	t.names[0] = strings.TrimPrefix(t.names[0], "# ") // as numpy.savetxt writes it
	t.sample = slices.DeleteFunc(rows, func(r row) bool { return t.isRemark(r, r.reach()) || t.repeatsHeader(r, r.reach()) })
	if len(t.sample) == 0 {
		return nil, t.noRows()
	}
	return t, nil
}

// readHead returns the first rows that are not blank.
func (t *table) readHead() (rows []row, err error) {
	for len(rows) == 0 {
		if t.first, err = t.source.next(); errors.Is(err, io.EOF) {
			return nil, invalid.Errorf("the table is empty; send one with a header and rows of data")
		} else if err != nil {
			return nil, err
		}
		cells := 0
		err = t.first.visit(noMark, func(r row) error {
			if r.reach() > 0 && r.line >= t.Header {
				rows, cells = append(rows, row{r.line, slices.Clone(r.cells)}), cells+len(r.cells)
			}
			if len(rows) == sampleRows || cells > sampleCells && len(rows) > 16 || cells > 2*maxCells {
				return errEnough
			}
			return nil
		})
		if err != nil && !errors.Is(err, errEnough) {
			return nil, err
		}
	}
	return rows, nil
}

// idName matches the usual names of a column of ids.
var idName = regexp.MustCompile(`^(?i:id|name|(sample|measure|subject|patient|donor|specimen|participant|file)s?[ _.-]?(id|name|no|number)?)$`)

// findHeader returns the index of the header among the first rows. A title is
// narrower than the table; where width does not tell, it asks.
func (t *table) findHeader(rows []row, ofLabels bool) (int, error) {
	if t.Header != 0 {
		if rows[0].line != t.Header {
			return 0, invalid.Field("header", "line %d is blank; give the line that names the columns", t.Header)
		}
		return 0, nil
	}
	width := t.usualWidth(rows)
	var worded []int // rows of words that span the table
	for i, r := range rows[:min(len(rows), titleRows)] {
		spans, numbers := r.spans(width), r.count(isNumeric)
		switch {
		case numbers == 0 && t.namesID(r) && (spans || i+1 < len(rows) && rows[i+1].count(isNumeric) > 0 && len(worded) == 0 && r.filled() > 1 && !t.namesID(rows[i+1])):
			return i, nil
		case !spans:
		case numbers == 0:
			worded = append(worded, i)
		case t.namesID(r) && len(worded) == 0 || isBinHeader(r) && (len(worded) == 0 || r.filled() > rows[worded[len(worded)-1]].filled()):
			return i, nil
		case len(worded) > 0:
			return chooseHeader(rows, worded, ofLabels)
		case i+1 < len(rows) && rows[i+1].line > r.line+1 && rows[i+1].spans(width) && rows[i+1].count(isNumeric) == 0:
			// A title with a number in it, set off by a blank line.
		case i > 0 && rows[i-1].line == r.line-1 && rows[i-1].filled() > 1 && rows[i-1].count(isNumeric) == 0:
			return i - 1, nil // a header that is too short, which the rows will show
		default:
			return i, nil
		}
	}
	if len(worded) == 0 {
		return 0, nil
	}
	return chooseHeader(rows, worded, true)
}

// usualWidth returns the commonest number of cells in a row of data, the larger in a tie.
func (t *table) usualWidth(rows []row) (width int) {
	if t.Layout == Columns { // which end one after another
		for _, r := range rows {
			if r.count(isNumeric) == r.filled() {
				width = max(width, r.reach())
			}
		}
		return width
	}
	counts := map[int]int{}
	for _, r := range rows[len(rows)/2:] {
		reach := r.reach()
		if reach == 1 && !isNumeric(r.cells[0]) {
			continue // a title or a footnote
		}
		if counts[reach]++; counts[reach] > counts[width] || counts[reach] == counts[width] && reach > width {
			width = reach
		}
	}
	return width
}

func (r row) spans(width int) bool {
	start := slices.IndexFunc(r.cells, func(c cell) bool { return !c.empty() })
	return r.reach() >= width && 2*(r.filled()+min(start, 1)) > width
}

// namesID reports whether a row has a cell that an option names, or one that usually heads ids.
func (t *table) namesID(r row) bool {
	return slices.ContainsFunc(r.cells, func(c cell) bool {
		text := c.String()
		return !c.empty() && (idName.MatchString(text) || strings.EqualFold(text, t.ID) || strings.EqualFold(text, t.Weight))
	})
}

// isBinHeader reports whether a row has at least three numbers, equally spaced, as data seldom does.
func isBinHeader(r row) bool {
	var values []float64
	for _, c := range r.cells {
		if x, ok := eitherMark(c.String()); ok {
			values = append(values, x)
		}
	}
	return len(values) >= 3 && equallySpaced(values)
}

// chooseHeader picks among rows of words: the fullest, then one that follows a blank line.
func chooseHeader(rows []row, worded []int, takeFirst bool) (int, error) {
	fullest := 0
	for _, i := range worded {
		fullest = max(fullest, rows[i].filled())
	}
	first := worded[0]
	worded = slices.DeleteFunc(worded, func(i int) bool {
		isData := i != first && rows[i].count(func(c cell) bool { return usualMissing.Match(c.text) }) > 0
		return isData || rows[i].filled()+min(1, rows[i].reach()-rows[i].filled()) < fullest
	})
	if len(worded) == 0 {
		return first, nil
	}
	last := worded[len(worded)-1]
	switch {
	case len(worded) == 1 || takeFirst:
		return worded[0], nil
	case rows[last].line > rows[last-1].line+1:
		return last, nil
	}
	return 0, invalid.Errorf("line %d or line %d could be the header, as neither holds a number (line %d has %s); correct the second if it is data, or name the header's line with header=",
		rows[worded[0]].line, rows[last].line, rows[last].line, invalid.Quote(rows[last].cells[rows[last].reach()-1].String()))
}
