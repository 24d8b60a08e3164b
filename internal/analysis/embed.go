package analysis

import (
	"cmp"
	"context"
	"math"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
	"github.com/wasserstat/wasserstat/internal/otcore/simplex"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

// Tangent holds the parameters of the tangent-space embedding.
type Tangent struct {
	Line
	Domain      []float64 `json:"domain,omitempty" minItems:"2" maxItems:"2" doc:"In 1-D, the interval that every fitted measure must lie in. Default: a histogram's outer edges, or the range of the samples."`
	SupportSize int       `json:"support_size,omitempty" minimum:"1" maximum:"100000" doc:"Above 1-D, the most atoms that the barycenter may have. Default: 1024."`
	MaxPoints   int       `json:"max_points,omitempty" minimum:"1" maximum:"1000000" doc:"Above 1-D, a measure with more points, or more occupied bins, is first reduced to this many. Default: 4096."`
}

const (
	defaultAtoms     = 1024
	defaultMaxPoints = 4096

	embedLeaner = "select fewer measures, or lower levels (in 1-D) or support_size and max_points (above)"
)

// resolve fills in the defaults, and refuses what does not apply to the data.
func (t *Tangent) resolve(data *dataset.Dataset) error {
	if err := t.Line.resolve(data, true); err != nil {
		return err
	}
	if data.Dim() > 1 {
		if t.Domain != nil {
			return invalid.Field("params.domain", "applies to 1-D data only, and this data has %d dimensions; remove it", data.Dim())
		}
		t.MaxPoints = cmp.Or(t.MaxPoints, defaultMaxPoints)
		t.SupportSize = cmp.Or(t.SupportSize, defaultAtoms)
		return nil
	}
	if t.SupportSize != 0 {
		return invalid.Field("params.support_size", "applies above 1-D only; use levels")
	}
	if t.MaxPoints != 0 {
		return invalid.Field("params.max_points", "applies above 1-D only, as every point is used in 1-D; remove it")
	}
	return t.resolveDomain(data)
}

func (t *Tangent) resolveDomain(data *dataset.Dataset) error {
	if t.Domain == nil && data.Kind == dataset.Histograms {
		t.Domain = []float64{data.Edges[0], data.Edges[len(data.Edges)-1]}
		return nil
	}
	least, most := math.Inf(1), math.Inf(-1)
	for i := range data.Measures {
		lo, hi := data.Quantile(i, t.WithinBin).Range()
		if t.Domain != nil && (lo < t.Domain[0] || hi > t.Domain[1]) {
			return invalid.Field("params.domain", "[%g, %g] does not hold measure %q, which runs from %g to %g; widen it, or leave it out",
				t.Domain[0], t.Domain[1], data.Measures[i].ID, lo, hi)
		}
		least, most = min(least, lo), max(most, hi)
	}
	if t.Domain == nil {
		t.Domain = []float64{least, most}
	}
	if max(-t.Domain[0], t.Domain[1]) > 4*dataset.MaxCoordinate {
		return invalid.Field("params.domain", "must lie within ±%g", dataset.MaxCoordinate)
	}
	return nil
}

// sketchable reports whether the data lies on a grid that Sinkhorn can work on.
func sketchable(data *dataset.Dataset) bool {
	return data.Kind == dataset.Histograms && data.Dim() <= maxGridDim
}

// atoms returns the most atoms that the barycenter will have: on the line, the levels.
func (t *Tangent) atoms(data *dataset.Dataset) int {
	if data.Dim() == 1 {
		return t.Levels
	}
	atoms := 0
	for i := range data.Measures {
		atoms = max(atoms, occupiedPoints(data, i))
	}
	if sketchable(data) {
		atoms = min(4*atoms, data.Grid.Len())
	}
	return min(atoms, t.SupportSize)
}

// cost estimates what embed needs.
func (t *Tangent) cost(data *dataset.Dataset) Cost {
	if data.Dim() == 1 {
		cells := int64(data.Len()) * int64(t.Levels)
		return Cost{Memory: 8 * cells, Work: 2e-8 * float64(cells+data.Values())}
	}
	cost := t.mapsCost(data, t.atoms(data))
	if sketchable(data) {
		cost.Memory += tangent.SketchMemory
	}
	return cost
}

// mapsCost estimates what two sets of plans and vectors need, from so many atoms to each measure.
func (t *Tangent) mapsCost(data *dataset.Dataset, atoms int) Cost {
	const arcBytes = 40
	n, dim := int64(data.Len()), int64(data.Dim())
	points, most := int64(0), 0
	for i := range data.Measures {
		size := min(occupiedPoints(data, i), t.MaxPoints)
		points, most = points+int64(size), max(most, size)
	}
	solvers := int64(min(data.Len(), parallel.Width())) * simplex.Memory(atoms, most, data.Dim())
	return Cost{
		Memory: solvers + 2*n*int64(atoms)*(8*dim+arcBytes) + points*(8*(dim+1)+2*arcBytes),
		Work:   5e-8 * float64(atoms) * float64(points),
	}
}

// embedding is a dataset in the tangent space at its barycenter.
type embedding struct {
	*tangent.Embedding
	grid   otcore.Grid
	sketch *tangent.Sketch // where the atoms lay on the grid; nil if the data has none
}

// embed returns the data as vectors. The parameters must have been resolved.
func (t *Tangent) embed(ctx context.Context, data *dataset.Dataset, seed int64, progress otcore.Progress) (*embedding, error) {
	e := &embedding{grid: data.Grid}
	var err error
	if data.Dim() == 1 {
		e.Embedding, err = tangent.Line(ctx, data.Len(), t.quantiles(data), t.Levels, t.Domain[0], t.Domain[1])
		return e, err
	}
	clouds, err := embeddedClouds(ctx, data, t.MaxPoints, seed)
	if err != nil {
		return nil, err
	}
	var start otcore.Cloud
	start, e.sketch, err = roughBarycenter(ctx, data, clouds, t.SupportSize, seed, progress.Part(0, 0.3))
	if err != nil {
		return nil, err
	}
	e.Embedding, err = tangent.Maps(ctx, start, clouds, progress.Part(0.3, 1))
	return e, err
}

func (l *Line) quantiles(data *dataset.Dataset) func(i int) quantile.Func {
	return func(i int) quantile.Func { return data.Quantile(i, l.WithinBin) }
}

// measure returns the valid measure that a vector stands for: by its quantiles
// in 1-D and, above, on the data's grid if it has one.
func (e *embedding) measure(vector []float64) Measure {
	moved := e.Exp(vector)
	switch {
	case moved.Dim == 1:
		return cellsMeasure(moved.Coords)
	case e.sketch != nil:
		return gridMeasure(e.grid, tangent.Draw(e.grid, e.sketch.Lattice, e.sketch.Atoms, moved.Coords), 0)
	}
	return cloudMeasure(moved, 0)
}

// base returns the barycenter as the atoms that vectors move.
func (e *embedding) base() Measure {
	if e.Base.Dim == 1 {
		return cellsMeasure(e.Base.Coords)
	}
	return cloudMeasure(e.Base, 0)
}
