package ceph

import (
	"slices"
	"strings"

	"github.com/novacalc/novacalc/inventory/openstack/internal/records"
	"github.com/novacalc/novacalc/inventory/openstack/internal/saved/found"
)

// readSpace reads `ceph df`.
func (c *Cluster) readSpace(d *found.Document) error {
	var space struct {
		Stats struct {
			Total found.Amount `json:"total_bytes"`
		} `json:"stats"`
		Pools []struct {
			Stats struct {
				Stored *found.Amount `json:"stored"`
				Used   found.Amount  `json:"bytes_used"`
			} `json:"stats"`
		} `json:"pools"`
	}
	if err := d.Decode(&space); err != nil {
		return err
	}
	if space.Stats.Total == 0 {
		return d.At.Problemf("stats.total_bytes is missing or 0").WithFix("save `" + found.CephDF + "`")
	}
	var stored found.Amount
	for _, pool := range space.Pools {
		if pool.Stats.Stored != nil {
			stored += *pool.Stats.Stored
		} else { // before Nautilus, bytes_used did not count the replicas
			stored += pool.Stats.Used
		}
	}
	if c.usedGB == nil {
		c.rawGB, c.usedGB = gibibytes(space.Stats.Total), gibibytes(stored)
	} else if *c.usedGB != *gibibytes(stored) {
		c.into.NoteOn(d.At.File, "left out, since another file has `ceph df` with other figures")
	}
	return nil
}

const mostCopies = 100

type pool struct {
	name           string
	size, minSize  int
	rule           int
	erasure, ofRBD bool
}

func (c *Cluster) readPool(e entry) {
	const erasureType = 3
	p := pool{
		name: e.text("pool_name"), size: int(e.count("size")), minSize: int(e.count("min_size")), rule: int(e.count("crush_rule")),
		erasure: e.count("type") == erasureType, ofRBD: strings.Contains(e.text("application_metadata"), `"rbd"`),
	}
	if p.minSize < 1 || p.minSize > p.size || p.size > mostCopies {
		e.problems.Addf(e.at, "a pool cannot have size %d and min_size %d", p.size, p.minSize)
	}
	c.pools = append(c.pools, p)
}

// guestsPool picks the pool that guests' disks are in, for the inventory has only one. It is nil if none is listed.
func (c *Cluster) guestsPool() *pool {
	pools := c.pools
	if len(pools) == 0 {
		return nil
	}
	if slices.ContainsFunc(pools, func(p pool) bool { return p.ofRBD }) {
		pools = slices.DeleteFunc(slices.Clone(pools), func(p pool) bool { return !p.ofRBD })
	}
	chosen := pools[max(0, slices.IndexFunc(pools, func(p pool) bool { return p.name == "vms" }))]
	if slices.ContainsFunc(pools, func(p pool) bool {
		return p.size != chosen.size || p.minSize != chosen.minSize || p.rule != chosen.rule
	}) {
		c.into.Notef("Ceph's pools differ in size, min_size or rule; the inventory has those of %s", chosen.name)
	}
	return &chosen
}

func (c *Cluster) describeCopies(whole *records.Ceph, p *pool) {
	switch {
	case p == nil:
		c.into.Notef("Ceph's pool is taken to have 3 replicas and min_size 2; add `%s`", found.PoolList)
	case p.erasure:
		c.describeCode(whole, p)
	default:
		whole.Replicas, whole.MinSize = &p.size, &p.minSize
		if len(c.codes) > 0 {
			c.into.Notef("the erasure code is left out, since the pool %s is replicated; if guests' data is in another, set ceph.ec", p.name)
		}
	}
}
