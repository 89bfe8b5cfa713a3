package view

import (
	"fmt"
	"io"
	"slices"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/runbook"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/scheduler"
)

// PlaceOptions are those of the views of a placement.
type PlaceOptions struct {
	Options
	// FlagsIfSaved name the cloud that --save after.yaml would write.
	FlagsIfSaved string
}

type placeView struct {
	runbook.Boots
	PlaceOptions
	notes func(*render.Page) // what an engine adds below the verdict
}

// Placement shows where each guest of a workload lands.
func Placement(placement *scheduler.Placement, options PlaceOptions) render.Answer {
	v := &placeView{Boots: runbook.Boots{Placement: placement}, PlaceOptions: options}
	return v.answer(placement)
}

// Solution shows the solver's placement, and what is proved about it.
func Solution(solution *scheduler.Solution, options PlaceOptions) render.Answer {
	v := &placeView{Boots: runbook.Boots{Placement: solution.Placement, Order: solution.Order}, PlaceOptions: options}
	v.notes = solutionView{solution}.notes
	return v.answer(solution)
}

// Preemption shows a placement, and the guests that give way to it.
func Preemption(preemption *scheduler.Preemption, options PlaceOptions) render.Answer {
	v := &placeView{Boots: runbook.Boots{Placement: preemption.Placement, Evicted: preemption.Evicted, Spared: preemption.Spared}, PlaceOptions: options}
	v.notes = v.evictions
	return v.answer(preemption)
}

func (v *placeView) answer(data any) render.Answer {
	return render.Answer{
		Data: data, Warnings: v.Warnings, No: v.Unplaced > 0, Text: v.text, CSV: v.csv,
		Formats: map[string]func(io.Writer) error{"sh": v.Write},
	}
}

func (v *placeView) text(page *render.Page) {
	p := v.Placement
	if p.Unplaced == 0 {
		page.Verdict(true, "Placed %s on %s.", units.Count(p.Placed, "guest"), units.Count(len(p.Hosts), "host"))
	} else if slices.ContainsFunc(p.Guests, func(g scheduler.PlacedGuest) bool { return isDenial(g.LimitedBy) }) {
		page.Verdict(false, "Placed %d of %s; Nova refuses %d.", p.Placed, units.Count(len(p.Guests), "guest"), p.Unplaced)
	} else {
		page.Verdict(false, "Placed %d of %s; %d found no host.", p.Placed, units.Count(len(p.Guests), "guest"), p.Unplaced)
	}
	if v.notes != nil {
		v.notes(page)
	}
	v.requests(page)
	v.hosts(page)
	if v.All {
		v.guests(page)
	}
	v.refusals(page)
}

func (v *placeView) requests(page *render.Page) {
	shown, rest := shortened(v.Requests, v.All, "request")
	table := render.Table{Header: []string{"REQUEST", "FLAVOR", "PLACED", "UNPLACED", "HOSTS"}}
	for _, tally := range shown {
		table.Add(tally.Request.Name, tally.Request.Flavor.Name, tally.Placed, len(tally.Guests)-tally.Placed, tally.Hosts)
	}
	page.Blank()
	page.Table(table)
	rest(page)
}

func (v *placeView) hosts(page *render.Page) {
	header := []string{"HOST", "NEW", "GUESTS", "VCPUS", "USED", "RAM GIB", "USED"}
	writeTable(page, v.Hosts, v.All, "host", header, func(host scheduler.HostAfter) []any {
		return []any{host.Name, host.NewGuests, host.Guests,
			usedOf(host.VCPUs, 1), render.Percent(host.VCPUs.Fraction()), usedOf(host.RAMMB, 1024), render.Percent(host.RAMMB.Fraction())}
	})
}

func (v *placeView) guests(page *render.Page) {
	table := render.Table{Header: []string{"GUEST", "HOST"}}
	for _, guest := range v.Guests {
		if guest.Host != nil {
			table.Add(guest.Name, *guest.Host)
		} else {
			table.Add(guest.Name, "none: "+guest.LimitedBy)
		}
	}
	page.Blank()
	page.Table(table)
}

func (v *placeView) refusals(page *render.Page) {
	refused := slices.DeleteFunc(slices.Clone(v.Requests), func(t scheduler.RequestTally) bool { return t.Placed == len(t.Guests) })
	if len(refused) == 0 {
		return
	}
	writeList(page, refused, v.All, "refused request", "Why not", func(tally scheduler.RequestTally) string {
		first := tally.Guests[slices.IndexFunc(tally.Guests, func(g scheduler.PlacedGuest) bool { return g.Host == nil })]
		if more := len(tally.Guests) - tally.Placed - 1; more > 0 {
			return fmt.Sprintf("%s and %d more: %s", first.Name, more, *first.Reason)
		}
		return first.Name + ": " + *first.Reason
	})
	v.quotas(page)
	switch guest := guestArguments(&refused[0].Request.Spec); {
	case v.Placed == 0:
		page.Next("novacalc explain %s %s", v.CloudFlags, guest)
	case v.SavedFlags == "":
		page.Next("add --save after.yaml, then novacalc explain %s %s", v.FlagsIfSaved, guest)
	default:
		page.Next("novacalc explain %s %s", v.SavedFlags, guest)
	}
}

func (v *placeView) csv() render.Table {
	return render.Table{Header: []string{"name", "flavor", "host", "reason"}, Stream: v.csvRows}
}

func (v *placeView) csvRows(yield func([]any) bool) {
	for _, tally := range v.Requests {
		for _, guest := range tally.Guests {
			if !yield([]any{guest.Name, tally.Request.Flavor.Name, orEmpty(guest.Host), orEmpty(guest.Reason)}) {
				return
			}
		}
	}
}

func (v *placeView) evictions(page *render.Page) {
	if len(v.Evicted) == 0 {
		page.Line("No running guest is evicted.")
	} else {
		page.Line("That evicts %s:", units.Count(len(v.Evicted), "running guest"))
	}
	writeTable(page, v.Evicted, v.All, "eviction", []string{"EVICTED", "HOST", "PRIORITY", "FOR"}, func(guest scheduler.EvictedGuest) []any {
		return []any{guest.Name, guest.Host, guest.Priority, guest.For}
	})
	writeList(page, v.Spared, v.All, "guest", "Never evicted", func(guest scheduler.SparedGuest) string {
		return guest.Name + " on " + guest.Host + ": " + guest.Reason
	})
}
