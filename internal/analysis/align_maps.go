package analysis

import (
	"context"
	"slices"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
	"github.com/wasserstat/wasserstat/internal/otcore/simplex"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

// fitLine sets the result's reference, for 1-D data. Each map uses every point.
func (a *alignment) fitLine(ctx context.Context, r *AlignResult, _ otcore.Progress) (mover, otcore.Convergence, error) {
	funcs := a.data.Quantiles(dataset.Uniform)
	var target quantile.Func
	var err error
	if a.reference != nil {
		target = a.reference.Quantile(0, dataset.Uniform)
	} else if target, err = quantile.Barycenter(ctx, funcs, otcore.Uniform(len(funcs))); err != nil {
		return nil, otcore.Direct, err
	}
	r.Reference = cellsMeasure(target.Cells(defaultLevels))
	// Each map walks the whole target, and a barycenter has the steps of all the measures.
	const walkBudget, leastCells = 1 << 23, 1024
	if cells := max(leastCells, 4*int(a.data.Values())/len(funcs)); target.Len() > max(cells, walkBudget/len(funcs)) {
		target = target.Coarsen(cells)
	}
	amount := *a.Amount
	return func(ctx context.Context, i int, m *dataset.Measure) (float64, float64, error) {
		distance2 := quantile.Distance2(funcs[i], target)
		if a.data.Kind == dataset.Samples {
			images := a.points(m).Coords
			tangent.NewLineWarp(funcs[i], target).Apply(images)
			return distance2, a.settle(m, images), nil
		}
		between, err := quantile.Barycenter(ctx, []quantile.Func{funcs[i], target}, []float64{1 - amount, amount})
		if err == nil && amount > 0 {
			m.Weights = between.Histogram(a.data.Edges)
		}
		return distance2, amount * amount * distance2, err
	}, otcore.Direct, nil
}

// fitClouds sets the result's reference, above 1-D. Each map is fitted on at
// most MaxPoints points, and then extended to all.
func (a *alignment) fitClouds(ctx context.Context, r *AlignResult, progress otcore.Progress) (mover, otcore.Convergence, error) {
	clouds, err := embeddedClouds(ctx, a.data, a.MaxPoints, a.Seed)
	if err != nil {
		return nil, otcore.Direct, err
	}
	target, plans, outcome, err := a.cloudTarget(ctx, clouds, progress)
	if err != nil {
		return nil, outcome, err
	}
	r.Reference = cloudMeasure(target, 0)
	return func(ctx context.Context, i int, m *dataset.Measure) (float64, float64, error) {
		if m.ID == a.Reference || *a.Amount == 0 {
			return plans[i].Cost, 0, nil
		}
		images := a.points(m)
		if err := tangent.NewWarp(clouds[i], plans[i].Sources(target, clouds[i])).Apply(ctx, images); err != nil {
			return 0, 0, err
		}
		return plans[i].Cost, a.settle(m, images.Coords), nil
	}, outcome, nil
}

// cloudTarget returns the reference and the optimal plan from it to each cloud.
func (a *alignment) cloudTarget(ctx context.Context, clouds []otcore.Cloud, progress otcore.Progress) (otcore.Cloud, []*simplex.Plan, otcore.Convergence, error) {
	if a.reference == nil {
		support, err := freeBarycenter(clouds, a.MaxPoints, a.Seed).Solve(ctx, a.control(progress))
		if err != nil {
			return otcore.Cloud{}, nil, otcore.Direct, err
		}
		return support.Cloud, support.Plans, support.Convergence, nil
	}
	reference, err := embeddedClouds(ctx, a.reference, a.MaxPoints, a.Seed)
	if err != nil {
		return otcore.Cloud{}, nil, otcore.Direct, err
	}
	e, err := tangent.At(reference[0]).EmbedClouds(ctx, clouds, nil, progress)
	return reference[0], e.Plans, otcore.Direct, err
}

// points returns a copy of what moves in a measure of the source: its points in
// the selected columns, or its occupied bins.
func (a *alignment) points(m *dataset.Measure) otcore.Cloud {
	if a.data.Kind == dataset.Histograms {
		return a.data.Grid.Cloud(m.Weights)
	}
	cloud := otcore.Cloud{Dim: len(a.columns), Coords: make([]float64, 0, len(m.Coords)/a.source.Dim()*len(a.columns)), Weights: m.Weights}
	for point := range slices.Chunk(m.Coords, a.source.Dim()) {
		for _, k := range a.columns {
			cloud.Coords = append(cloud.Coords, point[k])
		}
	}
	return cloud
}

// settle moves a measure's points the requested share of the way to their
// images, and returns the mean square of that move.
func (a *alignment) settle(m *dataset.Measure, images []float64) float64 {
	from, amount, moved2 := a.points(m), *a.Amount, 0.0
	for j, x := range from.Coords {
		if images[j] != x {
			images[j] = (1-amount)*x + amount*images[j]
		}
	}
	to := otcore.Cloud{Dim: from.Dim, Coords: images}
	for i, mass := range from.Masses() {
		moved2 += mass * otcore.Cost(from.Point(i), to.Point(i))
	}
	if a.data.Kind == dataset.Histograms {
		m.Weights = tangent.Draw(a.data.Grid, a.data.Grid, from, images)
		return moved2
	}
	m.Coords = slices.Clone(m.Coords)
	for j, x := range images {
		m.Coords[j/from.Dim*a.source.Dim()+a.columns[j%from.Dim]] = x
	}
	return moved2
}
