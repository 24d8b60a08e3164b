package handlers_test

import (
	"bytes"
	"flag"
	"io"
	"net/http"
	"os"
	"testing"

	"github.com/wasserstat/wasserstat/internal/server/servertest"
)

var update = flag.Bool("update", false, "rewrite api/openapi.yaml")

func TestOpenAPIFileIsCurrent(t *testing.T) {
	const path = "../../api/openapi.yaml"
	response, err := http.Get(servertest.Start(t, "--store=memory").URL + "/openapi.yaml")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	served, err := io.ReadAll(response.Body)
	if err == nil && *update {
		err = os.WriteFile(path, served, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	if committed, err := os.ReadFile(path); err != nil || !bytes.Equal(committed, served) {
		t.Error("api/openapi.yaml has drifted from the handlers; run: go test ./internal/handlers -run OpenAPIFile -update")
	}
}
