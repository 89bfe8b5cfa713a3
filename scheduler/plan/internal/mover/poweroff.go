package mover

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// lateTries is how many more hosts are tried, one by one, after the first that would be too much.
const lateTries = 8

// EmptyMost empties and closes as many of the hosts as it can in at most so
// many moves, and gives them. The state at the end must be one that allowed accepts.
func (m *Mover) EmptyMost(hosts []*state.Host, mostMoves int, allowed func() bool) []*state.Host {
	hosts = slices.DeleteFunc(slices.Clone(hosts), func(h *state.Host) bool { return len(m.Rooted(h)) > 0 })
	order := slices.SortedStableFunc(slices.Values(hosts), func(a, b *state.Host) int { return len(a.Guests) - len(b.Guests) })
	search := emptying{Mover: m, mostMoves: mostMoves, allowed: allowed}
	search.run(order)
	// Either resource may be the scarce one, so try the smallest hosts by each. Ties keep the order before.
	for _, class := range []string{inventory.MemoryMB, inventory.VCPU, inventory.MemoryMB} {
		i := state.StandardIndex(class)
		smallest := slices.SortedStableFunc(slices.Values(order), func(a, b *state.Host) int {
			return cmp.Compare(a.Standard[i].Capacity, b.Standard[i].Capacity)
		})
		if !slices.Equal(smallest, order) {
			order = smallest
			search.run(order)
		}
	}
	m.Close(search.hosts...)
	m.Redo(search.steps)
	return slices.SortedFunc(slices.Values(search.hosts), func(a, b *state.Host) int { return a.Index - b.Index })
}

// emptying is a search, and the best that it has found.
type emptying struct {
	*Mover
	mostMoves int
	allowed   func() bool

	hosts []*state.Host
	steps []Step
}

func (e *emptying) run(order []*state.Host) {
	guests := make([]int, len(order))
	for i, h := range order {
		guests[i] = len(h.Guests)
	}
	gathering, moves := e.Gather(), 0
	for i, h := range order {
		if e.Report(i, len(order)); moves+guests[i] <= e.mostMoves && (gathering.Add(h) || gathering.Squeeze(h)) {
			moves += guests[i]
		}
	}
	steps := gathering.End()
	found := gathering.Hosts
	if e.consider(found, nil) || e.consider(found, steps) {
		return
	}
	good := 0
	for bad := len(found); bad-good > 1; {
		if middle := (good + bad) / 2; e.consider(found[:middle], nil) {
			good = middle
		} else {
			bad = middle
		}
	}
	kept := found[:good]
	rest := slices.DeleteFunc(slices.Clone(order), func(h *state.Host) bool { return slices.Contains(found[:min(good+1, len(found))], h) })
	for _, h := range rest[:min(len(rest), lateTries)] {
		if more := append(slices.Clone(kept), h); e.consider(more, nil) {
			kept = more
		}
	}
}

// consider reports whether the hosts can be emptied, by these steps or else by a fresh plan.
func (e *emptying) consider(hosts []*state.Host, steps []Step) bool {
	mark := e.Mark()
	e.Close(hosts...)
	if steps == nil {
		e.Empty(hosts, Brief)
	} else {
		e.Redo(steps)
	}
	ok := e.count(hosts) == 0 && len(e.Since(mark)) <= e.mostMoves && e.allowed()
	if steps = e.Rollback(mark); ok && cmp.Or(len(e.hosts)-len(hosts), len(steps)-len(e.steps)) < 0 {
		e.hosts, e.steps = hosts, steps
	}
	return ok
}
