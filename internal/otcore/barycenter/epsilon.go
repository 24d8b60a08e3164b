package barycenter

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/resample"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/sinkhorn"
)

// EpsilonReplicates is the number of resamples from which a Rule's variances are estimated.
const EpsilonReplicates = 16

// maxCandidates bounds the doublings of epsilon, which span any grid's size.
const maxCandidates = 56

// Candidate is the Sinkhorn barycenter r at one epsilon, with its bootstrap.
type Candidate struct {
	Epsilon float64
	Masses  []float64
	// Variance is Σ Var r over the nodes, and Covariance is Σ Cov(r, r₀) with the first candidate.
	Variance, Covariance float64
}

// A Rule scores the last of some candidates, given in increasing order, by an
// estimate of its squared bias and a penalty for its variance. The least sum wins.
type Rule func(candidates []Candidate) (bias, variance float64)

// CovarianceRule scores ‖r − r₀‖² + 2·Σ Cov(r, r₀). Up to a constant, that is an
// unbiased estimate of the squared error about the mean of r₀.
func CovarianceRule(candidates []Candidate) (bias, variance float64) {
	last := candidates[len(candidates)-1]
	return simd.Distance2(last.Masses, candidates[0].Masses), 2 * last.Covariance
}

// GoldenshlugerLepski scores max (‖r − r′‖² − V(r′))₊ + V(r), over the less smooth r′.
func GoldenshlugerLepski(candidates []Candidate) (bias, variance float64) {
	last := candidates[len(candidates)-1]
	for _, rougher := range candidates {
		bias = max(bias, simd.Distance2(last.Masses, rougher.Masses)-rougher.Variance)
	}
	return bias, last.Variance
}

// Selection is the curve along which epsilon was chosen.
type Selection struct {
	Epsilons, Bias, Variance, Criterion []float64
	Best                                int
	Iterations                          int // of all the solves
}

// add scores one more candidate, and reports whether the curve has gone far
// enough: bias only grows, so none can win once it alone is past the best score.
func (s *Selection) add(rule Rule, candidates []Candidate) (enough bool) {
	bias, variance := rule(candidates)
	s.Epsilons = append(s.Epsilons, candidates[len(candidates)-1].Epsilon)
	s.Bias, s.Variance, s.Criterion = append(s.Bias, bias), append(s.Variance, variance), append(s.Criterion, bias+variance)
	s.Best = slices.Index(s.Criterion, slices.Min(s.Criterion))
	return len(candidates) > s.Best+2 && bias >= s.Criterion[s.Best]
}

// LeastCandidate returns the epsilon to start from, whose blur √(ε/2) is the
// grid's widest step. Where that would wipe out a much finer axis, it is three
// of the finest steps, but at least a quarter of the widest.
func LeastCandidate(grid otcore.Grid) float64 {
	blur := grid.MaxStep()
	for k, axis := range grid.Axes {
		if len(axis) > 1 {
			blur = min(blur, 3*otcore.Grid{Axes: grid.Axes[k : k+1]}.MaxStep())
		}
	}
	blur = max(blur, grid.MaxStep()/4)
	return 2 * blur * blur
}

// SelectMemory returns the bytes that SelectEpsilon needs beyond those of one solve.
func SelectMemory(grid otcore.Grid, n int, oneSolve int64) int64 {
	return int64(min(parallel.Width(), EpsilonReplicates))*oneSolve + 8*int64(grid.Len())*int64(EpsilonReplicates*(n+3)+maxCandidates)
}

// SelectEpsilon chooses among the problem's epsilon and its doublings. It goes
// on until no larger one can win, or the blur is as wide as the grid.
func SelectEpsilon(ctx context.Context, problem sinkhorn.Barycenter, rule Rule, seed int64, progress otcore.Progress) (*Selection, error) {
	var widest float64
	for _, axis := range problem.Grid.Axes {
		widest = max(widest, axis[len(axis)-1]-axis[0])
	}
	path, selection := newEpsilonPath(problem, seed), new(Selection)
	for k := 0; ; k++ {
		// Each candidate takes about two thirds of the work of the one before.
		done := 1 - math.Pow(2.0/3, float64(k))
		if err := path.extend(ctx, progress.Part(done, done+(1-done)/3)); err != nil {
			return nil, err
		}
		selection.Iterations = path.iterations
		if selection.add(rule, path.candidates) || path.candidates[k].Epsilon >= widest*widest || k+1 == maxCandidates {
			return selection, nil
		}
	}
}

// epsilonPath solves a problem at doubling epsilons, under the same resamples of its inputs.
type epsilonPath struct {
	next       sinkhorn.Barycenter
	resampler  resample.Resampler
	candidates []Candidate
	replicates [EpsilonReplicates]*sinkhorn.Solution // at the last epsilon
	first      [][]float64                           // each replicate's deviation from their mean, at the first epsilon
	iterations int
}

func newEpsilonPath(problem sinkhorn.Barycenter, seed int64) *epsilonPath {
	return &epsilonPath{next: problem, resampler: resample.New(seed, len(problem.Inputs))}
}

// ReplicateTolerance returns the Sinkhorn residual that suffices for a resample
// of n measures: a small fraction of the sampling noise, which falls as 1/√n.
func ReplicateTolerance(n int) float64 { return 0.03 / math.Sqrt(float64(n)) }

// extend adds the next candidate. Each solve starts from its own at the epsilon before.
func (p *epsilonPath) extend(ctx context.Context, progress otcore.Progress) error {
	n := len(p.next.Inputs)
	control := otcore.Control{Tolerance: ReplicateTolerance(n) / 10, MaxIterations: sinkhorn.MaxIterations, Progress: progress.Part(0, 0.2)}
	whole, err := p.next.Solve(ctx, control)
	if err != nil {
		return err
	}
	p.next.Start, p.iterations = whole, p.iterations+whole.Iterations
	control.Tolerance, control.Progress = ReplicateTolerance(n), nil
	deviations := make([][]float64, EpsilonReplicates)
	err = parallel.For(ctx, EpsilonReplicates, func(_, b int) error {
		problem := p.next
		problem.Weights, problem.Start = p.resampler.Weights(problem.Weights, b), cmp.Or(p.replicates[b], whole)
		replicate, err := problem.Solve(ctx, control)
		if err != nil {
			return err
		}
		p.replicates[b], deviations[b] = replicate, slices.Clone(replicate.Masses)
		progress.Part(0.2, 1).Report(float64(b) / EpsilonReplicates)
		return nil
	})
	if err != nil {
		return err
	}
	if p.first == nil {
		p.first = deviations
	}
	candidate := Candidate{Epsilon: p.next.Epsilon, Masses: whole.Masses}
	mean, unbias := Mixture(deviations, otcore.Uniform(EpsilonReplicates)), float64(n)/float64(n-1)/(EpsilonReplicates-1)
	for b, deviation := range deviations {
		simd.Sub(deviation, deviation, mean)
		candidate.Variance += unbias * simd.Dot(deviation, deviation)
		candidate.Covariance += unbias * simd.Dot(deviation, p.first[b])
		p.iterations += p.replicates[b].Iterations
	}
	p.candidates = append(p.candidates, candidate)
	p.next.Epsilon *= 2
	return nil
}
