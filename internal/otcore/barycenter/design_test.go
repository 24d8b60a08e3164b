package barycenter

import (
	"math/rand/v2"
	"os"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
)

// studySize returns the full size of a simulation if WASSERSTAT_STUDY is set, and else the quick one.
func studySize(quick, full int) int {
	if os.Getenv("WASSERSTAT_STUDY") != "" {
		return full
	}
	return quick
}

func between(rng *rand.Rand, lo, hi float64) float64 { return lo + (hi-lo)*rng.Float64() }

// twoGaussians is a mixture of two normal distributions with independent coordinates.
type twoGaussians struct {
	first    float64 // its weight
	mean, sd [2][]float64
}

func (g twoGaussians) sample(rng *rand.Rand, p int) otcore.Cloud {
	cloud := otcore.Cloud{Dim: len(g.mean[0])}
	for range p {
		part := 0
		if rng.Float64() > g.first {
			part = 1
		}
		for k, mean := range g.mean[part] {
			cloud.Coords = append(cloud.Coords, mean+g.sd[part][k]*rng.NormFloat64())
		}
	}
	return cloud
}

func (g twoGaussians) masses(grid otcore.Grid) []float64 {
	masses, node := make([]float64, grid.Len()), make([]float64, grid.Dim())
	for j := range masses {
		grid.Node(node, j)
		for part, mass := range []float64{g.first, 1 - g.first} {
			for k, x := range node {
				normal, half := distuv.Normal{Mu: g.mean[part][k], Sigma: g.sd[part][k]}, cellWidth(grid.Axes[k])/2
				mass *= normal.CDF(x+half) - normal.CDF(x-half)
			}
			masses[j] += mass
		}
	}
	otcore.Normalize(masses)
	return masses
}

// design is a population of measures whose barycenter is known.
type design struct {
	grid       otcore.Grid
	draw       func(*rand.Rand) twoGaussians
	barycenter func(testing.TB) []float64
}

// lineDesign takes the population's barycenter from the quantile functions of 1,000 of its members.
func lineDesign(draw func(*rand.Rand) twoGaussians) design {
	grid := otcore.RegularGrid([]int{256}, []float64{-7}, []float64{7})
	return design{grid, draw, func(t testing.TB) []float64 {
		rng, edges := otcore.Rand(-1, 0), otcore.Edges(grid.Axes[0])
		funcs := make([]quantile.Func, 1000)
		for i := range funcs {
			funcs[i] = quantile.FromBins(edges, draw(rng).masses(grid))
		}
		mean, err := quantile.Barycenter(t.Context(), funcs, otcore.Uniform(len(funcs)))
		if err != nil {
			t.Fatal(err)
		}
		return mean.Histogram(edges)
	}}
}

func lineMixture(first, mean0, mean1, sd0, sd1 float64) twoGaussians {
	return twoGaussians{first, [2][]float64{{mean0}, {mean1}}, [2][]float64{{sd0}, {sd1}}}
}

// planeDesign shifts and stretches each axis of a mixture at random. Those maps
// are optimal and average to the identity, so the mixture is the barycenter.
func planeDesign(base twoGaussians) design {
	grid := otcore.RegularGrid([]int{48, 48}, []float64{-5, -5}, []float64{5, 5})
	draw := func(rng *rand.Rand) twoGaussians {
		moved := twoGaussians{first: base.first}
		for k := range 2 {
			shift, stretch := between(rng, -1, 1), between(rng, 0.8, 1.2)
			for part := range 2 {
				moved.mean[part] = append(moved.mean[part], shift+stretch*base.mean[part][k])
				moved.sd[part] = append(moved.sd[part], stretch*base.sd[part][k])
			}
		}
		return moved
	}
	return design{grid, draw, func(testing.TB) []float64 { return base.masses(grid) }}
}

var (
	bimodalLine = lineDesign(func(rng *rand.Rand) twoGaussians {
		return lineMixture(0.35, between(rng, -3, -1), between(rng, 1, 3), between(rng, 0.4, 0.9), between(rng, 0.4, 0.9))
	})
	peakedLine = lineDesign(func(rng *rand.Rand) twoGaussians {
		shift := between(rng, -2, 2)
		return lineMixture(between(rng, 0.3, 0.5), shift+between(rng, -1.4, -1), shift+between(rng, 1, 1.4), between(rng, 0.2, 0.4), between(rng, 0.3, 0.6))
	})
	smoothLine = lineDesign(func(rng *rand.Rand) twoGaussians {
		return lineMixture(0.5, between(rng, -1.7, -1.3), between(rng, 1.3, 1.7), between(rng, 0.8, 1.1), between(rng, 0.8, 1.1))
	})
	smoothPlane = planeDesign(twoGaussians{0.5, [2][]float64{{-1, -0.5}, {1, 0.5}}, [2][]float64{{0.9, 1}, {1, 0.8}}})
	peakedPlane = planeDesign(twoGaussians{0.4, [2][]float64{{-1.5, -1}, {1.2, 1}}, [2][]float64{{0.35, 0.4}, {0.6, 0.5}}})
)

// histograms draws n samples of p points, and bins them.
func (d design) histograms(rng *rand.Rand, n, p int) [][]float64 {
	inputs := make([][]float64, n)
	for i := range inputs {
		inputs[i] = d.grid.Bin(d.draw(rng).sample(rng, p))
	}
	return inputs
}
