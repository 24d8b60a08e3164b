package store_test

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/wasserstat/wasserstat/internal/store"
)

func TestDatasetsAreStoredListedAndDeleted(t *testing.T) {
	conform(t, func(t *testing.T, f fixture) {
		var want, got []string
		for range 5 {
			want = append(want, f.addDataset("content"))
		}
		// Records made in one microsecond must still page without loss.
		f.must(f.Exec(t.Context(), `UPDATE datasets SET created_at = 7`))
		for page := (store.Page{Limit: 2}); ; {
			records, err := f.Datasets(t.Context(), page)
			if f.must(err); len(records) == 0 {
				break
			}
			for _, record := range records {
				got, page.After, page.AfterID = append(got, record.ID), record.CreatedAt, record.ID
			}
		}
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("listed %v, want %v", got, want)
		}
		if content, err := f.content(want[0]); content != "content" || err != nil {
			t.Errorf("read %q, %v", content, err)
		}
		f.must(f.DeleteDataset(t.Context(), want[0]))
		f.expect(f.DeleteDataset(t.Context(), want[0]), store.ErrNotFound)
		f.expect(errorOf(f.content(want[0])), store.ErrNotFound)
		if usage, err := f.Usage(t.Context()); usage.DatasetBytes != 4*7 || err != nil {
			t.Errorf("usage is %+v, %v", usage, err)
		}
		f.expectEmpty("loose_blobs")
	})
}

func TestWhatAJobReadsCannotBeDeleted(t *testing.T) {
	conform(t, func(t *testing.T, f fixture) {
		data := f.addDataset("x")
		model := f.queue(newJob(data))
		f.must(f.Succeed(t.Context(), f.start(model, time.Hour), []byte("1"), nil))
		reader := newJob(data)
		reader.Jobs = []string{model}
		f.queue(reader)
		f.expect(f.DeleteDataset(t.Context(), data), store.ErrInUse)
		f.expect(f.DeleteJob(t.Context(), model), store.ErrInUse)
		f.must(f.CancelJob(t.Context(), reader.ID))
		f.must(f.DeleteDataset(t.Context(), data))
		f.must(errorOf(f.Result(t.Context(), model)))
		f.must(f.DeleteJob(t.Context(), model))
		f.expect(errorOf(f.AddJob(t.Context(), newJob(data), 100)), store.ErrNotFound)
		f.expectEmpty("job_inputs", "river_job")
	})
}

func TestSweepSparesAnUploadInProgress(t *testing.T) {
	conform(t, func(t *testing.T, f fixture) {
		upload := newDataset("x")
		write := upload.Write
		upload.Write = func(w io.Writer) error {
			if removed, err := f.SweepBlobs(t.Context()); removed != 0 || err != nil {
				t.Errorf("swept %d blobs, %v", removed, err)
			}
			return write(w)
		}
		f.must(f.AddDataset(t.Context(), upload))
		f.must(errorOf(f.content(upload.ID)))
	})
}

func TestAnUploadThatWasSweptIsNotAcknowledged(t *testing.T) {
	conform(t, func(t *testing.T, f fixture) {
		upload := newDataset("x")
		upload.Write = func(io.Writer) error {
			f.must(f.Exec(t.Context(), `UPDATE loose_blobs SET expires_at = 1`))
			return errorOf(f.SweepBlobs(t.Context()))
		}
		f.expect(f.AddDataset(t.Context(), upload), store.ErrUnavailable)
		f.expectEmpty("datasets", "loose_blobs")
	})
}

func blobFiles(t *testing.T, dir, pattern string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, "blobs", pattern))
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestARestartSweepsWhatACrashLeft(t *testing.T) {
	f := open(t, store.Config{Dir: t.TempDir()})
	kept, upload := f.addDataset("kept"), newDataset("x")
	upload.Write = func(io.Writer) error { return f.Close() } // the blob is written, but never its record
	f.expect(f.AddDataset(t.Context(), upload), store.ErrUnavailable)

	f = open(t, f.config)
	f.must(errorOf(f.Recover(t.Context())))
	if removed, err := f.SweepBlobs(t.Context()); removed != 1 || err != nil {
		t.Errorf("swept %d blobs, %v", removed, err)
	}
	if files := blobFiles(t, f.config.Dir, "dataset-*"); len(files) != 1 {
		t.Errorf("left %v", files)
	}
	f.must(errorOf(f.content(kept)))
}

func TestDamagedAndMissingContentIsReported(t *testing.T) {
	f := open(t, store.Config{Dir: t.TempDir()})
	data := f.addDataset("content")
	job := f.queue(newJob(data))
	f.must(f.Succeed(t.Context(), f.start(job, time.Hour), []byte("[1]"), nil))
	f.must(f.Exec(t.Context(), `UPDATE jobs SET result = $1`, []byte("[2]")))
	f.expect(errorOf(f.Result(t.Context(), job)), store.ErrDamaged)

	file := blobFiles(t, f.config.Dir, "dataset-*")[0]
	f.must(os.Truncate(file, 10))
	f.expect(errorOf(f.content(data)), store.ErrDamaged)
	f.must(os.Remove(file))
	f.expect(errorOf(f.content(data)), store.ErrDamaged)
	f.must(f.DeleteDataset(t.Context(), data))
}
