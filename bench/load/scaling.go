//go:build unix

package main

import (
	"context"
	"fmt"
	"time"

	"github.com/wasserstat/wasserstat/bench/rig"
	"github.com/wasserstat/wasserstat/internal/handlers"
)

func scaling(ctx context.Context, r *rig.Rig, out *report) error {
	cluster, err := r.Cluster(ctx)
	if err != nil {
		return err
	}
	api, err := cluster.Node(ctx, "api")
	if err != nil {
		return err
	}
	client := rig.Client{Nodes: []*rig.Process{api}}
	data, err := client.Upload(ctx, plane.NPY())
	if err != nil {
		return err
	}
	var elapsed [2]time.Duration
	for i := range elapsed {
		if _, err := cluster.Node(ctx, "worker", "GOMAXPROCS=1"); err != nil {
			return err
		}
		if elapsed[i], err = runBatch(ctx, client, data); err != nil {
			return err
		}
		fmt.Printf("%d jobs on %d one-core workers: %.1f s\n", *batch, i+1, elapsed[i].Seconds())
	}
	out.atLeast("speed of two workers over one", elapsed[0].Seconds()/elapsed[1].Seconds(), 1.8)
	return nil
}

func runBatch(ctx context.Context, client rig.Client, datasetID string) (_ time.Duration, err error) {
	start, jobs := time.Now(), make([]handlers.Job, *batch)
	for i := 0; i < len(jobs) && err == nil; i++ {
		jobs[i], err = client.Submit(ctx, rig.Grind(200), datasetID, 0)
	}
	for i := 0; i < len(jobs) && err == nil; i++ {
		_, _, err = client.Result(ctx, jobs[i])
	}
	return time.Since(start), err
}
