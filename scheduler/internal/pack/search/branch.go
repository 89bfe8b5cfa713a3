package search

import (
	"math"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/pack/model"
)

// mostBranched is the largest batch that exhaustive search is tried on.
const mostBranched = 2000

// tree tries every plan that could be better than the best. Like guests take
// hosts in rising order, and of like empty hosts only the first is tried.
type tree struct {
	*solver
	budget   model.Budget
	load     *model.Load
	order    []int
	level    []int     // by kind
	twin     []int     // by host: the like host before it, or -1
	smallest [][]int64 // by place in order: the least demand of each resource from there on
	chords   [][]float64
	hoped    []int   // by priority: guests placed or still to be tried
	needed   []int64 // by resource: the demand of those still to be tried
	left     []int   // by kind: still to be tried
	refused  bool    // Problem.Refused cut a branch, so the search proves nothing
	opaque   bool
	stacking bool

	usable, largest []int64 // scratch
}

func (s *solver) branch(budget model.Budget) {
	if s.Guests() > mostBranched || !budget.Spend(20*len(s.Kinds)*len(s.Hosts)) {
		return
	}
	t := s.newTree(budget)
	t.place(0, 0)
	if budget.Left() > 0 && !t.refused {
		s.Most, s.Bound = slices.Clone(s.Result.Score.Placed), s.Result.Score.Value
	}
}

func (s *solver) newTree(budget model.Budget) *tree {
	resources := s.Resources()
	t := &tree{
		solver: s, budget: budget, load: s.Load(nil), order: ordered(s.Problem, largestFirst),
		level: make([]int, len(s.Kinds)), left: make([]int, len(s.Kinds)), twin: slices.Repeat([]int{-1}, len(s.Hosts)),
		needed: make([]int64, resources), usable: make([]int64, resources), largest: make([]int64, resources),
		chords: s.chords(), opaque: s.HasOpaque(), stacking: s.stacks(), smallest: make([][]int64, len(s.Kinds)),
	}
	for i, kinds := range s.levels {
		t.hoped = append(t.hoped, countOf(s.Problem, kinds))
		for _, kind := range kinds {
			t.level[kind] = i
			t.pass(kind, -s.Kinds[kind].Count)
		}
	}
	for _, class := range s.Classes() {
		for i := 1; i < len(class) && !t.opaque; i++ {
			t.twin[class[i]] = class[i-1]
		}
	}
	least := slices.Repeat([]int64{math.MaxInt64}, resources)
	for i, kind := range slices.Backward(t.order) {
		for r, amount := range s.Kinds[kind].Demand {
			least[r] = min(least[r], amount)
		}
		t.smallest[i] = slices.Clone(least)
	}
	return t
}

// pass takes n guests of a kind off the list of those still to be tried.
func (t *tree) pass(kind, n int) {
	t.left[kind] -= n
	for r, amount := range t.Kinds[kind].Demand {
		t.needed[r] -= amount * int64(n)
	}
}

// place decides on the next guest of the kind at this place in the order.
func (t *tree) place(at, firstHost int) {
	if at == len(t.order) {
		if (model.Score{Placed: t.hoped, Value: t.load.Value()}).Better(t.Result.Score) {
			t.offer(t.load.Plan(), t.budget)
		}
		return
	}
	kind := t.order[at]
	left := t.left[kind]
	if left == 0 {
		t.place(at+1, 0)
		return
	}
	if !t.budget.Spend(100+30*len(t.Hosts)) || t.Optimal() || !t.promising(at) {
		return
	}
	t.pass(kind, 1)
	for host := firstHost; host < len(t.Hosts) && t.budget.Left() > 0; host++ {
		if twin := t.twin[host]; twin >= 0 && len(t.load.Held(twin)) == 0 || t.load.Room(kind, host) == 0 {
			continue
		}
		t.load.Add(kind, host, 1)
		if !t.opaque || t.load.Accepted(host, t.budget) {
			t.place(at, host)
		} else {
			t.refused = true
		}
		t.load.Add(kind, host, -1)
	}
	t.pass(kind, -1)
	if !t.Kinds[kind].Atomic || left == t.Kinds[kind].Count {
		t.pass(kind, left)
		t.hoped[t.level[kind]] -= left
		t.place(at+1, 0)
		t.hoped[t.level[kind]] += left
		t.pass(kind, -left)
	}
}

// promising reports whether the branch may hold a better plan.
func (t *tree) promising(at int) bool {
	order := slices.Compare(t.hoped, t.Result.Score.Placed)
	switch {
	case order < 0:
		return false
	case order > 0 && !t.PlacesMost():
		return t.roomFor(at, len(t.Hosts)) || t.betterWithOneFewer() || t.worthwhile(at, false)
	}
	return t.worthwhile(at, order == 0)
}

func (t *tree) betterWithOneFewer() bool {
	last := len(t.hoped) - 1
	t.hoped[last]--
	better := slices.Compare(t.hoped, t.Result.Score.Placed) > 0
	t.hoped[last]++
	return better
}

// worthwhile reports whether the branch may reach a lower value. With all, it
// must do so with every guest that is still to be tried.
func (t *tree) worthwhile(at int, all bool) bool {
	switch t.Goal {
	case model.FewestHosts:
		spare := int(t.Result.Score.Value-t.load.Value()) - 1
		return spare >= 0 && (!all || t.roomFor(at, spare))
	case model.LeastCost:
		value := t.load.Value()
		for _, kind := range t.order[at:] {
			rate := t.leastRate(kind)
			if !all {
				rate = min(rate, 0)
			}
			value += float64(rate * float64(t.left[kind]))
		}
		t.budget.Spend(30 * (len(t.order) - at) * len(t.Hosts))
		return model.Below(value, t.Result.Score.Value)
	}
	return false
}

// leastRate is at most what any further guest of a kind adds to the cost.
func (t *tree) leastRate(kind int) float64 {
	least := math.Inf(1)
	for host := range t.Hosts {
		if t.load.Room(kind, host) == 0 {
			continue
		}
		rate := 0.0
		if t.stacking {
			// No guest gains more from stacking than the last on a full host.
			rate = t.straightPrice(t.chords, kind, host)
			for i, term := range t.Terms {
				rate += float64(term.Amount[kind] * (t.chords[i][host] - 2*term.Start[host]*min(0, term.Weight[host])))
			}
		} else {
			linear, square := t.load.Curve(kind, host)
			rate = linear + square
		}
		least = min(least, rate)
	}
	return least
}

// roomFor reports whether the open hosts and so many more have the total room for the guests still to be tried.
func (t *tree) roomFor(at, more int) bool {
	clear(t.usable)
	clear(t.largest)
	everyHost := more >= len(t.Hosts)
	for host := range t.Hosts {
		free := t.load.Free(host)
		if model.Fitting(t.smallest[at], free, 1) == 0 {
			continue
		}
		for r, amount := range free {
			if everyHost || t.load.Open(host) {
				t.usable[r] += amount
			} else {
				t.largest[r] = max(t.largest[r], amount)
			}
		}
	}
	for r, needed := range t.needed {
		if needed > t.usable[r]+t.largest[r]*int64(more) {
			return false
		}
	}
	return true
}
