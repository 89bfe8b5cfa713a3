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
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// SizeOptions say what to buy for.
type SizeOptions struct {
	Goal
	Nodes    []*inventory.Host // each is quoted on its own; by default the templates, or else the commonest host
	Requests []inventory.Request
	DataGB   float64 // more data for Ceph, before replication and besides the guests' disks
	// Headroom is the share of CPUs, RAM, local disk and Ceph's space that stays free, even after a loss.
	Headroom float64
	// Combine allows an order of several kinds of node. Each needs a price.
	Combine bool
	// LargeGuests allows an order that holds only with an aggregate that Nova fills last, where that costs less.
	LargeGuests bool
	// Rate is the growth in a month, compounded over Horizon months, of the running guests, the workload and the data.
	Rate      float64
	Horizon   int
	Scheduler scheduler.Options

	// unwrittenGB is, by request and pool, the part of each guest's disks that is taken to hold no data.
	unwrittenGB map[string][]float64
	warnings    []string // of the growth
	// booted is the average guest of a workload that earlier parts have booted, if any.
	booted averageGuest
}

// SizeResult is the best quote, and all of them.
type SizeResult struct {
	Node      string       `json:"node"`
	Add       *int         `json:"add"` // nil if no number is enough
	LimitedBy string       `json:"limited_by"`
	Order     []OrderLine  `json:"order"`
	Price     *float64     `json:"price"`
	Watts     *float64     `json:"watts"`
	Combined  *Combination `json:"combined,omitzero"` // only with Combine
	Growth    *SizeGrowth  `json:"growth,omitzero"`   // only with a Rate
	// Assumptions are what the answer rests on, in sentences.
	Assumptions []string `json:"assumptions"`
	scheduler.Tolerance
	Setup
	Unprotected []scheduler.Unprotected `json:"unprotected"`
	Risks       []scheduler.Risk        `json:"risks"`
	Ceph        *WorstCephLoss          `json:"ceph"`
	// Quotes has the best first: the cheapest if all have a price, else the one with the fewest nodes.
	// An order of several kinds is one of them.
	Quotes   []SizeQuote `json:"quotes"`
	Warnings []string    `json:"-"`
}

// Cloud has the best quote's nodes, with the workload placed and the data stored. It is nil if Add is.
func (r *SizeResult) Cloud() *inventory.Cloud { return r.Quotes[0].cloud }

// Combination is what the search across kinds of node found.
type Combination struct {
	// Proved says that no cheaper order passes: each was tried, or lacks the RAM, the CPUs or the OSDs.
	Proved bool `json:"proved"`
	// LeastPrice is a price below which no order passes.
	LeastPrice float64 `json:"least_price"`
	Tried      int     `json:"tried"` // orders
	// Single is the best quote of one kind, and Saving how much less the order costs. They are unset if no such quote is enough.
	Single string   `json:"single,omitempty"`
	Saving *float64 `json:"saving"`
}

// SizeGrowth is what a rate adds by the horizon.
type SizeGrowth struct {
	Rate    float64 `json:"rate"`
	Horizon int     `json:"horizon_months"`
	Factor  float64 `json:"factor"` // 2: twice as much as today
	Guests  int     `json:"guests"`
	DataGB  float64 `json:"data_gb"` // besides the new guests' disks
}

// Oversized is a guest that no node of a quote could run, even if it were empty.
type Oversized struct {
	Guest     string `json:"guest"` // the request's name
	Count     int    `json:"count"`
	VCPUs     int64  `json:"vcpus"`
	RAMMB     int64  `json:"ram_mb"`
	LimitedBy string `json:"limited_by"`
	Reason    string `json:"reason"` // what it needs, and what a node has
}

// SizeQuote is Size's answer for one kind of node, or for an order of several.
type SizeQuote struct {
	Quote
	// Order has a line for each kind that is bought. With several, Node names them all and Settings is nil.
	Order []OrderLine `json:"order"`
	// With Oversized guests no number is enough. Rest is then the quote for the other guests, if some number holds those.
	Oversized []Oversized `json:"oversized,omitempty"`
	Rest      *SizeQuote  `json:"rest,omitzero"`
	// WithLargeGuests is the cheaper order that SizeOptions.LargeGuests would allow, if one was found.
	WithLargeGuests *CheaperOrder `json:"with_large_guests,omitzero"`
	// LimitedBy and Reason say why fewer nodes fail. With none to add, LimitedBy is the resource with the least to spare.
	LimitedBy   string                  `json:"limited_by"`
	Reason      string                  `json:"reason"`
	Hosts       int                     `json:"hosts"` // in all, afterwards
	Left        []Leftover              `json:"left"`
	Unprotected []scheduler.Unprotected `json:"unprotected"`
	Ceph        *WorstCephLoss          `json:"ceph"` // nil without OSDs, a loss or enough nodes

	cloud    *inventory.Cloud
	combined *Combination
	risks    []scheduler.Risk
	warnings []string
}

// Cloud has the quote's nodes, with the workload placed and the data stored. It is nil if Add is.
func (q *SizeQuote) Cloud() *inventory.Cloud { return q.cloud }

// Risks are the losses that stop Ceph, however many of the quote's nodes there are.
func (q *SizeQuote) Risks() []scheduler.Risk { return q.risks }

// WorstCephLoss is the tolerated loss that Ceph takes worst once the nodes and the workload are there.
type WorstCephLoss struct {
	Domains []string `json:"domains"`
	inventory.CephLoss
}

// Size finds the fewest new nodes with which Place boots the whole workload, in a good order,
// and Failover then passes but for unprotected guests and the Risks.
func Size(ctx context.Context, cloud *inventory.Cloud, options SizeOptions) (*SizeResult, error) {
	if err := options.check(cloud); err != nil {
		return nil, err
	}
	cloud, growth, err := options.grow(ctx, cloud)
	if err != nil {
		return nil, err
	}
	result, err := size(ctx, cloud, options)
	if err == nil {
		options.complete(result, growth)
	}
	return result, err
}

// sizer is one call of Size.
type sizer struct {
	SizeOptions
	*workload
	planner *planner
	// buysOSDs says that some node on offer has OSDs, so that a cloud without any is not taken to have Ceph elsewhere.
	buysOSDs bool
}

// size is Size for options that are checked, and grown.
func size(ctx context.Context, cloud *inventory.Cloud, options SizeOptions) (*SizeResult, error) {
	if options.DataGB > 0 {
		cloud = cloud.WithStored(new(cloud.StoredGB() + options.DataGB))
	}
	options.Domain = cmp.Or(options.Domain, scheduler.ByHost)
	p, err := newPlanner(ctx, cloud, options.Goal, options.Scheduler)
	if err != nil {
		return nil, err
	}
	offered := nodesOrDefault(cloud, options.Nodes)
	z := sizer{SizeOptions: options, planner: p}
	z.buysOSDs = !cloud.Ceph.External && slices.ContainsFunc(offered, func(h *inventory.Host) bool { return h.OSDs > 0 })
	whole := z.of(options.Requests)
	quotes, err := compareNodes(whole.planner, options.Nodes, func(x *expansion) (SizeQuote, error) { return whole.quote(x, (*sizer).fewest) })
	if err != nil {
		return nil, err
	}
	var combined *Combination
	if options.Combine {
		if quotes, combined, err = whole.combine(offered, quotes); err != nil {
			return nil, err
		}
	}
	rankRests(quotes)
	best := &quotes[0]
	return &SizeResult{
		Node: best.Node, Add: best.Add, LimitedBy: best.LimitedBy, Order: best.Order, Price: best.Price, Watts: best.Watts, Combined: combined,
		Tolerance: options.Tolerance, Setup: best.Setup, Unprotected: best.Unprotected, Risks: best.risks, Ceph: best.Ceph,
		Quotes: quotes, Warnings: best.warnings,
	}, nil
}

// of is the sizer for some guests.
func (z sizer) of(requests []inventory.Request) *sizer {
	z.planner = new(*z.planner)
	z.planner.cloud = z.planner.today.Cloud
	z.planner.expect(requests, cmp.Or(z.booted, averageOf(z.planner.cloud, requests)))
	z.Requests, z.workload = requests, newWorkload(z.planner.cloud, requests, z.unwrittenGB)
	return &z
}

func (o *SizeOptions) check(cloud *inventory.Cloud) error {
	switch {
	case len(o.Nodes)+len(cloud.Templates)+len(cloud.Hosts) == 0:
		return errors.New("no node to buy: name a host or a template")
	case !(o.Headroom >= 0 && o.Headroom < 1):
		return fmt.Errorf("a headroom of %g%% cannot be kept: give at least 0%% and less than 100%%", 100*o.Headroom)
	case !(o.DataGB >= 0):
		return errors.New("the data to store cannot be negative")
	case !(o.Rate >= 0):
		return errors.New("growth cannot be negative")
	case o.Horizon < 0 || o.Horizon > MostMonths:
		return fmt.Errorf("the horizon must be from 1 to %d months", MostMonths)
	}
	for _, node := range nodesOrDefault(cloud, o.Nodes) {
		if o.Combine && node.Price == 0 {
			return fmt.Errorf("%s%s has no price, and --combine looks for the cheapest order: give it one, as in price: 12000, or name the others with --node",
				state.Prefix(node.At), node.Name)
		}
	}
	if err := checkRequests(o.Requests); err != nil || o.DataGB == 0 {
		return err
	}
	return checkSized(slices.Concat(nodesOrDefault(cloud, o.Nodes), cloud.AllHosts())...)
}

func checkRequests(requests []inventory.Request) error {
	total := 0
	for _, request := range requests {
		if request.Flavor == nil || request.Count < 0 {
			return fmt.Errorf("request %s needs a flavor, and a count of 0 or more", request.Name)
		}
		if total += min(request.Count, engine.MaxTrialGuests+1); total > engine.MaxTrialGuests {
			return fmt.Errorf("the workload is past the limit of %d guests", engine.MaxTrialGuests)
		}
	}
	return nil
}

// checkSized refuses to count data against disks of unknown size.
func checkSized(hosts ...*inventory.Host) error {
	for _, h := range hosts {
		if h.OSDsUnsized() {
			return fmt.Errorf("cannot count data without the size of the disks: give osd_size_tb for %s", h.Name)
		}
	}
	return nil
}
