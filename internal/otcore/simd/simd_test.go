package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// The kernels are checked against their definitions, so that the same tests
// hold the assembly and, under the purego tag, its portable twin.

func random(rng *rand.Rand, n int, scale float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = scale * (2*rng.Float64() - 1)
	}
	return values
}

func agree(t *testing.T, name string, got []float64, tolerance float64, want func(i int) float64) {
	t.Helper()
	for i, x := range got {
		if y := want(i); !(math.Abs(x-y) <= tolerance*max(1, math.Abs(y))) {
			t.Fatalf("%s of %d values: [%d] = %v, want %v", name, len(got), i, x, y)
		}
	}
}

func sumOf(n int, term func(j int) float64) (sum float64) {
	for j := range n {
		sum += term(j)
	}
	return sum
}

func TestVectorKernels(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for n := range 70 {
		x, y, dst := random(rng, n, 1), random(rng, n, 1), make([]float64, n)
		agree(t, "Dot", []float64{Dot(x, y)}, 1e-14, func(int) float64 {
			return sumOf(n, func(j int) float64 { return x[j] * y[j] })
		})
		agree(t, "Distance2", []float64{Distance2(x, y)}, 1e-14, func(int) float64 {
			return sumOf(n, func(j int) float64 { return (x[j] - y[j]) * (x[j] - y[j]) })
		})
		if n > 0 && Max(x) != slices.Max(x) {
			t.Fatalf("Max of %v = %v", x, Max(x))
		}
		ExpShifted(dst, x, 2)
		LogShifted(dst, dst, 1)
		agree(t, "LogShifted of ExpShifted", dst, 1e-14, func(i int) float64 { return x[i] + 3 })
		Sub(dst, x, y)
		agree(t, "Sub", dst, 0, func(i int) float64 { return x[i] - y[i] })
		Mul(dst, x, y)
		agree(t, "Mul", dst, 0, func(i int) float64 { return x[i] * y[i] })
		copy(dst, y)
		Axpy(3, x, dst)
		agree(t, "Axpy", dst, 1e-15, func(i int) float64 { return 3*x[i] + y[i] })
	}
}

func TestExpAndLogOverTheWholeRange(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, scale := range []float64{1e-9, 1, 708} {
		x := random(rng, 10001, scale)
		exps, logs := make([]float64, len(x)), make([]float64, len(x))
		Exp(exps, x)
		Log(logs, exps)
		agree(t, "Log", logs, 1e-15, func(i int) float64 { return math.Log(exps[i]) })
		for i := range exps {
			exps[i] /= math.Exp(x[i])
		}
		agree(t, "Exp", exps, 1e-14, func(int) float64 { return 1 })
	}
	edges := []float64{math.Inf(-1), -1e300, -708.5, 1e300}
	Exp(edges, edges)
	agree(t, "Exp", edges, 1e-14, func(i int) float64 { return []float64{0, 0, 0, math.Exp(709)}[i] })
	edges = []float64{0, 5e-324, 1, math.MaxFloat64}
	Log(edges, edges)
	agree(t, "Log", edges, 1e-15, func(i int) float64 { return math.Ln2 * []float64{-1022, -1022, 0, 1024}[i] })
}

func TestMatMul(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for range 300 {
		m, k, n := rng.IntN(20), rng.IntN(20), rng.IntN(30)
		if rng.IntN(30) == 0 {
			k = 3000
		}
		a, b, c := random(rng, m*k, 1), random(rng, k*n, 1), random(rng, m*n, 1)
		MatMul(c, a, b, m, k, n)
		agree(t, "MatMul", c, 1e-12, func(i int) float64 {
			return sumOf(k, func(j int) float64 { return a[i/n*k+j] * b[j*n+i%n] })
		})
	}
}

func TestTileLoadAndStore(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for range 300 {
		rows, lanes := 1+rng.IntN(14), min(1+rng.IntN(16), Lanes)
		rowStride, laneStride := lanes+2, 1
		if rng.IntN(2) == 0 {
			rowStride, laneStride = 1, rows+1
		}
		src, tile := random(rng, 200, 1), make(Tile, rows*Lanes)
		tile.Load(src, rowStride, laneStride, lanes)
		agree(t, "Load", tile, 0, func(i int) float64 { return src[i/Lanes*rowStride+min(i%Lanes, lanes-1)*laneStride] })
		dst, want := make([]float64, len(src)), make([]float64, len(src))
		for i := range rows * lanes {
			at := i/lanes*rowStride + i%lanes*laneStride
			want[at] = src[at]
		}
		tile.Store(dst, rowStride, laneStride, lanes)
		agree(t, "Store", dst, 0, func(i int) float64 { return want[i] })
	}
}

func TestParabola(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for range 300 {
		rows := 1 + rng.IntN(12)
		p, src := Parabola{random(rng, rows, 5), rng.Float64()}, Tile(random(rng, rows*Lanes, 3))
		lowered := func(i int) float64 {
			gap := p.Nodes[i/Lanes] - p.Center
			return src[i] - gap*gap
		}
		top := p.Max(src)
		agree(t, "Max", top[:], 1e-14, func(l int) float64 {
			best := math.Inf(-1)
			for j := range rows {
				best = max(best, lowered(j*Lanes+l))
			}
			return best
		})
		floor, hits := Row(random(rng, Lanes, 1)), []int{}
		for i := range src {
			if lowered(i) > floor[i%Lanes] {
				hits = append(hits, i/Lanes)
			}
		}
		if lo, hi := p.Above(src, &floor); len(hits) == 0 && lo != hi || len(hits) > 0 && (lo != hits[0] || hi != slices.Max(hits)+1) {
			t.Fatalf("Above = [%d, %d), but the rows above are %v", lo, hi, hits)
		}
		exps, logs := make(Tile, len(src)), make(Tile, len(src))
		p.Exp(exps, src, &top)
		agree(t, "Exp", exps, 1e-13, func(i int) float64 { return math.Exp(lowered(i) - top[i%Lanes]) })
		p.Log(logs, exps, &top)
		agree(t, "Log", logs, 1e-13, func(i int) float64 { return 2*lowered(i) - src[i] })
		sums := slices.Clone(src)
		sums.LogAdd(logs)
		agree(t, "LogAdd", sums, 1e-13, func(i int) float64 { return math.Log(math.Exp(src[i]) + math.Exp(logs[i])) })
	}
}

func BenchmarkKernels(b *testing.B) {
	const n = 1024
	rng := rand.New(rand.NewPCG(6, 6))
	x, y, matrix := random(rng, n, 9), make([]float64, n), random(rng, n*16, 1)
	Exp(y, x)
	dst := make([]float64, n)
	for _, kernel := range []struct {
		name string
		run  func()
	}{
		{"Exp", func() { Exp(dst, x) }},
		{"Log", func() { Log(dst, y) }},
		{"Dot", func() { Dot(x, y) }},
		{"Product128", func() { Tile(dst).Product(matrix, n/Lanes, x) }},
	} {
		b.Run(kernel.name, func(b *testing.B) {
			for b.Loop() {
				kernel.run()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/value")
		})
	}
}
