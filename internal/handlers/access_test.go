package handlers_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/wasserstat/wasserstat/internal/handlers"
	"github.com/wasserstat/wasserstat/internal/server/servertest"
)

func TestTokens(t *testing.T) {
	const writer, reader = "secret-of-the-pipeline", "secret-of-the-dashboard"
	file := filepath.Join(t.TempDir(), "tokens")
	if err := os.WriteFile(file, []byte("# staff\r\n"+writer+"\r\n\n"+reader+"\tRead-Only # Grafana"), 0o600); err != nil {
		t.Fatal(err)
	}
	core, logs := observer.New(zap.DebugLevel)
	s, err := servertest.Try(t, zap.New(core), "--store=memory", "--token-file="+file)
	if err != nil {
		t.Fatal(err)
	}
	var spec struct {
		Paths map[string]map[string]struct{}
	}
	s.Do("GET /openapi.json", "").Expect(200).Decode(&spec)
	spec.Paths["/metrics"] = map[string]struct{}{"get": {}}
	for path, methods := range spec.Paths {
		for method := range methods {
			request := strings.ToUpper(method) + " " + path
			s.Do(request, "").Expect(401, "Bearer")
			s.Do(request, "", "Authorization: Bearer "+writer[1:]).Expect(401)
			if method != "get" {
				s.Do(request, "", "Authorization: Bearer "+reader).Expect(403, "only read")
			}
		}
	}
	s.Do("GET /v1/jobs?token="+writer, "").Expect(401)
	s.Do("GET /v1/jobs", "", "Authorization: bearer "+reader, "Host: ot.example.org").Expect(200)
	s.Do("POST /v1/datasets", twoSamples, "Authorization: Bearer "+writer).Expect(201)
	for _, open := range []string{"/", "/healthz", "/readyz"} {
		s.Do("GET "+open, "").Expect(200)
	}
	if logged := fmt.Sprint(logs.All()); strings.Contains(logged, "secret") || !strings.Contains(logged, "request_id") {
		t.Errorf("the log is %s", logged)
	}
}

func TestABadTokenFileIsNotQuoted(t *testing.T) {
	for text, phrase := range map[string]string{
		"# none":                                   "no token",
		"\nsecret":                                 "line 2: a token is 16 or more",
		"read-only secret-secret-secret":           "line 1: write the token, then",
		"secret-secret-secret readonly":            "line 1: write the token, then",
		"secret-secret-secret read-only secret":    "line 1: write the token, then",
		"secret-secret-1234\nsecret-secret-1234\n": "line 2: the token is listed twice",
	} {
		if _, err := handlers.ParseTokens(text); err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v, want %q", text, err, phrase)
		}
	}
}

func TestOtherSitesCannotUseAServerWithoutTokens(t *testing.T) {
	s := start(t, "--cors-origin=https://Dashboard.example.org/")
	for _, header := range []string{
		"Origin: https://other.example.org", "Origin: null", "Origin: http://127.0.0.1:1",
		"Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site",
		"Host: other.example.org", "Host: localhost.example.org:8080",
	} {
		s.Do("GET /v1/datasets", "", header).Expect(403)
		s.Do("POST /v1/datasets", twoSamples, header).Expect(403)
	}
	s.Do("POST /v1/datasets", twoSamples, "Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document").Expect(403)
	s.Do("GET /v1/datasets", "", "Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document").Expect(200, `"datasets":[]`)
	for _, header := range []string{"Origin: " + s.URL, "Sec-Fetch-Site: same-origin", "Host: localhost:9", "Host: [::1]:9"} {
		s.Do("POST /v1/datasets", twoSamples, header).Expect(201)
	}

	const listed = "https://dashboard.example.org"
	for _, reply := range []servertest.Reply{
		s.Do("OPTIONS /v1/jobs", "", "Origin: "+listed, "Access-Control-Request-Method: POST", "Access-Control-Request-Headers: idempotency-key"),
		s.Do("GET /v1/jobs", "", "Origin: "+listed, "Sec-Fetch-Site: cross-site"),
	} {
		if allowed := reply.Expect(200).Header.Get("Access-Control-Allow-Origin"); allowed != listed {
			t.Errorf("allows %q", allowed)
		}
	}
}
