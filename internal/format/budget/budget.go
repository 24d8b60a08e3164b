// Package budget bounds what one upload may expand to.
package budget

import (
	"context"
	"io"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/wasserstat/wasserstat/internal/invalid"
)

// Budget counts two things against one limit: the bytes that come out of
// decompression, and the memory that the decoded numbers and text take.
type Budget struct {
	limit, unpacked, held int64
	maxMeasures           int
}

// New returns a budget for one upload.
func New(maxBytes int64, maxMeasures int) *Budget {
	return &Budget{limit: maxBytes, maxMeasures: maxMeasures}
}

// Limit returns the limit in bytes.
func (b *Budget) Limit() int64 { return b.limit }

// Hold accounts for memory of the product of the given sizes, in bytes.
func (b *Budget) Hold(sizes ...int) error {
	bytes := 1.0
	for _, size := range sizes {
		bytes *= float64(size)
	}
	if !(bytes <= float64(b.limit-b.held)) {
		return invalid.TooLarge("the data would take more than %s of memory, the limit for one upload; split it, or keep fewer columns", b.text())
	}
	b.held += int64(bytes)
	return nil
}

// Unpack accounts for bytes that come out of decompression.
func (b *Budget) Unpack(bytes uint64) error {
	if bytes > math.MaxInt64 || int64(bytes) > b.limit-b.unpacked {
		return invalid.TooLarge("the upload decompresses to more than %s, the limit for one upload; split it", b.text())
	}
	b.unpacked += int64(bytes)
	return nil
}

// Measures checks a number of measures.
func (b *Budget) Measures(n int) error {
	if n > b.maxMeasures {
		return invalid.TooLarge("there are more than %d measures, the limit for one dataset; split it, or check that id names the right column", b.maxMeasures)
	}
	return nil
}

func (b *Budget) text() string { return humanize.IBytes(uint64(b.limit)) }

// Unpacking returns a reader of a decompressor's output that fails past the limit, or when ctx ends.
func (b *Budget) Unpacking(ctx context.Context, r io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		n, err := r.Read(p)
		if over := b.Unpack(uint64(n)); over != nil {
			return 0, over
		}
		return n, err
	})
}

type readerFunc func(p []byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
