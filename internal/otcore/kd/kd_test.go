package kd

import (
	"slices"
	"testing"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

func TestAlignedRunsOfALatticeAreSquares(t *testing.T) {
	grid := otcore.RegularGrid([]int{8, 8}, []float64{0, 0}, []float64{7, 7})
	cloud, order := grid.Cloud(otcore.Uniform(grid.Len())), Indices(grid.Len())
	otcore.Rand(0, 0).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	Sort(t.Context(), cloud, order, 4)
	for run := range slices.Chunk(order, 4) {
		for _, i := range run {
			if otcore.Cost(cloud.Point(int(i)), cloud.Point(int(run[0]))) > 2 {
				t.Errorf("the nodes %v are no square", run)
			}
		}
	}
	if slices.Sort(order); !slices.Equal(order, Indices(grid.Len())) {
		t.Errorf("points were lost: %v", order)
	}
}
