package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// SizeOptions say what to buy for.
type SizeOptions struct {
	Goal
	Nodes    []*inventory.Host // hosts or templates; each is quoted on its own
	Requests []inventory.Request
	DataGB   float64 // more data for Ceph, before replication and besides the guests' disks
	// Headroom is the share of CPUs, RAM, local disk and Ceph's space that stays free, even after a loss.
	Headroom  float64
	Scheduler scheduler.Options
}

// SizeResult is the best quote, and all of them.
type SizeResult struct {
	Node      string `json:"node"`
	Add       *int   `json:"add"` // nil if no number is enough
	LimitedBy string `json:"limited_by"`
	scheduler.Tolerance
	// Quotes has the best first: the cheapest if all have a price, else the one with the fewest nodes.
	Quotes   []Quote  `json:"quotes"`
	Warnings []string `json:"-"`

	cloud *inventory.Cloud
}

// Cloud has the best quote's nodes, with the workload placed and the data stored. It is nil if Add is.
func (r *SizeResult) Cloud() *inventory.Cloud { return r.cloud }

// Quote is the answer for one kind of node.
type Quote struct {
	Node string `json:"node"`
	Add  *int   `json:"add"`
	// LimitedBy and Reason say why fewer nodes fail. With none to add, LimitedBy is the resource with the least to spare.
	LimitedBy string     `json:"limited_by"`
	Reason    string     `json:"reason"`
	Price     *float64   `json:"price"` // of all new nodes; nil if not known
	Watts     *float64   `json:"watts"`
	Hosts     int        `json:"hosts"` // in all, afterwards
	Added     []NewHost  `json:"added"`
	Left      []Leftover `json:"left"`

	cloud    *inventory.Cloud
	warnings []string
}

// NewHost is a node to buy, and where it stands.
type NewHost struct {
	Name string `json:"name"`
	Rack string `json:"rack"`
	Zone string `json:"zone"`
}

// Size finds the fewest new nodes with which Place boots the whole workload and Failover then passes.
func Size(ctx context.Context, cloud *inventory.Cloud, options SizeOptions) (*SizeResult, error) {
	if err := options.check(cloud); err != nil {
		return nil, err
	}
	if options.DataGB > 0 {
		stored := *cloud
		stored.Ceph.UsedGB = new(cloud.CephUsedGB() + options.DataGB)
		cloud = &stored
	}
	options.Domain = cmp.Or(options.Domain, scheduler.ByHost)
	quotes := make([]Quote, len(options.Nodes))
	for i, node := range options.Nodes {
		var err error
		if quotes[i], err = options.quote(ctx, cloud, node); err != nil {
			return nil, err
		}
	}
	rankQuotes(quotes)
	best := &quotes[0]
	return &SizeResult{best.Node, best.Add, best.LimitedBy, options.Tolerance, quotes, best.warnings, best.cloud}, nil
}

func (o *SizeOptions) check(cloud *inventory.Cloud) error {
	switch {
	case len(o.Nodes) == 0:
		return errors.New("no node to buy: name a host or a template")
	case !(o.Headroom >= 0 && o.Headroom < 1):
		return fmt.Errorf("a headroom of %g%% cannot be kept: give at least 0%% and less than 100%%", 100*o.Headroom)
	case !(o.DataGB >= 0):
		return errors.New("the data to store cannot be negative")
	}
	if _, err := countGuests(o.Requests); err != nil || o.DataGB == 0 {
		return err
	}
	return checkSized(slices.Concat(o.Nodes, cloud.Hosts)...)
}

func countGuests(requests []inventory.Request) (total int, err error) {
	for _, request := range requests {
		if request.Flavor == nil || request.Count < 0 {
			return 0, fmt.Errorf("request %s needs a flavor, and a count of 0 or more", request.Name)
		}
		if total += min(request.Count, engine.MostTrialGuests+1); total > engine.MostTrialGuests {
			return 0, fmt.Errorf("the workload is past the limit of %d guests", engine.MostTrialGuests)
		}
	}
	return total, nil
}

func (o *SizeOptions) quote(ctx context.Context, cloud *inventory.Cloud, node *inventory.Host) (Quote, error) {
	quote := Quote{Node: node.Name, Hosts: len(cloud.Hosts), Added: []NewHost{}, Left: []Leftover{}}
	sites, err := newSiting(cloud, node, o.Goal)
	if err != nil {
		return quote, err
	}
	// fewest ends on the least count that passes, so the last such trial is the answer.
	var best trial
	var passed outage.Check
	least := 0
	if len(cloud.Hosts) == 0 {
		least = 1
	}
	add, why, err := fewest(least, func(n int) (*outage.Failure, error) {
		t, err := o.open(ctx, sites.with(n), o.Scheduler)
		if err != nil {
			return nil, err
		}
		check, err := o.try(t)
		// Later ones may be of a cloud that nobody will buy, and a new cloud's first node is too little for Ceph.
		if n == least || len(cloud.Hosts) == 0 && n <= fewNodes {
			quote.warnings = t.Warnings()
		}
		if check.Failure == nil {
			best, passed = t, check
		}
		return check.Failure, cmp.Or(err, t.Err())
	})
	if why != nil {
		quote.LimitedBy, quote.Reason = why.Limit, why.Reason
	}
	if add < 0 {
		quote.Reason = whyNoNumber(node, why)
	}
	if err != nil || add < 0 {
		return quote, err
	}
	quote.describe(best, node, add, o.Losses)
	quote.warnings = slices.Concat(best.Warnings(), best.Ceph.Notes, passed.Warnings(fmt.Sprintf("with %d more %s", add, node.Name)))
	return quote, nil
}

func (q *Quote) describe(t trial, node *inventory.Host, add, losses int) {
	q.Add, q.Hosts, q.Left = &add, len(t.Hosts), t.leftovers(losses)
	q.LimitedBy = cmp.Or(q.LimitedBy, tightest(q.Left).Resource)
	q.cloud = t.Saved()
	for _, h := range t.Hosts[len(t.Hosts)-add:] {
		q.Added = append(q.Added, NewHost{h.Name, h.Rack, h.Zone})
	}
	if node.Price > 0 {
		q.Price = new(float64(add) * node.Price)
	}
	if node.Watts > 0 {
		q.Watts = new(float64(add) * node.Watts)
	}
}

// try loads the workload, and leaves it there.
func (o *SizeOptions) try(t trial) (outage.Check, error) {
	failure := t.cephShort()
	if o.DataGB > 0 && t.Ceph.Domains == 0 {
		failure = &outage.Failure{Limit: outage.LimitCeph, Reason: "no host has OSDs to store the data"}
	}
	for i := range o.Requests {
		request := &o.Requests[i]
		shape, err := t.Shape(request.Spec)
		if err != nil {
			return outage.Check{}, fmt.Errorf("%srequest %s: %w", state.Prefix(request.At), request.Name, err)
		}
		if failure == nil {
			failure = t.boot(shape, request)
		}
	}
	if failure != nil {
		return outage.Check{Failure: failure}, nil
	}
	check, err := t.judge.Check()
	if check.Failure == nil {
		check.Failure = lacksHeadroom(t.leftovers(o.Losses), o.Headroom)
	}
	return check, err
}

func (t trial) boot(shape *state.Shape, request *inventory.Request) *outage.Failure {
	if request.Atomic && request.Count > 1 {
		_, refusal := t.BootAll(shape, request.Count, request.GuestName)
		return refused(request.Name, refusal)
	}
	for n := range request.Count {
		if name := request.GuestName(n); t.Boot(shape, name) == nil {
			return refused(name, t.Refuse(shape))
		}
	}
	return nil
}

func refused(guest string, refusal *engine.Refusal) *outage.Failure {
	if refusal == nil {
		return nil
	}
	return &outage.Failure{Limit: refusal.Limit(), Reason: guest + " finds no host: " + refusal.String()}
}

func rankQuotes(quotes []Quote) {
	priced := !slices.ContainsFunc(quotes, func(q Quote) bool { return q.Add != nil && q.Price == nil })
	cost := func(q Quote) []float64 {
		switch {
		case q.Add == nil:
			return []float64{1}
		case priced:
			return []float64{0, *q.Price, float64(*q.Add)}
		}
		return []float64{0, float64(*q.Add)}
	}
	slices.SortStableFunc(quotes, func(a, b Quote) int { return slices.Compare(cost(a), cost(b)) })
}
