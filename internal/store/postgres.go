package store

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
)

const (
	postgresConnections = 12
	eventChannel        = "wasserstat"
	startupLock         = 0x7761737365727374 // "wasserst"
)

func (s *Store) openPostgres(ctx context.Context, url string) error {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// The parser's message may quote the password.
		return errors.New("the database URL must be like postgres://user:password@host:5432/name")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	// A node that freezes inside a transaction must not keep its jobs locked.
	db := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, `SET idle_in_transaction_session_timeout = '10s'`)
		return err
	}))
	s.closers = append(s.closers, db.Close)
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	if err := db.PingContext(ctx); err != nil {
		return fmt.Errorf("open the database: %w", err)
	}
	s.database = &database{
		reader:  db,
		writer:  db,
		dialect: goose.DialectPostgres,
		driver:  riverdatabasesql.New(db),
		shared:  true,
		now:     "CAST(extract(epoch FROM now()) * 1000000 AS BIGINT)",
		alone: func(ctx context.Context, step func() error) error {
			return withSession(ctx, config, fmt.Sprintf("SELECT pg_advisory_lock(%d)", startupLock),
				func(*pgx.Conn) error { return step() })
		},
	}
	listening, stop := context.WithCancel(context.WithoutCancel(ctx))
	var listener sync.WaitGroup
	listener.Go(func() { s.listen(listening, config) })
	s.closers = append(s.closers, func() error { stop(); listener.Wait(); return nil })
	return nil
}

// listen relays the events of all nodes until ctx ends. Its failures only
// delay things, since whoever waits for an event also polls.
func (s *Store) listen(ctx context.Context, config *pgx.ConnConfig) {
	for ctx.Err() == nil {
		_ = withSession(ctx, config, "LISTEN "+eventChannel, func(conn *pgx.Conn) error {
			for {
				notification, err := conn.WaitForNotification(ctx)
				if err != nil {
					return err
				}
				s.events.deliver(event(notification.Payload))
			}
		})
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}

// withSession calls use on a connection of its own, on which setup has run.
func withSession(ctx context.Context, config *pgx.ConnConfig, setup string, use func(*pgx.Conn) error) error {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, setup); err != nil {
		return err
	}
	return use(conn)
}
