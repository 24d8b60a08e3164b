package otcore

import (
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestCanvasSharesABoxByOverlap(t *testing.T) {
	grid := Grid{Axes: [][]float64{{0, 1}, {0, 1, 2}}}
	for name, c := range map[string]struct{ lo, hi, want []float64 }{
		"one bin":  {[]float64{0.5, 0.5}, []float64{1.5, 1.5}, []float64{0, 0, 0, 0, 8, 0}},
		"overlaps": {[]float64{0, 0}, []float64{1, 2}, []float64{1, 2, 1, 1, 2, 1}},
		"a point":  {[]float64{0.2, 1.9}, []float64{0.2, 1.9}, []float64{0, 0, 8, 0, 0, 0}},
		"outside":  {[]float64{5, -6.5}, []float64{6, 1.5}, []float64{0, 0, 0, 7, 1, 0}},
	} {
		canvas := NewCanvas(grid)
		canvas.Add(c.lo, c.hi, 8)
		if !floats.EqualApprox(canvas.Masses, c.want, 1e-14) {
			t.Errorf("%s: got %v, want %v", name, canvas.Masses, c.want)
		}
	}
}
