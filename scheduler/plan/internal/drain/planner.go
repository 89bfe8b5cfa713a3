// Package drain empties hosts. To the evacuation that failover shares it adds what only a
// planned one can do: choose between live and cold moves, and move other guests aside.
package drain

import (
	"cmp"
	"errors"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/migration"
	"github.com/novacalc/novacalc/scheduler/internal/rules"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Planner is a log of moves with the limits that the operator set.
type Planner struct {
	migration.Log
	// LiveOnly forbids a cold move of a running guest.
	LiveOnly bool
	// InZone forbids a move to another zone even as a last resort.
	InZone bool
	// Work is what the search for room has cost so far, in hosts looked at.
	Work int

	nondisruptive []cachedShape // by guest
	err           error
}

// cachedShape is a guest's compiled move. It is valid while the guest is on this host.
type cachedShape struct {
	from  *state.Host
	shape *state.Shape
}

// Err is the first error in the input. Check it before giving an answer.
func (p *Planner) Err() error { return cmp.Or(p.err, p.Engine.Err()) }

// ways says how the guest may leave the host that it is on.
func (p *Planner) ways(id state.GuestID) rules.Ways {
	ways := p.Rules.Ways(id, !p.Guests[id].Host.Up)
	if p.LiveOnly && ways.Running && slices.Contains(ways.Kinds, state.Cold) {
		if ways.Kinds = slices.DeleteFunc(ways.Kinds, func(kind state.MoveKind) bool { return kind == state.Cold }); len(ways.Kinds) == 0 {
			ways.Why += ", so only a cold move would do, which restarts it"
		}
	}
	return ways
}

// Immovable reports that the guest cannot leave its host, however much room there is elsewhere.
func (p *Planner) Immovable(id state.GuestID) bool {
	return len(p.ways(id).Kinds) == 0 || p.Rules.HeldByAffinity(id)
}

// shape compiles a move. It is nil after an error, which Err reports. Even a guest that is free
// to leave its zone keeps it, unless anyZone is set.
func (p *Planner) shape(id state.GuestID, kind state.MoveKind, anyZone bool) *state.Shape {
	zone := p.Guests[id].Host.Zone
	if anyZone && !p.InZone {
		zone = ""
	}
	shape, err := p.MoveShapeIn(zone, id, kind)
	p.err = cmp.Or(p.err, err)
	return shape
}

// preferred compiles the guest's best move. It is nil if there is none.
func (p *Planner) preferred(id state.GuestID) *state.Shape {
	if kinds := p.ways(id).Kinds; len(kinds) > 0 {
		return p.shape(id, kinds[0], false)
	}
	return nil
}

// Nondisruptive compiles the move that the guest does not notice: live, or cold
// if it is stopped. It is nil if there is none.
func (p *Planner) Nondisruptive(id state.GuestID) *state.Shape {
	h := p.Guests[id].Host
	if h == nil || !h.Up {
		return nil
	}
	if p.nondisruptive == nil {
		p.nondisruptive = make([]cachedShape, len(p.Guests))
	}
	cached := &p.nondisruptive[id]
	if cached.from != h {
		if *cached = (cachedShape{from: h}); !p.mustRestart(id) {
			cached.shape = p.preferred(id)
		}
	}
	return cached.shape
}

// mustRestart reports that the guest runs, and that its best move is a cold one.
func (p *Planner) mustRestart(id state.GuestID) bool {
	ways := p.ways(id)
	return ways.Running && len(ways.Kinds) > 0 && ways.Kinds[0] == state.Cold
}

// LastResorts counts the steps that restart a running guest, or take a guest out of its zone.
func (p *Planner) LastResorts(steps []migration.Step) (count int) {
	for _, step := range steps {
		if step.From.Zone != step.To.Zone || step.Kind == state.Cold && p.Rules.Ways(step.Guest, false).Running {
			count++
		}
	}
	return count
}

// Apply makes all the steps if the rules allow that now, and otherwise none.
func (p *Planner) Apply(steps ...migration.Step) bool {
	mark := p.Mark()
	for _, step := range steps {
		step.From = p.Guests[step.Guest].Host
		var shape *state.Shape
		if slices.Contains(p.ways(step.Guest).Kinds, step.Kind) {
			shape = p.shape(step.Guest, step.Kind, true)
		}
		if shape == nil || !p.Move(step.Guest, shape, step.To) {
			p.Rollback(mark)
			return false
		}
		p.Steps = append(p.Steps, step)
	}
	p.Keep()
	return true
}

// allows reports whether Apply would make the steps.
func (p *Planner) allows(steps []migration.Step) bool {
	defer p.Rollback(p.Mark())
	return p.Apply(steps...)
}

// Replay repeats the steps of a trial that started from this same state.
func (p *Planner) Replay(steps []migration.Step) {
	if !p.Apply(steps...) {
		p.err = cmp.Or(p.err, errors.New("a plan that was checked could not be repeated; this is a fault in novacalc"))
	}
}

// Shortened is a plan with the same outcome, in which a guest that moved several times goes
// straight to its last host. Where the rules forbid that, it is the same plan. No move is made.
func (p *Planner) Shortened(steps []migration.Step) []migration.Step {
	last, first := map[state.GuestID]int{}, map[state.GuestID]*state.Host{}
	for i, step := range steps {
		last[step.Guest], first[step.Guest] = i, cmp.Or(first[step.Guest], step.From)
	}
	direct := []migration.Step{}
	for i, step := range steps {
		if step.From = first[step.Guest]; last[step.Guest] == i && step.To != step.From {
			direct = append(direct, step)
		}
	}
	if len(direct) < len(steps) && p.allows(direct) {
		return direct
	}
	return steps
}

// GuestsOf lists the hosts' guests, the largest first.
func (p *Planner) GuestsOf(hosts ...*state.Host) []state.GuestID {
	guests := migration.GuestsOn(hosts)
	slices.SortFunc(guests, func(a, b state.GuestID) int { return cmp.Or(p.LargestFirst(a, b), cmp.Compare(a, b)) })
	return guests
}
