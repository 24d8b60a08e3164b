package analysis

import (
	"cmp"
	"context"
	"math"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/inference"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

var compareJob = define("compare", "Whether groups of measures differ, in their barycenters or their spreads.", planCompare)

// CompareParams asks for a Fréchet analysis of variance.
type CompareParams struct {
	Common
	Tangent
	GroupBy      string `json:"group_by" minLength:"1" doc:"The label whose values are the groups."`
	Strata       string `json:"strata,omitempty" doc:"A label, such as a site or a subject. Measures are exchanged only with others that have the same value."`
	Permutations int    `json:"permutations,omitempty" minimum:"1" maximum:"1000000" doc:"Default: 999, and 1000 more for each further 25 pairs, so that Holm's correction leaves room below 0.05."`
	Pairwise     *bool  `json:"pairwise,omitempty" doc:"Also compare every two groups, of at most 50. Default: true for up to 12 groups."`
}

const (
	defaultPairedGroups = 12
	maxPairedGroups     = 50
)

// comparison is a checked request to compare groups.
type comparison struct {
	data           *dataset.Dataset
	params         *CompareParams
	groups, strata grouping
}

func planCompare(_ context.Context, in *input, p *CompareParams) (task[CompareResult], error) {
	work := task[CompareResult]{leaner: embedLeaner}
	c := &comparison{data: withTidyLabels(in.data, p.GroupBy, p.Strata), params: p}
	if err := c.divide(); err != nil {
		return work, err
	}
	if err := p.resolve(c.data); err != nil {
		return work, err
	}
	g := len(c.groups.names)
	if p.Pairwise = cmp.Or(p.Pairwise, new(g <= defaultPairedGroups)); *p.Pairwise && g > maxPairedGroups {
		return work, invalid.Field("params.pairwise", "serves up to %d groups, and label %q has %d; remove it, or choose groups with select.where",
			maxPairedGroups, p.GroupBy, g)
	}
	pairs, sweeps := 1, 1 // each measure takes part in one test for each other group
	if *p.Pairwise && g > 2 {
		pairs, sweeps = g*(g-1)/2, g
	}
	p.Permutations = cmp.Or(p.Permutations, defaultPermutations+1000*((pairs-1)/25))
	var width int
	work.cost, width = p.sampleCost(c.data, 2, 2*float64(sweeps)*float64(p.Permutations), g)
	work.cost.Memory += inference.PermutationMemory(c.data.Len(), width, g, p.Permutations)
	work.run = func(ctx context.Context, progress otcore.Progress) (*CompareResult, otcore.Convergence, error) {
		result, err := c.run(ctx, sweeps, progress)
		return result, otcore.Direct, err
	}
	return work, nil
}

// divide finds the groups and the strata, and refuses those that allow no test.
func (c *comparison) divide() (err error) {
	p := c.params
	if p.GroupBy == "" {
		return invalid.Field("params.group_by", "is required; name the label whose values are the groups")
	}
	if c.groups, err = groupByLabel(c.data, "params.group_by", p.GroupBy); err != nil {
		return err
	}
	if len(c.groups.names) == 1 {
		return invalid.Field("params.group_by", "label %q is %s for every selected measure; choose a label with two or more values",
			p.GroupBy, quoteSome(c.groups.names))
	}
	if p.Strata == "" {
		c.strata.of = make([]int, c.data.Len())
		return nil
	}
	values, err := completeLabel(c.data, "params.strata", p.Strata)
	if err != nil {
		return err
	}
	if c.strata = newGrouping(values); c.layout().Confounded() {
		return invalid.Field("params.strata", "no value of label %q occurs in two groups of label %q, so there is nothing to permute "+
			"and their effects cannot be told apart; remove strata, or choose another label", p.Strata, p.GroupBy)
	}
	return nil
}

func (c *comparison) layout() inference.Layout {
	return inference.Layout{Groups: c.groups.of, Strata: c.strata.of}
}

func (c *comparison) run(ctx context.Context, sweeps int, progress otcore.Progress) (*CompareResult, error) {
	p := c.params
	e, progress, err := p.embedSample(ctx, c.data, p.Seed, progress)
	if err != nil {
		return nil, err
	}
	permutations := inference.Permutations{Count: p.Permutations, Seed: p.Seed, Progress: stepOf(progress, 0, sweeps)}
	tests, err := inference.Compare(ctx, e.sample, c.layout(), permutations)
	if err != nil {
		return nil, err
	}
	parts, err := e.sample.Divide(ctx, c.groups.of, len(c.groups.names))
	if err != nil {
		return nil, err
	}
	result := &CompareResult{
		Space: newSpace(c.data), Roster: newRoster(c.data), Geometry: e.geometry,
		PermutationTest: newPermutationTest(tests.Joint), Location: newPermutationTest(tests.Location), Spread: newPermutationTest(tests.Spread),
		Explained: parts.Explained, Assignments: c.groups.of, Distances: parts.Distances,
	}
	centres, err := e.measures(ctx, parts.Means)
	if err != nil {
		return nil, err
	}
	for j, name := range c.groups.names {
		result.Groups = append(result.Groups, ComparedGroup{name, parts.Counts[j], parts.Variances[j], centres[j]})
	}
	if p.Strata != "" {
		strata, err := e.sample.Divide(ctx, c.strata.of, len(c.strata.names))
		if err != nil {
			return nil, err
		}
		result.StrataExplained = &strata.Explained
	}
	if !*p.Pairwise {
		return result, nil
	}
	pairs := []inference.Pair{{A: 0, B: 1, Comparison: tests}}
	if len(c.groups.names) > 2 {
		permutations.Progress = progress.Part(1/float64(sweeps), 1)
		pairs, err = inference.ComparePairs(ctx, e.sample, c.layout(), permutations)
	}
	result.Pairs = c.describePairs(pairs, parts.Means)
	return result, err
}

// describePairs corrects each kind of test for the number of pairs that could be tested.
func (c *comparison) describePairs(pairs []inference.Pair, means [][]float64) []ComparedPair {
	described := make([]ComparedPair, len(pairs))
	var families [3][]*PairTest
	for k, pair := range pairs {
		d := &described[k]
		*d = ComparedPair{
			A: c.groups.names[pair.A], B: c.groups.names[pair.B], Confounded: pair.Confounded,
			Distance: math.Sqrt(simd.Distance2(means[pair.A], means[pair.B])),
			PairTest: newPairTest(pair.Joint), Location: newPairTest(pair.Location), Spread: newPairTest(pair.Spread),
		}
		for kind, test := range []*PairTest{&d.PairTest, &d.Location, &d.Spread} {
			if !pair.Confounded {
				families[kind] = append(families[kind], test)
			}
		}
	}
	for _, family := range families {
		raw := make([]float64, len(family))
		for k, test := range family {
			raw[k] = test.PValue
		}
		for k, adjusted := range inference.Holm(raw) {
			family[k].PHolm = adjusted
		}
	}
	return described
}

func newPairTest(test inference.Test) PairTest {
	return PairTest{Statistic: test.Statistic, PValue: test.P, PHolm: 1}
}
