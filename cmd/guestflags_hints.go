package cmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/inventory"
)

// hintFields gives the hints that have a field of their own, by name.
func hintFields(hints *inventory.Hints) (lists map[string]*[]string, texts map[string]*string) {
	return map[string]*[]string{
		"same_host": &hints.SameHost, "different_host": &hints.DifferentHost,
		"soft_same_host": &hints.SoftSameHost, "soft_different_host": &hints.SoftDifferentHost,
	}, map[string]*string{"query": &hints.Query, "build_near_host_ip": &hints.BuildNearHostIP, "cidr": &hints.CIDR}
}

// hintPairs is the reverse of parseHints.
func hintPairs(hints *inventory.Hints) (pairs []string) {
	if hints == nil {
		return nil
	}
	add := func(key string, values ...string) {
		for _, value := range values {
			if value != "" {
				pairs = append(pairs, key+"="+value)
			}
		}
	}
	lists, texts := hintFields(hints)
	for key, list := range lists {
		add(key, *list...)
	}
	for key, text := range texts {
		add(key, *text)
	}
	for key, text := range hints.Other {
		add(key, text)
	}
	slices.Sort(pairs)
	return pairs
}

func parseHints(pairs []string) (*inventory.Hints, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	hints := &inventory.Hints{Other: map[string]string{}}
	lists, texts := hintFields(hints)
	for _, pair := range pairs {
		key, value, found := strings.Cut(pair, "=")
		switch {
		case !found || key == "" || value == "":
			return nil, fmt.Errorf("--hint %q: write KEY=VALUE, as in same_host=db-1", pair)
		case key == "group":
			return nil, fmt.Errorf("--hint %q: name a server group with --group", pair)
		case lists[key] != nil:
			*lists[key] = append(*lists[key], value)
		case texts[key] != nil:
			*texts[key] = value
		default:
			hints.Other[key] = value
		}
	}
	return hints, nil
}
