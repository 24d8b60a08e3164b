package inference

import (
	"errors"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/wasserstat/wasserstat/internal/otcore/resample"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

func normalColumns(seed int64, n, p int) [][]float64 {
	return slices.Collect(slices.Chunk(normalRows(seed, p, n).Data, n))
}

// leastSquares returns the coefficients, the intercept's first, and the residuals, by gonum's QR.
func leastSquares(x tangent.Matrix, columns [][]float64) (coefficients *mat.Dense, residuals tangent.Matrix) {
	n := x.Len()
	design := mat.NewDense(1+len(columns), n, slices.Concat(slices.Repeat([]float64{1}, n), slices.Concat(columns...))).T()
	coefficients, fitted := &mat.Dense{}, &mat.Dense{}
	if err := coefficients.Solve(design, mat.NewDense(n, x.Width, x.Data)); err != nil {
		panic(err)
	}
	fitted.Mul(design, coefficients)
	residuals = tangent.NewMatrix(n, x.Width)
	floats.SubTo(residuals.Data, x.Data, fitted.RawMatrix().Data)
	return coefficients, residuals
}

func squaresLeft(x tangent.Matrix, columns [][]float64) float64 {
	_, residuals := leastSquares(x, columns)
	return floats.Dot(residuals.Data, residuals.Data)
}

func TestRegressionIsLeastSquares(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		p, seed := rapid.IntRange(1, 5).Draw(rt, "p"), rapid.Int64().Draw(rt, "seed")
		n, width := rapid.IntRange(p+4, 140).Draw(rt, "n"), rapid.SampledFrom([]int{1, 9, 40}).Draw(rt, "width")
		x, columns := normalRows(seed, n, width), normalColumns(seed+1, n, p)
		fit := must(Regress(t.Context(), sampleOf(t, x), must(NewDesign(t.Context(), columns))))

		at := normalColumns(seed+2, p, 1)[0]
		coefficients, _ := leastSquares(x, columns)
		for k, got := range fit.Predict(at) {
			agree(rt, "prediction", got, floats.Dot(mat.Col(nil, k, coefficients), append([]float64{1}, at...)))
		}
		agree(rt, "residuals", floats.Sum(must(fit.Residuals(t.Context(), func([]float64) {}))), squaresLeft(x, columns))

		lo := rapid.IntRange(0, p-1).Draw(rt, "lo")
		hi := rapid.IntRange(lo+1, p).Draw(rt, "hi")
		test, others := must(fit.Test(t.Context(), lo, hi, Permutations{Count: 3, Seed: 5})), slices.Concat(columns[:lo], columns[hi:])
		agree(rt, "partial R²", test.Statistic, 1-squaresLeft(x, columns)/squaresLeft(x, others))

		_, residuals := leastSquares(x, others)
		order, shuffled := make([]int, n), tangent.NewMatrix(n, width)
		resample.New(5, n).Permutation(order, 2)
		for i, to := range order {
			copy(shuffled.Row(to), residuals.Row(i))
		}
		agree(rt, "permuted partial R²", test.Null[1], 1-squaresLeft(shuffled, columns)/squaresLeft(shuffled, others))
	})
}

func TestCollinearColumnsAreNamed(t *testing.T) {
	columns := normalColumns(1, 20, 4)
	floats.AddScaledTo(columns[3], columns[0], 300, columns[2])
	floats.AddConst(1e6, columns[3])
	_, err := NewDesign(t.Context(), columns)
	if fault, ok := errors.AsType[*CollinearError](err); !ok || !slices.Equal(fault.Columns, []int{0, 2, 3}) {
		t.Errorf("got %v, want columns 0, 2 and 3", err)
	}
}

func TestNothingIsLeftToExplainAfterAPerfectFit(t *testing.T) {
	columns := normalColumns(1, 20, 2)
	fit := must(Regress(t.Context(), sampleOf(t, line(columns[0]...)), must(NewDesign(t.Context(), columns))))
	cause, bystander := must(fit.Test(t.Context(), 0, 1, Permutations{Count: 99})), must(fit.Test(t.Context(), 1, 2, Permutations{Count: 99}))
	if cause.P != 0.01 || bystander.P != 1 || bystander.Statistic != 0 {
		t.Errorf("p = %g and %g, want 0.01 and 1", cause.P, bystander.P)
	}
}

func BenchmarkRegressionTest(b *testing.B) {
	fit := must(Regress(b.Context(), sampleOf(b, normalRows(1, 1060, 200)), must(NewDesign(b.Context(), normalColumns(2, 1060, 2)))))
	for b.Loop() {
		must(fit.Test(b.Context(), 0, 2, Permutations{Count: 1000}))
	}
}
