package rounding

import (
	"math/rand/v2"
	"slices"
)

// Choosing n flavors is the p-median problem. The search exchanges one flavor for another while that saves
// anything, then replaces a few at random and starts over. It is bounded by work, so its result is repeatable.
const (
	mostRestarts = 200
	mostWork     = 60_000_000 // pairs of a candidate and a demand
)

type searcher struct {
	demands    []demand
	candidates []shape
	held       [][]uint16 // by candidate, the demands that it holds
	unheld     float64    // the cost of a demand that no flavor holds: more than any catalogue's
	work       int

	chosen []int // candidates
	// By demand: its cost on the cheapest flavor and on the next, and the cheapest one's place in chosen.
	first, second []float64
	place         []int
	loss          []float64 // by place, what dropping that flavor would cost
	total         float64
}

// search gives n of the candidates, which hold all demands.
func search(demands []demand, candidates []shape, n int) (flavors []shape) {
	s := newSearcher(demands, candidates, n)
	s.descend()
	best, least := slices.Clone(s.chosen), s.total
	random := rand.New(rand.NewPCG(1, 2))
	for restart := 0; restart < mostRestarts && s.work < mostWork; restart++ {
		copy(s.chosen, best)
		for range 2 + restart%3 {
			s.chosen[random.IntN(n)] = random.IntN(len(candidates))
		}
		if s.descend(); s.total < least {
			best, least = slices.Clone(s.chosen), s.total
		}
	}
	for _, c := range best {
		flavors = append(flavors, candidates[c])
	}
	return flavors
}

// newSearcher starts from each class's largest candidate, which holds the whole class.
func newSearcher(demands []demand, candidates []shape, n int) *searcher {
	s := &searcher{
		demands: demands, candidates: candidates, held: make([][]uint16, len(candidates)), chosen: make([]int, n), loss: make([]float64, n),
		first: make([]float64, len(demands)), second: make([]float64, len(demands)), place: make([]int, len(demands)),
	}
	for c, candidate := range candidates {
		for i := range demands {
			if candidate.holds(demands[i].shape) {
				s.held[c] = append(s.held[c], uint16(i))
			}
		}
		s.chosen[candidate.class] = c
	}
	for _, d := range demands {
		s.unheld += 2 * d.guests * candidates[s.chosen[d.class]].size.cost(false)
	}
	return s
}

// costs calls visit with each demand that a candidate holds, and what its guests cost there.
func (s *searcher) costs(c int, visit func(demand uint16, cost float64)) {
	onDisk, onVolume := s.candidates[c].size.cost(false), s.candidates[c].size.cost(true)
	for _, i := range s.held[c] {
		each := onDisk
		if s.demands[i].fromVolume {
			each = onVolume
		}
		visit(i, each*s.demands[i].guests)
	}
	s.work += len(s.held[c]) + len(s.chosen)
}

func (s *searcher) assign() {
	for i := range s.demands {
		s.first[i], s.second[i] = s.unheld, s.unheld
	}
	for place, c := range s.chosen {
		s.costs(c, func(i uint16, cost float64) {
			if s.second[i] = min(s.second[i], max(cost, s.first[i])); cost < s.first[i] {
				s.first[i], s.place[i] = cost, place
			}
		})
	}
	clear(s.loss)
	s.total = 0
	for i, cost := range s.first {
		s.total += cost
		s.loss[s.place[i]] += s.second[i] - cost
	}
}

// descend goes round the candidates until none is worth an exchange.
func (s *searcher) descend() {
	s.assign()
	loss := make([]float64, len(s.loss))
	for c, quiet := 0, 0; quiet < len(s.candidates); c, quiet = (c+1)%len(s.candidates), quiet+1 {
		copy(loss, s.loss)
		gain := 0.0
		s.costs(c, func(i uint16, cost float64) {
			if cost >= s.second[i] {
				return
			}
			if cost < s.first[i] {
				gain, cost = gain+s.first[i]-cost, s.first[i]
			}
			loss[s.place[i]] -= s.second[i] - cost
		})
		least := slices.Min(loss)
		if gain <= least {
			continue
		}
		place := slices.Index(loss, least)
		before, dropped := s.total, s.chosen[place]
		s.chosen[place] = c
		if s.assign(); s.total < before {
			quiet = 0
		} else { // the gain was a rounding error
			s.chosen[place] = dropped
			s.assign()
		}
	}
}
