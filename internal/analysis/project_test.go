package analysis

import (
	"math"
	"slices"
	"testing"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/otcore"
)

func sameProjection(t *testing.T, model *GPCAResult, got *ProjectResult) {
	t.Helper()
	for i, scores := range model.Scores {
		near(t, "distance between the scores", math.Sqrt(otcore.Cost(got.Scores[i], scores)), 0, 1e-9*math.Sqrt(model.TotalVariance))
		near(t, "residual", got.Residuals[i], model.Residuals[i], 1e-9*model.TotalVariance+1e-30)
	}
}

// noisyClouds returns samples of random places and spreads.
func noisyClouds(n, points, dim int) *dataset.Dataset {
	rng, coords := otcore.Rand(6, 0), make([][]float64, n)
	for i := range coords {
		shift, spread := 3*rng.NormFloat64(), 0.5+rng.Float64()
		for j := range (points + i) * dim {
			coords[i] = append(coords[i], shift*float64(1+j%dim)+spread*rng.NormFloat64())
		}
	}
	return samples(dim, coords...)
}

func TestProjectGivesTheTrainingScoresBack(t *testing.T) {
	images, _, _ := movedBumps(10, 20, 12)
	for name, data := range map[string]*dataset.Dataset{"line": noisyClouds(20, 5, 1), "clouds": noisyClouds(10, 40, 2), "images": images} {
		for _, params := range []string{`{}`, `{"method": "log"}`, `{"method": "euclidean"}`, map[bool]string{true: `{"method": "global"}`, false: `{"max_points": 15, "seed": 4}`}[data.Dim() == 1]} {
			t.Run(name+params, func(t *testing.T) {
				l := newLab(t, data)
				model := run[*GPCAResult](l, gpcaJob, "d0", params)
				got := run[*ProjectResult](l, projectJob, "d0", `{"model": "j0"}`)
				sameProjection(t, model, got)
				near(t, "the largest p-value", slices.Max(got.PValues), 1, 0)
				alone := run[*ProjectResult](l, projectJob, "d0", `{"model": "j0", "select": {"ids": ["m7"]}}`)
				near(t, "a score, projected alone", alone.Scores[0][1], got.Scores[7][1], 0)
			})
		}
	}
}

func TestProjectFlagsAnOddMeasure(t *testing.T) {
	training := noisyClouds(39, 100, 1)
	split := slices.Concat(slices.Repeat([]float64{-4}, 10), slices.Repeat([]float64{4}, 10))
	l := newLab(t, training, samples(1, noisyClouds(45, 100, 1).Measures[44].Coords, split))
	run[*GPCAResult](l, gpcaJob, "d0", `{}`)
	r := run[*ProjectResult](l, projectJob, "d1", `{"model": "j0"}`)
	if r.PValues[0] < 0.1 || r.PValues[1] != 1.0/40 || r.Percentiles[1] != 100 {
		t.Errorf("p-values %v and percentiles %v", r.PValues, r.Percentiles)
	}
}

func TestProjectMatchesColumnsByName(t *testing.T) {
	data, swapped, renamed := noisyClouds(6, 10, 2), noisyClouds(6, 10, 2), noisyClouds(6, 10, 2)
	slices.Reverse(swapped.Columns)
	for _, m := range swapped.Measures {
		for point := range slices.Chunk(m.Coords, 2) {
			slices.Reverse(point)
		}
	}
	renamed.Columns[1].Name = "SSC"
	l := newLab(t, data, swapped, renamed, noisyClouds(6, 10, 3))
	plane := run[*GPCAResult](l, gpcaJob, "d0", `{}`)
	line := run[*GPCAResult](l, gpcaJob, "d0", `{"select": {"columns": ["x1"]}}`)
	sameProjection(t, plane, run[*ProjectResult](l, projectJob, "d1", `{"model": "j0"}`))
	sameProjection(t, line, run[*ProjectResult](l, projectJob, "d1", `{"model": "j1"}`))
	sameProjection(t, plane, run[*ProjectResult](l, projectJob, "d2", `{"model": "j0", "select": {"columns": ["x0", "SSC"]}}`))
	l.refuses(projectJob, "d2", `{"model": "j0"}`, `"x1"`, `"SSC"`, "select.columns")
	l.refuses(projectJob, "d3", `{"model": "j0"}`, "2-D", "3-D", `"x2"`)
	l.refuses(projectJob, "d0", `{"model": "j2"}`, "params.model", "project job")
	l.refuses(projectJob, "d0", `{"model": "none"}`, "params.model")
	l.refuses(projectJob, "d0", `{}`, "model")
}
