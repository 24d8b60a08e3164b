package analysis

import (
	"context"
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
)

// distanceCellBytes is the memory that one cell of a matrix takes, as a number
// and in the buffers that encode it.
const distanceCellBytes = 80

// pairing is the pairs of measures that a matrix needs. Measures are numbered
// through the rows and then, if they are another dataset, through the columns.
type pairing struct {
	rows, columns *dataset.Dataset
	offset        int // the number of the first column's measure; 0 for a symmetric matrix
}

func newPairing(ctx context.Context, in *input, p *DistancesParams) (pairing, error) {
	selection := &p.AgainstSelect
	if p.Against == "" {
		if selection.IDs != nil || selection.Where != nil || selection.Columns != nil {
			return pairing{}, invalid.Field("params.against_select", "it needs against, a dataset's id; to choose within this dataset, use select")
		}
		return pairing{rows: in.data, columns: in.data}, nil
	}
	other, err := in.dataset(ctx, "params.against", p.Against)
	if err != nil {
		return pairing{}, err
	}
	if selection.Columns == nil && !slices.Equal(in.data.ColumnNames(), other.ColumnNames()) {
		if selection.Columns, err = matchingColumns(in.data, other); err != nil {
			return pairing{}, err
		}
	}
	if other, err = other.Select(ctx, *selection); err != nil {
		if refusal, ok := errors.AsType[*invalid.Error](err); ok {
			refusal.Field = strings.Replace(refusal.Field, "select", "against_select", 1)
		}
		return pairing{}, err
	}
	if other.Dim() != in.data.Dim() {
		return pairing{}, invalid.Field("params.against_select.columns", "the datasets have %d and %d dimensions; list one column for each of %s",
			in.data.Dim(), other.Dim(), invalid.List(in.data.ColumnNames()))
	}
	return pairing{rows: in.data, columns: other, offset: in.data.Len()}, nil
}

// unnamedColumn matches the names that columns get when a file gives none.
var unnamedColumn = regexp.MustCompile(`^([xyz]|x\d+)$`)

// matchingColumns returns the columns of other that stand for those of data: the
// ones with the same names or, if either dataset has no names, all of them in order.
func matchingColumns(data, other *dataset.Dataset) ([]string, error) {
	names, theirs := data.ColumnNames(), other.ColumnNames()
	missing := slices.IndexFunc(names, func(name string) bool {
		_, found := other.Column(name)
		return !found
	})
	named := func(name string) bool { return !unnamedColumn.MatchString(name) }
	switch {
	case missing < 0:
		return names, nil
	case len(names) == len(theirs) && (!slices.ContainsFunc(names, named) || !slices.ContainsFunc(theirs, named)):
		return theirs, nil
	}
	return nil, invalid.Field("params.against", "that dataset has no column %s, only %s; list in against_select.columns the ones that stand for %s, "+
		"or choose shared ones with select.columns", invalid.Quote(names[missing]), invalid.List(theirs), invalid.List(names))
}

func (g pairing) symmetric() bool { return g.offset == 0 }

// datasets returns the one or two datasets, in the order of the measures' numbers.
func (g pairing) datasets() []*dataset.Dataset {
	if g.symmetric() {
		return []*dataset.Dataset{g.rows}
	}
	return []*dataset.Dataset{g.rows, g.columns}
}

func (g pairing) measures() int { return g.offset + g.columns.Len() }

// measure returns the dataset that holds a numbered measure, and its index there.
func (g pairing) measure(number int) (*dataset.Dataset, int) {
	if number < g.offset {
		return g.rows, number
	}
	return g.columns, number - g.offset
}

func (g pairing) clouds() []otcore.Cloud {
	var clouds []otcore.Cloud
	for _, data := range g.datasets() {
		clouds = append(clouds, data.Clouds()...)
	}
	return clouds
}

// points returns the most points or occupied bins in any measure, and their total over all.
func (g pairing) points() (most int, total int64) {
	for _, data := range g.datasets() {
		for i := range data.Measures {
			n := occupiedPoints(data, i)
			most, total = max(most, n), total+int64(n)
		}
	}
	return most, total
}

func occupiedPoints(data *dataset.Dataset, i int) int {
	m := &data.Measures[i]
	if data.Kind == dataset.Histograms {
		return floats.Count(func(mass float64) bool { return mass > 0 }, m.Weights)
	}
	return len(m.Coords) / data.Dim()
}

// count returns the number of pairs. A symmetric matrix has one for each cell below its diagonal.
func (g pairing) count() int {
	if g.symmetric() {
		return g.rows.Len() * (g.rows.Len() - 1) / 2
	}
	return g.rows.Len() * g.columns.Len()
}

// pair returns the numbers of the two measures of pair k, the lower first.
func (g pairing) pair(k int) (a, b int) {
	if g.symmetric() {
		b = int((1 + math.Sqrt(float64(1+8*k))) / 2)
		return k - b*(b-1)/2, b
	}
	return k / g.columns.Len(), g.offset + k%g.columns.Len()
}

// each calls solve for every pair, in parallel, in batches of the given size.
// A lone pair has all the cores, and reports its own progress.
func (g pairing) each(ctx context.Context, batch int, progress otcore.Progress, solve func(k, a, b int, progress otcore.Progress) error) error {
	if g.count() == 1 {
		return solve(0, 0, 1, progress)
	}
	var done atomic.Int64
	return parallel.Blocks(ctx, g.count(), batch, func(_, lo, hi int) error {
		for k := lo; k < hi; k++ {
			a, b := g.pair(k)
			if err := solve(k, a, b, nil); err != nil {
				return err
			}
		}
		progress.Report(float64(done.Add(int64(hi-lo))) / float64(g.count()))
		return nil
	})
}

// matrix lays out one value for each pair. A symmetric matrix has a zero diagonal.
func (g pairing) matrix(value func(k int) float64) [][]float64 {
	matrix := rows(make([]float64, g.rows.Len()*g.columns.Len()), g.columns.Len())
	for k := range g.count() {
		a, b := g.pair(k)
		matrix[a][b-g.offset] = value(k)
		if g.symmetric() {
			matrix[b][a] = matrix[a][b]
		}
	}
	return matrix
}

// memory returns the bytes that the given number of matrices take.
func (g pairing) memory(matrices int) int64 {
	return int64(matrices) * int64(g.rows.Len()) * int64(g.columns.Len()) * distanceCellBytes
}

// cloudsMemory returns the bytes that clouds takes. It shares the memory of samples.
func (g pairing) cloudsMemory(points int64) int64 {
	if g.rows.Kind == dataset.Samples && g.columns.Kind == dataset.Samples {
		return 0
	}
	return 16 * points * int64(g.rows.Dim()+1)
}

// result returns a result without its matrices.
func (g pairing) result() *DistancesResult {
	r := &DistancesResult{Roster: newRoster(g.rows), Space: newSpace(g.rows)}
	if !g.symmetric() {
		r.Against = new(newRoster(g.columns))
	}
	return r
}
