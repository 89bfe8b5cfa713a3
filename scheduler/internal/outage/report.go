package outage

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/migration"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

const (
	// mostListed bounds the cases that are listed beyond one of each kind, and mostNames the hosts and guests in them.
	mostListed = 100_000
	mostNames  = 2_000_000
	// Once one search for a plan has failed, the cloud fails whatever the others find. So searching stops after
	// mostInconclusive searches that proved nothing, or once failed ones have looked at mostSearched hosts and guests.
	mostInconclusive = 40
	mostSearched     = 200_000
	searchedPerGuest = 20
)

// Report is the verdict on every loss.
type Report struct {
	Down  []*state.Host
	First Evacuation // of the hosts that are down
	Cases []Case     // the worst first
	// Unsearched counts the kinds of loss in which Nova strands a guest, and no plan was sought.
	Unsearched int
	Complete   bool // every kind of loss was tried
	// Possible is the number of losses that there are. Past a limit, Cases lists fewer even if Complete.
	Possible float64
}

// Case is one loss. Its Steps are given only where Like is nil.
type Case struct {
	Domains []*Domain // in inventory order
	Like    []*Domain // the loss that was tried in its place, or nil
	Evacuation
	Ceph inventory.CephLoss
}

// kind is the verdict on one kind of loss.
type kind struct {
	choice
	Case
	guests int
}

// TryAll tries every loss and passes the report to see, while the guests of down hosts
// are where they restart. Afterwards the state is as it was.
func (c *Checker) TryAll(see func(*Report)) error {
	defer c.engine.Rollback(c.engine.Mark())
	report := &Report{Down: c.engine.DownHosts()}
	err := c.updateUnprotected()
	if err != nil {
		return err
	}
	if report.First, err = c.evacuate(report.Down, withSearch, 0); err != nil {
		return err
	}
	report.First = report.First.withUnprotected()
	classes, choices, complete, err := c.cases(!c.IgnoreCeph)
	if err != nil {
		return err
	}
	kinds, err := c.tryAsNova(classes, choices)
	if err != nil {
		return err
	}
	if report.Unsearched, err = c.searchWhereStranded(kinds); err != nil {
		return err
	}
	for _, k := range kinds {
		k.Evacuation = k.withUnprotected()
	}
	slices.SortStableFunc(kinds, worstFirst)
	report.Complete = complete
	domains := 0
	for _, class := range classes {
		domains += len(class.domains)
	}
	report.Possible = combinations(domains, len(choices[0]))
	report.Cases = c.list(classes, kinds, len(report.First.Stranded))
	see(report)
	return nil
}

func (c *Checker) tryAsNova(classes []*class, choices []choice) ([]*kind, error) {
	kinds := make([]*kind, len(choices))
	for i, ch := range choices {
		k := &kind{choice: ch, Case: Case{Domains: ch.domains(classes)}}
		hosts := HostsOf(k.Domains)
		k.guests = migration.CountGuests(hosts)
		var err error
		k.Ceph, kinds[i] = c.cephWithout(k.Domains), k
		if k.Evacuation, err = c.try(hosts, novaOnly); cmp.Or(err, c.ctx.Err()) != nil {
			return nil, cmp.Or(err, c.ctx.Err())
		}
		c.engine.ReportProgress(i+1, len(choices))
	}
	slices.SortStableFunc(kinds, worstFirst)
	return kinds, nil
}

func (c *Checker) searchWhereStranded(kinds []*kind) (skipped int, err error) {
	inconclusive, searched := 0, 0
	for _, k := range kinds {
		if len(k.Stranded) == 0 {
			continue
		}
		if inconclusive >= mostInconclusive || searched >= mostSearched {
			skipped++
			continue
		}
		if k.Evacuation, err = c.try(HostsOf(k.Domains), withSearch); err != nil {
			return 0, err
		}
		if k.Restart == NotFound {
			inconclusive++
		}
		if len(k.Stranded) > 0 {
			searched += len(c.engine.Hosts) + searchedPerGuest*k.guests
		}
	}
	return skipped, nil
}

func worstFirst(a, b *kind) int {
	return cmp.Or(
		FailingFirst(a.Ceph.DataKept, b.Ceph.DataKept), FailingFirst(a.Ceph.IOContinues, b.Ceph.IOContinues),
		len(b.Stranded)-len(a.Stranded), int(b.Restart-a.Restart),
		FailingFirst(a.Ceph.CanHeal, b.Ceph.CanHeal), FailingFirst(a.Ceph.HealFits, b.Ceph.HealFits),
		b.guests-a.guests, inventory.CompareCephLosses(&a.Ceph, &b.Ceph))
}

func (c *Checker) cephWithout(domains []*Domain) inventory.CephLoss {
	if c.IgnoreCeph {
		return inventory.CephLoss{}
	}
	return c.Ceph().Lose(cephHostsOf(domains...))
}

// FailingFirst orders false ahead of true.
func FailingFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// list gives each kind's own case, and as many of the like ones as the limits allow.
func (c *Checker) list(classes []*class, kinds []*kind, strandedInAll int) (cases []Case) {
	byIndex := func(a, b *Domain) int { return a.index - b.index }
	names := 0
	for _, k := range kinds {
		own, hosts := k.Case, HostsOf(k.Domains)
		own.Domains = slices.SortedFunc(slices.Values(k.Domains), byIndex)
		cases = append(cases, own)
		each := len(hosts) + len(k.Stranded) + strandedInAll
		if slices.ContainsFunc(hosts, func(h *state.Host) bool { return !h.OnCeph }) {
			each += k.guests // they are listed as losing their disks
		}
		for domains := range k.alike(classes) {
			if slices.Equal(domains, k.Domains) {
				continue
			}
			if names += each; len(domains) > 1 && (len(cases) >= mostListed || names > mostNames) {
				break
			}
			like := Case{Like: own.Domains, Ceph: k.Ceph, Evacuation: Evacuation{Restart: k.Restart}}
			if fullest := k.Ceph.Fullest; fullest != nil && slices.ContainsFunc(HostsOf(domains), func(h *state.Host) bool { return h.Name == fullest.Host }) {
				like.Ceph = c.cephWithout(domains)
			}
			like.Stranded = counterparts(k.Stranded, hosts, HostsOf(domains))
			like.Domains = slices.SortedFunc(slices.Values(domains), byIndex)
			cases = append(cases, like)
		}
	}
	return cases
}

// counterparts finds the guests of the like hosts that correspond to the stranded ones.
func counterparts(stranded []migration.Stranded, hosts, like []*state.Host) []migration.Stranded {
	if len(stranded) == 0 {
		return nil
	}
	twins := make(map[*state.Host]*state.Host, len(hosts))
	for i, h := range hosts {
		twins[h] = like[i]
	}
	others := slices.Clone(stranded)
	for i, s := range stranded {
		twin := twins[s.Host]
		others[i].Host, others[i].Guest = twin, twin.Guests[slices.Index(s.Host.Guests, s.Guest)]
	}
	return others
}
