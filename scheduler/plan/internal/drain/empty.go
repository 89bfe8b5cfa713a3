package drain

import (
	"cmp"
	"context"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/migration"
	"github.com/novacalc/novacalc/scheduler/internal/pack"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Effort is how hard Empty searches, in relative terms.
type Effort int

// The efforts.
const (
	none     Effort = 0 // makes no room
	Brief    Effort = 1 // for one of many trials
	Thorough Effort = 20
)

// mostFailures is how often the search for room may fail before it is given up: by then the hosts cannot be emptied anyway.
const mostFailures = 16

// Empty moves as many guests as it can off the hosts, which must be closed, and gives those that are left.
// It tries Nova's own choices and then the batch solver, both with other guests moved aside where needed, and in a
// small cloud every series of moves. Only a Thorough search restarts a guest that could move live, or lets one leave its zone.
func (p *Planner) Empty(hosts []*state.Host, effort Effort) (left []state.GuestID) {
	guests := slices.DeleteFunc(p.GuestsOf(hosts...), p.Immovable)
	thorough := effort == Thorough
	if !p.roomInTotal(guests) {
		effort = none // some must stay, whatever is tried
	}
	methods := []func(){
		func() { p.sendMakingRoom(guests, effort, thorough) },
		func() { p.sendMakingRoom(p.solve(guests, effort), effort, thorough) },
	}
	if effort == Thorough {
		methods = append(methods, func() { p.searchExhaustively(guests) })
	}
	ideal := cost{left: migration.CountGuests(hosts) - len(guests), moves: len(guests)}
	for _, id := range guests {
		if p.mustRestart(id) {
			ideal.lastResorts++
		}
	}
	var best []migration.Step
	var least cost
	for i, method := range methods {
		mark := p.Mark()
		method()
		left := migration.CountGuests(hosts)
		steps := p.Shortened(p.Rollback(mark))
		if c := (cost{left, p.LastResorts(steps), len(steps)}); i == 0 || c.less(least) {
			best, least = steps, c
		}
		if !ideal.less(least) {
			break
		}
	}
	p.Replay(best)
	return p.GuestsOf(hosts...)
}

// cost ranks the plans that empty some hosts, by these counts in turn.
type cost struct{ left, lastResorts, moves int }

func (c cost) less(than cost) bool {
	return cmp.Or(c.left-than.left, c.lastResorts-than.lastResorts, c.moves-than.moves) < 0
}

// SendPreferred moves a guest in its best way to the host that Nova would pick.
func (p *Planner) SendPreferred(id state.GuestID) bool {
	shape := p.preferred(id)
	return shape != nil && p.Send(id, shape)
}

// sendMakingRoom goes over the guests until no more can move, since one that a hint ties to another may have to wait for it.
func (p *Planner) sendMakingRoom(guests []state.GuestID, effort Effort, lastResorts bool) {
	failures := 0
	for before := len(guests) + 1; len(guests) > 0 && len(guests) < before; {
		before = len(guests)
		refused := map[*state.Shape]bool{nil: true}
		guests = slices.DeleteFunc(slices.Clone(guests), func(id state.GuestID) bool {
			for _, shape := range p.shapes(id, lastResorts) {
				if refused[shape] {
					continue
				}
				if p.Send(id, shape) || effort != none && failures < mostFailures && p.MakeRoom(id, shape, effort) {
					return true
				}
				refused[shape], failures = true, failures+1
			}
			return false
		})
	}
}

// shapes are the guest's preferred move and, with lastResorts, the others in order of preference.
func (p *Planner) shapes(id state.GuestID, lastResorts bool) (shapes []*state.Shape) {
	if !lastResorts {
		return append(shapes, p.preferred(id))
	}
	kinds := p.ways(id).Kinds
	for _, kind := range kinds {
		shapes = append(shapes, p.shape(id, kind, false))
	}
	if p.Rules.HasZones() {
		for _, kind := range kinds {
			shapes = append(shapes, p.shape(id, kind, true))
		}
	}
	return shapes
}

// solve places the guests as one batch, and gives those that it could not.
func (p *Planner) solve(guests []state.GuestID, effort Effort) []state.GuestID {
	batch := make([]pack.Guest, len(guests))
	for i, id := range guests {
		batch[i] = pack.Guest{ID: id, Shape: p.preferred(id)}
	}
	if p.err == nil {
		_, p.err = p.Solve(context.Background(), batch, pack.Options{Steps: pack.FewSteps * int64(max(effort, Brief)) / int64(Thorough)})
	}
	return slices.DeleteFunc(slices.Clone(guests), func(id state.GuestID) bool { return p.Guests[id].Host.Available })
}

// WhyStranded says why each guest cannot leave its host in the state as it is now.
func (p *Planner) WhyStranded(guests []state.GuestID) []migration.Stranded {
	stranded := make([]migration.Stranded, len(guests))
	var refused []pack.Guest
	var places []int // of the refused, in stranded
	for i, id := range guests {
		ways := p.ways(id)
		stranded[i] = migration.Stranded{Guest: id, Host: p.Guests[id].Host, Reason: ways.Why}
		if len(ways.Kinds) == 0 {
			continue
		}
		if p.Rules.HeldByAffinity(id) {
			stranded[i].Reason = p.Rules.WhyHeld(id)
		} else if shape := p.shape(id, ways.Kinds[len(ways.Kinds)-1], true); shape != nil {
			refused, places = append(refused, pack.Guest{ID: id, Shape: shape}), append(places, i)
		}
	}
	for i, explained := range p.Explain(refused) {
		stranded[places[i]] = explained
	}
	return stranded
}

// HostClasses are the resource classes of which every host has its own inventory, so that totals mean something.
var HostClasses = []string{inventory.MemoryMB, inventory.VCPU}

// Allocated is how much of a class the guests hold.
func (p *Planner) Allocated(guests []state.GuestID, class string) (amount int64) {
	for _, id := range guests {
		amount += p.Guests[id].Total[class]
	}
	return amount
}

// roomInTotal reports whether the open hosts together have the room for the guests. The host of the first does not count.
func (p *Planner) roomInTotal(guests []state.GuestID) bool {
	return len(guests) == 0 || !slices.ContainsFunc(HostClasses, func(class string) bool {
		wanted, index := p.Allocated(guests, class), state.StandardIndex(class)
		for _, h := range p.Hosts {
			if h != p.Guests[guests[0]].Host && h.Available && h.Usable() {
				wanted -= h.Standard[index].Free()
			}
		}
		return wanted > 0
	})
}
