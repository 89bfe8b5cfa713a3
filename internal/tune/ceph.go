package tune

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/internal/storage"
	"github.com/novacalc/novacalc/internal/units"
)

// cephAudit finds what is wrong with the pools.
type cephAudit struct {
	*auditor
	cluster *storage.Cluster
	spec    *ceph.Cluster
	now     []ceph.PoolLoss
	// explained marks the pools whose own settings are found to stop I/O in a loss.
	explained []bool
	found     []poolFinding
}

// poolFinding is true of several pools. Its Summary lacks their names, and each has its own line of Snippet.
type poolFinding struct {
	Finding
	pools []string
}

// checkCeph judges only what an inventory states: without a word on the pools, their rule is a guess.
func (a *auditor) checkCeph() {
	s := a.cloud.CephSection()
	if len(s.Pools) == 0 && s.Map == nil && s.Replicas == nil && s.EC == nil && s.MinSize == nil && s.FailureDomain == "" && s.UsedGB == nil && s.Balancer == "" && len(s.Mons) == 0 {
		return
	}
	cluster, err := storage.FromCloud(a.cloud)
	if err != nil {
		a.Notes = append(a.Notes, fmt.Sprintf("Ceph's pools are not checked: %v.", err))
		return
	}
	room := cluster.Room()
	c := cephAudit{auditor: a, cluster: cluster, spec: room.Layout.Cluster(), now: room.Layout.Lose(ceph.Outage{}, room.StoredGB)}
	c.explained = make([]bool, len(c.now))
	hasOSDs := len(c.spec.OSDs) > 0 && a.cloud.CephRackless() == ""
	for pool := range c.spec.Pools {
		c.checkSizes(pool)
		if c.checkFill(pool); hasOSDs {
			c.checkDomains(pool)
			c.checkPGs(pool)
		}
	}
	if hasOSDs && !slices.ContainsFunc(c.now, func(p ceph.PoolLoss) bool { return p.Undersized > 0 }) {
		c.checkHostLosses()
	}
	for _, f := range c.found {
		f.Summary = fmt.Sprintf("%s %s: %s", map[bool]string{true: "pool", false: "pools"}[len(f.pools) == 1], names(f.pools), f.Summary)
		a.add(f.Finding)
	}
	if c.spec.NoBalancer {
		a.add(Finding{
			Kind: CephBalancer, Severity: Low, Setting: "balancer", Actual: s.Balancer, Recommended: "upmap", Summary: "Ceph's balancer does not move PGs",
			Risk: "OSDs fill unevenly, and a pool is full when its fullest OSD is. `novacalc ceph` says how much room that costs.",
			Fix:  "Turn it on:", Snippet: storage.StartBalancer + "\n",
		})
	}
}

// about records a finding for a pool, once for all the pools that it is true of.
func (c *cephAudit) about(pool int, finding Finding) {
	name := c.spec.Pools[pool].Name
	i := slices.IndexFunc(c.found, func(f poolFinding) bool {
		return f.Summary == finding.Summary && f.Risk == finding.Risk && f.Severity == finding.Severity
	})
	if i < 0 {
		c.found = append(c.found, poolFinding{finding, []string{name}})
		return
	}
	c.found[i].pools, c.found[i].Snippet = append(c.found[i].pools, name), c.found[i].Snippet+finding.Snippet
}

func (c *cephAudit) set(pool int, key string, value int) string {
	return fmt.Sprintf("ceph osd pool set %s %s %d\n", shellWord(c.spec.Pools[pool].Name), key, value)
}

func (c *cephAudit) checkSizes(pool int) {
	p := &c.spec.Pools[pool]
	size, minSize, least := p.Width(), p.CopiesForIO(), max(p.K, 1)
	if minSize > least && minSize < size {
		return
	}
	f := Finding{Kind: CephMinSize, Severity: High, Setting: "min_size", Actual: int64(minSize), Recommended: int64(least + 1)}
	f.Risk = "It takes writes with no copy to spare, so one more failed disk loses them for good."
	f.Summary, f.Fix, f.Snippet = fmt.Sprintf("min_size is %d", minSize), "Raise it:", c.set(pool, "min_size", least+1)
	if p.K > 0 {
		f.Summary = fmt.Sprintf("min_size is %d with %d+%d erasure coding", minSize, p.K, p.M)
	}
	if minSize > least {
		f.Severity, f.Risk, f.Fix = Medium, "I/O stops whenever one of its OSDs is down, also for a reboot.", "Lower it:"
		f.Summary += ", as large as its size"
	}
	if size == 1 {
		f.Summary, f.Risk = "size is 1", "Any failed disk loses data."
	}
	switch c.explained[pool] = minSize == size; {
	case size > least+1:
	case p.K > 0:
		f.Fix, f.Snippet = "No min_size is both safe and available with m=1. Move the data to a new pool with m=2 or more.", ""
	default:
		f.Fix, f.Snippet = "Keep three copies, if there is room for them:", c.set(pool, "size", 3)+f.Snippet
		if minSize == 2 {
			f.Setting, f.Actual, f.Recommended, f.Snippet = "size", int64(size), int64(3), c.set(pool, "size", 3)
		}
	}
	c.about(pool, f)
}

// measured reports that the pools' data is stated. The full size of thin disks would raise false alarms.
func (c *cephAudit) measured() bool { return c.cloud.CephGuess() == "" || len(c.cloud.Instances) == 0 }

func (c *cephAudit) checkFill(pool int) {
	room := c.cluster.Room().Pool(pool)
	if !c.measured() || !room.Known || room.LeftGB.Nearfull > 0 {
		return
	}
	f := Finding{
		Kind: CephFull, Severity: Medium, Setting: "stored_gb", Summary: "past nearfull",
		Fix: "Delete data or add OSDs; `novacalc ceph` says what would give room.",
	}
	ratios := c.spec.Ratios
	f.Risk = fmt.Sprintf("An OSD refuses recovery from %s full, and stops its pools' writes from %s.", units.Percent(ratios.Backfillfull), units.Percent(ratios.Full))
	switch {
	case room.LimitedBy == ceph.ByQuota:
		f.Summary, f.Risk, f.Fix = "at its quota", "It takes no more writes.", "Delete data, or raise it with `ceph osd pool set-quota`."
	case room.LeftGB.Full == 0:
		f.Summary = "full"
	}
	if room.LimitedBy == ceph.ByOSD {
		f.Risk = fmt.Sprintf("The limit is %s, at %s. %s", room.OSD, units.Percent(room.OSD.Fill), f.Risk)
	}
	if room.LeftGB.Backfillfull == 0 {
		f.Severity = High
	}
	c.about(pool, f)
}

func (c *cephAudit) checkDomains(pool int) {
	p, now := &c.spec.Pools[pool], c.now[pool]
	kind := p.FailureDomain
	if now.Undersized > now.StayUndersized || now.Undersized > 0 && c.cloud.CephDown() != "" {
		f := Finding{
			Kind: CephDegraded, Severity: Low, Setting: "osds_down", Summary: "PGs are undersized, since OSDs are down",
			Risk: "They have fewer copies than they should. What a further loss would do is not checked here.",
			Fix:  "Bring the OSDs back or mark them out; `novacalc ceph` says whether recovery fits.",
		}
		if now.Inactive > 0 {
			f.Severity, f.Summary, f.Risk = High, "PGs are inactive, since OSDs are down", "Guests that touch them hang."
		}
		c.about(pool, f)
		return
	}
	domains, heals := c.cluster.Domains(pool)
	if heals && now.Undersized == 0 {
		return
	}
	f := Finding{
		Kind: CephCannotHeal, Severity: Medium, Setting: "failure_domain", Actual: kind,
		Summary: fmt.Sprintf("cannot heal from the loss of a whole %s", kind),
		Risk: fmt.Sprintf("A size of %d is spread over %s. With one of them lost, PGs stay undersized until it is back.",
			p.Width(), units.Count(len(domains), kind)),
		Fix: fmt.Sprintf("Add another %s with %s.", kind, strings.TrimSpace(p.Class+" OSDs")),
	}
	switch {
	case now.Undersized > 0:
		f.Severity, f.Summary = High, "cannot heal: CRUSH has no place for some copies"
		f.Risk = fmt.Sprintf("A size of %d is spread over %s, and PGs are undersized with every OSD up.", p.Width(), units.Count(len(domains), kind))
	case c.spec.StretchType != "":
		f.Severity = Low // two sites are built so on purpose
	}
	c.about(pool, f)
}

// checkPGs follows the autoscaler, which warns of a pool with under a third of the PGs that its share of the space earns.
func (c *cephAudit) checkPGs(pool int) {
	p, room := &c.spec.Pools[pool], c.cluster.Room()
	var osds, rawGB float64
	for _, o := range c.spec.OSDs {
		if o.Reweight > 0 && (p.Class == "" || o.Class == p.Class) && (p.Root == "" || o.Location["root"] == p.Root) {
			osds, rawGB = osds+1, rawGB+o.SizeGB
		}
	}
	if p.PGNum == 0 || rawGB == 0 || c.cloud.Ceph.Pools[pool].StoredGB == nil {
		return
	}
	earned := min(room.StoredGB[pool]*p.Overhead()/rawGB, 1) * osds * float64(cmp.Or(c.spec.TargetPGPerOSD, 100)) / float64(p.Width())
	if wanted := int(math.Exp2(math.Round(math.Log2(max(earned, 1))))); wanted > 3*p.PGNum {
		c.about(pool, Finding{
			Kind: CephFewPGs, Severity: Low, Setting: "pg_num", Actual: int64(p.PGNum), Recommended: int64(wanted),
			Summary: fmt.Sprintf("pg_num is %d, and its data calls for %d", p.PGNum, wanted),
			Risk:    "So few PGs fill the OSDs unevenly, which no balancer can mend.",
			Fix:     "Split them, which moves data:", Snippet: c.set(pool, "pg_num", wanted),
		})
	}
}

// checkHostLosses says once what is true of any number of hosts.
func (c *cephAudit) checkHostLosses() {
	losses, _ := c.cluster.HostLosses(false)
	report := func(is func(storage.Loss) bool, describe func(worst storage.Loss, hosts string) Finding) {
		var hosts []string
		matching := slices.DeleteFunc(slices.Clone(losses), func(l storage.Loss) bool { return !is(l) })
		for _, loss := range matching {
			hosts = append(hosts, loss.Names[0])
		}
		if len(matching) > 0 {
			c.add(describe(matching[0], map[bool]string{true: "any one of "}[len(hosts) > 1]+names(hosts)))
		}
	}
	stopped := func(l storage.Loss) (pools []string) {
		for i, p := range l.Pools {
			if p.Inactive > 0 && !c.explained[i] {
				pools = append(pools, p.Pool)
			}
		}
		return pools
	}
	report(func(l storage.Loss) bool { return len(stopped(l)) > 0 }, func(worst storage.Loss, hosts string) Finding {
		return Finding{
			Kind: CephHostLoss, Severity: High, Setting: "failure_domain", Summary: "the loss of one host stops I/O to " + names(stopped(worst)),
			Risk: fmt.Sprintf("Without %s, PGs have fewer copies than min_size: the rule puts too many on one host.", hosts),
			Fix:  "Give those pools a CRUSH rule whose failure domain is host, and as many hosts as it has copies or chunks.",
		}
	})
	report(func(l storage.Loss) bool { return l.Quorum.Lost() }, func(worst storage.Loss, hosts string) Finding {
		return Finding{
			Kind: CephHostLoss, Severity: Medium, Setting: "mons", Actual: int64(worst.Quorum.Monitors), Summary: "the loss of one host ends the monitors' quorum",
			Risk: fmt.Sprintf("Without %s, all I/O stops.", hosts), Fix: "Keep three or five monitors up, each on a host of its own.",
		}
	})
	report(func(l storage.Loss) bool { return !l.RecoveryFits && c.measured() }, func(worst storage.Loss, hosts string) Finding {
		return Finding{
			Kind: CephRecovery, Severity: Medium, Setting: "stored_gb", Summary: "Ceph lacks the room to recover from the loss of a host",
			Risk: fmt.Sprintf("Without %s, recovery stops at backfillfull (%s), and PGs stay undersized: %s would be %s full.",
				hosts, units.Percent(c.spec.Ratios.Backfillfull), worst.Fullest, units.Percent(worst.Fullest.Fill)),
			Fix: "Delete data or add OSDs; `novacalc ceph` says what would give room.",
		}
	})
}
