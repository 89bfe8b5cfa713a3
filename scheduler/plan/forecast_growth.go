package plan

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/trend"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Time passes in ticks of about a day, so that each month ends on one.
const (
	ticksPerMonth = 30
	daysPerMonth  = 365.25 / 12
)

// growth is the guests and data to come.
type growth struct {
	source  string
	kinds   []inventory.Request
	monthly bootOrder                    // of a workload; its batches are the kinds
	order   []int32                      // indexes in kinds, repeated without end
	guests  func(months float64) float64 // how many have come by then
	// measured, if set, is how much Ceph's data has grown by then. It stands in for the guests' disks.
	measured func(months float64) float64
	dataGB   float64 // more each month, besides
	// otherDisksGB is, by Ceph pool, what the guests of other pools of hosts add each month.
	otherDisksGB []float64
	outlook      *outlook // of a history
	// named are the guests of a monthly workload that its hints refer to. Each month boots its own set of them.
	named    map[string]int
	warnings []string
}

func linear(monthly float64) func(float64) float64 {
	return func(months float64) float64 { return monthly * months }
}

func growthOf(cloud *inventory.Cloud, o *ForecastOptions) (*growth, error) {
	g, err := ownGrowthOf(cloud, o)
	if err != nil {
		return nil, err
	}
	if g.otherDisksGB = o.otherDisksGB; o.dataElsewhere {
		g.measured = linear(0)
	}
	return g, nil
}

func ownGrowthOf(cloud *inventory.Cloud, o *ForecastOptions) (*growth, error) {
	given := slices.DeleteFunc([]bool{o.Rate != 0, len(o.Monthly) > 0, o.history != nil}, func(is bool) bool { return !is })
	switch {
	case len(given) > 1:
		return nil, errors.New("a growth rate, a monthly workload and a history exclude each other: give one")
	case !(o.Rate >= 0 && o.DataGB >= 0):
		return nil, errors.New("growth cannot be negative")
	case o.Rate > 0:
		return growthByRate(cloud, o.Rate)
	case o.history != nil:
		return growthByHistory(cloud, o), nil
	}
	if err := checkRequests(o.Monthly); err != nil {
		return nil, err
	}
	return growthByWorkload(slices.Concat(likeRequests(o.Monthly, hardestFirst)...).namedFirst()), nil
}

func growthByWorkload(monthly bootOrder) *growth {
	g := &growth{source: "workload", monthly: monthly, named: monthly.hinted()}
	for i, b := range monthly {
		g.kinds, g.order = append(g.kinds, *b.Request), append(g.order, slices.Repeat([]int32{int32(i)}, b.Count)...)
	}
	g.guests = linear(float64(len(g.order)))
	return g
}

// firstMonth is how many more guests there are after one month.
func (g *growth) firstMonth() float64 {
	if g.outlook != nil {
		guests := g.outlook.courses[measureGuests]
		return guests.At(trend.Expected, daysPerMonth) - guests.At(trend.Expected, 0)
	}
	return g.guests(1)
}

// arrivals are the guests that have come by the end of a tick.
func (g *growth) arrivals(tick int) []inventory.Request {
	kinds := slices.Clone(g.kinds)
	for i := range kinds {
		kinds[i].Count = int(math.Ceil(float64(kinds[i].Count) * float64(g.due(tick)) / float64(len(g.order))))
	}
	return kinds
}

// dropProjects lets the kinds that differ only in a project share a shape, where no rule reads it.
func (g *growth) dropProjects(t *trial) {
	if t.Rules.ReadsProject() {
		return
	}
	for i := range g.kinds {
		g.kinds[i].Project = ""
	}
}

// generalize makes ordinary guests of the kinds that too few hosts can run to survive a loss. Copies of
// the guest on a lone GPU host would soon fill that host, and hide when the rest of the cloud fills.
func (g *growth) generalize(empty *trial, losses int) {
	protected := func(spec inventory.Spec) bool {
		shape, err := empty.Shape(spec)
		hosts := 0
		for i := 0; err == nil && i < len(empty.Hosts) && hosts <= losses; i++ {
			if shape.Admits(empty.Hosts[i]) {
				hosts++
			}
		}
		return hosts > losses
	}
	var names []string
	for i, kind := range g.kinds {
		if protected(kind.Spec) {
			continue
		}
		plain := kind.Spec
		plain.Flavor, plain.Image, plain.Zone = new(*kind.Flavor), nil, ""
		if plain.Flavor.ExtraSpecs = nil; protected(plain) {
			g.kinds[i].Spec, names = plain, append(names, kind.Flavor.Name)
		}
	}
	if slices.Sort(names); len(names) > 0 {
		g.warnings = append(g.warnings, fmt.Sprintf("too few hosts can run some guests of %s, so their growth counts only as vCPUs, RAM and disk; "+
			"to plan for them, give such a host with --node", diag.Few(slices.Compact(names), 4)))
	}
}

// asNewGuest is the spec without its server group, hints and priority.
func asNewGuest(spec inventory.Spec) inventory.Spec {
	spec.Group, spec.Hints, spec.Priority = nil, nil, 0
	return spec
}

func growthByRate(cloud *inventory.Cloud, rate float64) (*growth, error) {
	g, index, total := &growth{source: "rate"}, map[inventory.Spec]int{}, 0.0
	for _, guest := range cloud.Instances {
		if guest.Host == inventory.NoHost {
			continue
		}
		spec := asNewGuest(*guest.Spec)
		if _, known := index[spec]; !known {
			index[spec], g.kinds = len(g.kinds), append(g.kinds, inventory.Request{Spec: spec})
		}
		g.kinds[index[spec]].Count++
		total++
	}
	compound := func(start float64) func(float64) float64 {
		return func(months float64) float64 { return start * (min(math.Pow(1+rate, months), math.MaxInt32) - 1) }
	}
	if used := cloud.MeasuredGB(); used != nil {
		g.measured = compound(*used)
	} else if len(cloud.AllHosts()) > len(cloud.Hosts) && cloud.StoredGB() > 0 { // the other hosts' guests grow too, into the same pools
		g.measured = compound(cloud.StoredGB())
	} else if total == 0 {
		return nil, errors.New("a rate needs guests to grow from, and the inventory lists none: give the guests of one month, as in m1.small=20")
	}
	g.guests, g.order = compound(total), interleave(g.kinds)
	return g, nil
}

// interleave spreads each kind's guests evenly, so that any stretch is like the whole.
func interleave(kinds []inventory.Request) []int32 {
	type arrival struct {
		at   float64
		kind int32
	}
	var arrivals []arrival
	for i, kind := range kinds {
		_, offset := math.Modf(0.5 + float64(float64(i)*math.Phi)) // keeps rare kinds from coming all at once
		for n := range kind.Count {
			arrivals = append(arrivals, arrival{(float64(n) + offset) / float64(kind.Count), int32(i)})
		}
	}
	slices.SortStableFunc(arrivals, func(a, b arrival) int { return cmp.Compare(a.at, b.at) })
	order := make([]int32, len(arrivals))
	for i, a := range arrivals {
		order[i] = a.kind
	}
	return order
}

// due is how many guests have come by the end of a tick.
func (g *growth) due(tick int) int {
	const rounding = 1e-6
	return int(min(g.guests(float64(tick)/ticksPerMonth)+rounding, engine.MaxTrialGuests+1))
}

// data is how much Ceph's data grows in a tick, in which guests came with disks of this size.
func (g *growth) data(tick int, disksGB float64) float64 {
	if g.measured != nil {
		disksGB = g.measured(float64(tick)/ticksPerMonth) - g.measured(float64(tick-1)/ticksPerMonth)
	}
	for _, gb := range g.otherDisksGB {
		disksGB += gb / ticksPerMonth
	}
	return disksGB + g.dataGB/ticksPerMonth
}

// limitTooMany is the limit of a growth with more guests than can be simulated.
const limitTooMany = "too many guests"

func (g *growth) shapes(t *trial) ([]*state.Shape, error) {
	shapes := make([]*state.Shape, len(g.kinds))
	for i, kind := range g.kinds {
		if len(g.named) > 0 && kind.Hints != nil { // the guests that it names are yet to come
			hints := *kind.Hints
			hints.SameHost, hints.DifferentHost, hints.SoftSameHost, hints.SoftDifferentHost = nil, nil, nil, nil
			kind.Hints = &hints
		}
		var err error
		if shapes[i], err = t.Shape(kind.Spec); err != nil {
			return nil, err
		}
	}
	return shapes, nil
}

// on returns a function that boots one tick's guests on the trial, and stores that tick's data.
func (g *growth) on(t *trial) (outage.Growth, error) {
	shapes, err := g.shapes(t)
	monthly, storage := g.namer(t), t.Storage()
	return func(tick int) *outage.Failure {
		stored, byPool := storage.Used(), t.StoredGB()
		for n, due := g.due(tick-1), g.due(tick); n < due; n++ {
			if n == engine.MaxTrialGuests {
				return &outage.Failure{Limit: limitTooMany, Reason: fmt.Sprintf("the growth is past the limit of %d new guests", n)}
			}
			shape, name := shapes[g.order[n%len(g.order)]], ""
			if len(g.named) > 0 {
				shape, name = monthly(n, shape)
			}
			if t.Boot(shape, name) == nil {
				return noValidHost("a new "+shape.Flavor.Name, t.Refuse(shape))
			}
		}
		// Data that shrinks frees no room here: the search needs a load that only rises.
		more := max(0, g.data(tick, storage.Used()-stored))
		if g.outlook != nil { // each pool's trend takes the place of the new guests' disks
			t.GrowPools(byPool, 0)
			for pool, c := range g.outlook.pools {
				t.Store(pool, c.rise(trend.Expected, tick)-c.rise(trend.Expected, tick-1))
			}
		} else if g.measured != nil { // and so does a rate, which is that of every pool
			t.GrowPools(byPool, max(0, more-g.dataGB/ticksPerMonth))
		}
		for pool, gb := range g.otherDisksGB {
			t.Store(pool, gb/ticksPerMonth)
		}
		t.SetUsed(storage, stored+more)
		return t.overfull()
	}, err
}

// until is the growth up to the end of a tick.
func (g *growth) until(last int) load {
	return func(t *trial) (*outage.Failure, error) {
		grow, err := g.on(t)
		var failure *outage.Failure
		for tick := 1; tick <= last && failure == nil && err == nil; tick++ {
			failure = grow(tick)
		}
		return failure, err
	}
}
