package tabular

import (
	"regexp"
	"slices"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

// longPlan says what each column of a long table is for.
type longPlan struct {
	id, weight  int
	coordinates []int
	classes     bool  // the one coordinate is a class such as 5-9, and is read as the first text
	texts       []int // labels of measures or of points
	extras      []int // numbers that were not chosen: labels if constant within each measure
	margins     []int
}

func (t *table) planLong() (p longPlan, err error) {
	if err := t.checkHasHeader(); err != nil {
		return p, err
	}
	if p.coordinates, err = t.chosen(); err != nil {
		return p, err
	}
	if p.weight = noColumn; t.Weight != "" {
		if p.weight, err = t.find("weight", t.Weight); err != nil {
			return p, err
		}
		t.account.WeightColumn = t.names[p.weight]
	}
	taken := append(slices.Clone(p.coordinates), p.weight)
	if p.id, err = t.findID(t.except(taken...)); err != nil {
		return p, err
	}
	if p.id == noColumn {
		t.note("no column names the measures, so the table is one measure")
	} else if t.account.IDColumn = t.names[p.id]; slices.Contains(taken, p.id) {
		return p, invalid.Field("id", "column %s is also a coordinate or the weight; name it once", invalid.Quote(t.names[p.id]))
	}
	t.assignOthers(&p, t.except(append(taken, p.id)...))
	numeric := slices.DeleteFunc(append(slices.Clone(p.coordinates), p.weight), func(k int) bool { return k == noColumn })
	if err := t.checkNames(slices.Concat(numeric, p.texts, p.extras)); err != nil {
		return p, err
	}
	if t.findClassColumn(&p); len(p.coordinates) == 0 && !p.classes {
		return p, t.noCoordinates(p)
	}
	return p, t.settleNotation(numeric)
}

var countName = regexp.MustCompile(`^(?i:weights?|counts?|freq(uency)?|n|mass)$`)

func (t *table) assignOthers(p *longPlan, others []int) {
	others, p.margins = t.dropUnnamed(others)
	for _, k := range others {
		switch {
		case t.content(k) != numbers:
			p.texts = append(p.texts, k)
		case t.Columns != nil || idName.MatchString(t.names[k]):
			p.extras = append(p.extras, k)
		default:
			p.coordinates = append(p.coordinates, k)
			if p.weight == noColumn && countName.MatchString(t.names[k]) {
				t.note("read column %s as a coordinate; if it holds each row's mass, add weight=%s", invalid.Quote(t.names[k]), t.names[k])
			}
		}
	}
}

// findClassColumn looks for counts by class, as in the columns country, age and count.
func (t *table) findClassColumn(p *longPlan) {
	candidates := p.coordinates
	if len(candidates) == 0 {
		candidates = p.texts
	}
	if t.Kind != dataset.Histograms || len(p.coordinates) > 1 {
		return
	}
	at := slices.IndexFunc(candidates, func(k int) bool {
		return slices.ContainsFunc(t.sample, func(r row) bool {
			c, ok := parseClass(r.at(k).String())
			return ok && c.ranged
		})
	})
	if at >= 0 {
		column := candidates[at]
		p.texts = append([]int{column}, slices.DeleteFunc(p.texts, func(k int) bool { return k == column })...)
		p.classes, p.coordinates = true, nil
	}
}

func (t *table) noCoordinates(p longPlan) error {
	r, k := t.sample[0], len(t.names)-1
	if len(p.texts) > 0 {
		k = p.texts[len(p.texts)-1]
	}
	return invalid.Errorf("no column holds coordinates: the header on line %d has %s, and %s holds %s; "+
		"a table needs a column of numbers, so check the values, or name the separator with delimiter=",
		t.header.line, invalid.List(t.names), t.place(r, k), invalid.Quote(r.at(k).String()))
}
