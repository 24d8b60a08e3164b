package store_test

import (
	"errors"
	"io"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/wasserstat/wasserstat/internal/store"
	"github.com/wasserstat/wasserstat/internal/store/storetest"
)

// fixture is a store whose steps fail the test if they go wrong.
type fixture struct {
	*store.Store
	t      *testing.T
	config store.Config
}

func open(t *testing.T, config store.Config) fixture {
	return fixture{storetest.Open(t, config), t, config}
}

// conform runs a test on every backend.
func conform(t *testing.T, test func(t *testing.T, f fixture)) {
	storetest.Each(t, func(t *testing.T, config store.Config) { test(t, open(t, config)) })
}

func (f fixture) expect(err, want error) {
	f.t.Helper()
	if !errors.Is(err, want) {
		f.t.Fatalf("got %v, want %v", err, want)
	}
}

func (f fixture) must(err error) { f.t.Helper(); f.expect(err, nil) }

func errorOf[T any](_ T, err error) error { return err }

func newDataset(content string) *store.NewDataset {
	return &store.NewDataset{
		Dataset: store.Dataset{ID: uuid.NewString(), Name: "a name", Description: []byte("{}")},
		Write:   func(w io.Writer) error { return errorOf(io.WriteString(w, content)) },
	}
}

func (f fixture) addDataset(content string) string {
	f.t.Helper()
	d := newDataset(content)
	f.must(f.AddDataset(f.t.Context(), d))
	return d.ID
}

func (f fixture) content(id string) (string, error) {
	var content []byte
	err := f.ReadDataset(f.t.Context(), id, func(r io.Reader) (err error) { content, err = io.ReadAll(r); return err })
	return string(content), err
}

func newJob(datasetID string) store.NewJob {
	return store.NewJob{
		ID: uuid.NewString(), Lane: "short", Datasets: []string{datasetID},
		Request: store.Request{Type: "test", DatasetID: datasetID, Params: []byte(`{"a":1}`), TimeLimit: time.Hour},
	}
}

func (f fixture) queue(job store.NewJob) string {
	f.t.Helper()
	f.must(errorOf(f.AddJob(f.t.Context(), job, 100)))
	return job.ID
}

// start runs a queued job under a lease, which has lapsed already if its term is negative.
func (f fixture) start(id string, term time.Duration) store.Lease {
	f.t.Helper()
	ticket, err := f.Ticket(f.t.Context(), id)
	f.must(err)
	lease := store.Lease{JobID: id, Ticket: ticket, Term: term}
	f.must(f.Start(f.t.Context(), lease))
	return lease
}

func (f fixture) job(id string, want store.Status) store.Job {
	f.t.Helper()
	job, err := f.Job(f.t.Context(), id)
	if f.must(err); job.Status != want {
		f.t.Fatalf("the job is %s, want %s", job.Status, want)
	}
	return job
}

func (f fixture) expectEmpty(tables ...string) {
	f.t.Helper()
	for _, table := range tables {
		if n, err := f.Count(f.t.Context(), table); n != 0 || err != nil {
			f.t.Errorf("%s has %d rows (%v)", table, n, err)
		}
	}
}
