package analysis

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/inference"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

var regressJob = define("regress", "How the measures depend on numeric and categorical labels, with predicted distributions.", planRegress)

// RegressParams asks for a Fréchet regression.
type RegressParams struct {
	Common
	Tangent
	Predictors   []string `json:"predictors" nullable:"false" minItems:"1" maxItems:"32" doc:"Labels. One whose values are all numbers is numeric, and one with none is categorical."`
	Categorical  []string `json:"categorical,omitempty" maxItems:"32" doc:"Predictors to take as categories although they hold numbers, such as site codes."`
	At           Settings `json:"at,omitzero" doc:"Where to predict, as in [{\"dose\": 10, \"site\": \"A\"}], {\"dose\": [0, 10]} or, for one predictor, [0, 10]. A predictor that is left out stays at its mean. Default: each predictor in turn, at five values or at its categories."`
	Permutations int      `json:"permutations,omitempty" minimum:"1" maximum:"1000000" doc:"Default: 999."`
	// Domain hides Tangent's domain, whose default would cut off a trend at the edge of the data.
	Domain []float64 `json:"domain,omitempty" minItems:"2" maxItems:"2" doc:"In 1-D, the interval that predictions must lie in. Default: a histogram's outer edges; samples have no bounds, except that those with no negative value keep to 0 and above."`
}

// regression is a checked request for a regression.
type regression struct {
	data        *dataset.Dataset
	params      *RegressParams
	design      *design
	points      [][]float64 // the design's columns at each setting
	predictions []Prediction
}

func planRegress(ctx context.Context, in *input, p *RegressParams) (task[RegressResult], error) {
	work := task[RegressResult]{leaner: "predict at fewer values, " + embedLeaner}
	r := &regression{data: withTidyLabels(in.data, p.Predictors...), params: p}
	var err error
	if r.design, err = newDesign(ctx, r.data, p.Predictors, p.Categorical); err != nil {
		return work, err
	}
	if err := p.resolve(r.data); err != nil {
		return work, err
	}
	if len(p.At.Named) == 0 {
		p.At.Named = r.design.defaultSettings()
	}
	for k, setting := range p.At.Named {
		point, outside, err := r.design.locate(fmt.Sprintf("params.at[%d]", k), setting)
		if err != nil {
			return work, err
		}
		r.points = append(r.points, point)
		r.predictions = append(r.predictions, Prediction{At: setting, Name: setting.describe(p.Predictors), Extrapolated: outside})
	}
	n, columns := r.data.Len(), len(r.design.Means)
	var width int
	work.cost, width = p.sampleCost(r.data, 1, float64(r.tests()*columns)*float64(p.Permutations), len(r.points)+columns+1)
	work.cost.Memory += inference.PermutationMemory(n, width, columns, p.Permutations) + 3*8*int64(n*columns)
	work.run = func(ctx context.Context, progress otcore.Progress) (*RegressResult, otcore.Convergence, error) {
		result, err := r.run(ctx, progress)
		return result, otcore.Direct, err
	}
	return work, nil
}

func (p *RegressParams) resolve(data *dataset.Dataset) error {
	p.Permutations = cmp.Or(p.Permutations, defaultPermutations)
	p.Tangent.Domain = p.Domain
	if err := p.Tangent.resolve(data); err != nil {
		return err
	}
	switch {
	case p.Domain != nil || data.Dim() > 1:
	case data.Kind == dataset.Histograms:
		p.Domain = p.Tangent.Domain
	case p.Tangent.Domain[0] >= 0:
		p.Tangent.Domain = []float64{0, math.Inf(1)}
	default:
		p.Tangent.Domain = []float64{math.Inf(-1), math.Inf(1)}
	}
	return p.At.name(p.Predictors)
}

// tests returns the number of tests: the model's, and each predictor's if there are several.
func (r *regression) tests() int {
	if len(r.design.predictors) == 1 {
		return 1
	}
	return 1 + len(r.design.predictors)
}

func (r *regression) run(ctx context.Context, progress otcore.Progress) (*RegressResult, error) {
	e, progress, err := r.params.embedSample(ctx, r.data, r.params.Seed, progress)
	if err != nil {
		return nil, err
	}
	fit, err := inference.Regress(ctx, e.sample, r.design.Design)
	if err != nil {
		return nil, err
	}
	result := &RegressResult{Space: newSpace(r.data), Roster: newRoster(r.data), Geometry: e.geometry, Barycenter: e.base()}
	if result.Residuals, err = fit.Residuals(ctx, e.repair); err != nil {
		return nil, err
	}
	if n := float64(r.data.Len()); e.sample.Variance > 0 {
		left := min(1, stat.Mean(result.Residuals, nil)/e.sample.Variance)
		result.RSquared, result.AdjustedRSquared = 1-left, 1-left*(n-1)/(n-1-float64(len(r.design.Means)))
	}
	if result.Predictions, err = r.predict(ctx, e, fit); err != nil {
		return nil, err
	}
	for _, p := range r.design.predictors {
		for column := p.lo; column < p.hi; column++ {
			slope := fit.Slopes.Row(column)
			c := Coefficient{Predictor: p.name, Size: math.Sqrt(simd.Dot(slope, slope)), Direction: Direction{r.data.Dim(), e.Field(slope)}}
			if p.levels != nil {
				c.Level = p.levels[column-p.lo+1]
			}
			result.Coefficients = append(result.Coefficients, c)
		}
	}
	return result, r.test(ctx, fit, result, progress)
}

// repair replaces a vector by that of the nearest measure. Above 1-D, every vector has one of its own.
func (e *embeddedSample) repair(vector []float64) {
	if e.Base.Dim == 1 {
		e.Log(vector, e.Exp(vector).Coords)
	}
}

func (r *regression) predict(ctx context.Context, e *embeddedSample, fit *inference.Regression) ([]Prediction, error) {
	vectors, predictions := fieldOf(r.points, fit.Predict), slices.Clone(r.predictions)
	measures, err := e.measures(ctx, vectors)
	if err != nil {
		return nil, err
	}
	for k, m := range measures {
		predictions[k].Measure = m
		if m.Quantiles != nil {
			predictions[k].Adjustment = math.Sqrt(simd.Distance2(m.Quantiles, e.Move(vectors[k]).Coords) / float64(len(m.Quantiles)))
		}
	}
	return predictions, nil
}

// test adds the model's test to the result, and each predictor's.
func (r *regression) test(ctx context.Context, fit *inference.Regression, result *RegressResult, progress otcore.Progress) error {
	permutations := inference.Permutations{Count: r.params.Permutations, Seed: r.params.Seed, Progress: stepOf(progress, 0, r.tests())}
	test, err := fit.Test(ctx, 0, len(r.design.Means), permutations)
	if err != nil {
		return err
	}
	result.PermutationTest = newPermutationTest(test)
	for k, p := range r.design.predictors {
		if r.tests() > 1 {
			permutations.Progress = stepOf(progress, k+1, r.tests())
			if test, err = fit.Test(ctx, p.lo, p.hi, permutations); err != nil {
				return err
			}
		}
		term := Term{Predictor: p.name, Levels: p.levels, PartialRSquared: test.Statistic, PValue: test.P}
		if p.levels == nil {
			term.Range = []float64{p.least, p.most}
		}
		result.Terms = append(result.Terms, term)
	}
	return nil
}
