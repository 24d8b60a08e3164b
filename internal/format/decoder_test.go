package format

import (
	"context"
	"errors"
	"image/color"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestFilesAreMatchedByColumnName(t *testing.T) {
	a, b := upload{"day 1/a.csv", "x,y\n1.5,2\n"}, upload{"tube.B08", "Y,X\n4.5,3\n"}
	const want = `{"measures": [{"id": "a", "points": [[1.5, 2]]}, {"id": "tube.B08", "points": [[3, 4.5]]}]}`
	expect(t, want, Options{}, a, b)
	expect(t, want, Options{}, body(zipped(t, upload{"__MACOSX/._a.csv", "\x00"}, a, upload{"README.txt", "hello"}, b, upload{"day 1/", ""})))
	refusal(t, "columns=x", Options{}, a, upload{"c.csv", "x,z\n1.5,2\n"})
	refusal(t, "duplicate id", Options{}, a, a)
	if data, _ := decode(t, Options{}, a, upload{"day 2/a.csv.gz", gzipped(t, a.content)}); !slices.Equal(data.IDs(), []string{"day 1/a", "day 2/a"}) {
		t.Errorf("ids %q", data.IDs())
	}
	refusal(t, `file "bad.csv": line 2`, Options{}, body(zipped(t, a, upload{"bad.csv", "x,y\n1.5,\n2.5,3\n"})))
	refusal(t, "format: is fcs", Options{Format: "fcs"}, a)
}

func TestZipOfImagesWithItsPaperwork(t *testing.T) {
	picture := pngOf(t, dot(color.White, color.Black))
	data, reading := decode(t, Options{}, body(zipped(t, upload{"a.PNG", picture}, upload{"notes.txt", "hello"}, upload{"labels.csv", "file,arm\na.PNG,A\n"})))
	if noted(t, reading, `skipped "notes.txt"`); data.Len() != 1 || data.Labels[0].Values[0] != "A" {
		t.Errorf("got %v, %v", data.IDs(), data.Labels)
	}
	refusal(t, `file "b.png"`, Options{}, body(zipped(t, upload{"a.png", picture}, upload{"b.png", "\x00broken"})))
}

func TestLimits(t *testing.T) {
	blank := "id,x\na,1\n" + strings.Repeat("\n", 1<<20)
	for _, c := range []struct {
		phrase  string
		options Options
		content string
	}{
		{"decompresses to more", Options{MaxBytes: 1 << 19}, gzipped(t, blank)},
		{"decompresses to more", Options{MaxBytes: 1 << 19}, zipped(t, upload{"a.csv", blank})},
		{"of memory", Options{MaxBytes: 1000}, "id,x\n" + strings.Repeat("a,1\n", 200)},
		{"more than 1 measures", Options{MaxMeasures: 1}, longCSV},
		{"more than 1 measures", Options{MaxMeasures: 1}, longJSON},
		{"more than 1 files", Options{MaxFiles: 1}, zipped(t, upload{"a.csv", longCSV}, upload{"b.csv", longCSV})},
	} {
		if !refusal(t, c.phrase, c.options, body(c.content)) {
			t.Errorf("%s: not marked as too large", c.phrase)
		}
	}
	inZip, inGzip := longCSV, longCSV
	for range 3 {
		inZip, inGzip = zipped(t, upload{"a.zip", inZip}), gzipped(t, inGzip)
	}
	refusal(t, "nested", Options{}, body(inZip))
	refusal(t, "gzipped more than", Options{}, body(inGzip))
}

func TestAFailedConnectionIsNotTheFilesFault(t *testing.T) {
	lost := errors.New("connection lost")
	for _, start := range []string{longCSV, longJSON[:30], gzipped(t, longCSV)[:20], npyOf(t, []int{9}, 1)} {
		if err := NewDecoder(asSamples).Add(t.Context(), "", io.MultiReader(strings.NewReader(start), iotest.ErrReader(lost))); !errors.Is(err, lost) {
			t.Errorf("%q: got %v", start, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := NewDecoder(Options{}).Add(ctx, "", strings.NewReader(longCSV)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
