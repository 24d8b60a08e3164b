// Package storetest gives tests an empty store on each backend.
package storetest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/wasserstat/wasserstat/internal/store"
	"github.com/wasserstat/wasserstat/internal/store/blob"
)

// Each runs a test in memory, on disk, and on PostgreSQL with S3.
func Each(t *testing.T, test func(t *testing.T, config store.Config)) {
	t.Helper()
	t.Run("memory", func(t *testing.T) { test(t, store.Config{}) })
	t.Run("disk", func(t *testing.T) { test(t, store.Config{Dir: t.TempDir()}) })
	t.Run("cluster", func(t *testing.T) { test(t, Cluster(t)) })
}

// Open opens a store until the test ends.
func Open(t testing.TB, config store.Config) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

// Cluster returns a new database and bucket, or skips the test.
func Cluster(t testing.TB) store.Config {
	t.Helper()
	return store.Config{S3: S3(t), DatabaseURL: postgres(t)}
}

// S3 returns a new bucket, or skips the test. The bucket is left behind.
func S3(t testing.TB) blob.S3Config {
	t.Helper()
	return blob.S3Config{
		Endpoint:  setting(t, "WASSERSTAT_TEST_S3_ENDPOINT"),
		AccessKey: setting(t, "WASSERSTAT_TEST_S3_ACCESS_KEY"),
		SecretKey: setting(t, "WASSERSTAT_TEST_S3_SECRET_KEY"),
		Bucket:    newName(),
		Region:    "us-east-1",
	}
}

func postgres(t testing.TB) string {
	t.Helper()
	server, name := setting(t, "WASSERSTAT_TEST_DATABASE_URL"), newName()
	ctx := context.WithoutCancel(t.Context())
	admin, err := pgx.Connect(ctx, server)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := admin.Exec(ctx, "CREATE DATABASE "+name); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		defer admin.Close(ctx)
		if _, err := admin.Exec(ctx, "DROP DATABASE "+name+" WITH (FORCE)"); err != nil {
			t.Error(err)
		}
	})
	location, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	location.Path = name
	return location.String()
}

func newName() string { return "test" + strings.ToLower(rand.Text()) }

func setting(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		t.Skipf("needs PostgreSQL and an S3 server, as .ci/run starts: %s is not set", name)
	}
	return value
}
