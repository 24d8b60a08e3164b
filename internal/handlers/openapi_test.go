package handlers_test

import (
	"bytes"
	"flag"
	"os"
	"regexp"
	"testing"

	"github.com/wasserstat/wasserstat/internal/analysis"
)

var update = flag.Bool("update", false, "rewrite api/openapi.yaml")

func TestOpenAPIFileIsCurrent(t *testing.T) {
	const path = "../../api/openapi.yaml"
	served := start(t).Do("GET /openapi.yaml", "").Expect(200).Body
	if *update {
		if err := os.WriteFile(path, served, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if committed, err := os.ReadFile(path); err != nil || !bytes.Equal(committed, served) {
		t.Error("api/openapi.yaml has drifted from the handlers; run: go test ./internal/handlers -run OpenAPIFile -update")
	}
}

func TestOpenAPITypesEveryJob(t *testing.T) {
	s := start(t)
	s.Do("GET /openapi-3.0.yaml", "").Expect(200, "openapi: 3.0")
	reply := s.Do("GET /openapi.json", "").Expect(200)
	var spec struct {
		Components struct {
			Schemas map[string]*struct {
				Discriminator struct{ Mapping map[string]string }
			}
		}
	}
	reply.Decode(&spec)
	schemas := spec.Components.Schemas
	for _, definition := range analysis.All() {
		if schemas["JobRequest"].Discriminator.Mapping[definition.Name()] == "" {
			t.Errorf("no request variant for %s", definition.Name())
		}
	}
	for _, reference := range regexp.MustCompile(`#/components/schemas/([^"]*)`).FindAllSubmatch(reply.Body, -1) {
		if schemas[string(reference[1])] == nil {
			t.Errorf("%s leads nowhere", reference[0])
		}
	}
}
