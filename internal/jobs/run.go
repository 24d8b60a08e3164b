package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/wasserstat/wasserstat/internal/analysis"
	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/store"
)

// run is one attempt at one job.
type run struct {
	*Service
	lease store.Lease
	short bool
	log   *zap.Logger
	job   store.Job
	done  atomic.Uint64 // the bits of the greatest progress reported
}

func (r *run) progress() float64 { return math.Float64frombits(r.done.Load()) }

// report keeps progress from going back. Positive floats order as their bits do.
func (r *run) report(done float64) {
	for old := r.done.Load(); done > 0 && math.Float64bits(done) > old; old = r.done.Load() {
		r.done.CompareAndSwap(old, math.Float64bits(done))
	}
}

// complete runs the job and records how it ended. Ending working interrupts
// it; ending accepting keeps it from starting.
func (r *run) complete(working, accepting context.Context) {
	ctx, stop := context.WithCancelCause(working)
	ended, forget := r.store.Ended(r.lease.JobID)
	defer forget()
	var keeper sync.WaitGroup
	keeper.Go(func() { stop(r.keepLease(ctx, ended)) })
	defer keeper.Wait()
	defer stop(nil)
	r.running.Store(r.lease.JobID, r)
	defer r.running.CompareAndDelete(r.lease.JobID, r)

	err := r.attempt(ctx, accepting)
	if err == nil {
		return
	}
	switch err = cmp.Or(context.Cause(ctx), err); {
	case errors.Is(err, store.ErrLeaseLost):
	case errors.Is(err, errDraining):
		err = r.store.Release(ctx, r.lease)
	default:
		err = r.fail(ctx, err)
	}
	if err != nil && !errors.Is(err, store.ErrLeaseLost) {
		r.log.Error("could not record the end of a job", zap.Error(err))
	}
}

// keepLease renews the lease until ctx ends, or returns why the job must stop.
// While the database is away the job goes on: its result is fenced anyway.
func (r *run) keepLease(ctx context.Context, ended <-chan struct{}) error {
	heartbeat := time.NewTicker(min(time.Second, r.lease.Term/4))
	defer heartbeat.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ended:
			return store.ErrLeaseLost
		case <-heartbeat.C:
			if err := r.store.Renew(ctx, r.lease, r.progress()); errors.Is(err, store.ErrLeaseLost) {
				return err
			}
		}
	}
}

// attempt takes the job from its ticket to its stored result.
func (r *run) attempt(ctx, accepting context.Context) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	var (
		plan   *analysis.Plan
		inputs *meteredCatalog
	)
	err = r.persist(ctx, func() (err error) {
		if r.job, err = r.store.Job(ctx, r.lease.JobID); errors.Is(err, store.ErrNotFound) || r.job.Status.Ended() {
			return store.ErrLeaseLost
		}
		if err == nil {
			inputs = &meteredCatalog{Library: r.Library}
			plan, err = r.plan(ctx, r.job.Request, inputs)
		}
		return err
	})
	if err != nil {
		return err
	}
	release, err := r.admit(ctx, accepting, plan.Cost.Memory+inputs.bytes.Load())
	if err != nil {
		return err
	}
	defer release()
	if err := r.persist(ctx, func() error { return r.store.Start(ctx, r.lease) }); err != nil {
		return err
	}
	output, err := r.solve(ctx, plan)
	if err != nil {
		return err
	}
	return r.succeed(ctx, output)
}

// admit waits until the job's memory is free, unless the worker begins to drain.
func (r *run) admit(ctx, accepting context.Context, bytes int64) (release func(), err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer context.AfterFunc(accepting, func() { stop(errDraining) })()
	if release, err = r.memory.acquire(ctx, bytes, r.short); err != nil {
		return nil, context.Cause(ctx)
	}
	return release, nil
}

func (r *run) solve(ctx context.Context, plan *analysis.Plan) (*analysis.Output, error) {
	defer r.metrics.started(r.job)()
	if limit := cmp.Or(r.job.TimeLimit, r.config.TimeLimit); limit > 0 {
		var stop context.CancelFunc
		ctx, stop = context.WithTimeoutCause(ctx, limit,
			invalid.Errorf("the job reached its time limit of %v; raise time_limit, or make the job smaller", limit))
		defer stop()
	}
	output, err := plan.Run(ctx, r.report)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	r.metrics.iterations.WithLabelValues(r.job.Type).Observe(float64(output.Diagnostics.Iterations))
	return output, nil
}

func (r *run) succeed(ctx context.Context, output *analysis.Output) (err error) {
	var derived *store.NewDataset
	if made := output.Derived; made != nil {
		if derived, err = newRecord(made.ID, r.derivedName(ctx), made.Data, nil); err != nil {
			return err
		}
		derived.JobID = r.job.ID
	}
	if err := r.persist(ctx, func() error { return r.store.Succeed(ctx, r.lease, output.JSON, derived) }); err != nil {
		return err
	}
	if made := output.Derived; made != nil {
		r.cache.put(made.ID, made.Data)
	}
	r.metrics.finished.WithLabelValues(r.job.Type, string(store.Succeeded)).Inc()
	r.log.Info("job succeeded", zap.String("type", r.job.Type),
		zap.Float64("seconds", output.Diagnostics.Seconds), zap.Int("iterations", output.Diagnostics.Iterations))
	return nil
}

// derivedName names a new dataset after its source, if that has a name.
func (r *run) derivedName(ctx context.Context) string {
	if source, err := r.store.Dataset(ctx, r.job.DatasetID); err == nil && source.Name != "" {
		return fmt.Sprintf("%s (%s)", source.Name, r.job.Type)
	}
	return ""
}

// fail ends the job. What went wrong inside the service goes to the log only.
func (r *run) fail(ctx context.Context, cause error) error {
	message := "the job failed through a fault in the server; its log has the details, under the job's id"
	if refusal, ok := errors.AsType[*invalid.Error](cause); ok {
		message = strings.ToValidUTF8(strings.ReplaceAll(refusal.Error(), "\x00", ""), "\uFFFD")
		r.log.Info("job failed", zap.String("type", r.job.Type), zap.Error(cause))
	} else {
		if kind, ok := errors.AsType[store.Error](cause); ok {
			message = kind.Error()
		}
		r.NoteFault(cause)
		r.log.Error("job failed", zap.String("type", r.job.Type), zap.Error(cause))
	}
	err := r.persist(ctx, func() error { return r.store.Fail(ctx, r.lease, message) })
	if err == nil {
		r.metrics.finished.WithLabelValues(r.job.Type, string(store.Failed)).Inc()
	}
	return err
}

// patience is the longest outage of the storage that a job waits out.
const patience = time.Hour

// persist repeats a step for as long as the storage does not answer.
func (r *run) persist(ctx context.Context, step func() error) error {
	start := time.Now()
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, 5*time.Second) {
		err := step()
		if !errors.Is(err, store.ErrUnavailable) || time.Since(start) > patience {
			return err
		}
		r.NoteFault(err)
		r.log.Warn("waiting for the storage", zap.Error(err))
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}

// meteredCatalog adds up the memory of the datasets that a job holds on to.
type meteredCatalog struct {
	*Library
	bytes atomic.Int64
}

func (c *meteredCatalog) Dataset(ctx context.Context, id string) (*dataset.Dataset, error) {
	data, err := c.Library.Dataset(ctx, id)
	if err == nil {
		c.bytes.Add(footprint(data))
	}
	return data, err
}
