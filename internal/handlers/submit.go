package handlers

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/wasserstat/wasserstat/internal/analysis"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/store"
)

// maxJobRequest leaves room for a weight and an id for each of very many measures.
const maxJobRequest = 4 << 20

type submitRequest struct {
	Waiting
	Key string `header:"Idempotency-Key" maxLength:"255" doc:"Repeating a request with its key returns the first job, for as long as that is stored."`
	rawRequest
}

type submitReply struct {
	Location string `header:"Location"`
	Body     Job
}

func (h *handlers) submit(ctx context.Context, in *submitRequest) (*submitReply, error) {
	wait, err := in.duration()
	if err != nil {
		return nil, err
	}
	if !isPlainText(in.Key) {
		return nil, invalid.Field("Idempotency-Key", "must be UTF-8 text on one line")
	}
	// The body is JSON whatever its content type, since curl -d calls it a form.
	body, err := io.ReadAll(http.MaxBytesReader(nil, in.request.Body, maxJobRequest))
	if err != nil {
		return nil, bodyProblem(err)
	}
	request, err := parseJobRequest(body)
	if err != nil {
		return nil, err
	}
	job, err := h.Jobs.Submit(ctx, request, in.Key)
	if err != nil {
		return nil, err
	}
	if wait > 0 {
		// The job is accepted, so its id must reach the client even if the wait fails.
		if latest, err := h.await(ctx, job.ID, wait); err == nil {
			job = latest
		}
	}
	return &submitReply{jobURL(job.ID), newJob(job)}, nil
}

const jobRequestExample = `{"type": "barycenter", "dataset_id": "...", "params": {}}`

// parseJobRequest reads the fields that all job types share. The type checks its params.
func parseJobRequest(body []byte) (request store.Request, err error) {
	var fields map[string]json.RawMessage
	err = json.Unmarshal(bytes.TrimPrefix(body, []byte("\uFEFF")), &fields)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return request, newProblem(http.StatusBadRequest, "the body is not JSON (%v, at byte %d); send one like %s", syntax, syntax.Offset, jobRequestExample)
	}
	if err != nil || !utf8.Valid(body) {
		return request, invalid.Errorf("the body must be a JSON object in UTF-8, like %s", jobRequestExample)
	}
	var timeLimit string
	texts := map[string]*string{"type": &request.Type, "dataset_id": &request.DatasetID, "time_limit": &timeLimit}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		switch value := fields[name]; {
		case name == "params":
			if string(value) != "null" {
				request.Params = value
			}
		case texts[name] == nil:
			return request, invalid.Field(name, "unknown field; a job has type, dataset_id, params and time_limit, and parameters go inside params")
		case json.Unmarshal(value, texts[name]) != nil:
			return request, invalid.Field(name, "must be a string")
		}
	}
	if _, err := analysis.Find(request.Type); err != nil {
		return request, err
	}
	if request.DatasetID == "" {
		return request, invalid.Field("dataset_id", "is required; give the id that POST /v1/datasets returned")
	}
	if timeLimit != "" {
		if request.TimeLimit, err = time.ParseDuration(timeLimit); err != nil || request.TimeLimit <= 0 {
			return request, invalid.Field("time_limit", "must be a positive duration, such as 90s or 2h")
		}
	}
	return request, nil
}
