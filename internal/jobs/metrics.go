package jobs

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/wasserstat/wasserstat/internal/analysis"
	"github.com/wasserstat/wasserstat/internal/store"
)

type metrics struct {
	submitted, finished, faults    *prometheus.CounterVec
	reclaimed                      prometheus.Counter
	running                        *prometheus.GaugeVec
	queueWait, runTime, iterations *prometheus.HistogramVec
}

// faultKinds labels the faults that have a cause outside the program.
var faultKinds = map[store.Error]string{
	store.ErrDamaged: "damaged", store.ErrFull: "storage_full", store.ErrUnavailable: "storage_unavailable",
}

const internalFault = "internal"

func newMetrics(registry prometheus.Registerer, s *Service) *metrics {
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, first float64) *prometheus.HistogramVec {
		return with.NewHistogramVec(prometheus.HistogramOpts{
			Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(first, 4, 12),
		}, []string{"type"})
	}
	gauge := func(name, help string, read func() int64) {
		with.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(read()) })
	}
	gauge("wasserstat_jobs_memory_bytes", "Memory set aside for the jobs running on this node.", s.memory.held)
	gauge("wasserstat_jobs_memory_limit_bytes", "Memory that this node's jobs may use.", func() int64 { return s.config.JobMemory })
	gauge("wasserstat_jobs_queue_limit", "Jobs that may wait.", func() int64 { return int64(s.config.MaxQueued) })
	gauge("wasserstat_cache_bytes", "Memory held by cached datasets.", s.cache.size)
	registry.MustRegister(usageCollector{s.store})
	m := &metrics{
		submitted:  counter("wasserstat_jobs_submitted_total", "Jobs accepted.", "type"),
		finished:   counter("wasserstat_jobs_finished_total", "Jobs ended.", "type", "status"),
		faults:     counter("wasserstat_faults_total", "Failures that were not a client's doing.", "kind"),
		reclaimed:  counter("wasserstat_jobs_reclaimed_total", "Jobs taken back from a lost worker.").WithLabelValues(),
		running:    with.NewGaugeVec(prometheus.GaugeOpts{Name: "wasserstat_jobs_running", Help: "Jobs running on this node."}, []string{"type"}),
		queueWait:  histogram("wasserstat_jobs_queue_wait_seconds", "Time from submission to start.", 0.001),
		runTime:    histogram("wasserstat_jobs_run_seconds", "Time spent running.", 0.001),
		iterations: histogram("wasserstat_solver_iterations", "Iterations that a finished solve took.", 1),
	}
	m.startAtZero()
	return m
}

// startAtZero creates the counters, whose first step a rate would otherwise miss.
func (m *metrics) startAtZero() {
	m.faults.WithLabelValues(internalFault)
	for _, kind := range faultKinds {
		m.faults.WithLabelValues(kind)
	}
	for _, definition := range analysis.All() {
		m.submitted.WithLabelValues(definition.Name())
		m.running.WithLabelValues(definition.Name())
		for _, status := range []store.Status{store.Succeeded, store.Failed, store.Canceled} {
			m.finished.WithLabelValues(definition.Name(), string(status))
		}
	}
}

// started notes that a job has begun to run, and returns the call that notes its end.
func (m *metrics) started(job store.Job) (stopped func()) {
	start := time.Now()
	m.queueWait.WithLabelValues(job.Type).Observe(start.Sub(job.CreatedAt).Seconds())
	m.running.WithLabelValues(job.Type).Inc()
	return func() {
		m.running.WithLabelValues(job.Type).Dec()
		m.runTime.WithLabelValues(job.Type).Observe(time.Since(start).Seconds())
	}
}

// NoteFault counts a failure that was not a client's doing.
func (s *Service) NoteFault(err error) {
	label := internalFault
	if kind, _ := errors.AsType[store.Error](err); faultKinds[kind] != "" {
		label = faultKinds[kind]
	}
	s.metrics.faults.WithLabelValues(label).Inc()
}

// usageCollector reads the store at each scrape, so every node reports the same.
type usageCollector struct{ store *store.Store }

var (
	queuedDesc = prometheus.NewDesc("wasserstat_jobs_queued", "Jobs waiting, on all nodes.", nil, nil)
	oldestDesc = prometheus.NewDesc("wasserstat_jobs_oldest_queued_seconds", "Age of the oldest waiting job.", nil, nil)
	storedDesc = prometheus.NewDesc("wasserstat_stored_bytes", "Size of what is stored.", []string{"kind"}, nil)
)

func (usageCollector) Describe(out chan<- *prometheus.Desc) {
	out <- queuedDesc
	out <- oldestDesc
	out <- storedDesc
}

func (c usageCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	usage, err := c.store.Usage(ctx)
	if err != nil {
		return // the other metrics matter most while the database is away
	}
	var oldest time.Duration
	if usage.Queued > 0 {
		oldest = time.Since(usage.OldestQueued)
	}
	out <- prometheus.MustNewConstMetric(queuedDesc, prometheus.GaugeValue, float64(usage.Queued))
	out <- prometheus.MustNewConstMetric(oldestDesc, prometheus.GaugeValue, oldest.Seconds())
	out <- prometheus.MustNewConstMetric(storedDesc, prometheus.GaugeValue, float64(usage.DatasetBytes), "datasets")
	out <- prometheus.MustNewConstMetric(storedDesc, prometheus.GaugeValue, float64(usage.ResultBytes), "results")
}
