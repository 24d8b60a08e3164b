package gpca

import (
	"math"

	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

// cone is the set of tangent vectors v, on the line, that are measures: those
// with gaps + Δv ≥ 0, where the gaps lie between the domain's lower end, the
// barycenter's quantiles and the upper end, and Δv holds the differences of v
// padded with a zero at each end. All lengths are in the units of vectors.
type cone struct {
	base   []float64 // the quantiles, less their median
	lo, hi float64   // the domain, likewise
	gaps   []float64
	size   float64 // of the largest quantile, which sets their rounding error
}

const epsilon = 0x1p-52

func newCone(s tangent.Space) *cone {
	q := s.Base.Coords
	m := len(q)
	unit, median := math.Sqrt(1/float64(m)), q[m/2]
	c := &cone{
		base: make([]float64, m), lo: unit * (s.Lo - median), hi: unit * (s.Hi - median),
		gaps: make([]float64, m+1), size: unit * max(-q[0], q[m-1]),
	}
	below := s.Lo
	for j, x := range q {
		c.base[j], c.gaps[j], below = unit*(x-median), unit*(x-below), x
	}
	c.gaps[m] = unit * (s.Hi - below)
	return c
}

// differences sets dst, which is one longer than v, to Δv.
func differences(dst, v []float64) {
	below := 0.0
	for j, x := range v {
		dst[j], below = x-below, x
	}
	dst[len(v)] = -below
}

// holds reports whether w, which is base plus a vector, is a measure.
func (c *cone) holds(w []float64) bool {
	below := c.lo
	for _, x := range w {
		if x < below {
			return false
		}
		below = x
	}
	return below <= c.hi
}

// nearest replaces w, which is base plus a vector, by the nearest measure.
func (c *cone) nearest(w []float64) {
	quantile.Isotonic(w)
	for j := 0; j < len(w) && w[j] < c.lo; j++ {
		w[j] = c.lo
	}
	for j := len(w) - 1; j >= 0 && w[j] > c.hi; j-- {
		w[j] = c.hi
	}
}

// tie makes v exactly constant across the gaps that are closed. Quantiles tie in
// the barycenter only where they tie in every measure, so v is nearly constant
// there already; but the least rounding error would forbid scores of one sign.
func (c *cone) tie(v []float64) {
	m := len(v)
	closed := 16*epsilon*c.size + 1e-12*(c.base[m-1]-c.base[0])
	for j := range v {
		switch {
		case c.gaps[j] > closed:
		case j == 0:
			v[j] = 0
		default:
			v[j] = v[j-1]
		}
	}
	for j := m; j > 0 && c.gaps[j] <= closed; j-- {
		v[j-1] = 0
	}
}

// Reach returns the scores at which a direction alone moves the barycenter of a
// 1-D space to a measure.
func Reach(s tangent.Space, direction []float64) Range {
	p := newCone(s).section(tangent.Matrix{Width: len(direction), Data: direction})
	reach := Range{math.Inf(-1), math.Inf(1)}
	for j, offset := range p.offsets {
		if p.normals.Data[j] > 0 {
			reach.Lo = max(reach.Lo, -offset)
		} else {
			reach.Hi = min(reach.Hi, offset)
		}
	}
	return reach
}

// Outside returns a test of whether a vector of a 1-D space is no measure, by more than rounding.
func Outside(s tangent.Space) func(vector []float64) bool {
	c := newCone(s)
	slopes, noise := make([]float64, len(c.gaps)), 1e-12*c.size
	return func(vector []float64) bool {
		differences(slopes, vector)
		for j, gap := range c.gaps {
			if gap+slopes[j] < -noise {
				return true
			}
		}
		return false
	}
}
