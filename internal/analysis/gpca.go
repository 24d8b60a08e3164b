package analysis

import (
	"cmp"
	"context"
	"slices"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/gpca"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

var gpcaJob = define("gpca", "The main ways in which the measures vary: geodesic principal components.", planGPCA)

// GPCAMethod names a kind of principal component analysis.
type GPCAMethod string

const (
	gpcaNested    GPCAMethod = "nested"
	gpcaGlobal    GPCAMethod = "global"
	gpcaLog       GPCAMethod = "log"
	gpcaEuclidean GPCAMethod = "euclidean"
)

// GPCAParams asks for the main ways in which the measures vary.
type GPCAParams struct {
	Common
	Tangent
	Method     GPCAMethod `json:"method,omitempty" enum:"nested,global,log,euclidean" doc:"nested (the default) fits one geodesic component after another; global, in 1-D, fits them together; log is PCA in the tangent space; euclidean is PCA of the densities."`
	Components int        `json:"components,omitempty" minimum:"1" maximum:"50" doc:"Default: 2, or 1 if the data has no more."`
	Grid       GridSpec   `json:"grid,omitzero" methods:"euclidean" doc:"The grid that densities are compared on. Default: a histogram's own."`
	Bootstrap  int        `json:"bootstrap,omitempty" minimum:"20" maximum:"100000" doc:"In 1-D, the number of resamples behind intervals for the explained shares."`
	Confidence float64    `json:"confidence,omitempty" minimum:"0.5" exclusiveMaximum:"1" doc:"With bootstrap, the intervals' coverage. Default: 0.95."`
}

func planGPCA(_ context.Context, in *input, p *GPCAParams) (work task[GPCAResult], err error) {
	data := in.data
	p.Method = cmp.Or(p.Method, gpcaNested)
	if err := refuseUnused(p, p.Method); err != nil {
		return work, err
	}
	if err := p.resolveBootstrap(data); err != nil {
		return work, err
	}
	if p.Method == gpcaEuclidean {
		return planEuclideanPCA(data, p)
	}
	if p.Method == gpcaGlobal && data.Dim() > 1 {
		return work, invalid.Field("params.method", "global is offered in 1-D only, and this data has %d dimensions; "+
			"use nested or log, or choose one column with select.columns", data.Dim())
	}
	if err := p.resolve(data); err != nil {
		return work, err
	}
	atoms := p.atoms(data)
	if err := p.resolveComponents(data, atoms*data.Dim()); err != nil {
		return work, err
	}
	switch {
	case p.Method == gpcaLog:
	case data.Dim() == 1:
		p.limit(gpca.LineTolerance, gpca.LineIterations)
	default:
		p.limit(gpca.MapTolerance, gpca.MapIterations)
	}
	work.cost, work.leaner = p.geodesicCost(data, atoms), "lower components, "+embedLeaner
	work.run = func(ctx context.Context, progress otcore.Progress) (*GPCAResult, otcore.Convergence, error) {
		return p.runGeodesic(ctx, data, progress)
	}
	return work, nil
}

func (p *GPCAParams) resolveBootstrap(data *dataset.Dataset) error {
	const leastResampled = 4
	switch {
	case p.Bootstrap == 0 && p.Confidence != 0:
		return invalid.Field("params.confidence", "applies only with bootstrap; set that, or remove it")
	case p.Bootstrap == 0:
		return nil
	case data.Dim() > 1:
		return invalid.Field("params.bootstrap", "is offered in 1-D only, and this data has %d dimensions; remove it", data.Dim())
	case data.Len() < leastResampled:
		return invalid.Field("params.bootstrap", "needs at least %d measures, and there are %d; remove it", leastResampled, data.Len())
	}
	p.Confidence = cmp.Or(p.Confidence, 0.95)
	return nil
}

// resolveComponents refuses more components than vectors of the given width can have.
func (p *GPCAParams) resolveComponents(data *dataset.Dataset, width int) error {
	most := max(min(data.Len()-1, width), 1)
	p.Components = cmp.Or(p.Components, min(2, most))
	if p.Components > most {
		return invalid.Field("params.components", "%d measures, each described by %d numbers, have at most %d; ask for no more than that",
			data.Len(), width, most)
	}
	return nil
}

// fitMemory returns the bytes, beyond the vectors themselves, that the solver's
// bases and the result need, if a vector and a mode hold so many numbers.
func (p *GPCAParams) fitMemory(n, width, modeValues int) int64 {
	const bytesPerValue = 96 // in memory, and as JSON in a growing buffer
	k := int64(p.Components)
	bases := 8 * int64(width) * (k + 2) * (16 + min(int64(n)/32, 64))
	resampling := int64(0)
	if p.Bootstrap > 0 {
		resampling = 16*k*int64(p.Bootstrap) + 8*int64(n)*(3*int64(width)+12*k)
	}
	return bases + bytesPerValue*(k+1)*(int64(n)+int64(width)+modesEach*int64(modeValues)) + resampling
}

func (p *GPCAParams) geodesicCost(data *dataset.Dataset, atoms int) Cost {
	cost, modeValues, passes := p.cost(data), atoms*(data.Dim()+2), 1.0
	if data.Dim() > 1 && sketchable(data) {
		modeValues = data.Grid.Len()
	}
	if p.Method != gpcaLog {
		passes = 20
	}
	cost.Work *= 1 + passes*float64(p.Components)
	cost.Memory = 2*cost.Memory + p.fitMemory(data.Len(), atoms*data.Dim(), modeValues)
	return cost
}

func (p *GPCAParams) runGeodesic(ctx context.Context, data *dataset.Dataset, progress otcore.Progress) (*GPCAResult, otcore.Convergence, error) {
	share := 0.2 // of the work that goes to the embedding
	if p.Method == gpcaLog {
		share = 0.6
	}
	e, err := p.embed(ctx, data, p.Seed, progress.Part(0, share))
	if err != nil {
		return nil, otcore.Convergence{}, err
	}
	fit, err := p.fit(ctx, e.Embedding, p.control(progress.Part(share, 1)))
	if err != nil {
		return nil, otcore.Convergence{}, err
	}
	r, err := p.newResult(ctx, data, fit, e.Embedding)
	if err != nil {
		return nil, otcore.Convergence{}, err
	}
	r.Barycenter, r.Reduced = e.base(), countReduced(data, p.MaxPoints)
	for c := range r.Components {
		direction, span := fit.Directions.Row(c), fit.Ranges[c]
		if data.Dim() == 1 && p.Method != gpcaLog {
			reach := gpca.Reach(e.Space, direction)
			span = gpca.Range{Lo: max(span.Lo, reach.Lo), Hi: min(span.Hi, reach.Hi)}
		}
		r.Components[c].Direction = Direction{data.Dim(), e.Field(direction)}
		r.Components[c].Modes, err = modesAlong(ctx, direction, span, func(vector []float64) Mode { return Mode{Measure: e.measure(vector)} })
		if err != nil {
			return nil, otcore.Convergence{}, err
		}
	}
	if data.Dim() > 1 {
		r.describeMaps(fit, e.Rows)
	} else if p.Method == gpcaLog {
		r.Invalid = new(fit.Count(gpca.Outside(e.Space)))
	}
	return r, fit.Convergence, nil
}

func (p *GPCAParams) fit(ctx context.Context, e *tangent.Embedding, control otcore.Control) (*gpca.Fit, error) {
	switch line := e.Base.Dim == 1; {
	case p.Method == gpcaGlobal:
		return gpca.GlobalLine(ctx, e, p.Components, control)
	case p.Method == gpcaEuclidean, p.Method == gpcaLog && line:
		return gpca.Linear(ctx, e.Rows, p.Components)
	case p.Method == gpcaLog:
		return gpca.LogMaps(ctx, e, p.Components, control.Progress)
	case line:
		return gpca.NestedLine(ctx, e, p.Components, control)
	default:
		return gpca.NestedMaps(ctx, e, p.Components, control)
	}
}

// projectRows places measures on directions, where that needs no transport plans.
func (p *GPCAParams) projectRows(ctx context.Context, e *tangent.Embedding, directions tangent.Matrix) (gpca.Projection, error) {
	if p.Method == gpcaEuclidean || p.Method == gpcaLog {
		return gpca.ProjectLinear(ctx, e.Rows, directions)
	}
	return gpca.ProjectLine(ctx, e, directions)
}

// newResult pads a fit to the components asked for, and
// returns the part of the result that is the same for every method.
func (p *GPCAParams) newResult(ctx context.Context, data *dataset.Dataset, fit *gpca.Fit, e *tangent.Embedding) (*GPCAResult, error) {
	fit.Pad(min(p.Components, e.Rows.Width))
	r := &GPCAResult{
		Space: newSpace(data), Roster: newRoster(data),
		TotalVariance: fit.MeanResidual(0), Scores: scoreRows(fit.Projection, fit.Len()), Residuals: fit.Residuals,
	}
	for c, span := range fit.Ranges {
		r.Components = append(r.Components, Component{
			Range: []float64{span.Lo, span.Hi}, Residual: fit.MeanResidual(c + 1),
			Explained:  shareOf(fit.MeanResidual(c)-fit.MeanResidual(c+1), r.TotalVariance),
			Cumulative: shareOf(r.TotalVariance-fit.MeanResidual(c+1), r.TotalVariance),
		})
	}
	if p.Bootstrap == 0 {
		return r, nil
	}
	added, cumulative, err := gpca.Bootstrap{
		Replicates: p.Bootstrap, Confidence: p.Confidence, Seed: p.Seed, Project: p.projectRows,
		Refit: func(ctx context.Context, half *tangent.Embedding) (*gpca.Fit, error) {
			return p.fit(ctx, half, p.control(nil))
		},
	}.Intervals(ctx, e, fit)
	if err != nil {
		return nil, err
	}
	for c := range r.Components {
		r.Components[c].ExplainedInterval = []float64{added[c].Lo, added[c].Hi}
		r.Components[c].CumulativeInterval = []float64{cumulative[c].Lo, cumulative[c].Hi}
	}
	return r, nil
}

// describeMaps adds what only data above one dimension has.
func (r *GPCAResult) describeMaps(fit *gpca.Fit, vectors tangent.Matrix) {
	total := simd.Dot(vectors.Data, vectors.Data)
	r.TangentVariance = new(total / float64(vectors.Len()))
	for c := range r.Components {
		along := 0.0
		for i := range vectors.Len() {
			t := simd.Dot(vectors.Row(i), fit.Directions.Row(c))
			along += t * t
		}
		r.Components[c].TangentExplained, r.Components[c].GeodesicRatio = new(shareOf(along, total)), &fit.Ratios[c]
	}
}

// shareOf returns part/whole, or 0 if there is nothing to share.
func shareOf(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}

// scoreRows returns a row of k scores for each measure, ending in zeros if the projection has fewer.
func scoreRows(p gpca.Projection, k int) [][]float64 {
	scores := rows(make([]float64, k*len(p.Residuals)), k)
	for c, column := range p.Scores {
		for i, t := range column {
			scores[i][c] = t
		}
	}
	return scores
}

const modesEach = 5

// modesAlong draws a direction at both ends of a range, at zero and halfway between.
func modesAlong(ctx context.Context, direction []float64, span gpca.Range, draw func(vector []float64) Mode) ([]Mode, error) {
	times := [modesEach]float64{span.Lo, span.Lo / 2, 0, span.Hi / 2, span.Hi}
	var modes []Mode
	for _, t := range slices.Compact(times[:]) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		vector := make([]float64, len(direction))
		simd.Axpy(t, direction, vector)
		mode := draw(vector)
		mode.T = t
		modes = append(modes, mode)
	}
	return modes, nil
}
