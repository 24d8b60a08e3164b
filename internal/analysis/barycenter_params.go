package analysis

import (
	"bytes"
	"encoding/json"

	"github.com/danielgtaylor/huma/v2"
)

// BarycenterMethod names an estimator of the barycenter.
type BarycenterMethod string

// The estimators of the barycenter.
const (
	BarycenterExact       BarycenterMethod = "exact"
	BarycenterSinkhorn    BarycenterMethod = "sinkhorn"
	BarycenterFreeSupport BarycenterMethod = "free_support"
	BarycenterPenalized   BarycenterMethod = "penalized"
	BarycenterKernel      BarycenterMethod = "kernel"
	BarycenterEuclidean   BarycenterMethod = "euclidean"
)

// BarycenterParams are the parameters of a barycenter job.
type BarycenterParams struct {
	Common
	Line
	Method  BarycenterMethod  `json:"method,omitempty" enum:"exact,sinkhorn,free_support,penalized,kernel,euclidean" doc:"Default: exact in 1-D, sinkhorn in 2-D and 3-D, free_support above."`
	Weights BarycenterWeights `json:"weights,omitzero" doc:"One non-negative number per selected measure, or the name of a numeric label. Default: equal."`
	GroupBy string            `json:"group_by,omitempty" doc:"A label; adds one barycenter for each of its values."`

	Bootstrap  int     `json:"bootstrap,omitempty" minimum:"20" maximum:"100000" methods:"exact,sinkhorn,penalized,kernel,euclidean" doc:"The number of resamples of whole measures from which to draw a confidence band. Default: no band."`
	Confidence float64 `json:"confidence,omitempty" minimum:"0.5" maximum:"0.999" methods:"exact,sinkhorn,penalized,kernel,euclidean" doc:"The band's confidence level. Default: 0.95."`

	Grid        GridSpec `json:"grid,omitzero" methods:"sinkhorn,penalized,kernel,euclidean" doc:"The nodes that measures are binned to. Default: the histograms' own, or the samples' bounding box."`
	Epsilon     *Epsilon `json:"epsilon,omitempty" methods:"sinkhorn" doc:"The entropic regularisation in squared data units, or \"auto\" to choose it from the data. Default: auto for samples; twice the squared grid step for histograms, or when debiased."`
	EpsilonRule string   `json:"epsilon_rule,omitempty" enum:"covariance,goldenshluger_lepski" methods:"sinkhorn" doc:"How \"auto\" chooses. Default: covariance."`
	Debiased    bool     `json:"debiased,omitempty" methods:"sinkhorn" doc:"Remove the blur that epsilon adds."`
	Floor       float64  `json:"floor,omitempty" minimum:"0" exclusiveMaximum:"1" methods:"sinkhorn,penalized" doc:"The least mass of any node; below 1 over the number of nodes. Default: 0."`

	Gamma float64 `json:"gamma,omitempty" minimum:"1e-200" maximum:"1e200" methods:"penalized" doc:"The weight of the squared Sobolev norm of the density. Required."`
	Order int     `json:"order,omitempty" minimum:"1" maximum:"3" methods:"penalized" doc:"The highest derivative in the Sobolev norm. Default: the dimension."`

	Bandwidth Bandwidth `json:"bandwidth,omitempty" methods:"kernel,euclidean" doc:"The standard deviation of the Gaussian kernel: one number, or one per column. Default: Silverman's rule for kernel, no smoothing for euclidean."`

	SupportSize int `json:"support_size,omitempty" minimum:"1" maximum:"100000" methods:"free_support" doc:"The number of points in the barycenter. Default: that of the largest measure, up to 1000."`
	MaxPoints   int `json:"max_points,omitempty" minimum:"1" maximum:"1000000" methods:"free_support" doc:"A measure with more points is reduced to this many, by a seeded stratified sample. Default: 2000, or support_size if that is larger."`
}

// BarycenterWeights is a list of numbers, or the name of a numeric label.
type BarycenterWeights struct {
	List  []float64
	Label string
}

// Schema implements huma.SchemaProvider.
func (BarycenterWeights) Schema(huma.Registry) *huma.Schema {
	return eitherSchema(numbersSchema(), &huma.Schema{Type: huma.TypeString, Description: "The name of a numeric label."})
}

// MarshalJSON implements json.Marshaler.
func (w BarycenterWeights) MarshalJSON() ([]byte, error) {
	if w.List == nil {
		return json.Marshal(w.Label)
	}
	return json.Marshal(w.List)
}

// UnmarshalJSON implements json.Unmarshaler.
func (w *BarycenterWeights) UnmarshalJSON(text []byte) error {
	if bytes.HasPrefix(text, []byte(`"`)) {
		return json.Unmarshal(text, &w.Label)
	}
	return json.Unmarshal(text, &w.List)
}

// Bandwidth is one number for all columns, or one for each.
type Bandwidth []float64

// Schema implements huma.SchemaProvider.
func (Bandwidth) Schema(huma.Registry) *huma.Schema {
	return eitherSchema(&huma.Schema{Type: huma.TypeNumber}, numbersSchema())
}

// MarshalJSON implements json.Marshaler.
func (b Bandwidth) MarshalJSON() ([]byte, error) {
	if len(b) == 1 {
		return json.Marshal(b[0])
	}
	return json.Marshal([]float64(b))
}

// UnmarshalJSON implements json.Unmarshaler.
func (b *Bandwidth) UnmarshalJSON(text []byte) error {
	if bytes.HasPrefix(text, []byte("[")) || string(text) == "null" {
		return json.Unmarshal(text, (*[]float64)(b))
	}
	*b = Bandwidth{0}
	return json.Unmarshal(text, &(*b)[0])
}

// eitherSchema accepts a value of either form. The forms carry no limits, since
// the validator could say only that neither matched; planners check the value.
func eitherSchema(a, b *huma.Schema) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{a, b}}
}

func numbersSchema() *huma.Schema {
	return &huma.Schema{Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeNumber}}
}
