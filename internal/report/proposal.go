package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/plan"
)

// Sizing is the question of size and its answer, which a proposal lays out.
type Sizing struct {
	Cloud    *inventory.Cloud // as it is today
	Options  plan.SizeOptions
	Result   *plan.SizeResult
	Parts    []plan.Part[plan.SizeResult]
	Rounding *view.Rounding // nil for exact shapes
	// The above is for the guests as they are. These are nil without advice on their sizes.
	Rightsized  *Sizing
	Rightsizing *view.Rightsized
}

// proposal is what the templates see of a Sizing.
type proposal struct {
	Header
	Sizing
	Warnings []string

	Order       *order // nil if no number of nodes is enough
	Intake      intake
	Comparisons []comparison
	Layout      *layout
	Basis       []assumption
	Settings    *settings
	Verdict     verdict
}

// WriteProposal writes the page that makes the case for an order.
func WriteProposal(w io.Writer, header Header, sizing Sizing, warnings []string) (err error) {
	comparisons := comparisonsOf(sizing)
	sizing = sizing.ofRest()
	p := &proposal{Header: header, Sizing: sizing, Warnings: warnings, Order: orderOf(sizing)}
	p.Intake, p.Comparisons, p.Basis = intakeOf(sizing), comparisons, p.assumptions()
	if p.Order != nil {
		p.Layout = layoutOf(sizing.Cloud, p.Order)
		if p.Settings, err = settingsOf(sizing.Cloud, p.Order); err != nil {
			return err
		}
	}
	p.Verdict = verdict{p.headline(), slices.DeleteFunc(
		[]point{p.carries(), p.leftOut(), p.choice(), p.largeGuests(), p.ifRightsized(), p.survival(), p.toDo()}, func(p point) bool { return p.Text == "" })}
	return execute(w, "proposal.html", p)
}

// ofRest puts the quote for the other guests in the place of each that some guests are too large for.
// A purchase by pool of hosts is left alone, since its later parts did not count on those nodes.
func (s Sizing) ofRest() Sizing {
	if len(s.Parts) > 0 {
		return s
	}
	r := *s.Result
	r.Quotes = slices.Clone(r.Quotes)
	for i, q := range r.Quotes {
		if q.Rest != nil {
			r.Quotes[i] = *q.Rest
			r.Quotes[i].Oversized = q.Oversized
		}
	}
	if best := &r.Quotes[0]; r.Add == nil && best.Add != nil {
		r.Add, r.Order, r.Price, r.Watts, r.Setup = best.Add, best.Order, best.Price, best.Watts, best.Setup
		r.Unprotected, r.Risks, r.Ceph = best.Unprotected, best.Risks(), best.Ceph
	}
	s.Result = &r
	return s
}

func guestsOf(oversized []plan.Oversized) (guests int) {
	for _, o := range oversized {
		guests += o.Count
	}
	return guests
}

// answers are those for each pool of hosts that is planned apart, or else the only one.
func (s Sizing) answers() (parts []plan.Part[plan.SizeResult]) {
	if len(s.Parts) == 0 {
		return []plan.Part[plan.SizeResult]{{Answer: s.Result}}
	}
	return slices.DeleteFunc(slices.Clone(s.Parts), func(p plan.Part[plan.SizeResult]) bool { return p.Answer == nil })
}

// order is the best quote, summed over the pools of hosts.
type order struct {
	Lines        []plan.OrderLine
	Added        []plan.NewHost
	Nodes        int
	Price, Watts *float64 // nil unless every line has one
	Unhealed     string
	BootOrder    []plan.BootStep
	HostSettings []plan.HostSettings
	Meters       []spare
	After        *inventory.Cloud
}

func orderOf(s Sizing) *order {
	if s.Result.Add == nil {
		return nil
	}
	r := s.Result
	o := &order{Lines: r.Order, Nodes: *r.Add, Price: r.Price, Watts: r.Watts, HostSettings: r.HostSettings, After: r.Cloud().Whole()}
	for _, part := range s.answers() {
		best := &part.Answer.Quotes[0]
		o.Added, o.BootOrder = append(o.Added, best.Added...), append(o.BootOrder, best.BootOrder...)
		o.Unhealed = cmp.Or(o.Unhealed, best.Unhealed)
	}
	if len(s.Parts) == 0 { // a sum over pools would hide the one that is tight
		o.Meters = sparesOf(s.Result.Quotes[0].Left)
	}
	return o
}

// spare is one resource once the workload runs. The bar's lengths are fractions of its capacity.
type spare struct {
	Name, Used, Capacity, Spare string
	Fraction, Reserve           float64
}

func sparesOf(left []plan.Leftover) (spares []spare) {
	for _, l := range left {
		s := spare{Name: resourceName(l.Resource), Fraction: share(float64(l.Used), float64(l.Capacity)), Reserve: share(float64(l.Reserve), float64(l.Capacity))}
		if slices.ContainsFunc(left, func(other plan.Leftover) bool { return l.Pool != "" && other.Pool != "" && other.Pool != l.Pool }) {
			s.Name = "Ceph pool " + render.Printable(l.Pool)
		}
		amount := func(n int64) string {
			switch l.Resource {
			case inventory.VCPU, inventory.PCPU:
				return number(n)
			case inventory.MemoryMB:
				return gibBeside(float64(l.Capacity)/1024, float64(n)/1024)
			}
			return gibBeside(float64(l.Capacity), float64(n))
		}
		s.Used, s.Capacity, s.Spare = amount(l.Used), amount(l.Capacity), amount(max(0, l.Spare))
		spares = append(spares, s)
	}
	return spares
}

// Hardware describes one node.
func (*proposal) Hardware(h *inventory.Host) string {
	parts := []string{count(int(h.Cores), "logical CPU"), mib(h.MemoryMB) + " of RAM", disksOf(h)}
	if h.StorageOnly() {
		parts = []string{disksOf(h), "no guests"}
	}
	return units.List(parts)
}

// disksOf gives sizes in decimal TB, as a vendor does.
func disksOf(h *inventory.Host) string {
	var kinds []string
	for _, d := range h.Disks {
		kind := count(d.Count, "OSD")
		if d.SizeGB > 0 {
			kind = fmt.Sprintf("%d\u00a0×\u00a0%.4g\u00a0TB", d.Count, d.SizeGB*(1<<30)/1e12)
		}
		kinds = append(kinds, kind+" "+render.Printable(d.Class))
	}
	return cmp.Or(units.List(kinds), "no Ceph disks")
}

// Power is in kW from 1,000 W on.
func (*proposal) Power(watts float64) string { return power(watts) }

func power(watts float64) string {
	if watts < 1000 {
		return number(watts) + "\u00a0W"
	}
	kW := price(watts / 1000)
	if strings.Contains(kW, ".") {
		kW = strings.TrimSuffix(kW, "0")
	}
	return kW + "\u00a0kW"
}

// bought gives "9 nodes like small", or several such.
func bought(lines []plan.OrderLine) string {
	var kinds []string
	for _, line := range lines {
		kinds = append(kinds, unbroken(count(line.Add, "node"))+" like "+render.Printable(line.Node))
	}
	return units.List(kinds)
}
