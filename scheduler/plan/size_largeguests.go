package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
)

// An aggregate that Nova fills last can save many nodes. But an order that counts on it fails where
// nobody creates it, so it is only offered, unless SizeOptions.LargeGuests asks for it.

// CheaperOrder is an order that passes only with the aggregate that its lines name.
type CheaperOrder struct {
	Order  []OrderLine `json:"order"`
	Price  *float64    `json:"price"`
	Saving *float64    `json:"saving"` // nil without prices, or if no other order is enough
}

func (q *SizeQuote) cheaper(order []OrderLine) *CheaperOrder {
	c := &CheaperOrder{Order: order}
	if c.Price, _ = totalsOf(order); c.Price != nil && q.Price != nil {
		c.Saving = saving(*q.Price, *c.Price)
	}
	return c
}

func saving(before, after float64) *float64 { return new(math.Round((before-after)*100) / 100) }

// NeededAggregate is the aggregate without which the order fails, or nil.
func NeededAggregate(order []OrderLine) *NodeAggregate {
	for _, line := range order {
		if line.Aggregate != nil {
			return line.Aggregate
		}
	}
	return nil
}

// withSpares searches again with a node kept empty for each loss. It is nil unless fewer nodes then pass.
func (s *sizing) withSpares(fits []fit) (*sizing, error) {
	const worthOneIn = 20 // a smaller saving is not worth a search that nobody asked for
	x := *s.expansion
	if s.why == nil || s.why.Limit == outage.LimitCeph || x.wantsSpares(s.best.nodes, fits) < 0 ||
		!s.LargeGuests && (s.Combine || worthOneIn*(s.best.added-s.least) < s.least) {
		return nil, nil
	}
	x.lastResort = counts{x.Losses}
	spared := *s
	spared.expansion = &x
	for _, order := range s.orders {
		if err := spared.search(order); err != nil || spared.best == nil {
			return nil, err
		}
	}
	if spared.best.added >= s.best.added {
		return nil, nil
	}
	spared.reordered = !slices.Equal(spared.order, s.orders[0])
	return &spared, nil
}

// lastResort gives the nodes that must keep room for large guests: those that run guests for which
// another kind, or every present host, is too small. Without such guests, it may give a spare for each loss.
func (c *combining) lastResort(nodes counts) counts {
	x, last := c.expansion, make(counts, len(nodes))
	var presentMB int64
	for _, h := range x.cloud.Hosts {
		if h.Usable() {
			presentMB = max(presentMB, h.MemoryMB)
		}
	}
	for _, f := range c.fits {
		limited := presentMB > 0 && f.Flavor.RAMMB > presentMB
		for kind, n := range nodes {
			limited = limited || n > 0 && !f.nodes[kind] && !x.nodes[kind].StorageOnly()
		}
		for kind, n := range nodes {
			if limited && f.nodes[kind] {
				last[kind] = n
			}
		}
	}
	if kind := x.wantsSpares(nodes, c.fits); kind >= 0 && last.total() == 0 {
		last[kind] = min(x.Losses, nodes[kind])
	}
	return last
}

// wantsSpares gives the largest kind of an order, if much is saved by keeping whole
// nodes empty: Nova spreads guests, so otherwise every host needs the room to restart that one. It is -1 if not.
func (x *expansion) wantsSpares(nodes counts, fits []fit) int {
	const fewestHosts, oneIn = 20, 6
	largest, hosts := -1, 0
	var mostMB, leastMB int64
	for kind, node := range x.nodes {
		if nodes[kind] > 0 && !node.StorageOnly() {
			if hosts, leastMB = hosts+nodes[kind], min(node.MemoryMB, cmp.Or(leastMB, node.MemoryMB)); node.MemoryMB > mostMB {
				largest, mostMB = kind, node.MemoryMB
			}
		}
	}
	var guest *fit
	for i := range fits {
		if f := &fits[i]; f.mustRestart && (guest == nil || f.Flavor.RAMMB > guest.Flavor.RAMMB) {
			guest = f
		}
	}
	if x.Losses == 0 || x.Domain != scheduler.ByHost || hosts < fewestHosts || guest == nil || oneIn*guest.Flavor.RAMMB < leastMB {
		return -1
	}
	return largest
}

// keptForLast puts the hosts in an aggregate that Nova fills last. Nova prefers the host with the most free RAM,
// so it would fill large nodes with small guests, and leave no room to restart a large one.
func keptForLast(cloud *inventory.Cloud, hosts []string) *inventory.Cloud {
	if len(hosts) == 0 {
		return cloud
	}
	aggregate := &inventory.Aggregate{Name: "large-guests", Hosts: hosts, Metadata: map[string]string{"ram_weight_multiplier": "-1000"}}
	for slices.ContainsFunc(cloud.Aggregates, func(a *inventory.Aggregate) bool { return a.Name == aggregate.Name }) {
		aggregate.Name += "-new"
	}
	changed := *cloud
	changed.Aggregates, changed.Hosts = append(slices.Clip(cloud.Aggregates), aggregate), slices.Clone(cloud.Hosts)
	for i, h := range cloud.Hosts {
		if len(hosts) > 0 && h.Name == hosts[0] {
			changed.Hosts[i], hosts = new(*h), hosts[1:]
			changed.Hosts[i].Aggregates = append(slices.Clip(h.Aggregates), aggregate)
		}
	}
	return &changed
}
