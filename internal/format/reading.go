package format

import (
	"fmt"
	"slices"
)

// Reading is the account of what an upload was understood to be, and what was skipped.
type Reading struct {
	Format       string   `json:"format" doc:"The format of the files; several are joined by commas."`
	Files        int      `json:"files" doc:"The number of files that held measures."`
	Layout       string   `json:"layout,omitempty" enum:"wide,long,columns"`
	Delimiter    string   `json:"delimiter,omitempty"`
	Decimal      string   `json:"decimal,omitempty"`
	IDColumn     string   `json:"id_column,omitempty"`
	WeightColumn string   `json:"weight_column,omitempty"`
	Rows         int      `json:"rows,omitempty" doc:"The rows of data in tables."`
	DroppedRows  int      `json:"dropped_rows,omitempty" doc:"Rows or points left out for a value that the missing option lists."`
	EmptyCells   int      `json:"empty_cells,omitempty" doc:"Empty counts in a wide table, which were read as zero."`
	Background   string   `json:"background,omitempty" enum:"light,dark,transparent,mixed" doc:"What was taken to hold no mass in images."`
	Notes        []string `json:"notes,omitempty" doc:"Each choice that was made, and each thing that was skipped or mended."`
}

const maxNotes = 100

func (r *Reading) note(file, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if file != "" {
		text = file + ": " + text
	}
	switch {
	case len(r.Notes) < maxNotes && !slices.Contains(r.Notes, text):
		r.Notes = append(r.Notes, text)
	case len(r.Notes) == maxNotes:
		r.Notes = append(r.Notes, "further notes are left out")
	}
}
