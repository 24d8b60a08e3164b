package format

import (
	"cmp"
	"context"
	"io"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/format/tabular"
)

// openTable returns the rows of text or of a Parquet file.
func (d *Decoder) openTable(found fileFormat, r io.Reader, delimiter string) (*tabular.Source, error) {
	if found == formatCSV {
		return tabular.Text(r, delimiter)
	}
	content, err := d.whole(r)
	if err != nil {
		return nil, err
	}
	return tabular.Parquet(content, d.budget)
}

func (d *Decoder) readTable(ctx context.Context, f file, source *tabular.Source) (*dataset.Dataset, error) {
	o := d.options
	data, account, err := tabular.Read(ctx, source, tabular.Options{
		Kind: o.Kind, Layout: o.Layout, ID: o.ID, Weight: o.Weight, Decimal: o.Decimal,
		Columns: o.Columns, Missing: o.Missing, Header: o.Header, Budget: d.budget,
	})
	if err != nil {
		return nil, err
	}
	r := &d.reading
	r.Layout, r.Delimiter, r.Decimal = cmp.Or(r.Layout, account.Layout), cmp.Or(r.Delimiter, account.Delimiter), cmp.Or(r.Decimal, account.Decimal)
	r.IDColumn, r.WeightColumn = cmp.Or(r.IDColumn, account.IDColumn), cmp.Or(r.WeightColumn, account.WeightColumn)
	r.Rows, r.DroppedRows, r.EmptyCells = r.Rows+account.Rows, r.DroppedRows+account.DroppedRows, r.EmptyCells+account.EmptyCells
	for _, note := range account.Notes {
		r.note(f.name, "%s", note)
	}
	return data, nil
}
