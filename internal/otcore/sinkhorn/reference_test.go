package sinkhorn

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

// The references are the textbook iterations in logarithms, on a dense cost
// matrix. They share no code with the solvers.

func logSumExp(n int, term func(j int) float64) float64 {
	top, sum := math.Inf(-1), 0.0
	for j := range n {
		top = max(top, term(j))
	}
	if math.IsInf(top, -1) {
		return top
	}
	for j := range n {
		sum += math.Exp(term(j) - top)
	}
	return top + math.Log(sum)
}

// denseBlur returns log Σ_j exp(g_j − |x_i − y_j|²/ε).
func denseBlur(x, y otcore.Cloud, g []float64, epsilon float64) []float64 {
	out := make([]float64, x.Len())
	for i := range out {
		out[i] = logSumExp(len(g), func(j int) float64 { return g[j] - otcore.Cost(x.Point(i), y.Point(j))/epsilon })
	}
	return out
}

// logRatio returns log(masses) − logs.
func logRatio(masses, logs []float64) []float64 {
	out := make([]float64, len(masses))
	for j := range out {
		out[j] = math.Log(masses[j]) - logs[j]
	}
	return out
}

func referenceTransport(a, b otcore.Cloud, epsilon float64) (cost, entropic float64) {
	var f, g []float64
	g = make([]float64, b.Len())
	for change := 1.0; change > 1e-11; {
		f = logRatio(a.Masses(), denseBlur(a, b, g, epsilon))
		next := logRatio(b.Masses(), denseBlur(b, a, f, epsilon))
		change, g = 0, slices.Clone(g)
		for j, mass := range b.Masses() {
			if mass > 0 {
				change = max(change, math.Abs(next[j]-g[j]))
			}
		}
		g = next
	}
	for i := range f {
		for j := range g {
			c := otcore.Cost(a.Point(i), b.Point(j))
			if mass := math.Exp(f[i] + g[j] - c/epsilon); mass > 0 {
				cost += mass * c
				entropic += mass * (c + epsilon*math.Log(mass))
			}
		}
	}
	return cost, entropic
}

func referenceBarycenter(b Barycenter, iterations int) []float64 {
	n := b.Grid.Len()
	nodes := b.Grid.Cloud(otcore.Uniform(n))
	f, logR, logC := make([][]float64, len(b.Inputs)), make([]float64, n), make([]float64, n)
	for i := range f {
		f[i] = make([]float64, n)
	}
	for range iterations {
		copy(logR, logC)
		for i, q := range b.Inputs {
			q = slices.Clone(q)
			for j := range q {
				q[j] = (1-b.Floor*float64(n))*q[j] + b.Floor
			}
			f[i] = denseBlur(nodes, nodes, logRatio(q, denseBlur(nodes, nodes, f[i], b.Epsilon)), b.Epsilon)
			for j := range logR {
				logR[j] += b.Weights[i] * f[i][j]
			}
		}
		for j := range logR {
			logR[j] = max(logR[j], math.Log(b.Floor))
			for i := range f {
				f[i][j] = logR[j] - f[i][j]
			}
		}
		if b.Debiased {
			for j, logKc := range denseBlur(nodes, nodes, logC, b.Epsilon) {
				logC[j] = (logC[j] + logR[j] - logKc) / 2
			}
		}
	}
	for j := range logR {
		logR[j] = math.Exp(logR[j])
	}
	return logR
}

func randomGrid(rng *rand.Rand, dim, maxSize int) otcore.Grid {
	var grid otcore.Grid
	for range dim {
		axis, step, regular := []float64{100 * rng.NormFloat64()}, 0.5+rng.Float64(), rng.IntN(2) == 0
		for j := range rng.IntN(maxSize) {
			next := axis[0] + float64(j+1)*step
			if !regular {
				next = axis[j] + 0.2 + 1.6*rng.Float64()
			}
			axis = append(axis, next)
		}
		grid.Axes = append(grid.Axes, axis)
	}
	return grid
}

// randomMasses leaves about the given share of the masses empty.
func randomMasses(rng *rand.Rand, n int, emptyShare float64) []float64 {
	masses := make([]float64, n)
	for j := range masses {
		if rng.Float64() >= emptyShare {
			masses[j] = rng.ExpFloat64()
		}
	}
	masses[rng.IntN(n)] += 0.1
	otcore.Normalize(masses)
	return masses
}

func distanceL1(a, b []float64) float64 {
	var sum float64
	for j := range a {
		sum += math.Abs(a[j] - b[j])
	}
	return sum
}

func within(tolerance float64) otcore.Control {
	return otcore.Control{Tolerance: tolerance, MaxIterations: MaxIterations}
}
