//go:build unix

// Load measures the service against its targets, on servers that it starts.
// It exits with 1 if one is missed.
//
//	go run ./bench/load service   idle cost, latency, throughput, polls and uploads
//	go run ./bench/load scaling   two one-core workers against one
//	go run ./bench/load soak      memory and goroutines under a long mixed load
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wasserstat/wasserstat/bench/rig"
)

var (
	port   = flag.Int("port", 18170, "the first of ten loopback ports to use")
	window = flag.Duration("window", 5*time.Second, "service: how long each rate is measured for")
	batch  = flag.Int("batch", 40, "scaling: the number of jobs")
	length = flag.Duration("length", 10*time.Minute, "soak: how long the load lasts")
)

func main() {
	flag.Parse()
	measure := map[string]func(context.Context, *rig.Rig, *report) error{
		"service": service, "scaling": scaling, "soak": soak,
	}[flag.Arg(0)]
	if measure == nil || flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: load [flags] service|scaling|soak")
		flag.PrintDefaults()
		os.Exit(2)
	}
	var out report
	rig.Main(*port, func(ctx context.Context, r *rig.Rig) error { return measure(ctx, r, &out) })
	if out.missed {
		os.Exit(1)
	}
}

// report prints figures beside their targets.
type report struct{ missed bool }

func (r *report) atLeast(what string, got, target float64) {
	r.line(what, got, "at least", target, got >= target)
}

func (r *report) atMost(what string, got, target float64) {
	r.line(what, got, "at most", target, got <= target)
}

func (r *report) line(what string, got float64, bound string, target float64, met bool) {
	verdict := "met"
	if !met {
		verdict, r.missed = "MISSED", true
	}
	fmt.Printf("%-52s %10.2f   %-8s %-6g %s\n", what, got, bound, target, verdict)
}

// timings are the durations of repeated steps, in increasing order.
type timings []time.Duration

func (t timings) milliseconds(quantile float64) float64 {
	return 1000 * t[int(quantile*float64(len(t)-1))].Seconds()
}

// hammer has each of some clients repeat a step for a while. It returns the
// steps' timings, and how many ended each second.
func hammer(ctx context.Context, clients int, period time.Duration, step func(context.Context) error) (all timings, rate float64, err error) {
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	start := time.Now()
	for range clients {
		group.Go(func() (err error) {
			for begun := time.Now(); err == nil && begun.Sub(start) < period; begun = time.Now() {
				err = step(ctx)
				mu.Lock()
				all = append(all, time.Since(begun))
				mu.Unlock()
			}
			return err
		})
	}
	if err = group.Wait(); err == nil && len(all) == 0 {
		err = errors.New("no step was timed; measure for longer")
	}
	slices.Sort(all)
	return all, float64(len(all)) / time.Since(start).Seconds(), err
}
