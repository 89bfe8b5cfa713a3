package view

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

type projectsView struct {
	*scheduler.ProjectUsage
	Options
}

// ProjectUsage shows who uses what, against the quotas.
func ProjectUsage(usage *scheduler.ProjectUsage, options Options) render.Answer {
	v := projectsView{usage, options}
	return render.Answer{Data: usage, Text: v.text, CSV: v.csv, Formats: map[string]func(io.Writer) error{"prometheus": v.prometheus}}
}

// allowances gives a project's, each with the name of its quota.
func allowances(p scheduler.ProjectLoad) (names []string, all []scheduler.Allowance) {
	names = []string{inventory.QuotaInstances, inventory.QuotaCores, inventory.QuotaRAM}
	all = []scheduler.Allowance{p.Instances, p.VCPUs, p.RAMMB}
	for _, class := range slices.Sorted(maps.Keys(p.Resources)) {
		names, all = append(names, class), append(all, p.Resources[class])
	}
	return names, all
}

func (v projectsView) text(page *render.Page) {
	const nearlyFull = 0.9
	var full []string
	for _, p := range v.Groups {
		if p.Fill >= nearlyFull {
			full = append(full, p.Name)
		}
	}
	if page.Heading("Use and quota of %s.", units.Count(len(v.Groups), "project")); len(v.Groups) == 0 {
		return
	}
	if len(full) > 0 {
		page.Line("At 90%% or more of a quota: %s.", diag.Few(full, firstNames))
	}
	names, _ := allowances(v.Groups[0])
	header := slices.Concat([]string{"PROJECT", "GUESTS", "VCPUS", "RAM GIB"}, names[3:], []string{"QUOTA USED", "OF"})
	writeTable(page, v.Groups, v.All, "project", header, projectRow)
	page.Blank()
	switch v.Driver {
	case "":
		page.Line("The inventory has no quotas; `novacalc import` reads them.")
	case inventory.NoQuotas:
		page.Line("Nova applies no quotas.")
	}
	for _, promise := range v.Promises {
		page.Line("%s", promise.Sentence())
	}
	if len(v.Within) > 0 && len(v.Promises) > 0 {
		page.Line("QUOTA USED and these sums count the whole cloud.")
	}
	if i := slices.IndexFunc(v.Groups, func(p scheduler.ProjectLoad) bool { return p.Name != inventory.NoProject }); i >= 0 {
		page.Next("novacalc fit %s --project %s", v.CloudFlags, render.ShellWord(v.Groups[i].Name))
	}
}

func projectRow(p scheduler.ProjectLoad) []any {
	row := []any{p.Name}
	names, all := allowances(p)
	for i, a := range all {
		unit := ifElse(names[i] == inventory.QuotaRAM, 1024.0, 1)
		cell := render.Decimal(float64(a.Used) / unit)
		if a.Capacity != nil {
			cell = render.Figure(fmt.Sprintf("%s/%s", cell, render.Decimal(float64(*a.Capacity)/unit)))
		}
		row = append(row, cell)
	}
	if p.Fullest == "" {
		return append(row, render.Figure("-"), "no limit")
	}
	return append(row, render.Percent(p.Fill), p.Fullest)
}

// csv leaves the quota and what is free empty where there is no limit.
func (v projectsView) csv() render.Table {
	table := render.Table{Header: []string{"project", "id", "resource", "used", "quota", "free"}}
	for _, p := range v.Groups {
		names, all := allowances(p)
		for i, a := range all {
			table.Add(p.Name, p.ID, names[i], a.Used, orEmpty(a.Capacity), orEmpty(a.Free))
		}
	}
	return table
}

func (v projectsView) prometheus(w io.Writer) error {
	g := gaugesOf(nil)
	used := g.add("project_used", "What counts against a project's quota; ram_mb is in MiB.")
	limit := g.add("project_quota", "A project's limit; absent where it has none.")
	for _, p := range v.Groups {
		names, all := allowances(p)
		for i, a := range all {
			if used(float64(a.Used), "project", p.Name, "resource", names[i]); a.Capacity != nil {
				limit(float64(*a.Capacity), "project", p.Name, "resource", names[i])
			}
		}
	}
	promised := g.add("quota_promised_ratio", "The sum of all limits, over the capacity of the hosts in service.")
	unlimited := g.add("quota_unlimited_projects", "Projects without a limit.")
	for _, p := range v.Promises {
		promised(float64(p.Promised)/float64(p.Capacity), "resource", p.Resource)
		unlimited(float64(len(p.Unlimited)), "resource", p.Resource)
	}
	return v.writeGauges(w, g.all...)
}
