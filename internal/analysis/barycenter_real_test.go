package analysis

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/wasserstat/wasserstat/internal/format"
)

func TestBarycenterOfFirstNames(t *testing.T) {
	l := newLab(t, publicData(t, "insee_names/names_1900_2013_wide.csv", format.Options{}))
	got := barycenterOf(l, `{"bootstrap":1000}`)
	near(t, "mean", got.Barycenter.Mean[0], 1973.310, 1e-3)
	near(t, "standard deviation", stat.PopStdDev(got.Barycenter.Quantiles, nil), 15.166, 1e-3)
	// Averaging over 200 cells leaves a variance of 759.483, and can only lose some.
	near(t, "Fréchet variance", got.Objective, 759.483+0.25, 0.25)
	near(t, "critical value", got.Band.CriticalValue, 2.5, 0.3)
	near(t, "penalized gap", barycenterOf(l, `{"method":"penalized","gamma":1000}`).Certificate.RelativeGap, 0, 1e-8)
}

func TestAutoEpsilonOnTCellsCostsUnderTwentySolves(t *testing.T) {
	l := newLab(t, publicData(t, "itn/itn_tcells_fsc_ssc.csv", format.Options{}))
	auto := barycenterOf(l, `{}`)
	one := barycenterOf(l, fmt.Sprintf(`{"epsilon":%v}`, auto.Selection.Candidates[0])).Diagnostics.Iterations
	all := auto.Selection.Iterations + auto.Diagnostics.Iterations
	if t.Logf("epsilon %.4g of %.4g took %d iterations, against %d for the least", auto.Selection.Epsilon, auto.Selection.Candidates, all, one); all > 20*one {
		t.Error("that is over 20 times as many")
	}
}
