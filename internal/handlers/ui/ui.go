// Package ui is the embedded page and API reference. Both are static clients
// of the public API: ES modules and CSS, served as they are written.
package ui

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"time"

	"github.com/go-chi/chi/v5"
)

//go:embed static
var static embed.FS

// policy lets the page run its own files and call its own server, and nothing
// else. Figures are blobs, since an <img> cannot send a token. Trusted types
// make the browser refuse to parse any string as markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

var pages = map[string]string{"static/index.html": "/", "static/docs.html": "/docs"}

// Mount serves /, /docs and their assets, which need no token.
func Mount(r chi.Router) {
	err := fs.WalkDir(static, "static", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		route, isPage := pages[name]
		if !isPage {
			route = "/" + name
		}
		content, err := static.ReadFile(name)
		r.Get(route, serve(path.Base(name), content))
		return err
	})
	if err != nil {
		panic(err) // the files are part of the binary
	}
}

// serve has browsers revalidate a file, so that an upgrade never mixes old modules with new.
func serve(name string, content []byte) http.HandlerFunc {
	tag := fmt.Sprintf(`"%.12x"`, sha256.Sum256(content))
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cache-Control", "no-cache")
		w.Header().Set("ETag", tag)
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
	}
}
