package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"go.uber.org/zap"

	"github.com/wasserstat/wasserstat/internal/store"
)

// overstay is how long a job may fill a place in the short lane.
const overstay = 5 * time.Second

var errDraining = errors.New("the worker is stopping")

// worker takes tickets from River.
type worker struct {
	river.WorkerDefaults[store.Ticket]
	service   *Service
	accepting context.Context // ends when jobs may no longer start
	working   context.Context // ends when jobs must stop
	runs      sync.WaitGroup
	sidings   chan struct{} // places for short jobs that turn out to be long
}

// Work runs jobs until ctx ends. It then gives them the drain time to finish,
// and puts the rest back in the queue.
func (s *Service) Work(ctx context.Context) error {
	working, interrupt := context.WithCancelCause(context.WithoutCancel(ctx))
	defer interrupt(nil)
	w := &worker{service: s, accepting: ctx, working: working, sidings: make(chan struct{}, s.config.Workers)}
	workers := river.NewWorkers()
	river.AddWorker(workers, w)
	lane := river.QueueConfig{MaxWorkers: s.config.Workers}
	client, err := river.NewClient(s.store.Driver(), &river.Config{
		Workers:                workers,
		Queues:                 map[string]river.QueueConfig{string(shortLane): lane, string(longLane): lane},
		FetchCooldown:          time.Millisecond,
		FetchPollInterval:      2 * time.Second, // in case a wake-up is lost
		JobTimeout:             -1,
		LeaderElectionDisabled: true, // see store.Ticket
		Logger:                 slog.New(riverLog{s.log.Named("river")}),
	})
	if err != nil {
		return err
	}
	if err := client.Start(context.WithoutCancel(ctx)); err != nil {
		return fmt.Errorf("start the workers: %w", err)
	}
	<-ctx.Done()
	deadline := time.AfterFunc(s.config.Drain, func() { interrupt(errDraining) })
	defer deadline.Stop()
	err = client.Stop(context.WithoutCancel(ctx))
	w.runs.Wait()
	return err
}

// Work holds a place in the ticket's lane while its job runs. It has no error
// for River: a job that could not be settled is reclaimed when its lease lapses.
func (w *worker) Work(_ context.Context, ticket *river.Job[store.Ticket]) error {
	s := w.service
	r := &run{
		Service: s,
		lease:   store.Lease{JobID: ticket.Args.JobID, Ticket: ticket.ID, Term: s.config.Lease},
		short:   ticket.Queue == string(shortLane),
		log:     s.log.With(zap.String("job", ticket.Args.JobID)),
	}
	done := make(chan struct{})
	w.runs.Go(func() {
		defer close(done)
		r.complete(w.working, w.accepting)
	})
	if r.short {
		w.stepAside(done)
	} else {
		<-done
	}
	return nil
}

// stepAside returns when a job is done, or when it has overstayed and been
// moved to a siding, so that a wrong estimate does not block the short lane.
func (w *worker) stepAside(done <-chan struct{}) {
	select {
	case <-done:
		return
	case <-time.After(overstay):
	}
	select {
	case <-done:
	case w.sidings <- struct{}{}:
		w.runs.Go(func() { <-done; <-w.sidings })
	}
}

// riverLog passes River's warnings on to zap.
type riverLog struct{ log *zap.Logger }

func (riverLog) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
func (l riverLog) WithAttrs([]slog.Attr) slog.Handler             { return l }
func (l riverLog) WithGroup(string) slog.Handler                  { return l }

func (l riverLog) Handle(_ context.Context, record slog.Record) error {
	var fields []zap.Field
	for attr := range record.Attrs {
		fields = append(fields, zap.Stringer(attr.Key, attr.Value))
	}
	l.log.Warn(record.Message, fields...)
	return nil
}
