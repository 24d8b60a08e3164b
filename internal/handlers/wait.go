package handlers

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/store"
)

const (
	maxWait         = time.Hour
	waitPoll        = 2 * time.Second // in case news of the job's end is lost
	eventInterval   = 200 * time.Millisecond
	eventKeepAlive  = 15 * time.Second
	eventStreamType = "text/event-stream"
)

// Waiting asks for the reply to be held until the job ends.
type Waiting struct {
	Wait string `query:"wait" example:"30s" doc:"Answer as soon as the job ends, or else after this long: at most 1h. A bare number is seconds."`
}

func (w Waiting) duration() (time.Duration, error) {
	text := w.Wait
	if strings.Trim(text, "0123456789.") == "" {
		text = "0" + text + "s"
	}
	wait, err := time.ParseDuration(text)
	if err != nil || wait < 0 || wait > maxWait {
		return 0, invalid.Field("wait", "must be a duration of at most 1h, such as 30s or 5m")
	}
	return wait, nil
}

// await returns a job once it has ended, or the wait is over, or the server is stopping.
func (h *handlers) await(ctx context.Context, id string, wait time.Duration) (job store.Job, err error) {
	if wait > 0 {
		serving, stop := h.whileServing(ctx)
		defer stop()
		waiting, cancel := context.WithTimeout(serving, wait)
		defer cancel()
		if h.Jobs.Watch(waiting, id, waitPoll, func(seen store.Job) error { job = seen; return nil }) == nil {
			return job, nil
		}
	}
	return h.Jobs.Job(ctx, id)
}

func (h *handlers) watchJob(ctx context.Context, in *JobPath) (*huma.StreamResponse, error) {
	if _, err := find(ctx, in.resource(), h.Jobs.Job); err != nil {
		return nil, err
	}
	return &huma.StreamResponse{Body: func(stream huma.Context) {
		_, w := humachi.Unwrap(stream)
		w.Header().Set("Content-Type", eventStreamType)
		w.Header().Set("X-Accel-Buffering", "no") // or nginx holds the events back
		serving, stop := h.whileServing(ctx)
		defer stop()
		// However the stream ends, a client that has not seen the job end connects again.
		_ = h.Jobs.Watch(serving, in.ID, eventInterval, (&eventWriter{w: w}).send)
	}}, nil
}

// eventWriter sends a job whenever it has changed.
type eventWriter struct {
	w      http.ResponseWriter
	last   []byte
	sentAt time.Time
}

func (e *eventWriter) send(job store.Job) error {
	data, err := json.Marshal(newJob(job))
	switch {
	case err != nil:
	case !bytes.Equal(data, e.last):
		_, err = fmt.Fprintf(e.w, "data: %s\n\n", data)
	case time.Since(e.sentAt) > eventKeepAlive:
		_, err = fmt.Fprint(e.w, ": no change\n\n")
	default:
		return nil
	}
	if err != nil {
		return err
	}
	e.last, e.sentAt = data, time.Now()
	return http.NewResponseController(e.w).Flush()
}
