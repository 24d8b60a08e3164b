package fcs

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/wasserstat/wasserstat/internal/format/raw"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
)

const maxChannels = 4096

// layout is how one event is packed.
type layout struct {
	channels []channel
	size     int
}

// channel is one value of an event, and its way to a linear scale.
type channel struct {
	raw.Type
	offset  int
	shuffle []int // each byte's significance, in an order that is neither little- nor big-endian
	mask    uint64
	gain    float64
	antilog func(stored uint64) float64 // nil unless the amplifier is logarithmic
}

func (s *dataSet) layout() (l layout, err error) {
	if mode := strings.ToUpper(s.keywords["$MODE"]); mode != "" && mode != "L" {
		return l, invalid.Errorf("$MODE is %s, which stores histograms; export the events in list mode", invalid.Quote(mode))
	}
	count := whole(s.keywords["$PAR"])
	if count < 1 || count > maxChannels {
		return l, invalid.Errorf("$PAR is %s, and there must be 1 to %d channels; its TEXT is damaged, so export it again", invalid.Quote(s.keywords["$PAR"]), maxChannels)
	}
	order, err := byteOrder(s.keywords["$BYTEORD"])
	if err != nil {
		return l, err
	}
	for n := 1; n <= count; n++ {
		c, err := s.channel(n, order)
		if err != nil {
			return l, err
		}
		c.offset = l.size
		l.channels, l.size = append(l.channels, c), l.size+c.Size
	}
	return l, nil
}

// byteOrder returns the significance of each byte of a word, from 0.
func byteOrder(text string) ([]int, error) {
	var order []int
	for _, c := range text {
		if c >= '1' && c <= '8' {
			order = append(order, int(c-'1'))
		}
	}
	sorted := slices.Compact(slices.Sorted(slices.Values(order)))
	if len(order) == 0 || len(sorted) != len(order) || sorted[len(sorted)-1] != len(order)-1 {
		return nil, invalid.Errorf("$BYTEORD is %s, which is no order of bytes such as 1,2,3,4; export the file again", invalid.Quote(text))
	}
	return order, nil
}

func (s *dataSet) channel(n int, order []int) (channel, error) {
	datatype := strings.ToUpper(cmp.Or(s.keywords.ofChannel(n, "DATATYPE"), s.keywords["$DATATYPE"]))
	width := whole(s.keywords.ofChannel(n, "B"))
	c := channel{Type: raw.Type{Class: raw.Float, Size: width / 8}, gain: 1}
	switch {
	case datatype == "I" && width%8 == 0 && width >= 8 && width <= 64:
		c.Class = raw.Unsigned
	case datatype == "F" && width == 32, datatype == "D" && width == 64:
	default:
		return c, invalid.Errorf("channel %d has $DATATYPE %s and $P%[1]dB %[3]s; export integers in whole bytes, or floats of 32 or 64 bits",
			n, invalid.Quote(datatype), invalid.Quote(s.keywords.ofChannel(n, "B")))
	}
	c.BigEndian = len(order) > 1 && order[0] > order[1]
	if !slices.IsSorted(order) && !slices.IsSortedFunc(order, func(a, b int) int { return b - a }) && c.Size > 2 {
		if c.Size != len(order) {
			return c, invalid.Errorf("channel %d has %d bytes, to which $BYTEORD %s does not apply; export the file again", n, c.Size, invalid.Quote(s.keywords["$BYTEORD"]))
		}
		c.shuffle = order
	}
	if gain := decimal(s.keywords.ofChannel(n, "G")); gain > 0 {
		c.gain = gain
	}
	// Floats are stored on a linear scale, whatever $PnE and $PnR say.
	if c.mask = math.MaxUint64; c.Class == raw.Float {
		return c, nil
	}
	levels := decimal(s.keywords.ofChannel(n, "R"))
	if levels >= 2 && levels < 1<<63 {
		c.mask = 1<<bits.Len64(uint64(math.Ceil(levels))-1) - 1
	}
	decades, atZero, _ := strings.Cut(s.keywords.ofChannel(n, "E"), ",")
	if decimal(decades) > 0 {
		if levels < 2 {
			return c, invalid.Errorf("channel %d is logarithmic, and has no range $P%[1]dR to scale it by; export the file again", n)
		}
		c.antilog = newAntilog(decimal(decades)/levels, cmp.Or(decimal(atZero), 1), c.mask)
	}
	return c, nil
}

// newAntilog returns x -> atZero·10^(rate·x), from two small tables where the range allows.
func newAntilog(rate, atZero float64, largest uint64) func(uint64) float64 {
	const lowBits = 10
	power := func(x uint64) float64 { return math.Pow(10, rate*float64(x)) }
	if largest >= 1<<(2*lowBits) {
		return func(x uint64) float64 { return atZero * power(x) }
	}
	low, high := make([]float64, 1<<lowBits), make([]float64, largest>>lowBits+1)
	for x := range low {
		low[x] = power(uint64(x))
	}
	for x := range high {
		high[x] = atZero * power(uint64(x)<<lowBits)
	}
	return func(x uint64) float64 { return high[x>>lowBits] * low[x&(1<<lowBits-1)] }
}

// decode returns the scaled values, one event after another.
func (l layout) decode(ctx context.Context, events []byte) ([]float64, error) {
	const blockValues = 1 << 14 // so that a block stays in cache while each channel passes over it
	dim, first := len(l.channels), l.channels[0]
	allFloats := !slices.ContainsFunc(l.channels, func(c channel) bool { return c.Type != first.Type || c.Class != raw.Float || c.shuffle != nil })
	coords := make([]float64, len(events)/l.size*dim)
	return coords, parallel.Blocks(ctx, len(events)/l.size, max(blockValues/dim, 1), func(_, lo, hi int) error {
		dst, src := coords[lo*dim:hi*dim], events[lo*l.size:hi*l.size]
		if allFloats {
			first.Decode(dst, src)
		}
		for k := range l.channels {
			c := &l.channels[k]
			if !allFloats {
				c.decode(dst[k:], dim, src[c.offset:], l.size)
			}
			if c.gain != 1 && c.antilog == nil {
				for i := k; i < len(dst); i += dim {
					dst[i] /= c.gain
				}
			}
		}
		return nil
	})
}

func (c *channel) decode(dst []float64, dim int, src []byte, size int) {
	unused := uint(64-8*c.Size) & 63
	for i, at := 0, 0; i < len(dst); i, at = i+dim, at+size {
		// One load of eight bytes serves every width, except at the end of a block.
		var stored uint64
		switch {
		case c.shuffle != nil:
			for j, significance := range c.shuffle {
				stored |= uint64(src[at+j]) << (8 * significance)
			}
		case at+8 > len(src):
			stored = c.Bits(src[at:])
		case c.BigEndian:
			stored = binary.BigEndian.Uint64(src[at:]) >> unused
		default:
			stored = binary.LittleEndian.Uint64(src[at:]) << unused >> unused
		}
		switch stored &= c.mask; {
		case c.antilog != nil:
			dst[i] = c.antilog(stored)
		case c.Class == raw.Unsigned:
			dst[i] = float64(stored)
		default:
			dst[i] = c.Value(stored)
		}
	}
}
