package barycenter

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
	"github.com/wasserstat/wasserstat/internal/otcore/resample"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// Bootstrap draws confidence bands by resampling two or more whole measures.
type Bootstrap struct {
	Replicates int
	Confidence float64
	Seed       int64
	Progress   otcore.Progress
}

// Band is an estimate plus and minus Critical standard errors, cut to what is possible.
type Band struct {
	Lower, Upper, StandardError []float64
	Critical                    float64
}

func newBand(estimate, standardError []float64, critical float64) Band {
	band := Band{Lower: slices.Clone(estimate), Upper: slices.Clone(estimate), StandardError: standardError, Critical: critical}
	simd.Axpy(-critical, standardError, band.Lower)
	simd.Axpy(critical, standardError, band.Upper)
	return band
}

// student returns the two-sided critical value for the mean of n normal values.
func (b Bootstrap) student(n int) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: float64(n - 1)}.Quantile((1 + b.Confidence) / 2)
}

// replicateBlock is how many replicates share one matrix product.
const replicateBlock = 24

// MeanBandMemory returns the bytes that MeanBand needs for n measures.
func MeanBandMemory(n, levels int) int64 {
	return 8 * (3*int64(n)*int64(levels) + int64(parallel.Width())*replicateBlock*int64(2*n+3*levels))
}

// MeanBand returns a band that holds at all levels at once around mean, the
// cells of the functions' barycenter. Its critical value is the quantile of
// max_u |q̄*(u) − q̄(u)|/se*(u), with the standard error recomputed in each
// replicate, and at least Student's, which matters for a handful of measures.
func (b Bootstrap) MeanBand(ctx context.Context, funcs []quantile.Func, weights, mean []float64) (Band, error) {
	s, err := newStudentizer(ctx, funcs, weights, mean)
	if err != nil {
		return Band{}, err
	}
	n := len(funcs)
	resampler := resample.New(b.Seed, n)
	maxima := make([]float64, b.Replicates)
	scratch := make([]*replicates, parallel.Width())
	var done atomic.Int64
	err = parallel.Blocks(ctx, b.Replicates, replicateBlock, func(worker, lo, hi int) error {
		if scratch[worker] == nil {
			scratch[worker] = s.newReplicates(replicateBlock)
		}
		r := scratch[worker]
		for k := range hi - lo {
			resampler.Counts(r.counts[k*n:(k+1)*n], lo+k)
		}
		s.sum(r, hi-lo)
		for k := range hi - lo {
			maxima[lo+k] = s.maximum(r, k)
		}
		b.Progress.Report(float64(done.Add(int64(hi-lo))) / float64(b.Replicates))
		return nil
	})
	slices.Sort(maxima)
	rank := min(int(math.Ceil(b.Confidence*float64(b.Replicates+1))), b.Replicates)
	standardError := make([]float64, len(mean))
	for j, variance := range s.variance {
		standardError[j] = math.Sqrt(variance)
	}
	return newBand(mean, standardError, max(maxima[rank-1], b.student(n))), err
}

// studentizer computes, for counts c, the mean m = Σc·w·x/Σc·w of each level's
// deviations x, and its variance n/(n−1)·Σc·w²(x−m)²/(Σc·w)², by matrix products.
type studentizer struct {
	n, levels  int
	weights    []float64
	equal      bool      // all weights are the same, so that Σc·w²·x follows from Σc·w·x
	wx, wxx    []float64 // w·x and (w·x)², a row per measure
	variance   []float64 // in the data themselves
	correction float64
}

// replicates holds the counts of a block of replicates, a row each, and their sums.
type replicates struct {
	counts, weighted     []float64 // c and c·w
	first, cross, second []float64 // Σc·w·x, Σc·w²·x and Σc·w²·x²
}

func newStudentizer(ctx context.Context, funcs []quantile.Func, weights, mean []float64) (*studentizer, error) {
	n, m := len(funcs), len(mean)
	s := &studentizer{
		n: n, levels: m, weights: weights, equal: slices.Min(weights) == slices.Max(weights),
		wx: make([]float64, n*m), wxx: make([]float64, n*m), variance: make([]float64, m), correction: float64(n) / float64(n-1),
	}
	err := parallel.For(ctx, n, func(_, i int) error {
		for j, q := range funcs[i].Cells(m) {
			// Where all measures agree, the mean differs from them by rounding alone.
			if x := q - mean[j]; math.Abs(x) > 1e-14*math.Abs(q) {
				s.wx[i*m+j] = weights[i] * x
				s.wxx[i*m+j] = s.wx[i*m+j] * s.wx[i*m+j]
			}
		}
		return nil
	})
	for row := range slices.Chunk(s.wxx, m) {
		simd.Axpy(s.correction, row, s.variance)
	}
	return s, err
}

func (s *studentizer) newReplicates(rows int) *replicates {
	matrix := func(width int) []float64 { return make([]float64, rows*width) }
	return &replicates{matrix(s.n), matrix(s.n), matrix(s.levels), matrix(s.levels), matrix(s.levels)}
}

// sum fills in the sums of the first rows of r from their counts.
func (s *studentizer) sum(r *replicates, rows int) {
	in, out := rows*s.n, rows*s.levels
	for k := range rows {
		for i, w := range s.weights {
			r.weighted[k*s.n+i] = r.counts[k*s.n+i] * w
		}
	}
	simd.MatMul(r.first[:out], r.counts[:in], s.wx, rows, s.n, s.levels)
	simd.MatMul(r.second[:out], r.counts[:in], s.wxx, rows, s.n, s.levels)
	if s.equal {
		clear(r.cross)
		simd.Axpy(s.weights[0], r.first, r.cross)
	} else {
		simd.MatMul(r.cross[:out], r.weighted[:in], s.wx, rows, s.n, s.levels)
	}
}

// maximum returns the largest studentized deviation in row k of r.
func (s *studentizer) maximum(r *replicates, k int) float64 {
	weighted := r.weighted[k*s.n : (k+1)*s.n]
	total, squares := simd.Dot(r.counts[k*s.n:(k+1)*s.n], s.weights), simd.Dot(weighted, s.weights)
	var largest float64
	for j, observed := range s.variance {
		at := k*s.levels + j
		m := r.first[at] / total
		variance := s.correction * (r.second[at] - 2*m*r.cross[at] + m*m*squares) / (total * total)
		if !(variance > 1e-10*max(observed, m*m)) {
			variance = observed // the replicate drew equal values only
		}
		if observed > 0 {
			largest = max(largest, m*m/variance)
		}
	}
	return math.Sqrt(largest)
}

// Refit returns a barycenter's masses under other weights, some of which are
// zero. It is called concurrently.
type Refit func(weights []float64) ([]float64, otcore.Convergence, error)

// PointwiseBand returns a band around the masses on a grid that holds node by
// node: Student's critical value times the bootstrap's standard error.
func (b Bootstrap) PointwiseBand(ctx context.Context, masses, weights []float64, refit Refit) (Band, otcore.Convergence, error) {
	n := len(weights)
	resampler := resample.New(b.Seed, n)
	sum, squares := make([]float64, len(masses)), make([]float64, len(masses))
	batch, outcomes, outcome := make([][]float64, RefitBatch()), make([]otcore.Convergence, RefitBatch()), otcore.Direct
	for first := 0; first < b.Replicates; first += len(batch) {
		batch = batch[:min(len(batch), b.Replicates-first)]
		err := parallel.For(ctx, len(batch), func(_, k int) (err error) {
			batch[k], outcomes[k], err = refit(resampler.Weights(weights, first+k))
			return err
		})
		if err != nil {
			return Band{}, outcome, err
		}
		for k, replicate := range batch {
			outcome = outcome.And(outcomes[k])
			for j, mass := range replicate {
				d := mass - masses[j]
				sum[j], squares[j] = sum[j]+d, squares[j]+d*d
			}
		}
		b.Progress.Report(float64(first+len(batch)) / float64(b.Replicates))
	}
	count := float64(b.Replicates)
	for j := range squares {
		squares[j] = math.Sqrt(max(0, squares[j]-sum[j]*sum[j]/count) / (count - 1) * float64(n) / float64(n-1))
	}
	band := newBand(masses, squares, b.student(n))
	for j := range masses {
		band.Lower[j], band.Upper[j] = max(band.Lower[j], 0), min(band.Upper[j], 1)
	}
	return band, outcome, nil
}

// RefitBatch returns how many replicates' masses PointwiseBand holds at once.
func RefitBatch() int { return 8 * parallel.Width() }
