package analysis

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/format"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/realdata"
)

// publicData reads a file of real data as an upload would.
func publicData(t testing.TB, name string, options format.Options) *dataset.Dataset {
	t.Helper()
	file, err := os.Open(realdata.Path(t, name))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	options.MaxBytes = 1 << 30
	decoder := format.NewDecoder(options)
	if err := decoder.Add(t.Context(), filepath.Base(name), file); err != nil {
		t.Fatal(err)
	}
	data, _, err := decoder.Finish(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// movedBumps returns histograms of one bump, at random places along the first
// axis and of random widths, with those places and widths.
func movedBumps(n int, shape ...int) (data *dataset.Dataset, places, widths []float64) {
	grid, rng := otcore.Grid{Axes: unitAxes(shape...)}, otcore.Rand(5, 0)
	size, node := float64(shape[0]), make([]float64, len(shape))
	counts := make([][]float64, n)
	for i := range counts {
		// Places come in mirrored pairs, and so are uncorrelated with the widths.
		if i%2 == 0 {
			places, widths = append(places, size*(0.3+0.4*rng.Float64())), append(widths, size*(0.1+0.1*rng.Float64()))
		} else {
			places, widths = append(places, size-places[i-1]), append(widths, widths[i-1])
		}
		for j := range grid.Len() {
			grid.Node(node, j)
			radius2 := otcore.Cost(node[:1], places[i:])
			for k := 1; k < len(shape); k++ {
				radius2 += math.Pow(node[k]-float64(shape[k])/2, 2)
			}
			counts[i] = append(counts[i], max(0, 1-radius2/(widths[i]*widths[i])))
		}
	}
	return histograms(grid.Axes, counts...), places, widths
}

func TestGPCAReachesTheReferenceResidualsOnFirstNames(t *testing.T) {
	l := newLab(t, publicData(t, "insee_names/names_1900_2013_wide.csv", format.Options{}))
	for method, residuals := range map[string][]float64{"log": {99.072, 34.144, 16.810}, "nested": {102.49, 40.03, 23.43}, "global": {102.49, 38.39, 19.24}} {
		for c, want := range residuals {
			r := run[*GPCAResult](l, gpcaJob, "d0", fmt.Sprintf(`{"method": %q, "components": %d}`, method, c+1))
			t.Log(method, c+1, r.Components[c].Residual)
			near(t, "total variance", r.TotalVariance, 759.483, 1e-3)
			near(t, fmt.Sprint(method, " residual ", c+1), r.Components[c].Residual, want, 0.002*want)
		}
	}
}

func TestGPCARecoversLocationAndScale(t *testing.T) {
	for _, shape := range [][]int{{200}, {30, 16}} {
		data, places, widths := movedBumps(30, shape...)
		l := newLab(t, data)
		euclidean := run[*GPCAResult](l, gpcaJob, "d0", `{"method": "euclidean", "components": 3}`)
		for _, method := range []string{"nested", "log"} {
			r := run[*GPCAResult](l, gpcaJob, "d0", fmt.Sprintf(`{"method": %q}`, method))
			for c, truth := range [][]float64{places, widths} {
				scores := scoreColumns(r.Scores)[c].Numbers
				near(t, fmt.Sprint(shape, method, " correlation ", c), math.Abs(stat.Correlation(scores, truth, nil)), 1, 0.01)
			}
			near(t, "spread of the first scores", stat.StdDev(scoreColumns(r.Scores)[0].Numbers, nil), stat.StdDev(places, nil), 0.02)
			if got, theirs := r.Components[1].Cumulative, euclidean.Components[2].Cumulative; got < 0.97 || got < theirs {
				t.Errorf("%v %s: two components explain %g, and three Euclidean ones %g", shape, method, got, theirs)
			}
			for _, mode := range r.Components[0].Modes {
				near(t, "a mode's shift", math.Abs(mode.Measure.Mean[0]-r.Barycenter.Mean[0]), math.Abs(mode.T), 0.05)
				near(t, "a mode's mass", floats.Sum(mode.Measure.Weights), 1, 1e-12)
			}
		}
	}
}

// Ordinary PCA of two measures has one direction, their difference.
func TestEuclideanPCAWeighsUnequalBins(t *testing.T) {
	data := histograms([][]float64{{0.5, 2.5}}, []float64{1, 0}, []float64{0, 1})
	data.Edges = []float64{0, 1, 4}
	r := run[*GPCAResult](newLab(t, data), gpcaJob, "d0", `{"method": "euclidean"}`)
	near(t, "total variance", r.TotalVariance, 0.25/0.5+0.25/1.5, 1e-15)
	for j, mean := range r.Barycenter.Weights {
		near(t, "reconstruction", mean+r.Scores[0][0]*r.Components[0].Direction.Values[j], data.Measures[0].Weights[j], 1e-15)
	}
}

func TestGPCAOnDegenerateData(t *testing.T) {
	blob, weighted := []float64{0, 1, 2, 0, 3, 1, 0, 0, 5}, samples(2, []float64{0, 0, 9, 9, 1, 0}, []float64{0, 2, 1, 2})
	weighted.Measures[0].Weights = []float64{1, 0, 1}
	for name, c := range map[string]struct {
		data      *dataset.Dataset
		variance  float64
		explained []float64
	}{
		"one sample":           {samples(1, []float64{1, 2, 4}), 0, []float64{0}},
		"one cloud":            {samples(2, []float64{1, 2, 4, 0}), 0, []float64{0}},
		"one point throughout": {samples(1, []float64{7}, []float64{7}, []float64{7}), 0, []float64{0, 0}},
		"equal samples":        {samples(1, blob, blob, blob), 0, []float64{0, 0}},
		"equal clouds":         {samples(3, blob, blob, blob), 0, []float64{0, 0}},
		"equal images":         {histograms(unitAxes(3, 3), blob, blob, blob), 0, []float64{0, 0}},
		"points on the line":   {samples(1, []float64{0}, []float64{3}, []float64{6}), 6, []float64{1, 0}},
		"points in the plane":  {samples(2, []float64{-2, 0}, []float64{2, 0}, []float64{0, 1}, []float64{0, -1}), 2.5, []float64{0.8, 0.2}},
		"single pixels":        {histograms(unitAxes(1, 4), []float64{1, 0, 0, 0}, []float64{0, 0, 0, 1}), 2.25, []float64{1}},
		"a weight of zero":     {weighted, 1, []float64{1}},
		"huge values":          {samples(2, []float64{-1e100, 0}, []float64{1e100, 0}), 1e200, []float64{1}},
		"tiny values":          {samples(1, []float64{0, 1e-200}, []float64{0, 3e-200}), 0, []float64{0}},
	} {
		for _, method := range []string{"nested", "global", "log", "euclidean"} {
			if method == "global" && c.data.Dim() > 1 {
				continue
			}
			t.Run(name+"/"+method, func(t *testing.T) {
				l := newLab(t, c.data)
				r := run[*GPCAResult](l, gpcaJob, "d0", fmt.Sprintf(`{"method": %q}`, method))
				sameProjection(t, r, run[*ProjectResult](l, projectJob, "d0", `{"model": "j0"}`))
				if len(r.Tables()) == 0 || len(r.Arrays()) == 0 {
					t.Error("no tables or arrays")
				}
				if method == "euclidean" {
					return // its variances, and its number of components, are those of a grid
				}
				if len(r.Components) != len(c.explained) {
					t.Fatalf("%d components, want %d", len(r.Components), len(c.explained))
				}
				near(t, "total variance", r.TotalVariance, c.variance, 1e-12*c.variance)
				for k, want := range c.explained {
					near(t, "explained", r.Components[k].Explained, want, 1e-9)
				}
			})
		}
	}
}

func TestGPCAParamsRepeatTheJob(t *testing.T) {
	line, _, _ := movedBumps(8, 40)
	plane, _, _ := movedBumps(8, 12, 8)
	l := newLab(t, line, plane)
	for _, c := range [][2]string{{"d0", `{"bootstrap": 50}`}, {"d0", `{"method": "euclidean"}`}, {"d1", `{"max_points": 9}`}, {"d1", `{"method": "log"}`}} {
		first := run[*GPCAResult](l, gpcaJob, c[0], c[1])
		params, _ := json.Marshal(first.Params)
		if again := run[*GPCAResult](l, gpcaJob, c[0], string(params)); !slices.Equal(again.Residuals, first.Residuals) {
			t.Errorf("%s gives other residuals than %s", params, c[1])
		}
	}
}

func TestGPCAIntervalsHoldTheShares(t *testing.T) {
	same := []float64{1, 2}
	l := newLab(t, noisyClouds(60, 20, 1), samples(1, same, same, same, same), samples(1, same, same, same, []float64{0, 9}))
	for _, method := range []string{"nested", "global", "log", "euclidean"} {
		for _, id := range []string{"d0", "d1", "d2"} {
			for _, c := range run[*GPCAResult](l, gpcaJob, id, fmt.Sprintf(`{"method": %q, "bootstrap": 200}`, method)).Components {
				added, total := c.ExplainedInterval, c.CumulativeInterval
				if !slices.IsSorted([]float64{added[0], c.Explained, added[1], 1}) || !slices.IsSorted([]float64{0, total[0], c.Cumulative, total[1], 1}) {
					t.Errorf("%s on %s: %g in %v, and %g in %v", method, id, c.Explained, added, c.Cumulative, total)
				}
				if width := added[1] - added[0]; id == "d0" && (width == 0 || width > 0.3) {
					t.Errorf("%s: the interval for %g is %v", method, c.Explained, added)
				}
			}
		}
	}
}

func TestGPCARefusals(t *testing.T) {
	l := newLab(t, samples(1, []float64{0, 1}, []float64{2, 5}, []float64{1, 1}), samples(2, []float64{0, 1}, []float64{2, 5}))
	l.refuses(gpcaJob, "d0", `{"components": 3}`, "params.components", "at most 2")
	l.refuses(gpcaJob, "d0", `{"domain": [0, 4]}`, "params.domain", `"m1"`)
	l.refuses(gpcaJob, "d0", `{"domain": [9, -9]}`, "params.domain")
	l.refuses(gpcaJob, "d0", `{"support_size": 4}`, "params.support_size", "levels")
	l.refuses(gpcaJob, "d0", `{"grid": {"size": [4]}}`, "params.grid", "euclidean")
	l.refuses(gpcaJob, "d0", `{"method": "euclidean", "domain": [0, 9]}`, "params.domain")
	l.refuses(gpcaJob, "d0", `{"confidence": 0.9}`, "params.confidence", "bootstrap")
	l.refuses(gpcaJob, "d1", `{"method": "global"}`, "1-D only", "nested")
	l.refuses(gpcaJob, "d1", `{"bootstrap": 100}`, "params.bootstrap", "1-D only")
	l.refuses(gpcaJob, "d1", `{"domain": [0, 9]}`, "params.domain", "1-D")
}

func BenchmarkGPCANames(b *testing.B) {
	l := newLab(b, publicData(b, "insee_names/names_1900_2013_wide.csv", format.Options{}))
	for b.Loop() {
		run[*GPCAResult](l, gpcaJob, "d0", `{}`)
	}
}

// BenchmarkGPCADigits reports what holding two components to geodesics costs in residual.
func BenchmarkGPCADigits(b *testing.B) {
	for _, digit := range []string{"0", "1", "2", "4", "6"} {
		for _, method := range []string{"log", "nested"} {
			b.Run(digit+"/"+method, func(b *testing.B) {
				l := newLab(b, publicData(b, "mnist/digit"+digit+".npy", format.Options{Kind: dataset.Histograms}))
				var r *GPCAResult
				for b.Loop() {
					r = run[*GPCAResult](l, gpcaJob, "d0", fmt.Sprintf(`{"method": %q}`, method))
				}
				b.ReportMetric(r.TotalVariance, "variance")
				for c, component := range r.Components {
					b.ReportMetric(component.Residual, fmt.Sprint("residual", c+1))
					b.ReportMetric(*component.GeodesicRatio, fmt.Sprint("ratio", c+1))
				}
			})
		}
	}
}
