package overload

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/pack/model"
)

// The scarcest resources are weighed one by one, in lanes. Every other rule
// that a host breaks counts as a breach, which is slower to work out.
const (
	lanes     = 3
	fullScale = 1 << 28 // the most room that any host has in a lane
	noGuest   = -1
	// mostForPairs is the most kinds on a host for which pairs are tried too.
	mostForPairs = 8
)

type vector [lanes]int64

func (v vector) plus(w vector) vector  { return vector{v[0] + w[0], v[1] + w[1], v[2] + w[2]} }
func (v vector) minus(w vector) vector { return vector{v[0] - w[0], v[1] - w[1], v[2] - w[2]} }

// parcel is none, one or two guests that change hosts as one.
type parcel struct {
	size  vector
	kinds [2]int
}

func (p *parcel) guests() []int {
	switch {
	case p.kinds[0] == noGuest:
		return nil
	case p.kinds[1] == noGuest:
		return p.kinds[:1]
	}
	return p.kinds[:]
}

// bin is a host during the search.
type bin struct {
	over     vector // load less room: positive where overfull
	weight   [lanes + 1]float64
	breaches int
	penalty  float64

	sketches []uint64 // of the parcels
	parcels  []parcel // the empty one, single guests, then pairs
	singles  int      // how many parcels come before the pairs
	kinds    []int    // a guest each, in rising order
	host     int
	open     bool
}

// scale chooses the lanes and sizes guests and hosts in them.
func (s *Search) scale() {
	p := s.problem
	pressure, largest := make([]float64, p.Resources()), make([]int64, p.Resources())
	for r, price := range p.Scarcity() {
		for _, host := range p.Hosts {
			pressure[r] += float64(host.Free[r]) * price
			largest[r] = max(largest[r], host.Free[r])
		}
	}
	order := model.Indexes(p.Resources())
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(pressure[b], pressure[a]) })
	s.sizes, s.rooms = make([]vector, len(p.Kinds)), make([]vector, len(p.Hosts))
	lane := 0
	for _, r := range order {
		if lane == lanes || largest[r] > fullScale || largest[r] == 0 {
			s.others = append(s.others, r)
			continue
		}
		factor := fullScale / largest[r]
		for k := range p.Kinds {
			s.sizes[k][lane] = min(p.Kinds[k].Demand[r], largest[r]+1) * factor
		}
		for h := range p.Hosts {
			s.rooms[h][lane] = p.Hosts[h].Free[r] * factor
		}
		lane++
	}
}

// isFussy reports whether a kind can cause a breach.
func (s *Search) isFussy(k int) bool {
	kind := &s.problem.Kinds[k]
	if s.opaque || s.problem.Apart(k) || slices.ContainsFunc(s.others, func(r int) bool { return kind.Demand[r] > 0 }) {
		return true
	}
	for h, limit := range kind.Limit {
		if limit > 0 && int(limit) < model.Fitting(kind.Demand, s.problem.Hosts[h].Free, min(kind.Count, int(limit)+1)) {
			return true
		}
	}
	return false
}

// toll is added to any excess, so that the search prefers one
// badly overfull host to many slightly overfull ones.
const toll = fullScale / 50

const breachSize = fullScale / 8

func (b *bin) penaltyAt(over vector, breaches int) float64 {
	total := float64(b.weight[lanes] * float64(breaches*breachSize))
	for lane, excess := range over {
		total += float64(b.weight[lane] * float64((excess+toll)&(-excess>>63)))
	}
	return total
}

// breachesWith counts the breaches of a host that holds these guests. It asks
// Problem.Refused, which is slow, only if there is no other.
func (s *Search) breachesWith(host int, kinds []int) int {
	p, breaches, run, opaque := s.problem, 0, 0, false
	s.budget.Spend(20 + 8*len(kinds))
	for i, k := range kinds {
		kind := &p.Kinds[k]
		if run++; i > 0 && kinds[i-1] != k {
			run = 1
		}
		if run > int(kind.Limit[host]) {
			breaches++
		}
		if p.Apart(k) {
			if s.members[kind.Group]++; s.members[kind.Group] > p.Groups[kind.Group].Room[host] {
				breaches++
			}
		}
		opaque = opaque || kind.Opaque
	}
	for _, k := range kinds {
		if group := p.Kinds[k].Group; group != model.NoGroup {
			s.members[group] = 0
		}
	}
	for _, r := range s.others {
		free := p.Hosts[host].Free[r]
		for _, k := range kinds {
			if free -= p.Kinds[k].Demand[r]; free < 0 && p.Kinds[k].Demand[r] > 0 {
				breaches++
			}
		}
	}
	if breaches == 0 && opaque {
		s.budget.Spend(model.StepsPerRefusal * len(kinds))
		return p.Refused(host, kinds)
	}
	return breaches
}

// breachesAfter is breachesWith for a bin that gives some guests and takes others.
func (s *Search) breachesAfter(b *bin, give, take []int) int {
	isFussy := func(kind int) bool { return s.fussy[kind] }
	if !s.anyFussy || !slices.ContainsFunc(give, isFussy) && !slices.ContainsFunc(take, isFussy) {
		return b.breaches
	}
	s.scratch = exchanged(append(s.scratch[:0], b.kinds...), give, take)
	return s.breachesWith(b.host, s.scratch)
}

func exchanged(kinds, give, take []int) []int {
	for _, kind := range give {
		i, _ := slices.BinarySearch(kinds, kind)
		kinds = slices.Delete(kinds, i, i+1)
	}
	for _, kind := range take {
		i, _ := slices.BinarySearch(kinds, kind)
		kinds = slices.Insert(kinds, i, kind)
	}
	return kinds
}

// change makes a bin give some guests and take others.
func (s *Search) change(b *bin, give, take []int) {
	b.kinds = exchanged(b.kinds, give, take)
	b.over = vector{}.minus(s.rooms[b.host])
	for _, kind := range b.kinds {
		b.over = b.over.plus(s.sizes[kind])
	}
	if s.anyFussy {
		b.breaches = s.breachesWith(b.host, b.kinds)
	}
	wasOverfull := b.penalty > 0
	b.penalty = b.penaltyAt(b.over, b.breaches)
	switch {
	case b.penalty > 0 && !wasOverfull:
		s.overfull = append(s.overfull, b)
	case b.penalty == 0 && wasOverfull:
		s.overfull = without(s.overfull, b)
	}
	s.wrap(b)
	s.budget.Spend(100 + 4*len(b.kinds) + 12*len(b.parcels))
}

// wrap lists the different parcels that a bin could give.
func (s *Search) wrap(b *bin) {
	b.parcels = append(b.parcels[:0], parcel{kinds: [2]int{noGuest, noGuest}})
	for i, kind := range b.kinds {
		if (i == 0 || b.kinds[i-1] != kind) && !s.problem.Together(kind) {
			b.parcels = append(b.parcels, parcel{s.sizes[kind], [2]int{kind, noGuest}})
		}
	}
	b.singles = len(b.parcels)
	for i := 1; i < b.singles && b.singles-1 <= mostForPairs; i++ {
		first := b.parcels[i]
		if at, _ := slices.BinarySearch(b.kinds, first.kinds[0]); at+1 < len(b.kinds) && b.kinds[at+1] == b.kinds[at] {
			b.parcels = append(b.parcels, parcel{first.size.plus(first.size), [2]int{first.kinds[0], first.kinds[0]}})
		}
		for _, second := range b.parcels[i+1 : b.singles] {
			b.parcels = append(b.parcels, parcel{first.size.plus(second.size), [2]int{first.kinds[0], second.kinds[0]}})
		}
	}
	b.sketches = b.sketches[:0]
	for i := range b.parcels {
		b.sketches = append(b.sketches, sketch(b.parcels[i].size))
	}
}

func without(bins []*bin, b *bin) []*bin {
	i := slices.Index(bins, b)
	bins[i] = bins[len(bins)-1]
	return bins[:len(bins)-1]
}
