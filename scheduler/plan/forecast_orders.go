package plan

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// An order lasts a quarter, or longer where that would make too many.
const (
	leastOrderMonths = 3
	mostOrders       = 8
)

// usualNode is what to order when nobody says. The last host in service is likely the newest.
func usualNode(cloud *inventory.Cloud) *inventory.Host {
	if len(cloud.Templates) > 0 {
		return cloud.Templates[0]
	}
	isCompute := func(h *inventory.Host) bool { return !h.StorageOnly() }
	for _, suits := range []func(*inventory.Host) bool{(*inventory.Host).Usable, isCompute} {
		for _, h := range slices.Backward(cloud.Hosts) {
			if suits(h) {
				return h
			}
		}
	}
	return cloud.Hosts[len(cloud.Hosts)-1]
}

// order buys nodes each time that the reserve would be lost, up to the horizon.
func (f *forecaster) order(cloud *inventory.Cloud, reach outage.Reach, result *ForecastResult) error {
	sites, err := newSiting(cloud, f.Node, f.Goal)
	if err != nil {
		return err
	}
	horizon := f.Horizon * ticksPerMonth
	for bought := 0; reach.Next != nil; {
		end := endOf(reach)
		until := min(horizon, end+max(leastOrderMonths*ticksPerMonth, horizon/mostOrders))
		total, why, err := fewest(bought+1, func(n int) (*outage.Failure, error) { return f.lasts(sites.with(n), until) })
		if err != nil {
			return err
		}
		if total < 0 {
			result.Unmet = whyNoNumber(f.Node, why)
			return nil
		}
		order := Order{Nodes: total - bought, NeededBy: f.moment(end), LimitedBy: reach.Next.Limit}
		order.OrderBy = f.day(order.NeededBy.Days - f.LeadDays)
		if f.Node.Price > 0 {
			order.Price = new(float64(order.Nodes) * f.Node.Price)
		}
		result.Orders, bought = append(result.Orders, order), total
		if until == horizon {
			return nil
		}
		t, grow, err := f.start(sites.with(bought))
		if err != nil {
			return err
		}
		if reach, err = t.reach(horizon, grow); err != nil {
			return err
		}
		reach.Steps, reach.Already = max(reach.Steps, until), false
	}
	return nil
}

func (f *forecaster) start(cloud *inventory.Cloud) (trial, outage.Growth, error) {
	t, err := f.open(f.ctx, cloud, f.Scheduler)
	if err != nil {
		return t, nil, err
	}
	grow, err := f.growth.on(t)
	return t, grow, err
}

// lasts says why the cloud has lost its reserve by the end of a tick, if it has.
func (f *forecaster) lasts(cloud *inventory.Cloud, until int) (*outage.Failure, error) {
	t, grow, err := f.start(cloud)
	if err != nil {
		return nil, err
	}
	for tick := 1; tick <= until; tick++ {
		if failure := grow(tick); failure != nil {
			return failure, t.Err()
		}
	}
	check, err := t.judge.Check()
	return check.Failure, cmp.Or(err, t.Err())
}

// months adds up the demand, without placing it.
func (f *forecaster) months(t trial) ([]ForecastMonth, error) {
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
	onCeph := slices.ContainsFunc(t.Hosts, func(h *state.Host) bool { return h.OnCeph })
	var months []ForecastMonth
	for tick, stored := 0, t.CephUsedGB; tick <= f.Horizon*ticksPerMonth; tick++ {
		var disksGB int64
		for n, due := g.due(max(0, tick-1)), g.due(tick); n < due; n++ {
			request := shapes[g.order[n%len(g.order)]].Request
			add(request)
			disksGB += request.CephGB(onCeph)
		}
		if tick > 0 {
			stored += g.data(tick, float64(disksGB))
		}
		if tick%ticksPerMonth == 0 {
			sum.Moment, sum.CephGB = f.moment(tick), int64(stored+0.5)
			months = append(months, sum)
		}
	}
	return months, nil
}
