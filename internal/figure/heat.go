package figure

import (
	"image"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Heat is a grid of coloured cells. It is drawn as a raster, in which a pixel
// that covers several cells shows their mean.
type Heat struct {
	X, Y  []float64              // the cells' edges, increasing
	Value func(i, j int) float64 // of cell i along X and j along Y
	Scale Scale
}

func (h Heat) extent() (x, y span) { return spanOf(h.X), spanOf(h.Y) }

// Plot implements plot.Plotter.
func (h Heat) Plot(c draw.Canvas, p *plot.Plot) {
	raster := newRaster(c.Size(), h.Scale)
	columns, rows := cover(h.X, p.X, raster.Rect.Dx()), cover(h.Y, p.Y, raster.Rect.Dy())
	slices.Reverse(rows)
	for y, row := range rows {
		line := raster.Pix[y*raster.Stride:][:len(columns)]
		if y > 0 && row == rows[y-1] {
			copy(line, raster.Pix[(y-1)*raster.Stride:])
			continue
		}
		for x, column := range columns {
			line[x] = h.level(column, row)
		}
	}
	c.DrawImage(c.Rectangle, raster)
}

func (h Heat) level(column, row cells) uint8 {
	if column.count == 0 || row.count == 0 {
		return blank
	}
	var sum float64
	for i := range column.count {
		for j := range row.count {
			sum += h.Value(column.first+i, row.first+j)
		}
	}
	return h.Scale.level(sum / float64(column.count*row.count))
}

// cells is a run of cells along one axis.
type cells struct{ first, count int }

// cover returns the cells under each of n pixels along an axis.
func cover(edges []float64, axis plot.Axis, n int) []cells {
	// Detail finer than two pixels is hard to see, and makes files several times larger.
	if len(edges) > n/2 {
		var doubled []cells
		for _, run := range coverEach(edges, axis, (n+1)/2) {
			doubled = append(doubled, run, run)
		}
		return doubled[:n]
	}
	return coverEach(edges, axis, n)
}

func coverEach(edges []float64, axis plot.Axis, n int) []cells {
	covered := make([]cells, n)
	pixel := func(v float64) int { return int(min(max(axis.Norm(v), 0), 1)*float64(n) + 0.5) }
	for i := range len(edges) - 1 {
		a, b := pixel(edges[i]), pixel(edges[i+1])
		// A cell thinner than a pixel joins the next pixel.
		for k := min(a, b); k < min(n, max(a, b, min(a, b)+1)); k++ {
			if covered[k].count == 0 {
				covered[k].first = i
			}
			covered[k].count++
		}
	}
	return covered
}

// blank is the colour index of a raster's transparent pixels.
const blank = rampLevels

func newRaster(size vg.Point, scale Scale) *image.Paletted {
	return image.NewPaletted(image.Rect(0, 0, max(1, pixels(size.X)), max(1, pixels(size.Y))), append(scale.ramp(), color.Transparent))
}
