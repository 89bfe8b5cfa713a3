package plan

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// listing finds the cheapest orders that some bounds allow, by branch and bound.
type listing struct {
	*bounds
	kinds []int   // those that may be bought
	least int     // of each of them
	below float64 // the price; it falls as the list fills
	most  int     // orders to find; with 1, large counts are tried in strides
	steps int     // left to take
	found []counts
}

// mostSteps bounds one listing to a fraction of a second.
const mostSteps = 300_000

// cheapest is about the cheapest order below a price that has at least so many of each of these kinds. It may be nil.
func (b *bounds) cheapest(kinds []int, least int, below float64) counts {
	l := &listing{bounds: b, kinds: kinds, least: least, below: below, most: 1, steps: mostSteps / 10}
	if l.run(); len(l.found) == 0 {
		return nil
	}
	return l.found[0]
}

// ordersBelow lists orders by price. It has every one below the price that it returns, which is less than asked if they are too many.
func (b *bounds) ordersBelow(price float64, most int) (_ []counts, upTo float64) {
	l := &listing{bounds: b, kinds: allKinds(len(b.prices)), below: price, most: most, steps: mostSteps}
	if l.run(); l.steps < 0 {
		return nil, min(price, l.priceToMeet(make(counts, len(b.prices)), l.kinds))
	}
	return l.found, l.below
}

func allKinds(n int) (kinds []int) {
	for kind := range n {
		kinds = append(kinds, kind)
	}
	return kinds
}

func (l *listing) run() {
	nodes := make(counts, len(l.prices))
	for _, kind := range l.kinds {
		nodes[kind] = l.least
	}
	// The count of the last kind is worked out, so it is the one that has the most.
	l.visit(nodes, slices.SortedStableFunc(slices.Values(l.kinds), func(a, b int) int { return cmp.Compare(l.prices[b], l.prices[a]) }))
	l.trim()
}

func (l *listing) trim() {
	slices.SortStableFunc(l.found, func(a, b counts) int { return cmp.Or(cmp.Compare(l.price(a), l.price(b)), a.total()-b.total()) })
	if len(l.found) >= l.most {
		l.found, l.below = l.found[:l.most], l.price(l.found[l.most-1])
	}
}

// affords reports a price that is clearly below the limit.
func (l *listing) affords(price float64) bool { return price < l.below*(1-1e-12) }

func (l *listing) visit(nodes counts, open []int) {
	if l.steps--; !l.affords(l.price(nodes) + l.priceToMeet(nodes, open)) {
		return
	}
	kind := open[0]
	defer func() { nodes[kind] = l.least }()
	if len(open) == 1 {
		l.complete(nodes, kind)
		return
	}
	for ; l.steps >= 0 && nodes.total() <= MostNodes && l.affords(l.price(nodes)); nodes[kind]++ {
		l.visit(nodes, open[1:])
		if l.most == 1 {
			if !l.helps(nodes, kind) {
				return
			}
			nodes[kind] += nodes[kind] / 48
		}
	}
}

// complete adds the orders that differ only in their number of one kind.
func (l *listing) complete(nodes counts, kind int) {
	room := int(min(float64(MostNodes-nodes.total()), (l.below-l.price(nodes))/l.prices[kind]))
	more := sort.Search(room+1, func(more int) bool {
		nodes[kind] = l.least + more
		return l.allow(nodes)
	})
	for nodes[kind] = l.least + more; nodes[kind] <= l.least+room && l.affords(l.price(nodes)); nodes[kind]++ {
		if l.found = append(l.found, slices.Clone(nodes)); len(l.found) >= 2*l.most-1 {
			l.trim()
		}
	}
}

// helps reports that the kind brings something that the order lacks.
func (b *bounds) helps(nodes counts, kind int) bool {
	return slices.ContainsFunc(b.all, func(one bound) bool { return one.each[kind] > 0 && b.brings(&one, nodes) < one.wanted-slack })
}

// priceToMeet is the least that more nodes of some kinds would cost. It takes the bounds two at a time: one
// is met at its lowest price, and the other at the lowest of what that leaves of each kind's price.
func (b *bounds) priceToMeet(nodes counts, kinds []int) (price float64) {
	lacking := make([]float64, 0, 16)
	for i := range b.all {
		lacking = append(lacking, b.all[i].wanted-slack-b.brings(&b.all[i], nodes))
	}
	lowest := func(one, paid *bound, unit float64) float64 {
		each := math.Inf(1)
		for _, kind := range kinds {
			if one.each[kind] > 0 {
				each = min(each, max(0, b.prices[kind]-float64(unit*paid.each[kind]))/one.each[kind])
			}
		}
		return each
	}
	for i := range b.all {
		if lacking[i] <= 0 {
			continue
		}
		unit := lowest(&b.all[i], &b.all[i], 0)
		if math.IsInf(unit, 1) {
			return unit
		}
		price = max(price, lacking[i]*unit)
		for j := range b.all {
			if lacking[j] > 0 && b.all[j].ceph != b.all[i].ceph {
				price = max(price, float64(lacking[i]*unit)+float64(lacking[j]*lowest(&b.all[j], &b.all[i], unit)))
			}
		}
	}
	return price
}
