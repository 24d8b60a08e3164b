package inference

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

// The default limits of KMeans. Its residual is the share of the vectors that
// changed cluster in the last iteration, so by default none may.
const (
	KMeansTolerance  = 1e-9
	KMeansIterations = 10000
)

// KMeans looks for the clusters that leave the least variance within them.
type KMeans struct {
	Clusters, Restarts int
	Seed               int64
}

// Clustering is the best of the restarts.
type Clustering struct {
	Of       []int // each vector's cluster; none is empty, and the largest comes first
	Agreeing int   // the restarts that did as well
	otcore.Convergence
}

// TooFewError says that a sample has fewer distinct vectors than the clusters asked for.
type TooFewError struct{ Distinct int }

func (e *TooFewError) Error() string { return fmt.Sprintf("only %d vectors are distinct", e.Distinct) }

// Memory bounds the bytes that Solve needs for n vectors.
func (k KMeans) Memory(n, width int) int64 {
	return 8 * int64(min(k.Restarts, parallel.Width())+1) * (8*int64(n) + 3*int64(k.Clusters*width))
}

// Solve runs Lloyd's iteration from each of several greedy k-means++ starts.
func (k KMeans) Solve(ctx context.Context, s *Sample, control otcore.Control) (Clustering, error) {
	var (
		mu         sync.Mutex
		best       Clustering
		kept, done int
	)
	losses := make([]float64, k.Restarts)
	err := parallel.For(ctx, k.Restarts, func(_, restart int) error {
		centres, err := seedCentres(ctx, s, k.Clusters, otcore.Rand(k.Seed, restart))
		if err != nil {
			return err
		}
		l := newLloyd(s.points, centres)
		outcome, err := l.run(ctx, control)
		if err != nil {
			return err
		}
		losses[restart] = l.loss()
		mu.Lock()
		defer mu.Unlock()
		if done == 0 || cmp.Or(cmp.Compare(losses[restart], losses[kept]), restart-kept) < 0 {
			best, kept = Clustering{Of: l.of, Convergence: outcome}, restart
		}
		done++
		control.Progress.Report(float64(done) / float64(k.Restarts))
		return nil
	})
	if err != nil {
		return Clustering{}, err
	}
	for _, loss := range losses {
		if loss <= losses[kept]*(1+1e-9)+leastScatter {
			best.Agreeing++
		}
	}
	numberBySize(best.Of)
	return best, nil
}

// numberBySize renumbers clusters from the largest down, ties going by their first members.
func numberBySize(of []int) {
	clusters := listGroups(of)
	slices.SortFunc(clusters, func(a, b []int) int { return cmp.Or(len(b)-len(a), a[0]-b[0]) })
	for j, members := range clusters {
		for _, i := range members {
			of[i] = j
		}
	}
}

// seedCentres picks k distinct points. For each it draws a few candidates, with
// odds that are their squared distances from the centres so far, and keeps the
// one that lowers those most (Arthur and Vassilvitskii).
func seedCentres(ctx context.Context, s *Sample, k int, rng *rand.Rand) (tangent.Matrix, error) {
	x, n := s.points, s.Len()
	centres, odds := tangent.NewMatrix(k, x.Width), slices.Repeat([]float64{math.Inf(1)}, n)
	trials := tangent.NewMatrix(2+int(math.Log(float64(k))), n)
	candidates := []int{rng.IntN(n)}
	for j := range k {
		err := parallel.Blocks(ctx, n, tileRows, func(_, lo, hi int) error {
			for i := lo; i < hi; i++ {
				for t, candidate := range candidates {
					square := simd.Distance2(x.Row(i), x.Row(candidate))
					if square <= 4*s.noise*s.noise {
						square = 0
					}
					trials.Row(t)[i] = min(odds[i], square)
				}
			}
			return nil
		})
		if err != nil {
			return centres, err
		}
		least := math.Inf(1)
		for t, candidate := range candidates {
			if left := floats.Sum(trials.Row(t)); left < least {
				least = left
				copy(odds, trials.Row(t))
				copy(centres.Row(j), x.Row(candidate))
			}
		}
		if least == 0 && j+1 < k {
			return centres, &TooFewError{j + 1}
		}
		candidates = candidates[:0]
		for range trials.Len() {
			candidates = append(candidates, draw(odds, least*rng.Float64()))
		}
	}
	return centres, nil
}

// draw returns the index of positive odds at which their running sum passes a mark.
func draw(odds []float64, mark float64) (index int) {
	for i, weight := range odds {
		if weight > 0 {
			if index, mark = i, mark-weight; mark < 0 {
				break
			}
		}
	}
	return index
}
