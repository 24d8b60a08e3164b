package demo

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/wasserstat/wasserstat/internal/server/servertest"
)

func run(t *testing.T, server *servertest.Server) string {
	t.Helper()
	var out strings.Builder
	if err := Run(t.Context(), server.URL, http.DefaultClient, &out); err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(out.String(), server.URL, "")
}

// printed returns the numbers that the groups of a pattern find in the output.
func printed(t *testing.T, output, pattern string) (numbers []float64) {
	t.Helper()
	match := regexp.MustCompile(strings.ReplaceAll(pattern, "#", `(\d+(?:\.\d+)?)`)).FindStringSubmatch(output)
	if match == nil {
		t.Fatalf("nothing matches %s in:\n%s", pattern, output)
	}
	for _, text := range match[1:] {
		x, _ := strconv.ParseFloat(text, 64) // the pattern admits only numbers
		numbers = append(numbers, x)
	}
	return numbers
}

func TestDemo(t *testing.T) {
	folder := "--data=" + t.TempDir()
	server := servertest.Start(t, folder)
	output := run(t, server)

	t.Run("shows what the survey shows", func(t *testing.T) {
		for _, finding := range []struct {
			pattern string
			holds   func(x []float64) bool
		}{
			{`W2 is # \(in closed form, #\)`, func(x []float64) bool { return x[0] == x[1] }},
			{`deviation is #, and the mixture's is #`, func(x []float64) bool { return x[0] == (narrow.Sigma+broad.Sigma)/2 && x[1] > 2 }},
			{`one shape of # pixels, .* over #`, func(x []float64) bool { return x[0] < 0.7*x[1] }},
			{`(?s)Rough: .*? # peaks.*Blurred: .*? # peaks`, func(x []float64) bool { return x[0] > 2 && x[1] <= 2 }},
			{`from the data: at epsilon #`, func(x []float64) bool { return x[0] > 0.01 && x[0] < 3 }},
			{`(?s)FSC is #.*FSC is #`, func(x []float64) bool { return x[0] < 0.8*x[1] }},
			// Gaussians lie in a plane of the Wasserstein space, but not of the space of densities.
			{`(?s)Euclidean: .*? #% and #%.*? #% and #%`, func(x []float64) bool { return x[0]+x[1] < 80 && x[2]+x[3] > 99.8 }},
			{`first names.*\n.*? #% and #%`, func(x []float64) bool { return x[0] > x[1] && x[0]+x[1] > 90 }},
			{`digit 2\n.*? #% and #%`, func(x []float64) bool { return x[0] > x[1] && x[0]+x[1] > 70 }},
		} {
			if numbers := printed(t, output, finding.pattern); !finding.holds(numbers) {
				t.Errorf("%s gave %v", finding.pattern, numbers)
			}
		}
	})

	t.Run("adds nothing when run again", func(t *testing.T) {
		server.Stop()
		restarted := servertest.Start(t, folder)
		if again := run(t, restarted); again != output {
			t.Errorf("the second run printed:\n%s\nand the first:\n%s", again, output)
		}
		list, err := get[struct{ Datasets []dataset }](t.Context(), client{restarted.URL, http.DefaultClient}, "/v1/datasets")
		if err != nil || len(list.Datasets) != len(experiments) {
			t.Errorf("%d datasets for %d experiments (%v)", len(list.Datasets), len(experiments), err)
		}
	})
}

func TestAJobThatFailsIsReported(t *testing.T) {
	api := client{servertest.Start(t).URL, http.DefaultClient}
	hopeless := experiment{dataset: "mixtures", data: mixtures, trials: []trial{
		{"Cut short", "barycenter", `{"method": "sinkhorn", "epsilon": 0.01, "max_iterations": 1}`, blur},
	}}
	if _, err := hopeless.run(t.Context(), api, ""); err == nil || !strings.Contains(err.Error(), "did not converge") {
		t.Errorf("got %v", err)
	}
}
