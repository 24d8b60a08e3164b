// Package raw moves packed binary numbers to and from float64 slices, in bulk.
package raw

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"unsafe"
)

// Class is a family of number types, by NumPy's letter for it.
type Class byte

// The classes of number.
const (
	Unsigned Class = 'u'
	Signed   Class = 'i'
	Float    Class = 'f'
)

// Type is how one number is packed.
type Type struct {
	Class     Class
	Size      int // bytes: 1 to 8 for integers; 2, 4 or 8 for floats
	BigEndian bool
}

// The little-endian floating-point types.
var (
	Float32 = Type{Class: Float, Size: 4}
	Float64 = Type{Class: Float, Size: 8}
)

var littleEndianHost = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

// Bits returns the number at the start of src as an unsigned integer.
func (t Type) Bits(src []byte) (bits uint64) {
	for i, b := range src[:t.Size] {
		if t.BigEndian {
			bits = bits<<8 | uint64(b)
		} else {
			bits |= uint64(b) << (8 * i)
		}
	}
	return bits
}

// Value returns the number that bits stand for.
func (t Type) Value(bits uint64) float64 {
	switch {
	case t.Class == Unsigned:
		return float64(bits)
	case t.Class == Signed:
		unused := 64 - 8*t.Size
		return float64(int64(bits<<unused) >> unused)
	case t.Size == 2:
		return half(uint16(bits))
	case t.Size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// half decodes an IEEE 754 binary16 number.
func half(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

// Decode fills dst with the consecutive numbers of src.
func (t Type) Decode(dst []float64, src []byte) {
	switch t {
	case Float32:
		for i := range dst {
			dst[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(src[4*i:])))
		}
	case Type{Float, 4, true}:
		for i := range dst {
			dst[i] = float64(math.Float32frombits(binary.BigEndian.Uint32(src[4*i:])))
		}
	case Type{Float, 8, true}:
		for i := range dst {
			dst[i] = math.Float64frombits(binary.BigEndian.Uint64(src[8*i:]))
		}
	case Type{Signed, 8, false}:
		for i := range dst {
			dst[i] = float64(int64(binary.LittleEndian.Uint64(src[8*i:])))
		}
	case Type{Signed, 4, false}:
		for i := range dst {
			dst[i] = float64(int32(binary.LittleEndian.Uint32(src[4*i:])))
		}
	case Type{Unsigned, 2, false}:
		for i := range dst {
			dst[i] = float64(binary.LittleEndian.Uint16(src[2*i:]))
		}
	case Type{Unsigned, 1, false}:
		for i := range dst {
			dst[i] = float64(src[i])
		}
	default:
		for i := range dst {
			dst[i] = t.Value(t.Bits(src[t.Size*i:]))
		}
	}
}

const (
	blockValues = 1 << 15 // converted at a time, so that both sides stay in cache
	trustValues = 1 << 20 // allocated before any data has arrived
)

// Reader reads runs of numbers from a stream.
type Reader struct {
	r      io.Reader
	seen   int // numbers read so far
	buffer []byte
}

// NewReader returns a Reader of r.
func NewReader(r io.Reader) *Reader { return &Reader{r: r} }

// Read returns the next n numbers. A header may claim any n, so memory is
// taken only in proportion to the numbers that have really arrived.
func (r *Reader) Read(ctx context.Context, t Type, n int) ([]float64, error) {
	var values []float64
	for len(values) < n {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if len(values) == cap(values) {
			values = append(make([]float64, 0, min(n, max(trustValues, 16*r.seen))), values...)
		}
		block := values[len(values):min(cap(values), len(values)+blockValues)]
		if err := r.fill(t, block); err != nil {
			if errors.Is(err, io.EOF) {
				err = io.ErrUnexpectedEOF
			}
			return nil, err
		}
		values = values[:len(values)+len(block)]
		r.seen += len(block)
	}
	return values, nil
}

func (r *Reader) fill(t Type, block []float64) error {
	if t == Float64 && littleEndianHost {
		_, err := io.ReadFull(r.r, memory(block))
		return err
	}
	r.buffer = slices.Grow(r.buffer[:0], len(block)*t.Size)[:len(block)*t.Size]
	_, err := io.ReadFull(r.r, r.buffer)
	t.Decode(block, r.buffer)
	return err
}

// FitsFloat32 reports whether every value is zero, or a normal number that Float32 holds exactly.
func FitsFloat32(values []float64) bool {
	const lostBits, leastExponent, exponents = 1<<29 - 1, 1023 - 126, 254
	for _, x := range values {
		bits := math.Float64bits(x)
		if bits&lostBits != 0 || bits>>52&0x7ff-leastExponent >= exponents && x != 0 {
			return false
		}
	}
	return true
}

// Write writes values as Float32 or Float64.
func Write(w io.Writer, t Type, values []float64) error {
	if t == Float64 && littleEndianHost {
		_, err := w.Write(memory(values))
		return err
	}
	buffer := make([]byte, min(len(values), blockValues)*t.Size)
	for block := range slices.Chunk(values, blockValues) {
		if t == Float32 {
			for i, x := range block {
				binary.LittleEndian.PutUint32(buffer[4*i:], math.Float32bits(float32(x)))
			}
		} else {
			for i, x := range block {
				binary.LittleEndian.PutUint64(buffer[8*i:], math.Float64bits(x))
			}
		}
		if _, err := w.Write(buffer[:len(block)*t.Size]); err != nil {
			return err
		}
	}
	return nil
}

func memory(values []float64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 8*len(values))
}
