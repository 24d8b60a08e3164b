package analysis

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/wasserstat/wasserstat/internal/figure"
)

// maxDrawnComponents bounds the components whose modes are drawn.
const maxDrawnComponents = 6

// Figures implements Illustrated.
func (r *GPCAResult) Figures(context.Context, Catalog, string) ([]figure.Figure, error) {
	const caption = "The barycenter moved along a component, from low scores to high."
	drawn := min(len(r.Components), maxDrawnComponents)
	var figures []figure.Figure
	if len(r.Columns) > 1 {
		figures = append(figures, newFigure("modes", "Modes of variation", caption, func() figure.Sheet { return r.stripsSheet(drawn) }))
	}
	for k := 0; k < drawn && !r.Image; k++ {
		figures = append(figures, newFigure(fmt.Sprintf("mode%d", k+1), "Mode of variation along "+r.componentName(k), caption,
			func() figure.Sheet { return r.fanSheet(k) }))
	}
	figures = append(figures, r.scoreFigures(r.Scores, r.Residuals, r.componentName)...)
	return append(figures, newFigure("explained", "Explained variance",
		"The share of the total variance that each component adds, and that all up to it explain.", r.explainedSheet)), nil
}

func (r *GPCAResult) componentName(k int) string {
	return fmt.Sprintf("%s (%.1f%%)", componentName(k), 100*r.Components[k].Explained)
}

func componentName(k int) string { return fmt.Sprintf("component %d", k+1) }

// modePortraits returns at most limit of a component's modes, blue for negative scores and red for positive.
func (r *GPCAResult) modePortraits(k, limit int) []portrait {
	modes := r.Components[k].Modes
	var portraits []portrait
	for _, j := range evenly(len(modes), limit) {
		t := modes[j].T
		p := portrait{r.Params.sketch(&modes[j].Measure), shortNumber(t), referenceStyle}
		if reach := max(t/modes[0].T, t/modes[len(modes)-1].T); t != 0 {
			// The scale's middle is too pale for a line.
			p.style = figure.Style{Color: figure.Scale{Min: -1, Max: 1, Diverging: true}.At(math.Copysign(0.25+0.75*reach, t))}
		}
		portraits = append(portraits, p)
	}
	return portraits
}

func (r *GPCAResult) fanSheet(k int) figure.Sheet {
	portraits := r.modePortraits(k, maxFanCurves)
	sheet := r.densitySheet(portraits)
	sheet.Legend.Title = "score"
	if slices.ContainsFunc(r.Components[k].Modes, func(m Mode) bool { return m.NegativeMass > 0 }) {
		remark(&sheet, "Negative densities were cut off.")
	}
	return sheet
}

func (r *GPCAResult) stripsSheet(drawn int) figure.Sheet {
	length := maxStripLength
	for _, c := range r.Components {
		length = min(length, len(c.Modes))
	}
	titles, strips := make([]string, drawn), make([][]portrait, drawn)
	for k := range drawn {
		titles[k], strips[k] = componentName(k), r.modePortraits(k, length)
	}
	sheet := r.stripSheet(titles, strips...)
	remark(&sheet, "Above each map is its score.")
	remarkShown(&sheet, drawn, len(r.Components), "components")
	return sheet
}

func (r *GPCAResult) explainedSheet() figure.Sheet {
	var own, cumulative []float64
	var names []string
	for k, c := range r.Components {
		own, cumulative, names = append(own, 100*c.Explained), append(cumulative, 100*c.Cumulative), append(names, fmt.Sprint(k+1))
	}
	barStyle, sumStyle, errorStyle := figure.Category(5), figure.Style{Color: figure.Category(0).Color}, figure.Style{Color: figure.Ink, Width: 1}
	places := positions(len(own))
	totals := figure.Points{X: places, Y: cumulative, Styles: []figure.Style{sumStyle}}
	for _, k := range evenly(len(own), 10) {
		totals.Names = append(totals.Names, figure.Name{Point: k, Text: fmt.Sprintf("%.1f%%", cumulative[k])})
	}
	layers := []figure.Layer{figure.Bars{Heights: own, Style: barStyle}, figure.Line{X: places, Y: cumulative, Style: sumStyle}}
	legend := figure.Legend{Entries: []figure.Entry{{Label: "each component", Style: barStyle, Mark: figure.AreaMark}, {Label: "cumulative", Style: sumStyle}}}
	if r.Components[0].ExplainedInterval != nil {
		for k, c := range r.Components {
			layers = append(layers, figure.Line{X: []float64{places[k], places[k]}, Y: floats.ScaleTo(make([]float64, 2), 100, c.ExplainedInterval), Style: errorStyle})
		}
		legend.Entries = append(legend.Entries, figure.Entry{Label: fmt.Sprintf("%.3g%% interval", 100*r.Params.Confidence), Style: errorStyle})
	}
	return figure.Sheet{Legend: legend, Panels: []figure.Panel{{
		X:      figure.Axis{Label: "component", Names: names},
		Y:      figure.Axis{Label: "% of total variance", Min: min(0, floats.Min(own)), Max: 106},
		Layers: append(layers, totals),
	}}}
}

// Figures implements Illustrated.
func (r *ProjectResult) Figures(context.Context, Catalog, string) ([]figure.Figure, error) {
	figures := r.scoreFigures(r.Scores, r.Residuals, componentName)
	if len(r.Scores[0]) == 1 {
		return figures, nil
	}
	return append(figures, newFigure("residuals", "Fit to the model", "Measures that the model reconstructs badly lie high.", func() figure.Sheet {
		return r.scatterSheet(r.colourings()[0], scoreAxis(r.Scores, 0, componentName), residualAxis(r.Residuals))
	})), nil
}

// variable is one number for each measure, with its axis.
type variable struct {
	axis   figure.Axis
	values []float64
}

func scoreAxis(scores [][]float64, k int, name func(int) string) variable {
	return variable{figure.Axis{Label: "score on " + name(k)}, distanceColumn("", scores, k).Numbers}
}

func residualAxis(residuals []float64) variable {
	return variable{figure.Axis{Label: "squared distance from reconstruction"}, residuals}
}

// scoreFigures plots the first two scores or, of a lone component, its scores and the residuals.
func (r Roster) scoreFigures(scores [][]float64, residuals []float64, name func(int) string) []figure.Figure {
	const caption = "One point for each measure; the outermost are named."
	plot := func(c colouring, k int) figure.Sheet {
		if k == len(scores[0]) {
			return r.scatterSheet(c, scoreAxis(scores, 0, name), residualAxis(residuals))
		}
		return r.scatterSheet(c, scoreAxis(scores, 0, name), scoreAxis(scores, k, name))
	}
	colourings := r.colourings()
	figures := byLabel(colourings, "scores", "Scores", caption, func(c colouring) figure.Sheet { return plot(c, 1) })
	for k := 2; k < min(len(scores[0]), maxDrawnComponents); k++ {
		figures = append(figures, byLabel(colourings[:1], fmt.Sprintf("scores%d", k+1), fmt.Sprintf("Scores on components 1 and %d", k+1), caption,
			func(c colouring) figure.Sheet { return plot(c, k) })...)
	}
	return figures
}

// scatterSheet plots one point for each measure.
func (r Roster) scatterSheet(c colouring, x, y variable) figure.Sheet {
	points := figure.Points{X: x.values, Y: y.values, Styles: make([]figure.Style, len(r.IDs))}
	for i := range points.Styles {
		points.Styles[i] = c.style(i)
	}
	for _, i := range outermost(x.values, y.values) {
		points.Names = append(points.Names, figure.Name{Point: i, Text: r.IDs[i]})
	}
	sheet := figure.Sheet{Aspect: 0.7, Panels: []figure.Panel{{X: x.axis, Y: y.axis, Layers: []figure.Layer{points}}}}
	c.explain(&sheet, figure.PointMark)
	return sheet
}

// outermost returns the points worth naming: all of a few, or else the farthest
// from the centre in each of several sectors around it.
func outermost(xs, ys []float64) []int {
	const few, sectors = 30, 16
	if len(xs) <= few {
		return evenly(len(xs), few)
	}
	named := []int{floats.MinIdx(xs), floats.MaxIdx(xs), floats.MinIdx(ys), floats.MaxIdx(ys)}
	width, height := xs[named[1]]-xs[named[0]], ys[named[3]]-ys[named[2]]
	centreX, centreY := stat.Mean(xs, nil), stat.Mean(ys, nil)
	farthest, radii := slices.Repeat(named[:1], sectors), make([]float64, sectors)
	for i := range xs {
		dx, dy := (xs[i]-centreX)*height, (ys[i]-centreY)*width
		sector := int((math.Atan2(dy, dx)+math.Pi)/(2*math.Pi)*sectors) % sectors
		if radius := math.Hypot(dx, dy); radius > radii[sector] {
			farthest[sector], radii[sector] = i, radius
		}
	}
	var distinct []int
	for _, i := range append(named, farthest...) {
		if !slices.Contains(distinct, i) {
			distinct = append(distinct, i)
		}
	}
	return distinct
}
