package format

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/xuri/excelize/v2"
)

func workbookOf(t testing.TB, rows ...[]any) string {
	book := excelize.NewFile()
	must(t, book.SetCellValue("Sheet1", "A1", "About this study"))
	_, err := book.NewSheet("Data")
	must(t, err)
	for i, row := range rows {
		must(t, book.SetSheetRow("Data", fmt.Sprintf("B%d", i+2), &row))
	}
	rounded, err := book.NewStyle(&excelize.Style{NumFmt: 3}) // #,##0
	must(t, err)
	must(t, book.SetColStyle("Data", "C", rounded))
	out, err := book.WriteToBuffer()
	must(t, err)
	return out.String()
}

func TestWorkbook(t *testing.T) {
	book := workbookOf(t, []any{"A title"}, nil, []any{"site", "x", "y"}, []any{"Zürich", 1.5, -2}, []any{"NA", 1200.25, "0.125"}, []any{" Zürich", 3, 4})
	noted(t, expect(t, longJSON, Options{}, body(book)), `the sheet "Data"`)
	refusal(t, `the sheets are "Sheet1", "Data"`, Options{Sheet: "other"}, body(book))
	refusal(t, "damaged", Options{}, body(book[:len(book)/2]))

	day := time.Date(2024, 3, 9, 0, 0, 0, 0, time.UTC)
	expect(t, `{"measures": [{"id": "a", "points": [1], "labels": {"day": "2024-03-09", "ok": true}}]}`,
		Options{}, body(workbookOf(t, []any{"id", "x", "day", "ok"}, []any{"a", 1, day, true})))
	expect(t, `{"measures": [{"id": "a", "points": [1], "labels": {"dose": 4.36}}]}`,
		Options{}, body("id,x\na,1\n"), upload{"labels.xlsx", workbookOf(t, []any{"id", "dose"}, []any{"a", 4.36})})
}

type parquetRow struct {
	Site string   `parquet:"site,dict"`
	X    *float64 `parquet:"x,optional"`
	Y    float32  `parquet:"y"`
}

func parquetOf(t testing.TB, codec compress.Codec, rows ...parquetRow) string {
	var out bytes.Buffer
	must(t, parquet.Write(&out, rows, parquet.Compression(codec), parquet.MaxRowsPerRowGroup(2)))
	return out.String()
}

var parquetRows = []parquetRow{{"Zürich", new(1.5), -2}, {"NA", new(1200.25), 0.125}, {"Zürich", new(3.0), 4}}

func TestParquet(t *testing.T) {
	for _, codec := range []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Zstd, &parquet.Brotli, &parquet.Lz4Raw} {
		expect(t, longJSON, Options{}, body(parquetOf(t, codec, parquetRows...)))
	}
	withNull := parquetOf(t, &parquet.Snappy, append([]parquetRow{{Site: "Zürich"}}, parquetRows...)...)
	refusal(t, `line 1, column "x" is empty`, Options{}, body(withNull))
	expect(t, longJSON, Options{Missing: []string{"blank"}}, body(withNull))
	refusal(t, "truncated", Options{}, body(withNull[:len(withNull)-9]))

	footer := "\x15\x02\x19\xfc\xff\xff\xff\xff\x07" // a schema of 2³¹−1 elements
	refusal(t, "truncated", Options{}, body("PAR1"+footer+string(binary.LittleEndian.AppendUint32(nil, uint32(len(footer))))+"PAR1"))
}
