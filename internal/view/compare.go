package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/plan"
)

type comparisonView struct {
	*plan.Comparison
	Options
}

// Comparison shows what changed between two inventories.
func Comparison(result *plan.Comparison, options Options) render.Answer {
	v := comparisonView{result, options}
	return render.Answer{Data: result, Warnings: result.Warnings, Text: v.text, CSV: v.csv}
}

func (v comparisonView) text(page *render.Page) {
	if !v.Changed {
		page.Heading("Nothing changed%s.", v.period())
		v.reserve(page)
		return
	}
	page.Heading("The cloud changed%s.", v.period())
	v.reserve(page)
	figures := slices.DeleteFunc(v.figures(), func(f figure) bool { return f.change() == "" })
	writeTable(page, figures, v.All, "figure", []string{"", "BEFORE", "AFTER", "CHANGE"}, func(f figure) []any {
		return []any{f.label, f.show(f.before), f.show(f.after), f.change()}
	})
	if g := v.Guests; g != (plan.GuestChanges{}) {
		var parts []string
		for i, count := range []int{g.Added, g.Removed, g.Resized, g.Moved, g.Status} {
			if count > 0 {
				parts = append(parts, fmt.Sprint(count, []string{" new", " gone", " resized", " moved", " in another status"}[i]))
			}
		}
		page.Blank()
		page.Line("Guests: %s.", units.List(parts))
	}
	writeTable(page, v.Projects, v.All, "project", []string{"PROJECT", "GUESTS", "CHANGE", "VCPUS", "CHANGE", "RAM GIB", "CHANGE"}, func(p plan.ProjectChange) []any {
		row := []any{p.Name}
		for _, f := range projectFigures(p) {
			row = append(row, f.show(f.after), f.change())
		}
		return row
	})
	hosts := slices.DeleteFunc(slices.Clone(v.Differences), func(d inventory.Difference) bool { return d.Kind != "host" })
	writeLines(page, "Hosts", v.sentences(hosts), v.All)
	writeLines(page, "Other changes", v.sentences(v.Differences[len(hosts):]), v.All)
	if r := v.After.Reserve; r != nil && !r.Survives {
		page.Next("novacalc failover %s%s", v.CloudFlags, toleranceFlags(v.Tolerance))
	} else {
		page.Next("novacalc audit %s", v.CloudFlags)
	}
}

func (v comparisonView) period() string {
	from, to := v.Before.CapturedAt, v.After.CapturedAt
	if from == nil || to == nil || from.Equal(*to) {
		return ""
	}
	layout := time.DateOnly
	if to.Sub(*from) < 2*units.Day {
		layout += " 15:04 MST"
	}
	return fmt.Sprintf(" between %s and %s", from.UTC().Format(layout), to.UTC().Format(layout))
}

func (v comparisonView) reserve(page *render.Page) {
	was, is := v.Before.Reserve, v.After.Reserve
	if was == nil || is == nil {
		return
	}
	fails := fmt.Sprintf("%s: it fails in %d of %s", everyLossInWords(v.Tolerance), is.Failed, units.Count(is.Cases, "case"))
	switch {
	case v.Losses == 0:
	case is.Survives && was.Survives:
		page.Verdict(true, "It still survives %s.", lossInWords(v.Tolerance))
	case is.Survives:
		page.Verdict(true, "It now survives %s, which it did not before.", lossInWords(v.Tolerance))
	case was.Survives:
		page.Verdict(false, "It no longer survives %s.", fails)
	default:
		page.Verdict(false, "It still does not survive %s, against %d of %d before.", fails, was.Failed, was.Cases)
	}
	before := "as before"
	if was.Room != is.Room {
		before = fmt.Sprintf("against %d before", was.Room)
	}
	where := ifElse(is.Survives || is.Room == 0, "Beyond the reserve", "Beyond the reserve for the guests that spare room does protect,")
	page.Line("%s there is room for %d more %s, %s; the limit is %s.", where, is.Room, v.Flavor, before, is.LimitedBy)
	for _, open := range is.NotJudged {
		page.Line("- %s", NotJudged(open))
	}
}

// figure is one number of both inventories. It is nil where one does not know it.
type figure struct {
	kind, name, key string // for CSV
	label           string // for a person
	unit            float64
	before, after   *float64
}

func newFigure[N int | int64](kind, name, key, label string, unit float64, before, after N) figure {
	return figure{kind, name, key, label, unit, new(float64(before)), new(float64(after))}
}

func (f figure) show(value *float64) render.Figure {
	if value == nil {
		return "-"
	}
	return render.Decimal(*value / f.unit)
}

// change is empty for none that would show.
func (f figure) change() render.Figure {
	switch {
	case f.show(f.before) == f.show(f.after):
		return ""
	case f.before == nil || f.after == nil:
		return "-"
	case *f.after > *f.before:
		return "+" + f.show(new(*f.after-*f.before))
	}
	return f.show(new(*f.after - *f.before))
}

func (v comparisonView) figures() []figure {
	before, after := v.Before.Total, v.After.Total
	figures := []figure{
		newFigure("total", "", "hosts", "hosts in service", 1, before.Hosts, after.Hosts),
		newFigure("total", "", "guests", "guests on them", 1, before.Guests, after.Guests),
	}
	names, amounts := pairUp(amountsOf(before), amountsOf(after), func(a namedAmount) string { return a.name })
	for _, name := range names {
		label := cmp.Or(map[string]string{"vcpus": "vCPUs", "ram_mb": "RAM, GiB", "disk_gb": "disk, GiB"}[name], name)
		unit := cmp.Or(map[string]float64{"ram_mb": 1024}[name], 1)
		parts := func(a scheduler.Amount) [3]int64 { return [...]int64{a.Capacity, a.Used, a.Free} }
		for i, part := range []string{"capacity", "used", "free"} {
			figures = append(figures, newFigure("total", "", name+"_"+part, label+": "+part, unit, parts(amounts[name][0].Amount)[i], parts(amounts[name][1].Amount)[i]))
		}
	}
	names, pools := pairUp(v.Before.Pools, v.After.Pools, func(p plan.PoolUse) string { return p.Name })
	for _, name := range names {
		was, is := pools[name][0], pools[name][1]
		label := "pool " + name + ", GiB: "
		figures = append(figures, figure{"pool", name, "used_gb", label + "used", 1, &was.UsedGB, &is.UsedGB})
		if was.UsedGB+is.UsedGB >= 1 || len(names) == 1 { // Ceph's own small pools would only repeat the others' room
			figures = append(figures, figure{"pool", name, "left_gb", label + "left", 1, was.LeftGB, is.LeftGB})
		}
	}
	return figures
}

// pairUp joins two lists by name. An entry that one lacks is zero there.
func pairUp[T any](before, after []T, nameOf func(T) string) (names []string, pairs map[string][2]T) {
	pairs = map[string][2]T{}
	for side, list := range [][]T{before, after} {
		for _, entry := range list {
			pair, seen := pairs[nameOf(entry)]
			if pair[side] = entry; !seen {
				names = append(names, nameOf(entry))
			}
			pairs[nameOf(entry)] = pair
		}
	}
	return names, pairs
}

func projectFigures(p plan.ProjectChange) []figure {
	return []figure{
		newFigure("project", p.Name, "guests", "", 1, p.Before.Guests, p.After.Guests),
		newFigure("project", p.Name, "vcpus", "", 1, p.Before.VCPUs, p.After.VCPUs),
		newFigure("project", p.Name, "ram_mb", "", 1024, p.Before.RAMMB, p.After.RAMMB),
	}
}

// sentences has a line for each difference or, where one key changed in many ways, for that key.
func (v comparisonView) sentences(differences []inventory.Difference) (lines []string) {
	const mostWays = 3
	var keys [][3]string
	ways := map[[3]string][]inventory.Difference{}
	for _, d := range differences {
		key := [3]string{d.Kind, d.Change, d.Key}
		if ways[key] = append(ways[key], d); len(ways[key]) == 1 {
			keys = append(keys, key)
		}
	}
	for _, key := range keys {
		group := ways[key]
		if v.All || len(group) <= mostWays {
			for _, d := range group {
				lines = append(lines, v.subject(d.Kind, d.Names)+": "+v.change(d))
			}
			continue
		}
		var names []string
		for _, d := range group {
			names = append(names, d.Names...)
		}
		commonest := slices.MaxFunc(group, func(a, b inventory.Difference) int { return len(a.Names) - len(b.Names) })
		lines = append(lines, fmt.Sprintf("%s: %s changed in %d ways, which --all lists; for %s, it%s",
			v.subject(key[0], names), key[2], len(group), commonest.Names[0], strings.TrimPrefix(v.change(commonest), key[2])))
	}
	return lines
}

func (v comparisonView) subject(kind string, names []string) string {
	noun := cmp.Or(map[string]string{"nova_conf": "nova.conf", "osd": "OSD", "crush_rule": "CRUSH rule", "bucket": "CRUSH bucket"}[kind], strings.ReplaceAll(kind, "_", " "))
	switch {
	case len(names) == 0:
		return noun
	case len(names) > firstNames:
		return fmt.Sprintf("%s (%s)", units.Count(len(names), noun), fewNames(names, v.All))
	case kind == "host" || kind == "osd":
		return fewNames(names, true)
	}
	return noun + ifElse(len(names) > 1, "s ", " ") + fewNames(names, true)
}

func (v comparisonView) change(d inventory.Difference) string {
	if d.Change != "changed" {
		return d.Change
	}
	lost, isList := d.Before.([]string)
	if !isList {
		return fmt.Sprintf("%s went from %s to %s", d.Key, valueText(d.Before, "unset"), valueText(d.After, "unset"))
	}
	var parts []string
	if gained, _ := d.After.([]string); len(gained) > 0 {
		parts = append(parts, "gained "+fewNames(gained, v.All))
	}
	if len(lost) > 0 {
		parts = append(parts, "lost "+fewNames(lost, v.All))
	}
	return d.Key + " " + strings.Join(parts, "; ")
}

func valueText(value any, unset string) string {
	switch value := value.(type) {
	case nil:
		return unset
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case []string:
		return strings.Join(value, " ")
	}
	return fmt.Sprint(value)
}

// csv has a row for each figure, whether or not it changed, and one for each entry of a difference.
func (v comparisonView) csv() render.Table {
	table := render.Table{Header: []string{"kind", "name", "change", "key", "before", "after"}}
	add := func(kind, name, key string, before, after any) {
		table.Add(kind, name, ifElse(before == after, "same", "changed"), key, before, after)
	}
	if was, is := v.Before.Reserve, v.After.Reserve; was != nil && is != nil {
		add("reserve", "", "survives", was.Survives, is.Survives)
		add("reserve", v.Flavor, "room", was.Room, is.Room)
	}
	figures := v.figures()
	for _, p := range v.Projects {
		figures = append(figures, projectFigures(p)...)
	}
	for _, f := range figures {
		add(f.kind, f.name, f.key, orEmpty(f.before), orEmpty(f.after))
	}
	cell := func(value any) any {
		if names, isList := value.([]string); isList {
			return valueText(names, "")
		}
		return value
	}
	for _, d := range v.Differences {
		if len(d.Names) == 0 {
			d.Names = []string{""}
		}
		for _, name := range d.Names {
			table.Add(d.Kind, name, d.Change, d.Key, cell(d.Before), cell(d.After))
		}
	}
	return table
}
