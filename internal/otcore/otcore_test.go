package otcore

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestNearestMatchesAScan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		nodes := slices.Compact(slices.Sorted(slices.Values(rapid.SliceOfN(rapid.Float64Range(-9, 9), 1, 12).Draw(t, "nodes"))))
		x := rapid.Float64Range(-10, 10).Draw(t, "x")
		got := math.Abs(nodes[Nearest(nodes, x)] - x)
		for _, node := range nodes {
			if math.Abs(node-x) < got {
				t.Fatalf("%v is nearer to %v than the node chosen", node, x)
			}
		}
	})
}

func TestBinPutsTheLastAxisFastest(t *testing.T) {
	grid := RegularGrid([]int{2, 3}, []float64{0, 10}, []float64{1, 30})
	masses := grid.Bin(Cloud{Dim: 2, Coords: []float64{0.1, 29, 7, 0}, Weights: []float64{0.25, 0.75}})
	if want := []float64{0, 0, 0.25, 0.75, 0, 0}; !slices.Equal(masses, want) {
		t.Errorf("binned to %v, want %v", masses, want)
	}
	if got, want := grid.Cloud(masses).Coords, []float64{0, 30, 1, 10}; !slices.Equal(got, want) {
		t.Errorf("occupied nodes are %v, want %v", got, want)
	}
}

func TestSumKeepsSmallTerms(t *testing.T) {
	var sum Sum
	for _, x := range []float64{1, 1e100, 1, -1e100} {
		sum.Add(x)
	}
	if sum.Value() != 2 {
		t.Errorf("sum = %v, want 2", sum.Value())
	}
}
