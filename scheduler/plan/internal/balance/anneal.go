package balance

import (
	"math"
	"math/rand/v2"
	"slices"
	"unique"

	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/migration"
	"github.com/novacalc/novacalc/scheduler/internal/state"
	"github.com/novacalc/novacalc/scheduler/plan/internal/drain"
)

// The search's length, in proposals.
const (
	perMove       = 40_000
	mostProposals = 12_000_000
	// longestAnnealed is the number of moves past which so many proposals are too few to gain anything.
	longestAnnealed = 5000
	// longPlan is the number of moves from which it costs too much to copy each new best.
	longPlan = 1000
)

// The temperature falls, stage by stage, from this share of the score per host to about a sixtieth of that.
const (
	firstTemperature = 1.5
	cooling          = 0.99
	stages           = 400
)

// The penalty changes by penaltyStep so many times in a stage.
const (
	penaltyChanges = 10
	penaltyStep    = 1.05
)

// annealer searches for the best end state in which at most so many guests have
// moved. It pays no heed to how they got there, so a later change can undo or
// redirect an earlier move at no cost: that takes it past where single moves stop.
type annealer struct {
	*Utilization
	scratch *engine.Engine
	reserve *reserve
	random  *rand.PCG
	hosts   []*state.Host
	zones   []unique.Handle[string] // by host, to refuse a move out of its zone without asking the rules
	movable []state.GuestID
	guests  []assignment // by guest; without a shape for one that stays
	moved   []state.GuestID
	budget  int // of moved

	cpuSuits func(*state.Shape, *state.Host) bool

	temperature float64
	penalty     float64 // for each guest that has moved; it adapts so as to keep to the budget
	moveCost    float64 // the least penalty
}

// assignment is where a guest started and where it is now, as indexes of hosts.
type assignment struct {
	shape        *state.Shape
	origin, host int
	inMoved      int // its place in annealer.moved
}

// anneal starts from the end of the steps, and gives a step for each guest that should end up elsewhere.
func anneal(s *search, scratch *engine.Engine, start []migration.Step, seed uint64) []migration.Step {
	a := &annealer{
		Utilization: NewUtilization(scratch.State), scratch: scratch, reserve: s.reserve, random: rand.NewPCG(seed, 0), hosts: s.hosts,
		movable: s.guests, guests: make([]assignment, len(s.Guests)), budget: min(s.limit-len(s.Steps), len(s.guests)), moveCost: s.moveCost,
		cpuSuits: s.cpuSuits,
	}
	for _, h := range s.Hosts {
		a.zones = append(a.zones, unique.Make(h.Zone))
	}
	onScratch := &drain.Planner{Log: migration.Log{Engine: scratch}}
	for _, id := range s.guests {
		origin := s.Guests[id].Host.Index
		a.guests[id] = assignment{shape: onScratch.Nondisruptive(id), origin: origin, host: origin}
	}
	for _, step := range start {
		a.move(step.Guest, step.To.Index)
	}
	return a.run(s.Hosts)
}

// run gives the steps to the best state that it meets, with their targets taken from hosts.
func (a *annealer) run(hosts []*state.Host) (best []migration.Step) {
	lowest := math.Inf(1)
	keepIfBest := func() {
		if cost := a.score + float64(a.moveCost*float64(len(a.moved))); len(a.moved) <= a.budget && cost < lowest {
			lowest, best = cost, slices.Grow(best[:0], len(a.moved))
			for _, id := range a.moved {
				best = append(best, migration.Step{Guest: id, To: hosts[a.guests[id].host]})
			}
		}
	}
	keepIfBest()
	proposals := min(mostProposals, perMove*a.budget) / stages
	// What one move can gain shrinks with the number of hosts.
	unit := a.score / float64(len(a.hosts))
	a.temperature, a.penalty = firstTemperature*unit, max(unit, a.moveCost)
	for stage := range stages {
		a.scratch.ReportProgress(stage, stages)
		for i := range proposals {
			if a.propose() && a.budget < longPlan || i == 0 {
				keepIfBest()
			}
			if i%(proposals/penaltyChanges+1) == 0 {
				a.adaptPenalty()
			}
		}
		a.temperature *= cooling
	}
	return best
}

func (a *annealer) adaptPenalty() {
	if len(a.moved) > a.budget {
		a.penalty *= penaltyStep
	} else if len(a.moved) < a.budget {
		a.penalty = max(a.moveCost, a.penalty/penaltyStep)
	}
}

func pick[T any](random *rand.PCG, list []T) T {
	return list[(random.Uint64()>>32)*uint64(len(list))>>32]
}

// propose tries one change: a guest goes to another host, alone or in exchange for one from there.
func (a *annealer) propose() bool {
	// Most of what is left to gain lies in changing the moves already planned.
	bits := a.random.Uint64()
	anyGuest, anyHost, alone := bits&0b11 == 0, bits&0b100 == 0, bits&0b11000 == 0
	among := a.moved
	if anyGuest || len(among) == 0 {
		among = a.movable
	}
	one := pick(a.random, among)
	guest, size := &a.guests[one], a.size[one]
	from, to := guest.host, guest.origin
	if from == to || anyHost {
		to = pick(a.random, a.hosts).Index
	}
	if from == to || a.zones[from] != a.zones[to] {
		return false
	}
	if alone || len(a.scratch.Hosts[to].Guests) == 0 {
		return a.accepts(a.gain(size, from, to), guest.extraMoves(to)) && a.reserve.allows(a.Utilization, size, to) && a.move(one, to)
	}
	two := pick(a.random, a.scratch.Hosts[to].Guests)
	extra := guest.extraMoves(to) + a.guests[two].extraMoves(from)
	if a.guests[two].shape == nil || size == a.size[two] && extra >= 0 {
		return false
	}
	net := size.minus(a.size[two])
	return a.accepts(a.gain(net, from, to), extra) && a.reserve.allows(a.Utilization, net, to) &&
		a.reserve.allows(a.Utilization, a.size[two].minus(size), from) && (a.swap(one, two) || a.swap(two, one))
}

// extraMoves is the change in the number of guests that have moved, should this one go to the host.
func (g *assignment) extraMoves(to int) int {
	switch g.origin {
	case g.host:
		return 1
	case to:
		return -1
	}
	return 0
}

// accepts takes a loss with a chance of about exp(-loss/temperature). The power
// stands in for math.Exp, whose last digit differs between machines.
func (a *annealer) accepts(gain float64, extraMoves int) bool {
	loss := float64(a.penalty*float64(extraMoves)) - gain
	if loss <= 0 {
		return true
	}
	chance := 1 - loss/(16*a.temperature)
	if chance <= 0 {
		return false
	}
	for range 4 {
		chance *= chance
	}
	return float64(a.random.Uint64()>>11)/(1<<53) < chance
}

func (a *annealer) move(id state.GuestID, to int) bool {
	allowed := a.moveOnScratch(id, to)
	if allowed {
		a.assign(id, to)
	}
	return allowed
}

func (a *annealer) moveOnScratch(id state.GuestID, to int) bool {
	shape, h := a.guests[id].shape, a.scratch.Hosts[to]
	return a.cpuSuits(shape, h) && a.scratch.Move(id, shape, h)
}

// swap moves one guest and then the other, so it needs the room for the first.
func (a *annealer) swap(one, two state.GuestID) bool {
	from, to := a.guests[one].host, a.guests[two].host
	mark := a.scratch.Mark()
	if !a.moveOnScratch(one, to) || !a.moveOnScratch(two, from) {
		a.scratch.Rollback(mark)
		return false
	}
	a.scratch.Keep()
	a.assign(one, to)
	a.assign(two, from)
	return true
}

func (a *annealer) assign(id state.GuestID, to int) {
	guest := &a.guests[id]
	a.shift(a.size[id], guest.host, to)
	switch guest.extraMoves(to) {
	case 1:
		guest.inMoved, a.moved = len(a.moved), append(a.moved, id)
	case -1:
		last := a.moved[len(a.moved)-1]
		a.moved[guest.inMoved], a.guests[last].inMoved = last, guest.inMoved
		a.moved = a.moved[:len(a.moved)-1]
	}
	guest.host = to
}
