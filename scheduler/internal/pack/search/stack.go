package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/pack/model"
)

// amendment changes one slot of the rough plan. Amendments form chains.
type amendment struct {
	earlier     *amendment
	slot, taken int
	shift       int     // guests gained by the whole chain
	regret      float64 // of the whole chain
}

// stack places n guests where each further guest on a host costs less. It fills
// whole hosts in order of mean cost, which is right but for the remainder, and
// then finds the best amendments by dynamic programming over the guests gained
// or lost. It reports false if the budget ended before the proof.
func stack(slots []slot, n int, budget model.Budget) bool {
	mean := func(s *slot) float64 { return s.cost(s.room) / float64(s.room) }
	slices.SortStableFunc(slots, func(a, b slot) int { return cmp.Compare(mean(&a), mean(&b)) })
	last, short, widest := 0, n, 0
	for ; last < len(slots) && slots[last].room <= short; last++ {
		slots[last].taken = slots[last].room
		short -= slots[last].room
	}
	if short == 0 {
		return true
	}
	// Regret is cost above the rate of the last host. The rough plan has none,
	// so the best plan is the one with the least.
	rate := mean(&slots[last])
	regret := func(s *slot, taken int) float64 {
		return max(0, s.cost(taken)-s.cost(s.taken)-float64(rate*float64(taken-s.taken)))
	}
	for _, s := range slots {
		widest = max(widest, s.room)
	}
	// Some best plan amends at most 2*widest hosts: among more, some would cancel out.
	reach := min(n, 2*widest*widest)
	table := amendments{best: make([]*amendment, 2*reach+1), reach: reach, goal: short}
	table.note(&amendment{slot: -1})
	answer := &amendment{slot: last, taken: short, regret: regret(&slots[last], short)}
	idle := map[slot]bool{} // amending such a slot is known not to help
	for _, i := range outwardFrom(last, len(slots)) {
		like := slots[i]
		if like.host = 0; !idle[like] {
			idle[like] = !table.extend(i, &like, regret, &answer, budget)
		}
		if budget.Left() == 0 {
			break
		}
	}
	for a := answer; a != nil && a.slot >= 0; a = a.earlier {
		slots[a.slot].taken = a.taken
	}
	return budget.Left() > 0
}

func outwardFrom(middle, n int) []int {
	order := model.Indexes(n)
	distance := func(i int) int { return max(i-middle, middle-i) }
	slices.SortStableFunc(order, func(a, b int) int { return distance(a) - distance(b) })
	return order
}

// amendments holds the chain with the least regret for each shift.
type amendments struct {
	best        []*amendment // by shift + reach
	shifts      []int        // those that have a chain
	reach, goal int
}

func (t *amendments) regretAt(shift int) float64 {
	switch {
	case shift < -t.reach || shift > t.reach:
		return math.Inf(-1)
	case t.best[shift+t.reach] == nil:
		return math.Inf(1)
	}
	return t.best[shift+t.reach].regret
}

func (t *amendments) note(a *amendment) {
	if t.best[a.shift+t.reach] == nil {
		t.shifts = append(t.shifts, a.shift)
	}
	t.best[a.shift+t.reach] = a
}

// extend tries every count for one slot after every chain, and reports whether any helped.
func (t *amendments) extend(index int, s *slot, regret func(*slot, int) float64, answer **amendment, budget model.Budget) (helped bool) {
	const noise = 1e-13
	var chains []*amendment
	for taken := 0; taken <= s.room && budget.Spend(10); taken++ {
		added := regret(s, taken)
		if taken == s.taken || added >= (*answer).regret-noise {
			continue
		}
		if chains == nil {
			for _, shift := range t.shifts {
				chains = append(chains, t.best[shift+t.reach])
			}
		}
		budget.Spend(6 * len(chains))
		for _, chain := range chains {
			shift, total := chain.shift+taken-s.taken, chain.regret+added
			if total < (*answer).regret-noise && total < t.regretAt(shift)-noise {
				longer := &amendment{chain, index, taken, shift, total}
				t.note(longer)
				budget.Spend(60)
				if helped = true; shift == t.goal {
					*answer = longer
				}
			}
		}
	}
	return helped
}
