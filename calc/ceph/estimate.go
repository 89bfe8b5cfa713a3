package ceph

import (
	"cmp"
	"math"
	"slices"
	"sync"
)

// estimate is the Layout of a cluster whose PGs cannot be mapped. It works on kinds of OSD, and
// gives each OSD what the fullest of its kind holds once the autoscaler and the balancer are done.
type estimate struct {
	cluster *Cluster
	pools   []*poolEstimate
	room    func() *Room
	groups  func() [][]int
	fullest func() []bool // by OSD: it leads its group
}

type poolEstimate struct {
	*reach
	pgs       int
	deviation float64 // +Inf without a balancer
	loads     []load  // by kind
	shares    []Share
	down      []int // the OSDs that are down and in
}

func newEstimate(c *Cluster) (*estimate, error) {
	e, err := reachOfPools(c)
	if err != nil {
		return nil, err
	}
	known, err := knownPart(c)
	if err != nil {
		return nil, err
	}
	for i, p := range e.pools {
		if known != nil && known.extend(e, i) {
			continue
		}
		e.spreadPool(i, c.Pools[i].PGNum)
		if known == nil {
			p.followMeasuredUse(c, &c.Pools[i])
		}
	}
	return e, nil
}

// reachOfPools is an estimate that has yet to spread its pools.
func reachOfPools(c *Cluster) (*estimate, error) {
	e := &estimate{cluster: c}
	e.room, e.groups = sync.OnceValue(func() *Room { return NewRoom(e) }), sync.OnceValue(e.groupOSDs)
	e.fullest = sync.OnceValue(e.findFullest)
	type placement struct {
		rule        int
		root, class string
		take        take
	}
	reaches := map[placement]*reach{} // most pools lie alike
	for i := range c.Pools {
		p := &c.Pools[i]
		key := placement{p.CrushRule, p.Root, p.Class, p.ownTake()}
		if reaches[key] == nil {
			var err error
			if reaches[key], err = newReach(c, p); err != nil {
				return nil, err
			}
		}
		e.pools = append(e.pools, &poolEstimate{reach: reaches[key], deviation: c.deviation()})
	}
	return e, nil
}

// deviation is +Inf without a balancer.
func (c *Cluster) deviation() float64 {
	if c.NoBalancer {
		return math.Inf(1)
	}
	return float64(cmp.Or(c.UpmapMaxDeviation, DefaultUpmapMaxDeviation))
}

func hasPlanned(c *Cluster) bool {
	return slices.ContainsFunc(c.OSDs, func(o OSD) bool { return o.Planned })
}

// spreadPool gives a pool its shares with so many PGs, or with 0 the autoscaler's.
func (e *estimate) spreadPool(pool, pgs int) {
	p, spec := e.pools[pool], &e.cluster.Pools[pool]
	if p.pgs = pgs; pgs == 0 {
		p.pgs = e.autoscale(pool)
	}
	p.loads = p.spread(p.pgs, p.deviation)
	shares := make([]Share, len(p.loads)) // by kind
	for i, l := range p.loads {
		held := max(math.Floor(l.fullest+1e-6), 1)
		shares[i] = Share{PGs: int(held), GB: dataIn(held, p.pgs) / float64(spec.needed())}
	}
	p.shares = make([]Share, 0, len(p.members))
	for _, m := range p.members {
		switch last, s := len(p.shares)-1, shares[m.kind]; {
		case e.cluster.OSDs[m.osd].Down:
			p.down = append(p.down, m.osd)
		case last >= 0 && p.shares[last].OSD == m.osd:
			p.shares[last].PGs += s.PGs
			p.shares[last].GB += s.GB
		default:
			p.shares = append(p.shares, Share{m.osd, s.PGs, s.GB})
		}
	}
}

// followMeasuredUse raises the share of each OSD that is fuller than the estimate allows for,
// as it is without a balancer. New data will fall as the old did. Where nearly all
// the use is this pool's, the measure is its real share, and may be lower too.
func (p *poolEstimate) followMeasuredUse(c *Cluster, spec *PoolSpec) {
	const telling = 0.05 // the least fill that says more about PGs than about BlueStore's own use
	const nearlyAll = 0.9
	type total struct{ usedGB, sizeGB, pgs float64 }
	byClass, usedGB := map[string]total{}, 0.0
	for _, m := range p.members {
		if o := &c.OSDs[m.osd]; o.UsedGB != nil && !o.Down {
			t := byClass[o.Class]
			byClass[o.Class] = total{t.usedGB + *o.UsedGB, t.sizeGB + o.SizeGB, t.pgs + p.loads[m.kind].mean}
			usedGB += *o.UsedGB
		}
	}
	alone := spec.StoredGB*spec.Overhead() >= nearlyAll*usedGB
	for i := range p.shares {
		s := &p.shares[i]
		if o := &c.OSDs[s.OSD]; o.UsedGB != nil {
			t := byClass[o.Class]
			pgs := min(t.pgs**o.UsedGB/t.usedGB, float64(p.pgs))
			if gb := pgs / float64(p.pgs*spec.needed()); t.usedGB > telling*t.sizeGB && (gb > s.GB || alone && gb > s.GB/2) { // one far emptier is still being filled
				s.PGs, s.GB = int(math.Round(pgs)), gb
			}
		}
	}
}

func (e *estimate) Cluster() *Cluster { return e.cluster }

func (e *estimate) Shares(pool int) []Share { return e.pools[pool].shares }

func (e *estimate) Estimated() string {
	switch c := e.cluster; {
	case c.Crush != nil && c.HasOSDMap:
		return "Ceph's maps do not list every OSD and pool; once they do, importing `ceph report` makes this exact"
	case c.Crush != nil:
		return "the OSD map is not known; importing `ceph osd dump -f json` too makes this exact"
	case c.HasOSDMap:
		return "the CRUSH map is not known; importing `ceph osd crush dump` too makes this exact"
	}
	return "Ceph's maps are not known; importing `ceph report` makes this exact"
}
