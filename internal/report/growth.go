package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// growth is the forecast of the resource that runs out: a chart of its history and range, or else a column for each month.
type growth struct {
	*plan.ForecastResult
	Assumed  string
	Hardware string // of the host to order
	Measure  string
	Columns  []month
	Chart    *drawnChart
	// Parts are the pools of hosts, where they are planned apart, and Name is that of one.
	Parts []*growth
	Name  string
	// NewlyUnprotected leaves out those that the failures list.
	NewlyUnprotected []scheduler.Unprotected
}

type month struct {
	State        string // kept, lost or full: of the reserve
	Height       float64
	When, Demand string
	Labelled     bool
}

func growthOf(results Results) *growth {
	if results.Forecast == nil {
		return nil
	}
	g := growthIn(results, results.Forecast)
	for _, part := range results.ForecastParts {
		if part.Answer != nil {
			own := growthIn(results, part.Answer)
			own.Name, g.Parts = part.Name, append(g.Parts, own)
		}
	}
	return g
}

func growthIn(results Results, result *plan.ForecastResult) *growth {
	g := &growth{ForecastResult: result, Assumed: assumedGrowth(result, *results.Growth), Hardware: hardwareOf(results.Cloud, result.Node)}
	known := map[string]bool{}
	for _, entry := range results.Failover.Unprotected {
		known[entry.Guest] = true
	}
	g.NewlyUnprotected = slices.DeleteFunc(slices.Clone(result.Unprotected), func(entry scheduler.Unprotected) bool { return known[entry.Guest] })
	if result.Trend != nil {
		g.Chart = trendChart(result).draw()
		return g
	}
	var demand func(plan.ForecastMonth) (float64, string)
	g.Measure, demand = measureOf(result.LimitedBy)
	most := 0.0
	for _, m := range result.Months {
		size, _ := demand(m)
		most = max(most, size)
	}
	const mostLabels = 4 // beside the first; what a phone has room for
	every := (result.Horizon + mostLabels - 1) / mostLabels
	for _, m := range result.Months {
		size, words := demand(m)
		g.Columns = append(g.Columns, month{g.stateIn(m.Month), share(size, most), monthName(m.Moment), words, (result.Horizon-m.Month)%every == 0})
	}
	return g
}

func assumedGrowth(result *plan.ForecastResult, options plan.ForecastOptions) string {
	var parts []string
	switch {
	case options.Rate > 0:
		parts = append(parts, fmt.Sprintf("growth of %.4g%% a month", 100*options.Rate))
	case len(options.History) > 0 || options.Trace != nil:
		parts = append(parts, "the past trend")
	case len(options.Monthly) > 0:
		parts = append(parts, count(int(result.GuestsPerMonth), "more guest")+" a month")
	}
	if options.DataGB > 0 {
		parts = append(parts, gib(options.DataGB)+" more data a month")
	}
	return cmp.Or(units.List(parts), "no growth")
}

func hardwareOf(cloud *inventory.Cloud, name string) string {
	for _, host := range slices.Concat(cloud.Templates, cloud.Hosts) {
		if host.Name == name {
			return fmt.Sprintf("%s, %s cores, %s", mib(host.MemoryMB), number(host.Cores), count(host.OSDs, "OSD"))
		}
	}
	return ""
}

func measureOf(limit *string) (name string, demand func(plan.ForecastMonth) (size float64, words string)) {
	switch {
	case limit != nil && *limit == inventory.MemoryMB:
		return "RAM", func(m plan.ForecastMonth) (float64, string) { return float64(m.RAMMB), mib(m.RAMMB) }
	case limit != nil && *limit == inventory.VCPU:
		return "vCPUs", func(m plan.ForecastMonth) (float64, string) { return float64(m.VCPUs), number(m.VCPUs) }
	case limit != nil && *limit == "ceph":
		return "Ceph space", func(m plan.ForecastMonth) (float64, string) { return float64(m.CephGB), gib(float64(m.CephGB)) }
	}
	return "guests", func(m plan.ForecastMonth) (float64, string) { return float64(m.Guests), number(m.Guests) }
}

func (g *growth) stateIn(month int) string {
	switch {
	case g.Full != nil && month >= g.Full.Month:
		return "full"
	case g.RunsOut != nil && month >= *g.RunsOut:
		return "lost"
	}
	return "kept"
}

func monthName(m plan.Moment) string {
	if date, err := time.Parse(time.DateOnly, m.Date); err == nil {
		return date.Format("Jan 2006")
	}
	if m.Month == 0 {
		return "now"
	}
	return fmt.Sprintf("month %d", m.Month)
}

// day gives a date if the forecast has dates, and else a number of days.
func day(m plan.Moment) string {
	date, err := time.Parse(time.DateOnly, m.Date)
	switch {
	case m.Days < 0:
		return fmt.Sprintf("now, %s late", count(-m.Days, "day"))
	case m.Days == 0:
		return "now"
	case err == nil:
		return date.Format("2\u00a0January 2006")
	}
	return "day " + number(m.Days)
}

func about(m *plan.Moment) string {
	if m.Days <= 0 {
		return "now"
	}
	return "by about " + day(*m)
}

// Outlook says when room runs out, and what the limit is.
func (g *growth) Outlook() string {
	text := view.ForecastOutlook(g.ForecastResult, about)
	if g.RunsOut != nil && *g.RunsOut > g.Horizon {
		text += " It runs out " + about(g.ReserveLost) + "."
	}
	if inRange := view.ForecastRange(g.ForecastResult, day); inRange != "" {
		text += " " + inRange
	}
	if g.LimitedBy != nil {
		text += " The limit is " + resourceName(*g.LimitedBy) + "."
	}
	return text
}

// FullOn is the day on which guests are refused, if that is a later one within the horizon.
func (g *growth) FullOn() string {
	if g.Full == nil || g.ReserveLost == nil || *g.Full == *g.ReserveLost || g.Full.Month > g.Horizon {
		return ""
	}
	return day(*g.Full)
}

func (g *growth) point() point {
	p := g.purchase()
	var buying []string
	for _, part := range g.Parts {
		if own := part.purchase(); own.Tone != good {
			if buying = append(buying, "For "+render.Printable(part.Name)+": "+own.Text); own.Tone == bad || p.Tone == good {
				p.Tone = own.Tone
			}
			p.Text = strings.Join(buying, " ")
		}
	}
	p.warn(g.Healing() != "", g.Healing())
	p.warn(len(g.HostSettings) > 0, "This counts on new RAM settings for present hosts.")
	p.warn(len(g.Risks) > 0, "Some losses stop Ceph, however much room there is.")
	return p
}

func (g *growth) purchase() point {
	p := point{Tone: caution, Label: "What to buy", Anchor: "growth"}
	horizon, node := count(g.Horizon, "month"), render.Printable(g.Node)
	switch {
	case !g.WithinHorizon && len(g.Orders) == 0 && g.Unmet == "":
		p.Tone, p.Text = good, strings.TrimSpace(fmt.Sprintf("Nothing for the next %s, with %s. %s", horizon, g.Assumed, g.EarlyOrder()))
	case g.Unmet != "" || len(g.Orders) == 0:
		p.Tone, p.Text = bad, fmt.Sprintf("With %s, no number of hosts like “%s” lasts %s. %s", g.Assumed, node, horizon, g.Outlook())
	default:
		hosts := 0
		for _, order := range g.Orders {
			hosts += order.Nodes
		}
		when := " by " + day(g.Orders[0].OrderBy)
		if g.Orders[0].OrderBy.Days <= 0 {
			p.Tone, when = bad, " now"
		}
		if len(g.Orders) > 1 {
			when = ", the first" + when
		}
		p.Text = fmt.Sprintf("Order %s like “%s” (%s)%s. That covers %s, with %s.", count(hosts, "host"), node, g.Hardware, when, unbroken(horizon), g.Assumed)
	}
	p.warn(g.OrderDue() != "", g.OrderDue())
	return p
}

// OrderDue speaks of an order that is late, or that is needed only after the horizon.
func (g *growth) OrderDue() string { return view.ForecastOrderDue(g.ForecastResult, day) }

// EarlyOrder says when to order if growth is at the early end of the range.
func (g *growth) EarlyOrder() string { return view.ForecastEarlyOrder(g.ForecastResult, day) }

// LeadTime is the time from an order to its use.
func (g *growth) LeadTime() string { return view.ForecastLeadTime(g.ForecastResult) }

// Healing says when Ceph loses the room to heal, if that is within the horizon.
func (g *growth) Healing() string {
	if g.HealLost == nil || g.HealLost.Month > g.Horizon {
		return ""
	}
	return view.ForecastHealing(g.ForecastResult, about)
}

// Priced says that the node to order has a price.
func (g *growth) Priced() bool {
	return slices.ContainsFunc(g.Orders, func(order plan.Order) bool { return order.Price != nil })
}
