package fcs

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/format/number"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

// clockName matches Time, and Miltenyi's name for it.
var clockName = regexp.MustCompile(`^(?i:time([ _(].*|stamp)?|hdr-t)$`)

func (s *dataSet) columns(count int) []dataset.Column {
	columns, uses := make([]dataset.Column, count), map[string]int{}
	for k := range columns {
		stain := s.keywords.ofChannel(k+1, "S")
		given := cmp.Or(s.keywords.ofChannel(k+1, "N"), stain, "P"+strconv.Itoa(k+1))
		name := given
		for uses[name] > 0 {
			uses[given]++
			name = given + "_" + strconv.Itoa(uses[given])
		}
		if uses[name]++; name != given {
			s.note("channel %d repeats the name %s, and is called %s", k+1, invalid.Quote(given), invalid.Quote(name))
		}
		columns[k] = dataset.Column{Name: name, Time: clockName.MatchString(given) || strings.EqualFold(s.keywords.ofChannel(k+1, "TYPE"), "time")}
		if stain != name {
			columns[k].Stain = stain
		}
	}
	return columns
}

// spillover returns the file's matrix, or nil if it has none that can be used.
func (s *dataSet) spillover(data *dataset.Dataset) *dataset.Spillover {
	for _, key := range []string{"$SPILLOVER", "SPILLOVER", "$SPILL", "SPILL"} {
		if text := s.keywords[key]; text != "" && text != "0" {
			matrix, err := parseSpillover(text, data)
			if err == nil {
				return matrix
			}
			s.note("ignored its spillover matrix %s, as %v", key, err)
		}
	}
	return nil
}

// parseSpillover reads "n, n channels, n² entries". Some instruments give the channels by number.
func parseSpillover(text string, data *dataset.Dataset) (*dataset.Spillover, error) {
	size, text, _ := strings.Cut(strings.TrimRight(text, ", "), ",")
	n := whole(size)
	if n < 1 || n > data.Dim() || strings.Count(text, ",")+1 != n+n*n {
		return nil, errors.New("its entries do not make a square of the stated size")
	}
	fields, matrix := strings.Split(text, ","), &dataset.Spillover{}
	for _, name := range fields[:n] {
		k, ok := data.Column(name)
		if !ok {
			k = whole(name) - 1
		}
		if k < 0 || k >= data.Dim() || slices.Contains(matrix.Columns, data.Columns[k].Name) {
			return nil, fmt.Errorf("%s names no channel of its own", invalid.Quote(name))
		}
		matrix.Columns = append(matrix.Columns, data.Columns[k].Name)
	}
	entries := make([]float64, n*n)
	for i, field := range fields[n:] {
		var ok bool
		if entries[i], ok = number.Parse([]byte(strings.TrimSpace(field)), '.'); !ok {
			return nil, fmt.Errorf("%s is not a number", invalid.Quote(field))
		}
	}
	matrix.Matrix = slices.Collect(slices.Chunk(entries, n))
	return matrix, nil
}
