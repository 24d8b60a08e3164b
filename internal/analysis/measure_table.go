package analysis

import (
	"slices"

	"github.com/wasserstat/wasserstat/internal/table"
)

// measureTables lays measures out in long form: a table of their points or
// nodes and, in 1-D, tables of their quantiles and densities. Each key column
// has one cell per measure, which is repeated on all of that measure's rows.
func (s Space) measureTables(name string, measures []Measure, keys ...table.Column) []table.Table {
	tables := []table.Table{stack(name, measures, keys, s.pointColumns)}
	if len(s.Columns) == 1 {
		tables = append(tables,
			stack(name+"_quantiles", measures, keys, s.quantileColumns),
			stack(name+"_density", measures, keys, s.densityColumns))
	}
	return tables
}

func (s Space) pointColumns(m *Measure) []table.Column {
	cloud := m.cloud()
	var columns []table.Column
	for k, name := range s.Columns {
		coords := make([]float64, cloud.Len())
		for i := range coords {
			coords[i] = cloud.Point(i)[k]
		}
		columns = append(columns, table.Numbers(name, coords))
	}
	return append(columns, table.Numbers("weight", m.Weights))
}

func (s Space) quantileColumns(m *Measure) []table.Column {
	return []table.Column{levelColumn(len(m.Quantiles)), table.Numbers(s.Columns[0], m.Quantiles)}
}

func (s Space) densityColumns(m *Measure) []table.Column {
	return []table.Column{table.Numbers(s.Columns[0], m.Density.X), table.Numbers("density", m.Density.Y)}
}

// levelColumn returns the middle of each of n equal probability cells.
func levelColumn(n int) table.Column {
	levels := make([]float64, n)
	for j := range levels {
		levels[j] = (float64(j) + 0.5) / float64(n)
	}
	return table.Numbers("level", levels)
}

// stack joins the columns of each measure, one under another, after its keys.
func stack(name string, measures []Measure, keys []table.Column, columnsOf func(*Measure) []table.Column) table.Table {
	stacked := table.Table{Name: name}
	for i := range measures {
		own := columnsOf(&measures[i])
		var columns []table.Column
		for _, key := range keys {
			columns = append(columns, repeatCell(key, i, own[0].Len()))
		}
		for k, column := range append(columns, own...) {
			if i == 0 {
				stacked.Columns = append(stacked.Columns, table.Column{Name: column.Name})
			}
			all := &stacked.Columns[k]
			all.Text, all.Numbers = append(all.Text, column.Text...), append(all.Numbers, column.Numbers...)
		}
	}
	return stacked
}

func repeatCell(column table.Column, row, n int) table.Column {
	if column.Text != nil {
		return table.Text(column.Name, slices.Repeat(column.Text[row:row+1], n))
	}
	return table.Numbers(column.Name, slices.Repeat(column.Numbers[row:row+1], n))
}
