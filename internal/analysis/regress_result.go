package analysis

import (
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/table"
)

// RegressResult is a fitted regression. Its own statistic and p-value test the
// whole model; the statistic is R² before any fit is made a valid measure.
type RegressResult struct {
	Report[RegressParams]
	Space
	Roster
	Geometry
	RSquared         float64 `json:"r_squared" doc:"1 − the mean of residuals / total_variance."`
	AdjustedRSquared float64 `json:"adjusted_r_squared" doc:"The same, allowing for the number of coefficients."`
	PermutationTest
	Terms        []Term        `json:"terms" doc:"One for each predictor."`
	Predictions  []Prediction  `json:"predictions" doc:"One for each entry of params.at."`
	Barycenter   Measure       `json:"barycenter" doc:"What the coefficients move: quantiles in 1-D, points above."`
	Coefficients []Coefficient `json:"coefficients"`
	Residuals    []float64     `json:"residuals" doc:"Each measure's squared distance from its fit."`
}

// Term is what one predictor adds to the others.
type Term struct {
	Predictor       string    `json:"predictor"`
	Range           []float64 `json:"range,omitempty" doc:"If it is numeric, its least and greatest value."`
	Levels          []string  `json:"levels,omitempty" doc:"If it is categorical, its values. Coefficients compare the others with the first."`
	PartialRSquared float64   `json:"partial_r_squared" doc:"The share that it explains of what the other predictors leave."`
	PValue          float64   `json:"p_value" doc:"From permutations of the other predictors' residuals."`
}

// Prediction is the measure that the model gives at one setting of the predictors.
type Prediction struct {
	Name         string  `json:"name" doc:"The setting, as text."`
	At           Setting `json:"at"`
	Measure      Measure `json:"measure"`
	Extrapolated bool    `json:"extrapolated" doc:"A numeric value lies outside the range of the data."`
	Adjustment   float64 `json:"adjustment" doc:"In 1-D, how far the linear fit had to move to become a distribution within the domain."`
}

// Coefficient is the effect of a unit of a numeric predictor, or of one category against the first.
type Coefficient struct {
	Predictor string    `json:"predictor"`
	Level     string    `json:"level,omitempty"`
	Size      float64   `json:"size" doc:"The distance that it moves the barycenter."`
	Direction Direction `json:"direction"`
}

// Tables returns the predictions, the tests, the coefficients and the residuals.
func (r *RegressResult) Tables() []table.Table {
	return append(r.measureTables("predictions", r.predicted(), r.settingColumns()...),
		r.termTable(), r.coefficientTable(), r.table("residuals", table.Numbers("residual", r.Residuals)))
}

// Arrays returns the model, with its predictions stacked.
func (r *RegressResult) Arrays() []table.Array {
	coefficients := table.Array{Name: "coefficients", Shape: []int{len(r.Coefficients), len(r.Barycenter.Weights)}}
	if len(r.Columns) > 1 {
		coefficients.Shape = append(coefficients.Shape, len(r.Columns))
	}
	for _, c := range r.Coefficients {
		coefficients.Numbers = append(coefficients.Numbers, c.Direction.Values...)
	}
	return slices.Concat([]table.Array{
		table.Names("ids", r.IDs), table.Vector("residuals", r.Residuals), table.Vector("r_squared", []float64{r.RSquared}),
		table.Names("predictions_name", fieldOf(r.Predictions, func(p Prediction) string { return p.Name })),
		table.Names("coefficients_name", fieldOf(r.Coefficients, Coefficient.name)), coefficients,
	}, stackedArrays("predictions", r.predicted()), columnArrays("terms", r.termTable()), r.Barycenter.arrays("barycenter"))
}

func (r *RegressResult) predicted() []Measure {
	return fieldOf(r.Predictions, func(p Prediction) Measure { return p.Measure })
}

// settingColumns has a row for each prediction. A predictor that was left at its mean has an empty cell.
func (r *RegressResult) settingColumns() []table.Column {
	columns := []table.Column{rowNumbers("prediction", len(r.Predictions))}
	for _, term := range r.Terms {
		column := table.Column{Name: term.Predictor}
		for _, p := range r.Predictions {
			value := p.At[term.Predictor]
			switch x, ok := value.Number(); {
			case term.Levels != nil:
				column.Text = append(column.Text, value.Text)
			case ok:
				column.Numbers = append(column.Numbers, x)
			default:
				column.Numbers = append(column.Numbers, math.NaN())
			}
		}
		columns = append(columns, column)
	}
	return columns
}

// termTable has a row for the whole model, and then one for each predictor.
func (r *RegressResult) termTable() table.Table {
	terms := append([]Term{{Predictor: "(model)", PartialRSquared: r.Statistic, PValue: r.PValue}}, r.Terms...)
	return table.Table{Name: "terms", Columns: []table.Column{
		table.Text("predictor", fieldOf(terms, func(t Term) string { return t.Predictor })),
		table.Numbers("partial_r_squared", fieldOf(terms, func(t Term) float64 { return t.PartialRSquared })),
		table.Numbers("p_value", fieldOf(terms, func(t Term) float64 { return t.PValue })),
	}}
}

// coefficientTable has a row for each quantile or point of the barycenter.
func (r *RegressResult) coefficientTable() table.Table {
	columns := r.pointColumns(&r.Barycenter)
	if len(r.Columns) == 1 {
		columns = r.quantileColumns(&r.Barycenter)
	}
	for _, c := range r.Coefficients {
		for axis, name := range r.Columns {
			columns = append(columns, table.Numbers(name+" per "+c.name(), strided(c.Direction.Values, axis, len(r.Columns))))
		}
	}
	return table.Table{Name: "coefficients", Columns: columns}
}

func (c Coefficient) name() string {
	if c.Level == "" {
		return c.Predictor
	}
	return c.Predictor + " = " + c.Level
}
