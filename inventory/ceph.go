package inventory

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/calc/ceph"
)

// poolHosts gives each host the OSDs that a pool can use, at their mean size.
// Those that are out count as down, if the pool has too few failure domains without them.
func (c *Cloud) poolHosts(cluster *hostedCluster, pool int) []ceph.Host {
	spec := &cluster.Pools[pool]
	hosts := c.hostsOfPool(cluster, spec, false)
	if len(c.Ceph.source.mapped) > 0 && ceph.New(spec.Rule, hosts).Space().Domains < spec.Width() {
		return c.hostsOfPool(cluster, spec, true)
	}
	return hosts
}

func (c *Cloud) hostsOfPool(cluster *hostedCluster, spec *ceph.PoolSpec, withOut bool) []ceph.Host {
	hosts := make([]ceph.Host, len(c.AllHosts()))
	for i, h := range c.AllHosts() {
		host := ceph.Host{Domain: cluster.domain(h, spec.FailureDomain), Down: !h.Up}
		for _, osd := range cluster.osdsOf[i] {
			if o := &cluster.OSDs[osd]; serves(o, spec) && (o.Reweight > 0 || withOut) {
				host.OSDs++
				host.OSDSizeGB += (o.SizeGB - host.OSDSizeGB) / float64(host.OSDs)
				if o.Down || o.Reweight == 0 {
					host.OSDsDown++
				}
			}
		}
		hosts[i] = host
	}
	return hosts
}

func serves(o *ceph.OSD, pool *ceph.PoolSpec) bool {
	if o.Weight == 0 && !o.Planned || pool.Class != "" && o.Class != "" && o.Class != pool.Class {
		return false
	}
	if pool.Root == "" || o.Location["root"] == pool.Root {
		return true
	}
	for _, bucket := range o.Location {
		if bucket == pool.Root {
			return true
		}
	}
	return false
}

// CephDown names the first few hosts with OSDs that are down; it is empty if there is none.
func (c *Cloud) CephDown() string {
	return c.osdHosts(func(h *Host) bool { return !h.Up || h.OSDsDown > 0 })
}

// CephUnsized names the first few hosts with OSDs of unknown size.
func (c *Cloud) CephUnsized() string {
	return c.osdHosts((*Host).OSDsUnsized)
}

// CephGuess says that the data stored is an upper bound, for an answer that turns on it; it is empty if that is stated.
func (c *Cloud) CephGuess() string {
	switch {
	case !slices.ContainsFunc(c.Ceph.Pools, func(p CephPool) bool { return p.HoldsGuests() && p.StoredGB == nil }):
		return ""
	case len(c.Ceph.Pools) > 1:
		return "every disk is counted at its full size: give each pool's stored_gb if they hold less"
	}
	return "every disk is counted at its full size: give used_gb under ceph if they hold less"
}

// CephRackless names the first few hosts with OSDs that lack the rack that Ceph goes by.
func (c *Cloud) CephRackless() string {
	if c.Ceph.FailureDomain != "rack" {
		return ""
	}
	cluster := c.cephModel().cluster()
	return c.osdHosts(func(h *Host) bool { return cluster.domain(h, "rack") == noRack })
}

const noRack = "(no rack)"

// domain is a host's failure domain of this kind.
func (c *hostedCluster) domain(h *Host, kind string) string {
	if own := c.osdsOf[h.Index]; kind != "host" && len(own) > 0 && c.OSDs[own[0]].Location[kind] != "" {
		return c.OSDs[own[0]].Location[kind]
	}
	switch kind {
	case "rack":
		return cmp.Or(h.Rack, noRack)
	case "zone":
		return h.Zone
	}
	return h.Name
}

// monsPlaced reports that it is known of every host whether it runs a monitor.
func (c *Ceph) monsPlaced() bool { return c.Mons != nil && len(c.MonsUnplaced) == 0 }

// osdHosts names the first few hosts with OSDs that match; it is empty if none does.
func (c *Cloud) osdHosts(matches func(*Host) bool) string {
	var names []string
	for _, h := range c.AllHosts() {
		if h.OSDs > 0 && matches(h) {
			names = append(names, h.Name)
		}
	}
	return firstFew(names)
}
