package parallel

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
)

func TestNestedLoopsVisitEachIndexOnceOnAWorkerOfItsOwn(t *testing.T) {
	const outer, inner = 7, 1000
	var visits [outer * inner]int
	inUse := make([]atomic.Bool, Width())
	err := For(t.Context(), outer, func(worker, i int) error {
		if inUse[worker].Swap(true) {
			return errors.New("two calls share a worker")
		}
		defer inUse[worker].Store(false)
		return Blocks(t.Context(), inner, 64, func(_, lo, hi int) error {
			for j := lo; j < hi; j++ {
				visits[i*inner+j]++
			}
			return nil
		})
	})
	if err != nil {
		t.Fatal(err)
	}
	for i, n := range visits {
		if n != 1 {
			t.Fatalf("index %d was visited %d times", i, n)
		}
	}
}

func TestErrorsAndCancellationEndTheLoop(t *testing.T) {
	const endless = 1 << 30
	failure := errors.New("failure")
	if err := For(t.Context(), endless, func(_, _ int) error { return failure }); !errors.Is(err, failure) {
		t.Errorf("got %v, want the body's error", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if err := For(ctx, endless, func(_, _ int) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if message, _ := recover().(string); !strings.Contains(message, "broken solver") {
			t.Errorf("recovered %q", message)
		}
	}()
	_ = For(t.Context(), 100, func(_, _ int) error { panic("broken solver") })
}
