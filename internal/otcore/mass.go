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
	var sum Sum
	for _, m := range masses {
		sum.Add(m)
	}
	total := sum.Value()
	if total > 0 && total <= math.MaxFloat64 {
		for i := range masses {
			masses[i] /= total
		}
	}
	return total
}

// Sum adds numbers with an error that does not grow with their count
// (Knuth's two-sum). The zero value is an empty sum.
type Sum struct{ high, low float64 }

// Add adds x to the sum.
func (s *Sum) Add(x float64) {
	next := s.high + x
	part := next - s.high
	s.low += (s.high - (next - part)) + (x - part)
	s.high = next
}

// Value returns the sum so far.
func (s *Sum) Value() float64 { return s.high + s.low }
