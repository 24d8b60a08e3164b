package gpca

import (
	"math"
	"testing"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/simplex"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

// turningBars embeds noisy bars at random angles. No optimal map turns a
// measure, so the straight lines that fit them best are not geodesics.
func turningBars(t *testing.T) *tangent.Embedding {
	t.Helper()
	rng, clouds := otcore.Rand(3, 0), make([]otcore.Cloud, 30)
	for i := range clouds {
		sin, cos := math.Sincos(2.4 * (rng.Float64() - 0.5))
		clouds[i].Dim = 2
		for range 40 + i {
			along, across := 6*rng.Float64()-3, 0.4*rng.NormFloat64()
			clouds[i].Coords = append(clouds[i].Coords, cos*along-sin*across, sin*along+cos*across)
		}
	}
	e, err := tangent.Maps(t.Context(), clouds[0], clouds, nil)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func coldDistance2(t *testing.T, a, b otcore.Cloud) float64 {
	t.Helper()
	plan, err := simplex.Solve(t.Context(), a, b, nil)
	if err != nil {
		t.Fatal(err)
	}
	return plan.Cost
}

func TestNestedMapsAreGeodesicsWithTrueResiduals(t *testing.T) {
	e := turningBars(t)
	linear, err := LogMaps(t.Context(), e, 3, nil)
	if err != nil || linear.Ratios[0] >= 0.99 {
		t.Fatalf("log-PCA has ratios %v and error %v, so this data tests nothing", linear.Ratios, err)
	}
	nested, err := NestedMaps(t.Context(), e, 3, otcore.Control{Tolerance: MapTolerance, MaxIterations: MapIterations})
	if err != nil || !nested.Converged {
		t.Fatalf("error %v, %+v", err, nested.Convergence)
	}
	for c, span := range nested.Ranges {
		path := segment{Space: e.Space, direction: nested.Directions.Row(c)}
		ratio := coldDistance2(t, e.Move(path.vector(span.Lo)), e.Move(path.vector(span.Hi))) / ((span.Hi - span.Lo) * (span.Hi - span.Lo))
		if ratio < 0.99 || math.Abs(ratio-nested.Ratios[c]) > 1e-9 {
			t.Errorf("component %d has ratio %g, reported as %g", c, ratio, nested.Ratios[c])
		}
		for before := range c {
			if cosine := simd.Dot(path.direction, nested.Directions.Row(before)); math.Abs(cosine) > 1e-12 {
				t.Errorf("components %d and %d have cosine %g", before, c, cosine)
			}
		}
		for i, score := range nested.Scores[c] {
			if score != span.clip(score) || nested.Stages[c+1][i] > nested.Stages[c][i]+1e-12 {
				t.Errorf("on component %d, measure %d has score %g, and goes from %g to %g", c, i, score, nested.Stages[c][i], nested.Stages[c+1][i])
			}
		}
	}
	for _, fit := range []*Fit{linear, nested} {
		for i, cloud := range e.Clouds {
			vector := make([]float64, e.Width())
			combine(vector, []float64{fit.Scores[0][i], fit.Scores[1][i], fit.Scores[2][i]}, fit.Directions)
			if want := coldDistance2(t, e.Move(vector), cloud); math.Abs(fit.Residuals[i]-want) > 1e-9 {
				t.Errorf("measure %d has residual %g, want %g", i, fit.Residuals[i], want)
			}
		}
	}
}
