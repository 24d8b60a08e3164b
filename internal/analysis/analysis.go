// Package analysis defines the job types. Each has a file that gives its
// parameters, its result, and a function that checks a request, estimates its
// cost and says how to run it. Everything else about a job is generic.
package analysis

import (
	"context"
	"encoding/json"

	"github.com/danielgtaylor/huma/v2"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/otcore"
)

// Definition is one job type, with its own types erased.
type Definition interface {
	Name() string
	Summary() string
	// Schemas registers the JSON schemas of the parameters and the result.
	Schemas(registry huma.Registry) (params, result *huma.Schema)
	// Plan checks a request, quickly. The same request always gives the same
	// plan, so it can be checked in one process and run in another.
	Plan(ctx context.Context, request Request) (*Plan, error)
	// Open decodes a result from the JSON that it was stored as.
	Open(stored []byte) (Result, error)
}

// Request asks for one analysis of one dataset.
type Request struct {
	DatasetID   string
	Params      json.RawMessage
	Catalog     Catalog
	MemoryLimit int64 // bytes that one job may use
}

// Catalog finds what a request refers to. It answers an unknown id with ErrNotFound.
type Catalog interface {
	Dataset(ctx context.Context, id string) (*dataset.Dataset, error)
	// Result returns the type and the stored result of a job that succeeded.
	Result(ctx context.Context, jobID string) (jobType string, stored []byte, err error)
}

// Plan is a request that passed its checks.
type Plan struct {
	Cost     Cost
	Datasets []string // ids of the datasets that it reads
	Jobs     []string // ids of the jobs whose results it reads
	Run      func(ctx context.Context, progress otcore.Progress) (*Output, error)
}

// Cost estimates what a job needs.
type Cost struct {
	Memory int64   // peak bytes, apart from the datasets themselves
	Work   float64 // core-seconds, to an order of magnitude
}

// Output is what a run leaves to be stored, all or nothing.
type Output struct {
	JSON        []byte // the result
	Diagnostics Diagnostics
	Derived     *Derived // nil unless the job makes a dataset
}

// Derived is a new dataset, under the id that the result gives it.
type Derived struct {
	ID   string
	Data *dataset.Dataset
}
