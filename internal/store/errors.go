package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/wasserstat/wasserstat/internal/store/blob"
)

// Error is a kind of failure, in words fit for a user. Every error from a
// Store's methods wraps one, unless its context was cancelled.
type Error string

func (e Error) Error() string { return string(e) }

// The kinds of failure.
const (
	ErrNotFound    Error = "not found"
	ErrInUse       Error = "an unfinished job reads it"
	ErrQueueFull   Error = "the queue is full; try again when some jobs have finished"
	ErrDuplicate   Error = "it exists already"
	ErrEnded       Error = "the job has already ended"
	ErrLeaseLost   Error = "the job is no longer this worker's"
	ErrDamaged     Error = "the stored data is damaged or missing; restore it from a backup, or delete it and make it again"
	ErrFull        Error = "the server's storage is full, and nothing was stored; delete datasets or jobs, or add space, and try again"
	ErrUnavailable Error = "the server's storage is not answering; try again shortly"
)

var (
	sqliteKinds = map[int]Error{
		sqlite3.SQLITE_CONSTRAINT_FOREIGNKEY: ErrInUse,
		sqlite3.SQLITE_CONSTRAINT_UNIQUE:     ErrDuplicate,
		sqlite3.SQLITE_FULL:                  ErrFull,
		sqlite3.SQLITE_CORRUPT:               ErrDamaged,
	}
	postgresKinds = map[string]Error{"23503": ErrInUse, "23505": ErrDuplicate, "53100": ErrFull, "XX001": ErrDamaged}
)

// classify wraps a backend's error in its kind.
func classify(err error) error {
	if _, known := errors.AsType[Error](err); known || err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%w: %w", kindOf(err), err)
}

func kindOf(err error) Error {
	if e, ok := errors.AsType[*sqlite.Error](err); ok && sqliteKinds[e.Code()] != "" {
		return sqliteKinds[e.Code()]
	}
	if e, ok := errors.AsType[*pgconn.PgError](err); ok && postgresKinds[e.Code] != "" {
		return postgresKinds[e.Code]
	}
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return ErrNotFound
	case errors.Is(err, blob.ErrDamaged), errors.Is(err, blob.ErrMissing):
		return ErrDamaged
	case errors.Is(err, blob.ErrFull):
		return ErrFull
	}
	return ErrUnavailable
}
