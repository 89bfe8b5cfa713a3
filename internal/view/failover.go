package view

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// Failover shows the verdict on every loss.
func Failover(result *plan.FailoverResult, options Options) render.Answer {
	v := failoverView{result, options}
	return render.Answer{
		Data: result, No: !result.Survives, Warnings: result.Warnings, Text: v.text, CSV: v.csv,
		Formats: map[string]func(io.Writer) error{"prometheus": v.prometheus},
	}
}

type failoverView struct {
	*plan.FailoverResult
	Options
}

func (v failoverView) text(page *render.Page) {
	v.verdict(page)
	v.coverage(page)
	v.down(page)
	v.cases(page)
	v.worst(page)
	v.worstForCeph(page)
	writeUnprotected(page, v.Unprotected, v.All)
	v.next(page)
}

func (v failoverView) coverage(page *render.Page) {
	possible := strconv.FormatFloat(v.Possible, 'f', 0, 64)
	if v.Possible > 1e15 {
		possible = "possible"
	}
	switch {
	case !v.Exhaustive:
		page.Line("The %s cases are too many to try them all: the worst %d were tried.", possible, len(v.Cases))
	case float64(len(v.Cases)) < v.Possible:
		page.Line("All %s cases are judged, like ones together; %d are listed.", possible, len(v.Cases))
	}
	switch {
	case v.Restart == plan.RestartPlanned:
		page.Line("Only a planned order restarts every guest: Nova's own choice strands some.")
	case v.Restart == plan.RestartByNova && slices.ContainsFunc(v.Cases, func(c plan.FailoverCase) bool { return c.Guests+v.Down.Guests > 0 }):
		page.Line("Nova's own evacuation finds a host for every guest.")
	}
}

func (v failoverView) down(page *render.Page) {
	down := &v.Down
	if len(down.Hosts) == 0 || v.Losses == 0 {
		return
	}
	page.Line("Down already: %s, with %s to restart first.", fewNames(down.Hosts, v.All), units.Count(down.Guests, "guest"))
	v.disks(page, down.LosesDisks)
	v.moves(page, down.Moves)
}

func (v failoverView) lost(c *plan.FailoverCase) string {
	switch {
	case len(c.Domains) > 0:
		return fewNames(c.Domains, v.All)
	case len(v.Down.Hosts) > 0:
		return fewNames(v.Down.Hosts, v.All)
	}
	return "nothing"
}

func (v failoverView) cases(page *render.Page) {
	header := []string{"LOST", "GUESTS", "RESTART", "STRANDED"}
	if v.HasCeph {
		header = append(header, "DATA", "I/O", "CAN HEAL", "IT FITS")
	}
	restart := map[plan.Restart]string{
		plan.RestartByNova: "by Nova", plan.RestartPlanned: "by plan", plan.RestartNotFound: "no plan found", plan.RestartImpossible: "no",
	}
	either := func(yes bool, good, bad string) string { return map[bool]string{true: good, false: bad}[yes] }
	writeTable(page, v.Cases, v.All, "case", header, func(c plan.FailoverCase) []any {
		row := []any{v.lost(&c), c.Guests, restart[c.Restart], len(c.Stranded)}
		if !v.HasCeph {
			return row
		}
		fits := either(c.Ceph.SpaceJudged, either(c.Ceph.HealFits, "yes", "no"), "unknown")
		return append(row, either(c.Ceph.DataKept, "kept", "lost"), either(c.Ceph.IOContinues, "goes on", "stops"),
			either(c.Ceph.CanHeal, "yes", "no"), either(c.Ceph.CanHeal, fits, "-"))
	})
}

// worst spells out the first case.
func (v failoverView) worst(page *render.Page) {
	c := &v.Cases[0]
	if len(c.Stranded)+len(c.Moves)+len(c.LosesDisks)+len(c.Ceph.Reasons) > 0 {
		page.Blank()
		if v.Losses > 0 {
			page.Heading("Worst case: without %s", v.lost(c))
		}
	}
	if len(c.Stranded) > 0 {
		page.Line("- Stranded: %s.", fewNames(c.Stranded, v.All))
	}
	listedApart := func(s plan.StrandedGuest) bool {
		return slices.ContainsFunc(v.Unprotected, func(u scheduler.Unprotected) bool { return u.Guest == s.Guest })
	}
	reasons, rest := shortened(slices.DeleteFunc(slices.Clone(c.Reasons), listedApart), v.All, "reason")
	for _, stranded := range reasons {
		page.Line("- %s: %s", stranded.Guest, stranded.Reason)
	}
	rest(page)
	for _, reason := range c.Ceph.Reasons {
		page.Line("- Ceph: %s", reason)
	}
	v.disks(page, c.LosesDisks)
	v.moves(page, c.Moves)
}

// worstForCeph need not be the first case, which may be worse for the guests.
func (v failoverView) worstForCeph(page *render.Page) {
	worst := &v.Cases[0]
	for i := range v.Cases {
		if c := &v.Cases[i]; inventory.CompareCephLosses(&c.Ceph, &worst.Ceph) < 0 {
			worst = c
		}
	}
	when := ifElse(len(worst.Lost) == 0, "as it stands", "without "+v.lost(worst))
	writeCephLoss(page, &worst.Ceph, when+ifElse(len(v.Cases) > 1, ", its worst loss", ""))
}

func (v failoverView) disks(page *render.Page, guests []string) {
	if len(guests) > 0 {
		page.Line("- Local disks are lost, of %s: %s.", units.Count(len(guests), "guest"), fewNames(guests, v.All))
	}
}

func (v failoverView) moves(page *render.Page, moves []plan.Move) {
	if len(moves) == 0 {
		return
	}
	page.Line("- Evacuate in this order, naming each target:")
	writeTable(page, moves, v.All, "move", []string{"GUEST", "FROM", "TO"}, func(move plan.Move) []any {
		return []any{move.Guest, move.From, move.To}
	})
}

func (v failoverView) next(page *render.Page) {
	short := slices.IndexFunc(v.Cases, func(c plan.FailoverCase) bool {
		return len(c.Lost) > 0 && (c.LacksRoom || c.Ceph.Full || v.Required.Heal && !c.Ceph.HealFits)
	})
	switch {
	case v.Losses == 0:
	case v.OnlyZoneTies:
		page.Next("there is room in other zones, so say whether guests may leave theirs: add zone_pins_known: true if each pinned guest " +
			"has its availability_zone, and give --nova-conf for those with volumes")
	case short < 0 && v.needsPlan():
		down := ""
		for _, host := range v.Cases[slices.IndexFunc(v.Cases, func(c plan.FailoverCase) bool { return c.Restart == plan.RestartPlanned })].Compute {
			down += " --down " + render.ShellWord(host)
		}
		page.Next("novacalc failover %s%s -o sh", v.CloudFlags, down)
	case short >= 0:
		node := ""
		if hosts := v.Cases[short].Compute; len(hosts) > 0 {
			node = " --node " + render.ShellWord(hosts[0])
		}
		page.Next("novacalc size %s%s%s%s", v.CloudFlags, node, toleranceFlags(v.Tolerance), ifElse(v.Required.Heal, " --heal", ""))
	case !slices.ContainsFunc(v.Cases, func(c plan.FailoverCase) bool { return !c.Ceph.IOContinues }):
		page.Next("novacalc fit %s --tolerate %d%s", v.CloudFlags, v.Losses, toleranceFlags(scheduler.Tolerance{Losses: 1, Domain: v.Domain}))
	}
}

// needsPlan reports that the answer is no where a planned order would restart every guest.
func (v failoverView) needsPlan() bool { return v.Required.ByNova && v.Restart == plan.RestartPlanned }

func (v failoverView) csv() render.Table {
	table := render.Table{Header: []string{
		"lost", "survives", "guests", "restart", "stranded", "loses_disks", "data_kept", "io_continues", "can_heal", "heal_fits",
		"undersized", "inactive", "moved_gb",
	}}
	for _, c := range v.Cases {
		table.Add(strings.Join(c.Lost, " "), c.Survives, c.Guests, string(c.Restart), strings.Join(c.Stranded, " "), strings.Join(c.LosesDisks, " "),
			c.Ceph.DataKept, c.Ceph.IOContinues, c.Ceph.CanHeal, c.Ceph.HealFits, c.Ceph.Undersized, c.Ceph.Inactive, c.Ceph.MovedGB)
	}
	return table
}
