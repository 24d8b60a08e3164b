package quantile

import (
	"context"

	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// Barycenter returns the minimiser of Σ wᵢ·W2²(·, fᵢ), whose quantile function
// is Σ wᵢ·fᵢ (Agueh and Carlier 2011). It has a piece between every two
// breakpoints of its inputs. The weights sum to 1.
func Barycenter(ctx context.Context, funcs []Func, weights []float64) (Func, error) {
	parts, err := averageAlike(ctx, funcs, weights)
	switch {
	case err != nil:
		return Func{}, err
	case len(parts) == 1:
		return parts[0].Func, nil
	case len(parts) == 2:
		return Interpolate(parts[0].Func, parts[1].Func, parts[1].weight), nil
	}
	return weightedSum(ctx, parts)
}

type weighted struct {
	Func
	weight float64
}

// averageAlike replaces the unweighted samples of each size by the means of
// their order statistics, and drops the functions of zero weight.
func averageAlike(ctx context.Context, funcs []Func, weights []float64) ([]weighted, error) {
	var groups [][]weighted
	groupOfSize := map[int]int{}
	for i, f := range funcs {
		if weights[i] == 0 {
			continue
		}
		group, found := groupOfSize[f.Len()]
		if !found || !f.equalAtoms() {
			group, groups = len(groups), append(groups, nil)
		}
		if f.equalAtoms() {
			groupOfSize[f.Len()] = group
		}
		groups[group] = append(groups[group], weighted{f, weights[i]})
	}
	parts := make([]weighted, len(groups))
	for g, group := range groups {
		var err error
		if parts[g], err = averageOrderStatistics(ctx, group); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

func averageOrderStatistics(ctx context.Context, group []weighted) (weighted, error) {
	if len(group) == 1 {
		return group[0], nil
	}
	mean := weighted{Func: Func{Lo: make([]float64, group[0].Len())}}
	for _, member := range group {
		mean.weight += member.weight
	}
	const cached = 2048 // sums that stay in the first-level cache
	err := parallel.Blocks(ctx, mean.Len(), cached, func(_, lo, hi int) error {
		for _, member := range group {
			simd.Axpy(member.weight/mean.weight, member.Lo[lo:hi], mean.Lo[lo:hi])
		}
		return nil
	})
	// The vector kernel and its scalar tail round differently, which could unsort ties.
	for j := 1; j < mean.Len(); j++ {
		mean.Lo[j] = max(mean.Lo[j], mean.Lo[j-1])
	}
	return mean, err
}

// Interpolate returns (1−t)·f + t·g, the point at time t on the geodesic from f to g.
func Interpolate(f, g Func, t float64) Func {
	most := f.Len() + g.Len() - 1
	mix := Func{Lo: make([]float64, 0, most), Ends: make([]float64, 0, most)}
	sloped := f.Hi != nil || g.Hi != nil
	if sloped {
		mix.Hi = make([]float64, 0, most)
	}
	top := (1-t)*f.Lo[0] + t*g.Lo[0] // the running maximum keeps rounding from unsorting the values
	for i, j, u := 0, 0, 0.0; u < 1; {
		fEnd, gEnd := f.End(i), g.End(j)
		next := min(fEnd, gEnd)
		top = max(top, (1-t)*f.On(i, u)+t*g.On(j, u))
		mix.Lo, mix.Ends = append(mix.Lo, top), append(mix.Ends, next)
		if sloped {
			top = max(top, (1-t)*f.On(i, next)+t*g.On(j, next))
			mix.Hi = append(mix.Hi, top)
		}
		if u = next; u == fEnd {
			i++
		}
		if u == gEnd {
			j++
		}
	}
	return mix
}
