package analysis

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"
	"sync/atomic"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/barycenter"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/table"
)

var alignJob = define("align", "A new dataset in which each measure has moved onto the barycenter, or a reference, along its optimal map.", planAlign)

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

// alignment is a checked request.
type alignment struct {
	*AlignParams
	data      *dataset.Dataset // what the maps are fitted on
	reference *dataset.Dataset // one measure, selected in the same way; nil for the barycenter
	// source holds the same measures as data. Samples have all their points and
	// columns, of which the listed ones move.
	source  *dataset.Dataset
	columns []int
}

func planAlign(ctx context.Context, in *input, p *AlignParams) (work task[AlignResult], err error) {
	data := in.data
	p.Amount = cmp.Or(p.Amount, new(1.0))
	a := &alignment{AlignParams: p, data: data, source: data}
	if a.reference, err = p.selectReference(ctx, in.whole); err != nil {
		return work, err
	}
	if data.Kind == dataset.Samples {
		if a.source, err = in.whole.Select(ctx, dataset.Selection{IDs: data.IDs(), Columns: in.whole.ColumnNames()}); err != nil {
			return work, err
		}
		if a.columns, err = in.whole.FindColumns("params.select.columns", data.ColumnNames()); err != nil {
			return work, err
		}
	}
	values := a.source.Values()
	work.cost, work.leaner = Cost{Memory: 64 * values, Work: 1e-7 * float64(values)}, "select fewer measures"
	switch {
	case data.Dim() > 1:
		p.MaxPoints = cmp.Or(p.MaxPoints, 2048)
		if p.Reference == "" {
			p.limit(3e-3, barycenter.FreeSupportIterations)
		}
		sizes := Tangent{SupportSize: p.MaxPoints, MaxPoints: p.MaxPoints}
		maps := sizes.mapsCost(data, sizes.atoms(data))
		work.cost = Cost{Memory: 24*values + maps.Memory, Work: 10*work.cost.Work + 5*maps.Work}
		work.leaner += ", or lower max_points"
	case p.MaxPoints != 0:
		return work, invalid.Field("params.max_points", "applies above 1-D only, as every point is used in 1-D; remove it")
	}
	work.run = func(ctx context.Context, progress otcore.Progress) (*AlignResult, otcore.Convergence, error) {
		return a.run(ctx, in, progress)
	}
	return work, nil
}

// selectReference returns the reference with the selected columns and points.
func (p *AlignParams) selectReference(ctx context.Context, whole *dataset.Dataset) (*dataset.Dataset, error) {
	if p.Reference == "" {
		return nil, nil
	}
	if !slices.Contains(whole.IDs(), p.Reference) {
		return nil, invalid.Field("params.reference", "there is no measure %s; the ids are %s", invalid.Quote(p.Reference), invalid.List(whole.IDs()))
	}
	selection := dataset.Selection{IDs: []string{p.Reference}, Columns: p.Select.Columns, Where: dataset.Where{}}
	for name, choice := range p.Select.Where {
		if _, ofMeasures := whole.Label(name); !ofMeasures {
			selection.Where[name] = choice
		}
	}
	return whole.Select(ctx, selection)
}

// mover gives measure i of the source its new points or weights. It returns the
// squares of its distance from the reference and of how far it moved.
type mover func(ctx context.Context, i int, m *dataset.Measure) (distance2, moved2 float64, err error)

func (a *alignment) run(ctx context.Context, in *input, progress otcore.Progress) (*AlignResult, otcore.Convergence, error) {
	n, fit := a.data.Len(), a.fitClouds
	if a.data.Dim() == 1 {
		fit = a.fitLine
	}
	r := &AlignResult{Space: newSpace(a.data), Roster: newRoster(a.data), Distances: make([]float64, n), Moved: make([]float64, n)}
	move, outcome, err := fit(ctx, r, progress.Part(0, 0.6))
	if err != nil {
		return nil, outcome, err
	}
	aligned := *a.source
	aligned.Measures = slices.Clone(aligned.Measures)
	var done atomic.Int64
	err = parallel.For(ctx, n, func(_, i int) error {
		distance2, moved2, err := move(ctx, i, &aligned.Measures[i])
		r.Distances[i], r.Moved[i] = math.Sqrt(distance2), math.Sqrt(moved2)
		progress.Part(0.6, 1).Report(float64(done.Add(1)) / float64(n))
		return err
	})
	if err != nil {
		return nil, outcome, err
	}
	params, err := json.Marshal(a.AlignParams)
	if err != nil {
		return nil, outcome, err
	}
	aligned.Recipe = append(slices.Clip(aligned.Recipe), dataset.Derivation{Type: "align", DatasetID: in.datasets[0], Params: params})
	r.DatasetID, err = in.publish(ctx, &aligned)
	return r, outcome, err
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
