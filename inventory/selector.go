package inventory

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
)

// Select gives, in inventory order, the hosts that any selector names: a name, a pattern (hci-*), rack=R,
// zone=Z, aggregate=A, cell=C, trait=T, storage=local or label:KEY=VALUE. With != it names the other hosts,
// and terms joined by commas must all hold. A selector that names no host is an error.
func (c *Cloud) Select(selectors ...string) ([]*Host, error) {
	byName := make(map[string]*Host, len(c.Hosts))
	for _, h := range c.Hosts {
		byName[h.Name] = h
	}
	chosen := map[*Host]bool{}
	for _, selector := range selectors {
		if h := byName[selector]; h != nil {
			chosen[h] = true
		} else if err := c.selectInto(chosen, selector); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(slices.Clone(c.Hosts), func(h *Host) bool { return !chosen[h] }), nil
}

func (c *Cloud) selectInto(chosen map[*Host]bool, selector string) error {
	terms, found := termsOf(selector), false
	for _, t := range terms {
		if err := c.checkTerm(t, selector); err != nil {
			return err
		}
	}
	for _, h := range c.Hosts {
		if matchesAll(terms, h) {
			chosen[h], found = true, true
		}
	}
	switch {
	case found:
		return nil
	case slices.ContainsFunc(c.AllHosts(), func(h *Host) bool { return matchesAll(terms, h) }):
		return c.notSelected(selector)
	}
	return fmt.Errorf("no host matches %s", diag.Quote(selector))
}

func (c *Cloud) notSelected(name string) error {
	return fmt.Errorf("%s is outside --within %s", diag.Quote(name), firstFew(c.Selectors()))
}

// checkTerm refuses a value that no host has. After != too, it would be a slip.
func (c *Cloud) checkTerm(t term, selector string) error {
	if t.valuesOf == nil {
		return fmt.Errorf("unknown selector %s; give a host's name, a pattern such as 'hci-*', rack=R, zone=Z, aggregate=A or label:KEY=VALUE", diag.Quote(selector))
	}
	var known []string
	for _, h := range c.AllHosts() {
		values := t.valuesOf(h)
		if slices.ContainsFunc(values, t.names) {
			return nil
		}
		known = append(known, values...)
	}
	if slices.Contains(hostNames(c.Templates), selector) {
		return fmt.Errorf("%s is a template (count: 0), not a host", diag.Quote(selector))
	}
	slices.Sort(known)
	return diag.UnknownName(t.kind, t.wanted, slices.DeleteFunc(slices.Compact(known), func(value string) bool { return value == "" }))
}

// term is one condition of a selector.
type term struct {
	kind, wanted string
	negated      bool
	valuesOf     func(*Host) []string // nil for an unknown kind
}

func termsOf(selector string) (terms []term) {
	texts := strings.Split(selector, ",")
	if slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(text, "=") }) {
		texts = []string{selector} // the comma is part of a name
	}
	for _, text := range texts {
		t := term{kind: "host", wanted: text}
		if kind, wanted, hasKind := strings.Cut(text, "="); hasKind {
			t.wanted = wanted
			t.kind, t.negated = strings.CutSuffix(kind, "!")
		}
		t.valuesOf = selectorValues(t.kind)
		terms = append(terms, t)
	}
	return terms
}

func (t term) names(value string) bool { return value != "" && fitsPattern(t.wanted, value) }

func fitsPattern(pattern, name string) bool {
	fits, _ := path.Match(pattern, name) // a faulty pattern may still be a name
	return fits || name == pattern
}

func (t term) matches(h *Host) bool {
	return t.valuesOf != nil && slices.ContainsFunc(t.valuesOf(h), t.names) != t.negated
}

func matchesAll(terms []term, h *Host) bool {
	return !slices.ContainsFunc(terms, func(t term) bool { return !t.matches(h) })
}

func matches(selector string, h *Host) bool { return matchesAll(termsOf(selector), h) }

// selectorValues is nil for an unknown kind of selector.
func selectorValues(kind string) func(*Host) []string {
	if label, isLabel := strings.CutPrefix(kind, "label:"); isLabel {
		return func(h *Host) []string { return []string{h.Labels[label]} }
	}
	switch kind {
	case "host":
		return func(h *Host) []string { return []string{h.Name} }
	case "rack":
		return func(h *Host) []string { return []string{h.Rack} }
	case "zone":
		return func(h *Host) []string { return []string{h.Zone} }
	case "cell":
		return func(h *Host) []string { return []string{h.Cell} }
	case "trait":
		return func(h *Host) []string { return h.Traits }
	case "storage":
		return func(h *Host) []string {
			if h.OnCeph {
				return []string{"ceph"}
			}
			return []string{"local"}
		}
	case "aggregate":
		return func(h *Host) (names []string) {
			for _, aggregate := range h.Aggregates {
				names = append(names, aggregate.Name)
			}
			return names
		}
	}
	return nil
}
