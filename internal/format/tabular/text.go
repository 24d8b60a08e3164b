package tabular

import (
	"bytes"
	"io"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/wasserstat/wasserstat/internal/format/number"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

const (
	chunkBytes  = 256 << 10
	maxRowBytes = 32 << 20
	maxCells    = 1 << 20 // in one row
)

// Text returns the rows of delimited UTF-8 text. An empty delimiter is told from the first rows.
//
// It does not use encoding/csv, which makes a string of every row, and cannot
// be split among cores.
func Text(r io.Reader, delimiter string) (*Source, error) {
	s := &textSplitter{r: r, line: 1}
	// The first chunk must reach past any titles, however long the rows are.
	for !s.ended && len(s.buffer) < maxRowBytes && (len(s.buffer) == 0 || countLines(s.buffer) < 32) {
		if err := s.fill(); err != nil {
			return nil, err
		}
	}
	if s.delimiter = delimiters[delimiter]; s.delimiter == 0 {
		s.delimiter = guessDelimiter(s.buffer)
	}
	return &Source{next: s.next, delimiter: s.delimiter}, nil
}

// textSplitter cuts a stream into chunks of whole rows.
type textSplitter struct {
	r         io.Reader
	buffer    []byte
	ended     bool
	line      int
	delimiter byte
}

func (s *textSplitter) fill() error {
	s.buffer = slices.Grow(s.buffer, max(chunkBytes, len(s.buffer)))
	for len(s.buffer) < cap(s.buffer) {
		n, err := s.r.Read(s.buffer[len(s.buffer):cap(s.buffer)])
		s.buffer = s.buffer[:len(s.buffer)+n]
		if s.ended = err == io.EOF; s.ended {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (s *textSplitter) next() (chunk, error) {
	for {
		end := len(s.buffer)
		if !s.ended {
			end = lastRowEnd(s.buffer, s.delimiter)
		}
		switch {
		case end > 0:
			c := textChunk{s.buffer[:end], s.line, s.delimiter}
			s.buffer = s.buffer[end:len(s.buffer):len(s.buffer)]
			s.line += countLines(c.text)
			return c, nil
		case s.ended:
			return nil, io.EOF
		case len(s.buffer) > maxRowBytes:
			return nil, invalid.TooLarge("line %d is longer than %d MiB, the limit for one row; look for a quote that is never closed", s.line, maxRowBytes>>20)
		}
		if err := s.fill(); err != nil {
			return nil, err
		}
	}
}

// countLines counts line breaks, which are LF, CRLF or, in text with no LF, CR.
func countLines(text []byte) int {
	if n := bytes.Count(text, []byte{'\n'}); n > 0 {
		return n
	}
	return bytes.Count(text, []byte{'\r'})
}

// lastRowEnd returns the place after the last line break that is outside quotes, or 0.
func lastRowEnd(text []byte, delimiter byte) (end int) {
	text = bytes.TrimSuffix(text, []byte{'\r'}) // its LF may be still to come
	for at := 0; ; {
		plain, _, quoted := bytes.Cut(text[at:], []byte{'"'})
		if last := bytes.LastIndexAny(plain, "\r\n"); last >= 0 {
			end = at + last + 1
		}
		if !quoted {
			return end
		}
		before := at + len(plain) - 1
		for before >= 0 && isPadding(text[before], delimiter) {
			before--
		}
		if at += len(plain) + 1; before < 0 || endsCell(text[before], delimiter) {
			if at = closingQuote(text, at) + 1; at == 0 {
				return end
			}
		}
	}
}

// closingQuote returns the place of the first quote, from at on, that is not doubled, or -1.
func closingQuote(text []byte, at int) int {
	for {
		next := bytes.IndexByte(text[at:], '"')
		if next < 0 {
			return -1
		}
		if at += next + 1; at == len(text) || text[at] != '"' {
			return at - 1
		}
		at++
	}
}

func endsCell(c, delimiter byte) bool { return c == delimiter || c == '\n' || c == '\r' }

func isPadding(c, delimiter byte) bool { return (c == ' ' || c == '\t') && c != delimiter }

type textChunk struct {
	text      []byte
	line      int
	delimiter byte
}

func (c textChunk) visit(mark byte, f func(row) error) error {
	if !utf8.Valid(c.text) {
		return c.notUTF8()
	}
	s := rowScanner{textChunk: c, mark: mark, crOnly: bytes.IndexByte(c.text, '\n') < 0}
	var r row
	for s.at < len(s.text) {
		var err error
		r.line = s.line
		if r.cells, err = s.row(r.cells[:0]); err != nil {
			return err
		}
		if err := f(r); err != nil {
			return err
		}
	}
	return nil
}

func (c textChunk) notUTF8() error {
	at := 0
	for {
		r, size := utf8.DecodeRune(c.text[at:])
		if r == utf8.RuneError && size == 1 {
			break
		}
		at += size
	}
	return invalid.Errorf("line %d is not valid UTF-8 (byte 0x%02X); name the file's encoding with the charset option, such as charset=windows-1252",
		c.line+countLines(c.text[:at]), c.text[at])
}

type rowScanner struct {
	textChunk
	mark   byte
	crOnly bool
	at     int
}

// row appends the cells of the next row. A plain number, by far the commonest
// cell, is parsed in the same pass that finds its end.
func (s *rowScanner) row(cells []cell) ([]cell, error) {
	text, delimiter := s.text, s.delimiter
	for {
		x, n := number.Prefix(text[s.at:], s.mark)
		if end := s.at + n; n > 0 && (end == len(text) || endsCell(text[end], delimiter)) {
			// Field by field, since building a cell and copying it stalls the processor.
			cells = slices.Grow(cells, 1)[:len(cells)+1]
			c := &cells[len(cells)-1]
			c.text, c.value, c.number, s.at = text[s.at:end], x, true, end
		} else {
			content, err := s.cell()
			if err != nil {
				return nil, err
			}
			x, ok := number.Parse(content, s.mark)
			cells = append(cells, cell{content, x, ok})
		}
		if len(cells) > maxCells {
			return nil, invalid.TooLarge("line %d has more than %d cells, the limit for one row; send the data as NPY", s.line, maxCells)
		}
		if s.at == len(text) || text[s.at] != delimiter {
			s.endLine()
			return cells, nil
		}
		s.at++
	}
}

func (s *rowScanner) endLine() {
	if s.crOnly {
		s.at, s.line = s.at+1, s.line+1
		return
	}
	for s.at < len(s.text) && s.text[s.at] == '\r' {
		s.at++
	}
	if s.at < len(s.text) && s.text[s.at] == '\n' {
		s.at, s.line = s.at+1, s.line+1
	}
}

// cell returns the trimmed content of the next cell, and stops at what ends it.
func (s *rowScanner) cell() ([]byte, error) {
	text := s.text
	for s.at < len(text) && (text[s.at] == ' ' || isPadding(text[s.at], s.delimiter)) {
		s.at++
	}
	start := s.at
	if start == len(text) || text[start] != '"' {
		for s.at < len(text) && !endsCell(text[s.at], s.delimiter) {
			s.at++
		}
		return trim(text[start:s.at]), nil
	}
	end := closingQuote(text, start+1)
	for s.at = end + 1; end >= 0 && s.at < len(text) && isPadding(text[s.at], s.delimiter); {
		s.at++
	}
	if end < 0 || s.at < len(text) && !endsCell(text[s.at], s.delimiter) {
		return nil, invalid.Errorf("line %d has a quote that is not closed at the end of its cell; close it, and double any quote inside a quoted cell", s.line)
	}
	content := text[start+1 : end]
	s.line += countLines(content)
	if bytes.IndexByte(content, '"') >= 0 {
		content = bytes.ReplaceAll(content, []byte(`""`), []byte(`"`))
	}
	return trim(content), nil
}

// trim removes spaces of every kind, the marks that joined files leave, and DOS's end of file.
func trim(text []byte) []byte {
	if n := len(text); n == 0 || text[0]-'!' < 94 && text[n-1]-'!' < 94 {
		return text
	}
	return bytes.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' || r == '\x1A' })
}
