package outage

import (
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// targets tells the hosts that could take an evacuated guest, given free room, from those that never could.
type targets struct {
	checker *Checker
	shape   *state.Shape
	// own are the tests that read only the host. The group's rule is nil unless the guest is bound by it.
	own                    []state.Test
	antiAffinity, affinity *state.Test
	hints                  []state.Test // those about guests that stay where they are
	devices                []state.Test // those of own that count a class such as VGPU

	// These are found on first use.
	hosts        []*state.Host // those that can run the guest
	nodesProtect *bool
}

func (c *Checker) targetsOf(shape *state.Shape) *targets {
	if known := c.targets[shape]; known != nil {
		return known
	}
	t := &targets{checker: c, shape: shape}
	for _, test := range slices.Concat(shape.Filters, shape.Late) {
		switch test.Change {
		case state.ByAntiAffinity:
			t.antiAffinity = &test
		case state.ByAffinity:
			t.affinity = &test
		case state.ByNamedGuests:
			if c.hintHolds(test) {
				t.hints = append(t.hints, test)
			}
		case state.ByProjectRacks, state.ByMultiCreate, state.ByAccount: // these may yield once other guests have moved
		default:
			t.own = append(t.own, test)
			if shape.Total[test.Name] > 0 && state.StandardIndex(test.Name) < 0 {
				t.devices = append(t.devices, test)
			}
		}
	}
	c.targets[shape] = t
	return t
}

// hintHolds reports that no evacuation relaxes a hint: it is different_host, or the guests that it names never move.
func (c *Checker) hintHolds(test state.Test) bool {
	if test.Name == "DifferentHostFilter" {
		return true
	}
	for _, ref := range test.Named {
		for _, id := range c.engine.Named(ref) {
			if len(c.engine.Rules.Ways(id, true).Kinds) > 0 && !c.engine.Rules.HeldByAffinity(id) {
				return false
			}
		}
	}
	return true
}

// canRun reports whether the host would take the guest if it were empty, leaving its group and hints aside.
func (t *targets) canRun(h *state.Host) bool {
	return h.Usable() && t.shape.Hosts.Has(h.Index) && t.refusing(t.own, h) == nil
}

func (t *targets) refusing(tests []state.Test, h *state.Host) *state.Test {
	for i, test := range tests {
		if test.Room(h) <= 0 && test.Room(t.checker.emptied(h)) <= 0 {
			return &tests[i]
		}
	}
	return nil
}

// slots is how many more such guests their group and hints let onto the host.
func (t *targets) slots(h *state.Host) int {
	switch {
	case !state.Passes(t.hints, h):
		return 0
	case t.antiAffinity != nil:
		return t.antiAffinity.Room(h)
	case t.affinity != nil:
		return t.affinity.Room(h)
	}
	return state.Unlimited
}

func (t *targets) all() []*state.Host {
	if t.hosts == nil {
		t.hosts = t.checker.engine.ListHosts(t.canRun)
	}
	return t.hosts
}

// emptied is the host with nothing on it.
func (c *Checker) emptied(h *state.Host) *state.Host {
	if c.empty == nil {
		cloud := c.engine.Cloud.Emptied()
		cloud.Hosts = slices.Clone(cloud.Hosts)
		for i, facts := range cloud.Hosts {
			if len(facts.OtherUsage) > 0 {
				cloud.Hosts[i] = new(*facts)
				cloud.Hosts[i].OtherUsage = nil
			}
		}
		c.empty, _ = state.New(cloud) // only a guest can make it fail
	}
	return c.empty.Hosts[h.Index]
}

// bookings are the slots that one evacuation has promised to guests that may have none.
type bookings struct {
	taken map[booking]int
	none  map[*targets]bool
}

type booking struct {
	group *state.Members
	host  *state.Host
}

// book reports whether a host that is left could take the guest, given free room.
func (b *bookings) book(t *targets) bool {
	if b.taken == nil {
		b.taken, b.none = map[booking]int{}, map[*targets]bool{}
	}
	if b.none[t] {
		return false
	}
	for _, h := range t.all() {
		if place := (booking{t.shape.Members, h}); h.Available && t.slots(h) > b.taken[place] {
			b.taken[place]++
			return true
		}
	}
	b.none[t] = true
	return false
}
