package analysis

import (
	"cmp"
	"context"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
)

var barycenterJob = define("barycenter", "The mean of the measures under the Wasserstein metric, overall or by group.", planBarycenter)

// estimator is a barycenter method that has checked its parameters.
type estimator struct {
	cost   Cost  // of fitting all the measures
	values int64 // how many numbers one fit adds to the result
	leaner string
	fit    func(ctx context.Context, c cohort, progress otcore.Progress) (BarycenterFit, otcore.Convergence, error)
}

func (e *estimator) add(more Cost) {
	e.cost.Memory += more.Memory
	e.cost.Work += more.Work
}

// estimators holds each method's planner, which writes its defaults into the parameters.
var estimators = map[BarycenterMethod]func(ctx context.Context, all cohort, p *BarycenterParams) (estimator, error){
	BarycenterExact:       planExactBarycenter,
	BarycenterFreeSupport: planFreeBarycenter,
	BarycenterSinkhorn:    planSinkhornBarycenter,
	BarycenterPenalized:   planPenalizedBarycenter,
	BarycenterKernel:      planKernelBarycenter,
	BarycenterEuclidean:   planEuclideanBarycenter,
}

func planBarycenter(ctx context.Context, in *input, p *BarycenterParams) (task[BarycenterResult], error) {
	var work task[BarycenterResult]
	if err := p.resolve(in.data); err != nil {
		return work, err
	}
	all, groups, err := newCohorts(in.data, p)
	if err != nil {
		return work, err
	}
	method, err := estimators[p.Method](ctx, all, p)
	if err != nil {
		return work, err
	}
	const bytesPerValue = 96 // in memory, and as JSON in a growing buffer
	work.cost, work.leaner = method.cost, method.leaner
	work.cost.Memory += bytesPerValue * method.values * int64(1+len(groups))
	share := 1.0 // of the work that goes to the overall barycenter
	if groups != nil {
		share = 0.5
		work.cost.Work *= 2
	}
	work.run = func(ctx context.Context, progress otcore.Progress) (*BarycenterResult, otcore.Convergence, error) {
		overall, outcome, err := method.fit(ctx, all, progress.Part(0, share))
		if err != nil {
			return nil, outcome, err
		}
		overall.Count = all.Len()
		result := &BarycenterResult{Space: newSpace(in.data), BarycenterFit: overall}
		for k, group := range groups {
			fit, more, err := method.fit(ctx, group, stepOf(progress.Part(share, 1), k, len(groups)))
			if err != nil {
				return nil, outcome, err
			}
			fit.Count, outcome = group.Len(), outcome.And(more)
			result.Groups = append(result.Groups, BarycenterGroup{Name: group.name, IDs: group.IDs(), Weight: group.share, BarycenterFit: fit})
		}
		return result, outcome, nil
	}
	return work, nil
}

// stepOf returns the Progress of step k of n equal ones.
func stepOf(progress otcore.Progress, k, n int) otcore.Progress {
	return progress.Part(float64(k)/float64(n), float64(k+1)/float64(n))
}

// resolve fills in the defaults that all methods share.
func (p *BarycenterParams) resolve(data *dataset.Dataset) error {
	p.Method = cmp.Or(p.Method, defaultBarycenterMethod(data.Dim()))
	if err := refuseUnused(p, p.Method); err != nil {
		return err
	}
	if p.Bootstrap > 0 {
		p.Confidence = cmp.Or(p.Confidence, 0.95)
	} else if p.Confidence != 0 {
		return invalid.Field("params.confidence", "applies to a bootstrap band; set bootstrap to a number of resamples, or remove it")
	}
	return p.Line.resolve(data, p.Method == BarycenterExact)
}

func defaultBarycenterMethod(dim int) BarycenterMethod {
	switch {
	case dim == 1:
		return BarycenterExact
	case dim <= maxGridDim:
		return BarycenterSinkhorn
	default:
		return BarycenterFreeSupport
	}
}

// refuseDimension refuses a method that serves up to the given dimension, for data above it.
func (p *BarycenterParams) refuseDimension(data *dataset.Dataset, most int) error {
	if data.Dim() <= most {
		return nil
	}
	return invalid.Field("params.method", "%q serves data of up to %d-D, and this is %d-D; use method %q, or choose fewer columns with select.columns",
		p.Method, most, data.Dim(), defaultBarycenterMethod(data.Dim()))
}
