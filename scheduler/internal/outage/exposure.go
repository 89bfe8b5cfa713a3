package outage

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/migration"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// These questions are for a Checker of single hosts, while maintenance has closed others.
// They pass over Ceph and the unprotected guests. A list of hosts to try that is nil means all.

// mostProved is how many losses Exposed searches a plan for in vain. It judges the rest by Nova's own evacuation.
const mostProved = 3

// Exposure is what the loss of one host can do to the guests.
type Exposure struct {
	Hosts    []*state.Host // those whose loss strands a guest
	Worst    *state.Host   // nil if there is none
	Stranded []migration.Stranded
}

// Likeliest gives the few hosts whose loss is likeliest to strand a guest.
func (c *Checker) Likeliest() (hosts []*state.Host, err error) {
	err = c.withLosses(nil, func(losses []loss, _ []*class) error {
		for i, l := range losses[:min(len(losses), 2*worstKinds)] {
			if i%worstKinds < 2 { // the largest come first, and then those with the least margin
				hosts = append(hosts, l.domains[0].Hosts...)
			}
		}
		return nil
	})
	return hosts, err
}

// Exposes reports that the loss of some host strands a guest, apart from those that are excused.
func (c *Checker) Exposes(among []*state.Host, excused map[*state.Host]bool) (exposes bool, err error) {
	err = c.withLosses(among, func(losses []loss, classes []*class) error {
		for _, l := range losses {
			if !slices.ContainsFunc(l.hostsAlike(classes), func(h *state.Host) bool { return !excused[h] }) {
				continue
			}
			failure, err := c.failureOf(l.domains, l.margin)
			if exposes = failure != nil; exposes || err != nil {
				return err
			}
		}
		return nil
	})
	return exposes, err
}

// Exposed finds the hosts whose loss strands a guest, and the worst of those that it searched a plan for.
func (c *Checker) Exposed(among []*state.Host) (e Exposure, err error) {
	err = c.withLosses(among, func(losses []loss, classes []*class) error {
		stranded := make([]int, len(losses))
		var failing []int
		for i, l := range losses {
			if l.byNova || l.planned {
				continue
			}
			result, err := c.tryWithin(l.margin, HostsOf(l.domains), novaOnly)
			if stranded[i] = len(result.Stranded); err != nil {
				return err
			} else if stranded[i] > 0 {
				failing = append(failing, i)
			}
		}
		slices.SortStableFunc(failing, func(a, b int) int { return stranded[b] - stranded[a] })
		proved := 0
		for _, i := range failing {
			if l := losses[i]; proved < mostProved {
				result, err := c.tryWithin(l.margin, HostsOf(l.domains), withSearch)
				if err != nil {
					return err
				}
				if len(result.Stranded) == 0 {
					continue
				}
				if proved++; len(result.Stranded) > len(e.Stranded) {
					e.Worst, e.Stranded = l.domains[0].Hosts[0], result.Stranded
				}
			}
			e.Hosts = append(e.Hosts, losses[i].hostsAlike(classes)...)
		}
		return nil
	})
	return e, err
}

func (l *loss) hostsAlike(classes []*class) []*state.Host {
	if len(l.choice) == 0 {
		return HostsOf(l.domains)
	}
	return HostsOf(classes[l.choice[0]].domains)
}

// withLosses passes the losses to see, once the guests of the hosts that are down have restarted. It leaves the state as it was.
func (c *Checker) withLosses(among []*state.Host, see func([]loss, []*class) error) error {
	defer c.engine.Rollback(c.engine.Mark())
	err := c.updateUnprotected()
	if err == nil {
		_, err = c.evacuate(c.engine.DownHosts(), novaOnly, 0)
	}
	if err != nil {
		return err
	}
	if among == nil {
		classes, choices, _, err := c.cases(false)
		if err != nil || len(classes) == 0 {
			return err
		}
		losses, err := c.worstLossesFirst(classes, choices)
		return cmp.Or(err, see(losses, classes))
	}
	c.recount()
	var losses []loss
	for _, domain := range domainsOf(among, "host") {
		domain.Hosts = domain.Hosts[:1] // it may be listed twice
		m, err := c.marginOf(domain.Hosts)
		if err != nil {
			return err
		}
		losses = append(losses, loss{domains: []*Domain{domain}, margin: m})
	}
	return see(losses, nil)
}
