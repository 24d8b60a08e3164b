package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
	"github.com/wasserstat/wasserstat/internal/table"
)

// Measure is a distribution in a result: weights on a grid, or on points.
type Measure struct {
	Axes      [][]float64 `json:"axes,omitempty" doc:"A grid's nodes, one list per dimension."`
	Points    [][]float64 `json:"points,omitempty" doc:"One list of coordinates per point."`
	Weights   []float64   `json:"weights" doc:"One per point, or per node with the last axis fastest. They sum to 1."`
	Mean      []float64   `json:"mean"`
	Quantiles []float64   `json:"quantiles,omitempty" doc:"In 1-D, the mean of the quantile function over each equal probability cell."`
	Density   *Density    `json:"density,omitempty" doc:"In 1-D, a curve to plot."`
}

// Density is a probability density, sampled for plotting.
type Density struct {
	X []float64 `json:"x"`
	Y []float64 `json:"y"`
}

// gridMeasure returns masses on a grid's nodes. Levels matters in 1-D only.
func gridMeasure(grid otcore.Grid, masses []float64, levels int) Measure {
	m := Measure{Axes: grid.Axes, Weights: masses, Mean: grid.Cloud(masses).Mean()}
	if grid.Dim() == 1 {
		m.Quantiles = quantile.FromAtoms(grid.Axes[0], masses).Cells(levels)
		m.Density = binDensity(otcore.Edges(grid.Axes[0]), masses)
	}
	return m
}

// cloudMeasure returns weighted points. Levels matters in 1-D only.
func cloudMeasure(cloud otcore.Cloud, levels int) Measure {
	if cloud.Dim == 1 {
		return lineMeasure(quantile.FromSample(cloud.Coords, cloud.Weights), levels)
	}
	return Measure{Points: rows(cloud.Coords, cloud.Dim), Weights: cloud.Masses(), Mean: cloud.Mean()}
}

// cellsMeasure returns the 1-D measure with the given increasing quantiles.
func cellsMeasure(quantiles []float64) Measure {
	return lineMeasure(quantile.Func{Lo: quantiles}, len(quantiles))
}

// maxListedAtoms bounds the points of a 1-D measure in a result.
const maxListedAtoms = 1 << 20

// lineMeasure returns the 1-D measure with quantile function f. Its points are
// f's atoms; if f has a density, or too many atoms to list, they are its quantiles.
func lineMeasure(f quantile.Func, levels int) Measure {
	quantiles := f.Cells(levels)
	atoms := f
	if f.Hi != nil || f.Len() > maxListedAtoms {
		atoms = quantile.Func{Lo: quantiles}
	}
	return Measure{
		Points:    rows(atoms.Lo, 1),
		Weights:   atoms.Masses(),
		Mean:      []float64{f.Mean()},
		Quantiles: quantiles,
		Density:   lineDensity(f),
	}
}

// lineDensity averages f's density over equal bins. Atoms are first spread over
// the gaps between them, in bins wide enough to hold several on average.
func lineDensity(f quantile.Func) *Density {
	const maxBins = 256
	bins := maxBins
	if f.Hi == nil {
		bins = min(maxBins, int(math.Ceil(8*math.Sqrt(float64(f.Len())))))
		f = f.Spread()
	}
	lo, hi := f.Range()
	// A single atom has no density; it is drawn as a narrow spike.
	if least := cmp.Or(1e-9*math.Abs(lo), 1e-9); hi-lo < least {
		lo, hi, bins = lo-least, hi+least, 1
	}
	edges := otcore.RegularGrid([]int{bins + 1}, []float64{lo}, []float64{hi}).Axes[0]
	return binDensity(edges, f.Histogram(edges))
}

func binDensity(edges, masses []float64) *Density {
	d := &Density{X: make([]float64, len(masses)), Y: make([]float64, len(masses))}
	for j, mass := range masses {
		width := edges[j+1] - edges[j]
		d.X[j], d.Y[j] = edges[j]+width/2, mass/width
	}
	return d
}

// rows cuts flat values into rows that share their memory.
func rows(flat []float64, width int) [][]float64 {
	return slices.AppendSeq(make([][]float64, 0, len(flat)/width), slices.Chunk(flat, width))
}

// cloud returns every point or node of the measure, the empty ones included.
func (m *Measure) cloud() otcore.Cloud {
	dim := len(m.Mean)
	if m.Axes == nil {
		return otcore.Cloud{Dim: dim, Coords: slices.Concat(m.Points...), Weights: m.Weights}
	}
	cloud := otcore.Cloud{Dim: dim, Coords: make([]float64, dim*len(m.Weights)), Weights: m.Weights}
	for i := range m.Weights {
		otcore.Grid{Axes: m.Axes}.Node(cloud.Point(i), i)
	}
	return cloud
}

// arrays returns the measure's arrays, under names that start with prefix.
func (m *Measure) arrays(prefix string) []table.Array {
	weights := table.Vector(prefix+"_weights", m.Weights)
	var arrays []table.Array
	if m.Axes == nil {
		arrays = append(arrays, table.Matrix(prefix+"_points", m.Points))
	} else {
		weights.Shape = otcore.Grid{Axes: m.Axes}.Shape()
	}
	for k, axis := range m.Axes {
		arrays = append(arrays, table.Vector(fmt.Sprintf("%s_axis%d", prefix, k), axis))
	}
	arrays = append(arrays, weights, table.Vector(prefix+"_mean", m.Mean))
	if m.Quantiles != nil {
		arrays = append(arrays, table.Vector(prefix+"_quantiles", m.Quantiles))
	}
	return arrays
}
