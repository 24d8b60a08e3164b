package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"log/slog"
	"time"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivermigrate"
)

// database holds all that differs between SQLite and PostgreSQL.
type database struct {
	reader, writer *sql.DB
	dialect        goose.Dialect
	driver         riverdriver.Driver[*sql.Tx]
	// shared is set if other processes may be using the database.
	shared bool
	// now is SQL for the database's clock, which all nodes measure leases by.
	now string
	// beforeDurable and afterDurable are run around a transaction that must reach the disk.
	beforeDurable, afterDurable string
	// alone runs a step of start-up while no other process does.
	alone func(ctx context.Context, step func() error) error
}

//go:embed migrations
var migrations embed.FS

func (d *database) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(d.dialect, d.writer, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	found, known, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("read the schema version: %w", err)
	}
	if found > known {
		return fmt.Errorf("the data was written by a newer version of wasserstat (schema %d; this one knows %d); "+
			"run that version, or restore a backup", found, known)
	}
	queue, err := rivermigrate.New(d.driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	if _, err := queue.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return fmt.Errorf("upgrade the queue: %w", err)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("upgrade the schema: %w", err)
	}
	return nil
}

// durability says whether a commit waits for the disk. Either kind survives
// the death of the process; a lazy one may be lost with the machine's power.
type durability bool

const (
	durable durability = true
	lazy    durability = false
)

// writeTimeout bounds a transaction, which its caller cannot cancel.
const writeTimeout = 30 * time.Second

// tx is a transaction, with the events to announce if it commits.
type tx struct {
	sql    *sql.Tx
	ctx    context.Context
	events []event
}

// write runs change in a transaction. It must not use the store except through t.
func (s *Store) write(ctx context.Context, wait durability, change func(t *tx) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	conn, err := s.writer.Conn(ctx)
	if err != nil {
		return classify(err)
	}
	defer conn.Close()
	if wait == durable && s.beforeDurable != "" {
		if _, err := conn.ExecContext(ctx, s.beforeDurable); err != nil {
			return classify(err)
		}
		defer conn.ExecContext(ctx, s.afterDurable) //nolint:errcheck // failing leaves the safer setting
	}
	t := &tx{ctx: ctx}
	if t.sql, err = conn.BeginTx(ctx, nil); err != nil {
		return classify(err)
	}
	defer t.sql.Rollback() //nolint:errcheck // does nothing after a commit
	if err := change(t); err != nil {
		return classify(err)
	}
	return classify(s.commit(t))
}

func (t *tx) exec(query string, args ...any) error {
	_, err := t.sql.ExecContext(t.ctx, query, args...)
	return err
}

// execOr runs a statement, and returns none if it changed no row.
func (t *tx) execOr(none error, query string, args ...any) error {
	result, err := t.sql.ExecContext(t.ctx, query, args...)
	if err != nil {
		return err
	}
	changed, err := result.RowsAffected()
	if err == nil && changed == 0 {
		return none
	}
	return err
}

func (t *tx) row(query string, args ...any) *sql.Row {
	return t.sql.QueryRowContext(t.ctx, query, args...)
}

type (
	querier interface {
		QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	}
	scanner interface{ Scan(dest ...any) error }
)

// collect returns every row of a query.
func collect[T any](ctx context.Context, db querier, scan func(scanner) (T, error), query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, classify(err)
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return nil, classify(err)
		}
		all = append(all, item)
	}
	return all, classify(rows.Err())
}

func scanText(row scanner) (text string, err error) {
	err = row.Scan(&text)
	return text, err
}

// instant scans Unix microseconds into a time, and NULL into the zero time.
type instant struct{ *time.Time }

func (i instant) Scan(value any) error {
	if micros, ok := value.(int64); ok {
		*i.Time = time.UnixMicro(micros).UTC()
	}
	return nil
}

// stamp returns the time, as precisely as it is stored.
func stamp() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }
