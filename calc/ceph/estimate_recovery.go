package ceph

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
)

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
