package rules

import (
	"slices"

	"github.com/novacalc/novacalc/inventory"
)

// Description is one line of the list of rules.
type Description struct {
	Name, Kind, About string
	On                bool
	Multiplier        *float64 // of a weigher
	Retired           string
}

// Describe lists every rule. Those that are on come in the order in which they run.
func (s *Set) Describe() []Description {
	var list []Description
	add := func(kind string, r rule, on bool) {
		list = append(list, Description{Name: r.name, Kind: kind, About: r.about, On: on, Retired: r.retired})
	}
	for _, r := range placementRules() {
		add("placement", r, r.on == nil || r.on(s))
	}
	add("placement", rule{name: "resources", about: "VCPU, MEMORY_MB, DISK_GB and every other class"}, true)
	add("placement", groupsRule(), true)
	for _, r := range s.filters {
		add("filter", r, true)
	}
	for _, r := range filters() {
		if !s.hasFilter(r.name) {
			add("filter", r, false)
		}
	}
	for _, w := range weighers() {
		list = append(list, Description{Name: w.name, Kind: "weigher", About: w.about, On: s.hasWeigher(w.name), Multiplier: new(s.multiplier(w))})
	}
	for _, own := range s.state.Cloud.Weighers {
		list = append(list, describeOwnWeigher(own, s.hasWeigher(own.Name)))
	}
	for _, r := range s.build {
		add("build", r, true)
	}
	for _, r := range moveRules() {
		add("move", r, true)
	}
	return slices.Clip(list)
}

func describeOwnWeigher(own inventory.Expression, on bool) Description {
	return Description{Name: own.Name, Kind: "weigher", About: own.Expr, On: on, Multiplier: &own.Multiplier}
}
