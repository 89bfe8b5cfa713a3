package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/scheduler"
)

type guestView struct {
	*scheduler.GuestExplanation
	Options
}

// GuestExplanation shows where a running guest can move, and why not to the other hosts.
func GuestExplanation(x *scheduler.GuestExplanation, options Options) render.Answer {
	v := guestView{x, options}
	return render.Answer{Data: x, Warnings: x.Warnings, No: x.Kind == nil, Text: v.text, CSV: v.csv}
}

func (v guestView) names(hosts []string) string {
	if v.All {
		return strings.Join(hosts, ", ")
	}
	return diag.Few(hosts, 4)
}

func (v guestView) text(page *render.Page) {
	subject := fmt.Sprintf("%s (%s on %s)", v.Guest, v.Flavor, v.Host)
	if i := slices.IndexFunc(v.Moves, func(move scheduler.GuestMove) bool { return v.Kind != nil && move.Kind == *v.Kind }); i < 0 {
		page.Verdict(false, "%s cannot move.", subject)
	} else {
		verb := map[string]string{"live": "move live", "cold": "move only cold,", "evacuate": "be evacuated"}[*v.Kind]
		page.Verdict(true, "%s can %s to %s.", subject, verb, units.Count(len(v.Moves[i].Hosts), "host"))
	}
	page.Blank()
	if why := v.Moves[0].RuledOut; why != "" && why == v.Moves[1].RuledOut && why == v.Moves[2].RuledOut {
		page.Line("- live, cold or evacuate: no; %s.", why)
		return
	}
	for _, move := range v.Moves {
		page.Line("- %s", v.summary(move))
	}
	if v.Asked != "" {
		v.asked(page)
	} else {
		writeLines(page, "Why not", v.refusals(), v.All)
		if v.NearestMiss != nil {
			page.Section("Nearest miss: %s", v.NearestMiss.Host)
			writeFixes(page, v.NearestMiss)
		}
	}
	// drain also moves other guests aside, so it may succeed where only room is short.
	if v.Kind != nil || v.NearestMiss != nil && slices.ContainsFunc(v.NearestMiss.Verdicts, func(v scheduler.Verdict) bool { return v.Wanted != nil }) {
		page.Next("novacalc drain %s %s", v.CloudFlags, render.ShellWord(v.Host))
	}
}

func (v guestView) summary(move scheduler.GuestMove) string {
	kind := move.Kind
	if kind == "evacuate" && v.HostUp {
		kind += ", if " + v.Host + " is lost"
	}
	switch {
	case move.RuledOut != "":
		return kind + ": no; " + move.RuledOut + "."
	case len(move.Hosts) == 0:
		return kind + ": no host takes it."
	}
	text := kind + ": to " + v.names(move.Hosts) + "."
	if move.LosesDisks {
		return text + " It loses its local disks."
	} else if move.Restarts {
		return text + " It restarts."
	}
	return text
}

// refusals has a line for each reason, with the hosts that give it and, unless it stops them all, the kinds of move.
func (v guestView) refusals() (lines []string) {
	type reason struct{ rule, detail string }
	type group struct {
		scheduler.Verdict
		hosts, kinds []string
		listed       map[string]bool
	}
	var groups []*group
	byReason, tried := map[reason]*group{}, 0
	for _, move := range v.Moves {
		if move.RuledOut == "" {
			tried++
		}
		for _, host := range move.Refusals {
			for _, verdict := range host.Verdicts {
				key := reason{verdict.Rule, verdict.Detail}
				if byReason[key] == nil {
					byReason[key] = &group{Verdict: verdict, listed: map[string]bool{}}
					groups = append(groups, byReason[key])
				}
				g := byReason[key]
				if g.kinds = append(g.kinds, move.Kind); !g.listed[host.Host] {
					g.hosts, g.listed[host.Host] = append(g.hosts, host.Host), true
				}
				if verdict.Free != nil && g.Free != nil && *verdict.Free > *g.Free {
					g.Verdict = verdict
				}
			}
		}
	}
	for _, g := range groups {
		who := v.names(g.hosts)
		if kinds := slices.Compact(g.kinds); len(kinds) < tried {
			who += " (" + strings.Join(kinds, ", ") + ")"
		}
		lines = append(lines, fmt.Sprintf("%s: %s: %s.", who, g.Rule, finding(g.Verdict, len(g.hosts) > 1)))
	}
	return lines
}

func (v guestView) asked(page *render.Page) {
	for _, move := range v.Moves {
		if i := slices.IndexFunc(move.Refusals, func(h scheduler.HostVerdicts) bool { return h.Host == v.Asked }); i >= 0 {
			page.Section("%s refuses it (%s)", v.Asked, move.Kind)
			writeFixes(page, &move.Refusals[i])
		} else if place := slices.Index(move.Hosts, v.Asked); place >= 0 {
			page.Section("%s takes it (%s), and ranks %d of %d.", v.Asked, move.Kind, place+1, len(move.Hosts))
		}
	}
}

func (v guestView) csv() render.Table {
	table := render.Table{Header: []string{"kind", "host", "admits", "rule", "why"}}
	for _, move := range v.Moves {
		if move.RuledOut != "" {
			table.Add(move.Kind, nil, false, nil, move.RuledOut)
		}
		for _, host := range move.Hosts {
			table.Add(move.Kind, host, true, nil, nil)
		}
		for _, host := range move.Refusals {
			for _, verdict := range host.Verdicts {
				table.Add(move.Kind, host.Host, false, verdict.Rule, finding(verdict, false))
			}
		}
	}
	return table
}
