// Package npy reads and writes NumPy's array format, as a stream. It takes no
// memory on the word of a header, and never unpickles.
package npy

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wasserstat/wasserstat/internal/format/raw"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/table"
)

// Magic starts every file.
const Magic = "\x93NUMPY"

const (
	maxHeader     = 1 << 16
	maxDimensions = 32
	maxTextLength = 1 << 12
)

// Array is an array whose header has been read.
type Array struct {
	Shape []int

	r          io.Reader
	element    raw.Type
	textLength int // characters in each element, if they are text
	fortran    bool
}

var (
	descrField   = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=]?)([A-Za-z])(\d*)[^'"]*['"]`)
	fortranField = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeField   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)
	wholeNumber  = regexp.MustCompile(`\d+`)
)

// Open reads an array's header.
func Open(r io.Reader) (*Array, error) {
	header, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	descr, order, shape := descrField.FindStringSubmatch(header), fortranField.FindStringSubmatch(header), shapeField.FindStringSubmatch(header)
	if descr == nil || order == nil || shape == nil {
		return nil, invalid.Errorf("the NPY header %s does not describe a plain array; save one of numbers with numpy.save", invalid.Quote(header))
	}
	a := &Array{r: r, fortran: order[1] == "True"}
	values := 1.0
	for _, text := range wholeNumber.FindAllString(shape[1], -1) {
		n, _ := strconv.ParseFloat(text, 64)
		if values *= max(n, 1); values > 1<<48 || len(a.Shape) == maxDimensions {
			return nil, invalid.TooLarge("the array's shape %s is too large for memory; split it", invalid.Quote(shape[1]))
		}
		a.Shape = append(a.Shape, int(n))
	}
	return a, a.setElement(descr[1], descr[2], descr[3])
}

func readHeader(r io.Reader) (string, error) {
	var start [12]byte
	if _, err := io.ReadFull(r, start[:10]); err != nil {
		return "", err
	}
	version := start[6]
	if string(start[:6]) != Magic || version < 1 || version > 3 {
		return "", invalid.Errorf("this is not an NPY file of version 1 to 3; save it with numpy.save")
	}
	if version > 1 {
		if _, err := io.ReadFull(r, start[10:]); err != nil {
			return "", err
		}
	}
	length := binary.LittleEndian.Uint32(start[8:])
	if length > maxHeader {
		return "", invalid.Errorf("the NPY header claims %d bytes, which no array of numbers needs; save it again with numpy.save", length)
	}
	header := make([]byte, length)
	_, err := io.ReadFull(r, header)
	return strings.TrimSpace(string(header)), err
}

func (a *Array) setElement(order, class, size string) error {
	n, _ := strconv.Atoi(size)
	a.element = raw.Type{Class: raw.Class(class[0]), Size: n, BigEndian: order == ">" && n > 1}
	switch class + size {
	case "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8":
		return nil
	case "b1":
		a.element.Class = raw.Unsigned
		return nil
	}
	switch {
	case (class == "U" || class == "S") && n > 0 && n <= maxTextLength:
		a.textLength, a.element = n, raw.Type{Class: raw.Unsigned, Size: 1}
		if class == "U" {
			a.element.Size, a.element.BigEndian = 4, order == ">"
		}
		return nil
	case class == "O":
		return invalid.Errorf("the array holds pickled Python objects, which are never loaded; " +
			"save samples of unequal sizes as separate arrays with numpy.savez, and text with astype(str)")
	}
	return invalid.Errorf("the array's type %s is not a real number; convert it with astype(float)", invalid.Quote(order+class+size))
}

// Len returns the number of elements.
func (a *Array) Len() int {
	n := 1
	for _, size := range a.Shape {
		n *= size
	}
	return n
}

// TextLength returns the characters in each element, or 0 for an array of numbers.
func (a *Array) TextLength() int { return a.textLength }

// Rows returns the numbers, last axis fastest, in n equal runs.
func (a *Array) Rows(ctx context.Context, n int) ([][]float64, error) {
	if a.textLength > 0 {
		return nil, invalid.Errorf("the array holds text where numbers are needed; convert it with astype(float)")
	}
	reader, width := raw.NewReader(a.r), a.Len()/n
	if a.fortran && len(a.Shape) > 1 {
		values, err := reader.Read(ctx, a.element, a.Len())
		if err != nil {
			return nil, err
		}
		return slices.Collect(slices.Chunk(lastAxisFastest(values, a.Shape), width)), nil
	}
	var rows [][]float64
	for range n {
		row, err := reader.Read(ctx, a.element, width)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// lastAxisFastest reorders values that have their first axis fastest.
func lastAxisFastest(values []float64, shape []int) []float64 {
	// Moving a few rows at a time reads whole cache lines.
	const band = 16
	n, width := shape[0], len(values)/shape[0]
	source := []int{0}
	for k, stride := 1, n; k < len(shape); k, stride = k+1, stride*shape[k] {
		next := make([]int, 0, len(source)*shape[k])
		for _, offset := range source {
			for j := range shape[k] {
				next = append(next, offset+j*stride)
			}
		}
		source = next
	}
	ordered := make([]float64, len(values))
	for first := 0; first < n; first += band {
		for j, offset := range source {
			for i := first; i < min(n, first+band); i++ {
				ordered[i*width+j] = values[offset+i]
			}
		}
	}
	return ordered
}

// Text returns the elements of an array of text.
func (a *Array) Text() ([]string, error) {
	var texts []string
	element := make([]byte, a.textLength*a.element.Size)
	for range a.Len() {
		if _, err := io.ReadFull(a.r, element); err != nil {
			return nil, err
		}
		text := element
		if a.element.Size == 4 {
			text = nil
			for code := range slices.Chunk(element, 4) {
				text = utf8.AppendRune(text, rune(min(a.element.Bits(code), math.MaxInt32)))
			}
		}
		texts = append(texts, strings.ToValidUTF8(strings.TrimRight(string(text), "\x00"), "\uFFFD"))
	}
	return texts, nil
}

// Write writes an array of float64, or of text that NumPy loads without pickle.
func Write(w io.Writer, array table.Array) error {
	descr, length := "<f8", 1
	if array.Text != nil {
		for _, text := range array.Text {
			length = max(length, utf8.RuneCountInString(text))
		}
		descr = "<U" + strconv.Itoa(length)
	}
	var shape strings.Builder
	for _, n := range array.Shape {
		fmt.Fprintf(&shape, "%d,", n)
	}
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, shape.String())
	header += strings.Repeat(" ", 63-(len(header)+10)%64) + "\n"
	start := binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(header)))
	if _, err := w.Write(append(start, header...)); err != nil {
		return err
	}
	element := make([]byte, 4*length)
	for _, text := range array.Text {
		clear(element)
		for i, r := range []rune(text) {
			binary.LittleEndian.PutUint32(element[4*i:], uint32(r))
		}
		if _, err := w.Write(element); err != nil {
			return err
		}
	}
	return raw.Write(w, raw.Float64, array.Numbers)
}
