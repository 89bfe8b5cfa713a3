package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// These are the parts of size's answer for orders of several kinds, and for guests that are too large.

func orderInWords(order []plan.OrderLine) string {
	var parts []string
	for i, line := range order {
		parts = append(parts, ifElse(i == 0, units.Count(line.Add, "node"), fmt.Sprint(line.Add))+" like "+line.Node)
	}
	return units.List(parts)
}

func writeCombination(page *render.Page, c *plan.Combination, best *plan.SizeQuote) {
	switch price := amountOrDash(best.Price); {
	case c.Saving == nil:
		page.Line("It costs %s, and no one kind of node is enough.", price)
	case *c.Saving > 0:
		page.Line("It costs %s, which is %s (%s) less than the quote for %s.", price, amountOrDash(c.Saving), units.Percent(*c.Saving/(*c.Saving+*best.Price)), c.Single)
	case *c.Saving < 0:
		page.Line("It costs %s. %s alone costs less, but Ceph would heal from fewer losses.", price, c.Single)
	default:
		page.Line("It costs %s, and mixing kinds of node saves nothing.", price)
	}
	if c.Proved {
		page.Line("It is the cheapest order: each cheaper one was tried, or is too small by arithmetic.")
	} else {
		page.Line("It is the cheapest of %s tried, but not proved the cheapest: none costs less than %s.",
			units.Count(c.Tried, "order"), amountOrDash(&c.LeastPrice))
	}
}

// WhyLargeGuests says what --large-guests is for.
const WhyLargeGuests = "Nova spreads guests, so every host keeps the room to restart a large one. " +
	"--large-guests keeps it on a few nodes instead, in an aggregate that Nova fills last."

// writeLargeGuests says that the order needs the aggregate, or what that would save.
func writeLargeGuests(page *render.Page, quotes []plan.SizeQuote) {
	if a := plan.NeededAggregate(cmp.Or(quotes[0].Rest, &quotes[0]).Order); a != nil {
		page.Line("This order is enough only with the aggregate %s, described below.", a.Name)
	}
	var orders []string
	for _, q := range quotes {
		if c := cmp.Or(q.Rest, &q).WithLargeGuests; c != nil {
			orders = append(orders, orderInWords(c.Order)+ifElse(c.Price == nil, "", ", for "+string(amountOrDash(c.Price)))+
				ifElse(c.Saving == nil, "", " instead of "+string(amountOrDash(cmp.Or(q.Rest, &q).Price))))
		}
	}
	if len(orders) > 0 {
		page.Blank()
		page.Line("%s Then it takes %s.", WhyLargeGuests, strings.Join(orders, ", or "))
	}
}

func orderTable(q *plan.SizeQuote) render.Table {
	table := render.Table{Header: []string{"NODE", "ADD", "PRICE", "WATTS", "LIMITED BY", "RACKS", "ZONES"}}
	for _, line := range q.Order {
		var racks, zones []string
		for _, h := range q.Added {
			if h.Node == line.Node && h.Rack != "" {
				racks = append(racks, h.Rack)
			}
			if h.Node == line.Node {
				zones = append(zones, h.Zone)
			}
		}
		slices.Sort(racks)
		slices.Sort(zones)
		table.Add(line.Node, line.Add, amountOrDash(line.Price), amountOrDash(line.Watts), line.LimitedBy, siteTally(racks), siteTally(zones))
	}
	if !slices.ContainsFunc(q.Order, func(line plan.OrderLine) bool { return line.Watts != nil }) {
		dropColumn(&table, "WATTS")
	}
	if !slices.ContainsFunc(q.Added, func(h plan.NewHost) bool { return h.Rack != "" }) {
		dropColumn(&table, "RACKS")
	}
	if !slices.ContainsFunc(q.Added, func(h plan.NewHost) bool { return h.Zone != "nova" }) {
		dropColumn(&table, "ZONES")
	}
	return table
}

// writeOrderSettings gives what the Setup of a quote has no place for.
func writeOrderSettings(page *render.Page, q *plan.SizeQuote) {
	for _, line := range q.Order {
		if len(q.Order) > 1 && line.Settings != nil {
			writeNodeSettings(page, line.Settings, "the "+line.Node+" nodes")
		}
		if a := line.Aggregate; a != nil {
			page.Section("Put %s %s nodes in the aggregate %s", ifElse(a.Nodes == line.Add, "the", fmt.Sprint(a.Nodes, " of the")), line.Node, a.Name)
			for _, key := range slices.Sorted(maps.Keys(a.Metadata)) {
				page.Line("%s = %s", key, a.Metadata[key])
			}
			page.Line("Nova fills that aggregate last, which keeps the room to restart large guests.")
		}
	}
}

func guestsAre(oversized []plan.Oversized) string {
	guests := 0
	for _, o := range oversized {
		guests += o.Count
	}
	return units.Count(guests, "guest") + ifElse(guests == 1, " is", " are")
}

// writeOversized names the guests that are too large for each quote, and what the others need.
func writeOversized(page *render.Page, quotes []plan.SizeQuote, all bool) {
	var rests []plan.SizeQuote
	for _, q := range quotes {
		writeList(page, q.Oversized, all, "guest", "Too large for "+q.Node, func(o plan.Oversized) string {
			return o.Guest + ifElse(o.Count > 1, fmt.Sprintf(" (%d)", o.Count), "") + ": " + o.Reason
		})
		if q.Rest != nil {
			rests = append(rests, *q.Rest)
		}
	}
	if len(rests) > 0 {
		page.Section("Without the guests that are too large")
		page.Table(quoteTable(rests, "LIMITED BY", func(q plan.SizeQuote) (plan.Quote, string) { return q.Quote, q.LimitedBy }))
	}
}
