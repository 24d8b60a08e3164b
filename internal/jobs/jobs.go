// Package jobs queues analyses, runs them under leases and keeps their
// results. It knows no analysis by name.
package jobs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"github.com/wasserstat/wasserstat/internal/analysis"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/store"
)

// Config sets a Service's limits.
type Config struct {
	Find        func(jobType string) (analysis.Definition, error)
	Workers     int           // jobs that each lane runs at once
	JobMemory   int64         // bytes that running jobs may use between them
	CacheMemory int64         // bytes of decoded datasets to keep
	MaxQueued   int           // jobs that may wait
	TimeLimit   time.Duration // for a job that sets none; 0 is no limit
	Lease       time.Duration // how long a silent worker keeps its jobs
	Drain       time.Duration // how long running jobs get to finish at shutdown
	Retention   time.Duration // the age at which things are deleted; 0 is never
}

// Service is one node's view of the jobs. Any node can submit, watch and
// cancel any job; those that call Work also run them.
type Service struct {
	*Library
	config  Config
	store   *store.Store
	log     *zap.Logger
	metrics *metrics
	memory  *budget
	running sync.Map // job id to *run, for the jobs on this node
}

// New returns a Service, having requeued what a lone server left unfinished.
func New(ctx context.Context, config Config, records *store.Store, log *zap.Logger, registry prometheus.Registerer) (*Service, error) {
	s := &Service{
		Library: &Library{store: records, cache: newCache(config.CacheMemory)},
		config:  config,
		store:   records,
		log:     log,
		memory:  &budget{limit: config.JobMemory},
	}
	s.metrics = newMetrics(registry, s)
	interrupted, err := records.Recover(ctx)
	if err != nil {
		return nil, fmt.Errorf("resume interrupted jobs: %w", err)
	}
	s.noteReclaimed(interrupted)
	return s, nil
}

// Jobs that are expected to take less than shortWork core-seconds have a lane
// of their own, so that they never wait for long ones.
const (
	shortLane store.Lane = "short"
	longLane  store.Lane = "long"
	shortWork            = 2.0
)

func laneOf(cost analysis.Cost) store.Lane {
	if cost.Work < shortWork {
		return shortLane
	}
	return longLane
}

// Submit checks a request and queues it. If a job was submitted with the same
// idempotency key, which may be empty, it returns that job instead.
func (s *Service) Submit(ctx context.Context, request store.Request, key string) (store.Job, error) {
	if len(request.Params) == 0 {
		request.Params = []byte("{}")
	}
	if job, err := s.replay(ctx, request, key); !errors.Is(err, store.ErrNotFound) {
		return job, err
	}
	plan, err := s.plan(ctx, request, s.Library)
	if err != nil {
		return store.Job{}, err
	}
	job, err := s.store.AddJob(ctx, store.NewJob{
		ID: uuid.NewString(), Request: request, Lane: laneOf(plan.Cost),
		IdempotencyKey: key, Datasets: plan.Datasets, Jobs: plan.Jobs,
	}, s.config.MaxQueued)
	switch {
	case err == nil:
		s.metrics.submitted.WithLabelValues(job.Type).Inc()
	case errors.Is(err, store.ErrDuplicate):
		return s.replay(ctx, request, key)
	case errors.Is(err, store.ErrNotFound):
		err = invalid.Errorf("a dataset or job that the request names has just been deleted")
	}
	return job, err
}

func (s *Service) plan(ctx context.Context, request store.Request, catalog analysis.Catalog) (*analysis.Plan, error) {
	definition, err := s.config.Find(request.Type)
	if err != nil {
		return nil, err
	}
	return definition.Plan(ctx, analysis.Request{
		DatasetID: request.DatasetID, Params: request.Params, Catalog: catalog, MemoryLimit: s.config.JobMemory,
	})
}

// replay returns the job that has the key, which must have been the same request.
func (s *Service) replay(ctx context.Context, request store.Request, key string) (store.Job, error) {
	if key == "" {
		return store.Job{}, store.ErrNotFound
	}
	job, err := s.store.JobByKey(ctx, key)
	if err == nil && (job.Type != request.Type || job.DatasetID != request.DatasetID ||
		job.TimeLimit != request.TimeLimit || !sameJSON(job.Params, request.Params)) {
		return store.Job{}, invalid.Field("Idempotency-Key", "job %s has this key, and was a different request; use a new key", job.ID)
	}
	return job, err
}

func sameJSON(a, b []byte) bool {
	parse := func(text []byte) (value any) {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber() // two large seeds can be one float64
		if decoder.Decode(&value) != nil {
			return string(text)
		}
		return value
	}
	return reflect.DeepEqual(parse(a), parse(b))
}

// Job returns a job as it stands.
func (s *Service) Job(ctx context.Context, id string) (store.Job, error) {
	job, err := s.store.Job(ctx, id)
	s.freshen(&job)
	return job, err
}

// Jobs lists jobs, newest first.
func (s *Service) Jobs(ctx context.Context, filter store.JobFilter, page store.Page) ([]store.Job, error) {
	jobs, err := s.store.Jobs(ctx, filter, page)
	for i := range jobs {
		s.freshen(&jobs[i])
	}
	return jobs, err
}

// freshen replaces the progress as of the last heartbeat, if the job runs here.
func (s *Service) freshen(job *store.Job) {
	if r, here := s.running.Load(job.ID); here && job.Status == store.Running {
		job.Progress = r.(*run).progress()
	}
}

// Watch calls see with a job now, at each interval, and as soon as it ends.
// It returns then, or when see fails, or when ctx ends.
func (s *Service) Watch(ctx context.Context, id string, interval time.Duration, see func(store.Job) error) error {
	ended, forget := s.store.Ended(id)
	defer forget()
	for {
		job, err := s.Job(ctx, id)
		if err == nil {
			err = see(job)
		}
		if err != nil || job.Status.Ended() {
			return err
		}
		select {
		case <-ended:
			ended = nil
		case <-time.After(interval):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Cancel ends a job, wherever it runs. Cancelling it again does nothing;
// if it has ended in another way, the error is store.ErrEnded.
func (s *Service) Cancel(ctx context.Context, id string) (store.Job, error) {
	outcome := s.store.CancelJob(ctx, id)
	if outcome != nil && !errors.Is(outcome, store.ErrEnded) {
		return store.Job{}, outcome
	}
	job, err := s.store.Job(ctx, id)
	if err == nil && outcome == nil {
		s.metrics.finished.WithLabelValues(job.Type, string(store.Canceled)).Inc()
	}
	if err == nil && job.Status != store.Canceled {
		err = store.ErrEnded
	}
	return job, err
}

// Delete deletes a job and its result, stopping it if it has not ended.
func (s *Service) Delete(ctx context.Context, id string) error { return s.store.DeleteJob(ctx, id) }

// Open decodes a stored result.
func (s *Service) Open(stored store.Result) (analysis.Result, error) {
	definition, err := s.config.Find(stored.Type)
	if err != nil {
		return nil, err
	}
	return definition.Open(stored.Content)
}
