package analysis

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/figure"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
)

// DatasetFigures describes the figures of a dataset.
func DatasetFigures(ctx context.Context, whole *dataset.Dataset) ([]figure.Figure, error) {
	data, err := whole.Select(ctx, dataset.Selection{})
	if err != nil {
		return nil, err
	}
	space, colourings := newSpace(data), curveColourings(data)
	overlay := func(c colouring) figure.Sheet {
		portraits := inputCurves(data, c, space.curveBudget())
		sheet := space.densitySheet(portraits)
		c.explain(&sheet, figure.LineMark)
		remarkShown(&sheet, len(portraits), data.Len(), "measures")
		return sheet
	}
	if data.Dim() == 1 {
		figures := byLabel(colourings, "densities", "Densities", "One curve for each measure.", overlay)
		if data.Len() > 2 {
			figures = append(figures, newFigure("stack", "Measures in order of their means",
				"One row for each measure, coloured by its density.", func() figure.Sheet { return stackSheet(data) }))
		}
		return figures, nil
	}
	figures := []figure.Figure{newFigure("measures", "Measures", "One heat map for each measure, on common axes.", func() figure.Sheet {
		portraits := inputMaps(data, maxMaps)
		sheet := space.gallerySheet(portraits)
		remarkShown(&sheet, len(portraits), data.Len(), "measures")
		return sheet
	})}
	if data.Dim() > 2 {
		figures = append(figures, newFigure("pairs", "All measures pooled", "The mixture of all measures, over each pair of columns.",
			func() figure.Sheet { return space.pairsSheet(pooledSketch(data, nil)) }))
	}
	if !data.Image {
		figures = append(figures, byLabel(colourings, "marginals", "Marginal densities", "One curve for each measure, along each column.", overlay)...)
	}
	return figures, nil
}

// figureInput returns the measures that a job analysed, or nil if their dataset has been deleted.
func figureInput(ctx context.Context, catalog Catalog, datasetID string, selection dataset.Selection) (*dataset.Dataset, error) {
	whole, err := catalog.Dataset(ctx, datasetID)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return whole.Select(ctx, selection)
}

// curveColourings returns a dataset's colourings. A few measures are told apart by their ids.
func curveColourings(data *dataset.Dataset) []colouring {
	roster := newRoster(data)
	colourings := roster.colourings()
	if data.Len() > figure.Categories {
		return colourings
	}
	byID := groupColouring(RosterLabel{Values: roster.IDs})
	if colourings[0].label == "" {
		return []colouring{byID}
	}
	return append([]colouring{byID}, colourings...)
}

// inputCurves returns at most limit of a dataset's measures, fainter the more there are.
func inputCurves(data *dataset.Dataset, c colouring, limit int) []portrait {
	picked := evenly(data.Len(), limit)
	portraits := make([]portrait, len(picked))
	for j, i := range picked {
		portraits[j] = portrait{sketch: inputSketch(data, i), style: c.style(i)}
		if len(picked) > figure.Categories {
			portraits[j].style = portraits[j].style.Faded(4 / math.Sqrt(float64(len(picked)+5)))
			portraits[j].style.Width = 0.7
		}
	}
	return portraits
}

// inputMaps returns at most limit of a dataset's measures, under their ids.
func inputMaps(data *dataset.Dataset, limit int) []portrait {
	var portraits []portrait
	for _, i := range evenly(data.Len(), limit) {
		portraits = append(portraits, portrait{sketch: inputSketch(data, i), name: data.Measures[i].ID})
	}
	return portraits
}

// stackSheet draws 1-D measures as the rows of one heat map.
func stackSheet(data *dataset.Dataset) figure.Sheet {
	const maxRows = 300
	portraits := inputMaps(data, maxRows)
	w := newSpace(data).newWindow(sketchesOf(portraits), 0)
	rows, means := make([][]float64, len(portraits)), make([]float64, len(portraits))
	for j, i := range evenly(data.Len(), maxRows) {
		rows[j], means[j] = w.paint(portraits[j].sketch), data.Quantile(i, dataset.Uniform).Mean()
		floats.Scale(1/floats.Max(rows[j]), rows[j])
	}
	order, names := quantile.Order(means), make([]string, len(rows))
	for j, i := range order {
		names[j] = portraits[i].name
	}
	edges := w.edges[0]
	sheet := figure.Sheet{Aspect: min(0.3+float64(len(rows))/50, 0.95), Scale: new(peakScale), Panels: []figure.Panel{{
		X: figure.Axis{Label: data.Columns[0].Name, Min: edges[0], Max: edges[len(edges)-1]},
		Y: figure.Axis{Names: names, Reversed: true},
		Layers: []figure.Layer{figure.Heat{
			X: edges, Y: otcore.Edges(positions(len(rows))), Scale: peakScale,
			Value: func(i, j int) float64 { return rows[order[j]][i] },
		}},
	}}}
	remarkShown(&sheet, len(rows), data.Len(), "measures")
	return sheet
}

// positions returns 0, 1... n−1.
func positions(n int) []float64 {
	numbers := make([]float64, n)
	for i := range numbers {
		numbers[i] = float64(i)
	}
	return numbers
}
