package format

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io"
	"slices"

	"golang.org/x/image/tiff"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

var imageDecoders = map[fileFormat]struct {
	config func(io.Reader) (image.Config, error)
	pixels func(io.Reader) (image.Image, error)
}{
	formatPNG:  {png.DecodeConfig, png.Decode},
	formatJPEG: {jpeg.DecodeConfig, jpeg.Decode},
	formatTIFF: {tiff.DecodeConfig, tiff.Decode},
}

// fullScale is white, and opaque, in the 16 bits of package color.
const fullScale = 0xFFFF

func (d *Decoder) readImage(f file, found fileFormat, r io.Reader) (*dataset.Dataset, error) {
	content, err := d.whole(r)
	if err != nil {
		return nil, err
	}
	picture, err := d.decodeImage(found, content)
	if _, unsupported := errors.AsType[tiff.UnsupportedError](err); unsupported {
		return nil, invalid.Errorf("this kind of TIFF is not read (%v); save it with 8 or 16 bits a sample, or as NPY", err)
	} else if err != nil {
		return nil, err
	}
	if found == formatTIFF && hasMorePages(content) {
		d.reading.note(f.name, "read the first page only; send a stack as separate files, or as NPY")
	}
	masses, background := d.imageMasses(f, picture)
	m := dataset.Measure{Weights: masses}
	if !m.HasMass() {
		return nil, invalid.Errorf("every pixel is background (%s), so its total mass is zero; leave it out, "+
			"or say whether dark pixels hold the mass with invert=true or invert=false", background)
	}
	if d.reading.Background != "" && d.reading.Background != background {
		d.reading.note(f.name, "its background is %s", background)
		background = "mixed"
	}
	d.reading.Background = background
	data := &dataset.Dataset{Kind: dataset.Histograms, Measures: []dataset.Measure{m}}
	setUnitGrid(data, picture.Bounds().Dy(), picture.Bounds().Dx())
	return data, nil
}

func (d *Decoder) decodeImage(found fileFormat, content []byte) (image.Image, error) {
	config, err := imageDecoders[found].config(bytes.NewReader(content))
	switch pixels := float64(config.Width) * float64(config.Height); {
	case err != nil:
		return nil, err
	case pixels <= 0:
		return nil, invalid.Errorf("the image has no pixels; leave it out")
	case pixels > float64(d.options.MaxPixels):
		return nil, invalid.TooLarge("the image has %d x %d pixels, and the limit is %d; scale it down", config.Width, config.Height, d.options.MaxPixels)
	}
	if err := d.budget.Hold(config.Width, config.Height, 8); err != nil {
		return nil, err
	}
	return imageDecoders[found].pixels(bytes.NewReader(content))
}

// hasMorePages follows the link from a valid TIFF's first directory to the next.
func hasMorePages(content []byte) bool {
	var order binary.ByteOrder = binary.LittleEndian
	if content[0] == 'M' {
		order = binary.BigEndian
	}
	directory := int(order.Uint32(content[4:]))
	link := directory + 2 + 12*int(order.Uint16(content[directory:]))
	return link+4 <= len(content) && order.Uint32(content[link:]) != 0
}

// imageMasses returns how far each pixel's shade is from the background, times its opacity.
func (d *Decoder) imageMasses(f file, picture image.Image) (masses []float64, background string) {
	shades, opacities := readPixels(picture)
	width := picture.Bounds().Dx()
	var level float64
	switch {
	case d.options.Invert == "true":
		background, level = "light", fullScale
	case d.options.Invert == "false":
		background = "dark"
	case borderMedian(opacities, width) == 0:
		return mapped(opacities, func(opacity uint16) float64 { return float64(opacity) / 257 }), "transparent"
	default:
		level = float64(borderMedian(shades, width))
		var excess float64
		for i, shade := range shades {
			excess += (float64(shade) - level) * float64(opacities[i])
		}
		if background = "dark"; excess < 0 || excess == 0 && level > fullScale/2 {
			background = "light"
		}
		if level != 0 && level != fullScale {
			d.reading.note(f.name, "took the border's shade, %.4g of 255, for the background", level/257)
		}
	}
	sign := 1.0
	if background == "light" {
		sign = -1
	}
	masses = make([]float64, len(shades))
	for i, shade := range shades {
		masses[i] = max(sign*(float64(shade)-level), 0) / 257 * (float64(opacities[i]) / fullScale)
	}
	return masses, background
}

// readPixels returns each pixel's luma (ITU-R BT.601) and its alpha, row after row.
func readPixels(picture image.Image) (shades, opacities []uint16) {
	at := func(x, y int) color.RGBA64 { return color.RGBA64Model.Convert(picture.At(x, y)).(color.RGBA64) }
	if direct, ok := picture.(image.RGBA64Image); ok {
		at = direct.RGBA64At // allocates nothing
	}
	box := picture.Bounds()
	shades, opacities = make([]uint16, 0, box.Dx()*box.Dy()), make([]uint16, 0, box.Dx()*box.Dy())
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			c := at(x, y)
			luma := (299*uint64(c.R) + 587*uint64(c.G) + 114*uint64(c.B) + 500) / 1000
			shade := min(luma*fullScale/max(uint64(c.A), 1), fullScale) // colours come multiplied by alpha
			shades, opacities = append(shades, uint16(shade)), append(opacities, c.A)
		}
	}
	return shades, opacities
}

func borderMedian(values []uint16, width int) uint16 {
	border := slices.Concat(values[:width], values[len(values)-width:])
	for start := width; start < len(values)-width; start += width {
		border = append(border, values[start], values[start+width-1])
	}
	slices.Sort(border)
	return border[len(border)/2]
}
