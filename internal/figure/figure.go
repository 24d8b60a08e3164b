// Package figure draws figure descriptions as SVG and PNG, through gonum/plot.
//
// A Figure is a Sheet of Panels, and a Panel holds Layers of five kinds: Line,
// Band, Bars, Points and Heat. Descriptions are in the data's units. Sizes, ticks
// and the thinning of large layers are decided here.
package figure

import (
	"bytes"
	"image"
	"image/png"
	"io"
	"math"
	"strings"

	xdraw "golang.org/x/image/draw"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Figure is one picture.
type Figure struct {
	Name    string // its name in URLs
	Title   string
	Caption string // how to read it, in a sentence or two
	// Describe does the work, and is called only when the figure is drawn.
	Describe func() (Sheet, error)
}

// pixelsPerPoint is the resolution of PNG files, and of rasters inside SVG files: 216 dpi.
const pixelsPerPoint = 3

// WriteSVG draws the figure as SVG. The file has no script, and refers to nothing outside itself.
func (f Figure) WriteSVG(w io.Writer) error {
	page, err := f.layOut()
	if err != nil {
		return err
	}
	canvas := vgsvg.New(page.size.X, page.size.Y)
	page.draw(draw.New(canvas))
	var svg bytes.Buffer
	if _, err := canvas.WriteTo(&svg); err != nil {
		return err
	}
	_, err = portableSVG.WriteString(w, svg.String())
	return err
}

// portableSVG mends vgsvg's output, which calls its PNG rasters JPEG and names a
// font that few readers have. Users' text cannot match, as its quotes are escaped.
var portableSVG = strings.NewReplacer(
	`xlink:href="data:image/jpg;`, `preserveAspectRatio="none" xlink:href="data:image/png;`,
	`style="font-family:Liberation Sans;`, `style="font-family:Liberation Sans,Arial,Helvetica,sans-serif;`,
)

// WritePNG draws the figure as PNG.
func (f Figure) WritePNG(w io.Writer) error {
	page, err := f.layOut()
	if err != nil {
		return err
	}
	canvas := bitmap{vgimg.NewWith(vgimg.UseWH(page.size.X, page.size.Y), vgimg.UseDPI(72*pixelsPerPoint))}
	page.draw(draw.New(canvas))
	return png.Encode(w, canvas.Image())
}

func (f Figure) layOut() (*page, error) {
	sheet, err := f.Describe()
	if err != nil {
		return nil, err
	}
	return newPage(f.Title, sheet), nil
}

// bitmap copies rasters, which already have its resolution, instead of blurring them.
type bitmap struct{ *vgimg.Canvas }

func (b bitmap) DrawImage(r vg.Rectangle, raster image.Image) {
	_, height := b.Size()
	corner := image.Pt(pixels(r.Min.X), pixels(height-r.Max.Y))
	xdraw.Copy(b.Image(), corner, raster, raster.Bounds(), xdraw.Over, nil)
}

func pixels(length vg.Length) int { return int(math.Round(float64(length) * pixelsPerPoint)) }
