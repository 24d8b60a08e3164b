package handlers

import (
	"encoding/json"
	"net/http"
	"path"
	"reflect"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-chi/chi/v5"

	"github.com/wasserstat/wasserstat/internal/analysis"
)

const schemaPrefix = "#/components/schemas/"

func apiConfig() huma.Config {
	registry := huma.NewMapRegistry(schemaPrefix, uniqueNamer())
	// The analyses come first, so that theirs are the plain names.
	for _, definition := range analysis.All() {
		definition.Schemas(registry)
	}
	return huma.Config{
		OpenAPI: &huma.OpenAPI{
			OpenAPI: "3.1.0",
			Info: &huma.Info{
				Title:       "wasserstat",
				Version:     "1",
				Description: "Statistics on collections of distributions under the Wasserstein metric. Upload a dataset, submit a job, and fetch its result.",
			},
			Components: &huma.Components{
				Schemas: registry,
				SecuritySchemes: map[string]*huma.SecurityScheme{
					"token": {Type: "http", Scheme: "bearer", Description: "Needed if the server was started with --token-file."},
				},
			},
			Security: []map[string][]string{{"token": {}}, {}},
		},
		Formats:                      huma.DefaultFormats,
		DefaultFormat:                jsonFile.mediaType,
		RejectUnknownQueryParameters: true,
		Transformers:                 []huma.Transformer{explainValidation},
	}
}

// uniqueNamer names a schema after its type, and also its package if that name is taken.
func uniqueNamer() func(reflect.Type, string) string {
	owners := map[string]reflect.Type{}
	return func(t reflect.Type, hint string) string {
		for t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		name := huma.DefaultSchemaNamer(t, hint)
		switch {
		case t == reflect.TypeFor[huma.ErrorModel]():
			return "Problem"
		case t.Kind() != reflect.Struct || t.Name() == "":
		case owners[name] == nil:
			owners[name] = t
		case owners[name] != t:
			return capitalized(path.Base(t.PkgPath())) + name
		}
		return name
	}
}

func capitalized(name string) string { return strings.ToUpper(name[:1]) + name[1:] }

func schemaOf[T any](h *handlers) *huma.Schema {
	return h.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[T](), true, "")
}

func textSchema() *huma.Schema   { return &huma.Schema{Type: huma.TypeString} }
func binarySchema() *huma.Schema { return &huma.Schema{Type: huma.TypeString, Format: "binary"} }

// named adds a schema to the document's components, and returns a reference to it.
func named(h *handlers, name string, schema *huma.Schema) *huma.Schema {
	h.api.OpenAPI().Components.Schemas.Map()[name] = schema
	return &huma.Schema{Ref: schemaPrefix + name}
}

// jobRequestSchema has a variant for each job type, told apart by its type field.
func jobRequestSchema(h *handlers) *huma.Schema {
	union := &huma.Schema{Discriminator: &huma.Discriminator{PropertyName: "type", Mapping: map[string]string{}}}
	for _, definition := range analysis.All() {
		params, result := definition.Schemas(h.api.OpenAPI().Components.Schemas)
		stem := strings.TrimSuffix(path.Base(params.Ref), "Params")
		variant := named(h, stem+"Request", &huma.Schema{
			Type:                 huma.TypeObject,
			Description:          definition.Summary(),
			Required:             []string{"type", "dataset_id"},
			AdditionalProperties: false,
			Extensions:           map[string]any{"x-result": result.Ref},
			Properties: map[string]*huma.Schema{
				"type":       {Type: huma.TypeString, Enum: []any{definition.Name()}},
				"dataset_id": {Type: huma.TypeString},
				"params":     params,
				"time_limit": {Type: huma.TypeString, Description: "Fail the job if it runs for longer than this, such as 90s or 2h."},
			},
		})
		union.OneOf = append(union.OneOf, variant)
		union.Discriminator.Mapping[definition.Name()] = variant.Ref
	}
	return named(h, "JobRequest", union)
}

func resultSchema(h *handlers) *huma.Schema {
	union := &huma.Schema{Description: "The variant is that of the job's type."}
	for _, definition := range analysis.All() {
		_, result := definition.Schemas(h.api.OpenAPI().Components.Schemas)
		union.AnyOf = append(union.AnyOf, result)
	}
	return named(h, "JobResult", union)
}

// serveSpec publishes the document, also as OpenAPI 3.0 for the generators that need that.
func serveSpec(router chi.Router, spec *huma.OpenAPI) {
	for _, schema := range spec.Components.Schemas.Map() {
		refuseNullLists(schema)
	}
	serve := func(path, mediaType string, encode func() ([]byte, error)) {
		encode = sync.OnceValues(encode)
		router.Get(path, func(w http.ResponseWriter, _ *http.Request) {
			document, err := encode()
			if err != nil {
				panic(err)
			}
			w.Header().Set("Content-Type", mediaType)
			_, _ = w.Write(document) // the client has gone
		})
	}
	serve("/openapi.yaml", "application/yaml", spec.YAML)
	serve("/openapi.json", jsonFile.mediaType, func() ([]byte, error) { return json.Marshal(spec) })
	serve("/openapi-3.0.yaml", "application/yaml", spec.DowngradeYAML)
}

// refuseNullLists undoes huma's assumption that any Go slice may be null.
func refuseNullLists(schema *huma.Schema) {
	if schema.Type == huma.TypeArray && schema.Items != nil {
		schema.Nullable = false
		refuseNullLists(schema.Items)
	}
	for _, property := range schema.Properties {
		refuseNullLists(property)
	}
}
