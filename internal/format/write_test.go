package format

import (
	"bytes"
	"errors"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/table"
)

func richDataset(t testing.TB) *dataset.Dataset {
	data, _ := decode(t, Options{}, body(richJSON))
	data.Columns[0].Stain = "size"
	data.Recipe = []dataset.Derivation{{Type: "prepare", DatasetID: "d0", Params: []byte(`{"seed":1}`)}}
	return data
}

func TestStoredAndJSONFormsLoseNothing(t *testing.T) {
	histograms, _ := decode(t, Options{}, body("who,arm,0-0,1-4,5+\na,A,1,2,4\n"))
	for _, data := range []*dataset.Dataset{richDataset(t), histograms} {
		var blob bytes.Buffer
		must(t, WriteBlob(&blob, data))
		read, err := ReadBlob(t.Context(), bytes.NewReader(blob.Bytes()))
		must(t, err)
		if !reflect.DeepEqual(read, data) {
			t.Errorf("got %+v, want %+v", read, data)
		}
		if again, _ := decode(t, Options{}, body(asJSON(t, data))); asJSON(t, again) != asJSON(t, data) {
			t.Errorf("got %s, want %s", asJSON(t, again), asJSON(t, data))
		}
		for n := range blob.Len() {
			_, err := ReadBlob(t.Context(), bytes.NewReader(blob.Bytes()[:n]))
			if _, blamesUser := errors.AsType[*invalid.Error](err); err == nil || blamesUser {
				t.Fatalf("cut to %d bytes: %v", n, err)
			}
		}
	}
}

// The file stands for what users have stored. It must never be regenerated.
func TestVersion1BlobsOpen(t *testing.T) {
	stored, err := os.ReadFile("testdata/version1.blob")
	must(t, err)
	read, err := ReadBlob(t.Context(), bytes.NewReader(stored))
	must(t, err)
	if !reflect.DeepEqual(read, richDataset(t)) {
		t.Errorf("got %+v", read)
	}
	stored[4] = 99
	if _, err := ReadBlob(t.Context(), bytes.NewReader(stored)); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("a later version gave %v", err)
	}
}

func TestCSVKeepsTextAsText(t *testing.T) {
	var out strings.Builder
	must(t, WriteCSV(&out, table.Table{Columns: []table.Column{
		table.Text("=id", []string{"=1+1", " @x", "-2", "-2+3", "a;=b", "say \"x\""}),
		table.Numbers("w2", []float64{-1.5, math.NaN(), 1e-9, 1200000}),
	}}))
	if want := "'=id,w2\n'=1+1,-1.5\n' @x,\n-2,1e-09\n'-2+3,1200000\n\"a;=b\",\n\"say \"\"x\"\"\",\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestMeasuresCSVUploadsAgain(t *testing.T) {
	for _, c := range []struct {
		csv     string
		options Options
	}{
		{"id,arm,x,y,type\na,A,1.5,2,t\na,A,3,4,u\nb,B,5,6,t\n", Options{}},
		{"id,x,weight\na,1,0.25\na,2,0.75\n", Options{Weight: "weight"}},
		{"id,arm,1900,1901\na,A,0.25,0.75\n", Options{}},
		{"id,\"[0,1)\",\"[1,5)\"\na,0.25,0.75\n", Options{}},
		{"id,x,y,weight\na,0,0,0.5\na,1,1,0.5\n", Options{Kind: dataset.Histograms, Weight: "weight"}},
	} {
		data, _ := decode(t, c.options, body(c.csv))
		var out strings.Builder
		if must(t, WriteMeasuresCSV(&out, data)); out.String() != c.csv {
			t.Errorf("got %q, want %q", out.String(), c.csv)
		}
	}
}
