package analysis

import "github.com/wasserstat/wasserstat/internal/table"

var alignJob Definition

// AlignParams asks for every measure to be moved onto one reference.
type AlignParams struct {
	Common
	Reference string   `json:"reference,omitempty" doc:"The id of the measure to move the others onto; it need not be selected. Default: the barycenter."`
	Amount    *float64 `json:"amount,omitempty" minimum:"0" maximum:"1" doc:"How much of the way to move. Default: 1."`
	MaxPoints int      `json:"max_points,omitempty" minimum:"1" maximum:"100000" doc:"Above 1-D, the most points of a measure that its map is fitted on; the map then moves every point. Default: 2048."`
}

// AlignResult names the aligned dataset, and says how far each measure moved.
type AlignResult struct {
	Report[AlignParams]
	Space
	Roster
	DatasetID string    `json:"dataset_id" doc:"The new dataset."`
	Reference Measure   `json:"reference" doc:"What the measures were moved toward."`
	Distances []float64 `json:"distances" doc:"Each measure's W2 distance from the reference before it moved; above 1-D, as fitted on max_points."`
	Moved     []float64 `json:"moved" doc:"The root mean square distance that each measure's mass moved."`
}

// Tables returns how far each measure moved, and the reference.
func (r *AlignResult) Tables() []table.Table {
	moves := r.table("moves", table.Numbers("distance", r.Distances), table.Numbers("moved", r.Moved))
	return append([]table.Table{moves}, r.measureTables("reference", []Measure{r.Reference})...)
}

// Arrays returns the same as arrays.
func (r *AlignResult) Arrays() []table.Array {
	return append(r.Reference.arrays("reference"),
		table.Names("ids", r.IDs), table.Vector("distances", r.Distances), table.Vector("moved", r.Moved))
}
