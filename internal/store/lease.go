package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"
)

// MaxLosses is how often a job may lose its worker before it fails: the job
// itself may be what kills them.
const MaxLosses = 5

// Lease is a worker's right to run a job. It holds until the job ends or is
// given another ticket; after that, whatever takes it returns ErrLeaseLost.
type Lease struct {
	JobID  string
	Ticket int64
	Term   time.Duration // how long it is safe from Reclaim after each renewal
}

// held picks the job of the lease in the first two arguments.
const held = ` WHERE id = $1 AND ticket = $2 AND ` + unfinished

// Start marks a job as running.
func (s *Store) Start(ctx context.Context, lease Lease) error {
	return s.write(ctx, lazy, func(t *tx) error {
		return t.execOr(ErrLeaseLost, `UPDATE jobs SET status = 'running', started_at = $3, lease_until = `+s.now+` + $4`+held,
			lease.JobID, lease.Ticket, stamp().UnixMicro(), lease.Term.Microseconds())
	})
}

// Renew extends a lease and records the job's progress.
func (s *Store) Renew(ctx context.Context, lease Lease, progress float64) error {
	return s.write(ctx, lazy, func(t *tx) error {
		return t.execOr(ErrLeaseLost, `UPDATE jobs SET progress = $3, lease_until = `+s.now+` + $4`+held,
			lease.JobID, lease.Ticket, progress, lease.Term.Microseconds())
	})
}

// Fail ends a job with a message for its user.
func (s *Store) Fail(ctx context.Context, lease Lease, message string) error {
	return s.write(ctx, durable, func(t *tx) error { return t.fail(lease, message) })
}

func (t *tx) fail(lease Lease, message string) error {
	err := t.execOr(ErrLeaseLost, `UPDATE jobs SET status = 'failed', error = $3, finished_at = $4`+held,
		lease.JobID, lease.Ticket, message, stamp().UnixMicro())
	if err != nil {
		return err
	}
	return t.retire(lease.JobID, lease.Ticket)
}

// Release puts a job back at the head of its queue, for another worker.
func (s *Store) Release(ctx context.Context, lease Lease) error {
	return s.write(ctx, lazy, func(t *tx) error { return s.requeue(t, lease) })
}

func (s *Store) requeue(t *tx, lease Lease) error {
	var lane Lane
	err := t.row(`UPDATE jobs SET status = 'queued', progress = 0, started_at = NULL, lease_until = NULL`+held+` RETURNING lane`,
		lease.JobID, lease.Ticket).Scan(&lane)
	if errors.Is(err, sql.ErrNoRows) {
		return ErrLeaseLost
	}
	if err != nil {
		return err
	}
	if err := t.voidTicket(lease.Ticket); err != nil {
		return err
	}
	ticket, err := s.issueTicket(t, lease.JobID, lane, resumedPriority)
	if err != nil {
		return err
	}
	return t.exec(`UPDATE jobs SET ticket = $2 WHERE id = $1`, lease.JobID, ticket)
}

// Reclaimed is a job that was taken from a lost worker.
type Reclaimed struct {
	Lease
	Type   string
	Losses int // at MaxLosses it has failed; below, it is queued again
}

// Reclaim takes back the jobs whose leases have lapsed. A ticket that River
// has handed out is on lease from when Reclaim first sees it, in case its
// worker died before saying so.
func (s *Store) Reclaim(ctx context.Context, term time.Duration) ([]Reclaimed, error) {
	return s.reclaim(ctx, term, s.now+` > lease_until`)
}

// Recover takes back all that an earlier process left unfinished, if the
// store can have only one user. Call it before any other method.
func (s *Store) Recover(ctx context.Context) ([]Reclaimed, error) {
	if s.shared {
		return nil, nil
	}
	if err := s.write(ctx, lazy, func(t *tx) error { return t.exec(`UPDATE loose_blobs SET expires_at = 0`) }); err != nil {
		return nil, err
	}
	return s.reclaim(ctx, 0, `lease_until IS NOT NULL`)
}

func (s *Store) reclaim(ctx context.Context, term time.Duration, lapsed string) (jobs []Reclaimed, err error) {
	err = s.write(ctx, lazy, func(t *tx) error {
		err := t.exec(`UPDATE jobs SET lease_until = `+s.now+` + $1 WHERE status = 'queued' AND lease_until IS NULL
			AND NOT EXISTS (SELECT 1 FROM river_job WHERE river_job.id = ticket AND state = 'available')`, term.Microseconds())
		if err != nil {
			return err
		}
		// A job that had not started cannot have killed its worker.
		jobs, err = collect(t.ctx, t.sql, func(row scanner) (r Reclaimed, err error) {
			err = row.Scan(&r.JobID, &r.Ticket, &r.Type, &r.Losses)
			return r, err
		}, `UPDATE jobs SET restarts = restarts + CASE status WHEN 'running' THEN 1 ELSE 0 END
			WHERE `+unfinished+` AND `+lapsed+` RETURNING id, ticket, type, restarts`)
		for i := 0; err == nil && i < len(jobs); i++ {
			if jobs[i].Losses < MaxLosses {
				err = s.requeue(t, jobs[i].Lease)
			} else {
				err = t.fail(jobs[i].Lease, fmt.Sprintf("the job lost its worker %d times, and was not started again; "+
					"if it runs its worker out of memory, make it smaller or give the workers more", MaxLosses))
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return jobs, nil
}
