// Package resample makes every random rearrangement of data: bootstrap draws,
// permutations, and the reduction of a large cloud to a small one.
package resample

import "github.com/wasserstat/wasserstat/internal/otcore"

// Resampler rearranges units, numbered from 0, without moving any out of its
// stratum. A replicate depends only on the seed and its own index, so
// replicates can be drawn concurrently and in any order.
type Resampler struct {
	seed   int64
	strata [][]int
}

// New returns a Resampler of n units in a single stratum.
func New(seed int64, n int) Resampler {
	units := make([]int, n)
	for i := range units {
		units[i] = i
	}
	return Within(seed, [][]int{units})
}

// Within returns a Resampler of the given strata, which together list each unit once.
func Within(seed int64, strata [][]int) Resampler {
	return Resampler{seed: seed, strata: strata}
}

// Counts writes to dst how often one bootstrap replicate draws each unit. Each
// stratum is drawn from with replacement, as many times as it has units.
func (r Resampler) Counts(dst []float64, replicate int) {
	clear(dst)
	rng := otcore.Rand(r.seed, replicate)
	for _, units := range r.strata {
		for range units {
			dst[units[rng.IntN(len(units))]]++
		}
	}
}

// Weights returns the units' weights in one bootstrap replicate: each of the
// given positive weights times its count, scaled to sum to 1.
func (r Resampler) Weights(weights []float64, replicate int) []float64 {
	drawn := make([]float64, len(weights))
	r.Counts(drawn, replicate)
	for i, weight := range weights {
		drawn[i] *= weight
	}
	otcore.Normalize(drawn)
	return drawn
}

// Permutation writes one uniformly random permutation to dst: unit dst[i]
// takes the place of unit i.
func (r Resampler) Permutation(dst []int, replicate int) {
	rng := otcore.Rand(r.seed, replicate)
	for _, units := range r.strata {
		for j, unit := range units {
			dst[unit] = unit
			other := units[rng.IntN(j+1)]
			dst[unit], dst[other] = dst[other], dst[unit]
		}
	}
}
