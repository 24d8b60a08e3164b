//go:build unix

package rig

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/user"
	"slices"
	"strconv"
	"syscall"

	"github.com/jackc/pgx/v5"
)

// Cluster is a PostgreSQL server and an S3 server for nodes to share.
type Cluster struct {
	Postgres, S3 *Process
	rig          *Rig
	env          []string
}

// Cluster starts both. It needs initdb, postgres and minio on the PATH.
func (r *Rig) Cluster(ctx context.Context) (*Cluster, error) {
	secret := rand.Text()
	c := &Cluster{Postgres: r.newProcess("postgres"), S3: r.newProcess("s3"), rig: r}
	database := fmt.Sprintf("postgres://rig:%s@%s/postgres", secret, c.Postgres.Addr)
	c.env = []string{
		"WASSERSTAT_DATABASE_URL=" + database, "WASSERSTAT_S3_ENDPOINT=" + c.S3.URL(),
		"WASSERSTAT_S3_ACCESS_KEY=rig", "WASSERSTAT_S3_SECRET_KEY=" + secret,
	}
	if err := r.startPostgres(ctx, c.Postgres, database, secret); err != nil {
		return nil, err
	}
	c.S3.argv = []string{"minio", "server", "--quiet", "--address", c.S3.Addr, "--certs-dir", r.path("certs"), r.path(c.S3.Name)}
	c.S3.env = []string{
		"MINIO_ROOT_USER=rig", "MINIO_ROOT_PASSWORD=" + secret,
		"MINIO_UPDATE=off", "MINIO_CALLHOME_ENABLE=off", "MINIO_BROWSER=off",
	}
	c.S3.ready = answers(c.S3.URL() + "/minio/health/cluster")
	return c, c.S3.Start(ctx)
}

// Node starts a node of the cluster.
func (c *Cluster) Node(ctx context.Context, role string, env ...string) (*Process, error) {
	return c.rig.Node(ctx, role, slices.Concat(c.env, env, []string{"WASSERSTAT_ROLE=" + role})...)
}

func (r *Rig) startPostgres(ctx context.Context, p *Process, url, password string) error {
	data, passwordFile := r.path(p.Name), r.path(p.Name+".password")
	err := errors.Join(os.Mkdir(data, 0o700), os.WriteFile(passwordFile, []byte(password), 0o600))
	if err == nil && os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		err = errors.Join(os.Chmod(r.dir, 0o711), p.runAsNobody(data, passwordFile))
	}
	if err != nil {
		return err
	}
	initdb := p.prepare("initdb", "-D", data, "-U", "rig", "-A", "scram-sha-256", "--pwfile", passwordFile, "-E", "UTF8", "--no-sync")
	if output, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	host, port, _ := net.SplitHostPort(p.Addr)
	p.argv = []string{"postgres", "-D", data, "-h", host, "-p", port, "-k", ""}
	p.crash = syscall.SIGQUIT // ends all its processes without a checkpoint
	p.ready = func(ctx context.Context) error {
		conn, err := pgx.Connect(ctx, url)
		if err != nil {
			return err
		}
		return conn.Close(ctx)
	}
	return p.Start(ctx)
}

// runAsNobody hands the process and its files to an unprivileged user.
func (p *Process) runAsNobody(paths ...string) error {
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return err
	}
	uid, _ := strconv.Atoi(nobody.Uid) // both are decimal on Unix
	gid, _ := strconv.Atoi(nobody.Gid)
	p.user = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	for _, path := range paths {
		err = errors.Join(err, os.Chown(path, uid, gid))
	}
	return err
}
