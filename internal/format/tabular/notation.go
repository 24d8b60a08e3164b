package tabular

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/wasserstat/wasserstat/internal/format/number"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

// notation is how a table spells numbers.
type notation struct {
	mark    byte // the decimal mark
	grouped bool // the other of point and comma groups thousands
	open    bool // the first rows had no decimals, so the other sign may yet prove to be the mark
}

// noMark is a byte that UTF-8 never holds: with it, only whole numbers are plain.
const noMark = 0xFF

func otherMark(mark byte) byte { return '.' + ',' - mark }

func markName(mark byte) string {
	if mark == ',' {
		return "comma"
	}
	return "point"
}

// plainMark returns the mark that is safe to read before a cell's end is known.
func (n notation) plainMark(delimiter byte) byte {
	if n.mark == delimiter {
		return noMark
	}
	return n.mark
}

var (
	// Groups may be Indian, as in 12,34,567.
	pointGroups = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$`)
	commaGroups = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?$`)
	spaceGroups = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([ '’\x{A0}\x{202F}\x{2009}]\d{3})+([.,]\d*)?$`)
	decorated   = regexp.MustCompile(`^[-+(]?([<>≤≥$€£¥]=? ?-?[\d.,]+|[\d.,]+[ \x{A0}]?[%€)-])$`)
)

func groupedBy(sign byte, text []byte) bool {
	if sign == ',' {
		return commaGroups.Match(text)
	}
	return pointGroups.Match(text)
}

// unspaced rewrites a typographic minus, and drops the thousands signs that cannot be a decimal mark.
func unspaced(text []byte) []byte {
	if rest, ok := bytes.CutPrefix(text, []byte("−")); ok {
		text = append([]byte{'-'}, rest...)
	}
	if slices.ContainsFunc(text, func(c byte) bool { return c == ' ' || c == '\'' || c > '~' }) && spaceGroups.Match(text) {
		return slices.DeleteFunc(slices.Clone(text), func(c byte) bool { return c < '+' || c > '9' })
	}
	return text
}

// value returns the number in a cell.
func (n notation) value(c cell) (float64, bool) {
	if c.number {
		return c.value, true
	}
	return n.parse(c.text)
}

func (n notation) parse(text []byte) (float64, bool) {
	text = unspaced(text)
	other := otherMark(n.mark)
	switch {
	case bytes.IndexByte(text, other) < 0:
		return number.Parse(text, n.mark)
	case n.grouped && groupedBy(other, text):
		return number.Parse(bytes.ReplaceAll(text, []byte{other}, nil), n.mark)
	case n.open && !groupedBy(other, text):
		return number.Parse(text, other)
	}
	return 0, false
}

// isNumeric reports whether a cell is a number in any notation.
func isNumeric(c cell) bool {
	if c.number || c.empty() {
		return c.number
	}
	_, withPoint := notation{mark: '.', grouped: true}.parse(c.text)
	_, withComma := notation{mark: ',', grouped: true}.parse(c.text)
	return withPoint || withComma
}

// evidence is what the first rows show of one sign, the point or the comma.
type evidence struct {
	decimal, grouping bool   // some number can be read in no other way
	unclear           string // the place and text of a number such as 1,234
}

// settleNotation reads the notation from the given columns of the first rows.
func (t *table) settleNotation(columns []int) error {
	usual := byte('.')
	if t.source.delimiter == ';' {
		usual = ','
	}
	if t.Decimal != "" {
		t.numbers = notation{mark: map[string]byte{"point": '.', "comma": ','}[t.Decimal], grouped: true}
	} else {
		var err error
		if t.numbers, err = t.inferNotation(columns, usual); err != nil {
			return err
		}
	}
	if t.source.delimiter != 0 && !t.numbers.open {
		t.account.Decimal = markName(t.numbers.mark)
	}
	return nil
}

func (t *table) inferNotation(columns []int, usual byte) (notation, error) {
	signs, small, large := t.gatherEvidence(columns)
	for _, mark := range []byte{usual, otherMark(usual)} {
		if own, other := signs[mark], signs[otherMark(mark)]; own.decimal || other.grouping {
			return notation{mark: mark, grouped: other.grouping}, nil
		}
	}
	own, other := signs[usual], signs[otherMark(usual)]
	switch {
	case other.unclear == "" && own.unclear != "" && usual == ',' && small && !large:
		return notation{}, ambiguous(own.unclear, usual) // just as a grouped count would look
	case other.unclear == "":
		return notation{mark: usual, open: own.unclear == ""}, nil
	case own.unclear == "" && (large || usual == ',' && !small):
		// Thousands are not grouped, or every number has the same three decimals.
		return notation{mark: otherMark(usual)}, nil
	}
	return notation{}, ambiguous(other.unclear, otherMark(usual))
}

func ambiguous(what string, sign byte) error {
	return invalid.Errorf("%s is ambiguous, as the %s may be a decimal mark or group thousands; add decimal=point or decimal=comma", what, markName(sign))
}

// gatherEvidence also reports whether there are whole numbers below 1000, and ungrouped ones above.
func (t *table) gatherEvidence(columns []int) (signs map[byte]*evidence, small, large bool) {
	signs = map[byte]*evidence{'.': {}, ',': {}}
	for _, r := range t.sample {
		for _, k := range columns {
			c := r.at(k)
			if c.number {
				small, large = small || c.value < 1000, large || c.value >= 1000
				continue
			}
			text := unspaced(c.text)
			at := bytes.IndexAny(text, ".,")
			if at < 0 {
				continue
			}
			sign := signs[text[at]]
			_, decimal := number.Parse(text, text[at])
			if decimal && sign.decimal {
				continue
			}
			switch groups := groupedBy(text[at], text); {
			case decimal && groups && sign.unclear == "":
				sign.unclear = t.place(r, k) + ": " + invalid.Quote(c.String())
			case decimal != groups:
				sign.decimal, sign.grouping = sign.decimal || decimal, sign.grouping || groups
			}
		}
	}
	return signs, small, large
}

// missingValues are the cells that the missing option lists.
type missingValues struct {
	texts   [][]byte
	numbers []float64
}

func newMissingValues(list []string) (m missingValues) {
	for _, text := range list {
		if x, ok := number.Parse([]byte(text), '.'); ok {
			m.numbers = append(m.numbers, x)
		} else if strings.EqualFold(text, "blank") {
			text = ""
		}
		m.texts = append(m.texts, []byte(text))
	}
	return m
}

func (m missingValues) has(c cell) bool {
	if c.number {
		return slices.Contains(m.numbers, c.value)
	}
	return slices.ContainsFunc(m.texts, func(text []byte) bool { return bytes.EqualFold(text, c.text) })
}

// usualMissing matches what people and programs write for a value that they do not have.
var usualMissing = regexp.MustCompile(`^(?i:n/?a|n\.[ad]\.?|nd|nan|null|none|[-+]?inf(inity)?|[-–—.?]+|#[A-Z/0!?]+)$`)

// number returns the value of cell k, unless the missing option lists it.
func (t *table) number(r row, k int) (x float64, present bool, err error) {
	c := r.at(k)
	if c.number && t.missing.numbers == nil {
		return c.value, true, nil
	}
	if t.missing.has(c) {
		return 0, false, nil
	}
	if x, ok := t.numbers.value(c); ok {
		return x, !slices.Contains(t.missing.numbers, x), nil
	}
	text, effect := c.String(), "drop such rows"
	if t.account.Layout == Wide {
		effect = "read such cells as zero"
	}
	switch {
	case k >= len(r.cells):
		return 0, false, t.tooShort(r)
	case text == "":
		return 0, false, invalid.Errorf("%s is empty; fill it in, or add missing=blank to %s", t.place(r, k), effect)
	case isNumeric(c):
		return 0, false, invalid.Errorf("%s: %s does not fit the decimal %s of the other numbers; correct it, or say which sign is the decimal mark with decimal=point or decimal=comma",
			t.place(r, k), invalid.Quote(text), markName(t.numbers.mark))
	}
	return 0, false, invalid.Errorf("%s: %s is not a finite number; correct it, add missing=%.40s to %s, or choose other columns with columns=",
		t.place(r, k), invalid.Quote(text), text, effect)
}

// mass is number for a count or a weight.
func (t *table) mass(r row, k int) (x float64, present bool, err error) {
	if x, present, err = t.number(r, k); present && x < 0 {
		return 0, false, invalid.Errorf("%s: the mass %s is negative; correct it, or list it in the missing option if it is a code", t.place(r, k), number.String(x))
	}
	return x, present, err
}
