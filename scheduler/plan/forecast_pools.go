package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/novacalc/novacalc/internal/trend"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// PoolForecast says when one of Ceph's pools reaches its limit, as it and all the others grow and nothing is bought.
type PoolForecast struct {
	Name string `json:"name"`
	// GrowsBy is "stored" for the trend of its data in dated imports, and else "guests".
	GrowsBy   string  `json:"grows_by"`
	StoredGB  float64 `json:"stored_gb"`
	HorizonGB float64 `json:"stored_at_horizon_gb"`
	// RunsOut is the month of Nearfull. Both are nil if that does not come in MostMonths.
	RunsOut  *int      `json:"runs_out"`
	Nearfull *Moment   `json:"nearfull"` // or at its quota
	Range    *Range    `json:"range,omitempty"`
	Backtest *Backtest `json:"backtest,omitempty"`
	// SharesWith are the other pools that fill what ends its room.
	SharesWith []string `json:"shares_with"`
	Limit      string   `json:"limit,omitempty"` // as a clause
}

type poolCourse struct {
	*course
	stored bool // it is that of the pool's own data
}

func (out *outlook) poolsRanged() bool {
	return slices.ContainsFunc(out.pools, func(c poolCourse) bool { return c.course != nil && c.Ranged })
}

// poolCourses follows each pool's stored data where two imports give it. Otherwise the data follows
// the guests' disks in the whole cloud, and stays as large beside them as it is today.
func poolCourses(cloud *inventory.Cloud, o *ForecastOptions, p *past) []poolCourse {
	h, whole := o.history, cloud.Whole()
	if cloud.Selectors() != nil {
		if p = h.pastOf(whole); h.byRecord() && h.record.source == "trace" {
			p.startFrom(whole)
		}
	}
	courses, provisioned := make([]poolCourse, len(cloud.Ceph.Pools)), whole.ProvisionedByPool()
	for i, pool := range cloud.Ceph.Pools {
		series := h.ofPool(cloud, i, func(then *inventory.Cloud, p int) *float64 { return then.Ceph.Pools[p].StoredGB })
		if courses[i].stored = series != nil; series != nil {
			courses[i].course = o.courseOf(series, series[len(series)-1].Value)
			continue
		}
		var now float64
		switch {
		case !pool.HoldsGuests():
		case pool.StoredGB != nil && provisioned[i] == 0 && p.now[measureGuests] > 0: // its volumes are not listed
			series, now = p.series[measureGuests], p.now[measureGuests]
		case h.byRecord():
			series, now = p.disksIn(whole, i, provisioned[i])
		default:
			if series = h.ofPool(cloud, i, func(then *inventory.Cloud, p int) *float64 { return &then.ProvisionedByPool()[p] }); series != nil {
				now = series[len(series)-1].Value
			}
		}
		if series == nil {
			continue
		}
		if pool.StoredGB != nil && now > 0 {
			series, now = scaled(series, *pool.StoredGB/now), *pool.StoredGB
		}
		courses[i].course = o.courseOf(series, now)
	}
	return courses
}

func scaled(series []trend.Point, by float64) []trend.Point {
	series = slices.Clone(series)
	for i := range series {
		series[i].Value *= by
	}
	return series
}

// ofPool is a figure of one pool in each import that has it, up to the latest such. It is nil unless they span a day.
func (h *history) ofPool(cloud *inventory.Cloud, pool int, figure func(then *inventory.Cloud, pool int) *float64) (series []trend.Point) {
	for _, then := range h.imports {
		same := slices.IndexFunc(then.Ceph.Pools, func(p inventory.CephPool) bool {
			return p.Name == cloud.Ceph.Pools[pool].Name || len(then.Ceph.Pools) == 1 && len(cloud.Ceph.Pools) == 1
		})
		if same < 0 {
			continue
		}
		if gb := figure(then, same); gb != nil {
			series = append(series, trend.Point{Day: h.day(then), Value: *gb})
		}
	}
	for i := range series {
		series[i].Day -= series[len(series)-1].Day
	}
	if len(series) == 0 || series[0].Day > -1 {
		return nil
	}
	return series
}

// disksIn is a record's disks in one pool. Nova forgets a deleted guest's volumes, so volumes go by the number of guests.
func (p *past) disksIn(cloud *inventory.Cloud, pool int, provisionedGB float64) (series []trend.Point, now float64) {
	var volumesGB, disksGB, share, perGuest float64
	for _, guest := range cloud.Instances {
		if pool == cloud.Ceph.VolumesPool {
			volumesGB += float64(guest.CephGB(false))
		}
		if guest.Host != inventory.NoHost {
			disksGB += float64(guest.NovaDiskGB())
		}
	}
	if disksGB > 0 {
		share = (provisionedGB - volumesGB) / disksGB
	} else if slices.ContainsFunc(cloud.Hosts, func(h *inventory.Host) bool { return h.OnCeph }) && pool == cloud.Ceph.MainPool {
		share = 1
	}
	if guests := p.series[measureGuests]; p.now[measureGuests] > 0 {
		perGuest = volumesGB / p.now[measureGuests]
	} else if volumes := p.series[measureVolumes]; pool == cloud.Ceph.VolumesPool { // a trace on empty hosts
		perGuest = volumes[len(volumes)-1].Value / max(1, guests[len(guests)-1].Value)
	}
	series = scaled(p.series[measureDisks], share)
	for i, guests := range p.series[measureGuests] {
		series[i].Value += float64(perGuest * guests.Value)
	}
	return series, float64(share*p.now[measureDisks]) + float64(perGuest*p.now[measureGuests])
}

// withGrowingPools marks the pools that grow on their own, so that the limits on Ceph's space allow for it.
func withGrowingPools(cloud *inventory.Cloud, courses []poolCourse) *inventory.Cloud {
	changed := *cloud
	changed.Ceph.Pools = slices.Clone(cloud.Ceph.Pools)
	for i, c := range courses {
		changed.Ceph.Pools[i].Grows = c.rise(trend.High, lastTick) > 0
	}
	return &changed
}

// poolGrowth gives the most that each pool gains up to a tick.
type poolGrowth func(pool int, edge trend.Edge, tick int) float64

// poolGrowth adds the data up as growth.on stores it, without placing any guest.
func (f *forecaster) poolGrowth() poolGrowth {
	g, t := f.growth, f.planner.today
	stored, total := t.StoredGB(), t.Storage().Used()
	perGuest, kinds := make([]float64, len(stored)), g.kinds
	if g.measured != nil {
		kinds = nil
	}
	for _, kind := range kinds {
		share := float64(kind.Count) / float64(len(g.order))
		perGuest[t.Cloud.Ceph.VolumesPool] += share * float64(kind.CephGB(false))
		if shape, err := t.Shape(kind.Spec); err == nil {
			if i := slices.IndexFunc(t.Hosts, func(h *state.Host) bool { return h.OnCeph && shape.Admits(h) }); i >= 0 {
				perGuest[t.Hosts[i].CephPool] += share * float64(kind.NovaDiskGB())
			}
		}
	}
	return func(pool int, edge trend.Edge, tick int) float64 {
		months := float64(tick) / ticksPerMonth
		gb := f.otherData(pool, tick)
		switch {
		case g.outlook != nil:
			return gb + g.outlook.pools[pool].rise(edge, tick)
		case g.measured != nil:
			return gb + g.measured(months)*stored[pool]/max(total, 1e-9)
		}
		return gb + perGuest[pool]*float64(g.due(tick))
	}
}

// otherData is what a pool gains up to a tick besides the growth of this cloud's guests.
func (f *forecaster) otherData(pool, tick int) (gb float64) {
	if pool == f.planner.cloud.Ceph.VolumesPool {
		gb = f.growth.dataGB
	}
	if pool < len(f.growth.otherDisksGB) {
		gb += f.growth.otherDisksGB[pool]
	}
	return gb * float64(tick) / ticksPerMonth
}

// expectedData is what a history's pools hold together at a tick.
func (f *forecaster) expectedData(tick int) (sum float64) {
	for pool, gb := range f.planner.today.StoredGB() {
		if pool < len(f.growth.outlook.pools) {
			gb += f.growth.outlook.pools[pool].change(tick)
		}
		sum += max(0, gb) + f.otherData(pool, tick)
	}
	return sum
}

// cephGauges has one for each bound on the pools, such as the space on an OSD that several share.
func (f *forecaster) cephGauges() (gauges []gauge) {
	if f.dataElsewhere {
		return nil
	}
	t, grows := f.planner.today, f.poolGrowth()
	pools := t.Storage().Pools
	for _, bound := range t.Bounds() {
		if !slices.Contains(pools, bound.Terms[0].CloudAccount) {
			continue
		}
		g := gauge{limit: pools[0].Limit, bound: bound, room: bound.Free(), rise: func(edge trend.Edge, tick int) (sum float64) {
			for pool, perGB := range bound.PerGB {
				sum += float64(perGB * grows(pool, edge, tick))
			}
			return sum
		}}
		g.booted = func(tick int) float64 { return g.rise(trend.Expected, tick) }
		gauges = append(gauges, g)
	}
	return gauges
}

// forecastPools leaves out the pools that are empty and stay so, and those of unknown size.
func (f *forecaster) forecastPools() []PoolForecast {
	t, all := f.planner.today, []PoolForecast{}
	gauges, grows, horizon := f.cephGauges(), f.poolGrowth(), f.Horizon*ticksPerMonth
	for i, account := range t.Storage().Pools {
		own := slices.DeleteFunc(slices.Clone(gauges), func(g gauge) bool { return i >= len(g.bound.PerGB) || g.bound.PerGB[i] == 0 })
		if len(own) == 0 || account.Used() == 0 && grows(i, trend.High, lastTick) == 0 {
			continue
		}
		p := PoolForecast{Name: account.Pool, GrowsBy: "guests", StoredGB: math.Round(account.Used()), SharesWith: []string{}}
		gain := grows(i, trend.Expected, horizon)
		early, first := soonest(own, trend.High)
		expected, likely := soonest(own, trend.Expected)
		if expected <= lastTick {
			first = likely
		}
		if out := f.growth.outlook; out != nil {
			c := out.pools[i]
			if gain = c.change(horizon) + f.otherData(i, horizon); c.stored {
				p.GrowsBy, p.Backtest = "stored", backtestOf(c.course, "ceph")
			}
			if late, _ := soonest(own, trend.Low); out.poolsRanged() {
				p.Range = f.rangeOf(early, late)
			}
		}
		p.HorizonGB, p.Nearfull = math.Round(max(0, account.Used()+gain)), f.momentOrNil(expected)
		if p.RunsOut = monthOf(p.Nearfull); early <= lastTick {
			p.Limit, p.SharesWith = first.bound.Clause, growingBeside(account, first.bound, t, grows)
		}
		all = append(all, p)
	}
	slices.SortStableFunc(all, func(a, b PoolForecast) int { return cmp.Compare(daysUntil(a.Nearfull), daysUntil(b.Nearfull)) })
	return all
}

func growingBeside(account *state.CloudAccount, bound *state.Bound, t *trial, grows poolGrowth) []string {
	names := []string{}
	for i, other := range t.Storage().Pools {
		if other != account && bound.PerGB[i] > 0 && grows(i, trend.High, lastTick) > 0 {
			names = append(names, other.Pool)
		}
	}
	return names
}
