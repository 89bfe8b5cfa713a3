package pattern

import (
	"math/bits"

	"github.com/novacalc/novacalc/scheduler/internal/pack/model"
)

// memo remembers the best value with which a knapsack came to each use of its
// room. Flavors are multiples of one another, so many fillings use just the same.
type memo struct {
	slots []memoSlot
}

type memoSlot struct {
	key   uint64
	value float64
}

const memoBits = 17

// scatter is the finalizer of SplitMix64.
func scatter(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// noteMarks gives each item a number, such that fillings that leave the same room have the same sum.
func (k *knapsack) noteMarks() {
	members := map[int]int{}
	for _, offer := range k.items {
		members[offer.group]++
	}
	for i := range k.items {
		offer := &k.items[i]
		for r, amount := range offer.demand {
			offer.mark += uint64(amount) * (scatter(uint64(r+1)) | 1)
		}
		if offer.group != model.NoGroup && members[offer.group] > 1 {
			offer.mark += scatter(^uint64(offer.group))
		}
	}
}

// outdone reports whether the search has been here before with as much value, and else notes the visit.
func (m *memo) outdone(mark uint64, from int, value float64) bool {
	if m.slots == nil {
		m.slots = make([]memoSlot, 1<<memoBits)
	}
	key := scatter(mark + bits.RotateLeft64(scatter(uint64(from+1)), 17))
	slot := &m.slots[key>>(64-memoBits)]
	if slot.key == key && slot.value >= value-1e-12 {
		return true
	}
	*slot = memoSlot{key, value}
	return false
}
