package format

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

// Options say how to read an upload. Those with tags are its query parameters.
type Options struct {
	Format    string       `query:"format" doc:"One of json, csv, tsv, xlsx, parquet, npy, npz, fcs, png, jpeg, tiff or zip. Default: told from the first bytes."`
	Kind      dataset.Kind `query:"kind" enum:"samples,histograms" doc:"Required for arrays. For a long table, histograms sums the rows that share coordinates."`
	Layout    string       `query:"layout" enum:"wide,long,columns" doc:"What a table holds: a histogram in each row (wide), a point in each row (long) or a 1-D sample in each column. Default: told from the header."`
	ID        string       `query:"id" doc:"The column that names the measures, or none for a table that is one measure. Default: a column named id or sample, else the first column of text."`
	Columns   []string     `query:"columns,explode" doc:"The columns or channels to keep as coordinates, separated by commas. Default: all that hold numbers."`
	Weight    string       `query:"weight" doc:"The column of a long table that holds each row's count or mass."`
	Missing   []string     `query:"missing,explode" doc:"Cells that mean a missing value, separated by commas; the word blank stands for an empty cell. Points that have one are dropped and counted."`
	Charset   string       `query:"charset" doc:"The encoding of text that has no byte-order mark, such as windows-1252. Default: utf-8."`
	Delimiter string       `query:"delimiter" enum:"comma,semicolon,tab,pipe,space" doc:"What separates a table's cells. Default: told from the first rows."`
	Decimal   string       `query:"decimal" enum:"point,comma" doc:"A table's decimal mark; the other sign may then group thousands. Default: told from the numbers."`
	Header    int          `query:"header" minimum:"0" doc:"The line of a table's header, from 1. Default: found below any titles."`
	Sheet     string       `query:"sheet" doc:"The sheet of a workbook, or the array of an NPZ file, to read."`
	DataSet   int          `query:"data_set" minimum:"0" doc:"The data set to read from FCS files that hold several, from 1. Default: 1."`
	Invert    string       `query:"invert" enum:"true,false" doc:"For images: true if dark pixels hold the mass, false if light ones do. Default: the border's shade is the background."`

	// The limits of one upload. Zero stands for the default.
	MaxBytes    int64 // both of the decompressed files and of their numbers in memory
	MaxPixels   int   // of one image
	MaxFiles    int   // including those in archives
	MaxMeasures int
}

// The default limits of one upload.
const (
	DefaultMaxBytes    = 4 << 30
	DefaultMaxPixels   = 1 << 25
	DefaultMaxFiles    = 100_000
	DefaultMaxMeasures = 1_000_000
)

func (o Options) resolved() Options {
	o.MaxBytes, o.MaxPixels = cmp.Or(o.MaxBytes, DefaultMaxBytes), cmp.Or(o.MaxPixels, DefaultMaxPixels)
	o.MaxFiles, o.MaxMeasures = cmp.Or(o.MaxFiles, DefaultMaxFiles), cmp.Or(o.MaxMeasures, DefaultMaxMeasures)
	o.Columns = slices.DeleteFunc(splitList(o.Columns), func(name string) bool { return name == "" })
	o.Missing = splitList(o.Missing)
	return o
}

func splitList(lists []string) []string {
	var items []string
	for _, list := range lists {
		for item := range strings.SplitSeq(list, ",") {
			items = append(items, strings.TrimSpace(item))
		}
	}
	return items
}

// checkUsed refuses an option that none of the formats read has a use for.
func (o Options) checkUsed(read []fileFormat) error {
	tables := []fileFormat{formatCSV, formatXLSX, formatParquet}
	for _, option := range []struct {
		name    string
		set     bool
		formats []fileFormat
	}{
		{"layout", o.Layout != "", tables},
		{"id", o.ID != "", tables},
		{"weight", o.Weight != "", tables},
		{"missing", len(o.Missing) > 0, append([]fileFormat{formatNPY, formatNPZ, formatFCS}, tables...)},
		{"delimiter", o.Delimiter != "", []fileFormat{formatCSV}},
		{"decimal", o.Decimal != "", tables},
		{"header", o.Header != 0, []fileFormat{formatCSV, formatXLSX}},
		{"sheet", o.Sheet != "", []fileFormat{formatXLSX, formatNPZ}},
		{"data_set", o.DataSet != 0, []fileFormat{formatFCS}},
		{"invert", o.Invert != "", []fileFormat{formatPNG, formatJPEG, formatTIFF}},
	} {
		if option.set && !slices.ContainsFunc(read, func(f fileFormat) bool { return slices.Contains(option.formats, f) }) {
			return invalid.Field(option.name, "does not apply to %s files; remove it", read[0])
		}
	}
	return nil
}
