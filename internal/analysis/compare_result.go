package analysis

import (
	"slices"

	"github.com/wasserstat/wasserstat/internal/table"
)

// CompareResult is a Fréchet analysis of variance. Its own statistic and p-value are the joint test's.
type CompareResult struct {
	Report[CompareParams]
	Space
	Roster
	Geometry
	PermutationTest
	Location        PermutationTest `json:"location" doc:"The test of whether the groups' barycenters differ."`
	Spread          PermutationTest `json:"spread" doc:"The test of whether their Fréchet variances differ."`
	Explained       float64         `json:"explained" doc:"The share of total_variance that lies between the groups."`
	StrataExplained *float64        `json:"strata_explained,omitempty" doc:"With strata, the share that lies between them."`
	Groups          []ComparedGroup `json:"groups"`
	Pairs           []ComparedPair  `json:"pairs,omitempty" doc:"With pairwise, the same tests on every two groups."`
	Assignments     []int           `json:"assignments" doc:"Each measure's place in groups, from 0."`
	Distances       []float64       `json:"distances" doc:"Each measure's distance (not squared) from its group's barycenter."`
}

// ComparedGroup is the measures that share one value of the label.
type ComparedGroup struct {
	Name            string  `json:"name" doc:"The label's value."`
	Count           int     `json:"count"`
	FrechetVariance float64 `json:"frechet_variance" doc:"The mean squared distance of its measures from its barycenter."`
	Barycenter      Measure `json:"barycenter"`
}

// ComparedPair compares two groups alone. Its own statistic and p-values are the joint test's.
type ComparedPair struct {
	A        string  `json:"a"`
	B        string  `json:"b"`
	Distance float64 `json:"distance" doc:"Between their barycenters, not squared."`
	PairTest
	Location   PairTest `json:"location"`
	Spread     PairTest `json:"spread"`
	Confounded bool     `json:"confounded,omitempty" doc:"The two share no stratum, so they cannot be tested: their p-values are 1, and Holm's correction does not count them."`
}

// PairTest is one of a family of tests, with one member for each pair.
type PairTest struct {
	Statistic float64 `json:"statistic"`
	PValue    float64 `json:"p_value"`
	PHolm     float64 `json:"p_holm" doc:"The p-value after Holm's correction for the number of pairs."`
}

// Tables returns the tests, the groups, the pairs, the measures and the groups' barycenters.
func (r *CompareResult) Tables() []table.Table {
	groups := r.groupTable()
	tables := []table.Table{r.testTable(), groups}
	if r.Pairs != nil {
		tables = append(tables, r.pairTable())
	}
	tables = append(tables, r.table("measures", table.Numbers("distance", r.Distances)))
	return append(tables, r.measureTables("barycenters", r.barycenters(), groups.Columns[0])...)
}

// Arrays returns the columns of the tables, and the barycenters stacked.
func (r *CompareResult) Arrays() []table.Array {
	arrays := []table.Array{
		table.Names("ids", r.IDs), table.Vector("assignments", wholeNumbers(r.Assignments)), table.Vector("distances", r.Distances),
		table.Vector("explained", []float64{r.Explained}), table.Vector("total_variance", []float64{r.TotalVariance}),
	}
	if r.Pairs != nil {
		arrays = append(arrays, columnArrays("pairs", r.pairTable())...)
	}
	return slices.Concat(arrays, columnArrays("tests", r.testTable()), columnArrays("groups", r.groupTable()), stackedArrays("barycenters", r.barycenters()))
}

func (r *CompareResult) barycenters() []Measure {
	return fieldOf(r.Groups, func(g ComparedGroup) Measure { return g.Barycenter })
}

func (r *CompareResult) testTable() table.Table {
	return table.Table{Name: "tests", Columns: []table.Column{
		table.Text("test", []string{"joint", "location", "spread"}),
		table.Numbers("statistic", []float64{r.Statistic, r.Location.Statistic, r.Spread.Statistic}),
		table.Numbers("p_value", []float64{r.PValue, r.Location.PValue, r.Spread.PValue}),
	}}
}

func (r *CompareResult) groupTable() table.Table {
	return table.Table{Name: "groups", Columns: []table.Column{
		table.Text("group", fieldOf(r.Groups, func(g ComparedGroup) string { return g.Name })),
		table.Numbers("count", fieldOf(r.Groups, func(g ComparedGroup) float64 { return float64(g.Count) })),
		table.Numbers("frechet_variance", fieldOf(r.Groups, func(g ComparedGroup) float64 { return g.FrechetVariance })),
	}}
}

func (r *CompareResult) pairTable() table.Table {
	testColumns := func(prefix string, test func(ComparedPair) PairTest) []table.Column {
		tests := fieldOf(r.Pairs, test)
		return []table.Column{
			table.Numbers(prefix+"statistic", fieldOf(tests, func(t PairTest) float64 { return t.Statistic })),
			table.Numbers(prefix+"p_value", fieldOf(tests, func(t PairTest) float64 { return t.PValue })),
			table.Numbers(prefix+"p_holm", fieldOf(tests, func(t PairTest) float64 { return t.PHolm })),
		}
	}
	return table.Table{Name: "pairs", Columns: slices.Concat(
		[]table.Column{
			table.Text("a", fieldOf(r.Pairs, func(p ComparedPair) string { return p.A })),
			table.Text("b", fieldOf(r.Pairs, func(p ComparedPair) string { return p.B })),
			table.Numbers("distance", fieldOf(r.Pairs, func(p ComparedPair) float64 { return p.Distance })),
		},
		testColumns("", func(p ComparedPair) PairTest { return p.PairTest }),
		testColumns("location_", func(p ComparedPair) PairTest { return p.Location }),
		testColumns("spread_", func(p ComparedPair) PairTest { return p.Spread }),
	)}
}
