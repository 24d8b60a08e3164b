//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wasserstat/wasserstat/bench/rig"
	"github.com/wasserstat/wasserstat/internal/handlers"
)

const clients = 4

// ledger makes the load, and remembers all that the servers acknowledged.
type ledger struct {
	client  rig.Client
	want    *answers
	mu      sync.Mutex
	entries []entry
}

type entry struct {
	job  handlers.Job
	want *answer
}

func newLedger(apis []*rig.Process, want *answers) *ledger {
	return &ledger{client: rig.Client{Nodes: apis, Patience: 2 * time.Minute}, want: want}
}

// submit uploads a file and submits its job.
func (l *ledger) submit(ctx context.Context, work *answer, wait time.Duration) (handlers.Job, error) {
	id, err := l.client.Upload(ctx, work.file)
	if err != nil {
		return handlers.Job{}, err
	}
	job, err := l.client.Submit(ctx, work.task, id, 0)
	if err != nil {
		return job, err
	}
	l.mu.Lock()
	l.entries = append(l.entries, entry{job, work})
	l.mu.Unlock()
	return l.client.Job(ctx, job.ID, wait)
}

// underLoad applies the faults in turn while clients work. The clients' progress
// spaces them, so that a slow machine still gets work done between two.
func (l *ledger) underLoad(ctx context.Context, faults []fault) error {
	group, ctx := errgroup.WithContext(ctx)
	progress, finished := make(chan struct{}), make(chan struct{})
	for client := range uint64(clients) {
		group.Go(func() error {
			for random := rand.New(rand.NewPCG(*seed, 2+client)); ; {
				if _, err := l.submit(ctx, &l.want.mixed[random.IntN(len(l.want.mixed))], 2*time.Second); err != nil {
					return err
				}
				select {
				case <-finished:
					return nil
				case progress <- struct{}{}:
				default:
				}
			}
		})
	}
	group.Go(func() error {
		defer close(finished)
		random := rand.New(rand.NewPCG(*seed, 1))
		for _, harm := range faults {
			for range 8 + random.IntN(16) {
				select {
				case <-progress:
				case <-ctx.Done():
				}
			}
			if err := rig.Sleep(ctx, time.Duration(random.Int64N(int64(30*time.Millisecond)))); err != nil {
				return err
			}
			if err := harm(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

// settle waits until every job has succeeded.
func (l *ledger) settle(ctx context.Context) (err error) {
	for i := 0; i < len(l.entries) && err == nil; i++ {
		if e := &l.entries[i]; e.job.ResultURL == "" {
			e.job, _, err = l.client.Result(ctx, e.job)
		}
	}
	return err
}

// audit compares all that is stored with the undisturbed answers.
func (l *ledger) audit(ctx context.Context, nodes []*rig.Process) error {
	if err := l.settle(ctx); err != nil {
		return err
	}
	for _, node := range nodes { // so that no answer comes from a cache
		if err := node.Crash(ctx, 0); err != nil {
			return err
		}
	}
	restarted, most := 0, 0
	for _, e := range l.entries {
		if err := e.check(ctx, l.client); err != nil {
			return err
		}
		restarted, most = restarted+min(e.job.Restarts, 1), max(most, e.job.Restarts)
	}
	stored, err := l.countJobs(ctx)
	if err != nil {
		return err
	}
	if stored != len(l.entries) {
		return fmt.Errorf("%d jobs were submitted, but %d are stored", len(l.entries), stored)
	}
	fmt.Printf("  %d uploads and %[1]d jobs acknowledged: none lost, none doubled, all results equal\n", len(l.entries))
	fmt.Printf("  %d jobs lost a worker while running, at most %d times\n", restarted, most)
	return nil
}

func (e entry) check(ctx context.Context, client rig.Client) error {
	measures, err := measuresDigest(ctx, client, e.job.DatasetID)
	if err != nil {
		return err
	}
	result, err := resultDigest(ctx, client, e.job)
	if err == nil && (measures != e.want.measures || result != e.want.result) {
		err = fmt.Errorf("%s job %s, or its dataset, differs from the undisturbed one", e.job.Type, e.job.ID)
	}
	return err
}

func (l *ledger) countJobs(ctx context.Context) (count int, err error) {
	for cursor := ""; ; {
		var page handlers.JobList
		body, err := l.client.Get(ctx, "/v1/jobs?limit=1000&cursor="+cursor)
		if err == nil {
			err = json.Unmarshal(body, &page)
		}
		if count, cursor = count+len(page.Jobs), page.NextCursor; cursor == "" {
			return count, err
		}
	}
}
