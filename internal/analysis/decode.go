package analysis

import (
	"encoding/json"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"github.com/wasserstat/wasserstat/internal/invalid"
)

// decoder reads parameters of type P, held to the schema that the API publishes.
type decoder[P any] struct {
	once     sync.Once
	registry huma.Registry
	schema   *huma.Schema
}

func (d *decoder[P]) decode(raw json.RawMessage) (*P, error) {
	d.once.Do(func() {
		d.registry = huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
		d.schema = d.registry.Schema(reflect.TypeFor[P](), false, "")
	})
	params := new(P)
	if len(raw) == 0 {
		return params, nil
	}
	var fields map[string]any // the form that the schema validator takes
	if err := json.Unmarshal(raw, &fields); err != nil {
		return nil, invalid.Field("params", "must be a JSON object whose numbers fit in 64 bits")
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if d.schema.Properties[name] == nil {
			known := slices.Sorted(maps.Keys(d.schema.Properties))
			return nil, invalid.Field("params."+name, "unknown parameter; this job type takes %s", strings.Join(known, ", "))
		}
	}
	var found huma.ValidateResult
	huma.Validate(d.registry, d.schema, huma.NewPathBuffer([]byte("params"), len("params")), huma.ModeWriteToServer, fields, &found)
	if len(found.Errors) > 0 {
		detail := found.Errors[0].(huma.ErrorDetailer).ErrorDetail()
		return nil, invalid.Field(detail.Location, "%s", detail.Message)
	}
	if err := json.Unmarshal(raw, params); err != nil {
		return nil, invalid.Field("params", "%v", err)
	}
	return params, nil
}

// methodField is a parameter whose `methods` tag lists the methods that use it.
type methodField struct {
	name    string
	index   []int
	methods []string
}

func methodFields(params reflect.Type) iter.Seq[methodField] {
	return func(yield func(methodField) bool) {
		for _, field := range reflect.VisibleFields(params) {
			methods, tagged := field.Tag.Lookup("methods")
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if tagged && !yield(methodField{name, field.Index, strings.Split(methods, ",")}) {
				return
			}
		}
	}
}

// refuseUnused reports the first parameter that is set but that the method does not use.
func refuseUnused[P any, M ~string](params *P, method M) error {
	value := reflect.ValueOf(params).Elem()
	for field := range methodFields(value.Type()) {
		if !value.FieldByIndex(field.index).IsZero() && !slices.Contains(field.methods, string(method)) {
			return invalid.Field("params."+field.name, "method %q does not use it; remove it, or set method to %s",
				method, strings.Join(field.methods, " or "))
		}
	}
	return nil
}

// describeMethods publishes the `methods` tags as x-methods, so that a form can hide what does not apply.
func describeMethods(params reflect.Type, schema *huma.Schema) {
	for field := range methodFields(params) {
		schema.Properties[field.name].Extensions = map[string]any{"x-methods": field.methods}
	}
}
