package outage

import (
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// compiled is how some guests are evacuated. No rule can tell them apart.
type compiled struct {
	compiledKey
	number uint32
	size   size
	*ungrouped
	group *state.Members // if ungrouped leaves it out
}

// ungrouped is an evacuation without a server group that only keeps guests from its members' hosts.
// A large cloud has thousands of such groups, and few of their guests are ever moved.
type ungrouped struct {
	shape *state.Shape // nil if Nova does not evacuate the guests
	need  *need
	// hostsLeft is how many hosts could run them after any loss, up to manyHosts; 0 until it is known.
	hostsLeft int
	listed    int // the state in which keysByGuests last met it
}

// groupHosts is the most hosts that such a guest's group keeps it from.
func (ev *compiled) groupHosts() int {
	if ev.group == nil {
		return 0
	}
	return len(ev.group.ByHost)
}

type compiledKey struct {
	spec inventory.Spec
	move state.Move
	why  string // there is no evacuation
}

// lossAccepted is why such a guest is not evacuated. No check counts it.
const lossAccepted = "its loss is accepted"

// bucket is a part of compiledKey that is quick to hash.
type bucket struct {
	allocation *state.Allocation
	group      *inventory.ServerGroup
	hints      *inventory.Hints
	project    string
}

// guestEntry is valid while the guest is of this request and on this host.
type guestEntry struct {
	request *state.Request
	from    *state.Host
	*compiled
}

// evacuationOf is asked for every guest in every check.
func (c *Checker) evacuationOf(id state.GuestID) (_ *compiled, err error) {
	if missing := len(c.engine.Guests) - len(c.byGuest); missing > 0 {
		c.byGuest = append(c.byGuest, make([]guestEntry, missing)...)
	}
	guest, known := &c.engine.Guests[id], &c.byGuest[id]
	if known.request == guest.Request && known.from == guest.Host {
		return known.compiled, nil
	}
	entry, isNew := guestEntry{request: guest.Request, from: guest.Host}, c.engine.Instance(id) == nil
	if last := c.lastNew; isNew && last.request == entry.request && last.from == entry.from {
		entry = last // new guests differ in nothing else
	} else if entry.compiled, err = c.compile(id); err != nil {
		return nil, err
	}
	if *known = entry; isNew {
		c.lastNew = entry
	}
	return entry.compiled, nil
}

func (c *Checker) compile(id state.GuestID) (*compiled, error) {
	guest, ways := &c.engine.Guests[id], c.engine.Rules.Ways(id, true)
	key := compiledKey{spec: *guest.Spec, move: state.MoveOf(guest, guest.Host, state.Evacuate)}
	if guest.LossAccepted {
		key.why = lossAccepted
	} else if len(ways.Kinds) == 0 {
		key.why = ways.Why
	}
	if !c.readsProject {
		key.spec.Project = ""
	}
	return c.compileKey(guest, &key)
}

func (c *Checker) compileKey(guest *state.Guest, key *compiledKey) (*compiled, error) {
	at := bucket{guest.Allocation, key.spec.Group, key.spec.Hints, key.spec.Project}
	for _, known := range c.compiled[at] {
		if known.compiledKey == *key {
			return known, nil
		}
	}
	ev := &compiled{compiledKey: *key, size: sizeOf(guest), ungrouped: &ungrouped{need: &need{}}}
	switch group := key.spec.Group; {
	case key.why != "":
	case group != nil && c.engine.Rules.KeepsOnlyFromMembers(group):
		key.spec.Group = nil
		plain, err := c.compileKey(guest, key)
		if err != nil {
			return nil, err
		}
		ev.ungrouped, ev.group = plain.ungrouped, guest.Members
	default:
		request, err := c.engine.Request(key.spec)
		if err == nil {
			ev.shape, err = c.engine.Rules.Bind(request, key.move)
		}
		if err != nil {
			return nil, err
		}
		ev.need = c.needOf(ev.shape)
	}
	ev.number, c.compiledCount = c.compiledCount, c.compiledCount+1
	c.compiled[at] = append(c.compiled[at], ev)
	return ev, nil
}

// shapeOf compiles a guest's evacuation, or says why there is none.
func (c *Checker) shapeOf(id state.GuestID) (shape *state.Shape, why string, err error) {
	ev, err := c.evacuationOf(id)
	switch {
	case err != nil:
		return nil, "", err
	case ev.group != nil:
		shape, err = c.engine.MoveShape(id, state.Evacuate)
		return shape, "", err
	}
	return ev.shape, ev.why, nil
}
