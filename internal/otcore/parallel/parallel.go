// Package parallel is the one parallel loop. All loops in the process share
// one budget of cores: a lone loop takes them all, while concurrent or nested
// loops take what is idle and otherwise run on their caller's goroutine.
//
// Which worker runs which index varies. For results that do not depend on the
// number of cores, write to slots chosen by index and reduce them in order.
package parallel

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

var (
	width = runtime.GOMAXPROCS(0)
	busy  atomic.Int64 // goroutines that are running a loop
)

// Width returns the most workers that one loop can have.
func Width() int { return width }

// For calls body for each i below n, and returns the first error, or the
// context's. Worker is below Width, and no two concurrent calls of one loop
// share it, so it can index scratch memory. A panic in body is raised again
// on the caller's goroutine.
func For(ctx context.Context, n int, body func(worker, i int) error) error {
	l := &loop{n: int64(n), body: body}
	busy.Add(1)
	l.work(ctx, 0)
	busy.Add(-1)
	l.helpers.Wait()
	if p := l.panicked.Load(); p != nil {
		panic(*p)
	}
	if err := l.err.Load(); err != nil {
		return *err
	}
	return ctx.Err()
}

// Blocks is For over consecutive ranges [lo, hi) of at most size indices.
func Blocks(ctx context.Context, n, size int, body func(worker, lo, hi int) error) error {
	return For(ctx, (n+size-1)/size, func(worker, block int) error {
		return body(worker, block*size, min(n, (block+1)*size))
	})
}

type loop struct {
	n        int64
	body     func(worker, i int) error
	next     atomic.Int64
	helpers  sync.WaitGroup
	err      atomic.Pointer[error]
	panicked atomic.Pointer[string]
}

// work takes indices until none is left. Worker 0, the caller, also recruits
// helpers whenever a core falls idle.
func (l *loop) work(ctx context.Context, worker int) {
	defer func() {
		if r := recover(); r != nil {
			l.panicked.CompareAndSwap(nil, new(fmt.Sprintf("%v\n%s", r, debug.Stack())))
			l.next.Store(l.n)
		}
	}()
	recruited := 0
	for i := l.next.Add(1) - 1; i < l.n && ctx.Err() == nil; i = l.next.Add(1) - 1 {
		for worker == 0 && recruited < min(width-1, int(l.n-1-i)) && claimCore() {
			recruited++
			helper := recruited
			l.helpers.Go(func() {
				defer busy.Add(-1)
				l.work(ctx, helper)
			})
		}
		if err := l.body(worker, int(i)); err != nil {
			l.err.CompareAndSwap(nil, &err)
			l.next.Store(l.n)
		}
	}
}

func claimCore() bool {
	n := busy.Load()
	return n < int64(width) && busy.CompareAndSwap(n, n+1)
}
