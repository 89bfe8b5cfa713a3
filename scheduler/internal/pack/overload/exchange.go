package overload

import "slices"

// A sketch is a vector's leading bits, side by side in one word, so that one
// subtraction compares all lanes. Most exchanges are dismissed by it alone.
const (
	sketchShift = 12
	sketchWidth = 21
	sketchGuard = 1<<(sketchWidth-1) | 1<<(2*sketchWidth-1) | 1<<(3*sketchWidth-1)
)

func sketch(v vector) uint64 {
	return uint64(v[0]>>sketchShift + v[1]>>sketchShift<<sketchWidth + v[2]>>sketchShift<<(2*sketchWidth))
}

// allowance is, with guard bits, the most by which each lane of a bin can grow
// while its penalty stays under a limit. It errs on the generous side.
func (b *bin) allowance(limit float64) uint64 {
	const reach = 3 * fullScale
	var most vector
	for lane, over := range b.over {
		excess := max(0, int64(limit/b.weight[lane])-toll)
		most[lane] = min(max(excess-over+2<<sketchShift, -reach), reach)
	}
	return sketchGuard + sketch(most)
}

// exchange is a trade of parcels between the overfull bin and another.
type exchange struct {
	with       *bin
	give, take parcel
	gain       float64
}

// mostPerLook bounds the exchanges that one step looks at, so that steps stay
// quick in a large cloud.
const mostPerLook = 30_000

// bestExchange finds the trade that lowers the penalty most, among single
// guests or among pairs too. It stops at one that cures the bin at no cost.
func (s *Search) bestExchange(a *bin, pairs bool) exchange {
	best := exchange{gain: 1}
	looked, next := 0, s.random.IntN(len(s.open))
	for range s.open {
		b := s.open[next]
		if next++; next == len(s.open) {
			next = 0
		}
		if b == a {
			continue
		}
		looked += s.compare(a, b, pairs, &best)
		if best.gain >= a.penalty || looked > mostPerLook {
			break
		}
	}
	s.budget.Spend(looked)
	return best
}

// compare improves on best with a trade between two bins, and returns the steps it took.
func (s *Search) compare(a, b *bin, pairs bool, best *exchange) int {
	gives, takes := a.sketches, b.sketches
	if !pairs {
		gives, takes = gives[:a.singles], takes[:b.singles]
	}
	limit := a.penalty + b.penalty - best.gain
	growA, growB := a.allowance(limit), b.allowance(limit)
	steps := 42 + len(gives)*(2+len(takes))
	for i := 1; i < len(gives); i++ {
		forA, forB := growA+gives[i], growB-gives[i]
		for j, take := range takes {
			if (forA-take)&(forB+take)&sketchGuard == sketchGuard {
				s.consider(a, b, &a.parcels[i], &b.parcels[j], best)
				steps += 32
			}
		}
	}
	return steps
}

func (s *Search) consider(a, b *bin, give, take *parcel, best *exchange) {
	shift := take.size.minus(give.size)
	overA, overB := a.over.plus(shift), b.over.minus(shift)
	gain := a.penalty + b.penalty - a.penaltyAt(overA, 0) - b.penaltyAt(overB, 0)
	if gain <= best.gain || !s.admits(b.host, give.guests()) || !s.admits(a.host, take.guests()) {
		return
	}
	if s.anyFussy {
		if gain -= a.penaltyAt(vector{}, s.breachesAfter(a, give.guests(), take.guests())); gain <= best.gain {
			return
		}
		if gain -= b.penaltyAt(vector{}, s.breachesAfter(b, take.guests(), give.guests())); gain <= best.gain {
			return
		}
	}
	*best = exchange{b, *give, *take, gain}
}

func (s *Search) admits(host int, kinds []int) bool {
	for _, kind := range kinds {
		if s.problem.Kinds[kind].Limit[host] == 0 {
			return false
		}
	}
	return true
}

// rehouse moves all of a bin's guests to a closed host that suits them better.
// This is how the mix of host kinds changes.
func (s *Search) rehouse(a *bin) bool {
	if len(s.closed) == 0 || s.problem.Hosts[a.host].InUse {
		return false
	}
	s.budget.Spend(40)
	b := s.closed[s.random.IntN(len(s.closed))]
	over := a.over.plus(s.rooms[a.host]).minus(s.rooms[b.host])
	if over == a.over && a.breaches == 0 || a.penaltyAt(over, 0) >= a.penalty || !s.admits(b.host, a.kinds) ||
		a.penaltyAt(over, s.breachesAfter(b, nil, a.kinds)) >= a.penalty {
		return false
	}
	b.weight = a.weight
	s.reopen(b)
	s.change(b, nil, s.shut(a))
	return true
}

// substitute trades one of a bin's guests for a waiting one that strains it less.
func (s *Search) substitute(a *bin) bool {
	best, out, in := a.penalty, 0, noGuest
	s.budget.Spend(10 * len(s.waiting) * a.singles)
	for i, kind := range s.waiting {
		take := s.waiting[i : i+1]
		for _, give := range a.parcels[1:a.singles] {
			over := a.over.minus(give.size).plus(s.sizes[kind])
			if a.penaltyAt(over, 0) >= best || !s.mayReplace(give.kinds[0], kind) || !s.admits(a.host, take) {
				continue
			}
			if penalty := a.penaltyAt(over, s.breachesAfter(a, give.guests(), take)); penalty < best {
				best, out, in = penalty, give.kinds[0], kind
			}
		}
	}
	if in == noGuest {
		return false
	}
	s.change(a, []int{out}, []int{in})
	s.count(out, -1)
	s.count(in, 1)
	return true
}

func (s *Search) mayReplace(out, in int) bool {
	leaving, coming := &s.problem.Kinds[out], &s.problem.Kinds[in]
	return leaving.Priority == coming.Priority && !leaving.Atomic && coming.Pool-leaving.Pool <= s.pool
}

// count notes that n more guests of a kind are in bins.
func (s *Search) count(k, n int) {
	kind := &s.problem.Kinds[k]
	s.placed[k] += n
	s.pool -= kind.Pool * int64(n)
	i, listed := slices.BinarySearch(s.waiting, k)
	waits := s.placed[k] < kind.Count && !kind.Atomic && !s.problem.Together(k)
	if waits && !listed {
		s.waiting = slices.Insert(s.waiting, i, k)
	} else if listed && !waits {
		s.waiting = slices.Delete(s.waiting, i, i+1)
	}
}
