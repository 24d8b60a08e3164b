package analysis

import (
	"context"
	"fmt"

	"github.com/wasserstat/wasserstat/internal/figure"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
)

// Figures implements Illustrated.
func (r *GeodesicResult) Figures(context.Context, Catalog, string) ([]figure.Figure, error) {
	titles := [2]string{"geodesic", "mixture"}
	mixtureOnly := r.Params.Method == "euclidean"
	curves := func() figure.Sheet {
		sides := r.sides(maxFanCurves)
		var sheet figure.Sheet
		if mixtureOnly {
			sheet = r.densitySheet(sides[1])
		} else {
			sheet = r.pairedSheet(titles, sides)
		}
		sheet.Legend = legendOf("", sides[0])
		remarkShown(&sheet, len(sides[0]), len(r.Steps), "times")
		return sheet
	}
	maps := func() figure.Sheet {
		sides := r.sides(maxStripLength)
		length := len(sides[0])
		var sheet figure.Sheet
		if mixtureOnly {
			sheet = r.mapSheet(sides[1], length)
		} else {
			sheet = r.stripSheet(titles[:], sides[0], sides[1])
			for k := range length {
				sheet.Panels[length+k].Title = ""
			}
		}
		remarkShown(&sheet, length, len(r.Steps), "times")
		return sheet
	}
	return r.bothViews("geodesic", fmt.Sprintf("From “%s” to “%s”", r.Params.From, r.Params.To),
		"Along the geodesic, mass moves; in the mixture, it fades from one place and appears at the other.", curves, maps), nil
}

// sides returns the path and the mixture at no more than limit times, in order.
func (r *GeodesicResult) sides(limit int) (sides [2][]portrait) {
	order := quantile.Order(r.Params.Times)
	for _, j := range evenly(len(order), limit) {
		step := &r.Steps[order[j]]
		name, style := fmt.Sprintf("t = %.3g", step.T), progressStyle(step.T)
		sides[0] = append(sides[0], portrait{step.Measure.sketch(), name, style})
		sides[1] = append(sides[1], portrait{step.Mixture.sketch(), name, style})
	}
	// Mixing the two ends' estimates, each with its own bandwidth, keeps them as sharp as they are alone.
	if first, last := &r.Steps[order[0]], &r.Steps[order[len(order)-1]]; first.T == 0 && last.T == 1 && first.Mixture.Axes == nil {
		ends := []sketch{first.Mixture.sketch(), last.Mixture.sketch()}
		for k, j := range evenly(len(order), limit) {
			t := r.Steps[order[j]].T
			sides[1][k].sketch = sketch{parts: ends, shares: []float64{1 - t, t}}
		}
	}
	return sides
}
