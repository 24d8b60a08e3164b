package tangent

import (
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
)

// LineWarp is the optimal map from a sample on the line to another measure,
// extended to every point.
type LineWarp struct{ from, to []float64 }

// NewLineWarp sends each distinct value of a sample to the mean of the target's
// quantile function over the probabilities that the value holds.
func NewLineWarp(sample, target quantile.Func) LineWarp {
	var w LineWarp
	piece, u := 0, 0.0
	for j, x := range sample.Lo {
		if j+1 < sample.Len() && sample.Lo[j+1] == x {
			continue
		}
		start, end := u, sample.End(j)
		first, area := target.On(piece, u), 0.0
		for u < end {
			next := min(end, target.End(piece))
			area += (next - u) * (target.On(piece, (u+next)/2) - first)
			if u = next; u == target.End(piece) && piece < target.Len()-1 {
				piece++
			}
		}
		w.from, w.to = append(w.from, x), append(w.to, first+area/(end-start))
	}
	return w
}

// Apply moves points in place, keeping their order. Between the sample's values
// the map is linear, and beyond them it is a shift.
func (w LineWarp) Apply(points []float64) {
	for i, x := range points {
		switch j, found := slices.BinarySearch(w.from, x); {
		case found:
			points[i] = w.to[j]
		case j == 0 || j == len(w.from):
			j = max(j-1, 0)
			points[i] = w.to[j] + (x - w.from[j])
		default:
			points[i] = w.to[j-1] + (w.to[j]-w.to[j-1])*((x-w.from[j-1])/(w.from[j]-w.from[j-1]))
		}
	}
}
