// Package render writes a command's result as text, JSON, YAML or CSV.
package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
)

// Answer is a result and the ways to show it. None of them computes anything.
type Answer struct {
	Data     any // a struct, for JSON and YAML; Write adds the key "warnings"
	Warnings []string
	No       bool // exit 1
	Text     func(*Page)
	CSV      func() Table
	Formats  map[string]func(io.Writer) error // the command's own, such as sh
}

// Write writes the answer in one format.
func (a Answer) Write(w io.Writer, format string, colour bool) error {
	switch format {
	case "table":
		page := Page{w: w, colour: colour}
		a.Text(&page)
		return page.err
	case "csv":
		return a.CSV().writeCSV(w)
	case "json", "yaml":
		object, err := a.object()
		if err != nil {
			return err
		}
		if format == "yaml" {
			return writeYAML(w, object)
		}
		var indented bytes.Buffer
		if err := json.Indent(&indented, object, "", "  "); err != nil {
			return err
		}
		indented.WriteByte('\n')
		_, err = indented.WriteTo(w)
		return err
	}
	if write := a.Formats[format]; write != nil {
		return write(w)
	}
	return fmt.Errorf("this answer has no %s form", format)
}

// object is Data in JSON with the warnings as its last key.
func (a Answer) object() ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(a.Data); err != nil {
		return nil, err
	}
	out.Truncate(out.Len() - len("}\n"))
	if out.Len() > len("{") {
		out.WriteByte(',')
	}
	out.WriteString(`"warnings":`)
	if err := encoder.Encode(append([]string{}, a.Warnings...)); err != nil {
		return nil, err
	}
	out.WriteByte('}')
	return out.Bytes(), nil
}
