package analysis

import (
	"context"
	"errors"
	"slices"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/figure"
)

// Figures implements Illustrated.
func (r *AlignResult) Figures(ctx context.Context, catalog Catalog, datasetID string) ([]figure.Figure, error) {
	before, err1 := figureInput(ctx, catalog, datasetID, r.Params.Select)
	after, err2 := figureInput(ctx, catalog, r.DatasetID, dataset.Selection{Columns: r.Columns})
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	moves := newFigure("moves", "How far each measure moved", "The root mean square distance that its mass moved, in the data's units.",
		func() figure.Sheet { return r.rankedSheet("distance moved", r.Moved) })
	if before == nil || after == nil {
		return []figure.Figure{moves}, nil
	}
	titles := [2]string{"before", "after"}
	curves := func() figure.Sheet {
		c := curveColourings(before)[0]
		reference := portrait{r.Reference.sketch(before.Kind == dataset.Histograms), "reference", referenceStyle}
		limit := r.curveBudget() / 2
		sheet := r.pairedSheet(titles, [2][]portrait{append(inputCurves(before, c, limit), reference), append(inputCurves(after, c, limit), reference)})
		c.explain(&sheet, figure.LineMark)
		sheet.Legend.Entries = append(sheet.Legend.Entries, figure.Entry{Label: reference.name, Style: reference.style})
		remarkShown(&sheet, limit, before.Len(), "measures")
		return sheet
	}
	maps := func() figure.Sheet {
		const length = 5
		sheet := r.stripSheet(titles[:], inputMaps(before, length), inputMaps(after, length))
		remarkShown(&sheet, length, before.Len(), "measures")
		return sheet
	}
	return append(r.bothViews("alignment", "Alignment", "The measures before and after they were moved toward the reference.", curves, maps), moves), nil
}

// rankedSheet draws a bar for each measure, the tallest first.
func (r Roster) rankedSheet(label string, values []float64) figure.Sheet {
	const maxBars = 50
	order := sortedBy(evenly(len(values), len(values)), func(i int) float64 { return -values[i] })
	order = slices.Clip(order[:min(len(order), maxBars)])
	sheet := figure.Sheet{Aspect: 0.45, Panels: []figure.Panel{{
		X: figure.Axis{Names: elementsAt(r.IDs, order)}, Y: figure.Axis{Label: label, FromZero: true},
		Layers: []figure.Layer{figure.Bars{Heights: elementsAt(values, order), Style: figure.Category(0)}},
	}}}
	remarkShown(&sheet, len(order), len(values), "measures, the largest first")
	return sheet
}
