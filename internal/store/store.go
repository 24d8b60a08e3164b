// Package store keeps datasets, jobs and results: records in SQLite or
// PostgreSQL, large values as blobs. Each method is one atomic change, and
// what it has acknowledged survives a crash.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"github.com/wasserstat/wasserstat/internal/store/blob"
)

// Config chooses the backends. The zero value keeps everything in memory.
type Config struct {
	Dir         string        // holds whatever the two below do not
	DatabaseURL string        // records in PostgreSQL
	S3          blob.S3Config // blobs in a bucket, if it has an endpoint
}

// Store is safe for concurrent use, and on PostgreSQL for use by many processes.
type Store struct {
	*database
	blobs   *blob.Store
	reserve string                 // the path of the spare file, if the database is on disk
	tickets *river.Client[*sql.Tx] // only inserts
	events  *events
	closers []func() error
}

// Open opens a store, creating or upgrading it as needed.
func Open(ctx context.Context, config Config) (*Store, error) {
	s := &Store{events: newEvents()}
	if err := s.open(ctx, config); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Store) open(ctx context.Context, config Config) (err error) {
	if config.DatabaseURL != "" {
		err = s.openPostgres(ctx, config.DatabaseURL)
	} else if err = s.lockFolder(config.Dir); err == nil {
		err = s.openSQLite(ctx, config.Dir)
	}
	if err != nil {
		return err
	}
	switch {
	case config.S3.Endpoint != "":
		s.blobs, err = blob.S3(ctx, config.S3)
	case config.Dir != "":
		s.blobs, err = blob.Disk(filepath.Join(config.Dir, "blobs"))
	default:
		s.blobs = blob.Memory()
	}
	if err != nil {
		return err
	}
	if s.tickets, err = river.NewClient(s.Driver(), &river.Config{}); err != nil {
		return err
	}
	return s.alone(ctx, func() error {
		if err := s.migrate(ctx); err != nil {
			return err
		}
		return s.pair(ctx)
	})
}

func (s *Store) lockFolder(dir string) error {
	if dir == "" {
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("make the data folder: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return fmt.Errorf("lock the data folder: %w", err)
	}
	if !locked {
		return fmt.Errorf("another server is using the data folder %s; stop it, or choose another folder with --data", dir)
	}
	s.closers = append(s.closers, lock.Close)
	return nil
}

// pair ties a new database to its blob store, and refuses any other later: a
// node that was given the wrong bucket would write where no other node reads.
func (s *Store) pair(ctx context.Context) error {
	marker, err := scanText(s.reader.QueryRowContext(ctx, `SELECT name FROM marker`))
	if errors.Is(classify(err), ErrNotFound) {
		marker = "marker-" + uuid.NewString()
		if _, err := s.blobs.Put(ctx, marker, func(io.Writer) error { return nil }); err != nil {
			return err
		}
		return s.write(ctx, durable, func(t *tx) error { return t.exec(`INSERT INTO marker VALUES ($1)`, marker) })
	}
	if err == nil {
		err = s.blobs.Get(ctx, marker, func(io.Reader) error { return nil })
	}
	if errors.Is(err, blob.ErrMissing) {
		return fmt.Errorf("the database belongs with another blob store: this one has no %s; "+
			"give the --s3-* settings or the --data folder that it was made with", marker)
	}
	return err
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	return classify(s.reader.QueryRowContext(ctx, `SELECT name FROM marker`).Scan(new(string)))
}

// Close releases the store.
func (s *Store) Close() (err error) {
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer())
	}
	return err
}
