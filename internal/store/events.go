package store

import (
	"slices"
	"strings"
	"sync"
)

// An event says that a job has ended, or that a lane has a new ticket.
// Events only save waiting: one may be lost, or come twice.
type event string

const (
	endedPrefix  = "ended "
	queuedPrefix = "queued "
)

// events hands events to whoever waits for them in this process.
type events struct {
	mu       sync.Mutex
	watchers map[string][]chan struct{} // by job id
	queued   chan Lane
}

func newEvents() *events {
	return &events{watchers: map[string][]chan struct{}{}, queued: make(chan Lane, 64)}
}

// commit commits a transaction and announces its events to every node.
func (s *Store) commit(t *tx) error {
	if s.shared {
		for _, e := range t.events {
			if err := t.exec(`SELECT pg_notify($1, $2)`, eventChannel, string(e)); err != nil {
				return err
			}
		}
	}
	if err := t.sql.Commit(); err != nil {
		return err
	}
	for _, e := range t.events {
		s.events.deliver(e)
	}
	return nil
}

func (e *events) deliver(what event) {
	if lane, ok := strings.CutPrefix(string(what), queuedPrefix); ok {
		select {
		case e.queued <- Lane(lane):
		default: // no worker is listening
		}
		return
	}
	id := strings.TrimPrefix(string(what), endedPrefix)
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, watcher := range e.watchers[id] {
		close(watcher)
	}
	delete(e.watchers, id)
}

// Ended returns a channel that is closed when the job next ends, on any node,
// and a function that stops watching. While the database is out of reach an
// end can be missed, so poll as well.
func (s *Store) Ended(jobID string) (ended <-chan struct{}, stop func()) {
	e, watcher := s.events, make(chan struct{})
	e.mu.Lock()
	defer e.mu.Unlock()
	e.watchers[jobID] = append(e.watchers[jobID], watcher)
	return watcher, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.watchers[jobID] = slices.DeleteFunc(e.watchers[jobID], func(w chan struct{}) bool { return w == watcher })
		if len(e.watchers[jobID]) == 0 {
			delete(e.watchers, jobID)
		}
	}
}
