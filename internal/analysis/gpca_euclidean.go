package analysis

import (
	"context"
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/gpca"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

func planEuclideanPCA(data *dataset.Dataset, p *GPCAParams) (work task[GPCAResult], err error) {
	for _, param := range []struct {
		name string
		set  bool
	}{{"domain", p.Domain != nil}, {"support_size", p.SupportSize != 0}, {"max_points", p.MaxPoints != 0}} {
		if param.set {
			return work, invalid.Field("params."+param.name, "method %q does not use it; remove it, or use grid", p.Method)
		}
	}
	if err := p.Line.resolve(data, false); err != nil {
		return work, err
	}
	grid, edges := data.Grid, data.Edges
	if data.Kind == dataset.Samples || p.Grid.Size != nil || p.Grid.Min != nil || p.Grid.Max != nil {
		if grid, err = p.Grid.resolve(data); err != nil {
			return work, err
		}
		edges = nil
	}
	if err := p.resolveComponents(data, grid.Len()); err != nil {
		return work, err
	}
	values := int64(data.Len()) * int64(grid.Len())
	work.cost = Cost{
		Memory: 16*values + p.fitMemory(data.Len(), grid.Len(), 3*grid.Len()+p.Levels),
		Work:   5e-8*float64(values)*float64(p.Components) + 1e-8*float64(data.Values()),
	}
	work.leaner = "use a coarser grid or fewer components, or select fewer measures"
	work.run = func(ctx context.Context, _ otcore.Progress) (*GPCAResult, otcore.Convergence, error) {
		r, err := p.runEuclidean(ctx, data, densitySpace{grid, binSizes(grid, edges)})
		return r, otcore.Direct, err
	}
	return work, nil
}

// densitySpace holds masses on a grid as vectors whose distances are in
// proportion to the L2 distances between their densities.
type densitySpace struct {
	grid  otcore.Grid
	sizes []float64 // of the bins, over their mean; nil if they are all the same
}

// binSizes returns the sizes of a densitySpace. Edges are those of a 1-D grid, or nil.
func binSizes(grid otcore.Grid, edges []float64) []float64 {
	sizes := []float64{1}
	for _, nodes := range grid.Axes {
		bounds := edges
		if grid.Dim() > 1 || edges == nil {
			bounds = otcore.Edges(nodes)
		}
		mean, next := (bounds[len(nodes)]-bounds[0])/float64(len(nodes)), make([]float64, 0, len(sizes)*len(nodes))
		for _, size := range sizes {
			for j := range nodes {
				next = append(next, size*((bounds[j+1]-bounds[j])/mean))
			}
		}
		sizes = next
	}
	if slices.Max(sizes)-slices.Min(sizes) < 1e-9 {
		return nil
	}
	return sizes
}

// vector returns the vector of a difference of masses, and masses the reverse.
func (s densitySpace) vector(masses []float64) []float64 {
	vector := slices.Clone(masses)
	for j, size := range s.sizes {
		vector[j] /= math.Sqrt(size)
	}
	return vector
}

func (s densitySpace) masses(vector []float64) []float64 {
	masses := slices.Clone(vector)
	for j, size := range s.sizes {
		masses[j] *= math.Sqrt(size)
	}
	return masses
}

func (s densitySpace) embed(ctx context.Context, data *dataset.Dataset) (tangent.Matrix, error) {
	masses, err := binned(ctx, data, s.grid)
	if err != nil {
		return tangent.Matrix{}, err
	}
	vectors := tangent.NewMatrix(data.Len(), s.grid.Len())
	return vectors, parallel.For(ctx, data.Len(), func(_, i int) error {
		copy(vectors.Row(i), s.vector(masses[i]))
		return nil
	})
}

// mode makes a measure of a vector, by cutting off its negative part.
func (s densitySpace) mode(vector []float64, levels int) Mode {
	masses, negative := s.masses(vector), 0.0
	for j, mass := range masses {
		masses[j], negative = max(mass, 0), negative+max(-mass, 0)
	}
	otcore.Normalize(masses)
	return Mode{Measure: gridMeasure(s.grid, masses, levels), NegativeMass: negative}
}

func (p *GPCAParams) runEuclidean(ctx context.Context, data *dataset.Dataset, space densitySpace) (*GPCAResult, error) {
	vectors, err := space.embed(ctx, data)
	if err != nil {
		return nil, err
	}
	mean := vectors.Center()
	fit, err := gpca.Linear(ctx, vectors, p.Components)
	if err != nil {
		return nil, err
	}
	r, err := p.newResult(ctx, data, fit, &tangent.Embedding{Rows: vectors})
	if err != nil {
		return nil, err
	}
	r.Barycenter, r.BinSizes = space.mode(mean, p.Levels).Measure, space.sizes
	r.Invalid = new(fit.Count(func(vector []float64) bool {
		simd.Axpy(1, mean, vector)
		return slices.Min(vector) < -1e-12
	}))
	for c := range r.Components {
		r.Components[c].Direction = Direction{1, space.masses(fit.Directions.Row(c))}
		r.Components[c].Modes, err = modesAlong(ctx, fit.Directions.Row(c), fit.Ranges[c], func(vector []float64) Mode {
			simd.Axpy(1, mean, vector)
			return space.mode(vector, p.Levels)
		})
		if err != nil {
			return nil, err
		}
	}
	return r, nil
}

// projectDensities bins data on the model's grid, and projects it.
func (r *GPCAResult) projectDensities(ctx context.Context, data *dataset.Dataset) (gpca.Projection, error) {
	space := densitySpace{otcore.Grid{Axes: r.Barycenter.Axes}, r.BinSizes}
	vectors, err := space.embed(ctx, data)
	if err != nil {
		return gpca.Projection{}, err
	}
	mean := space.vector(r.Barycenter.Weights)
	for i := range vectors.Len() {
		simd.Sub(vectors.Row(i), vectors.Row(i), mean)
	}
	return gpca.ProjectLinear(ctx, vectors, r.model(space.vector).Directions)
}
