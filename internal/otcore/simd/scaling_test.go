package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestScalingStepAndCrossDots(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for n := range 40 {
		logKu, x, logQ, w := random(rng, n, 1), random(rng, n, 1), random(rng, n, 1), random(rng, n, 1)
		step := slices.Clone(logKu)
		linear, residual, size := ScalingStep(step, x, logQ, w)
		agree(t, "step", step, 0, func(j int) float64 { return logQ[j] - x[j] - logKu[j] })
		dots := CrossDots(w, logKu, logQ, x, step)
		agree(t, "sums", append(dots[:], linear, residual, size), 1e-13, func(i int) float64 {
			return sumOf(n, func(j int) float64 {
				return w[j] * []float64{
					logKu[j] * x[j], logQ[j] * x[j], logKu[j] * step[j], logQ[j] * step[j], x[j] * x[j],
					x[j], math.Abs(math.Expm1(-step[j])), math.Abs(x[j]),
				}[i]
			})
		})
	}
}

func TestSweepOverTargets(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	for range 200 {
		const count, margin = 20, 1.5
		dim := 1 + rng.IntN(6)
		points, targets, bonus := Tile(random(rng, dim*Lanes, 1)), random(rng, dim*count, 2), random(rng, count, 1)
		score := func(j int32, l int) float64 {
			return bonus[j] - sumOf(dim, func(k int) float64 { return math.Pow(points[k*Lanes+l]-targets[int(j)*dim+k], 2) })
		}
		var index, wantKept []int32
		for _, j := range rng.Perm(count)[:1+rng.IntN(count)] {
			index = append(index, int32(j))
		}
		tile := make(Tile, len(index)*Lanes)
		top := tile.SetScores(points, targets, bonus, index)
		agree(t, "SetScores", tile, 1e-14, func(i int) float64 { return score(index[i/Lanes], i%Lanes) })
		if want := (Parabola{Nodes: make([]float64, len(index))}).Max(tile); top != want {
			t.Fatalf("top = %v, want %v", top, want)
		}
		for i, x := range tile {
			if x >= top[i%Lanes]-margin {
				wantKept = slices.Compact(append(wantKept, index[i/Lanes]))
			}
		}
		if index = tile.KeepWithin(margin, &top, index); !slices.Equal(index, wantKept) {
			t.Fatalf("kept %v, want %v", index, wantKept)
		}
		tile = tile.Rows(0, len(index))
		sums, scale, across := tile.ExpSum(&top), Row(random(rng, Lanes, 1)), slices.Clone(bonus)
		agree(t, "ExpSum", sums[:], 1e-13, func(l int) float64 {
			return sumOf(len(index), func(r int) float64 { return math.Exp(score(index[r], l) - top[l]) })
		})
		tile.AddAcross(across, &scale, index)
		agree(t, "AddAcross", across, 1e-13, func(j int) float64 {
			if !slices.Contains(index, int32(j)) {
				return bonus[j]
			}
			return bonus[j] + sumOf(Lanes, func(l int) float64 { return scale[l] * math.Exp(score(int32(j), l)-top[l]) })
		})
	}
}
