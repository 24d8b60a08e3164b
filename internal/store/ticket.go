package store

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
)

// Ticket is the River job that carries one of our jobs to a worker. Our row is
// the truth: it names the one ticket that may run it. A ticket is inserted and
// deleted in the transaction that changes the row, so River has nothing to
// retry, rescue or clean up.
type Ticket struct {
	JobID string `json:"job_id"`
}

// Kind names the ticket to River.
func (Ticket) Kind() string { return "analysis" }

// Lane is a queue with workers of its own.
type Lane string

// River takes lower priorities first.
const (
	resumedPriority = 1
	freshPriority   = 2
)

func (s *Store) issueTicket(t *tx, jobID string, lane Lane, priority int) (int64, error) {
	inserted, err := s.tickets.InsertTx(t.ctx, t.sql, Ticket{jobID},
		&river.InsertOpts{Queue: string(lane), Priority: priority, MaxAttempts: 1})
	if err != nil {
		return 0, err
	}
	t.events = append(t.events, event(queuedPrefix+lane))
	return inserted.Job.ID, nil
}

func (t *tx) voidTicket(ticket int64) error {
	return t.exec(`DELETE FROM river_job WHERE id = $1`, ticket)
}

// Driver returns the River driver for this process's one working client.
func (s *Store) Driver() riverdriver.Driver[*sql.Tx] { return wakingDriver{s.driver, s.events.queued} }

// wakingDriver wakes River with the store's events in place of its own, which
// on SQLite are polled every 50 ms, and on PostgreSQL are dropped in bursts.
type wakingDriver struct {
	riverdriver.Driver[*sql.Tx]
	queued <-chan Lane
}

func (wakingDriver) SupportsListener() bool     { return true }
func (wakingDriver) SupportsListenNotify() bool { return false }

func (d wakingDriver) GetListener(*riverdriver.GetListenenerParams) riverdriver.Listener {
	return laneListener(d.queued)
}

type laneListener <-chan Lane

func (l laneListener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	select {
	case lane := <-l:
		return &riverdriver.Notification{Topic: "river_insert", Payload: fmt.Sprintf(`{"queue":%q}`, lane)}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (laneListener) Close(context.Context) error            { return nil }
func (laneListener) Connect(context.Context) error          { return nil }
func (laneListener) Listen(context.Context, string) error   { return nil }
func (laneListener) Ping(context.Context) error             { return nil }
func (laneListener) Schema() string                         { return "" }
func (laneListener) SetAfterConnectExec(string)             {}
func (laneListener) Unlisten(context.Context, string) error { return nil }
