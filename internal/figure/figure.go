// Package figure draws figure descriptions as SVG and PNG.
package figure

import (
	"io"

	"gonum.org/v1/plot"
)

// Figure describes one picture.
type Figure struct {
	Name    string // its name in URLs
	Title   string
	Caption string // how to read it, in a sentence or two
}

// WriteSVG draws the figure as SVG.
func (f Figure) WriteSVG(w io.Writer) error { return f.write(w, "svg") }

// WritePNG draws the figure as PNG.
func (f Figure) WritePNG(w io.Writer) error { return f.write(w, "png") }

func (f Figure) write(w io.Writer, format string) error {
	p := plot.New()
	p.Title.Text = f.Title
	drawn, err := p.WriterTo(480, 320, format)
	if err != nil {
		return err
	}
	_, err = drawn.WriteTo(w)
	return err
}
