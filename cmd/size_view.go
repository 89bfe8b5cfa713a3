package cmd

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/novacalc/novacalc/cmd/internal/render"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/plan"
)

type sizeView struct {
	*plan.SizeResult
	options  *sizeOptions
	requests []inventory.Request
}

func (v sizeView) answer() render.Answer {
	return render.Answer{Data: v.SizeResult, No: v.Add == nil, Text: v.text, CSV: v.csv}
}

func (v sizeView) text(page *render.Page) {
	best := &v.Quotes[0]
	switch {
	case best.Add == nil:
		page.Verdict(false, "No number of nodes is enough: up to %d were tried.", plan.MostNodes)
	case *best.Add == 0:
		page.Verdict(true, "Add no nodes: the cloud is large enough.")
	default:
		page.Verdict(true, "Add %s like %s, for %s in all.", render.Count(*best.Add, "node"), best.Node, render.Count(best.Hosts, "host"))
	}
	if best.Add != nil && v.Losses > 0 {
		page.Line("The cloud then survives %s.", lossInWords(v.Tolerance))
	}
	v.sites(page, best.Added)
	page.Blank()
	page.Table(v.quotes())
	v.reasons(page)
	if best.Add == nil {
		if len(v.options.goal.zones) == 0 && slices.ContainsFunc(v.requests, func(r inventory.Request) bool { return r.Zone != "" }) {
			page.Next("if the guests' zones need the nodes, name them with --zones")
		} else if v.Losses > 0 {
			page.Next("try another --node; --tolerate 0 sizes with no reserve for a loss")
		}
		return
	}
	page.Blank()
	page.Heading("Left over")
	page.Table(leftoverTable(best.Left))
	if v.options.save == "" {
		page.Next("add --save after.yaml, then novacalc failover -i after.yaml%s", &v.options.tolerance)
		return
	}
	page.Next("novacalc failover %s%s", v.options.cloud.savedAs(v.options.save), &v.options.tolerance)
}

// sites says where the nodes go, unless that is nowhere in particular.
func (v sizeView) sites(page *render.Page, added []plan.NewHost) {
	var racks, zones []string
	for _, h := range added {
		racks, zones = append(racks, h.Rack), append(zones, h.Zone)
	}
	if len(added) > 0 && racks[0] != "" {
		page.Line("Racks: %s.", sizeTally(racks))
	}
	if slices.ContainsFunc(zones, func(zone string) bool { return zone != v.Cloud().Conf.DefaultAvailabilityZone }) {
		page.Line("Zones: %s.", sizeTally(zones))
	}
}

func sizeTally(sites []string) string {
	counts := map[string]int{}
	for _, site := range sites {
		counts[site]++
	}
	sites = withoutRepeats(sites)
	for i, site := range sites {
		sites[i] = fmt.Sprintf("%d in %s", counts[site], site)
	}
	return render.Names(sites, firstRows)
}

func (v sizeView) quotes() render.Table {
	table := render.Table{Header: []string{"NODE", "ADD"}}
	priced := slices.ContainsFunc(v.Quotes, func(q plan.Quote) bool { return q.Price != nil })
	powered := slices.ContainsFunc(v.Quotes, func(q plan.Quote) bool { return q.Watts != nil })
	if priced {
		table.Header = append(table.Header, "PRICE")
	}
	if powered {
		table.Header = append(table.Header, "WATTS")
	}
	table.Header = append(table.Header, "LIMITED BY")
	for _, quote := range v.Quotes {
		row := []any{quote.Node, render.Figure("-")}
		if quote.Add != nil {
			row[1] = *quote.Add
		}
		if priced {
			row = append(row, amountOrDash(quote.Price))
		}
		if powered {
			row = append(row, amountOrDash(quote.Watts))
		}
		table.Add(append(row, quote.LimitedBy)...)
	}
	return table
}

func amountOrDash(amount *float64) render.Figure {
	switch {
	case amount == nil:
		return "-"
	case *amount == math.Trunc(*amount):
		return render.Decimal(*amount)
	}
	return render.Figure(strconv.FormatFloat(*amount, 'f', 2, 64))
}

func (v sizeView) reasons(page *render.Page) {
	if !slices.ContainsFunc(v.Quotes, func(q plan.Quote) bool { return q.Reason != "" }) {
		return
	}
	page.Blank()
	page.Heading("What limits")
	for _, quote := range v.Quotes {
		switch {
		case quote.Add == nil:
			page.Line("- any number of %s: %s", quote.Node, quote.Reason)
		case quote.Reason != "":
			page.Line("- with %d more %s: %s", *quote.Add-1, quote.Node, quote.Reason)
		}
	}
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
				return render.GiB(float64(n) / 1024)
			}
			return render.GiB(float64(n))
		}
		table.Add(names[left.Resource], amount(left.Capacity), amount(left.Used), amount(left.Reserve), amount(left.Spare), render.Percent(left.Share()))
	}
	return table
}

// orEmpty is a CSV cell.
func orEmpty[T any](value *T) any {
	if value == nil {
		return nil
	}
	return *value
}

func (v sizeView) csv() render.Table {
	table := render.Table{Header: []string{"node", "add", "price", "watts", "limited_by", "reason"}}
	for _, quote := range v.Quotes {
		table.Add(quote.Node, orEmpty(quote.Add), orEmpty(quote.Price), orEmpty(quote.Watts), quote.LimitedBy, quote.Reason)
	}
	return table
}
