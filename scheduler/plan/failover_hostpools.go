package plan

import (
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

// HostPoolVerdict is Failover's verdict on one pool of hosts.
type HostPoolVerdict struct {
	*scheduler.HostPool
	Survives bool `json:"survives"`
	// Failed counts the cases that strand one of its guests, need a plan for its hosts where that fails a case, or fail Ceph.
	Failed int `json:"failed_cases"`
}

// ByHostPool splits the verdict on a cloud. It gives nil for a cloud of one pool.
func (r *FailoverResult) ByHostPool(cloud *inventory.Cloud, options scheduler.Options) (verdicts []HostPoolVerdict) {
	pools := scheduler.FindHostPools(cloud, r.Domain, options)
	if pools == nil {
		return nil
	}
	indexes, hostsOf := map[string]int{}, map[string][]*inventory.Host{} // guests may share a name
	for i, h := range cloud.Hosts {
		indexes[h.Name] = i
	}
	for _, guest := range cloud.Instances {
		if !r.Survives && guest.Host != inventory.NoHost {
			hostsOf[guest.Name] = append(hostsOf[guest.Name], cloud.Hosts[guest.Host])
		}
	}
	failed := map[*scheduler.HostPool]int{}
	for i := range r.Failed {
		for pool := range r.failedBy(&r.Cases[i], pools, indexes, hostsOf) {
			failed[pool]++
		}
	}
	for _, pool := range pools.List {
		verdicts = append(verdicts, HostPoolVerdict{pool, failed[pool] == 0, failed[pool]})
	}
	return verdicts
}

func (r *FailoverResult) failedBy(c *FailoverCase, pools *scheduler.HostPools, indexes map[string]int, hostsOf map[string][]*inventory.Host) map[*scheduler.HostPool]bool {
	hit := map[*scheduler.HostPool]bool{}
	for _, guest := range c.Stranded {
		for _, h := range hostsOf[guest] {
			if !h.Up || slices.Contains(c.Lost, h.Name) {
				hit[pools.Of(h.Index)] = true
			}
		}
	}
	if r.Required.ByNova && c.Restart != RestartByNova && len(c.Stranded) == 0 {
		lost := c.Lost
		if r.Down.Restart != RestartByNova {
			lost = slices.Concat(lost, r.Down.Hosts)
		}
		for _, name := range lost {
			if i, listed := indexes[name]; listed {
				hit[pools.Of(i)] = true
			}
		}
	}
	if !c.Ceph.IOContinues || r.Required.Heal && !c.Ceph.HealFits { // they all share Ceph
		for _, pool := range pools.List {
			hit[pool] = true
		}
	}
	return hit
}
