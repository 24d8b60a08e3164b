package barycenter

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
	"github.com/wasserstat/wasserstat/internal/otcore/resample"
)

func (d design) quantiles(seed, n, p int) []quantile.Func {
	rng, funcs := otcore.Rand(int64(seed), -1), make([]quantile.Func, n)
	for i := range funcs {
		funcs[i] = quantile.FromSample(d.draw(rng).sample(rng, p).Coords, nil)
	}
	return funcs
}

func meanCells(t testing.TB, funcs []quantile.Func, weights []float64, levels int) []float64 {
	t.Helper()
	mean, _, err := Exact(t.Context(), funcs, weights)
	if err != nil {
		t.Fatal(err)
	}
	return mean.Cells(levels)
}

func meanBand(t testing.TB, b Bootstrap, funcs []quantile.Func, weights []float64, levels int) Band {
	t.Helper()
	band, err := b.MeanBand(t.Context(), funcs, weights, meanCells(t, funcs, weights, levels))
	if err != nil {
		t.Fatal(err)
	}
	return band
}

func TestStudyBandCoverage(t *testing.T) {
	const n, p = 50, 100
	repeats, replicates, levels := studySize(300, 2000), studySize(199, 1000), studySize(20, 200)
	designs := []struct {
		name string
		design
	}{{"bimodal", bimodalLine}, {"peaked", peakedLine}, {"smooth", smoothLine}}
	for _, d := range designs[:studySize(1, 3)] {
		population := d.quantiles(-1, studySize(10000, 100000), p)
		truth, covered := meanCells(t, population, otcore.Uniform(len(population)), levels), 0
		for seed := range repeats {
			band := meanBand(t, Bootstrap{Replicates: replicates, Confidence: 0.95, Seed: int64(seed)}, d.quantiles(seed, n, p), otcore.Uniform(n), levels)
			inside := true
			for j, q := range truth {
				inside = inside && band.Lower[j] <= q && q <= band.Upper[j]
			}
			if inside {
				covered++
			}
		}
		coverage := float64(covered) / float64(repeats)
		if t.Logf("%s: covered in %.1f%% of %d repeats", d.name, 100*coverage, repeats); coverage < 0.92 || coverage > 0.98 {
			t.Error("the coverage is not between 92% and 98%")
		}
	}
}

func TestMeanBandMatchesPlainResampling(t *testing.T) {
	const n, levels, replicates = 12, 10, 99
	funcs := bimodalLine.quantiles(3, n, levels)
	uneven := floats.Span(make([]float64, n), 1, 4)
	otcore.Normalize(uneven)
	for _, weights := range [][]float64{otcore.Uniform(n), uneven} {
		mean, counts, maxima := meanCells(t, funcs, weights, levels), make([]float64, n), make([]float64, replicates)
		for b := range maxima {
			resample.New(7, n).Counts(counts, b)
			total := floats.Dot(counts, weights)
			for j, m := range meanCells(t, funcs, resample.New(7, n).Weights(weights, b), levels) {
				var variance float64
				for i, f := range funcs {
					part := weights[i] / total * (f.Lo[j] - m)
					variance += counts[i] * part * part * n / (n - 1)
				}
				maxima[b] = max(maxima[b], math.Abs(m-mean[j])/math.Sqrt(variance))
			}
		}
		slices.Sort(maxima)
		if got := meanBand(t, Bootstrap{Replicates: replicates, Confidence: 0.9, Seed: 7}, funcs, weights, levels); math.Abs(got.Critical-maxima[89]) > 1e-9 {
			t.Errorf("critical value %g, want %g", got.Critical, maxima[89])
		}
	}
}

func TestPointwiseBandOfAMixture(t *testing.T) {
	const n = 10
	inputs, weights := smoothLine.histograms(otcore.Rand(0, -1), n, 500), otcore.Uniform(n)
	refit := func(w []float64) ([]float64, otcore.Convergence, error) {
		return Mixture(inputs, w), otcore.Direct, nil
	}
	band, _, err := Bootstrap{Replicates: 3001, Confidence: 0.95}.PointwiseBand(t.Context(), Mixture(inputs, weights), weights, refit)
	if err != nil {
		t.Fatal(err)
	}
	for j, got := range band.StandardError {
		column := make([]float64, n)
		for i := range column {
			column[i] = inputs[i][j]
		}
		if want := stat.StdDev(column, nil) / math.Sqrt(n); math.Abs(got-want) > 0.06*want || band.Lower[j] < 0 {
			t.Errorf("node %d: standard error %g, want %g; lower limit %g", j, got, want, band.Lower[j])
		}
	}
}

func BenchmarkMeanBand(b *testing.B) {
	funcs := bimodalLine.quantiles(0, 1060, 114)
	for b.Loop() {
		meanBand(b, Bootstrap{Replicates: 1000, Confidence: 0.95}, funcs, otcore.Uniform(len(funcs)), 200)
	}
}
