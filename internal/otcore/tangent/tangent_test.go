package tangent

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
)

func TestRowsOnTheLineAreWassersteinDistancesApart(t *testing.T) {
	var funcs []quantile.Func
	for i, size := range []int{3, 4, 6, 12} {
		funcs = append(funcs, quantile.FromSample(randomCloud(i, size, 1).Coords, nil))
	}
	e, err := Line(t.Context(), len(funcs), func(i int) quantile.Func { return funcs[i] }, 12, -9, 9)
	if err != nil {
		t.Fatal(err)
	}
	for i, f := range funcs {
		if got, want := otcore.Cost(e.Rows.Row(i), e.Rows.Row(0)), quantile.Distance2(f, funcs[0]); math.Abs(got-want) > 1e-14 {
			t.Errorf("row %d is %g from row 0, want %g", i, got, want)
		}
		if !floats.EqualApprox(e.Exp(e.Rows.Row(i)).Coords, f.Cells(12), 1e-14) {
			t.Errorf("row %d does not lead back to its measure", i)
		}
	}
}

func TestExpOnTheLineIsAMeasure(t *testing.T) {
	s := AtQuantiles([]float64{1, 2, 3, 4}, 0, 5)
	if got, want := s.Exp(s.Vector([]float64{-3, 2, 0, 4})).Coords, []float64{0, 3.5, 3.5, 5}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMapsEmbedTranslationsExactly(t *testing.T) {
	shape, shifts := randomCloud(0, 30, 2), [][]float64{{0, 0}, {6, 0}, {0, 9}}
	shape.Weights = make([]float64, 30)
	floats.Span(shape.Weights, 1, 5)
	otcore.Normalize(shape.Weights)
	var clouds []otcore.Cloud
	for _, shift := range shifts {
		clouds = append(clouds, otcore.Cloud{Dim: 2, Weights: shape.Weights, Coords: mapped(shape, func(k int, x float64) float64 { return x + shift[k] })})
	}
	e, err := Maps(t.Context(), shape, clouds, nil)
	if err != nil {
		t.Fatal(err)
	}
	if got := otcore.Cost(e.Rows.Row(1), e.Rows.Row(2)); math.Abs(got-117) > 1e-9 || !floats.EqualApprox(e.Distances2, []float64{13, 25, 40}, 1e-9) {
		t.Errorf("rows 1 and 2 are %g apart, and the distances from the base are %v", got, e.Distances2)
	}
}

func TestCoarsenKeepsMassAndMean(t *testing.T) {
	grid := unitGrid(50, 37)
	masses := picture(grid, func(row, column float64) float64 { return max(0, math.Sin(row/5)+column/40) })
	for _, limit := range []int{1, 10, 300, 5000} {
		cloud := Coarsen(grid, masses, limit)
		if cloud.Len() > limit || math.Abs(floats.Sum(cloud.Weights)-1) > 1e-12 || !floats.EqualApprox(cloud.Mean(), grid.Cloud(masses).Mean(), 1e-12) {
			t.Errorf("limit %d: %d points with mean %v", limit, cloud.Len(), cloud.Mean())
		}
	}
}

func TestSketchOfALargePictureIsSmallAndDrawsSmoothly(t *testing.T) {
	grid := unitGrid(200, 200)
	sketch, err := NewSketch(t.Context(), grid, [][]float64{picture(grid, square(60, 40)), picture(grid, square(140, 40))}, 400, 0)
	if err != nil || sketch.Atoms.Len() > 400 {
		t.Fatalf("%d atoms, error %v", sketch.Atoms.Len(), err)
	}
	drawn := Draw(grid, sketch.Lattice, sketch.Atoms, sketch.Atoms.Coords)
	for node, inside := range picture(grid, square(100, 25)) {
		if density := drawn[node] * 81 * 81; inside > 0 && math.Abs(density-1) > 0.1 {
			t.Fatalf("node %d has %g of the square's density", node, density)
		}
	}
}
