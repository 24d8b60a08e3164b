package handlers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-chi/chi/v5"
	"github.com/google/uuid"
	"go.uber.org/zap"

	"github.com/wasserstat/wasserstat/internal/analysis"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/store"
)

const (
	problemType = "application/problem+json"
	// statusClientGone is never seen by the client, only in logs and metrics.
	statusClientGone = 499
)

func newProblem(status int, format string, args ...any) *huma.ErrorModel {
	return &huma.ErrorModel{Status: status, Title: http.StatusText(status), Detail: fmt.Sprintf(format, args...)}
}

func retryLater(status int, detail string) error {
	return huma.ErrorWithHeaders(newProblem(status, "%s", detail), http.Header{"Retry-After": {"5"}})
}

// refuse answers with a problem, outside an operation.
func refuse(w http.ResponseWriter, status int, format string, args ...any) {
	writeProblem(w, newProblem(status, format, args...))
}

func writeProblem(w http.ResponseWriter, problem *huma.ErrorModel) {
	w.Header().Set("Content-Type", problemType)
	w.WriteHeader(problem.Status)
	_ = json.NewEncoder(w).Encode(problem) // the client has gone
}

// problem turns an error into a reply. The details of a fault go to the log only.
func (h *handlers) problem(ctx context.Context, err error) error {
	if _, ready := errors.AsType[huma.StatusError](err); ready {
		return err
	}
	if refusal, ok := errors.AsType[*invalid.Error](err); ok {
		status := http.StatusUnprocessableEntity
		if refusal.TooLarge {
			status = http.StatusRequestEntityTooLarge
		}
		problem := newProblem(status, "%s", refusal)
		if refusal.Field != "" {
			problem.Add(&huma.ErrorDetail{Location: refusal.Field, Message: refusal.Message})
		}
		return problem
	}
	kind, _ := errors.AsType[store.Error](err)
	switch {
	case kind == store.ErrQueueFull:
		return retryLater(http.StatusTooManyRequests, kind.Error())
	case ctx.Err() != nil:
		return newProblem(statusClientGone, "the request was abandoned")
	}
	h.noteFault(ctx, err)
	switch kind {
	case store.ErrUnavailable:
		return retryLater(http.StatusServiceUnavailable, kind.Error())
	case store.ErrFull:
		return newProblem(http.StatusInsufficientStorage, "%s", kind)
	case store.ErrDamaged:
		return newProblem(http.StatusInternalServerError, "%s", kind)
	}
	return internalProblem(ctx)
}

func (h *handlers) noteFault(ctx context.Context, err error) {
	h.Jobs.NoteFault(err)
	h.Log.Error("request failed", zap.String("request_id", requestID(ctx)), zap.Error(err))
}

func internalProblem(ctx context.Context) *huma.ErrorModel {
	return newProblem(http.StatusInternalServerError,
		"the request failed through a fault in the server; its log has the details, under request id %s", requestID(ctx))
}

// resource is a thing that a path names by id.
type resource struct{ kind, id string }

// find runs an action on the resource, and words the errors that concern it.
func find[T any](ctx context.Context, r resource, action func(context.Context, string) (T, error)) (found T, err error) {
	if err = store.ErrNotFound; uuid.Validate(r.id) == nil {
		found, err = action(ctx, r.id)
	}
	switch {
	case errors.Is(err, store.ErrNotFound), errors.Is(err, analysis.ErrNotFound):
		err = newProblem(http.StatusNotFound, "there is no %s %s; GET /v1/%[1]ss lists them", r.kind, invalid.Quote(r.id))
	case errors.Is(err, store.ErrInUse):
		err = newProblem(http.StatusConflict, "%s %s is in use by a job that has not ended; wait for that job, or cancel it", r.kind, r.id)
	}
	return found, err
}

// remove deletes a resource.
func remove(ctx context.Context, r resource, action func(context.Context, string) error) (*struct{}, error) {
	return find(ctx, r, func(ctx context.Context, id string) (*struct{}, error) { return nil, action(ctx, id) })
}

// explainValidation moves the findings of huma's own checks into the detail.
func explainValidation(ctx huma.Context, _ string, body any) (any, error) {
	problem, ok := body.(*huma.ErrorModel)
	if !ok || problem.Detail != "validation failed" {
		return body, nil
	}
	var findings, known []string
	for _, parameter := range ctx.Operation().Parameters {
		if parameter.In == "query" {
			known = append(known, parameter.Name)
		}
	}
	for _, e := range problem.Errors {
		_, e.Location, _ = strings.Cut(e.Location, ".") // "query.kind" is just "kind" elsewhere
		if e.Value = nil; e.Message == "unknown query parameter" && len(known) > 0 {
			e.Message += "; this route takes " + strings.Join(known, ", ")
		}
		findings = append(findings, e.Location+": "+e.Message)
	}
	slices.Sort(findings)
	problem.Detail = strings.Join(findings, ". ")
	return problem, nil
}

// checkQuery refuses a query that the router would silently read in part.
func checkQuery(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := url.ParseQuery(r.URL.RawQuery); err != nil {
			refuse(w, http.StatusBadRequest, "the query is malformed (%v); write a percent sign as %%25 and a semicolon as %%3B", err)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func noRoute(w http.ResponseWriter, r *http.Request) {
	refuse(w, http.StatusNotFound, "there is no route %s; /openapi.yaml lists those of an API node", invalid.Quote(r.URL.Path))
}

func wrongMethod(routes chi.Routes) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		allowed := strings.Join(slices.DeleteFunc([]string{http.MethodGet, http.MethodPost, http.MethodDelete}, func(method string) bool {
			return !routes.Match(chi.NewRouteContext(), method, r.URL.Path)
		}), ", ")
		w.Header().Set("Allow", allowed)
		refuse(w, http.StatusMethodNotAllowed, "this route does not take %s; use %s", invalid.Quote(r.Method), allowed)
	}
}
