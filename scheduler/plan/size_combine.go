package plan

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
)

// combine puts the cheapest order of any kinds among the quotes of one kind, which come sorted.
func (z *sizer) combine(nodes []*inventory.Host, quotes []SizeQuote) ([]SizeQuote, *Combination, error) {
	// Nodes with OSDs get their sites first, so that Ceph does not depend on the others.
	nodes = slices.SortedStableFunc(slices.Values(nodes), func(a, b *inventory.Host) int { return min(b.OSDs, 1) - min(a.OSDs, 1) })
	q, err := quoteAnywhere(z.planner, nodes, func(x *expansion) (SizeQuote, error) {
		return z.quote(x, func(rest *sizer, x *expansion, fits []fit) (SizeQuote, error) {
			return rest.cheapest(x, fits, bestFor(quotes, len(z.Requests)-len(rest.Requests)))
		})
	})
	if err != nil {
		return nil, nil, err
	}
	combined := cmp.Or(cmp.Or(q.Rest, &q).combined, &Combination{})
	same := slices.IndexFunc(quotes, func(other SizeQuote) bool { return other.Node == q.Node })
	switch {
	case q.Add == nil && quotes[0].Add != nil:
		return quotes, &Combination{Single: quotes[0].Node, Saving: new(0.0)}, nil
	case same >= 0:
		quotes = slices.Delete(quotes, same, same+1)
	}
	return slices.Insert(quotes, 0, q), combined, nil
}

// bestFor is the best of the quotes that leave out so many requests, or nil.
func bestFor(quotes []SizeQuote, leftOut int) *SizeQuote {
	rankRests(quotes)
	for i := range quotes {
		if q := cmp.Or(quotes[i].Rest, &quotes[i]); q.Add != nil && len(quotes[i].Oversized) == leftOut {
			return q
		}
	}
	return nil
}

// combining is the search for the cheapest order. It first gets near by taking more room to be better,
// and then, as far as its effort lasts, tries every cheaper order that the bounds allow.
type combining struct {
	*sizer
	expansion *expansion
	fits      []fit
	bounds    *bounds

	// apart allows the aggregate for large guests. apartMayHelp says that some order failed that could have had it.
	apart, apartMayHelp bool

	price float64 // to beat
	best  *trial  // nil while that is a quote of one kind, or there is none
	order bootOrder

	failures     map[string][]*outage.Failure // by order: of each way to boot that was tried; the last is nil if it passed
	cephFailures map[string]*outage.Failure   // by its nodes with OSDs
	spent        int                          // about the guests and hosts of all trials
	err          error
}

// A search may spend what about 3,000 trials of a small cluster take, and at least some dozens of any size.
const (
	combineEffort = 1_000_000
	leastTrials   = 24
	mostListed    = 20_000
)

// cheapest quotes the cheapest order of an expansion's kinds. single, if not nil, is the one to beat.
func (z *sizer) cheapest(x *expansion, fits []fit, single *SizeQuote) (SizeQuote, error) {
	c := &combining{sizer: z, expansion: x, fits: fits, bounds: z.boundsOf(x, fits), cephFailures: map[string]*outage.Failure{}}
	q, err := c.search(single)
	if err != nil {
		return q, err
	}
	if c.apartMayHelp {
		toBeat := &q
		if c.apart = true; q.Add == nil {
			toBeat = nil
		}
		switch other, err := c.search(toBeat); {
		case err != nil:
			return q, err
		case z.LargeGuests || NeededAggregate(other.Order) == nil && c.best != nil:
			q = other
		case c.best != nil:
			q.WithLargeGuests = q.cheaper(other.Order)
		}
	}
	if single != nil {
		q.combined.Single, q.combined.Saving = single.Node, saving(*single.Price, *q.Price)
	}
	return q, nil
}

// search gives the cheapest order, or else the quote to beat, which may be nil.
func (c *combining) search(toBeat *SizeQuote) (q SizeQuote, err error) {
	x := c.expansion
	c.price, c.best, c.spent, c.failures = math.Inf(1), nil, 0, map[string][]*outage.Failure{}
	var failed *trial
	if toBeat != nil && toBeat.shortfall(c.Goal) <= x.shortfall() {
		c.price = *toBeat.Price
	} else if failed = c.findAny(); c.err != nil {
		return q, c.err
	}
	var leastPrice float64
	if failed == nil {
		c.approach()
		c.descend()
		if c.apart && !c.LargeGuests { // an offer needs no proof
			c.spent = max(c.spent, combineEffort*9/10)
		}
		leastPrice = c.exhaust()
	}
	switch {
	case c.err != nil:
		return q, c.err
	case c.best != nil:
		q, err = c.describeBest()
	case toBeat != nil:
		q = *toBeat
	default:
		q = notEnough(x, failed)
		q.LimitedBy, q.Reason = failed.check.Failure.Limit, failed.check.Failure.Reason
	}
	q.combined = &Combination{Proved: leastPrice >= c.price, LeastPrice: leastPrice, Tried: len(c.failures)}
	if !q.combined.Proved {
		q.combined.LeastPrice = math.Floor(leastPrice)
	}
	return q, err
}

// shortfall is the worst that a quote of the expansion can have.
func (x *expansion) shortfall() int {
	if x.heal == HealAlways && len(x.neverHeal) == 0 {
		return 0
	}
	return Quote{Add: new(0), Unhealed: "perhaps", heal: x.heal}.shortfall(x.Goal)
}

// findAny doubles the nodes of all kinds until they are enough, and then those of each two, since one may do harm.
// If none are enough, it gives a trial that says why.
func (c *combining) findAny() (failed *trial) {
	all, sure := allKinds(len(c.expansion.nodes)), c.bounds.sure()
	for i, kinds := range append([][]int{all}, subsets(len(all), 2)...) {
		alike := func(n int) counts {
			nodes := make(counts, len(all))
			for _, kind := range kinds {
				nodes[kind] = n
			}
			return nodes
		}
		n, most := 1, MostNodes/len(kinds)
		for n < most && !sure.allow(alike(n)) {
			n++
		}
		if i == 0 && n == most {
			n = 1
		}
		var seen lastingFailure
		for ; n < most && (i == 0 || len(all) > 2); n *= 2 {
			t := c.run(alike(n), c.ways(alike(n))[0])
			if t == nil || t.check.Failure == nil {
				return nil
			}
			if i == 0 && (failed == nil || failed.check.Failure.Limit != t.check.Failure.Limit || n <= fewNodes/2) {
				failed = t
			}
			if seen.lasts(t) {
				break
			}
		}
	}
	return failed
}

// subsets are all the ways to choose so many of n kinds.
func subsets(n, size int) (all [][]int) {
	if size == 0 {
		return [][]int{nil}
	}
	for last := size - 1; last < n; last++ {
		for _, others := range subsets(last, size-1) {
			all = append(all, append(slices.Clip(others), last))
		}
	}
	return all
}

// descend takes nodes out of the best order, or changes them for cheaper ones, while it still passes.
func (c *combining) descend() {
	for before := math.Inf(1); c.best != nil && c.price < before && c.err == nil; {
		before = c.price
		for kind := range c.expansion.nodes {
			c.trade(kind, kind)
			for other, price := range c.bounds.prices {
				if price < c.bounds.prices[kind] && !c.overBudget() {
					c.trade(kind, other)
				}
			}
		}
	}
}

// trade gives up ever more nodes of a kind, for as many of another as still saves something.
func (c *combining) trade(kind, other int) {
	sure, prices := c.bounds.sure(), c.bounds.prices
	for n := 1; n <= c.best.nodes[kind]; n *= 2 {
		nodes := slices.Clone(c.best.nodes)
		if nodes[kind] -= n; other != kind {
			nodes[other] += int(math.Ceil(float64(n)*prices[kind]/prices[other]-slack)) - 1
		}
		if !sure.allow(nodes) || !c.cephPasses(nodes) || !c.passes(nodes, 1) {
			return
		}
	}
}

// exhaust tries the cheaper orders, the cheapest first. It gives a price below which none passes.
func (c *combining) exhaust() (leastPrice float64) {
	orders, upTo := c.bounds.sure().ordersBelow(c.price, mostListed)
	// Where they are far too many, the cheapest all fail, and trying them would prove little.
	hopeless := len(orders) > 50*combineEffort/c.cost(counts{}, true)
	for _, nodes := range orders {
		if hopeless || c.overBudget() || c.cephPasses(nodes) && c.passes(nodes, math.MaxInt) {
			return c.bounds.price(nodes)
		}
	}
	return upTo
}

// describeBest gives the best order's quote, with what one node fewer of each kind would lack.
func (c *combining) describeBest() (q SizeQuote, err error) {
	best := c.best
	if best.of != c.expansion { // an aggregate is asked for only if it is needed
		if t, err := c.try(c.expansion, best.nodes, c.order, anyPlan); err != nil {
			return q, err
		} else if t.check.Failure == nil {
			best = t
		}
	}
	var whys []*outage.Failure
	for kind, n := range best.nodes {
		if n == 0 {
			continue
		}
		fewer := slices.Clone(best.nodes)
		switch fewer[kind]--; {
		case !c.cephPasses(fewer):
			whys = append(whys, c.cephFailures[fmt.Sprint(c.withOSDs(fewer))])
		case c.passes(fewer, 1): // the effort ran out before this order
			return c.describeBest()
		default:
			whys = append(whys, c.why(fewer))
		}
	}
	if err := cmp.Or(c.err, best.checkAsNova()); err != nil {
		return q, err
	}
	q = c.describe(best, c.order, nil)
	dearest := 0.0
	for i := range q.Order {
		line := &q.Order[i]
		if line.LimitedBy, line.Reason = whys[i].Limit, whys[i].Reason; *line.Price > dearest {
			q.LimitedBy, q.Reason, dearest = line.LimitedBy, line.Reason, *line.Price
		}
	}
	q.BootOrder, err = c.neededOrder(best, c.order, func(order bootOrder) (*trial, error) { return c.try(best.of, best.nodes, order, anyPlan) })
	return q, err
}
