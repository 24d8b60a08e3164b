package analysis

import (
	"context"
	"errors"
	"fmt"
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
		reference := portrait{r.Reference.sketch(), "reference", referenceStyle}
		if before.Kind == dataset.Histograms && before.Dim() == 1 {
			reference.sketch = (&Line{WithinBin: dataset.Uniform}).sketch(&r.Reference)
		}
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

// Figures implements Illustrated.
func (r *PrepareResult) Figures(ctx context.Context, catalog Catalog, _ string) ([]figure.Figure, error) {
	var figures []figure.Figure
	prepared, err := catalog.Dataset(ctx, r.DatasetID)
	if err == nil {
		figures, err = DatasetFigures(ctx, prepared)
	}
	if err != nil && !errors.Is(err, ErrNotFound) {
		return nil, err
	}
	if slices.ContainsFunc(r.Steps, func(step PrepareOutcome) bool { return step.Totals != nil }) {
		figures = append(figures, newFigure("kept", "What is left of each measure", "The share of each measure that is left after each gate or subsampling.", r.keptSheet))
	}
	return figures, nil
}

// keptSheet draws each step's bars over those of the step before, which are never shorter.
func (r *PrepareResult) keptSheet() figure.Sheet {
	picked := evenly(len(r.IDs), maxBars)
	panel := figure.Panel{X: figure.Axis{Names: elementsAt(r.IDs, picked)}, Y: figure.Axis{Label: "% kept", FromZero: true}}
	sheet := figure.Sheet{Aspect: 0.45, Legend: figure.Legend{Title: "after step"}}
	for k, step := range r.Steps {
		if step.Totals == nil {
			continue
		}
		bars := figure.Bars{Style: figure.Category(len(panel.Layers))}
		for _, i := range picked {
			bars.Heights = append(bars.Heights, 100*step.Totals[i]/r.Totals[i])
		}
		panel.Layers = append(panel.Layers, bars)
		sheet.Legend.Entries = append(sheet.Legend.Entries, figure.Entry{Label: fmt.Sprintf("%d, %s", k+1, step.Type), Style: bars.Style, Mark: figure.AreaMark})
	}
	sheet.Panels = []figure.Panel{panel}
	remarkShown(&sheet, len(picked), len(r.IDs), "measures")
	return sheet
}

// rankedSheet draws a bar for each measure, the tallest first.
func (r Roster) rankedSheet(label string, values []float64) figure.Sheet {
	order := sortedBy(evenly(len(values), len(values)), func(i int) float64 { return -values[i] })
	order = order[:min(len(order), maxBars)]
	sheet := figure.Sheet{Aspect: 0.45, Panels: []figure.Panel{{
		X: figure.Axis{Names: elementsAt(r.IDs, order)}, Y: figure.Axis{Label: label, FromZero: true},
		Layers: []figure.Layer{figure.Bars{Heights: elementsAt(values, order), Style: figure.Category(0)}},
	}}}
	remarkShown(&sheet, len(order), len(values), "measures, the largest first")
	return sheet
}
