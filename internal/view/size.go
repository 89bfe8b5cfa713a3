package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// Size shows what to buy. heal is what was asked of Ceph.
func Size(result *plan.SizeResult, heal plan.Healing, options Options) render.Answer {
	return sizeView{result, options, heal, false}.answer()
}

type sizeView struct {
	*plan.SizeResult
	Options
	heal plan.Healing
	part bool // of an answer by pool of hosts
}

func (v sizeView) answer() render.Answer {
	return render.Answer{Data: v.SizeResult, No: v.Add == nil, Warnings: v.Warnings, Text: v.text, CSV: v.csv}
}

func (v sizeView) text(page *render.Page) {
	best := &v.Quotes[0]
	switch {
	case len(best.Oversized) > 0:
		page.Verdict(false, "No number of nodes is enough: %s too large for them.", guestsAre(best.Oversized))
		if best = cmp.Or(best.Rest, best); best.Add != nil {
			page.Line("The other guests need %s.", ifElse(*best.Add == 0, "no new node", orderInWords(best.Order)))
		}
	case best.Add == nil:
		page.Verdict(false, "No number of nodes is enough.")
	case *best.Add == 0:
		page.Verdict(true, "Add no nodes: the %s is large enough.", v.subject())
	default:
		page.Verdict(true, "Add %s, for %s in all.", orderInWords(best.Order), units.Count(best.Hosts, "host"))
	}
	if v.Add != nil {
		v.survival(page)
	}
	if v.Combined != nil && best.Add != nil && *best.Add > 0 {
		writeCombination(page, v.Combined, best)
	}
	if v.Growth != nil && !v.part {
		page.Line("%s", v.Growth)
	}
	writeQuoteNotes(page, &best.Quote, v.heal)
	writeLargeGuests(page, v.Quotes)
	page.Blank()
	page.Table(quoteTable(v.Quotes, "LIMITED BY", func(q plan.SizeQuote) (plan.Quote, string) { return q.Quote, q.LimitedBy }))
	writeOversized(page, v.Quotes, v.All)
	if len(best.Order) > 1 {
		page.Section("The order")
		page.Table(orderTable(best))
	}
	writeLines(page, "What limits", SizeLimits(v.SizeResult), true)
	writeOrderSettings(page, best)
	setup := best.Setup
	if len(best.Order) == 1 { // nodes that only hold OSDs have no nova.conf
		setup.Settings = best.Order[0].Settings
	}
	writeSetup(page, setup, v.All, "the workload")
	writeUnprotected(page, best.Unprotected, v.All)
	if best.Add != nil {
		page.Section("Left over")
		page.Table(leftoverTable(best.Left))
	}
	if best.Ceph != nil && v.heal != plan.HealNever {
		writeCephLoss(page, &best.Ceph.CephLoss, "then, without "+fewNames(best.Ceph.Domains, v.All)+", its worst loss")
	}
	if !v.part || v.Add == nil {
		v.next(page)
	}
}

func (v sizeView) next(page *render.Page) {
	switch best := &v.Quotes[0]; {
	case best.Add != nil && v.SavedFlags != "":
		page.Next("novacalc failover %s%s", v.SavedFlags, toleranceFlags(v.Tolerance))
	case best.Add != nil:
		page.Next("add --save after.yaml, then novacalc failover -i after.yaml%s", toleranceFlags(v.Tolerance))
	case len(best.Oversized) > 0:
		page.Next("quote a node that holds %s; --combine then buys only a few of those", best.Oversized[0].Guest)
	case best.LimitedBy == "ceph" && v.heal != plan.HealNever && strings.Contains(best.Reason, "heal"):
		page.Next("try another --node or more --racks; --heal=false sizes for a Ceph that stays degraded")
	case v.Losses > 0:
		page.Next("try another --node; --tolerate 0 sizes with no reserve for a loss")
	}
}

func (v sizeView) subject() string { return ifElse(v.part, "pool", "cloud") }

// survival claims only what failover would find in the saved cloud.
func (v sizeView) survival(page *render.Page) {
	claim, but := "survives", ""
	if len(v.Risks) > 0 {
		claim = "has room for"
	}
	if len(v.Unprotected) > 0 {
		but = ", but for " + units.Count(len(v.Unprotected), "unprotected guest")
	}
	if v.Losses > 0 {
		page.Line("The %s then %s %s%s.", v.subject(), claim, lossInWords(v.Tolerance), but)
	}
	writeRisks(page, v.Risks)
}

// SizeLimits says, for each quote, why fewer nodes fail.
func SizeLimits(v *plan.SizeResult) (reasons []string) {
	for _, q := range v.Quotes {
		switch {
		case len(cmp.Or(q.Rest, &q).Order) > 1:
			for _, line := range cmp.Or(q.Rest, &q).Order {
				reasons = append(reasons, fmt.Sprintf("with one %s fewer in the order: %s", line.Node, line.Reason))
			}
		case q.Rest != nil && len(q.Rest.Order) == 1 && q.Rest.Reason != "":
			reasons = append(reasons, fmt.Sprintf("the other guests, with %d more %s: %s", *q.Rest.Add-1, q.Rest.Node, q.Rest.Reason))
		case q.Reason == "" || len(q.Oversized) > 0:
		case q.Add == nil && slices.ContainsFunc(cmp.Or(v.Quotes[0].Rest, &v.Quotes[0]).Order, func(line plan.OrderLine) bool { return line.Node == q.Node }): // it is of use in the order
		case q.Add == nil:
			reasons = append(reasons, fmt.Sprintf("any number of %s: %s", q.Node, q.Reason))
		default:
			reasons = append(reasons, fmt.Sprintf("with %d more %s: %s", *q.Add-1, q.Node, q.Reason))
		}
	}
	return reasons
}

func leftoverTable(all []plan.Leftover) render.Table {
	table := render.Table{Header: []string{"RESOURCE", "CAPACITY", "USED", "RESERVE", "SPARE", "SHARE"}}
	names := map[string]string{
		inventory.VCPU: "vCPUs", inventory.PCPU: "pinned CPUs", inventory.MemoryMB: "RAM", inventory.DiskGB: "local disk", "ceph": "Ceph",
	}
	for _, left := range all {
		amount := func(n int64) render.Figure {
			switch left.Resource {
			case inventory.VCPU, inventory.PCPU:
				return render.Decimal(float64(n))
			case inventory.MemoryMB:
				return gibOfMB(n)
			}
			return render.GiB(float64(n))
		}
		share := render.Percent(left.Share())
		if left.GoesWithLoss() {
			share = "-"
		}
		name := cmp.Or(names[left.Resource], left.Resource)
		if slices.ContainsFunc(all, func(other plan.Leftover) bool { return other.Pool != "" && other.Pool != left.Pool }) && left.Pool != "" {
			name = "pool " + left.Pool
		}
		table.Add(name, amount(left.Capacity), amount(left.Used), amount(left.Reserve), amount(left.Spare), share)
	}
	return table
}

func (v sizeView) csv() render.Table {
	table := render.Table{Header: []string{"node", "add", "price", "watts", "limited_by", "reason"}}
	for _, quote := range v.Quotes {
		table.Add(quote.Node, orEmpty(quote.Add), orEmpty(quote.Price), orEmpty(quote.Watts), quote.LimitedBy, quote.Reason)
	}
	return table
}
