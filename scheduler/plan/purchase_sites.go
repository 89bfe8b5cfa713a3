package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

// sitePicker puts each new node in the rack or zone that has the fewest hosts.
type sitePicker struct {
	cloud        *inventory.Cloud
	node         *inventory.Host
	racks, zones []string // to spread over; none: the node's own
	// pinnedMB, if set, is the RAM of the guests that are pinned to each zone.
	pinnedMB map[string]float64
}

// newSitePicker spreads over the racks or zones that are given, or else over those there are, where they matter.
func newSitePicker(cloud *inventory.Cloud, node *inventory.Host, goal Goal) (sitePicker, error) {
	node = cloud.Joined(node)
	s := sitePicker{cloud, node, goal.Racks, goal.Zones, nil}
	if err := s.checkSelected(); err != nil {
		return s, err
	}
	matters := func(domain scheduler.Grouping) bool {
		return goal.Domain == domain || node.OSDs > 0 && cloud.Ceph.FailureDomain == string(domain)
	}
	if len(s.racks) == 0 && matters(scheduler.ByRack) {
		if s.racks = s.known(func(h *inventory.Host) string { return h.Rack }, true); len(s.racks) == 0 {
			return s, errors.New("the failure domain is rack, and no host has one: name the racks for new nodes, as in --racks r1,r2,r3")
		}
	}
	if len(s.zones) == 0 && len(s.racks) == 0 && node.OSDs > 0 && cloud.CephSpansSites() {
		s.racks = s.known(func(h *inventory.Host) string { return h.Rack }, true)
	}
	if len(s.zones) == 0 && len(s.racks) == 0 && matters(scheduler.ByZone) {
		// A template that is in no aggregate does not open the default zone.
		s.zones = s.known(func(h *inventory.Host) string { return h.Zone }, node.Zone != cloud.Conf.DefaultAvailabilityZone)
	}
	return s, nil
}

// checkSelected refuses a rack or zone that would take the new nodes out of the selection.
func (s sitePicker) checkSelected() error {
	for i, name := range slices.Concat(s.racks, s.zones) {
		there := *s.node
		if i < len(s.racks) {
			there.Rack = name
		} else {
			there.Zone = name
		}
		if s.cloud.Selects(s.node) && !s.cloud.Selects(&there) {
			return fmt.Errorf("new nodes in %s would be outside --within: leave it out of --racks or --zones", name)
		}
	}
	return nil
}

func (s sitePicker) known(of func(*inventory.Host) string, withNode bool) (names []string) {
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

// byPinnedGuests spreads over the zones that running guests and these are pinned to, the fullest first.
func (s sitePicker) byPinnedGuests(requests []inventory.Request) (_ sitePicker, differs bool) {
	s.pinnedMB = map[string]float64{}
	for _, guest := range s.cloud.Instances {
		if guest.Host != inventory.NoHost {
			s.pinnedMB[guest.Zone] += float64(guest.Flavor.RAMMB)
		}
	}
	for _, r := range requests {
		s.pinnedMB[r.Zone] += float64(r.Count) * float64(r.Flavor.RAMMB)
	}
	delete(s.pinnedMB, "")
	s.racks, s.zones = nil, slices.Sorted(maps.Keys(s.pinnedMB))
	return s, slices.ContainsFunc(s.zones, func(zone string) bool { return zone != s.node.Zone })
}

// spread is the number of places that new nodes go to.
func (s sitePicker) spread() int { return max(1, len(s.racks), len(s.zones)) }

// nextZone has the fewest hosts, or the most pinned RAM for each host that is left after a loss.
func (s sitePicker) nextZone(hosts map[string]int) string {
	if s.pinnedMB == nil {
		return emptiest(s.zones, hosts)
	}
	load := func(zone string) float64 { return s.pinnedMB[zone] / max(float64(hosts[zone]-1), 0.5) }
	return slices.MaxFunc(s.zones, func(a, b string) int { return cmp.Compare(load(a), load(b)) })
}

// add returns the cloud with n new nodes. cloud and node are the sitePicker's own, perhaps with raised reserves and other new nodes.
// The first nodes' sites do not depend on n.
func (s sitePicker) add(cloud *inventory.Cloud, node *inventory.Host, n int) *inventory.Cloud {
	if n == 0 {
		return cloud
	}
	inRack, inZone := map[string]int{}, map[string]int{}
	zoneOf, racksOf := map[string]string{}, map[string][]string{}
	note := func(site inventory.Site, hosts int) {
		if _, known := zoneOf[site.Rack]; !known && site.Rack != "" {
			zoneOf[site.Rack], racksOf[site.Zone] = site.Zone, append(racksOf[site.Zone], site.Rack)
		}
		inRack[site.Rack] += hosts
		inZone[site.Zone] += hosts
	}
	for _, h := range cloud.Hosts {
		hosts := 1
		if node.StorageOnly() && h.OSDs == 0 || node.OSDs == 0 && h.StorageOnly() { // it does not do the node's work
			hosts = 0
		}
		note(inventory.Site{Rack: h.Rack, Zone: h.Zone}, hosts)
	}
	sites := make([]inventory.Site, n)
	for i := range sites {
		rack, zone := emptiest(s.racks, inRack), s.nextZone(inZone)
		switch { // a rack stands in one zone
		case rack != "" && (zone == "" || slices.Contains(s.zones, zoneOf[rack])):
			zone = cmp.Or(zoneOf[rack], zone)
		case rack == "" && zone != "":
			rack = emptiest(racksOf[zone], inRack)
		}
		sites[i] = inventory.Site{Rack: cmp.Or(rack, s.node.Rack), Zone: cmp.Or(zone, s.node.Zone)}
		note(sites[i], 1)
	}
	return cloud.WithHostsAt(node, sites)
}

func emptiest(names []string, hosts map[string]int) string {
	if len(names) == 0 {
		return ""
	}
	return slices.MinFunc(names, func(a, b string) int { return hosts[a] - hosts[b] })
}
