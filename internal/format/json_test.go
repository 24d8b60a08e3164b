package format

import (
	"slices"
	"testing"

	"github.com/wasserstat/wasserstat/internal/dataset"
)

const richJSON = `{"kind": "samples", "columns": ["FSC", "Time"], "time_columns": ["Time"], "measures": [
	{"id": "p1", "points": [[304, 0.1], [2.89e2, -89]], "weights": [1, 3], "labels": {"site": "A", "dose": 2.50},
	 "point_labels": {"type": ["T", null]}, "spillover": {"columns": ["FSC"], "matrix": [[1]]}},
	{"points": [[0, 0]]}]}`

func TestJSON(t *testing.T) {
	data, _ := decode(t, Options{}, body(richJSON))
	m := data.Measures[0]
	dose, _ := data.Label("dose")
	if !slices.Equal(m.Coords, []float64{304, 0.1, 289, -89}) || !slices.Equal(m.Weights, []float64{0.25, 0.75}) || m.Total != 4 ||
		!slices.Equal(data.IDs(), []string{"p1", "1"}) || !slices.Equal(dose.Values, []string{"2.50", ""}) || !data.Columns[1].Time {
		t.Errorf("got %+v", data)
	}
	data, _ = decode(t, Options{}, body(`{"edges": [0, 1, 5], "measures": [{"weights": [1, 1]}]}`))
	if data.Kind != dataset.Histograms || !slices.Equal(data.Grid.Axes[0], []float64{0.5, 3}) {
		t.Errorf("got %+v", data)
	}
	expect(t, `{"axes": [[0, 1], [0, 1]], "measures": [{"weights": [1, 2, 3, 4]}]}`, Options{}, body(`{"axes": [[0, 1], [0, 1]], "measures": [{"weights": [[1, 2], [3, 4]]}]}`))
}

func TestJSONThatMustBeRefused(t *testing.T) {
	for document, phrase := range map[string]string{
		`{"measures": [{"points": [1, null, 2]}]}`:                               "measures[0].points[1] is null",
		`{"measures": [{"points": [[1, 2], [3, "4"]]}]}`:                         `points[1][1] is "4"`,
		`{"measures": [{"id": "a", "points": [1], "weights": [null]}]}`:          `measure "a": measures[0].weights[0] is null`,
		`{"measures": [{"points": [NaN]}]}`:                                      "measures[0].points[0]",
		`{"measures": [{"points": [1e999]}]}`:                                    "is 1e999",
		`{"measures": [{"points": [1e200]}]}`:                                    "within ±1e+100",
		`{"measures": [{"points": [[1, 2], [3]]}]}`:                              "points[1] has 1 numbers",
		`{"measures": [{"points": [1, [2]]}]}`:                                   "nested unlike",
		`{"measures": [{"points": [[1], 2]}]}`:                                   "nested unlike",
		`{"measures": [{"points": [[[1]]]}]}`:                                    "nested unlike",
		`{"measures": [{"points": 5}]}`:                                          "must be a list",
		`{"measures": [{"points": []}]}`:                                         "at least one point",
		`{"measures": [{"points": [1]}, {"points": [[1, 2]]}]}`:                  "measures[1].points have 2 dimensions",
		`{"measures": [{"id": "a", "points": [1, 2], "weights": [1, -1]}]}`:      `measure "a": weight 1 is -1`,
		`{"measures": [{"points": [1, 2], "weights": [0, 0]}]}`:                  "total mass is zero",
		`{"measures": [{"points": [1, 2], "weights": [1e308, 1e308]}]}`:          "overflows",
		`{"measures": [{"points": [1, 2], "weights": []}]}`:                      "0 weights for 2 points",
		`{"measures": [{"id": "a", "points": [1]}, {"id": "a", "points": [1]}]}`: `duplicate id "a"`,
		`{"measures": [{"points": [1], "masses": [1]}]}`:                         "measures[0].masses: unknown field",
		`{"measures": [{"points": [1], "labels": {"a": [1]}}]}`:                  "measures[0].labels.a",
		`{"measures": [{"points": [1], "points": [2]}]}`:                         "duplicate",
		`{"measures": []}`:               "at least one measure",
		`{"measures": 3}`:                "measures: must be a list",
		`[[1, 2]]`:                       "must be an object",
		`{"measures": [{"points": [1]}]`: "malformed",
		`{"kind": "clouds", "measures": [{"points": [1]}]}`:      "samples or histograms",
		`{"kind": "histograms", "measures": [{"weights": [1]}]}`: "need axes",
		`{"axes": [[1, 1]], "measures": [{"weights": [1, 1]}]}`:  "axes[0]: value 1 is 1, after 1",
		`{"axes": [[1, 2]], "measures": [{"weights": [1]}]}`:     "the grid has 2 bins",
		`{"axes": [], "measures": [{"weights": [1]}]}`:           "axes",
		`{"edges": [1], "measures": [{"weights": [1]}]}`:         "edges:",
		`{"columns": ["a", "b"], "measures": [{"points": [1]}]}`: "has 2 names",
	} {
		refusal(t, phrase, Options{}, body(document))
	}
}
