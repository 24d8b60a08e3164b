package fcs

import (
	"bytes"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// maxKeywords is far above the few thousand of a spectral cytometer.
const maxKeywords = 1 << 18

// keywords are the pairs of a TEXT segment, by their keys in upper case.
type keywords map[string]string

var standardKey = regexp.MustCompile(`^\$[A-Za-z][A-Za-z0-9]{1,20}`)

// add reads a segment, whose first byte is its delimiter. The first value of a key stands.
func (k keywords) add(segment []byte) {
	delimiter, rest := segment[:1], segment[1:]
	for len(rest) > 0 && len(k) < maxKeywords {
		key, after, found := bytes.Cut(rest, delimiter)
		if rest = after; !found || len(key) == 0 {
			continue
		}
		var value []byte
		value, rest = cutValue(rest, delimiter[0])
		if name := strings.ToUpper(decode(key)); k[name] == "" {
			k[name] = decode(value)
		}
	}
}

// cutValue reads up to a lone delimiter. The standard doubles one inside a
// value, but instruments also leave values empty, and double the one that ends them.
func cutValue(text []byte, delimiter byte) (value, rest []byte) {
	for at := 0; at < len(text); at++ {
		if text[at] == delimiter {
			if at++; at == len(text) || text[at] != delimiter {
				return value, text[at:]
			}
			after := text[at+1:]
			key := standardKey.Find(after[:min(len(after), 24)])
			if len(bytes.TrimLeft(after, " \x00")) == 0 || key != nil && len(after) > len(key) && after[len(key)] == delimiter {
				return value, after
			}
		}
		value = append(value, text[at])
	}
	return value, nil
}

// decode reads UTF-8, which the standard asks for from 3.1 on, or the Latin-1 of older instruments.
func decode(text []byte) string {
	if !utf8.Valid(text) {
		text, _ = charmap.Windows1252.NewDecoder().Bytes(text) // every byte has a meaning
	}
	return strings.Trim(string(text), " \t\r\n\x00")
}

// whole returns a count or an offset, or 0 for text that is none.
func whole(text string) int {
	x := decimal(text)
	if !(x >= 0 && x < 1<<53) {
		return 0
	}
	return int(x)
}

// decimal returns a number, or 0 for text that is none.
func decimal(text string) float64 {
	x, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(text), ",", ".", 1), 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0
	}
	return x
}

func (k keywords) ofChannel(n int, suffix string) string { return k["$P"+strconv.Itoa(n)+suffix] }
