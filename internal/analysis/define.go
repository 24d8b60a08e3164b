package analysis

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/dustin/go-humanize"
	"github.com/goccy/go-json"

	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
)

// A planner checks params against the input, writes every default into them,
// and returns the work to do. It runs at submission, so it must be quick.
type planner[P, R any] func(ctx context.Context, in *input, params *P) (task[R], error)

// task is a checked request for a result of type R.
type task[R any] struct {
	cost Cost
	// leaner says what would need less memory, for when the cost is over the limit.
	leaner string
	run    func(ctx context.Context, progress otcore.Progress) (*R, otcore.Convergence, error)
}

// paramsOf is a pointer to parameters that embed Common.
type paramsOf[P any] interface {
	*P
	common() *Common
}

// resultOf is a pointer to a result that embeds Report[P].
type resultOf[P, R any] interface {
	*R
	Result
	report() *Report[P]
}

// define makes a job type of a planner.
func define[P, R any, PP paramsOf[P], PR resultOf[P, R]](name, summary string, plan planner[P, R]) Definition {
	return &definition[P, R, PP, PR]{name: name, summary: summary, plan: plan}
}

type definition[P, R any, PP paramsOf[P], PR resultOf[P, R]] struct {
	name, summary string
	plan          planner[P, R]
	decoder       decoder[P]
}

func (d *definition[P, R, PP, PR]) Name() string    { return d.name }
func (d *definition[P, R, PP, PR]) Summary() string { return d.summary }

func (d *definition[P, R, PP, PR]) Schemas(registry huma.Registry) (params, result *huma.Schema) {
	params = registry.Schema(reflect.TypeFor[P](), true, "")
	describeMethods(reflect.TypeFor[P](), registry.SchemaFromRef(params.Ref))
	return params, registry.Schema(reflect.TypeFor[R](), true, "")
}

func (d *definition[P, R, PP, PR]) Open(stored []byte) (Result, error) {
	result := PR(new(R))
	if err := json.Unmarshal(stored, result); err != nil {
		return nil, fmt.Errorf("decode %s result: %w", d.name, err)
	}
	return result, nil
}

func (d *definition[P, R, PP, PR]) Plan(ctx context.Context, request Request) (*Plan, error) {
	params, err := d.decoder.decode(request.Params)
	if err != nil {
		return nil, err
	}
	in, err := newInput(ctx, request, PP(params).common().Select)
	if err != nil {
		return nil, err
	}
	work, err := d.plan(ctx, in, params)
	if err != nil {
		return nil, err
	}
	if work.cost.Memory > request.MemoryLimit {
		return nil, invalid.Field("params", "the job needs about %s of memory, and the limit is %s; %s",
			humanize.IBytes(uint64(work.cost.Memory)), humanize.IBytes(uint64(request.MemoryLimit)), work.leaner)
	}
	run := func(ctx context.Context, progress otcore.Progress) (*Output, error) {
		start := time.Now()
		result, outcome, err := work.run(ctx, progress)
		if err != nil {
			return nil, err
		}
		if err := PP(params).common().accept(outcome); err != nil {
			return nil, err
		}
		diagnostics := newDiagnostics(outcome, time.Since(start))
		*PR(result).report() = Report[P]{Params: *params, Diagnostics: diagnostics}
		// The encoder refuses NaN and infinity, so none can reach a client.
		encoded, err := json.Marshal(result)
		if err != nil {
			return nil, fmt.Errorf("encode %s result: %w", d.name, err)
		}
		return &Output{JSON: encoded, Diagnostics: diagnostics, Derived: in.derived}, nil
	}
	return &Plan{Cost: work.cost, Datasets: in.datasets, Jobs: in.jobs, Run: run}, nil
}
