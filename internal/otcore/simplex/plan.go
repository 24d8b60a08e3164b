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

	// The same plan between sites, from which another solve can start.
	frame
	links     []link
	potential []float64 // of the sinks
}

// frame says how two clouds become sources and sinks.
type frame struct {
	layouts [2]layout
	// The cloud with more sites gives the sources, since each source gets only a few candidates.
	swapped bool
}

func newFrame(a, b layout) frame {
	if len(a.first) < len(b.first) {
		return frame{[2]layout{b, a}, true}
	}
	return frame{[2]layout{a, b}, false}
}

func (f frame) orient(a, b otcore.Cloud) [2]otcore.Cloud {
	if f.swapped {
		return [2]otcore.Cloud{b, a}
	}
	return [2]otcore.Cloud{a, b}
}

// holds reports whether the frame still serves clouds whose points have moved.
// On a line it does not, because the order of the points is the solution.
func (f frame) holds(a, b otcore.Cloud) bool {
	clouds := f.orient(a, b)
	return a.Dim > 1 && f.layouts[0].holds(clouds[0]) && f.layouts[1].holds(clouds[1])
}

func (p *Plan) record(w *network) {
	p.links = w.appendLinks(make([]link, 0, w.root))
	p.potential = w.appendPotentials(make([]float64, 0, w.root-w.sources))
}

// expand shares each link among the points of its two sites. It uses up units.
func (p *Plan) expand(clouds [2]otcore.Cloud, units [2][]int64, total int64) {
	n := len(p.links)
	p.From, p.To, p.Mass = make([]int32, 0, n), make([]int32, 0, n), make([]float64, 0, n)
	waiting := [2][]int32{slices.Clone(p.layouts[0].first), slices.Clone(p.layouts[1].first)}
	var cost otcore.Sum
	for _, l := range p.links {
		for l.flow > 0 {
			i, j := waiting[0][l.site[0]], waiting[1][l.site[1]]
			flow := min(l.flow, units[0][i], units[1][j])
			l.flow -= flow
			for side, point := range [2]int32{i, j} {
				if units[side][point] -= flow; units[side][point] == 0 {
					waiting[side][l.site[side]] = p.layouts[side].next[point]
				}
			}
			// A mass that is only a few units was rounded up by much of its size.
			mass := min(float64(flow)/float64(total), clouds[0].Weight(int(i)), clouds[1].Weight(int(j)))
			p.From, p.To, p.Mass = append(p.From, i), append(p.To, j), append(p.Mass, mass)
			cost.Add(mass * otcore.Cost(clouds[0].Point(int(i)), clouds[1].Point(int(j))))
		}
	}
	if p.Cost = cost.Value(); p.swapped {
		p.From, p.To = p.To, p.From
	}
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
