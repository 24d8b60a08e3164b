package simplex

import (
	"math"
	"testing"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

func TestTranslation(t *testing.T) {
	for seed := range 50 {
		r := otcore.Rand(1, seed)
		n := 1 + r.IntN(300)
		a, b := otcore.Cloud{Dim: 2}, otcore.Cloud{Dim: 2}
		for range 2 * n {
			a.Coords = append(a.Coords, float64(r.IntN(20)))
		}
		for _, i := range r.Perm(n) {
			b.Coords = append(b.Coords, a.Point(i)[0]+3, a.Point(i)[1]+4)
		}
		plan, err := Solve(t.Context(), a, b, nil)
		if err != nil || math.Abs(plan.Cost-25) > 1e-9 {
			t.Fatalf("seed %d: got %v, %v, want 25", seed, plan.Cost, err)
		}
	}
}
