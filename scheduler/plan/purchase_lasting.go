package plan

import (
	"math"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/migration"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
)

// lastingFailure sees, in a series of ever larger trials that fail, when more nodes cannot help.
type lastingFailure struct {
	seen []poolSizes
}

// poolSizes is what each of Ceph's pools would hold alone, with so many new nodes.
type poolSizes struct {
	nodes int
	gb    []float64
}

func (l *lastingFailure) lasts(t *trial) bool {
	switch {
	case t.added < t.of.enlarged.added:
		return false
	case t.check.Failure.Limit == outage.LimitCeph:
		return l.lastsInCeph(t)
	}
	for kind, n := range t.nodes {
		if n > 0 && !t.of.nodes[kind].StorageOnly() && (t.lacksHeadroom || !t.hasIdleNodes(kind)) {
			return false
		}
	}
	return true
}

// lastsInCeph reports that each pool is either nearly empty, so that it does not lack space, or has not grown with four times the nodes.
func (l *lastingFailure) lastsInCeph(t *trial) bool {
	const times, nearlyEmpty, leastGain = 4, 0.1, 0.01
	pools, now := t.Storage().Pools, poolSizes{nodes: t.added}
	for p, pool := range pools {
		gb := math.Inf(1)
		for _, bound := range pool.Bounds {
			gb = min(gb, bound.CapacityGB/bound.PerGB[p])
		}
		now.gb = append(now.gb, gb)
	}
	l.seen = append(l.seen, now)
	// Among many hosts, a few nodes change too little to judge by.
	earlier := slices.IndexFunc(l.seen, func(s poolSizes) bool { return times*s.nodes > t.added }) - 1
	if earlier < 0 || t.added < len(t.Hosts)-t.added {
		return false
	}
	var largest int64 // the guest that was refused may be this one
	for i := range t.of.coming {
		r := &t.of.coming[i]
		if largest = max(largest, r.CephGB(true)); r.Atomic {
			largest = max(largest, r.CephGB(true)*int64(r.Count))
		}
	}
	for p, pool := range pools {
		before := l.seen[earlier].gb[p]
		grows := now.gb[p] > before+leastGain*math.Abs(before)
		if grows && pool.Used()+float64(largest) > nearlyEmpty*(1-t.of.headroom)*now.gb[p] {
			return false
		}
	}
	return true
}

// hasIdleNodes reports that every site has an empty node of the kind for each guest that could want one at once.
func (t *trial) hasIdleNodes(kind int) bool {
	var most, down int
	for _, h := range t.Hosts {
		if !h.Up {
			down += len(h.Guests)
		}
	}
	for _, domain := range t.checker.Domains() {
		most = max(most, migration.CountGuests(domain.Hosts))
	}
	wanted := t.of.Losses*(most+1) + down + t.partly + 1
	sites, idle, enough := t.of.sites[kind], map[string]int{}, 0
	for _, h := range t.newHosts(kind) {
		site := h.Zone
		if len(sites.racks) >= max(1, len(sites.zones)) {
			site = h.Rack
		}
		if len(h.Guests) == 0 {
			if idle[site]++; idle[site] == wanted {
				enough++
			}
		}
	}
	return enough >= sites.spread()
}
