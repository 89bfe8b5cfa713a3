package view

import (
	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/runbook"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// Balance shows the moves that reach a policy.
func Balance(balancing *plan.Balancing, cloud *inventory.Cloud, options Options) render.Answer {
	v := balanceView{balancing, movesView{options, cloud, "balance", balancing.Assumed}}
	text := v.evenText
	if v.Policy == plan.PowerSaving {
		text = v.powerText
	}
	return v.answer(balancing, v.Warnings, text, v.csv, v.script)
}

type balanceView struct {
	*plan.Balancing
	movesView
}

func (v balanceView) evenText(page *render.Page) {
	before, after := v.Before, v.After
	healthy := len(after.Overfull)+len(after.BrokenGroups) == 0
	if len(v.Moves) == 0 {
		page.Verdict(healthy, "No move is planned: none that is allowed makes the hosts more even.")
	} else {
		page.Verdict(healthy, "With %s, the spread of RAM and CPU use goes from %s to %s points.", units.Count(len(v.Moves), "move"),
			render.Decimal(100*(before.RAM.Deviation+before.CPU.Deviation)), render.Decimal(100*(after.RAM.Deviation+after.CPU.Deviation)))
	}
	if len(after.Overfull) > 0 {
		page.Line("Still overfull: %s.", someNames(after.Overfull, v.All))
	}
	if len(after.BrokenGroups) > 0 {
		page.Line("Groups still against their policy: %s.", someNames(after.BrokenGroups, v.All))
	}
	v.reserve(page)
	cpu := "vCPUs"
	if v.MeasuredCPU {
		cpu = "CPU load"
	}
	table := render.Table{Header: []string{"USE", "WHEN", "LEAST", "MOST", "DEVIATION"}}
	add := func(resource, when string, spread plan.Spread) {
		table.Add(resource, when, render.Percent(spread.Least), render.Percent(spread.Most), render.Decimal(100*spread.Deviation))
	}
	add("RAM", "now", before.RAM)
	add(cpu, "now", before.CPU)
	if len(v.Moves) > 0 {
		add("RAM", "after", after.RAM)
		add(cpu, "after", after.CPU)
	}
	page.Blank()
	page.Table(table)
	writeMoves(page, v.Moves, v.All)
	writeTime(page, v.Time, false)
	writeUnprotected(page, v.Unprotected, v.All)
	if len(v.Moves) > 0 {
		page.Next(movesNext)
	}
}

func (v balanceView) reserve(page *render.Page) {
	switch {
	case v.Losses == 0:
		page.Line("No room is kept for the loss of a host.")
	case v.NoReserve != "":
		page.Line("Even as it stands, the cloud does not survive %s: %s.", everyLossInWords(v.Tolerance), v.NoReserve)
		if v.ReserveLimits {
			page.Line("Room is kept for each loss that it does survive, which rules out some moves; --tolerate 0 allows them.")
		}
	case v.ReserveLimits:
		page.Line("Room is kept for %s, which rules out some moves; --tolerate 0 allows them.", lossInWords(v.Tolerance))
	default:
		page.Line("Room is kept for %s.", lossInWords(v.Tolerance))
	}
}

func (v balanceView) powerText(page *render.Page) {
	if len(v.PowerOff) == 0 {
		page.Verdict(false, "Found no host that can be switched off.")
		if v.NoReserve != "" {
			v.reserve(page)
		}
		if v.writeAssumed(page); v.NoReserve != "" {
			page.Next("add --tolerate 0 to switch hosts off all the same")
		}
		return
	}
	page.Verdict(true, "%s can be switched off after %s: %s.",
		units.Count(len(v.PowerOff), "host"), units.Count(len(v.Moves), "move"), someNames(v.PowerOff, v.All))
	if v.HostsUsed != v.Before.HostsUsed {
		page.Line("Guests then run on %s, not %d.", units.Count(v.HostsUsed, "host"), v.Before.HostsUsed)
	}
	if v.Watts > 0 {
		page.Line("The hosts that go off are listed at %s W.", render.Decimal(v.Watts))
	}
	v.reserve(page)
	writeMoves(page, v.Moves, v.All)
	writeTime(page, v.Time, false)
	writeUnprotected(page, v.Unprotected, v.All)
	v.writeAssumed(page)
	page.Next(movesNext)
}

// csv has a row without a guest for each host to switch off, and for each assumption.
func (v balanceView) csv() render.Table {
	table := movesCSV(v.Moves)
	for _, host := range v.PowerOff {
		table.Add(hostRow(host, "power-off", nil)...)
	}
	for _, note := range v.Assumed {
		table.Add(hostRow(nil, "assumed", note)...)
	}
	return table
}

func (v balanceView) script(script *runbook.Script) {
	script.Batches = []runbook.Batch{{Hosts: v.PowerOff, Moves: v.Moves}}
}
