package ui_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"

	"github.com/wasserstat/wasserstat/internal/handlers/ui"
)

func TestFilesAreServedUnderAStrictPolicy(t *testing.T) {
	router := chi.NewRouter()
	ui.Mount(router)
	get := func(path, tag string) *httptest.ResponseRecorder {
		request, response := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
		request.Header.Set("If-None-Match", tag)
		router.ServeHTTP(response, request)
		return response
	}
	for path, mediaType := range map[string]string{
		"/": "text/html", "/docs": "text/html", "/static/js/app.js": "text/javascript", "/static/css/base.css": "text/css",
	} {
		header := get(path, "").Header()
		if got := header.Get("Content-Type"); !strings.HasPrefix(got, mediaType) {
			t.Errorf("%s is %q, want %s", path, got, mediaType)
		}
		policy := header.Get("Content-Security-Policy")
		if !strings.HasPrefix(policy, "default-src 'none';") || strings.Contains(policy, "unsafe") || strings.Contains(policy, "*") {
			t.Errorf("%s has the policy %q", path, policy)
		}
		if got := get(path, header.Get("ETag")).Code; got != http.StatusNotModified {
			t.Errorf("%s with its ETag: status %d", path, got)
		}
	}
}
