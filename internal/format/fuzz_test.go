package format

import (
	"bytes"
	"errors"
	"runtime/metrics"
	"testing"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/table"
)

var fuzzOptions = []Options{
	{}, asSamples, asHistograms, {Layout: "columns"}, {Layout: "wide"}, {Missing: []string{"NA,blank,0,nan"}, Kind: dataset.Samples},
	{Kind: dataset.Histograms, Weight: "y"}, {Columns: []string{"x"}}, {Columns: []string{"x"}, Kind: dataset.Histograms}, {Decimal: "comma", Header: 2},
}

func allocatedBytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// fuzzUpload holds any bytes, as measures and as labels, to this: they are
// refused as the user's error, or give a dataset that can be stored and written, in bounded memory.
func fuzzUpload(f *testing.F, seeds ...string) {
	for _, seed := range seeds {
		for choice := range fuzzOptions {
			f.Add([]byte(seed), uint8(choice))
		}
	}
	f.Fuzz(func(t *testing.T, content []byte, choice uint8) {
		options, files := fuzzOptions[int(choice)%len(fuzzOptions)], []upload{body(content)}
		if options.MaxBytes = 1 << 20; choice >= 200 {
			files = []upload{body(longCSV), {"labels.csv", string(content)}}
		}
		before := allocatedBytes()
		data, _, err := tryDecode(t, options, files...)
		if used := allocatedBytes() - before; used > 256<<20+1000*uint64(len(content)) {
			t.Fatalf("%d bytes of input allocated %d", len(content), used)
		}
		if err != nil {
			if _, ok := errors.AsType[*invalid.Error](err); !ok || !utf8.ValidString(err.Error()) {
				t.Fatalf("not a refusal: %q", err)
			}
			return
		}
		var blob bytes.Buffer
		must(t, WriteBlob(&blob, data))
		read, err := ReadBlob(t.Context(), &blob)
		must(t, errors.Join(err, WriteMeasuresCSV(&blob, data)))
		if asJSON(t, read) != asJSON(t, data) || data.Summary().Count == 0 {
			t.Fatalf("stored %s, read %s", asJSON(t, data), asJSON(t, read))
		}
	})
}

func FuzzTable(f *testing.F) {
	fuzzUpload(f, longCSV, "Title\n\nwho;<1;1-4;5+\r\na;1,5;;2\r\n\"b\"\"\";3;1.234,5;1\r\nTotal;1;1;1", "id\tx\ty\tt\na\t0-4\t1\tu\na\t5+\t2\tv\n", ",x,y\n0,1,NA\n1,2,3\n")
}

func FuzzJSON(f *testing.F) {
	fuzzUpload(f, richJSON, `{"edges":[0,1,5],"measures":[{"weights":[1,2],"total":3}]}`, `{"axes":[[0],[1,2]],"image":true,"measures":[{"weights":[[1,2]]}]}`)
}

func FuzzArrays(f *testing.F) {
	fuzzUpload(f, npyOf(f, []int{2, 1, 2}, 1, 2, 3, 4), zipped(f, upload{"a.csv", longCSV}), gzipped(f, longCSV),
		npzOf(f, table.Names("ids", []string{"a"}), table.Matrix("x", [][]float64{{1, 2}}), table.Vector("edges", []float64{0, 1, 2})).content)
}

func FuzzParquet(f *testing.F) {
	fuzzUpload(f, parquetOf(f, &parquet.Uncompressed, parquetRows...), parquetOf(f, &parquet.Snappy, parquetRows[0]))
}
