package analysis

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
	"github.com/wasserstat/wasserstat/internal/otcore/simplex"
	"github.com/wasserstat/wasserstat/internal/table"
)

var geodesicJob = define("geodesic", "The shortest path from one measure to another, beside their mixture.", planGeodesic)

// GeodesicParams asks for measures along the path between two.
type GeodesicParams struct {
	Common
	Line
	From     string    `json:"from,omitempty" doc:"The id of the measure at time 0. Default: the first, if there are two."`
	To       string    `json:"to,omitempty" doc:"The id of the measure at time 1. Default: the other, if there are two."`
	Times    []float64 `json:"times,omitempty" minItems:"1" maxItems:"1000" doc:"Times from 0 to 1. Default: 0, 0.25, 0.5, 0.75 and 1."`
	Method   string    `json:"method,omitempty" enum:"exact,sinkhorn,euclidean" doc:"exact (the default) moves mass along the optimal plan; sinkhorn gives smooth barycenters on a grid; euclidean is the mixture."`
	Epsilon  *Epsilon  `json:"epsilon,omitempty" methods:"sinkhorn" doc:"The weight of entropy, in the data's squared units. Default, or \"auto\": twice the squared grid step."`
	Debiased bool      `json:"debiased,omitempty" methods:"sinkhorn" doc:"Remove the blur that epsilon adds."`
	Grid     GridSpec  `json:"grid,omitzero" methods:"sinkhorn" doc:"The grid on which measures are binned. Default: the histograms' own, or one that covers both samples."`
}

// GeodesicResult holds the path at each time.
type GeodesicResult struct {
	Report[GeodesicParams]
	Space
	W2    *float64       `json:"w2,omitempty" doc:"exact: the length of the path, which is the distance between its ends."`
	Steps []GeodesicStep `json:"steps"`
}

// GeodesicStep is the path at one time.
type GeodesicStep struct {
	T       float64 `json:"t"`
	Measure Measure `json:"measure"`
	Mixture Measure `json:"mixture" doc:"(1−t)·from + t·to, in which mass fades from one place to the other instead of moving."`
}

func planGeodesic(_ context.Context, in *input, p *GeodesicParams) (task[GeodesicResult], error) {
	var none task[GeodesicResult]
	p.Method = cmp.Or(p.Method, "exact")
	if err := refuseUnused(p, p.Method); err != nil {
		return none, err
	}
	if p.Times == nil {
		p.Times = []float64{0, 0.25, 0.5, 0.75, 1}
	}
	if k := slices.IndexFunc(p.Times, func(t float64) bool { return t < 0 || t > 1 }); k >= 0 {
		return none, invalid.Field(fmt.Sprintf("params.times[%d]", k), "%g is not on the path; give times from 0 to 1", p.Times[k])
	}
	ends, err := p.ends(in.data)
	if err != nil {
		return none, err
	}
	if err := p.resolve(ends, p.Method != "sinkhorn"); err != nil {
		return none, err
	}
	if p.Method == "sinkhorn" {
		return planSinkhornGeodesic(ends, p)
	}
	return task[GeodesicResult]{
		cost:   p.cost(ends),
		leaner: "ask for fewer times, or subsample the measures with a prepare job",
		run: func(ctx context.Context, progress otcore.Progress) (*GeodesicResult, otcore.Convergence, error) {
			r, err := p.trace(ctx, ends, progress)
			return r, otcore.Direct, err
		},
	}, nil
}

// ends returns the dataset of just the two measures, in order.
func (p *GeodesicParams) ends(data *dataset.Dataset) (*dataset.Dataset, error) {
	ids := data.IDs()
	if len(ids) <= 2 {
		other := func(id string) string { return ids[(slices.Index(ids, id)+1)%len(ids)] }
		p.From = cmp.Or(p.From, other(p.To))
		p.To = cmp.Or(p.To, other(p.From))
	}
	ends := *data
	ends.Measures, ends.Labels = nil, nil
	for _, end := range []struct{ field, id string }{{"params.from", p.From}, {"params.to", p.To}} {
		i := slices.Index(ids, end.id)
		switch {
		case end.id == "":
			return nil, invalid.Field(end.field, "there are %d measures; name the path's ends in from and to, by ids such as %s", len(ids), invalid.Quote(ids[0]))
		case i < 0:
			return nil, invalid.Field(end.field, "no measure has the id %s; the selected measures are %s", invalid.Quote(end.id), invalid.List(ids))
		}
		ends.Measures = append(ends.Measures, data.Measures[i])
	}
	return &ends, nil
}

// stepsMemory returns the bytes of a result whose measures each hold this many numbers.
func (p *GeodesicParams) stepsMemory(numbers int) int64 {
	return 2 * int64(len(p.Times)) * int64(numbers+2*p.Levels) * distanceCellBytes
}

func (p *GeodesicParams) cost(ends *dataset.Dataset) Cost {
	n, m, dim := occupiedPoints(ends, 0), occupiedPoints(ends, 1), ends.Dim()
	numbers := (n + m) * (dim + 1)
	if ends.Kind == dataset.Histograms {
		numbers = ends.Grid.Len() * (dim + 1)
	}
	cost := Cost{Memory: p.stepsMemory(numbers), Work: 2e-7 * float64(len(p.Times)*numbers)}
	if p.Method == "exact" && dim > 1 {
		cost.Memory += simplex.Memory(n, m, dim)
		cost.Work += exactWork(max(n, m), dim)
	}
	return cost
}

// trace follows the exact path, or the mixture alone.
func (p *GeodesicParams) trace(ctx context.Context, ends *dataset.Dataset, progress otcore.Progress) (*GeodesicResult, error) {
	r := &GeodesicResult{Space: newSpace(ends), Steps: make([]GeodesicStep, len(p.Times))}
	var at geodesicPath
	if p.Method == "exact" {
		var squared float64
		var err error
		if at, squared, err = p.exactPath(ctx, ends, progress.Part(0, 0.95)); err != nil {
			return nil, err
		}
		r.W2 = new(math.Sqrt(squared))
	}
	return r, parallel.For(ctx, len(p.Times), func(_, k int) error {
		t := p.Times[k]
		mixture := p.mixture(ends, t)
		r.Steps[k] = GeodesicStep{T: t, Measure: mixture, Mixture: mixture}
		if at != nil {
			r.Steps[k].Measure = at(t)
		}
		return nil
	})
}

type geodesicPath func(t float64) Measure

// exactPath returns the geodesic and its squared length.
func (p *GeodesicParams) exactPath(ctx context.Context, ends *dataset.Dataset, progress otcore.Progress) (geodesicPath, float64, error) {
	if ends.Dim() == 1 {
		funcs := ends.Quantiles(p.WithinBin)
		at := func(t float64) Measure { return p.lineStep(ends, quantile.Interpolate(funcs[0], funcs[1], t)) }
		return at, quantile.Distance2(funcs[0], funcs[1]), nil
	}
	a, b := indexedCloud(ends, 0), indexedCloud(ends, 1)
	plan, err := simplex.Arrange(ctx, a).To(ctx, simplex.Arrange(ctx, b), progress)
	if err != nil {
		return nil, 0, err
	}
	if ends.Kind == dataset.Samples {
		return func(t float64) Measure { return cloudMeasure(plan.At(a, b, t), 0) }, plan.Cost, nil
	}
	path := plan.OnGrid(ends.Grid)
	return func(t float64) Measure { return gridMeasure(ends.Grid, path.At(t), 0) }, plan.Cost, nil
}

// lineStep returns a 1-D measure. One with a density has its weights on the
// data's bins, while its mean and quantiles stay exact.
func (p *GeodesicParams) lineStep(ends *dataset.Dataset, f quantile.Func) Measure {
	m := lineMeasure(f, p.Levels)
	if p.WithinBin == dataset.Uniform {
		m.Points, m.Axes, m.Weights = nil, ends.Grid.Axes, f.Histogram(ends.Edges)
		m.Density = binDensity(ends.Edges, m.Weights)
	}
	return m
}

func (p *GeodesicParams) mixture(ends *dataset.Dataset, t float64) Measure {
	if ends.Kind == dataset.Histograms {
		masses := mixMasses(ends.Measures[0].Weights, ends.Measures[1].Weights, t)
		if p.WithinBin == dataset.Uniform {
			return p.lineStep(ends, quantile.FromBins(ends.Edges, masses))
		}
		return gridMeasure(ends.Grid, masses, p.Levels)
	}
	both := otcore.Cloud{Dim: ends.Dim()}
	for i, share := range []float64{1 - t, t} {
		if end := ends.Cloud(i); share > 0 {
			both.Coords = append(both.Coords, end.Coords...)
			both.Weights = append(both.Weights, floats.ScaleTo(make([]float64, end.Len()), share, end.Masses())...)
		}
	}
	return cloudMeasure(both, p.Levels)
}

func mixMasses(from, to []float64, t float64) []float64 {
	masses := floats.ScaleTo(make([]float64, len(from)), 1-t, from)
	floats.AddScaled(masses, t, to)
	return masses
}

// Tables returns the path and then the mixture, in long form.
func (r *GeodesicResult) Tables() []table.Table {
	var path, mixture []Measure
	for _, step := range r.Steps {
		path, mixture = append(path, step.Measure), append(mixture, step.Mixture)
	}
	times := table.Numbers("t", r.Params.Times)
	return append(r.measureTables("steps", path, times), r.measureTables("mixture", mixture, times)...)
}

// Arrays returns the times, and both measures at each.
func (r *GeodesicResult) Arrays() []table.Array {
	arrays := []table.Array{table.Vector("times", r.Params.Times)}
	for k, step := range r.Steps {
		arrays = append(arrays, step.Measure.arrays(fmt.Sprintf("step%d", k))...)
		arrays = append(arrays, step.Mixture.arrays(fmt.Sprintf("mixture%d", k))...)
	}
	return arrays
}
