package analysis

import (
	"fmt"
	"slices"

	"github.com/danielgtaylor/huma/v2"
	"github.com/goccy/go-json"

	"github.com/wasserstat/wasserstat/internal/table"
)

// GPCAResult is a fitted model, which project jobs can apply to new data.
type GPCAResult struct {
	Report[GPCAParams]
	Space
	Roster
	Barycenter      Measure     `json:"barycenter" doc:"What the components move: quantiles in 1-D, points above. For euclidean, the mean of the histograms."`
	TotalVariance   float64     `json:"total_variance" doc:"The mean squared distance of the measures from the barycenter."`
	TangentVariance *float64    `json:"tangent_variance,omitempty" doc:"Above 1-D, the part of total_variance that the tangent space holds."`
	Components      []Component `json:"components"`
	Scores          [][]float64 `json:"scores" doc:"One row a measure, one column a component."`
	Residuals       []float64   `json:"residuals" doc:"Each measure's squared distance from its reconstruction."`
	Invalid         *int        `json:"invalid_reconstructions,omitempty" doc:"How many reconstructions are no distribution: for log in 1-D, out of order or outside the domain; for euclidean, negative somewhere."`
	BinSizes        []float64   `json:"bin_sizes,omitempty" doc:"For euclidean on unequal bins, each bin's size over the mean size. Squared differences of mass are divided by it."`
	Reduced         int         `json:"reduced,omitempty" doc:"How many measures were reduced to max_points. Their distances are those of the reduced measures."`
}

// Component is one direction of variation.
type Component struct {
	Direction          Direction `json:"direction"`
	Range              []float64 `json:"range" doc:"[lo, hi], which holds every score."`
	Residual           float64   `json:"residual" doc:"The mean squared distance left by this component and those before it."`
	Explained          float64   `json:"explained" doc:"The share of total_variance that this component adds to those before it."`
	Cumulative         float64   `json:"cumulative_explained" doc:"1 − residual / total_variance."`
	ExplainedInterval  []float64 `json:"explained_interval,omitempty" doc:"With bootstrap, an interval for explained."`
	CumulativeInterval []float64 `json:"cumulative_explained_interval,omitempty" doc:"With bootstrap, an interval for cumulative_explained."`
	TangentExplained   *float64  `json:"tangent_explained,omitempty" doc:"Above 1-D, the share of tangent_variance along this direction."`
	GeodesicRatio      *float64  `json:"geodesic_ratio,omitempty" doc:"Above 1-D, the squared distance between the ends of range over the squared length of the path between them: 1 for a geodesic."`
	Modes              []Mode    `json:"modes" doc:"The barycenter moved along this component alone, by increasing t."`
}

// Mode is the measure with score T on one component.
type Mode struct {
	T            float64 `json:"t"`
	Measure      Measure `json:"measure"`
	NegativeMass float64 `json:"negative_mass,omitempty" doc:"For euclidean, the negative mass that was cut off to make a measure."`
}

// Direction is what a unit score adds to the barycenter: a number for each of
// its quantiles or weights, or a vector for each of its points.
type Direction struct {
	Width  int // 1 for numbers
	Values []float64
}

// MarshalJSON writes a list of numbers or of vectors.
func (d Direction) MarshalJSON() ([]byte, error) {
	if d.Width == 1 {
		return json.Marshal(d.Values)
	}
	return json.Marshal(rows(d.Values, d.Width))
}

// UnmarshalJSON reads what MarshalJSON writes.
func (d *Direction) UnmarshalJSON(text []byte) error {
	var vectors [][]float64
	if json.Unmarshal(text, &vectors) == nil && len(vectors) > 0 {
		*d = Direction{len(vectors[0]), slices.Concat(vectors...)}
		return nil
	}
	*d = Direction{Width: 1}
	return json.Unmarshal(text, &d.Values)
}

// Schema describes both forms.
func (Direction) Schema(huma.Registry) *huma.Schema {
	numbers := &huma.Schema{Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeNumber}}
	return &huma.Schema{
		Description: "What a unit score adds to the barycenter: a number for each quantile (in 1-D) or weight (for euclidean), else a vector for each point.",
		AnyOf:       []*huma.Schema{numbers, {Type: huma.TypeArray, Items: numbers}},
	}
}

// Tables returns the scores, the components, their directions and modes, and the barycenter.
func (r *GPCAResult) Tables() []table.Table {
	var modes []Measure
	var components, times []float64
	for k, c := range r.Components {
		for _, mode := range c.Modes {
			modes, components, times = append(modes, mode.Measure), append(components, float64(k+1)), append(times, mode.T)
		}
	}
	scores := r.table("scores", append(scoreColumns(r.Scores), table.Numbers("residual", r.Residuals))...)
	return slices.Concat(
		[]table.Table{scores, r.componentTable(), r.directionTable()},
		r.measureTables("modes", modes, table.Numbers("component", components), table.Numbers("t", times)),
		r.measureTables("barycenter", []Measure{r.Barycenter}))
}

func scoreColumns(scores [][]float64) []table.Column {
	columns := make([]table.Column, len(scores[0]))
	for k := range columns {
		columns[k] = table.Numbers(fmt.Sprintf("score%d", k+1), strided(table.Matrix("", scores).Numbers, k, len(columns)))
	}
	return columns
}

// strided returns column k of flat rows of the given width.
func strided(flat []float64, k, width int) []float64 {
	column := make([]float64, len(flat)/width)
	for i := range column {
		column[i] = flat[i*width+k]
	}
	return column
}

func (r *GPCAResult) componentTable() table.Table {
	t := table.Table{Name: "components"}
	for k, c := range r.Components {
		next := 0
		cell := func(name string, value float64) {
			if k == 0 {
				t.Columns = append(t.Columns, table.Column{Name: name})
			}
			t.Columns[next].Numbers = append(t.Columns[next].Numbers, value)
			next++
		}
		cell("component", float64(k+1))
		cell("explained", c.Explained)
		cell("cumulative_explained", c.Cumulative)
		cell("residual", c.Residual)
		cell("range_lo", c.Range[0])
		cell("range_hi", c.Range[1])
		if c.ExplainedInterval != nil {
			cell("explained_lo", c.ExplainedInterval[0])
			cell("explained_hi", c.ExplainedInterval[1])
			cell("cumulative_explained_lo", c.CumulativeInterval[0])
			cell("cumulative_explained_hi", c.CumulativeInterval[1])
		}
		if c.GeodesicRatio != nil {
			cell("tangent_explained", *c.TangentExplained)
			cell("geodesic_ratio", *c.GeodesicRatio)
		}
	}
	return t
}

// directionTable has a row for each quantile, point or node of the barycenter.
func (r *GPCAResult) directionTable() table.Table {
	columns := r.pointColumns(&r.Barycenter)
	if len(r.Columns) == 1 && r.Params.Method != gpcaEuclidean {
		columns = r.quantileColumns(&r.Barycenter)
	}
	for k, c := range r.Components {
		for axis := range c.Direction.Width {
			name := fmt.Sprintf("direction%d", k+1)
			if c.Direction.Width > 1 {
				name += "_" + r.Columns[axis]
			}
			columns = append(columns, table.Numbers(name, strided(c.Direction.Values, axis, c.Direction.Width)))
		}
	}
	return table.Table{Name: "directions", Columns: columns}
}

// Arrays returns the model and the scores, with each component's modes stacked.
func (r *GPCAResult) Arrays() []table.Array {
	first := r.Components[0].Direction
	directions := table.Array{Name: "directions", Shape: []int{len(r.Components), len(first.Values) / first.Width}}
	if first.Width > 1 {
		directions.Shape = append(directions.Shape, first.Width)
	}
	arrays := append(r.Barycenter.arrays("barycenter"),
		table.Names("ids", r.IDs), table.Matrix("scores", r.Scores), table.Vector("residuals", r.Residuals),
		table.Vector("total_variance", []float64{r.TotalVariance}))
	for _, column := range r.componentTable().Columns[1:] {
		arrays = append(arrays, table.Vector("component_"+column.Name, column.Numbers))
	}
	for k, c := range r.Components {
		directions.Numbers = append(directions.Numbers, c.Direction.Values...)
		arrays = append(arrays, modeArrays(fmt.Sprintf("modes%d", k+1), c.Modes)...)
	}
	return append(arrays, directions)
}

// modeArrays stacks the arrays of modes, which all have the same shapes, along a new first axis.
func modeArrays(prefix string, modes []Mode) []table.Array {
	times := make([]float64, len(modes))
	stacked := modes[0].Measure.arrays(prefix)
	for j := range stacked {
		stacked[j].Shape, stacked[j].Numbers = append([]int{len(modes)}, stacked[j].Shape...), nil
	}
	for i, mode := range modes {
		times[i] = mode.T
		for j, array := range mode.Measure.arrays(prefix) {
			stacked[j].Numbers = append(stacked[j].Numbers, array.Numbers...)
		}
	}
	return append(stacked, table.Vector(prefix+"_t", times))
}
