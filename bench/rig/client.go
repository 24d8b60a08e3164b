//go:build unix

package rig

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/wasserstat/wasserstat/internal/handlers"
	"github.com/wasserstat/wasserstat/internal/store"
)

var httpClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}, Timeout: 3 * time.Minute}

// refusal is a reply that says no.
type refusal struct {
	status int
	body   []byte
}

func (r refusal) Error() string { return fmt.Sprintf("%d %s", r.status, r.body) }

func send(ctx context.Context, method, url string, body []byte, idempotencyKey string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if idempotencyKey != "" {
		request.Header.Set("Idempotency-Key", idempotencyKey)
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s %s: %w", method, url, refusal{response.StatusCode, reply})
	}
	return reply, err
}

// Client calls the API, on a random node each time.
type Client struct {
	Nodes []*Process
	// Patience is how long it repeats a request that got no answer, or a 503.
	Patience time.Duration
}

func (c Client) do(ctx context.Context, method, path string, body []byte, key string) ([]byte, error) {
	for start := time.Now(); ; {
		reply, err := send(ctx, method, c.Nodes[mathrand.IntN(len(c.Nodes))].URL()+path, body, key)
		no, answered := errors.AsType[refusal](err)
		if err == nil || answered && no.status != http.StatusServiceUnavailable || time.Since(start) > c.Patience {
			return reply, err
		}
		if err := Sleep(ctx, 50*time.Millisecond); err != nil {
			return nil, err
		}
	}
}

func decode[T any](reply []byte, err error) (value T, _ error) {
	if err == nil {
		err = json.Unmarshal(reply, &value)
	}
	return value, err
}

// Get returns the body at a path.
func (c Client) Get(ctx context.Context, path string) ([]byte, error) {
	return c.do(ctx, http.MethodGet, path, nil, "")
}

// Delete deletes what is at a path.
func (c Client) Delete(ctx context.Context, path string) error {
	_, err := c.do(ctx, http.MethodDelete, path, nil, "")
	return err
}

// Upload stores a file, and returns the dataset's id.
func (c Client) Upload(ctx context.Context, file File) (string, error) {
	uploaded, err := decode[handlers.Dataset](c.do(ctx, http.MethodPost, "/v1/datasets?"+file.Query, file.Content, ""))
	return uploaded.ID, err
}

// Task is a job without its dataset.
type Task struct{ Type, Params string }

// Submit submits a job once, however often it has to ask, and waits a while for it.
func (c Client) Submit(ctx context.Context, task Task, datasetID string, wait time.Duration) (handlers.Job, error) {
	request := fmt.Appendf(nil, `{"type": %q, "dataset_id": %q, "params": %s}`, task.Type, datasetID, task.Params)
	return decode[handlers.Job](c.do(ctx, http.MethodPost, "/v1/jobs?wait="+wait.String(), request, rand.Text()))
}

// Job returns a job, after waiting a while for it to end.
func (c Client) Job(ctx context.Context, id string, wait time.Duration) (handlers.Job, error) {
	return decode[handlers.Job](c.Get(ctx, "/v1/jobs/"+id+"?wait="+wait.String()))
}

// Result waits for a job that must succeed, and returns it with its result.
func (c Client) Result(ctx context.Context, job handlers.Job) (_ handlers.Job, result []byte, err error) {
	if !job.Status.Ended() {
		job, err = c.Job(ctx, job.ID, 2*time.Minute)
	}
	if err == nil && job.Status != store.Succeeded {
		err = fmt.Errorf("job %s is %s %s", job.ID, job.Status, job.Error)
	}
	if err == nil {
		result, err = c.Get(ctx, job.ResultURL)
	}
	return job, result, err
}

// Run takes a job from its submission to its result.
func (c Client) Run(ctx context.Context, task Task, datasetID string) (handlers.Job, []byte, error) {
	job, err := c.Submit(ctx, task, datasetID, time.Minute)
	if err != nil {
		return job, nil, err
	}
	return c.Result(ctx, job)
}

// Metrics returns a node's metrics, each summed over its labels.
func (p *Process) Metrics(ctx context.Context) (map[string]float64, error) {
	text, err := send(ctx, http.MethodGet, p.URL()+"/metrics", nil, "")
	sums := map[string]float64{}
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) > 1 && words[0] != "#" {
			name, _, _ := strings.Cut(words[0], "{")
			value, _ := strconv.ParseFloat(words[len(words)-1], 64) // the server writes only numbers there
			sums[name] += value
		}
	}
	return sums, err
}
