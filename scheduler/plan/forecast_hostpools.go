package plan

import (
	"context"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
)

// ForecastByHostPool is Forecast for each pool of hosts. The largest that grows and has its
// reserve answers for Ceph. The result is that of the first to run out. A cloud of one pool has no parts.
func ForecastByHostPool(ctx context.Context, cloud *inventory.Cloud, options ForecastOptions) (first *ForecastResult, parts []Part[ForecastResult], err error) {
	if err := options.readHistory(); err != nil {
		return nil, nil, err
	}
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
	unprotected := []scheduler.Unprotected{}
	forCeph := slices.IndexFunc(parts, func(p Part[ForecastResult]) bool { return p.asked && p.NoReserve == "" })
	if forCeph < 0 {
		forCeph = slices.IndexFunc(parts, func(p Part[ForecastResult]) bool { return p.asked })
	}
	for i := range parts {
		part, own := &parts[i], options
		if !part.asked { // it only has to keep its reserve
			own.Rate, own.History, own.Trace, own.history = 0, nil, nil, nil
		}
		if own.Nodes = nodesFor(part, parts, pools, cloud, options.Nodes); len(own.Monthly) > 0 {
			own.Monthly = part.requests
		}
		if i == forCeph {
			own.otherDisksGB, own.cephAlsoLoses = disksGB(cloud, slices.Concat(parts[:i], parts[i+1:])), askedAbout(cloud)
		} else {
			own.dataElsewhere, own.DataGB, own.Heal = true, 0, HealNever
		}
		if part.Answer, err = Forecast(ctx, scheduler.Within(cloud, part.pools...), own); err != nil {
			return nil, nil, err
		}
		unprotected = append(unprotected, part.Answer.Unprotected...)
		if !part.asked && (part.Answer.RunsOut == nil || *part.Answer.LimitedBy == outage.LimitCeph) {
			part.Answer = nil
		} else if first == nil || daysUntil(part.Answer.ReserveLost) < daysUntil(first.ReserveLost) {
			first = part.Answer
		}
	}
	return wholeOf(*first, parts, unprotected, parts[forCeph].Answer), parts, nil
}

// wholeOf gives the answer of one part what holds for the cloud, whichever part runs out first.
func wholeOf(first ForecastResult, parts []Part[ForecastResult], unprotected []scheduler.Unprotected, ceph *ForecastResult) *ForecastResult {
	first.Risks, first.Unprotected, first.Pools = ceph.Risks, unprotected, ceph.Pools
	for _, part := range parts { // the first to run out need not have the first early date
		if part.Answer != nil && part.Answer.Range != nil && first.Range != nil {
			first.Range = first.Range.firstWith(part.Answer.Range)
		}
	}
	if ceph.HealLost != nil && ceph.HealLost.Days < daysUntil(first.ReserveLost) {
		first.HealLost = ceph.HealLost
	}
	return &first
}

// askedAbout reports the hosts that a question about the cloud loses.
func askedAbout(cloud *inventory.Cloud) func(host string) bool {
	selected := map[string]bool{}
	for _, h := range cloud.Hosts {
		selected[h.Name] = true
	}
	return func(host string) bool { return cloud.Selectors() == nil || selected[host] }
}

// growingKinds are the monthly workload or, for a rate or a history, one of each kind of running guest that could boot again.
func growingKinds(cloud *inventory.Cloud, o *ForecastOptions, pools *scheduler.HostPools) (kinds []inventory.Request) {
	if o.Rate == 0 && o.history == nil {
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

// disksGB is, by Ceph pool, the most that the parts' new guests store.
func disksGB(cloud *inventory.Cloud, parts []Part[ForecastResult]) []float64 {
	gb := make([]float64, len(cloud.Ceph.Pools))
	for _, part := range parts {
		hosts := scheduler.Within(cloud, part.pools...).Hosts
		onCeph := slices.IndexFunc(hosts, func(h *inventory.Host) bool { return h.OnCeph })
		for _, r := range part.requests {
			if gb[cloud.Ceph.VolumesPool] += float64(r.Count) * float64(r.CephGB(false)); onCeph >= 0 {
				gb[hosts[onCeph].CephPool] += float64(r.Count) * float64(r.NovaDiskGB())
			}
		}
	}
	return gb
}
