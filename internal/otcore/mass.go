package otcore

import "math"

// Uniform returns n equal masses that sum to 1.
func Uniform(n int) []float64 {
	masses := make([]float64, n)
	for i := range masses {
		masses[i] = 1 / float64(n)
	}
	return masses
}

// Normalize scales masses in place to sum to 1, and returns their former sum.
// If that sum is zero or not finite, it leaves them as they are.
func Normalize(masses []float64) float64 {
	total := Total(masses)
	if total > 0 && total <= math.MaxFloat64 {
		for i := range masses {
			masses[i] /= total
		}
	}
	return total
}

// Occupied returns the number of nodes that hold mass.
func Occupied(masses []float64) int {
	count := 0
	for _, mass := range masses {
		if mass > 0 {
			count++
		}
	}
	return count
}

// Sum adds numbers with an error that does not grow with their count
// (Knuth's two-sum). The zero value is an empty sum.
type Sum struct{ high, low float64 }

// Add adds x to the sum.
func (s *Sum) Add(x float64) { *s = s.plus(x) }

func (s Sum) plus(x float64) Sum {
	next := s.high + x
	part := next - s.high
	return Sum{next, s.low + ((s.high - (next - part)) + (x - part))}
}

// Total returns the Sum of the values.
func Total(values []float64) float64 {
	var s Sum // never addressed, so that it stays in registers
	for _, x := range values {
		s = s.plus(x)
	}
	return s.high + s.low
}

// Value returns the sum so far.
func (s *Sum) Value() float64 { return s.high + s.low }
