package analysis

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
)

// sketch is a measure on its way into a figure, in one of four forms.
type sketch struct {
	density *Density // a 1-D density, drawn as it is

	grid   otcore.Grid // masses on a grid, drawn as they are
	masses []float64

	cloud otcore.Cloud // points, drawn as a kernel density estimate

	parts  []sketch // a mixture
	shares []float64
}

// sketch returns the measure's sketch, taking any points for a sample.
func (m *Measure) sketch() sketch {
	switch {
	case len(m.Axes) == 1 && len(m.Weights) > 1:
		return sketch{density: m.Density}
	case len(m.Axes) > 1:
		return sketch{grid: otcore.Grid{Axes: m.Axes}, masses: m.Weights}
	default:
		return sketch{cloud: m.cloud()}
	}
}

// sketch returns the sketch of a job's measure. One that comes from 1-D
// histograms has a density, which needs no estimating.
func (l *Line) sketch(m *Measure) sketch {
	if l.WithinBin == dataset.Uniform && len(m.Density.X) > 1 {
		return sketch{density: m.Density}
	}
	return m.sketch()
}

// sketch returns the sketch of a measure that was fitted in the tangent space.
// One that comes from 1-D histograms is known by its quantiles, each of which
// is spread over the cell around it.
func (t *Tangent) sketch(m *Measure) sketch {
	const bins = 160
	if t.WithinBin != dataset.Uniform || m.Axes != nil || len(m.Density.X) < 2 {
		return m.sketch()
	}
	cells, share := otcore.Edges(m.Quantiles), 1/float64(len(m.Quantiles))
	fine := otcore.RegularGrid([]int{bins + 1}, cells[:1], cells[len(cells)-1:]).Axes[0]
	// Bins that hold less than a cell are joined, so that the tails show no steps.
	edges, masses := []float64{fine[0]}, []float64{}
	for j, mass := range (quantile.Func{Lo: cells[:len(cells)-1], Hi: cells[1:]}).Histogram(fine) {
		if last := len(masses) - 1; last > 0 && masses[last] < share && mass < share {
			edges[last+1], masses[last] = fine[j+1], masses[last]+mass
		} else {
			edges, masses = append(edges, fine[j+1]), append(masses, mass)
		}
	}
	return sketch{density: binDensity(edges, masses)}
}

// inputSketch returns the sketch of a dataset's measure i.
func inputSketch(data *dataset.Dataset, i int) sketch {
	if data.Kind == dataset.Histograms {
		return histogramSketch(data, data.Measures[i].Weights)
	}
	return sketch{cloud: data.Cloud(i)}
}

func histogramSketch(data *dataset.Dataset, masses []float64) sketch {
	switch {
	case data.Dim() > 1:
		return sketch{grid: data.Grid, masses: masses}
	case len(masses) > 1:
		return sketch{density: binDensity(data.Edges, masses)}
	default:
		return sketch{cloud: data.Grid.Cloud(masses)}
	}
}

// pooledSketch returns the mixture of a dataset's measures, which is their
// Euclidean mean. Nil weights are equal. Large samples are thinned.
func pooledSketch(data *dataset.Dataset, weights []float64) sketch {
	if weights == nil {
		weights = otcore.Uniform(data.Len())
	}
	if data.Kind == dataset.Histograms {
		masses := make([]float64, data.Grid.Len())
		for i, weight := range weights {
			floats.AddScaled(masses, weight, data.Measures[i].Weights)
		}
		otcore.Normalize(masses)
		return histogramSketch(data, masses)
	}
	const maxValues = 1 << 20
	stride := 1 + int(data.Values())/maxValues
	pooled := otcore.Cloud{Dim: data.Dim()}
	for i, weight := range weights {
		cloud := data.Cloud(i)
		taken := 1 + (cloud.Len()-1)/stride
		if taken < cloud.Len() {
			cloud = thinned(cloud, taken, scatter(i))
		}
		pooled.Coords = append(pooled.Coords, cloud.Coords...)
		for j := range taken {
			pooled.Weights = append(pooled.Weights, weight*cloud.Weight(j))
		}
	}
	otcore.Normalize(pooled.Weights)
	return sketch{cloud: pooled}
}

// thinned returns n points of equal mass, taken at even steps through a cloud's
// cumulative mass. The phase, between 0 and 1, places the first.
func thinned(cloud otcore.Cloud, n int, phase float64) otcore.Cloud {
	thin := otcore.Cloud{Dim: cloud.Dim, Coords: make([]float64, 0, n*cloud.Dim)}
	i, passed := 0, 0.0
	for j := range n {
		level := (float64(j) + phase) / float64(n)
		if cloud.Weights == nil {
			i = int(level * float64(cloud.Len()))
		}
		for ; cloud.Weights != nil && i < cloud.Len()-1 && passed+cloud.Weights[i] < level; i++ {
			passed += cloud.Weights[i]
		}
		thin.Coords = append(thin.Coords, cloud.Point(i)...)
	}
	return thin
}

// scatter returns term i of a sequence that fills (0, 1) evenly, with no period.
func scatter(i int) float64 {
	_, fraction := math.Modf(0.5 + float64(i)*math.Phi)
	return fraction
}

// evenly returns at most limit indices below n, evenly spaced from the first to the last.
func evenly(n, limit int) []int {
	picked := make([]int, min(n, limit))
	for j := range picked {
		picked[j] = j * (n - 1) / max(1, len(picked)-1)
	}
	return picked
}

// probeSize is the number of points by which a cloud's range and spread are judged.
const probeSize = 1000

// probe returns a sorted sample of one of a cloud's columns.
func probe(cloud otcore.Cloud, column int) []float64 {
	if cloud.Weights != nil || cloud.Len() > probeSize {
		cloud = thinned(cloud, probeSize, 0.5)
	}
	values := make([]float64, cloud.Len())
	for i := range values {
		values[i] = cloud.Point(i)[column]
	}
	slices.Sort(values)
	return values
}

// reach returns the range of a column that is worth showing: for a cloud, all
// but the outliers that would squeeze the rest into a corner.
func (s sketch) reach(column int) (lo, hi float64) {
	switch {
	case s.parts != nil:
		return reachOf(s.parts, column)
	case s.density != nil:
		edges := otcore.Edges(s.density.X)
		return edges[0], edges[len(edges)-1]
	case s.masses != nil:
		edges := otcore.Edges(s.grid.Axes[column])
		return edges[0], edges[len(edges)-1]
	}
	values := probe(s.cloud, column)
	last, tail := len(values)-1, len(values)/40
	margin := cmp.Or(values[last-tail]-values[tail], math.Inf(1)) / 2.5
	return max(values[0], values[tail]-margin), min(values[last], values[last-tail]+margin)
}

func reachOf(sketches []sketch, column int) (lo, hi float64) {
	lo, hi = math.Inf(1), math.Inf(-1)
	for _, s := range sketches {
		least, most := s.reach(column)
		lo, hi = min(lo, least), max(hi, most)
	}
	return lo, hi
}

// bandwidth returns the standard deviation of the kernel along a column, for an
// estimate in dim dimensions: 0.8 of the normal reference rule, which alone
// would blur neighbouring modes together.
func bandwidth(cloud otcore.Cloud, column, dim int) float64 {
	values := probe(cloud, column)
	spread := (values[len(values)*3/4] - values[len(values)/4]) / 1.349
	size := float64(cloud.Len())
	if cloud.Weights != nil {
		size = 1 / floats.Dot(cloud.Weights, cloud.Weights)
	}
	return 0.8 * spread * math.Pow(size, -1/float64(dim+4))
}

// spacing returns the typical distance from a point to its fourth nearest
// neighbour, which for the pixels of a picture is their pitch.
func spacing(cloud otcore.Cloud) float64 {
	const probes, neighbours = 31, 4
	var gaps []float64
	for _, i := range evenly(cloud.Len(), probes) {
		nearest := slices.Repeat([]float64{math.Inf(1)}, neighbours)
		for j := range cloud.Len() {
			if cost := otcore.Cost(cloud.Point(i), cloud.Point(j)); cost > 0 && cost < nearest[neighbours-1] {
				nearest[neighbours-1] = cost
				slices.Sort(nearest)
			}
		}
		gaps = append(gaps, math.Sqrt(nearest[neighbours-1]))
	}
	slices.Sort(gaps)
	if gap := gaps[len(gaps)/2]; !math.IsInf(gap, 1) {
		return gap
	}
	return 0
}
