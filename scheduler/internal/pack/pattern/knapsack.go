package pattern

import (
	"math"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/pack/model"
)

// item is a kind of guest on offer to one host.
type item struct {
	kind   int
	most   int
	group  int // NoGroup unless its members are kept apart
	value  float64
	bulk   float64 // its demands blended into one number
	demand []int64
	mark   uint64

	// Of this item and the later ones:
	rate    float64   // the best value for bulk
	surplus float64   // all value above bulk
	yields  []float64 // by resource: the best value for a unit
}

// knapsack looks for the most valuable ways to fill one host.
type knapsack struct {
	items    []item
	free     []int64
	smallest []int64 // by item, then resource: the least demand from there on
	groups   []int   // by group: room for members
	chosen   []model.Share
	mark     uint64  // the sum of those of the chosen
	memo     *memo   // nil where there are many items
	margin   float64 // gains smaller than this are not looked for

	best    float64
	found   [][]model.Share // ever better
	steps   int
	limit   int
	hurried bool // part of the search was skipped
}

func (m *Master) newKnapsack(host int, value func(kind int) float64) *knapsack {
	p := m.problem
	k := &knapsack{free: slices.Clone(p.Hosts[host].Free), groups: make([]int, len(p.Groups))}
	for r, unit := range m.units {
		k.free[r] -= k.free[r] % unit
	}
	for i := range p.Kinds {
		kind := &p.Kinds[i]
		most := model.Fitting(kind.Demand, k.free, min(m.wanted[i], int(kind.Limit[host])))
		if most == 0 || value(i) <= 0 {
			continue
		}
		offer := item{kind: i, most: most, group: model.NoGroup, value: value(i), demand: kind.Demand}
		if p.Apart(i) {
			offer.group, k.groups[kind.Group] = kind.Group, int(p.Groups[kind.Group].Room[host])
			offer.most = min(most, k.groups[kind.Group])
		}
		k.items = append(k.items, offer)
	}
	if len(k.items) <= fewItems {
		m.knapsacks++
		k.memo, k.mark = &m.memo, scatter(m.knapsacks<<32) // so that what others left in the memo matches nothing
	}
	k.steps = 200 + 20*len(p.Kinds)
	return k
}

func (k *knapsack) noteSmallest() {
	resources := len(k.free)
	k.smallest = slices.Repeat([]int64{math.MaxInt64}, (len(k.items)+1)*resources)
	for i := len(k.items) - 1; i >= 0; i-- {
		for r, amount := range k.items[i].demand {
			k.smallest[i*resources+r] = min(amount, k.smallest[(i+1)*resources+r])
		}
	}
}

// solve looks for fillings worth more than floor, for about so many steps. No
// filling is worth more than the ceiling it returns.
func (k *knapsack) solve(floor float64, steps int, budget model.Budget) (ceiling float64) {
	room, ceiling := k.blend(budget)
	if len(k.items) <= fewItems {
		// Small items come last, where the bounds can tell whether they would fill the gaps.
		slices.SortStableFunc(k.items, func(a, b item) int { return a.most - b.most })
	}
	k.noteSmallest()
	k.noteOutlook()
	k.limit = k.steps + steps
	k.best = floor
	if len(k.items) <= fewItems {
		k.noteMarks()
		k.extend(0, len(k.items), 0, room)
	} else {
		k.extendEach(floor, room)
	}
	if k.hurried = k.hurried || k.steps >= k.limit; !k.hurried {
		return min(ceiling, k.best+k.margin)
	}
	return ceiling
}

// extendEach finds the best filling for each first item, since a program with
// many rows needs many new columns at a time.
func (k *knapsack) extendEach(floor, room float64) {
	best, limit := floor, k.limit
	for first := range k.items {
		before := len(k.found)
		k.best, k.limit = floor, k.steps+max(0, limit-k.steps)*min(8, len(k.items)-first)/(len(k.items)-first)
		k.extend(first, first+1, 0, room)
		if len(k.found) > before {
			k.found = append(k.found[:before], k.found[len(k.found)-1])
		}
		best, k.hurried = max(best, k.best), k.hurried || k.steps >= k.limit
	}
	k.best, k.limit = best, limit
}

// noteOutlook works out, for each item, the most that it and the later ones can add.
func (k *knapsack) noteOutlook() {
	later := item{yields: make([]float64, len(k.free))}
	for i := len(k.items) - 1; i >= 0; i-- {
		offer := &k.items[i]
		offer.rate = max(later.rate, offer.value/offer.bulk)
		offer.surplus = later.surplus + float64(float64(offer.most)*max(0, offer.value-offer.bulk))
		offer.yields = slices.Clone(later.yields)
		for r, amount := range offer.demand {
			offer.yields[r] = max(offer.yields[r], min(offer.value/float64(amount), 1e30))
		}
		later = *offer
	}
	k.steps += 60 * len(k.items)
}

// hopeful reports whether the items from this one on might add more than needed.
func (k *knapsack) hopeful(from int, needed, room float64) bool {
	offer := &k.items[from]
	if room*offer.rate <= needed || room+offer.surplus <= needed {
		return false
	}
	for r, yield := range offer.yields {
		if yield < 1e30 && float64(k.free[r])*yield <= needed {
			return false
		}
	}
	return true
}

// extend tries the fillings whose next item is in [from, to).
func (k *knapsack) extend(from, to int, value, room float64) {
	if value > k.best+tolerance {
		k.best = value
		k.found = append(k.found, slices.Clone(k.chosen))
	}
	if !k.fits(k.smallest[from*len(k.free):][:len(k.free)]) {
		return
	}
	if k.memo != nil && k.memo.outdone(k.mark, from, value) {
		return
	}
	for i := from; i < to && k.steps < k.limit; i++ {
		offer := &k.items[i]
		if k.steps += 5; !k.fits(offer.demand) {
			continue
		}
		if k.steps += 8; !k.hopeful(i, k.best+k.margin-value, room) {
			return
		}
		for count := k.room(offer); count > 0; count-- {
			k.take(offer, count)
			k.extend(i+1, len(k.items), value+float64(float64(count)*offer.value), room-float64(float64(count)*offer.bulk))
			k.putBack(offer, count)
			if i == len(k.items)-1 {
				break // fewer of the last item cannot be better
			}
		}
	}
}

func (k *knapsack) fits(demand []int64) bool {
	short := int64(0)
	for r, amount := range demand {
		short |= k.free[r] - amount
	}
	return short >= 0
}

func (k *knapsack) room(offer *item) int {
	most := offer.most
	if offer.group != model.NoGroup {
		most = min(most, k.groups[offer.group])
	}
	if most <= 1 {
		return most
	}
	return model.Fitting(offer.demand, k.free, most)
}

func (k *knapsack) take(offer *item, count int) {
	k.chosen = append(k.chosen, model.Share{Kind: offer.kind, Count: count})
	k.use(offer, count)
	k.steps += 40
}

func (k *knapsack) putBack(offer *item, count int) {
	k.chosen = k.chosen[:len(k.chosen)-1]
	k.use(offer, -count)
}

func (k *knapsack) use(offer *item, count int) {
	k.mark += offer.mark * uint64(count)
	for r, amount := range offer.demand {
		k.free[r] -= amount * int64(count)
	}
	if offer.group != model.NoGroup {
		k.groups[offer.group] -= count
	}
}
