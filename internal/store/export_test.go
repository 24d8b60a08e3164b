package store

import "context"

// Exec runs SQL, for a test that stands in for time, damage or another version.
func (s *Store) Exec(ctx context.Context, query string, args ...any) error {
	return s.write(ctx, lazy, func(t *tx) error { return t.exec(query, args...) })
}

// Count returns the number of rows in a table.
func (s *Store) Count(ctx context.Context, table string) (n int, err error) {
	err = s.reader.QueryRowContext(ctx, `SELECT count(*) FROM `+table).Scan(&n)
	return n, err
}

// Ticket returns the ticket that may run a job.
func (s *Store) Ticket(ctx context.Context, jobID string) (ticket int64, err error) {
	err = s.reader.QueryRowContext(ctx, `SELECT ticket FROM jobs WHERE id = $1`, jobID).Scan(&ticket)
	return ticket, err
}
