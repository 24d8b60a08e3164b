// Package quantile represents a measure on the line by its quantile function,
// in which the Wasserstein space is flat: W2 is the L2 distance between
// quantile functions, and a barycenter is their weighted mean.
package quantile

import (
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// Func is a quantile function made of linear pieces, with jumps between them.
// Piece j runs from Lo[j] to Hi[j] over the probabilities up to Ends[j].
// A flat piece is an atom, and a sloping one is mass spread evenly.
//
// Methods that read one piece take a pointer, since a copy would cost more than they do.
type Func struct {
	Lo   []float64
	Hi   []float64 // nil when every piece is an atom
	Ends []float64 // increasing to exactly 1; nil when all pieces have equal mass
}

// FromSample returns the quantile function of weighted points in any order.
// Nil weights are equal.
func FromSample(points, weights []float64) Func {
	if weights == nil {
		return Func{Lo: Sorted(points)}
	}
	order := Order(points)
	return fromPieces(len(order), func(j int) (lo, hi, mass float64) {
		return points[order[j]], points[order[j]], weights[order[j]]
	})
}

// FromAtoms returns the quantile function of masses on increasing nodes.
func FromAtoms(nodes, masses []float64) Func {
	return fromPieces(len(masses), func(j int) (lo, hi, mass float64) { return nodes[j], nodes[j], masses[j] })
}

// FromBins returns the quantile function of masses spread evenly between edges.
func FromBins(edges, masses []float64) Func {
	return fromPieces(len(masses), func(j int) (lo, hi, mass float64) { return edges[j], edges[j+1], masses[j] })
}

func fromPieces(n int, piece func(j int) (lo, hi, mass float64)) Func {
	f := Func{Lo: make([]float64, 0, n), Hi: make([]float64, 0, n), Ends: make([]float64, 0, n)}
	var sum otcore.Sum
	start := 0.0
	for j := range n {
		lo, hi, mass := piece(j)
		sum.Add(mass)
		if end := min(sum.Value(), 1); end > start {
			f.Lo, f.Hi, f.Ends = append(f.Lo, lo), append(f.Hi, hi), append(f.Ends, end)
			start = end
		}
	}
	f.Ends[len(f.Ends)-1] = 1
	if slices.Equal(f.Lo, f.Hi) {
		f.Hi = nil
	}
	return f
}

// Len returns the number of pieces.
func (f *Func) Len() int { return len(f.Lo) }

// End returns the probability at which piece j ends.
func (f *Func) End(j int) float64 {
	if f.Ends == nil {
		return float64(j+1) / float64(len(f.Lo))
	}
	return f.Ends[j]
}

// Start returns the probability at which piece j starts.
func (f *Func) Start(j int) float64 {
	if j == 0 {
		return 0
	}
	return f.End(j - 1)
}

// Top returns the value at the end of piece j.
func (f *Func) Top(j int) float64 {
	if f.Hi == nil {
		return f.Lo[j]
	}
	return f.Hi[j]
}

// Range returns the least and the greatest value.
func (f Func) Range() (lo, hi float64) { return f.Lo[0], f.Top(f.Len() - 1) }

// On returns the value at a probability u within piece j.
func (f *Func) On(j int, u float64) float64 {
	if f.Hi == nil {
		return f.Lo[j]
	}
	start := f.Start(j)
	return f.Lo[j] + (f.Hi[j]-f.Lo[j])*((u-start)/(f.End(j)-start))
}

// Cells returns the mean of the function over each of m equal probability cells.
func (f Func) Cells(m int) []float64 {
	cells := make([]float64, m)
	j, u := 0, 0.0
	for c := range cells {
		// Offsets from the cell's first value keep atoms, and data far from the origin, exact.
		start, end := u, float64(c+1)/float64(m)
		first, area := f.On(j, u), 0.0
		for u < end {
			pieceEnd := f.End(j)
			next := min(end, pieceEnd)
			area += (next - u) * (f.On(j, (u+next)/2) - first)
			if u = next; u == pieceEnd && j < f.Len()-1 {
				j++
			}
		}
		cells[c] = first + area/(end-start)
	}
	return cells
}

// Mean returns the mean of the measure.
func (f Func) Mean() float64 { return f.Cells(1)[0] }

// Variance returns the variance of the measure.
func (f Func) Variance() float64 { return Distance2(f, Func{Lo: []float64{f.Mean()}}) }

// Histogram returns the mass between each pair of neighbouring edges. Mass
// beyond the outer edges goes to the outer bins.
func (f Func) Histogram(edges []float64) []float64 {
	masses := make([]float64, len(edges)-1)
	bin, last := 0, len(masses)-1
	for j, lo := range f.Lo {
		for bin < last && lo >= edges[bin+1] {
			bin++
		}
		hi, left := f.Top(j), f.End(j)-f.Start(j)
		for bin < last && hi > edges[bin+1] {
			share := left * (edges[bin+1] - lo) / (hi - lo)
			masses[bin] += share
			left, lo = left-share, edges[bin+1]
			bin++
		}
		masses[bin] += max(left, 0)
	}
	return masses
}

// Distance2 returns the squared Wasserstein distance, ∫(f−g)² over [0,1].
func Distance2(f, g Func) float64 {
	var sum float64
	if f.equalAtoms() && g.equalAtoms() && f.Len() == g.Len() {
		return simd.Distance2(f.Lo, g.Lo) / float64(f.Len())
	}
	for i, j, u := 0, 0, 0.0; u < 1; {
		fEnd, gEnd := f.End(i), g.End(j)
		next := min(fEnd, gEnd)
		d0, d1 := f.On(i, u)-g.On(j, u), f.On(i, next)-g.On(j, next)
		sum += (next - u) * (d0*d0 + d0*d1 + d1*d1)
		if u = next; u == fEnd {
			i++
		}
		if u == gEnd {
			j++
		}
	}
	return sum / 3
}

func (f Func) equalAtoms() bool { return f.Hi == nil && f.Ends == nil }

// Masses returns the mass of each piece.
func (f Func) Masses() []float64 {
	if f.Ends == nil {
		return otcore.Uniform(f.Len())
	}
	masses := make([]float64, f.Len())
	for j := range masses {
		masses[j] = f.Ends[j] - f.Start(j)
	}
	return masses
}

// Coarsen joins neighbouring pieces into straight ones, each of which spans at
// most 1/cells of the mass and of the range. Larger pieces stay as they are.
func (f Func) Coarsen(cells int) Func {
	lo, hi := f.Range()
	maxMass, maxRise := 1/float64(cells), (hi-lo)/float64(cells)
	var coarse Func
	for first, last := 0, 0; first < f.Len(); first = last + 1 {
		last = first
		for last+1 < f.Len() && f.End(last+1)-f.Start(first) <= maxMass && f.Top(last+1)-f.Lo[first] <= maxRise {
			last++
		}
		coarse.Lo, coarse.Hi, coarse.Ends = append(coarse.Lo, f.Lo[first]), append(coarse.Hi, f.Top(last)), append(coarse.Ends, f.End(last))
	}
	return coarse
}

// Spread returns a function of atoms with each atom spread halfway to its
// neighbours, so that the measure has a density within the same range.
func (f Func) Spread() Func {
	edges := make([]float64, f.Len()+1)
	edges[0], edges[f.Len()] = f.Range()
	for j := 1; j < f.Len(); j++ {
		edges[j] = f.Lo[j-1] + (f.Lo[j]-f.Lo[j-1])/2
	}
	return Func{Lo: edges[:f.Len()], Hi: edges[1:], Ends: f.Ends}
}
