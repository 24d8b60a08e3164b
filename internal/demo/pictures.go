package demo

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
)

func pictures(side int) document {
	axis := nodes(side, 0, float64(side-1))
	return document{Kind: "histograms", Columns: []string{"row", "column"}, Axes: [][]float64{axis, axis}, Image: true}
}

// addPicture adds a picture of the square from −1 to 1, with y upward.
// Depth says how far a point is inside the ink, and is negative outside.
func (d *document) addPicture(id string, depth func(r2.Vec) float64) {
	m, side := measure{ID: id}, len(d.Axes[0])
	centres, pixel := nodes(side, -1, 1), 2/float64(side-1)
	for _, y := range slices.Backward(centres) {
		for _, x := range centres {
			m.Weights = append(m.Weights, min(max(0.5+depth(r2.Vec{X: x, Y: y})/pixel, 0), 1))
		}
	}
	d.Measures = append(d.Measures, m)
}

func twoShapes() document {
	d := pictures(64)
	d.addPicture("ring", func(p r2.Vec) float64 {
		return 0.12 - math.Abs(math.Hypot(p.X+0.4, p.Y-0.4)-0.38)
	})
	d.addPicture("cross", func(p r2.Vec) float64 {
		x, y := math.Abs(p.X-0.4), math.Abs(p.Y+0.4)
		return min(0.15-min(x, y), 0.52-max(x, y))
	})
	return d
}

// digits are twos that differ mostly in slant and in width.
func digits() document {
	const penRadius = 0.1
	skeleton := []r2.Vec{
		{X: -0.42, Y: 0.35}, {X: -0.25, Y: 0.6}, {X: 0.05, Y: 0.68}, {X: 0.33, Y: 0.55}, {X: 0.38, Y: 0.25},
		{X: 0.1, Y: -0.15}, {X: -0.45, Y: -0.62}, {X: 0.48, Y: -0.62},
	}
	d, draw := pictures(28), newDice()
	for i := range 40 {
		slant, width := draw.between(-0.4, 0.4), draw.between(0.65, 1.15)
		var stroke []r2.Vec
		for _, p := range skeleton {
			stroke = append(stroke, r2.Vec{X: draw.normal(width*p.X+slant*p.Y, 0.02), Y: draw.normal(p.Y, 0.02)})
		}
		d.addPicture(fmt.Sprintf("two%02d", i+1), func(p r2.Vec) float64 { return penRadius - distanceToStroke(p, stroke) })
	}
	return d
}

func distanceToStroke(p r2.Vec, stroke []r2.Vec) float64 {
	least := math.Inf(1)
	for i, start := range stroke[:len(stroke)-1] {
		segment, offset := r2.Sub(stroke[i+1], start), r2.Sub(p, start)
		along := min(max(r2.Dot(offset, segment)/r2.Norm2(segment), 0), 1)
		least = min(least, r2.Norm(r2.Sub(offset, r2.Scale(along, segment))))
	}
	return least
}
