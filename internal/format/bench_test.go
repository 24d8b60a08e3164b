package format

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"strconv"
	"testing"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/format/fcs/fcstest"
	"github.com/wasserstat/wasserstat/internal/otcore"
)

// cells returns samples of values with five significant digits, as instruments export them.
func cells(b *testing.B, measures, points, dim int) *dataset.Dataset {
	data, random := &dataset.Dataset{Kind: dataset.Samples, Columns: defaultColumns(dim)}, otcore.Rand(1, 0)
	for i := range measures {
		m := dataset.Measure{ID: "sample" + strconv.Itoa(i), Coords: make([]float64, points*dim)}
		for j := range m.Coords {
			m.Coords[j] = math.Round(1e5*random.Float64()) / 100
		}
		data.Measures = append(data.Measures, m)
	}
	must(b, data.Seal(b.Context()))
	return data
}

// BenchmarkUpload times all of an upload but the network and the disk, at a usual size and at ten times that.
func BenchmarkUpload(b *testing.B) {
	written := func(write func(io.Writer, *dataset.Dataset) error) func(*testing.B, int) []upload {
		return func(b *testing.B, measures int) []upload {
			var out bytes.Buffer
			must(b, write(&out, cells(b, measures, 10_000, 7)))
			return []upload{body(out.Bytes())}
		}
	}
	for name, files := range map[string]func(b *testing.B, measures int) []upload{
		"csv":  written(WriteMeasuresCSV),
		"json": written(WriteJSON),
		"npy": func(b *testing.B, measures int) []upload {
			return []upload{body(npyOf(b, []int{measures, 50_000}, cells(b, 1, measures*25_000, 2).Measures[0].Coords...))}
		},
		"fcs": func(b *testing.B, measures int) (files []upload) {
			for _, m := range cells(b, measures, 10_000, 18).Measures {
				files = append(files, upload{m.ID, string(fcstest.Floats(18, m.Coords...).Bytes())})
			}
			return files
		},
	} {
		for _, measures := range []int{20, 200} {
			b.Run(fmt.Sprintf("%s/%d", name, measures), func(b *testing.B) {
				uploads, size := files(b, measures), 0
				for _, f := range uploads {
					size += len(f.content)
				}
				b.SetBytes(int64(size))
				b.ReportAllocs()
				for b.Loop() {
					data, _ := decode(b, asSamples, uploads...)
					data.Summary()
					must(b, WriteBlob(io.Discard, data))
				}
			})
		}
	}
}
