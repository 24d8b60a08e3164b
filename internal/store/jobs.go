package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"
)

// Status is where a job stands.
type Status string

// The statuses. The last three are final.
const (
	Queued    Status = "queued"
	Running   Status = "running"
	Succeeded Status = "succeeded"
	Failed    Status = "failed"
	Canceled  Status = "canceled"
)

// Ended reports whether the status is final.
func (s Status) Ended() bool { return s != Queued && s != Running }

const unfinished = `status IN ('queued', 'running')`

// Request is what a client asked for.
type Request struct {
	Type      string
	DatasetID string
	Params    []byte
	TimeLimit time.Duration // 0 if there is none
}

// Job is the record of a job.
type Job struct {
	ID string
	Request
	Status      Status
	Progress    float64
	Error       string
	Restarts    int // how often it has lost its worker
	ResultBytes int64

	CreatedAt, StartedAt, FinishedAt time.Time // zero until then
}

const jobColumns = `id, type, dataset_id, params, time_limit, status, progress, error, restarts, result_bytes,
	created_at, started_at, finished_at`

func scanJob(row scanner) (j Job, err error) {
	err = row.Scan(&j.ID, &j.Type, &j.DatasetID, &j.Params, &j.TimeLimit, &j.Status, &j.Progress, &j.Error,
		&j.Restarts, &j.ResultBytes, instant{&j.CreatedAt}, instant{&j.StartedAt}, instant{&j.FinishedAt})
	return j, classify(err)
}

// NewJob is a job to queue.
type NewJob struct {
	ID string
	Request
	Lane           Lane
	IdempotencyKey string   // optional
	Datasets, Jobs []string // what it reads, which cannot be deleted until it ends
}

// AddJob queues a job. It returns ErrQueueFull if maxQueued are waiting,
// ErrDuplicate if its key is taken, and ErrNotFound if an input is gone.
func (s *Store) AddJob(ctx context.Context, j NewJob, maxQueued int) (Job, error) {
	job := Job{ID: j.ID, Request: j.Request, Status: Queued, CreatedAt: stamp()}
	err := s.write(ctx, durable, func(t *tx) error {
		ticket, err := s.issueTicket(t, j.ID, j.Lane, freshPriority)
		if err != nil {
			return err
		}
		err = t.execOr(ErrQueueFull, `INSERT INTO jobs
			(id, type, dataset_id, params, time_limit, lane, ticket, created_at, idempotency_key, status)
			SELECT $1, $2, $3, $4, $5, $6, $7, $8, NULLIF($9, ''), 'queued'
			WHERE (SELECT count(*) FROM jobs WHERE status = 'queued') < $10`,
			j.ID, j.Type, j.DatasetID, j.Params, int64(j.TimeLimit), j.Lane, ticket, job.CreatedAt.UnixMicro(),
			j.IdempotencyKey, maxQueued)
		if err != nil {
			return err
		}
		if err := t.holdInputs(j.ID, "dataset_id", j.Datasets); err != nil {
			return err
		}
		return t.holdInputs(j.ID, "job_id", j.Jobs)
	})
	if errors.Is(err, ErrInUse) { // the same broken reference, seen from its other end
		err = ErrNotFound
	}
	return job, err
}

func (t *tx) holdInputs(reader, column string, ids []string) error {
	for _, id := range ids {
		if err := t.exec(`INSERT INTO job_inputs (reader, `+column+`) VALUES ($1, $2)`, reader, id); err != nil {
			return err
		}
	}
	return nil
}

// retire clears up after a job that has just ended.
func (t *tx) retire(id string, ticket int64) error {
	t.events = append(t.events, event(endedPrefix+id))
	if err := t.voidTicket(ticket); err != nil {
		return err
	}
	return t.exec(`DELETE FROM job_inputs WHERE reader = $1`, id)
}

// Job returns a job's record.
func (s *Store) Job(ctx context.Context, id string) (Job, error) {
	return scanJob(s.reader.QueryRowContext(ctx, `SELECT `+jobColumns+` FROM jobs WHERE id = $1`, id))
}

// JobByKey returns the job that was queued with an idempotency key.
func (s *Store) JobByKey(ctx context.Context, key string) (Job, error) {
	return scanJob(s.reader.QueryRowContext(ctx, `SELECT `+jobColumns+` FROM jobs WHERE idempotency_key = $1`, key))
}

// JobFilter picks jobs. An empty field matches all.
type JobFilter struct {
	Status    Status
	Type      string
	DatasetID string
}

// Jobs lists jobs.
func (s *Store) Jobs(ctx context.Context, filter JobFilter, page Page) ([]Job, error) {
	query, args := `SELECT `+jobColumns+` FROM jobs WHERE TRUE`, page.args()
	for _, match := range [][2]string{{"status", string(filter.Status)}, {"type", filter.Type}, {"dataset_id", filter.DatasetID}} {
		if column, value := match[0], match[1]; value != "" {
			args = append(args, value)
			query += fmt.Sprintf(" AND %s = $%d", column, len(args))
		}
	}
	return collect(ctx, s.reader, scanJob, query+pageSQL, args...)
}

// CancelJob ends an unfinished job. It returns ErrEnded if there is none with that id.
func (s *Store) CancelJob(ctx context.Context, id string) error {
	return s.writeEvenIfFull(ctx, func(t *tx) error {
		var ticket int64
		err := t.row(`UPDATE jobs SET status = 'canceled', finished_at = $2 WHERE id = $1 AND `+unfinished+` RETURNING ticket`,
			id, stamp().UnixMicro()).Scan(&ticket)
		if errors.Is(err, sql.ErrNoRows) {
			return ErrEnded
		}
		if err != nil {
			return err
		}
		return t.retire(id, ticket)
	})
}

// DeleteJob deletes a job and its result, unless another job is using that.
// A dataset that it made stays.
func (s *Store) DeleteJob(ctx context.Context, id string) error {
	var result sql.NullString
	err := s.writeEvenIfFull(ctx, func(t *tx) error {
		var ticket int64
		if err := t.row(`DELETE FROM jobs WHERE id = $1 RETURNING ticket, result_blob`, id).Scan(&ticket, &result); err != nil {
			return err
		}
		if result.Valid {
			return t.condemn(result.String)
		}
		return t.retire(id, ticket)
	})
	if err == nil && result.Valid {
		_ = s.remove(ctx, result.String) // the sweep tries again
	}
	return err
}

// OldJobs returns the ids of up to limit jobs that ended before a time.
func (s *Store) OldJobs(ctx context.Context, before time.Time, limit int) ([]string, error) {
	return collect(ctx, s.reader, scanText,
		`SELECT id FROM jobs WHERE created_at < $1 AND finished_at < $1 LIMIT $2`, before.UnixMicro(), limit)
}

// Usage is what the store holds.
type Usage struct {
	Queued                    int
	OldestQueued              time.Time // zero if none is
	DatasetBytes, ResultBytes int64
}

// Usage adds up what the store holds.
func (s *Store) Usage(ctx context.Context) (u Usage, err error) {
	err = s.reader.QueryRowContext(ctx, `SELECT count(*), min(created_at),
		(SELECT CAST(coalesce(sum(bytes), 0) AS BIGINT) FROM datasets),
		(SELECT CAST(coalesce(sum(result_bytes), 0) AS BIGINT) FROM jobs WHERE status = 'succeeded')
		FROM jobs WHERE status = 'queued'`).Scan(&u.Queued, instant{&u.OldestQueued}, &u.DatasetBytes, &u.ResultBytes)
	return u, classify(err)
}
