package server_test

import (
	"archive/zip"
	"bytes"
	"database/sql"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/wasserstat/wasserstat/internal/handlers"
	"github.com/wasserstat/wasserstat/internal/server/servertest"
	"github.com/wasserstat/wasserstat/internal/store/storetest"
)

// fill stores one of each kind of thing: samples, histograms, a small result, a
// large one, and a derived dataset.
func fill(s *servertest.Server) {
	samples := s.Upload(twoSamples)
	s.Upload(`{"kind": "histograms", "axes": [[0, 1, 2]], "measures": [{"id": "a", "weights": [1, 2, 1], "labels": {"site": "north"}}]}`)
	s.Run("barycenter", samples, `{"levels": 2}`)
	s.Run("barycenter", samples, `{"levels": 200000}`)
	s.Run("align", samples, `{}`)
}

// expectFilled checks that all that fill stored can be read and used.
func expectFilled(t *testing.T, s *servertest.Server) {
	t.Helper()
	var (
		datasets handlers.DatasetList
		jobs     handlers.JobList
	)
	s.Do("GET /v1/datasets", "").Expect(200).Decode(&datasets)
	s.Do("GET /v1/jobs", "").Expect(200).Decode(&jobs)
	if len(datasets.Datasets) != 3 || len(jobs.Jobs) != 3 {
		t.Fatalf("found %d datasets and %d jobs", len(datasets.Datasets), len(jobs.Jobs))
	}
	for i, mean := range []string{`"mean":[4]`, `"mean":[1]`, `"mean":[4]`} {
		s.Do("GET "+s.Run("barycenter", datasets.Datasets[i].ID, "{}")+"/result", "").Expect(200, mean)
	}
	s.Do("GET /v1/datasets/"+datasets.Datasets[1].ID+"/measures", "").Expect(200, "north")
	for i, phrase := range []string{datasets.Datasets[0].ID, `"levels":200000`, `"quantiles":[2,6]`} {
		s.Do("GET "+jobs.Jobs[i].ResultURL, "").Expect(200, phrase)
		s.Do("GET "+jobs.Jobs[i].ResultURL+"?format=npz", "").Expect(200)
	}
}

func TestALiveFolderCanBeBackedUp(t *testing.T) {
	live, backup := t.TempDir(), t.TempDir()
	s := servertest.Start(t, "--data="+live)
	fill(s)
	db := must(sql.Open("sqlite", filepath.Join(live, "records.db")))
	defer db.Close()
	must(db.Exec(`VACUUM INTO $1`, filepath.Join(backup, "records.db")))
	s.Upload(twoSamples) // its blob is copied without its record
	check(t, os.CopyFS(filepath.Join(backup, "blobs"), os.DirFS(filepath.Join(live, "blobs"))))
	expectFilled(t, servertest.Start(t, "--data="+backup))
}

func TestALiveClusterCanBeBackedUp(t *testing.T) {
	live, restored := storetest.Cluster(t), storetest.Cluster(t)
	fill(servertest.Start(t, clusterFlags(live, "all")...))
	restore := exec.Command("pg_restore", "--no-owner", "--dbname", restored.DatabaseURL)
	restore.Stdin = bytes.NewReader(must(exec.Command("pg_dump", "--format=custom", live.DatabaseURL).Output()))
	if output, err := restore.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	s3 := must(minio.New(strings.TrimPrefix(live.S3.Endpoint, "http://"),
		&minio.Options{Creds: credentials.NewStaticV4(live.S3.AccessKey, live.S3.SecretKey, "")}))
	check(t, s3.MakeBucket(t.Context(), restored.S3.Bucket, minio.MakeBucketOptions{}))
	for object := range s3.ListObjectsIter(t.Context(), live.S3.Bucket, minio.ListObjectsOptions{}) {
		must(s3.CopyObject(t.Context(), minio.CopyDestOptions{Bucket: restored.S3.Bucket, Object: object.Key},
			minio.CopySrcOptions{Bucket: live.S3.Bucket, Object: object.Key}))
	}
	expectFilled(t, servertest.Start(t, clusterFlags(restored, "all")...))
}

var keep = flag.String("keep", "", "save this version's data folder as testdata/NAME.zip, for later versions to open")

func TestEarlierDataFoldersOpen(t *testing.T) {
	if *keep != "" {
		dir := t.TempDir()
		s := servertest.Start(t, "--data="+dir)
		fill(s)
		s.Stop()
		check(t, os.RemoveAll(filepath.Join(dir, "reserve")))
		var archive bytes.Buffer
		w := zip.NewWriter(&archive)
		check(t, w.AddFS(os.DirFS(dir)))
		check(t, w.Close())
		check(t, os.WriteFile(filepath.Join("testdata", *keep+".zip"), archive.Bytes(), 0o644))
	}
	kept := must(filepath.Glob("testdata/*.zip"))
	if len(kept) == 0 {
		t.Fatal("no data folder is kept")
	}
	for _, path := range kept {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, dir := must(zip.OpenReader(path)), t.TempDir()
			defer archive.Close()
			check(t, os.CopyFS(dir, archive))
			expectFilled(t, servertest.Start(t, "--data="+dir))
		})
	}
}
