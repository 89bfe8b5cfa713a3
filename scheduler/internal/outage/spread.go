package outage

import (
	"fmt"
	"slices"
	"sync"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// spread is where a kind of guest could restart, by failure domain.
type spread struct {
	*targets
	domains []*Domain
	ample   bool    // no loss takes all of its slots
	shares  []share // the worst loss first
	down    int     // members of its anti-affinity group on hosts that are down
	reason  func() string
}

// share is what goes with a failure domain: slots for such a guest, and members of its group that then need one.
type share struct {
	domain         *Domain
	slots, members int
}

func (c *Checker) spreadOf(t *targets, domains []*Domain) *spread {
	s := &spread{targets: t, domains: domains}
	s.reason = sync.OnceValue(s.explain)
	size, members := 0, map[string]int{} // by domain: the members that take up a slot
	if t.antiAffinity != nil {
		for index, n := range t.shape.Members.ByHost {
			switch h := c.engine.Hosts[index]; {
			case !h.Up:
				s.down += n
			case !h.Enabled || t.canRun(h):
				members[domainOf(h, c.domainType)] += n
			}
			size += n
		}
	}
	size = max(size, 1)
	open, whole := 0, 0 // domains with a slot for one member, and for the whole group
	for _, domain := range domains {
		share := share{domain, t.slotsIn(domain, size), members[domain.Name]}
		if share.slots+share.members == 0 {
			continue
		}
		s.shares = append(s.shares, share)
		open, whole = open+min(share.slots, 1), whole+share.slots/size
		if s.ample = open >= c.losses+size || whole > c.losses; s.ample {
			return s
		}
	}
	slices.SortStableFunc(s.shares, func(a, b share) int { return b.slots + b.members - a.slots - a.members })
	return s
}

// slotsIn adds up the slots of a domain's hosts, up to most.
func (t *targets) slotsIn(domain *Domain, most int) (sum int) {
	for _, h := range domain.Hosts {
		if slots := t.slots(h); slots > 0 && t.canRun(h) {
			if sum += min(slots, most-sum); sum == most {
				break
			}
		}
	}
	return sum
}

// survives reports whether every loss of the guest's own domain leaves it a slot. The hosts that are down form a domain without a name.
func (s *spread) survives(own *Domain) bool {
	if s.ample {
		return true
	}
	others, wanted, left := s.checker.losses, s.down, 0
	if own.Name != "" {
		others--
	}
	for _, share := range s.shares {
		switch {
		case share.domain.Name == own.Name && own.Name != "":
			wanted += share.members
		case others > 0:
			others, wanted = others-1, wanted+share.members
		default:
			left += share.slots
		}
	}
	return left >= max(wanted, 1)
}

func (s *spread) explain() string {
	c := s.checker
	var names []string
	for _, domain := range s.domains {
		if slices.ContainsFunc(domain.Hosts, s.canRun) {
			names = append(names, domain.Name)
		}
	}
	switch enough := len(names) > c.losses; {
	case enough && s.affinity != nil:
		return s.explainAffinity()
	case enough && s.antiAffinity != nil:
		return fmt.Sprintf("its anti-affinity group %s has no host to spare (%s)", s.shape.Group.Name, s.antiAffinity.Name)
	case enough && len(s.hints) > 0:
		return fmt.Sprintf("its scheduler hint leaves it no host to spare (%s)", s.hints[0].Name)
	case len(names) == 0:
		return "no host in service can run it" + s.commonRefusal()
	case len(names) == 1:
		return fmt.Sprintf("only %s %s can run it%s", c.domainType, names[0], s.commonRefusal())
	}
	return fmt.Sprintf("only the %ss %s can run it%s", c.domainType, diag.Few(names, 4), s.commonRefusal())
}

func (t *targets) explainAffinity() string {
	return fmt.Sprintf("its affinity group %s ties it to the group's host (%s)", t.shape.Group.Name, t.affinity.Name)
}

// commonRefusal names the rule that refuses the most hosts in service.
func (t *targets) commonRefusal() string {
	tests := slices.DeleteFunc(slices.Clone(t.shape.Tests), func(test state.Test) bool { return test.Change != state.Fixed })
	tests = append(tests, t.own...)
	counts, most := map[*state.Test]int{}, 0
	var common *state.Test
	var example *state.Host
	for _, h := range t.checker.engine.Hosts {
		if test := t.refusing(tests, h); test != nil && h.Usable() {
			if counts[test]++; counts[test] > most {
				most, common, example = counts[test], test, h
			}
		}
	}
	if common == nil {
		return ""
	}
	why := engine.Step{Nearest: common.Why(t.checker.emptied(example))}.Why()
	return fmt.Sprintf("; %s refuses %s (%s)", common.Name, example.Name, why)
}
