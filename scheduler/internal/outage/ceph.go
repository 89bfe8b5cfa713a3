package outage

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/inventory"
)

// LimitCeph is the limit of a loss that Ceph does not survive.
const LimitCeph = "ceph"

// Risk is a way in which a loss stops Ceph's I/O, and that no spare room or new node removes.
type Risk struct {
	What   string `json:"what"` // quorum or osds_down
	Reason string `json:"reason"`
}

// Ceph judges losses as the cluster stands, with the data that is stored now.
func (c *Checker) Ceph() *inventory.CephAvailability {
	if c.asItStands == nil {
		c.asItStands = c.engine.Cloud.CephAvailability()
	}
	c.asItStands = c.asItStands.With(c.engine.StoredGB())
	return c.asItStands
}

// rebuiltCeph takes the data of the OSDs that are down as rebuilt, if Ceph can do that.
func (c *Checker) rebuiltCeph() *inventory.CephAvailability {
	now := c.Ceph()
	if !now.Degraded() || !now.Lose(nil).RecoveryFits {
		return now
	}
	if c.rebuilt == nil {
		c.rebuilt = now.Rebuilt()
	}
	c.rebuilt = c.rebuilt.With(c.engine.StoredGB())
	return c.rebuilt
}

// cephHostsOf lists the domains' hosts as indexes in CephAvailability.Hosts.
func cephHostsOf(domains ...*Domain) (hosts []int) {
	for _, domain := range domains {
		for _, h := range domain.Hosts {
			hosts = append(hosts, h.Index)
		}
		hosts = append(hosts, domain.Others...)
	}
	return hosts
}

// lossDomains adds to the failure domains the hosts that only Ceph's map lists. Where the question is
// about a part of the cloud, the hosts outside it are lost only with a rack or zone of that part, or by CephAlsoLoses.
func (c *Checker) lossDomains(domainType string) []*Domain {
	domains, hosts := domainsOf(c.engine.Hosts, domainType), c.Ceph().Hosts
	byName := map[string]*Domain{}
	for _, domain := range domains {
		byName[domain.Name] = domain
	}
	for i := len(c.engine.Hosts); i < len(hosts); i++ {
		if !hosts[i].Up {
			continue
		}
		name := cmp.Or(map[string]string{"rack": hosts[i].Rack, "zone": hosts[i].Zone}[domainType], hosts[i].Name)
		if byName[name] == nil && (c.engine.Cloud.Selectors() == nil || c.CephAlsoLoses != nil && c.CephAlsoLoses(hosts[i].Name)) {
			byName[name] = &Domain{Name: name, index: len(domains)}
			domains = append(domains, byName[name])
		}
		if domain := byName[name]; domain != nil {
			domain.Others = append(domain.Others, i)
		}
	}
	return domains
}

// cephKey is the same for domains that can stand for each other in a loss of n.
func (c *Checker) cephKey(domain *Domain, n int) string {
	hosts := cephHostsOf(domain)
	if n == 1 {
		return c.asItStands.Kind(hosts)
	}
	return c.asItStands.Kind(hosts) + c.asItStands.Place(hosts)
}

// cephLosses has one loss of each kind that Ceph can tell apart, whatever the guests. With its maps, that is every loss.
type cephLosses struct {
	losses   [][]*Domain
	complete bool
}

type tolerance struct {
	losses     int
	domainType string
}

func (c *Checker) lossesForCeph(t tolerance) cephLosses {
	if known, ok := c.cephLosses[t]; ok {
		return known
	}
	cluster, domains := c.Ceph(), c.lossDomains(t.domainType)
	n := min(t.losses, len(domains))
	classes := groupDomains(domains, func(domain *Domain) string { return c.cephKey(domain, n) })
	for _, class := range classes {
		class.size = cluster.RawGB(cephHostsOf(class.domains[0]))
	}
	slices.SortStableFunc(classes, func(a, b *class) int { return cmp.Compare(b.size, a.size) })
	choices, complete := c.choose(classes, n, func(domains []*Domain) int { return cluster.Copies(cephHostsOf(domains...)) })
	list, seen := cephLosses{complete: complete}, map[string]bool{}
	for _, ch := range choices {
		lost := ch.domains(classes)
		if kind := cluster.Kind(cephHostsOf(lost...)); !seen[kind] {
			seen[kind], list.losses = true, append(list.losses, lost)
		}
	}
	c.cephLosses[t] = list
	return list
}

func (c *Checker) toleratedByCeph() cephLosses {
	return c.lossesForCeph(tolerance{c.losses, c.domainType})
}

// LacksDomains says why a pool has too few failure domains even before a loss. It is nil if each has enough, or no OSDs.
func (c *Checker) LacksDomains() *Failure {
	if reason := c.engine.Cloud.CephLacksDomains(); reason != "" {
		return &Failure{LimitCeph, reason}
	}
	return nil
}

// CheckCeph is Check for Ceph alone.
func (c *Checker) CheckCeph() (check Check, _ error) {
	check.Failure, check.Unhealed = c.checkCeph()
	return check, c.ctx.Err()
}

// checkCeph gives the first loss that Ceph does not survive, or else why it stays degraded after some loss.
func (c *Checker) checkCeph() (failure *Failure, unhealed string) {
	if c.IgnoreCeph {
		return nil, ""
	}
	cluster := c.rebuiltCeph()
	if c.IgnoreQuorum {
		cluster = cluster.WithoutMonitors()
	}
	fallsShort := func(domains []*Domain, loss *inventory.CephLoss) *Failure {
		return &Failure{LimitCeph, fmt.Sprintf("Ceph falls short %s (%s)", without(domains), loss.Reasons[0])}
	}
	for _, domains := range c.toleratedByCeph().losses {
		switch loss := cluster.Lose(cephHostsOf(domains...)); {
		case !loss.IOContinues || c.Heal && !loss.HealsBut(c.NeverHeal):
			return fallsShort(domains, &loss), ""
		case !loss.HealFits && unhealed == "":
			unhealed = fmt.Sprintf("Ceph stays degraded %s (%s)", without(domains), loss.Reasons[0])
		}
	}
	if !c.HealOneHost {
		return nil, unhealed
	}
	for _, domains := range c.lossesForCeph(tolerance{min(c.losses, 1), "host"}).losses {
		if loss := cluster.WithoutMonitors().Lose(cephHostsOf(domains...)); !loss.HealsBut(c.NeverHeal) {
			return fallsShort(domains, &loss), unhealed
		}
	}
	return nil, unhealed
}

// UnhealedPools names the pools that do not heal from the loss of some host, if there are others that do.
func (c *Checker) UnhealedPools() (names []string) {
	cluster, pools := c.rebuiltCeph(), 0
	for _, domains := range c.lossesForCeph(tolerance{min(c.losses, 1), "host"}).losses {
		loss := cluster.Lose(cephHostsOf(domains...))
		for _, pool := range loss.Pools {
			if pools = len(loss.Pools); !pool.Heals() && !slices.Contains(names, pool.Pool) {
				names = append(names, pool.Pool)
			}
		}
	}
	if len(names) == pools {
		return nil
	}
	return names
}

// WorstForCeph is the tolerated loss that Ceph takes worst, as Check sees it. The verdict is nil without OSDs or a loss.
func (c *Checker) WorstForCeph() (lost []*Domain, worst *inventory.CephLoss) {
	cluster := c.rebuiltCeph().WithoutMonitors()
	if !cluster.HasOSDs() || c.losses == 0 {
		return nil, nil
	}
	for _, domains := range c.toleratedByCeph().losses {
		if loss := cluster.Lose(cephHostsOf(domains...)); worst == nil || inventory.CompareCephLosses(&loss, worst) < 0 {
			lost, worst = domains, &loss
		}
	}
	return lost, worst
}

// Risks are what Check passes over under IgnoreQuorum, and TryAll fails all the same.
func (c *Checker) Risks() []Risk {
	risks, down := []Risk{}, c.Ceph().Down()
	rebuilt := c.rebuiltCeph()
	find := func(what string, cluster *inventory.CephAvailability, fix string) {
		for _, domains := range c.toleratedByCeph().losses {
			hosts := cephHostsOf(domains...)
			if loss := cluster.Lose(hosts); !loss.IOContinues && rebuilt.WithoutMonitors().Lose(hosts).IOContinues {
				risks = append(risks, Risk{what, fmt.Sprintf("%s, %s; %s", without(domains), loss.Reasons[0], fix)})
				return
			}
		}
	}
	if len(c.engine.Cloud.Ceph.Mons) > 0 {
		find("quorum", rebuilt, "bring back the monitors that are down, or run more in other failure domains")
	}
	if down != "" {
		find("osds_down", c.Ceph().WithoutMonitors(), "this lasts until those on "+down+" are back or Ceph has rebuilt their data")
	}
	return risks
}
