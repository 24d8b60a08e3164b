package inference

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

// Regression is the global Fréchet regression of Petersen and Müller. Its
// prediction at x is the mean of the vectors with weights 1 + (Xᵢ−X̄)ᵀS⁻¹(x−X̄),
// S being the covariance of the predictors, which is their least-squares fit.
type Regression struct {
	Slopes tangent.Matrix // what a unit of each column adds, in the data's units

	sample *Sample
	design *Design
}

// Regress fits the sample to the design.
func Regress(ctx context.Context, s *Sample, d *Design) (*Regression, error) {
	slopes, err := project(ctx, s.rows, d.basis)
	d.solve(slopes)
	floats.Scale(s.scale, slopes.Data)
	return &Regression{slopes, s, d}, err
}

// Predict returns the vector at the given value of each column.
func (r *Regression) Predict(at []float64) []float64 {
	vector := slices.Clone(r.sample.origin)
	for k, x := range at {
		simd.Axpy(x-r.design.Means[k], r.Slopes.Row(k), vector)
	}
	return vector
}

// Residuals returns each vector's squared distance from its prediction, once
// repair has made that valid in place.
func (r *Regression) Residuals(ctx context.Context, repair func(vector []float64)) ([]float64, error) {
	residuals := make([]float64, r.sample.Len())
	if r.sample.Variance == 0 {
		return residuals, nil
	}
	return residuals, parallel.Blocks(ctx, len(residuals), tileRows, func(_, lo, hi int) error {
		at := make([]float64, len(r.design.columns))
		for i := lo; i < hi; i++ {
			for k, column := range r.design.columns {
				at[k] = column[i]
			}
			fitted := r.Predict(at)
			repair(fitted)
			residuals[i] = simd.Distance2(fitted, r.sample.vector(r.sample.rows.Row(i)))
		}
		return nil
	})
}

// Test tests whether columns lo to hi explain anything that the others do not.
// Its statistic is the share that they explain of what the others leave, and it
// permutes those residuals (Freedman and Lane). With no others, that is R² and the test is exact.
func (r *Regression) Test(ctx context.Context, lo, hi int, p Permutations) (Test, error) {
	basis, err := r.design.basisEndingWith(ctx, lo, hi)
	if err != nil {
		return Test{}, err
	}
	s, others := r.sample, basis.Len()-(hi-lo)
	if others > 0 {
		if s, err = s.without(ctx, basis.Slice(0, others)); err != nil {
			return Test{}, err
		}
	}
	axes, n := basis.Len(), float64(s.Len())
	batch := max(1, 2*maxBatch/max(axes, 2))
	shares, err := permute(ctx, p, [][]int{identity(s.Len())}, batch, func() evaluator[float64] {
		c := newCombiner(s.points, basis, batch)
		return func(ctx context.Context, orders [][]int, shares []float64) error {
			err := c.combine(ctx, orders)
			for b := range orders {
				held, tested := c.sums.Slice(b*axes, b*axes+others).Data, c.sums.Slice(b*axes+others, (b+1)*axes).Data
				shares[b] = min(1, simd.Dot(tested, tested)/max(n-simd.Dot(held, held), n*leastVariance))
			}
			return err
		}
	})
	return newTest(shares), err
}

// without returns what orthonormal axes leave unexplained of the points.
func (s *Sample) without(ctx context.Context, axes tangent.Matrix) (*Sample, error) {
	coords, err := project(ctx, s.points, axes)
	if err != nil {
		return nil, err
	}
	rest := tangent.NewMatrix(s.Len(), s.points.Width)
	err = parallel.Blocks(ctx, s.Len(), tileRows, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			copy(rest.Row(i), s.points.Row(i))
			for k := range axes.Len() {
				simd.Axpy(-axes.Row(k)[i], coords.Row(k), rest.Row(i))
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return standardize(ctx, rest, s.noise)
}
