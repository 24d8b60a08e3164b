package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
)

// A blob is listed in loose_blobs from before its first byte is written until a
// record adopts it, and again from when its record is deleted until it is gone.
// Only listed blobs are ever removed, so a sweep cannot touch live data, not
// even with the wrong database. A sweep first condemns a blob, and adoption
// fails for a condemned one, so the two cannot race.

// looseGrace is how long a blob may take to be written and adopted.
const looseGrace = time.Hour

// staged is a blob that is written, and waits for its record.
type staged struct {
	key  string
	size int64
}

// stage writes a blob, which its caller adopts or discards. Each attempt has a
// key of its own, so that a second one cannot disturb the first.
func (s *Store) stage(ctx context.Context, prefix string, write func(io.Writer) error) (staged, error) {
	key := prefix + "-" + strings.ToLower(rand.Text()[:10])
	err := s.write(ctx, durable, func(t *tx) error {
		return t.exec(`INSERT INTO loose_blobs VALUES ($1, `+s.now+` + $2)`, key, looseGrace.Microseconds())
	})
	if err != nil {
		return staged{}, err
	}
	size, err := s.blobs.Put(ctx, key, write)
	if err != nil {
		s.discard(ctx, key)
	}
	return staged{key, size}, classify(err)
}

func (t *tx) adopt(key string) error {
	return t.execOr(fmt.Errorf("blob %s was swept before it was recorded", key),
		`DELETE FROM loose_blobs WHERE name = $1 AND expires_at > 0`, key)
}

func (t *tx) condemn(key string) error {
	return t.exec(`INSERT INTO loose_blobs VALUES ($1, 0)`, key)
}

// discard removes a blob unless a record owns it, as one may if a commit's reply
// was lost. What it cannot remove now is left to the sweep.
func (s *Store) discard(ctx context.Context, key string) {
	err := s.write(ctx, durable, func(t *tx) error {
		return t.execOr(ErrNotFound, `UPDATE loose_blobs SET expires_at = 0 WHERE name = $1`, key)
	})
	if err == nil {
		_ = s.remove(context.WithoutCancel(ctx), key)
	}
}

// remove deletes a condemned blob.
func (s *Store) remove(ctx context.Context, key string) error {
	if err := s.blobs.Delete(ctx, key); err != nil {
		return classify(err)
	}
	return s.write(ctx, lazy, func(t *tx) error { return t.exec(`DELETE FROM loose_blobs WHERE name = $1`, key) })
}

// SweepBlobs removes the blobs that interrupted writes and deletions left behind,
// and renews the reserve of disk space.
func (s *Store) SweepBlobs(ctx context.Context) (removed int, err error) {
	defer s.holdReserve()
	var keys []string
	err = s.write(ctx, durable, func(t *tx) (err error) {
		keys, err = collect(t.ctx, t.sql, scanText,
			`UPDATE loose_blobs SET expires_at = 0 WHERE expires_at < `+s.now+` RETURNING name`)
		return err
	})
	if err != nil {
		return 0, err
	}
	for _, key := range keys {
		if err := s.remove(ctx, key); err != nil {
			return removed, err
		}
		removed++
	}
	return removed, nil
}

// readBlob reads a record's blob. If the blob is gone because the record has
// just been deleted, which exists then reports, it is not damaged.
func (s *Store) readBlob(ctx context.Context, key string, read func(io.Reader) error, exists func() error) error {
	var refused error
	err := s.blobs.Get(ctx, key, func(r io.Reader) error {
		refused = read(r)
		return nil
	})
	if err = classify(err); err == nil {
		return refused
	}
	if errors.Is(err, ErrDamaged) && errors.Is(exists(), ErrNotFound) {
		return ErrNotFound
	}
	return fmt.Errorf("read blob %s: %w", key, err)
}
