package inventory

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/calc/ceph/crush"
	"github.com/novacalc/novacalc/internal/diag"
)

// assumeWorst lays out a cluster in which each host without a rack has one of its own, each host that may hold
// copies has an OSD, and a pool that may lie anywhere lies on every OSD. It is nil if the inventory leaves none of that open.
func (a *CephAvailability) assumeWorst(known *ceph.Cluster) ceph.Layout {
	c, cluster := a.cloud, *known
	hosts, unlisted := c.AllHosts(), c.CephUnlisted()
	byRack := slices.ContainsFunc(cluster.Pools, func(p ceph.PoolSpec) bool { return p.FailureDomain == "rack" })
	rackless := func(osd int) bool { return byRack && cluster.OSDs[osd].Location["rack"] == noRack }
	var changed []int
	for i, h := range hosts {
		own := a.Hosts[i].OSDs
		if a.Hosts[i].assumedOSDs = own; len(own) == 0 && (unlisted || h.OSDs > 0) || len(own) > 0 && rackless(own[0]) {
			changed = append(changed, i)
		}
	}
	for i := len(hosts); i < len(a.Hosts); i++ {
		a.Hosts[i].assumedOSDs = a.Hosts[i].OSDs
	}
	if cluster.Crush != nil && !slices.ContainsFunc(cluster.OSDs, func(o ceph.OSD) bool { return o.Planned }) {
		changed = nil
	}
	if widened := a.widenPools(&cluster, unlisted); !widened && len(changed) == 0 {
		return nil
	}
	cluster.OSDs = slices.Clone(cluster.OSDs)
	for _, i := range changed {
		h, own := hosts[i], &a.Hosts[i].assumedOSDs
		if len(*own) == 0 {
			osd := ceph.OSD{Host: h.Name, Reweight: crush.One, Planned: true, Down: !h.Up || h.OSDsDown > 0, Location: osdPlaces{}.locate(h, "")}
			if n := len(cluster.OSDs); n > 0 {
				osd.ID, osd.Class = cluster.OSDs[n-1].ID+1, cluster.Pools[c.Ceph.MainPool].Class
			}
			*own, cluster.OSDs = []int{len(cluster.OSDs)}, append(cluster.OSDs, osd)
			a.Hosts[i].OSDsDown = osd.Down
		}
		location := maps.Clone(cluster.OSDs[(*own)[0]].Location)
		location["rack"] = cmp.Or(h.Rack, noRack+h.Name)
		for _, osd := range *own {
			cluster.OSDs[osd].Location = location
		}
	}
	layout, err := ceph.NewLayout(&cluster)
	if err != nil { // its rules have been read before
		return nil
	}
	return layout
}

// widenPools puts each pool that may lie anywhere on all OSDs. It reports whether that adds an OSD to any.
func (a *CephAvailability) widenPools(cluster *ceph.Cluster, all bool) (widened bool) {
	cluster.Pools = slices.Clone(cluster.Pools)
	for p := range cluster.Pools {
		pool := &cluster.Pools[p]
		if all || a.estimated != "" && a.cloud.takesAnyOSD(p) {
			widened = widened || slices.ContainsFunc(cluster.OSDs, func(o ceph.OSD) bool { return o.Weight > 0 && !serves(&o, pool) })
			pool.Class, pool.Root = "", ""
		}
	}
	if widened {
		cluster.Crush, cluster.HasOSDMap = nil, false // an estimate would follow the rules
	}
	return widened
}

// takesAnyOSD reports that an estimate cannot say which imported OSDs the pool at this index spares: its root and
// class are a guess, or its rule takes several. A guess that is safe for space is not safe for a stop.
func (c *Cloud) takesAnyOSD(pool int) bool {
	section := c.CephSection()
	if section.Map == nil {
		return false
	}
	if takes := c.takesOf(pool); takes > 0 {
		return takes > 1
	}
	return section.Map.Epoch == nil || len(section.Map.Rules) == 0 // beside both maps, it is a pool to be created
}

// takesOf counts the buckets that the imported rule of the pool at this index starts from. It is 0 without such a rule.
func (c *Cloud) takesOf(pool int) (takes int) {
	section := c.CephSection()
	if section.Map == nil || pool >= len(section.Pools) {
		return 0
	}
	for _, rule := range section.Map.Rules {
		for _, step := range rule.Steps {
			if rule.Name == section.Pools[pool].CrushRule && strings.HasPrefix(step, "take") {
				takes++
			}
		}
	}
	return takes
}

// CephSpansSites reports an imported rule that keeps copies in several rooms or the like, which import writes as racks.
func (c *Cloud) CephSpansSites() bool {
	for p, pool := range c.CephCluster().Pools {
		if c.Ceph.Pools[p].HoldsGuests() && (c.takesOf(p) > 1 || !slices.Contains([]string{"", "osd", "host", "rack", "zone"}, pool.FailureDomain)) {
			return true
		}
	}
	return false
}

// CephUnknownRules says what is assumed of pools whose CRUSH rules were not imported. It is empty if there are none.
func (c *Cloud) CephUnknownRules() string {
	section := c.CephSection()
	if section.Map == nil || section.Map.Epoch != nil && len(section.Map.Rules) > 0 {
		return ""
	}
	var names []string
	for _, pool := range section.Pools {
		if pool.CrushRule == "" {
			names = append(names, pool.Name)
		}
	}
	switch {
	case len(section.Pools) == 0 && section.Replicas == nil && section.EC == nil:
		return "no pool is known, so one is taken to keep three copies on any OSDs, and a real one may spare fewer: import `ceph report`"
	case len(names) > 0:
		return "no CRUSH rule is known for " + diag.Few(names, 3) + ", so any OSD is taken to hold copies: import `ceph report`"
	}
	return ""
}
