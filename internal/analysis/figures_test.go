package analysis

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/figure"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
)

// drawnText draws a figure as SVG, checks that the file is small and well formed, and returns its text.
func drawnText(t testing.TB, f figure.Figure) string {
	t.Helper()
	var svg bytes.Buffer
	if err := f.WriteSVG(&svg); err != nil {
		t.Fatalf("%s: %v", f.Name, err)
	}
	if svg.Len() > 1<<20 {
		t.Errorf("%s: %d bytes", f.Name, svg.Len())
	}
	var text strings.Builder
	for decoder := xml.NewDecoder(&svg); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text.String()
		}
		if err != nil {
			t.Fatalf("%s: %v", f.Name, err)
		}
		if data, ok := token.(xml.CharData); ok {
			text.Write(data)
		}
	}
}

// drawAll draws every figure, checks its name and numbers, and returns its text by name.
func drawAll(t testing.TB, figures []figure.Figure) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, f := range figures {
		if _, taken := texts[f.Name]; taken || !regexp.MustCompile(`^[a-z0-9_]+$`).MatchString(f.Name) || f.Title == "" || f.Caption == "" {
			t.Errorf("figure %q has a repeated or unusable name, or no title or caption", f.Name)
		}
		texts[f.Name] = drawnText(t, f)
		for _, panel := range sheetOf(t, f).Panels {
			if described := fmt.Sprint(panel.X, panel.Y, texts[f.Name]); strings.Contains(described, "NaN") || strings.Contains(described, "Inf") {
				t.Errorf("%s: not finite: %.300s", f.Name, described)
			}
		}
	}
	return texts
}

func sheetOf(t testing.TB, f figure.Figure) figure.Sheet {
	t.Helper()
	sheet, err := f.Describe()
	if err != nil {
		t.Fatal(err)
	}
	return sheet
}

func (l *lab) figures(result Result, datasetID string) []figure.Figure {
	l.t.Helper()
	figures, err := result.(Illustrated).Figures(l.t.Context(), l, datasetID)
	if err != nil {
		l.t.Fatal(err)
	}
	return figures
}

func (l *lab) datasetFigures(id string) []figure.Figure {
	l.t.Helper()
	figures, err := DatasetFigures(l.t.Context(), l.datasets[id])
	if err != nil {
		l.t.Fatal(err)
	}
	return figures
}

// labelledClouds returns n Gaussian clouds, ever farther along every axis, with the labels "side" and "dose".
func labelledClouds(n, points, dim int) *dataset.Dataset {
	random := rand.New(rand.NewPCG(1, 1))
	coords := make([][]float64, n)
	for i := range coords {
		for range points * dim {
			coords[i] = append(coords[i], float64(i)+random.NormFloat64())
		}
	}
	return withFigureLabels(samples(dim, coords...))
}

func withFigureLabels(data *dataset.Dataset) *dataset.Dataset {
	data.Labels = []dataset.Label{{Name: "side"}, {Name: "dose"}}
	for i := range data.Measures {
		data.Labels[0].Values = append(data.Labels[0].Values, []string{"left", "right"}[i%2])
		data.Labels[1].Values = append(data.Labels[1].Values, strconv.Itoa(i))
	}
	return data
}

func noisyHistograms(n int, shape ...int) *dataset.Dataset {
	random, axes := rand.New(rand.NewPCG(2, 2)), unitAxes(shape...)
	counts := make([][]float64, n)
	for i := range counts {
		for range (otcore.Grid{Axes: axes}).Len() {
			counts[i] = append(counts[i], float64(1+random.IntN(9)))
		}
	}
	return withFigureLabels(histograms(axes, counts...))
}

// figureJobs are requests that between them reach every figure.
var figureJobs = []struct {
	job    *Definition
	params string
}{
	{&gpcaJob, `{"components": 1}`},
	{&projectJob, `{"model": "j0"}`},
	{&barycenterJob, `{}`},
	{&barycenterJob, `{"method": "sinkhorn", "grid": {"size": [16]}}`},
	{&barycenterJob, `{"group_by": "side"}`},
	{&barycenterJob, `{"method": "euclidean", "bootstrap": 20}`},
	{&barycenterJob, `{"method": "exact", "bootstrap": 20}`},
	{&geodesicJob, `{"from": "m0", "to": "m1"}`},
	{&geodesicJob, `{"from": "m0", "to": "m0", "times": [0.5], "method": "euclidean"}`},
	{&distancesJob, `{}`},
	{&gpcaJob, `{}`},
	{&gpcaJob, `{"components": 3, "bootstrap": 20}`},
	{&gpcaJob, `{"method": "euclidean", "components": 1}`},
	{&alignJob, `{}`},
	{&prepareJob, `{"steps": [{"type": "subsample", "size": 2}]}`},
	{&compareJob, `{"group_by": "side", "permutations": 19}`},
	{&regressJob, `{"predictors": ["dose", "side"], "permutations": 19}`},
	{&regressJob, `{"predictors": ["dose"], "at": [1], "permutations": 1}`},
	{&clusterJob, `{}`},
	{&clusterJob, `{"clusters": 1}`},
	{&distancesJob, `{"plan": true, "select": {"ids": ["m0", "m1"]}}`},
	{&distancesJob, `{"against": "d0"}`},
}

func TestEveryFigureDrawsOnAwkwardData(t *testing.T) {
	picture := noisyHistograms(4, 3, 5)
	picture.Image = true
	for name, data := range map[string]*dataset.Dataset{
		"1-D samples":    labelledClouds(8, 10, 1),
		"2-D samples":    labelledClouds(4, 6, 2),
		"4-D samples":    labelledClouds(4, 6, 4),
		"1-D histograms": noisyHistograms(4, 6),
		"3-D histograms": noisyHistograms(4, 2, 3, 2),
		"pictures":       picture,
		"one bin":        noisyHistograms(4, 1),
		"one row":        noisyHistograms(4, 1, 3),
		"one point":      withFigureLabels(samples(1, []float64{0})),
		"one 2-D point":  withFigureLabels(samples(2, []float64{3, 0})),
		"no variance":    withFigureLabels(samples(1, slices.Repeat([][]float64{{7, 7}}, 4)...)),
		"far from zero":  withFigureLabels(samples(1, []float64{1e12, 1e12 + 1}, []float64{1e12, 1e12 + 2})),
		"tiny":           withFigureLabels(samples(2, []float64{0, 1e-200, 1e-200, 0}, []float64{0, 0})),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLab(t, data)
			drawAll(t, l.datasetFigures("d0"))
			drawn := 0
			for _, request := range figureJobs {
				result, err := l.try(*request.job, "d0", request.params)
				if _, refused := errors.AsType[*invalid.Error](err); refused {
					continue // not every method suits every dataset
				} else if err != nil {
					t.Fatalf("%s %s: %v", (*request.job).Name(), request.params, err)
				}
				drawn += len(drawAll(t, l.figures(result, "d0")))
			}
			if drawn < 4 {
				t.Errorf("only %d figures were drawn", drawn)
			}
		})
	}
}

func TestFiguresShowNamesAsText(t *testing.T) {
	const id, column, label, value = `<b>"$x$"\`, `a<&>b`, `../'l'`, "</text>\a"
	data := labelledClouds(3, 5, 1)
	data.Measures[0].ID, data.Columns[0].Name = id, column
	data.Labels = []dataset.Label{{Name: label, Values: []string{value, "b", ""}}, {Name: "L", Values: []string{"1", "2", "2"}}}
	texts := drawAll(t, newLab(t, data).datasetFigures("d0"))
	for name, phrases := range map[string][]string{
		"densities":        {id, column},
		"stack":            {id, column},
		"densities_by_l_3": {label, `</text>\a`, "(missing)"},
	} {
		for _, phrase := range phrases {
			if !strings.Contains(texts[name], phrase) {
				t.Errorf("%s does not show %q", name, phrase)
			}
		}
	}
}

func TestFiguresOutliveTheirDataset(t *testing.T) {
	l := newLab(t, labelledClouds(4, 10, 1))
	result := run[*BarycenterResult](l, barycenterJob, "d0", `{}`)
	if text := drawAll(t, l.figures(result, "d0"))["barycenter"]; !strings.Contains(text, "inputs") || !strings.Contains(text, "Euclidean mean") {
		t.Errorf("the inputs or their mean are missing from %q", text)
	}
	delete(l.datasets, "d0")
	if text := drawAll(t, l.figures(result, "d0"))["barycenter"]; strings.Contains(text, "inputs") || !strings.Contains(text, "barycenter") {
		t.Errorf("without the dataset, the figure says %q", text)
	}
}

func TestManyMeasuresAreThinnedOpenly(t *testing.T) {
	texts := drawAll(t, newLab(t, labelledClouds(100_000, 3, 1)).datasetFigures("d0"))
	if want := "Showing 120 of 100,000 measures."; !strings.Contains(texts["densities"], want) {
		t.Errorf("the figure does not say %q", want)
	}
}

func TestPaintedDensityMatchesTheNormalCurve(t *testing.T) {
	l := newLab(t, labelledClouds(1, 200_000, 1))
	line := sheetOf(t, l.datasetFigures("d0")[0]).Panels[0].Layers[0].(figure.Line)
	for j, x := range line.X {
		near(t, fmt.Sprintf("density at %.2f", x), line.Y[j], math.Exp(-x*x/2)/math.Sqrt(2*math.Pi), 0.01)
	}
}

func TestUnequalBinsAreDrawnAsDensities(t *testing.T) {
	// Mass in proportion to width is a level density.
	data := histograms([][]float64{{0.5, 3, 7.5}}, []float64{1, 4, 5})
	data.Edges = []float64{0, 1, 5, 10}
	line := sheetOf(t, newLab(t, data).datasetFigures("d0")[0]).Panels[0].Layers[0].(figure.Line)
	near(t, "least density", floats.Min(line.Y), 0.1, 1e-9)
	near(t, "greatest density", floats.Max(line.Y), 0.1, 1e-9)
}

func TestPicturesAreUprightAndKeepTheirShape(t *testing.T) {
	// Two rows of four pixels, of which the top right one is lit.
	data := histograms(unitAxes(2, 4), []float64{0, 0, 0, 1, 0, 0, 0, 0})
	data.Image = true
	sheet := sheetOf(t, newLab(t, data).datasetFigures("d0")[0])
	panel := sheet.Panels[0]
	if lit := panel.Layers[0].(figure.Heat).Value(3, 0); lit != 1 || !panel.Y.Reversed || panel.X.Reversed || sheet.Aspect != 0.5 {
		t.Errorf("the top right pixel is %g, the axes are %+v and %+v, and the aspect is %g", lit, panel.X, panel.Y, sheet.Aspect)
	}
}

func TestDistancesAreOrderedBySimilarity(t *testing.T) {
	l := newLab(t, samples(1, []float64{20}, []float64{0}, []float64{11}, []float64{1}, []float64{22}, []float64{10}, []float64{2.5}))
	names := sheetOf(t, l.figures(run[*DistancesResult](l, distancesJob, "d0", `{}`), "d0")[0]).Panels[0].X.Names
	if got := strings.Join(names, " "); got != "m1 m3 m6 m5 m2 m0 m4" && got != "m4 m0 m2 m5 m6 m3 m1" {
		t.Errorf("the order is %s, and not that of the points", got)
	}
}

func BenchmarkFigures(b *testing.B) {
	l := newLab(b, labelledClouds(1060, 100, 1), labelledClouds(10, 100_000, 2), labelledClouds(100_000, 10, 1))
	for name, f := range map[string]figure.Figure{
		"1060 curves":     l.datasetFigures("d0")[0],
		"million points":  l.datasetFigures("d1")[0],
		"100000 measures": l.figures(run[*BarycenterResult](l, barycenterJob, "d2", `{}`), "d2")[0],
		"1060 distances":  l.figures(run[*DistancesResult](l, distancesJob, "d0", `{}`), "d0")[0],
	} {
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
