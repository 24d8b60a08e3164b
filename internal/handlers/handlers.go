// Package handlers is the HTTP API: routes, errors, access and events.
package handlers

import (
	"context"
	"net/http"
	"runtime"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"
	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"

	"github.com/wasserstat/wasserstat/internal/handlers/ui"
	"github.com/wasserstat/wasserstat/internal/jobs"
	"github.com/wasserstat/wasserstat/internal/store"
)

// Config is what the API serves, to whom, and within which limits.
type Config struct {
	Jobs     *jobs.Service
	Store    *store.Store
	Log      *zap.Logger
	Registry *prometheus.Registry
	Access   Access
	Uploads  UploadLimits
	Pace     Pace
	// ProbesOnly leaves out all but health, readiness and metrics.
	ProbesOnly bool
}

type handlers struct {
	Config
	api     huma.API
	serving context.Context
	// Memory that requests use beside the jobs is bounded too.
	uploading *semaphore.Weighted // bytes
	rendering *semaphore.Weighted // results being decoded or drawn
}

// New returns the API. When serving ends, it stops being ready and answers the
// requests that are waiting for jobs.
func New(serving context.Context, config Config) http.Handler {
	h := &handlers{
		Config:    config,
		serving:   serving,
		uploading: semaphore.NewWeighted(config.Uploads.Memory),
		rendering: semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0))),
	}
	router := chi.NewRouter()
	router.Use(h.observe(), config.Pace.enforce, harden, config.Access.checkOrigin, config.Access.allowOrigins(), middleware.GetHead)
	router.NotFound(noRoute)
	router.MethodNotAllowed(wrongMethod(router))
	router.Get("/healthz", health)
	router.Get("/readyz", h.ready)

	guarded := router.With(config.Access.checkToken, inert, checkQuery)
	guarded.Method(http.MethodGet, "/metrics", promhttp.HandlerFor(config.Registry, promhttp.HandlerOpts{}))
	if config.ProbesOnly {
		return router
	}
	h.api = humachi.New(guarded, apiConfig())
	h.datasetRoutes()
	h.jobRoutes()
	h.resultRoutes()
	h.figureRoutes()
	serveSpec(router, h.api.OpenAPI())
	ui.Mount(router)
	return router
}

// route registers an operation, turns its errors into problems, and returns
// its entry in the OpenAPI document.
func route[I, O any](h *handlers, op huma.Operation, handle func(context.Context, *I) (*O, error)) *huma.Operation {
	huma.Register(h.api, op, func(ctx context.Context, in *I) (*O, error) {
		out, err := handle(ctx, in)
		if err != nil {
			return nil, h.problem(ctx, err)
		}
		return out, nil
	})
	item := h.api.OpenAPI().Paths[op.Path]
	documented := map[string]*huma.Operation{
		http.MethodGet: item.Get, http.MethodPost: item.Post, http.MethodDelete: item.Delete,
	}[op.Method]
	documented.Responses["default"] = &huma.Response{
		Description: "A problem, whose detail names the cause, the place and the way out.",
		Content:     map[string]*huma.MediaType{problemType: {Schema: schemaOf[huma.ErrorModel](h)}},
	}
	return documented
}

// reply is a JSON response.
type reply[T any] struct{ Body T }

// rawRequest gives an operation its request, so that it can read the body itself.
type rawRequest struct{ request *http.Request }

func (r *rawRequest) Resolve(ctx huma.Context) []error {
	r.request, _ = humachi.Unwrap(ctx)
	return nil
}

// whileServing returns a context that also ends when the server begins to stop.
func (h *handlers) whileServing(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	forget := context.AfterFunc(h.serving, cancel)
	return ctx, func() { forget(); cancel() }
}
