package document

import (
	"reflect"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
)

// decoder fills documents from a cursor, as the struct tags say.
type decoder struct {
	in        cursor
	name      string
	file      *string // one to each document, which tells documents apart
	values    int
	documents []*Document

	problems  diag.Problems
	fatal     error // reading cannot go on
	malformed bool  // fatal is a syntax error in JSON
}

func (d *decoder) at(line int) diag.Position { return diag.Position{File: d.name, Line: line} }

func (d *decoder) problemf(line int, format string, args ...any) {
	d.problems.Addf(d.at(line), format, args...)
}

func (d *decoder) fail(line int, format string, args ...any) {
	if d.fatal == nil {
		d.fatal = d.at(line).Problemf(format, args...)
	}
}

func (d *decoder) stopped() bool { return d.fatal != nil || d.problems.Full() }

// countValues enforces maxValues, which bounds the memory that a file can take.
func (d *decoder) countValues(line, values int) {
	if d.values += values; d.values > maxValues {
		d.fail(line, "the file holds more than the limit of %d values; use count for like hosts and guests", maxValues)
	}
}

// document reads the next document, or the rest of the last one if its final list was cut.
func (d *decoder) document(continued bool) {
	switch found, line := d.in.peek(); {
	case found == nullKind || found == emptyKind:
		d.in.skip()
	case found != mappingKind:
		d.fail(line, "the file holds %s, not keys such as \"hosts:\" or \"requests:\"; `novacalc import` reads the lists that other tools save", found)
	case !continued && len(d.documents) == maxDocuments:
		d.fail(line, "the file holds more than the limit of %d documents", maxDocuments)
	default:
		if !continued || len(d.documents) == 0 {
			d.file = new(d.name)
			d.documents = append(d.documents, new(Document))
		}
		d.mapping(reflect.ValueOf(d.documents[len(d.documents)-1]).Elem(), line, continued)
	}
}

// mapping fills a struct. If continued, its first key has been seen before.
func (d *decoder) mapping(v reflect.Value, line int, continued bool) {
	l := layoutOf(v.Type())
	e := v.Addr().Interface().(mapping).entry()
	if !continued {
		e.place = place{d.file, int32(line)}
	}
	d.countValues(line, mappingCost)
	before := d.problems.Len()
	d.in.pairs(func(key string, line int) {
		f := l.byKey[key]
		if f == nil {
			f = l.byKey[diag.Fold(key)]
		}
		switch {
		case f == nil && continued: // reported in the first piece
			d.in.skip()
			continued = false
			return
		case f == nil:
			d.otherKey(v, l, key, line)
			return
		case continued:
			continued = false
		case e.given&f.bit != 0:
			d.problemf(line, "%s is given twice; it is also on line %d", f.key, e.KeyAt(f.key).Line)
		case line != int(e.line):
			e.keyLines = append(e.keyLines, keyPlace{place{d.file, int32(line)}, f})
		}
		e.given |= f.bit
		d.value(v.FieldByIndex(f.index), f)
	})
	e.flawed = e.flawed || d.problems.Len() > before
	for _, f := range l.checked {
		d.checkPresence(v, l, f)
	}
}

func (d *decoder) checkPresence(v reflect.Value, l *layout, f *field) {
	e := v.Addr().Interface().(mapping).entry()
	absent := v.FieldByIndex(f.index).IsZero()
	switch {
	case absent && f.required && !e.flawed:
		d.problemf(int(e.line), "this %s has no %s", l.noun, f.key)
		e.flawed = true
	case !absent && f.excludes > f.key && !v.FieldByIndex(l.byKey[f.excludes].index).IsZero():
		d.problemf(e.KeyAt(f.key).Line, "%s and %s exclude each other; give one", f.key, f.excludes)
	}
}

// value decodes the next value into v. It leaves v alone if the value is null or bad.
func (d *decoder) value(v reflect.Value, f *field) {
	found, line := d.in.peek()
	d.countValues(line, 1)
	switch target := v.Addr().Interface().(type) {
	case *string, **int64, *int64, **float64, *float64, **bool:
		if text, ok := d.text(f, found, line); ok {
			if err := setScalar(target, f, text); err != nil {
				d.problemf(line, "%s: %v", f.key, err)
			}
		}
	case *JSONText:
		*target = JSONText(d.textOrJSON(f))
	case *FlavorRef:
		if found == mappingKind {
			d.collection(reflect.ValueOf(&target.Inline).Elem(), f, found, line)
		} else {
			target.Name, _ = d.text(f, found, line)
		}
	case *any:
		*target = d.anything(f, 0)
	default:
		d.collection(v, f, found, line)
	}
}

// text consumes a value that should be a scalar.
func (d *decoder) text(f *field, found kind, line int) (text string, ok bool) {
	if found == scalarKind {
		text, quoted := d.in.scalar()
		if len(text) <= maxTextLength {
			// Numbers and booleans, which are pointers, have parsers of their own.
			isParsed := f.typ != nil && f.typ.Kind() == reflect.Pointer
			return text, quoted || isParsed || slices.Contains(nameKeys, f.key) || d.checkTypography(text, line)
		}
		d.problemf(line, "%s is longer than the limit of %d bytes", f.key, maxTextLength)
		return "", false
	}
	d.in.skip()
	switch found {
	case nullKind:
	case emptyKind:
		d.problemf(line, "%s has no value; give one, or take the key out", f.key)
	default:
		d.problemf(line, "%s must be a single value, not %s", f.key, found)
	}
	return "", false
}

// nameKeys may hold any text. A reference that matches no name is an error of its own.
var nameKeys = []string{"name", "host", "flavor", "image", "group", "project"}

// checkTypography refuses unquoted text that YAML would take otherwise than it looks: “r1” is not the rack r1.
func (d *decoder) checkTypography(text string, line int) (ok bool) {
	if diag.Misleading(text) {
		d.problemf(line, "%s is not the text that it looks like; if it is meant so, put it in straight quotes", diag.Quote(text))
		return false
	}
	return true
}

func (d *decoder) collection(v reflect.Value, f *field, found kind, line int) {
	switch want := v.Kind(); {
	case found == nullKind || found == emptyKind:
		d.in.skip()
	case want == reflect.Pointer && found == mappingKind:
		v.Set(reflect.New(v.Type().Elem()))
		d.mapping(v.Elem(), line, false)
	case want == reflect.Map && found == mappingKind:
		d.dictionary(v, f, line)
	case want == reflect.Slice && found == listKind:
		d.list(v, f)
	case v.Type() == reflect.TypeFor[[]string]() && found == scalarKind: // one name, without brackets
		var text string
		d.value(reflect.ValueOf(&text).Elem(), f)
		v.Set(reflect.ValueOf(slices.DeleteFunc([]string{text}, func(s string) bool { return s == "" })))
	case want == reflect.Slice:
		d.in.skip()
		d.problemf(line, "%s must be a list, not %s; start each entry with \"- \"", f.key, found)
	default:
		d.in.skip()
		d.problemf(line, "%s: expected keys and values, as in {key: value}, not %s", f.key, found)
	}
}

// list appends to v, passing over empty entries.
func (d *decoder) list(v reflect.Value, f *field) {
	if v.IsNil() {
		v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	}
	d.in.items(func() {
		found, line := d.in.peek()
		length := v.Len()
		switch {
		case found == nullKind || found == emptyKind:
			d.in.skip()
			return
		case length == f.most:
			d.fail(line, "%s has more than the limit of %d entries", f.key, f.most)
			return
		}
		d.countValues(line, 1)
		v.Grow(1)
		v.SetLen(length + 1)
		if d.value(v.Index(length), f); v.Index(length).IsZero() {
			v.SetLen(length)
		}
	})
}

func (d *decoder) dictionary(v reflect.Value, f *field, line int) {
	d.countValues(line, 2*mappingCost)
	v.Set(reflect.MakeMap(v.Type()))
	key, element := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
	d.in.pairs(func(name string, line int) {
		d.countValues(line, 3)
		if key.SetString(name); v.MapIndex(key).IsValid() {
			d.problemf(line, "%s has the key %s twice", f.key, diag.Quote(name))
		}
		element.SetZero()
		if element.Kind() == reflect.String {
			element.SetString(d.property(f, name))
		} else {
			d.value(element, f)
		}
		v.SetMapIndex(key, element)
	})
}

// property reads a value of metadata, extra specs and the like, which Nova holds as text.
func (d *decoder) property(f *field, key string) string {
	found, line := d.in.peek()
	if found == emptyKind {
		d.problemf(line, "%s: %s has no value; write \"\" for an empty one, and put a value with commas in quotes", f.key, diag.Quote(key))
		return ""
	}
	if found != scalarKind {
		text, _ := d.text(&field{key: f.key + ": " + diag.Quote(key)}, found, line)
		return text
	}
	text, quoted := d.in.scalar()
	if !quoted && d.checkTypography(text, line) && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")) {
		return strings.ToLower(text)
	}
	return text
}
