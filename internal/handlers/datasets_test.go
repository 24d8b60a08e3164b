package handlers_test

import (
	"mime/multipart"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/wasserstat/wasserstat/internal/handlers"
	"github.com/wasserstat/wasserstat/internal/server/servertest"
)

const twoSamples = `{"kind": "samples", "measures": [{"id": "a", "points": [0, 2]}, {"id": "b", "points": [4, 10]}]}`

func start(t *testing.T, flags ...string) *servertest.Server {
	t.Helper()
	return servertest.Start(t, append(flags, "--store=memory")...)
}

// form returns a multipart body and its header. Each part is a name, a file name and content.
func form(t *testing.T, parts ...[3]string) (body, header string) {
	t.Helper()
	var out strings.Builder
	writer := multipart.NewWriter(&out)
	for _, part := range parts {
		w, err := writer.CreateFormFile(part[0], part[1])
		if err != nil {
			t.Fatal(err)
		}
		_, _ = w.Write([]byte(part[2]))
	}
	writer.Close()
	return out.String(), "Content-Type: " + writer.FormDataContentType()
}

func TestADatasetComesBackAsItWentIn(t *testing.T) {
	s := start(t)
	path := s.Do("POST /v1/datasets?name=caf%C3%A9", twoSamples).Expect(201, `"name":"café"`, `"count":2`, `"format":"json"`).Header.Get("Location")
	s.Do("GET "+path, "").Expect(200, `"kind":"samples"`, `"dimension":1`)
	want := string(s.Do("GET "+path+"/measures", "").Expect(200).Body)
	for _, format := range []string{"json", "csv"} {
		again := s.Upload(string(s.Do("GET "+path+"/measures?format="+format, "").Expect(200).Body))
		s.Do("GET /v1/datasets/"+again+"/measures", "").Expect(200, want)
	}
	s.Do("DELETE "+path, "").Expect(204)
	for _, request := range []string{"GET " + path, "DELETE " + path, "GET " + path + "/measures", "GET " + path + "/figures", "GET /v1/datasets/%00"} {
		s.Do(request, "").Expect(404, "there is no dataset")
	}
}

func TestAFormJoinsFilesAndLabels(t *testing.T) {
	s := start(t)
	body, header := form(t,
		[3]string{"labels", "sites.csv", "id,site\na,north\nb,south\n"},
		[3]string{"file", "one.csv", "id,x\na,1\na,2\n"},
		[3]string{"file", "two.csv", "id,x\nb,3\nb,4\n"})
	s.Do("POST /v1/datasets", body, header).Expect(201, `"count":2`, `"name":"site"`, `"files":2`)
	body, header = form(t, [3]string{"file", "cells.json", twoSamples})
	s.Do("POST /v1/datasets", body, header).Expect(201, `"name":"cells.json"`)
}

func TestABadUploadLeavesNothing(t *testing.T) {
	s := start(t, "--max-body=1KiB", "--max-measures=2")
	s.Do("POST /v1/datasets", strings.Replace(twoSamples, "10", "null", 1)).Expect(422, "measures[1]")
	s.Do("POST /v1/datasets", "").Expect(422)
	s.Do("POST /v1/datasets?colums=x", twoSamples).Expect(422, `"location":"colums"`, "columns")
	s.Do("POST /v1/datasets?missing=a;b", twoSamples).Expect(400, "%3B")
	s.Do("POST /v1/datasets?name=%00", twoSamples).Expect(422, `"location":"name"`)
	s.Do("POST /v1/datasets", twoSamples+strings.Repeat(" ", 1024)).Expect(413, "1.0 KiB")
	s.Do("POST /v1/datasets", "id,x\na,1\nb,1\nc,1\n").Expect(413, "measures")

	body, header := form(t, [3]string{"data", "a.json", twoSamples})
	s.Do("POST /v1/datasets", body, header).Expect(422, "file or labels")
	body, header = form(t, [3]string{"file", "a.json", twoSamples}, [3]string{"file", "b.csv", "id,x\nc,1\n"})
	for _, cut := range []int{3, 30, 70, 120, 300} {
		if reply := s.Do("POST /v1/datasets", body[:len(body)-cut], header); reply.Status/100 != 4 {
			t.Errorf("a form without its last %d bytes got %d %s", cut, reply.Status, reply.Body)
		}
	}

	// A body of unknown length is stopped at the limit.
	endless := struct{ *strings.Reader }{strings.NewReader("id,x\n" + strings.Repeat("a,1\n", 1000))}
	response, err := http.Post(s.URL+"/v1/datasets", "", endless)
	if err != nil {
		t.Fatal(err)
	}
	if response.Body.Close(); response.StatusCode != 413 {
		t.Errorf("a chunked body past the limit got %s", response.Status)
	}
	s.Do("GET /v1/datasets", "").Expect(200, `{"datasets":[]}`)
}

func TestListsPageFromTheNewest(t *testing.T) {
	s := start(t)
	var want, got []string
	for range 4 {
		want = slices.Insert(want, 0, s.Upload(twoSamples))
	}
	for cursor, pages := "", 0; pages == 0 || cursor != ""; pages++ {
		var page handlers.DatasetList
		s.Do("GET /v1/datasets?limit=2&cursor="+cursor, "").Expect(200).Decode(&page)
		for _, d := range page.Datasets {
			got = append(got, d.ID)
		}
		cursor = page.NextCursor
	}
	if !slices.Equal(got, want) {
		t.Errorf("listed %v, want %v", got, want)
	}
	s.Do("GET /v1/datasets?cursor=x", "").Expect(422, "next_cursor")
	s.Do("GET /v1/datasets?limit=0", "").Expect(422, "limit")
}
