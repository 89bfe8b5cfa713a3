package scheduler

import (
	"context"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// HostPool is a pool of hosts: no guest can move between it and the cloud's other hosts.
type HostPool struct {
	Name   string   `json:"name"`
	Within []string `json:"within"` // the selectors for it
	Hosts  int      `json:"hosts"`
	// NoReserve is a loss for which it lacks the room now. It is empty if there is none, or if that was not asked.
	NoReserve string `json:"no_reserve,omitempty"`
	Limit     string `json:"-"` // the rule behind NoReserve

	hosts []*inventory.Host
}

// HostPools are all those of a cloud, the largest first.
type HostPools struct {
	List []*HostPool

	cloud   *inventory.Cloud
	engine  *engine.Engine
	options Options
	links   *outage.Links
	poolOf  []*HostPool // by host; nil for one that only holds OSDs
}

// FindHostPools derives them from the rules. It gives nil for a cloud of one pool,
// and where the rules cannot be read, which any question that needs them reports.
func FindHostPools(cloud *inventory.Cloud, domain Grouping, options Options) *HostPools {
	options.Progress = nil
	e, err := engine.New(cloud, options)
	if err != nil {
		return nil
	}
	return hostPoolsOf(e, domain, options)
}

func hostPoolsOf(e *engine.Engine, domain Grouping, options Options) *HostPools {
	cloud := e.Cloud
	checker, err := outage.New(context.Background(), e, 0, string(domain))
	if err != nil {
		return nil
	}
	p, bySet := &HostPools{cloud: cloud, options: options, engine: e, links: checker.Link(), poolOf: make([]*HostPool, len(cloud.Hosts))}, map[int]*HostPool{}
	for i, h := range cloud.Hosts {
		if h.StorageOnly() {
			continue
		}
		set := p.links.SetOf(i)
		if bySet[set] == nil {
			bySet[set] = &HostPool{}
			p.List = append(p.List, bySet[set])
		}
		p.poolOf[i], bySet[set].hosts = bySet[set], append(bySet[set].hosts, h)
	}
	if len(p.List) < 2 {
		return nil
	}
	for _, pool := range p.List {
		pool.Name, pool.Within = cloud.Describe(pool.hosts)
		pool.Hosts = len(pool.hosts)
	}
	slices.SortStableFunc(p.List, func(a, b *HostPool) int { return b.Hosts - a.Hosts })
	return p
}

// Of is the pool of the host at this index; nil for one that only holds OSDs.
func (p *HostPools) Of(host int) *HostPool { return p.poolOf[host] }

// Judge sets each pool's NoReserve. Ceph is left out, since the pools share it.
func (p *HostPools) Judge(ctx context.Context, tolerance Tolerance) error {
	failure, err := lacksRoom(ctx, p.engine, tolerance)
	if failure == nil {
		return err
	}
	for _, pool := range p.List {
		e, err := engine.New(Within(p.cloud, pool), p.options)
		if err != nil {
			return err
		}
		if failure, err = lacksRoom(ctx, e, tolerance); err != nil {
			return err
		} else if failure != nil {
			pool.Limit, pool.NoReserve = failure.Limit, failure.Reason
		}
	}
	return nil
}

func lacksRoom(ctx context.Context, e *engine.Engine, tolerance Tolerance) (*outage.Failure, error) {
	checker, err := outage.New(ctx, e, tolerance.Losses, string(tolerance.Domain))
	if err != nil {
		return nil, err
	}
	checker.IgnoreCeph, checker.AnyPlan = true, true
	check, err := checker.Check()
	return check.Failure, err
}

// IsShort reports that Judge found the pool to lack its reserve.
func (p *HostPool) IsShort() bool { return p != nil && p.NoReserve != "" }

// WithReserve are those of the pools that are not short.
func WithReserve(pools []*HostPool) []*HostPool {
	return slices.DeleteFunc(slices.Clone(pools), (*HostPool).IsShort)
}

// Within limits a cloud to some pools. It may have gained hosts since they were found.
func Within(cloud *inventory.Cloud, pools ...*HostPool) *inventory.Cloud {
	var hosts []*inventory.Host
	var selectors []string
	for _, pool := range pools {
		hosts, selectors = append(hosts, pool.hosts...), append(selectors, pool.Within...)
	}
	return cloud.WithinHosts(hosts, selectors)
}

// UsableBy gives a function that lists the pools in which a kind of guest can boot.
func (p *HostPools) UsableBy() func(inventory.Spec) []*HostPool {
	known, readsProject := map[inventory.Spec][]*HostPool{}, p.engine.Rules.ReadsProject()
	return func(guest inventory.Spec) []*HostPool {
		spec := inventory.Spec{Flavor: guest.Flavor, Image: guest.Image, Zone: guest.Zone}
		if readsProject {
			spec.Project = guest.Project
		}
		if _, found := known[spec]; !found {
			used := map[*HostPool]bool{}
			for _, host := range p.links.Reach(spec) {
				used[p.poolOf[host]] = true
			}
			known[spec] = slices.DeleteFunc(slices.Clone(p.List), func(pool *HostPool) bool { return !used[pool] })
		}
		return known[spec]
	}
}

// HostPoolLoad is the usage of a pool's hosts that are up and enabled.
type HostPoolLoad struct {
	*HostPool
	Total Load `json:"total"`
}

func (p *HostPools) loads() (loads []HostPoolLoad) {
	if p == nil {
		return nil
	}
	for _, pool := range p.List {
		loads = append(loads, HostPoolLoad{pool, loadOf(p.usable(pool)...)})
	}
	return loads
}

func (p *HostPools) usable(pool *HostPool) (hosts []*state.Host) {
	for _, h := range pool.hosts {
		if h.Usable() {
			hosts = append(hosts, p.engine.Hosts[h.Index])
		}
	}
	return hosts
}

// HostPoolFit is a pool, and the flavors asked about that can boot in it.
type HostPoolFit struct {
	*HostPool
	Flavors []string `json:"flavors"`
}

// FitByHostPool follows a count that FailsAlready. If only some pools of hosts lack their reserve,
// it counts again in the others. Otherwise it gives the room as it was, and no pools.
func FitByHostPool(ctx context.Context, cloud *inventory.Cloud, whole *Room, options Options, count func(*inventory.Cloud) (*Room, error)) (*Room, []HostPoolFit, error) {
	pools := FindHostPools(cloud, whole.Domain, options)
	if pools == nil {
		return whole, nil, nil
	}
	err := pools.Judge(ctx, *whole.Tolerance)
	sound := WithReserve(pools.List)
	if err != nil || len(sound) == 0 || len(sound) == len(pools.List) {
		return whole, nil, err
	}
	room, err := count(Within(cloud, sound...))
	if err != nil || room.FailsAlready {
		return whole, nil, err
	}
	room.FailsAlready, room.Unprotected, room.Risks = true, whole.Unprotected, whole.Risks
	usableBy, list := pools.UsableBy(), make([]HostPoolFit, len(pools.List))
	for i := range room.Flavors {
		flavor := &room.Flavors[i]
		usable := usableBy(flavor.Guest)
		for j, pool := range pools.List {
			if list[j].HostPool = pool; slices.Contains(usable, pool) {
				list[j].Flavors = append(list[j].Flavors, flavor.Name)
			}
		}
		if len(usable) > 0 && len(WithReserve(usable)) == 0 {
			flavor.LimitedBy, flavor.Reason = usable[0].Limit, "its pool of hosts, "+usable[0].Name+", lacks its reserve"
		}
	}
	return room, list, nil
}
