// Package servertest runs a whole server inside a test.
package servertest

import (
	"context"
	"net/http"
	"sync"
	"testing"

	"github.com/alecthomas/kong"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest"

	"github.com/wasserstat/wasserstat/internal/server"
)

// Server is a running server.
type Server struct {
	URL string
	// Stop drains the server. It is also called when the test ends.
	Stop func()

	t testing.TB
}

// Start starts a server on a free loopback port, with a data folder of its own.
// Flags are as on the command line, and override those.
func Start(t testing.TB, flags ...string) *Server {
	t.Helper()
	s, err := Try(t, zaptest.NewLogger(t, zaptest.Level(zap.WarnLevel)), flags...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// Try is Start for a test that expects a refusal, or that reads the log.
func Try(t testing.TB, log *zap.Logger, flags ...string) (*Server, error) {
	t.Helper()
	var options server.Options
	defaults := []string{"--addr=127.0.0.1:0", "--data=" + t.TempDir(), "--drain=0"}
	if _, err := kong.Must(&options).Parse(append(defaults, flags...)); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	t.Cleanup(cancel)
	ready, stopped := make(chan string, 1), make(chan error, 1)
	go func() { stopped <- server.Run(ctx, options, log, func(url string) { ready <- url }) }()
	select {
	case err := <-stopped:
		return nil, err
	case url := <-ready:
		stop := sync.OnceFunc(func() {
			http.DefaultClient.CloseIdleConnections()
			cancel()
			if err := <-stopped; err != nil {
				t.Errorf("stop the server: %v", err)
			}
		})
		t.Cleanup(stop)
		return &Server{url, stop, t}, nil
	}
}
