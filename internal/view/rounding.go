package view

import (
	"fmt"
	"strings"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/rounding"
	"github.com/novacalc/novacalc/internal/runbook"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// Purchase is what size would buy.
type Purchase struct {
	Node  string   `json:"node"`
	Add   *int     `json:"add"`
	Price *float64 `json:"price"`
}

func purchaseOf(result *plan.SizeResult) *Purchase {
	if result == nil {
		return nil
	}
	return &Purchase{result.Node, result.Add, result.Price}
}

// Rounding is a workload's rounding to flavors and, for size, what is bought with and without it.
type Rounding struct {
	*rounding.Result
	rightsized      bool
	Create          []string  `json:"create,omitempty"`
	ExactPurchase   *Purchase `json:"exact_purchase,omitempty"`
	RoundedPurchase *Purchase `json:"rounded_purchase,omitempty"`
}

// RoundingOf takes nil for the results, unless the question is size.
func RoundingOf(r *rounding.Result, exact, rounded *plan.SizeResult) *Rounding {
	if r == nil {
		return nil
	}
	return &Rounding{r, false, runbook.CreateFlavors(r), purchaseOf(exact), purchaseOf(rounded)}
}

// OfRightsized marks the rounding, if there is one, as that of the rightsized guests.
func (r *Rounding) OfRightsized() *Rounding {
	if r == nil {
		return nil
	}
	marked := *r
	marked.rightsized = true
	return &marked
}

// AddTo shows the rounding, if there is one, in an answer.
func (r *Rounding) AddTo(answer *render.Answer, options Options) {
	if r != nil {
		answer.Warnings = append(answer.Warnings, r.Warnings...)
		answer.Add(ifElse(r.rightsized, "rightsized_rounding", "rounding"), r, func(page *render.Page) {
			page.Blank()
			r.Write(page, options.All)
		})
	}
}

// Summary says how many guests went to which flavors.
func (r *Rounding) Summary() string {
	guests := r.Guests
	for _, u := range r.Unmatched {
		guests -= u.Guests
	}
	these := units.Count(guests, ifElse(r.rightsized, "rightsized guest", "guest"))
	if r.Proposed {
		return fmt.Sprintf("Rounded %s up to %s", these, units.Count(len(r.Flavors), "proposed flavor"))
	}
	return fmt.Sprintf("Rounded %s up to %s of %s", these, units.Count(len(r.Flavors), "flavor"), r.File)
}

// Cost sets the exact shapes beside the flavors.
func (r *Rounding) Cost() render.Table {
	table := render.Table{Header: []string{"IN ALL", "EXACT SHAPES", "ON FLAVORS", "MORE"}}
	row := func(name string, exact, rounded float64, show func(float64) render.Figure) {
		more := render.Figure("-")
		if exact > 0 {
			more = render.Percent(rounded/exact - 1)
		}
		table.Add(name, show(exact), show(rounded), more)
	}
	row("vCPUs", float64(r.Exact.VCPUs), float64(r.Rounded.VCPUs), render.Decimal)
	row("RAM", float64(r.Exact.RAMMB)/1024, float64(r.Rounded.RAMMB)/1024, render.GiB)
	row("disk", float64(r.Exact.DiskGB), float64(r.Rounded.DiskGB), render.GiB)
	if exact, rounded := r.ExactPurchase, r.RoundedPurchase; exact != nil {
		table.Add("nodes to add", exact.nodes(), rounded.nodes(), render.Figure("-"))
		if exact.Price != nil && rounded.Price != nil {
			row("price", *exact.Price, *rounded.Price, func(price float64) render.Figure { return amountOrDash(&price) })
		}
	}
	return table
}

func (p *Purchase) nodes() render.Figure {
	switch {
	case p.Add == nil:
		return "none enough"
	case *p.Add == 0:
		return "0"
	}
	return render.Figure(fmt.Sprintf("%d like %s", *p.Add, p.Node))
}

// Write is the section's text.
func (r *Rounding) Write(page *render.Page, all bool) {
	page.Heading("%s", r.Summary())
	page.Line("%s", r.Rule())
	page.Blank()
	page.Table(r.Cost())
	writeTable(page, r.Flavors, all, "flavor", []string{"FLAVOR", "VCPUS", "RAM", "DISK", "GUESTS"}, func(f rounding.Use) []any {
		return []any{f.Name, f.VCPUs, gibOfMB(f.RAMMB), render.GiB(float64(f.DiskGB)), f.Guests}
	})
	if len(r.PassedOver) > 0 {
		page.Line("Passed over, as private or for their extra specs: %s.", someNames(r.PassedOver, all))
	}
	writeLines(page, "No flavor holds these, so they keep their shape", r.Kept(), all)
	if len(r.Create) > 0 {
		page.Section("To create the flavors")
		page.Verbatim(strings.Join(r.Create, "\n") + "\n")
	}
}

// Kept names each request that no flavor holds, with its size and the cause.
func (r *Rounding) Kept() (lines []string) {
	for _, u := range r.Unmatched {
		lines = append(lines, unmatchedInWords(u))
	}
	return lines
}

// Rule says which flavor a guest gets.
func (*Rounding) Rule() string { return "Each gets the cheapest that holds it: " + rounding.Rate + "." }

func unmatchedInWords(u rounding.Unmatched) string {
	sizes := []string{units.Count(u.VCPUs, "vCPU"), string(gibOfMB(u.RAMMB)) + " of RAM"}
	if u.DiskGB > 0 {
		sizes = append(sizes, units.GiB(float64(u.DiskGB))+" of disk")
	}
	return fmt.Sprintf("%s (%s%s): %s", u.Name, ifElse(u.Guests > 1, units.Count(u.Guests, "guest")+" with ", ""), strings.Join(sizes, ", "), u.Reason)
}
