package rules

import (
	"fmt"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

func (b *binding) inGroupWith(policy inventory.Policy) bool {
	return b.Group != nil && b.Group.Policy == policy
}

// bindGroupSupport is the UnsupportedPolicyException of scheduler.utils.setup_instance_group.
func bindGroupSupport(b *binding) (state.Check, error) {
	if b.Group == nil {
		return nil, nil
	}
	needed := map[inventory.Policy]string{
		inventory.Affinity: affinityFilter, inventory.AntiAffinity: antiAffinityFilter,
		inventory.SoftAffinity: softAffinityWeigher, inventory.SoftAntiAffinity: softAntiAffinityWeigher,
	}[b.Group.Policy]
	if b.hasFilter(needed) || b.hasWeigher(needed) || b.ignores(needed) {
		return nil, nil
	}
	return b.fact(needed, noHost, because("enable "+needed+" in nova.conf", "Nova refuses %s groups without %s", b.Group.Policy, needed))
}

func bindAntiAffinity(b *binding) (state.Check, error) {
	if !b.inGroupWith(inventory.AntiAffinity) {
		return nil, nil
	}
	group, members := b.Group, b.Members
	return b.counting(group,
		func(h *state.Host) int { return max(0, group.MaxPerHost-members.ByHost[h.Index]) },
		func(*state.Host) state.Reason {
			return state.Reason{
				Detail: fmt.Sprintf("group %s allows %d to a host", group.Name, group.MaxPerHost),
				Fix:    "move a guest of " + group.Name + " away, or use a group that allows more to a host",
			}
		})
}

func bindAffinity(b *binding) (state.Check, error) {
	if !b.inGroupWith(inventory.Affinity) {
		return nil, nil
	}
	members := b.Members
	return b.counting(b.Group,
		func(h *state.Host) int { return allOrNone(members.Homeless() || members.ByHost[h.Index] > 0) },
		because("make room where the group is, or use soft-affinity", "group %s is on another host", b.Group.Name))
}

func weighSoftAffinity(b *binding, w weigher) *state.Weigher {
	return b.weighMembers(w, inventory.SoftAffinity, 1)
}

func weighSoftAntiAffinity(b *binding, w weigher) *state.Weigher {
	return b.weighMembers(w, inventory.SoftAntiAffinity, -1)
}

func (b *binding) weighMembers(w weigher, policy inventory.Policy, sign int) *state.Weigher {
	if !b.inGroupWith(policy) {
		return nil
	}
	members := b.Members
	return b.newWeigher(w, b.Group, func() *state.Weigher {
		return &state.Weigher{Reads: state.OneHost, Raw: func(h *state.Host) float64 { return float64(sign * members.ByHost[h.Index]) }}
	})
}
