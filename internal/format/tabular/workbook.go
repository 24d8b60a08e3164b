package tabular

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/wasserstat/wasserstat/internal/format/budget"
	"github.com/wasserstat/wasserstat/internal/format/number"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

// rowsChunk is rows whose cells are read already.
type rowsChunk []row

func (c rowsChunk) visit(_ byte, f func(row) error) error {
	for _, r := range c {
		if err := f(r); err != nil {
			return err
		}
	}
	return nil
}

// recoverDamage makes an error of a panic, which is how the workbook and Parquet libraries meet some damaged files.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%.200s", fmt.Sprint(cause))
	}
}

// chunkCells is about the size of a chunk that is not text.
const chunkCells = 2 * sampleCells

// Workbook returns the rows of a sheet of an xlsx file: the one named, or else the likeliest.
func Workbook(content []byte, sheet string, b *budget.Budget) (_ *Source, err error) {
	defer recoverDamage(&err)
	// With equal limits excelize writes no temporary file, so there is nothing to close.
	book, err := excelize.OpenReader(bytes.NewReader(content), excelize.Options{UnzipSizeLimit: b.Limit(), UnzipXMLSizeLimit: b.Limit()})
	if err != nil {
		return nil, err
	}
	source, all := &Source{}, book.GetSheetList()
	if sheet == "" && len(all) > 0 {
		sheet = likeliestSheet(book, all)
		if len(all) > 1 {
			source.notes = []string{"read the sheet " + invalid.Quote(sheet) + " of " + invalid.List(all) + "; sheet= reads another"}
		}
	} else if !slices.ContainsFunc(all, func(name string) bool { return strings.EqualFold(name, sheet) }) {
		return nil, invalid.Field("sheet", "there is no sheet %s; the sheets are %s", invalid.Quote(sheet), invalid.List(all))
	}
	s := &sheetReader{budget: b, shownAs: map[int]display{}}
	if s.stored, err = book.Rows(sheet); err != nil {
		return nil, err
	}
	if s.shown, err = book.Rows(sheet); err != nil {
		return nil, err
	}
	properties, err := book.GetWorkbookProps()
	s.from1904, source.next = properties.Date1904 != nil && *properties.Date1904, s.next
	return source, err
}

// likeliestSheet passes over hidden sheets and covers: it takes the first with numbers, else the fullest.
func likeliestSheet(book *excelize.File, sheets []string) string {
	best, most := sheets[0], 0
	for _, sheet := range sheets[:min(len(sheets), titleRows)] {
		if visible, err := book.GetSheetVisible(sheet); err != nil || !visible {
			continue
		}
		rows, err := book.Rows(sheet)
		for line, cells, numeric := 0, 0, 0; err == nil && line < titleRows && rows.Next(); line++ {
			var texts []string
			texts, err = rows.Columns(excelize.Options{RawCellValue: true})
			for _, text := range texts {
				if _, ok := number.Parse([]byte(text), '.'); ok {
					numeric++
				}
			}
			if numeric > 2 {
				return sheet
			}
			if cells += len(texts); cells > most {
				best, most = sheet, cells
			}
		}
	}
	return best
}

// display is what a stored number stands for, which only its format shows.
type display int

const (
	asNumber display = iota
	asDate
	asTruth
)

var dateLike = regexp.MustCompile(`\d[-/:]\d|\d\.\d+\.\d|\d[- ][A-Za-z]{3}\b|\b[A-Za-z]{3}[- ]\d`)

// sheetReader reads stored values, as displayed ones are rounded. It reads the
// first rows as displayed too, to find the columns of dates and truth values.
type sheetReader struct {
	stored, shown *excelize.Rows
	shownAs       map[int]display
	from1904      bool
	line, width   int
	budget        *budget.Budget
}

func (s *sheetReader) next() (_ chunk, err error) {
	defer recoverDamage(&err)
	var rows rowsChunk
	for cells := 0; (cells < chunkCells || len(rows) < 32) && s.line < excelize.TotalRows && s.stored.Next(); {
		r, err := s.row()
		if err != nil {
			return nil, err
		}
		// A sheet leaves out empty cells, so a small file can stand for a great many.
		if err := s.budget.Unpack(uint64(len(r.cells))); err != nil {
			return nil, err
		}
		if len(r.cells) > 0 {
			rows, cells = append(rows, r), cells+len(r.cells)
		}
	}
	if err := s.stored.Error(); err != nil {
		return nil, err
	}
	if rows == nil {
		return nil, io.EOF
	}
	return rows, nil
}

func (s *sheetReader) row() (row, error) {
	s.line++
	texts, err := s.stored.Columns(excelize.Options{RawCellValue: true})
	var shown []string
	if err == nil && s.line <= 2*titleRows && s.shown.Next() {
		shown, err = s.shown.Columns()
	}
	if err != nil || len(texts) == 0 {
		return row{}, err
	}
	s.width = max(s.width, len(texts))
	r := row{s.line, make([]cell, s.width)}
	for k, text := range texts {
		c := cell{text: trim([]byte(strings.ToValidUTF8(text, "\uFFFD")))}
		if c.value, c.number = number.Parse(c.text, '.'); c.number {
			if k < len(shown) {
				s.shownAs[k] = displayOf(shown[k], text)
			}
			c = s.displayed(c, s.shownAs[k])
		}
		r.cells[k] = c
	}
	return r, nil
}

func displayOf(shown, stored string) display {
	switch {
	case shown == stored:
		return asNumber
	case shown == "TRUE" || shown == "FALSE":
		return asTruth
	case dateLike.MatchString(shown):
		return asDate
	}
	return asNumber
}

func (s *sheetReader) displayed(c cell, as display) cell {
	switch as {
	case asTruth:
		return truthCell(c.value != 0)
	case asDate:
		if moment, err := excelize.ExcelDateToTime(c.value, s.from1904); err == nil {
			return timeCell(moment.Round(time.Second))
		}
	case asNumber:
		if len(c.text) > 15 && bytes.IndexByte(c.text, '.') >= 0 {
			c.text = nil // Excel stores 4.36 as 4.3600000000000003
		}
	}
	return c
}

func truthCell(truth bool) cell { return cell{text: strconv.AppendBool(nil, truth)} }

func timeCell(moment time.Time) cell {
	text := moment.UTC().AppendFormat(nil, "2006-01-02 15:04:05.999999999")
	return cell{text: bytes.TrimSuffix(text, []byte(" 00:00:00"))}
}
