package gpca

import (
	"context"

	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

// mend returns the directions with the slopes of all but the first fixed changed
// so that the scores, given by component, close no gap. ADMM measures violations
// in absolute terms, but a small one across a still smaller gap would rule out
// much of the range of scores, while it costs next to nothing to mend here.
func (c *cone) mend(ctx context.Context, directions tangent.Matrix, fixed int, scores [][]float64) (tangent.Matrix, error) {
	k, n := directions.Len(), len(scores[0])
	slopes, changes := tangent.NewMatrix(k, len(c.gaps)), tangent.NewMatrix(k, len(c.gaps))
	for d := range k {
		differences(slopes.Row(d), directions.Row(d))
	}
	// Changing a slope moves the rest of the direction, for all measures.
	stiffness := 0.0
	for _, column := range scores[fixed:] {
		stiffness += simd.Dot(column, column) * float64(directions.Width) / 12
	}
	scratch := tangent.NewMatrix(parallel.Width(), n)
	err := parallel.Blocks(ctx, len(c.gaps), 1+(1<<14)/n, func(worker, lo, hi int) error {
		face := make([]float64, k)
		for j := lo; j < hi; j++ {
			for d := range face {
				face[d] = slopes.Row(d)[j]
			}
			clearScores(face, c.gaps[j], fixed, scores, stiffness*simd.Dot(face, face), scratch.Row(worker))
			for d := range face {
				changes.Row(d)[j] = face[d] - slopes.Row(d)[j]
			}
		}
		return nil
	})
	mended := with(directions, nil)
	for d := fixed; d < k; d++ {
		c.bend(mended.Row(d), changes.Row(d))
		orthonormalize(mended.Row(d), mended.Slice(0, d))
		c.settle(mended.Row(d))
	}
	return mended, err
}

// clearScores turns the face gap + ⟨face, t⟩ = 0 away from the scores beyond it,
// by damped least-squares steps on their violations.
func clearScores(face []float64, gap float64, fixed int, scores [][]float64, damping float64, slack []float64) {
	const steps = 8
	pull := make([]float64, len(face))
	for range steps {
		clear(slack)
		clear(pull)
		for d, column := range scores {
			simd.Axpy(face[d], column, slack)
		}
		weight := 0.0
		for i, s := range slack {
			if s >= -gap*(1+1e-6) {
				continue
			}
			for d := fixed; d < len(face); d++ {
				t := scores[d][i]
				pull[d], weight = pull[d]-(gap+s)*t, weight+t*t
			}
		}
		if weight == 0 {
			return
		}
		simd.Axpy(1/(weight+damping), pull, face)
	}
}

// bend adds changes to the slopes of v. As the slopes must still sum to zero,
// the gaps take back the changes' sum in proportion to their widths.
func (c *cone) bend(v, changes []float64) {
	sum, drift := 0.0, 0.0
	for _, change := range changes {
		sum += change
	}
	for j := range v {
		drift += changes[j] - sum*(c.gaps[j]/(c.hi-c.lo))
		v[j] += drift
	}
}
