package tabular

import (
	"context"
	"math"
	"regexp"
	"slices"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/format/number"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
)

// longTable reads a point from each row.
type longTable struct {
	*table
	longPlan
	groups []*group
	byID   map[string]*group
	varies []bool // for each extra column, whether it varies within a measure
}

// group is the rows of one measure.
type group struct {
	id     string
	runs   []run
	points int
	extras []float64 // in its first row
}

// run is consecutive points of a chunk that have one id.
type run struct {
	of         *points
	start, end int32
}

// points holds the values of a chunk's rows, row after row.
type points struct {
	coords, weights []float64
	words           []string
}

func (t *table) readLong(ctx context.Context) (*dataset.Dataset, error) {
	plan, err := t.planLong()
	if err != nil {
		return nil, err
	}
	l := &longTable{table: t, longPlan: plan, byID: map[string]*group{}, varies: make([]bool, len(plan.extras))}
	if err := t.scan(ctx, l.newRows); err != nil {
		return nil, err
	}
	if l.dropStrays(); len(l.groups) == 0 {
		return nil, invalid.Field("missing", "every row has a missing value, so no point is left; choose other columns with columns=")
	}
	data := &dataset.Dataset{Kind: dataset.Samples, Measures: make([]dataset.Measure, len(l.groups))}
	for _, name := range t.namesOf(l.coordinates) {
		data.Columns = append(data.Columns, dataset.Column{Name: name})
	}
	l.markClock(data)
	if err := parallel.For(ctx, len(l.groups), func(_, i int) error {
		data.Measures[i] = l.assemble(l.groups[i])
		return nil
	}); err != nil {
		return nil, err
	}
	if t.Kind == dataset.Histograms {
		err = l.sumIntoBins(data)
	} else if len(l.groups) == t.account.Rows {
		err = l.checkNotWide()
	}
	if err != nil {
		return nil, err
	}
	l.addExtras(data)
	return data, l.sortTexts(data)
}

var scatterName = regexp.MustCompile(`^(?i)[FS]SC`)

// markClock finds the time channel of a table that a cytometer exported. Elsewhere, time is a coordinate like any other.
func (l *longTable) markClock(data *dataset.Dataset) {
	if l.Columns != nil || !slices.ContainsFunc(data.ColumnNames(), scatterName.MatchString) {
		return
	}
	if k, ok := data.Column("time"); ok {
		data.Columns[k].Time = true
	}
}

// dropStrays leaves out measures with no row left, and a spreadsheet's last row of totals.
func (l *longTable) dropStrays() {
	var emptied []string
	l.groups = slices.DeleteFunc(l.groups, func(g *group) bool {
		if g.points == 0 {
			emptied = append(emptied, g.id)
		}
		return g.points == 0
	})
	if emptied != nil {
		l.note("left out measures whose every row has a missing value: %s", invalid.List(emptied))
	}
	if last := len(l.groups) - 1; last > 0 && l.groups[last].points == 1 && totalName.MatchString(l.groups[last].id) {
		l.note("left out the last row, %s, which sums up the others", invalid.Quote(l.groups[last].id))
		l.groups = l.groups[:last]
	}
}

// assemble joins a group's runs. Every text column starts as a point label.
func (l *longTable) assemble(g *group) dataset.Measure {
	dim := len(l.coordinates)
	m := dataset.Measure{ID: g.id, Coords: make([]float64, 0, g.points*dim)}
	if l.weight != noColumn {
		m.Weights = make([]float64, 0, g.points)
	}
	for _, k := range l.texts {
		m.PointLabels = append(m.PointLabels, dataset.Label{Name: l.names[k], Values: make([]string, 0, g.points)})
	}
	for _, r := range g.runs {
		start, end := int(r.start), int(r.end)
		m.Coords = append(m.Coords, r.of.coords[start*dim:end*dim]...)
		if m.Weights != nil {
			m.Weights = append(m.Weights, r.of.weights[start:end]...)
		}
		for i, word := range r.of.words[start*len(l.texts) : end*len(l.texts)] {
			label := &m.PointLabels[i%len(l.texts)]
			label.Values = append(label.Values, word)
		}
	}
	g.runs = nil
	return m
}

// sortTexts makes a label of each text column that is constant within each measure.
func (l *longTable) sortTexts(data *dataset.Dataset) error {
	for j, first := range slices.Backward(slices.Clone(data.Measures[0].PointLabels)) {
		label, constant := dataset.Label{Name: first.Name}, true
		for _, m := range data.Measures {
			values := m.PointLabels[j].Values
			label.Values = append(label.Values, values[0])
			constant = constant && !slices.ContainsFunc(values, func(value string) bool { return value != values[0] })
		}
		switch {
		case constant && !slices.ContainsFunc(label.Values, func(value string) bool { return value != "" }):
			l.note("left out column %s, which is empty", invalid.Quote(label.Name))
		case constant:
			data.Labels = slices.Insert(data.Labels, 0, label)
		case data.Kind == dataset.Histograms:
			l.note("summed over column %s", invalid.Quote(label.Name))
		default:
			if err := l.checkNotNumbers(data, j); err != nil {
				return err
			}
			l.note("kept column %s, which holds text, as a label of the points", invalid.Quote(label.Name))
			continue
		}
		for i := range data.Measures {
			data.Measures[i].PointLabels = slices.Delete(data.Measures[i].PointLabels, j, j+1)
		}
	}
	return nil
}

var withUnit = regexp.MustCompile(`^[-+−]?\d[\d.,]*([ \x{A0}][^\d\s]{1,8}|[.,]\d+[^\d\s]{1,8}|°.?|[kmcµn]?[gml])$`)

// checkNotNumbers refuses a point label that was surely meant as a coordinate: its
// first rows are empty and later ones hold numbers, or its numbers carry a unit.
func (l *longTable) checkNotNumbers(data *dataset.Dataset, j int) error {
	if l.Columns != nil {
		return nil
	}
	k := slices.Index(l.names, data.Measures[0].PointLabels[j].Name)
	if l.content(k) == words {
		if slices.ContainsFunc(l.sample, func(r row) bool {
			return !withUnit.Match(r.at(k).text) && !usualMissing.Match(r.at(k).text) && !r.at(k).empty()
		}) {
			return nil
		}
		return invalid.Errorf("%s: %s is a number with a unit; remove the units from the cells, or name the coordinates with columns= to keep it as a label",
			l.place(l.sample[0], k), invalid.Quote(l.sample[0].at(k).String()))
	}
	for _, m := range data.Measures {
		for _, value := range m.PointLabels[j].Values {
			if isNumeric(cell{text: []byte(value)}) {
				return invalid.Errorf("%s is empty, and later rows have numbers there; name the coordinates with columns=, and add missing=blank to drop such rows", l.place(l.sample[0], k))
			} else if value != "" {
				return nil
			}
		}
	}
	return nil
}

var binLike = regexp.MustCompile(`^(\d|X\d\d|(?i:age|year|bin)\W?_?\d)`)

// checkNotWide is for a table in which every id occurs once.
func (l *longTable) checkNotWide() error {
	bins := slices.DeleteFunc(l.namesOf(l.coordinates), func(name string) bool { return !binLike.MatchString(name) })
	if l.Layout == "" && l.Kind == "" && l.Columns == nil && len(bins) >= 3 && 2*len(bins) > len(l.coordinates) {
		return invalid.Errorf("line %d: headings such as %s look like bins, but are not plain numbers or ranges such as 5-9; "+
			"rewrite them, or add layout=wide if they share a prefix, or layout=long if each row is one point", l.header.line, invalid.Quote(bins[0]))
	}
	l.note("every id occurs once, so every measure is a single point; if that is not meant, set id or layout")
	return nil
}

func (l *longTable) addExtras(data *dataset.Dataset) {
	var left []int
	for j, k := range l.extras {
		if l.varies[j] {
			left = append(left, k)
			continue
		}
		label := dataset.Label{Name: l.names[k], Values: make([]string, len(l.groups))}
		for i, g := range l.groups {
			if !math.IsInf(g.extras[j], 0) {
				label.Values[i] = number.String(g.extras[j])
			}
		}
		data.Labels = append(data.Labels, label)
	}
	if left != nil {
		l.note("left out columns of numbers that are not coordinates: %s", invalid.List(l.namesOf(left)))
	}
}
