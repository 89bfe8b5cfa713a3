package view

import (
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/runbook"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// Roll shows the batches in which to patch hosts.
func Roll(rollout *plan.Rollout, cloud *inventory.Cloud, options Options) render.Answer {
	v := rollView{rollout, movesView{options, cloud, "roll", rollout.Assumed}}
	answer := v.answer(rollout, v.Warnings, v.text, v.csv, v.script)
	answer.No = len(v.Blocked) > 0
	return answer
}

type rollView struct {
	*plan.Rollout
	movesView
}

// blockedLines names the hosts of one reason together.
func (v rollView) blockedLines(all bool) (lines []string) {
	reasons, hosts := groupBy(v.Blocked, func(host plan.BlockedHost) (string, string) { return host.Reason, host.Host })
	for _, reason := range reasons {
		lines = append(lines, someNames(hosts[reason], all)+": "+reason)
	}
	return lines
}

func (v rollView) text(page *render.Page) {
	hosts := 0
	var moves []plan.Move
	for _, batch := range v.Batches {
		hosts, moves = hosts+len(batch.Hosts), append(moves, batch.Moves...)
	}
	if len(v.Blocked) > 0 {
		page.Verdict(false, "%d of %s cannot be patched.", len(v.Blocked), units.Count(hosts+len(v.Blocked), "host"))
	}
	if len(v.Blocked) == 0 || hosts > 0 {
		page.Verdict(true, "%s can be patched in %s, with %s of %s.", units.Count(hosts, "host"),
			units.Count(len(v.Batches), "batch"), units.Count(v.MoveCount, "move"), units.Count(v.GuestsMoved, "guest"))
	}
	v.batches(page)
	writeDisruptions(page, moves, v.All)
	writeLines(page, "Left out", v.blockedLines(v.All), v.All)
	v.writeAssumed(page)
	if hosts > 0 {
		page.Next(movesNext)
	}
}

func (v rollView) batches(page *render.Page) {
	switch {
	case len(v.Batches) == 0:
		return
	case len(v.Batches) == 1:
	case v.LimitedBy == "":
		page.Line("No plan with fewer was found.")
	case v.LowerBound == len(v.Batches):
		page.Line("No plan has fewer batches: the limit is %s.", rollLimitInWords(v.LimitedBy))
	default:
		page.Line("No plan with fewer was found; %s alone would allow %d.", rollLimitInWords(v.LimitedBy), v.LowerBound)
	}
	number := 0
	writeTable(page, v.Batches, v.All, "batch", []string{"BATCH", "MOVES", "HOSTS"}, func(batch plan.RollBatch) []any {
		number++
		return []any{number, len(batch.Moves), diag.Few(batch.Hosts, 4)}
	})
	if v.All {
		v.everyMove(page)
	}
}

func rollLimitInWords(limit string) string {
	return map[string]string{
		"max_hosts": "--max-hosts", "min_size": "Ceph's min_size", "quorum": "the monitors' quorum",
		inventory.MemoryMB: "free RAM", inventory.VCPU: "the number of free vCPUs",
	}[limit]
}

func (v rollView) everyMove(page *render.Page) {
	for i, batch := range v.Batches {
		page.Section("Batch %d: %s", i+1, strings.Join(batch.Hosts, ", "))
		writeMoveTable(page, batch.Moves, true)
	}
}

// csv has a row for each move, and one without a guest for each host as it stops or is left out, and for each assumption.
func (v rollView) csv() render.Table {
	table := render.Table{Header: append([]string{"batch"}, moveColumns...)}
	for i, batch := range v.Batches {
		for _, row := range movesCSV(batch.Moves).Rows {
			table.Add(append([]any{i + 1}, row...)...)
		}
		for _, host := range batch.Hosts {
			table.Add(append([]any{i + 1}, hostRow(host, "patch", nil)...)...)
		}
	}
	for _, host := range v.Blocked {
		table.Add(append([]any{nil}, hostRow(host.Host, "blocked", host.Reason)...)...)
	}
	for _, note := range v.Assumed {
		table.Add(append([]any{nil}, hostRow(nil, "assumed", note)...)...)
	}
	return table
}

func (v rollView) script(script *runbook.Script) {
	for _, batch := range v.Batches {
		script.Batches = append(script.Batches, runbook.Batch{Hosts: batch.Hosts, Moves: batch.Moves})
	}
	for _, line := range v.blockedLines(true) {
		script.Comments = append(script.Comments, "left out: "+line)
	}
	if len(v.Blocked) > 0 {
		script.Failure = "the plan leaves out " + units.Count(len(v.Blocked), "host")
	}
}
