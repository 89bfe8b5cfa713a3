package document

import (
	"reflect"
	"slices"
)

// overlay is base with the keys that top gives. Mappings merge key by key;
// lists and single values are replaced, and null takes a key out.
func overlay[T any](m *merger, base, top *T) *T {
	return m.overlay(reflect.ValueOf(base), reflect.ValueOf(top)).Interface().(*T)
}

// overlay changes neither argument, since counted hosts share their values.
func (m *merger) overlay(base, top reflect.Value) reflect.Value {
	if base.IsNil() {
		return top
	}
	if top.IsNil() {
		return base
	}
	if !m.countWork(1, top.Interface().(mapping).entry()) {
		return base
	}
	merged := reflect.New(base.Type().Elem())
	merged.Elem().Set(base.Elem())
	to, from := merged.Interface().(mapping).entry(), top.Interface().(mapping).entry()
	to.flawed = to.flawed || from.flawed
	to.given |= from.given
	to.keyLines = slices.DeleteFunc(slices.Clone(to.keyLines), func(k keyPlace) bool { return from.given&k.field.bit != 0 })
	l := layoutOf(base.Type().Elem())
	for _, f := range l.all() {
		if from.given&f.bit == 0 {
			continue
		}
		value := top.Elem().FieldByIndex(f.index)
		if f.whole {
			merged.Elem().FieldByIndex(f.index).SetZero()
		}
		m.overlayField(merged.Elem().FieldByIndex(f.index), value)
		to.keyLines = append(to.keyLines, keyPlace{from.placeOf(f.key), f})
		if excluded := l.byKey[f.excludes]; excluded != nil && !value.IsZero() {
			merged.Elem().FieldByIndex(excluded.index).SetZero()
		}
	}
	return merged
}

func (m *merger) overlayField(to, from reflect.Value) {
	switch {
	case from.IsZero() || to.IsZero():
		to.Set(from)
	case to.Kind() == reflect.Pointer && to.Elem().Kind() == reflect.Struct:
		to.Set(m.overlay(to, from))
	case to.Kind() == reflect.Map:
		m.work += to.Len() + from.Len()
		both := reflect.MakeMap(to.Type())
		for _, pairs := range []reflect.Value{to, from} {
			for key, value := range pairs.Seq2() {
				both.SetMapIndex(key, value)
			}
		}
		to.Set(both)
	default:
		to.Set(from)
	}
}

// AsWorkload is the part of a document that a workload may hold. A flavor, image
// or server group that it defines in full takes nothing from an earlier namesake.
func (d *Document) AsWorkload() *Document {
	for _, f := range d.Flavors {
		f.replaces = f.VCPUs != nil && f.RAMMB != nil
	}
	for _, i := range d.Images {
		i.replaces = i.Properties != nil
	}
	for _, g := range d.Groups {
		g.replaces = g.Policy != ""
	}
	return &Document{Flavors: d.Flavors, Images: d.Images, Groups: d.Groups, Sources: d.Sources, Requests: d.Requests}
}

// replace is top, with the id by which running guests may know base.
func replace[P mapping](base, top P) P {
	if id := reflect.ValueOf(top).Elem().FieldByName("ID"); id.IsValid() && id.IsZero() {
		id.Set(reflect.ValueOf(base).Elem().FieldByName("ID"))
	}
	return top
}
