package plan

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
)

// Part is the answer for a pool of hosts, or for several that the same new guests can use.
type Part[T any] struct {
	Name   string   `json:"name"`
	Within []string `json:"within"`
	// NoReserve is a loss for which it lacks the room now.
	NoReserve string `json:"no_reserve,omitempty"`
	// Answer is nil if none of the guests to come can boot there, and nothing is to be bought for it.
	Answer *T `json:"answer"`

	pools    []*scheduler.HostPool
	requests []inventory.Request
	asked    bool
}

// split groups the pools that share some request. With apart, one that lacks its reserve stands
// alone, and gets only the requests that have no other. Without requests, all pools are asked about.
func split[T any](pools *scheduler.HostPools, requests []inventory.Request, apart bool) (parts []Part[T]) {
	if pools == nil {
		return nil
	}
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
// A part that gets no guests takes no other pool's host.
func nodesFor[T any](part *Part[T], parts []Part[T], pools *scheduler.HostPools, cloud *inventory.Cloud, nodes []*inventory.Host) []*inventory.Host {
	return slices.DeleteFunc(slices.Clone(nodes), func(node *inventory.Host) bool {
		own, err := cloud.Host(node.Name)
		return err == nil && own.Index >= 0 && slices.ContainsFunc(parts, func(other Part[T]) bool {
			return (other.asked || !part.asked) && other.Name != part.Name && slices.Contains(other.pools, pools.Of(own.Index))
		})
	})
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
