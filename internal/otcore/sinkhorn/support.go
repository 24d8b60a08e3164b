package sinkhorn

import (
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

// support is the occupied nodes of a few histograms, which go through the
// kernel together. Empty nodes have no potential, and outside the box no work is done.
type support struct {
	box    box
	count  int     // histograms
	places []int32 // of the occupied nodes in a field on the box, in order
}

func newSupport(grid otcore.Grid, histograms ...[]float64) support {
	s := support{box: make(box, grid.Dim()), count: len(histograms)}
	for k := range s.box {
		s.box[k] = span{math.MaxInt, 0}
	}
	shape, occupied := grid.Shape(), 0
	eachOccupied(shape, histograms, func(_ int, node []int) {
		for k, j := range node {
			s.box[k] = span{min(s.box[k].lo, j), max(s.box[k].hi, j+1)}
		}
		occupied++
	})
	s.places = make([]int32, 0, occupied)
	eachOccupied(shape, histograms, func(place int, node []int) {
		for k, j := range node {
			place = place*s.box[k].len() + j - s.box[k].lo
		}
		s.places = append(s.places, int32(place))
	})
	return s
}

func eachOccupied(shape []int, histograms [][]float64, visit func(histogram int, node []int)) {
	node := make([]int, len(shape))
	for h, masses := range histograms {
		for _, mass := range masses {
			if mass > 0 {
				visit(h, node)
			}
			for k, size := range slices.Backward(shape) {
				if node[k]++; node[k] < size {
					break
				}
				node[k] = 0
			}
		}
	}
}

// occupied appends the masses of the occupied nodes to dst.
func occupied(dst, masses []float64) []float64 {
	for _, mass := range masses {
		if mass > 0 {
			dst = append(dst, mass)
		}
	}
	return dst
}

// field returns a field on the support's box, in the given memory.
func (s support) field(memory *[]float64) field {
	*memory = resize(*memory, s.count*s.box.len())
	return field{s.box, *memory}
}

// scatter returns a field with the given values on the occupied nodes.
func (s support) scatter(memory *[]float64, values []float64) field {
	f := s.field(memory)
	if len(values) == len(f.values) {
		copy(f.values, values)
		return f
	}
	fill(f.values, empty)
	for i, place := range s.places {
		f.values[place] = values[i]
	}
	return f
}

// gather is the reverse of scatter.
func (s support) gather(values []float64, f field) {
	if len(values) == len(f.values) {
		copy(values, f.values)
		return
	}
	for i, place := range s.places {
		values[i] = f.values[place]
	}
}
