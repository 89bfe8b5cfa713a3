package balance

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/migration"
	"github.com/novacalc/novacalc/scheduler/internal/rules"
	"github.com/novacalc/novacalc/scheduler/internal/state"
	"github.com/novacalc/novacalc/scheduler/plan/internal/drain"
)

func (s *search) breaksAffinity(id state.GuestID) bool { return rules.BreaksAffinity(&s.Guests[id]) }

// repair makes the moves that are needed whatever they do to the score, to like hosts first.
func (s *search) repair() {
	s.repairAffinity()
	for _, benefitOf := range []benefit{s.repairsAntiAffinity, s.relievesHost} {
		for _, h := range s.hosts {
			for _, s.likeOnly = range []bool{true, false} {
				for moved := true; moved; {
					moved = s.moveOneOff(h, benefitOf)
				}
			}
		}
	}
}

// A benefit says what share of a violation or an excess, up to 1, goes away if the guest leaves its host, and gives the move's note.
type benefit func(state.GuestID) (share float64, note string)

func (s *search) repairsAntiAffinity(id state.GuestID) (float64, string) {
	if guest := &s.Guests[id]; rules.BreaksAntiAffinity(guest) {
		return 1, "mends group " + guest.Group.Name
	}
	return 0, ""
}

func (s *search) relievesHost(id state.GuestID) (share float64, note string) {
	guest := &s.Guests[id]
	over := guest.Host.Overfull()
	for _, account := range over {
		share += min(1, float64(guest.Total[account.Class])/float64(account.Used-account.Capacity)) / float64(len(over))
	}
	return share, "relieves " + guest.Host.Name
}

// moveOneOff moves off the host the guest with the most benefit, and of those the best for the score.
func (s *search) moveOneOff(h *state.Host, benefitOf benefit) bool {
	type candidate struct {
		guest       state.GuestID
		share, gain float64
		note        string
		to          *state.Host
	}
	var candidates []candidate
	for _, id := range h.Guests {
		if share, note := benefitOf(id); share > 0 && len(s.Steps) < s.limit && s.Nondisruptive(id) != nil && !s.Rules.HeldByAffinity(id) {
			candidates = append(candidates, candidate{guest: id, share: share, note: note})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.share, a.share) })
	var best candidate
	seen := map[*state.Shape]bool{} // guests of one shape have the same best host
	for _, c := range candidates {
		if shape := s.Nondisruptive(c.guest); c.share >= best.share && !seen[shape] {
			seen[shape] = true
			if c.to, c.gain = s.bestHost(c.guest, []block{{hosts: s.hosts}}, math.Inf(-1)); c.to != nil && (best.to == nil || c.gain > best.gain) {
				best = c
			}
		}
	}
	if best.to != nil {
		return s.move(best.guest, best.to, best.note)
	}
	return len(candidates) > 0 && !s.likeOnly && s.moveMakingRoom(candidates[len(candidates)-1].guest, candidates[len(candidates)-1].note)
}

// moveMakingRoom moves a guest for which others must make room.
func (s *search) moveMakingRoom(id state.GuestID, note string) bool {
	mark, from := s.Mark(), s.Guests[id].Host
	s.Close(from)
	if !s.MakeRoom(id, s.Nondisruptive(id), drain.Brief) || len(s.Steps) > s.limit {
		s.Rollback(mark)
		return false
	}
	s.Open(from)
	s.Steps[len(s.Steps)-1].Note = note
	return s.keep(mark)
}

// keep ends a trial whose steps Utilization has not seen, unless they spend the reserve.
func (s *search) keep(mark migration.Mark) bool {
	if !s.reserve.holds() {
		s.Rollback(mark)
		return false
	}
	for _, step := range s.Since(mark) {
		s.shift(s.size[step.Guest], step.From.Index, step.To.Index)
	}
	s.Keep()
	return true
}

func (s *search) repairAffinity() {
	var groups []*state.Members
	guests := map[*state.Members][]state.GuestID{}
	for i := range s.Guests {
		if id, group := state.GuestID(i), s.Guests[i].Members; s.breaksAffinity(id) {
			if guests[group] == nil {
				groups = append(groups, group)
			}
			guests[group] = append(guests[group], id)
		}
	}
	for _, group := range groups {
		mostFirst := slices.SortedFunc(maps.Keys(group.ByHost), func(a, b int) int { return cmp.Or(group.ByHost[b]-group.ByHost[a], a-b) })
		for _, index := range mostFirst {
			if s.colocate(guests[group], s.Hosts[index]) {
				break
			}
		}
	}
}

// colocate brings all of an affinity group to one of its hosts, or changes nothing.
func (s *search) colocate(guests []state.GuestID, home *state.Host) bool {
	mark := s.Mark()
	for _, id := range guests {
		if s.Guests[id].Host == home {
			continue
		}
		shape := s.Nondisruptive(id)
		if shape == nil || !s.bring(id, shape, home) || len(s.Steps) > s.limit {
			s.Rollback(mark)
			return false
		}
		s.Steps[len(s.Steps)-1].Note = "mends group " + s.Guests[id].Group.Name
	}
	return s.keep(mark)
}

func (s *search) bring(id state.GuestID, shape *state.Shape, home *state.Host) bool {
	if s.Apply(migration.Step{Guest: id, To: home, Kind: shape.Move.Kind}) {
		return true
	}
	onlyHome := *shape
	onlyHome.Hosts = s.HostsWhere(func(h *state.Host) bool { return h == home && shape.Hosts.Has(h.Index) })
	return s.MakeRoom(id, &onlyHome, drain.Brief)
}
