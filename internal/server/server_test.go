package server_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/wasserstat/wasserstat/internal/server/servertest"
	"github.com/wasserstat/wasserstat/internal/store"
	"github.com/wasserstat/wasserstat/internal/store/storetest"
)

const twoSamples = `{"kind": "samples", "measures": [{"id": "a", "points": [0, 2]}, {"id": "b", "points": [4, 10]}]}`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestUnsafeOrImpossibleSettingsAreRefused(t *testing.T) {
	for flags, phrase := range map[string]string{
		"--addr=0.0.0.0:0":                  "--token-file",
		"--addr=:0":                         "--token-file",
		"--addr=8080":                       "127.0.0.1:8080",
		"--role=worker":                     "--database-url",
		"--store=memory --database-url=x":   "drop one",
		"--data=":                           "--store memory",
		"--s3-secret-key=secret":            "give all three",
		"--database-url=postgres://:secret": "must be like",
		"--tls-key=key.pem":                 "give both",
		"--cors-origin=*":                   "one origin",
		"--cors-origin=example.org":         "one origin",
		"--token-file=" + os.DevNull:        "no token",
		"--memory=lots":                     "512MiB",
		"--lease=0":                         "at least",
	} {
		_, err := servertest.Try(t, zap.NewNop(), strings.Fields(flags)...)
		if err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), ":secret") {
			t.Errorf("%s: got %v, want a refusal that says %q", flags, err, phrase)
		}
	}
}

func TestTLS(t *testing.T) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	bundle := append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))})...)
	file, roots := filepath.Join(t.TempDir(), "bundle.pem"), x509.NewCertPool()
	check(t, os.WriteFile(file, bundle, 0o600))
	roots.AppendCertsFromPEM(bundle)

	s := servertest.Start(t, "--store=memory", "--tls-cert="+file, "--tls-key="+file)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}}
	defer client.CloseIdleConnections()
	response, err := client.Post(s.URL+"/v1/datasets", "", strings.NewReader(twoSamples))
	check(t, err)
	if response.Body.Close(); response.StatusCode != 201 || response.ProtoMajor != 2 {
		t.Errorf("got %s over %s", response.Status, response.Proto)
	}
}

func TestADamagedDatasetIsNeverServed(t *testing.T) {
	dir := t.TempDir()
	s := servertest.Start(t, "--data="+dir)
	data := s.Upload(twoSamples)
	s.Stop()
	file := must(filepath.Glob(filepath.Join(dir, "blobs", "dataset-"+data+"*")))[0]
	content := must(os.ReadFile(file))
	content[len(content)-12] ^= 1
	check(t, os.WriteFile(file, content, 0o600))

	s = servertest.Start(t, "--data="+dir)
	s.Do("GET /v1/datasets/"+data+"/measures", "").Expect(500, "damaged")
	s.Do("POST /v1/jobs", servertest.JobRequest("barycenter", data, "{}")).Expect(500, "damaged")
	s.Do("GET /metrics", "").Expect(200, `wasserstat_faults_total{kind="damaged"} 2`)
	s.Do("DELETE /v1/datasets/"+data, "").Expect(204)
}

func clusterFlags(c store.Config, role string) []string {
	return []string{
		"--role=" + role, "--database-url=" + c.DatabaseURL, "--s3-endpoint=" + c.S3.Endpoint, "--s3-bucket=" + c.S3.Bucket,
		"--s3-access-key=" + c.S3.AccessKey, "--s3-secret-key=" + c.S3.SecretKey,
	}
}

func TestRolesShareTheWork(t *testing.T) {
	cluster := storetest.Cluster(t)
	first, second := servertest.Start(t, clusterFlags(cluster, "api")...), servertest.Start(t, clusterFlags(cluster, "api")...)
	request := servertest.JobRequest("barycenter", first.Upload(twoSamples), `{"levels": 2}`)
	job := second.Do("POST /v1/jobs?wait=100ms", request).Expect(202, `"status":"queued"`).Header.Get("Location")

	worker := servertest.Start(t, clusterFlags(cluster, "worker")...)
	first.Do("GET "+job+"/events", "").Expect(200, `"status":"succeeded"`)
	second.Do("GET "+job+"/result", "").Expect(200, `"quantiles":[2,6]`)
	worker.Do("GET /readyz", "").Expect(200)
	worker.Do("GET "+job, "").Expect(404, "API node")
}
