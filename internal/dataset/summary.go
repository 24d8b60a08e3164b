package dataset

import (
	"context"
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// Summary describes a dataset in a size that does not grow with its measures.
type Summary struct {
	Kind        Kind           `json:"kind" enum:"samples,histograms"`
	Dimension   int            `json:"dimension"`
	Count       int            `json:"count" doc:"The number of measures."`
	Columns     []string       `json:"columns" doc:"The names of the dimensions."`
	Ranges      []Range        `json:"ranges" doc:"One for each column."`
	FirstIDs    []string       `json:"first_ids" doc:"The ids of the first 50 measures."`
	Points      *PointCounts   `json:"points,omitempty" doc:"For samples, the numbers of points."`
	Shape       []int          `json:"shape,omitempty" doc:"For histograms, the number of bins on each axis."`
	Image       bool           `json:"image,omitempty" doc:"The first axis is the rows of a picture, top first."`
	Labels      []LabelSummary `json:"labels,omitempty"`
	PointLabels []LabelSummary `json:"point_labels,omitempty"`
	Spillover   bool           `json:"spillover,omitempty" doc:"Every measure has a spillover matrix, for the compensate step of a prepare job."`
	Recipe      []Derivation   `json:"recipe,omitempty" doc:"The jobs that made this dataset from an upload, oldest first."`
}

// Range describes the values of one column.
type Range struct {
	Column     string  `json:"column"`
	Stain      string  `json:"stain,omitempty" doc:"A cytometer channel's marker, which also selects it."`
	Time       bool    `json:"time,omitempty" doc:"An instrument's clock, which analyses leave out unless it is selected."`
	Min        float64 `json:"min"`
	Max        float64 `json:"max"`
	ShareAtMin float64 `json:"share_at_min" doc:"The share of all points at the minimum; for histograms, the mean mass of the first bin."`
	ShareAtMax float64 `json:"share_at_max" doc:"The same at the maximum, where a saturated detector piles points up."`
}

// PointCounts counts the points of samples.
type PointCounts struct {
	Total int `json:"total"`
	Min   int `json:"min" doc:"In the smallest measure."`
	Max   int `json:"max" doc:"In the largest measure."`
}

// LabelSummary describes the values of one label.
type LabelSummary struct {
	Name     string   `json:"name"`
	Distinct int      `json:"distinct" doc:"The number of different values."`
	Values   []string `json:"values" doc:"The first 50 of them."`
}

const summaryListLength = 50

// Summary describes a sealed dataset.
func (d *Dataset) Summary() Summary {
	s := Summary{
		Kind: d.Kind, Dimension: d.Dim(), Count: d.Len(), Columns: d.ColumnNames(), Image: d.Image, Recipe: d.Recipe,
		FirstIDs:  d.IDs()[:min(d.Len(), summaryListLength)],
		Spillover: !slices.ContainsFunc(d.Measures, func(m Measure) bool { return m.Spillover == nil }),
	}
	if d.Kind == Histograms {
		s.Shape, s.Ranges = d.Grid.Shape(), d.binRanges()
	} else {
		s.Points = &PointCounts{Min: math.MaxInt}
		for i := range d.Measures {
			n := d.Points(i)
			*s.Points = PointCounts{s.Points.Total + n, min(s.Points.Min, n), max(s.Points.Max, n)}
		}
		s.Ranges = d.pointRanges(s.Points.Total)
	}
	for k, column := range d.Columns {
		s.Ranges[k].Column, s.Ranges[k].Stain, s.Ranges[k].Time = column.Name, column.Stain, column.Time
	}
	for _, label := range d.Labels {
		s.Labels = append(s.Labels, summarizeLabel(label.Name, distinct(label.Values)))
	}
	for _, name := range d.PointLabelNames() {
		s.PointLabels = append(s.PointLabels, summarizeLabel(name, d.pointLabelValues(name)))
	}
	return s
}

func summarizeLabel(name string, values []string) LabelSummary {
	present := append([]string{}, slices.DeleteFunc(values, func(value string) bool { return value == "" })...)
	return LabelSummary{name, len(present), present[:min(len(present), summaryListLength)]}
}

func (d *Dataset) binRanges() []Range {
	mean := make([]float64, d.Grid.Len())
	for i := range d.Measures {
		simd.Axpy(1/float64(d.Len()), d.Measures[i].Weights, mean)
	}
	ranges := make([]Range, d.Dim())
	for k, axis := range d.Grid.Axes {
		marginal, last := make([]float64, len(axis)), len(axis)-1
		for bin, j := range marginalBins(d.Grid, []int{k}) {
			marginal[j] += mean[bin]
		}
		ranges[k] = Range{Min: axis[0], Max: axis[last], ShareAtMin: marginal[0], ShareAtMax: marginal[last]}
	}
	if d.Dim() == 1 {
		ranges[0].Min, ranges[0].Max = d.Edges[0], d.Edges[len(d.Edges)-1]
	}
	return ranges
}

// extremes tracks the least and the greatest value, and how often each occurs.
type extremes struct {
	lo, hi     float64
	atLo, atHi int
}

func (e *extremes) add(x float64, times int) {
	if x <= e.lo {
		if x < e.lo {
			e.lo, e.atLo = x, 0
		}
		e.atLo += times
	}
	if x >= e.hi {
		if x > e.hi {
			e.hi, e.atHi = x, 0
		}
		e.atHi += times
	}
}

func (d *Dataset) pointRanges(points int) []Range {
	empty := extremes{lo: math.Inf(1), hi: math.Inf(-1)}
	perWorker := make([][]extremes, parallel.Width())
	for worker := range perWorker {
		perWorker[worker] = slices.Repeat([]extremes{empty}, d.Dim())
	}
	// The loop cannot fail: nothing cancels it, and its body returns no error.
	_ = parallel.For(context.Background(), d.Len(), func(worker, i int) error {
		d.Measures[i].addExtremes(perWorker[worker])
		return nil
	})
	ranges := make([]Range, d.Dim())
	for k := range ranges {
		low, high := empty, empty
		for _, found := range perWorker {
			low.add(found[k].lo, found[k].atLo)
			high.add(found[k].hi, found[k].atHi)
		}
		ranges[k] = Range{
			Min: low.lo, ShareAtMin: float64(low.atLo) / float64(points),
			Max: high.hi, ShareAtMax: float64(high.atHi) / float64(points),
		}
	}
	return ranges
}

func (m *Measure) addExtremes(columns []extremes) {
	for block := range slices.Chunk(m.Coords, 512*len(columns)) {
		for k := range columns {
			lo, hi := columns[k].lo, columns[k].hi
			for i := k; i < len(block); i += len(columns) {
				if x := block[i]; x <= lo || x >= hi {
					columns[k].add(x, 1)
					lo, hi = columns[k].lo, columns[k].hi
				}
			}
		}
	}
}
