package format

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/format/tabular"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

type labelTable struct {
	file file
	*tabular.Records
}

func (d *Decoder) addLabels(ctx context.Context, f file, r io.Reader) error {
	if err := d.countFile(); err != nil {
		return err
	}
	source, err := d.openLabels(ctx, r)
	if err != nil {
		return err
	}
	records, err := tabular.ReadRecords(ctx, source, tabular.Options{Budget: d.budget})
	d.labelTables = append(d.labelTables, labelTable{f, records})
	return err
}

// openLabels ignores the options that find a table in its file, which are about the measures' files.
func (d *Decoder) openLabels(ctx context.Context, r io.Reader) (*tabular.Source, error) {
	in, found, err := d.open(ctx, r)
	switch {
	case err != nil:
		return nil, err
	case found == formatCSV || found == formatParquet:
		return d.openTable(found, in, "")
	case found == formatZip:
		a, err := d.openArchive(in)
		if err != nil {
			return nil, err
		}
		if a.format() == formatXLSX {
			return tabular.Workbook(a.content, "", d.budget)
		}
	}
	return nil, invalid.Errorf("labels must be a table (CSV, xlsx or Parquet) with a column of ids, and this is %s", found)
}

// idIndex finds a measure by its id, or else by an id that differs only in
// letter case, folders or a file extension, if just one does.
type idIndex struct{ exact, loose map[string]int }

func looseID(id string) string { return strings.ToLower(file{name: id}.stem()) }

func newIDIndex(ids []string) idIndex {
	index := idIndex{make(map[string]int, len(ids)), make(map[string]int, len(ids))}
	for i, id := range ids {
		index.exact[id] = i
		if _, taken := index.loose[looseID(id)]; taken {
			i = -1
		}
		index.loose[looseID(id)] = i
	}
	return index
}

// rows returns, for each measure, the rows that name it, and how many measures have any.
func (x idIndex) rows(ids []string, measures int) (rows [][]int, found int) {
	rows = make([][]int, measures)
	var inexact []int
	for row, id := range ids {
		if i, ok := x.exact[id]; ok {
			rows[i] = append(rows[i], row)
		} else {
			inexact = append(inexact, row)
		}
	}
	for _, row := range inexact {
		if i, ok := x.loose[looseID(ids[row])]; ok && i >= 0 && (rows[i] == nil || ids[rows[i][0]] == ids[row]) {
			rows[i] = append(rows[i], row)
		}
	}
	for _, own := range rows {
		found += min(len(own), 1)
	}
	return rows, found
}

// join adds a table's columns as labels. Its column of ids is the one that names the most measures.
func (d *Decoder) join(data *dataset.Dataset, t labelTable) error {
	index := newIDIndex(data.IDs())
	var rows [][]int
	key, matched := 0, 0
	for k := 0; k < len(t.Columns) && matched < data.Len(); k++ {
		if candidate, found := index.rows(t.Columns[k], data.Len()); found > matched {
			key, rows, matched = k, candidate, found
		}
	}
	if matched == 0 {
		return invalid.Errorf("no column holds the measures' ids, which are %s; the first column, %s, has %s",
			invalid.List(data.IDs()), invalid.Quote(t.Names[0]), invalid.List(t.Columns[0]))
	}
	for k, name := range t.Names {
		if k != key && name != "" {
			if err := d.joinColumn(data, t, k, rows); err != nil {
				return err
			}
		}
	}
	var unlabelled []string
	unused := len(t.Lines)
	for i, own := range rows {
		if unused -= len(own); own == nil {
			unlabelled = append(unlabelled, data.Measures[i].ID)
		}
	}
	d.reading.note(t.file.name, "joined labels to %d of %d measures by column %s", matched, data.Len(), invalid.Quote(t.Names[key]))
	if unlabelled != nil {
		d.reading.note(t.file.name, "has no row for %s, whose labels are empty", invalid.List(unlabelled))
	}
	if unused > 0 {
		d.reading.note(t.file.name, "skipped %d rows that name no measure", unused)
	}
	return nil
}

func (d *Decoder) joinColumn(data *dataset.Dataset, t labelTable, k int, rows [][]int) error {
	name := t.Names[k]
	at := slices.IndexFunc(data.Labels, func(l dataset.Label) bool { return l.Name == name })
	if at < 0 {
		label, err := newLabel(d.budget, name, data.Len(), len(data.Labels))
		if err != nil {
			return err
		}
		at, data.Labels = len(data.Labels), append(data.Labels, label)
	}
	values := data.Labels[at].Values
	for i, own := range rows {
		for _, row := range own {
			switch value := t.Columns[k][row]; {
			case values[i] == "":
				values[i] = value
			case value != "" && value != values[i]:
				return invalid.Errorf("line %d gives %s the %s %s, but a duplicate row or the data gives it %s; give each id one value",
					t.Lines[row], invalid.Quote(data.Measures[i].ID), invalid.Quote(name), invalid.Quote(value), invalid.Quote(values[i]))
			}
		}
	}
	return nil
}
