package tangent

import (
	"context"
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
	"github.com/wasserstat/wasserstat/internal/otcore/sinkhorn"
)

// Sketch estimates the barycenter of histograms by atoms on a lattice.
type Sketch struct {
	Lattice otcore.Grid // the histograms' grid, or a coarser one
	Atoms   otcore.Cloud
}

// A sketch is only a start for Maps, so its solve has a budget and cannot fail.
const (
	sketchNodes      = 1 << 15 // of the lattice
	sketchValues     = 1 << 18 // of all the histograms that it looks at
	sketchHistograms = 16      // it looks at this many, if there are, whatever their size
	sketchIterations = 200
	sketchTolerance  = 1e-2
	sketchFringe     = 3e-3 // the mass of the lightest nodes, which get no atom
)

// SketchMemory bounds the bytes that NewSketch needs.
const SketchMemory = 64 * 8 * sketchNodes * sketchHistograms

// NewSketch returns at most size atoms from the Sinkhorn barycenter of the
// histograms, or of a seeded sample of them if they are many. Its blur is
// harmless, as Maps moves the atoms back together, while the debiased barycenter
// takes three times the iterations and has grainy masses that show in every mode.
func NewSketch(ctx context.Context, grid otcore.Grid, histograms [][]float64, size int, seed int64) (Sketch, error) {
	var sample [][]float64
	occupied := 0
	for _, i := range otcore.Rand(seed, 0).Perm(len(histograms)) {
		if len(sample) >= sketchHistograms && len(sample)*min(grid.Len(), sketchNodes) >= sketchValues {
			break
		}
		sample, occupied = append(sample, histograms[i]), occupied+otcore.Occupied(histograms[i])
	}
	for factor := leastFactor(occupied/len(sample), size, grid.Dim()); ; factor++ {
		coarse := newBlocks(grid, factor)
		if coarse.lattice.Len() > sketchNodes {
			continue
		}
		masses, err := sketchMasses(ctx, coarse, sample)
		if err != nil {
			return Sketch{}, err
		}
		if otcore.Occupied(masses) <= size {
			return Sketch{Lattice: coarse.lattice, Atoms: coarse.lattice.Cloud(masses)}, nil
		}
		factor = max(factor, int(float64(factor)*math.Pow(float64(otcore.Occupied(masses))/float64(size), 1/float64(grid.Dim()))))
	}
}

// sketchMasses returns the histograms' barycenter on the lattice of the blocks, less its fringe.
func sketchMasses(ctx context.Context, coarse blocks, histograms [][]float64) ([]float64, error) {
	lattice, inputs := coarse.lattice, make([][]float64, len(histograms))
	err := parallel.For(ctx, len(inputs), func(_, i int) error {
		inputs[i] = coarse.pool(histograms[i])
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(inputs, func(other []float64) bool { return !slices.Equal(other, inputs[0]) }) {
		return inputs[0], nil
	}
	step := lattice.MaxStep()
	problem := sinkhorn.Barycenter{Grid: lattice, Inputs: inputs, Weights: otcore.Uniform(len(inputs)), Epsilon: step * step}
	solution, err := problem.Solve(ctx, otcore.Control{Tolerance: sketchTolerance, MaxIterations: sketchIterations})
	if err != nil {
		return nil, err
	}
	masses := solution.Masses
	floor, lighter := 0.0, 0.0
	for _, floor = range quantile.Sorted(masses) {
		if lighter += floor; lighter > sketchFringe {
			break
		}
	}
	for node, mass := range masses {
		if mass < floor {
			masses[node] = 0
		}
	}
	otcore.Normalize(masses)
	return masses, nil
}
