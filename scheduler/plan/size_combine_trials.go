package plan

import (
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/outage"
)

func (c *combining) cost(nodes counts, withGuests bool) int {
	const overhead, perHost = 100, 10
	cloud := c.expansion.cloud
	cost := overhead + len(cloud.Instances) + perHost*(len(cloud.Hosts)+nodes.total())
	if withGuests {
		cost += c.orders[0].guests()
	}
	return cost
}

func (c *combining) overBudget() bool {
	return c.err != nil || c.spent > max(combineEffort, leastTrials*c.cost(counts{}, true))
}

// way is how an order's nodes are set up and its guests booted.
type way struct {
	expansion *expansion
	order     bootOrder
}

// ways lists them, the likeliest to pass first.
func (c *combining) ways(nodes counts) (ways []way) {
	expansions := []*expansion{c.expansion}
	if last := c.lastResort(nodes); c.apart && last.total() > 0 {
		apart := *c.expansion
		apart.lastResort, expansions = last, []*expansion{&apart, c.expansion}
	}
	for _, order := range c.orders {
		for _, x := range expansions {
			ways = append(ways, way{x, order})
		}
	}
	return ways
}

// passes tries an order in so many ways at most.
func (c *combining) passes(nodes counts, most int) bool {
	key, ways := fmt.Sprint(nodes), c.ways(nodes)
	for i := range min(most, len(ways)) {
		if i == len(c.failures[key]) && c.run(nodes, ways[i]) == nil {
			return false
		}
		if c.failures[key][i] == nil {
			return true
		}
	}
	return false
}

// why is the failure of an order that was tried.
func (c *combining) why(nodes counts) *outage.Failure {
	if failures := c.failures[fmt.Sprint(nodes)]; len(failures) > 0 {
		return failures[0]
	}
	return &outage.Failure{}
}

// run makes one trial, and keeps it if it is the best. It is nil after an error.
func (c *combining) run(nodes counts, w way) (t *trial) {
	if c.err != nil {
		return nil
	}
	if t, c.err = c.try(w.expansion, nodes, w.order, anyPlan); c.err != nil {
		return nil
	}
	if nodes.total()+len(c.expansion.cloud.Hosts) == 0 {
		t.check.Failure = &outage.Failure{Limit: "hosts", Reason: "there is no host"}
	}
	if failure := t.check.Failure; failure != nil && failure.Limit != outage.LimitCeph && c.lastResort(nodes).total() > 0 {
		c.apartMayHelp = true
	}
	key := fmt.Sprint(nodes)
	c.failures[key], c.spent = append(c.failures[key], t.check.Failure), c.spent+c.cost(nodes, true)
	if price := c.bounds.price(nodes); t.check.Failure == nil && price < c.price {
		c.best, c.order, c.price = t, w.order, price
	}
	return t
}

// withOSDs is the part of an order that bears on Ceph.
func (c *combining) withOSDs(nodes counts) counts {
	nodes = slices.Clone(nodes)
	for kind, node := range c.expansion.nodes {
		nodes[kind] *= min(node.OSDs, 1)
	}
	return nodes
}

// cephPasses is false if Ceph fails with the least data that the workload can bring. It boots no guest.
func (c *combining) cephPasses(nodes counts) bool {
	x, withOSDs := c.expansion, c.withOSDs(nodes)
	key := fmt.Sprint(withOSDs)
	if failure, known := c.cephFailures[key]; known || c.err != nil {
		return known && failure == nil
	}
	t, err := x.openWith(withOSDs, reserves{x.cloud, x.nodes})
	if c.err, c.spent = err, c.spent+c.cost(withOSDs, false); err != nil {
		return false
	}
	for pool, gb := range c.bounds.dataGB {
		t.Store(pool, gb)
	}
	if t.check.Failure = t.lacksStorage(); t.check.Failure == nil {
		t.check, c.err = t.checker.CheckCeph()
	}
	c.judge(t, func(left Leftover) bool { return left.Pool != "" })
	c.cephFailures[key] = t.check.Failure
	return t.check.Failure == nil
}
