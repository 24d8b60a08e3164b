package format

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/wasserstat/wasserstat/internal/dataset"
)

const (
	longCSV  = "site,x,y\nZürich,1.5,-2\nNA,1200.25,0.125\nZürich,3,4\n"
	longJSON = `{"columns": ["x", "y"], "measures": [{"id": "Zürich", "points": [[1.5, -2], [3, 4]]}, {"id": "NA", "points": [[1200.25, 0.125]]}]}`
)

// respellings are ways to save a clean table that must not change what it holds.
var respellings = map[string]func(string) string{
	"as it is":        func(s string) string { return s },
	"semicolons":      strings.NewReplacer(",", ";").Replace,
	"tabs":            strings.NewReplacer(",", "\t").Replace,
	"pipes":           strings.NewReplacer(",", " | ").Replace,
	"decimal commas":  strings.NewReplacer(",", ";", ".", ",").Replace,
	"tabs and commas": strings.NewReplacer(",", "\t", ".", ",").Replace,
	"quoted commas": func(s string) string {
		return strings.TrimSuffix(`"`+strings.NewReplacer(",", `","`, ".", ",", "\n", "\"\n\"").Replace(s), `"`)
	},
	"thousands":      strings.NewReplacer("1200.25", `"1,200.25"`).Replace,
	"spaced":         strings.NewReplacer("1200.25", "1\u202f200.25", "-2", "−2", ",", " , ").Replace,
	"CRLF":           strings.NewReplacer("\n", "\r\n").Replace,
	"CR":             strings.NewReplacer("\n", "\r").Replace,
	"blank rows":     strings.NewReplacer("\n", "\n\n,,\n").Replace,
	"trailing comma": strings.NewReplacer("\n", ",\n").Replace,
	"left margin":    func(s string) string { return "," + strings.ReplaceAll(s, "\n", "\n,") },
	"no last break":  strings.TrimSpace,
	"titles":         func(s string) string { return "Study 7; final,,\nExported,2024-01-05\n\n" + s },
	"comments":       func(s string) string { return "# made by a script\n" + s + "\nSource: the lab\n" },
	"twice headed":   func(s string) string { return s + s[:strings.IndexByte(s, '\n')] },
	"BOM":            func(s string) string { return "\uFEFF" + s },
	"UTF-16": func(s string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
		return encoded
	},
}

func TestEachLayoutSurvivesRespelling(t *testing.T) {
	for _, layout := range []struct {
		options   Options
		csv, want string
	}{
		{Options{}, longCSV, longJSON},
		{
			Options{}, "country,0-4,5-9,10+\nZürich,1.5,,1200.25\nNA,3,4,5\n",
			`{"edges": [0, 5, 10, 15], "measures": [{"id": "Zürich", "weights": [1.5, 0, 1200.25]}, {"id": "NA", "weights": [3, 4, 5]}]}`,
		},
		{
			Options{Layout: "columns"}, "a,NA,c\n1.5,-2,1200.25\n3,,4\n5.5,,\n",
			`{"measures": [{"id": "a", "points": [1.5, 3, 5.5]}, {"id": "NA", "points": [-2]}, {"id": "c", "points": [1200.25, 4]}]}`,
		},
		{
			Options{Kind: dataset.Histograms, ID: "WHO", Columns: []string{"Year"}, Weight: "n", Missing: []string{"xxxx"}},
			"sex,who,year,n\n1,a,1900,1.5\n2,a,1900,2\n1,a,XXXX,9\n1,NA,1901,1\n1,a,1903,1200.25\n",
			`{"columns": ["year"], "axes": [[1900, 1901, 1902, 1903]], "measures": [{"id": "a", "weights": [3.5, 0, 0, 1200.25]}, {"id": "NA", "weights": [0, 1, 0, 0]}]}`,
		},
	} {
		for name, respell := range respellings {
			t.Run(name, func(t *testing.T) { expect(t, layout.want, layout.options, body(respell(layout.csv))) })
		}
		expect(t, layout.want, layout.options, body(gzipped(t, layout.csv)))
	}
}

func TestCharsetIsDeclaredAndNeverGuessed(t *testing.T) {
	latin, _ := charmap.Windows1252.NewEncoder().String(longCSV)
	refusal(t, "line 2 is not valid UTF-8 (byte 0xFC); name the file's encoding with the charset option", Options{}, body(latin))
	expect(t, longJSON, Options{Charset: "latin1"}, body(latin))
	refusal(t, "charset:", Options{Charset: "klingon"}, body(latin))
}

func TestLongTableRoles(t *testing.T) {
	const one = `{"columns": ["x"], "measures": [{"id": "a", "points": [1, 2]}]}`
	for csv, want := range map[string]string{
		",sample,x\n0,a,1\n1,a,2\n":                 one,
		"x,who\n1,a\n2,a\n":                         one,
		"id,sample,x\n7,a,1\n8,a,2\n":               one,
		"who x\na   1\n  a 2\n":                     one,
		"who,x\na,1\na,2\nTotal,3\n":                one,
		"sample,x\n007,1\n7,2\n":                    `{"measures": [{"id": "007", "points": [1]}, {"id": "7", "points": [2]}]}`,
		"x\n1.5\n2\n":                               `{"measures": [{"points": [1.5, 2]}]}`,
		"who,x\n\"a,\"\"b\"\"\nc\",1\n5\" pipe,2\n": `{"measures": [{"id": "a,\"b\"\nc", "points": [1]}, {"id": "5\" pipe", "points": [2]}]}`,
		"id,arm,x,type\na,A,1,t\na,A,2,u\nb,B,3,t\n": `{"measures": [
			{"id": "a", "points": [1, 2], "labels": {"arm": "A"}, "point_labels": {"type": ["t", "u"]}},
			{"id": "b", "points": [3], "labels": {"arm": "B"}, "point_labels": {"type": ["t"]}}]}`,
	} {
		expect(t, want, Options{}, body(csv))
	}
	expect(t, `{"measures": [{"id": "a", "points": [1, 2], "weights": [3, 1], "labels": {"dose": 2.5}}]}`,
		Options{Columns: []string{"x"}, Weight: "w"}, body("id,dose,x,y,w\na,2.5,1,8,3\na,2.5,2,9,1\n"))
	expect(t, `{"columns": ["age"], "edges": [0, 5, 10, 15], "measures": [{"id": "a", "weights": [2, 1, 3]}]}`,
		Options{Kind: dataset.Histograms, Weight: "n"}, body("id,age,n\na,5-9,1\na,0-4,2\na,10+,3\n"))
	reading := expect(t, one, Options{Missing: []string{"NA,blank", "-999"}}, body("id,x\na,1\na,\na,na\nb,-999.0\na,2\n"))
	if noted(t, reading, `"b"`); reading.DroppedRows != 3 || reading.Rows != 5 || reading.IDColumn != "id" {
		t.Errorf("reading %+v", reading)
	}
}

func TestClassHeadings(t *testing.T) {
	for header, edges := range map[string][]float64{
		"0-4,5-9,10+":                        {0, 5, 10, 15},
		"0-0,1-4,5-9":                        {0, 1, 5, 10},
		"0,1–4,5 and over":                   {0, 1, 5, 9},
		"0,1,2+":                             {0, 1, 2, 3},
		"0-5,5-10,>10":                       {0, 5, 10, 15},
		"Under 1,1 to 4 years,5 to 14 years": {0, 1, 5, 15},
		"<150,150-159,160+":                  {140, 150, 160, 170},
		`"(-1,0]","(0,0.5]","(0.5,2]"`:       {-1, 0, 0.5, 2},
		"-10--5,-5-0,0-5":                    {-10, -5, 0, 5},
		"0-4,10-14,5-9":                      {0, 5, 10, 15},
	} {
		if data, _ := decode(t, Options{}, body("who,"+header+"\na,1,2,3\n")); !slices.Equal(data.Edges, edges) {
			t.Errorf("%s: edges %v, want %v", header, data.Edges, edges)
		}
	}
	reading := expect(t, `{"edges": [0, 5, 10], "measures": [{"id": "a", "weights": [0, 2], "labels": {"region": "N", "all": 2}}, {"id": "b", "weights": [1, 1], "labels": {"region": "S", "all": 2}}]}`,
		Options{}, body("who,region,5+,0-4,all\na,N,2,,2\nb,S,1,1,2\nTotal,,3,1,4\n"))
	if noted(t, reading, `"5+" at 10`); reading.EmptyCells != 1 {
		t.Errorf("%d empty cells", reading.EmptyCells)
	}
	expect(t, `{"axes": [[1900, 1901]], "measures": [{"id": "a", "weights": [1, 2]}]}`, Options{Layout: "wide"}, body("name,X1900,X1901\na,1,2\n"))
}

func TestTablesThatMustBeRefused(t *testing.T) {
	for csv, phrase := range map[string]string{
		"id,x,y\na,1,2\na,,3\n":                    `line 3, column "x" is empty`,
		"id,x,y\na,1,2\na,oops,3\n":                `line 3, column "x": "oops"`,
		"who,x\na,oops\na,1\n":                     "could be the header",
		"id,x,y\na,1,NaN\n":                        `line 2, column "y": "NaN"`,
		"id,x,y\na,1,1e999\na,1,2\n":               `"1e999" is not a finite number`,
		"id,x,y\na,1,2\na,1\n":                     "line 3 has 2 cells",
		"who,x\na,1,5\nb,2,5\n":                    "line 2 has 3 cells",
		"id,x,y\na,1,5%\na,2,6%\n":                 `"5%"`,
		"id,x,y\na,1,5 kg\na,2,6 kg\n":             "with a unit",
		"id,x,x\na,1,2\n":                          `both named "x"`,
		"id,x,,y\na,1,2,3\n":                       "column 3 has values but no name",
		"id,x\n,1\n":                               "give every row an id",
		"id,x\n\"a,1\nb,2\n":                       "line 2 has a quote",
		"id\tx\na\t1,234\na\t12\n":                 "ambiguous",
		"id;x\na;1.234\na;12\n":                    "ambiguous",
		"id;x\na;1,5\na;2.5\n":                     "does not fit the decimal comma",
		"run,x\n1,0.5\n1,0.7\n2,0.1\n":             "id=run",
		"1.5,2.5\n3,4\n":                           "no header",
		"a,5,3,9\nb,1,2,3\n":                       "no header",
		"id,x,ya,1,2a,3,4":                         "--data-binary",
		"id,type\na,b\n":                           "no column holds coordinates",
		"name,1,2\na,1,-2\n":                       `line 2, column "2": the mass -2 is negative`,
		"name,1,2\na,1,2\nb,0,\n":                  `line 3: measure "b" has a total mass of zero`,
		"name,1,2\na,1,2\nb,1\n":                   "line 3 has 2 cells",
		"name,1,2\na,1,2\na,3,4\n":                 `duplicate id "a", on lines 2 and 3`,
		"name,1,1\na,1,2\n":                        "are the same",
		"name,0-4,10-14\na,1,2\n":                  "leave a gap",
		"name,0-4,05-Sep,10-14,15-19\na,1,2,3,4\n": "leave a gap",
		"name,0-4,5-9,Oct-14\na,1,2,3\n":           "made a date",
		"name,0 4,5 9,10 14\na,1,2,3\n":            "look like bins",
		"":                                         "empty",
		" \n\n":                                    "empty",
	} {
		refusal(t, phrase, Options{}, body(csv))
	}
	refusal(t, `columns: there is no column "z"`, Options{Columns: []string{"z"}}, body(longCSV))
	refusal(t, "invert: does not apply to csv", Options{Invert: "true"}, body(longCSV))
	expect(t, `{"measures": [{"id": "a", "points": [1234, 12]}]}`, Options{Decimal: "point"}, body("id\tx\na\t1,234\na\t12\n"))
}

// Rows that cross chunks, with line breaks in quotes and ids that alternate, keep their order and their line numbers.
func TestManyChunks(t *testing.T) {
	const rows = 60_000
	var csv strings.Builder
	csv.WriteString("id,x,note\r\n")
	for i := range rows {
		fmt.Fprintf(&csv, "m%d,%d.5,\"say \"\"%d\"\",\r\nthen stop\"\r\n", i%3, i, i%7)
	}
	data, _ := decode(t, Options{}, body(csv.String()))
	for i := range rows {
		m := data.Measures[i%3]
		if m.Coords[i/3] != float64(i)+0.5 || m.PointLabels[0].Values[i/3] != fmt.Sprintf("say \"%d\",\r\nthen stop", i%7) {
			t.Fatalf("row %d is %v, %q", i, m.Coords[i/3], m.PointLabels[0].Values[i/3])
		}
	}
	refusal(t, fmt.Sprintf("line %d,", 2*rows+2), Options{}, body(csv.String()+"m0,bad,x\r\nm0,worse,x\r\n"))
	late := "id,x,y\n" + strings.Repeat("a,1,\n", 3000) + "a,1,2\n"
	refusal(t, "later rows have numbers", Options{}, body(late))
}

func TestLabelsJoinByID(t *testing.T) {
	const want = `{"columns": ["x", "y"], "measures": [
		{"id": "Zürich", "points": [[1.5, -2], [3, 4]], "labels": {"dose": "4.36", "code": "007"}},
		{"id": "NA", "points": [[1200.25, 0.125]]}]}`
	reading := expect(t, want, Options{}, upload{"labels.csv", "My study\n\ndose;file;code\n4,36;ZÜRICH.fcs;007\n1;other;8\n"}, body(longCSV))
	noted(t, reading, `no row for "NA"`)
	noted(t, reading, "skipped 1 rows")
	refusal(t, "no column holds the measures' ids", Options{}, body(longCSV), upload{"labels.csv", "id,arm\nq,A\n"})
	refusal(t, "line 3 gives", Options{}, body(longCSV), upload{"labels.csv", "id,arm\nNA,A\nNA,B\n"})
}
