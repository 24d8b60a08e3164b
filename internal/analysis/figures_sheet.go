package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/gonum/floats"

	"github.com/wasserstat/wasserstat/internal/figure"
)

// What one figure shows at most.
const (
	maxCurves      = 120
	maxBars        = 48
	maxMaps        = 24
	maxMarginals   = 12
	maxPairColumns = 5
)

// portrait is a measure with the name and style that it has in a figure.
type portrait struct {
	sketch
	name  string
	style figure.Style
}

func sketchesOf(portraits []portrait) []sketch {
	sketches := make([]sketch, len(portraits))
	for i := range portraits {
		sketches[i] = portraits[i].sketch
	}
	return sketches
}

// legendOf returns a legend of the portraits that have names.
func legendOf(title string, portraits []portrait) figure.Legend {
	legend := figure.Legend{Title: title}
	for _, p := range portraits {
		if p.name != "" {
			legend.Entries = append(legend.Entries, figure.Entry{Label: p.name, Style: p.style})
		}
	}
	return legend
}

// newFigure returns a figure whose description cannot fail.
func newFigure(name, title, caption string, describe func() figure.Sheet) figure.Figure {
	return figure.Figure{Name: name, Title: title, Caption: caption, Describe: func() (figure.Sheet, error) { return describe(), nil }}
}

// remark adds a sentence to a sheet's small print, once.
func remark(sheet *figure.Sheet, sentence string) {
	if !strings.Contains(sheet.Note, sentence) {
		sheet.Note = strings.TrimSpace(sheet.Note + " " + sentence)
	}
}

// remarkShown says so if a sheet shows only some of the things that it might.
func remarkShown(sheet *figure.Sheet, shown, total int, things string) {
	if shown < total {
		remark(sheet, fmt.Sprintf("Showing %s of %s %s.", humanize.Comma(int64(shown)), humanize.Comma(int64(total)), things))
	}
}

// shortNumber writes three significant digits, or a whole number of up to eight.
func shortNumber(x float64) string {
	text := fmt.Sprintf("%.3g", x)
	if math.Abs(x) >= 100 && math.Abs(x) < 1e8 {
		text = fmt.Sprintf("%.0f", x)
	}
	return strings.ReplaceAll(text, "-", "−")
}

// densitySheet overlays densities, in one panel for each column.
func (s Space) densitySheet(portraits []portrait) figure.Sheet {
	shown := min(len(s.Columns), maxMarginals)
	sheet := figure.Sheet{Columns: 3, Legend: legendOf("", portraits)}
	if shown == 4 {
		sheet.Columns = 2
	}
	for column := range shown {
		s.addDensities(&sheet, "", portraits, s.newWindow(sketchesOf(portraits), column))
	}
	remarkShown(&sheet, shown, len(s.Columns), "columns")
	return sheet
}

// curveBudget returns how many measures densitySheet should be given.
func (s Space) curveBudget() int { return max(maxCurves/len(s.Columns), 20) }

// addDensities adds a panel of overlaid densities to a sheet.
func (s Space) addDensities(sheet *figure.Sheet, title string, portraits []portrait, w window) {
	edges := w.edges[0]
	panel := figure.Panel{
		Title: title,
		X:     figure.Axis{Label: s.Columns[w.columns[0]], Min: edges[0], Max: edges[len(edges)-1]},
		Y:     figure.Axis{Label: "density"},
	}
	var peaks []float64
	var top, estimatePeak float64
	for _, p := range portraits {
		values := w.paint(p.sketch)
		panel.Layers = append(panel.Layers, figure.Line{X: w.Axes[0], Y: values, Style: p.style})
		// Mass piled up against the end of a domain is no guide to a curve's height.
		rim := len(values) / 50
		peaks = append(peaks, floats.Max(values[rim:len(values)-rim]))
		top, panel.Y.Min = max(top, floats.Max(values)), min(panel.Y.Min, 1.05*floats.Min(values))
		if p.style == estimateStyle {
			estimatePeak = floats.Max(values)
		}
	}
	// A few spikes must not flatten the estimate, or all the other curves.
	slices.Sort(peaks)
	if limit := 3 * cmp.Or(estimatePeak, peaks[len(peaks)/2], top); top > limit {
		top = limit
		remark(sheet, "The tallest peaks are cut off.")
	}
	panel.Y.Max = 1.05 * top
	sheet.Panels = append(sheet.Panels, panel)
}

// peakScale colours a density by its share of the greatest in its panel.
var peakScale = figure.Scale{Label: "density / peak", Max: 1}

// mapSheet draws each measure as a heat map over the same two columns, in rows of the given length.
func (s Space) mapSheet(portraits []portrait, perRow int) figure.Sheet {
	sketches := sketchesOf(portraits)
	w := s.newWindow(sketches, s.tellingPair(sketches)...)
	sheet := figure.Sheet{Columns: perRow, Aspect: w.aspect(), Shared: true, Scale: new(peakScale)}
	fields := make([][]float64, len(portraits))
	for i := range fields {
		fields[i] = w.paint(sketches[i])
		if floats.Min(fields[i]) < -floats.Max(fields[i])/100 {
			sheet.Scale.Min, sheet.Scale.Diverging = -1, true
		}
	}
	for i, p := range portraits {
		panel := s.mapPanel(p.name, w, fields[i], *sheet.Scale)
		panel.X.Hidden, panel.Y.Hidden = s.Image && perRow > 3, s.Image && perRow > 3
		sheet.Panels = append(sheet.Panels, panel)
	}
	remarkShown(&sheet, 2, len(s.Columns), "columns")
	return sheet
}

// gallerySheet is a mapSheet with rows of a length that suits the number of measures.
func (s Space) gallerySheet(portraits []portrait) figure.Sheet {
	const longestRow = 6
	rows := math.Round(math.Sqrt(float64(len(portraits)) / 1.7))
	return s.mapSheet(portraits, min(longestRow, int(math.Ceil(float64(len(portraits))/rows))))
}

// mapPanel draws values on a window, relative to the largest.
func (s Space) mapPanel(title string, w window, values []float64, scale figure.Scale) figure.Panel {
	peak, rowLength := floats.Norm(values, math.Inf(1)), len(w.Axes[1])
	var axes [2]figure.Axis
	for k, edges := range w.edges {
		axes[k] = figure.Axis{Label: s.Columns[w.columns[k]], Min: edges[0], Max: edges[len(edges)-1]}
	}
	heat := figure.Heat{X: w.edges[0], Y: w.edges[1], Scale: scale, Value: func(i, j int) float64 { return values[i*rowLength+j] / peak }}
	if w.picture {
		heat.X, heat.Y, heat.Value = heat.Y, heat.X, func(i, j int) float64 { return values[j*rowLength+i] / peak }
		axes[0], axes[1] = axes[1], axes[0]
		axes[1].Reversed = true
	}
	return figure.Panel{Title: title, X: axes[0], Y: axes[1], Layers: []figure.Layer{heat}}
}

// aspect returns the height over the width of a map. A picture keeps its shape,
// and so do columns of like extent; any others are drawn square.
func (w window) aspect() float64 {
	extent := func(edges []float64) float64 { return edges[len(edges)-1] - edges[0] }
	ratio := extent(w.edges[1]) / extent(w.edges[0])
	switch {
	case w.picture:
		return min(max(1/ratio, 0.125), 8)
	case ratio < 0.75 || ratio > 1/0.75:
		return 1
	}
	return ratio
}

// tellingPair returns the two columns along which the measures' medians differ most.
func (s Space) tellingPair(sketches []sketch) []int {
	if len(s.Columns) == 2 {
		return []int{0, 1}
	}
	moves := make([]float64, len(s.Columns))
	for column := range moves {
		lo, hi := math.Inf(1), math.Inf(-1)
		for _, sk := range sketches {
			if sk.cloud.Coords != nil {
				values := probe(sk.cloud, column)
				lo, hi = min(lo, values[len(values)/2]), max(hi, values[len(values)/2])
			}
		}
		moves[column] = max(0, hi-lo)
	}
	first := floats.MaxIdx(moves)
	moves[first] = -1
	second := floats.MaxIdx(moves)
	return []int{min(first, second), max(first, second)}
}

// pairsSheet draws one measure over each pair of its first columns, in a triangle.
func (s Space) pairsSheet(measure sketch) figure.Sheet {
	shown := min(len(s.Columns), maxPairColumns)
	sheet := figure.Sheet{Columns: shown - 1, Aspect: 1, Shared: true, Scale: new(peakScale)}
	for y := 1; y < shown; y++ {
		for x := range shown - 1 {
			var panel figure.Panel
			if x < y {
				w := s.newWindow([]sketch{measure}, x, y)
				panel = s.mapPanel("", w, w.paint(measure), peakScale)
			}
			sheet.Panels = append(sheet.Panels, panel)
		}
	}
	remarkShown(&sheet, shown, len(s.Columns), "columns")
	return sheet
}
