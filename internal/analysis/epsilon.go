package analysis

import (
	"bytes"
	"encoding/json"

	"github.com/danielgtaylor/huma/v2"
)

// Epsilon is a number, or a word that asks for one to be chosen.
type Epsilon struct {
	Value float64
	Word  string
}

const autoEpsilon = "auto"

// Schema implements huma.SchemaProvider.
func (Epsilon) Schema(huma.Registry) *huma.Schema {
	return eitherSchema(&huma.Schema{Type: huma.TypeNumber, Description: "A positive number."},
		&huma.Schema{Type: huma.TypeString, Description: `The word "auto".`, Examples: []any{autoEpsilon}})
}

// MarshalJSON implements json.Marshaler.
func (e Epsilon) MarshalJSON() ([]byte, error) {
	if e.Word != "" {
		return json.Marshal(e.Word)
	}
	return json.Marshal(e.Value)
}

// UnmarshalJSON implements json.Unmarshaler.
func (e *Epsilon) UnmarshalJSON(text []byte) error {
	if bytes.HasPrefix(text, []byte(`"`)) {
		return json.Unmarshal(text, &e.Word)
	}
	return json.Unmarshal(text, &e.Value)
}
