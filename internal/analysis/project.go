package analysis

import "github.com/wasserstat/wasserstat/internal/table"

var projectJob Definition

// ProjectParams asks for a dataset's scores on a fitted model.
type ProjectParams struct {
	Common
	Model string `json:"model" minLength:"1" maxLength:"100" doc:"The id of a gpca job that succeeded."`
}

// ProjectResult scores measures on a model, and says how well it fits each.
type ProjectResult struct {
	Report[ProjectParams]
	Roster
	Scores      [][]float64 `json:"scores" doc:"One row a measure, one column a component."`
	Residuals   []float64   `json:"residuals" doc:"Each measure's squared distance from its reconstruction."`
	Percentiles []float64   `json:"residual_percentiles" doc:"The percentage of the training residuals that are below each residual."`
	PValues     []float64   `json:"p_values" doc:"(1 + the training residuals at least as large) / (1 + their number). A small value marks an odd measure."`
	Reduced     int         `json:"reduced,omitempty" doc:"How many measures were reduced to the model's max_points."`
}

// Tables returns the scores.
func (r *ProjectResult) Tables() []table.Table {
	return []table.Table{r.table("scores", append(scoreColumns(r.Scores), table.Numbers("residual", r.Residuals),
		table.Numbers("residual_percentile", r.Percentiles), table.Numbers("p_value", r.PValues))...)}
}

// Arrays returns the same as arrays.
func (r *ProjectResult) Arrays() []table.Array {
	return []table.Array{
		table.Names("ids", r.IDs), table.Matrix("scores", r.Scores), table.Vector("residuals", r.Residuals),
		table.Vector("residual_percentiles", r.Percentiles), table.Vector("p_values", r.PValues),
	}
}
