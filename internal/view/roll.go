package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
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
	writeTime(page, v.Time, true)
	v.oneMore(page)
	v.worstForCeph(page)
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
	case v.ReserveLimits:
		page.Line("Batches are smaller to keep room for one more host to fail; --tolerate 0 gives that up.")
	case v.LimitedBy == "":
		page.Line("No plan with fewer was found.")
	case v.LowerBound == len(v.Batches):
		page.Line("No plan has fewer batches: the limit is %s.", rollLimitInWords(v.LimitedBy))
	default:
		page.Line("No plan with fewer was found; %s alone would allow %d.", rollLimitInWords(v.LimitedBy), v.LowerBound)
	}
	number := 0
	writeTable(page, v.Batches, v.All, "batch", []string{"BATCH", "MOVES", "TIME", "HOSTS", "IF ONE MORE HOST FAILS"}, func(batch plan.RollBatch) []any {
		number++
		return []any{number, len(batch.Moves), render.Figure(hoursAndMinutes(batch.Seconds)), diag.Few(batch.Hosts, 4), v.effects(batch)}
	})
	if v.All {
		v.everyMove(page)
	}
}

func (v rollView) effects(batch plan.RollBatch) string {
	f, about := batch.OneMore, ifElse(batch.Ceph == nil || batch.Ceph.Estimated != "", "about ", "")
	var effects []string
	if len(f.Stranded) > 0 {
		effects = append(effects, units.Count(len(f.Stranded), "guest")+" stranded")
	}
	if f.Inactive > 0 {
		effects = append(effects, about+units.Count(f.Inactive, "PG")+" inactive")
	}
	if losesQuorum(f) {
		effects = append(effects, "no quorum")
	}
	mayHoldMonitor := f.QuorumLost == nil && batch.Ceph != nil && batch.Ceph.Undersized > 0
	return cmp.Or(strings.Join(effects, ", "), ifElse(mayHoldMonitor, "quorum may be lost", "survived"))
}

func losesQuorum(f plan.OneMoreFailure) bool { return f.QuorumLost != nil && *f.QuorumLost }

// oneMore says where the batches keep no room for a further failure, and why.
func (v rollView) oneMore(page *render.Page) {
	var lines []string
	note := func(has func(plan.OneMoreFailure) bool, line func(batches string, first plan.OneMoreFailure) string) {
		var numbers []string
		var first plan.OneMoreFailure
		for i, batch := range slices.Backward(v.Batches) {
			if has(batch.OneMore) {
				numbers, first = append(numbers, strconv.Itoa(i+1)), batch.OneMore
			}
		}
		if slices.Reverse(numbers); len(numbers) > 0 {
			lines = append(lines, line(ifElse(len(numbers) == 1, "batch ", "batches ")+diag.Few(numbers, 4), first))
		}
	}
	because := func(cause string) string { return ifElse(v.Tolerate == 0, "", ": "+cause) }
	note(func(f plan.OneMoreFailure) bool { return len(f.Stranded) > 0 }, func(batches string, f plan.OneMoreFailure) string {
		return fmt.Sprintf("in %s, guests may find no host, such as %s if %s fails%s", batches, diag.Few(f.Stranded, 2), f.StrandedBy,
			because("the cloud lacks the room for that even with one host out at a time"))
	})
	note(func(f plan.OneMoreFailure) bool { return f.Inactive > 0 }, func(batches string, f plan.OneMoreFailure) string {
		return fmt.Sprintf("in %s, I/O stops on some PGs if a host such as %s fails%s", batches, f.InactiveBy, because("a pool has no copy to spare beyond min_size with one host out"))
	})
	note(losesQuorum, func(batches string, _ plan.OneMoreFailure) string {
		return fmt.Sprintf("in %s, all I/O stops if a monitor's host fails%s", batches, because("it takes five running monitors to spare two"))
	})
	note(func(f plan.OneMoreFailure) bool { return !f.Exhaustive }, func(batches string, _ plan.OneMoreFailure) string {
		return "in " + batches + ", only the hosts likeliest to strand a guest were tried"
	})
	if len(v.Unprotected) > 0 && len(v.Batches) > 0 {
		lines = append(lines, units.Count(len(v.Unprotected), "unprotected guest")+" would be lost with the host at any time; `novacalc failover` lists them")
	}
	writeLines(page, "If one more host fails", lines, true)
}

// worstForCeph shows each pool in the batch that takes most from Ceph. Under --all, each batch has shown its own.
func (v rollView) worstForCeph(page *render.Page) {
	worst := -1
	for i, batch := range v.Batches {
		if batch.Ceph != nil && (worst < 0 || inventory.CompareCephLosses(batch.Ceph, v.Batches[worst].Ceph) < 0) {
			worst = i
		}
	}
	if worst >= 0 && !v.All {
		writeCephLoss(page, v.Batches[worst].Ceph, fmt.Sprintf("in batch %d, its worst, if the hosts do not come back", worst+1))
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
		writeCephLoss(page, batch.Ceph, fmt.Sprintf("in batch %d, if the hosts do not come back", i+1))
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
