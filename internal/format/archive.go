package format

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/format/tabular"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

// maxNesting allows a zip of workbooks or of zips, and a gzipped file sent with gzip.
const maxNesting = 2

func (d *Decoder) gunzip(ctx context.Context, r io.Reader, layers int) (*bufio.Reader, error) {
	if layers == maxNesting {
		return nil, invalid.Errorf("it is gzipped more than %d times; compress it once", maxNesting)
	}
	unpacked, err := gzip.NewReader(r)
	if err != nil {
		return nil, err
	}
	return bufio.NewReaderSize(d.budget.Unpacking(ctx, unpacked), readAhead), nil
}

// whole reads a file that cannot be parsed as a stream.
func (d *Decoder) whole(r io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(r, d.options.MaxBytes+1))
	if err == nil && int64(len(content)) > d.options.MaxBytes {
		return nil, d.budget.Hold(len(content))
	}
	return content, err
}

// archive is a zip, as workbooks and NPZ files also are.
type archive struct {
	content []byte
	members []*zip.File // without folders, and the hidden files that operating systems add
}

var clutter = regexp.MustCompile(`(?i)(^|/)(__MACOSX/|\.[^./]|~\$|thumbs\.db$|desktop\.ini$)|/$`)

func (d *Decoder) openArchive(r io.Reader) (*archive, error) {
	content, err := d.whole(r)
	if err != nil {
		return nil, err
	}
	// Paths are only ever names here, so none is insecure.
	reader, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, err
	}
	reader.RegisterDecompressor(zip.Deflate, flate.NewReader)
	a := &archive{content: content}
	for _, member := range reader.File {
		// Package zip reads no more of a member than this claim.
		if err := d.budget.Unpack(member.UncompressedSize64); err != nil {
			return nil, err
		}
		member.Name = cleanName(member.Name)
		if member.Flags&1 != 0 {
			return nil, invalid.Errorf("the zip has a password; make one without")
		}
		if !clutter.MatchString(member.Name) {
			a.members = append(a.members, member)
		}
	}
	if len(a.members) > d.options.MaxFiles {
		return nil, d.tooManyFiles()
	}
	return a, nil
}

func (a *archive) format() fileFormat {
	switch {
	case slices.ContainsFunc(a.members, func(m *zip.File) bool { return m.Name == "xl/workbook.xml" }):
		return formatXLSX
	case len(a.members) > 0 && !slices.ContainsFunc(a.members, func(m *zip.File) bool { return path.Ext(m.Name) != ".npy" }):
		return formatNPZ
	}
	return formatZip
}

// readMember runs read on a member's bytes, and names it in any error.
func readMember(member *zip.File, read func(io.Reader) error) error {
	r, err := member.Open()
	if err == nil {
		defer r.Close()
		if err = read(r); err == nil {
			_, err = io.Copy(io.Discard, r) // its checksum is tested at its end
		}
	}
	if err != nil {
		return inFile(file{name: member.Name}, err)
	}
	return nil
}

func (d *Decoder) addZip(ctx context.Context, f file, r io.Reader) error {
	a, err := d.openArchive(r)
	if err != nil {
		return err
	}
	switch found := a.format(); {
	case found == formatXLSX:
		return d.keep(ctx, f, found, func() (*dataset.Dataset, error) {
			source, err := tabular.Workbook(a.content, d.options.Sheet, d.budget)
			if err != nil {
				return nil, err
			}
			return d.readTable(ctx, f, source)
		})
	case found == formatNPZ:
		return d.keep(ctx, f, found, func() (*dataset.Dataset, error) { return d.readNPZ(ctx, f, a) })
	case f.depth == maxNesting:
		return invalid.Errorf("zips are nested more than %d deep; put the files in one zip", maxNesting)
	case slices.ContainsFunc(a.members, func(m *zip.File) bool { return m.Name == "content.xml" || m.Name == "[Content_Types].xml" }):
		return invalid.Errorf("this is an office document, but not an .xlsx workbook; save it as .xlsx or CSV")
	}
	return d.addMembers(ctx, f, a)
}

var (
	labelsName = regexp.MustCompile(`(?i)^(labels|metadata|meta|.*_meta)\.(csv|tsv|txt|xlsx|parquet)$`)
	notData    = regexp.MustCompile(`(?i)^(readme|licen[cs]e).*|\.(md|pdf|xml|html?|wsp|docx?|pptx?|log|py|r)$`)
)

// addMembers reads a zip's files. Beside FCS files or images, others are
// paperwork; beside FCS files, so are images.
func (d *Decoder) addMembers(ctx context.Context, f file, a *archive) error {
	ranks, top := make([]int, len(a.members)), 1
	for i, member := range a.members {
		if !notData.MatchString(path.Base(member.Name)) {
			ranks[i] = rank(member)
		}
		top = max(top, ranks[i])
	}
	before := len(d.parts)
	for i, member := range a.members {
		add := d.add
		if labelsName.MatchString(path.Base(member.Name)) && len(a.members) > 1 {
			add = d.addLabels
		} else if ranks[i] < top && (ranks[i] == 0 || !isMeasureFile(member.Name, top)) {
			d.reading.note(f.name, "skipped %s, which is not a file of measures like the others", invalid.Quote(member.Name))
			continue
		}
		if err := readMember(member, func(r io.Reader) error { return add(ctx, file{member.Name, f.depth + 1}, r) }); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	if len(d.parts) == before {
		return invalid.Errorf("the zip holds no file of measures; put tables, arrays, FCS files or images in it")
	}
	return nil
}

var formatRanks = map[fileFormat]int{formatPNG: 2, formatJPEG: 2, formatTIFF: 2, formatFCS: 3}

// rank orders members by how surely their first bytes show a measure.
func rank(member *zip.File) int {
	r, err := member.Open()
	if err != nil {
		return 1
	}
	defer r.Close()
	found, _ := sniff(bufio.NewReaderSize(r, 16)) // a fault shows when the member is read
	return max(formatRanks[found], 1)
}

// isMeasureFile reports whether a name is that of a file of the top rank,
// which must be read although it is compressed or damaged.
func isMeasureFile(name string, top int) bool {
	extension := path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
	return extension == ".zip" || formatRanks[formatNames[strings.TrimPrefix(extension, ".")]] == top
}
