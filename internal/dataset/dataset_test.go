package dataset

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
)

func sealed(t *testing.T, d *Dataset) *Dataset {
	t.Helper()
	if err := d.Seal(t.Context()); err != nil {
		t.Fatal(err)
	}
	return d
}

func tubes(t *testing.T) *Dataset {
	return sealed(t, &Dataset{
		Kind:    Samples,
		Columns: []Column{{Name: "FL1", Stain: "CD4"}, {Name: "Time", Time: true}, {Name: "SSC"}},
		Measures: []Measure{
			{ID: "a", Coords: []float64{5, 0, 9, 1, 1, 9, 3, 2, 7}, Weights: []float64{1, 2, 3}, PointLabels: []Label{{"type", []string{"T", "B", "T"}}}},
			{ID: "b", Coords: []float64{2, 0, 9}, PointLabels: []Label{{"type", []string{"B"}}}},
			{ID: "c", Coords: []float64{4, 0, 0}},
		},
		Labels: []Label{{"dose", []string{"4.0", "8", "4"}}, {"site", []string{"N", "S", "S"}}},
	})
}

func trySelect(t *testing.T, d *Dataset, selection string) (*Dataset, error) {
	t.Helper()
	var s, again Selection
	err := json.Unmarshal([]byte(selection), &s)
	if encoded, _ := json.Marshal(s); err != nil || json.Unmarshal(encoded, &again) != nil || len(again.Where) != len(s.Where) {
		t.Fatalf("%s does not survive as %s: %v", selection, encoded, err)
	}
	return d.Select(t.Context(), s)
}

func TestSelect(t *testing.T) {
	d := tubes(t)
	for selection, want := range map[string]struct {
		ids   string
		first []float64
	}{
		`{}`: {"abc", []float64{5, 9, 1, 9, 3, 7}},
		`{"ids": ["c", "a"], "columns": ["time", "cd4"]}`: {"ca", []float64{0, 4}},
		`{"where": {"dose": 4}, "columns": ["SSC"]}`:      {"ac", []float64{9, 9, 7}},
		`{"where": {"dose": ["4", 8], "site": "S"}}`:      {"bc", []float64{2, 9}},
		`{"where": {"type": "T"}, "columns": ["FL1"]}`:    {"a", []float64{5, 3}},
	} {
		got, err := trySelect(t, d, selection)
		if err != nil || strings.Join(got.IDs(), "") != want.ids || !slices.Equal(got.Measures[0].Coords, want.first) || len(got.Labels[0].Values) != got.Len() {
			t.Errorf("%s: got %+v, %v", selection, got, err)
		}
	}
	line, _ := trySelect(t, d, `{"where": {"type": "T"}, "columns": ["FL1"]}`)
	if mean := line.Quantile(0, Uniform).Mean(); math.Abs(mean-3.5) > 1e-15 || math.Abs(line.Measures[0].Total-4) > 1e-15 {
		t.Errorf("mean %v of a total of %v", mean, line.Measures[0].Total)
	}
	if same, _ := line.Select(t.Context(), Selection{}); same != line {
		t.Error("selecting everything made a copy")
	}
}

func TestSelectRefusals(t *testing.T) {
	for selection, phrase := range map[string]string{
		`{"ids": []}`:                            "is empty",
		`{"ids": ["a", "a"]}`:                    "twice",
		`{"ids": ["z"]}`:                         `no measure "z"`,
		`{"columns": ["FL1", "CD4"]}`:            "twice",
		`{"columns": ["CD8"]}`:                   `the columns are "FL1", "Time", "SSC"`,
		`{"where": {"arm": "A"}}`:                `the labels are "dose", "site", "type"`,
		`{"where": {"site": ["N", "W"]}}`:        `nothing has the value "W"`,
		`{"where": {"site": "N", "dose": 8}}`:    "no measure meets",
		`{"ids": ["c"], "where": {"type": "T"}}`: "no measure meets",
	} {
		_, err := trySelect(t, tubes(t), selection)
		if _, ok := errors.AsType[*invalid.Error](err); !ok || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: got %v, want %q", selection, err, phrase)
		}
	}
}

func TestSelectSumsHistogramsOverOtherColumns(t *testing.T) {
	d := sealed(t, &Dataset{
		Kind: Histograms, Columns: []Column{{Name: "x"}, {Name: "y"}}, Image: true,
		Grid:     otcore.Grid{Axes: [][]float64{{0, 1}, {10, 20, 30}}},
		Measures: []Measure{{ID: "a", Weights: []float64{1, 2, 3, 4, 5, 1}}},
	})
	y, _ := trySelect(t, d, `{"columns": ["y"]}`)
	if !slices.Equal(y.Measures[0].Weights, []float64{5.0 / 16, 7.0 / 16, 4.0 / 16}) || !slices.Equal(y.Edges, []float64{5, 15, 25, 35}) || y.Measures[0].Total != 16 {
		t.Errorf("got %+v", y)
	}
	swapped, _ := trySelect(t, d, `{"columns": ["y", "x"]}`)
	if swapped.Measures[0].Weights[1] != 4.0/16 || swapped.Image {
		t.Errorf("got %+v", swapped)
	}
	if r := d.Summary().Ranges[1]; r.Min != 10 || r.ShareAtMax != 0.25 {
		t.Errorf("range %+v", r)
	}
}

func TestSealNeverWritesToSharedMemory(t *testing.T) {
	counts := []float64{1, 2, 4}
	line := Dataset{Kind: Samples, Columns: []Column{{Name: "x"}}}
	first := line
	first.Measures = []Measure{{ID: "a", Coords: []float64{3, 1, 2}, Weights: counts}}
	original := sealed(t, &first).Measures[0]

	moved, second := original, line
	moved.ID, moved.Coords = "moved", []float64{13, 11, 12}
	second.Measures = []Measure{original, moved, {ID: "rebuilt", Coords: original.Coords, Weights: original.Weights}}
	for _, m := range sealed(t, &second).Measures {
		if &m.Weights[0] != &original.Weights[0] {
			t.Errorf("%s was scaled again", m.ID)
		}
	}
	if lo, _ := second.Quantile(1, Uniform).Range(); lo != 11 || counts[0] != 1 || second.Measures[1].Total != 7 {
		t.Errorf("least point %v, counts %v, total %v", lo, counts, second.Measures[1].Total)
	}
}

func TestSummary(t *testing.T) {
	d := tubes(t)
	line, _ := trySelect(t, d, `{"columns": ["SSC"]}`)
	s, want := d.Summary(), Range{Column: "SSC", Min: 0, Max: 9, ShareAtMin: 0.2, ShareAtMax: 0.6}
	if s.Ranges[2] != want || line.Summary().Ranges[0] != want || *s.Points != (PointCounts{5, 1, 3}) ||
		s.Labels[1].Distinct != 2 || !slices.Equal(s.PointLabels[0].Values, []string{"T", "B"}) || s.Spillover {
		t.Errorf("got %+v", s)
	}
}
