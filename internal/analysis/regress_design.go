package analysis

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore/inference"
)

const (
	maxDesignColumns = 100
	// Beyond this many times a predictor's range, a prediction would be mostly rounding error.
	maxExtrapolation = 1e6
	// Within these sizes, no slope or prediction can overflow.
	leastPredictorRange, largestPredictor = 1e-30, 1e30
)

// predictor is a label as columns lo to hi of a design: one if it is numeric,
// and otherwise a column of 0 and 1 for each of its levels but the first.
type predictor struct {
	name        string
	lo, hi      int
	levels      []string // nil if it is numeric
	least, most float64
}

// design is the predictors of a regression.
type design struct {
	*inference.Design
	predictors []predictor
}

func newDesign(ctx context.Context, data *dataset.Dataset, names, categorical []string) (*design, error) {
	const field = "params.predictors"
	if len(names) == 0 {
		return nil, invalid.Field(field, "is required; list the labels to regress on")
	}
	for _, name := range categorical {
		if !slices.Contains(names, name) {
			return nil, noSuchPredictor("params.categorical", name, names)
		}
	}
	d := &design{}
	var columns [][]float64
	for k, name := range names {
		if slices.Contains(names[:k], name) {
			return nil, invalid.Field(field, "label %q is listed twice, and so is collinear with itself; list it once", name)
		}
		p, own, err := newPredictor(data, name, slices.Contains(categorical, name), maxDesignColumns-len(columns))
		if err != nil {
			return nil, err
		}
		p.lo, p.hi = len(columns), len(columns)+len(own)
		d.predictors, columns = append(d.predictors, p), append(columns, own...)
	}
	var err error
	d.Design, err = inference.NewDesign(ctx, columns)
	fault, collinear := errors.AsType[*inference.CollinearError](err)
	switch {
	case len(columns)+2 > data.Len():
		return nil, invalid.Field(field, "fitting and testing %s takes at least %d measures, and the selection has %d; use fewer predictors, or more measures",
			quoteSome(names), len(columns)+2, data.Len())
	case collinear:
		involved := fieldOf(fault.Columns, func(column int) string {
			return names[slices.IndexFunc(d.predictors, func(p predictor) bool { return column < p.hi })]
		})
		return nil, invalid.Field(field, "labels %s are collinear: one follows from the rest, so their effects cannot be told apart; remove one",
			quoteSome(slices.Compact(involved)))
	}
	return d, err
}

// newPredictor returns a label's columns, of which there is room for so many.
func newPredictor(data *dataset.Dataset, name string, categorical bool, room int) (p predictor, columns [][]float64, err error) {
	const field = "params.predictors"
	values, err := completeLabel(data, field, name)
	if err != nil {
		return p, nil, err
	}
	if !slices.ContainsFunc(values, func(value string) bool { return value != values[0] }) {
		return p, nil, invalid.Field(field, "label %q is %s for every selected measure, so it can predict nothing; remove it", name, invalid.Quote(values[0]))
	}
	p.name = name
	numbers, faults := labelNumbers(values)
	var levels grouping
	switch {
	case categorical || len(faults) == len(values):
		if levels, err = groupByLabel(data, field, name); err != nil {
			return p, nil, err
		}
		p.levels = levels.names
	case faults != nil:
		return p, nil, invalid.Field(field, "label %q is a number for some measures, but not for %s (the first has %s); correct them, "+
			"leave them out with select, or list the label in categorical", name, quoteSome(elementsAt(data.IDs(), faults)), invalid.Quote(values[faults[0]]))
	default:
		p.least, p.most, columns = slices.Min(numbers), slices.Max(numbers), [][]float64{numbers}
		if p.most-p.least < leastPredictorRange || max(-p.least, p.most) > largestPredictor {
			return p, nil, invalid.Field(field, "label %q runs from %g to %g; rescale it to lie within ±%g and span at least %g",
				name, p.least, p.most, largestPredictor, leastPredictorRange)
		}
	}
	if max(1, len(p.levels)-1) > room {
		return p, nil, invalid.Field(field, "label %q takes the model past %d coefficients (one for a numeric label, one for each further category); "+
			"use fewer predictors, or merge categories", name, maxDesignColumns)
	}
	for j := 1; j < len(p.levels); j++ {
		columns = append(columns, make([]float64, len(values)))
		for _, i := range levels.members[j] {
			columns[j-1][i] = 1
		}
	}
	return p, columns, nil
}

// defaultSettings varies each predictor in turn, over its range or its first categories.
func (d *design) defaultSettings() []Setting {
	const steps, mostLevels = 4, 12
	var settings []Setting
	for _, p := range d.predictors {
		for _, level := range p.levels[:min(len(p.levels), mostLevels)] {
			settings = append(settings, Setting{p.name: {Text: level}})
		}
		for step := 0; p.levels == nil && step <= steps; step++ {
			t := float64(step) / steps
			settings = append(settings, Setting{p.name: numberValue(min(max((1-t)*p.least+t*p.most, p.least), p.most))})
		}
	}
	return settings
}

// locate returns the value of each column at a setting, whose values it respells
// as the data has them. A predictor that the setting leaves out stays at its mean.
func (d *design) locate(field string, setting Setting) (at []float64, outside bool, err error) {
	at = slices.Clone(d.Means)
	for _, name := range slices.Sorted(maps.Keys(setting)) {
		k := slices.IndexFunc(d.predictors, func(p predictor) bool { return p.name == name })
		if k < 0 {
			return nil, false, noSuchPredictor(field, name, fieldOf(d.predictors, func(p predictor) string { return p.name }))
		}
		p := &d.predictors[k]
		if setting[name], err = p.encode(at[p.lo:p.hi], setting[name]); err != nil {
			return nil, false, invalid.Field(field, "%v", err)
		}
		outside = outside || p.levels == nil && (at[p.lo] < p.least || at[p.lo] > p.most)
	}
	return at, outside, nil
}

// encode writes a value to the predictor's columns, and returns its plain spelling.
func (p *predictor) encode(columns []float64, value LabelValue) (LabelValue, error) {
	x, isNumber := value.Number()
	if p.levels == nil {
		if !isNumber {
			return value, fmt.Errorf("label %q is numeric, and %s is not a number; give one, such as %g", p.name, invalid.Quote(value.Text), p.most)
		}
		if math.Abs(x-p.least) > maxExtrapolation*(p.most-p.least) {
			return value, fmt.Errorf("%g is too far from the values of label %q, which run from %g to %g; give a nearer one", x, p.name, p.least, p.most)
		}
		columns[0] = x
		return numberValue(x), nil
	}
	text := strings.TrimSpace(value.Text)
	level := slices.Index(p.levels, text)
	if level < 0 {
		var alike []int
		for j, name := range p.levels {
			if y, ok := (LabelValue{Text: name}).Number(); ok && isNumber && x == y || strings.EqualFold(name, text) {
				alike = append(alike, j)
			}
		}
		if len(alike) != 1 {
			return value, fmt.Errorf("no selected measure has %s for label %q; use one of %s", invalid.Quote(text), p.name, quoteSome(p.levels))
		}
		level = alike[0]
	}
	clear(columns)
	if level > 0 {
		columns[level-1] = 1
	}
	return LabelValue{Text: p.levels[level]}, nil
}
