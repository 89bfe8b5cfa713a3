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

type pool struct {
	name           string
	size, minSize  int
	erasure, ofRBD bool
}

func (c *Cluster) readPool(e entry) {
	const erasureType = 3
	p := pool{
		name: e.text("pool_name"), size: int(e.count("size")), minSize: int(e.count("min_size")),
		erasure: e.count("type") == erasureType, ofRBD: strings.Contains(e.text("application_metadata"), `"rbd"`),
	}
	if p.minSize < 1 || p.minSize > p.size || p.size > 100 {
		e.problems.Addf(e.at, "a pool cannot have size %d and min_size %d", p.size, p.minSize)
	}
	c.pools = append(c.pools, p)
}

// describePools picks the pool that guests' disks are in: the inventory has only one.
func (c *Cluster) describePools(whole *records.Ceph) {
	if len(c.pools) == 0 {
		c.into.Notef("Ceph's pool is taken to have 3 replicas and min_size 2; add `%s`", found.PoolList)
		return
	}
	pools := c.pools
	if slices.ContainsFunc(pools, func(p pool) bool { return p.ofRBD }) {
		pools = slices.DeleteFunc(slices.Clone(pools), func(p pool) bool { return !p.ofRBD })
	}
	chosen := pools[max(0, slices.IndexFunc(pools, func(p pool) bool { return p.name == "vms" }))]
	if slices.ContainsFunc(pools, func(p pool) bool { return p.size != chosen.size || p.minSize != chosen.minSize }) {
		c.into.Notef("Ceph's pools differ in size or min_size; the inventory has those of %s", chosen.name)
	}
	if chosen.erasure {
		c.into.Notef("the pool %s is erasure-coded; set ceph.ec to the k and m of `ceph osd erasure-code-profile get PROFILE`", chosen.name)
		return
	}
	whole.Replicas, whole.MinSize = &chosen.size, &chosen.minSize
}
