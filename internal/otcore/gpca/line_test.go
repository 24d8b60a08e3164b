package gpca

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
	"github.com/wasserstat/wasserstat/internal/otcore/tangent"
)

var lineDefaults = otcore.Control{Tolerance: LineTolerance, MaxIterations: LineIterations}

func embedLine(ctx context.Context, funcs []quantile.Func, levels int, lo, hi float64) *tangent.Embedding {
	e, err := tangent.Line(ctx, len(funcs), func(i int) quantile.Func { return funcs[i] }, levels, lo, hi)
	if err != nil {
		panic(err)
	}
	return e
}

// waves returns histograms on [0, 100] of one or two bumps, many of them against
// an end of the domain, so that log-PCA leaves the set of measures.
func waves(ctx context.Context, n, levels, stream int) *tangent.Embedding {
	rng, edges := otcore.Rand(1, stream), otcore.RegularGrid([]int{101}, []float64{0}, []float64{100}).Axes[0]
	funcs := make([]quantile.Func, n)
	for i := range funcs {
		masses := make([]float64, 100)
		for range 1 + rng.IntN(2) {
			centre, width, height := 120*rng.Float64()-10, 3+10*rng.Float64(), rng.Float64()
			for j := range masses {
				masses[j] += height * math.Exp(-math.Pow((float64(j)-centre)/width, 2))
			}
		}
		otcore.Normalize(masses)
		funcs[i] = quantile.FromBins(edges, masses)
	}
	return embedLine(ctx, funcs, levels, 0, 100)
}

func TestPrincipalAgreesWithSVD(t *testing.T) {
	for _, shape := range [][2]int{{60, 25}, {7, 300}, {400, 3}} {
		x, rng := tangent.NewMatrix(shape[0], shape[1]), otcore.Rand(2, 0)
		for j := range x.Data {
			x.Data[j] = rng.NormFloat64()
		}
		var svd mat.SVD
		svd.Factorize(mat.NewDense(shape[0], shape[1], slices.Clone(x.Data)), mat.SVDThin)
		var want mat.Dense
		svd.VTo(&want)
		got, err := principal(t.Context(), x, tangent.Matrix{Width: x.Width}, 3, exactly)
		if err != nil || got.Len() != 3 {
			t.Fatalf("%v: %d vectors, error %v", shape, got.Len(), err)
		}
		for c := range 3 {
			if cosine := math.Abs(simd.Dot(got.Row(c), mat.Col(nil, c, &want))); math.Abs(cosine-1) > 1e-12 {
				t.Errorf("%v: vector %d has cosine %.15g with the singular vector", shape, c, cosine)
			}
		}
	}
}

func TestPrincipalFindsARepeatedEigenvalueAndStopsAtTheRank(t *testing.T) {
	x := tangent.NewMatrix(4, 30)
	x.Row(0)[3], x.Row(1)[3], x.Row(2)[9], x.Row(3)[9] = 1, -1, 1, -1
	got, err := principal(t.Context(), x, tangent.Matrix{Width: x.Width}, 3, exactly)
	if err != nil || got.Len() != 2 {
		t.Fatalf("%d vectors, error %v; want 2", got.Len(), err)
	}
}

// A point of a convex set is the nearest to p iff no other point of the set makes
// an acute angle with p there. The others are projections of random points.
func TestProjectorFindsTheNearestPoint(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		k, faces := rapid.IntRange(1, 6).Draw(t, "k"), rapid.IntRange(1, 40).Draw(t, "faces")
		rng := otcore.Rand(rapid.Int64().Draw(t, "seed"), 0)
		random := func() []float64 {
			v := make([]float64, k)
			for d := range v {
				v[d] = 3 * rng.NormFloat64()
			}
			return v
		}
		shape := polytope{normals: tangent.NewMatrix(k, faces)}
		for j := range faces {
			normal := random()
			orthonormalize(normal, tangent.Matrix{Width: k})
			for d, x := range normal {
				shape.normals.Row(d)[j] = x
			}
			shape.offsets = append(shape.offsets, 0.01+rng.Float64())
		}
		solver, pull := newProjector(shape, k), random()
		nearest := slices.Clone(pull)
		solver.project(nearest)
		if _, slack := solver.worst(nearest); slack < -1e-15 {
			t.Fatalf("the result is %g outside", -slack)
		}
		simd.Sub(pull, pull, nearest)
		for range 50 {
			other := random()
			solver.project(other)
			simd.Sub(other, other, nearest)
			if angle := simd.Dot(pull, other); angle > 1e-9 {
				t.Fatalf("another point is nearer: inner product %g", angle)
			}
		}
	})
}

// With three levels a direction is a point on a sphere, which can be searched.
func TestFirstComponentMatchesAnExhaustiveSearch(t *testing.T) {
	e := waves(t.Context(), 40, 3, 0)
	least := math.Inf(1)
	const steps = 400
	for a := range steps {
		for b := range steps {
			polar, turn := math.Pi*float64(a)/steps, math.Pi*float64(b)/steps
			v := []float64{math.Cos(polar), math.Sin(polar) * math.Cos(turn), math.Sin(polar) * math.Sin(turn)}
			least = min(least, clippedLoss(e, v))
		}
	}
	fit, err := NestedLine(t.Context(), e, 1, lineDefaults)
	if err != nil {
		t.Fatal(err)
	}
	linear, _ := Linear(t.Context(), e.Rows, 1)
	if naive := clippedLoss(e, linear.Directions.Data); naive < 1.002*least {
		t.Fatalf("clipping log-PCA's scores leaves %g against %g, so this data tests nothing", naive, least)
	}
	if fit.loss() > (1+LineTolerance)*least || math.Abs(fit.loss()/clippedLoss(e, fit.Directions.Data)-1) > 1e-6 {
		t.Errorf("loss %.9g, against %.9g by search", fit.loss(), least)
	}
}

// clippedLoss is the loss of a unit direction, written from the definition.
func clippedLoss(e *tangent.Embedding, v []float64) float64 {
	q, field := slices.Concat([]float64{e.Lo}, e.Base.Coords, []float64{e.Hi}), slices.Concat([]float64{0}, e.Field(v), []float64{0})
	lo, hi := math.Inf(-1), math.Inf(1)
	for j := range len(q) - 1 {
		if slope := field[j+1] - field[j]; slope > 0 {
			lo = max(lo, (q[j]-q[j+1])/slope)
		} else if slope < 0 {
			hi = min(hi, (q[j]-q[j+1])/slope)
		}
	}
	loss := 0.0
	for i, distance2 := range e.Distances2 {
		along := simd.Dot(e.Rows.Row(i), v)
		score := min(max(along, lo), hi)
		loss += distance2 - 2*score*along + score*score
	}
	return loss
}

func TestMethodsAreOrdered(t *testing.T) {
	e := waves(t.Context(), 150, 50, 0)
	linear, _ := Linear(t.Context(), e.Rows, 3)
	global, _ := GlobalLine(t.Context(), e, 3, lineDefaults)
	nested, _ := NestedLine(t.Context(), e, 3, lineDefaults)
	naive, _ := ProjectLine(t.Context(), e, linear.Directions)
	losses := []float64{linear.loss(), 0.999 * global.loss(), 0.99 * nested.loss(), 0.9 * naive.loss()}
	if !slices.IsSorted(losses) || !global.Converged || !nested.Converged {
		t.Errorf("log, global, nested and projected log-PCA, less the margins expected, leave %v", losses)
	}
	if invalid := linear.Count(Outside(e.Space)); invalid == 0 || nested.Count(Outside(e.Space)) > 0 {
		t.Errorf("%d of log-PCA's reconstructions are invalid, and %d nested ones", invalid, nested.Count(Outside(e.Space)))
	}
}

func TestReconstructionsAreExactlyMeasures(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := otcore.Rand(rapid.Int64().Draw(t, "seed"), 0)
		offset := rapid.SampledFrom([]float64{0, -3, 1e6}).Draw(t, "offset")
		unit := rapid.SampledFrom([]float64{1, 1e-3, 1e60}).Draw(t, "unit")
		funcs := make([]quantile.Func, rapid.IntRange(1, 12).Draw(t, "n"))
		lo, hi := math.Inf(1), math.Inf(-1)
		for i := range funcs {
			points := make([]float64, 1+rng.IntN(8))
			for j := range points {
				points[j] = offset + unit*math.Floor(math.Pow(2*rng.Float64(), 4)) // skewed, with ties
			}
			funcs[i], lo, hi = quantile.FromSample(points, nil), min(lo, slices.Min(points)), max(hi, slices.Max(points))
		}
		e := embedLine(t.Context(), funcs, rapid.IntRange(1, 30).Draw(t, "levels"), lo, hi)
		solve := NestedLine
		if rapid.Bool().Draw(t, "global") {
			solve = GlobalLine
		}
		fit, err := solve(t.Context(), e, rapid.IntRange(1, 4).Draw(t, "k"), lineDefaults)
		if err != nil || !fit.Converged {
			t.Fatalf("error %v, %+v", err, fit.Convergence)
		}
		for i := range funcs {
			q := slices.Clone(e.Base.Coords)
			for c, scores := range fit.Scores {
				for j, x := range e.Field(fit.Directions.Row(c)) {
					q[j] += scores[i] * x
				}
			}
			if !slices.IsSorted(q) || !(q[0] >= lo && q[len(q)-1] <= hi) {
				t.Fatalf("measure %d becomes %v, on [%g, %g]", i, q, lo, hi)
			}
			want := otcore.Cost(q, funcs[i].Cells(len(q))) / float64(len(q))
			if !(math.Abs(fit.Residuals[i]-want) <= 1e-5*(fit.MeanResidual(0)+want)+1e-18*hi*hi) {
				t.Fatalf("measure %d has residual %g, want %g", i, fit.Residuals[i], want)
			}
		}
	})
}

func TestLineStopsWhenCanceled(t *testing.T) {
	e := waves(t.Context(), 100, 50, 0)
	ctx, cancel := context.WithCancel(t.Context())
	control := lineDefaults
	control.Progress = func(float64) { cancel() }
	if _, err := NestedLine(ctx, e, 2, control); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkNestedLine(b *testing.B) {
	e := waves(b.Context(), 1060, 200, 0)
	for b.Loop() {
		fit, _ := NestedLine(b.Context(), e, 2, lineDefaults)
		b.ReportMetric(float64(fit.Iterations), "iterations")
	}
}
