package pattern

import (
	"cmp"
	"math"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/pack/model"
)

// fewItems is how many kinds a knapsack may have for its own linear program to be worth solving.
const fewItems = 48

// blend weighs the resources into one, the bulk, so that filling by value for
// bulk gives as low a ceiling as it can. It returns the host's room in bulk, and that ceiling.
func (k *knapsack) blend(budget model.Budget) (room, ceiling float64) {
	used := make([]float64, len(k.free))
	if len(k.items) <= fewItems {
		room = k.sort(k.bestWeights(budget))
		return room, k.pour(room, used)
	}
	weights := make([]float64, len(k.free))
	for r, free := range k.free {
		weights[r] = 1 / float64(max(free, 1))
	}
	best := slices.Clone(weights)
	ceiling = math.Inf(1)
	for round := range 4 {
		if value := k.pour(k.sort(weights), used); value < ceiling {
			ceiling = value
			copy(best, weights)
		}
		for r, free := range k.free {
			strain := min(2, used[r]/float64(max(free, 1)))
			weights[r] *= max(0.1, 1+(strain-1)*2/float64(round+2))
		}
	}
	return k.sort(best), ceiling
}

// bestWeights are the prices of the resources when items may be divided.
func (k *knapsack) bestWeights(budget model.Budget) []float64 {
	resources := len(k.free)
	lp := newSimplex(resources + len(k.items))
	sides := slices.Repeat([]float64{1}, resources)
	for i, offer := range k.items {
		c := &column{cost: -offer.value, entries: []entry{{int32(resources + i), 1}}}
		for r, amount := range offer.demand {
			c.entries = append(c.entries, entry{int32(r), float32(amount) / float32(max(k.free[r], 1))})
		}
		lp.columns, sides = append(lp.columns, c), append(sides, float64(offer.most))
	}
	lp.reset(sides, 0, budget)
	lp.optimize(math.Inf(-1), budget)
	weights := make([]float64, resources)
	for r, free := range k.free {
		weights[r] = max(0, -lp.prices[r]) / float64(max(free, 1))
	}
	k.steps += 300 * len(sides)
	return weights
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
