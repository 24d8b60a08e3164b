package jobs

import (
	"context"
	"slices"
	"sync"
)

// budget admits jobs while their memory fits a limit, in order of arrival.
// A short job may pass one that is waiting for long jobs to end, which it
// hardly delays; once only short jobs are in that one's way, none may.
type budget struct {
	mu          sync.Mutex
	limit       int64
	short, long int64 // bytes held by each kind of job
	waiting     []*claim
}

type claim struct {
	bytes    int64
	short    bool
	admitted chan struct{}
}

// acquire waits for room. A job that needs more than the limit runs alone.
func (b *budget) acquire(ctx context.Context, bytes int64, short bool) (release func(), err error) {
	c := &claim{min(bytes, b.limit), short, make(chan struct{})}
	b.change(func() { b.waiting = append(b.waiting, c) })
	release = func() {
		b.change(func() {
			if i := slices.Index(b.waiting, c); i >= 0 {
				b.waiting = slices.Delete(b.waiting, i, i+1)
			} else {
				*b.heldBy(c) -= c.bytes
			}
		})
	}
	select {
	case <-c.admitted:
		return release, nil
	case <-ctx.Done():
		release()
		return nil, ctx.Err()
	}
}

// change applies a change, then admits whoever can now start.
func (b *budget) change(apply func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	apply()
	var left []*claim
	for _, c := range b.waiting {
		inTurn := len(left) == 0 || c.short && b.long+left[0].bytes > b.limit
		if inTurn && b.short+b.long+c.bytes <= b.limit {
			*b.heldBy(c) += c.bytes
			close(c.admitted)
		} else {
			left = append(left, c)
		}
	}
	b.waiting = left
}

func (b *budget) heldBy(c *claim) *int64 {
	if c.short {
		return &b.short
	}
	return &b.long
}

func (b *budget) held() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.short + b.long
}
