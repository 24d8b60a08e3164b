package tabular

import (
	"maps"
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
)

// sumIntoBins turns the points of a long table of counts into histograms.
func (l *longTable) sumIntoBins(data *dataset.Dataset) error {
	data.Kind = dataset.Histograms
	binsOf := l.coordinateBins
	if l.classes {
		binsOf = l.classBins
	}
	bin, size, err := binsOf(data)
	if err != nil {
		return err
	}
	for i := range data.Measures {
		m, masses := &data.Measures[i], make([]float64, size)
		for j := range l.groups[i].points {
			if m.Weights == nil {
				masses[bin(m, j)]++
			} else {
				masses[bin(m, j)] += m.Weights[j]
			}
		}
		if m.Coords, m.Weights = nil, masses; l.classes {
			m.PointLabels = m.PointLabels[1:]
		}
	}
	return nil
}

// binFinder returns the bin of a measure's point.
type binFinder func(m *dataset.Measure, point int) int

func (l *longTable) coordinateBins(data *dataset.Dataset) (binFinder, int, error) {
	dim := data.Dim()
	for k := range dim {
		seen := map[float64]bool{}
		for _, m := range data.Measures {
			for i := k; i < len(m.Coords); i += dim {
				seen[m.Coords[i]] = true
			}
		}
		axis := filled(slices.Sorted(maps.Keys(seen)))
		if len(axis) > len(seen) {
			l.note("added %d empty bins to column %s, where no row has a value", len(axis)-len(seen), invalid.Quote(data.Columns[k].Name))
		}
		data.Grid.Axes = append(data.Grid.Axes, axis)
	}
	if l.Budget.Hold(append(data.Grid.Shape(), data.Len(), 8)...) != nil {
		return nil, 0, invalid.TooLarge("the values of %s make a grid of shape %v, which is too large for memory; "+
			"choose fewer with columns=, or leave out kind=histograms to keep them as points", invalid.List(data.ColumnNames()), data.Grid.Shape())
	}
	return func(m *dataset.Measure, point int) (bin int) {
		for k, axis := range data.Grid.Axes {
			bin = bin*len(axis) + otcore.Nearest(axis, m.Coords[point*dim+k])
		}
		return bin
	}, data.Grid.Len(), nil
}

// filled puts back the nodes that equally spaced values skip, since a table of
// counts has no row for a count of zero. Other values are returned as they are.
func filled(values []float64) []float64 {
	step := math.Inf(1)
	for j := 1; j < len(values); j++ {
		step = min(step, values[j]-values[j-1])
	}
	if !((values[len(values)-1]-values[0])/step <= float64(max(4*len(values), 256))) {
		return values
	}
	nodes := []float64{values[0]}
	for j := 1; j < len(values); j++ {
		steps := (values[j] - values[j-1]) / step
		if math.Abs(steps-math.Round(steps)) > 1e-6 {
			return values
		}
		for i := 1.0; i < math.Round(steps); i++ {
			nodes = append(nodes, values[j-1]+i*step)
		}
		nodes = append(nodes, values[j])
	}
	return nodes
}

func (l *longTable) classBins(data *dataset.Dataset) (binFinder, int, error) {
	name := l.names[l.texts[0]]
	data.Columns = []dataset.Column{{Name: name}}
	var classes []class
	index := map[string]int{}
	for _, m := range data.Measures {
		for _, text := range m.PointLabels[0].Values {
			if _, ok := index[text]; ok {
				continue
			}
			c, ok := parseClass(text)
			if !ok {
				return nil, 0, invalid.Errorf("measure %s, column %s: %s is neither a number nor a range such as 5-9; correct it, or list it in missing= to drop such rows",
					invalid.Quote(m.ID), invalid.Quote(name), invalid.Quote(text))
			}
			index[text], classes = len(classes), append(classes, c)
		}
	}
	bins, err := l.setBins(data, classes)
	if err != nil {
		return nil, 0, err
	}
	find := func(m *dataset.Measure, point int) int { return bins[index[m.PointLabels[0].Values[point]]] }
	return find, len(bins), l.Budget.Hold(len(bins), data.Len(), 8)
}
