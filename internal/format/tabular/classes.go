package tabular

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/format/number"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

// class is the heading of a bin: a number, or a range that may be open at one end.
type class struct {
	name   string
	lo, hi float64 // equal for a number, and infinite at an open end
	ranged bool
}

const (
	classNumber = `([-+]?\d+(?:[.,]\d+)?(?:e[-+]?\d+)?)`
	classUnit   = `(?:\s*(?:years?|yrs?|y|ans))?`
)

var (
	closedClass   = regexp.MustCompile(`^(?i)` + classNumber + `\s*(?:[-–—_]|to|à|\.\.)\s*` + classNumber + classUnit + `$`)
	intervalClass = regexp.MustCompile(`^(?i)[\[(\]]\s*([-+]?[\d.]+(?:e[-+]?\d+)?|-inf)\s*[,;]\s*([-+]?[\d.]+(?:e[-+]?\d+)?|\+?inf)\s*[\])\[]$`)
	openAbove     = regexp.MustCompile(`^(?i)(?:(?:>=?|≥|over|above)\s*` + classNumber + `|` + classNumber + classUnit + `\s*(?:\+|plus|(?:and|or|&) (?:over|more|above|older|up)|et plus))` + classUnit + `$`)
	openBelow     = regexp.MustCompile(`^(?i)(?:<=?|≤|under|below|less than)\s*` + classNumber + classUnit + `$`)
)

// eitherMark reads a heading's number, whose notation the cells below need not show.
func eitherMark(text string) (float64, bool) {
	return notation{mark: '.', open: true}.parse([]byte(text))
}

func parseClass(name string) (class, bool) {
	if !strings.ContainsAny(name, "0123456789") {
		return class{}, false
	}
	for _, mark := range []byte{'.', ','} {
		if x, ok := (notation{mark: mark}).parse([]byte(name)); ok {
			return class{name: name, lo: x, hi: x}, true
		}
	}
	bound := func(text string, open float64) float64 {
		if x, ok := number.Parse([]byte(strings.Replace(text, ",", ".", 1)), '.'); ok {
			return x
		}
		return open
	}
	var lo, hi string
	if m := closedClass.FindStringSubmatch(name); m != nil {
		lo, hi = m[1], m[2]
	} else if m := intervalClass.FindStringSubmatch(name); m != nil {
		lo, hi = m[1], m[2]
	} else if m := openAbove.FindStringSubmatch(name); m != nil {
		lo = m[1] + m[2]
	} else if m := openBelow.FindStringSubmatch(name); m != nil {
		hi = m[1]
	}
	c := class{name, bound(lo, math.Inf(-1)), bound(hi, math.Inf(1)), true}
	return c, c.lo <= c.hi && (!c.openBelow() || !c.openAbove())
}

func isClass(name string) bool {
	_, ok := parseClass(name)
	return ok
}

func (c class) openBelow() bool { return math.IsInf(c.lo, -1) }
func (c class) openAbove() bool { return math.IsInf(c.hi, 1) }

func equallySpaced(values []float64) bool {
	step := values[1] - values[0]
	for j := 2; j < len(values); j++ {
		if math.Abs(values[j]-values[j-1]-step) > 1e-6*math.Abs(step) {
			return false
		}
	}
	return step != 0
}

// setBins gives a 1-D dataset the bins that the classes name, and returns the bin of each class.
func (t *table) setBins(data *dataset.Dataset, classes []class) ([]int, error) {
	order := make([]int, len(classes))
	for j := range order {
		order[j] = j
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(classes[a].lo, classes[b].lo), cmp.Compare(classes[a].hi, classes[b].hi))
	})
	bins, sorted, centres := make([]int, len(order)), make([]class, len(order)), make([]float64, len(order))
	for bin, j := range order {
		bins[j], sorted[bin], centres[bin] = bin, classes[j], classes[j].lo
		if bin > 0 && sorted[bin].lo == sorted[bin-1].lo && sorted[bin].hi == sorted[bin-1].hi {
			return nil, invalid.Errorf("line %d: the bins %s and %s are the same; give each bin once, and check that this line is a header",
				t.header.line, invalid.Quote(sorted[bin-1].name), invalid.Quote(sorted[bin].name))
		}
	}
	if !slices.ContainsFunc(classes, func(c class) bool { return c.ranged }) {
		data.Grid.Axes = [][]float64{centres}
		return bins, nil
	}
	var err error
	data.Edges, err = t.classEdges(sorted)
	return bins, err
}

// classEdges returns the edges of classes in order. They either touch (0-5, 5-10)
// or count completed units (0-4, 5-9), when each ends where the next begins.
func (t *table) classEdges(classes []class) ([]float64, error) {
	last := len(classes) - 1
	gap, err := classGap(classes)
	if err != nil {
		return nil, err
	}
	edges := make([]float64, len(classes)+1)
	for j, c := range classes {
		edges[j] = c.lo
	}
	edges[last+1] = classes[last].hi + gap
	if classes[last].openAbove() {
		if last == 0 || classes[last-1].openBelow() {
			return nil, invalid.Errorf("the open class %s has no closed neighbour to take a width from; give it an upper end", invalid.Quote(classes[last].name))
		}
		if classes[last-1].ranged {
			edges[last] = max(edges[last], classes[last-1].hi+gap) // >99 follows 95-99
		}
		edges[last+1] = 2*edges[last] - edges[last-1]
		t.note("closed the open class %s at %s, as wide as the class before it", invalid.Quote(classes[last].name), number.String(edges[last+1]))
	}
	if classes[0].openBelow() {
		if last == 0 {
			return nil, invalid.Errorf("the open class %s has no closed neighbour to take a width from; give it a lower end", invalid.Quote(classes[0].name))
		}
		if edges[0] = 2*edges[1] - edges[2]; edges[1] > 0 {
			edges[0] = max(edges[0], 0)
		}
		t.note("closed the open class %s at %s", invalid.Quote(classes[0].name), number.String(edges[0]))
	}
	return edges, nil
}

// classGap returns the one distance from the end of each class to the start of the next.
func classGap(classes []class) (float64, error) {
	gap := math.NaN()
	for j := 1; j < len(classes); j++ {
		before, c := classes[j-1], classes[j]
		step := c.lo - before.hi
		isUnit := step > 0 && step < 1.5 && math.Abs(math.Log10(step)-math.Round(math.Log10(step))) < 1e-6
		fits := step == 0 || isUnit || step > 0 && !before.ranged
		if fits && (before.openBelow() || c.openAbove() && (!math.IsNaN(gap) || step == 0)) {
			continue // <5 and <=4 both come before 5-9
		}
		if math.IsNaN(gap) {
			gap = step
		}
		if !fits || math.Abs(step-gap) > 1e-6*gap {
			return 0, invalid.Errorf("the classes %s and %s overlap or leave a gap; give classes that follow one another, such as 0-4, 5-9 or 0-5, 5-10",
				invalid.Quote(before.name), invalid.Quote(c.name))
		}
	}
	if math.IsNaN(gap) {
		return 0, nil
	}
	return gap, nil
}
