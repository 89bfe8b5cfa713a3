package inventory

import (
	"slices"

	"github.com/novacalc/novacalc/internal/document"
)

// Acceptance says whether the operator accepts that a guest is lost with its host.
type Acceptance uint8

// A guest that is yet to boot goes by the inventory's accept_loss.
const (
	ByFlavorAndProject Acceptance = iota
	LossAccepted
	LossNotAccepted
)

// AcceptsLoss reports that such a guest needs no reserve.
func (c *Cloud) AcceptsLoss(spec *Spec) bool {
	return spec.Loss == LossAccepted || spec.Loss == ByFlavorAndProject && c.listsAsAccepted(&Instance{Spec: spec})
}

// AcceptedLosses names the guests on the hosts whose loss is accepted.
func (c *Cloud) AcceptedLosses() (names []string) {
	for i := range c.Instances {
		if guest := &c.Instances[i]; guest.Host != NoHost && c.AcceptsLoss(guest.Spec) {
			names = append(names, guest.Name)
		}
	}
	return names
}

func (c *Cloud) listsAsAccepted(guest *Instance) bool {
	return slices.ContainsFunc(c.stated.AcceptLoss, func(rule *document.AcceptLoss) bool { return accepts(rule, guest) })
}

func accepts(rule *document.AcceptLoss, guest *Instance) bool {
	fits := func(pattern string, names ...string) bool {
		return pattern == "" || slices.ContainsFunc(names, func(name string) bool { return name != "" && fitsPattern(pattern, name) })
	}
	return fits(rule.Flavor, guest.Flavor.Name) && fits(rule.Project, guest.Project) && fits(rule.Name, guest.Name) && fits(rule.Tag, guest.Tags...)
}

// acceptance is the instance's own key, where the list would say otherwise.
func (c *Cloud) acceptance(guest *Instance) *bool {
	return unless(c.AcceptsLoss(guest.Spec), c.listsAsAccepted(guest))
}

// acceptLosses marks the running guests that the list names, unless their own key has spoken.
func (r *guestResolver) acceptLosses(rules []*document.AcceptLoss) {
	cloud := r.cloud
	for _, rule := range rules {
		if rule.Name+rule.Flavor+rule.Project+rule.Tag == "" {
			r.problems.Addf(rule.At(), "this entry of accept_loss names no guests: give name, flavor, project or tag")
			continue
		}
		used := rule.Name+rule.Tag == "" && slices.ContainsFunc(cloud.Flavors, func(f *Flavor) bool { return fitsPattern(rule.Flavor, f.Name) })
		for i := range cloud.Instances {
			guest := &cloud.Instances[i]
			if !accepts(rule, guest) {
				continue
			}
			if used = true; guest.Loss == ByFlavorAndProject {
				spec := *guest.Spec
				spec.Loss = LossAccepted
				guest.Spec = r.shared(spec)
			}
		}
		if !used {
			r.warnf("%s: this entry of accept_loss matches no guest", rule.At())
		}
	}
	cloud.stated.AcceptLoss = rules
}
