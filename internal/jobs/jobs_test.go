package jobs

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/wasserstat/wasserstat/internal/analysis"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/store"
	"github.com/wasserstat/wasserstat/internal/store/storetest"
)

func TestAJobReportsProgressAndPublishesItsDataset(t *testing.T) {
	storetest.Each(t, func(t *testing.T, config store.Config) {
		n := newNode(t, storetest.Open(t, config))
		n.work()
		id := n.submit(quick)
		run := <-n.started
		run.progress(0.5)
		run.progress(0.25)
		if job := n.is(id, store.Running); job.Progress != 0.5 {
			t.Errorf("progress is %v", job.Progress)
		}
		derived := &analysis.Derived{ID: uuid.NewString(), Data: points(t, 7)}
		run.end(&analysis.Output{JSON: []byte(`{}`), Derived: derived}, nil)
		n.ends(id, store.Succeeded, "")
		stored, err := n.load(t.Context(), derived.ID)
		n.must(err)
		record, err := n.store.Dataset(t.Context(), derived.ID)
		if n.must(err); stored.Values() != 7 || record.JobID != id || record.Name != "source (puppet)" {
			t.Errorf("stored %d values as %+v", stored.Values(), record)
		}
	})
}

func TestAFailureEndsThatJobAlone(t *testing.T) {
	n := lone(t)
	for phrase, ending := range map[string]func() (*analysis.Output, error){
		"did not converge":    func() (*analysis.Output, error) { return nil, invalid.Errorf("did not converge") },
		"fault in the server": func() (*analysis.Output, error) { panic("secret") },
		"its log has":         func() (*analysis.Output, error) { return nil, errors.New("secret") },
	} {
		id := n.submit(quick)
		(<-n.started).ending <- ending
		if job := n.ends(id, store.Failed, phrase); strings.Contains(job.Error, "secret") {
			t.Errorf("the error leaks: %s", job.Error)
		}
	}
	id := n.submit(quick)
	(<-n.started).succeed()
	n.ends(id, store.Succeeded, "")
}

func TestCancelAndDeleteStopTheSolver(t *testing.T) {
	n := lone(t)
	running := n.submit(slow)
	run, waiting := <-n.started, n.submit(slow)
	for _, id := range []string{waiting, running, running} {
		_, err := n.Cancel(t.Context(), id)
		n.must(err)
		n.is(id, store.Canceled)
	}
	<-run.ctx.Done()

	deleted := n.submit(`{"Work": 7}`)
	if run = <-n.started; run.cost.Work != 7 {
		t.Error("a cancelled job started")
	}
	n.must(n.Delete(t.Context(), deleted))
	<-run.ctx.Done()
}

func TestTimeLimit(t *testing.T) {
	n := lone(t, func(c *Config) { c.TimeLimit = time.Millisecond })
	n.ends(n.submit(quick), store.Failed, "time limit of 1ms")
	request := n.request(quick)
	request.TimeLimit = 2 * time.Millisecond
	job, err := n.Submit(t.Context(), request, "")
	n.must(err)
	n.ends(job.ID, store.Failed, "time limit of 2ms")
}

func TestOneKeyMakesOneJob(t *testing.T) {
	storetest.Each(t, func(t *testing.T, config store.Config) {
		n := newNode(t, storetest.Open(t, config))
		var clients sync.WaitGroup
		ids := make([]string, 6)
		for i := range ids {
			clients.Go(func() {
				params := []string{`{"Work": 1, "Memory": 2}`, `{"Memory":2,"Work":1}`}[i%2]
				job, err := n.Submit(t.Context(), n.request(params), "key")
				if ids[i] = job.ID; err != nil {
					t.Error(err)
				}
			})
		}
		clients.Wait()
		for _, id := range ids {
			if id != ids[0] {
				t.Fatalf("made the jobs %v", ids)
			}
		}
		if _, err := n.Submit(t.Context(), n.request(slow), "key"); err == nil || !strings.Contains(err.Error(), "different request") {
			t.Errorf("another request with the key got %v", err)
		}
	})
}

func TestAShortJobPassesLongOnes(t *testing.T) {
	n := lone(t)
	n.submit(slow)
	<-n.started
	second, short := n.submit(slow), n.submit(quick)
	(<-n.started).succeed()
	n.ends(short, store.Succeeded, "")
	n.is(second, store.Queued)
}

func TestAJobThatOnlyLookedShortStepsAside(t *testing.T) {
	t.Parallel()
	n := lone(t)
	impostor := n.submit(quick)
	first, short := <-n.started, n.submit(quick)
	(<-n.started).succeed()
	n.ends(short, store.Succeeded, "")
	first.succeed()
	n.ends(impostor, store.Succeeded, "")
}

func TestJobsStartOnlyWhileTheyFit(t *testing.T) {
	n := lone(t, func(c *Config) { c.Workers, c.JobMemory = 4, 1_000_000 })
	const large = `{"Work": 100, "Memory": 600000}`
	n.submit(large)
	first := <-n.started
	second, small := n.submit(large), n.submit(quick)
	(<-n.started).succeed()
	n.ends(small, store.Succeeded, "")
	n.is(second, store.Queued)
	first.succeed()
	(<-n.started).succeed()
	n.ends(second, store.Succeeded, "")
}

func TestDrainFinishesOrRequeues(t *testing.T) {
	records := storetest.Open(t, store.Config{})
	n := newNode(t, records)
	drain := n.work()
	id := n.submit(slow)
	<-n.started
	drain()
	if job := n.is(id, store.Queued); job.Restarts != 0 {
		t.Errorf("a shutdown counted as %d lost workers", job.Restarts)
	}

	n = newNode(t, records, func(c *Config) { c.Drain = time.Hour })
	drain = n.work()
	time.AfterFunc(50*time.Millisecond, (<-n.started).succeed)
	drain()
	n.is(id, store.Succeeded)
}

func TestRetentionIsOptIn(t *testing.T) {
	n := newNode(t, storetest.Open(t, store.Config{}))
	ended, waiting := n.submit(quick), n.submit(quick)
	_, err := n.Cancel(t.Context(), ended)
	n.must(err)
	n.must(n.tidy(t.Context()))
	n.is(ended, store.Canceled)

	n.config.Retention = -time.Second // everything is old
	n.must(n.tidy(t.Context()))
	if _, err := n.Job(t.Context(), ended); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("the old job: %v", err)
	}
	_, err = n.Cancel(t.Context(), n.is(waiting, store.Queued).ID)
	n.must(err)
	n.must(n.store.HasDataset(t.Context(), n.data))
	n.must(n.tidy(t.Context()))
	if _, err := n.Dataset(t.Context(), n.data); !errors.Is(err, analysis.ErrNotFound) {
		t.Errorf("the unused dataset: %v", err)
	}
}
