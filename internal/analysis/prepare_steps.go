package analysis

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

// PrepareStep is one step of a recipe. Its type says which other fields it takes.
type PrepareStep struct {
	Type      string             `json:"type" enum:"columns,compensate,asinh,log,standardize,standardise,rectangle,polygon,subsample"`
	Columns   []string           `json:"columns,omitempty" minItems:"1" methods:"columns,asinh,log,standardize,rectangle,polygon" doc:"The columns to keep, transform or gate on, by name or stain. Default for a transform: all but the instrument's clock."`
	Spillover *dataset.Spillover `json:"spillover,omitempty" methods:"compensate" doc:"For compensate. Default: each FCS file's own matrix."`
	Cofactor  float64            `json:"cofactor,omitempty" exclusiveMinimum:"0" methods:"asinh" doc:"For asinh, which gives asinh(x / cofactor). Usually 5 for mass cytometry, and 150 or more for flow."`
	Base      float64            `json:"base,omitempty" exclusiveMinimum:"1" methods:"log" doc:"For log. Default: e."`
	Offset    float64            `json:"offset,omitempty" methods:"log" doc:"For log, which gives log(x + offset). Default: 0."`
	Scope     string             `json:"scope,omitempty" enum:"pooled,measure" methods:"standardize" doc:"For standardize: one mean and standard deviation from all points (pooled, the default), or each measure's own."`
	Center    []float64          `json:"center,omitempty" methods:"standardize" doc:"For standardize, with scale: the values of an earlier job, to put new data on the same scale."`
	Scale     []float64          `json:"scale,omitempty" methods:"standardize" doc:"See center."`
	Min       []*float64         `json:"min,omitempty" methods:"rectangle" doc:"For rectangle: the least value kept in each column, or null for no bound."`
	Max       []*float64         `json:"max,omitempty" methods:"rectangle" doc:"For rectangle: the greatest value kept in each column, or null for no bound."`
	Vertices  [][]float64        `json:"vertices,omitempty" minItems:"3" maxItems:"1000" methods:"polygon" doc:"For polygon: its corners in order, each a pair of values of the two columns."`
	Outside   bool               `json:"outside,omitempty" methods:"rectangle,polygon" doc:"For a gate: keep the points outside it instead."`
	Size      int                `json:"size,omitempty" minimum:"1" methods:"subsample" doc:"For subsample: the most points to keep of each measure."`
	Fraction  float64            `json:"fraction,omitempty" exclusiveMinimum:"0" maximum:"1" methods:"subsample" doc:"For subsample, in place of size: the share of each measure's points to keep."`
}

// A prepareOperation carries out one checked step.
type prepareOperation func(ctx context.Context, work *preparation, outcome *PrepareOutcome) error

func prepareField(step int, name string) string {
	return strings.TrimSuffix(fmt.Sprintf("params.steps[%d].%s", step, name), ".")
}

// stepPlanner checks a step against the columns that the steps before it leave.
type stepPlanner struct {
	*PrepareStep
	index   int
	seed    int64
	outline *dataset.Dataset // its measures are good for their ids and spillover only
}

func planPrepareSteps(outline *dataset.Dataset, p *PrepareParams) ([]prepareOperation, error) {
	outline.Measures = slices.Clone(outline.Measures)
	operations := make([]prepareOperation, len(p.Steps))
	for i := range p.Steps {
		var err error
		if operations[i], err = (stepPlanner{&p.Steps[i], i, p.Seed, outline}).plan(); err != nil {
			return nil, err
		}
	}
	return operations, nil
}

func (s stepPlanner) refuse(field, format string, args ...any) error {
	return invalid.Field(prepareField(s.index, field), format, args...)
}

func (s stepPlanner) plan() (prepareOperation, error) {
	if s.Type == "standardise" {
		s.Type = "standardize"
	}
	step := reflect.ValueOf(s.PrepareStep).Elem()
	for field := range methodFields(step.Type()) {
		if !step.FieldByIndex(field.index).IsZero() && !slices.Contains(field.methods, s.Type) {
			return nil, s.refuse(field.name, "a step of type %s does not use it; remove it, or set type to %s", s.Type, strings.Join(field.methods, " or "))
		}
	}
	switch s.Type {
	case "columns":
		return s.planColumns()
	case "rectangle":
		return s.planRectangle()
	case "polygon":
		return s.planPolygon()
	}
	if s.outline.Kind == dataset.Histograms {
		return nil, s.refuse("type", "%s applies to samples, and these are histograms, which take columns, rectangle and polygon", s.Type)
	}
	switch s.Type {
	case "compensate":
		return s.planCompensate()
	case "subsample":
		return s.planSubsample()
	}
	return s.planTransform()
}

// columns returns the columns that the step must name.
func (s stepPlanner) columns() ([]int, error) {
	if s.Columns == nil {
		return nil, s.refuse("columns", "is required by a step of type %s; the columns are %s", s.Type, invalid.List(s.outline.ColumnNames()))
	}
	return s.outline.FindColumns(prepareField(s.index, "columns"), s.Columns)
}

func (s stepPlanner) planColumns() (prepareOperation, error) {
	columns, err := s.columns()
	if err != nil {
		return nil, err
	}
	kept := make([]dataset.Column, len(columns))
	for j, k := range columns {
		kept[j] = s.outline.Columns[k]
	}
	s.outline.Columns = kept
	return func(ctx context.Context, work *preparation, _ *PrepareOutcome) error {
		narrowed, err := work.data.WithColumns(ctx, columns)
		if narrowed != work.data {
			work.data, work.owned = narrowed, slices.Repeat([]bool{true}, len(work.owned))
		}
		return err
	}, nil
}
