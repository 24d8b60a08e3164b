package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
)

// runDemo shows a running server at work.
func runDemo(_ context.Context, baseURL string, _ *http.Client, out io.Writer) error {
	_, err := fmt.Fprintln(out, "Serving at", baseURL)
	return err
}
