package storage

import (
	"slices"

	"github.com/novacalc/novacalc/calc/ceph"
)

// countMissingCopies lowers the room of a degraded cluster, where copies that are missing take no space for now.
// They come back or are rebuilt, so each pool gets the lesser room of the two.
func (r *Result) countMissingCopies(c *Cluster, lost selection) error {
	if r.Undersized == 0 || len(lost.osds) == 0 {
		return nil
	}
	rebuilt, err := c.after(selection{}, lost)
	if err != nil {
		return err
	}
	back, err := c.allUp()
	if err != nil {
		return err
	}
	for i := range r.Pools {
		pool := &r.Pools[i]
		if pool.lowerTo(rebuilt.room.Pool(i)); pool.Undersized > 0 {
			pool.lowerTo(back.Pool(i))
		}
	}
	return nil
}

func (p *Pool) lowerTo(other ceph.PoolRoom) {
	if !p.Known || !other.Known {
		return
	}
	left := other.LeftGB
	if left.Nearfull < p.LeftGB.Nearfull {
		p.LimitedBy, p.OSD = other.LimitedBy, other.OSD
	}
	p.LeftGB = ceph.Sizes{
		Nearfull: min(p.LeftGB.Nearfull, left.Nearfull), Backfillfull: min(p.LeftGB.Backfillfull, left.Backfillfull), Full: min(p.LeftGB.Full, left.Full),
	}
}

// allUp is the room once the OSDs that are down and in are back.
func (c *Cluster) allUp() (*ceph.Room, error) {
	down := c.downAndIn().osds
	if len(down) == 0 {
		return c.room, nil
	}
	spec := *c.spec()
	spec.OSDs = slices.Clone(spec.OSDs)
	for _, i := range down {
		spec.OSDs[i].Down = false
	}
	room, err := ceph.RoomOf(&spec)
	if err != nil {
		return nil, err
	}
	return room.With(c.room.StoredGB), nil
}

// newHostIn names the failure domain, larger than a host, in which advice puts a pool's new host.
func (c *Cluster) newHostIn(pool int, advice []ceph.Advice) string {
	kind, osds := c.spec().Pools[pool].FailureDomain, c.spec().OSDs
	for _, a := range advice {
		i := slices.IndexFunc(osds, func(o ceph.OSD) bool { return o.Location["host"] == a.Like })
		if a.Change == ceph.AddHost && i >= 0 && kind != "host" && osds[i].Location[kind] != "" {
			return kind + " " + osds[i].Location[kind]
		}
	}
	return ""
}
