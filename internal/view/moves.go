package view

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/runbook"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/plan"
)

const movesNext = "add -o sh for the openstack commands"

// movesView is what drain, roll and balance show alike.
type movesView struct {
	Options
	cloud   *inventory.Cloud
	command string
	assumed []string
}

// answer starts the script with the warnings and what was assumed about Ceph. Its body is the command's own.
func (v movesView) answer(data any, warnings []string, text func(*render.Page), csv func() render.Table, body func(*runbook.Script)) render.Answer {
	sh := func(w io.Writer) error {
		script := runbook.Script{Command: v.command, Cloud: v.cloud, Warnings: v.assumed}
		for _, warning := range warnings {
			script.Comments = append(script.Comments, "warning: "+warning)
		}
		body(&script)
		return script.Write(w)
	}
	return render.Answer{Data: data, Warnings: warnings, Text: text, CSV: csv, Formats: map[string]func(io.Writer) error{"sh": sh}}
}

// writeMoves writes the table of moves, and what the operator must know before making them.
func writeMoves(page *render.Page, moves []plan.Move, all bool) {
	writeMoveTable(page, moves, all)
	writeDisruptions(page, moves, all)
}

// writeTime states an estimate with all that it assumes. patched says that it includes the patching.
func writeTime(page *render.Page, t plan.Time, patched bool) {
	if t.Seconds == 0 {
		return
	}
	copied, pace := units.GiB(t.RAMGB)+" of RAM", t.Assumed
	if t.DiskGB > 0 {
		copied += " and " + units.GiB(t.DiskGB) + " of disks"
	}
	page.Blank()
	page.Line("Time: about %s, to copy %s at %s Gbit/s (--link-speed), with %s s more for each move and up to %d at once (--moves-at-once)%s.",
		hoursAndMinutes(t.Seconds), copied, units.Decimal(pace.LinkGbit), units.Decimal(pace.MoveSeconds), pace.MovesAtOnce,
		ifElse(patched, ", and "+hoursAndMinutes(pace.PatchSeconds)+" to patch each batch (--patch-time)", ""))
}

func hoursAndMinutes(seconds float64) string {
	switch minutes := int(math.Ceil(seconds / 60)); {
	case minutes < 60:
		return fmt.Sprintf("%d min", minutes)
	case minutes < 48*60:
		return fmt.Sprintf("%d h %02d min", minutes/60, minutes%60)
	default:
		return units.Decimal(seconds/86400) + " days"
	}
}

func writeMoveTable(page *render.Page, moves []plan.Move, all bool) {
	header := []string{"STEP", "GUEST", "FROM", "TO", "HOW"}
	hasNote := func(move plan.Move) bool { return move.Note != "" && !move.Restarts }
	if shown, _ := shortened(moves, all, "move"); slices.ContainsFunc(shown, hasNote) {
		header = append(header, "WHY")
	}
	step := 0
	writeTable(page, moves, all, "move", header, func(move plan.Move) []any {
		step++
		row := []any{step, move.Guest, move.From, move.To, moveManner(move)}
		if hasNote(move) {
			return append(row, move.Note)
		}
		return row
	})
}

func moveManner(move plan.Move) string {
	manner := move.Kind
	if move.BlockMigration {
		manner += ", with disks"
	}
	if move.LeavesZone {
		manner += ", to another zone"
	}
	return manner
}

// writeDisruptions lists the guests whose owners will notice.
func writeDisruptions(page *render.Page, moves []plan.Move, all bool) {
	var lines []string
	for _, move := range moves {
		switch {
		case move.LosesDisks:
			lines = append(lines, move.Guest+" loses its local disks")
		case move.Restarts && move.Kind == "cold":
			lines = append(lines, move.Guest+" restarts ("+move.Note+")")
		}
	}
	writeLines(page, "Tell their owners", lines, all)
}

func (v movesView) writeAssumed(page *render.Page) {
	writeLines(page, "Assumed about Ceph", v.assumed, true)
}

var moveColumns = []string{"guest", "id", "from", "to", "kind", "block_migration", "loses_disks", "restarts", "note"}

// hostRow is a row of those columns that moves no guest.
func hostRow(host any, kind string, note any) []any {
	return []any{nil, nil, host, nil, kind, nil, nil, nil, note}
}

func movesCSV(moves []plan.Move) render.Table {
	table := render.Table{Header: moveColumns}
	for _, m := range moves {
		table.Add(m.Guest, m.ID, m.From, m.To, m.Kind, m.BlockMigration, m.LosesDisks, m.Restarts, m.Note)
	}
	return table
}
