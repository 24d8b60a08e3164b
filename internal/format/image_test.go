package format

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"slices"
	"testing"

	"golang.org/x/image/tiff"
)

// dot is a picture of 3 rows and 4 columns, with one pixel unlike the rest in row 1, column 2.
func dot(background, ink color.Color) image.Image {
	picture := image.NewNRGBA64(image.Rect(0, 0, 4, 3))
	for i := range 12 {
		picture.Set(i%4, i/4, background)
	}
	picture.Set(2, 1, ink)
	return picture
}

func pngOf(t testing.TB, picture image.Image) string {
	var out bytes.Buffer
	must(t, png.Encode(&out, picture))
	return out.String()
}

func TestTheBorderIsTheBackground(t *testing.T) {
	for _, c := range []struct {
		background, ink color.Color
		want            string
	}{
		{color.White, color.Black, "light"},
		{color.White, color.NRGBA{255, 0, 0, 255}, "light"},
		{color.Gray{240}, color.Gray{30}, "light"},
		{color.Black, color.White, "dark"},
		{color.Gray16{100}, color.Gray16{101}, "dark"},
		{color.Transparent, color.Black, "transparent"},
		{color.Transparent, color.NRGBA{255, 255, 255, 128}, "transparent"},
	} {
		var asTIFF bytes.Buffer
		must(t, tiff.Encode(&asTIFF, dot(c.background, c.ink), nil))
		for _, content := range []string{pngOf(t, dot(c.background, c.ink)), asTIFF.String()} {
			data, reading := decode(t, Options{}, body(content))
			if data.Measures[0].Weights[6] != 1 || reading.Background != c.want || !data.Image || !slices.Equal(data.Grid.Shape(), []int{3, 4}) {
				t.Errorf("%v on %v: %s, %v", c.ink, c.background, reading.Background, data.Measures[0].Weights)
			}
		}
	}
}

func TestImageOptions(t *testing.T) {
	picture := dot(color.White, color.Black)
	data, reading := decode(t, Options{Invert: "false"}, body(pngOf(t, picture)))
	if weights := data.Measures[0].Weights; weights[6] != 0 || weights[0] != 1.0/11 || reading.Background != "dark" {
		t.Errorf("%s, %v", reading.Background, weights)
	}
	var asJPEG bytes.Buffer
	must(t, jpeg.Encode(&asJPEG, picture, &jpeg.Options{Quality: 100}))
	if data, _ = decode(t, Options{}, body(asJPEG.Bytes())); data.Measures[0].Weights[6] < 0.95 {
		t.Errorf("JPEG: %v", data.Measures[0].Weights)
	}
	refusal(t, "invert=", Options{}, body(pngOf(t, dot(color.White, color.White))))
	refusal(t, "4 x 3 pixels", Options{MaxPixels: 11}, body(pngOf(t, picture)))
	refusal(t, `file "b.png": its grid has shape [1 2]`, Options{Invert: "true"}, upload{"a.png", pngOf(t, picture)}, upload{"b.png", pngOf(t, image.NewGray(image.Rect(0, 0, 2, 1)))})
}
