package view

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/scheduler"
)

type fitView struct {
	*scheduler.Room
	Options
	by      string
	atLeast int
}

// Fit shows how many more guests fit. The answer is no if a count is under atLeast,
// or if atLeast is given and some pool of hosts lacks its reserve.
func Fit(room *scheduler.Room, by scheduler.Grouping, atLeast int, options Options) render.Answer {
	v := fitView{room, options, string(by), atLeast}
	return render.Answer{
		Data: room, Warnings: room.Warnings, No: len(v.short()) > 0 || atLeast > 0 && room.FailsAlready, Text: v.text, CSV: v.csv,
		Formats: map[string]func(io.Writer) error{"prometheus": v.prometheus},
	}
}

// short names what is under --at-least.
func (v fitView) short() (names []string) {
	if v.Sets != nil {
		if *v.Sets < v.atLeast {
			return []string{"the mix"}
		}
		return nil
	}
	for _, flavor := range v.Flavors {
		if flavor.Count < v.atLeast {
			names = append(names, flavor.Name)
		}
	}
	return names
}

func (v fitView) text(page *render.Page) {
	v.verdict(page)
	if v.Tolerance != nil {
		v.withReserve(page)
		return
	}
	table := render.Table{Header: []string{"FLAVOR", "VCPUS", "RAM GIB", "FIT", "LIMITED BY"}}
	for _, f := range v.Flavors {
		table.Add(f.Name, f.VCPUs, render.Decimal(float64(f.RAMMB)/1024), f.Count, limitsText(f))
	}
	page.Blank()
	page.Table(table)
	v.pools(page)
	v.quotas(page)
	if len(v.OutOfService) > 0 {
		page.Blank()
		page.Line("Down or disabled: %s.", diag.Few(v.OutOfService, 4))
	}
	v.groups(page)
	refused := slices.DeleteFunc(slices.Clone(v.Flavors), func(f scheduler.FlavorRoom) bool { return f.Reason == "" || f.OverQuota != nil })
	writeList(page, refused, true, "flavor", "Why no more", func(f scheduler.FlavorRoom) string { return f.Name + ": " + f.Reason })
	switch {
	case slices.ContainsFunc(v.Flavors, func(f scheduler.FlavorRoom) bool { return f.OverQuota != nil }):
		page.Next("novacalc usage %s --by project", v.CloudFlags)
	case len(refused) > 0 && refused[0].Count == 0:
		page.Next("novacalc explain %s %s", v.CloudFlags, guestArguments(&refused[0].Guest))
	case len(refused) == 0 && len(v.Flavors) > 0:
		page.Next("novacalc place %s %s", v.CloudFlags, withGuestFlags(fmt.Sprintf("%s=%d", v.Flavors[0].Name, min(10, v.Flavors[0].Count)), &v.Flavors[0].Guest))
	}
}

// pools names each pool and OSD that ends a count, and says what was counted.
func (v fitView) pools(page *render.Page) {
	var lines []string
	for _, f := range v.Flavors {
		if f.Ceph == nil || f.Count == 0 {
			continue
		}
		line := fmt.Sprintf("Ceph's pool %s has %s%s GiB left %s. New disks count at their full size, %s.",
			f.Ceph.Pool, ifElse(f.Ceph.Estimated, "an estimated ", ""), render.Decimal(float64(f.Ceph.LeftGB)), f.Ceph.Clause,
			ifElse(f.Ceph.Counts == "stored", "on top of the data stored now", "as do those that exist"))
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	for i, line := range lines {
		if i == 0 {
			page.Blank()
		}
		page.Line("%s", line)
	}
}

// withReserve is what follows the verdict under --tolerate.
func (v fitView) withReserve(page *render.Page) {
	if v.FailsAlready && v.Flavors[0].Reserve == nil {
		page.Line("The cloud does not survive %s even now: %s", everyLossInWords(*v.Tolerance), v.Flavors[0].Reason)
		writeUnprotected(page, v.Unprotected, v.All)
		page.Next("novacalc failover %s%s", v.CloudFlags, toleranceFlags(*v.Tolerance))
		return
	}
	page.Line("This keeps a reserve for %s.", lossInWords(*v.Tolerance))
	writeRisks(page, v.Risks)
	table := render.Table{Header: []string{"FLAVOR", "VCPUS", "RAM GIB", "FIT", "RESERVE", "LIMITED BY"}}
	for _, f := range v.Flavors {
		table.Add(f.Name, f.VCPUs, render.Decimal(float64(f.RAMMB)/1024), f.Count, *f.Reserve, f.LimitedBy)
	}
	page.Blank()
	page.Table(table)
	v.quotas(page)
	v.groups(page)
	var reasons []string
	for _, flavor := range v.Flavors {
		switch {
		case flavor.Reason == "":
		case v.Sets != nil:
			reasons = append(reasons, "one more set: "+flavor.Reason)
		case flavor.Count == 0 || len(v.Flavors) == 1:
			reasons = append(reasons, "one more "+flavor.Name+": "+flavor.Reason)
		}
	}
	writeLines(page, "Why no more", reasons, true)
	writeUnprotected(page, v.Unprotected, v.All)
	page.Next("novacalc forecast %s --growth 5%%%s", v.CloudFlags, toleranceFlags(*v.Tolerance))
}

func (v fitView) verdict(page *render.Page) {
	switch {
	case v.Sets != nil:
		page.Heading("Room for %s of this mix.", units.Count(*v.Sets, "more set"))
	case len(v.Flavors) == 1:
		page.Heading("Room for %d more %s.", v.Flavors[0].Count, v.Flavors[0].Name)
	default:
		page.Heading("Room for more guests, each flavor on its own:")
	}
	if short := v.short(); len(short) > 0 {
		page.Verdict(false, "Under the %d asked for: %s.", v.atLeast, diag.Few(short, 5))
	} else if v.atLeast > 0 && v.FailsAlready {
		page.Verdict(false, "That is the %d asked for, but another pool of hosts lacks its reserve; --within leaves it out.", v.atLeast)
	}
}

// limitsText adds the other rules, where hosts differ in what stops them. It passes
// over hosts out of service, which stop every flavor alike.
func limitsText(flavor scheduler.FlavorRoom) string {
	var others []string
	for _, limit := range flavor.Limits {
		if !slices.Contains([]string{flavor.LimitedBy, "compute_status", "ComputeFilter"}, limit.Rule) {
			others = append(others, fmt.Sprintf("%s on %s", limit.Rule, units.Count(limit.Hosts, "host")))
		}
	}
	if len(others) == 0 || flavor.Reason != "" || flavor.OverQuota != nil {
		return flavor.LimitedBy
	}
	return fmt.Sprintf("%s (%s)", flavor.LimitedBy, diag.Few(others, 2))
}

func (v fitView) groups(page *render.Page) {
	if v.by == "" {
		return
	}
	table := render.Table{Header: []string{"FLAVOR", strings.ToUpper(v.by), "FIT", "LIMITED BY"}}
	rest, shared := func(*render.Page) {}, ""
	for _, flavor := range v.Flavors {
		var shown []scheduler.GroupRoom
		shown, rest = shortened(flavor.Groups, v.All, v.by)
		for _, group := range shown {
			table.Add(flavor.Name, group.Name, group.Count, group.LimitedBy)
		}
		shared = cmp.Or(shared, flavor.Shared)
	}
	page.Blank()
	page.Table(table)
	rest(page)
	if shared != "" {
		page.Line("All hosts share %s, so each row counts as if it alone were filled.", shared)
	}
}

func (v fitView) csv() render.Table {
	table := render.Table{Header: []string{"name", "count", "limited_by"}}
	if v.by != "" {
		table.Header = slices.Insert(table.Header, 1, v.by)
	}
	for _, flavor := range v.Flavors {
		if v.by == "" {
			table.Add(flavor.Name, flavor.Count, flavor.LimitedBy)
		}
		for _, group := range flavor.Groups {
			table.Add(flavor.Name, group.Name, group.Count, group.LimitedBy)
		}
	}
	return table
}
