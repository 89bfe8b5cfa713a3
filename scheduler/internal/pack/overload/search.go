// Package overload squeezes guests onto hosts by local search. Hosts may be
// overfull while it works; guests are traded until none is, and a host that
// stays overfull weighs more and more, until others make way.
package overload

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/pack/model"
)

// Search is a plan that may overfill hosts. Guests that must be together move
// only with their whole host, so fuse them first where that is possible.
type Search struct {
	problem *model.Problem
	random  *rand.Rand
	budget  model.Budget

	sizes    []vector // by kind
	rooms    []vector // by host
	others   []int    // the resources that have no lane
	fussy    []bool   // by kind
	anyFussy bool
	opaque   bool

	bins                   []bin // by host
	open, closed, overfull []*bin
	placed                 []int // by kind
	waiting                []int // kinds with unplaced guests that may replace placed ones
	pool                   int64
	stalls                 int
	temper

	members []int32 // by group; zero between uses
	scratch []int
}

// temper is how the search behaves when it is stuck.
type temper struct {
	stepsPerPairs  int     // pairs get out of tight corners, but take longer to look through
	growth, fading float64 // of weights
}

// temperFor suits the search to the number of guests on a host. Where they are
// few and large, pairs seldom help, and long chains of single trades do.
func temperFor(guests, hosts int) temper {
	if float64(guests) < 2.75*float64(hosts) {
		return temper{stepsPerPairs: 5, growth: 2, fading: 0.03}
	}
	return temper{stepsPerPairs: 1, growth: 1.35, fading: 0.12}
}

// New prepares a search. Call Start next.
func New(problem *model.Problem, random *rand.Rand, budget model.Budget) *Search {
	s := &Search{
		problem: problem, random: random, budget: budget, opaque: problem.HasOpaque(),
		bins: make([]bin, len(problem.Hosts)), members: make([]int32, len(problem.Groups)),
	}
	s.scale()
	for kind := range problem.Kinds {
		s.fussy = append(s.fussy, s.isFussy(kind))
	}
	s.anyFussy = slices.Contains(s.fussy, true)
	budget.Spend(10 * len(problem.Kinds) * len(problem.Hosts))
	return s
}

// Start begins again from a plan. Where the goal is the fewest hosts, those that
// hold no guest are closed.
func (s *Search) Start(plan model.Plan) {
	s.open, s.closed, s.overfull, s.waiting = nil, nil, nil, nil
	s.placed, s.pool = make([]int, len(s.problem.Kinds)), s.problem.Pool
	for host := range s.bins {
		s.bins[host] = bin{host: host, weight: [...]float64{1, 1, 1, 1}}
	}
	for kind, hosts := range plan {
		for _, host := range hosts {
			s.bins[host].kinds = append(s.bins[host].kinds, kind)
		}
		s.count(kind, len(hosts))
	}
	for host := range s.bins {
		b := &s.bins[host]
		s.change(b, nil, nil)
		b.open = len(b.kinds) > 0 || s.problem.Hosts[host].InUse || s.problem.Goal != model.FewestHosts
		if b.open {
			s.open = append(s.open, b)
		} else {
			s.closed = append(s.closed, b)
		}
	}
	s.temper = temperFor(s.problem.Guests(), len(s.open))
}

// Plan is the present plan. It is legal if Settle has just succeeded.
func (s *Search) Plan() model.Plan {
	plan := make(model.Plan, len(s.problem.Kinds))
	for host := range s.bins {
		for _, kind := range s.bins[host].kinds {
			plan[kind] = append(plan[kind], host)
		}
	}
	s.budget.Spend(10*len(s.bins) + 40*plan.Placed())
	return plan
}

// Hosts counts the open hosts.
func (s *Search) Hosts() int { return len(s.open) }

// Placed counts the guests of a kind that are on hosts.
func (s *Search) Placed(kind int) int { return s.placed[kind] }

// Add puts one more guest where it adds the least penalty. It fails if the pool
// is full or no host admits the guest.
func (s *Search) Add(kind int) bool {
	if need := s.problem.Kinds[kind].Pool; need > 0 && need > s.pool || !s.insert(kind) {
		return false
	}
	s.count(kind, 1)
	return true
}

func (s *Search) insert(kind int) bool {
	var best *bin
	guest, least := []int{kind}, math.Inf(1)
	for _, b := range s.homes(kind) {
		s.budget.Spend(12)
		over := b.over.plus(s.sizes[kind])
		if !s.admits(b.host, guest) || b.penaltyAt(over, 0)-b.penalty >= least {
			continue
		}
		if added := b.penaltyAt(over, s.breachesAfter(b, nil, guest)) - b.penalty; added < least {
			best, least = b, added
		}
		if least <= 0 {
			break
		}
	}
	if best == nil {
		i := slices.IndexFunc(s.closed, func(b *bin) bool { return s.admits(b.host, guest) })
		if i < 0 || s.problem.Together(kind) {
			return false
		}
		best = s.closed[i]
		s.reopen(best)
	}
	s.change(best, nil, guest)
	return true
}

// homes lists the open bins, or only that of the guests a kind must join.
func (s *Search) homes(kind int) []*bin {
	if s.problem.Together(kind) {
		isMember := func(other int) bool { return s.problem.Kinds[other].Group == s.problem.Kinds[kind].Group }
		if i := slices.IndexFunc(s.open, func(b *bin) bool { return slices.ContainsFunc(b.kinds, isMember) }); i >= 0 {
			return s.open[i : i+1]
		}
	}
	return s.open
}

// Close shuts a host with little on it, and forces its guests onto the others.
// With anyHost it picks one at random. It fails if no host can be spared.
func (s *Search) Close(anyHost bool) bool {
	candidates := slices.DeleteFunc(slices.Clone(s.open), func(b *bin) bool { return s.problem.Hosts[b.host].InUse })
	s.random.Shuffle(len(candidates), func(i, j int) { candidates[i], candidates[j] = candidates[j], candidates[i] })
	s.budget.Spend(150 * len(s.open))
	if !anyHost {
		slices.SortStableFunc(candidates, func(a, b *bin) int { return cmp.Compare(s.importance(a), s.importance(b)) })
	}
	i := slices.IndexFunc(candidates, s.canSpare)
	if i < 0 {
		return false
	}
	for _, kind := range s.shut(candidates[i]) {
		s.insert(kind)
	}
	return true
}

// importance is low for a small host that holds little.
func (s *Search) importance(b *bin) int64 {
	total := int64(0)
	for lane, room := range s.rooms[b.host] {
		total += 3*room + b.over[lane]
	}
	return total
}

func (s *Search) canSpare(a *bin) bool {
	for i := range a.kinds {
		if !slices.ContainsFunc(s.open, func(b *bin) bool { return b != a && s.admits(b.host, a.kinds[i:i+1]) }) {
			return false
		}
	}
	return true
}

func (s *Search) shut(b *bin) (guests []int) {
	guests = slices.Clone(b.kinds)
	s.budget.Spend(len(s.bins))
	s.change(b, guests, nil)
	b.open, s.open, s.closed = false, without(s.open, b), append(s.closed, b)
	return guests
}

func (s *Search) reopen(b *bin) {
	b.open, s.closed, s.open = true, without(s.closed, b), append(s.open, b)
}

// Settle trades guests until no host is overfull, and reports whether it got
// there within the budget. It may be called again to go on.
func (s *Search) Settle(budget model.Budget) bool {
	for len(s.overfull) > 0 {
		if !budget.Spend(50) {
			return false
		}
		a := s.overfull[s.random.IntN(len(s.overfull))]
		if s.rehouse(a) {
			continue
		}
		if trade := s.bestExchange(a, s.random.IntN(s.stepsPerPairs) == 0); trade.with != nil {
			s.change(a, trade.give.guests(), trade.take.guests())
			s.change(trade.with, trade.take.guests(), trade.give.guests())
		} else if !s.substitute(a) {
			s.press(a)
		}
	}
	return true
}

// press raises the weights of what a stuck bin breaks, and lets all others fade.
func (s *Search) press(a *bin) {
	const heaviest, stallsPerFade = 1e6, 8
	for lane := range a.weight {
		if lane < lanes && a.over[lane] > 0 || lane == lanes && a.breaches > 0 {
			if a.weight[lane] *= s.growth; a.weight[lane] > heaviest {
				a.weight[lane] = 1
			}
		}
	}
	a.penalty = a.penaltyAt(a.over, a.breaches)
	if s.stalls++; s.stalls%stallsPerFade != 0 {
		return
	}
	keep := max(0.5, 1-stallsPerFade*s.fading/float64(len(s.open)))
	for _, b := range s.open {
		for lane, weight := range b.weight {
			b.weight[lane] = 1 + float64((weight-1)*keep)
		}
	}
	for _, b := range s.overfull {
		b.penalty = b.penaltyAt(b.over, b.breaches)
	}
	s.budget.Spend(4 * len(s.open))
}
