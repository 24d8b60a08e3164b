package handlers

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

const requestIDHeader = "X-Request-Id"

var (
	plainRequestID = regexp.MustCompile(`^[\w.:-]{1,64}$`)
	knownMethods   = []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodDelete, http.MethodOptions}
)

type requestIDKey struct{}

func requestID(ctx context.Context) string {
	id, _ := ctx.Value(requestIDKey{}).(string)
	return id
}

// observe gives each request an id, a line in the log and its metrics.
func (h *handlers) observe() func(http.Handler) http.Handler {
	requests := promauto.With(h.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "wasserstat_http_requests_total", Help: "Requests answered.",
	}, []string{"method", "route", "code"})
	durations := promauto.With(h.Registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "wasserstat_http_request_seconds", Help: "Time to answer, including any wait that was asked for.",
		Buckets: prometheus.ExponentialBuckets(0.0005, 3, 12),
	}, []string{"method", "route"})
	return func(next http.Handler) http.Handler {
		next = h.contain(next)
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			start, id := time.Now(), r.Header.Get(requestIDHeader)
			if !plainRequestID.MatchString(id) {
				id = uuid.NewString()
			}
			w.Header().Set(requestIDHeader, id)
			recorder := middleware.NewWrapResponseWriter(w, r.ProtoMajor)
			defer func() {
				status, elapsed := cmp.Or(recorder.Status(), http.StatusOK), time.Since(start)
				method, pattern := "other", cmp.Or(chi.RouteContext(r.Context()).RoutePattern(), "none")
				if slices.Contains(knownMethods, r.Method) {
					method = r.Method
				}
				requests.WithLabelValues(method, pattern, strconv.Itoa(status)).Inc()
				durations.WithLabelValues(method, pattern).Observe(elapsed.Seconds())
				// The query and the headers stay out of the log: either may hold a secret.
				if line := h.Log.Check(logLevel(r, status), "request"); line != nil {
					line.Write(zap.String("request_id", id), zap.String("method", method), zap.String("path", r.URL.Path),
						zap.Int("status", status), zap.Duration("elapsed", elapsed), zap.String("client", r.RemoteAddr))
				}
			}()
			next.ServeHTTP(recorder, r.WithContext(context.WithValue(r.Context(), requestIDKey{}, id)))
		})
	}
}

// logLevel keeps polls and probes from drowning the log.
func logLevel(r *http.Request, status int) zapcore.Level {
	if readsOnly(r) && status < http.StatusBadRequest {
		return zap.DebugLevel
	}
	return zap.InfoLevel
}

// contain turns a panic into a problem, or breaks off a reply that has begun.
func (h *handlers) contain(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			p := recover()
			if p == nil {
				return
			}
			if w.(middleware.WrapResponseWriter).Status() == 0 {
				h.noteFault(r.Context(), fmt.Errorf("panic: %v\n%s", p, debug.Stack()))
				writeProblem(w, internalProblem(r.Context()))
				return
			}
			h.Log.Warn("reply broken off", zap.String("request_id", requestID(r.Context())), zap.Any("cause", p))
			panic(http.ErrAbortHandler)
		}()
		next.ServeHTTP(w, r)
	})
}

func health(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintln(w, `{"status":"ok"}`)
}

// ready fails without the database, but not without the blob store, when a
// node can still answer for jobs and serve most results.
func (h *handlers) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	switch {
	case h.serving.Err() != nil:
		refuse(w, http.StatusServiceUnavailable, "the server is stopping")
	case h.Store.Ping(ctx) != nil:
		refuse(w, http.StatusServiceUnavailable, "the database is not answering")
	default:
		health(w, r)
	}
}
