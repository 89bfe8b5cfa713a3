package view

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/replay"
)

func (v replayView) sizing(page *render.Page) {
	s := v.Sizing
	but := ifElse(v.Served(), "", " for want of room")
	switch {
	case s.Add == nil:
		page.Verdict(false, "No number of hosts like %s is enough.", s.Node)
	case *s.Add > 0:
		page.Verdict(true, "Add %s like %s: on %s, nothing is refused%s.", units.Count(*s.Add, "host"), s.Node, units.Count(*s.Needed, "host"), but)
	default:
		page.Verdict(true, "Add no hosts: on the present %d, nothing is refused%s%s.", v.Hosts, but,
			ifElse(*s.Needed < v.Hosts, fmt.Sprintf(", nor on %d, with fewer like %s", *s.Needed, s.Node), ""))
	}
	if s.Short != nil && s.ShortHosts > 0 {
		page.Line("On %s, the first refusal is %s", units.Count(s.ShortHosts, "host"), refusalInWords(s.Short))
	}
	if s.Add == nil {
		return
	}
	resource := map[string]string{inventory.MemoryMB: "RAM", inventory.VCPU: "vCPUs", inventory.DiskGB: "disk"}[s.BoundBy]
	switch {
	case s.Lucky != nil:
		page.Line("Nothing is refused on %s either, but that is luck, as more hosts refuse again.", units.Count(*s.Lucky, "host"))
	case s.Short != nil && !s.Proved:
		page.Line("Not every smaller number was tried, and one may serve by luck.")
	}
	if s.ServesUpTo > *s.Needed {
		page.Line("Every number from %d to %d serves.", *s.Needed, s.ServesUpTo)
	}
	if s.Short != nil {
		page.Line("The lower bound is %s, set by the peak of %s.", units.Count(s.LowerBound, "host"), resource)
	}
	page.Line(noReserve)
}

const noReserve = "This keeps no room for the loss of a host, nor for growth: `novacalc size` plans for both."

func hostsOrNone(hosts *int) any {
	if hosts == nil {
		return render.Figure("none is enough")
	}
	return *hosts
}

func (v replayView) compared(page *render.Page, replays []replay.Compared) {
	table := render.Table{Header: []string{"NOVA.CONF", "REFUSED", "RAM REFUSED", "PEAK RAM", "UNUSABLE", "LIMITED BY"}}
	if v.Sizing != nil {
		table.Header = []string{"NOVA.CONF", "ADD", "HOSTS NEEDED", "LOWER BOUND", "ONE FEWER LACKS"}
	}
	for _, c := range replays {
		r, limit, unusable := c.Result, "-", render.Figure("-")
		if len(r.Limits) > 0 {
			limit = r.Limits[0].LimitedBy
		}
		if r.Unusable != nil {
			unusable = gibOfMB(r.Unusable.Mean.RAMMB)
		}
		if r.Sizing == nil {
			table.Add(c.NovaConf, r.Refused+r.ResizesRefused, gibOfMB(r.RefusedRAMMB), gibOfMB(r.Peak.RAMMB), unusable, limit)
			continue
		}
		if r.Short != nil {
			limit = r.Short.LimitedBy
		}
		table.Add(c.NovaConf, hostsOrNone(r.Add), hostsOrNone(r.Needed), r.LowerBound, limit)
	}
	if v.Sizing == nil {
		page.Section("On %s", units.Count(v.Hosts, "host"))
	} else {
		page.Section("With hosts like %s", v.Node)
	}
	page.Table(table)
	page.Line("%s", ifElse(v.Sizing == nil, "UNUSABLE is the RAM that was free at a refusal, on average.", noReserve))
	if v.Sizing != nil && !v.Served() && v.Add != nil {
		page.Verdict(false, "Nova's API still refuses %d, whatever the hosts.", v.Refused+v.ResizesRefused)
	}
	page.Section("What each changes")
	for _, c := range replays[1:] {
		page.Line("- %s: %s", c.NovaConf, ifElse(len(c.Changes) == 0, "nothing that novacalc reads", diag.Few(c.Changes, ifElse(v.All, len(c.Changes), 6))))
	}
	if v.Sizing == nil && v.Suggested != "" {
		page.Next("add --node %s, for the hosts that each needs", render.ShellWord(v.Suggested))
	}
}

func comparedCSV(replays []replay.Compared) render.Table {
	table := render.Table{Header: strings.Fields("nova_conf hosts boots refused refused_ram_mb resizes_refused peak_ram_mb add hosts_needed")}
	for _, c := range replays {
		r := c.Result
		var add, needed any
		if r.Sizing != nil {
			add, needed = orEmpty(r.Add), orEmpty(r.Needed)
		}
		table.Add(c.NovaConf, r.Hosts, r.Boots, r.Refused, r.RefusedRAMMB, r.ResizesRefused, r.Peak.RAMMB, add, needed)
	}
	return table
}

// multipliersInWords gives "cpu 0, ram -1".
func multipliersInWords(setting *replay.Setting) string {
	var parts []string
	for _, option := range slices.Sorted(maps.Keys(setting.Multipliers)) {
		if value := setting.Multipliers[option]; value != 0 || !strings.HasPrefix(option, "num_") {
			parts = append(parts, fmt.Sprintf("%s %g", strings.TrimSuffix(option, "_weight_multiplier"), value))
		}
	}
	return strings.Join(parts, ", ")
}

func (v replayView) search(page *render.Page, s *replay.Search) {
	page.Section("The search for weights")
	page.Line("It saw the trace before %s, and tried %s with hosts like %s.", minuteOf(s.SplitAt), units.Count(s.Tried, "other setting"), s.Node)
	switch {
	case s.Found == nil && s.Present.Earlier == nil:
		page.Verdict(false, "With none of them is any number of hosts enough.")
		page.Next("%s --node %s", v.Command, render.ShellWord(s.Node))
		return
	case s.Found == nil:
		page.Line("Keep the present weights (%s): none needs fewer than their %s there.", multipliersInWords(&s.Present), units.Count(*s.Present.Earlier, "host"))
		return
	case !s.Holds:
		page.Verdict(false, "Keep the present weights: the best setting does not hold up on the later part.")
	case s.Present.Later == nil:
		page.Verdict(true, "The best setting serves the later part too, which the present one cannot.")
	default:
		page.Verdict(true, "The best setting holds up: on the later part it needs %s, not %d.", units.Count(*s.Found.Later, "host"), *s.Present.Later)
	}
	table := render.Table{Header: []string{"SETTING", "MULTIPLIERS", "HOSTS, EARLIER", "HOSTS, LATER"}}
	table.Add("present", multipliersInWords(&s.Present), hostsOrNone(s.Present.Earlier), hostsOrNone(s.Present.Later))
	table.Add("found", multipliersInWords(s.Found), hostsOrNone(s.Found.Earlier), hostsOrNone(s.Found.Later))
	page.Blank()
	page.Table(table)
	if !s.Holds {
		return
	}
	page.Section("For nova.conf")
	page.Verbatim(s.Snippet)
	page.Section("What it costs in failover, if one host is lost at the peak")
	table = render.Table{Header: []string{"SETTING", "HOSTS", "MOST GUESTS", "NEED A PLAN", "STRAND GUESTS", "SPARE NEEDED"}}
	for _, f := range s.Failover {
		table.Add(f.Setting, f.Hosts, f.MostGuests, f.Planned, f.Stranding, ifElse[any](f.Spare == nil, render.Figure(fmt.Sprint("over ", replay.MostSpare)), orEmpty(f.Spare)))
	}
	page.Table(table)
	page.Line("MOST GUESTS go down with one host. The next two count the hosts whose loss Nova's own evacuation does not make good. " +
		"With SPARE NEEDED more hosts, no loss strands a guest.")
	page.Next("put the snippet in a copy of your nova.conf, then add --compare COPY --node %s in place of --search", render.ShellWord(s.Node))
}

func searchCSV(s *replay.Search) render.Table {
	table := render.Table{Header: []string{"setting", "multipliers", "hosts_earlier", "hosts_later"}}
	table.Add("present", multipliersInWords(&s.Present), orEmpty(s.Present.Earlier), orEmpty(s.Present.Later))
	if s.Found != nil {
		table.Add("found", multipliersInWords(s.Found), orEmpty(s.Found.Earlier), orEmpty(s.Found.Later))
	}
	return table
}
