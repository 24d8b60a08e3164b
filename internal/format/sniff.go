package format

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wasserstat/wasserstat/internal/format/npy"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

type fileFormat string

const (
	formatJSON    fileFormat = "json"
	formatCSV     fileFormat = "csv"
	formatXLSX    fileFormat = "xlsx"
	formatParquet fileFormat = "parquet"
	formatNPY     fileFormat = "npy"
	formatNPZ     fileFormat = "npz"
	formatFCS     fileFormat = "fcs"
	formatPNG     fileFormat = "png"
	formatJPEG    fileFormat = "jpeg"
	formatTIFF    fileFormat = "tiff"
	formatZip     fileFormat = "zip"
	formatGzip    fileFormat = "gzip"
)

var formatNames = map[string]fileFormat{
	"": "", "json": formatJSON, "csv": formatCSV, "tsv": formatCSV, "txt": formatCSV, "xlsx": formatXLSX, "parquet": formatParquet,
	"npy": formatNPY, "npz": formatNPZ, "fcs": formatFCS, "lmd": formatFCS, "png": formatPNG,
	"jpeg": formatJPEG, "jpg": formatJPEG, "tiff": formatTIFF, "tif": formatTIFF, "zip": formatZip,
}

func (o Options) declaredFormat() (fileFormat, error) {
	declared, ok := formatNames[strings.ToLower(o.Format)]
	if !ok {
		return "", invalid.Field("format", "%s is not a format; use json, csv, tsv, xlsx, parquet, npy, npz, fcs, png, jpeg, tiff or zip", invalid.Quote(o.Format))
	}
	return declared, nil
}

var signatures = []struct {
	prefix string
	format fileFormat
}{
	{npy.Magic, formatNPY},
	{"\x1f\x8b", formatGzip},
	{"PK\x03\x04", formatZip},
	{"PK\x05\x06", formatZip},
	{"PAR1\x15", formatParquet},
	{"\x89PNG", formatPNG},
	{"\xff\xd8\xff", formatJPEG},
	{"II*\x00", formatTIFF},
	{"MM\x00*", formatTIFF},
}

var (
	fcsSignature = regexp.MustCompile(`^FCS\d\.\d {2}`)
	jsonStart    = regexp.MustCompile(`^\s*(\{|//.*\n\s*\{|\x60+json|\[\s*[\[{"\]]|\[[-\d\s.,eE]*\]\s*$)`)
)

// sniff tells a binary format by its first bytes, and returns "" for what may be text.
func sniff(in *bufio.Reader) (fileFormat, error) {
	start, err := in.Peek(8)
	switch {
	case len(start) == 0 && err == io.EOF:
		return "", invalid.Errorf("the upload is empty; send a file, as with curl --data-binary @data.csv")
	case err != nil && !errors.Is(err, io.EOF):
		return "", err
	case fcsSignature.Match(start):
		return formatFCS, nil
	case bytes.HasPrefix(start, []byte("\xd0\xcf\x11\xe0")):
		return "", invalid.Errorf("this is an old .xls workbook, or one with a password; save it as .xlsx or CSV")
	}
	for _, signature := range signatures {
		if bytes.HasPrefix(start, []byte(signature.prefix)) {
			return signature.format, nil
		}
	}
	return "", nil
}

// openText decodes text by its byte-order mark, else by the declared charset,
// else as UTF-8, which its readers check. It also tells JSON from a table.
func (d *Decoder) openText(r io.Reader) (*bufio.Reader, fileFormat, error) {
	charset, err := htmlindex.Get(cmp.Or(d.options.Charset, "utf-8"))
	if err != nil {
		return nil, "", invalid.Field("charset", "%s is not a known encoding; use one such as utf-8, utf-16le or windows-1252", invalid.Quote(d.options.Charset))
	}
	var fallback transform.Transformer = transform.Nop
	if charset != unicode.UTF8 {
		fallback = charset.NewDecoder()
	}
	text := bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(fallback)))
	start, err := text.Peek(text.Size())
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, "", err
	case bytes.IndexByte(start, 0) >= 0:
		return nil, "", invalid.Errorf("this is neither text nor a format that is read (xlsx, Parquet, NPY, NPZ, FCS, PNG, JPEG, TIFF, zip, gzip); " +
			"if it is UTF-16 without a byte-order mark, add charset=utf-16le")
	case jsonStart.Match(start):
		return text, formatJSON, nil
	}
	return text, formatCSV, nil
}
