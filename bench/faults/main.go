//go:build unix

// Faults kills servers under load, and then checks that nothing acknowledged
// was lost and that every result equals that of an undisturbed server.
//
//	go run ./bench/faults
package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"syscall"
	"time"

	"github.com/wasserstat/wasserstat/bench/rig"
	"github.com/wasserstat/wasserstat/internal/store"
)

var (
	kills   = flag.Int("kills", 100, "kills of the embedded server, and again of the cluster's nodes")
	seed    = flag.Uint64("seed", 1, "seeds the choice of victims, pauses and work")
	lease   = flag.Duration("lease", 15*time.Second, "the nodes' --lease")
	cluster = flag.Bool("cluster", true, "also run the cluster, which needs initdb, postgres and minio on the PATH")
	port    = flag.Int("port", 18150, "the first of ten loopback ports to use")
)

const (
	outage = 5 * time.Second
	// promisedMove is how soon a lost worker's job must be running elsewhere.
	promisedMove = 30 * time.Second
)

func main() {
	flag.Parse()
	rig.Main(*port, func(ctx context.Context, r *rig.Rig) error {
		want, err := undisturbed(ctx, r)
		if err == nil {
			err = shakeEmbedded(ctx, r, want)
		}
		if err == nil && *cluster {
			err = shakeCluster(ctx, r, want)
		}
		return err
	})
}

// A fault does its harm, and returns once the victim is back.
type fault func(context.Context) error

func randomKills(nodes []*rig.Process) []fault {
	random, faults := rand.New(rand.NewPCG(*seed, 0)), make([]fault, *kills)
	for i := range faults {
		victim := nodes[random.IntN(len(nodes))]
		faults[i] = func(ctx context.Context) error { return victim.Crash(ctx, 0) }
	}
	return faults
}

func shakeEmbedded(ctx context.Context, r *rig.Rig, want *answers) error {
	defer r.StopAll()
	node, err := r.Node(ctx, "embedded")
	if err != nil {
		return err
	}
	nodes := []*rig.Process{node}
	l := newLedger(nodes, want)
	if err := l.underLoad(ctx, randomKills(nodes)); err != nil {
		return err
	}
	fmt.Printf("embedded: %d kills\n", *kills)
	return l.audit(ctx, nodes)
}

func shakeCluster(ctx context.Context, r *rig.Rig, want *answers) error {
	c, err := r.Cluster(ctx)
	if err != nil {
		return err
	}
	nodes := make([]*rig.Process, 5)
	for i, role := range []string{"api", "api", "worker", "worker", "worker"} {
		if nodes[i], err = c.Node(ctx, role, "WASSERSTAT_LEASE="+lease.String()); err != nil {
			return err
		}
	}
	l, workers := newLedger(nodes[:2], want), nodes[2:]
	faults := randomKills(nodes)
	faults = slices.Insert(faults, 2**kills/3, func(ctx context.Context) error { return c.S3.Crash(ctx, outage) })
	faults = slices.Insert(faults, *kills/3, func(ctx context.Context) error { return c.Postgres.Crash(ctx, outage) })
	if err := l.underLoad(ctx, faults); err != nil {
		return err
	}
	fmt.Printf("cluster: %d kills, a PostgreSQL crash and an S3 outage\n", *kills)
	if err := l.settle(ctx); err != nil {
		return err
	}
	if err := l.loseWorker(ctx, workers, syscall.SIGKILL); err != nil {
		return err
	}
	if err := l.loseWorker(ctx, workers, syscall.SIGSTOP); err != nil {
		return err
	}
	return l.audit(ctx, nodes)
}

// loseWorker kills or pauses the worker of a running job, and lets it return
// while another is running that job.
func (l *ledger) loseWorker(ctx context.Context, workers []*rig.Process, signal syscall.Signal) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	job, err := l.submit(ctx, &l.want.long, 0)
	var victim *rig.Process
	for i := 0; err == nil && victim == nil; i++ {
		var metrics map[string]float64
		if metrics, err = workers[i%len(workers)].Metrics(ctx); metrics["wasserstat_jobs_running"] > 0 {
			victim = workers[i%len(workers)]
		}
	}
	if err != nil {
		return fmt.Errorf("find the job's worker: %w", err)
	}
	victim.Signal(signal)
	lost := time.Now()
	for err == nil && !job.Status.Ended() && (job.Restarts == 0 || job.Status != store.Running) {
		job, err = l.client.Job(ctx, job.ID, 100*time.Millisecond)
	}
	if err != nil {
		return err
	}
	moved := job.StartedAt.Sub(lost)
	if job.Restarts != 1 || moved > promisedMove {
		return fmt.Errorf("after its worker was lost, job %s had %d restarts, and started after %v", job.ID, job.Restarts, moved)
	}
	fmt.Printf("cluster: worker %v; its job ran elsewhere after %.0f s\n", signal, moved.Seconds())
	if signal == syscall.SIGSTOP {
		victim.Signal(syscall.SIGCONT)
	} else if err := victim.Crash(ctx, 0); err != nil {
		return err
	}
	return l.settle(ctx)
}
