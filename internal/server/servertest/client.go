package servertest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

// Reply is a response, read in full.
type Reply struct {
	t      testing.TB
	Status int
	Header http.Header
	Body   []byte
}

// Do sends a request such as "GET /v1/jobs", with headers such as "Origin: null".
func (s *Server) Do(request, body string, headers ...string) Reply {
	s.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	if body != "" {
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded") // as curl sends it
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Set(name, value)
	}
	r.Host = r.Header.Get("Host")
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	return Reply{s.t, response.StatusCode, response.Header, content}
}

// Expect stops the test unless the reply has the status and holds each phrase.
// An error must be a problem.
func (r Reply) Expect(status int, phrases ...string) Reply {
	r.t.Helper()
	if r.Status != status || status >= 400 && r.Header.Get("Content-Type") != "application/problem+json" {
		r.t.Fatalf("got %d, want %d: %s %.500s", r.Status, status, r.Header.Get("Content-Type"), r.Body)
	}
	for _, phrase := range phrases {
		if !strings.Contains(string(r.Body), phrase) {
			r.t.Fatalf("%q is not in %.500s", phrase, r.Body)
		}
	}
	return r
}

// Decode reads the body as JSON.
func (r Reply) Decode(into any) {
	r.t.Helper()
	if err := json.Unmarshal(r.Body, into); err != nil {
		r.t.Fatalf("%v in %.500s", err, r.Body)
	}
}

// Upload stores a file, and returns the dataset's id.
func (s *Server) Upload(file string) string {
	s.t.Helper()
	return strings.TrimPrefix(s.Do("POST /v1/datasets", file).Expect(http.StatusCreated).Header.Get("Location"), "/v1/datasets/")
}

// Run runs a job that must succeed, and returns its path.
func (s *Server) Run(jobType, datasetID, params string) string {
	s.t.Helper()
	return s.Do("POST /v1/jobs?wait=5m", JobRequest(jobType, datasetID, params)).
		Expect(http.StatusAccepted, `"status":"succeeded"`).Header.Get("Location")
}

// JobRequest returns the body that submits a job.
func JobRequest(jobType, datasetID, params string) string {
	return fmt.Sprintf(`{"type": %q, "dataset_id": %q, "params": %s}`, jobType, datasetID, params)
}
