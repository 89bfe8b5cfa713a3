package outage

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/migration"
	"github.com/novacalc/novacalc/scheduler/internal/pack"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Restart says how the guests of lost hosts come back, from best to worst.
type Restart int

// The ways that an evacuation ends.
const (
	ByNova     Restart = iota // Nova finds a host for each, taken in the inventory's order
	Planned                   // all fit, but not where Nova would put them
	NotFound                  // a search found no plan, or none was made
	Impossible                // proved: not all can restart
)

// Evacuation is what becomes of the guests of some lost hosts.
type Evacuation struct {
	Restart  Restart
	Stranded []migration.Stranded
	Steps    []migration.Step // the plan, if Restart is Planned

	// unprotected are the guests that have nowhere to go, whatever the room. The fields above are about the others.
	unprotected []migration.Stranded
}

// withUnprotected counts those guests as stranded too. The Steps for the others stay.
func (e Evacuation) withUnprotected() Evacuation {
	if len(e.unprotected) > 0 {
		e.Restart, e.Stranded, e.unprotected = Impossible, slices.Concat(e.Stranded, e.unprotected), nil
	}
	return e
}

// LimitUnmovable is the limit of a guest that Nova does not evacuate to any host.
const LimitUnmovable = "evacuation"

// effort is how hard to try for guests that Nova's own choice strands.
type effort int

const (
	novaOnly   effort = iota // they stay stranded
	withSearch               // search for a plan, and say why there is none
	anyPlan                  // the same, without Nova's own order or the guests that are known to restart
)

// try evacuates the hosts and rolls that back. The last recount must have been of this state.
func (c *Checker) try(hosts []*state.Host, how effort) (Evacuation, error) {
	m, err := c.marginOf(hosts)
	if err != nil || m.byNova {
		return Evacuation{}, err
	}
	return c.tryWithin(m, hosts, how)
}

func (c *Checker) tryWithin(m margin, hosts []*state.Host, how effort) (Evacuation, error) {
	defer c.engine.Rollback(c.engine.Mark())
	return c.evacuate(hosts, how, m.least)
}

// evacuate loses the hosts and moves their guests. The caller holds a mark.
// The guests stay on their hosts until they move, since an affinity group counts a lost host as its own.
func (c *Checker) evacuate(hosts []*state.Host, how effort, least size) (result Evacuation, err error) {
	e := c.engine
	e.Close(hosts...)
	guests, last, err := c.guestsToMove(hosts, &result)
	if err != nil {
		return result, err
	}
	if how == anyPlan {
		guests, last = c.atLeast(least, guests), nil
	}
	first := len(e.Steps)
	restart, err := c.restart(guests, how, least)
	for _, guest := range last {
		if !e.Send(guest.ID, guest.Shape) {
			result.unprotected = append(result.unprotected, c.unmovable(guest.ID, c.unprotected[guest.ID].reason))
		}
	}
	if result.Restart = max(result.Restart, restart); result.Restart == Planned {
		result.Steps = slices.Clone(e.Steps[first:])
	}
	if left := c.notMoved(guests); how != novaOnly {
		result.Stranded = append(result.Stranded, e.Explain(left)...)
	} else {
		for _, guest := range left {
			result.Stranded = append(result.Stranded, migration.Stranded{Guest: guest.ID, Host: e.Guests[guest.ID].Host})
		}
	}
	slices.SortFunc(result.Stranded, func(a, b migration.Stranded) int { return int(a.Guest - b.Guest) })
	return result, cmp.Or(err, e.Err())
}

// guestsToMove gives the guests that need room, and those that may take the devices which the others leave.
// It adds to the result those that cannot go anywhere.
func (c *Checker) guestsToMove(lost []*state.Host, result *Evacuation) (guests, last []pack.Guest, err error) {
	var booked bookings
	for _, id := range migration.GuestsOn(lost) {
		shape, why, err := c.shapeOf(id)
		switch exempt := c.unprotected[id]; {
		case err != nil:
			return nil, nil, err
		case why == lossAccepted:
		case exempt.lacksDevices:
			last = append(last, pack.Guest{Shape: shape, ID: id})
		case exempt.reason != "" && (shape == nil || c.engine.Rules.HeldByAffinity(id) || !booked.book(c.targetsOf(shape))):
			result.unprotected = append(result.unprotected, c.unmovable(id, exempt.reason))
		case shape == nil:
			result.Restart, result.Stranded = Impossible, append(result.Stranded, c.unmovable(id, why))
		default:
			guests = append(guests, pack.Guest{Shape: shape, ID: id})
		}
	}
	return guests, last, nil
}

func (c *Checker) unmovable(id state.GuestID, reason string) migration.Stranded {
	return migration.Stranded{Guest: id, Host: c.engine.Guests[id].Host, Limit: LimitUnmovable, Reason: reason}
}

// restart tries Nova's own order, then the largest guests first, which mostly works, and then the solver.
// Guests smaller than least are known to find a host after the others, so the solver is spared them.
func (c *Checker) restart(guests []pack.Guest, how effort, least size) (Restart, error) {
	e := c.engine
	if how != anyPlan {
		mark := e.Mark()
		switch {
		case c.asNova(guests):
			e.Keep()
			return ByNova, nil
		case how == novaOnly:
			e.Keep()
			return NotFound, nil
		}
		e.Rollback(mark)
	}
	mark := e.Mark()
	bySize := slices.SortedStableFunc(slices.Values(guests), func(a, b pack.Guest) int { return e.LargestFirst(a.ID, b.ID) })
	stays := func(guest pack.Guest) bool { return !e.Send(guest.ID, guest.Shape) }
	if !slices.ContainsFunc(bySize, stays) {
		e.Keep()
		return Planned, nil
	}
	e.Rollback(mark)
	large := c.atLeast(least, guests)
	found, err := e.Solve(c.ctx, large, pack.Options{AllOrNothing: true})
	if err != nil {
		return NotFound, err
	}
	switch left := slices.DeleteFunc(bySize[len(large):], func(guest pack.Guest) bool { return !stays(guest) }); {
	case found.Impossible:
		return Impossible, c.ctx.Err()
	case found.Placed < len(large) || len(left) > 0:
		return NotFound, c.ctx.Err()
	}
	return Planned, c.ctx.Err()
}

func (c *Checker) atLeast(least size, guests []pack.Guest) []pack.Guest {
	return slices.DeleteFunc(slices.Clone(guests), func(guest pack.Guest) bool { return sizeOf(&c.engine.Guests[guest.ID]) < least })
}

func (c *Checker) asNova(guests []pack.Guest) (all bool) {
	all = true
	for _, guest := range guests {
		all = c.engine.Evacuate(guest.ID, guest.Shape) && all
	}
	return all
}

func (c *Checker) notMoved(guests []pack.Guest) []pack.Guest {
	return slices.DeleteFunc(slices.Clone(guests), func(guest pack.Guest) bool { return c.engine.Guests[guest.ID].Host.Available })
}
