package barycenter

import (
	"math"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// Risk holds the terms of the bound, for n samples of size p on the line,
//
//	E W2²(barycenter, population barycenter) ≤ (1/n)∫Var Q(u)du + 2·J2/(p+1),
//
// where J2 = ∫F(1−F)/f = ∫u(1−u)Q′(u)²du belongs to the population barycenter
// (Bigot, "Statistical data analysis in the Wasserstein space").
type Risk struct {
	Between, Sampling, J2 float64
}

// EstimateRisk estimates the terms from the barycenter and the Fréchet variance
// of two or more measures. A sample size of 0 stands for measures known exactly.
func EstimateRisk(mean quantile.Func, variance float64, weights []float64, sampleSize float64) Risk {
	const mostCells = 200
	// Σw² is 1/n for equal weights. Its complement is summed over pairs, lest one dominant weight round it to 0.
	var pairs, before float64
	for _, w := range weights {
		pairs, before = pairs+2*w*before, before+w
	}
	risk := Risk{Between: variance / pairs * simd.Dot(weights, weights)}
	m := min(mostCells, mean.Len())
	if mean.Hi != nil {
		m = mostCells
	} else if sampleSize > 0 {
		m = int(min(float64(m), sampleSize))
	}
	cells := mean.Cells(m)
	for j := 1; j < m; j++ {
		u, slope := float64(j)/float64(m), (cells[j]-cells[j-1])*float64(m)
		risk.J2 += u * (1 - u) * slope * slope / float64(m)
	}
	if sampleSize > 0 {
		risk.Sampling = 2 * risk.J2 / (sampleSize + 1)
	}
	return risk
}

// VarianceBound holds the terms of bound (18) of the same survey, on the
// expected squared L2 error of a Sinkhorn barycenter on N nodes with floor ρ:
//
//	32L²/(ε²n) + (2L/ε)(√(N/p) + 2ρ(N+√N)),
//	L² = Σ_m (2ε·log N + max_{l,k}|C_ml − C_kl| − 2ε·log ρ)².
type VarianceBound struct {
	Between, Sampling, Lipschitz float64
}

// BoundVariance evaluates the bound, with 1/Σw² for n. A sample size of 0
// stands for measures known exactly.
func BoundVariance(grid otcore.Grid, epsilon, floor float64, weights []float64, sampleSize float64) VarianceBound {
	nodes := float64(grid.Len())
	var squares float64 // L²/ε²
	node := make([]float64, grid.Dim())
	for m := range grid.Len() {
		grid.Node(node, m)
		term := 2*(math.Log(nodes)-math.Log(floor)) + costOscillation(grid, node)/epsilon
		squares += term * term
	}
	noise := 2 * floor * (nodes + math.Sqrt(nodes))
	if sampleSize > 0 {
		noise += math.Sqrt(nodes / sampleSize)
	}
	root := math.Sqrt(squares)
	return VarianceBound{Between: 32 * squares * simd.Dot(weights, weights), Sampling: 2 * root * noise, Lipschitz: epsilon * root}
}

// costOscillation returns max_{l,k}|C_ml − C_kl| for node m, which is reached
// with l in the corner nearest to m and k in the opposite one.
func costOscillation(grid otcore.Grid, node []float64) float64 {
	var sum float64
	for k, axis := range grid.Axes {
		first, last := axis[0], axis[len(axis)-1]
		near := min(node[k]-first, last-node[k])
		sum += (last-first)*(last-first) - near*near
	}
	return sum
}
