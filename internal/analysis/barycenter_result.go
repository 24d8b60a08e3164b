package analysis

// BarycenterResult is the barycenter of all the selected measures, and of each group.
type BarycenterResult struct {
	Report[BarycenterParams]
	Space
	BarycenterFit
	Groups []BarycenterGroup `json:"groups,omitempty" doc:"With group_by, one for each value of the label."`
}

// BarycenterGroup is the barycenter of the measures that share one value of a label.
type BarycenterGroup struct {
	Name   string   `json:"name" doc:"The label's value."`
	IDs    []string `json:"ids"`
	Weight float64  `json:"weight" doc:"The group's share of the total weight."`
	BarycenterFit
}

// BarycenterFit is one barycenter, with what its method can say about it.
type BarycenterFit struct {
	Barycenter      Measure  `json:"barycenter"`
	Count           int      `json:"count" doc:"The number of measures of positive weight."`
	Objective       float64  `json:"objective" doc:"The value of what the method minimises."`
	FrechetVariance *float64 `json:"frechet_variance,omitempty" doc:"The weighted mean squared Wasserstein distance from the barycenter to the measures. Where it takes extra solves, it is given only with group_by."`

	Band          *BarycenterBand   `json:"band,omitempty" doc:"With bootstrap."`
	Risk          *BarycenterRisk   `json:"risk,omitempty" doc:"For method exact, of two or more measures."`
	Selection     *EpsilonSelection `json:"selection,omitempty" doc:"With epsilon auto."`
	VarianceBound *VarianceBound    `json:"variance_bound,omitempty" doc:"For method sinkhorn with a floor."`
	Certificate   *GapCertificate   `json:"certificate,omitempty" doc:"For method penalized."`
	Reduction     *CloudReduction   `json:"reduction,omitempty" doc:"For method free_support, if any measure had more than max_points points."`
}

// BarycenterBand is a bootstrap confidence band.
type BarycenterBand struct {
	Of            string    `json:"of" enum:"quantiles,weights" doc:"The field of the barycenter that the band surrounds. Around quantiles it holds at all levels at once; around weights, node by node."`
	Lower         []float64 `json:"lower"`
	Upper         []float64 `json:"upper"`
	StandardError []float64 `json:"standard_error"`
	CriticalValue float64   `json:"critical_value" doc:"The band's half-width in standard errors."`
}

// The fields of a measure that a band can surround.
const (
	bandOfQuantiles = "quantiles"
	bandOfWeights   = "weights"
)

// BarycenterRisk estimates the terms of the bound on the expected squared
// Wasserstein distance from a 1-D barycenter to that of the population.
type BarycenterRisk struct {
	Between    float64 `json:"between" doc:"The term due to having n measures: the integrated variance of their quantile functions, over n."`
	Sampling   float64 `json:"sampling" doc:"The term due to having p points in each: 2·j2/(p+1). It is 0 without a sample_size."`
	Bound      float64 `json:"bound" doc:"The sum of the two terms."`
	J2         float64 `json:"j2" doc:"The integral of F(1−F)/f, estimated from the barycenter."`
	SampleSize float64 `json:"sample_size,omitempty" doc:"p, the size of the smallest sample. Histograms that are not counts have none."`
}

// VarianceBound is the theoretical bound on the expected squared L2 error of a
// Sinkhorn barycenter with a floor.
type VarianceBound struct {
	Between    float64 `json:"between" doc:"32L²/(ε²n)."`
	Sampling   float64 `json:"sampling" doc:"(2L/ε)(√(N/p) + 2ρ(N+√N)), for N nodes and floor ρ."`
	Bound      float64 `json:"bound" doc:"The sum of the two terms."`
	Lipschitz  float64 `json:"lipschitz" doc:"L, the Lipschitz constant of the entropic value."`
	SampleSize float64 `json:"sample_size,omitempty" doc:"p, the size of the smallest sample. Histograms that are not counts have none, and p is then infinite."`
}

// EpsilonSelection says how epsilon was chosen. Its lists have one entry per candidate.
type EpsilonSelection struct {
	Rule       string    `json:"rule" enum:"covariance,goldenshluger_lepski,bandwidth"`
	Epsilon    float64   `json:"epsilon" doc:"The choice."`
	Candidates []float64 `json:"candidates" doc:"The values tried, in increasing order."`
	Bias       []float64 `json:"bias,omitempty" doc:"The rule's estimate of squared bias."`
	Variance   []float64 `json:"variance,omitempty" doc:"The rule's penalty for variance."`
	Criterion  []float64 `json:"criterion,omitempty" doc:"Their sum, which the choice minimises."`
	Replicates int       `json:"replicates" doc:"The number of resamples."`
	Iterations int       `json:"iterations" doc:"Of all the solves that the choice took."`
	Boundary   string    `json:"boundary,omitempty" enum:"lower,upper" doc:"Set if the choice is the first or the last candidate."`
	Note       string    `json:"note,omitempty"`
}

// GapCertificate proves how close a penalized barycenter is to the optimum.
type GapCertificate struct {
	LowerBound  float64 `json:"lower_bound" doc:"No density on the grid has a smaller objective."`
	Gap         float64 `json:"gap" doc:"The objective less the lower bound."`
	RelativeGap float64 `json:"relative_gap" doc:"The gap as a share of the objective, which tolerance bounds."`
	Penalty     float64 `json:"penalty" doc:"The part of the objective that is gamma times the squared Sobolev norm."`
}

// CloudReduction says which measures were replaced by fewer points.
type CloudReduction struct {
	Method string   `json:"method" doc:"How the points were chosen."`
	Points int      `json:"points" doc:"The most points that each measure kept."`
	IDs    []string `json:"ids" doc:"The measures that were reduced."`
}
