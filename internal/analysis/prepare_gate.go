package analysis

import (
	"context"
	"hash/crc32"
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
)

// thin keeps, of each sample, the points whose indices choose returns.
func (w *preparation) thin(ctx context.Context, outcome *PrepareOutcome, choose func(measure int) []int) error {
	err := parallel.For(ctx, w.data.Len(), func(_, i int) error {
		m, kept := &w.data.Measures[i], choose(i)
		if len(kept) == w.data.Points(i) || ctx.Err() != nil {
			return ctx.Err()
		}
		if *m, w.owned[i] = m.WithPoints(w.data.Dim(), kept), true; m.Weights == nil {
			m.Total = float64(len(kept))
		} else if m.Total == 0 {
			*m = dataset.Measure{ID: m.ID} // its points have no weight
		}
		return nil
	})
	outcome.Totals = w.totals()
	return err
}

// gate keeps the points, or the bins by their centres, that are inside, or else those outside.
func (s stepPlanner) gate(inside func(point []float64) bool) prepareOperation {
	const checkEvery = 1 << 10
	return func(ctx context.Context, work *preparation, outcome *PrepareOutcome) error {
		data := work.data
		choose := func(n int, point func(j int) []float64) (kept []int) {
			for j := 0; j < n && (j%checkEvery != 0 || ctx.Err() == nil); j++ {
				if inside(point(j)) != s.Outside {
					kept = append(kept, j)
				}
			}
			return kept
		}
		if data.Kind == dataset.Samples {
			return work.thin(ctx, outcome, func(i int) []int { return choose(data.Points(i), data.Cloud(i).Point) })
		}
		centre := make([]float64, data.Dim())
		bins := choose(data.Grid.Len(), func(bin int) []float64 {
			data.Grid.Node(centre, bin)
			return centre
		})
		err := parallel.For(ctx, data.Len(), func(_, i int) error {
			m, masses := &data.Measures[i], make([]float64, data.Grid.Len())
			for _, bin := range bins {
				masses[bin] = m.Weights[bin]
			}
			m.Weights, m.Total = masses, m.Total*otcore.Normalize(masses)
			return nil
		})
		outcome.Totals = work.totals()
		return err
	}
}

func (s stepPlanner) planRectangle() (prepareOperation, error) {
	columns, err := s.columns()
	if err != nil {
		return nil, err
	}
	if s.Min == nil && s.Max == nil {
		return nil, s.refuse("", "a rectangle needs min, max or both, with a value or null for each column")
	}
	lo, err := s.bounds("min", s.Min, math.Inf(-1))
	if err != nil {
		return nil, err
	}
	hi, err := s.bounds("max", s.Max, math.Inf(1))
	if err != nil {
		return nil, err
	}
	for j := range columns {
		if lo[j] > hi[j] {
			return nil, s.refuse("min", "%v is above the max of %v in column %q; swap them", lo[j], hi[j], s.Columns[j])
		}
	}
	return s.gate(func(point []float64) bool {
		for j, k := range columns {
			if point[k] < lo[j] || point[k] > hi[j] {
				return false
			}
		}
		return true
	}), nil
}

func (s stepPlanner) bounds(field string, given []*float64, open float64) ([]float64, error) {
	if given != nil && len(given) != len(s.Columns) {
		return nil, s.refuse(field, "has %d values for %d columns; give one for each, with null for no bound", len(given), len(s.Columns))
	}
	bounds := slices.Repeat([]float64{open}, len(s.Columns))
	for j, bound := range given {
		if bound != nil {
			bounds[j] = *bound
		}
	}
	return bounds, nil
}

func (s stepPlanner) planPolygon() (prepareOperation, error) {
	columns, err := s.columns()
	switch {
	case err != nil:
		return nil, err
	case len(columns) != 2:
		return nil, s.refuse("columns", "a polygon lies in two columns, and there are %d; name two", len(columns))
	case len(s.Vertices) < 3 || slices.ContainsFunc(s.Vertices, func(v []float64) bool {
		return len(v) != 2 || max(math.Abs(v[0]), math.Abs(v[1])) > dataset.MaxCoordinate
	}):
		return nil, s.refuse("vertices", "give at least three, each a pair of numbers within ±%g", dataset.MaxCoordinate)
	}
	return s.gate(func(point []float64) bool { return inPolygon(s.Vertices, point[columns[0]], point[columns[1]]) }), nil
}

// inPolygon counts the edges that a ray to the right crosses (the even-odd rule). The outline is inside.
func inPolygon(vertices [][]float64, x, y float64) (inside bool) {
	a := vertices[len(vertices)-1]
	for _, b := range vertices {
		if y >= min(a[1], b[1]) && y <= max(a[1], b[1]) {
			// The conversions keep the products from being fused, which would miss exact zeros.
			side := float64((b[0]-a[0])*(y-a[1])) - float64((b[1]-a[1])*(x-a[0]))
			if side == 0 && x >= min(a[0], b[0]) && x <= max(a[0], b[0]) {
				return true
			}
			if (a[1] > y) != (b[1] > y) && (side > 0) == (b[1] > a[1]) {
				inside = !inside
			}
		}
		a = b
	}
	return inside
}

// planSubsample draws without replacement and in order, by selection sampling. A
// measure's stream comes from its id, so its draw does not depend on the other measures.
func (s stepPlanner) planSubsample() (prepareOperation, error) {
	if (s.Size == 0) == (s.Fraction == 0) {
		return nil, s.refuse("", "subsample needs either size or fraction; give one of them")
	}
	return func(ctx context.Context, work *preparation, outcome *PrepareOutcome) error {
		return work.thin(ctx, outcome, func(i int) []int {
			n, size := work.data.Points(i), s.Size
			if size == 0 {
				size = max(int(math.Round(s.Fraction*float64(n))), 1)
			}
			random := otcore.Rand(s.seed, int(crc32.Update(uint32(s.index), crc32.IEEETable, []byte(work.data.Measures[i].ID))))
			kept := make([]int, 0, min(size, n))
			for j := 0; len(kept) < cap(kept); j++ {
				if random.IntN(n-j) < cap(kept)-len(kept) {
					kept = append(kept, j)
				}
			}
			return kept
		})
	}, nil
}
