// Package render writes a command's result as text, JSON, YAML or CSV.
package render

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/novacalc/novacalc/internal/document/yamlstream"
)

// Answer is a result and the ways to show it. None of them computes anything.
type Answer struct {
	Data     any // a struct, for JSON and YAML; Write adds the key "warnings"
	Warnings []string
	Within   []string // the selectors that it is limited to; Write adds the key "within" if there are any
	No       bool     // exit 1
	Text     func(*Page)
	CSV      func() Table
	Formats  map[string]func(io.Writer) error // the command's own, such as sh

	keys     map[string]any
	sections []func(*Page)
}

// Add gives the answer one more key beside those of Data, and a section that comes before its "Next:".
func (a *Answer) Add(key string, value any, section func(*Page)) {
	if a.keys == nil {
		a.keys = map[string]any{}
	}
	a.keys[key], a.sections = value, append(a.sections, section)
}

// Write writes the answer in one format.
func (a Answer) Write(w io.Writer, format string, colour bool) error {
	switch format {
	case "table":
		page := Page{w: w, colour: colour}
		a.Text(&page)
		for _, section := range a.sections {
			section(&page)
		}
		page.write(page.next)
		return page.err
	case "csv":
		return a.CSV().writeCSV(w)
	case "json":
		return a.writeJSON(w)
	case "yaml":
		object, producer := io.Pipe()
		go func() { _ = producer.CloseWithError(a.writeJSON(producer)) }()
		err := yamlstream.FromJSON(w, object)
		_ = object.Close() // lets the producer end after a failed write
		return err
	}
	if write := a.Formats[format]; write != nil {
		return write(w)
	}
	return fmt.Errorf("this answer has no %s form", format)
}

// writeJSON streams Data, with the warnings as its last key. A million guests are never held as text.
func (a Answer) writeJSON(w io.Writer) error {
	options := json.JoinOptions(jsonv1.DefaultOptionsV1(), json.FormatNilSliceAsNull(false),
		jsontext.EscapeForHTML(false), jsontext.WithIndent("  "))
	if err := json.MarshalWrite(&withoutTail{w: w, length: len("\n}")}, a.Data, options); err != nil {
		return err
	}
	more := map[string]any{}
	if maps.Copy(more, a.keys); len(a.Within) > 0 {
		more["within"] = a.Within
	}
	for _, key := range slices.Sorted(maps.Keys(more)) {
		if err := writeKey(w, key, more[key], options); err != nil {
			return err
		}
	}
	if err := writeKey(w, "warnings", a.Warnings, options); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n}\n")
	return err
}

// writeKey continues an object.
func writeKey(w io.Writer, key string, value any, options json.Options) error {
	text, err := json.Marshal(map[string]any{key: value}, options)
	if err != nil {
		return err
	}
	text[0] = ',' // in place of its own opening brace
	_, err = w.Write(text[:len(text)-len("\n}")])
	return err
}

// withoutTail passes on all but the last few bytes.
type withoutTail struct {
	w      io.Writer
	length int
	held   []byte
}

func (t *withoutTail) Write(data []byte) (int, error) {
	t.held = append(t.held, data...)
	ready := max(0, len(t.held)-t.length)
	_, err := t.w.Write(t.held[:ready])
	t.held = t.held[:copy(t.held, t.held[ready:])]
	return len(data), err
}
