package jobs

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/wasserstat/wasserstat/internal/store"
)

const (
	tidyInterval = time.Minute
	cacheIdle    = 15 * time.Minute
	expiryBatch  = 100
)

// Maintain takes jobs back from lost workers and tidies the store, until ctx
// ends. Every node runs it.
func (s *Service) Maintain(ctx context.Context) {
	var chores sync.WaitGroup
	chores.Go(func() { s.repeat(ctx, "reclaim jobs", s.config.Lease/4, s.reclaim) })
	chores.Go(func() { s.repeat(ctx, "tidy the store", tidyInterval, s.tidy) })
	chores.Wait()
}

// repeat runs a chore now and at intervals. After a failure it waits at least a
// whole lease, so that workers that were cut off too can renew theirs first.
func (s *Service) repeat(ctx context.Context, name string, interval time.Duration, chore func(context.Context) error) {
	for ctx.Err() == nil {
		pause := interval
		if err := chore(ctx); err != nil && ctx.Err() == nil {
			s.NoteFault(err)
			s.log.Warn("could not "+name, zap.Error(err))
			pause = max(pause, s.config.Lease)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

func (s *Service) reclaim(ctx context.Context) error {
	lost, err := s.store.Reclaim(ctx, s.config.Lease)
	s.noteReclaimed(lost)
	return err
}

func (s *Service) noteReclaimed(jobs []store.Reclaimed) {
	for _, job := range jobs {
		s.log.Warn("job lost its worker", zap.String("job", job.JobID), zap.Int("losses", job.Losses))
		s.metrics.reclaimed.Inc()
		if job.Losses >= store.MaxLosses {
			s.metrics.finished.WithLabelValues(job.Type, string(store.Failed)).Inc()
		}
	}
}

func (s *Service) tidy(ctx context.Context) error {
	s.cache.expire(time.Now().Add(-cacheIdle))
	removed, err := s.store.SweepBlobs(ctx)
	if removed > 0 {
		s.log.Info("removed orphaned blobs", zap.Int("count", removed))
	}
	if s.config.Retention == 0 {
		return err
	}
	return errors.Join(err,
		s.expire(ctx, "job", s.store.OldJobs, s.Delete),
		s.expire(ctx, "dataset", s.store.UnusedDatasets, s.DeleteDataset))
}

// expire deletes what is past the retention time and not in use.
func (s *Service) expire(ctx context.Context, kind string,
	list func(context.Context, time.Time, int) ([]string, error), remove func(context.Context, string) error,
) error {
	for progressing := true; progressing; {
		ids, err := list(ctx, time.Now().Add(-s.config.Retention), expiryBatch)
		if err != nil {
			return err
		}
		progressing = false
		for _, id := range ids {
			switch err := remove(ctx, id); {
			case err == nil:
				progressing = true
				s.log.Info("deleted after the retention time", zap.String(kind, id))
			case !errors.Is(err, store.ErrInUse) && !errors.Is(err, store.ErrNotFound):
				return err
			}
		}
	}
	return nil
}
