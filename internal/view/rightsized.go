package view

import (
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/internal/idle/rightsize"
	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/tune"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// Rightsized sets a question's answer for rightsized guests beside that for the guests as they are.
type Rightsized struct {
	*rightsize.Comparison
	advisesRatios bool    // the question is what they should be
	rows          [][]any // a name, and the two figures
}

func (r *Rightsized) row(name string, asItIs, rightsized any) {
	r.rows = append(r.rows, []any{name, render.Figure(fmt.Sprint(asItIs)), render.Figure(fmt.Sprint(rightsized))})
}

// RightsizedSize compares the orders.
func RightsizedSize(c *rightsize.Comparison, asItIs, rightsized *plan.SizeResult) *Rightsized {
	r := &Rightsized{Comparison: c}
	both := func(name string, figure func(*plan.SizeResult) any) { r.row(name, figure(asItIs), figure(rightsized)) }
	both("nodes to add", func(s *plan.SizeResult) any { return ifElse(s.Add == nil, "none enough", fmt.Sprint(orEmpty(s.Add))) })
	both("like", func(s *plan.SizeResult) any { return s.Node })
	if asItIs.Price != nil && rightsized.Price != nil {
		both("price", func(s *plan.SizeResult) any { return render.Decimal(*s.Price) })
	}
	both("limited by", func(s *plan.SizeResult) any { return s.LimitedBy })
	setting := func(name string, figure func(*plan.NodeSettings) any) {
		both(name, func(s *plan.SizeResult) any {
			if s.Settings == nil {
				return "-"
			}
			return figure(s.Settings)
		})
	}
	if asItIs.Settings != nil || rightsized.Settings != nil {
		setting("cpu_allocation_ratio", func(s *plan.NodeSettings) any { return tune.Ratio(s.CPUAllocationRatio) })
		setting("reserved_host_memory_mb", func(s *plan.NodeSettings) any { return s.ReservedHostMemoryMB })
	}
	return r
}

// RightsizedFit compares the counts, which are of the same flavors.
func RightsizedFit(c *rightsize.Comparison, asItIs, rightsized *scheduler.Room) *Rightsized {
	r := &Rightsized{Comparison: c}
	count := func(f scheduler.FlavorRoom) string { return fmt.Sprintf("%d (%s)", f.Count, f.LimitedBy) }
	for i, flavor := range asItIs.Flavors {
		r.row("more "+flavor.Name, count(flavor), count(rightsized.Flavors[i]))
	}
	return r
}

// RightsizedTune compares the settings of each kind of host.
func RightsizedTune(c *rightsize.Comparison, asItIs, rightsized tune.Advice) *Rightsized {
	r, seen := &Rightsized{Comparison: c, advisesRatios: true}, map[[2]int]bool{}
	for i, before := range asItIs.Hosts {
		after := rightsized.Hosts[i]
		if kind := [2]int{before.Group, after.Group}; !seen[kind] {
			seen[kind] = true
			r.row("cpu_allocation_ratio like "+before.Name, tune.Ratio(before.CPUAllocationRatio), tune.Ratio(after.CPUAllocationRatio))
			r.row("reserved_host_memory_mb like "+before.Name, before.ReservedHostMemoryMB, after.ReservedHostMemoryMB)
		}
	}
	r.row("the calculator's checks", ifElse(asItIs.OK, "pass", "fail"), ifElse(rightsized.OK, "pass", "fail"))
	return r
}

// Table has a row for each figure, as it is and rightsized.
func (r *Rightsized) Table() render.Table {
	table := render.Table{Header: []string{"FIGURE", "AS IT IS", "RIGHTSIZED"}}
	if now, then := r.Totals.AsItIs, r.Totals.Rightsized; r.Guests > 0 {
		table.Add("guests' vCPUs", render.Decimal(float64(now.VCPUs)), render.Decimal(float64(then.VCPUs)))
		table.Add("guests' RAM", gibOfMB(now.RAMMB), gibOfMB(then.RAMMB))
	}
	table.Add("a vCPU is busy", render.Percent(r.CPUUtil.AsItIs), render.Percent(r.CPUUtil.Rightsized))
	for _, row := range r.rows {
		table.Add(row...)
	}
	return table
}

// Basis says in sentences what the table rests on.
func (r *Rightsized) Basis() (lines []string) {
	switch {
	case r.Guests == 0 && r.LoadMeasured:
		lines = append(lines, "There are no guests to resize, so the load is that of the sampled ones in their busiest hour.")
	case !r.LoadMeasured:
		lines = append(lines, "No guest on shared CPUs has a week of samples, so the load is not measured.")
	case r.Measured < r.Guests:
		lines = append(lines, fmt.Sprintf("The load is that of the busiest hour, measured on %d of %d guests. The others count as they do without samples.", r.Measured, r.Guests))
	default:
		lines = append(lines, "The load is that of the guests' busiest hour.")
	}
	if r.CPUUtil.Rightsized > r.CPUUtil.AsItIs {
		lines = append(lines, "Fewer vCPUs free allocation, not CPU time: each is busier, so the safe CPU ratio falls.")
	}
	if len(r.RatioTooHigh) > 0 && !r.advisesRatios {
		lines = append(lines, "The CPU ratio that is set on "+someNames(r.RatioTooHigh, false)+
			" is too high for the rightsized guests, and is counted as it is; --tuned counts with the safe one.")
	}
	if r.ShortLook {
		lines = append(lines, shortLook)
	}
	return lines
}

// AddTo gives the answer for the guests as they are a section and the keys "rightsizing" and "rightsized".
// The latter holds the other answer. In CSV, that one's rows follow, and a last column tells them apart.
func (r *Rightsized) AddTo(answer *render.Answer, other render.Answer, format string) {
	for _, warning := range other.Warnings {
		if !slices.Contains(answer.Warnings, warning) {
			answer.Warnings = append(slices.Clip(answer.Warnings), "rightsized: "+warning)
		}
	}
	if answer.Warnings = slices.Concat(r.Warnings, answer.Warnings); answer.Formats[format] != nil {
		answer.Warnings = append(answer.Warnings, fmt.Sprintf("-o %s is for the guests as they are; rightsized, a vCPU is %s busy, and -o table shows both",
			format, units.Percent(r.CPUUtil.Rightsized)))
	}
	answer.Add("rightsized", other.Data, func(*render.Page) {})
	answer.Add("rightsizing", r.Comparison, r.text)
	own := answer.CSV
	answer.CSV = func() render.Table {
		first := own()
		table := render.Table{Header: append(first.Header, "sizes")}
		for i, rows := range [][][]any{first.Rows, other.CSV().Rows} {
			for _, row := range rows {
				table.Add(append(row, ifElse(i == 0, "as_it_is", "rightsized"))...)
			}
		}
		return table
	}
}

func (r *Rightsized) text(page *render.Page) {
	if r.Shrunk > 0 {
		page.Section("Rightsized: shrinking %d of %s frees %s.", r.Shrunk, units.Count(r.Guests, "guest"), freedInWords(r.Freed))
	} else {
		page.Section("Rightsized: no guest here shrinks.")
	}
	page.Line("All above is for the guests as they are.")
	page.Blank()
	page.Table(r.Table())
	writeNotes(page, r.Basis())
}
