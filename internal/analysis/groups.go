package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

// completeLabel returns each measure's value of the label that a field of the
// request names. It refuses a label that is unknown, or that some measure lacks.
func completeLabel(data *dataset.Dataset, field, name string) ([]string, error) {
	label, ok := data.Label(name)
	if !ok {
		if len(data.Labels) == 0 {
			return nil, invalid.Field(field, "there is no label %q: the dataset has no labels; upload it with a labels table", name)
		}
		names := make([]string, len(data.Labels))
		for k, other := range data.Labels {
			names[k] = other.Name
		}
		return nil, invalid.Field(field, "there is no label %q; the dataset has %s", name, quoteSome(names))
	}
	var lacking []string
	for i, value := range label.Values {
		if value == "" {
			lacking = append(lacking, data.Measures[i].ID)
		}
	}
	if lacking != nil {
		return nil, invalid.Field(field, "label %q is missing for %s; give each a value, or leave them out with select", name, quoteSome(lacking))
	}
	return label.Values, nil
}

// numericLabel is completeLabel for a label whose values must be finite numbers.
func numericLabel(data *dataset.Dataset, field, name string) ([]float64, error) {
	values, err := completeLabel(data, field, name)
	if err != nil {
		return nil, err
	}
	numbers, faults := labelNumbers(values)
	if faults != nil {
		return nil, invalid.Field(field, "label %q is not a number for %s (the first has %q); correct them, or leave them out with select",
			name, quoteSome(elementsAt(data.IDs(), faults)), values[faults[0]])
	}
	return numbers, nil
}

// labelNumbers reads a label's values as numbers, and lists the positions of those that are none.
func labelNumbers(values []string) (numbers []float64, faults []int) {
	numbers = make([]float64, len(values))
	for i, value := range values {
		x, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			faults = append(faults, i)
		}
		numbers[i] = x
	}
	return numbers, faults
}

// grouping divides a dataset's measures by the values of one label.
type grouping struct {
	names   []string // the distinct values, in numeric order if all are numbers
	members [][]int  // the measures of each group
	of      []int    // the group of each measure
}

// newGrouping groups measures by their values of a label.
func newGrouping(values []string) grouping {
	members := map[string][]int{}
	for i, value := range values {
		members[value] = append(members[value], i)
	}
	g := grouping{names: slices.Sorted(maps.Keys(members)), of: make([]int, len(values))}
	if numbers, faults := labelNumbers(values); faults == nil {
		slices.SortStableFunc(g.names, func(a, b string) int { return cmp.Compare(numbers[members[a][0]], numbers[members[b][0]]) })
	}
	for k, name := range g.names {
		g.members = append(g.members, members[name])
		for _, i := range members[name] {
			g.of[i] = k
		}
	}
	return g
}

// groupByLabel groups measures by a complete label, and refuses a group of one,
// which has no variance.
func groupByLabel(data *dataset.Dataset, field, name string) (grouping, error) {
	values, err := completeLabel(data, field, name)
	if err != nil {
		return grouping{}, err
	}
	g := newGrouping(values)
	var groups, measures []string
	for k, members := range g.members {
		if len(members) == 1 {
			groups, measures = append(groups, g.names[k]), append(measures, data.Measures[members[0]].ID)
		}
	}
	if groups != nil {
		return g, invalid.Field(field, "a group needs at least 2 measures, but label %q puts %s alone, in %s; merge groups, or leave those measures out with select",
			name, quoteSome(measures), quoteSome(groups))
	}
	return g, nil
}

// quoteSome lists the first few names for a message, and counts the rest.
func quoteSome(names []string) string {
	const few = 10
	var quoted []string
	for _, name := range names[:min(few, len(names))] {
		quoted = append(quoted, fmt.Sprintf("%.80q", name))
	}
	list := strings.Join(quoted, ", ")
	if len(names) > few {
		return fmt.Sprintf("%s and %d more", list, len(names)-few)
	}
	return list
}

// elementsAt returns the elements at the given positions.
func elementsAt[T any](all []T, positions []int) []T {
	picked := make([]T, len(positions))
	for k, i := range positions {
		picked[k] = all[i]
	}
	return picked
}
