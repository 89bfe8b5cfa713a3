package pattern

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/pack/model"
)

const mostCatalogued = 60_000

// Tighten limits the program to the fillings that waste no more than so many
// like hosts can afford between them. When the guests only just fit these are
// few, and can all be listed. It reports false, and changes nothing, if not.
func (m *Master) Tighten(hosts int, budget model.Budget) bool {
	if len(m.classes) != 1 {
		return false
	}
	k := m.newKnapsack(m.classes[0][0], func(int) float64 { return 1 })
	l := lister{knapsack: k, waste: make([]int64, len(k.free))}
	for r, free := range k.free {
		l.waste[r] = free * int64(hosts)
		for _, kind := range m.problem.Kinds {
			l.waste[r] -= kind.Demand[r] * int64(kind.Count)
		}
		if float64(l.waste[r])*float64(k.free[l.tightest]) < float64(l.waste[l.tightest])*float64(free) {
			l.tightest = r
		}
	}
	if len(k.free) == 0 || l.waste[l.tightest] > k.free[l.tightest]/2 {
		return false
	}
	slices.SortStableFunc(k.items, func(a, b item) int { return cmp.Compare(b.demand[l.tightest], a.demand[l.tightest]) })
	k.noteSmallest()
	l.list(0, budget)
	if !budget.Spend(k.steps) || len(k.found) == 0 || len(k.found) > mostCatalogued {
		return false
	}
	for _, shares := range k.found {
		m.catalogue = append(m.catalogue, m.column(0, shares))
	}
	return true
}

// lister walks through a knapsack whose items are in falling order of the tightest resource.
type lister struct {
	*knapsack
	waste    []int64
	tightest int
}

func (l lister) list(from int, budget model.Budget) {
	if l.isFull() {
		l.found = append(l.found, slices.Clone(l.chosen))
		l.steps += 300
	}
	smallest := l.smallest[from*len(l.free):][:len(l.free)]
	if !l.fits(smallest) {
		return
	}
	free := l.free[l.tightest]
	skip, _ := slices.BinarySearchFunc(l.items[from:], free, func(offer item, free int64) int {
		return cmp.Compare(free, offer.demand[l.tightest])
	})
	going := budget.Spend(l.steps + 80)
	l.steps = 0
	for i := from + skip; i < len(l.items) && going && len(l.found) <= mostCatalogued; i++ {
		offer := &l.items[i]
		l.steps += 5
		// Too small to be the last guest, and too large to leave room for another.
		left := free - offer.demand[l.tightest]
		if left > l.waste[l.tightest] && left < smallest[l.tightest] || !l.fits(offer.demand) {
			continue
		}
		for count := l.room(offer); count > 0; count-- {
			l.take(offer, count)
			l.list(i+1, budget)
			l.putBack(offer, count)
		}
	}
}

func (l lister) isFull() bool {
	for r, free := range l.free {
		if free > l.waste[r] {
			return false
		}
	}
	return len(l.chosen) > 0
}

// consultCatalogue adds the listed columns that would lower the cost most.
func (m *Master) consultCatalogue(budget model.Budget) bool {
	type offer struct {
		column  *column
		reduced float64
	}
	var offers []offer
	for _, c := range m.catalogue {
		if reduced := m.lp.reducedCost(c); reduced < -tolerance && m.usable(c.filling) {
			offers = append(offers, offer{c, reduced})
		}
	}
	budget.Spend(12*len(m.catalogue) + 100*len(offers))
	slices.SortFunc(offers, func(a, b offer) int { return cmp.Compare(a.reduced, b.reduced) })
	for _, o := range offers[:min(len(offers), 2*len(m.wanted))] {
		own := *o.column
		m.lp.columns = append(m.lp.columns, &own)
	}
	return len(offers) > 0
}
