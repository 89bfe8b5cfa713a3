package plan

import (
	"github.com/novacalc/novacalc/scheduler/internal/outage"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// An order lasts a quarter, or longer where that would make too many.
const (
	leastOrderMonths = 3
	mostOrders       = 8
)

// hostsPerSpareNode lets an order for a large cloud exceed the fewest nodes by 0.5% of its hosts, which is a few days of brisk growth.
const hostsPerSpareNode = 200

// share is the growth up to a tick, as a share of today's guests or data.
func (f *forecaster) share(tick int) float64 {
	g, today, months := f.growth, f.result.Months[0], float64(tick)/ticksPerMonth
	if g.due(f.Horizon*ticksPerMonth) > 0 {
		return g.guests(months) / float64(max(1, today.Guests))
	}
	dataGB := g.dataGB * months
	if g.measured != nil {
		dataGB += g.measured(months)
	}
	return dataGB / float64(max(1, today.CephGB))
}

// order gets the quotes. grown is how far the cloud lasts without new nodes.
func (f *forecaster) order(grown outage.Grown) (err error) {
	r := f.result
	r.Quotes, err = compareNodes(f.planner, f.Nodes, func(x *expansion) (ForecastQuote, error) { return f.quote(x, grown) })
	if err != nil {
		return err
	}
	best := &r.Quotes[0]
	r.Node, r.Orders, r.Unmet, r.BootOrder, r.Warnings = best.Node, best.Orders, best.Unmet, best.BootOrder, append(r.Warnings, best.warnings...)
	if best.Add != nil {
		r.Setup = best.Setup
	}
	return nil
}

// quote buys nodes each time that the reserve would be lost, up to the horizon.
func (f *forecaster) quote(x *expansion, grown outage.Grown) (q ForecastQuote, err error) {
	q = ForecastQuote{Quote: x.quote(nil), Orders: []Order{}}
	horizon, last := f.Horizon*ticksPerMonth, &trial{}
	large := &interpolation{hosts: len(x.cloud.Hosts), within: len(x.cloud.Hosts) / hostsPerSpareNode}
	for grown.Next != nil {
		end, bought := lostAt(grown), last.added
		until := min(horizon, end+max(leastOrderMonths*ticksPerMonth, horizon/mostOrders))
		var t *trial
		var why *outage.Failure
		if x.isLarge() {
			large.trials = append(large.trials, measured{bought, f.share(grown.Steps)})
			t, why, err = large.fewestNodes(bought+1, f.share(until), func(n int) (*trial, error) { return x.measure(n, stepwise{f.growth.on, until, f.share}) })
		} else {
			t, why, err = fewestNodes(bought+1, func(n int, verify verification) (*trial, error) { return x.try(n, f.growth.until(until), verify) })
		}
		if err != nil {
			return q, err
		}
		if last = t; last == nil {
			q.Unmet = whyNeverEnough(x.node, why)
			return q, nil
		}
		order := Order{Nodes: last.added - bought, NeededBy: f.moment(end), LimitedBy: grown.Next.Limit, Price: timesOrNil(last.added-bought, x.node.Price)}
		order.OrderBy = f.day(order.NeededBy.Days - f.LeadDays)
		if q.Orders = append(q.Orders, order); until == horizon {
			break
		}
		if grown, err = f.resumeGrowth(last, until); err != nil {
			return q, err
		}
	}
	q.Quote, q.warnings = x.quote(last), last.ramWarnings(f.Losses)
	q.BootOrder, err = f.neededOrder(x, last.added)
	return q, err
}

// resumeGrowth continues the growth of a trial from a tick, at most to the horizon.
func (f *forecaster) resumeGrowth(t *trial, tick int) (outage.Grown, error) {
	growth, err := f.growth.on(t)
	if err != nil {
		return outage.Grown{}, err
	}
	left := f.Horizon*ticksPerMonth - tick
	grown, err := t.checker.Grow(left, left, func(step int) *outage.Failure { return growth(tick + step) })
	grown.Steps, grown.Already = tick+grown.Steps, false
	return grown, err
}

// neededOrder gives the order of each month's guests, if so many nodes do not last to the horizon in another.
func (f *forecaster) neededOrder(x *expansion, nodes int) ([]BootStep, error) {
	return neededOrder(f.growth.monthly, f.Monthly, func(order bootOrder) (*trial, error) {
		other := growthByWorkload(order)
		other.dataGB = f.DataGB
		return x.try(nodes, other.until(f.Horizon*ticksPerMonth), (*outage.Checker).Check)
	})
}

// months adds up the demand, without placing it.
func (f *forecaster) months(t *trial) ([]ForecastMonth, error) {
	g := f.growth
	shapes, err := g.shapes(t)
	if err != nil {
		return nil, err
	}
	var sum ForecastMonth
	add := func(request *state.Request) {
		sum.Guests++
		sum.VCPUs, sum.RAMMB = sum.VCPUs+request.Flavor.VCPUs, sum.RAMMB+request.Flavor.RAMMB
	}
	for _, guest := range t.Guests {
		if guest.Host != nil {
			add(guest.Request)
		}
	}
	storage, draws := t.Storage(), make([]int64, len(shapes)) // the most that each kind takes on any host
	most := map[*state.Shape]int64{}
	for i, shape := range shapes {
		if _, known := most[shape]; !known {
			for _, h := range t.Hosts {
				draws[i] = max(draws[i], storage.Draw(shape.Spec, h.Host))
			}
			most[shape] = draws[i]
		}
		draws[i] = most[shape]
	}
	var months []ForecastMonth
	first := sum
	for tick, stored := 0, storage.Used(); tick <= f.Horizon*ticksPerMonth; tick++ {
		var disksGB int64
		for n, due := g.due(max(0, tick-1)), g.due(tick); n < due; n++ {
			kind := g.order[n%len(g.order)]
			add(shapes[kind].Request)
			disksGB += draws[kind]
		}
		if tick > 0 {
			stored += g.data(tick, float64(disksGB))
		}
		if tick%ticksPerMonth == 0 {
			if g.outlook != nil {
				sum, stored = g.outlook.after(first, tick), f.expectedData(tick)
			}
			sum.Moment, sum.CephGB = f.moment(tick), int64(max(0, stored)+0.5)
			months = append(months, sum)
		}
	}
	return months, nil
}
