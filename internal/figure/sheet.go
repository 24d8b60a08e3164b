package figure

import (
	"cmp"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Sheet describes a figure: panels of one size, in rows, with their keys.
type Sheet struct {
	Panels  []Panel
	Columns int      // panels in a row; 0 puts them all in one
	Aspect  float64  // a panel's height over its width; 0 suits a graph
	Rows    []string // a title for each row, if any
	Shared  bool     // a row shares its Y axis and a column its X axis, so only the outer ones are labelled
	Legend  Legend
	Scale   *Scale // shown as a colour bar
	Note    string // small print, such as what was left out
}

// Panel is one pair of axes. One without layers leaves a gap.
type Panel struct {
	Title  string
	X, Y   Axis
	Layers []Layer // from back to front
}

// Layer is a Line, Band, Bars, Points or Heat.
type Layer interface {
	plot.Plotter
	extent() (x, y span)
}

// Lengths on the page, in points.
const (
	pageWidth      = 504 // seven inches, the two columns of a journal
	leastPageWidth = 360
	pageMargin     = 10
	titleHeight    = 22
	lineHeight     = 13
	panelGap       = 6
	maxPanelHeight = 330
)

// page is a sheet with everything measured.
type page struct {
	Sheet
	title   string
	size    vg.Point
	plots   []*plot.Plot
	areas   []vg.Rectangle // of each panel's data, from the top left corner of the panels
	block   vg.Point       // the size of all the panels together
	entries []placedEntry
}

func newPage(title string, sheet Sheet) *page {
	p := &page{Sheet: sheet, title: title}
	p.Columns = max(1, min(cmp.Or(p.Columns, len(p.Panels)), len(p.Panels)))
	if p.Aspect == 0 {
		p.Aspect = min(0.4+0.16*float64(p.Columns), 0.75)
	}
	room := vg.Length(pageWidth - 2*pageMargin)
	if p.Scale != nil {
		room -= colourBarWidth
	}
	// Ticks depend on the panels' size, and that on the room which the ticks leave.
	width := p.capped(room / vg.Length(p.Columns))
	for range 2 {
		p.arrange(width)
		width = p.capped(width + (room-p.block.X)/vg.Length(p.Columns))
	}
	p.arrange(width)

	p.size.X = max(leastPageWidth, pageWidth-room+p.block.X)
	var legendHeight vg.Length
	p.entries, legendHeight = p.Legend.place(p.size.X - 2*pageMargin)
	p.size.Y = 2*pageMargin + titleHeight + p.block.Y + legendHeight
	if p.Note != "" {
		p.size.Y += lineHeight
	}
	return p
}

func (p *page) capped(width vg.Length) vg.Length {
	return max(20, min(width, maxPanelHeight/vg.Length(p.Aspect)))
}

// arrange makes the plots for data areas of the given width, and lines those areas up.
func (p *page) arrange(width vg.Length) {
	size := vg.Point{X: width, Y: width * vg.Length(p.Aspect)}
	rows := (len(p.Panels) + p.Columns - 1) / p.Columns
	left, right := make([]vg.Length, p.Columns), make([]vg.Length, p.Columns)
	above, below := make([]vg.Length, rows), make([]vg.Length, rows)
	p.plots = make([]*plot.Plot, len(p.Panels))
	for i, panel := range p.Panels {
		if panel.Layers == nil {
			continue
		}
		row, column := i/p.Columns, i%p.Columns
		p.plots[i] = panel.plot(size, p.Shared && i+p.Columns < len(p.Panels), p.Shared && column > 0)
		outer := around(p.plots[i], vg.Rectangle{Max: size})
		left[column], right[column] = max(left[column], -outer.Min.X), max(right[column], outer.Max.X-size.X)
		below[row] = max(below[row], -outer.Min.Y)
		if panel.Title != "" {
			above[row] = lineHeight
		}
	}
	if p.Rows != nil {
		left[0] += lineHeight + 2
	}
	p.areas = p.areas[:0]
	p.block = vg.Point{}
	for row := range rows {
		x, top := vg.Length(0), -p.block.Y-above[row]
		for column := range p.Columns {
			x += left[column]
			p.areas = append(p.areas, vg.Rectangle{Min: vg.Point{X: x, Y: top - size.Y}, Max: vg.Point{X: x + size.X, Y: top}})
			x += size.X + right[column] + panelGap
		}
		p.block = vg.Point{X: x - panelGap, Y: -top + size.Y + below[row] + panelGap}
	}
}

func (panel Panel) plot(size vg.Point, quietX, quietY bool) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	x, y := emptySpan, emptySpan
	for _, layer := range panel.Layers {
		p.Add(layer)
		layerX, layerY := layer.extent()
		x, y = x.with(layerX), y.with(layerY)
	}
	panel.X.apply(&p.X, x, size.X, true, quietX)
	panel.Y.apply(&p.Y, y, size.Y, false, quietY)
	return p
}

// around returns the rectangle in which to draw a plot so that its data fills area.
func around(p *plot.Plot, area vg.Rectangle) vg.Rectangle {
	outer := vg.Rectangle{Min: area.Min.Sub(vg.Point{X: 2 * nameWidth, Y: 2 * nameWidth}), Max: area.Max}
	for range 4 {
		data := p.DataCanvas(draw.Canvas{Rectangle: outer})
		outer.Min, outer.Max = outer.Min.Add(area.Min.Sub(data.Min)), outer.Max.Add(area.Max.Sub(data.Max))
	}
	return outer
}

func (p *page) draw(c draw.Canvas) {
	c.SetColor(color.White)
	c.Fill(c.Path())
	room := p.size.X - 2*pageMargin
	top := p.size.Y - pageMargin
	write(c, titleText, text.XLeft, vg.Point{X: pageMargin, Y: top - lineHeight/2}, fit(titleText, p.title, room))

	spare := room - p.block.X
	if p.Scale != nil {
		spare -= colourBarWidth
	}
	corner := vg.Point{X: pageMargin + spare/2, Y: top - titleHeight}
	p.drawPanels(c, corner)
	if p.Scale != nil && len(p.areas) > 0 {
		high, low := p.areas[0].Max.Y, p.areas[len(p.areas)-1].Min.Y
		p.Scale.drawBar(c, corner.Add(vg.Point{X: p.block.X, Y: high}), high-low)
	}
	for _, entry := range p.entries {
		entry.draw(c, vg.Point{X: pageMargin, Y: corner.Y - p.block.Y})
	}
	write(c, noteText, text.XLeft, vg.Point{X: pageMargin, Y: pageMargin + lineHeight/3}, fit(noteText, p.Note, room))
}

func (p *page) drawPanels(c draw.Canvas, corner vg.Point) {
	// Titles are set smaller if any would otherwise be cut short.
	style := labelText
	if slices.ContainsFunc(p.Panels, func(panel Panel) bool { return style.Width(string(printable(panel.Title))) > p.areas[0].Size().X }) {
		style = smallText
	}
	for i, plotted := range p.plots {
		area := p.areas[i].Add(corner)
		middle := area.Min.Add(area.Size().Scale(0.5))
		if row := i / p.Columns; i%p.Columns == 0 && row < len(p.Rows) {
			write(c, upright(labelText), text.XCenter, vg.Point{X: corner.X + lineHeight/2, Y: middle.Y},
				fit(labelText, p.Rows[row], area.Size().Y+2*panelGap))
		}
		if plotted != nil {
			plotted.Draw(draw.Canvas{Canvas: c, Rectangle: around(plotted, area)})
			write(c, style, text.XCenter, vg.Point{X: middle.X, Y: area.Max.Y + lineHeight/2}, fit(style, p.Panels[i].Title, area.Size().X))
		}
	}
}
