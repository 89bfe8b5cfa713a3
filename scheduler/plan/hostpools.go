package plan

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
)

// HostPoolVerdict is Failover's verdict on one pool of hosts.
type HostPoolVerdict struct {
	*scheduler.HostPool
	Survives bool `json:"survives"`
	// Failed counts the cases that strand one of its guests, or lose one of its hosts and fail in another way.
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
	if len(c.Stranded) > 0 && c.Ceph.IOContinues && (c.Ceph.HealFits || !r.Required.Heal) {
		return hit
	}
	own := false
	for _, name := range c.Lost {
		if i, listed := indexes[name]; listed && pools.Of(i) != nil {
			hit[pools.Of(i)], own = true, true
		}
	}
	for _, pool := range pools.List { // a storage host belongs to all
		hit[pool] = hit[pool] || !own
	}
	maps.DeleteFunc(hit, func(_ *scheduler.HostPool, is bool) bool { return !is })
	return hit
}

// Part is the answer for a pool of hosts, or for several that the same new guests can use.
type Part[T any] struct {
	Name   string   `json:"name"`
	Within []string `json:"within"`
	// NoReserve is a loss for which it lacks the room now.
	NoReserve string `json:"no_reserve,omitempty"`
	// Answer is nil if none of the guests to come can boot there.
	Answer *T `json:"answer"`

	pools    []*scheduler.HostPool
	requests []inventory.Request
	asked    bool
}

// split groups the pools that share some request. With apart, one that lacks its reserve stands
// alone, and gets only the requests that have no other. Without requests, all pools are asked about.
func split[T any](pools *scheduler.HostPools, requests []inventory.Request, apart bool) (parts []Part[T]) {
	sets, usableBy := outage.NewSets(len(pools.List)), pools.UsableBy()
	number := func(of []*scheduler.HostPool) (numbers []int) {
		for _, pool := range of {
			numbers = append(numbers, slices.Index(pools.List, pool))
		}
		return numbers
	}
	asked, homes := map[*scheduler.HostPool]bool{}, make([]int, len(requests))
	if len(requests) == 0 {
		sets.Join(number(scheduler.WithReserve(pools.List))...)
	}
	for i, request := range requests {
		usable := usableBy(request.Spec)
		if len(usable) == 0 { // the whole cloud's answer says why
			return nil
		}
		for _, pool := range usable {
			asked[pool] = true
		}
		if sound := scheduler.WithReserve(usable); apart && len(sound) > 0 {
			usable = sound
		}
		sets.Join(number(usable)...)
		homes[i] = slices.Index(pools.List, usable[0])
	}
	at := map[int]int{}
	for i, pool := range pools.List {
		if sets.Of(i) == i {
			at[i], parts = len(parts), append(parts, Part[T]{asked: asked[pool] || len(requests) == 0})
		}
		part := &parts[at[sets.Of(i)]]
		part.Name, part.NoReserve = strings.TrimPrefix(part.Name+"; "+pool.Name, "; "), cmp.Or(part.NoReserve, pool.NoReserve)
		part.pools, part.Within = append(part.pools, pool), append(part.Within, pool.Within...)
	}
	for i, request := range requests {
		part := &parts[at[sets.Of(homes[i])]]
		part.requests = append(part.requests, request)
	}
	return parts
}

// judgedPools is nil for a cloud of one pool, and where the user has chosen the new nodes' sites.
func judgedPools(ctx context.Context, cloud *inventory.Cloud, goal Goal, options scheduler.Options) (*scheduler.HostPools, error) {
	if len(goal.Racks)+len(goal.Zones) > 0 || len(cloud.Hosts) == 0 {
		return nil, nil
	}
	pools := scheduler.FindHostPools(cloud, goal.Domain, options)
	if pools == nil {
		return nil, nil
	}
	return pools, pools.Judge(ctx, goal.Tolerance)
}

// nodesFor leaves out the models that are hosts of other pools, unless the part is the only one asked about.
func nodesFor[T any](part *Part[T], parts []Part[T], pools *scheduler.HostPools, cloud *inventory.Cloud, nodes []*inventory.Host) []*inventory.Host {
	return slices.DeleteFunc(slices.Clone(nodes), func(node *inventory.Host) bool {
		own, err := cloud.Host(node.Name)
		return err == nil && own.Index >= 0 && slices.ContainsFunc(parts, func(other Part[T]) bool {
			return other.asked && other.Name != part.Name && slices.Contains(other.pools, pools.Of(own.Index))
		})
	})
}

// SizeByHostPool is Size for each pool of hosts that the workload can use, one after another, so that Ceph holds the data
// of them all. The result is that of the first to need nodes, with Add and Cloud for all. A cloud of one pool has no parts.
func SizeByHostPool(ctx context.Context, cloud *inventory.Cloud, options SizeOptions) (*SizeResult, []Part[SizeResult], error) {
	pools, err := judgedPools(ctx, cloud, options.Goal, options.Scheduler)
	if err != nil {
		return nil, nil, err
	}
	if pools == nil {
		result, err := Size(ctx, cloud, options)
		return result, nil, err
	}
	parts := split[SizeResult](pools, options.Requests, false)
	result, err := sizeParts(ctx, cloud, options, pools, parts)
	if apart := split[SizeResult](pools, options.Requests, true); err == nil && result.Add == nil && len(apart) > len(parts) {
		parts = apart // one kind of node does not mend them all
		result, err = sizeParts(ctx, cloud, options, pools, parts)
	}
	if len(parts) < 2 {
		parts = nil
	}
	return result, parts, err
}

func sizeParts(ctx context.Context, given *inventory.Cloud, options SizeOptions, pools *scheduler.HostPools, parts []Part[SizeResult]) (*SizeResult, error) {
	if len(parts) < 2 {
		return Size(ctx, given, options)
	}
	var all SizeResult
	var unprotected []scheduler.Unprotected
	cloud, add := given, new(0)
	for i := range parts {
		part, own := &parts[i], options
		if !part.asked {
			continue
		}
		own.Requests, own.Nodes = part.requests, nodesFor(part, parts, pools, given, options.Nodes)
		result, err := Size(ctx, scheduler.Within(cloud, part.pools...), own)
		if err != nil {
			return nil, err
		}
		part.Answer, unprotected = result, append(unprotected, result.Unprotected...)
		if all.Quotes == nil || add != nil && (result.Add == nil || *add == 0 && *result.Add > 0) {
			all = *result
		}
		if result.Add == nil || add == nil {
			add = nil
		} else {
			cloud, add, options.DataGB = result.Cloud(), new(*add+*result.Add), 0
		}
	}
	if all.Add, all.Unprotected, all.Quotes = add, unprotected, slices.Clone(all.Quotes); add != nil {
		all.Quotes[0].cloud = cloud
	}
	return &all, nil
}

// ForecastByHostPool is Forecast for each pool of hosts that grows. Ceph's growth counts with the largest.
// The result is that of the first to run out. A cloud of one pool has no parts.
func ForecastByHostPool(ctx context.Context, cloud *inventory.Cloud, options ForecastOptions) (first *ForecastResult, parts []Part[ForecastResult], err error) {
	pools, err := judgedPools(ctx, cloud, options.Goal, options.Scheduler)
	if err != nil {
		return nil, nil, err
	}
	if pools != nil {
		parts = split[ForecastResult](pools, growingKinds(cloud, &options, pools), true)
	}
	if len(parts) < 2 {
		first, err = Forecast(ctx, cloud, options)
		return first, nil, err
	}
	for i := range parts {
		part, own := &parts[i], options
		if !part.asked {
			continue
		}
		if own.Nodes = nodesFor(part, parts, pools, cloud, options.Nodes); len(own.Monthly) > 0 {
			own.Monthly = part.requests
		}
		if first == nil {
			own.otherDataGB = disksGB(cloud, options.Monthly) - disksGB(cloud, own.Monthly)
		} else {
			own.dataElsewhere, own.DataGB, own.Heal = true, 0, HealNever
		}
		if part.Answer, err = Forecast(ctx, scheduler.Within(cloud, part.pools...), own); err != nil {
			return nil, nil, err
		}
		if first == nil || daysLeft(part.Answer) < daysLeft(first) {
			first = part.Answer
		}
	}
	return first, parts, nil
}

func daysLeft(r *ForecastResult) int {
	if r.ReserveLost == nil {
		return math.MaxInt
	}
	return r.ReserveLost.Days
}

// growingKinds are the monthly workload or, for a rate or a history, one of each kind of running guest that could boot again.
func growingKinds(cloud *inventory.Cloud, o *ForecastOptions, pools *scheduler.HostPools) (kinds []inventory.Request) {
	if o.Rate == 0 && len(o.History) == 0 {
		return o.Monthly
	}
	seen, usableBy := map[*inventory.Spec]bool{}, pools.UsableBy()
	for _, guest := range cloud.Instances {
		if guest.Host != inventory.NoHost && !seen[guest.Spec] && len(usableBy(*guest.Spec)) > 0 {
			seen[guest.Spec], kinds = true, append(kinds, inventory.Request{Spec: *guest.Spec})
		}
	}
	return kinds
}

// disksGB is the most that the guests store in Ceph.
func disksGB(cloud *inventory.Cloud, requests []inventory.Request) (gb float64) {
	onCeph := slices.ContainsFunc(cloud.Hosts, func(h *inventory.Host) bool { return h.OnCeph })
	for _, r := range requests {
		gb += float64(r.Count) * float64(r.CephGB(onCeph))
	}
	return gb
}

// BalanceByHostPool is Balance. Where PowerSaving would switch nothing off because some pools
// of hosts lack their reserve, it plans for the others, and gives all the pools too.
func BalanceByHostPool(ctx context.Context, cloud *inventory.Cloud, options BalanceOptions) (*Balancing, []*scheduler.HostPool, error) {
	whole, err := Balance(cloud, options)
	if err != nil || whole.Policy != PowerSaving || whole.NoReserve == "" {
		return whole, nil, err
	}
	pools, err := judgedPools(ctx, cloud, Goal{Tolerance: whole.Tolerance}, options.Scheduler)
	if err != nil || pools == nil {
		return whole, nil, err
	}
	sound := scheduler.WithReserve(pools.List)
	if len(sound) == 0 || len(sound) == len(pools.List) {
		return whole, nil, nil
	}
	rest, err := Balance(scheduler.Within(cloud, sound...), options)
	return rest, pools.List, err
}
