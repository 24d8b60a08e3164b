package format

import (
	"context"
	"io"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/format/fcs"
)

func (d *Decoder) readFCS(ctx context.Context, f file, r io.Reader) (*dataset.Dataset, error) {
	// The whole file is needed: keywords that describe the events may follow them.
	content, err := d.whole(r)
	if err != nil {
		return nil, err
	}
	data, notes, err := fcs.Read(ctx, content, max(d.options.DataSet, 1), d.budget)
	for _, note := range notes {
		d.reading.note(f.name, "%s", note)
	}
	return data, err
}
