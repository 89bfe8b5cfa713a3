package pattern

import (
	"cmp"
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
}

// knapsack looks for the most valuable ways to fill one host.
type knapsack struct {
	items    []item // the best value for bulk first
	free     []int64
	smallest []int64 // by item, then resource: the least demand from there on
	groups   []int   // by group: room for members
	chosen   []model.Share

	best  float64
	found [][]model.Share // ever better
	steps int
	limit int
}

func (m *Master) newKnapsack(host int, value func(kind int) float64) *knapsack {
	p := m.problem
	k := &knapsack{free: slices.Clone(p.Hosts[host].Free), groups: make([]int, len(p.Groups))}
	for i := range p.Kinds {
		kind := &p.Kinds[i]
		most := model.Fitting(kind.Demand, k.free, min(m.wanted[i], int(kind.Limit[host])))
		if most == 0 || value(i) <= 0 {
			continue
		}
		offer := item{kind: i, most: most, group: model.NoGroup, value: value(i), demand: kind.Demand}
		if p.Apart(i) {
			offer.group, k.groups[kind.Group] = kind.Group, int(p.Groups[kind.Group].Room[host])
		}
		k.items = append(k.items, offer)
	}
	k.steps = 200 + 20*len(p.Kinds)
	return k
}

// blend weighs the resources into one, so that filling by value for bulk gives
// as low a ceiling as it can. It returns the host's room in bulk, and that ceiling.
func (k *knapsack) blend() (room, ceiling float64) {
	weights := make([]float64, len(k.free))
	for r, free := range k.free {
		weights[r] = 1 / float64(max(free, 1))
	}
	best, used := slices.Clone(weights), make([]float64, len(k.free))
	ceiling = math.Inf(1)
	for round := range 8 {
		if value := k.pour(k.sort(weights), used); value < ceiling {
			ceiling = value
			copy(best, weights)
		}
		for r, free := range k.free {
			strain := min(2, used[r]/float64(max(free, 1)))
			weights[r] *= max(0.1, 1+(strain-1)*3/float64(round+2))
		}
	}
	return k.sort(best), ceiling
}

func (k *knapsack) sort(weights []float64) (room float64) {
	for i := range k.items {
		k.items[i].bulk = model.Worth(k.items[i].demand, weights) + 1e-18
	}
	slices.SortFunc(k.items, func(a, b item) int {
		return cmp.Or(cmp.Compare(b.value*a.bulk, a.value*b.bulk), a.kind-b.kind)
	})
	k.steps += 120 * len(k.items)
	return model.Worth(k.free, weights) + 1e-9
}

// pour fills the room with fractions of items, and notes the resources used.
func (k *knapsack) pour(room float64, used []float64) (value float64) {
	clear(used)
	for i := 0; i < len(k.items) && room > 0; i++ {
		offer := &k.items[i]
		count := min(float64(offer.most), room/offer.bulk)
		value += float64(count * offer.value)
		room -= float64(count * offer.bulk)
		for r, amount := range offer.demand {
			used[r] += float64(count * float64(amount))
		}
	}
	return value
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
func (k *knapsack) solve(floor float64, steps int) (ceiling float64) {
	room, ceiling := k.blend()
	k.noteSmallest()
	k.best, k.limit = floor, k.steps+steps
	k.extend(0, 0, room)
	if k.steps < k.limit {
		return k.best + tolerance
	}
	return ceiling
}

func (k *knapsack) extend(from int, value, room float64) {
	if value > k.best+tolerance {
		k.best = value
		k.found = append(k.found, slices.Clone(k.chosen))
	}
	if !k.fits(k.smallest[from*len(k.free):][:len(k.free)]) {
		return
	}
	for i := from; i < len(k.items) && k.steps < k.limit; i++ {
		offer := &k.items[i]
		k.steps += 6
		if room*offer.value <= (k.best+tolerance-value)*offer.bulk {
			return
		}
		if !k.fits(offer.demand) {
			continue
		}
		for count := k.room(offer); count > 0; count-- {
			k.take(offer, count)
			k.extend(i+1, value+float64(float64(count)*offer.value), room-float64(float64(count)*offer.bulk))
			k.putBack(offer, count)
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
	k.steps += 30
}

func (k *knapsack) putBack(offer *item, count int) {
	k.chosen = k.chosen[:len(k.chosen)-1]
	k.use(offer, -count)
}

func (k *knapsack) use(offer *item, count int) {
	for r, amount := range offer.demand {
		k.free[r] -= amount * int64(count)
	}
	if offer.group != model.NoGroup {
		k.groups[offer.group] -= count
	}
}
