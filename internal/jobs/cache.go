package jobs

import (
	"container/list"
	"sync"
	"time"

	"github.com/wasserstat/wasserstat/internal/dataset"
)

// cache keeps the decoded datasets that were used last, within a number of bytes.
type cache struct {
	mu          sync.Mutex
	limit, used int64
	byID        map[string]*list.Element
	byUse       list.List // of *cached, the latest first
}

type cached struct {
	id    string
	data  *dataset.Dataset
	bytes int64
	used  time.Time
}

func newCache(limit int64) *cache { return &cache{limit: limit, byID: map[string]*list.Element{}} }

func (c *cache) get(id string) (*dataset.Dataset, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	element, ok := c.byID[id]
	if !ok {
		return nil, false
	}
	c.byUse.MoveToFront(element)
	entry := element.Value.(*cached)
	entry.used = time.Now()
	return entry.data, true
}

func (c *cache) put(id string, data *dataset.Dataset) {
	entry := &cached{id, data, footprint(data), time.Now()}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byID[id] != nil || entry.bytes > c.limit {
		return
	}
	c.byID[id] = c.byUse.PushFront(entry)
	for c.used += entry.bytes; c.used > c.limit; {
		c.evict(c.byUse.Back())
	}
}

func (c *cache) remove(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if element, ok := c.byID[id]; ok {
		c.evict(element)
	}
}

// expire drops what has not been used since a time.
func (c *cache) expire(before time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for last := c.byUse.Back(); last != nil && last.Value.(*cached).used.Before(before); last = c.byUse.Back() {
		c.evict(last)
	}
}

func (c *cache) evict(element *list.Element) {
	entry := c.byUse.Remove(element).(*cached)
	delete(c.byID, entry.id)
	c.used -= entry.bytes
}

func (c *cache) size() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.used
}

// footprint estimates the bytes that a dataset holds on to.
func footprint(data *dataset.Dataset) int64 {
	const perMeasure, perLabel = 256, 16
	bytes := 8 * data.Values()
	if data.Kind == dataset.Samples && data.Dim() == 1 {
		bytes *= 2 // they are also kept sorted
	}
	for i := range data.Measures {
		bytes += int64(perMeasure + perLabel*len(data.Labels))
		for _, label := range data.Measures[i].PointLabels {
			bytes += int64(perLabel * len(label.Values))
		}
	}
	return bytes
}
