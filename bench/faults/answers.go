//go:build unix

package main

import (
	"context"
	"crypto/sha256"
	"regexp"

	"github.com/wasserstat/wasserstat/bench/rig"
	"github.com/wasserstat/wasserstat/internal/handlers"
)

type digest [sha256.Size]byte

// answer is a piece of work, with what an undisturbed server made of it.
type answer struct {
	file             rig.File
	task             rig.Task
	measures, result digest
}

type answers struct {
	mixed []answer
	long  answer // lasts long enough to be caught running
}

func undisturbed(ctx context.Context, r *rig.Rig) (*answers, error) {
	defer r.StopAll()
	node, err := r.Node(ctx, "undisturbed")
	if err != nil {
		return nil, err
	}
	plane := rig.Samples{Measures: 4, Points: 500, Dim: 2}.JSON()
	all := []answer{
		{file: plane, task: rig.Grind(2000)},
		{file: plane, task: rig.Grind(10)},
		{file: rig.Samples{Measures: 3, Points: 50, Dim: 1}.CSV(), task: rig.Task{Type: "barycenter", Params: "{}"}},
		{file: rig.Samples{Measures: 20, Points: 200, Dim: 1}.CSV(), task: rig.Task{Type: "gpca", Params: `{"levels": 40}`}},
		// This result is large enough to be a blob, and the next job makes a dataset.
		{file: rig.Samples{Measures: 150, Points: 20, Dim: 1}.NPY(), task: rig.Task{Type: "distances", Params: "{}"}},
		{file: rig.Samples{Measures: 5, Points: 4000, Dim: 1}.NPY(), task: rig.Task{Type: "align", Params: "{}"}},
	}
	client := rig.Client{Nodes: []*rig.Process{node}}
	for i := range all {
		if err := all[i].solve(ctx, client); err != nil {
			return nil, err
		}
	}
	return &answers{long: all[0], mixed: all[1:]}, nil
}

func (a *answer) solve(ctx context.Context, client rig.Client) error {
	id, err := client.Upload(ctx, a.file)
	if err != nil {
		return err
	}
	if a.measures, err = measuresDigest(ctx, client, id); err != nil {
		return err
	}
	job, err := client.Submit(ctx, a.task, id, 0)
	if err == nil {
		a.result, err = resultDigest(ctx, client, job)
	}
	return err
}

func measuresDigest(ctx context.Context, client rig.Client, datasetID string) (digest, error) {
	measures, err := client.Get(ctx, "/v1/datasets/"+datasetID+"/measures")
	return sha256.Sum256(measures), err
}

var (
	elapsed   = regexp.MustCompile(`"seconds":[^,}]*`)
	derivedID = regexp.MustCompile(`"dataset_id":"([^"]*)"`)
)

// resultDigest covers every byte of a result but its time. In place of the id
// of a dataset that the job made, it covers that dataset.
func resultDigest(ctx context.Context, client rig.Client, job handlers.Job) (digest, error) {
	_, result, err := client.Result(ctx, job)
	if match := derivedID.FindSubmatch(result); match != nil && err == nil {
		var derived digest
		derived, err = measuresDigest(ctx, client, string(match[1]))
		result = derivedID.ReplaceAllLiteral(result, derived[:])
	}
	return sha256.Sum256(elapsed.ReplaceAll(result, nil)), err
}
