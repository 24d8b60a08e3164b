package analysis

import (
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
)

// cohort is the measures that one barycenter is taken of.
type cohort struct {
	*dataset.Dataset
	weights []float64 // positive, and summing to 1
	name    string    // of a group
	share   float64   // of the total weight
}

// newCohorts returns the cohort of all measures and, with group_by, that of each group.
func newCohorts(data *dataset.Dataset, p *BarycenterParams) (all cohort, groups []cohort, err error) {
	weights, err := p.Weights.resolve(data)
	if err != nil {
		return all, nil, err
	}
	var counted []int
	for i, weight := range weights {
		if weight > 0 {
			counted = append(counted, i)
		}
	}
	all = cohort{Dataset: data, weights: weights}.subset(counted)
	if p.Bootstrap > 0 && all.Len() < 2 {
		return all, nil, invalid.Field("params.bootstrap", "resampling needs at least 2 measures, and there is only %s; remove it", quoteSome(all.IDs()))
	}
	if p.GroupBy == "" {
		return all, nil, nil
	}
	byLabel, err := groupByLabel(all.Dataset, "params.group_by", p.GroupBy)
	if err != nil {
		return all, nil, err
	}
	for k, members := range byLabel.members {
		groups = append(groups, all.subset(members))
		groups[k].name = byLabel.names[k]
	}
	return all, groups, nil
}

func (c cohort) subset(members []int) cohort {
	data := *c.Dataset
	data.Measures, data.Labels = elementsAt(c.Measures, members), nil
	for _, label := range c.Labels {
		data.Labels = append(data.Labels, dataset.Label{Name: label.Name, Values: elementsAt(label.Values, members)})
	}
	weights := elementsAt(c.weights, members)
	return cohort{Dataset: &data, weights: weights, share: otcore.Normalize(weights)}
}

// resolve returns one weight per measure, scaled to sum to 1.
func (w BarycenterWeights) resolve(data *dataset.Dataset) ([]float64, error) {
	const field = "params.weights"
	weights := slices.Clone(w.List)
	switch {
	case w.Label != "":
		var err error
		if weights, err = numericLabel(data, field, w.Label); err != nil {
			return nil, err
		}
	case weights == nil:
		return otcore.Uniform(data.Len()), nil
	case len(weights) != data.Len():
		return nil, invalid.Field(field, "has %d numbers for %d measures; give one for each selected measure, in order", len(weights), data.Len())
	}
	if i := slices.IndexFunc(weights, func(weight float64) bool { return weight < 0 }); i >= 0 {
		return nil, invalid.Field(field, "weights[%d], of measure %q, is %g; a weight cannot be negative", i, data.Measures[i].ID, weights[i])
	}
	largest := slices.Max(weights)
	if largest == 0 {
		return nil, invalid.Field(field, "all are 0; at least one must be positive")
	}
	for i := range weights {
		weights[i] /= largest // so that their sum cannot overflow
	}
	otcore.Normalize(weights)
	return weights, nil
}

// sampleSize returns the number of observations behind a measure: the total of
// its weights if they are counts, or else its number of points, which is 0 for a histogram.
func sampleSize(m *dataset.Measure, dim int) float64 {
	isFraction := func(weight float64) bool {
		count := weight * m.Total
		return math.Abs(count-math.Round(count)) > 1e-9*count
	}
	if slices.ContainsFunc(m.Weights, isFraction) {
		return float64(len(m.Coords) / dim)
	}
	return math.Round(m.Total)
}

// smallestSample returns the least sampleSize in the cohort.
func (c cohort) smallestSample() float64 {
	least := math.Inf(1)
	for i := range c.Measures {
		least = min(least, sampleSize(&c.Measures[i], c.Dim()))
	}
	return least
}
