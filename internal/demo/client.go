package demo

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

type client struct {
	baseURL string
	http    *http.Client
}

type dataset struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

type job struct {
	ID        string `json:"id"`
	Status    string `json:"status"`
	Error     string `json:"error"`
	ResultURL string `json:"result_url"`
}

// call sends a request, and decodes the reply if it has a body.
func call[Reply any](ctx context.Context, c client, method, path string, header http.Header, body []byte) (reply Reply, err error) {
	request, err := http.NewRequestWithContext(ctx, method, c.baseURL+path, bytes.NewReader(body))
	if err != nil {
		return reply, err
	}
	request.Header = header
	response, err := c.http.Do(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	switch {
	case err != nil || response.StatusCode == http.StatusNoContent:
	case response.StatusCode >= http.StatusBadRequest:
		err = fmt.Errorf("%s %s: %s", method, path, bytes.TrimSpace(content))
	default:
		err = json.Unmarshal(content, &reply)
	}
	return reply, err
}

func get[Reply any](ctx context.Context, c client, path string) (Reply, error) {
	return call[Reply](ctx, c, http.MethodGet, path, http.Header{}, nil)
}

// datasetIDs returns the id of the oldest dataset of each name.
func (c client) datasetIDs(ctx context.Context) (map[string]string, error) {
	type page struct {
		Datasets   []dataset `json:"datasets"`
		NextCursor string    `json:"next_cursor"`
	}
	ids := map[string]string{}
	for query := (url.Values{"limit": {"1000"}}); ; {
		list, err := get[page](ctx, c, "/v1/datasets?"+query.Encode())
		for _, d := range list.Datasets {
			ids[d.Name] = d.ID
		}
		if err != nil || list.NextCursor == "" {
			return ids, err
		}
		query.Set("cursor", list.NextCursor)
	}
}

func (c client) upload(ctx context.Context, name string, data document) (id string, err error) {
	body, err := json.Marshal(data)
	if err != nil {
		return "", err
	}
	created, err := call[dataset](ctx, c, http.MethodPost, "/v1/datasets?name="+url.QueryEscape(name), http.Header{}, body)
	return created.ID, err
}

// solve returns a job's result. Its idempotency key makes a repeat find the first job.
func (c client) solve(ctx context.Context, jobType, datasetID, params string) (job, result, error) {
	body := fmt.Appendf(nil, `{"type": %q, "dataset_id": %q, "params": %s}`, jobType, datasetID, params)
	ended, err := c.await(ctx, body)
	if err == nil && ended.ResultURL == "" {
		// An earlier run's job may have been canceled, and it holds the key until it is deleted.
		if _, err = call[struct{}](ctx, c, http.MethodDelete, "/v1/jobs/"+ended.ID, http.Header{}, nil); err == nil {
			ended, err = c.await(ctx, body)
		}
	}
	if err != nil {
		return ended, result{}, err
	}
	if ended.ResultURL == "" {
		return ended, result{}, fmt.Errorf("job %s ended as %s. %s", ended.ID, ended.Status, ended.Error)
	}
	found, err := get[result](ctx, c, ended.ResultURL)
	return ended, found, err
}

// await submits a job and returns it once it has ended.
func (c client) await(ctx context.Context, body []byte) (job, error) {
	key := http.Header{"Idempotency-Key": {fmt.Sprintf("demo-%x", sha256.Sum256(body))}}
	latest, err := call[job](ctx, c, http.MethodPost, "/v1/jobs?wait=60s", key, body)
	for err == nil && (latest.Status == "queued" || latest.Status == "running") {
		latest, err = get[job](ctx, c, "/v1/jobs/"+latest.ID+"?wait=60s")
	}
	return latest, err
}
