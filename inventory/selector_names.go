package inventory

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Describe names some hosts as an operator would, and gives selectors for just those. Hosts that only hold OSDs may match too.
func (c *Cloud) Describe(hosts []*Host) (name string, selectors []string) {
	const mostTerms = 4
	names, inside := hostNames(hosts), countFeatures(hosts)
	own := setOf(names)
	others := slices.DeleteFunc(slices.Clone(c.AllHosts()), func(h *Host) bool { return own[h.Name] || h.StorageOnly() })
	var terms, words []string
	for len(others) > 0 && len(terms) < mostTerms {
		best, negated := bestFeature(inside, len(hosts), others)
		if best == (feature{}) {
			break
		}
		others = slices.DeleteFunc(others, func(h *Host) bool { return slices.Contains(featuresOf(h), best) == negated })
		if word := strings.TrimPrefix(best.kind, "label:") + " " + best.value; negated {
			terms, words = append(terms, best.kind+"!="+best.value), append(words, "outside "+word)
		} else {
			terms, words = append(terms, best.kind+"="+best.value), append(words, word)
		}
	}
	if len(others) > 0 || len(terms) == 0 {
		return firstFew(names), names
	}
	return strings.Join(words, ", "), []string{strings.Join(terms, ",")}
}

// feature is something that a selector can ask of a host. A lower rank makes a better name.
type feature struct {
	rank        int
	kind, value string
}

func featuresOf(h *Host) []feature {
	all := []feature{{8, "zone", h.Zone}, {3, "cell", h.Cell}, {5, "storage", selectorValues("storage")(h)[0]}, {7, "rack", h.Rack}}
	for _, a := range h.Aggregates {
		if all = append(all, feature{2, "aggregate", a.Name}); a.Metadata[zoneKey] != "" {
			all[0].rank = 1 // the default zone says the least
		}
	}
	for _, trait := range h.Traits {
		if strings.HasPrefix(trait, "CUSTOM_") {
			all = append(all, feature{4, "trait", trait})
		}
	}
	for key, value := range h.Labels {
		all = append(all, feature{6, "label:" + key, value})
	}
	return slices.DeleteFunc(all, func(f feature) bool { return f.value == "" || strings.ContainsAny(f.kind+f.value, `,*?[\`) })
}

func countFeatures(hosts []*Host) map[feature]int {
	counts := map[feature]int{}
	for _, h := range hosts {
		for _, f := range featuresOf(h) {
			counts[f]++
		}
	}
	return counts
}

// bestFeature is one that all the hosts inside have, or else none of them, and that rules out the most others.
func bestFeature(inside map[feature]int, hosts int, others []*Host) (best feature, negated bool) {
	outside, most := countFeatures(others), 0
	byRank := func(a, b feature) int {
		return cmp.Or(a.rank-b.rank, cmp.Compare(a.kind, b.kind), cmp.Compare(a.value, b.value))
	}
	for _, f := range slices.SortedFunc(maps.Keys(inside), byRank) {
		if n := len(others) - outside[f]; inside[f] == hosts && n > most {
			best, most = f, n
		}
	}
	for _, f := range slices.SortedFunc(maps.Keys(outside), byRank) {
		if inside[f] == 0 && outside[f] > most {
			best, most, negated = f, outside[f], true
		}
	}
	return best, negated
}
