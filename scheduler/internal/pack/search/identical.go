package search

import (
	"cmp"
	"container/heap"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/pack/model"
)

// slot is a host's offer to identical guests: n of them cost linear*n + square*n*n.
type slot struct {
	host, room, taken int
	linear, square    float64
}

func (s *slot) cost(n int) float64 { return float64(n) * (s.linear + float64(s.square*float64(n))) }

// next is the cost of one more guest.
func (s *slot) next() float64 { return s.linear + float64(s.square*float64(2*s.taken+1)) }

// allot places as many guests of one kind as the rooms allow, at the least
// value. It returns the number for each host, and whether that is proved best.
func allot(p *model.Problem, load *model.Load, goal model.Goal, kind int, rooms []int, budget model.Budget) (counts []int, exact bool) {
	slots, room := make([]slot, 0, len(rooms)), 0
	for host, hostRoom := range rooms {
		if hostRoom == 0 {
			continue
		}
		offer := slot{host: host, room: hostRoom}
		if goal == model.LeastCost {
			offer.linear, offer.square = load.Curve(kind, host)
		}
		slots = append(slots, offer)
		if p.Together(kind) {
			room = max(room, hostRoom)
		} else {
			room += hostRoom
		}
	}
	n := min(load.Wanted(kind), room)
	if n == 0 || p.Kinds[kind].Atomic && n < p.Kinds[kind].Count {
		return nil, true
	}
	exact = true
	switch {
	case p.Together(kind):
		gather(load, goal, slots, n)
	case goal != model.LeastCost:
		crowd(load, slots, n)
	case slices.ContainsFunc(slots, func(s slot) bool { return s.square < 0 }):
		exact = stack(slots, n, budget)
	default:
		spread(slots, n)
		budget.Spend(100 * n)
	}
	counts = make([]int, len(rooms))
	for _, s := range slots {
		counts[s.host] = s.taken
	}
	return counts, exact
}

// gather puts all n on the best host that takes them.
func gather(load *model.Load, goal model.Goal, slots []slot, n int) {
	value := func(s *slot) float64 {
		if goal == model.FewestHosts && !load.Open(s.host) {
			return 1
		}
		return s.cost(n)
	}
	var best *slot
	for i := range slots {
		if s := &slots[i]; s.room >= n && (best == nil || value(s) < value(best)) {
			best = s
		}
	}
	best.taken = n
}

// crowd fills the hosts in use, then those with the most room.
func crowd(load *model.Load, slots []slot, n int) {
	for i := range slots {
		if s := &slots[i]; load.Open(s.host) {
			s.taken = min(s.room, n)
			n -= s.taken
		}
	}
	if n == 0 {
		return
	}
	slices.SortStableFunc(slots, func(a, b slot) int { return b.room - a.room })
	for i := range slots {
		if s := &slots[i]; !load.Open(s.host) {
			s.taken = min(s.room, n)
			n -= s.taken
		}
	}
}

// spread always takes the cheapest next place, which is exact when each guest
// on a host costs at least as much as the one before.
func spread(slots []slot, n int) {
	queue := make(cheapest, len(slots))
	for i := range slots {
		queue[i] = &slots[i]
	}
	heap.Init(&queue)
	for range n {
		top := queue[0]
		if top.taken++; top.taken == top.room {
			heap.Pop(&queue)
		} else {
			heap.Fix(&queue, 0)
		}
	}
}

type cheapest []*slot

func (q cheapest) Len() int      { return len(q) }
func (q cheapest) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *cheapest) Push(s any)   { *q = append(*q, s.(*slot)) }

func (q cheapest) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(q[i].next(), q[j].next()), q[i].host-q[j].host) < 0
}

func (q *cheapest) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
