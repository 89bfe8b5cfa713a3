package pack

import (
	"maps"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/pack/model"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

func (b *batch) addKinds() {
	for _, kind := range b.kinds {
		b.problem.Kinds = append(b.problem.Kinds, model.Kind{
			Count: len(kind.guests), Priority: kind.shape.Priority, Atomic: kind.atomic != 0, Group: model.NoGroup,
		})
	}
	b.problem.Hosts = make([]model.Host, len(b.Hosts))
	for i, h := range b.Hosts {
		b.problem.Hosts[i].InUse = len(h.Guests) > 0
	}
}

// classes lists the Placement classes that the batch draws on.
func (b *batch) classes() []string {
	classes := map[string]bool{}
	for _, kind := range b.kinds {
		for class := range kind.shape.Total {
			classes[class] = true
		}
	}
	return slices.Sorted(maps.Keys(classes))
}

// addResources makes a resource of each Placement class, and of each limit on the number of guests.
func (b *batch) addResources() {
	for _, class := range b.classes() {
		b.addResource(func(k *kind) int64 { return k.shape.Total[class] }, func(h *state.Host) (free int64) {
			if class == inventory.PCPU {
				free = h.FreeSharedPins()
			}
			for _, account := range h.Accounts {
				if account.Class == class {
					free = min(free+account.Free(), state.UnlimitedDisk-1)
				}
			}
			return free
		})
	}
	for _, t := range b.kinds[0].tests {
		if t.Change == state.ByGuestCount {
			b.addResource(func(*kind) int64 { return 1 }, func(h *state.Host) int64 { return int64(t.Room(h)) })
		}
	}
}

// addResource leaves out a resource of which every host has enough for the whole batch.
func (b *batch) addResource(demand func(*kind) int64, free func(*state.Host) int64) {
	total := b.totalDemand(demand)
	if !slices.ContainsFunc(b.Hosts, func(h *state.Host) bool { return free(h) < total }) {
		return
	}
	for k, kind := range b.kinds {
		b.problem.Kinds[k].Demand = append(b.problem.Kinds[k].Demand, demand(kind))
	}
	for i, h := range b.Hosts {
		b.problem.Hosts[i].Free = append(b.problem.Hosts[i].Free, min(free(h), total))
	}
}

func (b *batch) totalDemand(demand func(*kind) int64) (total int64) {
	for _, kind := range b.kinds {
		total += demand(kind) * int64(len(kind.guests))
	}
	return total
}

// addGroups skips an affinity group that has guests already: its filter's Room then allows only their hosts.
func (b *batch) addGroups() {
	known := map[*state.Members]int{}
	for k, kind := range b.kinds {
		members, antiAffinity := kind.shape.Members, kind.find(state.ByAntiAffinity)
		if antiAffinity == nil && (kind.find(state.ByAffinity) == nil || !members.Homeless()) {
			continue
		}
		if _, seen := known[members]; !seen {
			group := model.Group{Affinity: antiAffinity == nil}
			for i := 0; antiAffinity != nil && i < len(b.Hosts); i++ {
				group.Room = append(group.Room, int32(min(antiAffinity.Room(b.Hosts[i]), len(b.guests))))
			}
			known[members] = len(b.problem.Groups)
			b.problem.Groups = append(b.problem.Groups, group)
		}
		b.problem.Kinds[k].Group = known[members]
	}
}
