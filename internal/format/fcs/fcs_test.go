package fcs

import (
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/format/budget"
	"github.com/wasserstat/wasserstat/internal/format/fcs/fcstest"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

type file = fcstest.File

var events = []float64{1.5, -2, 300000, 4}

func read(t *testing.T, content []byte, which int) (*dataset.Dataset, string) {
	t.Helper()
	data, notes, err := Read(t.Context(), content, which, budget.New(1<<20, 1))
	if err != nil {
		t.Fatal(err)
	}
	return data, strings.Join(notes, "\n")
}

func with(f *file, pairs ...string) *file {
	for pair := range slices.Chunk(pairs, 2) {
		f.Keywords[pair[0]] = pair[1]
	}
	return f
}

func TestValues(t *testing.T) {
	doubles, _ := binary.Append(nil, binary.BigEndian, []float64{0.1, -3})
	for name, c := range map[string]struct {
		file *file
		want []float64
	}{
		"mixed widths, little-endian": {fcstest.New("I", "1,2,3,4", []byte{1, 2, 1, 3, 0, 1, 4, 0, 0, 1}, 8, 16, 24, 32), []float64{1, 258, 65539, 1<<24 + 4}},
		"mixed widths, big-endian":    {fcstest.New("I", "4,3,2,1", []byte{1, 1, 2, 1, 0, 3, 1, 0, 0, 4}, 8, 16, 24, 32), []float64{1, 258, 65539, 1<<24 + 4}},
		"two-byte order":              {fcstest.New("I", "2,1", []byte{1, 2}, 16), []float64{258}},
		"PDP order":                   {fcstest.New("I", "3,4,1,2", []byte{3, 4, 1, 2, 2, 1}, 32, 16), []float64{0x04030201, 258}},
		"mask":                        {with(fcstest.New("I", "2,1", []byte{0xFC, 5, 0xFF, 0xFF}, 16, 16), "$P1R", "1024", "$P2R", "1000"), []float64{5, 1023}},
		"log and gain": {
			with(fcstest.New("I", "2,1", []byte{2, 0, 1, 0, 0, 10}, 16, 16, 16),
				"$P1R", "1024", "$P1E", "4,0", "$P1G", "8", "$P2R", "1024", "$P2E", "4.0,0.1", "$P3G", "4"),
			[]float64{100, 1, 2.5},
		},
		"log over 18 bits": {with(fcstest.New("I", "4,3,2,1", []byte{2, 0, 1}, 24), "$P1R", "262144", "$P1E", "4,1"), []float64{math.Pow(10, 4*131073.0/262144)}},
		"floats are neither logs nor clipped": {
			with(fcstest.Floats(2, events...), "$P1E", "4,1", "$P1R", "1024", "$P2G", "2"), []float64{1.5, -1, 300000, 2},
		},
		"doubles":              {fcstest.New("D", "4,3,2,1", doubles, 64, 64), []float64{0.1, -3}},
		"3.2's type a channel": {with(fcstest.New("F", "1,2,3,4", []byte{0, 0, 0x80, 0x3F, 7, 0, 0, 0}, 32, 32), "$P2DATATYPE", "I"), []float64{1, 7}},
	} {
		data, _ := read(t, c.file.Bytes(), 1)
		if got := data.Measures[0].Coords; !slices.EqualFunc(got, c.want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-14*math.Abs(b) }) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func moveEnd(f *file, by int) {
	f.End += by
	f.Keywords["$ENDDATA"] = strconv.Itoa(f.End)
}

var quirks = map[string]func(f *file){
	"version 2.0 without $TOT": func(f *file) {
		f.Version = "2.0"
		delete(f.Keywords, "$TOT")
		delete(f.Keywords, "$BEGINDATA")
	},
	"version 3.0":                    func(f *file) { f.Version = "3.0" },
	"version 3.2 without $MODE":      func(f *file) { f.Version = "3.2"; delete(f.Keywords, "$MODE") },
	"header offsets of 0":            func(f *file) { f.Begin, f.End = 0, 0 },
	"TEXT offsets of 0":              func(f *file) { with(f, "$BEGINDATA", "0", "$ENDDATA", "0") },
	"end one too far":                func(f *file) { moveEnd(f, 1) },
	"end one short":                  func(f *file) { moveEnd(f, -1) },
	"header's start one early":       func(f *file) { f.Begin-- },
	"header at odds with TEXT":       func(f *file) { f.Begin = 3000 },
	"TEXT at odds with the header":   func(f *file) { with(f, "$BEGINDATA", "3000") },
	"padding after the events":       func(f *file) { f.Trailer = strings.Repeat("\x00", 20); moveEnd(f, 20) },
	"doubled final delimiter":        func(f *file) { f.Ending = "//" },
	"missing final delimiter":        func(f *file) { f.Ending = "" },
	"padded TEXT":                    func(f *file) { f.Ending = "/  \x00"; with(f, "$TOT", " 2   ") },
	"empty values":                   func(f *file) { with(f, "$COM", "", "$P1S", "", "#note", "") },
	"delimiters in values and keys":  func(f *file) { with(f, "$FIL", "//data//a//", "#a//b", "c") },
	"doubled delimiter before a key": func(f *file) { with(f, "$P1N", "C1/") },
	"keys in lower case":             func(f *file) { delete(f.Keywords, "$PAR"); with(f, "$par", "2") },
	"supplemental TEXT after DATA": func(f *file) {
		delete(f.Keywords, "$P2B")
		f.Trailer = "/$P2B/32/"
		with(f, "$BEGINSTEXT", strconv.Itoa(f.End+1), "$ENDSTEXT", strconv.Itoa(f.End+len(f.Trailer)))
	},
	"supplemental TEXT that is not there": func(f *file) { with(f, "$BEGINSTEXT", "90000", "$ENDSTEXT", "99000") },
	"broken spillover":                    func(f *file) { with(f, "$SPILLOVER", "2,C1,C2,1,0,0") },
	"$NEXTDATA to nowhere":                func(f *file) { with(f, "$NEXTDATA", "99999") },
}

func TestQuirksChangeNothing(t *testing.T) {
	for name, quirk := range quirks {
		t.Run(name, func(t *testing.T) {
			f := fcstest.Floats(2, events...)
			quirk(f)
			data, _ := read(t, f.Bytes(), 1)
			if m := data.Measures[0]; !slices.Equal(m.Coords, events) || !slices.Equal(data.ColumnNames(), []string{"C1", "C2"}) || m.Spillover != nil {
				t.Errorf("got %v in %v", m, data.Columns)
			}
		})
	}
}

func TestWhatCannotBeSettledIsRefused(t *testing.T) {
	for phrase, fault := range map[string]func(f *file){
		"at bytes 4088 to 4103 and TEXT at 4096": func(f *file) { f.Begin, f.End = f.Begin-8, f.End-8 },
		"(1 events, or 8 bytes) does not settle": func(f *file) { with(f, "$TOT", "1") },
		"at bytes 0 to 0 and TEXT at 0 to 0":     func(f *file) { f.Begin, f.End = 0, 0; with(f, "$BEGINDATA", "0", "$ENDDATA", "0") },
		"in a file of 4108 bytes":                func(f *file) { f.Data = f.Data[:12] },
		"it is truncated":                        func(f *file) { with(f, "$TOT", "4000000000") },
		"no events":                              func(f *file) { with(f, "$TOT", "0") },
		"list mode":                              func(f *file) { with(f, "$MODE", "U") },
		"$BYTEORD":                               func(f *file) { with(f, "$BYTEORD", "1,1") },
		`$DATATYPE "A"`:                          func(f *file) { with(f, "$DATATYPE", "A") },
		"$PAR":                                   func(f *file) { with(f, "$PAR", "999999999") },
		"version":                                func(f *file) { f.Version = "9.0" },
	} {
		f := fcstest.Floats(2, events...)
		fault(f)
		_, _, err := Read(t.Context(), f.Bytes(), 1, budget.New(1<<20, 1))
		if _, ok := errors.AsType[*invalid.Error](err); !ok || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want a refusal with %q", err, phrase)
		}
	}
}

func TestChannels(t *testing.T) {
	data, notes := read(t, with(fcstest.Floats(4, events...),
		"$P1N", "FL1", "$P1S", "GFP//FITC \xb5m", "$P2N", "FL1", "$P3N", "TIME", "$P4TYPE", "Time", "SPILL", "2,FL1,2,1,0.25,0,1").Bytes(), 1)
	columns := []dataset.Column{{Name: "FL1", Stain: "GFP/FITC µm"}, {Name: "FL1_2"}, {Name: "TIME", Time: true}, {Name: "C4", Time: true}}
	spillover := &dataset.Spillover{Columns: []string{"FL1", "FL1_2"}, Matrix: [][]float64{{1, 0.25}, {0, 1}}}
	if !slices.Equal(data.Columns, columns) || !reflect.DeepEqual(data.Measures[0].Spillover, spillover) || !strings.Contains(notes, "FL1_2") {
		t.Errorf("got %v, %v, %s", data.Columns, data.Measures[0].Spillover, notes)
	}
}

func TestSeveralDataSets(t *testing.T) {
	first := fcstest.Floats(2, events...)
	first.Trailer = string(fcstest.Floats(1, 9).Bytes())
	content := with(first, "$NEXTDATA", strconv.Itoa(first.End+1)).Bytes()
	one, notes := read(t, content, 1)
	two, _ := read(t, content, 2)
	_, _, err := Read(t.Context(), content, 3, budget.New(1<<20, 1))
	if !slices.Equal(one.Measures[0].Coords, events) || two.Measures[0].Coords[0] != 9 || !strings.Contains(notes, "data_set=2") || err == nil {
		t.Errorf("got %v, %v, %q, %v", one.Measures, two.Measures, notes, err)
	}
}

func FuzzRead(f *testing.F) {
	for _, quirk := range quirks {
		seed := with(fcstest.New("I", "3,4,1,2", make([]byte, 16), 32, 32), "$P1E", "4,1", "$P1R", "1024", "SPILL", "1,C1,1")
		quirk(seed)
		f.Add(seed.Bytes())
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		data, _, err := Read(t.Context(), content, 1+len(content)%7/6, budget.New(1<<30, 1))
		if _, refused := errors.AsType[*invalid.Error](err); err != nil && !refused {
			t.Fatal(err)
		}
		if err == nil && (data.Values() > int64(len(content)) || data.Points(0) == 0) {
			t.Fatalf("%d values from %d bytes", data.Values(), len(content))
		}
	})
}
