package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wasserstat/wasserstat/internal/figure"
)

// colouring gives each measure a style, by one of its labels or by its id.
type colouring struct {
	label  string
	style  func(measure int) figure.Style
	legend figure.Legend
	scale  *figure.Scale
}

var plainColouring = colouring{style: func(int) figure.Style { return figure.Category(0) }}

// explain adds the colouring's key to a sheet.
func (c colouring) explain(sheet *figure.Sheet, mark figure.Mark) {
	sheet.Scale, sheet.Legend = c.scale, figure.Legend{Title: c.legend.Title, Entries: slices.Clone(c.legend.Entries)}
	for i := range sheet.Legend.Entries {
		sheet.Legend.Entries[i].Mark = mark
	}
}

// colourings returns the ways to colour the measures, the most telling first:
// labels with a few groups, then numeric labels. There is always at least one.
func (r Roster) colourings() []colouring {
	const most = 8
	var groups, numbers []colouring
	for _, label := range r.Labels {
		if len(groups)+len(numbers) == most {
			break
		}
		counts := tally(label.Values)
		if c, ok := numberColouring(label); ok && len(counts) > figure.Categories/2 {
			numbers = append(numbers, c)
		} else if len(counts) > 1 && len(counts) <= max(figure.Categories, len(r.IDs)/4) {
			groups = append(groups, groupColouring(label))
		}
	}
	slices.SortStableFunc(groups, func(a, b colouring) int { return cmp.Compare(len(a.legend.Entries), len(b.legend.Entries)) })
	if all := slices.Concat(groups, numbers); all != nil {
		return all
	}
	return []colouring{plainColouring}
}

func tally(values []string) map[string]int {
	counts := map[string]int{}
	for _, value := range values {
		if value != "" {
			counts[value]++
		}
	}
	return counts
}

var unlabelledStyle = figure.Style{Color: figure.Muted}

// groupColouring gives a style to each of a label's commonest values, and grey to the rest.
func groupColouring(label RosterLabel) colouring {
	counts := tally(label.Values)
	values := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	values = values[:min(len(values), figure.Categories)]
	slices.SortFunc(values, naturalOrder)

	c := colouring{label: label.Name, legend: figure.Legend{Title: label.Name}}
	styles, styled := map[string]figure.Style{}, 0
	for i, value := range values {
		styles[value], styled = figure.Category(i), styled+counts[value]
		c.legend.Entries = append(c.legend.Entries, figure.Entry{Label: value, Style: styles[value]})
	}
	if styled < len(label.Values) {
		rest := "(missing)"
		if len(values) < len(counts) {
			rest = "(other)"
		}
		c.legend.Entries = append(c.legend.Entries, figure.Entry{Label: rest, Style: unlabelledStyle})
	}
	c.style = func(measure int) figure.Style { return cmp.Or(styles[label.Values[measure]], unlabelledStyle) }
	return c
}

// naturalOrder puts numbers in order of size, and other text in alphabetical order.
func naturalOrder(a, b string) int {
	x, _ := strconv.ParseFloat(a, 64)
	y, _ := strconv.ParseFloat(b, 64)
	return cmp.Or(cmp.Compare(x, y), strings.Compare(a, b))
}

// numberColouring colours by a label whose values are all numbers, or by their
// logarithms if they span several powers of ten.
func numberColouring(label RosterLabel) (colouring, bool) {
	scale := figure.Scale{Label: label.Name, Min: math.Inf(1), Max: math.Inf(-1)}
	numbers := make([]float64, len(label.Values))
	for i, value := range label.Values {
		if value == "" {
			continue
		}
		x, err := strconv.ParseFloat(value, 64)
		if err != nil || !(math.Abs(x) < 1e300) {
			return colouring{}, false
		}
		numbers[i], scale.Min, scale.Max = x, min(scale.Min, x), max(scale.Max, x)
	}
	shown := func(x float64) float64 { return x }
	if scale.Min > 0 && scale.Max > 100*scale.Min && scale.Max > 20*slices.Sorted(slices.Values(numbers))[len(numbers)/2] {
		shown = math.Log10
		scale = figure.Scale{Label: "log10 of " + label.Name, Min: shown(scale.Min), Max: shown(scale.Max)}
	}
	return colouring{label: label.Name, scale: &scale, style: func(measure int) figure.Style {
		if label.Values[measure] == "" {
			return unlabelledStyle
		}
		return figure.Style{Color: scale.At(shown(numbers[measure]))}
	}}, true
}

var notInFigureName = regexp.MustCompile(`[^a-z0-9]+`)

// byLabel returns one figure for each colouring. The first has the given name,
// and the others have their label's added to it.
func byLabel(colourings []colouring, name, title, caption string, describe func(colouring) figure.Sheet) []figure.Figure {
	var figures []figure.Figure
	for i, c := range colourings {
		f := newFigure(name, title, caption, func() figure.Sheet { return describe(c) })
		if c.label != "" {
			f.Title += ", by " + c.label
		}
		if i > 0 {
			slug := notInFigureName.ReplaceAllString(strings.ToLower(c.label), "_")
			f.Name += "_by_" + cmp.Or(strings.Trim(slug[:min(len(slug), 40)], "_"), "label")
		}
		for slices.ContainsFunc(figures, func(other figure.Figure) bool { return other.Name == f.Name }) {
			f.Name += fmt.Sprintf("_%d", i+1)
		}
		figures = append(figures, f)
	}
	return figures
}
