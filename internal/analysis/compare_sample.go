package analysis

import (
	"context"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/gpca"
	"github.com/wasserstat/wasserstat/internal/otcore/inference"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/table"
)

// Geometry says in what space compare, regress or cluster measured its distances.
type Geometry struct {
	TangentSpace  bool        `json:"tangent_space" doc:"True above 1-D, where distances, variances and means are those of the tangent space at the barycenter, which approximate Wasserstein ones."`
	TangentShare  *float64    `json:"tangent_share,omitempty" doc:"Above 1-D, the share of the mean squared Wasserstein distance from the barycenter that the tangent space holds."`
	TotalVariance float64     `json:"total_variance" doc:"The mean squared distance of the measures from their barycenter."`
	Reduced       int         `json:"reduced,omitempty" doc:"How many measures were reduced to max_points."`
	Scores        [][]float64 `json:"scores" doc:"Each measure's place on the two leading principal axes of that space, to plot."`
}

// embeddedSample is an embedding whose rows have been handed over to a sample.
type embeddedSample struct {
	*embedding
	sample   *inference.Sample
	geometry Geometry
}

// embedSample embeds the data for inference, and returns the Progress of the work that is left.
func (t *Tangent) embedSample(ctx context.Context, data *dataset.Dataset, seed int64, progress otcore.Progress) (*embeddedSample, otcore.Progress, error) {
	above, share := data.Dim() > 1, 0.05
	if above {
		share = 0.9
	}
	e, err := t.embed(ctx, data, seed, progress.Part(0, share))
	if err != nil {
		return nil, nil, err
	}
	base := e.Vector(e.Base.Coords)
	sample, err := inference.NewSample(ctx, e.Rows, math.Sqrt(simd.Dot(base, base)))
	if err != nil {
		return nil, nil, err
	}
	geometry := Geometry{TangentSpace: above, TotalVariance: sample.Variance, Reduced: countReduced(data, t.MaxPoints)}
	if whole := stat.Mean(e.Distances2, nil); above && whole > 0 {
		geometry.TangentShare = new(min(1, sample.Variance/whole))
	}
	plane, err := gpca.Linear(ctx, e.Rows, 2)
	if err != nil {
		return nil, nil, err
	}
	for _, scores := range plane.Scores {
		floats.Scale(math.Sqrt(sample.Variance), scores) // the sample gave the rows variance 1
	}
	geometry.Scores = scoreRows(plane.Projection, 2)
	return &embeddedSample{e, sample, geometry}, progress.Part(share, 1), nil
}

// sampleCost estimates a job that embeds the data, holds further copies of its
// vectors, makes passes over them, and returns so many measures. It also returns the width of a vector.
func (t *Tangent) sampleCost(data *dataset.Dataset, copies int, passes float64, measures int) (cost Cost, width int) {
	const (
		bytesPerValue  = 96 // in memory, and as JSON in a growing buffer
		planeMeasures  = 32 // the solver of the principal axes holds about as much as so many measures
		densityValues  = 512
		secondsPerCell = 2e-10
	)
	atoms := t.atoms(data)
	width = atoms * data.Dim()
	values := width + 2*atoms + densityValues
	if data.Dim() > 1 && sketchable(data) {
		values = max(values, data.Grid.Len())
	}
	cost, cells := t.cost(data), int64(data.Len())*int64(width)
	cost.Memory += 8*cells*int64(copies) + bytesPerValue*(int64(measures+planeMeasures)*int64(values)+int64(data.Len()*(8+len(data.Labels))))
	cost.Work += secondsPerCell * passes * float64(cells)
	return cost, width
}

// withTidyLabels returns the data with one spelling for each value of the named
// labels: without surrounding spaces and, in a label of numbers, as first written.
func withTidyLabels(data *dataset.Dataset, names ...string) *dataset.Dataset {
	const exactDigits = 15 // longer codes could differ and yet be the same float64
	tidy := *data
	tidy.Labels = slices.Clone(data.Labels)
	for k, label := range data.Labels {
		if !slices.Contains(names, label.Name) {
			continue
		}
		values := make([]string, len(label.Values))
		for i, value := range label.Values {
			values[i] = strings.TrimSpace(value)
		}
		tidy.Labels[k].Values = values
		numbers, faults := labelNumbers(values)
		if faults != nil {
			continue
		}
		spellings := map[float64]string{}
		for i, x := range numbers {
			if first, seen := spellings[x]; seen && len(values[i]) <= exactDigits {
				values[i] = first
			} else if !seen {
				spellings[x] = values[i]
			}
		}
	}
	return &tidy
}

// PermutationTest is a test that rejects for large values of its statistic.
type PermutationTest struct {
	Statistic float64   `json:"statistic"`
	PValue    float64   `json:"p_value" doc:"(1+b)/(1+B), if b of the B permutations gave a statistic as large."`
	Permuted  []float64 `json:"permuted,omitempty" doc:"The statistic under the first 1000 permutations, to plot."`
}

const defaultPermutations = 999

func newPermutationTest(test inference.Test) PermutationTest {
	return PermutationTest{test.Statistic, test.P, test.Null[:min(len(test.Null), 1000)]}
}

// measures returns the measure that each vector stands for.
func (e *embeddedSample) measures(ctx context.Context, vectors [][]float64) ([]Measure, error) {
	measures := make([]Measure, len(vectors))
	return measures, parallel.For(ctx, len(vectors), func(_, k int) error {
		measures[k] = e.measure(vectors[k])
		return nil
	})
}

// fieldOf returns one field of each element.
func fieldOf[T, F any](all []T, field func(T) F) []F {
	fields := make([]F, len(all))
	for k, element := range all {
		fields[k] = field(element)
	}
	return fields
}

func wholeNumbers(values []int) []float64 {
	return fieldOf(values, func(value int) float64 { return float64(value) })
}

// columnArrays returns a table's columns as arrays, under names that start with prefix.
func columnArrays(prefix string, t table.Table) []table.Array {
	return fieldOf(t.Columns, func(c table.Column) table.Array {
		return table.Array{Name: prefix + "_" + c.Name, Shape: []int{c.Len()}, Numbers: c.Numbers, Text: c.Text}
	})
}

// stackedArrays stacks the arrays of measures that have the same shapes along a new first axis.
func stackedArrays(prefix string, measures []Measure) []table.Array {
	arrays := modeArrays(prefix, fieldOf(measures, func(m Measure) Mode { return Mode{Measure: m} }))
	return arrays[:len(arrays)-1] // the last holds the modes' times
}
