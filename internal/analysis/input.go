package analysis

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

// ErrNotFound is a Catalog's answer for an id that it does not hold.
var ErrNotFound = errors.New("not found")

// input is what a planner works from. It records what else the job reads and makes.
type input struct {
	data  *dataset.Dataset // the selected measures and columns
	whole *dataset.Dataset // the dataset as stored

	catalog        Catalog
	datasets, jobs []string
	derived        *Derived
}

func newInput(ctx context.Context, request Request, selection dataset.Selection) (*input, error) {
	in := &input{catalog: request.Catalog}
	var err error
	if in.whole, err = in.dataset(ctx, "dataset_id", request.DatasetID); err != nil {
		return nil, err
	}
	in.data, err = in.whole.Select(ctx, selection)
	return in, err
}

// dataset loads the dataset that a field of the request names.
func (in *input) dataset(ctx context.Context, field, id string) (*dataset.Dataset, error) {
	data, err := in.catalog.Dataset(ctx, id)
	if errors.Is(err, ErrNotFound) {
		return nil, invalid.Field(field, "there is no dataset %q; GET /v1/datasets lists them", id)
	}
	in.datasets = append(in.datasets, id)
	return data, err
}

// result loads the stored result of the job, of the given type, that a field names.
func (in *input) result(ctx context.Context, field, id, wantType string) ([]byte, error) {
	jobType, stored, err := in.catalog.Result(ctx, id)
	switch {
	case errors.Is(err, ErrNotFound):
		return nil, invalid.Field(field, "no job %q has succeeded; give the id of a finished %s job", id, wantType)
	case err != nil:
		return nil, err
	case jobType != wantType:
		return nil, invalid.Field(field, "job %q is a %s job; give the id of a finished %s job", id, jobType, wantType)
	}
	in.jobs = append(in.jobs, id)
	return stored, nil
}

// publish seals a new dataset, to be stored with the result, and returns its id.
func (in *input) publish(ctx context.Context, data *dataset.Dataset) (string, error) {
	in.derived = &Derived{ID: uuid.NewString(), Data: data}
	return in.derived.ID, data.Seal(ctx)
}
