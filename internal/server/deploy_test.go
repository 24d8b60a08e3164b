package server_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/wasserstat/wasserstat/internal/server/servertest"
)

func read(path string) string { return string(must(os.ReadFile("../../" + path))) }

var metricName = regexp.MustCompile(`\bwasserstat_\w+`)

func TestEveryMetricNamedExistsAndIsDocumented(t *testing.T) {
	s := servertest.Start(t, "--store=memory")
	s.Run("barycenter", s.Upload(twoSamples), "{}")
	served := s.Do("GET /metrics", "").Expect(200)
	for _, path := range []string{"deploy/prometheus/alerts.yml", "deploy/grafana/dashboard.json", "docs/operations.md"} {
		for _, name := range metricName.FindAllString(read(path), -1) {
			served.Expect(200, "# TYPE "+strings.TrimSuffix(name, "_bucket")+" ")
		}
	}
	for _, label := range regexp.MustCompile(`kind="\w+"`).FindAllString(read("deploy/prometheus/alerts.yml"), -1) {
		served.Expect(200, label)
	}
	manual := read("docs/operations.md")
	for _, match := range regexp.MustCompile(`# TYPE (wasserstat_\w+)`).FindAllSubmatch(served.Body, -1) {
		if !strings.Contains(manual, "`"+string(match[1])+"`") {
			t.Errorf("docs/operations.md does not list %s", match[1])
		}
	}
}

func TestEveryAlertHasInstructions(t *testing.T) {
	alerts := regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(read("deploy/prometheus/alerts.yml"), -1)
	if len(alerts) == 0 {
		t.Fatal("found no alert")
	}
	for _, alert := range alerts {
		if !strings.Contains(read("docs/operations.md"), "`"+alert[1]+"`") {
			t.Errorf("docs/operations.md does not say what to do about %s", alert[1])
		}
	}
}
