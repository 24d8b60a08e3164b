package store

import (
	"context"
	"database/sql"
	"fmt"
	"hash/crc32"
	"io"
)

// maxInlineResult is the largest result that is kept in its job's row, where
// it costs no wait for the disk of its own.
const maxInlineResult = 256 << 10

// Succeed ends a job with its result and the dataset that it made, if any:
// either all are stored or none is.
func (s *Store) Succeed(ctx context.Context, lease Lease, result []byte, derived *NewDataset) (err error) {
	var large, content staged
	defer func() {
		for _, unowned := range []staged{large, content} {
			if err != nil && unowned.key != "" {
				s.discard(ctx, unowned.key)
			}
		}
	}()
	inline := result
	if len(result) > maxInlineResult {
		inline = nil
		large, err = s.stage(ctx, "result-"+lease.JobID, func(w io.Writer) error {
			_, err := w.Write(result)
			return err
		})
		if err != nil {
			return err
		}
	}
	if derived != nil {
		if content, err = s.stage(ctx, "dataset-"+derived.ID, derived.Write); err != nil {
			return err
		}
	}
	return s.write(ctx, durable, func(t *tx) error {
		err := t.execOr(ErrLeaseLost, `UPDATE jobs SET status = 'succeeded', progress = 1, finished_at = $3,
			result_bytes = $4, result = $5, result_crc = $6, result_blob = NULLIF($7, '')`+held,
			lease.JobID, lease.Ticket, stamp().UnixMicro(), len(result), inline, int64(crc32.ChecksumIEEE(inline)), large.key)
		if err == nil && large.key != "" {
			err = t.adopt(large.key)
		}
		if err == nil && derived != nil {
			err = t.addDataset(derived, content)
		}
		if err != nil {
			return err
		}
		return t.retire(lease.JobID, lease.Ticket)
	})
}

// Result is what a job that succeeded has left.
type Result struct {
	Type      string
	DatasetID string
	Content   []byte
}

// Result returns a job's result, or ErrNotFound unless it has succeeded.
func (s *Store) Result(ctx context.Context, jobID string) (Result, error) {
	var (
		r         Result
		size, crc int64
		key       sql.NullString
	)
	err := s.reader.QueryRowContext(ctx, `SELECT type, dataset_id, result_bytes, result_blob, result_crc, result
		FROM jobs WHERE id = $1 AND status = 'succeeded'`, jobID).Scan(&r.Type, &r.DatasetID, &size, &key, &crc, &r.Content)
	switch {
	case err != nil:
		err = classify(err)
	case key.Valid:
		r.Content = make([]byte, size)
		err = s.readBlob(ctx, key.String,
			func(blob io.Reader) error { _, err := io.ReadFull(blob, r.Content); return err },
			func() error { _, err := s.Job(ctx, jobID); return err })
	case int64(crc32.ChecksumIEEE(r.Content)) != crc:
		err = fmt.Errorf("read the result of job %s: %w", jobID, ErrDamaged)
	}
	if err != nil {
		return Result{}, err
	}
	return r, nil
}
