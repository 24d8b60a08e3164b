package store

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
)

// reserveSize is room for a few dozen small transactions.
const reserveSize = 2 << 20

// holdReserve keeps a file beside the database to give up when the disk is full,
// because even a deletion must first be written to the log.
func (s *Store) holdReserve() {
	if held, err := os.Stat(s.reserve); s.reserve == "" || err == nil && held.Size() == reserveSize {
		return
	}
	filler := make([]byte, reserveSize)
	rand.Read(filler) // which a file system cannot compress
	if os.WriteFile(s.reserve, filler, 0o600) != nil {
		os.Remove(s.reserve) // there is no room for it yet
	}
}

// writeEvenIfFull is a durable write that may use up the reserve.
func (s *Store) writeEvenIfFull(ctx context.Context, change func(t *tx) error) error {
	err := s.write(ctx, durable, change)
	if errors.Is(err, ErrFull) && os.Remove(s.reserve) == nil {
		return s.write(ctx, durable, change)
	}
	return err
}
