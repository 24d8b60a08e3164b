package tabular

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wasserstat/wasserstat/internal/format/budget"
	"github.com/wasserstat/wasserstat/internal/format/number"
	"github.com/wasserstat/wasserstat/internal/format/raw"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

// Parquet returns the rows of a file of flat columns. Its lines are its rows, from 1.
func Parquet(content []byte, b *budget.Budget) (_ *Source, err error) {
	defer recoverDamage(&err)
	if err := checkParquetFooter(content, b); err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(bytes.NewReader(content), int64(len(content)), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, err
	}
	if err := checkParquetPages(content, file.Metadata(), b); err != nil {
		return nil, err
	}
	p, source := &parquetReader{groups: file.RowGroups(), budget: b}, &Source{names: []string{}}
	for _, field := range file.Schema().Fields() {
		if !field.Leaf() || field.Repeated() {
			return nil, invalid.Errorf("column %s holds lists or records; save a flat table, with one number or text in each cell", invalid.Quote(field.Name()))
		}
		source.names = append(source.names, string(bytes.ToValidUTF8([]byte(field.Name()), []byte("\uFFFD"))))
		p.converters = append(p.converters, converterOf(field.Type()))
	}
	source.next = p.next
	return source, nil
}

type parquetReader struct {
	groups     []parquet.RowGroup
	rows       parquet.Rows
	converters []converter
	line       int
	budget     *budget.Budget
}

func (p *parquetReader) next() (_ chunk, err error) {
	defer recoverDamage(&err)
	width := max(len(p.converters), 1)
	var rows rowsChunk
	buffer := make([]parquet.Row, max(1024/width, 1))
	for len(rows)*width < chunkCells && len(p.groups) > 0 {
		if p.rows == nil {
			p.rows = p.groups[0].Rows()
		}
		n, err := p.rows.ReadRows(buffer)
		cells, size := make([]cell, n*width), n*width
		for i, values := range buffer[:n] {
			p.line++
			r := row{p.line, cells[i*width : (i+1)*width]}
			for _, value := range values {
				if !value.IsNull() {
					r.cells[value.Column()] = p.converters[value.Column()](value)
					size += len(r.cells[value.Column()].text)
				}
			}
			rows = append(rows, r)
		}
		// Runs and dictionaries let a few bytes stand for a great many cells.
		if err := p.budget.Unpack(uint64(size)); err != nil {
			return nil, err
		}
		if errors.Is(err, io.EOF) || err == nil && n == 0 {
			err, p.rows, p.groups = p.rows.Close(), nil, p.groups[1:]
		}
		if err != nil {
			return nil, err
		}
	}
	if rows == nil {
		return nil, io.EOF
	}
	return rows, nil
}

// A converter makes a cell, with memory of its own, of a value that is not null.
type converter func(parquet.Value) cell

func converterOf(t parquet.Type) converter {
	var logical format.LogicalTypeValue
	if t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	switch logical := logical.(type) {
	case *format.DateType:
		return func(v parquet.Value) cell { return timeCell(time.Unix(int64(v.Int32())*86400, 0)) }
	case *format.TimestampType:
		perSecond := int64(time.Second / logical.Unit.Value.Duration())
		return func(v parquet.Value) cell {
			return timeCell(time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*(1e9/perSecond)))
		}
	case *format.DecimalType:
		return func(v parquet.Value) cell { return decimalCell(v, logical.Scale) }
	case *format.UUIDType:
		return func(v parquet.Value) cell { return cell{text: []byte(uuid.UUID(v.ByteArray()).String())} }
	case *format.Float16Type:
		half := raw.Type{Class: raw.Float, Size: 2}
		return func(v parquet.Value) cell { return floatCell(half.Value(half.Bits(v.ByteArray()))) }
	case *format.IntType:
		if !logical.IsSigned && logical.BitWidth == 32 {
			return func(v parquet.Value) cell { return floatCell(float64(v.Uint32())) }
		} else if !logical.IsSigned && logical.BitWidth == 64 {
			return func(v parquet.Value) cell {
				return cell{strconv.AppendUint(nil, v.Uint64(), 10), float64(v.Uint64()), true}
			}
		}
	}
	return plainCell
}

func plainCell(v parquet.Value) cell {
	switch v.Kind() {
	case parquet.Boolean:
		return truthCell(v.Boolean())
	case parquet.Int32:
		return floatCell(float64(v.Int32()))
	case parquet.Int64:
		c := floatCell(float64(v.Int64()))
		if math.Abs(c.value) >= 1<<53 { // an id keeps its digits
			c.text = strconv.AppendInt(nil, v.Int64(), 10)
		}
		return c
	case parquet.Float:
		return floatCell(float64(v.Float()))
	case parquet.Double:
		return floatCell(v.Double())
	case parquet.Int96:
		const unixEpoch = 2440588 // as a Julian day
		moment := v.Int96()
		return timeCell(time.Unix((int64(moment[2])-unixEpoch)*86400, int64(moment[1])<<32|int64(moment[0])))
	default:
		c := cell{text: trim(bytes.ToValidUTF8(v.ByteArray(), []byte("\uFFFD")))}
		c.value, c.number = number.Parse(c.text, noMark)
		return c
	}
}

func floatCell(x float64) cell {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return cell{text: strconv.AppendFloat(nil, x, 'g', -1, 64)}
	}
	return cell{value: x, number: true}
}

// decimalCell reads an integer, or the bytes of one in two's complement, over a power of ten.
func decimalCell(v parquet.Value, scale int32) cell {
	var unscaled big.Int
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		unscaled.SetInt64(v.Int64())
	} else if digits := v.ByteArray(); len(digits) > 0 && len(digits) <= 32 {
		if unscaled.SetBytes(digits); digits[0] >= 0x80 {
			unscaled.Sub(&unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
		}
	} else {
		return cell{text: []byte("NaN")}
	}
	text := strconv.AppendInt(append(unscaled.Append(nil, 10), 'e'), -int64(scale), 10)
	if x, ok := number.Parse(text, '.'); ok {
		return floatCell(x)
	}
	return cell{text: text}
}
