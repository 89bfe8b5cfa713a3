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

// SizeByHostPool is Size for each pool of hosts, one after another, so that Ceph holds the data
// of them all. A last part buys what the cloud as a whole then lacks, so the result holds for the whole cloud, as that of
// Size does. It has the details of the first part to need nodes. A cloud of one pool has no parts.
func SizeByHostPool(ctx context.Context, cloud *inventory.Cloud, options SizeOptions) (*SizeResult, []Part[SizeResult], error) {
	if err := cmp.Or(options.check(cloud), options.checkSource(cloud)); err != nil {
		return nil, nil, err
	}
	cloud, growth, err := options.grow(ctx, cloud)
	if err != nil {
		return nil, nil, err
	}
	result, parts, err := sizeByHostPool(ctx, cloud, options)
	if err == nil {
		options.complete(result, growth)
	}
	return result, parts, err
}

func sizeByHostPool(ctx context.Context, cloud *inventory.Cloud, options SizeOptions) (*SizeResult, []Part[SizeResult], error) {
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
			result, err = size(ctx, cloud, options)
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
	whole, err := size(ctx, cloud, options)
	if err != nil || result == nil || whole.Add != nil {
		return whole, nil, err
	}
	return result, parts, nil
}

func sizeParts(ctx context.Context, given *inventory.Cloud, options SizeOptions, pools *scheduler.HostPools, parts []Part[SizeResult]) (*SizeResult, []Part[SizeResult], error) {
	var answers []*SizeResult
	var largestGB float64 // of the parts' average guests
	cloud := given
	for i := range parts {
		part, own := &parts[i], options
		own.Requests, own.Nodes = part.requests, nodesFor(part, parts, pools, given, options.Nodes)
		if !part.asked { // it only has to keep its reserve, and with none but the nodes that were named
			if own.DataGB, own.Heal = 0, HealNever; len(own.Nodes) == 0 && len(options.Nodes) > 0 {
				continue
			}
		}
		within := scheduler.Within(cloud, part.pools...)
		largestGB = max(largestGB, averageOf(within, own.Requests).onPresentHosts)
		result, err := size(ctx, within, own)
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
	// The parts have set their hosts' reserves. A smaller average guest would raise them again, and take more nodes.
	options.booted, options.Requests = averageGuest{largestGB, averageOf(given, options.Requests).onNewNodes}, nil
	rest, err := size(ctx, selectedLike(given, cloud), options)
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
	r.Order, r.Price, r.Watts, r.Combined, r.Quotes = []OrderLine{}, nil, nil, nil, slices.Clone(r.Quotes)
	for i, q := range r.Quotes {
		r.Quotes[i] = SizeQuote{
			Quote: Quote{Node: q.Node, Added: []NewHost{}, Setup: r.Setup}, LimitedBy: short.Limit, Reason: short.NoReserve,
			Order: r.Order, Left: []Leftover{}, Unprotected: q.Unprotected,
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
	all.HostSettings, all.Order, all.Combined = []HostSettings{}, []OrderLine{}, nil // each part has its own proof
	for _, r := range answers {
		for _, line := range r.Order {
			if add += line.Add; !slices.Contains(models, line.Node) {
				models, all.Order = append(models, line.Node), append(all.Order, line)
				continue
			}
			sum := &all.Order[slices.Index(models, line.Node)]
			sum.Aggregate = cmp.Or(sum.Aggregate, line.Aggregate) // each part gives its own
			sum.Add, sum.Price, sum.Watts = sum.Add+line.Add, sumOrNil(sum.Price, line.Price), sumOrNil(sum.Watts, line.Watts)
		}
		all.HostSettings = append(all.HostSettings, r.HostSettings...)
	}
	if add > 0 {
		all.Price, all.Watts = totalsOf(all.Order)
	}
	all.Node, all.Add, all.Quotes = cmp.Or(strings.Join(models, ", "), all.Node), &add, slices.Clone(all.Quotes)
	all.Unprotected, all.Risks, all.Ceph, all.Quotes[0].cloud = whole.Unprotected, whole.Risks, whole.Ceph, whole.Cloud()
	return &all
}
