package analysis

var gpcaJob Definition

// GPCAMethod names a kind of principal component analysis.
type GPCAMethod string

const (
	gpcaNested    GPCAMethod = "nested"
	gpcaGlobal    GPCAMethod = "global"
	gpcaLog       GPCAMethod = "log"
	gpcaEuclidean GPCAMethod = "euclidean"
)

// GPCAParams asks for the main ways in which the measures vary.
type GPCAParams struct {
	Common
	Tangent
	Method     GPCAMethod `json:"method,omitempty" enum:"nested,global,log,euclidean" doc:"nested (the default) fits one geodesic component after another; global, in 1-D, fits them together; log is PCA in the tangent space; euclidean is PCA of the densities."`
	Components int        `json:"components,omitempty" minimum:"1" maximum:"100" doc:"Default: 2, or 1 if the data has no more."`
	Grid       GridSpec   `json:"grid,omitzero" methods:"euclidean" doc:"The grid that densities are compared on. Default: a histogram's own."`
	Bootstrap  int        `json:"bootstrap,omitempty" minimum:"20" maximum:"100000" doc:"In 1-D, the number of resamples behind intervals for the explained shares."`
	Confidence float64    `json:"confidence,omitempty" minimum:"0.5" exclusiveMaximum:"1" doc:"With bootstrap, the intervals' coverage. Default: 0.95."`
}
