package handlers

import (
	"cmp"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/go-chi/cors"

	"github.com/wasserstat/wasserstat/internal/invalid"
)

// Access says who may call the API.
type Access struct {
	Tokens  Tokens   // if there are none, only this machine's own programs and pages may
	Origins []string // other origins whose pages may
}

// IsLoopback reports whether a host name can only mean this machine.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

func readsOnly(r *http.Request) bool {
	return r.Method == http.MethodGet || r.Method == http.MethodHead
}

// checkOrigin keeps other sites' pages away from a server without tokens,
// which the user's browser can reach on their behalf.
func (a Access) checkOrigin(next http.Handler) http.Handler {
	if len(a.Tokens) > 0 {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch host := (&url.URL{Host: r.Host}).Hostname(); {
		case !IsLoopback(host): // a site that has pointed its own name at this machine
			refuse(w, http.StatusForbidden, "without tokens the server answers only as localhost or a loopback address, not as %s; "+
				"use one of those, or start it with --token-file", invalid.Quote(host))
		case isCrossOrigin(r) && !slices.Contains(a.Origins, r.Header.Get("Origin")):
			refuse(w, http.StatusForbidden, "a page from another origin may not call this server; to allow one, list it in --cors-origin")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isCrossOrigin reports whether a browser sent the request for another origin's
// page. Following a link does not count: the page that held it learns nothing.
func isCrossOrigin(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		_, host, _ := strings.Cut(origin, "://")
		return !strings.EqualFold(host, r.Host)
	}
	site := cmp.Or(r.Header.Get("Sec-Fetch-Site"), "none")
	followsLink := readsOnly(r) && r.Header.Get("Sec-Fetch-Dest") == "document"
	return site != "none" && site != "same-origin" && !followsLink
}

func (a Access) allowOrigins() func(http.Handler) http.Handler {
	if len(a.Origins) == 0 { // to the library, an empty list allows all
		return func(next http.Handler) http.Handler { return next }
	}
	return cors.Handler(cors.Options{
		AllowedOrigins: a.Origins,
		AllowedMethods: knownMethods,
		AllowedHeaders: []string{"Authorization", "Content-Type", "Idempotency-Key", requestIDHeader},
		ExposedHeaders: []string{"Content-Disposition", "Location", "Retry-After", requestIDHeader},
		MaxAge:         600,
	})
}

func (a Access) checkToken(next http.Handler) http.Handler {
	if len(a.Tokens) == 0 {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		switch scope := a.Tokens.scope(strings.TrimSpace(secret)); {
		case !strings.EqualFold(scheme, "Bearer") || scope == "":
			w.Header().Set("WWW-Authenticate", `Bearer realm="wasserstat"`)
			refuse(w, http.StatusUnauthorized, "this server needs a token that it knows; send the header Authorization: Bearer TOKEN")
		case scope == ReadOnly && !readsOnly(r):
			refuse(w, http.StatusForbidden, "this token may only read; use a read-write token")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func harden(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("X-Frame-Options", "DENY")
		next.ServeHTTP(w, r)
	})
}

// inert keeps a reply that holds users' text, such as a figure, from running
// anything when a browser opens it, and from lingering in a cache.
func inert(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}
