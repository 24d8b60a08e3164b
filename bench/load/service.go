//go:build unix

package main

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"github.com/wasserstat/wasserstat/bench/rig"
	"github.com/wasserstat/wasserstat/internal/store"
)

var (
	tinyData = rig.Samples{Measures: 3, Points: 20, Dim: 1}
	tinyTask = rig.Task{Type: "barycenter", Params: "{}"}
	plane    = rig.Samples{Measures: 8, Points: 1000, Dim: 2}
)

const (
	residentBytes = "process_resident_memory_bytes"
	cpuSeconds    = "process_cpu_seconds_total"
)

// bench is a server with default settings.
type bench struct {
	rig.Client
	*report
	node *rig.Process
}

func service(ctx context.Context, r *rig.Rig, out *report) error {
	node, err := r.Node(ctx, "server")
	b := bench{rig.Client{Nodes: []*rig.Process{node}}, out, node}
	for _, step := range []func(context.Context) error{b.idle, b.tinyJobs, b.polls, b.uploads} {
		if err == nil {
			err = step(ctx)
		}
	}
	return err
}

func (b bench) idle(ctx context.Context) error {
	period := 4 * *window // the kernel counts CPU time in steps of 10 ms
	before, err := b.node.Metrics(ctx)
	if err = errors.Join(err, rig.Sleep(ctx, period)); err != nil {
		return err
	}
	after, err := b.node.Metrics(ctx)
	if err != nil {
		return err
	}
	b.atMost("idle CPU, % of a core", 100*(after[cpuSeconds]-before[cpuSeconds])/period.Seconds(), 1)
	b.atMost("idle memory, MB", after[residentBytes]/1e6, 60)
	return nil
}

func (b bench) tinyJobs(ctx context.Context) error {
	data, err := b.Upload(ctx, tinyData.JSON())
	if err != nil {
		return err
	}
	run := func(ctx context.Context) error { _, _, err := b.Run(ctx, tinyTask, data); return err }
	alone, _, err := hammer(ctx, 1, *window, run)
	if err != nil {
		return err
	}
	b.atMost("tiny job, submission to result, median ms", alone.milliseconds(0.5), 25)
	b.atMost("tiny job, submission to result, p99 ms", alone.milliseconds(0.99), 25)
	_, rate, err := hammer(ctx, 8, *window, run)
	b.atLeast("tiny jobs a second, 8 clients", rate, 150)
	return err
}

func (b bench) polls(ctx context.Context) error {
	data, err := b.Upload(ctx, plane.NPY())
	if err != nil {
		return err
	}
	job, _, err := b.Run(ctx, rig.Grind(1), data)
	if err != nil {
		return err
	}
	poll := func(ctx context.Context) error { _, err := b.Get(ctx, "/v1/jobs/"+job.ID); return err }
	_, rate, err := hammer(ctx, 16, *window, poll)
	b.atLeast("status polls a second, 16 clients", rate, 5000)

	var solvers []string
	for range runtime.GOMAXPROCS(0) {
		if err == nil {
			job, err = b.Submit(ctx, rig.Grind(100_000_000), data, 0)
			solvers = append(solvers, job.ID)
		}
	}
	for err == nil && job.Status == store.Queued {
		job, err = b.Job(ctx, job.ID, 10*time.Millisecond)
	}
	if err != nil {
		return err
	}
	busy, _, err := hammer(ctx, 16, *window, poll)
	if err != nil {
		return err
	}
	b.atMost("the same while solvers fill every core, p99 ms", busy.milliseconds(0.99), 50)
	if job, err = b.Job(ctx, job.ID, 0); err == nil && job.Status != store.Running {
		return errors.New("the solvers did not outlast the polls")
	}
	for _, id := range solvers {
		err = errors.Join(err, b.Delete(ctx, "/v1/jobs/"+id))
	}
	return err
}

func (b bench) uploads(ctx context.Context) error {
	cells := rig.Samples{Measures: 20, Points: 50_000, Dim: 8}
	for _, format := range []struct {
		name   string
		encode func() rig.File
		target float64
	}{{"CSV", cells.CSV, 100}, {"JSON", cells.JSON, 150}, {"NPY", cells.NPY, 300}, {"FCS", cells.FCS, 300}} {
		file, rates := format.encode(), make([]float64, 5)
		for i := range rates {
			start := time.Now()
			id, err := b.Upload(ctx, file)
			rates[i] = float64(len(file.Content)) / 1e6 / time.Since(start).Seconds()
			if err == nil {
				err = b.Delete(ctx, "/v1/datasets/"+id)
			}
			if err != nil {
				return err
			}
		}
		slices.Sort(rates)
		b.atLeast(format.name+" upload of 1,000,000 x 8 values, median MB/s", rates[len(rates)/2], format.target)
	}
	return nil
}
