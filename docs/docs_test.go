package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/wasserstat/wasserstat/internal/server/servertest"
)

var (
	shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")
	localLink  = regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`)
	nullLine   = regexp.MustCompile(`(?m)^null$`)
)

// A refused request or a failed job stops the page's script.
const (
	prologue = `set -euo pipefail; shopt -s inherit_errexit` + "\n"
	epilogue = `curl -s 'http://127.0.0.1:8080/v1/jobs?status=failed' | jq -e '.jobs | if . == [] then true else error end'`
)

func eachPage(t *testing.T, check func(t *testing.T, path, text string)) {
	pages, err := filepath.Glob("*.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range append(pages, "../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(path), func(t *testing.T) { check(t, path, string(text)) })
	}
}

// The sh blocks of a page run as one script, in an empty folder, against a new server.
func TestExamplesRunAsTyped(t *testing.T) {
	for _, program := range []string{"bash", "curl", "jq"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("skipped: needs %s", program)
		}
	}
	eachPage(t, func(t *testing.T, _, text string) {
		var script strings.Builder
		for _, block := range shellBlock.FindAllStringSubmatch(text, -1) {
			script.WriteString(block[1])
		}
		address := strings.TrimPrefix(servertest.Start(t).URL, "http://")
		bash := exec.CommandContext(t.Context(), "bash", "-c", strings.ReplaceAll(prologue+script.String()+epilogue, "127.0.0.1:8080", address))
		bash.Dir = t.TempDir()
		if output, err := bash.CombinedOutput(); err != nil || nullLine.Match(output) {
			t.Errorf("the examples failed (%v), or asked for a field that is not there:\n%s", err, output)
		}
	})
}

func TestLinksLeadSomewhere(t *testing.T) {
	eachPage(t, func(t *testing.T, path, text string) {
		for _, link := range localLink.FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Error(err)
			}
		}
	})
}
