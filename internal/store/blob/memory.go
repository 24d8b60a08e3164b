package blob

import (
	"bytes"
	"context"
	"io"
	"net"
	"slices"
	"sync"
)

// Memory returns a store that lasts as long as the process.
func Memory() *Store { return &Store{&memory{blobs: map[string]pieces{}}} }

type memory struct {
	mu    sync.Mutex
	blobs map[string]pieces
}

// pieces keeps each write apart, so that a growing blob is never moved.
type pieces [][]byte

func (p *pieces) Write(b []byte) (int, error) {
	*p = append(*p, bytes.Clone(b))
	return len(b), nil
}

func (m *memory) put(_ context.Context, key string, write func(io.Writer) error) error {
	var blob pieces
	if err := write(&blob); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.blobs[key] = blob
	return nil
}

func (m *memory) open(_ context.Context, key string) (io.ReadCloser, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	blob, ok := m.blobs[key]
	if !ok {
		return nil, ErrMissing
	}
	return io.NopCloser(new(net.Buffers(slices.Clone(blob)))), nil
}

func (m *memory) remove(_ context.Context, key string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.blobs, key)
	return nil
}
