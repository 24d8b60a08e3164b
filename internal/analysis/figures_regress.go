package analysis

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/wasserstat/wasserstat/internal/figure"
)

// Figures implements Illustrated.
func (r *RegressResult) Figures(context.Context, Catalog, string) ([]figure.Figure, error) {
	var figures []figure.Figure
	for k, family := range r.predictionFamilies() {
		name := "predictions"
		if k > 0 {
			name += strconv.Itoa(k + 1)
		}
		figures = append(figures, r.familyFigures(name, fmt.Sprintf("Predicted distributions (R² = %.2f)", r.RSquared),
			"The distribution that the model predicts at each setting; predictors that are not named stay at their means.", family, r.Params.sketch)...)
	}
	if len(r.Columns) == 1 {
		figures = append(figures, newFigure("coefficients", "Coefficients",
			"How far each quantile moves for a unit of a numeric predictor, or from a categorical one's first value.", r.coefficientSheet))
	}
	return append(figures,
		newFigure("residuals", "Fit to the model", "The measures that the model fits worst.",
			func() figure.Sheet { return r.rankedSheet("squared distance from its fit", r.Residuals) }),
		newFigure("permutations", "Permutation test", permutationCaption,
			func() figure.Sheet { return permutationSheet(r.panel("all predictors")) })), nil
}

// predictionFamilies groups the predictions by the predictors that they set.
// Those along one numeric predictor are coloured in order.
func (r *RegressResult) predictionFamilies() [][]namedMeasure {
	const most = 8
	var families [][]namedMeasure
	var keys [][]string
	for i := range r.Predictions {
		p := &r.Predictions[i]
		key := slices.Sorted(maps.Keys(p.At))
		k := slices.IndexFunc(keys, func(other []string) bool { return slices.Equal(other, key) })
		if k < 0 && len(keys) == most {
			continue
		} else if k < 0 {
			k, keys, families = len(keys), append(keys, key), append(families, nil)
		}
		member := namedMeasure{name: p.Name, measure: &p.Measure}
		if len(key) == 1 && p.At[key[0]].IsNumber {
			member.name, member.style = key[0]+" = "+shortNumber(numberOf(p.At[key[0]])), progressStyle(r.rankAlong(key[0], p))
			member.style.Dashed = p.Extrapolated
		}
		if p.Extrapolated {
			member.name += " (extrapolated)"
		}
		families[k] = append(families[k], member)
	}
	return families
}

func numberOf(value LabelValue) float64 {
	x, _ := value.Number()
	return x
}

// rankAlong returns the share of the other predictions along a predictor that lie below p.
func (r *RegressResult) rankAlong(predictor string, p *Prediction) float64 {
	below, all, own := 0, 0, numberOf(p.At[predictor])
	for i := range r.Predictions {
		if value, set := r.Predictions[i].At[predictor]; set && len(r.Predictions[i].At) == 1 {
			all++
			if numberOf(value) < own {
				below++
			}
		}
	}
	return float64(below) / float64(max(1, all-1))
}

func (r *RegressResult) coefficientSheet() figure.Sheet {
	sheet := figure.Sheet{Columns: 3}
	for _, c := range r.Coefficients[:min(len(r.Coefficients), maxMarginals)] {
		title := "per unit of " + c.Predictor
		if c.Level != "" {
			title = c.Predictor + " = " + c.Level
		}
		sheet.Panels = append(sheet.Panels, figure.Panel{
			Title: title, X: figure.Axis{Label: "probability", Max: 1}, Y: figure.Axis{Label: "change in " + r.Columns[0]},
			Layers: []figure.Layer{
				figure.Line{X: []float64{0, 1}, Y: []float64{0, 0}, Style: greyColouring.style(0)},
				quantileLine(c.Direction.Values, figure.Category(0)),
			},
		})
	}
	remarkShown(&sheet, len(sheet.Panels), len(r.Coefficients), "coefficients")
	return sheet
}
