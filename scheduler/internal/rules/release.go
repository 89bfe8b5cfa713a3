package rules

import (
	"slices"

	"github.com/novacalc/novacalc/internal/nova"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// relies reports whether the cloud's release has a change that bears on the answer.
// If no release is stated it has, and the answer says so.
func (s *Set) relies(change nova.Change, what string) bool {
	release := s.state.Cloud.Release
	if !release.Stated() {
		s.Warn("the inventory states no release, so %s is assumed: only from %s on, %s", release, change, what)
	}
	return release.Has(change)
}

// WarnOfDefaultRatio takes a rule that limits an answer. It warns if an older release's default ratio would lift that limit.
func (s *Set) WarnOfDefaultRatio(limit string) {
	if s.state.Cloud.Release.Stated() || limit != inventory.VCPU && limit != inventory.MemoryMB {
		return
	}
	shareAs(s, "default ratio", limit, func() bool {
		return slices.ContainsFunc(s.state.Hosts, func(h *state.Host) bool {
			ratio := h.Settings.RAMRatio
			if limit == inventory.VCPU {
				ratio = h.Settings.CPURatio
			}
			return h.Usable() && !h.StorageOnly() && ratio.Origin == inventory.FromDefault
		}) && s.relies(nova.LowerRatios, "the default allocation ratios are 4 and 1, not 16 and 1.5")
	})
}

// warnOfNewTraits finds a flavor that fits nowhere for want of a trait that an older Nova would not ask for.
func (b *binding) warnOfNewTraits() {
	if b.state.Cloud.Release.Stated() {
		return
	}
	for _, trait := range b.Ask.Required {
		since := nova.TraitSince(trait)
		if since != 0 && b.Flavor.ExtraSpecs["trait:"+trait] == "" && !slices.ContainsFunc(b.state.Hosts, func(h *state.Host) bool { return h.Root().Has(trait) }) {
			b.relies(since, "flavor "+b.Flavor.Name+" needs the trait "+trait)
		}
	}
}

// warnIfRetired says nothing where the stated release still has the filter.
func (s *Set) warnIfRetired(filter rule) {
	if filter.retired == "" {
		return
	}
	removed, _ := nova.ParseRelease(filter.retired)
	switch release := s.state.Cloud.Release; {
	case !release.Stated():
		s.Warn("%s was removed from Nova in %s; it is applied with its old meaning", filter.name, filter.retired)
	case release >= removed:
		s.Warn("%s was removed from Nova in %s, so the scheduler of %s would not start; it is applied with its old meaning",
			filter.name, filter.retired, release)
	}
}

// ships reports whether the cloud's release has the weigher. It warns if nova.conf names one that it lacks.
func (s *Set) ships(w weigher, named bool) bool {
	release := s.state.Cloud.Release
	since := nova.OptionSince(w.multiplier)
	if release.Has(since) {
		return true
	}
	if named {
		s.Warn("%s came with Nova %s, so the scheduler of %s would not start; it is left out", w.name, since, release)
	}
	return false
}
