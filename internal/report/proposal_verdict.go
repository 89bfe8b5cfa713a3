package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/internal/view"
	"github.com/novacalc/novacalc/scheduler/plan"
)

func (p *proposal) headline() string {
	if n := guestsOf(p.Intake.Oversized); n > 0 && p.Order != nil {
		return p.purchase() + " That leaves out " + unbroken(count(n, "guest")) + " too large for such a node."
	}
	return p.purchase()
}

func (p *proposal) purchase() string {
	switch o := p.Order; {
	case o == nil:
		return "No number of these nodes is enough."
	case o.Nodes == 0:
		return "Buy nothing: the cloud is large enough."
	case o.Price == nil:
		return "Buy " + bought(o.Lines) + "."
	default:
		return "Buy " + bought(o.Lines) + ", for " + price(*o.Price) + "."
	}
}

func (p *proposal) carries() point {
	w := p.Intake.Workload
	verdict := point{neutral, "The workload", fmt.Sprintf("%s, with %s, %s of RAM and %s of disks.",
		count(w.Guests, "guest"), count(int(w.VCPUs), "vCPU"), mib(w.RAMMB), gib(float64(w.DiskGB))), "intake"}
	if running := p.Intake.Running; running.Guests > 0 {
		verdict.Text += fmt.Sprintf(" The cloud already runs %s on %s.", count(running.Guests, "guest"), count(len(p.Cloud.Hosts), "host"))
	}
	if g := p.Result.Growth; g != nil {
		verdict.Text += fmt.Sprintf(" The order allows for %s more in %s.", percent(g.Factor-1), count(g.Horizon, "month"))
	}
	return verdict
}

func (p *proposal) leftOut() point {
	verdict := point{Tone: neutral, Label: "Left out", Anchor: "intake"}
	if p.Intake.NotCounted > 0 {
		verdict.Text = fmt.Sprintf("No CPUs or RAM are counted for %s of the export’s guests: those that are off, templates and the like.", number(p.Intake.NotCounted))
	}
	oversized := guestsOf(p.Intake.Oversized)
	verdict.warn(oversized > 0, "No such node is large enough for "+count(oversized, "guest")+".")
	verdict.warn(p.Intake.NeedWork > 0, "Something will not carry over for "+count(p.Intake.NeedWork, "guest")+".")
	return verdict
}

func (p *proposal) choice() point {
	verdict := point{Tone: neutral, Label: "Why this order", Anchor: "quotes"}
	best, others := &p.Result.Quotes[0], p.Result.Quotes[1:]
	switch {
	case p.Order == nil:
		return point{bad, "Why not", sentence(best.Reason), "quotes"}
	case len(p.Parts) > 0:
		verdict.Text = "Each pool of hosts gets its best quote."
		return verdict
	case p.Order.Nodes == 0:
		return point{neutral, "What is tightest", "The least to spare is in " + resourceName(best.LimitedBy) + ".", "quotes"}
	}
	verdict.Text = "With fewer nodes, the limit is " + limitName(best.LimitedBy) + "."
	if len(others) > 0 {
		verdict.Text = against(best, &others[0]) + " " + verdict.Text
	}
	return verdict
}

// against sets the best quote beside the next.
func against(best, next *plan.SizeQuote) string {
	switch {
	case next.Add == nil:
		return "No other quote is enough."
	case guestsOf(next.Oversized) > guestsOf(best.Oversized):
		return "Every other quote leaves out guests that are too large for its nodes."
	case next.Unhealed != best.Unhealed && best.Unhealed == "":
		return "With no other quote can Ceph rebuild after a failure."
	case best.Price == nil || next.Price == nil:
		return fmt.Sprintf("Prices are not all known. The next best is %s.", bought(next.Order))
	case *next.Price > *best.Price:
		return fmt.Sprintf("The next best, %s, costs %s more.", bought(next.Order), price(*next.Price-*best.Price))
	}
	return fmt.Sprintf("The next best is %s, for %s.", bought(next.Order), price(*next.Price))
}

// largeGuests offers the orders that the aggregate for large guests would allow.
func (p *proposal) largeGuests() point {
	var orders []string
	for _, part := range p.answers() {
		for _, q := range part.Answer.Quotes {
			c := q.WithLargeGuests
			if c == nil {
				continue
			}
			text := bought(c.Order)
			if c.Price != nil {
				text += ", for " + price(*c.Price)
			}
			if c.Saving != nil {
				text += " instead of " + price(*q.Price)
			}
			orders = append(orders, text)
		}
	}
	if len(orders) == 0 {
		return point{}
	}
	return point{caution, "A cheaper way", view.WhyLargeGuests + " Then it takes " + strings.Join(orders, ", or ") + ".", "quotes"}
}

func (p *proposal) ifRightsized() point {
	verdict := point{Tone: neutral, Label: "If rightsized", Anchor: "rightsized"}
	if p.Rightsized == nil {
		return verdict
	}
	verdict.Text = "With " + count(p.Rightsizing.Shrunk, "guest") + " shrunk as advised, "
	switch o := orderOf(p.Rightsized.ofRest()); {
	case p.Rightsizing.Shrunk == 0:
		verdict.Text = "No guest should shrink."
	case o == nil:
		verdict.Text += "no number of these nodes is enough."
	case o.Nodes == 0:
		verdict.Text += "nothing has to be bought."
	case o.Price == nil:
		verdict.Text += "the order is " + bought(o.Lines) + "."
	default:
		verdict.Text += "the order is " + bought(o.Lines) + ", for " + price(*o.Price) + "."
	}
	return verdict
}

// limitName is resourceName for a purchase, where Ceph may lack failure domains as well as space.
func limitName(limit string) string {
	switch limit {
	case "ceph":
		return "Ceph"
	case "compute_status":
		return "no host for guests"
	}
	return resourceName(limit)
}

// survival claims only what size claims.
func (p *proposal) survival() point {
	r := p.Result
	verdict := point{Tone: good, Label: "A failure", Anchor: "basis"}
	switch {
	case p.Order == nil:
		return verdict
	case r.Losses == 0:
		verdict.Tone, verdict.Text = caution, "No room is kept for a failure."
	case len(r.Risks) > 0:
		verdict.Text = "The cloud then has room for the loss of " + view.Loss(r.Tolerance) + "."
	case r.Ceph != nil && r.Ceph.HealFits && r.Ceph.SpaceJudged && p.Order.Unhealed == "":
		verdict.Text = "The cloud then survives the loss of " + view.Loss(r.Tolerance) + ": its guests restart, and Ceph rebuilds its copies."
	default:
		verdict.Text = "The cloud then survives the loss of " + view.Loss(r.Tolerance) + "."
	}
	for _, risk := range r.Risks {
		verdict.warn(true, "But "+sentence(risk.Reason))
	}
	verdict.warn(p.Order.Unhealed != "", sentence(p.Order.Unhealed))
	verdict.warn(len(r.Unprotected) > 0, "No spare room could restart "+count(len(r.Unprotected), "guest")+".")
	return verdict
}

func (p *proposal) toDo() point {
	verdict := point{Tone: neutral, Label: "What it takes", Anchor: "settings"}
	if p.Order == nil {
		return verdict
	}
	var needs []string
	if watts := p.Order.Watts; watts != nil {
		needs = append(needs, power(*watts)+" of power")
	}
	if racks := slices.DeleteFunc(slices.Clone(p.Layout.Racks), func(r rack) bool { return r.Name == "" || r.Nodes == 0 }); len(racks) == 1 {
		needs = append(needs, "room in the rack "+render.Printable(racks[0].Name))
	} else if len(racks) > 1 {
		needs = append(needs, "room in "+count(len(racks), "rack"))
	}
	if p.Order.Nodes > 0 {
		verdict.Text = "The new nodes need " + units.List(append(needs, "the settings at the end of this page")) + "."
	}
	if a := plan.NeededAggregate(p.Order.Lines); a != nil {
		verdict.warn(true, "The order is enough only with the aggregate "+a.Name+", which keeps the room to restart large guests.")
	}
	verdict.warn(len(p.Order.BootOrder) > 0, "The guests must boot in the order given there.")
	present := 0
	for _, s := range p.Order.HostSettings {
		present += len(s.Hosts)
	}
	verdict.warn(present > 0, "The answer counts on new settings for "+count(present, "present host")+".")
	return verdict
}
