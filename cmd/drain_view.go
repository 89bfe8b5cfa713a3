package cmd

import (
	"io"

	"github.com/novacalc/novacalc/cmd/internal/movescript"
	"github.com/novacalc/novacalc/cmd/internal/render"
	"github.com/novacalc/novacalc/scheduler/plan"
)

const movesNext = "add -o sh for the openstack commands"

type drainView struct {
	*plan.Drainage
	all bool
}

func (v drainView) answer() render.Answer {
	return render.Answer{
		Data: v.Drainage, No: len(v.Stranded) > 0, Text: v.text, CSV: v.csv,
		Formats: map[string]func(io.Writer) error{"sh": v.script},
	}
}

func (v drainView) text(page *render.Page) {
	hosts := render.Names(v.Hosts, 3)
	switch {
	case len(v.Stranded) > 0:
		page.Verdict(false, "Found no way to empty %s: %s stranded after %s.", hosts, render.Count(len(v.Stranded), "guest"), render.Count(len(v.Moves), "move"))
	case len(v.Moves) == 0:
		page.Verdict(true, "No guest runs on %s.", hosts)
	default:
		page.Verdict(true, "%s can be emptied in %s.", hosts, render.Count(len(v.Moves), "move"))
	}
	showMoves(page, v.Moves, v.all)
	showStrandedGuests(page, v.Reasons, v.all)
	if len(v.Moves) > 0 {
		page.Next(movesNext)
	}
}

// csv has a row without a target for each stranded guest.
func (v drainView) csv() render.Table {
	table := movesCSV(v.Moves)
	for _, guest := range v.Reasons {
		table.Add(guest.Guest, guest.ID, guest.Host, nil, nil, nil, nil, nil, guest.Reason)
	}
	return table
}

func (v drainView) script(w io.Writer) error {
	script := movescript.New("drain")
	script.Section("Drain " + render.Names(v.Hosts, 3))
	script.Disable(v.Hosts)
	script.Move(v.Moves)
	if len(v.Reasons) == 0 {
		script.CheckEmpty(v.Hosts)
		return script.Write(w)
	}
	for _, guest := range v.Reasons {
		script.Comment("stranded: " + guest.Guest + " on " + guest.Host + ": " + guest.Reason)
	}
	script.Fail("the plan has no move for " + render.Names(v.Stranded, 3))
	return script.Write(w)
}
