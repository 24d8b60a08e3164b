package figure

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Line is a curve through points.
type Line struct {
	X, Y  []float64
	Style Style
}

func (l Line) extent() (x, y span) { return spanOf(l.X), spanOf(l.Y) }

// Plot implements plot.Plotter.
func (l Line) Plot(c draw.Canvas, p *plot.Plot) {
	c.StrokeLines(l.Style.line(), c.ClipLinesXY(trace(c, p, l.X, l.Y))...)
}

func (s Style) line() draw.LineStyle {
	style := draw.LineStyle{Color: s.Color, Width: vg.Length(cmp.Or(s.Width, 1.3))}
	if s.Dashed {
		style.Dashes = []vg.Length{4.5, 2.25}
	}
	return style
}

// Band is the area between two curves.
type Band struct {
	X, Lower, Upper []float64
	Style           Style
}

func (b Band) extent() (x, y span) { return spanOf(b.X), spanOf(b.Lower, b.Upper) }

// Plot implements plot.Plotter.
func (b Band) Plot(c draw.Canvas, p *plot.Plot) {
	back := trace(c, p, b.X, b.Upper)
	slices.Reverse(back)
	c.FillPolygon(b.Style.Color, c.ClipPolygonXY(append(trace(c, p, b.X, b.Lower), back...)))
}

// Bars rise from zero, at the positions 0, 1, 2...
type Bars struct {
	Heights []float64
	Style   Style
}

func (b Bars) extent() (x, y span) {
	return span{-0.5, float64(len(b.Heights)) - 0.5}, spanOf(b.Heights, []float64{0})
}

// Plot implements plot.Plotter.
func (b Bars) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	half := min((x(1)-x(0))*0.35, 24)
	c.SetColor(b.Style.Color)
	for i, height := range b.Heights {
		middle := x(float64(i))
		c.Fill(vg.Rectangle{Min: vg.Point{X: middle - half, Y: y(0)}, Max: vg.Point{X: middle + half, Y: y(height)}}.Path())
	}
}

// trace returns a curve on the canvas, without the points that would not show.
func trace(c draw.Canvas, p *plot.Plot, xs, ys []float64) []vg.Point {
	// Positions far off the canvas are drawn in, which keeps clipping accurate.
	place := func(v vg.Length) vg.Length { return vg.Length(math.Round(float64(min(max(v, -1e6), 1e6))*20) / 20) }
	x, y := p.Transforms(&c)
	points := make([]vg.Point, len(xs))
	for i := range points {
		points[i] = vg.Point{X: place(x(xs[i])), Y: place(y(ys[i]))}
	}
	return straighten(envelope(points))
}

// envelope keeps, of each run of points within one pixel's width, the lowest and the highest.
func envelope(points []vg.Point) []vg.Point {
	kept := points[:0]
	for start := 0; start < len(points); {
		low, high, end := start, start, start
		for ; end < len(points) && pixels(points[end].X) == pixels(points[start].X); end++ {
			if points[end].Y < points[low].Y {
				low = end
			}
			if points[end].Y > points[high].Y {
				high = end
			}
		}
		kept = append(kept, points[min(low, high)])
		if low != high {
			kept = append(kept, points[max(low, high)])
		}
		start = end
	}
	return kept
}

// straighten drops the points that lie within a tolerance of the line between
// those kept. From each kept point it narrows the range of slopes that pass
// close to every point since, until the next point falls outside it.
func straighten(points []vg.Point) []vg.Point {
	const tolerance = 0.1
	if len(points) < 3 {
		return points
	}
	kept := []vg.Point{points[0]}
	least, most := math.Inf(-1), math.Inf(1)
	for i := 1; i < len(points); i++ {
		step := points[i].Sub(kept[len(kept)-1])
		if slope := float64(step.Y / step.X); i > 1 && (points[i].X <= points[i-1].X || !(least <= slope && slope <= most)) {
			kept = append(kept, points[i-1])
			step, least, most = points[i].Sub(points[i-1]), math.Inf(-1), math.Inf(1)
		}
		least, most = max(least, float64((step.Y-tolerance)/step.X)), min(most, float64((step.Y+tolerance)/step.X))
	}
	return append(kept, points[len(points)-1])
}
