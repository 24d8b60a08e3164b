package figure

import (
	"image"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Shape is the outline of a point.
type Shape int

// The shapes.
const (
	Circle Shape = iota
	Triangle
	Square
	Diamond
	Wedge
	shapes
)

// glyphs draws each shape, at about the same area.
var glyphs = [shapes]draw.GlyphDrawer{
	Circle:   draw.CircleGlyph{},
	Triangle: polygon{{Y: 1.35}, {X: -1.17, Y: -0.68}, {X: 1.17, Y: -0.68}},
	Square:   draw.BoxGlyph{},
	Diamond:  polygon{{Y: 1.25}, {X: -1.1}, {Y: -1.25}, {X: 1.1}},
	Wedge:    polygon{{Y: -1.35}, {X: -1.17, Y: 0.68}, {X: 1.17, Y: 0.68}},
}

// polygon is a filled glyph, with its corners in units of the radius.
type polygon []vg.Point

func (p polygon) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	corners := make([]vg.Point, len(p))
	for i, corner := range p {
		corners[i] = at.Add(corner.Scale(style.Radius))
	}
	c.FillPolygon(style.Color, corners)
}

func (s Style) glyph(radius vg.Length) draw.GlyphStyle {
	return draw.GlyphStyle{Color: s.Color, Radius: radius, Shape: glyphs[s.Shape]}
}

// Points is a scatter plot.
type Points struct {
	X, Y   []float64
	Styles []Style // one for each point, or one for all
	Names  []Name  // the first ones get the best places, and one with no place is left out
}

// Name labels one point.
type Name struct {
	Point int
	Text  string
}

// maxGlyphs is the most points that are drawn as shapes; more become a raster of dots.
const maxGlyphs = 2000

// insistentNames is how many of the first names are written even where points crowd.
const insistentNames = 4

func (s Points) extent() (x, y span) { return spanOf(s.X), spanOf(s.Y) }

func (s Points) style(i int) Style { return s.Styles[i%len(s.Styles)] }

// Plot implements plot.Plotter.
func (s Points) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	places := make([]vg.Point, len(s.X))
	for i := range places {
		places[i] = vg.Point{X: x(s.X[i]), Y: y(s.Y[i])}
	}
	radius := vg.Length(min(3, max(1.5, 9/math.Pow(float64(len(places)), 0.24))))
	if len(places) > maxGlyphs {
		c.DrawImage(c.Rectangle, s.dots(c.Rectangle, places))
	} else {
		for i, at := range places {
			c.DrawGlyph(s.style(i).glyph(radius), at)
		}
	}
	s.name(c, places, radius)
}

// dots paints the points, each over those before it.
func (s Points) dots(area vg.Rectangle, places []vg.Point) image.Image {
	raster := image.NewNRGBA(image.Rect(0, 0, pixels(area.Size().X), pixels(area.Size().Y)))
	reach := 2
	if len(places) > 10*maxGlyphs {
		reach = 1
	}
	for i, at := range places {
		x, y, ink := pixels(at.X-area.Min.X), pixels(area.Max.Y-at.Y), s.style(i).Color
		for dy := -reach; dy <= reach; dy++ {
			for dx := -reach; dx <= reach; dx++ {
				if dx*dx+dy*dy <= reach*(reach+1) {
					// Opacity builds up in a few steps, to show where points crowd.
					ink.A = uint8(min(255, max(105, int(raster.NRGBAAt(x+dx, y+dy).A)+30)))
					raster.SetNRGBA(x+dx, y+dy, ink)
				}
			}
		}
	}
	return raster
}

// name writes each name on the side of its point where it hides the fewest
// points, within the panel and clear of the names before it.
func (s Points) name(c draw.Canvas, places []vg.Point, radius vg.Length) {
	sides := []vg.Point{{Y: 1}, {Y: -1}, {X: 1}, {X: -1}, {X: 1, Y: 1}, {X: -1, Y: 1}, {X: 1, Y: -1}, {X: -1, Y: -1}}
	var taken []vg.Rectangle
	for rank, name := range s.Names {
		label := fit(smallText, name.Text, nameWidth)
		half := vg.Point{X: smallText.Width(label)/2 + 1, Y: smallText.Font.Size / 2}
		best, fewest := vg.Rectangle{}, math.MaxInt
		for _, side := range sides {
			gap := (radius + 1.5) / vg.Length(side.Dot(side))
			middle := places[name.Point].Add(vg.Point{X: side.X * (half.X + gap), Y: side.Y * (half.Y + gap)})
			box := vg.Rectangle{Min: middle.Sub(half), Max: middle.Add(half)}
			if !c.Contains(box.Min) || !c.Contains(box.Max) || overlaps(box, taken) {
				continue
			}
			if n := hidden(box, places, radius); n < fewest {
				best, fewest = box, n
			}
		}
		if fewest == math.MaxInt || fewest > 2 && rank >= insistentNames {
			continue
		}
		taken = append(taken, best)
		write(c, smallText, text.XCenter, best.Min.Add(half), label)
		if len(s.Names) < len(places) {
			c.DrawGlyph(draw.GlyphStyle{Color: Ink, Radius: radius + 1, Shape: draw.RingGlyph{}}, places[name.Point])
		}
	}
}

func overlaps(box vg.Rectangle, others []vg.Rectangle) bool {
	for _, other := range others {
		if box.Min.X < other.Max.X && other.Min.X < box.Max.X && box.Min.Y < other.Max.Y && other.Min.Y < box.Max.Y {
			return true
		}
	}
	return false
}

// hidden counts the points that a box touches, among an even sample of them.
func hidden(box vg.Rectangle, places []vg.Point, radius vg.Length) int {
	n := 0
	for i := 0; i < len(places); i += 1 + len(places)/maxGlyphs {
		if at := places[i]; box.Min.X-radius < at.X && at.X < box.Max.X+radius && box.Min.Y-radius < at.Y && at.Y < box.Max.Y+radius {
			n++
		}
	}
	return n
}
