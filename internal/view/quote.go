package view

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/tune"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// These are the parts of an answer that size and forecast share.

// writeQuoteNotes says where the nodes go, unless that is nowhere in particular, and if Ceph cannot heal.
func writeQuoteNotes(page *render.Page, quote *plan.Quote, heal plan.Healing) {
	switch {
	case quote.Unhealed == "":
	case heal != plan.HealNever:
		page.Line("%s. No number of such nodes changes that: it takes OSDs in another failure domain.", quote.Unhealed)
	default:
		page.Line("%s.", quote.Unhealed)
	}
	if slices.ContainsFunc(quote.Added, func(h plan.NewHost) bool { return h.Node != quote.Added[0].Node }) {
		return // the order's table has each kind's sites
	}
	var racks, zones []string
	for _, h := range quote.Added {
		racks, zones = append(racks, h.Rack), append(zones, h.Zone)
	}
	if len(racks) > 0 && racks[0] != "" {
		page.Line("Racks: %s.", siteTally(racks))
	}
	if slices.ContainsFunc(zones, func(zone string) bool { return zone != "nova" }) {
		page.Line("Zones: %s.", siteTally(zones))
	}
}

func siteTally(sites []string) string {
	tallies, nodes := groupBy(sites, func(site string) (string, string) { return site, site })
	for i, site := range tallies {
		tallies[i] = fmt.Sprintf("%d in %s", len(nodes[site]), site)
	}
	return diag.Few(tallies, firstRows)
}

func writeNodeSettings(page *render.Page, s *plan.NodeSettings, nodes string) {
	page.Blank()
	if s.GuestRAMGB > 0 {
		page.Heading("Settings for %s, with guests of %s on average", nodes, render.GiB(s.GuestRAMGB))
	} else {
		page.Heading("Settings for %s, as their model has them", nodes)
	}
	page.Line("reserved_host_memory_mb = %d", s.ReservedHostMemoryMB)
	page.Line("cpu_allocation_ratio = %s", tune.Ratio(s.CPUAllocationRatio))
	page.Line("ram_allocation_ratio = %s", tune.Ratio(s.RAMAllocationRatio))
}

// writeSetup gives the settings that the answer counts on. guests names what must be booted in a certain order.
func writeSetup(page *render.Page, setup plan.Setup, all bool, guests string) {
	if s := setup.Settings; s != nil {
		writeNodeSettings(page, s, "the new nodes")
	}
	if len(setup.HostSettings) > 0 {
		page.Section("Settings that present hosts need")
		page.Line("With their own, Nova admits more than their real RAM holds; --as-configured counts that room too.")
		table := render.Table{Header: []string{"HOSTS", "reserved_host_memory_mb", "ram_allocation_ratio"}}
		shown, rest := shortened(setup.HostSettings, all, "row")
		for _, s := range shown {
			hosts := diag.Few(s.Hosts, 2)
			if all {
				hosts = strings.Join(s.Hosts, ", ")
			}
			table.Add(hosts, s.ReservedHostMemoryMB, render.Figure(tune.Ratio(s.RAMAllocationRatio)))
		}
		page.Table(table)
		rest(page)
	}
	if len(setup.BootOrder) > 0 {
		names := make([]string, len(setup.BootOrder))
		for i, step := range setup.BootOrder {
			names[i] = fmt.Sprintf("%s (%d)", step.Request, step.Count)
		}
		page.Section("Boot %s in this order: Nova does worse in others", guests)
		const most = 40 // more than anyone would follow by hand
		if all || len(names) <= most {
			page.Line("%s", strings.Join(names, ", "))
		} else {
			page.Line("%s. Those with the fewest hosts to choose from come first, and then the largest; --all lists them.", diag.Few(names, 4))
		}
	}
}

// quoteTable compares the nodes. parts gives a quote, and its cell in the last column.
func quoteTable[Q any](quotes []Q, last string, parts func(Q) (plan.Quote, string)) render.Table {
	table := render.Table{Header: []string{"NODE", "ADD", "PRICE", "WATTS", last}}
	priced, powered := false, false
	for _, q := range quotes {
		quote, cell := parts(q)
		var add any = render.Figure("-")
		if quote.Add != nil {
			add = *quote.Add
		}
		table.Add(quote.Node, add, amountOrDash(quote.Price), amountOrDash(quote.Watts), cell)
		priced, powered = priced || quote.Price != nil, powered || quote.Watts != nil
	}
	if !priced {
		dropColumn(&table, "PRICE")
	}
	if !powered {
		dropColumn(&table, "WATTS")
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
