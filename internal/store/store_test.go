package store_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wasserstat/wasserstat/internal/store"
	"github.com/wasserstat/wasserstat/internal/store/storetest"
)

func refusesToOpen(t *testing.T, config store.Config, phrase string) {
	t.Helper()
	if _, err := store.Open(t.Context(), config); err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got %v, want a refusal that says %q", err, phrase)
	}
}

func TestAFolderServesOneServer(t *testing.T) {
	f := open(t, store.Config{Dir: t.TempDir()})
	refusesToOpen(t, f.config, "another server is using")
	f.addDataset("still works")
}

func TestNewerDataIsRefused(t *testing.T) {
	conform(t, func(t *testing.T, f fixture) {
		if f.config == (store.Config{}) {
			t.Skip("nothing outlasts a store in memory")
		}
		f.must(f.Exec(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`))
		f.must(f.Close())
		refusesToOpen(t, f.config, "newer version")
	})
}

func TestAnotherBucketIsRefused(t *testing.T) {
	config := open(t, storetest.Cluster(t)).config
	config.S3 = storetest.S3(t)
	refusesToOpen(t, config, "another blob store")
}

func TestNodesCanStartTogether(t *testing.T) {
	config := storetest.Cluster(t)
	var nodes sync.WaitGroup
	for range 4 {
		nodes.Go(func() {
			s, err := store.Open(t.Context(), config)
			if err != nil {
				t.Error(err)
				return
			}
			s.Close()
		})
	}
	nodes.Wait()
}

func TestALoneServerResumesAtOnce(t *testing.T) {
	f := open(t, store.Config{Dir: t.TempDir()})
	id := f.queue(newJob(f.addDataset("x")))
	f.start(id, time.Hour)
	f.must(f.Close())

	f = open(t, f.config)
	f.must(errorOf(f.Recover(t.Context())))
	f.job(id, store.Queued)
}

func TestAFullDatabaseDamagesNothing(t *testing.T) {
	f := open(t, store.Config{Dir: t.TempDir()})
	id := f.queue(newJob(f.addDataset("x")))
	lease := f.start(id, time.Hour)
	f.must(f.Exec(t.Context(), `PRAGMA max_page_count = 1`)) // no more pages than it has
	f.expect(f.Succeed(t.Context(), lease, make([]byte, 200_000), nil), store.ErrFull)
	f.job(id, store.Running)
	f.must(f.Exec(t.Context(), `PRAGMA max_page_count = 100000`))
	f.must(f.Succeed(t.Context(), lease, make([]byte, 200_000), nil))
}
