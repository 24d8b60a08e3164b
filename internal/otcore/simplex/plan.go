package simplex

import (
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

// Plan is an optimal transport plan: Mass[k] moves from point From[k] of one
// cloud to point To[k] of the other. It has fewer entries than the clouds have points.
type Plan struct {
	From, To []int32
	Mass     []float64
	Cost     float64 // W2²

	forest []arc
}

// Targets returns the mean destination of each point of a, one point after
// another. A point without mass stays where it is.
func (p *Plan) Targets(a, b otcore.Cloud) []float64 { return p.project(p.From, p.To, a, b) }

// Sources returns the mean origin of each point of b, as Targets does for a.
func (p *Plan) Sources(a, b otcore.Cloud) []float64 { return p.project(p.To, p.From, b, a) }

func (p *Plan) project(from, to []int32, a, b otcore.Cloud) []float64 {
	images := otcore.Cloud{Dim: a.Dim, Coords: slices.Clone(a.Coords)}
	sent := make([]float64, a.Len())
	for k, mass := range p.Mass {
		image, y := images.Point(int(from[k])), b.Point(int(to[k]))
		if sent[from[k]] == 0 {
			copy(image, y)
		}
		// A running mean keeps the digits of data far from the origin.
		sent[from[k]] += mass
		share := mass / sent[from[k]]
		for d := range image {
			image[d] += share * (y[d] - image[d])
		}
	}
	return images.Coords
}
