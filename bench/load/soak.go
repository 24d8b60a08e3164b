//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/wasserstat/wasserstat/bench/rig"
)

const (
	soakStages  = 10
	soakSamples = 20 // in each stage
)

// soak compares the last stage of a long load with the second, the first being
// the warm-up.
func soak(ctx context.Context, r *rig.Rig, out *report) error {
	node, err := r.Node(ctx, "server")
	if err != nil {
		return err
	}
	visit := newVisitor(rig.Client{Nodes: []*rig.Process{node}})
	var memory, goroutines [soakStages]float64
	for stage := range soakStages {
		var visits timings
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() (err error) { visits, _, err = hammer(ctx, 4, *length/soakStages, visit); return err })
		group.Go(func() (err error) { memory[stage], goroutines[stage], err = medianUse(ctx, node); return err })
		if err := group.Wait(); err != nil {
			return err
		}
		fmt.Printf("stage %2d: %5d visits, %4.0f MB, %3.0f goroutines\n", stage+1, len(visits), memory[stage]/1e6, goroutines[stage])
	}
	out.atMost("memory, last stage over second", memory[soakStages-1]/memory[1], 1.2)
	out.atMost("goroutines, last stage over second", goroutines[soakStages-1]/goroutines[1], 1.2)
	return nil
}

func medianUse(ctx context.Context, node *rig.Process) (memory, goroutines float64, err error) {
	var bytes, counts [soakSamples]float64
	for i := range soakSamples {
		metrics, err := node.Metrics(ctx)
		if err = errors.Join(err, rig.Sleep(ctx, *length/soakStages/soakSamples)); err != nil {
			return 0, 0, err
		}
		bytes[i], counts[i] = metrics[residentBytes], metrics["go_goroutines"]
	}
	slices.Sort(bytes[:])
	slices.Sort(counts[:])
	return bytes[soakSamples/2], counts[soakSamples/2], nil
}

// newVisitor returns a step that does all that a user does with one dataset.
func newVisitor(client rig.Client) func(context.Context) error {
	lines := rig.Samples{Measures: 200, Points: 100, Dim: 1}
	work := []struct {
		file   rig.File
		task   rig.Task
		figure string
	}{
		{tinyData.JSON(), tinyTask, "/figures/barycenter.svg"},
		{plane.NPY(), rig.Grind(10), "/figures/barycenter.png"},
		{lines.CSV(), rig.Task{Type: "gpca", Params: `{"levels": 50}`}, "/figures"},
		{lines.NPY(), rig.Task{Type: "distances", Params: "{}"}, "/figures"},
	}
	return func(ctx context.Context) error {
		chosen := work[rand.IntN(len(work))]
		data, err := client.Upload(ctx, chosen.file)
		if err != nil {
			return err
		}
		abandoned, err := client.Submit(ctx, chosen.task, data, 0)
		if err == nil {
			err = client.Delete(ctx, "/v1/jobs/"+abandoned.ID)
		}
		if err != nil {
			return err
		}
		job, err := client.Submit(ctx, chosen.task, data, 0)
		for _, path := range []string{"/events", "", "/result", "/result?format=csv", "/result?format=npz", chosen.figure} {
			if err == nil {
				_, err = client.Get(ctx, "/v1/jobs/"+job.ID+path)
			}
		}
		if err != nil {
			return err
		}
		// The job stays, as its user would leave it.
		return client.Delete(ctx, "/v1/datasets/"+data)
	}
}
