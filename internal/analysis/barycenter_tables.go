package analysis

import (
	"fmt"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/table"
)

// Tables implements Result.
func (r *BarycenterResult) Tables() []table.Table {
	tables := r.fitTables("barycenter", []BarycenterFit{r.BarycenterFit})
	if r.Groups != nil {
		tables = append(tables, r.groupTables()...)
	}
	if s := r.Selection; s != nil && s.Criterion != nil {
		tables = append(tables, table.Table{Name: "selection", Columns: s.columns()})
	}
	return tables
}

// fitTables lays out barycenters, with each band beside the values that it surrounds.
func (r *BarycenterResult) fitTables(name string, fits []BarycenterFit, keys ...table.Column) []table.Table {
	var measures []Measure
	var lower, upper, errors []float64
	for _, fit := range fits {
		measures = append(measures, fit.Barycenter)
		if band := fit.Band; band != nil {
			lower, upper, errors = append(lower, band.Lower...), append(upper, band.Upper...), append(errors, band.StandardError...)
		}
	}
	tables := r.measureTables(name, measures, keys...)
	if r.Band != nil {
		surrounded := &tables[0]
		if r.Band.Of == bandOfQuantiles {
			surrounded = &tables[1]
		}
		surrounded.Columns = append(surrounded.Columns, table.Numbers("lower", lower), table.Numbers("upper", upper), table.Numbers("standard_error", errors))
	}
	return tables
}

func (r *BarycenterResult) groupTables() []table.Table {
	var fits []BarycenterFit
	var counts, weights, objectives, variances []float64
	for _, group := range r.Groups {
		fits = append(fits, group.BarycenterFit)
		counts, weights = append(counts, float64(group.Count)), append(weights, group.Weight)
		objectives, variances = append(objectives, group.Objective), append(variances, *group.FrechetVariance)
	}
	names := table.Text("group", r.groupNames())
	summary := table.Table{Name: "groups", Columns: []table.Column{
		names, table.Numbers("count", counts), table.Numbers("weight", weights),
		table.Numbers("objective", objectives), table.Numbers("frechet_variance", variances),
	}}
	return slices.Insert(r.fitTables("group_barycenters", fits, names), 0, summary)
}

func (r *BarycenterResult) groupNames() []string {
	names := make([]string, len(r.Groups))
	for k, group := range r.Groups {
		names[k] = group.Name
	}
	return names
}

func (s *EpsilonSelection) columns() []table.Column {
	return []table.Column{
		table.Numbers("epsilon", s.Candidates), table.Numbers("bias", s.Bias),
		table.Numbers("variance", s.Variance), table.Numbers("criterion", s.Criterion),
	}
}

// Arrays implements Result.
func (r *BarycenterResult) Arrays() []table.Array {
	arrays := r.arrays("")
	if r.Groups != nil {
		arrays = append(arrays, table.Names("groups", r.groupNames()))
	}
	for k, group := range r.Groups {
		arrays = append(arrays, group.arrays(fmt.Sprintf("group%d_", k))...)
	}
	if s := r.Selection; s != nil && s.Criterion != nil {
		for _, column := range s.columns() {
			arrays = append(arrays, table.Vector("selection_"+column.Name, column.Numbers))
		}
	}
	return arrays
}

func (f *BarycenterFit) arrays(prefix string) []table.Array {
	arrays := append(f.Barycenter.arrays(prefix+"barycenter"), table.Vector(prefix+"objective", []float64{f.Objective}))
	if f.FrechetVariance != nil {
		arrays = append(arrays, table.Vector(prefix+"frechet_variance", []float64{*f.FrechetVariance}))
	}
	if band := f.Band; band != nil {
		for _, array := range []table.Array{
			table.Vector(prefix+"band_lower", band.Lower),
			table.Vector(prefix+"band_upper", band.Upper),
			table.Vector(prefix+"band_standard_error", band.StandardError),
		} {
			if band.Of == bandOfWeights {
				array.Shape = otcore.Grid{Axes: f.Barycenter.Axes}.Shape()
			}
			arrays = append(arrays, array)
		}
	}
	return arrays
}
