package analysis

import (
	"context"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/figure"
)

// DatasetFigures describes the figures of a dataset.
func DatasetFigures(ctx context.Context, _ *dataset.Dataset) ([]figure.Figure, error) {
	return nil, ctx.Err()
}
