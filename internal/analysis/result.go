package analysis

import (
	"context"
	"time"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/figure"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/table"
)

// Result is what a job found. It is stored as its JSON, from which its tables,
// arrays and figures are derived on demand.
type Result interface {
	// Tables returns the main table first.
	Tables() []table.Table
	Arrays() []table.Array
}

// Illustrated is a Result that has figures.
type Illustrated interface {
	// Figures describes them. It reads the job's dataset from the catalog, and
	// leaves out what needs a dataset that has since been deleted.
	Figures(ctx context.Context, catalog Catalog, datasetID string) ([]figure.Figure, error)
}

// Report is the part that every result has.
type Report[P any] struct {
	Params      P           `json:"params" doc:"The parameters with all defaults resolved; submitting them repeats the job."`
	Diagnostics Diagnostics `json:"diagnostics"`
}

//nolint:unused // define calls it through a type parameter, which the linter cannot follow
func (r *Report[P]) report() *Report[P] { return r }

// Diagnostics says how the solver fared.
type Diagnostics struct {
	Converged  bool    `json:"converged"`
	Iterations int     `json:"iterations"`
	Residual   float64 `json:"residual" doc:"The quantity that tolerance bounds."`
	Seconds    float64 `json:"seconds" doc:"Time spent solving."`
}

func newDiagnostics(outcome otcore.Convergence, elapsed time.Duration) Diagnostics {
	return Diagnostics{outcome.Converged, outcome.Iterations, outcome.Residual, elapsed.Seconds()}
}

// Roster names the measures that a result has a row for. It carries their
// labels, so that tables and figures outlive the dataset.
type Roster struct {
	IDs    []string      `json:"ids"`
	Labels []RosterLabel `json:"labels,omitempty" doc:"The measures' labels, in the order of ids."`
}

// RosterLabel is one label's value for each measure.
type RosterLabel struct {
	Name   string   `json:"name"`
	Values []string `json:"values" doc:"An empty value is missing."`
}

func newRoster(data *dataset.Dataset) Roster {
	roster := Roster{IDs: data.IDs()}
	for _, label := range data.Labels {
		roster.Labels = append(roster.Labels, RosterLabel{label.Name, label.Values})
	}
	return roster
}

// table returns a table of one row a measure: its id, its labels, then the given columns.
func (r Roster) table(name string, columns ...table.Column) table.Table {
	all := []table.Column{table.Text("id", r.IDs)}
	for _, label := range r.Labels {
		all = append(all, table.Text(label.Name, label.Values))
	}
	return table.Table{Name: name, Columns: append(all, columns...)}
}

// Space describes the space that a result's measures live in.
type Space struct {
	Columns []string `json:"columns" doc:"The names of the dimensions."`
	Image   bool     `json:"image,omitempty" doc:"The first axis is the rows of a picture, top first."`
}

func newSpace(data *dataset.Dataset) Space {
	return Space{Columns: data.ColumnNames(), Image: data.Image}
}
