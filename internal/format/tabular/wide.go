package tabular

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
)

// wideTable reads a histogram from each row.
type wideTable struct {
	*table
	id              int
	counts, bins    []int // the columns of counts, and the bin of each
	labels, margins []int
	data            *dataset.Dataset
	lines           map[string]int // of the ids so far
}

func (t *table) readWide(ctx context.Context) (*dataset.Dataset, error) {
	w := &wideTable{table: t, lines: map[string]int{}}
	w.data = &dataset.Dataset{Kind: dataset.Histograms, Columns: []dataset.Column{{Name: "x"}}}
	if err := w.plan(); err != nil {
		return nil, err
	}
	if err := t.scan(ctx, func() collector { return &wideRows{wideTable: w, texts: interner{}} }); err != nil {
		return nil, err
	}
	w.dropTotal()
	return w.data, nil
}

var prefixed = regexp.MustCompile(`^[^\d<>-]+`)

// binPrefix returns what stands before every bin's number, as in R's X1900, X1901.
func (t *table) binPrefix() string {
	prefix := prefixed.FindString(t.names[len(t.names)-1])
	if len(t.names) < 3 || slices.ContainsFunc(t.names[1:], func(name string) bool {
		bin, ok := strings.CutPrefix(name, prefix)
		return !ok || !isClass(bin)
	}) {
		return ""
	}
	return prefix
}

func (w *wideTable) plan() (err error) {
	if err := w.checkHasHeader(); err != nil {
		return err
	}
	classes, err := w.findClasses()
	if err != nil {
		return err
	}
	if w.bins, err = w.setBins(w.data, classes); err != nil {
		return err
	}
	if w.id, err = w.findID(w.except(w.counts...)); err != nil {
		return err
	}
	if w.id != noColumn {
		w.account.IDColumn = w.names[w.id]
	}
	if err := w.checkOrder(); err != nil {
		return err
	}
	w.labels, w.margins = w.dropUnnamed(w.except(append(slices.Clone(w.counts), w.id)...))
	w.labels = slices.DeleteFunc(w.labels, func(k int) bool { return isClass(w.names[k]) }) // bins that were not chosen
	for _, k := range w.labels {
		if k >= w.counts[0]-1 && strings.ContainsAny(w.names[k], "0123456789") && w.content(k) == numbers {
			return invalid.Errorf("%s: the heading is neither a number nor a range such as 5-9; correct it (a spreadsheet may have made a date of it)", w.place(w.header, k))
		}
		w.data.Labels = append(w.data.Labels, dataset.Label{Name: w.names[k]})
	}
	if len(w.labels) > 0 {
		w.note("kept as labels, and not as bins: %s", invalid.List(w.namesOf(w.labels)))
	}
	if err := w.checkNames(w.labels); err != nil {
		return err
	}
	return w.settleNotation(w.counts)
}

func (w *wideTable) findClasses() (classes []class, err error) {
	candidates, err := w.chosen()
	if err != nil {
		return nil, err
	}
	if candidates == nil {
		candidates = w.except()
	}
	prefix := w.binPrefix()
	for _, k := range candidates {
		c, ok := parseClass(strings.TrimPrefix(w.names[k], prefix))
		if ok && w.names[k] != w.ID {
			w.counts, classes = append(w.counts, k), append(classes, c)
		} else if w.Columns != nil {
			return nil, invalid.Field("columns", "%s is not a bin; in a wide table, list numbers or ranges from the header", invalid.Quote(w.names[k]))
		}
	}
	if len(classes) == 0 {
		return nil, invalid.Errorf("line %d has no heading that is a number or a range such as 5-9, as a wide table needs; it has %s", w.header.line, invalid.List(w.names))
	}
	return classes, nil
}

// checkOrder refuses bins in no order, unless something else shows that their row is a header.
func (w *wideTable) checkOrder() error {
	centres := w.data.Grid.Axes
	descending := slices.IsSortedFunc(w.bins, func(a, b int) int { return b - a })
	if centres == nil || slices.IsSorted(w.bins) || descending || equallySpaced(centres[0]) || w.Layout != "" || w.namesID(w.header) {
		return nil
	}
	return invalid.Errorf("the numbers on line %d are in no order, so it seems to be data and the table to have no header; "+
		"add a line that names the columns, or add layout=wide if these are bins", w.header.line)
}

// dropTotal leaves out a last row that is named as the sum of the others, and is.
func (w *wideTable) dropTotal() {
	last := w.data.Len() - 1
	total := w.data.Measures[last]
	if last < 2 || !totalName.MatchString(total.ID) {
		return
	}
	for bin, want := range total.Weights {
		var sum float64
		for _, m := range w.data.Measures[:last] {
			sum += m.Weights[bin] * m.Total / total.Total
		}
		if math.Abs(sum-want) > 1e-3*want {
			return
		}
	}
	w.data.Measures = w.data.Measures[:last]
	for j := range w.data.Labels {
		w.data.Labels[j].Values = w.data.Labels[j].Values[:last]
	}
	w.note("left out the last row, %s, which is the sum of the others", invalid.Quote(total.ID))
}

var totalName = regexp.MustCompile(`^(?i:(grand )?totals?|sum):?$`)

type wideRows struct {
	*wideTable
	measures    []dataset.Measure
	rowLines    []int
	labelValues []string // row after row
	texts       interner
	empty       int
}

func (w *wideRows) add(r row) error {
	if len(r.cells) < len(w.names) && slices.Max(w.counts) >= len(r.cells) {
		return w.tooShort(r)
	}
	m := dataset.Measure{Weights: make([]float64, len(w.bins))}
	if w.id != noColumn {
		if m.ID = r.at(w.id).String(); m.ID == "" {
			return invalid.Errorf("%s is empty; give every row an id", w.place(r, w.id))
		}
	}
	for j, k := range w.counts {
		if c := &r.cells[k]; c.number && c.value >= 0 && w.missing.numbers == nil {
			m.Weights[w.bins[j]] = c.value // nearly every cell; the general way costs as much as parsing it
			continue
		}
		if r.cells[k].empty() {
			w.empty++
			continue
		}
		mass, present, err := w.mass(r, k)
		if err != nil {
			return err
		}
		if present {
			m.Weights[w.bins[j]] = mass
		} else {
			w.empty++
		}
	}
	if !m.HasMass() {
		return invalid.Errorf("line %d: measure %s has a total mass of zero; remove the row, or give it some mass", r.line, invalid.Quote(m.ID))
	}
	m.Total = otcore.Normalize(m.Weights) // in place and while in cache, where Seal would have to copy
	for _, k := range w.labels {
		w.labelValues = append(w.labelValues, w.texts.text(r.at(k)))
	}
	w.measures, w.rowLines = append(w.measures, m), append(w.rowLines, r.line)
	return w.checkMargins(r, w.margins)
}

func (w *wideRows) finish() error {
	bytes := len(w.measures)*(8*len(w.bins)+16*len(w.labels)) + w.texts.bytes()
	for i, m := range w.measures {
		if first, ok := w.lines[m.ID]; ok && m.ID != "" {
			return invalid.Errorf("duplicate id %s, on lines %d and %d; give each row its own id, or, if each row is a point, name the columns in a header and add layout=long",
				invalid.Quote(m.ID), first, w.rowLines[i])
		}
		w.lines[m.ID], bytes = w.rowLines[i], bytes+len(m.ID)
	}
	for i, value := range w.labelValues {
		label := &w.data.Labels[i%len(w.labels)]
		label.Values = append(label.Values, value)
	}
	w.data.Measures = append(w.data.Measures, w.measures...)
	w.account.EmptyCells += w.empty
	if err := w.Budget.Measures(w.data.Len()); err != nil {
		return err
	}
	return w.Budget.Hold(bytes)
}
