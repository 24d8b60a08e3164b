package figure

import (
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Legend explains styles, in rows under the panels.
type Legend struct {
	Title   string
	Entries []Entry
}

// Entry names one style.
type Entry struct {
	Label string
	Style Style
	Mark  Mark
}

// Mark is the kind of sample that a legend shows.
type Mark int

// The marks.
const (
	LineMark Mark = iota
	PointMark
	AreaMark
	noMark
)

const (
	markWidth      = 18
	entryGap       = 12
	maxEntryWidth  = 200
	colourBarWidth = 62
)

// placedEntry is an entry at an offset from the legend's top left corner.
type placedEntry struct {
	Entry
	offset vg.Point
}

// place breaks the legend into centred rows, and returns their height.
func (l Legend) place(width vg.Length) (placed []placedEntry, height vg.Length) {
	entries := l.Entries
	if l.Title != "" {
		entries = append([]Entry{{Label: l.Title + ":", Mark: noMark}}, entries...)
	}
	var x vg.Length
	rowStart := 0
	endRow := func() {
		for i := rowStart; i < len(placed); i++ {
			placed[i].offset.X += (width - x + entryGap) / 2
		}
		x, rowStart, height = 0, len(placed), height+lineHeight
	}
	for _, entry := range entries {
		entry.Label = fit(labelText, entry.Label, maxEntryWidth)
		size := entry.indent() + labelText.Width(entry.Label)
		if x+size > width {
			endRow()
		}
		placed = append(placed, placedEntry{entry, vg.Point{X: x, Y: -height - lineHeight/2}})
		x += size + entryGap
	}
	if x > 0 {
		endRow()
	}
	return placed, height
}

func (e Entry) indent() vg.Length {
	switch e.Mark {
	case noMark:
		return 0
	case PointMark:
		return markWidth / 2
	default:
		return markWidth + 4
	}
}

func (e placedEntry) draw(c draw.Canvas, corner vg.Point) {
	at := corner.Add(e.offset)
	switch e.Mark {
	case LineMark:
		c.StrokeLine2(e.Style.line(), at.X, at.Y, at.X+markWidth, at.Y)
	case PointMark:
		c.DrawGlyph(e.Style.glyph(3), at.Add(vg.Point{X: 2}))
	case AreaMark:
		c.SetColor(e.Style.Color)
		c.Fill(vg.Rectangle{Min: at.Sub(vg.Point{Y: 4}), Max: at.Add(vg.Point{X: markWidth, Y: 4})}.Path())
	}
	write(c, labelText, text.XLeft, at.Add(vg.Point{X: e.indent()}), e.Label)
}

// drawBar draws the scale to the right of a point, and down from it.
func (s Scale) drawBar(c draw.Canvas, topLeft vg.Point, room vg.Length) {
	const gap, width, tallest = 10, 8, 180
	height := min(room, tallest)
	low := topLeft.Add(vg.Point{X: gap, Y: -(room + height) / 2})
	limits := span{s.Min, s.Max}.widened()
	bar := newRaster(vg.Point{X: width, Y: height}, s)
	for y := range bar.Rect.Dy() {
		level := s.level(limits.hi - (limits.hi-limits.lo)*(float64(y)+0.5)/float64(bar.Rect.Dy()))
		for x := range bar.Rect.Dx() {
			bar.SetColorIndex(x, y, level)
		}
	}
	c.DrawImage(vg.Rectangle{Min: low, Max: low.Add(vg.Point{X: width, Y: height})}, bar)

	var widest vg.Length
	for _, tick := range numberTicks(limits, height, false) {
		at := low.Add(vg.Point{X: width, Y: height * vg.Length((tick.Value-limits.lo)/(limits.hi-limits.lo))})
		c.StrokeLine2(Style{Color: Ink, Width: 0.5}.line(), at.X, at.Y, at.X+2, at.Y)
		label := fit(smallText, tick.Label, colourBarWidth-gap-width-lineHeight+pageMargin/2)
		write(c, smallText, text.XLeft, at.Add(vg.Point{X: 4}), label)
		widest = max(widest, smallText.Width(label))
	}
	write(c, upright(labelText), text.XCenter, low.Add(vg.Point{X: width + widest + lineHeight, Y: height / 2}),
		fit(labelText, s.Label, room+2*lineHeight))
}
