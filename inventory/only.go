package inventory

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
)

// keepOnly leaves a workload the requests and sources whose labels some selector names.
func keepOnly(d *document.Document, selectors []string) error {
	if len(selectors) == 0 {
		return nil
	}
	known := map[string][]string{}
	note := func(labels map[string]string) {
		for key, value := range labels {
			known[key] = append(known[key], value)
		}
	}
	for _, e := range d.Requests {
		note(e.Labels)
	}
	for _, e := range d.Sources {
		note(e.Labels)
	}
	var wanted [][]term
	for _, selector := range selectors {
		terms := termsOf(selector)
		for _, t := range terms {
			if err := checkLabel(t, selector, known); err != nil {
				return fmt.Errorf("--only: %w", err)
			}
		}
		wanted = append(wanted, terms)
	}
	leftOut := func(labels map[string]string) bool {
		fails := func(t term) bool { return t.names(labels[t.label()]) == t.negated }
		return !slices.ContainsFunc(wanted, func(terms []term) bool { return !slices.ContainsFunc(terms, fails) })
	}
	d.Requests = slices.DeleteFunc(d.Requests, func(e *document.Request) bool { return leftOut(e.Labels) })
	d.Sources = slices.DeleteFunc(d.Sources, func(e *document.Source) bool { return leftOut(e.Labels) })
	if len(d.Requests)+len(d.Sources) == 0 {
		return fmt.Errorf("--only: no guest of the workload matches %s", firstFew(selectors))
	}
	return nil
}

// label is the key that a term names, with or without the prefix that a host's label needs.
func (t term) label() string { return strings.TrimPrefix(t.kind, "label:") }

// checkLabel refuses a label or a value that nothing in the workload has.
func checkLabel(t term, selector string, known map[string][]string) error {
	values := known[t.label()]
	switch {
	case len(known) == 0:
		return fmt.Errorf("no request of the workload has labels to select by %s", diag.Quote(selector))
	case !strings.Contains(selector, "="):
		return fmt.Errorf("%s names no label; write LABEL=VALUE, as in cluster=prod", diag.Quote(selector))
	case values == nil:
		return diag.UnknownName("label", t.label(), slices.Sorted(maps.Keys(known)))
	case slices.ContainsFunc(values, t.names):
		return nil
	}
	return diag.UnknownName(t.label(), t.wanted, slices.Compact(slices.Sorted(slices.Values(values))))
}
