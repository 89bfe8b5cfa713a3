package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/scheduler/replay"
)

// ReplayOptions are Options with what a replay's "Next:" needs.
type ReplayOptions struct {
	Options
	Command   string // the same replay, without --node, --compare and --search
	Suggested string // a host to suggest for --node; may be empty
}

// Replay shows the first of the replays in full, or several side by side. The search may be nil.
func Replay(replays []replay.Compared, search *replay.Search, options ReplayOptions) render.Answer {
	v := replayView{replays[0].Result, options}
	no := !v.Served() || v.Sizing != nil && v.Add == nil
	answer := render.Answer{Data: v.Result, No: no, Warnings: v.Warnings, Text: v.text, CSV: v.csv}
	switch {
	case search != nil:
		answer.Text = func(page *render.Page) {
			v.verdict(page)
			v.guests(page)
		}
		answer.CSV = func() render.Table { return searchCSV(search) }
		answer.Add("search", search, func(page *render.Page) { v.search(page, search) })
	case len(replays) > 1:
		for _, other := range replays[1:] {
			answer.Warnings = slices.Concat(answer.Warnings, other.Warnings)
		}
		answer.Text, answer.CSV = v.guests, func() render.Table { return comparedCSV(replays) }
		answer.Add("compared", replays, func(page *render.Page) { v.compared(page, replays) })
	}
	return answer
}

type replayView struct {
	*replay.Result
	ReplayOptions
}

func minuteOf(moment time.Time) string { return moment.Format("2006-01-02 15:04") }

func roomInWords(room replay.Room) string {
	return fmt.Sprintf("%s and %s", gibOfMB(room.RAMMB), units.Count(room.VCPUs, "vCPU"))
}

func (v replayView) text(page *render.Page) {
	v.verdict(page)
	v.guests(page)
	page.Blank()
	page.Table(v.peakTable())
	if !v.Served() {
		v.limits(page)
		v.flavors(page)
	}
	v.periods(page)
	if v.All && !v.Served() {
		v.refusals(page)
	}
	v.next(page)
}

func (v replayView) verdict(page *render.Page) {
	if v.Sizing != nil {
		v.sizing(page)
	}
	hosts := units.Count(v.Hosts, "host")
	switch {
	case v.Refused > 0:
		page.Verdict(false, "On %s, %d of %s %s refused: %s.", hosts, v.Refused, units.Count(v.Boots, "boot"), ifElse(v.Refused == 1, "is", "are"),
			roomInWords(replay.Room{VCPUs: v.RefusedVCPUs, RAMMB: v.RefusedRAMMB}))
	case v.Sizing == nil:
		page.Verdict(v.Served(), "On %s, none of %s is refused.", hosts, units.Count(v.Boots, "boot"))
	}
	if v.ResizesRefused > 0 {
		page.Verdict(false, "%d of %s %s refused.", v.ResizesRefused, units.Count(v.Resizes, "resize"), ifElse(v.ResizesRefused == 1, "is", "are"))
	}
}

// guests says what was replayed, and what became of the inventory's own guests.
func (v replayView) guests(page *render.Page) {
	page.Line("%s has %s%s, from %s to %s UTC.", v.Trace, units.Count(v.Boots, "boot"),
		ifElse(v.Resizes > 0, " and "+units.Count(v.Resizes, "resize"), ""), minuteOf(v.Start), minuteOf(v.End))
	if v.StartingLoad > 0 {
		page.Line("The history is complete only from then, so it starts with %s created before.", units.Count(v.StartingLoad, "guest"))
	}
	var fates []string
	if v.Replayed > 0 {
		fates = append(fates, fmt.Sprintf("%d %s in the trace and booted by it", v.Replayed, ifElse(v.Replayed == 1, "is", "are")))
	}
	if v.Staying > 0 {
		fates = append(fates, fmt.Sprintf("%d %s in place throughout", v.Staying, ifElse(v.Staying == 1, "stays", "stay")))
	}
	if len(fates) > 0 {
		page.Line("Of the inventory's running guests, %s.", strings.Join(fates, ", and "))
	}
}

func (v replayView) peakTable() render.Table {
	share := func(used, of int64) any { return ifElse[any](of > 0, render.Percent(float64(used)/float64(of)), "") }
	peak, demand := v.Peak, v.Demand
	table := render.Table{Header: []string{"", "PEAK", "OF", "SHARE", "FIRST AT", "IF NONE REFUSED"}}
	table.Add("guests", peak.Guests, render.Figure(""), render.Figure(""), minuteOf(peak.GuestsAt), demand.Guests)
	table.Add("vCPUs", peak.VCPUs, v.Capacity.VCPUs, share(peak.VCPUs, v.Capacity.VCPUs), minuteOf(peak.VCPUsAt), demand.VCPUs)
	table.Add("RAM", gibOfMB(peak.RAMMB), gibOfMB(v.Capacity.RAMMB), share(peak.RAMMB, v.Capacity.RAMMB), minuteOf(peak.RAMAt), gibOfMB(demand.RAMMB))
	if v.Served() {
		dropColumn(&table, "IF NONE REFUSED")
	}
	return table
}

func (v replayView) limits(page *render.Page) {
	page.Section("What limits")
	causes := map[replay.Cause]string{
		replay.Quota: "over a project's quota", replay.FlavorAccess: "of a flavor that the project may not use", replay.Ceph: "past Ceph's nearfull",
	}
	for _, limit := range v.Limits {
		cause := ifElse(limit.Cause == replay.NoValidHost, `with "No valid host", by `+limit.LimitedBy, causes[limit.Cause])
		page.Line("- %d %s. The first is %s", limit.Refused, cause, refusalInWords(&limit.First))
	}
	if u := v.Unusable; u != nil {
		page.Line("Free but unusable at a refusal for want of a host: %s on average%s.", roomInWords(u.Mean),
			ifElse(u.Least.RAMMB == u.Most.RAMMB, "", fmt.Sprintf(" (from %s to %s)", gibOfMB(u.Least.RAMMB), gibOfMB(u.Most.RAMMB))))
		if u.Scattered > 0 {
			page.Line("In %d of %d, the hosts together had the room, and no single one did.", u.Scattered, u.Refusals)
		}
	}
}

func refusalInWords(r *replay.Refusal) string {
	guest := strings.TrimSpace(ifElse(r.Op == "resize", "the resize of "+r.Guest+" to "+r.Flavor, r.Guest+" ("+r.Flavor+")"))
	return fmt.Sprintf("%s at %s: %s%s.", guest, minuteOf(r.Time), r.Reason, ifElse(r.Fix == "" || strings.Contains(r.Reason, r.Fix), "", "; "+r.Fix))
}

func (v replayView) flavors(page *render.Page) {
	flavors := slices.DeleteFunc(slices.Clone(v.Flavors), func(f replay.Flavor) bool { return f.Served() && !v.All })
	header := []string{"FLAVOR", "VCPUS", "RAM", "BOOTS", "REFUSED", "RAM REFUSED"}
	if v.ResizesRefused > 0 {
		header = append(header, "RESIZES REFUSED")
	}
	writeTable(page, flavors, v.All, "flavor", header, func(f replay.Flavor) []any {
		return []any{f.Name, f.VCPUs, gibOfMB(f.RAMMB), f.Boots, f.Refused, gibOfMB(f.RefusedRAMMB), f.ResizesRefused}[:len(header)]
	})
}

func (v replayView) periods(page *render.Page) {
	table := render.Table{Header: []string{"FROM", "BOOTS", "REFUSED", "RAM REFUSED", "GUESTS", "RAM", ""}}
	for _, p := range v.Periods(12) {
		table.Add(minuteOf(p.Start), p.Boots, p.Refused+p.ResizesRefused, gibOfMB(p.RefusedRAMMB), p.Guests, gibOfMB(p.RAMMB), render.Bar(float64(p.RAMMB)/float64(v.Capacity.RAMMB), 10))
	}
	if v.Served() {
		dropColumn(&table, "REFUSED")
		dropColumn(&table, "RAM REFUSED")
	}
	page.Section("Over time, with the highest use in each period")
	page.Table(table)
}

func (v replayView) refusals(page *render.Page) {
	table := render.Table{Header: []string{"TIME", "GUEST", "FLAVOR", "LIMIT", "RAM FREE", "ON ONE HOST"}}
	for _, r := range v.Refusals {
		table.Add(minuteOf(r.Time), r.Guest, r.Flavor, r.LimitedBy, gibOfMB(r.Free.RAMMB), gibOfMB(r.MostFree.RAMMB))
	}
	page.Section("%s", ifElse(len(v.Refusals) < v.Refused+v.ResizesRefused, fmt.Sprintf("The first %d refusals", len(v.Refusals)), "Each refusal"))
	page.Table(table)
}

func (v replayView) next(page *render.Page) {
	forRoom := v.RefusedBy(replay.NoValidHost) + v.RefusedBy(replay.Ceph)
	switch node := render.ShellWord(v.Suggested); {
	case v.Sizing != nil && v.Add == nil && v.Short != nil && v.Short.Op == "resize" && v.Short.Fix != "":
		page.Next("%s", v.Short.Fix)
	case v.Sizing != nil && v.Add == nil:
		page.Next("try another --node, or --zones if guests are pinned to other zones")
	case forRoom == 0 && v.RefusedBy(replay.Quota) > 0:
		page.Next("novacalc usage %s --by project", v.CloudFlags)
	case v.Suggested == "":
	case v.Sizing != nil && *v.Needed > v.LowerBound && v.Short != nil && v.Short.Cause == replay.NoValidHost:
		page.Next("%s --node %s --search", v.Command, node)
	case v.Sizing != nil:
	case v.Unusable != nil && v.Unusable.Scattered > 0 && v.Demand.RAMMB <= v.Capacity.RAMMB && v.Demand.VCPUs <= v.Capacity.VCPUs:
		page.Next("%s --search", v.Command)
	default:
		page.Next("%s --node %s", v.Command, node)
	}
}

func (v replayView) csv() render.Table {
	table := render.Table{Header: strings.Fields("time op guest line flavor project vcpus ram_mb cause limited_by free_vcpus free_ram_mb most_free_vcpus most_free_ram_mb")}
	if v.Sizing != nil {
		return comparedCSV([]replay.Compared{{NovaConf: "present", Result: v.Result}})
	}
	for _, r := range v.Refusals {
		table.Add(r.Time.Format(time.RFC3339), r.Op, r.Guest, r.Line, r.Flavor, r.Project, r.Wanted.VCPUs, r.Wanted.RAMMB, string(r.Cause), r.LimitedBy,
			r.Free.VCPUs, r.Free.RAMMB, r.MostFree.VCPUs, r.MostFree.RAMMB)
	}
	return table
}
