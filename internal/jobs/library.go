package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/google/uuid"
	"golang.org/x/sync/singleflight"

	"github.com/wasserstat/wasserstat/internal/analysis"
	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/format"
	"github.com/wasserstat/wasserstat/internal/store"
)

// Library stores datasets, and is the Catalog that analyses read from.
type Library struct {
	store   *store.Store
	cache   *cache
	loading singleflight.Group
}

// Description is what a dataset's record says of its content.
type Description struct {
	dataset.Summary
	Reading *format.Reading `json:"reading,omitempty" doc:"How an upload was understood, and what was skipped."`
}

// Describe decodes the description in a dataset's record.
func Describe(record store.Dataset) (d Description, err error) {
	err = json.Unmarshal(record.Description, &d)
	return d, err
}

func newRecord(id, name string, data *dataset.Dataset, reading *format.Reading) (*store.NewDataset, error) {
	description, err := json.Marshal(Description{data.Summary(), reading})
	if err != nil {
		return nil, fmt.Errorf("describe the dataset: %w", err)
	}
	return &store.NewDataset{
		Dataset: store.Dataset{ID: id, Name: name, Description: description},
		Write:   func(w io.Writer) error { return format.WriteBlob(w, data) },
	}, nil
}

// AddDataset stores an upload.
func (l *Library) AddDataset(ctx context.Context, name string, data *dataset.Dataset, reading format.Reading) (store.Dataset, error) {
	var sorting sync.WaitGroup
	defer sorting.Wait()
	sorting.Go(func() { _ = data.Sort(ctx) }) // what it leaves is sorted on first use
	record, err := newRecord(uuid.NewString(), name, data, &reading)
	if err == nil {
		err = l.store.AddDataset(ctx, record)
	}
	if err != nil {
		return store.Dataset{}, err
	}
	l.cache.put(record.ID, data)
	return record.Dataset, nil
}

// DeleteDataset deletes a dataset, unless an unfinished job reads it.
func (l *Library) DeleteDataset(ctx context.Context, id string) error {
	err := l.store.DeleteDataset(ctx, id)
	if err == nil {
		l.cache.remove(id)
	}
	return err
}

// Dataset returns a dataset's content.
func (l *Library) Dataset(ctx context.Context, id string) (*dataset.Dataset, error) {
	if uuid.Validate(id) != nil {
		return nil, analysis.ErrNotFound
	}
	if data, ok := l.cache.get(id); ok {
		// Another node may have deleted it.
		return data, forCatalog(l.store.HasDataset(ctx, id))
	}
	loaded, err, _ := l.loading.Do(id, func() (any, error) {
		return l.load(context.WithoutCancel(ctx), id) // others may be waiting for it too
	})
	return loaded.(*dataset.Dataset), forCatalog(err)
}

func (l *Library) load(ctx context.Context, id string) (data *dataset.Dataset, err error) {
	err = l.store.ReadDataset(ctx, id, func(r io.Reader) (err error) {
		data, err = format.ReadBlob(ctx, r)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("load dataset %s: %w", id, err)
	}
	l.cache.put(id, data)
	return data, nil
}

// Result returns the type and the stored result of a job that succeeded.
func (l *Library) Result(ctx context.Context, jobID string) (jobType string, stored []byte, err error) {
	if uuid.Validate(jobID) != nil {
		return "", nil, analysis.ErrNotFound
	}
	result, err := l.store.Result(ctx, jobID)
	return result.Type, result.Content, forCatalog(err)
}

func forCatalog(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return analysis.ErrNotFound
	}
	return err
}
