package analysis

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/otcore"
)

func barycenterOf(l *lab, params string) *BarycenterResult {
	l.t.Helper()
	return run[*BarycenterResult](l, barycenterJob, "d0", params)
}

// shiftedNormals returns n normal samples of p points, the i-th around i/2, labelled "arm" and "dose".
func shiftedNormals(dim, n, p int) *dataset.Dataset {
	rng, coords := otcore.Rand(1, 0), make([][]float64, n)
	arm, dose := dataset.Label{Name: "arm"}, dataset.Label{Name: "dose"}
	for i := range coords {
		for range dim * p {
			coords[i] = append(coords[i], float64(i)/2+rng.NormFloat64())
		}
		arm.Values, dose.Values = append(arm.Values, []string{"10", "9"}[i%2]), append(dose.Values, fmt.Sprint(i+1))
	}
	data := samples(dim, coords...)
	data.Labels = []dataset.Label{arm, dose}
	return data
}

func TestExactBarycenterByHand(t *testing.T) {
	got := barycenterOf(newLab(t, samples(1, []float64{2, 0}, []float64{9, 3, 6})), `{"weights":[2,1],"levels":6}`)
	want := []float64{1, 1, 2, 10.0 / 3, 13.0 / 3, 13.0 / 3}
	near(t, "quantiles", floats.Distance(got.Barycenter.Quantiles, want, 1), 0, 1e-12)
	// W2² between the two is (9+9+36+16+49+49)/6 = 28.
	near(t, "objective", got.Objective, 28*2.0/9, 1e-12)
	near(t, "risk between measures", got.Risk.Between, 28.0/2*5/9, 1e-12)
	near(t, "risk of sampling", got.Risk.Sampling, 2*got.Risk.J2/3, 1e-12)

	bins := histograms([][]float64{{0.5, 2}}, []float64{1, 0}, []float64{0, 0.5})
	bins.Edges = []float64{0, 1, 3}
	l := newLab(t, bins)
	got = barycenterOf(l, `{"levels":2}`)
	near(t, "spread bins", floats.Distance(got.Barycenter.Quantiles, []float64{0.875, 1.625}, 1), 0, 1e-12)
	near(t, "sample size of shares", got.Risk.SampleSize, 0, 0)
	near(t, "bins as atoms", barycenterOf(l, `{"within_bin":"center"}`).Barycenter.Quantiles[0], 1.25, 1e-12)
}

var everyBarycenter = []struct {
	dim    int
	params string
}{
	{1, `"method":"exact"`},
	{1, `"method":"kernel"`},
	{1, `"method":"sinkhorn","grid":{"size":[40]}`},
	{1, `"method":"sinkhorn","grid":{"size":[40]},"floor":1e-6,"epsilon_rule":"goldenshluger_lepski"`},
	{1, `"method":"penalized","gamma":0.1,"grid":{"size":[40]}`},
	{1, `"method":"euclidean"`},
	{1, `"method":"free_support"`},
	{2, `"grid":{"size":[14,12]}`},
	{2, `"debiased":true,"grid":{"size":[10,10]}`},
	{2, `"method":"kernel","grid":{"size":[14,12]}`},
	{2, `"method":"penalized","gamma":0.1,"grid":{"size":[10,9]}`},
	{2, `"method":"euclidean","bandwidth":[0.2,0.3],"grid":{"size":[14,12]}`},
	{3, `"grid":{"size":[8,8,8]}`},
	{4, `"max_points":30`},
}

func TestEveryBarycenterRepeatsFromItsParams(t *testing.T) {
	for _, c := range everyBarycenter {
		t.Run(fmt.Sprint(c.dim, c.params), func(t *testing.T) {
			l := newLab(t, shiftedNormals(c.dim, 6, 50))
			params := c.params + `,"weights":"dose","group_by":"arm"`
			if barycenterOf(l, "{"+c.params+"}").Params.Method != BarycenterFreeSupport {
				params += `,"bootstrap":20`
			}
			first := barycenterOf(l, "{"+params+"}")
			for _, mean := range first.Barycenter.Mean {
				near(t, "mean", mean, 35.0/21, 0.25)
			}
			near(t, "mass", floats.Sum(first.Barycenter.Weights), 1, 1e-12)
			for _, tab := range first.Tables() {
				for _, column := range tab.Columns {
					near(t, tab.Name+"."+column.Name, float64(column.Len()), float64(tab.Columns[0].Len()), 0)
				}
			}
			for _, array := range first.Arrays() {
				near(t, array.Name, float64(len(array.Numbers)+len(array.Text)), float64(otcore.Grid{Axes: unitAxes(array.Shape...)}.Len()), 0)
			}
			resolved, err := json.Marshal(first.Params)
			if err != nil {
				t.Fatal(err)
			}
			again := barycenterOf(l, string(resolved))
			again.Selection, again.Diagnostics = first.Selection, first.Diagnostics
			if !reflect.DeepEqual(first, again) {
				t.Errorf("%s gives another result", resolved)
			}
		})
	}
}

func TestEveryBarycenterTakesDegenerateData(t *testing.T) {
	for _, c := range everyBarycenter {
		var p BarycenterParams
		if err := json.Unmarshal([]byte("{"+c.params+"}"), &p); err != nil {
			t.Fatal(err)
		}
		p.Grid = GridSpec{}
		sized, _ := json.Marshal(p)
		point, cloud := slices.Repeat([]float64{3}, c.dim), shiftedNormals(c.dim, 1, 20).Measures[0].Coords
		for name, data := range map[string]*dataset.Dataset{
			"one point":   samples(c.dim, point),
			"same point":  samples(c.dim, point, point, point, point, point),
			"two points":  samples(c.dim, point, slices.Repeat([]float64{5}, c.dim)),
			"one measure": samples(c.dim, cloud),
			"identical":   samples(c.dim, cloud, cloud, cloud, cloud, cloud),
		} {
			t.Run(fmt.Sprint(c.dim, c.params, name), func(t *testing.T) {
				params := "{" + c.params + "}"
				if name == "one point" || name == "same point" {
					params = string(sized)
				}
				got := barycenterOf(newLab(t, data), params)
				near(t, "mean", got.Barycenter.Mean[0], (data.Cloud(0).Mean()[0]+data.Cloud(data.Len() - 1).Mean()[0])/2, 0.2)
			})
		}
	}
}

func TestBarycenterGroupsAreThoseOfTheirMembers(t *testing.T) {
	for dim, params := range map[int]string{1: `"seed":0`, 2: `"epsilon":0.5,"grid":{"size":[16,16],"min":[-3,-3],"max":[6,6]}`} {
		l := newLab(t, shiftedNormals(dim, 6, 40))
		got := barycenterOf(l, `{"group_by":"arm",`+params+`}`)
		if names := got.groupNames(); !slices.Equal(names, []string{"9", "10"}) || !slices.Equal(got.Groups[0].IDs, []string{"m1", "m3", "m5"}) {
			t.Fatalf("groups %v, the first of %v", names, got.Groups[0].IDs)
		}
		alone := barycenterOf(l, `{"weights":[0,1,0,1,0,1],`+params+`}`)
		near(t, "group", floats.Distance(got.Groups[0].Barycenter.Mean, alone.Barycenter.Mean, 1), 0, 1e-12)
		near(t, "objective", got.Groups[0].Objective, alone.Objective, 1e-12)
		near(t, "share", got.Groups[0].Weight, 0.5, 1e-12)
		// The members' means are 1 apart on each axis; sampling and blur add a little.
		near(t, "Fréchet variance per axis", *got.Groups[0].FrechetVariance/float64(dim), 2.0/3+0.15, 0.3)
	}
}

func TestBarycenterBandOfTranslates(t *testing.T) {
	shifts := []float64{0, 1, 3, 4, 4, 6, 7, 10}
	var coords [][]float64
	for _, shift := range shifts {
		coords = append(coords, []float64{-50, shift})
	}
	band := barycenterOf(newLab(t, samples(1, coords...)), `{"bootstrap":500,"levels":2}`).Band
	near(t, "width where all agree", band.Upper[0]-band.Lower[0], 0, 0)
	near(t, "standard error", band.StandardError[1], stat.StdDev(shifts, nil)/math.Sqrt(8), 1e-12)
	near(t, "upper limit", band.Upper[1], stat.Mean(shifts, nil)+band.CriticalValue*band.StandardError[1], 1e-12)
	near(t, "critical value", band.CriticalValue, 2.6, 0.24)
}

func TestKernelAndEuclideanBarycentersOfTwoPoints(t *testing.T) {
	l := newLab(t, samples(1, []float64{-2}, []float64{4}))
	kernel := barycenterOf(l, `{"method":"kernel","bandwidth":0.5}`)
	near(t, "kernel mean", kernel.Barycenter.Mean[0], 1, 1e-12)
	near(t, "kernel spread", stat.PopStdDev(kernel.Barycenter.Quantiles, nil), 0.5, 1e-3)
	near(t, "kernel objective", kernel.Objective, 9, 1e-9)

	mixture := barycenterOf(l, `{"method":"euclidean","weights":[3,1],"grid":{"size":[3]}}`)
	near(t, "mixture", floats.Distance(mixture.Barycenter.Weights, []float64{0.75, 0, 0.25}, 1), 0, 1e-15)
	near(t, "mixture objective", mixture.Objective, 2*0.75*0.25, 1e-15)
}

func TestAutoEpsilonReportsItsChoice(t *testing.T) {
	got := barycenterOf(newLab(t, shiftedNormals(2, 8, 30)), `{"grid":{"size":[24,24]}}`)
	s := got.Selection
	if best := floats.MinIdx(s.Criterion); s.Rule != "covariance" || got.Params.Epsilon.Value != s.Candidates[best] || best == 0 || s.Boundary != "" {
		t.Errorf("epsilon %v from %+v", got.Params.Epsilon, s)
	}
	few := barycenterOf(newLab(t, shiftedNormals(2, 3, 30)), `{"grid":{"size":[40,40]}}`)
	if few.Selection.Rule != "bandwidth" || few.Selection.Note == "" {
		t.Errorf("three measures gave %+v", few.Selection)
	}
	near(t, "epsilon by the bandwidth rule", few.Params.Epsilon.Value, 2*math.Pow(90, -1.0/3), 0.15)
	bins := barycenterOf(newLab(t, histograms([][]float64{{0, 3}, {0, 1}}, []float64{1, 2, 3, 4})), `{}`)
	near(t, "epsilon for histograms", bins.Params.Epsilon.Value, 18, 0)
}

func TestFreeSupportStatesItsReduction(t *testing.T) {
	data := shiftedNormals(4, 3, 200)
	data.Measures[1].Coords = data.Measures[1].Coords[:4*30]
	got := barycenterOf(newLab(t, data), `{"max_points":50,"support_size":20}`)
	if len(got.Barycenter.Points) != 20 || !slices.Equal(got.Reduction.IDs, []string{"m0", "m2"}) {
		t.Errorf("%d points after %+v", len(got.Barycenter.Points), got.Reduction)
	}
}

func TestBarycenterRefusals(t *testing.T) {
	line := shiftedNormals(1, 3, 20)
	line.Labels = append(line.Labels, dataset.Label{Name: "site", Values: []string{"a", "", "a"}}, dataset.Label{Name: "age", Values: []string{"1", "2", "old"}})
	l := newLab(t, line, shiftedNormals(2, 5, 20), shiftedNormals(3, 2, 20), shiftedNormals(4, 2, 20), histograms([][]float64{{0, 1, 5}}, []float64{1, 1, 1}))
	for _, c := range [][]string{
		{"d0", `{"weights":[1,2]}`, "2 numbers for 3 measures"},
		{"d0", `{"weights":[1,-2,1]}`, "weights[1]", `"m1"`},
		{"d0", `{"weights":[1,null,1]}`, "params.weights"},
		{"d0", `{"weights":[0,0,0]}`, "positive"},
		{"d0", `{"weights":"age"}`, `"m2"`, `"old"`},
		{"d0", `{"group_by":"site"}`, "missing", `"m1"`},
		{"d0", `{"group_by":"arm"}`, "at least 2", `"m1"`},
		{"d0", `{"group_by":"Arm"}`, "no label", `"arm"`},
		{"d0", `{"epsilon":1}`, "params.epsilon", "sinkhorn"},
		{"d0", `{"confidence":0.9}`, "bootstrap"},
		{"d0", `{"bootstrap":100,"weights":[0,1,0]}`, "at least 2"},
		{"d0", `{"method":"kernel","bandwidth":-1}`, "params.bandwidth"},
		{"d0", `{"method":"kernel","bandwidth":[]}`, "0 numbers"},
		{"d0", `{"method":"kernel","grid":{"size":[9]}}`, "params.grid"},
		{"d0", `{"method":"penalized"}`, "params.gamma"},
		{"d0", `{"method":"penalized","gamma":1e150}`, "scale"},
		{"d0", `{"method":"penalized","gamma":1,"grid":{"size":[9000]}}`, "8192"},
		{"d1", `{"method":"exact"}`, "sinkhorn"},
		{"d1", `{"epsilon":0}`, "params.epsilon", "positive"},
		{"d1", `{"epsilon":"best"}`, "params.epsilon", `"auto"`},
		{"d1", `{"epsilon":1e-30}`, "squared data units"},
		{"d1", `{"epsilon":"auto","debiased":true}`, "debiased"},
		{"d1", `{"epsilon":1,"epsilon_rule":"covariance"}`, "params.epsilon_rule"},
		{"d1", `{"floor":0.01}`, "params.floor", "4096"},
		{"d1", `{"epsilon":0.1,"max_iterations":2}`, "did not converge"},
		{"d1", `{"grid":{"size":[8000,8000]}}`, "limit", "free_support"},
		{"d1", `{"method":"penalized","gamma":1,"order":1}`, "params.order"},
		{"d2", `{"method":"penalized","gamma":1}`, "sinkhorn"},
		{"d3", `{"method":"sinkhorn"}`, "free_support"},
		{"d4", `{"method":"penalized","gamma":1}`, "equally spaced"},
	} {
		l.refuses(barycenterJob, c[0], c[1], c[2:]...)
	}
}

func BenchmarkExactBarycenter(b *testing.B) {
	l := newLab(b, shiftedNormals(1, 200, 50000))
	for b.Loop() {
		plan, err := barycenterJob.Plan(b.Context(), Request{DatasetID: "d0", Catalog: l, MemoryLimit: 4 << 30})
		if err == nil {
			_, err = plan.Run(b.Context(), nil)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
