package plan

import (
	"cmp"
	"errors"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

// siting puts each new node in the rack or zone that has the fewest hosts.
type siting struct {
	cloud        *inventory.Cloud
	node         *inventory.Host
	racks, zones []string // to spread over; none: the node's own
}

// newSiting spreads over the racks or zones that are given, or else over those there are, where they matter.
func newSiting(cloud *inventory.Cloud, node *inventory.Host, goal Goal) (siting, error) {
	s := siting{cloud, node, goal.Racks, goal.Zones}
	matters := func(domain scheduler.Grouping) bool {
		return goal.Domain == domain || node.OSDs > 0 && cloud.Ceph.FailureDomain == string(domain)
	}
	if len(s.racks) == 0 && matters(scheduler.ByRack) {
		if s.racks = s.known(func(h *inventory.Host) string { return h.Rack }, true); len(s.racks) == 0 {
			return s, errors.New("the failure domain is rack, and no host has one: name the racks for new nodes, as in --racks r1,r2,r3")
		}
	}
	if len(s.zones) == 0 && len(s.racks) == 0 && matters(scheduler.ByZone) {
		// A template that is in no aggregate does not open the default zone.
		s.zones = s.known(func(h *inventory.Host) string { return h.Zone }, node.Zone != cloud.Conf.DefaultAvailabilityZone)
	}
	return s, nil
}

func (s siting) known(of func(*inventory.Host) string, withNode bool) (names []string) {
	hosts := s.cloud.Hosts
	if withNode {
		hosts = append(slices.Clip(hosts), s.node)
	}
	seen := map[string]bool{"": true}
	for _, h := range hosts {
		if name := of(h); !seen[name] {
			seen[name], names = true, append(names, name)
		}
	}
	return names
}

// with is the cloud with n new nodes. The first nodes' sites do not depend on n.
func (s siting) with(n int) *inventory.Cloud {
	inRack, inZone := map[string]int{}, map[string]int{}
	zoneOf, racksOf := map[string]string{}, map[string][]string{}
	note := func(site inventory.Site) {
		if inRack[site.Rack]++; inRack[site.Rack] == 1 && site.Rack != "" {
			zoneOf[site.Rack], racksOf[site.Zone] = site.Zone, append(racksOf[site.Zone], site.Rack)
		}
		inZone[site.Zone]++
	}
	for _, h := range s.cloud.Hosts {
		note(inventory.Site{Rack: h.Rack, Zone: h.Zone})
	}
	sites := make([]inventory.Site, n)
	for i := range sites {
		rack, zone := emptiest(s.racks, inRack), emptiest(s.zones, inZone)
		switch { // a rack stands in one zone
		case rack != "" && (zone == "" || slices.Contains(s.zones, zoneOf[rack])):
			zone = cmp.Or(zoneOf[rack], zone)
		case rack == "" && zone != "":
			rack = emptiest(racksOf[zone], inRack)
		}
		sites[i] = inventory.Site{Rack: cmp.Or(rack, s.node.Rack), Zone: cmp.Or(zone, s.node.Zone)}
		note(sites[i])
	}
	return s.cloud.WithHostsAt(s.node, sites)
}

func emptiest(names []string, hosts map[string]int) string {
	if len(names) == 0 {
		return ""
	}
	return slices.MinFunc(names, func(a, b string) int { return hosts[a] - hosts[b] })
}
