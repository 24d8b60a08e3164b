// Package blob keeps immutable, checksummed byte strings in memory, in a
// folder or in an S3 bucket.
package blob

import (
	"context"
	"errors"
	"io"
)

// The errors that callers tell apart.
var (
	ErrMissing = errors.New("the blob is missing")
	ErrDamaged = errors.New("the blob fails its checksum")
	ErrFull    = errors.New("no space is left")
)

// backend holds bytes under keys, and knows nothing of checksums.
type backend interface {
	// put stores what write writes: durably and whole, or not at all.
	put(ctx context.Context, key string, write func(io.Writer) error) error
	open(ctx context.Context, key string) (io.ReadCloser, error)
	// remove succeeds if nothing is there, and clears up after an interrupted put.
	remove(ctx context.Context, key string) error
}

// Store is a set of blobs. A key is usable as a file name, and is written once.
type Store struct{ backend backend }

// Put stores what write writes, and returns its size once it is durable.
func (s *Store) Put(ctx context.Context, key string, write func(io.Writer) error) (size int64, err error) {
	err = s.backend.put(ctx, key, func(w io.Writer) error {
		size, err = writeFrames(w, key, write)
		return err
	})
	return size, err
}

// Get hands the blob to read. Every byte that read sees has passed its
// checksum. If the blob cannot be read, that is the error, whatever read made of it.
func (s *Store) Get(ctx context.Context, key string, read func(io.Reader) error) error {
	source, err := s.backend.open(ctx, key)
	if err != nil {
		return err
	}
	defer source.Close()
	frames := newFrameReader(source, key)
	err = read(frames)
	if frames.err != nil && !errors.Is(frames.err, io.EOF) {
		return frames.err
	}
	return err
}

// Delete removes a blob, if it is there.
func (s *Store) Delete(ctx context.Context, key string) error { return s.backend.remove(ctx, key) }
