package analysis

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/sinkhorn"
)

// entropicPairs is the entropic problems of a matrix: between histograms if it
// has a grid, and otherwise between clouds.
type entropicPairs struct {
	pairing
	params *DistancesParams
	grid   otcore.Grid
}

func planSinkhornDistances(pairs pairing, p *DistancesParams) (task[DistancesResult], error) {
	p.limit(sinkhorn.TransportTolerance, sinkhorn.MaxIterations)
	e := entropicPairs{pairing: pairs, params: p}
	if err := e.resolveGrid(); err != nil {
		return task[DistancesResult]{}, err
	}
	clouds := pairs.clouds()
	lo, hi := otcore.Bounds(clouds...)
	diameter2 := otcore.Cost(lo, hi)
	if e.grid.Axes != nil {
		diameter2 = e.grid.Diameter2()
	}
	var err error
	if p.Epsilon, err = fixEpsilon(p.Epsilon, cmp.Or(medianVariance(clouds), diameter2, 10)/10, diameter2); err != nil {
		return task[DistancesResult]{}, err
	}
	return task[DistancesResult]{cost: e.cost(), leaner: `use a coarser grid or method "sliced", or ` + fewerPairs, run: e.run}, nil
}

// fixEpsilon returns the ε of a job that has no sample to choose one from, so
// that "auto" is its default. Diameter2 is the squared extent of the data.
func fixEpsilon(given *Epsilon, standard, diameter2 float64) (*Epsilon, error) {
	least := max(sinkhorn.MinEpsilon(diameter2), 1e-250)
	most := 1e30 * max(diameter2, standard, least)
	switch {
	case given == nil || given.Word == autoEpsilon:
		return &Epsilon{Value: max(standard, least)}, nil
	case given.Value <= 0:
		return nil, invalid.Field("params.epsilon", `must be a positive number or "auto"`)
	case given.Value < least || given.Value > most:
		return nil, invalid.Field("params.epsilon", "%g is out of scale with data that spans %.3g; it is in squared data units, and must be from %.3g to %.3g; "+
			`method "exact" is the limit of small epsilon`, given.Value, math.Sqrt(diameter2), least, most)
	}
	return given, nil
}

func medianVariance(clouds []otcore.Cloud) float64 {
	variances := make([]float64, len(clouds))
	for k, c := range clouds {
		mean := c.Mean()
		for i := range c.Len() {
			variances[k] += c.Weight(i) * otcore.Cost(c.Point(i), mean)
		}
	}
	slices.Sort(variances)
	return variances[len(variances)/2]
}

// resolveGrid takes the grid that the request gives, or else one that all the measures already share.
func (e *entropicPairs) resolveGrid() (err error) {
	spec := &e.params.Grid
	if spec.Size == nil && spec.Min == nil && spec.Max == nil {
		if e.rows.Kind == dataset.Histograms && e.rows.Dim() <= maxGridDim && slices.EqualFunc(e.rows.Grid.Axes, e.columns.Grid.Axes, slices.Equal) {
			e.grid = e.rows.Grid
		}
		return nil
	}
	pooled := e.rows
	if !e.symmetric() {
		pooled = &dataset.Dataset{Kind: dataset.Samples, Columns: e.rows.Columns}
		for _, c := range e.clouds() {
			pooled.Measures = append(pooled.Measures, dataset.Measure{Coords: c.Coords, Weights: c.Weights})
		}
	}
	e.grid, err = spec.resolve(pooled)
	return err
}

func (e entropicPairs) cost() Cost {
	const iterations = 100
	most, total := e.points()
	solves := e.count() + e.measures()
	held, each, work := e.cloudsMemory(total), sinkhorn.CloudsMemory(most, most)+64*int64(most*e.rows.Dim()), 1e-9*float64(most)*float64(most)
	if e.grid.Axes != nil {
		held, each, work = held+8*int64(e.measures())*int64(e.grid.Len()), sinkhorn.HistogramsMemory(e.grid), 2e-8*float64(e.grid.Len())
	}
	return Cost{Memory: e.memory(3) + held + int64(min(parallel.Width(), e.measures()))*each, Work: iterations * work * float64(solves)}
}

// solver returns the function that solves the problem between two numbered measures.
func (e entropicPairs) solver(ctx context.Context) (func(a, b int, progress otcore.Progress) (sinkhorn.Value, error), error) {
	epsilon := e.params.Epsilon.Value
	if e.grid.Axes == nil {
		clouds := e.clouds()
		return func(a, b int, progress otcore.Progress) (sinkhorn.Value, error) {
			return sinkhorn.Clouds(ctx, clouds[a], clouds[b], epsilon, e.params.control(progress))
		}, nil
	}
	var masses [][]float64
	for _, data := range e.datasets() {
		own, err := binned(ctx, data, e.grid)
		if err != nil {
			return nil, err
		}
		masses = append(masses, own...)
	}
	return func(a, b int, progress otcore.Progress) (sinkhorn.Value, error) {
		return sinkhorn.Histograms(ctx, e.grid, masses[a], masses[b], epsilon, e.params.control(progress))
	}, nil
}

func (e entropicPairs) run(ctx context.Context, progress otcore.Progress) (*DistancesResult, otcore.Convergence, error) {
	solve, err := e.solver(ctx)
	if err != nil {
		return nil, otcore.Convergence{}, err
	}
	own, between := make([]sinkhorn.Value, e.measures()), make([]sinkhorn.Value, e.count())
	err = e.each(ctx, 1, progress.Part(0, 0.9), func(k, a, b int, progress otcore.Progress) (err error) {
		between[k], err = solve(a, b, progress)
		return err
	})
	if err == nil {
		err = parallel.For(ctx, len(own), func(_, a int) (err error) {
			own[a], err = solve(a, a, nil)
			return err
		})
	}
	if err != nil {
		return nil, otcore.Convergence{}, err
	}

	r := e.result()
	r.TransportCost = e.matrix(func(k int) float64 { return between[k].TransportCost })
	r.Entropic = e.matrix(func(k int) float64 { return between[k].Entropic })
	r.Divergence = e.matrix(func(k int) float64 {
		a, b := e.pair(k)
		// It is never negative but for rounding, and users take its root.
		return max(0, between[k].Entropic-(own[a].Entropic+own[b].Entropic)/2)
	})
	outcome := otcore.Direct
	for _, value := range between {
		outcome = outcome.And(value.Convergence)
	}
	for a, value := range own {
		outcome = outcome.And(value.Convergence)
		if e.symmetric() {
			r.TransportCost[a][a], r.Entropic[a][a] = value.TransportCost, value.Entropic
		}
	}
	return r, outcome, nil
}
