package rules

import (
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Crowded reports that a guest shares its host with more of its anti-affinity group than the policy allows.
func Crowded(guest *state.Guest) bool {
	return hasPolicy(guest, inventory.AntiAffinity) && guest.Members.ByHost[guest.Host.Index] > guest.Group.MaxPerHost
}

// Scattered reports that a guest's affinity group is on several hosts.
func Scattered(guest *state.Guest) bool {
	return hasPolicy(guest, inventory.Affinity) && len(guest.Members.ByHost) > 1
}

func hasPolicy(guest *state.Guest, policy inventory.Policy) bool {
	return guest.Host != nil && guest.Group != nil && guest.Group.Policy == policy
}

// Held reports that a guest's affinity group keeps it on its host. Nova counts
// the guest's own host among the group's, so even a lone member stays.
func (s *Set) Held(id state.GuestID) bool {
	guest := &s.state.Guests[id]
	return hasPolicy(guest, inventory.Affinity) && !Scattered(guest) && s.hasFilter(affinityFilter)
}

// WhyHeld explains Held.
func (s *Set) WhyHeld(id state.GuestID) string {
	return affinityFilter + " holds group " + s.state.Guests[id].Group.Name + " on its host; only a forced " +
		"move (API 2.67 or older) takes it off"
}
