package barycenter

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/sinkhorn"
)

func (d design) problem(seed, n, p int) sinkhorn.Barycenter {
	return sinkhorn.Barycenter{Grid: d.grid, Inputs: d.histograms(otcore.Rand(int64(seed), -1), n, p), Weights: otcore.Uniform(n), Epsilon: LeastCandidate(d.grid)}
}

// ruleErrors returns the squared L2 errors of the two rules' choices, then of the best candidate in hindsight.
func ruleErrors(t *testing.T, problem sinkhorn.Barycenter, seed int, truth []float64) []float64 {
	t.Helper()
	path := newEpsilonPath(problem, int64(seed))
	var errors []float64
	for path.next.Epsilon < 30 {
		if err := path.extend(t.Context(), nil); err != nil {
			t.Fatal(err)
		}
		errors = append(errors, simd.Distance2(path.candidates[len(errors)].Masses, truth))
	}
	var chosen []float64
	for _, rule := range []Rule{CovarianceRule, GoldenshlugerLepski} {
		var s Selection
		for k := 1; k <= len(errors) && !s.add(rule, path.candidates[:k]); {
			k++
		}
		chosen = append(chosen, errors[s.Best])
	}
	return append(chosen, slices.Min(errors))
}

func TestStudyEpsilon(t *testing.T) {
	cases := []struct {
		name string
		design
		n, p int
	}{
		{"1-D bimodal", bimodalLine, 15, 50}, {"2-D peaked", peakedPlane, 8, 15},
		{"1-D bimodal", bimodalLine, 8, 15}, {"2-D peaked", peakedPlane, 15, 50},
		{"1-D peaked", peakedLine, 15, 50}, {"1-D peaked", peakedLine, 8, 15},
		{"1-D smooth", smoothLine, 15, 50}, {"1-D smooth", smoothLine, 8, 15},
		{"2-D smooth", smoothPlane, 15, 50}, {"2-D smooth", smoothPlane, 8, 15},
	}
	for _, c := range cases[:studySize(2, len(cases))] {
		t.Run(fmt.Sprintf("%s n=%d p=%d", c.name, c.n, c.p), func(t *testing.T) {
			truth, sums := c.barycenter(t), make([]float64, 3)
			for seed := range studySize(4, 40) {
				simd.Axpy(1, ruleErrors(t, c.problem(seed, c.n, c.p), seed, truth), sums)
			}
			t.Logf("error over the best candidate's: covariance %.2f, Goldenshluger-Lepski %.2f", sums[0]/sums[2], sums[1]/sums[2])
			if sums[0] > 2*sums[2] {
				t.Error("the default rule has over twice the least error")
			}
		})
	}
}

func TestSelectionGoesPastItsChoice(t *testing.T) {
	for _, rule := range []Rule{CovarianceRule, GoldenshlugerLepski} {
		s, err := SelectEpsilon(t.Context(), smoothLine.problem(1, 8, 15), rule, 0, nil)
		if err != nil {
			t.Fatal(err)
		}
		last := len(s.Epsilons) - 1
		if s.Best == 0 || s.Best > last-2 || s.Bias[last] < s.Criterion[s.Best] || s.Epsilons[last] != math.Ldexp(s.Epsilons[0], last) {
			t.Errorf("the curve does not bracket its minimum: %+v", s)
		}
	}
}

func TestLeastCandidateSparesAFineAxis(t *testing.T) {
	for fineStep, want := range map[float64]float64{12: 288, 5: 288, 2: 72, 0.01: 18} {
		if got := LeastCandidate(otcore.Grid{Axes: [][]float64{{0, 12}, {0, fineStep}, {7}}}); got != want {
			t.Errorf("steps of 12 and %g: epsilon %g, want %g", fineStep, got, want)
		}
	}
}

func TestLooseReplicatesKeepTheVariance(t *testing.T) {
	problem := peakedPlane.problem(0, 8, 200)
	path := newEpsilonPath(problem, 0)
	if err := path.extend(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	var replicates [][]float64
	for b := range EpsilonReplicates {
		problem.Weights = path.resampler.Weights(otcore.Uniform(8), b)
		solution, err := problem.Solve(t.Context(), otcore.Control{Tolerance: sinkhorn.BarycenterTolerance, MaxIterations: sinkhorn.MaxIterations})
		if err != nil {
			t.Fatal(err)
		}
		replicates = append(replicates, solution.Masses)
	}
	var want float64
	for _, replicate := range replicates {
		want += simd.Distance2(replicate, Mixture(replicates, otcore.Uniform(EpsilonReplicates))) * 8 / 7 / (EpsilonReplicates - 1)
	}
	if got := path.candidates[0].Variance; math.Abs(got/want-1) > 0.05 {
		t.Errorf("variance %g, against %g from converged solves", got, want)
	}
}
