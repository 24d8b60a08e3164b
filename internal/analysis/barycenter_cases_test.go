package analysis

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wasserstat/wasserstat/internal/dataset"
)

// Each case is one that a common implementation gets wrong. The expected values
// come from log-domain Bregman projections, confirmed by a conic solver.
func TestBarycenterHardCases(t *testing.T) {
	picture := func(rowStep float64) *dataset.Dataset {
		return histograms([][]float64{{0, rowStep, 2 * rowStep}, {0, 1, 2, 3, 4}},
			[]float64{6, 2, 1, 0, 0, 2, 1, 0, 0, 0, 1, 0, 0, 0, 0}, []float64{0, 0, 0, 0, 1, 0, 0, 0, 1, 3, 0, 0, 1, 2, 5})
	}
	dot := func(row, column int) []float64 {
		pixels := make([]float64, 17*17)
		pixels[17*row+column] = 1
		return pixels
	}
	for _, c := range []struct {
		name      string
		data      *dataset.Dataset
		params    string
		want      []float64
		objective float64
		l1        float64
	}{
		{
			"unequal weights", histograms(unitAxes(6), []float64{8, 5, 2, 1, 1, 1}, []float64{1, 1, 1, 2, 6, 9}),
			`"weights":[0.85,0.15],"epsilon":4`,
			[]float64{0.21705646528399994, 0.2554563041877464, 0.22012299309656508, 0.1497773762056204, 0.09561449963626853, 0.06197236158979959},
			-8.95563117801333, 1e-6,
		},
		{
			"small epsilon on years", histograms([][]float64{floats.Span(make([]float64, 11), 1900, 2000)},
				[]float64{3, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0}, []float64{0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 3}),
			`"epsilon":1`,
			[]float64{0, 0, 0, 0, 0.2500000000004538, 0.5624999999992897, 0.18750000000015804, 0, 0, 0, 0},
			2161.417804469548, 1e-6,
		},
		{
			"oblong image", picture(1), `"weights":[0.7,0.3],"epsilon":1`,
			[]float64{
				0.05408008381823266, 0.1606066545037647, 0.12555531378696877, 0.04188031184639436, 0.004983014820562734,
				0.06916931160259387, 0.17990321721422486, 0.13521005361005772, 0.04033778983806167, 0.004330865965988706,
				0.033923711906189785, 0.08328277956138763, 0.05467307407318443, 0.011273441997830161, 0.0007903754545578337,
			}, 0, 1e-6,
		},
		{
			"oblong pixels", picture(2), `"weights":[0.7,0.3],"epsilon":1`,
			[]float64{
				0.051417661346119324, 0.16595600986229325, 0.1313275676538007, 0.044835361653624665, 0.005438560671631414,
				0.08223734492757895, 0.20320094032252994, 0.15309823269204445, 0.04414552743959491, 0.004468424393853464,
				0.02356940004380588, 0.05490097785439894, 0.030897951243648657, 0.004361067354312946, 0.00014497254076233576,
			}, 0, 1e-6,
		},
		{"debiased dots", histograms(unitAxes(17, 17), dot(1, 1), dot(15, 15)), `"debiased":true,"epsilon":2`, dot(8, 8), 0, 0.05},
	} {
		t.Run(c.name, func(t *testing.T) {
			l := newLab(t, c.data)
			check := func(limits string, l1 float64) {
				got := barycenterOf(l, fmt.Sprintf(`{"method":"sinkhorn",%s%s}`, c.params, limits))
				near(t, "L1 error"+limits, floats.Distance(got.Barycenter.Weights, c.want, 1), 0, l1)
				near(t, "mass", floats.Sum(got.Barycenter.Weights), 1, 1e-12)
				if c.objective != 0 {
					near(t, "objective"+limits, got.Objective/c.objective, 1, l1)
				}
			}
			if check("", max(c.l1, 1e-4)); c.l1 < 1e-4 {
				check(`,"tolerance":1e-9`, c.l1)
			}
		})
	}
}
