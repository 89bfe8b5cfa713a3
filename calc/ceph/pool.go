// Package ceph works out how much Ceph's pools can store, and which losses they survive. Sizes are in GiB.
//
// NewLayout places a whole cluster's data, exactly from its maps or else by estimate. New gives the upper
// bound for one pool on unequal hosts. It assumes that CRUSH fills the failure domains as evenly as its rule allows,
// and that some data has a copy in every combination of them.
package ceph

import (
	"cmp"
	"slices"
)

// Ceph's default fill limits.
const (
	Nearfull     = 0.85 // it warns
	Backfillfull = 0.90 // it stops rebuilding onto an OSD
	Full         = 0.95 // it refuses writes
)

// Rule is how the pool keeps its data.
type Rule struct {
	Replicas int  // 0 means 3; not read when K is above 0
	K, M     int  // an erasure code's data and parity chunks
	MinSize  int  // 0 means Ceph's default
	PerOSD   bool // each OSD is a failure domain, whatever its host's Domain
}

// Width is the number of copies or chunks, each in a failure domain of its own.
func (r Rule) Width() int {
	if r.K > 0 {
		return r.K + r.M
	}
	return cmp.Or(r.Replicas, 3)
}

// needed is how many copies or chunks the data can be read from.
func (r Rule) needed() int { return max(r.K, 1) }

// CopiesForIO is the min_size in force.
func (r Rule) CopiesForIO() int {
	if r.K > 0 {
		return max(r.K, cmp.Or(r.MinSize, r.K+min(1, r.M-1)))
	}
	return cmp.Or(r.MinSize, r.Width()-r.Width()/2)
}

// Host is a machine that runs OSDs, a monitor, both or neither.
type Host struct {
	Domain    string // its failure domain: its own name, its rack's or its zone's
	OSDs      int
	OSDSizeGB float64 // 0: unknown
	Mon       bool
	Down      bool
	OSDsDown  int // of OSDs, while the host is up
}

func (h Host) inQuorum() bool { return h.Mon && !h.Down }

// osdsUp is the number of its OSDs that serve.
func (h Host) osdsUp() int {
	if h.Down {
		return 0
	}
	return max(h.OSDs-h.OSDsDown, 0)
}

// osdsInPool is the number that count for space, if the host does.
func (h Host) osdsInPool() int { return cmp.Or(h.osdsUp(), h.OSDs) }

// Pool is a pool on its hosts. It never changes, so goroutines may share it.
type Pool struct {
	rule     Rule
	hosts    []Host
	domainOf []int    // by host: an index in domains, or -1 without OSDs in the pool
	domains  []domain // the largest first
	count    int      // of failure domains
	rawGB    float64
	sized    bool  // every OSD's size is known
	missing  []int // hosts without an OSD up whose data could not be rebuilt elsewhere

	spread  int     // the failure domains that may hold a copy, down or not
	down    holders // the failure domains with OSDs that are down
	wholeGB float64 // the usable space with every OSD up

	mons, monsDown int
}

// domain is a failure domain or, where each OSD is one, those of one host.
type domain struct {
	name   string
	osds   int
	count  int
	sizeGB float64 // of each
}

// New lays a pool over hosts. OSDs that are down leave its space if enough failure domains
// remain to rebuild their data; otherwise it keeps its size and is degraded. Either way
// Lose counts their copies as missing, since nothing says that the rebuild has happened.
func New(rule Rule, hosts []Host) *Pool {
	pool := layOut(rule, hosts, false)
	if pool.count < rule.Width() {
		pool = layOut(rule, hosts, true)
	}
	all := make(holders, len(hosts))
	pool.down = holders{}
	for i, host := range hosts {
		all.add(pool, i, host.OSDs)
		pool.down.add(pool, i, host.OSDs-host.osdsUp())
	}
	pool.spread = all.count()
	if pool.sized {
		pool.wholeGB = pool.usableWith(nil)
		if len(pool.down) > 0 {
			whole := slices.Clone(hosts)
			for i := range whole {
				whole[i].Down, whole[i].OSDsDown = false, 0
			}
			pool.wholeGB = max(pool.wholeGB, layOut(rule, whole, false).usableWith(nil))
		}
	}
	return pool
}

// holders counts failure domains, each of which may hold a copy of the same data.
type holders map[holder]int

// holder is a failure domain by its name, or those of one host.
type holder struct {
	domain string
	host   int
}

// add notes some of a host's OSDs.
func (h holders) add(p *Pool, host, osds int) {
	switch {
	case osds <= 0:
	case p.rule.PerOSD:
		h[holder{host: host}] = osds
	default:
		h[holder{p.hosts[host].Domain, -1}] = 1
	}
}

func (h holders) count() (count int) {
	for _, n := range h {
		count += n
	}
	return count
}

func layOut(rule Rule, hosts []Host, keepDown bool) *Pool {
	p := &Pool{rule: rule, hosts: slices.Clone(hosts), domainOf: slices.Repeat([]int{-1}, len(hosts)), sized: true}
	p.domains = make([]domain, 0, len(hosts))
	byName := make(map[string]int, len(hosts))
	for i, host := range hosts {
		if host.Mon {
			p.mons++
			if !host.inQuorum() {
				p.monsDown++
			}
		}
		if host.OSDs <= 0 || host.osdsUp() == 0 && !keepDown {
			continue
		}
		if host.osdsUp() == 0 {
			p.missing = append(p.missing, i)
		}
		osds := host.osdsInPool()
		at, seen := byName[host.Domain]
		if !seen || rule.PerOSD {
			at = len(p.domains)
			byName[host.Domain] = at
			p.domains = append(p.domains, domain{name: host.Domain})
		}
		p.domainOf[i] = at
		p.domains[at] = p.changed(p.domains[at], osds, host.OSDSizeGB)
		p.rawGB += float64(float64(osds) * host.OSDSizeGB)
		p.sized = p.sized && host.OSDSizeGB > 0
	}
	for _, d := range p.domains {
		p.count += d.count
	}
	p.sized = p.sized && p.count > 0
	p.sortDomains()
	return p
}

// changed is the domain with OSDs of one size added or, if negative, taken away.
func (p *Pool) changed(d domain, osds int, osdSizeGB float64) domain {
	d.osds += osds
	if p.rule.PerOSD {
		d.count, d.sizeGB = d.osds, osdSizeGB
	} else {
		d.count, d.sizeGB = min(d.osds, 1), d.sizeGB+float64(float64(osds)*osdSizeGB)
	}
	return d
}

func largestFirst(a, b domain) int { return cmp.Compare(b.sizeGB, a.sizeGB) }

func (p *Pool) sortDomains() {
	order := make([]int, len(p.domains))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(largestFirst(p.domains[a], p.domains[b]), a-b) })
	sorted, rank := make([]domain, len(order)), make([]int, len(order))
	for to, from := range order {
		sorted[to], rank[from] = p.domains[from], to
	}
	p.domains = sorted
	for i, from := range p.domainOf {
		if from >= 0 {
			p.domainOf[i] = rank[from]
		}
	}
}
