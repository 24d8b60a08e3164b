package analysis

import (
	"context"
	"math"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
	"github.com/wasserstat/wasserstat/internal/otcore/simplex"
	"github.com/wasserstat/wasserstat/internal/table"
)

// TransportPlan is a sparse coupling: entry k moves mass[k] from one point to another.
type TransportPlan struct {
	From       []int32     `json:"from" doc:"The index, from 0, of a point of the first measure; for a histogram, of a bin, last axis fastest."`
	To         []int32     `json:"to" doc:"The same for the second measure."`
	Mass       []float64   `json:"mass" doc:"They sum to 1."`
	FromPoints [][]float64 `json:"from_points" doc:"The coordinates of each entry's origin."`
	ToPoints   [][]float64 `json:"to_points" doc:"The coordinates of each entry's destination."`
}

func planExactDistances(pairs pairing, p *DistancesParams) (task[DistancesResult], error) {
	binned, line := pairs.rows, Line{WithinBin: p.WithinBin}
	if binned.Kind != dataset.Histograms {
		binned = pairs.columns
	}
	if err := line.resolve(binned, true); err != nil {
		return task[DistancesResult]{}, err
	}
	p.WithinBin = line.WithinBin
	if p.Plan && pairs.count() != 1 {
		return task[DistancesResult]{}, invalid.Field("params.plan", "a plan is returned for one pair, and this job has %d; "+
			"name two measures in select.ids or, with against, one in each of select.ids and against_select.ids", pairs.count())
	}
	work := task[DistancesResult]{cost: exactDistancesCost(pairs, p.Plan), leaner: fewerPairs}
	if work.cost.Memory > 2*pairs.memory(1) {
		work.leaner = `use method "sliced", or subsample the measures with a prepare job`
	}
	work.run = func(ctx context.Context, progress otcore.Progress) (*DistancesResult, otcore.Convergence, error) {
		r, squares := pairs.result(), make([]float64, pairs.count())
		var err error
		if p.Plan {
			r.Plan, squares[0], err = transportPlan(ctx, pairs, progress)
		}
		switch {
		case err != nil:
		case pairs.rows.Dim() == 1:
			err = lineDistances(ctx, pairs, p.WithinBin, squares, progress)
		case !p.Plan:
			err = cloudDistances(ctx, pairs, squares, progress)
		}
		r.W2 = pairs.matrix(func(k int) float64 { return math.Sqrt(squares[k]) })
		return r, otcore.Direct, err
	}
	return work, nil
}

func exactDistancesCost(pairs pairing, plan bool) Cost {
	most, total := pairs.points()
	dim := pairs.rows.Dim()
	cost := Cost{Memory: pairs.memory(1), Work: float64(pairs.count()) * exactWork(most, dim)}
	if dim == 1 {
		const bytesPerPiece = 48
		cost.Memory += total * bytesPerPiece
	} else {
		const bytesPerArranged = 16
		cost.Memory += pairs.cloudsMemory(total) + total*bytesPerArranged + int64(min(parallel.Width(), pairs.count()))*simplex.Memory(most, most, dim)
	}
	if plan {
		cost.Memory += total*int64(3+2*dim)*distanceCellBytes + 8*int64(dim*(pairs.rows.Grid.Len()+pairs.columns.Grid.Len()))
	}
	return cost
}

// exactWork estimates the core-seconds of one exact distance between measures of n points.
func exactWork(n, dim int) float64 {
	if dim == 1 {
		return 5e-9 * float64(n)
	}
	return 1e-7 * float64(dim) * math.Pow(float64(n), 1.5)
}

// lineDistances writes each pair's W2² by the quantile formula.
func lineDistances(ctx context.Context, pairs pairing, within dataset.WithinBin, squares []float64, progress otcore.Progress) error {
	var funcs []quantile.Func
	for _, data := range pairs.datasets() {
		funcs = append(funcs, data.Quantiles(within)...)
	}
	prepared := quantile.NewTable(funcs)
	const piecesPerBatch = 1 << 17
	most, _ := pairs.points()
	return pairs.each(ctx, 1+piecesPerBatch/most, progress, func(k, a, b int, _ otcore.Progress) error {
		squares[k] = prepared.Distance2(a, b)
		return nil
	})
}

// cloudDistances writes each pair's W2² by the network simplex.
func cloudDistances(ctx context.Context, pairs pairing, squares []float64, progress otcore.Progress) error {
	clouds := pairs.clouds()
	arranged := make([]simplex.Arranged, len(clouds))
	err := parallel.For(ctx, len(clouds), func(_, i int) error {
		arranged[i] = simplex.Arrange(ctx, clouds[i])
		return nil
	})
	if err != nil {
		return err
	}
	return pairs.each(ctx, 1, progress, func(k, a, b int, progress otcore.Progress) error {
		plan, err := arranged[a].To(ctx, arranged[b], progress)
		if err == nil {
			squares[k] = plan.Cost
		}
		return err
	})
}

// transportPlan returns the optimal plan of the only pair, and its cost.
func transportPlan(ctx context.Context, pairs pairing, progress otcore.Progress) (*TransportPlan, float64, error) {
	first, second := pairs.pair(0)
	a, b := indexedCloud(pairs.measure(first)), indexedCloud(pairs.measure(second))
	plan, err := simplex.Arrange(ctx, a).To(ctx, simplex.Arrange(ctx, b), progress)
	if err != nil {
		return nil, 0, err
	}
	return &TransportPlan{
		From: plan.From, To: plan.To, Mass: plan.Mass,
		FromPoints: rows(plan.At(a, b, 0).Coords, a.Dim),
		ToPoints:   rows(plan.At(a, b, 1).Coords, a.Dim),
	}, plan.Cost, nil
}

// indexedCloud returns measure i with its empty bins too, so that a plan's indices are the user's.
func indexedCloud(data *dataset.Dataset, i int) otcore.Cloud {
	if data.Kind == dataset.Samples {
		return data.Cloud(i)
	}
	return new(gridMeasure(data.Grid, data.Measures[i].Weights, 1)).cloud()
}

func (p *TransportPlan) table(space Space) table.Table {
	columns := []table.Column{table.Numbers("from", planIndices(p.From)), table.Numbers("to", planIndices(p.To)), table.Numbers("mass", p.Mass)}
	for k, name := range space.Columns {
		columns = append(columns, distanceColumn("from_"+name, p.FromPoints, k))
	}
	for k, name := range space.Columns {
		columns = append(columns, distanceColumn("to_"+name, p.ToPoints, k))
	}
	return table.Table{Name: "plan", Columns: columns}
}

func (p *TransportPlan) arrays() []table.Array {
	return []table.Array{
		table.Vector("plan_from", planIndices(p.From)), table.Vector("plan_to", planIndices(p.To)), table.Vector("plan_mass", p.Mass),
		table.Matrix("plan_from_points", p.FromPoints), table.Matrix("plan_to_points", p.ToPoints),
	}
}

func planIndices(indices []int32) []float64 {
	numbers := make([]float64, len(indices))
	for k, index := range indices {
		numbers[k] = float64(index)
	}
	return numbers
}
