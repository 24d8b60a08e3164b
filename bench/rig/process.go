//go:build unix

// Package rig runs real servers on loopback, for the fault run and the load tests.
package rig

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Rig owns a scratch folder, a range of ports and the processes that it starts.
type Rig struct {
	dir       string
	port      int
	processes []*Process
}

// Main builds the server and calls run. It exits with 1 if that fails, and then
// keeps the logs.
func Main(firstPort int, run func(context.Context, *Rig) error) {
	dir, err := os.MkdirTemp("", "wasserstat-rig-")
	if err == nil {
		err = (&Rig{dir: dir, port: firstPort}).use(run)
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "FAILED: %v\nThe logs are in %s.\n", err, dir)
		os.Exit(1)
	}
	os.RemoveAll(dir)
}

func (r *Rig) use(run func(context.Context, *Rig) error) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	defer r.StopAll()
	build := exec.CommandContext(ctx, "go", "build", "-o", r.path("server"), "github.com/wasserstat/wasserstat/cmd/server")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build the server: %w\n%s", err, output)
	}
	return run(ctx, r)
}

func (r *Rig) path(name string) string { return filepath.Join(r.dir, name) }

// StopAll kills every process.
func (r *Rig) StopAll() {
	for _, p := range slices.Backward(r.processes) {
		p.Kill()
	}
}

// Process is a server that can be killed and started again.
type Process struct {
	Name, Addr string
	argv, env  []string
	log        string
	user       *syscall.Credential
	crash      syscall.Signal
	ready      func(context.Context) error
	command    *exec.Cmd
	exited     chan struct{}
}

func (r *Rig) newProcess(name string) *Process {
	p := &Process{Addr: fmt.Sprintf("127.0.0.1:%d", r.port), crash: syscall.SIGKILL}
	p.Name = fmt.Sprintf("%s-%d", name, r.port)
	p.log = r.path(p.Name + ".log")
	r.port++
	r.processes = append(r.processes, p)
	return p
}

// Node starts a wasserstat server with a data folder of its own, and with
// settings such as WASSERSTAT_ROLE=api in its environment.
func (r *Rig) Node(ctx context.Context, name string, env ...string) (*Process, error) {
	p := r.newProcess(name)
	p.argv, p.env = []string{r.path("server"), "--addr", p.Addr, "--data", r.path(p.Name)}, env
	p.ready = answers(p.URL() + "/readyz")
	return p, p.Start(ctx)
}

// URL returns the address of an HTTP server.
func (p *Process) URL() string { return "http://" + p.Addr }

// Start starts the process, and waits until it is ready.
func (p *Process) Start(ctx context.Context) error {
	// Whatever else is listening there must not be mistaken for this process.
	probe, err := net.Listen("tcp", p.Addr)
	if err != nil {
		return fmt.Errorf("%w; choose other ports with -port", err)
	}
	probe.Close()
	log, err := os.OpenFile(p.log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	command, exited := p.prepare(p.argv...), make(chan struct{})
	command.Stdout, command.Stderr = log, log
	if err := command.Start(); err != nil {
		return err
	}
	p.command, p.exited = command, exited
	go func() { _ = command.Wait(); close(exited) }()
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for p.ready(ctx) != nil {
		select {
		case <-exited:
			return fmt.Errorf("%s ended: %v", p.Name, command.ProcessState)
		case <-ctx.Done():
			return fmt.Errorf("%s is not ready: %w", p.Name, ctx.Err())
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

func (p *Process) prepare(argv ...string) *exec.Cmd {
	command := exec.Command(argv[0], argv[1:]...)
	command.Dir, command.SysProcAttr = "/", &syscall.SysProcAttr{Credential: p.user}
	// The caller's own settings could point the process at real data.
	command.Env = append(slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "WASSERSTAT_") || strings.HasPrefix(setting, "MINIO_") || strings.HasPrefix(setting, "PG")
	}), p.env...)
	return command
}

// Signal signals the process, if it is running.
func (p *Process) Signal(signal syscall.Signal) {
	if p.command != nil {
		_ = p.command.Process.Signal(signal)
	}
}

// Kill ends the process as a crash would.
func (p *Process) Kill() {
	if p.Signal(p.crash); p.command != nil {
		<-p.exited
	}
}

// Crash kills the process, and starts it again after a while.
func (p *Process) Crash(ctx context.Context, downtime time.Duration) error {
	p.Kill()
	if err := Sleep(ctx, downtime); err != nil {
		return err
	}
	return p.Start(ctx)
}

func answers(url string) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := send(ctx, http.MethodGet, url, nil, "")
		return err
	}
}

// Sleep waits, unless ctx ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
