package view

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

type explainView struct {
	*scheduler.Explanation
	Options
}

// Explanation shows why one boot lands where it does, or nowhere.
func Explanation(x *scheduler.Explanation, options Options) render.Answer {
	v := explainView{x, options}
	return render.Answer{Data: x, Warnings: x.Warnings, No: x.Host == nil, Text: v.text, CSV: v.csv}
}

func (v explainView) text(page *render.Page) {
	switch {
	case v.Host != nil:
		page.Verdict(true, "%s lands on %s.", v.Flavor, *v.Host)
	case v.DeniedBy != "":
		v.denial(page)
		return
	default:
		page.Verdict(false, "No valid host for %s.", v.Flavor)
	}
	table := render.Table{Header: []string{"RULE", "BEFORE", "AFTER", "WHY"}}
	for _, step := range v.Funnel {
		if step.Before > 0 {
			table.Add(step.Rule, step.Before, step.After, step.Why)
		}
	}
	page.Blank()
	page.Table(table)
	if v.Host != nil {
		v.weights(page)
	}
	if v.NearestMiss != nil {
		page.Section("Nearest miss: %s", v.NearestMiss.Host)
		writeFixes(page, v.NearestMiss)
	}
	switch {
	case v.Asked != nil:
		v.verdicts(page)
	case v.NearestMiss != nil:
		page.Next("novacalc explain %s %s --host %s", v.CloudFlags, guestArguments(&v.Guest), render.ShellWord(v.NearestMiss.Host))
	}
}

func weightFigure(weight float64) render.Figure { return render.Figure(fmt.Sprintf("%.3f", weight)) }

func (v explainView) weights(page *render.Page) {
	const best = 5
	table := render.Table{Header: []string{"HOST", "WEIGHT"}}
	for _, share := range v.Candidates[0].Shares {
		name := strings.TrimPrefix(strings.TrimSuffix(share.Weigher, "Weigher"), "ServerGroup")
		table.Header = append(table.Header, name)
	}
	for place, candidate := range v.Candidates {
		if place >= best && !v.All && (v.Asked == nil || candidate.Host != v.Asked.Host) {
			continue
		}
		row := []any{candidate.Host, weightFigure(candidate.Weight)}
		for _, share := range candidate.Shares {
			row = append(row, weightFigure(share.Weight))
		}
		table.Add(row...)
	}
	page.Blank()
	page.Table(table)
	if rest := len(v.Candidates) - len(table.Rows); rest > 0 {
		sayLeftOut(page, rest, "host")
	}
	if len(v.Candidates) > 1 && v.Candidates[0].Weight == v.Candidates[1].Weight {
		page.Line("The best hosts tie. Real Nova may take any of them.")
	}
}

func writeFixes(page *render.Page, host *scheduler.HostVerdicts) {
	for _, verdict := range host.Verdicts {
		if verdict.Passes {
			continue
		}
		page.Line("- %s: %s.", verdict.Rule, finding(verdict, false))
		if verdict.Fix != "" {
			page.Line("  To admit it, %s.", verdict.Fix)
		}
	}
}

// finding words a refusal. ofSeveral says that it is the mildest of several hosts'.
func finding(verdict scheduler.Verdict, ofSeveral bool) string {
	var found []string
	if verdict.Wanted != nil {
		free := fmt.Sprintf("%d free", *verdict.Free)
		if ofSeveral {
			free = "at most " + free
		}
		found = append(found, fmt.Sprintf("wanted %d %s, %s", *verdict.Wanted, verdict.Resource, free))
	}
	if verdict.Detail != "" {
		found = append(found, verdict.Detail)
	}
	return strings.Join(found, "; ")
}

func (v explainView) verdicts(page *render.Page) {
	host := v.Asked
	page.Blank()
	place := slices.IndexFunc(v.Candidates, func(c scheduler.Candidate) bool { return c.Host == host.Host })
	if host.Admits {
		page.Heading("%s would take it, and ranks %d of %d.", host.Host, place+1, len(v.Candidates))
	} else {
		page.Heading("%s refuses it.", host.Host)
	}
	table := render.Table{Header: []string{"RULE", "VERDICT", "WANTED", "FREE", ""}}
	for _, verdict := range host.Verdicts {
		row := []any{verdict.Rule, "refuses", nil, nil, verdict.Resource}
		if verdict.Passes {
			row[1] = "passes"
		}
		if verdict.Wanted != nil {
			row[2], row[3] = *verdict.Wanted, *verdict.Free
		}
		table.Add(row...)
	}
	page.Table(table)
	if !host.Admits && (v.NearestMiss == nil || v.NearestMiss.Host != host.Host) {
		page.Blank()
		writeFixes(page, host)
	}
}

func (v explainView) csv() render.Table {
	table := render.Table{Header: []string{"rule", "before", "after", "why"}}
	for _, step := range v.Funnel {
		table.Add(step.Rule, step.Before, step.After, step.Why)
	}
	return table
}

// guestArguments gives the flavor and the flags that describe a guest, for the command to try next.
func guestArguments(spec *inventory.Spec) string { return withGuestFlags(spec.Flavor.Name, spec) }

func withGuestFlags(argument string, spec *inventory.Spec) string {
	var words []string
	add := func(flag, value string) {
		if value != "" {
			words = append(words, flag, render.ShellWord(value))
		}
	}
	if spec.Image != nil {
		add("--image", spec.Image.Name)
	}
	if spec.Project != "default" {
		add("--project", spec.Project)
	}
	add("--zone", spec.Zone)
	if spec.Group != nil {
		add("--group", spec.Group.Name)
	}
	hints := spec.Hints.ByName()
	for _, name := range slices.Sorted(maps.Keys(hints)) {
		for _, value := range hints[name] {
			add("--hint", name+"="+value)
		}
	}
	if spec.BootFromVolume {
		words = append(words, "--boot-from-volume")
	}
	if spec.VolumeGB > 0 {
		add("--volume-gb", strconv.FormatInt(spec.VolumeGB, 10))
	}
	return strings.Join(append([]string{render.ShellWord(argument)}, words...), " ")
}
