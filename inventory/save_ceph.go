package inventory

import (
	"slices"

	"github.com/novacalc/novacalc/internal/document"
)

// cephEntry is the ceph section as its files gave it, with the data stored now.
func (c *Cloud) cephEntry() *document.Ceph {
	e := or(c.stated.Ceph, document.Ceph{})
	e.UsedGB, e.Mons, e.MonsDown = nil, c.Ceph.Mons, c.Ceph.MonsDown
	if c.Ceph.source.stale && e.Map != nil {
		e.Map = new(*e.Map)
		e.Map.OSDs = slices.Clone(e.Map.OSDs)
		for i, osd := range e.Map.OSDs {
			e.Map.OSDs[i] = new(*osd)
			e.Map.OSDs[i].UsedGB = nil
		}
	}
	if len(e.Pools) == 0 {
		if e.UsedGB = c.Ceph.Pools[0].StoredGB; e.EC == nil {
			e.Replicas = new(int64(c.Ceph.Replicas))
		}
		if !c.Ceph.source.measured() || c.StoredGB() == c.Ceph.source.given.Pools[0].StoredGB {
			return &e
		}
		e.UsedGB, e.Pools = nil, []*document.CephPool{{Name: c.Ceph.Pools[0].Name}}
	}
	e.Pools = slices.Clone(e.Pools)
	cluster, measured := c.CephCluster(), c.Ceph.source.measured()
	for p, gb := range c.StoredByPool() {
		pool := new(*e.Pools[p])
		pool.StoredGB, pool.AddedGB, pool.MaxAvailGB = c.Ceph.Pools[p].StoredGB, nil, cluster.Pools[p].MaxAvailGB
		if then := cluster.Pools[p].StoredGB; measured && gb != then { // what Ceph measured goes with the data that it had then
			pool.StoredGB, pool.AddedGB = &then, new(gb-then)
		}
		e.Pools[p] = pool
	}
	return &e
}

// writeDisks lists the disks of a new node whose model has them from ceph.map.
func (c *Cloud) writeDisks(h *Host, e *document.Host) {
	if !h.added || h.OutsidePool || h.OSDsUnsized() || len(h.Disks) == 0 || len(c.Ceph.source.mapped) == 0 {
		return
	}
	e.OSDs, e.OSDSizeGB, e.OSDSizeTB, e.Disks = nil, nil, nil, nil
	for _, disks := range h.Disks {
		e.Disks = append(e.Disks, &document.Disks{Count: new(int64(disks.Count)), SizeGB: &disks.SizeGB, Class: disks.Class, Type: disks.Type})
	}
}
