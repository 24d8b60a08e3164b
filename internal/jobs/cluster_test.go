package jobs

import (
	"errors"
	"testing"
	"time"

	"github.com/wasserstat/wasserstat/internal/analysis"
	"github.com/wasserstat/wasserstat/internal/store"
	"github.com/wasserstat/wasserstat/internal/store/storetest"
)

func TestAnyNodeWatchesAndCancelsAnyJob(t *testing.T) {
	config := storetest.Cluster(t)
	api, worker := newNode(t, storetest.Open(t, config)), newNode(t, storetest.Open(t, config))
	worker.work()
	id := api.submit(quick)
	run := <-worker.started
	run.progress(0.5)
	seen := errors.New("seen")
	err := api.Watch(t.Context(), id, 20*time.Millisecond, func(job store.Job) error {
		if job.Progress == 0.5 {
			return seen
		}
		return nil
	})
	if !errors.Is(err, seen) {
		t.Fatal(err)
	}
	time.AfterFunc(50*time.Millisecond, run.succeed)
	api.ends(id, store.Succeeded, "")

	id = api.submit(quick)
	run = <-worker.started
	_, err = api.Cancel(t.Context(), id)
	api.must(err)
	<-run.ctx.Done()

	api.must(api.DeleteDataset(t.Context(), api.data))
	if _, err := worker.Dataset(t.Context(), api.data); !errors.Is(err, analysis.ErrNotFound) {
		t.Errorf("the worker's cache serves a deleted dataset: %v", err)
	}
}

func TestASilentWorkersJobMoves(t *testing.T) {
	config := storetest.Cluster(t)
	brief := func(c *Config) { c.Lease = time.Second }
	records := storetest.Open(t, config)
	silent, heir := newNode(t, records, brief), newNode(t, storetest.Open(t, config), brief)
	silent.work()
	id := heir.submit(slow)
	<-silent.started
	heir.must(records.Close())
	heir.work()
	(<-heir.started).succeed()
	if job := heir.ends(id, store.Succeeded, ""); job.Restarts != 1 {
		t.Errorf("%d restarts", job.Restarts)
	}
}
