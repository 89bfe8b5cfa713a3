package balance

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/migration"
	"github.com/novacalc/novacalc/scheduler/internal/state"
	"github.com/novacalc/novacalc/scheduler/plan/internal/drain"
)

// lateTries is how many more hosts are tried, one by one, after the first that would be too much.
const lateTries = 8

// hostsPerSpareHost lets the search stop once it is within 0.2% of the hosts of its best.
const hostsPerSpareHost = 500

// Consolidate empties and closes as many of the hosts as it can in at most so
// many moves. The state at the end must be one that allowed accepts.
func Consolidate(p *drain.Planner, hosts []*state.Host, mostMoves int, allowed func() bool) {
	order := slices.DeleteFunc(slices.Clone(hosts), func(h *state.Host) bool { return slices.ContainsFunc(h.Guests, p.Immovable) })
	slices.SortStableFunc(order, func(a, b *state.Host) int { return len(a.Guests) - len(b.Guests) })
	c := consolidation{Planner: p, mostMoves: mostMoves, allowed: allowed, within: len(p.Hosts) / hostsPerSpareHost}
	packings := []packing{c.pack(order)}
	// Either resource may be the scarce one, so try the smallest hosts by each. Ties keep the order before.
	for _, class := range []string{inventory.MemoryMB, inventory.VCPU, inventory.MemoryMB} {
		i := state.StandardIndex(class)
		smallest := slices.SortedStableFunc(slices.Values(order), func(a, b *state.Host) int {
			return cmp.Compare(a.Standard[i].Capacity, b.Standard[i].Capacity)
		})
		if !slices.Equal(smallest, order) {
			order = smallest
			packings = append(packings, c.pack(order))
		}
	}
	if c.within > 0 { // the likeliest first, so that one try can dismiss each other
		slices.SortStableFunc(packings, func(a, b packing) int { return len(b.found) - len(a.found) })
	}
	for _, packed := range packings {
		c.search(packed)
	}
	p.Close(c.bestHosts...)
	p.Replay(c.bestSteps)
}

type consolidation struct {
	*drain.Planner
	mostMoves int
	allowed   func() bool
	// within is how many hosts fewer than the most will do. In a large cloud, each try moves thousands of guests.
	within int

	bestHosts []*state.Host
	bestSteps []migration.Step
}

// packing is the hosts, of some in an order, that can be emptied if no room is kept.
type packing struct {
	order, found []*state.Host
	steps        []migration.Step
}

// pack empties hosts in this order while there is room, and rolls that back.
func (c *consolidation) pack(order []*state.Host) packing {
	guests := make([]int, len(order))
	for i, h := range order {
		guests[i] = len(h.Guests)
	}
	batch, moves := c.NewBatch(), 0
	for i, h := range order {
		if c.ReportProgress(i, len(order)); moves+guests[i] <= c.mostMoves && (batch.Add(h) || batch.AddByReplanning(h)) {
			moves += guests[i]
		}
	}
	steps := batch.End()
	return packing{order, batch.Hosts, steps}
}

// search bisects for as many of the hosts as are allowed.
func (c *consolidation) search(p packing) {
	order, found, steps, within, good := p.order, p.found, p.steps, c.within, 0
	if best := len(c.bestHosts); within > 0 && best > 0 {
		if good = best + within; good > len(found) || !c.try(found[:good], nil) {
			return
		}
	}
	if within == 0 && c.try(found, nil) || c.try(found, steps) {
		return
	}
	for bad := len(found); bad-good > 1+within; {
		if middle := (good + bad) / 2; c.try(found[:middle], nil) {
			good = middle
		} else {
			bad = middle
		}
	}
	if within > 0 {
		return
	}
	kept := found[:good]
	rest := slices.DeleteFunc(slices.Clone(order), func(h *state.Host) bool { return slices.Contains(found[:min(good+1, len(found))], h) })
	for _, h := range rest[:min(len(rest), lateTries)] {
		if more := append(slices.Clone(kept), h); c.try(more, nil) {
			kept = more
		}
	}
}

// try reports whether the hosts may be emptied, by these steps or else by a fresh plan.
func (c *consolidation) try(hosts []*state.Host, steps []migration.Step) bool {
	mark := c.Mark()
	c.Close(hosts...)
	if steps == nil {
		c.Empty(hosts, drain.Brief)
	} else {
		c.Replay(steps)
	}
	ok := migration.CountGuests(hosts) == 0 && len(c.Since(mark)) <= c.mostMoves && c.allowed()
	if steps = c.Rollback(mark); ok && cmp.Or(len(c.bestHosts)-len(hosts), len(steps)-len(c.bestSteps)) < 0 {
		c.bestHosts, c.bestSteps = hosts, steps
	}
	return ok
}
