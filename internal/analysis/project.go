package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"

	"github.com/goccy/go-json"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/gpca"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
	"github.com/wasserstat/wasserstat/internal/table"
)

var projectJob = define("project", "Scores and residuals of new measures on the components of a finished gpca job.", planProject)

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

func planProject(ctx context.Context, in *input, p *ProjectParams) (work task[ProjectResult], err error) {
	stored, err := in.result(ctx, "params.model", p.Model, gpcaJob.Name())
	if err != nil {
		return work, err
	}
	model := new(GPCAResult)
	if err := json.Unmarshal(stored, model); err != nil {
		return work, fmt.Errorf("decode model %s: %w", p.Model, err)
	}
	data, err := model.matchColumns(ctx, in, &p.Select)
	if err != nil {
		return work, err
	}
	n, width := int64(data.Len()), int64(len(model.Components[0].Direction.Values))
	work.cost, work.leaner = Cost{Memory: 16 * n * width, Work: 1e-8 * float64(n*width+data.Values())}, "select fewer measures"
	if data.Dim() > 1 && model.Params.Method != gpcaEuclidean {
		work.cost = model.Params.mapsCost(data, len(model.Barycenter.Weights))
		work.cost.Work *= float64(1 + len(model.Components))
	}
	work.cost.Memory += 96 * n * int64(len(model.Components)+3)
	work.run = func(ctx context.Context, progress otcore.Progress) (*ProjectResult, otcore.Convergence, error) {
		placed, err := model.project(ctx, data, progress)
		if err != nil {
			return nil, otcore.Convergence{}, err
		}
		r := &ProjectResult{Roster: newRoster(data), Scores: scoreRows(placed, len(model.Components)), Residuals: placed.Residuals}
		if model.Params.Method != gpcaEuclidean {
			r.Reduced = countReduced(data, model.Params.MaxPoints)
		}
		r.rank(model)
		return r, otcore.Direct, nil
	}
	return work, nil
}

// matchColumns returns the selected data with the model's columns, in its order.
// Columns are matched by name, unless the request lists others to stand for them.
// A model that was fitted to some of its dataset's columns picks them again.
func (r *GPCAResult) matchColumns(ctx context.Context, in *input, selection *dataset.Selection) (*dataset.Dataset, error) {
	data, listed := in.data, selection.Columns != nil
	if !listed && r.Params.Select.Columns != nil {
		data = in.whole
	}
	_, missing := data.FindColumns("", r.Columns)
	switch {
	case missing == nil && slices.Equal(in.data.ColumnNames(), r.Columns), missing != nil && listed && data.Dim() == len(r.Columns):
		return in.data, nil
	case missing == nil && (data.Dim() == len(r.Columns) || !listed && r.Params.Select.Columns != nil):
		selection.Columns = r.Columns
		return in.whole.Select(ctx, *selection)
	}
	return nil, invalid.Field("params.model", "the model is %d-D, with columns %s, but the dataset is %d-D, with columns %s; "+
		"list in select.columns one column for each of the model's, or use another model",
		len(r.Columns), invalid.List(r.Columns), data.Dim(), invalid.List(data.ColumnNames()))
}

// project places data on the model as the fit placed its own.
func (r *GPCAResult) project(ctx context.Context, data *dataset.Dataset, progress otcore.Progress) (gpca.Projection, error) {
	p := r.Params
	switch {
	case p.Method == gpcaEuclidean:
		return r.projectDensities(ctx, data)
	case data.Dim() == 1:
		p.WithinBin = cmp.Or(p.WithinBin, dataset.Uniform)
		space := tangent.AtQuantiles(r.Barycenter.Quantiles, p.Domain[0], p.Domain[1])
		e, err := space.EmbedLine(ctx, data.Len(), p.quantiles(data))
		if err != nil {
			return gpca.Projection{}, err
		}
		return p.projectRows(ctx, e, r.model(space.Vector).Directions)
	}
	clouds, err := embeddedClouds(ctx, data, p.MaxPoints, p.Seed)
	if err != nil {
		return gpca.Projection{}, err
	}
	space := tangent.At(r.Barycenter.cloud())
	e, err := space.EmbedClouds(ctx, clouds, nil, progress.Part(0, 0.4))
	if err != nil {
		return gpca.Projection{}, err
	}
	if p.Method == gpcaLog {
		return gpca.ProjectLogMaps(ctx, e, r.model(space.Vector).Directions, progress.Part(0.4, 1))
	}
	return gpca.ProjectNestedMaps(ctx, e, r.model(space.Vector), progress.Part(0.4, 1))
}

// model returns the components as vectors, without the last ones if they have no variance.
func (r *GPCAResult) model(vector func(direction []float64) []float64) gpca.Model {
	components := r.Components
	for len(components) > 0 && slices.Equal(components[len(components)-1].Range, []float64{0, 0}) {
		components = components[:len(components)-1]
	}
	m := gpca.Model{Directions: tangent.Matrix{Width: len(r.Components[0].Direction.Values)}}
	for _, c := range components {
		m.Directions.Data = append(m.Directions.Data, vector(c.Direction.Values)...)
		m.Ranges = append(m.Ranges, gpca.Range{Lo: c.Range[0], Hi: c.Range[1]})
	}
	return m
}

// rank places each residual among the model's own. Those equal but for rounding tie.
func (r *ProjectResult) rank(model *GPCAResult) {
	training := quantile.Sorted(model.Residuals)
	n := float64(len(training))
	for _, residual := range r.Residuals {
		below := float64(sort.SearchFloat64s(training, residual-1e-9*residual-1e-12*model.TotalVariance))
		r.Percentiles, r.PValues = append(r.Percentiles, 100*below/n), append(r.PValues, (1+n-below)/(1+n))
	}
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
