// Server is wasserstat: an HTTP service for statistics on collections of
// distributions under the Wasserstein metric.
package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/server"
)

const description = `Serves statistics on collections of distributions under the Wasserstein metric.

With no flags it listens on 127.0.0.1:8080 and keeps its data in ./wasserstat-data. Open that address for the page, or /docs for the API.`

type command struct {
	Demo bool `help:"Run example analyses on generated data, print their results, and keep serving."`
	server.Options
	Healthcheck bool             `env:"-" help:"Exit with 0 if the server at --addr is ready, as a container's health check."`
	Version     kong.VersionFlag `env:"-" help:"Print the version."`
}

func main() {
	var c command
	parser := kong.Parse(&c, kong.Name("wasserstat"), kong.Description(description),
		kong.DefaultEnvars("WASSERSTAT"), kong.Vars{"version": versionLine()})
	if c.Healthcheck {
		parser.FatalIfErrorf(c.probe())
		return
	}
	parser.FatalIfErrorf(c.serve())
}

func (c *command) serve() error {
	if c.Demo && (c.Role != "all" || c.TokenFile != "" || c.TLSCert != "") {
		return errors.New("--demo calls its own server as a local client would; run it without --role, --token-file and --tls-cert")
	}
	if err := c.tuneRuntime(); err != nil {
		return err
	}
	log := c.logger()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	var demoErr error
	err := server.Run(ctx, c.Options, log, func(url string) {
		if !c.Demo {
			return
		}
		if err := runDemo(ctx, url, http.DefaultClient, os.Stdout); err != nil && ctx.Err() == nil {
			demoErr = fmt.Errorf("demo: %w", err)
			stop()
		}
	})
	return errors.Join(err, demoErr)
}

func (c *command) tuneRuntime() error {
	// Solvers have fixed their width by now. The spare threads let a request run
	// at once, instead of when the scheduler next preempts a solver.
	runtime.GOMAXPROCS(parallel.Width() + 2)
	memory, err := c.MemoryLimit()
	if err == nil && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memory / 10 * 9)
	}
	return err
}

func (c *command) logger() *zap.Logger {
	config := zap.NewProductionEncoderConfig()
	config.EncodeTime = zapcore.ISO8601TimeEncoder
	encoder := zapcore.NewJSONEncoder(config)
	if c.LogFormat == "text" {
		encoder = zapcore.NewConsoleEncoder(config)
	}
	level := c.LogLevel
	if c.Demo && level == zap.InfoLevel {
		level = zap.WarnLevel // or the demo's own requests bury what it prints
	}
	return zap.New(zapcore.NewCore(encoder, zapcore.Lock(os.Stderr), level))
}

// probe asks the server that has the same settings whether it is ready.
func (c *command) probe() error {
	// The certificate is for the server's public name, and nothing secret is sent.
	transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	response, err := (&http.Client{Transport: transport, Timeout: 4 * time.Second}).Get(c.URL(c.Addr) + "/readyz")
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server is not ready: %s", response.Status)
	}
	return nil
}

// version is set by a release build; otherwise the Go toolchain's stamp is used.
var version string

func versionLine() string {
	name := version
	if build, ok := debug.ReadBuildInfo(); ok && name == "" {
		name = build.Main.Version
	}
	return fmt.Sprintf("wasserstat %s (%s, %s/%s)", name, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
