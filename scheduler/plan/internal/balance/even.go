// Package balance finds few moves that make the hosts' use of RAM and CPU even, or that empty the most hosts.
package balance

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/migration"
	"github.com/novacalc/novacalc/scheduler/internal/rules"
	"github.com/novacalc/novacalc/scheduler/internal/state"
	"github.com/novacalc/novacalc/scheduler/plan/internal/drain"
)

// A move is worth making if it lowers the score by leastGain divided by the number of hosts.
const leastGain = 0.0005

// Options steer Even.
type Options struct {
	MostMoves int
	// UseAll spends up to MostMoves. Otherwise the plan is no longer than the greedy one.
	UseAll bool
	Seed   uint64
	// Scratch gives a copy of the planner's present state, to try moves on.
	Scratch func() (*engine.Engine, error)
	// KeepsReserve, if set, checks the planner's state. It must hold at the start, and then does at the end.
	KeepsReserve func() bool
	// Stays, if set, names guests that move only to repair a server group or relieve an overfull host.
	Stays func(state.GuestID) bool
}

// search is a planner whose Utilization follows its moves.
type search struct {
	*drain.Planner
	*Utilization
	hosts    []*state.Host   // those that are up and enabled
	guests   []state.GuestID // those that may move
	limit    int             // of Steps
	moveCost float64         // in units of the score
	reserve  *reserve
	likeOnly bool // no guest goes to a host whose CPU is in doubt
}

// Even first repairs server groups and relieves overfull hosts. Then it lowers the score greedily,
// and improves on that plan by simulated annealing.
func Even(p *drain.Planner, options Options) error {
	s := &search{Planner: p, Utilization: NewUtilization(p.State), limit: options.MostMoves, reserve: newReserve(p.State, options.KeepsReserve)}
	s.hosts = p.ListHosts((*state.Host).Usable)
	s.moveCost = leastGain / float64(max(1, len(s.hosts)))
	s.withinReserve(s.repair, s.repair)
	s.findMovable(options.Stays)
	if len(s.hosts) < 2 || len(s.guests) == 0 || len(s.Steps) >= s.limit {
		return nil
	}

	best, bestScore := s.greedyPlan()
	const swap = 2 // moves
	if !options.UseAll {
		s.limit = min(s.limit, len(s.Steps)+max(len(best), swap))
	}
	if s.limit-len(s.Steps) >= swap && len(best) <= longestAnnealed {
		scratch, err := options.Scratch()
		if err != nil {
			return err
		}
		targets := anneal(s, scratch, best, options.Seed)
		if annealed, score := s.trial(func() { s.moveInOrder(targets) }); score < bestScore {
			best = annealed
		}
	}
	s.Replay(best)
	s.Utilization, s.limit = NewUtilization(s.State), options.MostMoves
	s.withinReserve(s.repair, s.repair) // the moves may have made the room that was missing
	return nil
}

// enoughByLikeHosts is the share of the gain for which a plan keeps to hosts whose CPUs are known to suit, or alike.
const enoughByLikeHosts = 0.8

// greedyPlan also settles likeOnly for the rest of the search.
func (s *search) greedyPlan() ([]migration.Step, float64) {
	steps, score := s.trial(s.greedy)
	inDoubt := func(step migration.Step) bool { return rules.CPUInDoubt(s.Nondisruptive(step.Guest), step.To) }
	if s.likeOnly = len(steps) > 0; !slices.ContainsFunc(steps, inDoubt) {
		return steps, score
	}
	like, likeScore := s.trial(s.greedy)
	if s.likeOnly = s.score-likeScore >= enoughByLikeHosts*(s.score-score); s.likeOnly {
		return like, likeScore
	}
	return steps, score
}

func (s *search) cpuSuits(shape *state.Shape, to *state.Host) bool {
	return !s.likeOnly || !rules.CPUInDoubt(shape, to)
}

func (s *search) findMovable(stays func(state.GuestID) bool) {
	repaired := map[state.GuestID]bool{}
	for _, step := range s.Steps {
		repaired[step.Guest] = true
	}
	for _, h := range s.hosts {
		for _, id := range h.Guests {
			if !repaired[id] && !s.Rules.HeldByAffinity(id) && !s.breaksAffinity(id) && s.Nondisruptive(id) != nil && (stays == nil || !stays(id)) {
				s.guests = append(s.guests, id)
			}
		}
	}
}

// trial gives the steps that run takes and the score that they reach, their cost included. It changes nothing.
func (s *search) trial(run func()) ([]migration.Step, float64) {
	mark := s.Mark()
	s.withinReserve(run, s.greedy)
	score, steps := s.score, s.Shortened(s.Rollback(mark))
	s.Utilization = NewUtilization(s.State)
	return steps, score + float64(s.moveCost*float64(len(steps)))
}

// move makes a move that the guest does not notice, if the rules and the limit allow it.
func (s *search) move(id state.GuestID, to *state.Host, note string) bool {
	shape, from := s.Nondisruptive(id), s.Guests[id].Host
	if len(s.Steps) >= s.limit || shape == nil || !s.Apply(migration.Step{Guest: id, To: to, Kind: shape.Move.Kind, Note: note}) {
		return false
	}
	s.shift(s.size[id], from.Index, to.Index)
	return true
}

// moveInOrder brings guests to their targets, in an order that the rules allow and
// with the larger gains early. It leaves out those that wait for each other in a circle.
func (s *search) moveInOrder(pending []migration.Step) {
	gain := func(step migration.Step) float64 {
		return s.gain(s.size[step.Guest], s.Guests[step.Guest].Host.Index, step.To.Index)
	}
	for before := len(pending) + 1; len(pending) < before; {
		slices.SortStableFunc(pending, func(a, b migration.Step) int { return cmp.Compare(gain(b), gain(a)) })
		before = len(pending)
		untilSort := 1 + before/16
		pending = slices.DeleteFunc(pending, func(step migration.Step) bool {
			made := untilSort > 0 && s.move(step.Guest, step.To, "")
			if made {
				untilSort--
			}
			return made
		})
	}
}

const (
	// shortlisted is how many of the emptiest hosts, and of the others, each ranking gives in a large cloud.
	shortlisted = 3
	// nearBest is the share of the best gain that a move needs to be made in the same round.
	nearBest   = 0.75
	mostRounds = 300
)

// greedy makes single moves, those that gain the most first, until none is worth its cost.
func (s *search) greedy() {
	type candidate struct {
		guest state.GuestID
		gain  float64
	}
	var candidates []candidate
	for round := 0; round < mostRounds && len(s.Steps) < s.limit; round++ {
		shortlist := s.blocksOf(s.shortlist(round))
		candidates = candidates[:0]
		least := s.moveCost
		for _, id := range s.guests {
			if to, gain := s.bestHost(id, shortlist, least); to != nil {
				candidates, least = append(candidates, candidate{id, gain}), max(least, gain*nearBest)
			}
		}
		if len(candidates) == 0 {
			return
		}
		slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.gain, a.gain) })
		all := s.blocksOf(s.hosts)
		for _, c := range candidates {
			if c.gain < least || len(s.Steps) >= s.limit {
				break
			}
			// The shortlisted hosts soon fill up, so the move itself may go to any.
			from := s.Guests[c.guest].Host
			if to, _ := s.bestHost(c.guest, all, least); to != nil && s.move(c.guest, to, "") {
				s.updateFloors(all, from, to)
			}
		}
	}
}

// shortlist gives the hosts that are emptiest, and some others that change
// from round to round, since the rules may keep a guest off the former.
func (s *search) shortlist(round int) []*state.Host {
	if len(s.hosts)*len(s.guests) < 1<<18 {
		return s.hosts
	}
	var hosts []*state.Host
	for _, weights := range []load{{1, 0}, {0, 1}, {1, 1}} {
		load := func(h *state.Host) float64 {
			return float64(weights[ofRAM]*s.use[h.Index][ofRAM]) + float64(weights[ofCPU]*s.use[h.Index][ofCPU])
		}
		ranked := slices.SortedStableFunc(slices.Values(s.hosts), func(a, b *state.Host) int { return cmp.Compare(load(a), load(b)) })
		hosts = append(hosts, ranked[:min(len(ranked), shortlisted)]...)
		for i := range shortlisted {
			hosts = append(hosts, ranked[(i*len(ranked)/(2*shortlisted)+round)%len(ranked)])
		}
	}
	return hosts
}
