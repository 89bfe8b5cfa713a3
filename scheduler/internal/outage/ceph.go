package outage

import (
	"fmt"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// LimitCeph is the limit of a loss that Ceph does not survive.
const LimitCeph = "ceph"

// Risk is a way in which a loss stops Ceph's I/O, and that no spare room or new node removes.
type Risk struct {
	What   string `json:"what"` // quorum or osds_down
	Reason string `json:"reason"`
}

// poolView says what a verdict on Ceph takes into account.
type poolView struct {
	asItStands bool // OSDs that are down count as missing copies, and not as rebuilt
	noMonitors bool
}

func (c *Checker) cephWithout(view poolView, hosts []*state.Host) ceph.Loss {
	if c.pools[view] == nil {
		cloud := *c.engine.Cloud
		if view.noMonitors {
			cloud.Ceph.Mons = nil
		}
		if c.pools[view] = cloud.CephPool(); !view.asItStands {
			c.pools[view] = c.pools[view].Rebuilt()
		}
	}
	indexes := make([]int, len(hosts))
	for i, h := range hosts {
		indexes[i] = h.Index
	}
	return c.pools[view].Lose(indexes, c.engine.Storage().InMainPool())
}

// LacksDomains says why Ceph has too few failure domains for its pool even before a loss. It is nil if it has enough, or no OSDs.
func (c *Checker) LacksDomains() *Failure {
	domains, pool := c.engine.Cloud.CephPool().Space().Domains, &c.engine.Cloud.Ceph
	if width := PoolWidth(c.engine.Cloud); domains > 0 && domains < width {
		return &Failure{LimitCeph, fmt.Sprintf("Ceph needs %d failure domains (%s) and has %d", width, pool.FailureDomain, domains)}
	}
	return nil
}

// PoolWidth is the number of failure domains that the copies or chunks of Ceph's data take.
func PoolWidth(cloud *inventory.Cloud) int {
	return ceph.Rule{Replicas: cloud.Ceph.Replicas, K: cloud.Ceph.ECData, M: cloud.Ceph.ECParity}.Width()
}

// checkCeph gives the first loss that Ceph does not survive, or else why it stays degraded after some loss.
func (c *Checker) checkCeph(classes []*class, choices []choice) (failure *Failure, unhealed string) {
	if c.IgnoreCeph {
		return nil, ""
	}
	for _, ch := range choices {
		domains := ch.domains(classes)
		switch loss := c.cephWithout(poolView{noMonitors: c.IgnoreQuorum}, HostsOf(domains)); {
		case !loss.IOContinues || c.Heal && !loss.HealFits:
			return &Failure{LimitCeph, fmt.Sprintf("Ceph falls short %s (%s)", without(domains), loss.Reasons[0])}, ""
		case !loss.HealFits && unhealed == "":
			unhealed = fmt.Sprintf("Ceph stays degraded %s (%s)", without(domains), loss.Reasons[0])
		}
	}
	if c.HealOneHost {
		failure = c.checkOneHostHeals(classes)
	}
	return failure, unhealed
}

// checkOneHostHeals tries each host of one domain of each class, which stands for the others.
func (c *Checker) checkOneHostHeals(classes []*class) *Failure {
	for _, class := range classes {
		for _, h := range class.domains[0].Hosts {
			if loss := c.cephWithout(poolView{noMonitors: true}, []*state.Host{h}); !loss.HealFits {
				return &Failure{LimitCeph, fmt.Sprintf("Ceph falls short without %s (%s)", h.Name, loss.Reasons[0])}
			}
		}
	}
	return nil
}

// Risks are what Check passes over under IgnoreQuorum, and TryAll fails all the same.
func (c *Checker) Risks() ([]Risk, error) {
	risks, down := []Risk{}, c.engine.Cloud.CephDown()
	if down == "" && len(c.engine.Cloud.Ceph.Mons) == 0 {
		return risks, nil
	}
	classes, choices, _, err := c.cases()
	find := func(what string, view poolView, fix string) {
		for _, ch := range choices {
			domains := ch.domains(classes)
			loss := c.cephWithout(view, HostsOf(domains))
			if !loss.IOContinues && c.cephWithout(poolView{noMonitors: true}, HostsOf(domains)).IOContinues {
				risks = append(risks, Risk{what, fmt.Sprintf("%s, %s; %s", without(domains), loss.Reasons[0], fix)})
				return
			}
		}
	}
	find("quorum", poolView{}, "bring back the monitors that are down, or run more in other failure domains")
	if down != "" {
		find("osds_down", poolView{asItStands: true, noMonitors: true}, "this lasts until those on "+down+" are back or Ceph has rebuilt their data")
	}
	return risks, err
}
