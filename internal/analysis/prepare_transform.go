package analysis

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// prepareBlock is the number of coordinates between two looks at the context.
const prepareBlock = 1 << 15

// rewrite lets change write to the coordinates of each measure, a block of whole points at a time.
func (w *preparation) rewrite(ctx context.Context, change func(measure int, block []float64)) error {
	dim := w.data.Dim()
	return parallel.For(ctx, w.data.Len(), func(_, i int) error {
		m := &w.data.Measures[i]
		source := m.Coords
		if !w.owned[i] {
			m.Coords, w.owned[i] = make([]float64, len(source)), true
		}
		return parallel.Blocks(ctx, len(source), max(prepareBlock/dim, 1)*dim, func(_, lo, hi int) error {
			copy(m.Coords[lo:hi], source[lo:hi])
			change(i, m.Coords[lo:hi])
			return nil
		})
	})
}

// mapColumns replaces each value of the j-th of the columns by f(measure, j, value).
func (w *preparation) mapColumns(ctx context.Context, columns []int, f func(measure, j int, x float64) float64) error {
	forgetSpillover(w.data, columns)
	dim := w.data.Dim()
	return w.rewrite(ctx, func(i int, block []float64) {
		for j, k := range columns {
			for at := k; at < len(block); at += dim {
				block[at] = f(i, j, block[at])
			}
		}
	})
}

// forgetSpillover drops the matrices that no longer hold, as they are about linear values.
func forgetSpillover(data *dataset.Dataset, changed []int) {
	for i := range data.Measures {
		if m := &data.Measures[i]; m.Spillover != nil && slices.ContainsFunc(changed, func(k int) bool {
			return slices.Contains(m.Spillover.Columns, data.Columns[k].Name)
		}) {
			m.Spillover = nil
		}
	}
}

func (s stepPlanner) planTransform() (prepareOperation, error) {
	if s.Columns == nil {
		for _, k := range s.outline.Measured() {
			s.Columns = append(s.Columns, s.outline.Columns[k].Name)
		}
	}
	columns, err := s.columns()
	if err != nil {
		return nil, err
	}
	forgetSpillover(s.outline, columns)
	switch {
	case s.Type == "log":
		return s.planLog(columns), nil
	case s.Type == "standardize":
		return s.planStandardize(columns)
	case s.Cofactor == 0:
		return nil, s.refuse("cofactor", "is required by asinh; 5 is usual for mass cytometry, and 150 or more for flow")
	}
	return func(ctx context.Context, work *preparation, _ *PrepareOutcome) error {
		return work.mapColumns(ctx, columns, func(_, _ int, x float64) float64 { return math.Asinh(x / s.Cofactor) })
	}, nil
}

func (s stepPlanner) planLog(columns []int) prepareOperation {
	s.Base = cmp.Or(s.Base, math.E)
	logBase := math.Log(s.Base)
	return func(ctx context.Context, work *preparation, _ *PrepareOutcome) error {
		dim := work.data.Dim()
		for _, m := range work.data.Measures {
			for point := range slices.Chunk(m.Coords, dim) {
				if at := slices.IndexFunc(columns, func(k int) bool { return point[k]+s.Offset <= 0 }); at >= 0 {
					return s.refuse("", "measure %s has %v in column %s, and log needs positive values; use asinh, add an offset, or gate such points out first",
						invalid.Quote(m.ID), point[columns[at]], invalid.Quote(work.data.Columns[columns[at]].Name))
				}
			}
			if err := ctx.Err(); err != nil {
				return err
			}
		}
		return work.mapColumns(ctx, columns, func(_, _ int, x float64) float64 { return math.Log(x+s.Offset) / logBase })
	}
}

// standardization is the mean and the standard deviation of some columns.
type standardization struct{ center, scale []float64 }

func (s stepPlanner) planStandardize(columns []int) (prepareOperation, error) {
	s.Scope = cmp.Or(s.Scope, "pooled")
	given := s.Center != nil || s.Scale != nil
	if given && (s.Scope != "pooled" || len(s.Center) != len(columns) || len(s.Scale) != len(columns) || slices.Min(s.Scale) <= 0) {
		return nil, s.refuse("scale", "give a center and a positive scale for each of the %d columns, with the scope pooled, or give neither", len(columns))
	}
	return func(ctx context.Context, work *preparation, outcome *PrepareOutcome) error {
		each := make([]standardization, work.data.Len())
		if err := parallel.For(ctx, len(each), func(_, i int) error {
			if !given && work.data.Measures[i].Total > 0 {
				each[i] = standardizationOf(ctx, work.data.Cloud(i), columns)
			}
			return nil
		}); err != nil {
			return err
		}
		if s.Scope == "pooled" {
			pooled := standardization{s.Center, s.Scale}
			if !given {
				pooled = poolStandardizations(each, work.totals(), len(columns))
			}
			outcome.Center, outcome.Scale, each = pooled.center, pooled.scale, slices.Repeat([]standardization{pooled}, len(each))
		}
		return work.mapColumns(ctx, columns, func(i, j int, x float64) float64 { return (x - each[i].center[j]) / cmp.Or(each[i].scale[j], 1) })
	}, nil
}

// standardizationOf stops early, with nothing of use, when ctx ends.
func standardizationOf(ctx context.Context, cloud otcore.Cloud, columns []int) standardization {
	mean, s := cloud.Mean(), standardization{make([]float64, len(columns)), make([]float64, len(columns))}
	for i := 0; i < cloud.Len() && (i%prepareBlock != 0 || ctx.Err() == nil); i++ {
		point, mass := cloud.Point(i), cloud.Weight(i)
		for j, k := range columns {
			s.scale[j] += mass * (point[k] - mean[k]) * (point[k] - mean[k])
		}
	}
	for j, k := range columns {
		s.center[j], s.scale[j] = mean[k], math.Sqrt(s.scale[j])
	}
	return s
}

// poolStandardizations gives the moments of all points together, by the law of total variance.
func poolStandardizations(each []standardization, totals []float64, dim int) standardization {
	otcore.Normalize(totals)
	means := otcore.Cloud{Dim: dim}
	for i, s := range each {
		if s.center != nil {
			means.Coords, means.Weights = append(means.Coords, s.center...), append(means.Weights, totals[i])
		}
	}
	pooled := standardization{means.Mean(), make([]float64, dim)}
	for j, center := range pooled.center {
		var variance float64
		for i, s := range each {
			if s.center != nil {
				variance += totals[i] * (s.scale[j]*s.scale[j] + (s.center[j]-center)*(s.center[j]-center))
			}
		}
		pooled.scale[j] = cmp.Or(math.Sqrt(variance), 1)
	}
	return pooled
}

// unmixing undoes a spillover matrix S: a detector row y = x·S gives the dyes x = y·S⁻¹.
type unmixing struct {
	columns []int
	inverse *mat.Dense
}

func (s stepPlanner) planCompensate() (prepareOperation, error) {
	unmixings := make([]unmixing, s.outline.Len())
	for i := range unmixings {
		m := &s.outline.Measures[i]
		var err error
		switch {
		case s.Spillover != nil && i > 0:
			unmixings[i] = unmixings[0]
		case s.Spillover != nil:
			unmixings[i], err = s.unmix(s.Spillover, "the matrix")
		case m.Spillover != nil:
			unmixings[i], err = s.unmix(m.Spillover, "the matrix of measure "+invalid.Quote(m.ID))
		default:
			err = s.refuse("spillover", "measure %s has no spillover matrix: its file had none that could be read, or it is compensated or transformed already; "+
				"compensate once, before any transform, or give the matrix here", invalid.Quote(m.ID))
		}
		if m.Spillover = nil; err != nil {
			return nil, err
		}
	}
	return func(ctx context.Context, work *preparation, _ *PrepareOutcome) error {
		for i := range work.data.Measures {
			work.data.Measures[i].Spillover = nil
		}
		return work.rewrite(ctx, func(i int, block []float64) { unmixings[i].apply(block, work.data.Dim()) })
	}, nil
}

func (s stepPlanner) unmix(spillover *dataset.Spillover, whose string) (u unmixing, err error) {
	n := len(spillover.Columns)
	if n == 0 || len(spillover.Matrix) != n || slices.ContainsFunc(spillover.Matrix, func(row []float64) bool { return len(row) != n }) {
		return u, s.refuse("spillover", "%s must have %d rows of %[2]d entries, one for each of its columns", whose, n)
	}
	for _, name := range spillover.Columns {
		k, ok := s.outline.Column(name)
		if !ok || slices.Contains(u.columns, k) {
			return u, s.refuse("spillover", "%s needs the column %s, once; compensate before choosing columns; the columns here are %s",
				whose, invalid.Quote(name), invalid.List(s.outline.ColumnNames()))
		}
		u.columns = append(u.columns, k)
	}
	u.inverse = new(mat.Dense)
	if u.inverse.Inverse(mat.NewDense(n, n, slices.Concat(spillover.Matrix...))) != nil {
		return u, s.refuse("spillover", "%s is singular, so the dyes cannot be told apart; give another", whose)
	}
	return u, nil
}

func (u unmixing) apply(block []float64, dim int) {
	n, points := len(u.columns), len(block)/dim
	seen, dyes := make([]float64, 0, points*n), make([]float64, points*n)
	for point := range slices.Chunk(block, dim) {
		for _, k := range u.columns {
			seen = append(seen, point[k])
		}
	}
	simd.MatMul(dyes, seen, u.inverse.RawMatrix().Data, points, n, n)
	for i := range points {
		for j, k := range u.columns {
			block[i*dim+k] = dyes[i*n+j]
		}
	}
}
