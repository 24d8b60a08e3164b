package analysis

import (
	"context"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/barycenter"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
)

func planExactBarycenter(_ context.Context, all cohort, p *BarycenterParams) (estimator, error) {
	if err := p.refuseDimension(all.Dataset, 1); err != nil {
		return estimator{}, err
	}
	method := p.lineEstimator(all, exactPieces(all))
	method.fit = func(ctx context.Context, c cohort, progress otcore.Progress) (BarycenterFit, otcore.Convergence, error) {
		fit, mean, err := p.fitLine(ctx, c.Quantiles(p.WithinBin), c.weights, progress)
		if err == nil && c.Len() > 1 {
			size := c.smallestSample()
			risk := barycenter.EstimateRisk(mean, fit.Objective, c.weights, size)
			fit.Risk = &BarycenterRisk{Between: risk.Between, Sampling: risk.Sampling, Bound: risk.Between + risk.Sampling, J2: risk.J2, SampleSize: size}
		}
		return fit, otcore.Direct, err
	}
	return method, nil
}

// exactPieces bounds the pieces of a 1-D barycenter. Samples of one size share
// their breakpoints, while other measures each add their own.
func exactPieces(all cohort) int64 {
	var pieces int64
	seen := map[int]bool{}
	for i := range all.Measures {
		if m := &all.Measures[i]; m.Weights != nil {
			pieces += int64(len(m.Weights))
		} else if !seen[len(m.Coords)] {
			pieces, seen[len(m.Coords)] = pieces+int64(len(m.Coords)), true
		}
	}
	return pieces
}

// lineEstimator returns the cost of fitLine, for a barycenter of so many pieces.
func (p *BarycenterParams) lineEstimator(all cohort, pieces int64) estimator {
	method := estimator{
		cost:   Cost{Memory: 96 * pieces, Work: 2e-9*float64(all.Values()) + 1e-7*float64(pieces)},
		values: 2*min(pieces, maxListedAtoms) + 6*int64(p.Levels),
		leaner: "use fewer levels, or method sinkhorn, which bins the data",
	}
	if p.Bootstrap > 0 {
		method.cost.Memory += barycenter.MeanBandMemory(all.Len(), p.Levels)
		method.cost.Work += float64(p.Bootstrap) * (float64(all.Len())*(1e-8+2e-10*float64(p.Levels)) + 1e-8*float64(p.Levels))
	}
	return method
}

// fitLine takes the exact barycenter of quantile functions, with its band.
func (p *BarycenterParams) fitLine(ctx context.Context, funcs []quantile.Func, weights []float64, progress otcore.Progress) (BarycenterFit, quantile.Func, error) {
	mean, variance, err := barycenter.Exact(ctx, funcs, weights)
	if err != nil {
		return BarycenterFit{}, mean, err
	}
	fit := BarycenterFit{Barycenter: lineMeasure(mean, p.Levels), Objective: variance, FrechetVariance: &variance}
	if p.Bootstrap > 0 {
		band, err := p.bootstrap(progress).MeanBand(ctx, funcs, weights, fit.Barycenter.Quantiles)
		if err != nil {
			return fit, mean, err
		}
		fit.Band = newBarycenterBand(bandOfQuantiles, band)
	}
	return fit, mean, nil
}

func (p *BarycenterParams) bootstrap(progress otcore.Progress) barycenter.Bootstrap {
	return barycenter.Bootstrap{Replicates: p.Bootstrap, Confidence: p.Confidence, Seed: p.Seed, Progress: progress}
}

func newBarycenterBand(of string, band barycenter.Band) *BarycenterBand {
	return &BarycenterBand{Of: of, Lower: band.Lower, Upper: band.Upper, StandardError: band.StandardError, CriticalValue: band.Critical}
}
