package document

import (
	"io"
	"reflect"

	json "github.com/go-json-experiment/json/v1"
)

// schema is the part of JSON Schema that the format needs.
type schema struct {
	Dialect     string `json:"$schema,omitempty"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	Ref         string `json:"$ref,omitempty"`

	Type     []string  `json:"type,omitempty"`
	AnyOf    []*schema `json:"anyOf,omitempty"`
	Enum     []any     `json:"enum,omitempty"`
	Minimum  *float64  `json:"minimum,omitempty"`
	Above    *float64  `json:"exclusiveMinimum,omitempty"`
	Maximum  *float64  `json:"maximum,omitempty"`
	Pattern  string    `json:"pattern,omitempty"`
	Items    *schema   `json:"items,omitempty"`
	MaxItems int       `json:"maxItems,omitempty"`

	Required   []string           `json:"required,omitempty"`
	Not        *schema            `json:"not,omitempty"`
	Properties map[string]*schema `json:"properties,omitempty"`
	ByPattern  map[string]*schema `json:"patternProperties,omitempty"`
	Others     any                `json:"additionalProperties,omitempty"`

	Definitions map[string]*schema `json:"$defs,omitempty"`
}

// WriteSchema writes the JSON Schema that the struct tags amount to. It holds
// a file to the plain spelling of keys and words, where the reader is lenient.
func WriteSchema(w io.Writer) error {
	defs := definitions{}
	root := defs.mapping(reflect.TypeFor[Document]())
	root.Dialect, root.Title = "https://json-schema.org/draft/2020-12/schema", "novacalc inventory or workload"
	root.Definitions = defs
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(root)
}

// definitions are the schemas of the structs, by name.
type definitions map[string]*schema

func (defs definitions) mapping(t reflect.Type) *schema {
	l := layoutOf(t)
	s := &schema{Type: []string{"object", "null"}, Properties: map[string]*schema{}}
	if l.others == nil {
		s.Others, s.ByPattern = false, map[string]*schema{ignoredKeys.String(): {}}
	}
	var exclusive []*schema
	for _, f := range l.fields {
		s.Properties[f.key] = defs.value(f.typ, f)
		s.Properties[f.key].Description = f.doc
		if f.required {
			s.Required = append(s.Required, f.key)
		}
		if f.excludes > f.key {
			exclusive = append(exclusive, &schema{Type: []string{"object"}, Required: []string{f.key, f.excludes}})
		}
	}
	if exclusive != nil {
		s.Not = &schema{AnyOf: exclusive}
	}
	return s
}

func (defs definitions) value(t reflect.Type, f *field) *schema {
	switch t {
	case reflect.TypeFor[FlavorRef]():
		return &schema{AnyOf: []*schema{textSchema(f), defs.value(reflect.TypeFor[Flavor](), f)}}
	case reflect.TypeFor[JSONText](), reflect.TypeFor[any]():
		return &schema{}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return defs.value(t.Elem(), f)
	case reflect.Struct:
		if defs[t.Name()] == nil {
			defs[t.Name()] = defs.mapping(t)
		}
		return &schema{Ref: "#/$defs/" + t.Name()}
	case reflect.Slice:
		s := &schema{Type: []string{"array", "null"}, Items: defs.value(t.Elem(), f), MaxItems: f.most}
		if t.Elem().Kind() == reflect.String { // one name needs no brackets
			if s.Items.Enum != nil {
				return &schema{AnyOf: []*schema{s.Items, s}}
			}
			s.Type = append(s.Items.Type, "array")
		}
		return s
	case reflect.Map:
		return &schema{Type: []string{"object", "null"}, Others: defs.value(t.Elem(), f)}
	case reflect.Bool:
		return &schema{Type: []string{"boolean", "null"}}
	case reflect.Int64:
		return numberSchema("integer", f)
	case reflect.Float64:
		return numberSchema("number", f)
	default:
		return textSchema(f)
	}
}

// textSchema allows for text that an editor takes for something else: 0710, true.
func textSchema(f *field) *schema {
	if len(f.oneOf) == 0 {
		return &schema{Type: []string{"string", "number", "boolean", "null"}}
	}
	s := &schema{}
	for _, word := range f.oneOf {
		s.Enum = append(s.Enum, word)
	}
	s.Enum = append(s.Enum, nil)
	return s
}

func numberSchema(kind string, f *field) *schema {
	s := &schema{Type: []string{kind, "null"}, Minimum: &f.min, Maximum: &f.max}
	if f.above {
		s.Minimum, s.Above = nil, &f.min
	}
	switch f.unit {
	case "":
	case "%":
		s.Type, s.Pattern = append(s.Type, "string"), `^[0-9.]+ ?%$`
	default:
		s.Type, s.Pattern = append(s.Type, "string"), `^[0-9.]+ ?[KMGTkmgt]i?[Bb]?$`
	}
	return s
}
