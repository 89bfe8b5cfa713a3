package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/trace"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/outage"
)

// MostMonths is how far Forecast looks ahead.
const MostMonths = 120

// ForecastOptions say how a cloud grows: by one of Rate, Monthly and a history, and by DataGB besides.
type ForecastOptions struct {
	Goal
	Rate    float64             // a month, compounded: 0.05 is 5% more of the guests there are, and of used_gb
	Monthly []inventory.Request // the new guests of each month
	History []*inventory.Cloud  // the cloud at two dates or more, or once with its deleted guests
	Trace   *trace.Trace        // a history too; beside it, History gives only Ceph's data
	DataGB  float64             // more data for Ceph each month, before replication

	From       time.Time         // by default the cloud's CapturedAt; without either there are no dates
	Horizon    int               // months; 12 by default
	LeadDays   int               // from ordering a node to using it
	Nodes      []*inventory.Host // to order, as for Size
	Confidence float64           // of a history's range, as in 0.8; 0 for none
	Scheduler  scheduler.Options

	history *history // from History and Trace
}

// Moment is a time from the forecast's start.
type Moment struct {
	Month int    `json:"month"` // in which it falls, from 1; 0 is the start or before
	Days  int    `json:"days"`
	Date  string `json:"date,omitempty"`
}

// ForecastResult says when room runs out, and what to order.
type ForecastResult struct {
	// RunsOut is the month in which the reserve is expected to be lost: 0 if it is already, nil if it lasts MostMonths.
	RunsOut       *int    `json:"runs_out"`
	LimitedBy     *string `json:"limited_by"`
	Reason        string  `json:"reason"`
	WithinHorizon bool    `json:"within_horizon"`
	ReserveLost   *Moment `json:"reserve_lost"` // RunsOut to the day
	Full          *Moment `json:"full"`         // when Nova refuses a guest, or Ceph is nearfull
	// HealLost is when Ceph no longer has the room to rebuild its data after the loss, if that is before ReserveLost.
	HealLost *Moment `json:"heal_lost"`
	// Range, Backtest and Trend are nil without a history that allows them.
	Range       *Range                  `json:"range,omitempty"`
	Backtest    *Backtest               `json:"backtest,omitempty"`
	Trend       *Trend                  `json:"trend,omitempty"`
	Pools       []PoolForecast          `json:"pools"` // the first to fill comes first
	Unprotected []scheduler.Unprotected `json:"unprotected"`
	Risks       []scheduler.Risk        `json:"risks"`

	scheduler.Tolerance
	From           string  `json:"from,omitempty"`
	Horizon        int     `json:"horizon_months"`
	Source         string  `json:"source"`           // rate, workload or history
	GuestsPerMonth float64 `json:"guests_per_month"` // in the first month

	Now    []Leftover      `json:"now"`
	Months []ForecastMonth `json:"months"` // from 0 to the horizon

	LeadDays int `json:"lead_time_days"`
	// OrderBy is when the first order is due, even if it is needed only after the horizon.
	OrderBy *Moment `json:"order_by"`
	// Node, Orders, Unmet and Setup are those of the best quote, which is the first.
	Node   string  `json:"node"`
	Orders []Order `json:"orders"`
	Unmet  string  `json:"unmet,omitempty"`
	Setup
	Quotes   []ForecastQuote `json:"quotes"` // empty if nothing is needed within the horizon
	Warnings []string        `json:"-"`
}

// ForecastQuote is what to order of one kind of node, up to the horizon.
type ForecastQuote struct {
	Quote
	Orders []Order `json:"orders"`
	// Unmet is why no number of nodes lasts to the horizon, if none does.
	Unmet string `json:"unmet,omitempty"`

	warnings []string
}

// ForecastMonth is the demand at a month's end, whether it fits or not.
type ForecastMonth struct {
	Moment
	Guests int   `json:"guests"`
	VCPUs  int64 `json:"vcpus"`
	RAMMB  int64 `json:"ram_mb"`
	CephGB int64 `json:"ceph_gb"`
}

// Order is some nodes and when they are needed.
type Order struct {
	Nodes     int      `json:"nodes"`
	OrderBy   Moment   `json:"order_by"` // its Days are negative if that is past
	NeededBy  Moment   `json:"needed_by"`
	LimitedBy string   `json:"limited_by"`
	Price     *float64 `json:"price"`
}

// forecaster is one call of Forecast.
type forecaster struct {
	*ForecastOptions
	planner    *planner
	growth     *growth
	unexpanded *expansion // the cloud without new nodes
	result     *ForecastResult
}

// Forecast boots the guests to come, day by day as Place would, until Failover would no longer pass.
func Forecast(ctx context.Context, cloud *inventory.Cloud, options ForecastOptions) (*ForecastResult, error) {
	if err := options.complete(cloud); err != nil {
		return nil, err
	}
	f := &forecaster{ForecastOptions: &options}
	if err := f.begin(ctx, cloud); err != nil {
		return nil, err
	}
	grown, err := f.findRunOut()
	if err == nil {
		f.noteRange(grown)
		grown, err = f.findHealLost(grown)
	}
	if err == nil && metLimit(grown) {
		f.result.OrderBy = new(f.day(f.moment(lostAt(grown)).Days - f.LeadDays))
	}
	if err == nil && f.result.Range != nil {
		f.noteEarlyOrder(grown)
	}
	switch {
	case err != nil:
	case metLimit(grown) && lostAt(grown) <= f.Horizon*ticksPerMonth:
		err = f.order(grown)
	default:
		f.result.BootOrder, err = f.neededOrder(f.unexpanded, 0)
	}
	return f.result, err
}

// begin works out the demand, and prepares the cloud as it is.
func (f *forecaster) begin(ctx context.Context, cloud *inventory.Cloud) (err error) {
	if f.growth, err = growthOf(cloud, f.ForecastOptions); err != nil {
		return err
	}
	f.growth.dataGB = f.DataGB
	if f.growth.outlook != nil {
		cloud = withGrowingPools(cloud, f.growth.outlook.pools)
	}
	if f.planner, err = newPlanner(ctx, cloud, f.Goal, f.Scheduler); err != nil {
		return err
	}
	if f.growth.outlook != nil {
		f.growth.followExpected(f.planner.today.leftovers(f.Losses), f.Horizon)
	}
	// The reserve includes healing only if that is asked for, as in Failover: a cluster of three hosts never heals.
	f.unexpanded = &expansion{planner: f.planner, healing: healing{heal: HealNever}}
	if f.Heal == HealAlways {
		f.unexpanded.heal = HealAlways
	}
	enlarged := cloud
	for _, node := range slices.Concat(f.Nodes, hostKinds(cloud)[:1]) {
		enlarged = enlarged.WithAddedHosts(node, min(f.Losses, len(cloud.Hosts))+1)
	}
	if f.unexpanded.enlarged, err = f.planner.openEmpty(enlarged); err != nil {
		return err
	}
	if len(f.Monthly) == 0 {
		f.growth.dropProjects(f.planner.today)
		f.growth.generalize(f.unexpanded.enlarged, f.Losses)
	}
	f.result = &ForecastResult{
		Tolerance: f.Tolerance, From: f.moment(0).Date, Horizon: f.Horizon, Source: f.growth.source, GuestsPerMonth: math.Round(f.growth.firstMonth()*100) / 100,
		Node: nodesOrDefault(cloud, f.Nodes)[0].Name, Orders: []Order{}, Quotes: []ForecastQuote{}, LeadDays: f.LeadDays,
	}
	if f.result.Months, err = f.months(f.planner.today); err != nil {
		return err
	}
	f.result.Pools = f.forecastPools()
	coming := f.growth.arrivals(f.Horizon * ticksPerMonth)
	average := averageOf(cloud, coming)
	if last := f.result.Months[f.Horizon]; f.growth.outlook != nil && last.Guests > 0 && last.RAMMB > 0 {
		gb := float64(last.RAMMB) / 1024 / float64(last.Guests)
		average = averageGuest{gb, gb}
	}
	f.planner.expect(coming, average)
	return nil
}

func (o *ForecastOptions) complete(cloud *inventory.Cloud) error {
	if err := o.readHistory(); err != nil {
		return err
	}
	o.Domain, o.Horizon = cmp.Or(o.Domain, scheduler.ByHost), cmp.Or(o.Horizon, 12)
	if o.From.IsZero() {
		o.From = cloud.CapturedAt
	}
	if o.From.IsZero() && o.history != nil {
		o.From = o.history.end()
	}
	switch {
	case !(o.Confidence >= 0 && o.Confidence <= 0.99):
		return errors.New("the confidence must be from 0% to 99%")
	case o.Horizon < 0 || o.Horizon > MostMonths:
		return fmt.Errorf("the horizon must be from 1 to %d months", MostMonths)
	case len(cloud.Hosts) == 0:
		return errors.New("the inventory has no hosts to fill; `novacalc size` plans a new cluster")
	case o.DataGB == 0:
		return nil
	case cloud.CephSpace().Domains == 0:
		return errors.New("cannot count data: no host has OSDs")
	}
	return checkSized(slices.Concat(cloud.AllHosts(), nodesOrDefault(cloud, o.Nodes))...)
}

// grow lets the cloud grow without new nodes, for so many ticks or as long as it keeps its reserve.
func (f *forecaster) grow(x *expansion, most int) (*trial, outage.Grown, error) {
	on := func(t *trial) (outage.Growth, error) {
		if x == f.unexpanded {
			f.result.Now = t.leftovers(f.Losses)
		}
		return f.growth.on(t)
	}
	return x.grow(0, stepwise{on: on, steps: most}, min(most, f.Horizon*ticksPerMonth))
}

// findRunOut notes when the reserve is lost, and when the cloud is full.
func (f *forecaster) findRunOut() (outage.Grown, error) {
	t, grown, err := f.grow(f.unexpanded, lastTick)
	if err != nil {
		return grown, err
	}
	r := f.result
	f.planner.cloud, t.check = t.Cloud, grown.Check // orders build on the settings that this answer counts
	r.Unprotected, r.HostSettings = t.checker.Unprotected(), f.planner.hostSettings(t)
	r.Warnings = slices.Concat(f.growth.warnings, t.warnings("by then"))
	if r.Risks = t.checker.Risks(); !metLimit(grown) {
		if grown.Next != nil && grown.Steps < f.Horizon*ticksPerMonth {
			return grown, errors.New(grown.Next.Reason)
		}
		return grown, nil
	}
	r.ReserveLost, r.LimitedBy, r.Reason = new(f.moment(lostAt(grown))), &grown.Next.Limit, grown.Next.Reason
	r.RunsOut, r.WithinHorizon = monthOf(r.ReserveLost), r.ReserveLost.Month <= f.Horizon
	growth, err := f.growth.on(t)
	for tick := grown.Steps + 1; tick <= lastTick && err == nil; tick++ {
		if failure := growth(tick); failure != nil {
			if failure.Limit != limitTooMany {
				r.Full = new(f.moment(tick))
			}
			break
		}
	}
	return grown, cmp.Or(err, t.Err())
}

// findHealLost notes when Ceph loses the room to heal, if it has the failure domains for that and the reserve lasts longer.
// It returns the growth up to whichever comes first.
func (f *forecaster) findHealLost(grown outage.Grown) (outage.Grown, error) {
	if f.Heal != HealIfPossible || grown.Already || grown.Check.Unhealed == "" {
		return grown, nil
	}
	empty, err := f.planner.openEmpty(f.planner.cloud)
	if err != nil {
		return grown, err
	}
	healing := *f.unexpanded
	if healing.healing, err = empty.possibleHealing(); healing.heal != HealAlways || len(healing.neverHeal) > 0 {
		f.result.Warnings = append(f.result.Warnings, grown.Check.Unhealed+"; `novacalc size` says what would let it heal")
	}
	if err != nil || healing.heal == HealNever {
		return grown, err
	}
	_, healed, err := f.grow(&healing, grown.Steps)
	if err != nil || healed.Next == nil {
		return grown, err
	}
	if lost := f.moment(lostAt(healed)); healing.heal == HealAlways {
		f.result.HealLost = &lost
	} else if lost.Month <= f.Horizon { // HealLost is about the tolerated loss, which this cloud never heals from
		f.result.Warnings = append(f.result.Warnings, fmt.Sprintf("from month %d, Ceph lacks the room to heal even after the loss of one host", lost.Month))
	}
	return healed, nil
}

// metLimit says that the growth ended at one of the cloud's limits.
func metLimit(grown outage.Grown) bool { return grown.Next != nil && grown.Next.Limit != limitTooMany }

// lostAt is the tick at which the reserve is lost.
func lostAt(grown outage.Grown) int {
	if grown.Already {
		return 0
	}
	return grown.Steps + 1
}

func (f *forecaster) moment(tick int) Moment {
	moment := f.day(int(daysAt(tick)))
	moment.Month = (tick + ticksPerMonth - 1) / ticksPerMonth
	return moment
}

func (f *forecaster) day(days int) Moment {
	moment := Moment{Month: max(0, int(math.Ceil(float64(days)/daysPerMonth))), Days: days}
	if !f.From.IsZero() {
		moment.Date = f.From.UTC().AddDate(0, 0, days).Format(time.DateOnly)
	}
	return moment
}
