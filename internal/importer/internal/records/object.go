package records

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/units"
)

// Object is a JSON object that a program other than the openstack client wrote.
type Object struct {
	At   diag.Position
	Data []byte
	keys map[string]jsontext.Value
}

// LenientJSON is how other programs' output is decoded.
var LenientJSON = json.JoinOptions(json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true))

// CheckSize refuses JSON that would take too much memory to decode.
func CheckSize(at diag.Position, data []byte) error {
	const maxObjects, maxValues = 500_000, 3_000_000
	if bytes.Count(data, []byte("{")) > maxObjects || bytes.Count(data, []byte(",")) > maxValues {
		return at.Problemf("the JSON is past the limit of %d objects or %d values", maxObjects, maxValues)
	}
	return nil
}

// NewObject checks an object's size and syntax.
func NewObject(at diag.Position, data []byte) (*Object, error) {
	if err := CheckSize(at, data); err != nil {
		return nil, err
	}
	var keys map[string]jsontext.Value
	if err := json.Unmarshal(data, &keys, LenientJSON); err != nil {
		return nil, at.Problemf("not valid JSON: %v", err)
	}
	object := &Object{At: at, Data: data, keys: map[string]jsontext.Value{}}
	for key, value := range keys {
		object.keys[strings.ToLower(key)] = value
	}
	return object, nil
}

// Has reports whether the object has any of these keys.
func (d *Object) Has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return d.keys[key] != nil })
}

// Inside is the object under a key, or nil.
func (d *Object) Inside(key string) *Object {
	if !bytes.HasPrefix(d.keys[key], []byte("{")) {
		return nil
	}
	inner, _ := NewObject(d.At, d.keys[key]) // it was checked as a part of this one
	return inner
}

// Decode fills a struct. Keys that the struct lacks are passed over: these programs write hundreds.
func (d *Object) Decode(into any) error { return d.decode("", d.Data, into) }

// DecodeKey decodes the value of the first of these keys that the object has.
func (d *Object) DecodeKey(into any, keys ...string) error {
	for _, key := range keys {
		if d.Has(key) {
			return d.decode(key, d.keys[key], into)
		}
	}
	return nil
}

func (d *Object) decode(key string, text []byte, into any) error {
	err := json.Unmarshal(text, into, LenientJSON)
	wrong, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err // NewObject has checked the syntax
	}
	return WrongValue(d.At, key, wrong)
}

// WrongValue names the path, below key, of a value that does not fit.
func WrongValue(at diag.Position, key string, wrong *json.SemanticError) error {
	path := strings.Trim(key+strings.ReplaceAll(string(wrong.JSONPointer), "/", "."), ".")
	if wrong.Err != nil {
		return at.Problemf("%s: %v", path, wrong.Err)
	}
	kinds := map[jsontext.Kind]string{'"': "text", '[': "a list", '{': "a mapping", '0': "a number"}
	return at.Problemf("%s cannot be %s", path, cmp.Or(kinds[wrong.JSONKind], "true or false"))
}

// Amount is a number that is not negative. It may be written as a string, and is 0 for null.
type Amount float64

// UnmarshalJSON implements json.Unmarshaler.
func (a *Amount) UnmarshalJSON(data []byte) error {
	text := strings.Trim(string(data), `"`)
	if text == "null" || text == "" {
		return nil
	}
	value, err := units.Number(text)
	if err == nil && (value < 0 || value > 1e20) {
		return fmt.Errorf("%s is out of range", diag.Quote(text))
	}
	*a = Amount(value)
	return err
}

// Flag is true or false, which Ansible writes as "1" and "0".
type Flag bool

// UnmarshalJSON implements json.Unmarshaler.
func (f *Flag) UnmarshalJSON(data []byte) error {
	text := strings.Trim(string(data), `"`)
	if text == "null" || text == "" {
		return nil
	}
	value, err := units.Bool(text)
	*f = Flag(value)
	return err
}
