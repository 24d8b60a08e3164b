package quantile

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

func TestSortingAgreesWithTheStandardLibrary(t *testing.T) {
	rng := otcore.Rand(1, 0)
	for name, draw := range map[string]func() float64{
		"normal":      rng.NormFloat64,
		"ties":        func() float64 { return float64(rng.IntN(20) - 10) },
		"far offset":  func() float64 { return 1.7e9 + rng.Float64() },
		"every scale": func() float64 { return rng.NormFloat64() * math.Pow(10, float64(rng.IntN(400)-200)) },
		"tight twins": func() float64 { return float64(2*rng.IntN(2)-1) * (1 + 1e-9*rng.Float64()) },
	} {
		for _, n := range []int{0, 1, 30, 49, 5000} {
			values, wantOrder := make([]float64, n), make([]int32, n)
			for i := range values {
				values[i], wantOrder[i] = draw(), int32(i)
			}
			slices.SortStableFunc(wantOrder, func(a, b int32) int { return cmp.Compare(values[a], values[b]) })
			if !slices.Equal(Sorted(values), slices.Sorted(slices.Values(values))) || !slices.Equal(Order(values), wantOrder) {
				t.Errorf("%s, %d values: wrong order", name, n)
			}
		}
	}
}

// anyFunc draws unweighted samples, weighted samples and histograms, with ties and empty bins.
var anyFunc = rapid.Custom(func(t *rapid.T) Func {
	n := rapid.IntRange(1, 7).Draw(t, "n")
	points, edges, masses := make([]float64, n), make([]float64, n+1), make([]float64, n)
	for j := range n {
		points[j] = float64(rapid.IntRange(-5, 5).Draw(t, "point"))
		edges[j+1] = edges[j] + float64(rapid.IntRange(1, 3).Draw(t, "width"))
		masses[j] = float64(rapid.IntRange(0, 3).Draw(t, "mass"))
	}
	masses[rapid.IntRange(0, n-1).Draw(t, "occupied")]++
	otcore.Normalize(masses)
	return rapid.SampledFrom([]Func{FromSample(points, nil), FromSample(points, masses), FromBins(edges, masses)}).Draw(t, "form")
})

func TestBarycenterIsTheWeightedMeanOfQuantiles(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		funcs := rapid.SliceOfN(anyFunc, 1, 7).Draw(t, "funcs")
		weights := make([]float64, len(funcs))
		for i := range weights {
			weights[i] = float64(rapid.IntRange(0, 4).Draw(t, "weight"))
		}
		weights[0]++
		otcore.Normalize(weights)
		center, err := Barycenter(t.Context(), funcs, weights)
		if err != nil || !slices.IsSorted(center.Lo) {
			t.Fatalf("got %v, %v", center, err)
		}
		// In a flat space, the mean squared distance from any probe splits at the barycenter.
		probe := anyFunc.Draw(t, "probe")
		gap, cells := Distance2(probe, center), center.Cells(11)
		for i, f := range funcs {
			gap += weights[i] * (Distance2(center, f) - Distance2(probe, f))
			for j, x := range f.Cells(11) {
				cells[j] -= weights[i] * x
			}
		}
		if worst := max(math.Abs(gap), slices.Max(cells), -slices.Min(cells)); worst > 1e-11 {
			t.Fatalf("off by %g", worst)
		}
	})
}

// Enough pieces for many slabs, with an outlier and slivers of mass that must leave no trace on the rest.
func TestBarycenterOfManyUnlikeMeasures(t *testing.T) {
	rng, funcs := otcore.Rand(0, 0), make([]Func, 300)
	for i := range funcs {
		edges, masses := []float64{rng.NormFloat64()}, []float64{}
		for range 200 + i {
			edges, masses = append(edges, edges[len(edges)-1]+rng.Float64()), append(masses, math.Pow(rng.Float64(), 20))
		}
		masses[0] = 1e-200
		otcore.Normalize(masses)
		if funcs[i] = FromBins(edges, masses); i%3 == 0 {
			funcs[i] = FromSample(append(edges, -1e12), nil)
		}
	}
	center, err := Barycenter(t.Context(), funcs, otcore.Uniform(len(funcs)))
	if err != nil {
		t.Fatal(err)
	}
	gaps := center.Cells(50)
	for _, f := range funcs {
		for j, x := range f.Cells(50) {
			gaps[j] -= x / float64(len(funcs))
		}
	}
	if worst := max(slices.Max(gaps[1:]), -slices.Min(gaps[1:])); worst > 1e-11 {
		t.Errorf("off by %g", worst)
	}
	coarse := center.Coarsen(100)
	if lo, hi := center.Range(); coarse.Len() > 400 || math.Sqrt(Distance2(coarse, center)) > (hi-lo)/100 {
		t.Errorf("coarsening left %d pieces, at a squared distance of %g", coarse.Len(), Distance2(coarse, center))
	}
}

func TestClosedForms(t *testing.T) {
	uniform := FromBins([]float64{0, 1, 4}, []float64{0.25, 0.75})
	for name, c := range map[string]struct{ got, want float64 }{
		"mean of U(0,4)":      {uniform.Mean(), 2},
		"variance of U(0,4)":  {uniform.Variance(), 16.0 / 12},
		"U(0,4) to U(1,2)":    {Distance2(uniform, FromBins([]float64{1, 2}, []float64{1})), 0.25 + 9.0/12},
		"second of two cells": {uniform.Cells(2)[1], 3},
		"mass beyond 2.5":     {uniform.Histogram([]float64{1, 2.5, 3})[1], 1.5 / 4},
		"two points to three": {Distance2(FromSample([]float64{3, 0}, nil), FromSample([]float64{0, 1, 3}, nil)), 1.0/6 + 4.0/6},
	} {
		if math.Abs(c.got-c.want) > 1e-14 {
			t.Errorf("%s = %v, want %v", name, c.got, c.want)
		}
	}
}

func TestIsotonicMatchesTheMinMaxFormula(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64Range(-5, 5), 1, 12).Draw(t, "values")
		got := slices.Clone(values)
		Isotonic(got)
		for i := range values {
			want := math.Inf(-1)
			for lo := 0; lo <= i; lo++ {
				least, sum := math.Inf(1), 0.0
				for hi := lo; hi < len(values); hi++ {
					if sum += values[hi]; hi >= i {
						least = min(least, sum/float64(hi-lo+1))
					}
				}
				want = max(want, least)
			}
			if math.Abs(got[i]-want) > 1e-12 || !slices.IsSorted(got) {
				t.Fatalf("got %v; [%d] should be %v", got, i, want)
			}
		}
	})
}

func BenchmarkSorted(b *testing.B) {
	rng, values := otcore.Rand(1, 0), make([]float64, 50000)
	for i := range values {
		values[i] = rng.NormFloat64()
	}
	for b.Loop() {
		Sorted(values)
	}
}
