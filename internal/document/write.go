package document

import (
	"fmt"
	"io"
	"iter"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document/yamlstream"
	"github.com/novacalc/novacalc/internal/textfile"
)

// WriteYAML writes the document with one line to each host, flavor and guest.
func (d *Document) WriteYAML(to io.Writer) error {
	w := &writer{to: to}
	for _, comment := range d.Comment {
		w.Comment(comment)
	}
	return w.document(d)
}

// WriteJSON is WriteYAML in JSON, which has no place for the Comment.
func (d *Document) WriteJSON(to io.Writer) error {
	return (&writer{to: to, Writer: yamlstream.Writer{JSON: true}}).document(d)
}

// writer writes this package's structs. It stops at Read's limits, so that what is written can be opened again.
type writer struct {
	yamlstream.Writer
	to           io.Writer
	size, values int // so far, as Read would count them
	err          error
}

func (w *writer) flush() error {
	switch w.size += len(w.Text); {
	case w.err != nil:
	case w.size > maxFileSize:
		w.err = fmt.Errorf("it would be larger than the %d MiB that novacalc reads back", maxFileSize/textfile.MiB)
	case w.values > maxValues:
		w.err = fmt.Errorf("it would hold more than the %d values that novacalc reads back", maxValues)
	default:
		_, w.err = w.to.Write(w.Text)
	}
	w.Text = w.Text[:0]
	return w.err
}

func (w *writer) document(d *Document) error {
	versioned := *d
	versioned.Version, w.values = new(int64(Version)), mappingCost
	document := reflect.ValueOf(versioned)
	w.Open('{', true)
	for _, f := range layoutOf(document.Type()).fields {
		switch value := document.FieldByIndex(f.index); {
		case f.key == "instances":
			w.section(f.key, elements(value, d.MoreInstances))
		case value.Kind() == reflect.Slice && f.block && value.Len() > 0:
			w.field(f, value)
		case value.Kind() == reflect.Slice:
			w.section(f.key, elements(value, nil))
		case !value.IsZero():
			w.field(f, value)
		}
	}
	w.Close()
	return w.flush()
}

func elements(list reflect.Value, more iter.Seq[*Instance]) iter.Seq[reflect.Value] {
	return func(yield func(reflect.Value) bool) {
		for _, element := range list.Seq2() {
			if !yield(element) {
				return
			}
		}
		if more != nil {
			more(func(instance *Instance) bool { return yield(reflect.ValueOf(instance)) })
		}
	}
}

// section writes a top-level list, unless it is empty.
func (w *writer) section(key string, entries iter.Seq[reflect.Value]) {
	count := 0
	for entry := range entries {
		if count++; count == 1 {
			w.values++
			w.Key(key)
			w.Open('[', true)
		} else if count > maxListLength {
			w.err = fmt.Errorf("it would list more than the %d %s that novacalc reads back", maxListLength, key)
		}
		w.values += 2
		if w.value(entry); len(w.Text) > 64<<10 && w.flush() != nil {
			break
		}
	}
	if count > 0 {
		w.Close()
	}
}

func (w *writer) value(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface:
		w.values += 3
		w.value(v.Elem())
	case reflect.Pointer:
		w.value(v.Elem())
	case reflect.String:
		w.String(w.limited(v.String()))
	case reflect.Bool:
		w.Literal(strconv.FormatBool(v.Bool()))
	case reflect.Int, reflect.Int64:
		w.Literal(strconv.FormatInt(v.Int(), 10))
	case reflect.Float64:
		w.Literal(strconv.FormatFloat(v.Float(), 'f', -1, 64))
	case reflect.Slice:
		w.list(v, false)
	case reflect.Map:
		w.values += 2*mappingCost + 3*v.Len()
		w.Open('{', false)
		w.pairs(v)
		w.Close()
	case reflect.Struct:
		w.mapping(v, false)
	default:
		w.Literal("null")
	}
}

func (w *writer) list(v reflect.Value, block bool) {
	w.values += 2 * v.Len()
	w.Open('[', block)
	for i := range v.Len() {
		if entry := reflect.Indirect(v.Index(i)); block && entry.Type() == reflect.TypeFor[Source]() {
			w.mapping(entry, true)
		} else {
			w.value(v.Index(i))
		}
	}
	w.Close()
}

func (w *writer) field(f *field, value reflect.Value) {
	w.values++
	switch w.Key(f.key); {
	case !f.block:
		w.value(value)
	case value.Kind() == reflect.Slice:
		w.list(value, w.InBlock())
	default:
		w.mapping(value.Elem(), w.InBlock() && hasBlock(value.Elem()))
	}
}

// hasBlock reports whether a struct has a value that takes several lines.
func hasBlock(v reflect.Value) bool {
	return slices.ContainsFunc(layoutOf(v.Type()).fields, func(f *field) bool { return f.block && !v.FieldByIndex(f.index).IsZero() })
}

func (w *writer) mapping(v reflect.Value, block bool) {
	if v.Type() == reflect.TypeFor[FlavorRef]() {
		if inline := v.Field(1); !inline.IsNil() {
			w.value(inline)
		} else {
			w.value(v.Field(0))
		}
		return
	}
	w.values += mappingCost
	w.Open('{', block)
	l := layoutOf(v.Type())
	for _, f := range l.fields {
		if value := v.FieldByIndex(f.index); !value.IsZero() {
			w.field(f, value)
		}
	}
	if l.others != nil {
		w.pairs(v.FieldByIndex(l.others.index))
	}
	w.Close()
}

func (w *writer) pairs(m reflect.Value) {
	keys := m.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	for _, key := range keys {
		w.pair(key.String(), m.MapIndex(key))
	}
}

func (w *writer) pair(key string, value reflect.Value) {
	w.values++
	w.Key(w.limited(key))
	w.value(value)
}

func (w *writer) limited(text string) string {
	if len(text) > maxTextLength && w.err == nil {
		w.err = fmt.Errorf("%s is longer than the %d KiB that novacalc reads back", diag.Quote(text), maxTextLength>>10)
	}
	return text
}

// Text gives one of this package's structs, or a decoded value, as JSON. Like entries have the same text.
func Text(value any) string {
	w := writer{Writer: yamlstream.Writer{JSON: true, Text: make([]byte, 0, 128)}}
	w.value(reflect.ValueOf(value))
	return string(w.Text)
}
