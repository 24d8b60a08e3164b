package analysis

import (
	"cmp"
	"context"
	"slices"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/sliced"
	"github.com/wasserstat/wasserstat/internal/table"
)

var distancesJob = define("distances", "Wasserstein distances between all pairs of measures, or against another dataset.", planDistances)

// DistancesParams asks for a matrix of distances.
type DistancesParams struct {
	Common
	Method        string            `json:"method,omitempty" enum:"exact,sinkhorn,sliced" doc:"exact (the default) gives W2; sinkhorn its entropic relatives; sliced a Monte Carlo mean over 1-D projections, for very large clouds."`
	Against       string            `json:"against,omitempty" doc:"The id of a dataset whose measures are the matrix's columns. Default: all pairs within the dataset."`
	AgainstSelect dataset.Selection `json:"against_select,omitzero" doc:"The measures and columns of the against dataset. Default: all measures, and the columns with the same names."`
	Plan          bool              `json:"plan,omitempty" methods:"exact" doc:"Also return the optimal plan. The job must have one pair."`
	WithinBin     dataset.WithinBin `json:"within_bin,omitempty" enum:"uniform,center" methods:"exact" doc:"For 1-D histograms: mass is spread over each bin (uniform, the default) or lies at its centre."`
	Epsilon       *Epsilon          `json:"epsilon,omitempty" methods:"sinkhorn" doc:"The weight of entropy, in the data's squared units. Default, or \"auto\": a tenth of the measures' median variance."`
	Grid          GridSpec          `json:"grid,omitzero" methods:"sinkhorn" doc:"Bin the measures on this grid first. Default: no binning."`
	Projections   int               `json:"projections,omitempty" minimum:"2" maximum:"1000000" methods:"sliced" doc:"The number of directions. Default: 192."`
}

// DistancesResult holds matrices with one row for each of ids, and one column
// for each of ids or, if there is one, of against.ids.
type DistancesResult struct {
	Report[DistancesParams]
	Roster
	Space
	Against       *Roster        `json:"against,omitempty" doc:"The measures of the matrices' columns, when they come from another dataset."`
	W2            [][]float64    `json:"w2,omitempty" doc:"exact: the Wasserstein distance, not squared."`
	TransportCost [][]float64    `json:"transport_cost,omitempty" doc:"sinkhorn: the mean squared distance that the entropic plan U moves mass, ⟨C,U⟩."`
	Entropic      [][]float64    `json:"entropic,omitempty" doc:"sinkhorn: ⟨C,U⟩ + ε·ΣU·log U. It can be negative."`
	Divergence    [][]float64    `json:"divergence,omitempty" doc:"sinkhorn: entropic(μ,ν) − entropic(μ,μ)/2 − entropic(ν,ν)/2, in squared units."`
	SlicedW2      [][]float64    `json:"sliced_w2,omitempty" doc:"sliced: the root of the mean W2² between projections."`
	StandardError [][]float64    `json:"standard_error,omitempty" doc:"sliced: the Monte Carlo error of sliced_w2."`
	Plan          *TransportPlan `json:"plan,omitempty"`
}

func planDistances(ctx context.Context, in *input, p *DistancesParams) (task[DistancesResult], error) {
	p.Method = cmp.Or(p.Method, "exact")
	if err := refuseUnused(p, p.Method); err != nil {
		return task[DistancesResult]{}, err
	}
	pairs, err := newPairing(ctx, in, p)
	if err != nil {
		return task[DistancesResult]{}, err
	}
	switch p.Method {
	case "sinkhorn":
		return planSinkhornDistances(pairs, p)
	case "sliced":
		return planSlicedDistances(pairs, p), nil
	default:
		return planExactDistances(pairs, p)
	}
}

const (
	// defaultProjections is a whole number of frames of every size that package sliced uses.
	defaultProjections = 192

	fewerPairs = "choose fewer measures with select, or compute the matrix in blocks with against"
)

func planSlicedDistances(pairs pairing, p *DistancesParams) task[DistancesResult] {
	p.Projections = cmp.Or(p.Projections, defaultProjections)
	most, total := pairs.points()
	dim := pairs.rows.Dim()
	return task[DistancesResult]{
		cost: Cost{
			Memory: pairs.memory(2) + pairs.cloudsMemory(total) + sliced.Memory(total, int64(pairs.count()), dim, p.Projections),
			Work:   float64(p.Projections) * (3e-8*float64(total) + 3e-9*float64(most)*float64(pairs.count())),
		},
		leaner: fewerPairs,
		run: func(ctx context.Context, progress otcore.Progress) (*DistancesResult, otcore.Convergence, error) {
			list := make([]sliced.Pair, pairs.count())
			for k := range list {
				a, b := pairs.pair(k)
				list[k] = sliced.Pair{A: int32(a), B: int32(b)}
			}
			estimates, err := sliced.Distances(ctx, pairs.clouds(), list, p.Projections, p.Seed, progress)
			if err != nil {
				return nil, otcore.Convergence{}, err
			}
			r := pairs.result()
			r.SlicedW2 = pairs.matrix(func(k int) float64 { return estimates[k].Distance })
			r.StandardError = pairs.matrix(func(k int) float64 { return estimates[k].StandardError })
			return r, otcore.Direct, nil
		},
	}
}

type distanceMatrix struct {
	name  string
	cells [][]float64
}

// matrices returns those that the method gave, the main one first.
func (r *DistancesResult) matrices() []distanceMatrix {
	return slices.DeleteFunc([]distanceMatrix{
		{"w2", r.W2},
		{"divergence", r.Divergence},
		{"transport_cost", r.TransportCost},
		{"entropic", r.Entropic},
		{"sliced_w2", r.SlicedW2},
		{"standard_error", r.StandardError},
	}, func(m distanceMatrix) bool { return m.cells == nil })
}

// columnIDs returns the ids of the measures of the matrices' columns.
func (r *DistancesResult) columnIDs() []string {
	if r.Against != nil {
		return r.Against.IDs
	}
	return r.IDs
}

// Tables returns each matrix, then the same values with one row a pair, then the plan.
func (r *DistancesResult) Tables() []table.Table {
	var tables []table.Table
	for _, matrix := range r.matrices() {
		columns := []table.Column{table.Text("id", r.IDs)}
		for j, id := range r.columnIDs() {
			columns = append(columns, distanceColumn(id, matrix.cells, j))
		}
		tables = append(tables, table.Table{Name: matrix.name, Columns: columns})
	}
	tables = append(tables, r.pairTable())
	if r.Plan != nil {
		tables = append(tables, r.Plan.table(r.Space))
	}
	return tables
}

func distanceColumn(name string, matrix [][]float64, j int) table.Column {
	cells := make([]float64, len(matrix))
	for i, row := range matrix {
		cells[i] = row[j]
	}
	return table.Numbers(name, cells)
}

// pairTable lists each pair once.
func (r *DistancesResult) pairTable() table.Table {
	matrices := r.matrices()
	from, to, values := table.Text("from", []string{}), table.Text("to", []string{}), make([]table.Column, len(matrices))
	for i, id := range r.IDs {
		first := 0
		if r.Against == nil {
			first = i + 1
		}
		others := r.columnIDs()[first:]
		from.Text, to.Text = append(from.Text, slices.Repeat([]string{id}, len(others))...), append(to.Text, others...)
		for k, matrix := range matrices {
			values[k] = table.Numbers(matrix.name, append(values[k].Numbers, matrix.cells[i][first:]...))
		}
	}
	return table.Table{Name: "pairs", Columns: append([]table.Column{from, to}, values...)}
}

// Arrays returns the ids, the matrices and the plan.
func (r *DistancesResult) Arrays() []table.Array {
	arrays := []table.Array{table.Names("ids", r.IDs)}
	if r.Against != nil {
		arrays = append(arrays, table.Names("against_ids", r.Against.IDs))
	}
	for _, matrix := range r.matrices() {
		arrays = append(arrays, table.Matrix(matrix.name, matrix.cells))
	}
	if r.Plan != nil {
		arrays = append(arrays, r.Plan.arrays()...)
	}
	return arrays
}
