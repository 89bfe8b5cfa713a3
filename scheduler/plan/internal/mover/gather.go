package mover

import (
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Gathering is a trial that finds many hosts that can be empty at once.
type Gathering struct {
	Hosts []*state.Host
	// Stranded is what stayed on the first host, if it could not be emptied even alone.
	Stranded []Stranded

	mover   *Mover
	start   Mark
	guests  int
	replans int
}

// Starting over costs as much as all the moves so far, so it is done seldom, and only for so many guests.
const (
	mostReplans       = 8
	mostGuestsReplans = 3000
)

// Gather starts a trial, which End or Abandon must end.
func (m *Mover) Gather() *Gathering { return &Gathering{mover: m, start: m.Mark()} }

// End takes the trial back, and gives the steps that empty the hosts once they are closed.
// Guests may have passed through hosts that came in later. In the rare case that they cannot
// do without that, it lets go of the last hosts.
func (g *Gathering) End() []Step {
	m := g.mover
	for found := m.Rollback(g.start); len(g.Hosts) > 0; found, g.Hosts = nil, g.Hosts[:len(g.Hosts)*7/8] {
		mark := m.Mark()
		m.Close(g.Hosts...)
		if found == nil || !m.TakeAll(withoutDetours(found)) && !m.TakeAll(found) {
			m.Empty(g.Hosts, Thorough)
		}
		left := m.GuestsOf(g.Hosts...)
		if len(g.Hosts) == 1 {
			g.Stranded = m.Explain(left)
		}
		if steps := m.Rollback(mark); len(left) == 0 {
			return steps
		}
	}
	return nil
}

// Abandon takes the trial back.
func (g *Gathering) Abandon() { g.mover.Rollback(g.start) }

// Add takes in the host if its guests can go where Nova would send them.
func (g *Gathering) Add(h *state.Host) bool {
	m := g.mover
	mark, guests := m.Mark(), m.GuestsOf(h)
	m.Close(h)
	for i := range guests {
		if m.SendAll(guests[i:i+1]) != nil {
			m.Rollback(mark)
			return false
		}
	}
	m.Keep()
	g.Hosts, g.guests = append(g.Hosts, h), g.guests+len(guests)
	return true
}

// Squeeze takes in a host that Add refused, if planning all the moves afresh finds a way.
func (g *Gathering) Squeeze(h *state.Host) bool {
	m, effort := g.mover, Thorough
	if len(g.Hosts) > 0 {
		if g.replans >= mostReplans || g.guests > mostGuestsReplans || !m.mayHold(h.Guests) {
			return false
		}
		g.replans, effort = g.replans+1, Brief
	}
	before := g.End()
	hosts := append(slices.Clone(g.Hosts), h)
	g.start = m.Mark()
	m.Close(hosts...)
	guests := m.count(hosts)
	left := m.Empty(hosts, effort)
	if len(left) == 0 {
		g.Hosts, g.guests = hosts, guests
		return true
	}
	if len(hosts) == 1 {
		g.Stranded = m.Explain(left)
	}
	g.Abandon()
	g.start = m.Mark()
	m.Close(g.Hosts...)
	m.Redo(before)
	return false
}

// Divisible are the classes of which every host has its own stock, so that totals mean something.
func Divisible() []string { return []string{inventory.MemoryMB, inventory.VCPU} }

// Holdings is how much of a class the guests hold.
func (m *Mover) Holdings(guests []state.GuestID, class string) (amount int64) {
	for _, id := range guests {
		amount += m.Guests[id].Total[class]
	}
	return amount
}

// mayHold reports whether the open hosts have, in total, the room for the guests. The host of the first does not count.
func (m *Mover) mayHold(guests []state.GuestID) bool {
	return !slices.ContainsFunc(Divisible(), func(class string) bool {
		wanted, index := m.Holdings(guests, class), state.StandardIndex(class)
		for _, other := range m.Hosts {
			if len(guests) > 0 && other != m.Guests[guests[0]].Host && other.Available && other.Usable() {
				wanted -= other.Standard[index].Free()
			}
		}
		return wanted > 0
	})
}

// Rooted gives the guests of the host that cannot leave it however much room there is elsewhere.
func (m *Mover) Rooted(h *state.Host) []state.GuestID {
	return slices.DeleteFunc(slices.Clone(h.Guests), func(id state.GuestID) bool {
		return len(m.Ways(id).Kinds) > 0 && !m.Rules.Held(id)
	})
}
