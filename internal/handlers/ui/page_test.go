package ui_test

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/wasserstat/wasserstat/internal/analysis"
	"github.com/wasserstat/wasserstat/internal/server/servertest"
)

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// samples is a table of 1-D samples, each further right than the last, in alternating groups.
func samples(ids []string, groups [2]string) string {
	var text strings.Builder
	rows, random := [][]string{{"sample", "group", "size"}}, rand.New(rand.NewPCG(1, 2))
	for i, id := range ids {
		for range 40 {
			rows = append(rows, []string{id, groups[i%2], fmt.Sprintf("%.3f", float64(3*i)+random.NormFloat64()*float64(1+i%3))})
		}
	}
	_ = csv.NewWriter(&text).WriteAll(rows) // a Builder cannot fail
	return text.String()
}

var (
	plainIDs = []string{"p1", "p2", "p3", "p4", "p5", "p6"}
	plainCSV = samples(plainIDs, [2]string{"control", "treated"})
)

func (p *tab) upload(path string) {
	p.t.Helper()
	p.choose("file", path)
	p.press("main button", "Upload")
	p.see("h2", "How it was read")
}

func (p *tab) openForm(jobType string) {
	p.t.Helper()
	p.press(fmt.Sprintf(`.choices a[href$="/%s"]`, jobType), "")
	p.see("main button", "Run")
}

func (p *tab) run() {
	p.t.Helper()
	p.press("main button", "Run")
	p.see(".tile", "Solved in")
}

// seeFigure waits until a figure has been drawn.
func (p *tab) seeFigure(title string) {
	p.t.Helper()
	p.until(script(`[...document.images].some((image) => image.alt.includes(%s) && image.naturalWidth > 100)`, title))
}

// runCommand runs the curl command on show, in the folder of a file, and decodes its output.
func runCommand[Reply any](p *tab, beside string, environment ...string) (reply Reply) {
	p.t.Helper()
	if _, err := exec.LookPath("curl"); err != nil {
		p.t.Skip("the rest of this test needs curl on PATH")
	}
	shell := exec.CommandContext(p.t.Context(), "sh", "-c", p.text(".command pre"))
	shell.Dir, shell.Env = filepath.Dir(beside), append(os.Environ(), environment...)
	output, err := shell.CombinedOutput()
	if err != nil || json.Unmarshal(output, &reply) != nil {
		p.t.Fatalf("%s: %v\n%s", shell, err, output)
	}
	return reply
}

type submitted struct {
	Status string
	Params struct {
		From, To string
		Select   struct{ Where map[string][]string }
	}
}

func TestGeodesicPCAFromUploadToScores(t *testing.T) {
	p := open(t, servertest.Start(t).URL)
	p.see("nav", "None yet")
	p.upload(writeFile(t, "cells.csv", plainCSV))
	p.see(".subtitle", "6 samples, 1-D")
	p.seeFigure("Densities")
	p.openForm("gpca")
	p.run()
	for _, title := range []string{"component 1", "Scores", "Explained variance"} {
		p.seeFigure(title)
	}
	p.see("nav", "Geodesic PCA")

	name, content := p.download(".table-body button", "CSV")
	rows, err := csv.NewReader(strings.NewReader(content)).ReadAll()
	if err != nil || !strings.HasSuffix(name, "-scores.csv") || len(rows) != 7 || !slices.Contains(rows[0], "score2") || rows[6][0] != "p6" {
		t.Errorf("downloaded %s (%v):\n%s", name, err, content)
	}

	// The samples differ mostly in place, so the first score orders them.
	p.press("th button", "score1")
	order := evaluate[[]string](p, `[...document.querySelectorAll(".table-body td:first-child")].map((cell) => cell.textContent)`)
	if order[0] > order[1] {
		slices.Reverse(order)
	}
	if !slices.Equal(order, plainIDs) {
		t.Errorf("sorted by score1: %v", order)
	}

	p.press("main button", "Delete")
	p.press("dialog button", "Delete")
	p.see("main", "None yet. Choose an analysis")
}

func TestHostileTextStaysText(t *testing.T) {
	const markup, quotes, group = `<img src=x onerror=alert(1)>`, "it's \"$(echo x)\", `id` \\ &amp;", `</text><b>'g`
	ids := []string{markup, quotes, "=1+1", "plain"}
	file := writeFile(t, `<b>it's; a, "b" $HOME.csv`, samples(ids, [2]string{group, "other"}))
	p := open(t, servertest.Start(t).URL)

	p.choose("file", file)
	p.see(".command", "$HOME")
	if uploaded := runCommand[struct{ Count int }](p, file); uploaded.Count != len(ids) {
		t.Errorf("the upload command read %d measures", uploaded.Count)
	}
	p.upload(file)
	for _, text := range []string{markup, quotes, group} {
		p.see(".tag", text)
	}
	p.see("nav", "<b>it's")

	p.openForm("geodesic")
	if job := runCommand[submitted](p, file); job.Status != "succeeded" || job.Params.From != markup || job.Params.To != quotes {
		t.Errorf("the job command gave %+v", job)
	}
	p.press(".subtitle a", "")
	p.openForm("distances")
	p.press("summary", "Measures and columns")
	p.enter("[name=group]", group+kb.Enter+"other")
	p.see(".chip", group)
	if job := runCommand[submitted](p, file); !slices.Equal(job.Params.Select.Where["group"], []string{group, "other"}) {
		t.Errorf("the job command gave %+v", job)
	}
	p.run()
	for _, id := range ids {
		p.until(script(`[...document.querySelectorAll("td")].some((cell) => cell.textContent === %s)`, id))
	}
	if n := evaluate[int](p, `document.querySelectorAll("b, img[src=x]").length`); n > 0 {
		t.Errorf("%d elements came from users' text", n)
	}

	_, svg := p.download("figure button", "SVG")
	var drawn struct {
		Texts []string `xml:"g>text"`
	}
	err := xml.Unmarshal([]byte(svg), &drawn)
	if err != nil || !slices.ContainsFunc(drawn.Texts, func(text string) bool { return strings.HasPrefix(text, "<img src") }) {
		t.Errorf("the SVG (%v) has the texts %q", err, drawn.Texts)
	}
}

func TestTokenTravelsOnlyInAHeader(t *testing.T) {
	const token = "a-token-for-this-test"
	file := writeFile(t, "cells.csv", plainCSV)
	p := open(t, servertest.Start(t, "--token-file="+writeFile(t, "tokens", token)).URL, "status of 401")
	p.see("dialog", "needs a token")
	p.enter("dialog input", "wrong"+kb.Enter)
	p.see("dialog", "does not know that token")
	p.enter("dialog input", token+kb.Enter)
	p.see("nav", "None yet")

	p.upload(file)
	p.openForm("geodesic")
	p.run()
	p.seeFigure("p1")
	p.see("output", "t = 0.5")
	picture := `document.querySelector("canvas").toDataURL()`
	before := evaluate[string](p, picture)
	p.enter("input[type=range]", kb.ArrowRight)
	p.see("output", "t = 0.6")
	if evaluate[string](p, picture) == before {
		t.Error("the slider moved, and its picture did not")
	}
	if _, content := p.download(".page-header button", "NPZ"); !strings.HasPrefix(content, "PK") {
		t.Errorf("the NPZ file is %.40q", content)
	}

	exposed := evaluate[string](p, `[location.href, document.body.outerHTML, ...performance.getEntries().map((entry) => entry.name)].join()`)
	if strings.Contains(exposed, token) {
		t.Error("the token is in a URL or on the page")
	}
	if job := runCommand[submitted](p, file, "TOKEN="+token); job.Status != "succeeded" {
		t.Errorf("the job command gave %+v", job)
	}
}

func TestErrorsAppearBesideTheirFields(t *testing.T) {
	p := open(t, servertest.Start(t).URL, "status of 422", "status of 404")
	p.choose("file", writeFile(t, "bad.csv", "sample,size\na,1\na,2\nb,3\nb,oops\nb,4\n"))
	p.press("main button", "Upload")
	p.see("[role=alert]", "oops")
	p.upload(writeFile(t, "cells.csv", plainCSV))

	p.openForm("barycenter")
	if evaluate[bool](p, `document.querySelector("[name=gamma]").checkVisibility()`) {
		t.Error("gamma is on show for the exact method")
	}
	p.enter("[name=method]", "pen")
	p.press("main button", "Run")
	p.see("[name=gamma][aria-invalid]:focus ~ .error", "")
	p.enter("[name=gamma]", "0.1")
	p.press("summary", "More options")
	p.enter("[name=levels]", "many")
	p.press("summary", "More options")
	p.press("main button", "Run")
	p.see("[name=levels][aria-invalid]:focus ~ .error", "integer")
	p.enter("[name=levels]", "50")
	p.run()

	p.press("main a", "Edit and rerun")
	p.see("main button", "Run")
	p.see(".command", `"method":"penalized","gamma":0.1,"levels":50`)

	evaluate[string](p, `location.hash = "#/jobs/gone"`)
	p.see("h1", "Not found")
}

func TestProgressIsLiveAndAJobCanBeCanceled(t *testing.T) {
	var clouds strings.Builder
	clouds.WriteString("sample,x,y\n")
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 400 * 300 { // 80,000 pairs to solve, so that the job outlasts the test
		fmt.Fprintf(&clouds, "s%d,%.4f,%.4f\n", i/300, random.Float64(), random.Float64())
	}
	const token = "a-token-for-this-test"
	p := open(t, servertest.Start(t, "--token-file="+writeFile(t, "tokens", token)).URL, "status of 401")
	p.enter("dialog input", token+kb.Enter)
	p.upload(writeFile(t, "clouds.csv", clouds.String()))
	p.openForm("distances")
	p.press("main button", "Run")
	p.see("main .badge", "running")
	first := evaluate[float64](p, `document.querySelector("progress").value`)
	p.until(fmt.Sprintf(`document.querySelector("progress").value > %g`, first))
	p.press("main button", "Cancel")
	p.see("main .badge", "canceled")
	p.see("nav .badge", "canceled")
}

func TestEveryJobTypeHasAFormAndAReference(t *testing.T) {
	url := servertest.Start(t).URL
	p := open(t, url)
	p.upload(writeFile(t, "cells.csv", plainCSV))
	for _, definition := range analysis.All() { // gpca comes before project, which needs it
		p.openForm(definition.Name())
		switch definition.Name() {
		case "regress":
			p.enter("[name=predictors]", "group")
		case "prepare":
			p.enter("[name=type]", "asinh")
			p.enter("[name=cofactor]", "5")
		}
		p.run()
		p.until(`!document.querySelector("main > [aria-busy], main > * > [aria-busy]")`)
		if problem := evaluate[string](p, `document.querySelector("[role=alert]")?.textContent ?? ""`); problem != "" {
			t.Errorf("%s: %s", definition.Name(), problem)
		}
		p.press(".subtitle a", "cells.csv")
	}

	p.do(chromedp.Navigate(url + "/docs"))
	p.see("#upload-dataset", "/v1/datasets")
	for _, definition := range analysis.All() {
		p.see("#job-"+definition.Name(), definition.Summary())
	}
	dead := evaluate[[]string](p, `[...document.querySelectorAll('a[href^="#"]')].map((a) => a.hash).filter((hash) => !document.querySelector(hash))`)
	if len(dead) > 0 {
		t.Errorf("the reference has dead links: %v", dead)
	}
}
