package pack

import (
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/pack/model"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// mostExhausted is the largest batch for which plans are tried on the scheduler itself.
const mostExhausted = 24

// exhaustion claims the guests in their given order on every host in turn. It
// finds plans that the model misses, but proves nothing: the order matters to NUMA.
type exhaustion struct {
	*batch
	budget model.Budget
	kindOf []int // by guest
	level  []int // by kind
	load   *model.Load
	hoped  []int // by priority: the guests that are placed or still to be tried
	hosts  []*state.Host

	best  model.Score
	found []*state.Host
}

// exhaust gives a run that is better than best, or best.
func (b *batch) exhaust(best *run, budget model.Budget) *run {
	if len(b.guests) > mostExhausted {
		return best
	}
	x := &exhaustion{
		batch: b, budget: budget, best: b.judge(best), load: b.problem.Load(nil),
		kindOf: make([]int, len(b.guests)), level: make([]int, len(b.kinds)), hosts: make([]*state.Host, len(b.guests)),
	}
	for i, kinds := range b.problem.Levels() {
		x.hoped = append(x.hoped, 0)
		for _, k := range kinds {
			x.level[k] = i
			for _, guest := range b.kinds[k].guests {
				x.kindOf[guest] = k
				x.hoped[i]++
			}
		}
	}
	if x.place(0); x.found == nil {
		return best
	}
	return b.better(best, b.attempt(func(r *run) {
		for guest, h := range x.found {
			if h != nil {
				r.put(guest, h)
			}
		}
	}))
}

func (x *exhaustion) place(guest int) {
	better := model.Score{Placed: x.hoped, Value: x.load.Value()}.Better(x.best)
	switch {
	case guest == len(x.guests):
		if better {
			x.best, x.found = model.Score{Placed: slices.Clone(x.hoped), Value: x.load.Value()}, slices.Clone(x.hosts)
		}
		return
	case slices.Compare(x.hoped, x.best.Placed) < 0, !better && x.problem.Goal != model.LeastCost: // a cost may yet fall
		return
	}
	k, first, mayPlace, mayLeave := x.kindOf[guest], 0, true, true
	if guest > 0 && x.kindOf[guest-1] == k { // like guests take hosts in rising order
		previous := x.hosts[guest-1]
		if mayPlace = previous != nil; mayPlace {
			first, mayLeave = previous.Index, !x.problem.Kinds[k].Atomic
		}
	}
	for _, h := range x.Hosts[first:] {
		if mayPlace && x.underLimit(k, h) && x.budget.Spend(stepsPerClaim) {
			x.try(guest, h)
		}
	}
	if mayLeave && x.budget.Spend(10*len(x.Hosts)) {
		x.hoped[x.level[k]]--
		x.place(guest + 1)
		x.hoped[x.level[k]]++
	}
}

// underLimit spares hopeless claims, and knows the limit on a multi-create that a single claim does not.
func (x *exhaustion) underLimit(kind int, h *state.Host) bool {
	room := int(x.relaxed.Kinds[kind].Limit[h.Index])
	for _, share := range x.load.Held(h.Index) {
		if share.Kind == kind {
			room -= share.Count
		}
	}
	return room > 0
}

func (x *exhaustion) try(guest int, h *state.Host) {
	defer x.Rollback(x.Mark())
	if x.claim(guest, h) {
		x.hosts[guest] = h
		x.load.Add(x.kindOf[guest], h.Index, 1)
		x.place(guest + 1)
		x.load.Add(x.kindOf[guest], h.Index, -1)
		x.hosts[guest] = nil
	}
}
