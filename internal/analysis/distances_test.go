package analysis

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/otcore"
)

func movedCoords(coords []float64, scale, shift float64) []float64 {
	moved := make([]float64, len(coords))
	for i, x := range coords {
		moved[i] = scale*x + shift
	}
	return moved
}

// drawDistanceCoords draws the coordinates of a few small clouds of unequal sizes.
func drawDistanceCoords(t *rapid.T, dim, count int) [][]float64 {
	random := otcore.Rand(rapid.Int64().Draw(t, "seed"), 0)
	coords := make([][]float64, count)
	for k := range coords {
		for range dim * (1 + random.IntN(25)) {
			coords[k] = append(coords[k], float64(random.IntN(640))/64+float64(k))
		}
	}
	return coords
}

func distancesOf(t *testing.T, params string, datasets ...*dataset.Dataset) *DistancesResult {
	t.Helper()
	return run[*DistancesResult](newLab(t, datasets...), distancesJob, "d0", params)
}

func TestDistancesAreMetrics(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		dim := rapid.IntRange(1, 4).Draw(rt, "dim")
		data := samples(dim, drawDistanceCoords(rt, dim, 4)...)
		// Against itself, each pair is solved in both orders.
		exact, sliced := distancesOf(t, `{"against": "d0"}`, data), distancesOf(t, `{"against": "d0", "method": "sliced", "projections": 20}`, data)
		for _, d := range [][][]float64{exact.W2, sliced.SlicedW2} {
			for i := range d {
				near(t, "the distance to itself", d[i][i], 0, 0)
				for j := range d {
					near(t, "the reverse distance", d[j][i], d[i][j], 1e-9*d[i][j])
					for k := range d {
						if d[i][k] > (d[i][j]+d[j][k])*(1+1e-9) {
							rt.Fatalf("%v breaks the triangle inequality at %d, %d, %d", d, i, j, k)
						}
					}
				}
			}
		}
	})
}

func TestDistancesUnderTranslationAndScaling(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		dim := rapid.IntRange(1, 4).Draw(rt, "dim")
		c := drawDistanceCoords(rt, dim, 2)
		scale := math.Ldexp(1, rapid.IntRange(-40, 40).Draw(rt, "exponent"))
		plain, moved := samples(dim, c[0], c[1]), samples(dim, movedCoords(c[0], scale, 1e6*scale), movedCoords(c[1], scale, 1e6*scale))
		for params, value := range map[string]func(*DistancesResult) float64{
			`{}`:                                     func(r *DistancesResult) float64 { return r.W2[0][1] },
			`{"method": "sliced", "projections": 8}`: func(r *DistancesResult) float64 { return r.SlicedW2[0][1] },
			`{"method": "sinkhorn"}`:                 func(r *DistancesResult) float64 { return math.Sqrt(r.TransportCost[0][1]) },
		} {
			want := value(distancesOf(t, params, plain))
			near(t, params, value(distancesOf(t, params, moved))/scale, want, 1e-6*want)
		}

		// Moving one measure by s adds 2⟨s, its mean − the other's⟩ + |s|² to W2².
		const shift = 3
		want := math.Pow(distancesOf(t, `{}`, plain).W2[0][1], 2)
		for k, mean := range plain.Cloud(1).Mean() {
			want += 2*shift*(mean-plain.Cloud(0).Mean()[k]) + shift*shift
		}
		got := distancesOf(t, `{}`, samples(dim, c[0], movedCoords(c[1], 1, shift))).W2[0][1]
		near(t, "W2² after a shift", got*got, want, 1e-9*(want+1))
	})
}

func TestDistanceSolversAgree(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		// On a line in the plane, the simplex must give the quantile formula.
		c := drawDistanceCoords(rt, 1, 2)
		var tilted [2][]float64
		for k := range tilted {
			for _, x := range c[k] {
				tilted[k] = append(tilted[k], 0.6*x, -0.8*x)
			}
		}
		line, plane := samples(1, c...), samples(2, tilted[:]...)
		w2 := distancesOf(t, `{}`, line).W2[0][1]
		near(t, "simplex", distancesOf(t, `{}`, plane).W2[0][1], w2, 1e-9*w2)
		near(t, "sliced on the line", distancesOf(t, `{"method": "sliced", "projections": 2}`, line).SlicedW2[0][1], w2, 1e-9*w2)
		near(t, "sliced in the plane", distancesOf(t, `{"method": "sliced", "projections": 32}`, plane).SlicedW2[0][1], w2/math.Sqrt2, 1e-9*w2)

		// Entropy moves the cost by at most ε·log(points).
		cloud := samples(2, drawDistanceCoords(rt, 2, 2)...)
		squared := math.Pow(distancesOf(t, `{}`, cloud).W2[0][1], 2)
		if got := distancesOf(t, `{"method": "sinkhorn", "epsilon": 0.05}`, cloud).TransportCost[0][1]; got < squared*(1-1e-5) || got > squared+0.05*math.Log(25) {
			rt.Fatalf("transport cost %g beside W2² %g", got, squared)
		}
	})
}

func TestSinkhornDistancesOnGridsAndCloudsAgree(t *testing.T) {
	binned := histograms(unitAxes(2, 3), []float64{1, 0, 1, 0, 0, 2}, []float64{0, 1, 0, 1, 0, 0})
	points := samples(2, []float64{0, 0, 0, 2, 1, 2, 1, 2}, []float64{0, 1, 1, 0})
	want := distancesOf(t, `{"method": "sinkhorn", "epsilon": 0.7}`, points)
	for name, got := range map[string]*DistancesResult{
		"histograms": distancesOf(t, `{"method": "sinkhorn", "epsilon": 0.7}`, binned),
		"mixed":      distancesOf(t, `{"method": "sinkhorn", "epsilon": 0.7, "against": "d1"}`, binned, points),
		"binned":     distancesOf(t, `{"method": "sinkhorn", "epsilon": 0.7, "against": "d1", "grid": {"size": [2, 3]}}`, points, binned),
	} {
		near(t, name+" transport cost", got.TransportCost[0][1], want.TransportCost[0][1], 1e-5)
		near(t, name+" diagonal", got.TransportCost[0][0], want.TransportCost[0][0], 1e-5)
		near(t, name+" divergence", got.Divergence[1][0], want.Divergence[0][1], 1e-5)
	}
}

func TestDistancesWithinBins(t *testing.T) {
	data := histograms(unitAxes(2), []float64{1, 0}, []float64{1, 1})
	near(t, "uniform", distancesOf(t, `{}`, data).W2[0][1], math.Sqrt(1.0/3), 1e-15)
	near(t, "center", distancesOf(t, `{"within_bin": "center"}`, data).W2[0][1], math.Sqrt(0.5), 1e-15)
	near(t, "against a point", distancesOf(t, `{"against": "d1"}`, samples(1, []float64{0}), data).W2[0][0], math.Sqrt(1.0/12), 1e-15)
}

func TestDistancesAgainstMatchColumnsByName(t *testing.T) {
	ours, theirs := samples(2, []float64{0, 10}), samples(3, []float64{10, 7, 0}, []float64{14, 7, 3})
	ours.Columns = []dataset.Column{{Name: "CD4"}, {Name: "CD8"}}
	theirs.Columns = []dataset.Column{{Name: "cd8"}, {Name: "CD3"}, {Name: "CD4"}}
	l := newLab(t, ours, theirs, samples(2, []float64{0, 12}))
	r := run[*DistancesResult](l, distancesJob, "d0", `{"against": "d1"}`)
	if !reflect.DeepEqual(r.W2, [][]float64{{0, 5}}) || !slices.Equal(r.Against.IDs, []string{"m0", "m1"}) {
		t.Errorf("got %v against %v", r.W2, r.Against)
	}
	near(t, "against unnamed columns", run[*DistancesResult](l, distancesJob, "d0", `{"against": "d2"}`).W2[0][0], 2, 0)
	l.refuses(distancesJob, "d1", `{"against": "d0"}`, "CD3", "against_select.columns")
	l.refuses(distancesJob, "d0", `{"against": "d1", "against_select": {"columns": ["CD3"]}}`, "2 and 1 dimensions")
	l.refuses(distancesJob, "d0", `{"against": "d1", "against_select": {"ids": ["m7"]}}`, "against_select.ids", "m7")
}

func TestDistancesPlanNamesTheUsersBins(t *testing.T) {
	r := distancesOf(t, `{"plan": true}`, histograms(unitAxes(2, 2), []float64{0, 4, 0, 0}, []float64{0, 0, 1, 3}))
	moves := map[[2]int32]float64{}
	for k, mass := range r.Plan.Mass {
		moves[[2]int32{r.Plan.From[k], r.Plan.To[k]}] = mass
		if want := []float64{1, float64(r.Plan.To[k] - 2)}; !slices.Equal(r.Plan.ToPoints[k], want) {
			t.Errorf("entry %d ends at %v, want %v", k, r.Plan.ToPoints[k], want)
		}
	}
	if !reflect.DeepEqual(moves, map[[2]int32]float64{{1, 2}: 0.25, {1, 3}: 0.75}) {
		t.Errorf("got %v", moves)
	}
	near(t, "w2", r.W2[0][1], math.Sqrt(1.25), 1e-15)
}

func TestDistancesParamsRepeatTheJobAndTablesAreWhole(t *testing.T) {
	l := newLab(t, samples(2, []float64{0, 0, 1, 3}, []float64{2, 2}, []float64{5, 1, 0, 4, 1, 1}), histograms(unitAxes(3), []float64{1, 2, 0}), samples(2, []float64{1, 1}))
	for _, job := range [][2]string{
		{"d0", `{}`}, {"d0", `{"method": "sinkhorn", "epsilon": "auto"}`}, {"d0", `{"method": "sliced", "seed": 4}`},
		{"d0", `{"method": "sinkhorn", "grid": {"size": [6, 5]}, "against": "d2"}`}, {"d0", `{"plan": true, "select": {"ids": ["m2", "m0"]}}`},
		{"d1", `{}`}, {"d1", `{"method": "sinkhorn"}`}, {"d1", `{"method": "sliced"}`}, {"d1", `{"against": "d1", "plan": true}`}, {"d2", `{"method": "sinkhorn"}`},
	} {
		first := run[*DistancesResult](l, distancesJob, job[0], job[1])
		resolved, _ := json.Marshal(first.Params)
		again := run[*DistancesResult](l, distancesJob, job[0], string(resolved))
		if again.Diagnostics = first.Diagnostics; !reflect.DeepEqual(first, again) {
			t.Errorf("%s gives %+v, and then %+v", job[1], first, again)
		}
		for _, table := range first.Tables() {
			for _, column := range table.Columns {
				if column.Len() != table.Columns[0].Len() {
					t.Errorf("%s: column %s of %s has %d cells", job[1], column.Name, table.Name, column.Len())
				}
			}
		}
		if arrays := first.Arrays(); len(arrays) < 2 {
			t.Errorf("%s: arrays %v", job[1], arrays)
		}
	}
}

func TestDistancesRefusals(t *testing.T) {
	l := newLab(t, samples(2, []float64{0, 0}, []float64{2, 2}, []float64{5, 1}), samples(1, slices.Repeat([][]float64{{1}}, 10_000)...))
	l.refuses(distancesJob, "d0", `{"plan": true}`, "one pair", "has 3")
	l.refuses(distancesJob, "d0", `{"epsilon": 1}`, "epsilon", "sinkhorn")
	l.refuses(distancesJob, "d0", `{"method": "sinkhorn", "epsilon": 0}`, "positive")
	l.refuses(distancesJob, "d0", `{"method": "sinkhorn", "epsilon": 1e-40}`, "squared data units")
	l.refuses(distancesJob, "d0", `{"within_bin": "center"}`, "1-D histograms")
	l.refuses(distancesJob, "d0", `{"against": "nothing"}`, "no dataset")
	l.refuses(distancesJob, "d0", `{"against_select": {"ids": ["m0"]}}`, "needs against")
	l.refuses(distancesJob, "d1", `{}`, "limit is 4.0 GiB", "in blocks")
}
