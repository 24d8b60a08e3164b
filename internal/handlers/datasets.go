package handlers

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/wasserstat/wasserstat/internal/format"
	"github.com/wasserstat/wasserstat/internal/jobs"
	"github.com/wasserstat/wasserstat/internal/store"
)

// Dataset describes a stored dataset.
type Dataset struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"created_at"`
	Bytes     int64     `json:"bytes" doc:"Its size in the store."`
	JobID     string    `json:"job_id,omitempty" doc:"The job that made it, if it was not uploaded."`
	jobs.Description
}

func newDataset(record store.Dataset) (Dataset, error) {
	description, err := jobs.Describe(record)
	return Dataset{record.ID, record.Name, record.CreatedAt, record.Bytes, record.JobID, description}, err
}

// DatasetList is a page of datasets.
type DatasetList struct {
	Datasets []Dataset `json:"datasets"`
	Continuation
}

// DatasetPath names a dataset in a route.
type DatasetPath struct {
	ID string `path:"id" doc:"The dataset's id."`
}

func (p DatasetPath) resource() resource { return resource{"dataset", p.ID} }

func (h *handlers) datasetRoutes() {
	op := func(method, path, id, summary string) huma.Operation {
		return huma.Operation{Method: method, Path: "/v1/datasets" + path, OperationID: id, Summary: summary, Tags: []string{"Datasets"}}
	}
	upload := op(http.MethodPost, "", "upload-dataset", "Upload a dataset")
	upload.DefaultStatus = http.StatusCreated
	route(h, upload, h.upload).RequestBody = uploadBody(h)
	route(h, op(http.MethodGet, "", "list-datasets", "List datasets"), h.listDatasets)
	route(h, op(http.MethodGet, "/{id}", "get-dataset", "Describe a dataset"), h.getDataset)
	route(h, op(http.MethodDelete, "/{id}", "delete-dataset", "Delete a dataset that no unfinished job reads"),
		func(ctx context.Context, in *DatasetPath) (*struct{}, error) {
			return remove(ctx, in.resource(), h.Jobs.DeleteDataset)
		})
	measures := route(h, op(http.MethodGet, "/{id}/measures", "get-measures", "Download a dataset's measures"), h.getMeasures)
	measures.Responses["200"].Content = map[string]*huma.MediaType{
		jsonFile.mediaType: {Schema: schemaOf[format.Document](h)},
		csvFile.mediaType:  {Schema: textSchema()},
	}
}

func (h *handlers) listDatasets(ctx context.Context, in *Paging) (*reply[DatasetList], error) {
	records, next, err := listPage(*in,
		func(page store.Page) ([]store.Dataset, error) { return h.Store.Datasets(ctx, page) },
		func(d store.Dataset) (time.Time, string) { return d.CreatedAt, d.ID })
	list := DatasetList{make([]Dataset, len(records)), next}
	for i := 0; i < len(records) && err == nil; i++ {
		list.Datasets[i], err = newDataset(records[i])
	}
	return &reply[DatasetList]{list}, err
}

func (h *handlers) getDataset(ctx context.Context, in *DatasetPath) (*reply[Dataset], error) {
	record, err := find(ctx, in.resource(), h.Store.Dataset)
	if err != nil {
		return nil, err
	}
	described, err := newDataset(record)
	return &reply[Dataset]{described}, err
}

type measuresRequest struct {
	DatasetPath
	Format string `query:"format" enum:"json,csv" default:"json" doc:"Either can be uploaded again."`
}

func (h *handlers) getMeasures(ctx context.Context, in *measuresRequest) (*huma.StreamResponse, error) {
	data, err := find(ctx, in.resource(), h.Jobs.Dataset)
	if err != nil {
		return nil, err
	}
	if in.Format == "csv" {
		return csvFile.stream("measures-"+in.ID, func(w io.Writer) error { return format.WriteMeasuresCSV(w, data) }), nil
	}
	return jsonFile.stream("measures-"+in.ID, func(w io.Writer) error { return format.WriteJSON(w, data) }), nil
}
