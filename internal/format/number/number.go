// Package number reads and writes decimal numbers in bytes, without allocating.
package number

import (
	"bytes"
	"math"
	"strconv"
	"unsafe"
)

var powersOfTen = [...]float64{
	1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

// Prefix reads the finite number, with the given decimal mark, that text starts
// with. It returns the nearest float64 and the bytes read, or 0 if there is none.
func Prefix(text []byte, mark byte) (x float64, n int) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		n++
	}
	start := n
	mantissa, n := digits(text, n, 0)
	count, exponent := n-start, 0
	if n < len(text) && text[n] == mark {
		start = n + 1
		mantissa, n = digits(text, start, mantissa)
		count, exponent = count+n-start, start-n
	}
	if count == 0 {
		return 0, 0
	}
	if n < len(text) && text[n]|0x20 == 'e' {
		var power int
		power, n = powerOfTen(text, n)
		exponent += power
	}
	// One operation on two exact operands is correctly rounded (Clinger's fast path).
	if count > 19 || mantissa >= 1<<53 || exponent < -22 || exponent > 22 {
		return rounded(text[:n], mark)
	}
	if exponent < 0 {
		x = float64(int64(mantissa)) / powersOfTen[-exponent]
	} else {
		x = float64(int64(mantissa)) * powersOfTen[exponent]
	}
	if text[0] == '-' {
		x = -x
	}
	return x, n
}

// Parse reads text that is one finite number and nothing else.
func Parse(text []byte, mark byte) (float64, bool) {
	x, n := Prefix(text, mark)
	return x, n > 0 && n == len(text)
}

func digits(text []byte, at int, value uint64) (uint64, int) {
	for ; at < len(text) && text[at]-'0' < 10; at++ {
		value = value*10 + uint64(text[at]-'0')
	}
	return value, at
}

// powerOfTen reads the exponent whose "e" is at the given place, if digits follow.
func powerOfTen(text []byte, at int) (power, end int) {
	start := at + 1
	if start < len(text) && (text[start] == '-' || text[start] == '+') {
		start++
	}
	value, end := digits(text, start, 0)
	switch {
	case end == start:
		return 0, at
	case end-start > 6:
		return 1e6, end // far enough to leave the fast path
	case text[start-1] == '-':
		return -int(value), end
	}
	return int(value), end
}

func rounded(text []byte, mark byte) (float64, int) {
	if mark != '.' {
		if at := bytes.IndexByte(text, mark); at >= 0 {
			var buffer [32]byte
			text = append(buffer[:0], text...)
			text[at] = '.'
		}
	}
	x, err := strconv.ParseFloat(unsafe.String(&text[0], len(text)), 64)
	if err != nil {
		return 0, 0
	}
	return x, len(text)
}

// Append writes the shortest text that reads back as x, with an exponent only at extreme sizes.
func Append(dst []byte, x float64) []byte {
	if size := math.Abs(x); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.AppendFloat(dst, x, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, x, 'f', -1, 64)
}

// String is Append for messages and labels.
func String(x float64) string { return string(Append(nil, x)) }
