package handlers_test

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/csv"
	"fmt"
	"image/png"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/wasserstat/wasserstat/internal/handlers"
	"github.com/wasserstat/wasserstat/internal/server/servertest"
)

// endless returns a request for a job that runs until it is stopped, on the returned dataset.
func endless(s *servertest.Server) (request, datasetID string) {
	datasetID = s.Upload(`{"kind": "samples", "measures": [{"points": [[0, 0], [1, 3], [2, 1]]}, {"points": [[5, 1], [3, 3]]}]}`)
	return servertest.JobRequest("barycenter", datasetID, `{"debiased": true, "tolerance": 1e-300, "max_iterations": 100000000}`), datasetID
}

func TestAResultInEveryForm(t *testing.T) {
	s := start(t)
	data := s.Upload(twoSamples)
	job := s.Run("barycenter", data, `{"levels": 2}`)
	var result struct{ Barycenter struct{ Quantiles []float64 } }
	if s.Do("GET "+job+"/result", "").Expect(200).Decode(&result); !slices.Equal(result.Barycenter.Quantiles, []float64{2, 6}) {
		t.Errorf("the quantiles are %v", result.Barycenter.Quantiles)
	}

	var list handlers.TableList
	s.Do("GET "+job+"/tables", "").Expect(200).Decode(&list)
	for _, table := range list.Tables {
		rows, err := csv.NewReader(bytes.NewReader(s.Do("GET "+table.URL, "").Expect(200).Body)).ReadAll()
		if err != nil || len(rows) != table.Rows+1 || len(rows[0]) != len(table.Columns) {
			t.Errorf("table %+v is %v, %v", table, rows, err)
		}
	}
	s.Do("GET "+job+"/result?format=csv", "").Expect(200, string(s.Do("GET "+list.Tables[0].URL, "").Body))
	s.Do("GET "+job+"/result?format=csv&table=nope", "").Expect(422, list.Tables[0].Name)
	s.Do("GET "+job+"/result?table=nope", "").Expect(422, "format=csv")
	npz := s.Do("GET "+job+"/result?format=npz", "").Expect(200).Body
	if archive, err := zip.NewReader(bytes.NewReader(npz), int64(len(npz))); err != nil || len(archive.File) != len(list.Arrays) {
		t.Errorf("the NPZ file does not hold %v: %v", list.Arrays, err)
	}

	draws(t, s, "/v1/datasets/"+data)
	draws(t, s, job)
	s.Do("DELETE /v1/datasets/"+data, "").Expect(204)
	draws(t, s, job)
	s.Do("DELETE "+job, "").Expect(204)
	s.Do("GET "+job+"/result", "").Expect(404)
}

func draws(t *testing.T, s *servertest.Server, owner string) {
	t.Helper()
	var list handlers.FigureList
	s.Do("GET "+owner+"/figures", "").Expect(200).Decode(&list)
	first := list.Figures[0]
	if svg := s.Do("GET "+first.SVG, "").Expect(200, "<svg"); !strings.Contains(svg.Header.Get("Content-Security-Policy"), "default-src 'none'") {
		t.Error("a figure could run scripts")
	}
	if _, err := png.DecodeConfig(bytes.NewReader(s.Do("GET "+first.PNG, "").Expect(200).Body)); err != nil {
		t.Error(err)
	}
	s.Do("GET "+owner+"/figures/"+first.Name, "").Expect(404, ".svg")
}

func TestBadRequestsNameThePlace(t *testing.T) {
	s := start(t)
	data := s.Upload(twoSamples)
	for fields, location := range map[string]string{
		`"type": "barycentre", "dataset_id": "ID"`:                           "type",
		`"type": 1, "dataset_id": "ID"`:                                      "type",
		`"dataset_id": "ID"`:                                                 "type",
		`"type": "barycenter"`:                                               "dataset_id",
		`"type": "barycenter", "dataset_id": "\u0000"`:                       "dataset_id",
		`"type": "barycenter", "dataset_id": "ID", "levels": 5`:              "levels",
		`"type": "barycenter", "dataset_id": "ID", "params": []`:             "params",
		`"type": "barycenter", "dataset_id": "ID", "params": {"level": 5}`:   "params.level",
		`"type": "barycenter", "dataset_id": "ID", "params": {"levels": -1}`: "params.levels",
		`"type": "barycenter", "dataset_id": "ID", "time_limit": "soon"`:     "time_limit",
	} {
		s.Do("POST /v1/jobs", "{"+strings.ReplaceAll(fields, "ID", data)+"}").Expect(422, fmt.Sprintf(`"location":%q`, location))
	}
	s.Do("POST /v1/jobs", "type=barycenter").Expect(400, "not JSON")
	s.Do("POST /v1/jobs", "[]").Expect(422, "JSON object")
	s.Do("POST /v1/jobs", strings.Repeat(" ", 4<<20+1)).Expect(413)
	s.Do("POST /v1/jobs?wait=2h", servertest.JobRequest("barycenter", data, "{}")).Expect(422, "wait")
	s.Do("GET /v1/jobs?type=nope", "").Expect(422, "barycenter")
	s.Do("GET /v1/job", "").Expect(404)
	if allowed := s.Do("PUT /v1/jobs", "").Expect(405).Header.Get("Allow"); allowed != "GET, POST" {
		t.Errorf("allows %q", allowed)
	}
	s.Do("GET /v1/jobs", "").Expect(200, `{"jobs":[]}`)
}

func TestIdempotencyKey(t *testing.T) {
	s := start(t)
	data, key := s.Upload(twoSamples), "Idempotency-Key: run 7"
	request := servertest.JobRequest("barycenter", data, "{}")
	first := s.Do("POST /v1/jobs?wait=60", request, key).Expect(202)
	s.Do("POST /v1/jobs", request, key).Expect(202, string(first.Body))
	s.Do("POST /v1/jobs", servertest.JobRequest("barycenter", data, `{"levels": 3}`), key).Expect(422, "different request")
	s.Do("POST "+first.Header.Get("Location")+"/cancel", "").Expect(409, "already succeeded")
}

func TestARunningJobIsWatchedAndCancelled(t *testing.T) {
	s := start(t, "--workers=1", "--max-queued=1")
	request, data := endless(s)
	request = strings.Replace(request, `"debiased"`, `"grid": {"size": [512, 512]}, "debiased"`, 1) // for the long lane
	job := s.Do("POST /v1/jobs", request).Expect(202, `"status":"queued"`).Header.Get("Location")
	stream, err := http.Get(s.URL + job + "/events")
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Body.Close()
	events := bufio.NewScanner(stream.Body)
	awaits := func(status string) {
		t.Helper()
		for !strings.HasPrefix(events.Text(), "data: {") || !strings.Contains(events.Text(), `"status":"`+status) {
			if !events.Scan() {
				t.Fatalf("the events ended before %s", status)
			}
		}
	}
	awaits("running")
	s.Do("GET "+job+"?wait=10ms", "").Expect(200, `"status":"running"`)
	s.Do("GET "+job+"/result", "").Expect(409, "still running")
	s.Do("DELETE /v1/datasets/"+data, "").Expect(409, "in use")

	queued := s.Do("POST /v1/jobs", request).Expect(202).Header.Get("Location")
	if s.Do("POST /v1/jobs", request).Expect(429).Header.Get("Retry-After") == "" {
		t.Error("a full queue gives no Retry-After")
	}
	s.Do("GET /metrics", "").Expect(200, "wasserstat_jobs_queued 1", `wasserstat_jobs_running{type="barycenter"} 1`,
		`wasserstat_http_requests_total{code="409",method="GET",route="/v1/jobs/{id}/result"} 1`)
	s.Do("DELETE "+queued, "").Expect(204)

	s.Do("POST "+job+"/cancel", "").Expect(200, `"status":"canceled"`)
	awaits("canceled")
	events.Scan() // the blank line that ends that event
	if events.Scan() {
		t.Errorf("an event after the end: %s", events.Text())
	}
	s.Do("GET /v1/jobs?status=canceled&dataset_id="+data, "").Expect(200, strings.TrimPrefix(job, "/v1/jobs/"))
	s.Do("DELETE /v1/datasets/"+data, "").Expect(204)
}

func TestAJobPastItsTimeLimitFails(t *testing.T) {
	s := start(t)
	request, _ := endless(s)
	job := s.Do("POST /v1/jobs?wait=1m", `{"time_limit": "20ms", `+request[1:]).Expect(202, `"status":"failed"`).Header.Get("Location")
	s.Do("GET "+job+"/result", "").Expect(409, "time limit of 20ms")
}
