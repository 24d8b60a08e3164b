package tabular

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wasserstat/wasserstat/internal/format/budget"
)

// parquet-go allocates whatever a footer or a page claims to need, so the claims are tested first.

var errParquetClaim = errors.New("a size in its Parquet metadata does not fit the data")

func checkParquetFooter(content []byte, b *budget.Budget) error {
	end := len(content) - 8
	if end < 4 || string(content[end+4:]) != "PAR1" {
		return io.ErrUnexpectedEOF
	}
	size := int(binary.LittleEndian.Uint32(content[end:]))
	if size > end {
		return errParquetClaim
	}
	_, structs, err := walkThrift(content[end-size : end])
	if err != nil {
		return err
	}
	const structBytes = 256 // about, once decoded
	return b.Hold(structs, structBytes)
}

// walkThrift passes over one structure, which proves that all it claims is there.
func walkThrift(content []byte) (length, structs int, err error) {
	w := thriftWalk{Reader: new(thrift.CompactProtocol).NewReaderFromBytes(content)}
	err = w.value(thrift.STRUCT, 0)
	return w.BytesRead(), w.structs, err
}

type thriftWalk struct {
	thrift.Reader
	structs int
}

func (w *thriftWalk) value(t thrift.Type, depth int) (err error) {
	const maxDepth = 32
	switch {
	case depth > maxDepth:
		err = errParquetClaim
	case t == thrift.TRUE || t == thrift.FALSE || t == thrift.I8:
		_, err = w.ReadInt8()
	case t == thrift.I16 || t == thrift.I32 || t == thrift.I64:
		_, err = w.ReadInt64()
	case t == thrift.DOUBLE:
		_, err = w.ReadFloat64()
	case t == thrift.BINARY:
		_, err = w.ReadBytes()
	case t == thrift.LIST:
		var list thrift.List
		for list, err = w.ReadList(); err == nil && list.Size > 0; list.Size-- {
			err = w.value(list.Type, depth+1)
		}
	case t == thrift.STRUCT:
		err = w.fields(depth)
	default:
		err = errParquetClaim
	}
	return err
}

func (w *thriftWalk) fields(depth int) error {
	w.structs++
	for {
		field, err := w.ReadField()
		if err != nil || field.Type == thrift.STOP {
			return err
		}
		// A field's header holds its truth value.
		if field.Type != thrift.TRUE && field.Type != thrift.FALSE {
			if err := w.value(field.Type, depth+1); err != nil {
				return err
			}
		}
	}
}

func checkParquetPages(content []byte, file *format.FileMetaData, b *budget.Budget) error {
	var inflater pageInflater
	left := int64(len(content)) // columns may not share their pages
	for _, group := range file.RowGroups {
		if err := b.Unpack(uint64(max(group.NumRows, 0))); err != nil {
			return err
		}
		for _, column := range group.Columns {
			start, size := column.MetaData.DataPageOffset, column.MetaData.TotalCompressedSize
			if column.MetaData.DictionaryPageOffset != 0 {
				start = column.MetaData.DictionaryPageOffset
			}
			if left -= size; start < 0 || size < 0 || left < 0 || start > int64(len(content))-size {
				return errParquetClaim
			}
			for pages := content[start : start+size]; len(pages) > 0; {
				length, err := inflater.checkPage(pages, column.MetaData.Codec, group.NumRows, b)
				if err != nil {
					return err
				}
				pages = pages[length:]
			}
		}
	}
	return nil
}

// pageInflater keeps a decompressor from page to page.
type pageInflater struct {
	gzip gzip.Reader
	zstd *zstd.Decoder
}

// checkPage returns the length of the first page, header and all.
func (p *pageInflater) checkPage(pages []byte, codec format.CompressionCodec, rows int64, b *budget.Budget) (int, error) {
	length, _, err := walkThrift(pages)
	if err != nil {
		return 0, err
	}
	var header format.PageHeader
	if err := thrift.Unmarshal(new(thrift.CompactProtocol), pages[:length], &header); err != nil {
		return 0, err
	}
	v2, stored, claimed := header.DataPageHeaderV2.V, int(header.CompressedPageSize), int64(header.UncompressedPageSize)
	levels := int(v2.RepetitionLevelsByteLength) + int(v2.DefinitionLevelsByteLength)
	values := int64(max(header.DataPageHeader.V.NumValues, v2.NumValues))
	if levels < 0 || stored < levels || stored > len(pages)-length || values > rows || int64(header.DictionaryPageHeader.V.NumValues) > 8*claimed {
		return 0, errParquetClaim
	}
	if v2.IsCompressed.Valid && !v2.IsCompressed.V || stored == levels {
		codec = format.Uncompressed
	}
	if err := b.Unpack(uint64(claimed) + uint64(max(values, 0))); err != nil {
		return 0, err
	}
	size, err := p.inflatedSize(codec, pages[length+levels:length+stored], claimed)
	if err == nil && size != claimed-int64(levels) && size >= 0 {
		err = errParquetClaim
	}
	return length + stored, err
}

// inflatedSize returns what a page decompresses to, up to just past the claim, or -1 if its codec bounds that well enough.
func (p *pageInflater) inflatedSize(codec format.CompressionCodec, page []byte, claimed int64) (size int64, err error) {
	const lz4Ratio = 256 // also above Snappy's
	var r io.Reader
	switch codec {
	case format.Gzip:
		r, err = &p.gzip, p.gzip.Reset(bytes.NewReader(page))
	case format.Brotli:
		r = brotli.NewReader(bytes.NewReader(page))
	case format.Zstd:
		if p.zstd == nil {
			p.zstd, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20)) // the options are valid
		}
		r, err = p.zstd, p.zstd.Reset(bytes.NewReader(page))
	default:
		if claimed > lz4Ratio*int64(len(page))+1<<20 {
			return 0, errParquetClaim
		}
		if codec != format.Snappy {
			return -1, nil
		}
		n, err := snappy.DecodedLen(page)
		return int64(n), err
	}
	if err != nil {
		return 0, err
	}
	return io.Copy(io.Discard, io.LimitReader(r, claimed+1))
}
