package plan

import (
	"cmp"
	"context"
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

// SizeByHostPool is Size for each pool of hosts, one after another, so that Ceph holds the data
// of them all. A last part buys what the cloud as a whole then lacks, so the result holds for the whole cloud, as that of
// Size does. It has the details of the first part to need nodes. A cloud of one pool has no parts.
func SizeByHostPool(ctx context.Context, cloud *inventory.Cloud, options SizeOptions) (*SizeResult, []Part[SizeResult], error) {
	pools, err := judgedPools(ctx, cloud, options.Goal, options.Scheduler)
	if err != nil {
		return nil, nil, err
	}
	var result *SizeResult
	var parts []Part[SizeResult]
	tried := 0
	// Pools that share guests are planned together first. If one kind of node does not mend them all, the short ones stand alone.
	for _, apart := range []bool{false, true} {
		next := split[SizeResult](pools, options.Requests, apart)
		if len(next) <= tried {
			continue
		}
		if tried = len(next); tried == 1 {
			result, err = Size(ctx, cloud, options)
		} else {
			result, parts, err = sizeParts(ctx, cloud, options, pools, next)
		}
		if err != nil || result.Add != nil {
			return result, parts, err
		}
	}
	if result != nil && result.LimitedBy != outage.LimitCeph {
		return result, parts, nil
	}
	// Any host may be the model for more OSDs, whatever its pool.
	whole, err := Size(ctx, cloud, options)
	if err != nil || result == nil || whole.Add != nil {
		return whole, nil, err
	}
	return result, parts, nil
}

func sizeParts(ctx context.Context, given *inventory.Cloud, options SizeOptions, pools *scheduler.HostPools, parts []Part[SizeResult]) (*SizeResult, []Part[SizeResult], error) {
	var answers []*SizeResult
	cloud := given
	for i := range parts {
		part, own := &parts[i], options
		own.Requests, own.Nodes = part.requests, nodesFor(part, parts, pools, given, options.Nodes)
		if !part.asked { // it only has to keep its reserve, and with none but the nodes that were named
			if own.DataGB, own.Heal = 0, HealNever; len(own.Nodes) == 0 && len(options.Nodes) > 0 {
				continue
			}
		}
		result, err := Size(ctx, scheduler.Within(cloud, part.pools...), own)
		if err != nil {
			return nil, nil, err
		}
		if !part.asked && part.NoReserve == "" && (result.Add == nil || *result.Add == 0) {
			continue
		}
		if part.Answer, answers = result, append(answers, result); result.Add != nil {
			cloud, options.DataGB = result.Cloud(), options.DataGB-own.DataGB
		}
	}
	if i := slices.IndexFunc(answers, func(r *SizeResult) bool { return r.Add == nil }); i >= 0 {
		return answers[i], parts, nil
	}
	if i := slices.IndexFunc(parts, func(p Part[SizeResult]) bool { return p.Answer == nil && p.NoReserve != "" }); i >= 0 && len(answers) > 0 {
		return notEnoughFor(parts[i].pools[0], *answers[0]), parts, nil
	}
	options.Requests = nil
	rest, err := Size(ctx, selectedLike(given, cloud), options)
	if err != nil {
		return nil, nil, err
	}
	if rest.Add == nil || *rest.Add > 0 {
		parts = append(parts, Part[SizeResult]{Name: "all together", Within: given.Selectors(), Answer: rest})
	}
	if rest.Add == nil {
		return rest, parts, nil
	}
	return sumOf(append(answers, rest)), parts, nil
}

// notEnoughFor turns another pool's purchase into the answer that its nodes do not mend a short pool.
func notEnoughFor(short *scheduler.HostPool, r SizeResult) *SizeResult {
	r.Add, r.LimitedBy, r.Ceph, r.Setup = nil, short.Limit, nil, Setup{HostSettings: []HostSettings{}, BootOrder: []BootStep{}}
	r.Quotes = slices.Clone(r.Quotes)
	for i, q := range r.Quotes {
		r.Quotes[i] = SizeQuote{
			Quote: Quote{Node: q.Node, Added: []NewHost{}, Setup: r.Setup}, LimitedBy: short.Limit, Reason: short.NoReserve,
			Left: []Leftover{}, Unprotected: q.Unprotected,
		}
	}
	return &r
}

// selectedLike gives a cloud that grew from another that one's selection, with the new hosts.
func selectedLike(before, grown *inventory.Cloud) *inventory.Cloud {
	whole := grown.Whole()
	if before.Selectors() == nil {
		return whole
	}
	return whole.WithinHosts(slices.Concat(before.Hosts, whole.Hosts[len(before.AllHosts()):]), before.Selectors())
}

// sumOf adds up purchases, of which the last is for the whole cloud. Node names every model, so that Add is not taken to be of one.
func sumOf(answers []*SizeResult) *SizeResult {
	whole := answers[len(answers)-1]
	all, add := *answers[max(0, slices.IndexFunc(answers, func(r *SizeResult) bool { return *r.Add > 0 }))], 0
	var models []string
	all.HostSettings = []HostSettings{}
	for _, r := range answers {
		if add += *r.Add; *r.Add > 0 && !slices.Contains(models, r.Node) {
			models = append(models, r.Node)
		}
		all.HostSettings = append(all.HostSettings, r.HostSettings...)
	}
	all.Node, all.Add, all.Quotes = cmp.Or(strings.Join(models, ", "), all.Node), &add, slices.Clone(all.Quotes)
	all.Unprotected, all.Risks, all.Ceph, all.Quotes[0].cloud = whole.Unprotected, whole.Risks, whole.Ceph, whole.Cloud()
	return &all
}

// ForecastByHostPool is Forecast for each pool of hosts. The largest that grows and has its
// reserve answers for Ceph. The result is that of the first to run out. A cloud of one pool has no parts.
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
	unprotected := []scheduler.Unprotected{}
	forCeph := slices.IndexFunc(parts, func(p Part[ForecastResult]) bool { return p.asked && p.NoReserve == "" })
	if forCeph < 0 {
		forCeph = slices.IndexFunc(parts, func(p Part[ForecastResult]) bool { return p.asked })
	}
	for i := range parts {
		part, own := &parts[i], options
		if !part.asked { // it only has to keep its reserve
			own.Rate, own.History = 0, nil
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
		} else if first == nil || daysLeft(part.Answer) < daysLeft(first) {
			first = part.Answer
		}
	}
	return wholeOf(*first, unprotected, parts[forCeph].Answer), parts, nil
}

// wholeOf gives the answer of one part what holds for the cloud, whichever part runs out first.
func wholeOf(first ForecastResult, unprotected []scheduler.Unprotected, ceph *ForecastResult) *ForecastResult {
	first.Risks, first.Unprotected = ceph.Risks, unprotected
	if ceph.HealLost != nil && ceph.HealLost.Days < daysLeft(&first) {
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
