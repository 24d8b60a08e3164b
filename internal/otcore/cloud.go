// Package otcore holds the measures that every solver works on, and the terms
// on which an iterative solver stops. Its subpackages hold the solvers.
//
// Nothing below this package does I/O or checks user input: coordinates are
// finite, masses are non-negative and sum to 1, and shapes agree. The cost is
// always the squared Euclidean distance.
package otcore

import "math"

// Cloud is a discrete probability measure: weighted points in Dim dimensions.
type Cloud struct {
	Dim     int
	Coords  []float64 // one point after another
	Weights []float64 // nil when all points weigh the same
}

// Len returns the number of points.
func (c Cloud) Len() int { return len(c.Coords) / c.Dim }

// Point returns the coordinates of point i, sharing the cloud's memory.
func (c Cloud) Point(i int) []float64 { return c.Coords[i*c.Dim : (i+1)*c.Dim : (i+1)*c.Dim] }

// Weight returns the mass of point i.
func (c Cloud) Weight(i int) float64 {
	if c.Weights == nil {
		return 1 / float64(c.Len())
	}
	return c.Weights[i]
}

// Masses returns every point's mass. The caller must not change them.
func (c Cloud) Masses() []float64 {
	if c.Weights == nil {
		return Uniform(c.Len())
	}
	return c.Weights
}

// Mean returns the centre of mass.
func (c Cloud) Mean() []float64 {
	// Summing offsets from one point keeps the digits of data far from the origin.
	origin, mean := c.Point(0), make([]float64, c.Dim)
	for i, mass := range c.Masses() {
		for k, x := range c.Point(i) {
			mean[k] += mass * (x - origin[k])
		}
	}
	for k := range mean {
		mean[k] += origin[k]
	}
	return mean
}

// Bounds returns the corners of the smallest box that holds all the clouds.
func Bounds(clouds ...Cloud) (lo, hi []float64) {
	dim := clouds[0].Dim
	lo, hi = make([]float64, dim), make([]float64, dim)
	for k := range dim {
		least, most := math.Inf(1), math.Inf(-1)
		for _, c := range clouds {
			for i := k; i < len(c.Coords); i += dim {
				least, most = min(least, c.Coords[i]), max(most, c.Coords[i])
			}
		}
		lo[k], hi[k] = least, most
	}
	return lo, hi
}

// Cost returns the squared Euclidean distance between two points.
func Cost(x, y []float64) float64 {
	var sum float64
	for k, xk := range x {
		d := xk - y[k]
		sum += d * d
	}
	return sum
}
