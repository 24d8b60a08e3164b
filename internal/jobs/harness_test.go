package jobs

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap/zaptest"

	"github.com/wasserstat/wasserstat/internal/analysis"
	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/format"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/store"
	"github.com/wasserstat/wasserstat/internal/store/storetest"
)

// puppet is a job type whose params are its cost, and whose runs the test directs.
type puppet struct {
	analysis.Definition
	started chan *performance
}

// performance is one run, which lasts until the test sends its ending.
type performance struct {
	ctx      context.Context
	progress otcore.Progress
	cost     analysis.Cost
	ending   chan func() (*analysis.Output, error)
}

func (p puppet) Plan(ctx context.Context, request analysis.Request) (*analysis.Plan, error) {
	var cost analysis.Cost
	if err := json.Unmarshal(request.Params, &cost); err != nil {
		return nil, err
	}
	if _, err := request.Catalog.Dataset(ctx, request.DatasetID); err != nil {
		return nil, err
	}
	run := func(ctx context.Context, progress otcore.Progress) (*analysis.Output, error) {
		this := &performance{ctx, progress, cost, make(chan func() (*analysis.Output, error), 1)}
		p.started <- this
		select {
		case end := <-this.ending:
			return end()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return &analysis.Plan{Cost: cost, Datasets: []string{request.DatasetID}, Run: run}, nil
}

func (p *performance) succeed() { p.end(&analysis.Output{JSON: []byte(`{}`)}, nil) }

func (p *performance) end(output *analysis.Output, err error) {
	p.ending <- func() (*analysis.Output, error) { return output, err }
}

// The params of puppet jobs.
const (
	quick = `{}`
	slow  = `{"Work": 100}`
)

// node is a Service that runs puppets, with one dataset to run them on.
type node struct {
	*Service
	t       *testing.T
	started chan *performance
	data    string
}

func newNode(t *testing.T, records *store.Store, adjust ...func(*Config)) *node {
	t.Helper()
	n := &node{t: t, started: make(chan *performance, 100)}
	config := Config{
		Find:    func(string) (analysis.Definition, error) { return puppet{started: n.started}, nil },
		Workers: 1, JobMemory: 1 << 30, CacheMemory: 1 << 20, MaxQueued: 100, Lease: time.Minute,
	}
	for _, change := range adjust {
		change(&config)
	}
	var err error
	n.Service, err = New(t.Context(), config, records, zaptest.NewLogger(t), prometheus.NewRegistry())
	n.must(err)
	record, err := n.AddDataset(t.Context(), "source", points(t, 3), format.Reading{})
	n.must(err)
	n.data = record.ID
	return n
}

// lone returns a working node with a store of its own.
func lone(t *testing.T, adjust ...func(*Config)) *node {
	t.Helper()
	n := newNode(t, storetest.Open(t, store.Config{}), adjust...)
	n.work()
	return n
}

func points(t *testing.T, n int) *dataset.Dataset {
	t.Helper()
	data := &dataset.Dataset{
		Kind: dataset.Samples, Columns: []dataset.Column{{Name: "x"}},
		Measures: []dataset.Measure{{ID: "m", Coords: make([]float64, n)}},
	}
	if err := data.Seal(t.Context()); err != nil {
		t.Fatal(err)
	}
	return data
}

func (n *node) must(err error) {
	n.t.Helper()
	if err != nil {
		n.t.Fatal(err)
	}
}

// work runs jobs until the test ends or drain is called.
func (n *node) work() (drain func()) {
	ctx, cancel := context.WithCancel(n.t.Context())
	var working sync.WaitGroup
	working.Go(func() { n.Maintain(ctx) })
	working.Go(func() {
		if err := n.Work(ctx); err != nil {
			n.t.Error(err)
		}
	})
	drain = func() { cancel(); working.Wait() }
	n.t.Cleanup(drain)
	return drain
}

func (n *node) request(params string) store.Request {
	return store.Request{Type: "puppet", DatasetID: n.data, Params: []byte(params)}
}

func (n *node) submit(params string) string {
	n.t.Helper()
	job, err := n.Submit(n.t.Context(), n.request(params), "")
	n.must(err)
	return job.ID
}

// ends waits, on events alone, for a job to end with a status and an error that holds a phrase.
func (n *node) ends(id string, want store.Status, phrase string) (job store.Job) {
	n.t.Helper()
	n.must(n.Watch(n.t.Context(), id, time.Hour, func(seen store.Job) error { job = seen; return nil }))
	if job.Status != want || !strings.Contains(job.Error, phrase) {
		n.t.Fatalf("the job ended %s with %q, want %s with %q", job.Status, job.Error, want, phrase)
	}
	return job
}

func (n *node) is(id string, want store.Status) store.Job {
	n.t.Helper()
	job, err := n.Job(n.t.Context(), id)
	if n.must(err); job.Status != want {
		n.t.Fatalf("the job is %s, want %s", job.Status, want)
	}
	return job
}
