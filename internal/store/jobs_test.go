package store_test

import (
	"bytes"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/wasserstat/wasserstat/internal/store"
)

func TestAJobRunsToItsResult(t *testing.T) {
	conform(t, func(t *testing.T, f fixture) {
		for _, result := range [][]byte{[]byte("123"), bytes.Repeat([]byte("large"), 300_000)} {
			request, derived := newJob(f.addDataset("x")), newDataset("derived")
			id := f.queue(request)
			if job := f.job(id, store.Queued); !reflect.DeepEqual(job.Request, request.Request) || !job.StartedAt.IsZero() {
				t.Errorf("queued %+v", job)
			}
			ended, forget := f.Ended(id)
			lease := f.start(id, time.Hour)
			f.must(f.Renew(t.Context(), lease, 0.25))
			if job := f.job(id, store.Running); job.Progress != 0.25 {
				t.Errorf("progress is %v", job.Progress)
			}
			f.expect(errorOf(f.Result(t.Context(), id)), store.ErrNotFound)
			f.must(f.Succeed(t.Context(), lease, result, derived))
			<-ended
			forget()
			// A worker that missed the reply to its commit tries again, and must harm nothing.
			f.expect(f.Succeed(t.Context(), lease, result, derived), store.ErrLeaseLost)
			if stored, err := f.Result(t.Context(), id); err != nil || !bytes.Equal(stored.Content, result) {
				t.Errorf("a result of %d bytes came back as %d, %v", len(result), len(stored.Content), err)
			}
			f.expect(f.CancelJob(t.Context(), id), store.ErrEnded)
			f.must(f.DeleteJob(t.Context(), id))
			f.must(errorOf(f.content(derived.ID)))
		}
		f.expectEmpty("jobs", "job_inputs", "river_job", "loose_blobs")
	})
}

func TestTheQueueIsBoundedAndKeysAreUnique(t *testing.T) {
	conform(t, func(t *testing.T, f fixture) {
		data := f.addDataset("x")
		first, second := newJob(data), newJob(data)
		first.IdempotencyKey, second.IdempotencyKey = "key", "key"
		f.queue(first)
		f.expect(errorOf(f.AddJob(t.Context(), second, 2)), store.ErrDuplicate)
		if job, err := f.JobByKey(t.Context(), "key"); job.ID != first.ID || err != nil {
			t.Errorf("the key leads to %+v, %v", job, err)
		}
		f.queue(newJob(data))
		f.expect(errorOf(f.AddJob(t.Context(), newJob(data), 2)), store.ErrQueueFull)
		f.start(first.ID, time.Hour)
		f.must(errorOf(f.AddJob(t.Context(), newJob(data), 2)))
		listed, err := f.Jobs(t.Context(), store.JobFilter{Status: store.Queued, Type: "test", DatasetID: data}, store.Page{Limit: 9})
		if usage, _ := f.Usage(t.Context()); len(listed) != 2 || usage.Queued != 2 || err != nil {
			t.Errorf("listed %d and counted %d queued jobs, %v", len(listed), usage.Queued, err)
		}
	})
}

func TestAStaleWorkerCanWriteNothing(t *testing.T) {
	conform(t, func(t *testing.T, f fixture) {
		data := f.addDataset("x")
		id, healthy := f.queue(newJob(data)), f.queue(newJob(data))
		stale := f.start(id, -time.Second)
		f.start(healthy, time.Hour)
		if lost, err := f.Reclaim(t.Context(), time.Hour); len(lost) != 1 || lost[0].JobID != id || err != nil {
			t.Fatalf("reclaimed %+v, %v", lost, err)
		}
		current, derived := f.start(id, time.Hour), newDataset("stale")
		for _, err := range []error{
			f.Start(t.Context(), stale), f.Renew(t.Context(), stale, 1), f.Release(t.Context(), stale),
			f.Fail(t.Context(), stale, "stale"), f.Succeed(t.Context(), stale, make([]byte, 1<<20), derived),
		} {
			f.expect(err, store.ErrLeaseLost)
		}
		f.expect(f.HasDataset(t.Context(), derived.ID), store.ErrNotFound)
		f.expectEmpty("loose_blobs")
		f.must(f.Succeed(t.Context(), current, []byte("1"), nil))
		if job := f.job(id, store.Succeeded); job.Restarts != 1 {
			t.Errorf("%d restarts", job.Restarts)
		}
	})
}

func TestAJobThatKeepsLosingItsWorkerFails(t *testing.T) {
	conform(t, func(t *testing.T, f fixture) {
		id := f.queue(newJob(f.addDataset("x")))
		f.must(f.Release(t.Context(), f.start(id, time.Hour))) // a shutdown is no loss
		for range 5 {
			f.job(id, store.Queued)
			f.start(id, -time.Second)
			f.must(errorOf(f.Reclaim(t.Context(), time.Hour)))
		}
		if job := f.job(id, store.Failed); !strings.Contains(job.Error, "lost its worker 5 times") {
			t.Errorf("it says %q", job.Error)
		}
		f.expectEmpty("job_inputs", "river_job")
	})
}

func TestATicketTakenByADeadWorkerIsReissued(t *testing.T) {
	conform(t, func(t *testing.T, f fixture) {
		id := f.queue(newJob(f.addDataset("x")))
		reclaims := func(want int) {
			t.Helper()
			if lost, err := f.Reclaim(t.Context(), -time.Second); len(lost) != want || err != nil {
				t.Fatalf("reclaimed %+v, %v", lost, err)
			}
		}
		reclaims(0)
		f.must(f.Exec(t.Context(), `UPDATE river_job SET state = 'running'`))
		reclaims(1)
		reclaims(0)
		if job := f.job(id, store.Queued); job.Restarts != 0 {
			t.Errorf("%d restarts of a job that never started", job.Restarts)
		}
	})
}
