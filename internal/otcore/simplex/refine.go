package simplex

import (
	"cmp"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

// sketch is a feasible plan between two levels, with a guess at their dual
// potentials. Its arcs form a forest, and all have flow.
type sketch struct {
	links     []link
	potential [2][]float64 // they sum to the cost on the arcs of an optimal plan

	starts  []int32
	ordered []keyedLink
}

// link is an arc between two sites, each numbered within its own level.
type link struct {
	site [2]int32
	flow int64
}

type keyedLink struct {
	key   float64
	other int32
	flow  int64
}

// inOrder matches mass in the order of the sites, which is optimal on a line.
func (s *sketch) inOrder(sources, sinks level) {
	s.links = s.links[:0]
	j, room := 0, sinks.mass[0]
	for i, left := range sources.mass {
		for left > 0 {
			if room == 0 {
				j++
				room = sinks.mass[j]
			}
			flow := min(left, room)
			s.add(0, int32(i), int32(j), flow)
			left, room = left-flow, room-flow
		}
	}
	s.potential[1] = resize(s.potential[1], len(sinks.mass))
	clear(s.potential[1])
	s.guess(0, sources, sinks)
}

// take copies the plan and the prices of a network.
func (s *sketch) take(w *network) {
	s.links = w.appendLinks(s.links[:0])
	s.potential[0] = append(s.potential[0][:0], w.price[:w.sources]...)
	s.potential[1] = w.appendPotentials(s.potential[1][:0])
}

// resume copies an earlier plan, whose sites have moved since.
func (s *sketch) resume(warm *Plan, sources, sinks level) {
	s.links = append(s.links[:0], warm.links...)
	s.potential[1] = append(s.potential[1][:0], warm.potential...)
	s.guess(0, sources, sinks)
}

// split moves one side of the sketch to its next finer level. The two halves of
// each site share its arcs in the best way, which is by order along the line between them.
func (s *sketch) split(side int, fine, other level) {
	sites := (len(fine.mass) + 1) / 2
	s.starts = resize(s.starts, sites+2)
	clear(s.starts)
	for _, l := range s.links {
		s.starts[l.site[side]+2]++
	}
	for k := 2; k < len(s.starts); k++ {
		s.starts[k] += s.starts[k-1]
	}
	s.ordered = resize(s.ordered, len(s.links))
	for _, l := range s.links {
		k, partner := int(l.site[side]), l.site[1-side]
		x0, x1, key := fine.Point(2*k), fine.Point(min(2*k+1, len(fine.mass)-1)), 0.0
		for d, y := range other.Point(int(partner)) {
			key += (x1[d] - x0[d]) * (y - x0[d])
		}
		s.ordered[s.starts[k+1]] = keyedLink{key, partner, l.flow}
		s.starts[k+1]++
	}

	s.links = s.links[:0]
	for k := range sites {
		own := s.ordered[s.starts[k]:s.starts[k+1]]
		slices.SortFunc(own, func(a, b keyedLink) int { return cmp.Compare(a.key, b.key) })
		room := fine.mass[2*k]
		for _, l := range own {
			first := min(room, l.flow)
			room -= first
			s.add(side, int32(2*k), l.other, first)
			s.add(side, int32(2*k+1), l.other, l.flow-first)
		}
	}
	s.guess(side, fine, other)
}

func (s *sketch) add(side int, site, other int32, flow int64) {
	if flow > 0 {
		l := link{flow: flow}
		l.site[side], l.site[1-side] = site, other
		s.links = append(s.links, l)
	}
}

// guess sets one side's potentials so that each site's arcs are tight on average.
func (s *sketch) guess(side int, own, other level) {
	potential := resize(s.potential[side], len(own.mass))
	clear(potential)
	for _, l := range s.links {
		i, j := int(l.site[side]), int(l.site[1-side])
		potential[i] += float64(l.flow) / float64(own.mass[i]) * (otcore.Cost(own.Point(i), other.Point(j)) - s.potential[1-side][j])
	}
	s.potential[side] = potential
}
