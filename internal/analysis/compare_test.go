package analysis

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/otcore"
)

// tagged adds labels, each written as "name:first,second,third".
func tagged(data *dataset.Dataset, labels ...string) *dataset.Dataset {
	for _, label := range labels {
		name, values, _ := strings.Cut(label, ":")
		data.Labels = append(data.Labels, dataset.Label{Name: name, Values: strings.Split(values, ",")})
	}
	return data
}

// loneAtoms returns measures of a single point each, on the line.
func loneAtoms(places ...float64) *dataset.Dataset { return samples(1, rows(places, 1)...) }

func TestCompareByHand(t *testing.T) {
	l := newLab(t, tagged(loneAtoms(0, 1, 5, 10, 12, 20), "arm:b,b,b,a,a,a"))
	r := run[*CompareResult](l, compareJob, "d0", `{"group_by": "arm"}`)
	// Squared distances are 16, 4, 36 about 14, and 4, 1, 9 about 2; the means are 6 from the centre.
	const va, vb, sa, sb, between = 56.0 / 3, 14.0 / 3, 1568.0 / 9, 98.0 / 9, 36.0
	spread := 6 * (0.25 * (va - vb) * (va - vb) / (sa * sb)) / (0.5/sa + 0.5/sb)
	near(t, "spread", r.Spread.Statistic, spread, 1e-9)
	near(t, "joint", r.Statistic, spread+6*between*between/(0.25*sa+0.25*sb), 1e-9)
	near(t, "location, which is Welch's t²", r.Location.Statistic, 144/(va/2+vb/2), 1e-9)
	near(t, "p", r.Location.PValue, 0.1, 0.03)
	near(t, "explained", r.Explained, between/(between+(va+vb)/2), 1e-12)
	near(t, "variance of a", r.Groups[0].FrechetVariance, va, 1e-9)
	near(t, "barycenter of b", r.Groups[1].Barycenter.Mean[0], 2, 1e-9)
	near(t, "distance between the groups", r.Pairs[0].Distance, 12, 1e-9)
	near(t, "distance of m5", r.Distances[5], 6, 1e-9)
	near(t, "score of m5", r.Scores[5][0], 12, 1e-9)
	if r.TangentSpace || r.Pairs[0].PHolm != r.PValue || len(r.Permuted) != 999 {
		t.Errorf("tangent_space %v, pair %+v, %d permuted", r.TangentSpace, r.Pairs[0], len(r.Permuted))
	}
}

// Group 1 is group 0 moved, and group 2 is group 0 scattered evenly to both sides.
func TestCompareTellsLocationFromSpread(t *testing.T) {
	for _, dim := range []int{1, 2} {
		data := simulateSubjects(otcore.Rand(1, 0), dim, subjectsIn(nil, 30, 30, 30))
		for i, m := range data.Measures[:30] {
			data.Measures[30+i].Coords, data.Measures[60+i].Coords = movedCoords(m.Coords, 1, 3), movedCoords(m.Coords, 1, float64(i%2*6-3))
		}
		l := newLab(t, data)
		r := run[*CompareResult](l, compareJob, "d0", `{"group_by": "group"}`)
		moved, widened := r.Pairs[0], r.Pairs[1]
		if r.PValue != 0.001 || moved.Location.PHolm > 0.01 || moved.Spread.PHolm < 0.99 || widened.Spread.PHolm > 0.01 || widened.Location.PHolm < 0.99 {
			t.Errorf("%d-D: p = %g, moved %+v, widened %+v", dim, r.PValue, moved, widened)
		}
		if r.TangentSpace != (dim > 1) || (r.TangentShare != nil) != (dim > 1) {
			t.Errorf("%d-D: tangent_space is %v", dim, r.TangentSpace)
		}
	}
}

func TestCompareLeavesConfoundedPairsOutOfHolm(t *testing.T) {
	l := newLab(t, tagged(loneAtoms(0, 1, 2, 7, 8, 9, 17, 18, 19, 30, 31, 33), "arm:a,a,a,b,b,b,b,b,b,c,c,c", "site:1,1,1,1,1,1,2,2,2,2,2,2"))
	r := run[*CompareResult](l, compareJob, "d0", `{"group_by": "arm", "strata": "site"}`)
	if ac := r.Pairs[1]; !ac.Confounded || ac.PValue != 1 || ac.PHolm != 1 || r.Pairs[0].Confounded {
		t.Errorf("pairs %+v", r.Pairs)
	}
	ab, bc := r.Pairs[0].Location, r.Pairs[2].Location
	near(t, "least Holm p", min(ab.PHolm, bc.PHolm), 2*min(ab.PValue, bc.PValue), 1e-12)
}

func TestLabelsAreReadAsTyped(t *testing.T) {
	l := newLab(t, tagged(loneAtoms(0, 1, 5, 10, 12, 20), "arm:a, a,a ,b,b,\tb", "dose:10,10.0, 1e1,9,9,09"))
	for label, want := range map[string][]string{"arm": {"a", "b"}, "dose": {"9", "10"}} {
		r := run[*CompareResult](l, compareJob, "d0", `{"group_by": "`+label+`"}`)
		if got := fieldOf(r.Groups, func(g ComparedGroup) string { return g.Name }); !slices.Equal(got, want) {
			t.Errorf("%s: groups %q, want %q", label, got, want)
		}
	}
}

func TestCompareRefusals(t *testing.T) {
	l := newLab(t, tagged(loneAtoms(0, 1, 5, 10, 12, 20), "arm:a,a,a,b,b,b", "gap:a,a, ,b,b,b", "lone:a,a,a,b,b,c", "same:a,a,a,a,a,a", "cage:1,1,2,3,3,3"),
		simulateSubjects(otcore.Rand(1, 0), 1, subjectsIn(nil, slices.Repeat([]int{2}, 51)...)))
	l.refuses(compareJob, "d0", `{}`, "group_by")
	l.refuses(compareJob, "d0", ``, "group_by")
	l.refuses(compareJob, "d0", `{"group_by": "army"}`, `"army"`, `"arm"`)
	l.refuses(compareJob, "d0", `{"group_by": "gap"}`, "missing", `"m2"`)
	l.refuses(compareJob, "d0", `{"group_by": "lone"}`, `"m5"`, `"c"`)
	l.refuses(compareJob, "d0", `{"group_by": "same"}`, "two or more")
	l.refuses(compareJob, "d0", `{"group_by": "arm", "strata": "gap"}`, "params.strata", `"m2"`)
	l.refuses(compareJob, "d0", `{"group_by": "arm", "strata": "cage"}`, "nothing to permute", `"cage"`)
	l.refuses(compareJob, "d1", `{"group_by": "group", "pairwise": true}`, "params.pairwise", "51")
	if r := run[*CompareResult](l, compareJob, "d1", `{"group_by": "group"}`); len(r.Groups) != 51 || r.Pairs != nil {
		t.Errorf("%d groups and %d pairs, want 51 and none", len(r.Groups), len(r.Pairs))
	}
}

// inferenceRequests suit any data with the labels of simulateSubjects.
var inferenceRequests = map[Definition]string{
	compareJob: `{"group_by": "group", "strata": "site", "permutations": 49}`,
	regressJob: `{"predictors": ["dose", "group"], "permutations": 49}`,
	clusterJob: `{}`,
}

func TestInferenceRepeatsFromItsParamsOnAnyData(t *testing.T) {
	like := func(dim int) *dataset.Dataset {
		return simulateSubjects(otcore.Rand(1, 0), dim, subjectsIn(nil, 4, 4, 4))
	}
	scaled := func(factor float64) *dataset.Dataset {
		data := like(1)
		for i, m := range data.Measures {
			data.Measures[i].Coords = movedCoords(m.Coords, factor, 0)
		}
		return data
	}
	for name, data := range map[string]*dataset.Dataset{
		"1-D": like(1), "4-D": like(4), "bins": noisyHistograms(12, 9), "pictures": noisyHistograms(12, 6, 5),
		"huge": scaled(dataset.MaxCoordinate / 10), "tiny": scaled(1e-100), "all at zero": scaled(0),
		"copies in 2-D": samples(2, slices.Repeat([][]float64{{0, 0.1, 1, 3, 0.7, 2}}, 12)...),
		"points in 2-D": samples(2, rows(like(2).Measures[0].Coords[:24], 2)...),
	} {
		data.Labels = like(1).Labels
		l := newLab(t, data)
		for job, params := range inferenceRequests {
			first := run[Result](l, job, "d0", params)
			resolved, err := json.Marshal(reflect.ValueOf(first).Elem().FieldByName("Params").Interface())
			if err != nil {
				t.Fatal(err)
			}
			if again := run[Result](l, job, "d0", string(resolved)); !reflect.DeepEqual(first.Arrays(), again.Arrays()) {
				t.Errorf("%s of %s: %s gives other numbers", job.Name(), name, resolved)
			}
			checkDownloads(t, job.Name()+" of "+name, first)
		}
	}
}

// checkDownloads checks that tables are rectangular and arrays fill their shapes.
func checkDownloads(t *testing.T, what string, result Result) {
	t.Helper()
	for _, table := range result.Tables() {
		for _, column := range table.Columns {
			if column.Len() == 0 || column.Len() != table.Columns[0].Len() {
				t.Errorf("%s: column %s of %s has %d cells", what, column.Name, table.Name, column.Len())
			}
		}
	}
	for _, array := range result.Arrays() {
		size := 1
		for _, n := range array.Shape {
			size *= n
		}
		if size != len(array.Numbers)+len(array.Text) || slices.ContainsFunc(array.Numbers, math.IsNaN) {
			t.Errorf("%s: array %s does not fill its shape %v", what, array.Name, array.Shape)
		}
	}
}

// Counts in other totals round differently, and in step with the groups.
func TestRoundingIsNoDifference(t *testing.T) {
	counts := slices.Repeat([][]float64{{1, 2, 7, 3}, {0.1, 0.2, 0.7, 0.3}}, 10)
	for i := range counts {
		counts[i] = slices.Clone(counts[i])
	}
	l := newLab(t, tagged(histograms([][]float64{{1900, 1901, 1902, 1903}}, counts...), "arm:a,b"+strings.Repeat(",a,b", 9)))
	if r := run[*CompareResult](l, compareJob, "d0", `{"group_by": "arm"}`); r.PValue != 1 || r.Location.PValue != 1 || r.Explained != 0 {
		t.Errorf("p = %g and %g, explained %g", r.PValue, r.Location.PValue, r.Explained)
	}
	l.refuses(clusterJob, "d0", `{"clusters": 2}`, "at most 1")
}

// BenchmarkInference runs whole jobs on as many histograms, of as many bins, as the first names.
func BenchmarkInference(b *testing.B) {
	data := noisyHistograms(1060, 114)
	data.Labels = simulateSubjects(otcore.Rand(1, 0), 1, subjectsIn(nil, 530, 530)).Labels
	l := newLab(b, data)
	for job, params := range map[Definition]string{
		compareJob: `{"group_by": "group", "permutations": 1000}`,
		regressJob: `{"predictors": ["dose"], "permutations": 1000}`,
		clusterJob: `{"clusters": 5}`,
	} {
		b.Run(job.Name(), func(b *testing.B) {
			for b.Loop() {
				run[Result](l, job, "d0", params)
			}
		})
	}
}
