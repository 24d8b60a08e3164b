package gpca

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

const (
	exactly = 1e-10 // the tolerance of eigenvectors that are a result
	roughly = 1e-4  // and of those that are a start

	// negligible is the share of the variance below which a direction is rounding noise.
	negligible = 1e-14
)

// principal returns the k leading eigenvectors of xᵀx among the vectors
// orthogonal to the rows of fixed, leaving out those with negligible variance.
//
// It is a block Krylov method with restarts: a small basis grows by the
// residuals of its best approximations, at one pass over x a step.
func principal(ctx context.Context, x, fixed tangent.Matrix, k int, tolerance float64) (tangent.Matrix, error) {
	const maxSteps = 300
	none := tangent.Matrix{Width: x.Width}
	total := simd.Dot(x.Data, x.Data)
	if total < 1e-280 {
		return none, nil
	}
	block := k + 2
	s := krylov{x: x, total: total, fixed: fixed, basis: none, images: none}
	fresh, rng := tangent.NewMatrix(block, x.Width), otcore.Rand(0, 0)
	for j := range fresh.Data {
		fresh.Data[j] = rng.Float64() - 0.5
	}
	// Starting from an image keeps every vector in the span of the data.
	for c := range block {
		reject(fresh.Row(c), fixed)
	}
	fresh, err := s.apply(ctx, fresh)
	if err != nil {
		return none, err
	}
	var values []float64
	for step := 0; fresh.Len() > 0 && step < maxSteps; step++ {
		if err := s.grow(ctx, fresh); err != nil || s.basis.Len() == 0 {
			return none, err
		}
		if values, err = s.rotate(3 * block); err != nil {
			return none, err
		}
		fresh = s.residuals(values[:min(block, len(values))], k, tolerance)
	}
	found := 0
	for found < min(k, len(values)) && values[found] > negligible {
		orient(s.basis.Row(found))
		found++
	}
	return s.basis.Slice(0, found), nil
}

// krylov holds orthonormal vectors and their images under xᵀx/total.
type krylov struct {
	x, fixed      tangent.Matrix
	total         float64
	basis, images tangent.Matrix
}

// apply returns the images of vectors, without their part in the fixed rows.
func (s *krylov) apply(ctx context.Context, vectors tangent.Matrix) (tangent.Matrix, error) {
	parts := newChunks(s.x)
	sums := tangent.NewMatrix(parts.count(), len(vectors.Data))
	err := parts.each(ctx, func(chunk, lo, hi int) {
		sum := tangent.Matrix{Width: s.x.Width, Data: sums.Row(chunk)}
		for i := lo; i < hi; i++ {
			row := s.x.Row(i)
			for c := range vectors.Len() {
				simd.Axpy(simd.Dot(row, vectors.Row(c))/s.total, row, sum.Row(c))
			}
		}
	})
	images := tangent.Matrix{Width: s.x.Width, Data: sumRows(sums)}
	for c := range images.Len() {
		reject(images.Row(c), s.fixed)
	}
	return images, err
}

// grow adds to the basis what is new in each vector.
func (s *krylov) grow(ctx context.Context, vectors tangent.Matrix) error {
	known := s.basis.Len()
	for c := range vectors.Len() {
		v := vectors.Row(c)
		if orthonormalize(v, s.basis) > negligible/100 && orthonormalize(v, s.fixed) > 0.5 && orthonormalize(v, s.basis) > 0.5 {
			s.basis.Data = append(s.basis.Data, v...)
		}
	}
	if s.basis.Len() == known {
		return ctx.Err()
	}
	images, err := s.apply(ctx, s.basis.Slice(known, s.basis.Len()))
	s.images.Data = append(s.images.Data, images.Data...)
	return err
}

// rotate replaces the basis by its best approximations to at most keep
// eigenvectors (Rayleigh–Ritz), and returns their eigenvalues.
func (s *krylov) rotate(keep int) ([]float64, error) {
	m := s.basis.Len()
	small := mat.NewSymDense(m, nil)
	for a := range m {
		for b := range a + 1 {
			small.SetSym(a, b, simd.Dot(s.basis.Row(a), s.images.Row(b)))
		}
	}
	values, rotation, err := eigen(small)
	if err != nil {
		return nil, err
	}
	keep = min(keep, m)
	s.basis, s.images = product(rotation.Slice(0, keep), s.basis), product(rotation.Slice(0, keep), s.images)
	return values[:keep], nil
}

// residuals returns those of the leading approximations that are still large,
// or none once the first k are small.
func (s *krylov) residuals(values []float64, k int, tolerance float64) tangent.Matrix {
	large := tangent.Matrix{Width: s.x.Width}
	for c, value := range values {
		if c >= k && large.Len() == 0 {
			break
		}
		r := append([]float64(nil), s.images.Row(c)...)
		simd.Axpy(-value, s.basis.Row(c), r)
		if math.Sqrt(simd.Dot(r, r)) > tolerance*value+negligible/10 {
			large.Data = append(large.Data, r...)
		}
	}
	return large
}

// eigen returns the eigenvalues of a small matrix, largest first, and their vectors as rows.
func eigen(a *mat.SymDense) ([]float64, tangent.Matrix, error) {
	var solver mat.EigenSym
	if !solver.Factorize(a, true) {
		return nil, tangent.Matrix{}, errors.New("gpca: a symmetric eigenproblem did not converge")
	}
	n := a.SymmetricDim()
	values, vectors := make([]float64, n), tangent.NewMatrix(n, n)
	for c := range n {
		values[c] = solver.RawValues()[n-1-c]
		mat.Col(vectors.Row(c), n-1-c, solver.RawQ())
	}
	return values, vectors, nil
}

func product(a, b tangent.Matrix) tangent.Matrix {
	c := tangent.NewMatrix(a.Len(), b.Width)
	simd.MatMul(c.Data, a.Data, b.Data, a.Len(), a.Width, b.Width)
	return c
}
