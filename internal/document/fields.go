package document

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// field is one key of a mapping, as its struct tags describe it.
type field struct {
	key      string
	bit      uint64
	index    []int
	typ      reflect.Type
	required bool
	min, max float64
	most     int  // entries in a list
	above    bool // min itself is not allowed
	unit     string
	oneOf    []string
	excludes string
	block    bool
	whole    bool
	doc      string
}

// layout is the keys of one struct.
type layout struct {
	noun    string // what messages call it
	fields  []*field
	checked []*field // those that are required or exclude another
	byKey   map[string]*field
	others  *field // takes the keys that have no field of their own
}

// layouts holds the layout of each struct that has been needed, by its reflect.Type.
var layouts sync.Map

func layoutOf(t reflect.Type) *layout {
	if l, known := layouts.Load(t); known {
		return l.(*layout)
	}
	l := &layout{noun: t.Field(0).Tag.Get("noun"), byKey: map[string]*field{}}
	for i, member := range reflect.VisibleFields(t) {
		switch key := member.Tag.Get("key"); key {
		case "":
		case "*":
			l.others = newField(member, i)
		default:
			f := newField(member, i)
			l.byKey[key], l.fields = f, append(l.fields, f)
			if f.required || f.excludes != "" {
				l.checked = append(l.checked, f)
			}
		}
	}
	layouts.Store(t, l)
	return l
}

func (l *layout) all() []*field {
	if l.others == nil {
		return l.fields
	}
	return append(slices.Clip(l.fields), l.others)
}

// text is the field's value in an entry. It is empty for a nil field, which stands for a key that the struct lacks.
func (f *field) text(entry mapping) string {
	if f == nil {
		return ""
	}
	return reflect.ValueOf(entry).Elem().FieldByIndex(f.index).String()
}

func (l *layout) keys() []string {
	keys := make([]string, len(l.fields))
	for i, f := range l.fields {
		keys[i] = f.key
	}
	return keys
}

func newField(member reflect.StructField, number int) *field {
	tag := member.Tag
	bound := func(name string, otherwise float64) float64 {
		if value, err := strconv.ParseFloat(tag.Get(name), 64); err == nil {
			return value
		}
		return otherwise
	}
	return &field{
		key:      tag.Get("key"),
		bit:      1 << number,
		index:    member.Index,
		typ:      member.Type,
		required: tag.Get("required") != "",
		min:      bound("min", bound("above", 0)),
		max:      bound("max", math.MaxInt32),
		most:     int(bound("most", maxListLength)),
		above:    tag.Get("above") != "",
		unit:     tag.Get("unit"),
		oneOf:    strings.Fields(tag.Get("oneof")),
		excludes: tag.Get("excludes"),
		block:    tag.Get("block") != "",
		whole:    tag.Get("whole") != "",
		doc:      tag.Get("doc"),
	}
}
