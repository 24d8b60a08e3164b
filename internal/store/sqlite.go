package store

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"path/filepath"

	"github.com/google/uuid"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riversqlite"
)

const (
	sqliteOptions = "_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=foreign_keys(1)"
	sqliteReaders = 4
)

// openSQLite opens the database in dir, or in memory if dir is empty.
func (s *Store) openSQLite(ctx context.Context, dir string) error {
	s.database = &database{
		dialect: goose.DialectSQLite3,
		now:     "CAST(unixepoch('subsec') * 1000000 AS INTEGER)",
		alone:   func(_ context.Context, step func() error) error { return step() },
		// River's own commits and our heartbeats need not wait for the disk.
		beforeDurable: "PRAGMA synchronous = FULL",
		afterDurable:  "PRAGMA synchronous = NORMAL",
	}
	if err := s.connectSQLite(ctx, dir); err != nil {
		return fmt.Errorf("open the database: %w", err)
	}
	s.driver = riversqlite.New(s.writer)
	return nil
}

func (s *Store) connectSQLite(ctx context.Context, dir string) (err error) {
	if dir == "" {
		source := "file:" + uuid.NewString() + "?mode=memory&cache=shared&" + sqliteOptions
		// The data lasts while any connection does, and the pool may replace the working one.
		if _, err := s.sqlitePool(ctx, source, 1); err != nil {
			return err
		}
		s.writer, err = s.sqlitePool(ctx, source, 1)
		s.reader = s.writer
		return err
	}
	s.reserve = filepath.Join(dir, "reserve")
	source := "file:" + url.PathEscape(filepath.Join(dir, "records.db")) + "?" + sqliteOptions
	if s.writer, err = s.sqlitePool(ctx, source+"&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)", 1); err != nil {
		return err
	}
	s.reader, err = s.sqlitePool(ctx, source+"&_pragma=query_only(1)", sqliteReaders)
	return err
}

func (s *Store) sqlitePool(ctx context.Context, source string, size int) (*sql.DB, error) {
	db, err := sql.Open("sqlite", source)
	if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, db.Close)
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	return db, db.PingContext(ctx)
}
