package format

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/format/raw"
)

// A blob is the stored form of a dataset. All numbers are little-endian.
//
//	magic, uint32 version, uint64 length, blobHeader as JSON
//	for each measure: its coordinates, its weights, then each point label's codes
//
// Each of those is a run: a byte for the width (4 where float32 loses nothing,
// else 8), a uint64 count, and the numbers. A reader of version 1 must be kept
// for as long as the service exists, so these types are apart from the dataset's.
const (
	blobMagic   = "WSDS"
	blobVersion = 1
)

type blobHeader struct {
	Kind     string           `json:"kind"`
	Columns  []blobColumn     `json:"columns"`
	Axes     [][]float64      `json:"axes,omitempty"`
	Edges    []float64        `json:"edges,omitempty"`
	Image    bool             `json:"image,omitempty"`
	Labels   []blobLabel      `json:"labels,omitempty"`
	Recipe   []blobDerivation `json:"recipe,omitempty"`
	Measures []blobMeasure    `json:"measures"`
}

type blobColumn struct {
	Name  string `json:"name"`
	Stain string `json:"stain,omitempty"`
	Time  bool   `json:"time,omitempty"`
}

type blobLabel struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
}

type blobDerivation struct {
	Type      string          `json:"type"`
	DatasetID string          `json:"dataset_id"`
	Params    json.RawMessage `json:"params"`
}

type blobSpillover struct {
	Columns []string    `json:"columns"`
	Matrix  [][]float64 `json:"matrix"`
}

type blobMeasure struct {
	ID          string         `json:"id"`
	Total       float64        `json:"total"`
	PointLabels []blobLabel    `json:"point_labels,omitempty"` // the distinct values, which the codes index
	Spillover   *blobSpillover `json:"spillover,omitempty"`
}

// WriteBlob writes a sealed dataset in its stored form.
func WriteBlob(w io.Writer, d *dataset.Dataset) error {
	header := blobHeader{
		Kind: string(d.Kind), Axes: d.Grid.Axes, Edges: d.Edges, Image: d.Image,
		Columns: mapped(d.Columns, func(c dataset.Column) blobColumn { return blobColumn(c) }),
		Labels:  mapped(d.Labels, func(l dataset.Label) blobLabel { return blobLabel(l) }),
		Recipe:  mapped(d.Recipe, func(r dataset.Derivation) blobDerivation { return blobDerivation(r) }),
	}
	var runs [][]float64
	for _, m := range d.Measures {
		entry := blobMeasure{ID: m.ID, Total: m.Total, Spillover: (*blobSpillover)(m.Spillover)}
		runs = append(runs, m.Coords, m.Weights)
		for _, label := range m.PointLabels {
			values, codes := encodeLabel(label.Values)
			entry.PointLabels, runs = append(entry.PointLabels, blobLabel{label.Name, values}), append(runs, codes)
		}
		header.Measures = append(header.Measures, entry)
	}
	encoded, err := json.Marshal(header)
	if err != nil {
		return fmt.Errorf("encode dataset: %w", err)
	}
	// A bufio.Writer keeps its first error for Flush.
	out := bufio.NewWriterSize(w, 64<<10)
	_, _ = out.Write(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32([]byte(blobMagic), blobVersion), uint64(len(encoded))))
	_, _ = out.Write(encoded)
	for _, run := range runs {
		element := raw.Float32
		if !raw.FitsFloat32(run) {
			element = raw.Float64
		}
		_, _ = out.Write(binary.LittleEndian.AppendUint64(append(out.AvailableBuffer(), byte(element.Size)), uint64(len(run))))
		if err := raw.Write(out, element, run); err != nil {
			return err
		}
	}
	return out.Flush()
}

func encodeLabel(values []string) (distinct []string, codes []float64) {
	index := map[string]int{}
	codes = make([]float64, len(values))
	for i, value := range values {
		code, ok := index[value]
		if !ok {
			code, index[value], distinct = len(distinct), len(distinct), append(distinct, value)
		}
		codes[i] = float64(code)
	}
	return distinct, codes
}

// ReadBlob reads a stored dataset to its end, and seals it.
func ReadBlob(ctx context.Context, r io.Reader) (*dataset.Dataset, error) {
	in := bufio.NewReaderSize(r, 64<<10)
	header, err := readBlobHeader(in)
	if err != nil {
		return nil, fmt.Errorf("read stored dataset: %w", err)
	}
	d := &dataset.Dataset{
		Kind: dataset.Kind(header.Kind), Edges: header.Edges, Image: header.Image,
		Columns:  mapped(header.Columns, func(c blobColumn) dataset.Column { return dataset.Column(c) }),
		Labels:   mapped(header.Labels, func(l blobLabel) dataset.Label { return dataset.Label(l) }),
		Recipe:   mapped(header.Recipe, func(r blobDerivation) dataset.Derivation { return dataset.Derivation(r) }),
		Measures: make([]dataset.Measure, len(header.Measures)),
	}
	d.Grid.Axes = header.Axes
	runs := runReader{in, raw.NewReader(in)}
	for i, entry := range header.Measures {
		if d.Measures[i], err = runs.measure(ctx, entry); err != nil {
			return nil, fmt.Errorf("read stored measure %d: %w", i, err)
		}
	}
	// A store verifies its checksum at the end of the stream.
	if _, err := in.ReadByte(); err != io.EOF {
		return nil, errors.Join(errors.New("the stored dataset does not end after its last measure"), err)
	}
	if err := d.Seal(ctx); err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, errors.New("the stored dataset is damaged: " + err.Error()) // not wrapped, as no user is at fault
	}
	return d, nil
}

func readBlobHeader(r io.Reader) (*blobHeader, error) {
	var start [16]byte
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return nil, err
	}
	if string(start[:4]) != blobMagic {
		return nil, errors.New("it is not a dataset")
	}
	if version := binary.LittleEndian.Uint32(start[4:]); version != blobVersion {
		return nil, fmt.Errorf("it has version %d, and this server reads up to version %d; upgrade the server", version, blobVersion)
	}
	encoded, err := io.ReadAll(io.LimitReader(r, int64(binary.LittleEndian.Uint64(start[8:]))))
	if err != nil {
		return nil, err
	}
	header := new(blobHeader)
	return header, json.Unmarshal(encoded, header)
}

type runReader struct {
	in      io.Reader
	numbers *raw.Reader
}

func (r runReader) next(ctx context.Context) ([]float64, error) {
	var start [9]byte
	if _, err := io.ReadFull(r.in, start[:]); err != nil {
		return nil, err
	}
	element, count := raw.Type{Class: raw.Float, Size: int(start[0])}, int(binary.LittleEndian.Uint64(start[1:]))
	if element != raw.Float32 && element != raw.Float64 || count < 0 {
		return nil, errors.New("a run of numbers is damaged")
	}
	return r.numbers.Read(ctx, element, count)
}

func (r runReader) measure(ctx context.Context, entry blobMeasure) (m dataset.Measure, err error) {
	m = dataset.Measure{ID: entry.ID, Total: entry.Total, Spillover: (*dataset.Spillover)(entry.Spillover)}
	if m.Coords, err = r.next(ctx); err != nil {
		return m, err
	}
	if m.Weights, err = r.next(ctx); err != nil {
		return m, err
	}
	for _, label := range entry.PointLabels {
		codes, err := r.next(ctx)
		if err != nil {
			return m, err
		}
		values := make([]string, len(codes))
		for i, code := range codes {
			if !(code >= 0 && code < float64(len(label.Values))) {
				return m, errors.New("a point label is damaged")
			}
			values[i] = label.Values[int(code)]
		}
		m.PointLabels = append(m.PointLabels, dataset.Label{Name: label.Name, Values: values})
	}
	return m, nil
}

func mapped[A, B any](values []A, f func(A) B) []B {
	if values == nil {
		return nil
	}
	out := make([]B, len(values))
	for i, value := range values {
		out[i] = f(value)
	}
	return out
}
