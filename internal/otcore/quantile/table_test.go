package quantile

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

func TestTableAgreesWithDistance2(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := otcore.Rand(rapid.Int64().Draw(t, "seed"), 0)
		forms := rapid.IntRange(1, 3).Draw(t, "forms")
		funcs := make([]Func, 4)
		for i := range funcs {
			points, masses := make([]float64, 1+random.IntN(12)), []float64{}
			for j := range points {
				points[j] = 3*float64(j) + random.Float64()
				masses = append(masses, []float64{0, 1e-320, 1e-9, 1, 1, 2}[random.IntN(6)])
			}
			masses[random.IntN(len(masses))] = 1
			otcore.Normalize(masses)
			funcs[i] = []Func{FromSample(points, nil), FromAtoms(points, masses), FromBins(otcore.Edges(points), masses)}[random.IntN(forms)]
		}
		table := NewTable(funcs)
		for i, f := range funcs {
			for j, g := range funcs {
				if got, want := table.Distance2(i, j), Distance2(f, g); !(math.Abs(got-want) <= 1e-11*want+1e-25) {
					t.Fatalf("between %v and %v: got %g, want %g", f, g, got, want)
				}
			}
		}
	})
}

func BenchmarkTableOfHistograms(b *testing.B) {
	const count, bins = 64, 114
	random := otcore.Rand(0, 0)
	edges := otcore.RegularGrid([]int{bins + 1}, []float64{1900}, []float64{2014}).Axes[0]
	funcs := make([]Func, count)
	for i := range funcs {
		masses := make([]float64, bins)
		for j := range masses {
			masses[j] = random.ExpFloat64()
		}
		otcore.Normalize(masses)
		funcs[i] = FromBins(edges, masses)
	}
	table := NewTable(funcs)
	for pair := 0; b.Loop(); pair++ {
		table.Distance2(pair%count, pair/count%count)
	}
}
