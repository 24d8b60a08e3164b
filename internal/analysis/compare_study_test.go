package analysis

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/otcore"
)

// A subject is the law of one simulated sample, with its labels.
type subject struct {
	shift, spread float64 // the mean, and the standard deviation, of the sample's own mean
	group, site   int
	dose          float64
}

// simulateSubjects draws a normal sample, of random mean, scale and size, for each subject.
func simulateSubjects(rng *rand.Rand, dim int, subjects []subject) *dataset.Dataset {
	coords := make([][]float64, len(subjects))
	for i, s := range subjects {
		mean, scale := s.shift+s.spread*rng.NormFloat64(), math.Exp(0.25*rng.NormFloat64())
		for range dim * (20 + rng.IntN(20)) {
			coords[i] = append(coords[i], mean+scale*rng.NormFloat64())
		}
	}
	data := samples(dim, coords...)
	data.Labels = []dataset.Label{
		{Name: "group", Values: fieldOf(subjects, func(s subject) string { return "g" + strconv.Itoa(s.group) })},
		{Name: "site", Values: fieldOf(subjects, func(s subject) string { return "s" + strconv.Itoa(s.site) })},
		{Name: "dose", Values: fieldOf(subjects, func(s subject) string { return numberValue(s.dose).Text })},
	}
	return data
}

// subjectsIn returns groups of the given sizes, all alike until vary changes member k of a group.
func subjectsIn(vary func(s *subject, k int), sizes ...int) []subject {
	var subjects []subject
	for group, size := range sizes {
		for k := range size {
			s := subject{spread: 1, group: group, site: k % 3, dose: float64(k * k % 11)}
			if vary != nil {
				vary(&s, k)
			}
			subjects = append(subjects, s)
		}
	}
	return subjects
}

// TestSizeOfTheTests counts rejections at the 5% level where there is nothing to
// find. WASSERSTAT_STUDY=1 runs it in full.
func TestSizeOfTheTests(t *testing.T) {
	repeats, slack := 100, 0.065 // three standard errors
	if os.Getenv("WASSERSTAT_STUDY") != "" {
		repeats, slack = 2000, 0.015
	}
	// Most of each group is seen at a site of its own, and sites differ.
	confounded := func(s *subject, k int) {
		s.site = (s.group + max(0, k%5-2)) % 3
		s.shift, s.spread, s.dose = 2*float64(s.site), 1+float64(s.site)/2, s.dose+4*float64(s.site)
	}
	paired := func(s *subject, k int) { s.site, s.shift = k, float64(k) }
	shifted := func(s *subject, _ int) { s.shift = float64(s.group) }
	uneven := func(s *subject, _ int) { s.spread = 2 - float64(s.group) }
	const (
		plain      = `"group_by": "group", "pairwise": false`
		stratified = plain + `, "strata": "site"`
	)
	all := []string{"joint", "location", "spread"}
	for number, c := range []struct {
		name     string
		dim      int
		subjects []subject
		job      Definition
		params   string
		tests    []string
	}{
		{"two groups of 15", 1, subjectsIn(nil, 15, 15), compareJob, plain, all},
		{"groups of 2, 5, 10 and 25", 1, subjectsIn(nil, 2, 5, 10, 25), compareJob, plain, all},
		{"three groups of 5, in 2-D", 2, subjectsIn(nil, 5, 5, 5), compareJob, plain, all},
		{"three groups of 15, within confounded sites", 1, subjectsIn(confounded, 15, 15, 15), compareJob, stratified, all},
		{"12 matched pairs", 1, subjectsIn(paired, 12, 12), compareJob, stratified, all},
		{"groups of 15 and 45 with unequal spreads", 1, subjectsIn(uneven, 15, 45), compareJob, plain, all[1:2]},
		{"two groups of 30 with unequal barycenters", 1, subjectsIn(shifted, 30, 30), compareJob, plain, all[2:]},
		{"any pair of three groups of 10", 1, subjectsIn(nil, 10, 10, 10), compareJob, `"group_by": "group"`, []string{"holm"}},
		{"30 on dose and site", 1, subjectsIn(nil, 30), regressJob, `"predictors": ["dose", "site"], "at": {"dose": 0}`, []string{"model"}},
		{"15 on dose, in 2-D", 2, subjectsIn(nil, 15), regressJob, `"predictors": ["dose"], "at": 0`, []string{"model"}},
		{"45 on dose, given confounded sites", 1, subjectsIn(confounded, 15, 15, 15), regressJob, `"predictors": ["dose", "site"], "at": {"dose": 0}`, []string{"term"}},
	} {
		rejected := map[string]int{}
		if c.dim == 1 {
			c.params += `, "levels": 20`
		}
		for repeat := range repeats {
			l := newLab(t, simulateSubjects(otcore.Rand(int64(number), repeat), c.dim, c.subjects))
			for test, p := range pValuesOf(run[Result](l, c.job, "d0", fmt.Sprintf(`{%s, "permutations": 299, "seed": %d}`, c.params, -1-repeat))) {
				if p <= 0.05+1e-12 {
					rejected[test]++
				}
			}
		}
		for _, test := range c.tests {
			size := float64(rejected[test]) / float64(repeats)
			t.Logf("%-8s %-45s %-8s %.1f%% of %d", c.job.Name(), c.name, test, 100*size, repeats)
			near(t, c.name+": size of the "+test+" test", size, 0.05, slack)
		}
	}
}

func pValuesOf(result Result) map[string]float64 {
	if r, ok := result.(*RegressResult); ok {
		return map[string]float64{"model": r.PValue, "term": r.Terms[0].PValue}
	}
	r, holm := result.(*CompareResult), 1.0
	for _, pair := range r.Pairs {
		holm = min(holm, pair.PHolm)
	}
	return map[string]float64{"joint": r.PValue, "location": r.Location.PValue, "spread": r.Spread.PValue, "holm": holm}
}
