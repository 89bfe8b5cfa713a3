package report

import (
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/internal/units"
)

// tone is a CSS class, and the symbol that says the same without colour.
type tone string

const (
	good    tone = "good"
	neutral tone = "neutral"
	caution tone = "caution"
	bad     tone = "bad"
)

// verdict is all that a reader in a hurry needs.
type verdict struct {
	Headline string
	Points   []point
}

type point struct {
	Tone                tone
	Label, Text, Anchor string
}

// warn adds a sentence if it applies. A point that has one is no longer good.
func (p *point) warn(applies bool, text string) {
	if !applies {
		return
	}
	p.Text += " " + text
	if p.Tone != bad {
		p.Tone = caution
	}
}

func (p page) verdict() verdict {
	v := verdict{Headline: p.headline(), Points: []point{p.fullness(), p.firstLimit(), p.Failures.point(), p.fixes()}}
	if p.History != nil {
		v.Points = append(v.Points, p.History.point())
	}
	if p.Growth != nil {
		v.Points = append(v.Points, p.Growth.point())
	}
	if p.IdleGuests != nil {
		v.Points = append(v.Points, p.IdleGuests.point())
	}
	return v
}

// headline has two halves: is there room, and is it safe?
func (p page) headline() string {
	if p.Usage.Total.Hosts == 0 {
		return "No host is in service."
	}
	room, hasRoom := p.roomClause()
	safety, isSafe := p.safetyClause()
	if hasRoom == isSafe {
		return room + ", and " + safety + "."
	}
	return room + ", but " + safety + "."
}

func (p page) roomClause() (clause string, isGood bool) {
	switch fullest := p.fullest(); {
	case fullest.Fraction >= 1:
		return "The cloud is out of " + fullest.Name, false
	case len(p.Flavors) > 0 && !slices.ContainsFunc(p.Flavors, func(f flavorRow) bool { return f.Count > 0 }):
		return "The cloud has no room for more guests", false
	case len(p.Flavors) > 0 && p.Flavors[0].Running > 0 && p.Flavors[0].Count == 0:
		return "The cloud has no room for another " + render.Printable(p.Flavors[0].Name), false
	case fullest.Fraction >= nearlyFull:
		return "The cloud is nearly out of " + fullest.Name, false
	case p.Growth != nil && p.Growth.WithinHorizon && *p.Growth.RunsOut > 0:
		return "The cloud needs more hardware within " + unbroken(count(*p.Growth.RunsOut, "month")), false
	}
	return "The cloud has room", true
}

func (p page) safetyClause() (clause string, isGood bool) {
	switch f := p.Failures; {
	case f.Down.Ceph.Full:
		return "Ceph is so full that guests cannot write", false
	case !f.Survives && f.Losses == 0:
		return "not every guest can run as it stands", false
	case !f.OthersSurvive && f.Losses == 1:
		return "losing a " + string(f.Domain) + " could take guests down", false
	case !f.OthersSurvive:
		return "losing " + count(f.Losses, string(f.Domain)) + " could take guests down", false
	case slices.ContainsFunc(p.Problems, problem.isKnownRisk):
		return "some hosts are at risk today", false
	case !f.Survives:
		return count(len(f.Unprotected), "guest") + " could not restart after a failure", false
	case len(f.LosesDisks) > 0:
		return "a failure could destroy guests’ local disks", false
	case f.any(lacksRoomToHeal):
		return "Ceph lacks the space to rebuild after a failure", false
	case f.noGuests && !f.HasCeph:
		return "it runs no guests yet", true
	case f.Losses == 0:
		return "no failure was tried", true
	case !f.HasCeph && f.Exhaustive:
		return "its guests can restart after the loss of " + f.Loss(), true
	case !f.Exhaustive:
		return "it survives each failure that was tried", true
	}
	return "it survives the loss of " + p.Failures.Loss(), true
}

// fullest is the most used of the resources that every guest needs.
func (p page) fullest() (fullest meter) {
	for _, m := range p.Meters {
		if m.main && m.Fraction > fullest.Fraction {
			fullest = m
		}
	}
	return fullest
}

func (p page) fullness() point {
	total := p.Usage.Total
	var shares []string
	for _, m := range p.Meters {
		if m.main {
			shares = append(shares, percent(m.Fraction)+" of the "+m.Name)
		}
	}
	text := fmt.Sprintf("With %s on %s, the cloud uses %s.", count(total.Guests, "guest"), count(total.Hosts, "host"), units.List(shares))
	verdict := point{p.fullest().Tone(), "How full", text, "hosts"}
	if total.Hosts == 0 {
		verdict.Tone, verdict.Text = bad, "Every host is down or disabled."
	} else if out := len(p.Usage.Unavailable); out > 0 {
		verdict.Text += fmt.Sprintf(" That leaves out %s out of service.", count(out, "host"))
	}
	if ceph := p.Usage.Ceph; ceph != nil && ceph.Known && ceph.NearfullGB == 0 {
		verdict.Text += " Ceph has too few failure domains to store anything."
	}
	return verdict
}

// firstLimit says what limits the first flavor.
func (p page) firstLimit() point {
	verdict := point{Tone: neutral, Label: "What runs out first", Anchor: "fit"}
	if len(p.Flavors) == 0 {
		verdict.Text = "There is no flavor to count."
		return verdict
	}
	flavor := p.Flavors[0]
	name := render.Printable(flavor.Name)
	if flavor.Count == 0 {
		verdict.Tone, verdict.Text = bad, fmt.Sprintf("There is no room for another %s guest. The limit is %s.", name, flavor.Limit)
		return verdict
	}
	verdict.Text = fmt.Sprintf("The limit is %s: there is room for %s of flavor %s", flavor.Limit, count(flavor.Count, "more guest"), name)
	if p.SafeRoom != nil {
		if safe := p.SafeRoom.Flavors[0].Count; safe < flavor.Count {
			verdict.Text += fmt.Sprintf(", or for %s with a reserve for losing %s", number(safe), p.Failures.Loss())
			if safe == 0 {
				verdict.Tone = caution
			}
		}
	}
	verdict.Text += "."
	verdict.warn(p.SafeRoom != nil && len(p.Risks) > 0, "No reserve keeps Ceph serving through every loss.")
	if g := p.Growth; g != nil && g.WithinHorizon && *g.LimitedBy != flavor.LimitedBy {
		verdict.Text += fmt.Sprintf(" In the forecast, the first limit is %s.", resourceName(*g.LimitedBy))
	}
	return verdict
}
