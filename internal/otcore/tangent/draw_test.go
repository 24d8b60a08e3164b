package tangent

import (
	"math"
	"testing"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

func unitGrid(rows, columns int) otcore.Grid {
	return otcore.RegularGrid([]int{rows, columns}, []float64{0, 0}, []float64{float64(rows - 1), float64(columns - 1)})
}

// picture returns the masses that shade gives each node of a unit grid.
func picture(grid otcore.Grid, shade func(row, column float64) float64) []float64 {
	masses, node := make([]float64, grid.Len()), make([]float64, 2)
	for i := range masses {
		grid.Node(node, i)
		masses[i] = shade(node[0], node[1])
	}
	otcore.Normalize(masses)
	return masses
}

func square(centre, reach float64) func(row, column float64) float64 {
	return func(row, column float64) float64 {
		if max(math.Abs(row-centre), math.Abs(column-centre)) <= reach {
			return 1
		}
		return 0
	}
}

func mapped(c otcore.Cloud, move func(axis int, x float64) float64) []float64 {
	to := make([]float64, len(c.Coords))
	for i, x := range c.Coords {
		to[i] = move(i%c.Dim, x)
	}
	return to
}

func TestDrawLeavesUnmovedAtomsAlone(t *testing.T) {
	grid := otcore.Grid{Axes: [][]float64{{0, 1, 3, 7}, {-2, 0, 0.5}}}
	masses := []float64{0.1, 0, 0.2, 0.05, 0.05, 0, 0, 0.3, 0.1, 0, 0, 0.2}
	from := grid.Cloud(masses)
	for i, got := range Draw(grid, grid, from, from.Coords) {
		if math.Abs(got-masses[i]) > 1e-15 {
			t.Errorf("node %d has %g, want %g", i, got, masses[i])
		}
	}
}

func TestDrawStretchesWithoutHolesOrSpeckle(t *testing.T) {
	grid := unitGrid(41, 41)
	from := grid.Cloud(picture(grid, square(20, 5)))
	for _, factor := range []float64{1, 1.3, 1.5, 2, 2.7} {
		drawn := Draw(grid, grid, from, mapped(from, func(_ int, x float64) float64 { return 20.3 + factor*(x-20) }))
		want := 1 / (121 * factor * factor)
		for i, inside := range picture(grid, square(20, 4*factor)) {
			if inside > 0 && math.Abs(drawn[i]/want-1) > 1e-9 {
				t.Fatalf("stretched by %g, node %d has %g, want %g", factor, i, drawn[i], want)
			}
		}
	}
}

func TestDrawKeepsATearEmpty(t *testing.T) {
	grid := unitGrid(41, 41)
	from := grid.Cloud(picture(grid, square(20, 5)))
	drawn := Draw(grid, grid, from, mapped(from, func(axis int, x float64) float64 {
		return x + float64(axis)*math.Copysign(8, x-20.5)
	}))
	for column := 13; column <= 28; column++ {
		if mass := drawn[20*41+column]; mass != 0 {
			t.Errorf("column %d, inside the tear, has mass %g", column, mass)
		}
	}
}

func TestDrawKeepsEscapedMassOnTheRim(t *testing.T) {
	grid := unitGrid(3, 3)
	drawn := Draw(grid, grid, otcore.Cloud{Dim: 2, Coords: []float64{1, 1}}, []float64{-1e30, 50})
	if drawn[2] != 1 {
		t.Errorf("got %v, want all the mass in the corner", drawn)
	}
}
