package figure

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// Axis describes one axis of a panel.
type Axis struct {
	Label    string
	Min, Max float64  // if they are equal, the axis fits the layers
	Names    []string // of the positions 0, 1, 2..., to show instead of numbers
	FromZero bool     // a fitted axis starts at 0, unless a value is negative
	Log      bool     // every value must then be positive
	Reversed bool
	Hidden   bool
}

// span is a range of values.
type span struct{ lo, hi float64 }

var emptySpan = span{math.Inf(1), math.Inf(-1)}

func spanOf(lists ...[]float64) span {
	s := emptySpan
	for _, values := range lists {
		for _, v := range values {
			s = s.with(span{v, v})
		}
	}
	return s
}

func (s span) with(t span) span { return span{min(s.lo, t.lo), max(s.hi, t.hi)} }

// limits returns the ends of the axis, given the extent of its layers.
func (a Axis) limits(data span) span {
	switch {
	case a.Min < a.Max:
		return span{a.Min, a.Max}.widened()
	case a.Names != nil:
		return span{-0.5, float64(len(a.Names)) - 0.5}
	case data.lo > data.hi:
		return span{1, 10}
	case a.Log:
		return span{data.lo / 1.3, data.hi * 1.3}
	}
	margin := (data.hi - data.lo) / 16
	if a.FromZero && data.lo >= 0 {
		return span{0, data.hi + margin}.widened()
	}
	return span{data.lo - margin, data.hi + margin}.widened()
}

// widened returns a finite span that is wide enough for ticks to tell its ends apart.
func (s span) widened() span {
	size := max(math.Abs(s.lo), math.Abs(s.hi))
	switch {
	case !(size > 1e-290 && size < 1e306):
		return span{-1, 1}
	case s.hi-s.lo < 1e-13*size:
		return span{s.lo - size/10, s.hi + size/10}
	}
	return s
}

const (
	nameSpacing = 8   // points between the names on an axis
	labelGap    = 6   // the least between labels that stand side by side
	nameWidth   = 105 // the most room that one may take
)

// apply sets up an axis of about the given length. A quiet axis has ticks but no text.
func (a Axis) apply(axis *plot.Axis, data span, length vg.Length, horizontal, quiet bool) {
	limits := a.limits(data)
	axis.Min, axis.Max, axis.Padding = limits.lo, limits.hi, 0
	if a.Log {
		axis.Scale = plot.LogScale{}
	}
	if a.Reversed {
		axis.Scale = plot.InvertedScale{Normalizer: axis.Scale}
	}
	axis.Color, axis.Tick.Color, axis.Tick.Length = Ink, Ink, 3
	axis.Label.TextStyle.Font, axis.Label.TextStyle.Color, axis.Label.Padding = labelText.Font, Ink, 3
	axis.Tick.Label.Font, axis.Tick.Label.Color = smallText.Font, Ink

	var ticks []plot.Tick
	switch {
	case a.Hidden:
		axis.Width = 0
	case a.Names != nil:
		ticks = nameTicks(a.Names, length, horizontal)
		if horizontal && !sideBySide(ticks, length) {
			axis.Tick.Label = upright(axis.Tick.Label)
			axis.Tick.Label.XAlign, axis.Tick.Label.YAlign = text.XRight, -0.25
			for i := range ticks {
				ticks[i].Label += "\u00a0" // clear of the tick
			}
		}
	case a.Log:
		ticks = logTicks(limits, length)
	default:
		ticks = numberTicks(limits, length, horizontal)
	}
	if quiet || a.Hidden {
		for i := range ticks {
			ticks[i].Label = ""
		}
	} else {
		axis.Label.Text = fit(labelText, a.Label, length)
	}
	axis.Tick.Marker = plot.ConstantTicks(ticks)
}

// nameTicks returns as many evenly spaced names as there is room for.
func nameTicks(names []string, length vg.Length, horizontal bool) []plot.Tick {
	width := vg.Length(nameWidth)
	// A few names are better cut short than turned on end.
	if slot := length/vg.Length(len(names)) - 2*labelGap; horizontal && slot > nameWidth/2 {
		width = slot
	}
	stride := int(math.Ceil(float64(len(names)) * nameSpacing / float64(length)))
	var ticks []plot.Tick
	for i := stride / 2; i < len(names); i += stride {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: fit(smallText, names[i], width)})
	}
	return ticks
}

// sideBySide reports whether evenly spaced labels fit along a horizontal axis.
func sideBySide(ticks []plot.Tick, length vg.Length) bool {
	for _, tick := range ticks {
		if (smallText.Width(tick.Label)+labelGap)*vg.Length(len(ticks)) > length {
			return false
		}
	}
	return true
}

// numberTicks returns the densest multiples of 1, 2 or 5 times a power of ten
// that leave room between labels. (Those of gonum/plot ignore the room.)
func numberTicks(limits span, length vg.Length, horizontal bool) []plot.Tick {
	spacing := 14 + float64(length)/16
	least := (limits.hi - limits.lo) * spacing / float64(length)
	var ticks []plot.Tick
	for exponent := int(math.Floor(math.Log10(least))); ; exponent++ {
		for _, multiple := range []float64{1, 2, 5} {
			step := multiple * math.Pow10(exponent)
			if step < least {
				continue
			}
			ticks = ticks[:0]
			for k := math.Ceil(limits.lo/step - 1e-9); k*step <= limits.hi+1e-9*step; k++ {
				value := min(max(k*step, limits.lo), limits.hi)
				ticks = append(ticks, plot.Tick{Value: value, Label: tickLabel(k*step, exponent, limits)})
			}
			room := length * vg.Length(step/(limits.hi-limits.lo)*float64(len(ticks)))
			if !horizontal || len(ticks) < 2 || sideBySide(ticks, room) {
				return ticks
			}
		}
	}
}

// tickLabel writes a multiple of 10^exponent, in the notation that suits its axis.
func tickLabel(v float64, exponent int, limits span) string {
	if v == 0 {
		return "0"
	}
	label := strconv.FormatFloat(v, 'f', max(0, -exponent), 64)
	if size := max(-limits.lo, limits.hi); size >= 1e7 || size < 1e-3 {
		digits := int(math.Floor(math.Log10(math.Abs(v))+1e-9)) - exponent
		mantissa, power, _ := strings.Cut(strconv.FormatFloat(v, 'e', max(0, digits), 64), "e")
		n, _ := strconv.Atoi(power)
		label = mantissa + "e" + strconv.Itoa(n)
	}
	return strings.ReplaceAll(label, "-", "−")
}

// logTicks labels powers of ten and, over a short range, their multiples by 2 and 5.
func logTicks(limits span, length vg.Length) []plot.Tick {
	decades := math.Log10(limits.hi) - math.Log10(limits.lo)
	if decades < 1 {
		return numberTicks(limits, length/2, true)
	}
	stride := int(math.Ceil(decades * 30 / float64(length)))
	var ticks []plot.Tick
	for exponent := int(math.Floor(math.Log10(limits.lo))); math.Pow10(exponent) <= limits.hi; exponent += stride {
		for multiple := 1; multiple < 10 && (multiple == 1 || stride == 1); multiple++ {
			tick := plot.Tick{Value: float64(multiple) * math.Pow10(exponent)}
			if multiple == 1 || decades < 2.5 && (multiple == 2 || multiple == 5) {
				tick.Label = tickLabel(tick.Value, exponent, span{0, tick.Value})
			}
			if limits.lo <= tick.Value && tick.Value <= limits.hi {
				ticks = append(ticks, tick)
			}
		}
	}
	return ticks
}
