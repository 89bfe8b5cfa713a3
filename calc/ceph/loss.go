package ceph

import (
	"fmt"
	"maps"
	"slices"
)

// Loss answers the four separate questions that a loss of hosts raises.
type Loss struct {
	DataKept    bool `json:"data_kept"`
	IOContinues bool `json:"io_continues"` // min_size is met, the monitors keep quorum and the pool is not full
	CanHeal     bool `json:"can_heal"`     // enough failure domains are left for full redundancy
	HealFits    bool `json:"heal_fits"`    // it can heal, and under backfillfull
	Full        bool `json:"full"`         // it refuses writes, before any loss too

	QuorumJudged bool `json:"quorum_judged"` // false: the monitors' hosts are not known, and quorum is assumed
	SpaceJudged  bool `json:"space_judged"`  // false: OSD sizes are unknown, and room is assumed

	CopiesLeft  int `json:"copies_left"` // copies or chunks of the data that is worst hit
	DomainsLeft int `json:"domains_left"`
	MonsLeft    int `json:"mons_left"`
	// HealLimitGB is the most data that could be rebuilt; 0 if none, or without SpaceJudged.
	HealLimitGB float64 `json:"heal_limit_gb"`

	Reasons []string `json:"reasons"` // one for each cause of a no, the gravest first
}

// Lose evaluates the loss, all at once, of the hosts at these indexes in New's
// list, with usedGB stored before replication. Hosts and OSDs that are already
// down count too. Without OSDs, only the monitors are checked. The cost grows with the
// number of hosts lost or down, not with the pool.
func (p *Pool) Lose(hosts []int, usedGB float64) Loss {
	loss := Loss{DataKept: true, IOContinues: true, CanHeal: true, HealFits: true, Reasons: []string{}}
	lost := slices.Concat(hosts, p.missing)
	slices.Sort(lost)
	lost = slices.Compact(lost)
	if p.count == 0 {
		p.checkQuorum(&loss, lost)
		return loss
	}

	changes := p.without(lost)
	loss.DomainsLeft = p.count
	for _, c := range changes {
		loss.DomainsLeft -= p.domains[c.at].count - c.count
	}

	p.checkCopies(&loss, lost)
	p.checkQuorum(&loss, lost)
	if fullGB := round(p.wholeGB * Full); fullGB > 0 && usedGB >= fullGB {
		loss.IOContinues, loss.Full = false, true
		loss.because("I/O has stopped: %.0f GiB are stored, and Ceph refuses writes from %.0f GiB (95%% full)", usedGB, fullGB)
	}
	p.checkHealing(&loss, changes, usedGB)
	return loss
}

// without gives the domains that these hosts are in, less the hosts, in order.
func (p *Pool) without(lost []int) []change {
	lost = slices.DeleteFunc(slices.Clone(lost), func(host int) bool { return p.domainOf[host] < 0 })
	slices.SortStableFunc(lost, func(a, b int) int { return p.domainOf[a] - p.domainOf[b] })
	var changes []change
	for _, host := range lost {
		if at := p.domainOf[host]; len(changes) == 0 || changes[len(changes)-1].at != at {
			changes = append(changes, change{at, p.domains[at]})
		}
		last := &changes[len(changes)-1]
		last.domain = p.changed(last.domain, -p.hosts[host].osdsInPool(), p.hosts[host].OSDSizeGB)
	}
	return changes
}

func (l *Loss) because(format string, args ...any) {
	l.Reasons = append(l.Reasons, fmt.Sprintf(format, args...))
}

func (p *Pool) pieces() string {
	if p.rule.K > 0 {
		return "chunks"
	}
	return "copies"
}

func (p *Pool) checkCopies(loss *Loss, lost []int) {
	width, hit, caveat := p.rule.Width(), holders{}, ""
	if len(p.down) > 0 {
		maps.Copy(hit, p.down)
		caveat = ", counting the OSDs that are down already"
	}
	for _, i := range lost { // one host of a rack may hold that rack's copy
		hit.add(p, i, p.hosts[i].OSDs)
	}
	switch loss.CopiesLeft = max(min(width, p.spread)-hit.count(), 0); {
	case loss.CopiesLeft < p.rule.needed():
		loss.DataKept, loss.IOContinues = false, false
		loss.because("data is lost: some has %d of %d %s left and needs %d%s", loss.CopiesLeft, width, p.pieces(), p.rule.needed(), caveat)
	case loss.CopiesLeft < p.rule.CopiesForIO():
		loss.IOContinues = false
		loss.because("I/O stops: some data has %d of %d %s left and min_size is %d%s", loss.CopiesLeft, width, p.pieces(), p.rule.CopiesForIO(), caveat)
	}
}

func (p *Pool) checkQuorum(loss *Loss, lost []int) {
	loss.QuorumJudged, loss.MonsLeft = p.mons > 0, p.mons-p.monsDown
	for _, i := range lost {
		if p.hosts[i].inQuorum() {
			loss.MonsLeft--
		}
	}
	if quorum := p.mons/2 + 1; p.mons > 0 && loss.MonsLeft < quorum {
		loss.IOContinues = false
		loss.because("I/O stops: quorum needs %d of the %d monitors and has %d", quorum, p.mons, loss.MonsLeft)
	}
}

func (p *Pool) checkHealing(loss *Loss, changes []change, usedGB float64) {
	loss.SpaceJudged = p.sized
	switch width := p.rule.Width(); {
	case !loss.DataKept:
		loss.CanHeal, loss.HealFits = false, false
	case loss.DomainsLeft < width:
		loss.CanHeal, loss.HealFits = false, false
		loss.because("it cannot heal: %d %s need %d failure domains and have %d", width, p.pieces(), width, loss.DomainsLeft)
	case p.sized:
		loss.HealLimitGB = round(p.usableWith(changes) * Backfillfull)
		if len(changes)+len(p.down) > 0 && usedGB > loss.HealLimitGB {
			loss.HealFits = false
			loss.because("the healing does not fit: %.0f GiB are stored and %.0f GiB fit under backfillfull", usedGB, loss.HealLimitGB)
		}
	}
}
