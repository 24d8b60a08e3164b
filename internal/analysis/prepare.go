package analysis

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/table"
)

var prepareJob = define("prepare", "Make a new dataset by compensating, transforming, gating and subsampling.", planPrepare)

// PrepareParams are the parameters of a prepare job.
type PrepareParams struct {
	Common
	Steps     []PrepareStep `json:"steps" required:"false" maxItems:"100" doc:"Applied in order; each sees the columns and units that the last one left."`
	DropEmpty bool          `json:"drop_empty,omitempty" doc:"Leave out a measure that a gate empties, instead of failing."`
}

// PrepareResult names the new dataset, and says what each step did.
type PrepareResult struct {
	Report[PrepareParams]
	DatasetID string          `json:"dataset_id" doc:"The new dataset."`
	Dataset   dataset.Summary `json:"dataset" doc:"Its description."`
	Roster
	Totals []float64        `json:"totals" doc:"Each measure's points, or the sum of its weights as uploaded, before the first step."`
	Steps  []PrepareOutcome `json:"steps"`
}

// PrepareOutcome is what one step did.
type PrepareOutcome struct {
	Type   string    `json:"type"`
	Totals []float64 `json:"totals,omitempty" doc:"After a gate or subsampling, what is left of each measure, in the order of ids."`
	Center []float64 `json:"center,omitempty" doc:"What pooled standardisation subtracted from each column."`
	Scale  []float64 `json:"scale,omitempty" doc:"What it then divided by."`
}

// Tables returns how much of each measure each gate kept.
func (r *PrepareResult) Tables() []table.Table {
	columns, last := []table.Column{table.Numbers("before", r.Totals)}, r.Totals
	for i, step := range r.Steps {
		if step.Totals != nil {
			columns, last = append(columns, table.Numbers(fmt.Sprintf("after_%d_%s", i, step.Type), step.Totals)), step.Totals
		}
	}
	shares := make([]float64, len(last))
	for i := range shares {
		shares[i] = last[i] / r.Totals[i]
	}
	return []table.Table{r.table("counts", append(columns, table.Numbers("share_kept", shares))...)}
}

// Arrays returns the columns of the table.
func (r *PrepareResult) Arrays() []table.Array {
	arrays := []table.Array{table.Names("ids", r.IDs)}
	for _, column := range r.Tables()[0].Columns {
		if column.Numbers != nil {
			arrays = append(arrays, table.Vector(column.Name, column.Numbers))
		}
	}
	return arrays
}

func planPrepare(_ context.Context, in *input, p *PrepareParams) (task[PrepareResult], error) {
	if p.Tolerance != 0 || p.MaxIterations != 0 {
		return task[PrepareResult]{}, invalid.Field("params", "prepare has no solver, so tolerance and max_iterations do not apply; remove them")
	}
	if len(p.Steps) == 0 && p.Select.IDs == nil && p.Select.Where == nil && p.Select.Columns == nil {
		return task[PrepareResult]{}, invalid.Field("params.steps", `there is nothing to do; give steps, such as [{"type": "asinh", "cofactor": 150}], or select`)
	}
	// Unlike an analysis, a recipe keeps the instrument's clock: it may gate on it.
	outline, selection := *in.data, p.Select
	if selection.Columns == nil {
		outline.Columns, selection.Columns = in.whole.Columns, in.whole.ColumnNames()
	}
	values := in.data.Values() / int64(in.data.Dim()) * int64(outline.Dim())
	p.Steps = append([]PrepareStep{}, p.Steps...)
	operations, err := planPrepareSteps(&outline, p)
	if err != nil {
		return task[PrepareResult]{}, err
	}
	run := func(ctx context.Context, progress otcore.Progress) (*PrepareResult, otcore.Convergence, error) {
		source, err := in.whole.Select(ctx, selection)
		if err != nil {
			return nil, otcore.Convergence{}, err
		}
		result, data, err := runPrepare(ctx, source, p, operations, progress)
		if err != nil {
			return nil, otcore.Convergence{}, err
		}
		params, err := json.Marshal(p)
		if err != nil {
			return nil, otcore.Convergence{}, err
		}
		data.Recipe = append(slices.Clone(source.Recipe), dataset.Derivation{Type: "prepare", DatasetID: in.datasets[0], Params: params})
		if result.DatasetID, err = in.publish(ctx, data); err != nil {
			return nil, otcore.Convergence{}, err
		}
		result.Dataset = data.Summary()
		return result, otcore.Convergence{Converged: true}, nil
	}
	// At its peak a step holds its input and its output, and 1-D samples are sorted besides.
	cost := Cost{Memory: 3 * 8 * values, Work: 1e-8 * float64(values) * float64(len(p.Steps)+1)}
	return task[PrepareResult]{cost: cost, leaner: "select fewer measures or columns", run: run}, nil
}

func runPrepare(ctx context.Context, source *dataset.Dataset, p *PrepareParams, operations []prepareOperation,
	progress otcore.Progress,
) (*PrepareResult, *dataset.Dataset, error) {
	work := &preparation{data: new(*source), owned: make([]bool, source.Len())}
	work.data.Measures = slices.Clone(source.Measures)
	result := &PrepareResult{Roster: newRoster(source), Totals: work.totals(), Steps: make([]PrepareOutcome, len(operations))}
	var rows []int
	for i := range work.data.Measures {
		rows = append(rows, i)
	}
	for s, operation := range operations {
		result.Steps[s].Type = p.Steps[s].Type
		if err := operation(ctx, work, &result.Steps[s]); err != nil {
			return nil, nil, err
		}
		var emptied []string
		rows = slices.DeleteFunc(rows, func(i int) bool {
			m := &work.data.Measures[i]
			if m.Total == 0 {
				emptied = append(emptied, m.ID)
			}
			return m.Total == 0
		})
		switch {
		case len(rows) == 0:
			return nil, nil, invalid.Field(prepareField(s, ""), "leaves no point in any measure; its bounds are in the units that the steps before it give")
		case emptied != nil && !p.DropEmpty:
			return nil, nil, invalid.Field(prepareField(s, ""), "leaves no point in %s; widen it, or set drop_empty to leave such measures out", invalid.List(emptied))
		}
		progress.Report(float64(s+1) / float64(len(operations)))
	}
	return result, work.data.WithMeasures(rows), nil
}

// preparation is a dataset part of the way through a recipe. An emptied measure has a Total of 0.
type preparation struct {
	data  *dataset.Dataset
	owned []bool // the measure's coordinates are a copy, and can be written to
}

func (w *preparation) totals() []float64 {
	totals := make([]float64, w.data.Len())
	for i := range totals {
		totals[i] = w.data.Measures[i].Total
	}
	return totals
}
