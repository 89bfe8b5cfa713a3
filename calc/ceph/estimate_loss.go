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

// recovery is what CRUSH does with one pool when OSDs go out.
type recovery struct {
	moved float64   // copies
	short float64   // the part of the PGs with a copy that finds no place
	gains []float64 // by kind: how many more PGs its fullest OSD has
}

func (p *poolEstimate) recover(hits []hit, erasure bool) recovery {
	after := recovery{gains: make([]float64, len(p.kinds))}
	hits = slices.DeleteFunc(hits, func(h hit) bool { return h.out == 0 })
	byChoice(hits, func(hits []hit) { p.recoverChoice(&after, hits, erasure) })
	return after
}

func (p *poolEstimate) recoverChoice(after *recovery, hits []hit, erasure bool) {
	ch := &p.choices[hits[0].choice]
	pgs, domains := float64(p.pgs)*ch.pgs, len(ch.kindOf)
	// Each domain that is hit becomes a kind of its own.
	kinds := slices.Clone(ch.kinds)
	var changed []hit
	for _, h := range hits {
		if last := len(changed) - 1; last < 0 || changed[last].domain != h.domain {
			changed = append(changed, h)
		} else {
			changed[last].out += h.out
			for kind, n := range h.osdsOut {
				changed[last].osdsOut[kind] += n
			}
		}
	}
	lost, emptied := 0.0, 0.0
	for _, h := range changed {
		kinds[ch.kindOf[h.domain]].count--
		d := ch.kinds[ch.kindOf[h.domain]]
		part := h.out / d.weight
		if part > 1-1e-9 {
			part, domains, emptied = 1, domains-1, emptied+d.chosen
		}
		lost += pgs * d.chosen * part
		d.count, d.weight = 1, d.weight*(1-math.Pow(part, float64(ch.leafTries)))
		kinds = append(kinds, d)
	}
	choose(ch.picks, kinds)
	unplaced := pgs * float64(min(ch.picks, len(ch.kindOf))-min(ch.picks, domains))
	moved := max(lost-unplaced, 0)
	if erasure && domains > 0 { // a chunk that finds a new domain may displace one that came later
		moved += pgs * emptied * float64(ch.picks-1) / float64(len(ch.kindOf)) / 2
	}
	after.moved += moved
	if unplaced > 0 {
		after.short += (1 - after.short) * min(ch.pgs, 1)
	}

	for at, d := range kinds {
		weight, osdsOut := d.weight, map[int]int(nil)
		if at >= len(ch.kinds) {
			h := changed[at-len(ch.kinds)]
			weight, osdsOut = ch.kinds[ch.kindOf[h.domain]].weight-h.out, h.osdsOut
		}
		for i := d.from; i < d.to && d.count > 0; i++ {
			if k := &p.kinds[i]; k.count > osdsOut[i] {
				after.gains[i] = max(after.gains[i], p.loads[i].gain(pgs*d.chosen*k.weight/weight, pgs, float64(d.count)*float64(d.osds)))
				if erasure && unplaced > 0 { // the monitors drop the upmaps of every PG with a hole
					after.gains[i] = max(after.gains[i], p.loads[i].unbalanced-p.loads[i].fullest)
				}
			}
		}
	}
}

// gain is how many more PGs the fullest of some OSDs holds once their mean has risen.
// The balancer does not run during recovery, so the new PGs fall at random.
func (l load) gain(mean, pgs, osds float64) float64 {
	added := mean - l.mean
	if added < 1e-9 {
		return 0
	}
	before := max(l.fullest-l.mean, 0)
	p := min(added/max(pgs-l.mean, 1e-9), 1)
	random := max(excess(math.Sqrt(added*(1-p)), p, sigmas(osds)), 0)
	return max(min(mean+math.Sqrt(before*before+random*random+2*piledUp*before*random), pgs)-l.fullest, 1e-6)
}

// groupOSDs sorts the OSDs that are up into those of one kind in every pool, each group with its fullest first.
func (e *estimate) groupOSDs() (groups [][]int) {
	index := map[string]int{}
	var key []byte
	for osd := range e.cluster.OSDs {
		if o := &e.cluster.OSDs[osd]; o.Down || o.SizeGB == 0 {
			continue
		}
		key = key[:0]
		for _, p := range e.pools {
			for _, m := range p.membersOf(osd) {
				key = binary.AppendUvarint(key, uint64(m.kind+1))
			}
			key = append(key, 0)
		}
		at, seen := index[string(key)]
		if !seen {
			at, index[string(key)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], osd)
	}
	used, shares := e.room().usedGB, e.room().dataOnOSDs(slices.Repeat([]float64{1}, len(e.pools)))
	for _, osds := range groups {
		slices.SortStableFunc(osds, func(a, b int) int { return cmp.Or(cmp.Compare(used[b], used[a]), cmp.Compare(shares[b], shares[a])) })
	}
	return groups
}

func shareOn(shares []Share, osd int) Share {
	if at, ok := slices.BinarySearchFunc(shares, osd, func(s Share, osd int) int { return s.OSD - osd }); ok {
		return shares[at]
	}
	return Share{OSD: osd}
}

// fillAfter is an OSD's fill after recovery. Measured use that the pools' data does not explain grows with that data.
func (e *estimate) fillAfter(osd int, gains [][]float64, storedGB []float64) float64 {
	otherGB := e.room().otherGB[osd]
	gb, growth := otherGB, 0.0
	for i, p := range e.pools {
		gb += storedGB[i] * shareOn(p.shares, osd).GB
		for _, m := range p.membersOf(osd) {
			gb += storedGB[i] * gains[i][m.kind] / float64(p.pgs*e.cluster.Pools[i].needed())
			growth = max(growth, gains[i][m.kind]/p.loads[m.kind].fullest)
		}
	}
	return round(max(gb+max(otherGB, 0)*growth, 0) / e.cluster.OSDs[osd].SizeGB)
}

// fill finds each pool's fullest OSD after recovery.
func (e *estimate) fill(losses []PoolLoss, gains [][]float64, outage Outage, storedGB []float64) {
	stopped := slices.Concat(outage.Down, outage.Out)
	slices.Sort(stopped)
	for _, osds := range e.groups() {
		at := slices.IndexFunc(osds, func(osd int) bool { _, gone := slices.BinarySearch(stopped, osd); return !gone })
		if at < 0 {
			continue
		}
		fill := e.fillAfter(osds[at], gains, storedGB)
		for i, p := range e.pools {
			for _, m := range p.membersOf(osds[at]) {
				loss := &losses[i]
				if loss.FullestOSD < 0 || fill > loss.FullestFill {
					loss.FullestOSD, loss.FullestFill = e.cluster.OSDs[osds[at]].ID, fill
				}
				loss.RecoveryFits = loss.RecoveryFits && (gains[i][m.kind] == 0 || fill <= e.cluster.Ratios.Backfillfull)
			}
		}
	}
}
