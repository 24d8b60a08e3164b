package server

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"go.uber.org/zap/zapcore"

	"github.com/wasserstat/wasserstat/internal/handlers"
	"github.com/wasserstat/wasserstat/internal/store"
	"github.com/wasserstat/wasserstat/internal/store/blob"
)

// Options are a server's settings, tagged as its command-line flags.
type Options struct {
	Addr string `default:"127.0.0.1:8080" help:"Address to listen on. Any but a loopback address needs --token-file."`
	Role string `default:"all" enum:"all,api,worker" help:"What this node does: all, api or worker. The last two need --database-url."`

	Data        string        `group:"Storage" default:"wasserstat-data" placeholder:"DIR" help:"Folder for what is not in PostgreSQL or S3. Default: ${default}."`
	Store       string        `group:"Storage" default:"disk" enum:"disk,memory" help:"disk, or memory to keep nothing after exit."`
	DatabaseURL string        `group:"Storage" placeholder:"URL" help:"PostgreSQL database for records and the queue, which nodes can share."`
	S3Endpoint  string        `group:"Storage" name:"s3-endpoint" env:"WASSERSTAT_S3_ENDPOINT" placeholder:"URL" help:"S3 store for datasets and large results, such as https://s3.example.org:9000."`
	S3Bucket    string        `group:"Storage" name:"s3-bucket" env:"WASSERSTAT_S3_BUCKET" default:"wasserstat" help:"Bucket to use; it is made if it is missing."`
	S3Region    string        `group:"Storage" name:"s3-region" env:"WASSERSTAT_S3_REGION" default:"us-east-1" help:"Region of the bucket."`
	S3AccessKey string        `group:"Storage" name:"s3-access-key" env:"WASSERSTAT_S3_ACCESS_KEY" placeholder:"KEY" help:"Access key."`
	S3SecretKey string        `group:"Storage" name:"s3-secret-key" env:"WASSERSTAT_S3_SECRET_KEY" placeholder:"KEY" help:"Secret key. Prefer the variable, which other users cannot see."`
	Retention   time.Duration `group:"Storage" help:"Delete jobs, and datasets that no job was run on, at this age, such as 720h. Default: never."`

	Workers   int           `group:"Jobs" placeholder:"N" help:"Long jobs to run at once, and as many short ones. Default: the number of cores."`
	Memory    Bytes         `group:"Jobs" placeholder:"SIZE" help:"Memory for the whole process, such as 8GiB. Default: the container's limit, or the machine's memory."`
	JobMemory Bytes         `group:"Jobs" placeholder:"SIZE" help:"Memory for running jobs; on an API node, give the workers' value. Default: half of --memory."`
	Cache     Bytes         `group:"Jobs" placeholder:"SIZE" help:"Memory for cached datasets. Default: a quarter of --memory."`
	MaxQueued int           `group:"Jobs" default:"10000" help:"Jobs that may wait; more get 429."`
	TimeLimit time.Duration `group:"Jobs" help:"Time limit of a job that sets none. Default: none."`
	Lease     time.Duration `group:"Jobs" default:"15s" help:"How long a silent worker keeps its jobs."`
	Drain     time.Duration `group:"Jobs" default:"20s" help:"How long running jobs get to finish at shutdown, before they are queued again."`

	MaxBody       Bytes         `group:"Uploads" default:"4GiB" help:"Largest request body."`
	MaxDecoded    Bytes         `group:"Uploads" placeholder:"SIZE" help:"Largest upload once decompressed, or as 64-bit numbers. Default: 4GiB, or a quarter of --memory if that is less."`
	MaxFiles      int           `group:"Uploads" default:"100000" help:"Most files in an upload."`
	MaxMeasures   int           `group:"Uploads" default:"1000000" help:"Most measures in a dataset."`
	MaxPixels     int           `group:"Uploads" default:"33554432" help:"Most pixels in an image."`
	ClientTimeout time.Duration `group:"Uploads" default:"30s" help:"How long a client may stall while it sends or receives."`

	TokenFile  string   `group:"Access" placeholder:"FILE" help:"Bearer tokens, one a line, each followed by read-only or read-write (the default)."`
	CORSOrigin []string `group:"Access" name:"cors-origin" placeholder:"URL" help:"Other origins whose pages may call the API."`
	TLSCert    string   `group:"Access" name:"tls-cert" placeholder:"FILE" help:"Serve HTTPS with this PEM certificate chain."`
	TLSKey     string   `group:"Access" name:"tls-key" placeholder:"FILE" help:"The certificate's PEM key."`

	LogLevel  zapcore.Level `group:"Logs" default:"info" help:"debug (which adds reads), info, warn or error."`
	LogFormat string        `group:"Logs" default:"json" enum:"json,text" help:"json or text."`
}

// The roles of a node that does not do everything.
const (
	roleAPI    = "api"
	roleWorker = "worker"
)

// Bytes is a size, written like 512MiB or 2GB.
type Bytes int64

// UnmarshalText parses a size.
func (b *Bytes) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(cmp.Or(string(text), "0"))
	if err != nil || size > math.MaxInt64/8 {
		return fmt.Errorf("%q is not a size such as 512MiB or 2GB", text)
	}
	*b = Bytes(size)
	return nil
}

// check refuses settings that cannot work together, or that would be unsafe.
func (o *Options) check() error {
	host, _, err := net.SplitHostPort(o.Addr)
	switch {
	case err != nil:
		return fmt.Errorf("--addr must be like 127.0.0.1:8080: %w", err)
	case o.TokenFile == "" && !handlers.IsLoopback(host):
		return fmt.Errorf("--addr %s would let anyone on the network read and delete all data; either listen on 127.0.0.1, "+
			"or make a token (openssl rand -hex 24 > tokens) and start with --token-file tokens", o.Addr)
	case (o.Role == roleAPI || o.Role == roleWorker) && o.DatabaseURL == "":
		return fmt.Errorf("--role %s needs other nodes to share its queue; give --database-url, or use --role all", o.Role)
	case o.Store == "memory" && (o.DatabaseURL != "" || o.S3Endpoint != ""):
		return errors.New("--store memory keeps nothing, so it cannot go with --database-url or --s3-endpoint; drop one of them")
	case o.Store == "disk" && o.Data == "":
		return errors.New("--data is empty; name a folder, or use --store memory to keep nothing")
	case (o.S3Endpoint == "") != (o.S3AccessKey == "") || (o.S3Endpoint == "") != (o.S3SecretKey == ""):
		return errors.New("--s3-endpoint, --s3-access-key and --s3-secret-key go together; give all three")
	case (o.TLSCert == "") != (o.TLSKey == ""):
		return errors.New("--tls-cert and --tls-key go together; give both")
	case o.Workers < 0 || o.Workers > 1024:
		return errors.New("--workers must be from 1 to 1024")
	case min(o.MaxQueued, o.MaxFiles, o.MaxMeasures, o.MaxPixels) < 1 || o.MaxBody < 1:
		return errors.New("each --max-* limit must be at least 1")
	case min(o.Lease, o.ClientTimeout) < 100*time.Millisecond:
		return errors.New("--lease and --client-timeout must be at least 100ms")
	case min(o.Retention, o.TimeLimit, o.Drain) < 0:
		return errors.New("--retention, --time-limit and --drain cannot be negative")
	}
	return nil
}

// MemoryLimit returns the bytes that the process may use.
func (o *Options) MemoryLimit() (int64, error) {
	if o.Memory > 0 {
		return int64(o.Memory), nil
	}
	limit, err := memlimit.FromSystem()
	if err != nil {
		return 0, fmt.Errorf("find the machine's memory (or give --memory): %w", err)
	}
	if container, err := memlimit.FromCgroup(); err == nil {
		limit = min(limit, container)
	}
	return int64(limit), nil
}

func (o *Options) storeConfig() store.Config {
	if o.Store == "memory" {
		return store.Config{}
	}
	return store.Config{Dir: o.Data, DatabaseURL: o.DatabaseURL, S3: blob.S3Config{
		Endpoint: o.S3Endpoint, Bucket: o.S3Bucket, Region: o.S3Region, AccessKey: o.S3AccessKey, SecretKey: o.S3SecretKey,
	}}
}

func (o *Options) access() (access handlers.Access, err error) {
	for _, origin := range o.CORSOrigin {
		u, err := url.Parse(strings.ToLower(strings.TrimSuffix(strings.TrimSpace(origin), "/")))
		if err != nil || u.Host == "" || u.String() != u.Scheme+"://"+u.Host || strings.Contains(origin, "*") {
			return access, fmt.Errorf("--cors-origin %q must name one origin, such as https://dashboard.example.org", origin)
		}
		access.Origins = append(access.Origins, u.String())
	}
	if o.TokenFile == "" {
		return access, nil
	}
	text, err := os.ReadFile(o.TokenFile)
	if err == nil {
		access.Tokens, err = handlers.ParseTokens(string(text))
	}
	if err != nil {
		return access, fmt.Errorf("--token-file %s: %w", o.TokenFile, err)
	}
	return access, nil
}
