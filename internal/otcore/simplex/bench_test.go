package simplex

import (
	"fmt"
	"math"
	"testing"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

func benchmarkPair(b *testing.B, x, y otcore.Cloud) {
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Solve(b.Context(), x, y, nil); err != nil {
			b.Fatal(err)
		}
	}
}

// Equal sizes make most pivots degenerate, and unequal ones few.
func BenchmarkClouds(b *testing.B) {
	for _, size := range [][3]int{
		{200, 170, 2}, {1000, 1000, 5},
		{5000, 5000, 2}, {5000, 4321, 2}, {5000, 5000, 5}, {5000, 4321, 5}, {5000, 5000, 18},
		{60_000, 60_000, 2}, {60_000, 51_237, 2}, {30_011, 25_000, 5},
	} {
		b.Run(fmt.Sprintf("%dx%d/dim=%d", size[0], size[1], size[2]), func(b *testing.B) {
			random := otcore.Rand(0, 0)
			benchmarkPair(b, gaussian(random, size[0], size[2]), mapped(gaussian(random, size[1], size[2]), math.Sinh))
		})
	}
}

func BenchmarkFullGrids(b *testing.B) {
	for _, side := range []int{64, 128} {
		b.Run(fmt.Sprint(side), func(b *testing.B) {
			grid := otcore.RegularGrid([]int{side, side}, []float64{0, 0}, []float64{1, 1})
			waves := func(frequency float64) otcore.Cloud {
				c := grid.Cloud(otcore.Uniform(grid.Len()))
				for i := range c.Weights {
					c.Weights[i] = 1.02 + math.Sin(frequency*c.Point(i)[0])*math.Cos(7*c.Point(i)[1]+frequency)
				}
				otcore.Normalize(c.Weights)
				return c
			}
			benchmarkPair(b, waves(5), waves(9))
		})
	}
}

func BenchmarkWarmStart(b *testing.B) {
	random := otcore.Rand(0, 0)
	x, y := gaussian(random, 1000, 5), gaussian(random, 1000, 5)
	warm := checked(b, x, y, nil)
	x = mapped(x, func(x float64) float64 { return x + 0.01*random.NormFloat64() })
	for b.Loop() {
		if _, err := Solve(b.Context(), x, y, warm); err != nil {
			b.Fatal(err)
		}
	}
}
