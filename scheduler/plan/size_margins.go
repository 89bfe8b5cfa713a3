package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/outage"
)

// margins are shares of the demand that an order has to spare: for the guests, and for Ceph.
type margins [2]float64

const forGuests, forCeph = 0, 1

func (one *bound) side() int {
	if one.ceph {
		return forCeph
	}
	return forGuests
}

// with asks for so much more than arithmetic does.
func (b *bounds) with(m margins) *bounds {
	more := *b
	more.all = slices.Clone(b.all)
	for i := range more.all {
		one := &more.all[i]
		one.wanted += float64(m[one.side()] * one.demand)
	}
	more.all = slices.DeleteFunc(more.all, func(one bound) bool { return one.wanted <= slack || one.guess && slices.Max(one.each) == 0 })
	return &more
}

// marginOf is the most for which with allows the order, on one side.
func (b *bounds) marginOf(nodes counts, side int) float64 {
	margin := math.Inf(1)
	for i := range b.all {
		if one := &b.all[i]; one.side() == side && one.demand > 0 && slices.Max(one.each) > 0 {
			margin = min(margin, (b.brings(one, nodes)-one.wanted)/one.demand)
		}
	}
	return margin
}

// approach looks for the margin over the bounds that an order needs. Kinds waste room differently, so after
// all kinds at once it asks each few on their own. Three meet three bounds at the least cost.
func (c *combining) approach() {
	n := len(c.expansion.nodes)
	c.approachWith(allKinds(n), 0)
	sets := slices.Concat(subsets(n, 1), subsets(n, 2), subsets(n, 3))
	least := func(kinds []int) float64 { return c.bounds.priceToMeet(make(counts, n), kinds) }
	slices.SortStableFunc(sets, func(a, b []int) int { return cmp.Compare(least(a), least(b)) })
	for _, kinds := range sets {
		if !c.overBudget() {
			c.approachWith(kinds, 1)
		}
	}
}

func (c *combining) approachWith(kinds []int, least int) {
	var m margins
	propose := func(side int) func(float64) counts {
		return func(margin float64) counts {
			with := m
			with[side] = margin
			return c.bounds.with(with).cheapest(kinds, least, c.price)
		}
	}
	// Ceph is quick to try alone, and the margin that it needs changes little.
	withCeph := func(margin float64) (nodes counts) {
		m[forGuests] = margin
		nodes, m[forCeph] = c.climb(forCeph, m[forCeph], propose(forCeph), func(nodes counts) bool {
			return c.cephPasses(nodes) && (c.bounds.sureOfData || c.passes(nodes, 1) || c.why(nodes).Limit != outage.LimitCeph)
		})
		return nodes
	}
	if withCeph(0) == nil {
		return
	}
	// If the roomiest order that would save anything fails, the others are not worth a trial.
	if roomiest := highest(propose(forGuests)); roomiest != nil && c.cephPasses(roomiest) && !c.passes(roomiest, 1) && c.why(roomiest).Limit != outage.LimitCeph {
		return
	}
	c.climb(forGuests, 0, withCeph, func(nodes counts) bool { return c.passes(nodes, 1) })
}

// Margins are told apart to a part in a thousand, up to a cloud that is nearly empty.
const (
	finestMargin = 0.001
	mostMargin   = 1e6
)

func near(low, high float64) bool { return high-low <= finestMargin*(1+math.Abs(low)) }

// highest is the order proposed for the highest margin that has one.
func highest(propose func(margin float64) counts) (nodes counts) {
	for low, high := 0.0, mostMargin; !near(low, high); {
		margin := min((low+high)/2, 2*low+1)
		if next := propose(margin); next != nil {
			nodes, low = next, margin
		} else {
			high = margin
		}
	}
	return nodes
}

// climb gives the order that passes with about the least margin on one side, and a margin below which they fail.
func (c *combining) climb(side int, low float64, propose func(margin float64) counts, passes func(counts) bool) (best counts, _ float64) {
	from, high, step := low, mostMargin, 0.0
	for margin := low; c.err == nil; {
		switch nodes := propose(margin); {
		case nodes == nil:
			high = margin
		case passes(nodes):
			best, high, from = nodes, margin, margin
		default:
			low = max(margin, c.bounds.marginOf(nodes, side))
		}
		if near(low, high) || low > high {
			break
		}
		step = 2*step + 0.02
		margin = min((low+high)/2, low+step*(1+low))
	}
	return best, from
}
