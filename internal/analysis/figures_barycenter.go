package analysis

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wasserstat/wasserstat/internal/figure"
	"github.com/wasserstat/wasserstat/internal/otcore"
)

var (
	estimateStyle  = figure.Style{Color: figure.Category(0).Color, Width: 2}
	euclideanStyle = figure.Style{Color: figure.Category(1).Color, Dashed: true}
	referenceStyle = figure.Style{Color: figure.Ink, Width: 1.6, Dashed: true}
	greyColouring  = colouring{style: func(int) figure.Style { return figure.Style{Color: figure.Muted, Width: 0.6}.Faded(0.7) }}
)

// Figures implements Illustrated.
func (r *BarycenterResult) Figures(ctx context.Context, catalog Catalog, datasetID string) ([]figure.Figure, error) {
	amongInputs := func(name, title, caption string, describe func(inputs cohort) figure.Sheet) figure.Figure {
		return figure.Figure{Name: name, Title: title, Caption: caption, Describe: func() (figure.Sheet, error) {
			data, err := figureInput(ctx, catalog, datasetID, r.Params.Select)
			var inputs cohort
			if data != nil {
				inputs, _, err = newCohorts(data, &r.Params)
			}
			if err != nil {
				return figure.Sheet{}, err
			}
			return describe(inputs), nil
		}}
	}
	title := "Barycenter"
	if r.Params.Method == BarycenterEuclidean {
		title = "Euclidean mean"
	}
	const overInputs = "The barycenter over its inputs, and their Euclidean mean, which averages heights instead of positions."
	var figures []figure.Figure
	if len(r.Columns) == 1 {
		figures = append(figures, amongInputs("barycenter", title, overInputs, r.curveSheet),
			amongInputs("quantiles", title+": quantile function", "The value below which each share of the mass lies.", r.quantileSheet))
	} else {
		if len(r.Columns) == 2 {
			figures = append(figures, amongInputs("barycenter", title, "The barycenter beside the Euclidean mean of its inputs.", r.besideMeanSheet))
		} else {
			figures = append(figures, newFigure("barycenter", title, "The barycenter's density over each pair of columns.",
				func() figure.Sheet { return r.pairsSheet(r.Barycenter.sketch()) }))
		}
		if !r.Image {
			figures = append(figures, amongInputs("marginals", title+": marginal densities", overInputs, r.curveSheet))
		}
		if r.Band != nil {
			figures = append(figures, newFigure("standard_error", "Bootstrap standard error",
				"Where the barycenter's density is least certain, from resamples of whole measures.", r.errorSheet))
		}
	}
	figures = append(figures, r.groupFigures()...)
	if r.Selection != nil && r.Selection.Criterion != nil {
		figures = append(figures, newFigure("selection", "Choice of epsilon",
			"The criterion at each candidate is the sum of a bias and a variance term; its least value is chosen.", r.Selection.sheet))
	}
	return figures, nil
}

// portraits returns the estimate, after the Euclidean mean if that is known and is something else.
func (r *BarycenterResult) portraits(inputs cohort) []portrait {
	estimate := portrait{r.Params.sketch(&r.Barycenter), "barycenter", estimateStyle}
	if r.Params.Method == BarycenterEuclidean {
		estimate.name = "Euclidean mean"
	} else if inputs.Dataset != nil {
		return []portrait{{pooledSketch(inputs.Dataset, inputs.weights), "Euclidean mean", euclideanStyle}, estimate}
	}
	return []portrait{estimate}
}

func (r *BarycenterResult) besideMeanSheet(inputs cohort) figure.Sheet {
	portraits := r.portraits(inputs)
	slices.Reverse(portraits)
	return r.gallerySheet(portraits)
}

func (r *BarycenterResult) curveSheet(inputs cohort) figure.Sheet {
	var crowd []portrait
	if inputs.Dataset != nil {
		crowd = inputCurves(inputs.Dataset, greyColouring, r.curveBudget())
		crowd[0].name = "inputs"
	}
	sheet := r.densitySheet(append(crowd, r.portraits(inputs)...))
	remarkShown(&sheet, len(crowd), r.Count*min(1, len(crowd)), "inputs")
	if r.Band != nil && r.Band.Of == bandOfWeights && len(r.Columns) == 1 {
		panel, edges := &sheet.Panels[0], otcore.Edges(r.Barycenter.Axes[0])
		if data := inputs.Dataset; data != nil && slices.EqualFunc(data.Grid.Axes, r.Barycenter.Axes, slices.Equal) {
			edges = data.Edges
		}
		lower, upper := binDensity(edges, r.Band.Lower), binDensity(edges, r.Band.Upper)
		panel.Layers = slices.Insert(panel.Layers, len(crowd), figure.Layer(bandLayer(lower.X, lower.Y, upper.Y, estimateStyle)))
		panel.Y.Max = max(panel.Y.Max, 1.05*floats.Max(upper.Y))
		sheet.Legend.Entries = append(sheet.Legend.Entries, r.bandEntry("pointwise", estimateStyle))
	}
	return sheet
}

const bandOpacity = 0.25

func bandLayer(x, lower, upper []float64, style figure.Style) figure.Band {
	return figure.Band{X: x, Lower: lower, Upper: upper, Style: style.Faded(bandOpacity)}
}

func (r *BarycenterResult) bandEntry(kind string, style figure.Style) figure.Entry {
	return figure.Entry{Label: fmt.Sprintf("%.3g%% %s band", 100*r.Params.Confidence, kind), Style: style.Faded(bandOpacity), Mark: figure.AreaMark}
}

func quantileLine(quantiles []float64, style figure.Style) figure.Line {
	return figure.Line{X: levelColumn(len(quantiles)).Numbers, Y: quantiles, Style: style}
}

// quantileLayers returns a 1-D barycenter's quantile function, over its band if it has one.
func (f *BarycenterFit) quantileLayers(style figure.Style) []figure.Layer {
	line := quantileLine(f.Barycenter.Quantiles, style)
	if f.Band == nil || f.Band.Of != bandOfQuantiles {
		return []figure.Layer{line}
	}
	return []figure.Layer{bandLayer(line.X, f.Band.Lower, f.Band.Upper, style), line}
}

func (r *BarycenterResult) quantileAxes(layers []figure.Layer, legend figure.Legend, bandStyle figure.Style) figure.Sheet {
	if r.Band != nil && r.Band.Of == bandOfQuantiles {
		legend.Entries = append(legend.Entries, r.bandEntry("simultaneous", bandStyle))
	}
	return figure.Sheet{Legend: legend, Panels: []figure.Panel{{
		X: figure.Axis{Label: "probability", Max: 1}, Y: figure.Axis{Label: r.Columns[0]}, Layers: layers,
	}}}
}

func (r *BarycenterResult) quantileSheet(inputs cohort) figure.Sheet {
	var layers []figure.Layer
	var legend figure.Legend
	// A band is too narrow to read among the inputs.
	if inputs.Dataset != nil && r.Band == nil {
		crowd := inputCurves(inputs.Dataset, greyColouring, maxCurves)
		for j, i := range evenly(inputs.Len(), maxCurves) {
			layers = append(layers, quantileLine(inputs.Quantile(i, r.Params.WithinBin).Cells(defaultLevels), crowd[j].style))
		}
		legend.Entries = append(legend.Entries, figure.Entry{Label: "inputs", Style: crowd[0].style})
	}
	shown := len(layers)
	legend.Entries = append(legend.Entries, figure.Entry{Label: r.portraits(cohort{})[0].name, Style: estimateStyle})
	sheet := r.quantileAxes(append(layers, r.quantileLayers(estimateStyle)...), legend, estimateStyle)
	remarkShown(&sheet, shown, r.Count*min(1, shown), "inputs")
	return sheet
}

func (r *BarycenterResult) errorSheet() figure.Sheet {
	sheet := r.gallerySheet([]portrait{
		{sketch: r.Barycenter.sketch(), name: "estimate"},
		{sketch: sketch{grid: otcore.Grid{Axes: r.Barycenter.Axes}, masses: r.Band.StandardError}, name: "standard error"},
	})
	sheet.Scale.Label = "value / peak"
	remark(&sheet, fmt.Sprintf("The largest standard error is %.2g%% of the estimate's peak.",
		100*floats.Max(r.Band.StandardError)/floats.Max(r.Barycenter.Weights)))
	return sheet
}

func (r *BarycenterResult) groupFigures() []figure.Figure {
	if r.Groups == nil {
		return nil
	}
	title := "Barycenters by " + r.Params.GroupBy
	groups := make([]namedMeasure, len(r.Groups))
	for k := range r.Groups {
		groups[k] = namedMeasure{name: countedName(r.Groups[k].Name, r.Groups[k].Count), measure: &r.Groups[k].Barycenter}
	}
	figures := r.familyFigures("groups", title, "The barycenter of each group.", groups, r.Params.sketch)
	if len(r.Columns) > 1 {
		return figures
	}
	return append(figures, newFigure("groups_quantiles", title+": quantile functions", "The quantile function of each group's barycenter.", func() figure.Sheet {
		var layers []figure.Layer
		var legend figure.Legend
		picked := evenly(len(groups), figure.Categories)
		for j, k := range picked {
			layers = append(layers, r.Groups[k].quantileLayers(figure.Category(j))...)
			legend.Entries = append(legend.Entries, figure.Entry{Label: groups[k].name, Style: figure.Category(j)})
		}
		sheet := r.quantileAxes(layers, legend, unlabelledStyle)
		remarkShown(&sheet, len(picked), len(groups), "groups")
		return sheet
	}))
}

func (s *EpsilonSelection) sheet() figure.Sheet {
	panel := figure.Panel{X: figure.Axis{Label: "epsilon (squared data units)", Log: true}, Y: figure.Axis{Label: "estimated squared error", FromZero: true}}
	var legend figure.Legend
	add := func(label string, values []float64, style figure.Style) {
		panel.Layers = append(panel.Layers, figure.Line{X: s.Candidates, Y: values, Style: style})
		legend.Entries = append(legend.Entries, figure.Entry{Label: label, Style: style})
	}
	add("bias term", s.Bias, euclideanStyle)
	add("variance term", s.Variance, figure.Style{Color: figure.Category(2).Color})
	add("criterion", s.Criterion, estimateStyle)
	panel.Layers = append(panel.Layers, figure.Points{
		X: s.Candidates, Y: s.Criterion, Styles: []figure.Style{estimateStyle},
		Names: []figure.Name{{Point: otcore.Nearest(s.Candidates, s.Epsilon), Text: "chosen: " + shortNumber(s.Epsilon)}},
	})
	sheet := figure.Sheet{Panels: []figure.Panel{panel}, Legend: legend}
	if s.Boundary != "" {
		remark(&sheet, "The choice is at the "+s.Boundary+" end of the candidates.")
	}
	return sheet
}
