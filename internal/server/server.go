// Package server assembles a node from its options. The command runs one, and
// tests run the same thing in-process.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/wasserstat/wasserstat/internal/analysis"
	"github.com/wasserstat/wasserstat/internal/format"
	"github.com/wasserstat/wasserstat/internal/handlers"
	"github.com/wasserstat/wasserstat/internal/jobs"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/store"
)

// Run serves until ctx ends, then drains. Once the node takes requests, Run
// calls ready with its URL.
func Run(ctx context.Context, options Options, log *zap.Logger, ready func(url string)) (err error) {
	if err := options.check(); err != nil {
		return err
	}
	access, err := options.access()
	if err != nil {
		return err
	}
	memory, err := options.MemoryLimit()
	if err != nil {
		return err
	}
	records, err := store.Open(ctx, options.storeConfig())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, records.Close()) }()
	listener, url, err := options.listen()
	if err != nil {
		return err
	}
	defer listener.Close()

	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	service, err := jobs.New(ctx, options.jobsConfig(memory), records, log, registry)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	api := handlers.New(ctx, handlers.Config{
		Jobs: service, Store: records, Log: log, Registry: registry, Access: access,
		Uploads: options.uploadLimits(memory), Pace: handlers.Pace(options.ClientTimeout), ProbesOnly: options.Role == roleWorker,
	})
	group.Go(func() error { return options.serve(ctx, listener, api, log) })
	group.Go(func() error { service.Maintain(ctx); return nil })
	if options.Role != roleAPI {
		group.Go(func() error { return service.Work(ctx) })
	}
	log.Info("listening", zap.String("url", url), zap.String("role", options.Role), zap.Int64("memory", memory))
	ready(url)
	<-ctx.Done()
	log.Info("stopping")
	return group.Wait()
}

func (o *Options) jobsConfig(memory int64) jobs.Config {
	return jobs.Config{
		Find:        analysis.Find,
		Workers:     cmp.Or(o.Workers, parallel.Width()),
		JobMemory:   cmp.Or(int64(o.JobMemory), memory/2),
		CacheMemory: cmp.Or(int64(o.Cache), memory/4),
		MaxQueued:   o.MaxQueued,
		TimeLimit:   o.TimeLimit,
		Lease:       o.Lease,
		Drain:       o.Drain,
		Retention:   o.Retention,
	}
}

func (o *Options) uploadLimits(memory int64) handlers.UploadLimits {
	return handlers.UploadLimits{
		Body:    int64(o.MaxBody),
		Decoded: cmp.Or(int64(o.MaxDecoded), min(format.DefaultMaxBytes, memory/4)),
		Memory:  memory / 4,
		Pixels:  o.MaxPixels, Files: o.MaxFiles, Measures: o.MaxMeasures,
	}
}

func (o *Options) listen() (listener net.Listener, url string, err error) {
	var secure *tls.Config
	if o.TLSCert != "" {
		certificate, err := tls.LoadX509KeyPair(o.TLSCert, o.TLSKey)
		if err != nil {
			return nil, "", fmt.Errorf("load --tls-cert and --tls-key: %w", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}}
	}
	if listener, err = net.Listen("tcp", o.Addr); err != nil {
		return nil, "", fmt.Errorf("%w; choose another address with --addr", err)
	}
	if secure != nil {
		return tls.NewListener(listener, secure), o.URL(listener.Addr().String()), nil
	}
	return listener, o.URL(listener.Addr().String()), nil
}

// URL returns where this machine reaches a server that listens on an address.
func (o *Options) URL(addr string) string {
	if host, port, err := net.SplitHostPort(addr); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		addr = net.JoinHostPort("127.0.0.1", port)
	}
	if o.TLSCert != "" {
		return "https://" + addr
	}
	return "http://" + addr
}

// serve answers requests until ctx ends, and then lets those in progress finish.
func (o *Options) serve(ctx context.Context, listener net.Listener, api http.Handler, log *zap.Logger) error {
	server := &http.Server{
		Handler:           api,
		ReadHeaderTimeout: min(o.ClientTimeout, 10*time.Second),
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          zap.NewStdLog(log.Named("http")),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), max(o.Drain, time.Second))
	defer cancel()
	if server.Shutdown(draining) != nil {
		log.Warn("closing connections that outlasted --drain")
	}
	return server.Close()
}
