package ceph

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
)

// piledUp is how far the OSDs that were fullest are those that get most in a recovery, as a correlation.
// It is above 0 since the balancer leaves many at the same level, and is fitted to osdmaptool.
const piledUp = 0.25

// hit is what an outage takes from one failure domain.
type hit struct {
	choice, domain int
	host           string      // set if the host's real domain is not known, so that it may be any
	stopped, out   float64     // weights
	osdsOut        map[int]int // by kind
}

// hits lists the failure domains with OSDs that stop or are down already.
func (e *estimate) hits(p *poolEstimate, outage Outage) []hit {
	osds, out := slices.Concat(outage.Down, outage.Out, p.down), slices.Sorted(slices.Values(outage.Out))
	slices.Sort(osds)
	var hits []hit
	type key struct {
		choice, domain int
		host           string
	}
	index := map[key]int{}
	for _, osd := range slices.Compact(osds) {
		for _, m := range p.membersOf(osd) {
			k := &p.kinds[m.kind]
			where := key{choice: k.choice, domain: m.domain}
			if m.domain == p.choices[k.choice].unknown {
				where.host = e.cluster.OSDs[osd].Location["host"]
			}
			at, seen := index[where]
			if !seen {
				at, index[where] = len(hits), len(hits)
				hits = append(hits, hit{choice: k.choice, domain: m.domain, host: where.host, osdsOut: map[int]int{}})
			}
			hits[at].stopped += k.weight
			if _, gone := slices.BinarySearch(out, osd); gone {
				hits[at].out += k.weight
				hits[at].osdsOut[m.kind]++
			}
		}
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Or(a.choice-b.choice, a.domain-b.domain) })
	return hits
}

// byChoice visits the hits of each choice that has any.
func byChoice(hits []hit, visit func(hits []hit)) {
	for len(hits) > 0 {
		n := 1
		for n < len(hits) && hits[n].choice == hits[0].choice {
			n++
		}
		visit(hits[:n])
		hits = hits[n:]
	}
}

// copiesLost gives the chance that a PG loses 0, 1, 2 and so on of its copies.
// Every combination of failure domains has some chance, so the last entry is the worst case.
func (r *reach) copiesLost(hits []hit) []float64 {
	all := []float64{1}
	byChoice(hits, func(hits []hit) {
		ch := &r.choices[hits[0].choice]
		lost := ch.copiesLost(hits)
		for n := range lost {
			lost[n] *= ch.pgs
		}
		lost[0] += 1 - ch.pgs
		both := make([]float64, min(len(all)+len(lost)-1, r.copies+1))
		for a, pa := range all {
			for b, pb := range lost {
				both[min(a+b, len(both)-1)] += pa * pb
			}
		}
		all = both
	})
	return all
}

func (ch *choice) copiesLost(hits []hit) []float64 {
	const least = 1e-9 // keeps the worst case possible
	picks := min(ch.picks, len(ch.kindOf))
	most := min(ch.picks, len(hits))
	// chance[in][lost]: the PG has copies in so many of the domains seen, and has lost so many.
	chance := make([][]float64, most+1)
	for in := range chance {
		chance[in] = make([]float64, most+1)
	}
	chance[0][0] = 1
	left := float64(picks) // the copies that the domains not yet seen hold
	for _, h := range hits {
		d := ch.kinds[ch.kindOf[h.domain]]
		chosen, part := d.chosen, min(h.stopped/d.weight, 1)
		if h.host != "" {
			chosen, part = chosen*part, 1
		}
		for in := most - 1; in >= 0; in-- {
			p := max(min(chosen*float64(picks-in)/max(left, least), 1), least)
			for lost := in; lost >= 0; lost-- {
				was := chance[in][lost]
				chance[in][lost] = was * (1 - p)
				chance[in+1][lost] += was * p * (1 - part)
				chance[in+1][lost+1] += was * p * part
			}
		}
		left -= chosen
	}
	lost := make([]float64, most+1)
	for _, row := range chance {
		for n, p := range row {
			lost[n] += p
		}
	}
	return lost
}

// fewerThan is the expected number of PGs left with fewer copies, and at least 1 if any may be.
func (p *poolEstimate) fewerThan(copies int, lost []float64) int {
	from := max(p.copies-copies+1, 0)
	if from >= len(lost) {
		return 0
	}
	chance := 0.0
	for _, c := range lost[from:] {
		chance += c
	}
	return max(int(math.Round(chance*float64(p.pgs))), 1)
}

// inactive also knows that in stretch mode a PG needs a copy in each site, unless the whole site is down.
func (e *estimate) inactive(pool int, hits []hit, lost []float64) int {
	p := e.pools[pool]
	pgs := p.fewerThan(e.cluster.Pools[pool].CopiesForIO(), lost)
	if e.cluster.StretchType != "" {
		byChoice(hits, func(hits []hit) {
			ch := &p.choices[hits[0].choice]
			if lost := ch.copiesLost(hits); len(lost) > ch.picks && lost[ch.picks] < 1-1e-6 {
				pgs = max(pgs, int(math.Ceil(lost[ch.picks]*float64(p.pgs))))
			}
		})
	}
	return pgs
}

// Spare takes the worst case: some PG has a copy in every failure domain that is hit.
func (e *estimate) Spare(down []int) int {
	spare := Unharmed
	var (
		last *reach
		hits []hit
		lost []float64
	)
	for i, p := range e.pools {
		if !slices.ContainsFunc(down, func(osd int) bool { return shareOn(p.shares, osd).GB > 0 }) {
			continue
		}
		if p.reach != last {
			last, hits = p.reach, e.hits(p, Outage{Down: down})
			lost = p.copiesLost(hits)
		}
		if e.inactive(i, hits, lost) > 0 {
			return -1
		}
		if spare = min(spare, p.copies-(len(lost)-1)-e.cluster.Pools[i].CopiesForIO()); e.cluster.StretchType != "" {
			spare = 0
		}
	}
	return spare
}

// Kind lists the kinds of the OSDs, and which of them share a failure domain with each other or with those that are down.
// The fullest OSD of a kind stands for no other.
func (e *estimate) Kind(osds []int) string {
	key := []byte{0}
	for _, osd := range osds {
		if e.fullest()[osd] || e.cluster.OSDs[osd].Down {
			key = binary.AppendUvarint(key, uint64(osd+1))
		}
	}
	for i, p := range e.pools {
		if slices.ContainsFunc(e.pools[:i], func(other *poolEstimate) bool { return other.reach == p.reach }) {
			continue
		}
		key = append(key, 0)
		numbers := map[[2]int]int{}
		for at, osd := range slices.Concat(p.down, osds) {
			for _, m := range p.membersOf(osd) {
				domain := [2]int{p.kinds[m.kind].choice, m.domain}
				if numbers[domain] == 0 {
					numbers[domain] = len(numbers) + 1
				}
				if at >= len(p.down) {
					key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(m.kind+1)), uint64(numbers[domain]))
				}
			}
		}
	}
	return string(key)
}

func (e *estimate) findFullest() []bool {
	fullest := make([]bool, len(e.cluster.OSDs))
	for _, osds := range e.groups() {
		fullest[osds[0]] = true
	}
	return fullest
}

// Lose gives expected counts, and the worst case wherever a count of 0 would be a verdict.
func (e *estimate) Lose(outage Outage, storedGB []float64) []PoolLoss {
	losses, gains := make([]PoolLoss, len(e.pools)), make([][]float64, len(e.pools))
	for i, p := range e.pools {
		spec, hits := &e.cluster.Pools[i], e.hits(p, outage)
		lost := p.copiesLost(hits)
		after := p.recover(slices.Clone(hits), spec.K > 0)
		loss := PoolLoss{
			Pool: spec.Name, PGs: p.pgs, RecoveryFits: true, FullestOSD: -1,
			Undersized: p.fewerThan(spec.Width(), lost), Inactive: e.inactive(i, hits, lost), Lost: p.fewerThan(spec.needed(), lost),
			StayUndersized: int(math.Ceil(after.short*float64(p.pgs) - 1e-6)), Moved: int(math.Ceil(after.moved - 1e-6)),
		}
		if p.copies < spec.Width() {
			loss.StayUndersized = p.pgs
		}
		// The two differ in where they take a host of no known rack to be, and the worse holds.
		loss.Undersized = max(loss.Undersized, loss.StayUndersized)
		loss.MovedGB = round(storedGB[i] * float64(loss.Moved) / float64(p.pgs*spec.needed()))
		losses[i], gains[i] = loss, after.gains
	}
	e.fill(losses, gains, outage, storedGB)
	return losses
}
