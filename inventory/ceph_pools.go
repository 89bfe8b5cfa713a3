package inventory

import (
	"slices"
)

// What OpenStack keeps in a pool.
const (
	UseEphemeral = "ephemeral"
	UseVolumes   = "volumes"
	UseImages    = "images"
)

// CephPool is what OpenStack keeps in one pool. Its settings are in the Cloud's CephCluster.
type CephPool struct {
	Name string
	Use  []string
	// StoredGB is the data in it, before replication. If it is nil, the full size of the guests' disks stands in.
	StoredGB *float64
	// Grows marks a pool whose data a forecast lets grow on its own. No file sets it.
	Grows bool
}

// HoldsGuests reports whether new guests' disks or volumes go to the pool.
func (p *CephPool) HoldsGuests() bool {
	return slices.Contains(p.Use, UseEphemeral) || slices.Contains(p.Use, UseVolumes)
}

// Counts says what answers take for the pool's data: "stored" where that is measured or stated, and else "provisioned".
func (p *CephPool) Counts() string {
	if p.StoredGB == nil {
		return "provisioned"
	}
	return "stored"
}

// ProvisionedByPool is the full size of the guests' disks and volumes in each pool.
func (c *Cloud) ProvisionedByPool() []float64 {
	gb := make([]float64, len(c.Ceph.Pools))
	if c.outside != nil {
		copy(gb, c.outside.provisionedGB)
	}
	for i := range c.Instances {
		guest := &c.Instances[i]
		gb[c.Ceph.VolumesPool] += float64(guest.CephGB(false))
		if guest.Host != NoHost && c.Hosts[guest.Host].OnCeph {
			gb[c.Hosts[guest.Host].CephPool] += float64(guest.NovaDiskGB())
		}
	}
	return gb
}

// StoredByPool is the data in each pool, before replication: as stated, or else as provisioned.
func (c *Cloud) StoredByPool() []float64 {
	gb := make([]float64, len(c.Ceph.Pools))
	if slices.ContainsFunc(c.Ceph.Pools, func(p CephPool) bool { return p.StoredGB == nil }) {
		gb = c.ProvisionedByPool()
	}
	for i, pool := range c.Ceph.Pools {
		gb[i] = or(pool.StoredGB, gb[i])
	}
	return gb
}

// StoredGB is the data in all pools together.
func (c *Cloud) StoredGB() (sum float64) {
	for _, gb := range c.StoredByPool() {
		sum += gb
	}
	return sum
}

// MeasuredGB is StoredGB where the inventory states it for some pool, and nil where the guests' disks stand in for it.
func (c *Cloud) MeasuredGB() *float64 {
	if !slices.ContainsFunc(c.Ceph.Pools, func(p CephPool) bool { return p.StoredGB != nil }) {
		return nil
	}
	return new(c.StoredGB())
}

// WithStored is the cloud with this much data in all pools together: the pool of
// volumes makes up the difference. Nil leaves every pool's data to the guests' disks.
func (c *Cloud) WithStored(gb *float64) *Cloud {
	if gb != nil {
		return c.WithMoreStored(c.Ceph.VolumesPool, *gb-c.StoredGB())
	}
	changed := c.withOwnPools()
	for i := range changed.Ceph.Pools {
		changed.Ceph.Pools[i].StoredGB = nil
	}
	return changed
}

// WithMoreStored is the cloud with more data, which belongs to no guest, in one pool.
func (c *Cloud) WithMoreStored(pool int, gb float64) *Cloud {
	changed := c.withOwnPools()
	changed.Ceph.Pools[pool].StoredGB = new(max(0, c.StoredByPool()[pool]+gb))
	return changed
}

func (c *Cloud) withOwnPools() *Cloud {
	changed := *c
	changed.Ceph.Pools = slices.Clone(c.Ceph.Pools)
	return &changed
}
