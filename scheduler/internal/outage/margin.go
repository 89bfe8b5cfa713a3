package outage

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/migration"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Most guests of a loss need not be moved to know that they restart. A guest that moves changes one host. So if more
// hosts admit a guest now than guests move before it, one of them still admits it then, wherever the others went.

// need is what some evacuations ask of a host.
type need struct {
	shape *state.Shape // nil if a move to one host can change the verdict on another
	// mayRise says that other guests' moves may open a host, so that a part of a loss proves nothing about the whole.
	mayRise bool

	// The count goes only as far as it was asked to, and holds for one state.
	state, counted, admitting int
}

// needOf gives the shapes that ask the same of a host one need, so that the hosts are counted once for them all.
func (c *Checker) needOf(shape *state.Shape) *need {
	own, mayRise := &state.Shape{Hosts: shape.Hosts}, false
	key, _ := binary.Append(nil, binary.LittleEndian, []uint64(shape.Hosts)) // it fails only for other types
	for _, test := range slices.Concat(shape.Filters, shape.Late) {
		if test.Reads() == state.AllHosts || shape.WeighingMayFail() {
			return &need{mayRise: true}
		}
		own.Filters, key = append(own.Filters, test), binary.LittleEndian.AppendUint32(key, c.checks.of(test.Check))
		mayRise = mayRise || test.Change == state.Unpredictable || test.Change == state.ByNamedGuests || test.Change == state.ByHardware
	}
	if c.needs[string(key)] == nil {
		c.needs[string(key)] = &need{shape: own, mayRise: mayRise}
	}
	return c.needs[string(key)]
}

// recount comes before marginOf whenever the state has changed.
func (c *Checker) recount() { c.state++ }

// hostsFor counts the hosts that admit such a guest now, up to enough.
func (c *Checker) hostsFor(n *need, enough int) int {
	if n.state != c.state {
		n.state, n.counted, n.admitting = c.state, 0, 0
	}
	for ; n.admitting < enough && n.counted < len(c.engine.Hosts) && n.shape != nil; n.counted++ {
		if n.shape.Hosts.Has(n.counted) && n.shape.Admits(c.engine.Hosts[n.counted]) {
			n.admitting++
		}
	}
	return min(n.admitting, enough)
}

// size orders guests as migration.LargestFirst does. Every guest's is above 0.
type size int64

func sizeOf(guest *state.Guest) size { return size(guest.Flavor.RAMMB<<20+guest.Flavor.VCPUs) + 1 }

// margin is what counting hosts proves about a loss. The zero value proves nothing.
type margin struct {
	// byNova says that Nova finds every guest a host, and planned that it does once the largest go first.
	byNova, planned bool
	// Guests smaller than least restart once the others have.
	least size
	// danger ranks losses: by the largest guests that may lack hosts, or else by the largest that there are.
	danger [3]int64
}

// rival is a guest, and how many others may move before it without taking its last host.
type rival struct {
	size  size
	after int
}

// marginOf counts, before the hosts are closed.
func (c *Checker) marginOf(lost []*state.Host) (m margin, err error) {
	guests, rivals := migration.CountGuests(lost), c.rivals[:0]
	var largest, scarce size // scarce is the smallest guest that the others could leave without a host
	var ofLargest int64
	m.byNova, m.planned = true, true
	mayRise := false
	for _, h := range lost {
		for _, id := range h.Guests {
			ev, err := c.evacuationOf(id)
			if err != nil {
				return m, err
			}
			if ev.why == lossAccepted {
				continue
			}
			closed := len(lost) + ev.groupHosts()
			r := rival{ev.size, c.hostsFor(ev.need, guests+closed) - closed - 1}
			// Nova's own evacuation may fail a NUMA or PCI claim although another host would do.
			m.byNova = m.byNova && r.after >= len(rivals) && len(ev.shape.Late) == 0
			if ev.shape == nil && c.unprotected[id].reason != "" {
				continue
			}
			if r.after < guests-1 && (scarce == 0 || r.size < scarce) {
				scarce = r.size
			}
			if r.size > largest {
				largest, ofLargest = r.size, 0
			}
			if r.size == largest {
				ofLargest++
			}
			rivals, mayRise = append(rivals, r), mayRise || ev.need.mayRise
		}
	}
	c.rivals, m.danger = rivals, [3]int64{0, int64(largest), ofLargest}
	if scarce > 0 {
		m.noteShortage(slices.DeleteFunc(rivals, func(r rival) bool { return r.size < scarce }))
	}
	if mayRise {
		m.least = 0
	}
	return m, nil
}

// noteShortage lines the guests up, the largest first. Of equals, any may come last.
func (m *margin) noteShortage(rivals []rival) {
	slices.SortFunc(rivals, func(a, b rival) int { return cmp.Or(cmp.Compare(b.size, a.size), b.after-a.after) })
	for before, r := range rivals {
		if before <= r.after {
			continue
		}
		if m.planned || int64(r.size) == m.danger[1] {
			m.danger = [3]int64{1, int64(r.size), int64(before - r.after)}
		}
		m.planned, m.least = false, r.size
	}
}
