package analysis

import (
	"context"
	"errors"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
)

// lab runs jobs as the service does, on datasets and results kept in memory.
// Its first dataset has the id "d0", its first job the id "j0", and so on.
type lab struct {
	t        testing.TB
	datasets map[string]*dataset.Dataset
	results  map[string]storedResult
}

type storedResult struct {
	jobType string
	json    []byte
}

func newLab(t testing.TB, datasets ...*dataset.Dataset) *lab {
	t.Helper()
	l := &lab{t: t, datasets: map[string]*dataset.Dataset{}, results: map[string]storedResult{}}
	for i, data := range datasets {
		if err := data.Seal(t.Context()); err != nil {
			t.Fatal(err)
		}
		l.datasets["d"+strconv.Itoa(i)] = data
	}
	return l
}

func (l *lab) Dataset(_ context.Context, id string) (*dataset.Dataset, error) {
	if data, ok := l.datasets[id]; ok {
		return data, nil
	}
	return nil, ErrNotFound
}

func (l *lab) Result(_ context.Context, id string) (string, []byte, error) {
	if stored, ok := l.results[id]; ok {
		return stored.jobType, stored.json, nil
	}
	return "", nil, ErrNotFound
}

func (l *lab) try(job Definition, datasetID, params string) (Result, error) {
	request := Request{DatasetID: datasetID, Params: []byte(params), Catalog: l, MemoryLimit: 4 << 30}
	plan, err := job.Plan(l.t.Context(), request)
	if err != nil {
		return nil, err
	}
	out, err := plan.Run(l.t.Context(), nil)
	if err != nil {
		return nil, err
	}
	l.results["j"+strconv.Itoa(len(l.results))] = storedResult{job.Name(), out.JSON}
	if out.Derived != nil {
		l.datasets[out.Derived.ID] = out.Derived.Data
	}
	return job.Open(out.JSON)
}

// run returns the result, of type R, of a job that must succeed.
func run[R Result](l *lab, job Definition, datasetID, params string) R {
	l.t.Helper()
	result, err := l.try(job, datasetID, params)
	if err != nil {
		l.t.Fatalf("%s %s: %v", job.Name(), params, err)
	}
	return result.(R)
}

// refuses checks that a job is refused as the user's error, in words that hold every phrase.
func (l *lab) refuses(job Definition, datasetID, params string, phrases ...string) {
	l.t.Helper()
	_, err := l.try(job, datasetID, params)
	if _, ok := errors.AsType[*invalid.Error](err); !ok {
		l.t.Fatalf("%s %s: got %v, want a refusal", job.Name(), params, err)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			l.t.Errorf("%s %s: %q does not mention %q", job.Name(), params, err, phrase)
		}
	}
}

// samples returns a dataset of point clouds "m0", "m1"... in columns "x0", "x1"...
func samples(dim int, coords ...[]float64) *dataset.Dataset {
	data := &dataset.Dataset{Kind: dataset.Samples, Columns: testColumns(dim)}
	for i, c := range coords {
		data.Measures = append(data.Measures, dataset.Measure{ID: "m" + strconv.Itoa(i), Coords: c})
	}
	return data
}

// histograms returns a dataset of histograms "m0", "m1"... on the given axes.
func histograms(axes [][]float64, counts ...[]float64) *dataset.Dataset {
	data := &dataset.Dataset{Kind: dataset.Histograms, Columns: testColumns(len(axes)), Grid: otcore.Grid{Axes: axes}}
	for i, c := range counts {
		data.Measures = append(data.Measures, dataset.Measure{ID: "m" + strconv.Itoa(i), Weights: c})
	}
	return data
}

func testColumns(dim int) []dataset.Column {
	columns := make([]dataset.Column, dim)
	for k := range columns {
		columns[k].Name = "x" + strconv.Itoa(k)
	}
	return columns
}

// unitAxes returns axes with nodes 0, 1, 2...
func unitAxes(shape ...int) [][]float64 {
	axes := make([][]float64, len(shape))
	for k, n := range shape {
		for j := range n {
			axes[k] = append(axes[k], float64(j))
		}
	}
	return axes
}

// near checks that got is within an absolute tolerance of want.
func near(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.12g, want %.12g within %.3g", what, got, want, tolerance)
	}
}
