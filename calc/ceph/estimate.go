package ceph

import (
	"cmp"
	"math"
	"sync"
)

// estimate is the Layout of a cluster whose PGs cannot be mapped. It works on kinds of OSD, and
// gives each OSD what the fullest of its kind holds once the autoscaler and the balancer are done.
type estimate struct {
	cluster   *Cluster
	pools     []*poolEstimate
	deviation []float64 // by pool; +Inf without a balancer
	groups    func() []osdGroup
}

type poolEstimate struct {
	*reach
	pgs    int
	loads  []load // by kind
	shares []Share
	down   []int // the OSDs that are down and in
}

func newEstimate(c *Cluster) (*estimate, error) {
	e := &estimate{cluster: c}
	e.groups = sync.OnceValue(e.groupOSDs)
	for i := range c.Pools {
		r, err := newReach(c, &c.Pools[i])
		if err != nil {
			return nil, err
		}
		e.pools = append(e.pools, &poolEstimate{reach: r})
		e.deviation = append(e.deviation, float64(cmp.Or(c.UpmapMaxDeviation, DefaultUpmapMaxDeviation)))
	}
	for i, p := range e.pools {
		if p.pgs = cmp.Or(c.Pools[i].PGPNum, c.Pools[i].PGNum); p.pgs == 0 {
			p.pgs = e.autoscale(i)
		}
		p.loads = p.spread(p.pgs, e.deviation[i])
		e.share(i)
	}
	return e, nil
}

func (e *estimate) share(pool int) {
	p := e.pools[pool]
	gb := 1 / float64(p.pgs*e.cluster.Pools[pool].needed())
	p.shares = make([]Share, 0, len(p.members))
	for _, m := range p.members {
		pgs := math.Floor(p.loads[m.kind].fullest + 1e-6)
		switch last := len(p.shares) - 1; {
		case e.cluster.OSDs[m.osd].Down:
			p.down = append(p.down, m.osd)
		case last >= 0 && p.shares[last].OSD == m.osd:
			p.shares[last].PGs += int(pgs)
			p.shares[last].GB += pgs * gb
		case pgs > 0:
			p.shares = append(p.shares, Share{m.osd, int(pgs), pgs * gb})
		}
	}
}

func (e *estimate) Cluster() *Cluster { return e.cluster }

func (e *estimate) Shares(pool int) []Share { return e.pools[pool].shares }

func (e *estimate) Estimated() string {
	c, planned := e.cluster, 0
	for i := range c.OSDs {
		if c.OSDs[i].Planned {
			planned++
		}
	}
	switch {
	case planned > 0 && planned < len(c.OSDs):
		return "Ceph does not list some of the OSDs; once it does, importing `ceph report` makes this exact"
	case c.Crush != nil:
		return "the OSD map is not known; importing `ceph osd dump -f json` too makes this exact"
	case c.HasOSDMap:
		return "the CRUSH map is not known; importing `ceph osd crush dump` too makes this exact"
	}
	return "Ceph's maps are not known; importing `ceph report` makes this exact"
}
