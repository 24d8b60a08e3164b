package format

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/table"
)

var (
	asSamples    = Options{Kind: dataset.Samples}
	asHistograms = Options{Kind: dataset.Histograms}
)

func rawNPY(descr, fortran, shape string, order binary.ByteOrder, values any) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", descr, fortran, shape)
	content, _ := binary.Append([]byte("\x93NUMPY\x01\x00"+string([]byte{byte(len(header)), 0})+header), order, values)
	return string(content)
}

func TestNPYOfEveryTypeAndOrder(t *testing.T) {
	const signed, unsigned = `{"measures": [{"points": [1, -2]}]}`, `{"measures": [{"points": [1, 200]}]}`
	for mark, order := range map[string]binary.ByteOrder{"<": binary.LittleEndian, ">": binary.BigEndian} {
		for descr, values := range map[string]any{
			"i1": []int8{1, -2}, "i2": []int16{1, -2}, "i4": []int32{1, -2}, "i8": []int64{1, -2},
			"f2": []uint16{0x3C00, 0xC000}, "f4": []float32{1, -2}, "f8": []float64{1, -2},
			"u1": []uint8{1, 200}, "u2": []uint16{1, 200}, "u4": []uint32{1, 200}, "u8": []uint64{1, 200},
		} {
			want := signed
			if descr[0] == 'u' {
				want = unsigned
			}
			expect(t, want, asSamples, body(rawNPY(mark+descr, "False", "1, 2", order, values)))
		}
	}
	expect(t, `{"measures": [{"points": [[0, 1], [2, 3], [4, 5]]}, {"points": [[6, 7], [8, 9], [10, 11]]}]}`,
		asSamples, body(rawNPY("|u1", "True", "2, 3, 2", binary.BigEndian, []uint8{0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11})))
	expect(t, `{"columns": ["row", "column"], "image": true, "axes": [[0], [0, 1]], "measures": [{"weights": [1, 0]}]}`,
		asHistograms, body(rawNPY("|b1", "False", "1, 1, 2", binary.BigEndian, []bool{true, false})))
}

func TestNPYThatMustBeRefused(t *testing.T) {
	padded := npyOf(t, []int{2, 2}, 1, 2, 3, math.NaN())
	refusal(t, "kind: is required", Options{}, body(padded))
	refusal(t, `measure "1": point 1 has NaN`, asSamples, body(padded))
	refusal(t, `measure "1": weight 1 is NaN`, asHistograms, body(padded))
	expect(t, `{"measures": [{"points": [1, 2]}, {"points": [3]}]}`, Options{Kind: dataset.Samples, Missing: []string{"nan"}}, body(padded))
	refusal(t, "pickled", asSamples, body(rawNPY("|O", "False", "2,", binary.BigEndian, []byte{})))
	refusal(t, "not a real number", asSamples, body(rawNPY("<c16", "False", "2,", binary.BigEndian, []byte{})))
	refusal(t, "holds no measure", asSamples, body(npyOf(t, []int{0, 3})))
	if !refusal(t, "memory", asHistograms, body(npyOf(t, []int{1, 100_000, 100_000}))) {
		t.Error("a grid past the limit must be too large")
	}

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	refusal(t, "truncated", asSamples, body(npyOf(t, []int{1, 400_000_000}, 1)))
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 32<<20 {
		t.Errorf("a header's claim took %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
}

func npzOf(t testing.TB, arrays ...table.Array) upload {
	var out bytes.Buffer
	must(t, WriteNPZ(&out, arrays))
	return body(out.Bytes())
}

func TestNPZ(t *testing.T) {
	stack := table.Matrix("counts", [][]float64{{1, 2}, {3, 4}})
	expect(t, `{"edges": [0, 1, 5], "measures": [{"id": "é", "weights": [1, 2], "labels": {"dose": 7}}, {"id": "long", "weights": [3, 4], "labels": {"dose": 0.5}}]}`,
		asHistograms, npzOf(t, table.Names("ids", []string{"é", "long"}), stack, table.Vector("dose", []float64{7, 0.5}), table.Vector("edges", []float64{0, 1, 5})))
	expect(t, `{"measures": [{"id": "a", "points": [1, 2]}, {"id": "b", "points": [3]}]}`,
		asSamples, npzOf(t, table.Vector("a", []float64{1, 2}), table.Vector("b", []float64{3})))
	two := npzOf(t, stack, table.Matrix("other", [][]float64{{1, 2, 3}}))
	refusal(t, "sheet=", asSamples, two)
	expect(t, `{"measures": [{"points": [1, 2, 3]}]}`, Options{Kind: dataset.Samples, Sheet: "other"}, two)
	damaged := npzOf(t, table.Vector("a", []float64{2}))
	refusal(t, "checksum", asSamples, body(strings.Replace(damaged.content, "\x00\x00\x00\x40", "\x00\x00\x01\x40", 1)))
}
