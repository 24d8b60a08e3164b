package main

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/wasserstat/wasserstat/internal/demo"
)

// runDemo shows a running server at work.
func runDemo(ctx context.Context, baseURL string, client *http.Client, out io.Writer) error {
	if _, err := fmt.Fprintf(out, "Serving at %s. Running example analyses on generated data.\n\n", baseURL); err != nil {
		return err
	}
	return demo.Run(ctx, baseURL, client, out)
}
