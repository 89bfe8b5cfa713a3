package rvtools

import (
	"cmp"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/importer/internal/table"
	"github.com/novacalc/novacalc/inventory"
)

// rule is a DRS rule. It has no sheet, so it is rebuilt from its guests.
type rule struct {
	name    string
	policy  inventory.Policy // empty if Nova has no such policy, or the export does not say
	members int
	joined  int    // members that get it as their server group
	group   string // once it is a server group
}

type ruleKey struct {
	cluster *cluster
	name    string
}

func itemsOf(cell string) (items []string) {
	const most, longest = 100, 200
	for item := range strings.FieldsFuncSeq(cell, func(r rune) bool { return strings.ContainsRune(",;\n", r) }) {
		if item = strings.TrimSpace(item); !table.IsBlank(item) && len(items) < most {
			items = append(items, strings.ToValidUTF8(item[:min(len(item), longest)], ""))
		}
	}
	return items
}

// policyOf is empty for a rule that ties guests to hosts.
func policyOf(kind string) inventory.Policy {
	switch key := table.Key(kind); {
	case strings.Contains(key, "host"):
	case strings.Contains(key, "antiaffinity") || strings.Contains(key, "separate"):
		return inventory.AntiAffinity
	case strings.Contains(key, "affinity") || strings.Contains(key, "together"):
		return inventory.Affinity
	}
	return ""
}

// rulesOf gives each guest's rules. Where a guest's kinds cannot be paired with its names, other guests may tell.
func rulesOf(guests []*guest) map[*guest][]*rule {
	all, byGuest := map[ruleKey]*rule{}, map[*guest][]*rule{}
	for _, g := range guests {
		kinds, names := itemsOf(g.ruleKinds), itemsOf(g.ruleNames)
		if len(names) == 0 && len(kinds) > 0 {
			g.note(inventory.LostRule, "the export does not name its rule of the kind %s", diag.Quote(kinds[0]))
		}
		for i, name := range names {
			key := ruleKey{g.cluster, fold(name)}
			if all[key] == nil {
				all[key] = &rule{name: name}
			}
			r := all[key]
			if len(kinds) == len(names) {
				r.policy = policyOf(kinds[i])
			} else if len(slices.Compact(slices.Clone(kinds))) == 1 {
				r.policy = policyOf(kinds[0])
			}
			if !slices.Contains(byGuest[g], r) {
				r.members, byGuest[g] = r.members+1, append(byGuest[g], r)
			}
		}
	}
	for g, rules := range byGuest {
		choose(g, rules)
	}
	return byGuest
}

// choose puts first the one rule that Nova allows a guest: its largest anti-affinity rule, which asks for the most hosts.
func choose(g *guest, rules []*rule) {
	rank := func(r *rule) int {
		if r.members == 1 && r.policy != "" { // its other guests are off
			return 1
		}
		return map[inventory.Policy]int{inventory.AntiAffinity: 3, inventory.Affinity: 2}[r.policy]
	}
	slices.SortFunc(rules, func(x, y *rule) int { return cmp.Or(rank(y)-rank(x), y.members-x.members, cmp.Compare(x.name, y.name)) })
	for i, r := range rules {
		switch {
		case r.policy == "":
			g.note(inventory.LostRule, "%s is not known to keep guests apart or together", diag.Quote(r.name))
		case i > 0:
			g.note(inventory.LostRule, "%s rule %s, beside %s", r.policy, diag.Quote(r.name), diag.Quote(rules[0].name))
		default:
			r.joined++
		}
	}
}

// groupOf leaves out an affinity group of one, which would only tie its guest to a host.
func (b *builder) groupOf(g *guest) string {
	if len(b.rules[g]) == 0 {
		return ""
	}
	r := b.rules[g][0]
	if r.group == "" && (r.policy == inventory.AntiAffinity || r.joined > 1) {
		r.group = b.groupNames.unique(r.name)
		b.doc.Groups = append(b.doc.Groups, &document.Group{Name: r.group, Policy: string(r.policy)})
	}
	return r.group
}
