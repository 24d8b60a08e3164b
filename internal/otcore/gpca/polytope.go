package gpca

import (
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

// polytope is the set of scores t whose reconstruction is a measure:
// offsets[j] + ⟨normal j, t⟩ ≥ 0 for every face j. It holds the origin.
type polytope struct {
	normals tangent.Matrix // a row for each component, and a unit column for each face
	offsets []float64
}

// section returns the cone's section by the span of the directions. Each face is
// set in by more than the rounding error of a reconstruction, however a client
// adds it up, so that its quantiles are in order exactly and not just nearly.
func (c *cone) section(directions tangent.Matrix) polytope {
	k := directions.Len()
	slopes := tangent.NewMatrix(k, len(c.gaps))
	for d := range k {
		differences(slopes.Row(d), directions.Row(d))
	}
	margin := 2 * float64(k+2) * epsilon * c.size
	var p polytope
	columns := make([][]float64, k)
	for j, gap := range c.gaps {
		length := 0.0
		for d := range k {
			length = math.Hypot(length, slopes.Row(d)[j])
		}
		if offset := max(gap*(1-1e-9)-margin, 0) / length; length > 0 && offset < math.MaxFloat64 {
			p.offsets = append(p.offsets, offset)
			for d := range k {
				columns[d] = append(columns[d], slopes.Row(d)[j]/length)
			}
		}
	}
	p.normals = tangent.Matrix{Width: len(p.offsets), Data: slices.Concat(columns...)}
	return p
}

// projector finds the nearest point of a polytope by the dual active-set method
// of Goldfarb and Idnani: it adds the most violated face, and drops those whose
// multipliers would turn negative, until no face is violated.
type projector struct {
	polytope
	slack []float64

	faces       []int // the active ones
	multipliers []float64
	// The active normals are lower·frame, for the first len(faces) rows of the
	// triangular lower and the orthonormal frame. The next rows are scratch.
	frame, lower tangent.Matrix
	shares       []float64
}

func newProjector(p polytope, k int) *projector {
	return &projector{
		polytope: p, slack: make([]float64, len(p.offsets)),
		frame: tangent.NewMatrix(k+1, k), lower: tangent.NewMatrix(k+1, k+1), shares: make([]float64, k),
	}
}

// project moves t to the nearest point of the polytope.
func (p *projector) project(t []float64) {
	p.faces, p.multipliers = p.faces[:0], p.multipliers[:0]
	noise := 1e-13 * math.Sqrt(simd.Dot(t, t))
	face, slack := p.worst(t)
	for step := 0; slack < -noise && step < 50*len(t) && p.add(t, face, slack); step++ {
		face, slack = p.worst(t)
	}
	if slack >= 0 {
		return
	}
	// What violation is left, from rounding, goes by a step toward the origin.
	factor := 1.0
	for j, slack := range p.slack {
		if slack < 0 {
			factor = min(factor, p.offsets[j]/(p.offsets[j]-slack))
		}
	}
	scale(t, factor)
}

// worst finds t's distance inside each face, and returns the least if it is negative.
func (p *projector) worst(t []float64) (face int, slack float64) {
	copy(p.slack, p.offsets)
	combine(p.slack, t, p.normals)
	for j, s := range p.slack {
		if s < slack {
			face, slack = j, s
		}
	}
	return face, slack
}

// add moves t onto a violated face, and reports false if rounding prevents it.
func (p *projector) add(t []float64, face int, slack float64) bool {
	for multiplier := 0.0; ; {
		q := len(p.faces)
		free := p.factor(q, face)
		step, drop := math.Inf(1), -1
		if free > 0 {
			step = -slack / (free * free)
		}
		// The shares express the new normal's remainder in the active normals.
		for a := q - 1; a >= 0; a-- {
			share := p.lower.Row(q)[a]
			for b := a + 1; b < q; b++ {
				share -= p.shares[b] * p.lower.Row(b)[a]
			}
			p.shares[a] = share / p.lower.Row(a)[a]
			if p.shares[a] > 0 && p.multipliers[a] < step*p.shares[a] {
				step, drop = p.multipliers[a]/p.shares[a], a
			}
		}
		if math.IsInf(step, 1) {
			p.worst(t)
			return false
		}
		simd.Axpy(step*free, p.frame.Row(q), t)
		simd.Axpy(-step, p.shares[:q], p.multipliers)
		slack, multiplier = slack+step*free*free, multiplier+step
		if drop < 0 {
			p.faces, p.multipliers = append(p.faces, face), append(p.multipliers, multiplier)
			return true
		}
		p.faces, p.multipliers = slices.Delete(p.faces, drop, drop+1), slices.Delete(p.multipliers, drop, drop+1)
		for a := drop; a < len(p.faces); a++ {
			p.factor(a, p.faces[a])
		}
	}
}

// factor makes a face's normal row a of the factors, and returns the length of
// its part outside the span of the rows before, or 0 if that is only rounding.
func (p *projector) factor(a, face int) float64 {
	normal, before := p.frame.Row(a), p.frame.Slice(0, a)
	for d := range normal {
		normal[d] = p.normals.Row(d)[face]
	}
	coordinates(p.lower.Row(a)[:a], normal, before)
	length := orthonormalize(normal, before)
	p.lower.Row(a)[a] = length
	if length < 1e-12 {
		return 0
	}
	return length
}
