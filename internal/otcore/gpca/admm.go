package gpca

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

// The penalty starts low, where the directions move freely, and grows until
// the reconstructions are measures.
const (
	firstPenalty  = 3.0
	penaltyGrowth = 1.025
	lastPenalty   = 1e6
)

// admm minimises ‖X − TB‖² over scores T and orthonormal directions B, with
// every row of L = TB in the cone, by the alternating direction method:
//
//	U′ = L + U − Π(L + U),   where Π projects each row on the cone
//	A  = (X + ρ(L + U − 2U′)) / (1 + ρ)
//	T  = ABᵀ, and then B is the least-squares fit of TB to A.
//
// An iteration is one pass over X. Neither L nor A is stored, and U is zero for
// the rows that are measures anyway, which cost a few inner products each.
type admm struct {
	cone       *cone
	x          tangent.Matrix
	directions tangent.Matrix
	fixed      int // the leading directions that stay as they are

	scores tangent.Matrix
	change tangent.Matrix // takes the scores to the directions' latest basis
	duals  [][]float64    // U, by row; empty where it is zero

	penalty, decay float64 // ρ, and its last value over it, which rescales U

	parts   chunks
	sums    tangent.Matrix // a tally for each chunk
	scratch tangent.Matrix
}

// tally holds one pass's sums over rows, where t is a row's old scores, t′ its
// new ones and e = x + ρ(U − 2U′), so that A = (e + ρ·tB)/(1+ρ).
type tally struct {
	moment      tangent.Matrix // Σ t′ᵀe, for the free directions
	cross, gram tangent.Matrix // Σ t′ᵀt and Σ t′ᵀt′
}

func (a *admm) tallyOf(flat []float64) tally {
	k := a.directions.Len()
	return tally{
		cross: tangent.Matrix{Width: k, Data: flat[:k*k]}, gram: tangent.Matrix{Width: k, Data: flat[k*k : 2*k*k]},
		moment: tangent.Matrix{Width: a.x.Width, Data: flat[2*k*k:]},
	}
}

func newADMM(c *cone, x, start tangent.Matrix, fixed int) *admm {
	k, parts := start.Len(), newChunks(x)
	a := &admm{
		cone: c, x: x, directions: with(start, nil), fixed: fixed,
		scores: tangent.NewMatrix(x.Len(), k), change: tangent.NewMatrix(k, k), duals: make([][]float64, x.Len()),
		penalty: firstPenalty, decay: 1, parts: parts,
		sums:    tangent.NewMatrix(parts.count(), 2*k*k+(k-fixed)*x.Width),
		scratch: tangent.NewMatrix(parts.count(), 2*x.Width+k+16), // padded, so that no two chunks share a cache line
	}
	for i := range x.Len() {
		coordinates(a.scores.Row(i), x.Row(i), start)
	}
	for d := range k {
		a.change.Row(d)[d] = 1
	}
	return a
}

// step makes one iteration.
func (a *admm) step(ctx context.Context) error {
	clear(a.sums.Data)
	if err := a.parts.each(ctx, a.sweep); err != nil {
		return err
	}
	a.refit(a.tallyOf(sumRows(a.sums)))
	next := min(a.penalty*penaltyGrowth, lastPenalty)
	a.penalty, a.decay = next, a.penalty/next
	return nil
}

// iterate returns the scores, by component, and ‖X − L‖² for reconstructions L
// that may still lie a little outside the cone.
func (a *admm) iterate() (scores [][]float64, loss float64) {
	current, fitted := product(a.scores, a.change), make([]float64, a.x.Width)
	scores = newProjection(current.Width, current.Len()).Scores
	for i := range current.Len() {
		clear(fitted)
		combine(fitted, current.Row(i), a.directions)
		loss += simd.Distance2(a.x.Row(i), fitted)
		for d, t := range current.Row(i) {
			scores[d][i] = t
		}
	}
	return scores, loss
}

// sweep updates the duals and scores of some rows, and tallies them.
func (a *admm) sweep(chunk, lo, hi int) {
	m, k := a.x.Width, a.directions.Len()
	sum, scratch := a.tallyOf(a.sums.Row(chunk)), a.scratch.Row(chunk)
	w, z, old := scratch[:m], scratch[m:2*m], scratch[2*m:2*m+k]
	for i := lo; i < hi; i++ {
		t := a.scores.Row(i)
		for d := range old {
			old[d] = 0
			for c, score := range t {
				old[d] += score * a.change.Data[c*k+d]
			}
		}
		copy(w, a.cone.base)
		combine(w, old, a.directions)
		e := a.x.Row(i)
		if len(a.duals[i]) > 0 || !a.cone.holds(w) {
			a.updateDual(i, w, z)
			e = z
		}
		for d := range t {
			t[d] = (simd.Dot(e, a.directions.Row(d)) + a.penalty*old[d]) / (1 + a.penalty)
		}
		for d := a.fixed; d < k; d++ {
			simd.Axpy(t[d], e, sum.moment.Row(d-a.fixed))
			for c := range t {
				sum.cross.Data[d*k+c] += t[d] * old[c]
				sum.gram.Data[d*k+c] += t[d] * t[c]
			}
		}
	}
}

// updateDual takes row i's reconstruction in w, which it overwrites. It sets e
// to x + ρ(U − 2U′).
func (a *admm) updateDual(i int, w, e []float64) {
	u := a.duals[i]
	if len(u) == 0 {
		u = slices.Grow(u, len(w))[:len(w)]
		clear(u)
	}
	simd.Axpy(a.decay, u, w)
	if a.cone.holds(w) {
		clear(w)
		a.duals[i] = u[:0]
	} else {
		copy(e, w)
		a.cone.nearest(e)
		simd.Sub(w, w, e)
		a.duals[i] = u
	}
	copy(e, a.x.Row(i))
	simd.Axpy(a.penalty*a.decay, u, e)
	simd.Axpy(-2*a.penalty, w, e)
	copy(u, w)
}

// refit solves the normal equations TᵀT·B′ = TᵀA for the free directions, and
// makes them orthonormal again.
func (a *admm) refit(sum tally) {
	k, free := a.directions.Len(), a.directions.Len()-a.fixed
	gram, inverse := mat.NewSymDense(free, nil), mat.NewSymDense(free, nil)
	right := tangent.NewMatrix(free, a.x.Width) // TᵀA − TᵀT·B, so that the solution is a correction
	for f := range free {
		d := a.fixed + f
		simd.Axpy(1/(1+a.penalty), sum.moment.Row(f), right.Row(f))
		for c := range k {
			simd.Axpy(a.penalty/(1+a.penalty)*sum.cross.Row(d)[c]-sum.gram.Row(d)[c], a.directions.Row(c), right.Row(f))
		}
		for g := range free {
			gram.SetSym(f, g, sum.gram.Row(d)[a.fixed+g])
		}
	}
	var factors mat.Cholesky
	if factors.Factorize(gram) && factors.InverseTo(inverse) == nil { // or else some direction has no scores to go by
		for f := range free {
			for g := range free {
				simd.Axpy(inverse.At(f, g), right.Row(g), a.directions.Row(a.fixed+f))
			}
		}
	}
	for d := a.fixed; d < k; d++ {
		v, before := a.directions.Row(d), a.directions.Slice(0, d)
		coordinates(a.change.Row(d)[:d], v, before)
		a.change.Row(d)[d] = orthonormalize(v, before)
	}
}
