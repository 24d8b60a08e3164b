// Package format turns files into datasets, and datasets and tables into files.
// Every fault in a file is an *invalid.Error that names its place.
package format

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/format/budget"
	"github.com/wasserstat/wasserstat/internal/format/npy"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

// readAhead is small, so that bulk reads go straight to their destination.
const readAhead = 4 << 10

// Decoder makes one dataset of the files of one upload.
type Decoder struct {
	options Options
	budget  *budget.Budget
	reading Reading

	files, measures int
	formats         []fileFormat
	parts           []part
	labelTables     []labelTable
}

// part is the unsealed dataset of one file. Measures that the file does not name have no id yet.
type part struct {
	file file
	data *dataset.Dataset
}

// file is where bytes come from.
type file struct {
	name  string // empty for a raw body
	depth int    // the archives around it
}

// stem returns the name without folders or extension. Only a format's own
// extension goes: older cytometers tell their tubes apart by what follows the dot.
func (f file) stem() string {
	return withoutExtension(f.name[strings.LastIndexByte(f.name, '/')+1:])
}

func withoutExtension(name string) string {
	extension := path.Ext(name)
	if strings.EqualFold(extension, ".gz") {
		name = strings.TrimSuffix(name, extension)
		extension = path.Ext(name)
	}
	if formatNames[strings.ToLower(strings.TrimPrefix(extension, "."))] != "" {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

// NewDecoder returns a Decoder for one upload.
func NewDecoder(options Options) *Decoder {
	options = options.resolved()
	return &Decoder{options: options, budget: budget.New(options.MaxBytes, options.MaxMeasures)}
}

// Add reads one file, or a raw body, whose name is empty. An error of r itself is returned as it is.
func (d *Decoder) Add(ctx context.Context, filename string, r io.Reader) error {
	return receive(ctx, filename, r, d.add)
}

// AddLabels reads a table of labels, which Finish joins to the measures by id.
func (d *Decoder) AddLabels(ctx context.Context, filename string, r io.Reader) error {
	return receive(ctx, cmp.Or(filename, "labels"), r, d.addLabels)
}

// Finish returns the sealed dataset, and the account of how it was read.
func (d *Decoder) Finish(ctx context.Context) (*dataset.Dataset, Reading, error) {
	if len(d.parts) == 0 {
		return nil, Reading{}, invalid.Errorf("the upload has no file of measures; send one as the body, or as a part named file")
	}
	if err := d.options.checkUsed(d.formats); err != nil {
		return nil, Reading{}, err
	}
	data, err := d.merge(ctx)
	if err != nil {
		return nil, Reading{}, err
	}
	for _, labels := range d.labelTables {
		if err := d.join(data, labels); err != nil {
			return nil, Reading{}, inFile(labels.file, err)
		}
	}
	if err := data.SealUnsorted(ctx); err != nil {
		return nil, Reading{}, err
	}
	d.reading.Files = len(d.parts)
	d.reading.Format = strings.Join(mapped(d.formats, func(f fileFormat) string { return string(f) }), ",")
	return data, d.reading, nil
}

// receive runs read, and tells a failed connection or an ended request from a fault in the file.
func receive(ctx context.Context, filename string, r io.Reader, read func(context.Context, file, io.Reader) error) error {
	f, source := file{name: cleanName(filename)}, &watchedReader{r: r}
	if err := read(ctx, f, source); err != nil {
		return cmp.Or(source.err, ctx.Err(), inFile(f, err))
	}
	return nil
}

func cleanName(name string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(name, `\`, "/"), "\uFFFD")
}

type watchedReader struct {
	r   io.Reader
	err error
}

func (w *watchedReader) Read(p []byte) (int, error) {
	n, err := w.r.Read(p)
	if err != nil && err != io.EOF {
		w.err = err
	}
	return n, err
}

// inFile makes a refusal of whatever a parser reports, and names the file in it.
func inFile(f file, err error) error {
	refusal := invalid.Error{Message: "the file is damaged (" + strings.ToValidUTF8(err.Error(), "?") + "); save or export it again"}
	if known, ok := errors.AsType[*invalid.Error](err); ok {
		refusal = *known
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		refusal.Message = "the file is truncated: it ends before all its data; send it whole, with curl --data-binary rather than -d"
	}
	if f.name != "" && refusal.Field != "" {
		refusal.Message += " (in file " + invalid.Quote(f.name) + ")"
	} else if f.name != "" {
		refusal.Message = "file " + invalid.Quote(f.name) + ": " + refusal.Message
	}
	return &refusal
}

func (d *Decoder) countFile() error {
	if d.files++; d.files > d.options.MaxFiles {
		return d.tooManyFiles()
	}
	return nil
}

func (d *Decoder) tooManyFiles() error {
	return invalid.TooLarge("there are more than %d files, the limit for one upload; split it", d.options.MaxFiles)
}

func (d *Decoder) add(ctx context.Context, f file, r io.Reader) error {
	if err := d.countFile(); err != nil {
		return err
	}
	in, found, err := d.open(ctx, r)
	if err != nil {
		return err
	}
	if found == formatZip {
		return d.addZip(ctx, f, in)
	}
	declared, err := d.options.declaredFormat()
	if err != nil {
		return err
	}
	if found == formatCSV && declared == formatJSON || found == formatJSON && declared == formatCSV {
		found = declared
	}
	return d.keep(ctx, f, found, func() (*dataset.Dataset, error) { return d.read(ctx, f, found, in) })
}

// keep reads a file of a known format as the next part, within the options.
func (d *Decoder) keep(ctx context.Context, f file, found fileFormat, read func() (*dataset.Dataset, error)) error {
	declared, err := d.options.declaredFormat()
	if err != nil {
		return err
	}
	if declared != "" && declared != found && (declared != formatZip || f.depth == 0 && found != formatNPZ) {
		return invalid.Field("format", "is %s, but the file's first bytes are those of %s; remove the option, or send the right file", declared, found)
	}
	data, err := read()
	if err != nil {
		return err
	}
	if d.options.Kind != "" && d.options.Kind != data.Kind {
		return invalid.Field("kind", "is %s, but this %s file holds %s; remove the option", d.options.Kind, found, data.Kind)
	}
	isTable := found == formatCSV || found == formatXLSX || found == formatParquet
	if len(d.options.Columns) > 0 && !isTable {
		columns, err := data.FindColumns("columns", d.options.Columns)
		if err == nil && data.Kind == dataset.Histograms {
			err = data.Seal(ctx) // a marginal needs weights that fit the grid
		}
		if err != nil {
			return err
		}
		if data, err = data.WithColumns(ctx, columns); err != nil {
			return err
		}
	}
	if !isTable && found != formatJSON && data.Kind == dataset.Samples {
		d.dropMissing(data)
	}
	if !slices.Contains(d.formats, found) {
		d.formats = append(d.formats, found)
	}
	d.parts = append(d.parts, part{f, data})
	d.measures += data.Len()
	return d.budget.Measures(d.measures)
}

// open tells a file's format, looking through gzip, and returns its bytes, or its text as UTF-8.
func (d *Decoder) open(ctx context.Context, r io.Reader) (*bufio.Reader, fileFormat, error) {
	in := bufio.NewReaderSize(r, readAhead)
	found, err := sniff(in)
	for layers := 0; err == nil && found == formatGzip; layers++ {
		if in, err = d.gunzip(ctx, in, layers); err == nil {
			found, err = sniff(in)
		}
	}
	if err != nil || found != "" {
		return in, found, err
	}
	return d.openText(in)
}

func (d *Decoder) read(ctx context.Context, f file, found fileFormat, r io.Reader) (*dataset.Dataset, error) {
	switch found {
	case formatJSON:
		return d.readJSON(ctx, r)
	case formatNPY:
		array, err := npy.Open(r)
		if err != nil {
			return nil, err
		}
		return d.readStack(ctx, array)
	case formatFCS:
		return d.readFCS(ctx, f, r)
	case formatPNG, formatJPEG, formatTIFF:
		return d.readImage(f, found, r)
	}
	rows, err := d.openTable(found, r, d.options.Delimiter)
	if err != nil {
		return nil, err
	}
	return d.readTable(ctx, f, rows)
}
