package inventory

import (
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/units"
)

// CephLoss is the verdict on a loss of hosts, over all pools. Its counts include the OSDs that are down already.
type CephLoss struct {
	DataKept    bool `json:"data_kept"`
	IOContinues bool `json:"io_continues"` // no PG is inactive, the monitors keep quorum and no OSD is full
	CanHeal     bool `json:"can_heal"`     // CRUSH finds a new place for every copy
	HealFits    bool `json:"heal_fits"`    // it can heal, and under backfillfull
	Full        bool `json:"full"`         // it refuses writes, before any loss too

	QuorumJudged bool         `json:"quorum_judged"` // false: the monitors' hosts are not known, and quorum is assumed
	SpaceJudged  bool         `json:"space_judged"`  // false: OSD sizes are unknown, and room is assumed
	Quorum       *ceph.Quorum `json:"quorum"`        // nil if the monitors are not known
	ceph.Impact
	// Estimated is empty if the figures come from Ceph's own maps. Otherwise it says what is not known.
	Estimated string   `json:"estimated"`
	Reasons   []string `json:"reasons"` // one for each cause of a no, the gravest first
}

// Lose judges the loss, all at once, of the hosts at these indexes in Hosts.
func (a *CephAvailability) Lose(hosts []int) CephLoss {
	loss := CephLoss{SpaceJudged: a.sized, Quorum: a.Quorum(hosts), Impact: a.impact(hosts), Estimated: a.estimated, Reasons: []string{}}
	loss.DataKept, loss.Full = loss.Lost == 0, a.full != nil
	loss.IOContinues = loss.Inactive == 0 && !loss.Quorum.Lost() && !loss.Full
	loss.CanHeal = loss.DataKept && loss.StayUndersized == 0
	loss.HealFits = loss.CanHeal && loss.RecoveryFits
	loss.QuorumJudged = loss.Quorum.Lost() || loss.Quorum != nil && a.unplaced == 0
	if !loss.IOContinues || !loss.HealFits {
		a.explain(&loss)
	}
	return loss
}

func (a *CephAvailability) explain(loss *CephLoss) {
	because := func(format string, args ...any) { loss.Reasons = append(loss.Reasons, fmt.Sprintf(format, args...)) }
	var about, byEstimate, downAlready string
	if a.estimated != "" {
		about, byEstimate = "about ", "an estimated "
	}
	if len(a.down) > 0 {
		downAlready = ", counting the OSDs that are down already"
	}
	pgs := func(total int, count func(ceph.PoolLoss) int) string {
		if len(loss.Pools) == 1 {
			return about + units.Count(total, "PG")
		}
		return about + units.Count(total, "PG") + " of " + diag.Few(loss.PoolsWith(count), 3)
	}
	switch {
	case !loss.DataKept:
		because("data is lost: too few copies are left to read %s%s", pgs(loss.Lost, func(p ceph.PoolLoss) int { return p.Lost }), downAlready)
	case loss.Inactive > 0:
		because("I/O stops: min_size is not met for %s%s", pgs(loss.Inactive, func(p ceph.PoolLoss) int { return p.Inactive }), downAlready)
	}
	if q := loss.Quorum; q.Lost() {
		because("I/O stops: quorum needs %d of the %d monitors and has %d", q.Needed, q.Monitors, q.Left)
	}
	if loss.Full {
		because("I/O has stopped: %s is %s%s full, and Ceph refuses writes from %s", a.full, byEstimate, units.Percent(a.full.Fill), units.Percent(a.cluster.Ratios.Full))
	}
	switch {
	case !loss.DataKept:
	case !loss.CanHeal:
		because("it cannot heal: there is no place for new copies of %s", pgs(loss.StayUndersized, func(p ceph.PoolLoss) int { return p.StayUndersized }))
	case !loss.HealFits:
		because("the healing does not fit: %s would be %s%s full, and backfillfull is %s",
			loss.Fullest, byEstimate, units.Percent(loss.Fullest.Fill), units.Percent(a.cluster.Ratios.Backfillfull))
	}
}

// impact works out like losses once, unless the OSD that the answer names is among the lost.
func (a *CephAvailability) impact(hosts []int) ceph.Impact {
	if len(a.pools) == 0 {
		return ceph.Impact{RecoveryFits: true, Pools: []ceph.PoolLoss{}}
	}
	kind := a.osdKind(hosts)
	known, isKnown := a.impacts[kind]
	if isKnown && (known.Fullest == nil || !slices.ContainsFunc(hosts, func(h int) bool { return a.Hosts[h].Name == known.Fullest.Host })) {
		return known
	}
	out := append(a.osdsOf(hosts), a.down...)
	slices.Sort(out)
	all := a.room.Layout.Lose(ceph.Outage{Out: slices.Compact(out)}, a.room.StoredGB)
	if a.assumed != nil && len(a.room.Layout.Cluster().OSDs) > 0 {
		for p, worst := range a.assumed.Lose(ceph.Outage{Down: a.assumedOSDsOf(hosts)}, a.room.StoredGB) {
			all[p].PGs, all[p].Undersized, all[p].Inactive, all[p].Lost = worst.PGs, worst.Undersized, worst.Inactive, worst.Lost
			all[p].StayUndersized = min(all[p].StayUndersized, worst.Undersized)
		}
	}
	pools := make([]ceph.PoolLoss, len(a.pools))
	for i, p := range a.pools {
		if pools[i] = all[p]; !a.room.Sized(p) {
			pools[i].RecoveryFits, pools[i].FullestOSD, pools[i].FullestFill = true, -1, 0
		}
	}
	impact := a.room.Sum(pools)
	if !isKnown {
		a.impacts[kind] = impact
	}
	return impact
}

// Quorum counts the monitors that are left without these hosts. It is nil if none are listed.
func (a *CephAvailability) Quorum(hosts []int) *ceph.Quorum {
	left := a.monitorsUp
	for _, h := range hosts {
		if a.Hosts[h].InQuorum {
			left--
		}
	}
	return ceph.NewQuorum(a.monitors, left, a.unplacedUp, len(hosts))
}

// HealsBut reports that every pool heals, and under backfillfull, apart from those named.
func (l *CephLoss) HealsBut(pools []string) bool {
	return !slices.ContainsFunc(l.Pools, func(p ceph.PoolLoss) bool { return !p.Heals() && !slices.Contains(pools, p.Pool) })
}

// CompareCephLosses puts the worse loss first.
func CompareCephLosses(a, b *CephLoss) int {
	rank := func(l *CephLoss) []float64 {
		fill := 0.0
		if l.Fullest != nil {
			fill = l.Fullest.Fill
		}
		grade := slices.Index([]bool{l.DataKept, l.IOContinues, l.CanHeal, l.HealFits, false}, false)
		return []float64{-float64(grade), float64(l.Lost), float64(l.Inactive), float64(l.StayUndersized), fill, float64(l.Undersized)}
	}
	return slices.Compare(rank(b), rank(a))
}
