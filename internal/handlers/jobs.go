package handlers

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/wasserstat/wasserstat/internal/analysis"
	"github.com/wasserstat/wasserstat/internal/store"
)

// Job is where a job stands.
type Job struct {
	ID          string          `json:"id"`
	Type        string          `json:"type"`
	DatasetID   string          `json:"dataset_id"`
	Params      json.RawMessage `json:"params" doc:"As submitted. The result has them with defaults resolved."`
	TimeLimit   string          `json:"time_limit,omitempty"`
	Status      store.Status    `json:"status" enum:"queued,running,succeeded,failed,canceled"`
	Progress    float64         `json:"progress" minimum:"0" maximum:"1" doc:"An estimate of the share that is done."`
	Error       string          `json:"error,omitempty" doc:"Why it failed."`
	Restarts    int             `json:"restarts" doc:"How often it has lost its worker."`
	CreatedAt   time.Time       `json:"created_at"`
	StartedAt   time.Time       `json:"started_at,omitzero"`
	FinishedAt  time.Time       `json:"finished_at,omitzero"`
	ResultURL   string          `json:"result_url,omitempty" doc:"The path of its result, once it has succeeded."`
	ResultBytes int64           `json:"result_bytes,omitempty" doc:"The size of the result as JSON."`
}

func jobURL(id string) string { return "/v1/jobs/" + id }

func newJob(j store.Job) Job {
	job := Job{
		ID: j.ID, Type: j.Type, DatasetID: j.DatasetID, Params: j.Params,
		Status: j.Status, Progress: j.Progress, Error: j.Error, Restarts: j.Restarts,
		CreatedAt: j.CreatedAt, StartedAt: j.StartedAt, FinishedAt: j.FinishedAt, ResultBytes: j.ResultBytes,
	}
	if j.TimeLimit > 0 {
		job.TimeLimit = j.TimeLimit.String()
	}
	if j.Status == store.Succeeded {
		job.ResultURL = jobURL(j.ID) + "/result"
	}
	return job
}

// JobList is a page of jobs.
type JobList struct {
	Jobs []Job `json:"jobs"`
	Continuation
}

// JobPath names a job in a route.
type JobPath struct {
	ID string `path:"id" doc:"The job's id."`
}

func (p JobPath) resource() resource { return resource{"job", p.ID} }

func jobOperation(tag, method, path, id, summary string) huma.Operation {
	return huma.Operation{Method: method, Path: "/v1/jobs" + path, OperationID: id, Summary: summary, Tags: []string{tag}}
}

func (h *handlers) jobRoutes() {
	const tag = "Jobs"
	submit := jobOperation(tag, http.MethodPost, "", "submit-job", "Submit a job")
	submit.DefaultStatus = http.StatusAccepted
	route(h, submit, h.submit).RequestBody = &huma.RequestBody{
		Required: true,
		Content:  map[string]*huma.MediaType{jsonFile.mediaType: {Schema: jobRequestSchema(h)}},
	}
	route(h, jobOperation(tag, http.MethodGet, "", "list-jobs", "List jobs"), h.listJobs)
	route(h, jobOperation(tag, http.MethodGet, "/{id}", "get-job", "Get a job, or wait for it to end"), h.getJob)
	route(h, jobOperation(tag, http.MethodPost, "/{id}/cancel", "cancel-job", "Cancel a job"), h.cancelJob)
	route(h, jobOperation(tag, http.MethodDelete, "/{id}", "delete-job", "Delete a job and its result, stopping it if need be"),
		func(ctx context.Context, in *JobPath) (*struct{}, error) {
			return remove(ctx, in.resource(), h.Jobs.Delete)
		})
	events := route(h, jobOperation(tag, http.MethodGet, "/{id}/events", "watch-job", "Follow a job as server-sent events"), h.watchJob)
	events.Description = "The data of each event is the Job: as it is now, then whenever it changes. The stream closes once the job has ended."
	events.Responses["200"].Content = map[string]*huma.MediaType{eventStreamType: {Schema: textSchema()}}
}

type listJobsRequest struct {
	Paging
	Status    store.Status `query:"status" enum:"queued,running,succeeded,failed,canceled"`
	Type      string       `query:"type"`
	DatasetID string       `query:"dataset_id" format:"uuid"`
}

func (h *handlers) listJobs(ctx context.Context, in *listJobsRequest) (*reply[JobList], error) {
	if in.Type != "" {
		if _, err := analysis.Find(in.Type); err != nil {
			return nil, err
		}
	}
	filter := store.JobFilter{Status: in.Status, Type: in.Type, DatasetID: in.DatasetID}
	records, next, err := listPage(in.Paging,
		func(page store.Page) ([]store.Job, error) { return h.Jobs.Jobs(ctx, filter, page) },
		func(j store.Job) (time.Time, string) { return j.CreatedAt, j.ID })
	list := JobList{make([]Job, len(records)), next}
	for i, record := range records {
		list.Jobs[i] = newJob(record)
	}
	return &reply[JobList]{list}, err
}

type getJobRequest struct {
	JobPath
	Waiting
}

func (h *handlers) getJob(ctx context.Context, in *getJobRequest) (*reply[Job], error) {
	wait, err := in.duration()
	if err != nil {
		return nil, err
	}
	job, err := find(ctx, in.resource(), func(ctx context.Context, id string) (store.Job, error) { return h.await(ctx, id, wait) })
	return &reply[Job]{newJob(job)}, err
}

func (h *handlers) cancelJob(ctx context.Context, in *JobPath) (*reply[Job], error) {
	job, err := find(ctx, in.resource(), h.Jobs.Cancel)
	if errors.Is(err, store.ErrEnded) {
		err = newProblem(http.StatusConflict, "job %s has already %s; to remove it, DELETE it", job.ID, job.Status)
	}
	return &reply[Job]{newJob(job)}, err
}
