package jobs

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestBudgetLetsShortJobsPassButNotStarve(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, held := &budget{limit: 100}, map[string]chan func(){}
		ctx, cancel := context.WithCancel(t.Context())
		ask := func(name string, bytes int64, short bool) {
			granted := make(chan func(), 1)
			held[name] = granted
			go func() {
				release, _ := b.acquire(ctx, bytes, short)
				granted <- release
			}()
			synctest.Wait()
		}
		end := func(name string) { (<-held[name])(); synctest.Wait() }
		expect := func(bytes int64, why string) {
			t.Helper()
			if b.held() != bytes {
				t.Fatalf("%d bytes are held, want %d: %s", b.held(), bytes, why)
			}
		}
		ask("long", 60, false)
		ask("huge", 500, false)
		ask("small but long", 10, false)
		expect(60, "long jobs keep their order")
		ask("short", 10, true)
		expect(70, "a short job passes one that waits for a long one")
		end("long")
		ask("another short", 10, true)
		expect(10, "only short jobs are in the huge one's way, so none may join them")
		cancel()
		synctest.Wait()
		ctx = t.Context()
		ask("huge", 500, false)
		end("short")
		expect(100, "a job above the limit runs alone")
		end("huge")
		expect(0, "abandoned claims hold nothing")
	})
}

func TestCacheKeepsWhatWasUsedLast(t *testing.T) {
	data := points(t, 100)
	c := newCache(2 * footprint(data))
	c.put("a", data)
	c.put("b", data)
	c.get("a")
	c.put("c", data)
	c.put("too large", points(t, 1000))
	for id, want := range map[string]bool{"a": true, "b": false, "c": true, "too large": false} {
		if _, kept := c.get(id); kept != want {
			t.Errorf("%q kept: %t", id, kept)
		}
	}
	if c.expire(time.Now().Add(time.Second)); c.size() != 0 {
		t.Errorf("%d bytes are left", c.size())
	}
}
