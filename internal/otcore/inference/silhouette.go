package inference

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/resample"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// SilhouetteReferences returns how many members of each cluster, at most, a
// silhouette is measured against: all of them, unless that would take too long.
func SilhouetteReferences(n, clusters int) int {
	const exactUpTo, shared, fewest = 4096, 1024, 32
	if n <= exactUpTo {
		return n
	}
	return max(shared/clusters, fewest)
}

// Silhouettes returns Rousseeuw's (b − a)/max(a, b) for each vector, where a is
// its mean distance from the rest of its cluster, and b the least mean distance
// from another cluster. It is 0 in a cluster of one, and if there is only one
// cluster. A large cluster is represented by a seeded sample of its members.
func Silhouettes(ctx context.Context, s *Sample, of []int, seed int64, progress otcore.Progress) ([]float64, error) {
	const block = 16 // rows that stay in cache while the references pass
	n, references := len(of), listGroups(of)
	k, silhouettes := len(references), make([]float64, n)
	if k == 1 {
		return silhouettes, nil
	}
	order, listed := make([]int, n), make([]bool, n)
	resample.Within(seed, references).Permutation(order, 0)
	for j, members := range references {
		references[j] = nil
		for _, i := range members[:min(len(members), SilhouetteReferences(n, k))] {
			references[j], listed[order[i]] = append(references[j], order[i]), true
		}
		slices.Sort(references[j])
	}
	var done atomic.Int64
	return silhouettes, parallel.Blocks(ctx, n, block, func(_, lo, hi int) error {
		own, other := make([]float64, hi-lo), slices.Repeat([]float64{math.Inf(1)}, hi-lo)
		for j, members := range references {
			var sums [block]float64
			for _, member := range members {
				reference := s.points.Row(member)
				for i := lo; i < hi; i++ {
					sums[i-lo] += math.Sqrt(simd.Distance2(s.points.Row(i), reference))
				}
			}
			for i := lo; i < hi; i++ {
				switch count := float64(len(members)); {
				case of[i] != j:
					other[i-lo] = min(other[i-lo], sums[i-lo]/count)
				case listed[i]:
					own[i-lo] = sums[i-lo] / max(count-1, 1)
				default:
					own[i-lo] = sums[i-lo] / count
				}
			}
		}
		for i := lo; i < hi; i++ {
			if a, b := own[i-lo], other[i-lo]; len(references[of[i]]) > 1 && a != b {
				silhouettes[i] = (b - a) / max(a, b)
			}
		}
		progress.Report(float64(done.Add(int64(hi-lo))) / float64(n))
		return nil
	})
}
