package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/idle/rightsize"
	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
)

const shortLook = "This is a short look: under a month of samples misses month-end work."

// Rightsize shows each guest's advised size.
func Rightsize(advice *rightsize.Advice, options Options) render.Answer {
	v := rightsizeView{advice, options}
	return render.Answer{Data: advice, Warnings: advice.Warnings, Text: v.text, CSV: v.csv}
}

type rightsizeView struct {
	*rightsize.Advice
	Options
}

func (v rightsizeView) text(page *render.Page) {
	switch guests := units.Count(len(v.Guests), "guest"); {
	case v.Shrunk > 0:
		page.Heading("Shrinking %d of %s frees %s.", v.Shrunk, guests, freedInWords(v.Freed))
	case v.Advised > 0:
		page.Heading("Of %s, none should shrink.", guests)
	default:
		page.Heading("No advice for %s.", guests)
	}
	if v.Advised > 0 {
		page.Line("The rule: %s.", v.Rule)
	}
	if v.ShortLook {
		page.Line(shortLook)
	}
	shrinking := slices.DeleteFunc(slices.Clone(v.Guests), func(g rightsize.Guest) bool { return !g.Shrinks() && !v.All })
	slices.SortStableFunc(shrinking, func(a, b rightsize.Guest) int {
		return cmp.Or(cmp.Compare(b.Now.RAMMB-b.RAMMB, a.Now.RAMMB-a.RAMMB), cmp.Compare(b.Now.VCPUs-b.VCPUs, a.Now.VCPUs-a.VCPUs))
	})
	header := []string{"GUEST", "VCPUS", "PEAK", "ADVISED", "RAM GIB", "PEAK", "ADVISED", "SEEN"}
	writeTable(page, shrinking, v.All, "guest", header, func(g rightsize.Guest) []any {
		return []any{
			g.Name, amountIn(g.Now.VCPUs, 1), peakIn(g.PeakVCPUs, 1), amountIn(g.VCPUs, 1),
			amountIn(g.Now.RAMMB, 1024), peakIn(g.PeakRAMMB, 1024), amountIn(g.RAMMB, 1024), idleHours(g.Hours),
		}
	})
	v.kept(page)
	if util := v.CPUUtil; util != nil && v.Freed.VCPUs > 0 {
		page.Blank()
		page.Line("%s", busierInWords(*util))
	}
	switch {
	case v.Advised == 0 && slices.ContainsFunc(v.Guests, func(g rightsize.Guest) bool { return g.Now.VCPUs == 0 && g.Hours > 0 }):
		page.Next("give the guests' sizes with -i INVENTORY")
	case v.Advised > 0:
		page.Next("save this with -o json, then give size, fit or tune --rightsize FILE")
	}
}

// kept lists the guests that keep vCPUs or RAM whatever their peak.
func (v rightsizeView) kept(page *render.Page) {
	kept := slices.DeleteFunc(slices.Clone(v.Guests), func(g rightsize.Guest) bool { return g.Reason == "" })
	reasons, names := groupBy(kept, func(g rightsize.Guest) (string, string) { return g.Reason, g.Name })
	writeList(page, reasons, v.All, "reason", "Left alone", func(reason string) string { return someNames(names[reason], v.All) + ": " + reason })
	if slices.ContainsFunc(kept, func(g rightsize.Guest) bool { return len(g.Pressed) > 0 }) {
		page.Line("A pressed guest used 90%% of its size. No larger one is advised, since samples cannot show how much it lacks: " +
			"grow it if it swaps or is slow.")
	}
}

func freedInWords(freed rightsize.Freed) string {
	return fmt.Sprintf("%s (%s) and %s of RAM (%s)",
		units.Count(freed.VCPUs, "vCPU"), units.Percent(freed.VCPUsShare), gibOfMB(freed.RAMMB), units.Percent(freed.RAMShare))
}

func busierInWords(util rightsize.Both[float64]) string {
	return fmt.Sprintf("Fewer vCPUs free allocation, not CPU time: each is then %s busy, not %s, so the safe CPU ratio falls.",
		units.Percent(util.Rightsized), units.Percent(util.AsItIs))
}

func amountIn(amount rightsize.Amount, unit float64) render.Figure {
	if amount == 0 {
		return "-"
	}
	return render.Decimal(float64(amount) / unit)
}

func peakIn(peak *float64, unit float64) render.Figure {
	if peak == nil {
		return "-"
	}
	return render.Figure(fmt.Sprintf("%.1f", *peak/unit))
}

func (v rightsizeView) csv() render.Table {
	table := render.Table{Header: []string{
		"name", "id", "vcpus", "ram_mb", "now_vcpus", "now_ram_mb", "peak_vcpus", "mean_vcpus", "peak_ram_mb", "hours", "short_look", "pressed", "reason",
	}}
	known := func(amount rightsize.Amount) any {
		if amount == 0 {
			return nil
		}
		return int64(amount)
	}
	for _, g := range v.Guests {
		table.Add(g.Name, g.ID, known(g.VCPUs), known(g.RAMMB), known(g.Now.VCPUs), known(g.Now.RAMMB),
			orEmpty(g.PeakVCPUs), orEmpty(g.MeanVCPUs), orEmpty(g.PeakRAMMB), g.Hours, g.ShortLook, strings.Join(g.Pressed, " "), g.Reason)
	}
	return table
}
