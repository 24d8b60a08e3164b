package tabular

import "bytes"

var delimiters = map[string]byte{"comma": ',', "semicolon": ';', "tab": '\t', "pipe": '|', "space": ' '}

func delimiterName(delimiter byte) string {
	for name, b := range delimiters {
		if b == delimiter {
			return name
		}
	}
	return ""
}

// guessDelimiter tries the rarer signs first, since a comma may be a decimal
// mark. A decimal comma at most doubles the numbers that splitting at commas finds.
func guessDelimiter(text []byte) byte {
	text = text[:min(len(text), 64<<10)]
	commaRows, commaNumbers := trySplit(text, ',')
	for _, delimiter := range []byte{'\t', ';', '|'} {
		rows, numbers := trySplit(text, delimiter)
		if rows > 0 && 2*numbers >= commaNumbers && (numbers > 0 && rows > 1 || rows >= commaRows) {
			return delimiter
		}
	}
	if commaRows > 0 {
		return ','
	}
	if rows, numbers := trySplit(text, ' '); rows > 1 && 2*numbers >= countLines(text) {
		return ' '
	}
	return ','
}

// trySplit counts the rows that a delimiter splits, and the numbers in them.
func trySplit(text []byte, delimiter byte) (rows, numbers int) {
	const enough = 200
	if bytes.IndexByte(text, delimiter) < 0 {
		return 0, 0
	}
	s := rowScanner{textChunk: textChunk{text: text, delimiter: delimiter}, mark: '.'}
	var r row
	for s.at < len(text) && rows < enough {
		var err error
		if r.cells, err = s.row(r.cells[:0]); err != nil {
			break // a cell that the end of the text cuts, or the wrong delimiter
		}
		padding := r.count(func(c cell) bool { return bytes.HasSuffix(c.text, []byte{','}) }) > 0
		if len(r.cells) > 1 && !padding {
			rows++
			numbers += r.count(isNumeric)
		}
	}
	return rows, numbers
}
