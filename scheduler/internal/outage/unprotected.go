package outage

import (
	"cmp"
	"maps"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/migration"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Unprotected is a guest that, after some loss, no spare CPUs, RAM or disk could restart: Nova does not
// evacuate it, none of the hosts that are left would take it even if they were empty, or they lack the devices.
type Unprotected struct {
	Guest  string `json:"guest"`
	Reason string `json:"reason"`
}

// exemption is why a guest is unprotected.
type exemption struct {
	reason       string
	lacksDevices bool // it restarts last, with whatever devices the others leave
}

// Purchase is what a Checker must know to check a cloud with new nodes and new guests.
type Purchase struct {
	// Today checks the cloud without either. No nodes are bought for a guest that is unprotected there,
	// unless it only lacks devices that the nodes have.
	Today *Checker
	// Enlarged is the cloud without guests, with enough new nodes for any loss after its own hosts.
	Enlarged *engine.Engine
}

// Unprotected lists the guests that Check passes over. New guests that have no name share one entry.
func (c *Checker) Unprotected() []Unprotected {
	_ = c.updateUnprotected() // a guest whose evacuation does not compile is left out here, and fails Check
	list, seen := []Unprotected{}, map[Unprotected]bool{}
	for _, id := range slices.Sorted(maps.Keys(c.unprotected)) {
		guest := &c.engine.Guests[id]
		if entry := (Unprotected{guestLabel(guest), c.unprotected[id].reason}); guest.Name != "" || !seen[entry] {
			list, seen[entry] = append(list, entry), true
		}
	}
	return list
}

// IsUnprotected reports whether the last check found the guest unprotected.
func (c *Checker) IsUnprotected(id state.GuestID) bool {
	if c.unprotected == nil {
		_ = c.updateUnprotected() // as in Unprotected
	}
	return c.unprotected[id].reason != ""
}

// updateUnprotected looks only once, unless there is a Purchase.
func (c *Checker) updateUnprotected() error {
	if c.unprotected != nil && c.Purchase == nil {
		return nil
	}
	return c.findUnprotected(c.Domains())
}

// findUnprotected looks at the guests of some domains, and of the hosts that are down.
func (c *Checker) findUnprotected(lost []*Domain) error {
	c.unprotected = map[state.GuestID]exemption{}
	domains := c.Domains()
	if c.Purchase == nil {
		return cmp.Or(c.findWithoutHost(domains, lost), c.findWithoutDevices(domains))
	}
	today := c.Purchase.Today
	err := cmp.Or(today.updateUnprotected(), c.findWithoutHost(domains, lost))
	for id, exempt := range today.unprotected {
		if !exempt.lacksDevices {
			continue
		}
		if shape, _, _ := c.shapeOf(id); !c.nodesProtect(c.targetsOf(shape)) {
			c.unprotected[id] = exempt
		}
	}
	return err
}

// hostsRemain is false where a loss leaves no host in service. Then the cloud lacks room, and no guest is to blame.
func (c *Checker) hostsRemain(domains []*Domain) bool {
	cloud := c.engine.Cloud
	return countDomains(domains, (*state.Host).Usable) > c.losses || slices.ContainsFunc(cloud.AllHosts()[len(cloud.Hosts):], (*inventory.Host).Usable)
}

// findWithoutHost notes the guests that Nova does not evacuate, or that some loss leaves no suitable host.
func (c *Checker) findWithoutHost(domains, lost []*Domain) error {
	hostsLeft, spreads := c.hostsRemain(domains), map[*state.Shape]*spread{}
	look := func(id state.GuestID, domain *Domain) (string, error) {
		if ev, err := c.evacuationOf(id); err != nil || ev.why == lossAccepted || c.hasHostsToSpare(ev, domains) {
			return "", err
		}
		shape, why, err := c.shapeOf(id)
		switch {
		case shape == nil:
			return why, err
		case c.engine.Rules.HeldByAffinity(id): // spares a look at every host for each such group
			return c.targetsOf(shape).explainAffinity(), nil
		case !hostsLeft:
			return "", nil
		}
		s := spreads[shape]
		if s == nil {
			s = c.spreadOf(c.targetsOf(shape), domains)
			spreads[shape] = s
		}
		if s.survives(domain) || c.nodesProtect(s.targets) && !c.Purchase.Today.IsUnprotected(id) {
			return "", nil
		}
		return s.reason(), nil
	}
	if c.losses == 0 {
		lost = nil
	}
	for _, domain := range slices.Concat([]*Domain{{Hosts: c.engine.DownHosts()}}, lost) {
		for _, id := range migration.GuestsOn(domain.Hosts) {
			why, err := look(id, domain)
			if err != nil {
				return err
			}
			if why != "" {
				c.unprotected[id] = exemption{reason: why}
			}
		}
	}
	return nil
}

// manyHosts is more than most server groups need.
const manyHosts = 64

// hasHostsToSpare is a quick test that most guests pass: after any loss, more hosts could run them than their group needs.
func (c *Checker) hasHostsToSpare(ev *compiled, domains []*Domain) bool {
	if ev.shape == nil || ev.shape.Group != nil || ev.shape.Hints != nil {
		return false
	}
	if ev.hostsLeft == 0 {
		t, sum, most := c.targetsOf(ev.shape), 0, 0
		for i := 0; i < len(domains) && sum-c.losses*most < manyHosts; i++ {
			hosts := 0
			for j := 0; j < len(domains[i].Hosts) && hosts < manyHosts; j++ {
				if t.canRun(domains[i].Hosts[j]) {
					hosts++
				}
			}
			sum, most = sum+hosts, max(most, hosts)
		}
		ev.hostsLeft = cmp.Or(sum-c.losses*most, -1)
	}
	members := 1
	if ev.group != nil {
		for _, n := range ev.group.ByHost {
			if members += n; members > ev.hostsLeft {
				break
			}
		}
	}
	return ev.hostsLeft >= 2*members
}

// nodesProtect reports whether enough of the nodes being bought would leave such a guest a host after any loss.
func (c *Checker) nodesProtect(t *targets) bool {
	if c.Purchase == nil || t.affinity != nil {
		return false
	}
	if t.nodesProtect == nil {
		t.nodesProtect = new(c.Purchase.protects(t.shape))
	}
	return *t.nodesProtect
}

func (p *Purchase) protects(evacuation *state.Shape) bool {
	request, err := p.Enlarged.Request(*evacuation.Spec)
	if err != nil {
		return false
	}
	shape, err := p.Enlarged.Rules.Bind(request, evacuation.Move)
	if err != nil || !slices.ContainsFunc(p.Enlarged.Hosts[len(p.Today.engine.Hosts):], shape.Admits) {
		return false
	}
	return p.Today.domainType == "host" || countDomains(domainsOf(p.Enlarged.Hosts, p.Today.domainType), shape.Admits) > p.Today.losses
}

func countDomains(domains []*Domain, has func(*state.Host) bool) (count int) {
	for _, domain := range domains {
		if slices.ContainsFunc(domain.Hosts, has) {
			count++
		}
	}
	return count
}
