package view

import (
	"fmt"
	"io"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// Forecast shows when room runs out, and what to order. heal is what was asked of Ceph.
func Forecast(result *plan.ForecastResult, heal plan.Healing, options Options) render.Answer {
	v := forecastView{result, options, heal}
	return render.Answer{
		Data: result, No: result.WithinHorizon, Warnings: result.Warnings, Text: v.text, CSV: v.csv,
		Formats: map[string]func(io.Writer) error{"prometheus": v.prometheus},
	}
}

type forecastView struct {
	*plan.ForecastResult
	Options
	heal plan.Healing
}

func (v forecastView) text(page *render.Page) {
	v.verdict(page)
	v.months(page)
	v.pools(page)
	v.history(page)
	v.orders(page)
	writeSetup(page, v.Setup, v.All, "each month's guests")
	writeUnprotected(page, v.Unprotected, v.All)
	switch {
	case v.RunsOut != nil && *v.RunsOut == 0:
		page.Next("novacalc failover %s%s", v.CloudFlags, toleranceFlags(v.Tolerance))
	case v.From == "" && v.RunsOut != nil:
		page.Next("add --from today for dates")
	}
}

// forecastWhen gives "in month 4, about 2027-04-21".
func forecastWhen(moment *plan.Moment) string {
	if moment.Date == "" {
		return fmt.Sprintf("in month %d, after about %s", moment.Month, units.Count(moment.Days, "day"))
	}
	return fmt.Sprintf("in month %d, about %s", moment.Month, moment.Date)
}

// ForecastOutlook is a forecast's first sentence. when words a moment, as in "in month 4".
func ForecastOutlook(r *plan.ForecastResult, when func(*plan.Moment) string) string {
	room := "Room"
	if r.Losses > 0 {
		room = "The reserve for " + lossInWords(r.Tolerance)
	}
	lasts := room + " lasts through the horizon of " + units.Count(r.Horizon, "month")
	switch {
	case r.RunsOut == nil:
		return lasts + ", and as far as was tried."
	case *r.RunsOut == 0:
		return room + " has run out already."
	case r.WithinHorizon:
		return room + " runs out " + when(r.ReserveLost) + "."
	}
	return lasts + "."
}

// ForecastHealing says when Ceph loses the room to heal. It is empty unless that comes before the reserve is lost.
func ForecastHealing(r *plan.ForecastResult, when func(*plan.Moment) string) string {
	switch {
	case r.HealLost == nil:
		return ""
	case r.HealLost.Month == 0:
		return "Ceph already lacks the room to heal after such a loss."
	}
	return "Ceph loses the room to heal after such a loss " + when(r.HealLost) + "."
}

func (v forecastView) verdict(page *render.Page) {
	page.Verdict(!v.WithinHorizon, "%s", ForecastOutlook(v.ForecastResult, forecastWhen))
	if v.RunsOut != nil && *v.RunsOut > v.Horizon {
		page.Line("It runs out %s.", forecastWhen(v.ReserveLost))
	}
	if inRange := ForecastRange(v.ForecastResult, forecastDay); inRange != "" {
		page.Line("%s", inRange)
	}
	if v.LimitedBy != nil {
		page.Line("Limited by %s: %s", *v.LimitedBy, v.Reason)
		if v.Full != nil && *v.Full != *v.ReserveLost {
			page.Line("The cloud is full %s.", forecastWhen(v.Full))
		}
	}
	if healing := ForecastHealing(v.ForecastResult, forecastWhen); healing != "" {
		page.Line("%s", healing)
	}
	if due := ForecastOrderDue(v.ForecastResult, forecastDay); due != "" {
		page.Line("%s", due)
	}
	if early := ForecastEarlyOrder(v.ForecastResult, forecastDay); early != "" {
		page.Line("%s", early)
	}
	writeRisks(page, v.Risks)
}

func (v forecastView) months(page *render.Page) {
	table := render.Table{Header: []string{"MONTH", "DATE", "GUESTS", "VCPUS", "RAM", "CEPH", "RESERVE"}}
	if v.Losses == 0 {
		table.Header[len(table.Header)-1] = "ROOM"
	}
	const mostRows = 12
	every := (v.Horizon + mostRows - 1) / mostRows
	for _, month := range v.Months {
		state := "kept"
		switch {
		case month.Month%every != 0 && month.Month != v.Horizon:
			continue
		case v.Full != nil && month.Month >= v.Full.Month:
			state = "full"
		case v.RunsOut != nil && month.Month >= *v.RunsOut:
			state = "lost"
		case v.Range != nil && v.Range.Early != nil && month.Month >= *v.Range.Early:
			state = "likely kept"
		}
		table.Add(month.Month, month.Date, month.Guests, month.VCPUs, gibOfMB(month.RAMMB), render.GiB(float64(month.CephGB)), state)
	}
	if v.Months[v.Horizon].CephGB == 0 {
		dropColumn(&table, "CEPH")
	}
	if v.From == "" {
		dropColumn(&table, "DATE")
	}
	page.Blank()
	page.Table(table)
}

func (v forecastView) orders(page *render.Page) {
	if len(v.Orders) > 0 {
		table := render.Table{Header: []string{"NODES", "ORDER BY", "NEEDED BY", "PRICE", "LIMITED BY"}}
		total := 0
		for _, order := range v.Orders {
			table.Add(order.Nodes, forecastDay(order.OrderBy), forecastDay(order.NeededBy), amountOrDash(order.Price), order.LimitedBy)
			total += order.Nodes
		}
		if v.Orders[0].Price == nil {
			dropColumn(&table, "PRICE")
		}
		page.Section("Order %s like %s", units.Count(total, "node"), v.Node)
		page.Table(table)
		page.Line("The dates allow %s from order to use (--lead-time).", ForecastLeadTime(v.ForecastResult))
		writeQuoteNotes(page, &v.Quotes[0].Quote, v.heal)
	}
	if v.Unmet != "" {
		page.Blank()
		page.Line("No number of nodes like %s lasts through the horizon: %s", v.Node, v.Unmet)
	}
	if len(v.Quotes) > 1 {
		page.Blank()
		page.Table(quoteTable(v.Quotes, "LASTS", func(q plan.ForecastQuote) (plan.Quote, string) {
			if q.Add == nil {
				return q.Quote, "no"
			}
			return q.Quote, "yes"
		}))
	}
}

func forecastDay(moment plan.Moment) string {
	switch {
	case moment.Days < 0:
		return fmt.Sprintf("now (%s late)", units.Count(-moment.Days, "day"))
	case moment.Date != "":
		return moment.Date
	case moment.Days == 0:
		return "now"
	}
	return fmt.Sprintf("day %d", moment.Days)
}

func (v forecastView) csv() render.Table {
	table := render.Table{Header: []string{"month", "date", "guests", "vcpus", "ram_mb", "ceph_gb", "reserve_kept", "nodes_to_order"}}
	for _, month := range v.Months {
		nodes := 0
		for _, order := range v.Orders {
			if order.OrderBy.Month == month.Month {
				nodes += order.Nodes
			}
		}
		table.Add(month.Month, month.Date, month.Guests, month.VCPUs, month.RAMMB, month.CephGB, v.RunsOut == nil || month.Month < *v.RunsOut, nodes)
	}
	return table
}
