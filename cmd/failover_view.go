package cmd

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/cmd/internal/render"
	"github.com/novacalc/novacalc/scheduler/plan"
)

type failoverView struct {
	*plan.FailoverResult
	options *failoverOptions
}

func (v failoverView) answer() render.Answer {
	return render.Answer{
		Data: v.FailoverResult, No: !v.Survives, Text: v.text, CSV: v.csv,
		Formats: map[string]func(io.Writer) error{"prometheus": v.prometheus},
	}
}

func (v failoverView) text(page *render.Page) {
	v.verdict(page)
	v.down(page)
	v.cases(page)
	v.worst(page)
	v.ceph(page)
	v.next(page)
}

func (v failoverView) verdict(page *render.Page) {
	loss := lossInWords(v.Tolerance)
	switch {
	case v.Losses == 0 && v.Survives:
		page.Verdict(true, "The cloud survives the loss of %s.", v.lost(&v.Cases[0]))
	case v.Losses == 0:
		page.Verdict(false, "The cloud does not survive the loss of %s.", v.lost(&v.Cases[0]))
	case !v.Survives:
		page.Verdict(false, "The cloud does not survive %s: it fails in %d of %s.", everyLossInWords(v.Tolerance), v.Failed, render.Count(len(v.Cases), "case"))
	case v.Exhaustive:
		page.Verdict(true, "The cloud survives %s.", loss)
	default:
		page.Verdict(true, "The cloud survives %s, in the cases tried.", loss)
	}
	possible := strconv.FormatFloat(v.Possible, 'f', 0, 64)
	if v.Possible > 1e15 {
		possible = "possible"
	}
	switch {
	case !v.Exhaustive:
		page.Line("The %s cases are too many to try them all: the gravest %d were tried.", possible, len(v.Cases))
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
	page.Line("Down already: %s, with %s to restart first.", v.names(down.Hosts), render.Count(down.Guests, "guest"))
	v.disks(page, down.LosesDisks)
	v.moves(page, down.Moves)
}

func (v failoverView) names(names []string) string {
	if v.options.all {
		return strings.Join(names, ", ")
	}
	return render.Names(names, 4)
}

func (v failoverView) lost(c *plan.FailoverCase) string {
	switch {
	case len(c.Domains) > 0:
		return v.names(c.Domains)
	case len(v.Down.Hosts) > 0:
		return v.names(v.Down.Hosts)
	}
	return "nothing"
}

func failoverRestartInWords(c *plan.FailoverCase) string {
	return map[plan.Restart]string{
		plan.RestartByNova: "by Nova", plan.RestartPlanned: "by plan", plan.RestartNotFound: "no plan found", plan.RestartImpossible: "no",
	}[c.Restart]
}

func (v failoverView) cases(page *render.Page) {
	table := render.Table{Header: []string{"LOST", "GUESTS", "RESTART", "STRANDED"}}
	if v.HasCeph {
		table.Header = append(table.Header, "DATA", "I/O", "CAN HEAL", "IT FITS")
	}
	either := func(yes bool, good, bad string) string { return map[bool]string{true: good, false: bad}[yes] }
	shown, rest := shortened(v.Cases, v.options.all, "case")
	for _, c := range shown {
		row := []any{v.lost(&c), c.Guests, failoverRestartInWords(&c), len(c.Stranded)}
		if v.HasCeph {
			fits := either(c.Ceph.SpaceJudged, either(c.Ceph.HealFits, "yes", "no"), "unknown")
			row = append(row, either(c.Ceph.DataKept, "kept", "lost"), either(c.Ceph.IOContinues, "goes on", "stops"),
				either(c.Ceph.CanHeal, "yes", "no"), either(c.Ceph.CanHeal, fits, "-"))
		}
		table.Add(row...)
	}
	page.Blank()
	page.Table(table)
	rest(page)
}

// worst spells out the first case, and the first that loses disks.
func (v failoverView) worst(page *render.Page) {
	c := &v.Cases[0]
	if len(c.Stranded)+len(c.Moves)+len(c.LosesDisks)+len(c.Ceph.Reasons) > 0 {
		page.Blank()
		if v.Losses > 0 {
			page.Heading("Worst case: without %s", v.lost(c))
		}
	}
	if len(c.Stranded) > 0 {
		page.Line("- Stranded: %s.", v.names(c.Stranded))
	}
	reasons, rest := shortened(c.Reasons, v.options.all, "reason")
	for _, stranded := range reasons {
		page.Line("- %s: %s", stranded.Guest, stranded.Reason)
	}
	rest(page)
	for _, reason := range c.Ceph.Reasons {
		page.Line("- Ceph: %s", reason)
	}
	v.disks(page, c.LosesDisks)
	v.moves(page, c.Moves)
	if i := slices.IndexFunc(v.Cases, func(c plan.FailoverCase) bool { return len(c.LosesDisks) > 0 }); i > 0 {
		page.Blank()
		page.Heading("Without %s", v.lost(&v.Cases[i]))
		v.disks(page, v.Cases[i].LosesDisks)
	}
}

func (v failoverView) disks(page *render.Page, guests []string) {
	if len(guests) > 0 {
		page.Line("- Local disks are lost, of %s: %s.", render.Count(len(guests), "guest"), v.names(guests))
	}
}

func (v failoverView) moves(page *render.Page, moves []plan.Move) {
	if len(moves) == 0 {
		return
	}
	page.Line("- Evacuate in this order, naming each target:")
	table := render.Table{Header: []string{"GUEST", "FROM", "TO"}}
	shown, rest := shortened(moves, v.options.all, "move")
	for _, move := range shown {
		table.Add(move.Guest, move.From, move.To)
	}
	page.Blank()
	page.Table(table)
	rest(page)
}

// ceph says what the worst case does not.
func (v failoverView) ceph(page *render.Page) {
	var notes []string
	unhealed := slices.IndexFunc(v.Cases, func(c plan.FailoverCase) bool { return !c.Ceph.HealFits })
	if unhealed > 0 {
		notes = append(notes, "Ceph stays degraded without "+v.lost(&v.Cases[unhealed])+" ("+v.Cases[unhealed].Ceph.Reasons[0]+").")
	}
	switch {
	case !v.HasCeph:
		notes = append(notes, "No host has OSDs, so Ceph is not judged.")
	case !v.Cases[0].Ceph.QuorumJudged:
		notes = append(notes, "The monitors' quorum is not judged: list their hosts as mons under ceph.")
	}
	if len(notes) > 0 {
		page.Blank()
	}
	for _, note := range notes {
		page.Line("%s", note)
	}
}

func (v failoverView) next(page *render.Page) {
	o, worst := v.options, &v.Cases[0]
	switch {
	case v.Losses == 0:
	case v.Survives:
		page.Next("novacalc fit %s --tolerate %d%s", &o.cloud, v.Losses, &toleranceFlags{1, o.tolerance.domain})
	case len(worst.Lost) > 0 && len(worst.Stranded) > 0:
		page.Next("novacalc size %s --node %s%s", &o.cloud, render.ShellWord(worst.Lost[0]), &o.tolerance)
	}
}

func (v failoverView) csv() render.Table {
	table := render.Table{Header: []string{
		"lost", "survives", "guests", "restart", "stranded", "loses_disks", "data_kept", "io_continues", "can_heal", "heal_fits",
	}}
	for _, c := range v.Cases {
		table.Add(strings.Join(c.Lost, " "), c.Survives, c.Guests, string(c.Restart), strings.Join(c.Stranded, " "), strings.Join(c.LosesDisks, " "),
			c.Ceph.DataKept, c.Ceph.IOContinues, c.Ceph.CanHeal, c.Ceph.HealFits)
	}
	return table
}

func (v failoverView) prometheus(w io.Writer) error {
	labels := []string{"domain", string(v.Domain), "tolerate", strconv.Itoa(v.Losses)}
	survives := render.Gauge{Name: "novacalc_failover_survives", Help: "1 if every loss is survived."}
	survives.Set(map[bool]float64{true: 1}[v.Survives], labels...)
	stranded := render.Gauge{Name: "novacalc_failover_stranded_guests", Help: "The most guests that one loss strands."}
	most := slices.MaxFunc(v.Cases, func(a, b plan.FailoverCase) int { return len(a.Stranded) - len(b.Stranded) })
	stranded.Set(float64(len(most.Stranded)), labels...)
	return render.WriteGauges(w, &survives, &stranded)
}
