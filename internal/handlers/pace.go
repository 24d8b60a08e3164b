package handlers

import (
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/wasserstat/wasserstat/internal/invalid"
)

// Pace is how long a client may keep a transfer waiting. Moving bytes earns the
// time back at minRate, so a transfer may last any time, but not stall or trickle.
type Pace time.Duration

const (
	minRate    = 8 << 10 // bytes a second
	writeChunk = 128 << 10
)

// allowance is the waiting that one direction of a request has left.
type allowance struct {
	pace        Pace
	left        time.Duration
	setDeadline func(time.Time) error
}

// spend runs a transfer within the allowance. The deadline is lifted
// afterwards, since the server's own time does not count.
func (a *allowance) spend(transfer func([]byte) (int, error), p []byte) (int, error) {
	start := time.Now()
	_ = a.setDeadline(start.Add(a.left)) // fails only if the transfer will
	n, err := transfer(p)
	if err == nil {
		_ = a.setDeadline(time.Time{})
	}
	a.left = min(time.Duration(a.pace), a.left-time.Since(start)+time.Duration(n)*(time.Second/minRate))
	return n, err
}

func (p Pace) enforce(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		control := http.NewResponseController(w)
		body := &pacedBody{r.Body, allowance{p, time.Duration(p), control.SetReadDeadline}, r.ContentLength == 0}
		r.Body = body
		next.ServeHTTP(&pacedWriter{w, allowance{p, time.Duration(p), control.SetWriteDeadline}, body}, r)
		// The server has yet to send the last bytes, and to skip an unread body.
		_ = control.SetWriteDeadline(time.Now().Add(2 * time.Duration(p)))
		body.limitSkipping()
	})
}

type pacedBody struct {
	io.ReadCloser
	allowance
	ended bool
}

func (b *pacedBody) Read(p []byte) (int, error) {
	if b.ended { // the server is now watching the connection, and a deadline would end the request
		return b.ReadCloser.Read(p)
	}
	n, err := b.spend(b.ReadCloser.Read, p)
	b.ended = errors.Is(err, io.EOF)
	return n, err
}

// limitSkipping bounds the server's own reading of a body that was left unread.
func (b *pacedBody) limitSkipping() {
	if !b.ended {
		_ = b.setDeadline(time.Now().Add(b.left))
	}
}

type pacedWriter struct {
	http.ResponseWriter
	allowance
	body *pacedBody
}

func (w *pacedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *pacedWriter) Write(p []byte) (written int, err error) {
	w.body.limitSkipping()
	for chunk := range slices.Chunk(p, writeChunk) {
		n, err := w.spend(w.ResponseWriter.Write, chunk)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

func (w *pacedWriter) FlushError() error {
	_, err := w.spend(func([]byte) (int, error) { return 0, http.NewResponseController(w.ResponseWriter).Flush() }, nil)
	return err
}

// bodyProblem words an error from reading a request's body.
func bodyProblem(err error) error {
	if _, refused := errors.AsType[*invalid.Error](err); refused {
		return err
	}
	if past, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return invalid.TooLarge("the body is larger than the limit of %s; send less at once", humanize.IBytes(uint64(past.Limit)))
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return newProblem(http.StatusRequestTimeout, "the body stalled, or came at less than %s a second; send it again", humanize.IBytes(minRate))
	}
	return newProblem(http.StatusBadRequest, "the body is cut short or malformed (%v); send it again", err)
}
