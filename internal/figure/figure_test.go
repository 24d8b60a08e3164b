package figure

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"
	"pgregory.net/rapid"
)

func figureOf(title string, sheet Sheet) Figure {
	return Figure{Title: title, Describe: func() (Sheet, error) { return sheet, nil }}
}

func single(x, y Axis, layers ...Layer) Sheet {
	return Sheet{Panels: []Panel{{X: x, Y: y, Layers: layers}}}
}

func svgOf(t testing.TB, f Figure) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := f.WriteSVG(&out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func imageOf(t *testing.T, f Figure) image.Image {
	t.Helper()
	var out bytes.Buffer
	if err := f.WritePNG(&out); err != nil {
		t.Fatal(err)
	}
	decoded, err := png.Decode(&out)
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

// texts parses an SVG strictly, checks that it holds only drawing elements, and returns its text.
func texts(t *testing.T, svg []byte) []string {
	t.Helper()
	var found []string
	for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return found
		}
		if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if !slices.Contains([]string{"svg", "g", "path", "text", "image"}, token.Name.Local) {
				t.Errorf("the SVG has a <%s> element", token.Name.Local)
			}
		case xml.CharData:
			found = append(found, string(token))
		}
	}
}

// everywhere puts one text in each of the ten places that show text.
func everywhere(s string) Figure {
	points := Points{X: []float64{0}, Y: []float64{0}, Styles: []Style{Category(0)}, Names: []Name{{Text: s}}}
	return figureOf(s, Sheet{
		Panels: []Panel{{Title: s, X: Axis{Label: s}, Y: Axis{Names: []string{s}}, Layers: []Layer{points}}},
		Rows:   []string{s}, Note: s, Scale: &Scale{Label: s, Max: 1},
		Legend: Legend{Entries: []Entry{{Label: s}, {Label: s, Mark: PointMark}}},
	})
}

func TestTextStaysText(t *testing.T) {
	for given, want := range map[string]string{
		`</text><script>x</script>`:   `</text><script>x</script>`,
		`"a" & 'b' &amp; ]]>`:         `"a" & 'b' &amp; ]]>`,
		`$x^2$ \alpha \ $ %s`:         `$x^2$ \alpha \ $ %s`,
		"a\x00b\nc\td\x1b":            `a\x00b\nc\td\x1b`,
		"\u202eabc\uffff":             `\u202eabc\uffff`,
		"bad\xffbyte":                 "bad\ufffdbyte",
		"LÉA Ωμέγα 東京":                "LÉA Ωμέγα 東京",
		`xlink:href="data:image/jpg;`: `xlink:href="data:image/jpg;`,
	} {
		found := texts(t, svgOf(t, everywhere(given)))
		if n := len(slices.DeleteFunc(found, func(s string) bool { return s != want })); n != 10 {
			t.Errorf("%q appears %d times as %q, want 10", given, n, want)
		}
	}
	imageOf(t, everywhere("\x00 $ \\ 東京 \U0001F600"))
}

// textBoxes returns the rectangle that each piece of text covers, and the page's size.
func textBoxes(t *testing.T, f Figure) (map[vg.Rectangle]string, vg.Point) {
	t.Helper()
	page, err := f.layOut()
	if err != nil {
		t.Fatal(err)
	}
	var canvas recorder.Canvas
	page.draw(draw.NewCanvas(&canvas, page.size.X, page.size.Y))
	boxes, turned := map[vg.Rectangle]string{}, false
	for _, action := range canvas.Actions {
		switch action := action.(type) {
		case *recorder.Rotate:
			turned = true
		case *recorder.Pop:
			turned = false
		case *recorder.FillString:
			style := labelText
			style.Font = action.Font
			style.Font.Size = action.Size
			box := vg.Rectangle{Min: action.Point, Max: action.Point.Add(vg.Point{X: style.Width(action.String), Y: 0.75 * action.Size})}
			if turned {
				box = vg.Rectangle{Min: vg.Point{X: -box.Max.Y, Y: box.Min.X}, Max: vg.Point{X: -box.Min.Y, Y: box.Max.X}}
			}
			boxes[box] = action.String
		}
	}
	return boxes, page.size
}

func TestTextNeitherOverlapsNorLeavesThePage(t *testing.T) {
	names := make([]string, 300)
	points := Points{Styles: []Style{Category(1)}}
	var legend Legend
	random := rand.New(rand.NewPCG(1, 2))
	for i := range names {
		names[i] = strings.Repeat("Long name ", 1+i%9) + strconv.Itoa(i)
		points.X, points.Y = append(points.X, 1e6+random.NormFloat64()), append(points.Y, 1e-9*random.NormFloat64())
		if i < Categories {
			points.Names = append(points.Names, Name{i, names[i]})
			legend.Entries = append(legend.Entries, Entry{Label: names[i]})
		}
	}
	panel := Panel{Title: names[8], X: Axis{Label: names[8]}, Y: Axis{Label: names[7]}, Layers: []Layer{points}}
	for name, f := range map[string]Figure{
		"long text": everywhere(strings.Repeat("wide W ", 1000)),
		"names":     figureOf("", single(Axis{Names: names}, Axis{Names: names}, Bars{Heights: []float64{1}})),
		"grid":      figureOf("", Sheet{Panels: slices.Repeat([]Panel{panel}, 8), Columns: 3, Legend: legend, Scale: &Scale{Min: -3e8, Max: 5e8}}),
		"log":       figureOf("", single(Axis{Log: true}, Axis{}, Line{X: []float64{1e-40, 1e30}, Y: []float64{1, 2}})),
	} {
		boxes, size := textBoxes(t, f)
		var before []vg.Rectangle
		for box, s := range boxes {
			if box.Min.X < 0 || box.Min.Y < 0 || box.Max.X > size.X || box.Max.Y > size.Y {
				t.Errorf("%s: %q leaves the page", name, s)
			}
			if overlaps(box, before) {
				t.Errorf("%s: %q overlaps other text", name, s)
			}
			before = append(before, box)
		}
	}
}

func TestTicksSayWhereTheyAre(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := math.Pow10(rapid.IntRange(-100, 100).Draw(t, "size"))
		lo := size * rapid.Float64Range(-1, 1).Draw(t, "lo")
		limits := span{lo, lo + size*math.Pow(10, rapid.Float64Range(-17, 1).Draw(t, "width"))}.widened()
		ticks := numberTicks(limits, vg.Length(rapid.IntRange(150, 450).Draw(t, "length")), false)
		if len(ticks) < 2 {
			t.Fatalf("%v has the ticks %v", limits, ticks)
		}
		for _, tick := range ticks {
			said, err := strconv.ParseFloat(strings.ReplaceAll(tick.Label, "−", "-"), 64)
			if err != nil || math.Abs(said-tick.Value) > (limits.hi-limits.lo)/100 {
				t.Fatalf("on %v, the tick at %v says %q", limits, tick.Value, tick.Label)
			}
		}
	})
}

func TestHeatIsTheRightWayUp(t *testing.T) {
	// Only the cell of least X and least Y is bright.
	scale := Scale{Max: 1}
	heat := Heat{X: []float64{0, 1, 2}, Y: []float64{0, 1, 2}, Scale: scale, Value: func(i, j int) float64 { return float64((1 - i) * (1 - j)) }}
	for _, reversed := range []bool{false, true} {
		picture := imageOf(t, figureOf("", single(Axis{Max: 2}, Axis{Max: 2, Reversed: reversed}, heat)))
		size := picture.Bounds().Size()
		for _, quarter := range []image.Point{{1, 1}, {1, 3}, {3, 1}, {3, 3}} {
			want := scale.At(0)
			if quarter.X == 1 && (quarter.Y == 1) == reversed {
				want = scale.At(1)
			}
			if got := color.NRGBAModel.Convert(picture.At(size.X*quarter.X/4, size.Y*quarter.Y/4)); got != want {
				t.Errorf("reversed %v: quarter %v is %v, want %v", reversed, quarter, got, want)
			}
		}
	}
}

func TestThinningKeepsACurvesShape(t *testing.T) {
	const n = 100_000
	height := func(x vg.Length) vg.Length { return vg.Length(100 * math.Sin(float64(x)/40)) }
	points := make([]vg.Point, n)
	for i := range points {
		x := vg.Length(i) * 400 / n
		points[i] = vg.Point{X: x, Y: height(x)}
	}
	points[n/3].Y = 500
	kept := straighten(envelope(points))
	if len(kept) > 200 || !slices.ContainsFunc(kept, func(p vg.Point) bool { return p.Y == 500 }) {
		t.Fatalf("kept %d points, or lost the spike", len(kept))
	}
	for i := 1; i < len(kept); i++ {
		middle := kept[i].Add(kept[i-1]).Scale(0.5)
		if max(kept[i].Y, kept[i-1].Y) < 500 && math.Abs(float64(middle.Y-height(middle.X))) > 0.15 {
			t.Errorf("the line passes through %v, and the curve through %v", middle, height(middle.X))
		}
	}
}

// largeFigures are a million points as a curve and as a scatter, and a matrix of noise.
func largeFigures() map[string]Figure {
	const n, side = 1_000_000, 1060
	random := rand.New(rand.NewPCG(3, 4))
	ramp, xs, ys := make([]float64, n), make([]float64, n), make([]float64, n)
	for i := range n {
		ramp[i], xs[i], ys[i] = float64(i), random.NormFloat64(), random.NormFloat64()
	}
	heat := Heat{X: ramp[:side+1], Y: ramp[:side+1], Scale: Scale{Min: -9, Max: 9}, Value: func(i, j int) float64 { return xs[i] + ys[j] }}
	return map[string]Figure{
		"curve":   figureOf("", single(Axis{}, Axis{}, Line{X: ramp, Y: ys, Style: Category(0)})),
		"scatter": figureOf("", single(Axis{}, Axis{}, Points{X: xs, Y: ys, Styles: []Style{Category(0), Category(1)}})),
		"matrix":  figureOf("", single(Axis{}, Axis{}, heat)),
	}
}

func TestLargeLayersGiveSmallFiles(t *testing.T) {
	for name, f := range largeFigures() {
		svg := svgOf(t, f)
		if len(svg) > 1<<20 {
			t.Errorf("%s: %d bytes", name, len(svg))
		}
		if bytes.Contains(svg, []byte("image/jpg")) {
			t.Errorf("%s: a PNG raster is called JPEG", name)
		}
	}
}

func TestDegenerateLayers(t *testing.T) {
	for _, v := range []float64{0, 1, -1e-300, 1e150, math.MaxFloat64} {
		one, style := []float64{v}, Category(2)
		sheet := single(Axis{}, Axis{FromZero: true}, Line{X: one, Y: one, Style: style}, Band{X: one, Lower: one, Upper: one},
			Points{X: one, Y: one, Styles: []Style{style}}, Line{})
		sheet.Scale = &Scale{Min: v, Max: v}
		if svg := svgOf(t, figureOf(fmt.Sprint(v), sheet)); bytes.Contains(svg, []byte("NaN,")) || bytes.Contains(svg, []byte("Inf,")) {
			t.Errorf("a point at %g has no place", v)
		}
	}
}

func TestAFailedDescriptionWritesNothing(t *testing.T) {
	failure := errors.New("no data")
	f := Figure{Describe: func() (Sheet, error) { return Sheet{}, failure }}
	var out bytes.Buffer
	if !errors.Is(f.WriteSVG(&out), failure) || !errors.Is(f.WritePNG(&out), failure) || out.Len() > 0 {
		t.Errorf("wrote %d bytes, or lost the error", out.Len())
	}
}

func BenchmarkLargeFigures(b *testing.B) {
	for name, f := range largeFigures() {
		for format, write := range map[string]func(io.Writer) error{"svg": f.WriteSVG, "png": f.WritePNG} {
			b.Run(name+"/"+format, func(b *testing.B) {
				for b.Loop() {
					if err := write(io.Discard); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
