package view

import (
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/runbook"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// Drain shows the moves that empty some hosts.
func Drain(drainage *plan.Drainage, cloud *inventory.Cloud, options Options) render.Answer {
	return drainAs("drain", drainage, cloud, options)
}

// Evacuation is failover's script: the drain of hosts that are down.
func Evacuation(drainage *plan.Drainage, cloud *inventory.Cloud) render.Answer {
	return drainAs("failover", drainage, cloud, Options{})
}

func drainAs(command string, drainage *plan.Drainage, cloud *inventory.Cloud, options Options) render.Answer {
	// An assumption that the warning against stopping already quotes is not listed again.
	assumed := slices.DeleteFunc(slices.Clone(drainage.Assumed), func(note string) bool { return strings.Contains(drainage.MustNotStop, note) })
	v := drainView{drainage, movesView{options, cloud, command, assumed}}
	answer := v.answer(drainage, v.Warnings, v.text, v.csv, v.script)
	answer.No = len(v.Stranded) > 0
	return answer
}

type drainView struct {
	*plan.Drainage
	movesView
}

func (v drainView) strandedLines() []string {
	lines := make([]string, len(v.Reasons))
	for i, guest := range v.Reasons {
		lines[i] = guest.Guest + " on " + guest.Host + ": " + guest.Reason
	}
	return lines
}

func (v drainView) text(page *render.Page) {
	hosts := diag.Few(v.Hosts, 3)
	switch {
	case len(v.Stranded) > 0:
		page.Verdict(false, "Found no way to empty %s: %s stranded after %s.", hosts, units.Count(len(v.Stranded), "guest"), units.Count(len(v.Moves), "move"))
	case len(v.Moves) == 0:
		page.Verdict(true, "No guest runs on %s.", hosts)
	default:
		page.Verdict(true, "%s can be emptied in %s.", hosts, units.Count(len(v.Moves), "move"))
	}
	if v.MustNotStop != "" {
		page.Verdict(false, "%s.", v.stopWarning())
	}
	writeMoves(page, v.Moves, v.All)
	writeTime(page, v.Time, false)
	writeLines(page, "Stranded", v.strandedLines(), v.All)
	writeCephLoss(page, v.Ceph, "with "+hosts+" off")
	v.writeAssumed(page)
	if len(v.Moves) > 0 {
		page.Next(movesNext)
	}
}

func (v drainView) stopWarning() string {
	if len(v.Hosts) == 1 {
		return "Do not switch " + v.Hosts[0] + " off, since without it " + v.MustNotStop
	}
	return "Do not switch these hosts off together, since without them " + v.MustNotStop + "; `novacalc roll` says which may stop at once"
}

// csv has a row without a target for each stranded guest, and one without a guest if the hosts must stay on.
func (v drainView) csv() render.Table {
	table := movesCSV(v.Moves)
	for _, guest := range v.Reasons {
		table.Add(guest.Guest, guest.ID, guest.Host, nil, nil, nil, nil, nil, guest.Reason)
	}
	if v.MustNotStop != "" {
		table.Add(hostRow(nil, "keep-on", v.stopWarning())...)
	}
	return table
}

func (v drainView) script(script *runbook.Script) {
	script.Batches = []runbook.Batch{{Hosts: v.Hosts, Moves: v.Moves, Stranded: v.Reasons}}
	if v.MustNotStop != "" {
		script.LastWarning = v.stopWarning()
	}
	if len(v.Stranded) > 0 {
		script.Failure = "the plan has no move for " + diag.Few(v.Stranded, 3)
	}
}
