// Package ui is the embedded page.
package ui

import (
	"net/http"

	"github.com/go-chi/chi/v5"
)

// Mount serves /, /docs and their assets, which need no token.
func Mount(r chi.Router) {
	reference := http.RedirectHandler("/openapi.yaml", http.StatusFound)
	r.Method(http.MethodGet, "/", reference)
	r.Method(http.MethodGet, "/docs", reference)
}
