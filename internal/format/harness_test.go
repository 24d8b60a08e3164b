package format

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"strings"
	"testing"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/format/npy"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/table"
)

// upload is a named file. One named labels.* is sent as labels.
type upload struct{ name, content string }

func body[T string | []byte](content T) upload { return upload{content: string(content)} }

func tryDecode(t testing.TB, options Options, files ...upload) (*dataset.Dataset, Reading, error) {
	d := NewDecoder(options)
	for _, f := range files {
		add := d.Add
		if strings.HasPrefix(f.name, "labels.") {
			add = d.AddLabels
		}
		if err := add(t.Context(), f.name, strings.NewReader(f.content)); err != nil {
			return nil, Reading{}, err
		}
	}
	return d.Finish(t.Context())
}

func decode(t testing.TB, options Options, files ...upload) (*dataset.Dataset, Reading) {
	t.Helper()
	data, reading, err := tryDecode(t, options, files...)
	if err != nil {
		t.Fatal(err)
	}
	return data, reading
}

// refusal checks that an upload is refused as the user's error, in words that hold the phrase.
func refusal(t testing.TB, phrase string, options Options, files ...upload) (tooLarge bool) {
	t.Helper()
	data, _, err := tryDecode(t, options, files...)
	refused, ok := errors.AsType[*invalid.Error](err)
	if !ok && data != nil {
		t.Errorf("%.80q was read as %s, want a refusal with %q", files[0].content, asJSON(t, data), phrase)
	} else if !ok || !strings.Contains(err.Error(), phrase) {
		t.Errorf("%.80q: got %v, want a refusal with %q", files[0].content, err, phrase)
	}
	return ok && refused.TooLarge
}

func asJSON(t testing.TB, data *dataset.Dataset) string {
	t.Helper()
	var out strings.Builder
	must(t, WriteJSON(&out, data))
	return strings.TrimSpace(out.String())
}

// expect checks that an upload gives the dataset that a JSON document does.
func expect(t testing.TB, want string, options Options, files ...upload) Reading {
	t.Helper()
	got, reading, err := tryDecode(t, options, files...)
	if err != nil {
		t.Errorf("%.80q: %v", files[0].content, err)
		return reading
	}
	if model, _ := decode(t, Options{}, body(want)); asJSON(t, got) != asJSON(t, model) {
		t.Errorf("%.80q:\n got %.600s\nwant %.600s", files[0].content, asJSON(t, got), asJSON(t, model))
	}
	return reading
}

func noted(t testing.TB, reading Reading, phrase string) {
	t.Helper()
	if !strings.Contains(strings.Join(reading.Notes, "\n"), phrase) {
		t.Errorf("notes %q do not mention %q", reading.Notes, phrase)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func zipped(t testing.TB, files ...upload) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, f := range files {
		w, err := archive.Create(f.name)
		must(t, err)
		_, err = w.Write([]byte(f.content))
		must(t, err)
	}
	must(t, archive.Close())
	return out.String()
}

func gzipped(t testing.TB, content string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write([]byte(content))
	must(t, errors.Join(err, w.Close()))
	return out.String()
}

func npyOf(t testing.TB, shape []int, values ...float64) string {
	var out strings.Builder
	must(t, npy.Write(&out, table.Array{Shape: shape, Numbers: values}))
	return out.String()
}
