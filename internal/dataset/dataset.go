// Package dataset is the collection of measures that users upload and
// analyses read, with its names and labels.
package dataset

import (
	"encoding/json"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
)

// Kind says how a dataset's measures are given.
type Kind string

// The kinds of dataset.
const (
	Samples    Kind = "samples"    // each measure has points of its own
	Histograms Kind = "histograms" // all measures share one grid
)

// Dataset is a list of measures in one space. Its maker fills the fields and
// calls Seal; from then on it is immutable, and safe for concurrent use.
type Dataset struct {
	Kind     Kind
	Columns  []Column    // one per dimension
	Grid     otcore.Grid // histograms: the bin centres
	Edges    []float64   // 1-D histograms: the bin edges
	Image    bool        // 2-D histograms: axis 0 is the rows of a picture, top first
	Measures []Measure
	Labels   []Label      // one value per measure
	Recipe   []Derivation // the jobs that made it from an upload, oldest first
}

// Derivation is a job that made one dataset from another.
type Derivation struct {
	Type      string          `json:"type" doc:"The job's type."`
	DatasetID string          `json:"dataset_id" doc:"The dataset that it read."`
	Params    json.RawMessage `json:"params" doc:"Its parameters, with all defaults resolved."`
}

// Column describes one dimension.
type Column struct {
	Name  string
	Stain string // a cytometer channel's marker, which serves as a second name
	Time  bool   // an instrument's clock, which analyses leave out unless it is selected
}

// Measure is one distribution.
type Measure struct {
	ID          string
	Coords      []float64  // samples: one point after another, in the order given
	Weights     []float64  // per point (nil if equal) or per bin; Seal scales them to sum to 1
	Total       float64    // set by Seal: the sum of the weights as given, or the number of points
	PointLabels []Label    // one value per point
	Spillover   *Spillover // from the cytometer, until the measure is compensated

	sealed contents
	sorted func() quantile.Func // 1-D samples are sorted once
}

// Spillover says how much of each dye's light reaches each detector.
type Spillover struct {
	Columns []string    `json:"columns" minItems:"1" maxItems:"512" doc:"The channels, in the order of the rows and of the entries in each row."`
	Matrix  [][]float64 `json:"matrix" maxItems:"512" doc:"Row i holds the share of dye i that each channel sees."`
}

// Label is a named attribute of each measure, or of each point. An empty value is missing.
type Label struct {
	Name   string
	Values []string
}

// Dim returns the number of dimensions.
func (d *Dataset) Dim() int { return len(d.Columns) }

// Len returns the number of measures.
func (d *Dataset) Len() int { return len(d.Measures) }

// IDs returns the ids of the measures.
func (d *Dataset) IDs() []string {
	ids := make([]string, d.Len())
	for i := range d.Measures {
		ids[i] = d.Measures[i].ID
	}
	return ids
}

// ColumnNames returns the names of the dimensions.
func (d *Dataset) ColumnNames() []string {
	names := make([]string, d.Dim())
	for k, column := range d.Columns {
		names[k] = column.Name
	}
	return names
}

// Label returns the label with the given name.
func (d *Dataset) Label(name string) (Label, bool) {
	for _, label := range d.Labels {
		if label.Name == name {
			return label, true
		}
	}
	return Label{}, false
}

// Points returns the number of points of sample i.
func (d *Dataset) Points(i int) int { return len(d.Measures[i].Coords) / d.Dim() }

// Values returns how many coordinates and weights the dataset holds.
func (d *Dataset) Values() int64 {
	var n int64
	for i := range d.Measures {
		n += int64(len(d.Measures[i].Coords) + len(d.Measures[i].Weights))
	}
	return n
}

// Cloud returns measure i as weighted points: for a histogram, its occupied bins' centres.
func (d *Dataset) Cloud(i int) otcore.Cloud {
	m := &d.Measures[i]
	if d.Kind == Histograms {
		return d.Grid.Cloud(m.Weights)
	}
	return otcore.Cloud{Dim: d.Dim(), Coords: m.Coords, Weights: m.Weights}
}

// Clouds returns every measure as weighted points.
func (d *Dataset) Clouds() []otcore.Cloud {
	clouds := make([]otcore.Cloud, d.Len())
	for i := range clouds {
		clouds[i] = d.Cloud(i)
	}
	return clouds
}

// WithinBin says where a 1-D histogram's mass lies inside each bin.
type WithinBin string

// The places of mass inside a bin.
const (
	Uniform WithinBin = "uniform" // spread over the bin
	Center  WithinBin = "center"  // an atom at its centre
)

// Quantile returns the quantile function of measure i of a 1-D dataset.
func (d *Dataset) Quantile(i int, within WithinBin) quantile.Func {
	m := &d.Measures[i]
	switch {
	case d.Kind == Samples:
		return m.sorted()
	case within == Center:
		return quantile.FromAtoms(d.Grid.Axes[0], m.Weights)
	default:
		return quantile.FromBins(d.Edges, m.Weights)
	}
}

// Quantiles returns the quantile function of every measure of a 1-D dataset.
func (d *Dataset) Quantiles(within WithinBin) []quantile.Func {
	funcs := make([]quantile.Func, d.Len())
	for i := range funcs {
		funcs[i] = d.Quantile(i, within)
	}
	return funcs
}
