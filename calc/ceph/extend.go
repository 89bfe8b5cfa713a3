package ceph

import (
	"math"
	"slices"
)

// known is the part of a cluster that Ceph's own output describes, without the OSDs and pools that are only planned.
type known struct {
	Layout
	model   *estimate // the same cluster, for the pools' reach
	poolAt  []int     // by pool of the whole cluster: its index here, or -1
	osdAt   []int     // likewise
	fullest []float64 // by OSD: what ranks it among the fullest
}

// knownPart is nil if that is the whole cluster or nothing.
func knownPart(c *Cluster) (*known, error) {
	if !slices.ContainsFunc(c.OSDs, func(o OSD) bool { return !o.Planned }) {
		return nil, nil
	}
	part, k := *c, &known{}
	part.OSDs, k.osdAt = keep(c.OSDs, func(o *OSD) bool { return !o.Planned })
	part.Pools, k.poolAt = keep(c.Pools, func(p *PoolSpec) bool { return p.PGNum > 0 || c.Crush == nil || !c.HasOSDMap })
	if len(part.OSDs) == len(c.OSDs) && len(part.Pools) == len(c.Pools) {
		return nil, nil
	}
	var err error
	if k.Layout, err = NewLayout(&part); err != nil {
		return nil, err
	}
	if k.model, err = reachOfPools(&part); err != nil {
		return nil, err
	}
	room := NewRoom(k.Layout)
	stored := slices.Clone(room.StoredGB)
	for i := range stored {
		stored[i]++ // so that empty pools count too
	}
	k.fullest = room.dataOnOSDs(stored)
	return k, nil
}

// keep gives some of a list, and where each of the whole list is among them, or -1.
func keep[T any](all []T, wanted func(*T) bool) (kept []T, at []int) {
	at = slices.Repeat([]int{-1}, len(all))
	for i := range all {
		if wanted(&all[i]) {
			at[i], kept = len(kept), append(kept, all[i])
		}
	}
	return kept, at
}

// redrawn is how fast an OSD loses its lead on the estimate. When a part q of its PGs leave by chance,
// their number varies by the root of q. It is fitted to built maps; docs/fidelity.md has the check.
const redrawn = 2

// extend gives a pool of the whole cluster its shares, if the known part has any of it.
//
// A known OSD that is fuller than the estimate stays so for the part of its data that stays. One that
// is emptier cannot count on staying so. A planned OSD takes the ratio of the fullest.
func (k *known) extend(e *estimate, pool int) bool {
	at := k.poolAt[pool]
	if at < 0 || len(k.Shares(at)) == 0 {
		return false
	}
	was, p, spec := k.model.pools[at], e.pools[pool], &e.cluster.Pools[pool]
	if m, exact := k.Layout.(*Mapping); exact {
		was.deviation = m.balancedTo(at, was.reach)
		p.deviation = was.deviation
	}
	k.model.spreadPool(at, spec.PGNum)
	e.spreadPool(pool, spec.PGNum)

	ratios, planned, top := make([]float64, len(p.shares)), 1.0, 0.0
	for i, s := range p.shares {
		osd := k.osdAt[s.OSD]
		if osd < 0 {
			continue
		}
		fullest, mean := was.partsOn(osd)
		fullestNow, meanNow := p.partsOn(s.OSD)
		held := shareOn(k.Shares(at), osd).GB * float64(spec.needed())
		stays := min(meanNow/mean, 1)
		if held < fullest {
			stays = max(1-redrawn*math.Sqrt(1-stays), 0)
		}
		// New OSDs only take data away, unless they make the failure domains less even.
		ratios[i] = min(math.Pow(held/fullest, stays), held/min(fullest, fullestNow))
		if fill := k.fullest[osd] / e.cluster.OSDs[s.OSD].disk().weight; fill > top && ratios[i] > 0 {
			top, planned = fill, ratios[i]
		}
	}
	for i := range p.shares {
		s := &p.shares[i]
		if k.osdAt[s.OSD] < 0 {
			ratios[i] = planned
		}
		fullest, _ := p.partsOn(s.OSD)
		part := min(fullest*ratios[i], 1)
		s.PGs, s.GB = max(int(math.Round(part*float64(p.pgs))), 1), part/float64(spec.needed())
	}
	p.shares = slices.DeleteFunc(p.shares, func(s Share) bool { return s.GB == 0 })
	return true
}

// partsOn is the part of the pool's PGs on an OSD if it is the fullest of its kind, and on average.
func (p *poolEstimate) partsOn(osd int) (fullest, mean float64) {
	for _, m := range p.membersOf(osd) {
		fullest += p.loads[m.kind].fullest / float64(p.pgs)
		mean += p.loads[m.kind].mean / float64(p.pgs)
	}
	return fullest, mean
}

// balancedTo is the deviation that a real pool is kept within, as far as its map shows.
func (m *Mapping) balancedTo(pool int, r *reach) float64 {
	c, worst := m.cluster, 1.0
	for _, o := range r.members {
		if k := &r.kinds[o.kind]; !c.OSDs[o.osd].Down {
			worst = max(worst, math.Abs(float64(shareOn(m.Shares(pool), o.osd).PGs)-float64(c.Pools[pool].PGNum)*r.choices[k.choice].target*k.weight))
		}
	}
	switch {
	case len(c.Pools[pool].Upmaps) > 0 && !c.NoBalancer:
		return min(c.deviation(), math.Ceil(worst))
	case worst > c.deviation(): // a balancer would have acted
		return math.Inf(1)
	}
	return c.deviation()
}
