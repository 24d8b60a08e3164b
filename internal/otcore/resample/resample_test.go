package resample

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/simplex"
)

var strata = [][]int{{4, 0, 2}, {1, 3}}

func TestPermutationsAreUniformWithinStrata(t *testing.T) {
	const replicates, possible = 12000, 6 * 2
	seen := map[[5]int]int{}
	for b := range replicates {
		var p [5]int
		Within(1, strata).Permutation(p[:], b)
		if seen[p]++; p[1]+p[3] != 4 || p[1]%2 != 1 || !slices.Equal(slices.Sorted(slices.Values(p[:])), []int{0, 1, 2, 3, 4}) {
			t.Fatalf("%v is no permutation within the strata", p)
		}
	}
	for p, count := range seen {
		if math.Abs(float64(count)-replicates/possible) > 120 {
			t.Errorf("%v came %d times in %d", p, count, replicates)
		}
	}
}

func TestCountsAreMultinomialWithinStrata(t *testing.T) {
	const replicates = 10000
	counts, again := make([]float64, 5), make([]float64, 5)
	var mean, variance float64
	for b := range replicates {
		Within(1, strata).Counts(counts, b)
		Within(1, strata).Counts(again, b)
		if counts[1]+counts[3] != 2 || counts[0]+counts[2]+counts[4] != 3 || !slices.Equal(counts, again) {
			t.Fatalf("replicate %d drew %v, then %v", b, counts, again)
		}
		mean, variance = mean+counts[0]/replicates, variance+(counts[0]-1)*(counts[0]-1)/replicates
	}
	if math.Abs(mean-1) > 0.03 || math.Abs(variance-2.0/3) > 0.03 {
		t.Errorf("mean %g and variance %g, want 1 and 2/3", mean, variance)
	}
}

func TestReduceKeepsExpectedMasses(t *testing.T) {
	const replicates = 4000
	cloud := otcore.Cloud{Dim: 1, Coords: []float64{3, 0, 5, 1, 4, 2}, Weights: []float64{0.5, 0, 0.1, 0.05, 0.15, 0.2}}
	masses := make([]float64, cloud.Len())
	for b := range replicates {
		reduced, err := Reduce(t.Context(), cloud, 3, otcore.Rand(0, b))
		if err != nil || reduced.Len() > 3 {
			t.Fatal(reduced, err)
		}
		for j, x := range reduced.Coords {
			masses[slices.Index(cloud.Coords, x)] += reduced.Weight(j) / replicates
		}
	}
	for j, want := range cloud.Weights {
		if math.Abs(masses[j]-want) > 0.1*want {
			t.Errorf("point %d has mean mass %g, want %g", j, masses[j], want)
		}
	}
}

func TestReduceBeatsARandomSample(t *testing.T) {
	const size = 100
	rng, cloud := otcore.Rand(0, 0), otcore.Cloud{Dim: 2, Coords: make([]float64, 2*2000)}
	for j := range cloud.Coords {
		cloud.Coords[j] = math.Round(100 * rng.Float64()) // with many ties
	}
	var costs [2]float64
	for b := range 5 {
		reduced, err := Reduce(t.Context(), cloud, size, rng)
		if err != nil || reduced.Len() != size || reduced.Weights != nil {
			t.Fatal(reduced, err)
		}
		for k, part := range []otcore.Cloud{reduced, {Dim: 2, Coords: cloud.Coords[2*size*b:][:2*size]}} {
			plan, err := simplex.Solve(t.Context(), part, cloud, nil)
			if err != nil {
				t.Fatal(err)
			}
			costs[k] += plan.Cost
		}
	}
	if costs[0] > 0.6*costs[1] {
		t.Errorf("W2² of %g, against %g for random samples", costs[0], costs[1])
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Reduce(ctx, cloud, size, rng); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancellation: %v", err)
	}
}
