package tabular

import (
	"regexp"
	"slices"
	"strings"

	"github.com/wasserstat/wasserstat/internal/invalid"
)

// content is what a column holds, by its first rows.
type content int

const (
	nothing content = iota
	words
	numbers
)

// content leans to numbers, so that a column with bad cells is an error and never quietly a label.
func (t *table) content(k int) content {
	var numeric, absent, other int
	for _, r := range t.sample {
		switch c := r.at(k); {
		case c.empty():
		case isNumeric(c):
			numeric++
		case t.missing.has(c) || usualMissing.Match(c.text):
			absent++
		case decorated.Match(c.text) && !isClass(c.String()):
			numeric++
		default:
			other++
		}
		if other > 50 && numeric == 0 || numeric > len(t.sample)/10 {
			break
		}
	}
	switch {
	case numeric+absent+other == 0:
		return nothing
	case other == 0 || 9*numeric >= other:
		return numbers
	}
	return words
}

// distinct returns the number of different values in a column's first rows, and of runs of equal ones.
func (t *table) distinct(k int) (values, runs int) {
	seen, last := map[string]bool{}, ""
	for i, r := range t.sample {
		if text := r.at(k).String(); i == 0 || text != last {
			seen[text], last, runs = true, text, runs+1
		}
	}
	return len(seen), runs
}

var unnamedIndex = regexp.MustCompile(`^(|Unnamed: 0|\.\.\.1|__index_level_0__)$`)

// isRowNumbers reports whether a column is the unnamed index that pandas and R write.
func (t *table) isRowNumbers(k int) bool {
	if !unnamedIndex.MatchString(t.names[k]) {
		return false
	}
	return !slices.ContainsFunc(t.sample, func(r row) bool { return !r.at(k).number })
}

const noColumn = -1

// findID returns the column of ids among the candidates, or noColumn.
func (t *table) findID(candidates []int) (int, error) {
	if t.ID != "" {
		k, err := t.find("id", t.ID)
		if err != nil && strings.EqualFold(t.ID, "none") {
			return noColumn, nil
		}
		return k, err
	}
	named := slices.DeleteFunc(slices.Clone(candidates), func(k int) bool {
		return !idName.MatchString(t.names[k]) || k > 0 && t.content(k) == nothing
	})
	for _, k := range named {
		// A long table may number its points too; its measures' ids are those that repeat.
		if values, _ := t.distinct(k); t.account.Layout == Wide || values < len(t.sample) {
			return k, nil
		}
	}
	if len(named) > 0 {
		return named[0], nil
	}
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(k int) bool { return t.content(k) == nothing })
	if at := slices.IndexFunc(candidates, func(k int) bool { return !t.isRowNumbers(k) }); at >= 0 {
		switch k := candidates[at]; {
		case t.account.Layout == Wide || t.content(k) == words || len(candidates) > 1 && t.hasWords(k):
			return k, nil
		case (len(candidates) > 1 || t.Columns != nil) && t.couldNumberMeasures(k):
			return 0, invalid.Errorf("column %s holds repeated whole numbers, which could be ids or a coordinate; "+
				"name the column of ids, as in id=%.80s, or add id=none if the table is one measure", invalid.Quote(t.names[k]), t.names[k])
		}
	}
	for _, k := range candidates {
		if t.content(k) == words || t.account.Layout == Wide {
			return k, nil
		}
	}
	return noColumn, nil
}

// hasWords reports whether a column mixes numbers with repeated words, as ids such as 1, 2, 2b and NA do.
func (t *table) hasWords(k int) bool {
	values, runs := t.distinct(k)
	return values == runs && 2*values <= len(t.sample) &&
		slices.ContainsFunc(t.sample, func(r row) bool { return !r.at(k).empty() && !isNumeric(r.at(k)) })
}

func (t *table) couldNumberMeasures(k int) bool {
	if slices.ContainsFunc(t.sample, func(r row) bool { return !r.at(k).number || r.at(k).value != float64(int64(r.at(k).value)) }) {
		return false
	}
	values, runs := t.distinct(k)
	return values < len(t.sample) && (values == runs || values <= 100 && 2*values <= len(t.sample))
}

// checkNames refuses two of the given columns under one name.
func (t *table) checkNames(columns []int) error {
	seen := make(map[string]int, len(columns))
	for _, k := range columns {
		if t.names[k] == "" {
			return invalid.Errorf("column %d has values but no name on line %d; name it, or remove it", k+1, t.header.line)
		}
		if first, ok := seen[t.names[k]]; ok && first == k {
			return invalid.Errorf("column %s is given two uses; name it once among id, columns and weight", invalid.Quote(t.names[k]))
		} else if ok {
			return invalid.Errorf("line %d: columns %d and %d are both named %s; give each its own name", t.header.line, first+1, k+1, invalid.Quote(t.names[k]))
		}
		seen[t.names[k]] = k
	}
	return nil
}

// chosen returns the columns that the columns option names.
func (t *table) chosen() (columns []int, err error) {
	for _, name := range t.Columns {
		k, err := t.find("columns", name)
		if err != nil {
			return nil, err
		}
		columns = append(columns, k)
	}
	return columns, nil
}

// except returns all columns but the given ones.
func (t *table) except(taken ...int) (columns []int) {
	isTaken := make([]bool, len(t.names))
	for _, k := range taken {
		if k != noColumn {
			isTaken[k] = true
		}
	}
	for k := range t.names {
		if !isTaken[k] {
			columns = append(columns, k)
		}
	}
	return columns
}

// dropUnnamed removes row numbers and empty margins from the columns. Rows must leave the margins empty.
func (t *table) dropUnnamed(columns []int) (kept, margins []int) {
	for _, k := range columns {
		switch {
		case t.names[k] == "" && t.content(k) == nothing:
			margins = append(margins, k)
		case t.isRowNumbers(k) && (k == 0 || t.names[k] != ""):
			t.note("left out column %d, which numbers the rows", k+1)
		default:
			kept = append(kept, k)
		}
	}
	return kept, margins
}

func (t *table) checkMargins(r row, margins []int) error {
	for _, k := range margins {
		if !r.at(k).empty() {
			return invalid.Errorf("%s has a value, but the column has no name on line %d; name it, or remove it", t.place(r, k), t.header.line)
		}
	}
	return nil
}

func (t *table) namesOf(columns []int) []string {
	names := make([]string, len(columns))
	for j, k := range columns {
		names[j] = t.names[k]
	}
	return names
}

// checkHasHeader refuses a first row that is plainly data.
func (t *table) checkHasHeader() error {
	if t.Header == 0 && t.Layout == "" && t.source.names == nil && t.header.count(isNumeric) == len(t.names) {
		return invalid.Errorf("line %d holds only numbers, so the table seems to have no header; add a line that names the columns, "+
			"or add layout=wide if these are bins, or layout=columns if they are ids", t.header.line)
	}
	return nil
}
