package storage

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/internal/document"
)

// Loss is what happens when OSDs stop at once and then go out, together with any that are down already.
type Loss struct {
	Names []string `json:"names"` // empty for those that are down already
	OSDs  int      `json:"osds"`

	ceph.Impact // its Pools are left out of all hosts' losses but the worst

	Quorum *ceph.Quorum `json:"quorum"` // nil if the monitors are not known
	// StaysIn says why Ceph would not mark the OSDs out by itself. It is only given for a named loss.
	StaysIn string `json:"stays_in,omitzero"`
}

// downAndIn is the OSDs that are down and whose data is yet to be rebuilt.
func (c *Cluster) downAndIn() (s selection) {
	for i, o := range c.spec().OSDs {
		if o.DownAndIn() {
			s.osds = append(s.osds, i)
		}
	}
	return s
}

func (c *Cluster) lose(lost selection, names ...string) Loss {
	pools := c.room.Layout.Lose(ceph.Outage{Out: lost.osds}, c.room.StoredGB)
	return Loss{Names: names, OSDs: len(lost.osds), Impact: c.room.Sum(pools), Quorum: c.quorum(lost.hosts)}
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func (c *Cluster) quorum(lost []*host) *ceph.Quorum {
	left, unplaced := 0, 0
	for _, m := range c.monitors {
		if m.down || slices.Contains(lost, m.host) {
			continue
		}
		if left++; m.host == nil {
			unplaced++
		}
	}
	return ceph.NewQuorum(len(c.monitors), left, unplaced, len(lost))
}

// HostLosses judges the loss of each host with OSDs, the worst first. Unless every one is asked for,
// a large cluster gets only the largest host of each device class. Hosts is how many there are in all.
func (c *Cluster) HostLosses(every bool) (losses []Loss, hosts int) {
	osds, down := c.spec().OSDs, c.downAndIn()
	candidates := slices.DeleteFunc(slices.Clone(c.hosts), func(h *host) bool {
		return !slices.ContainsFunc(h.osds, func(i int) bool { return !osds[i].Down })
	})
	if hosts = len(candidates); !every && c.large() {
		candidates = c.largestOfEachClass(candidates)
	}
	for _, h := range candidates {
		losses = append(losses, c.lose(wholeHosts(h).and(down), h.name))
	}
	fill := func(l Loss) float64 { return cmp.Or(l.Fullest, &ceph.OSDFill{}).Fill }
	slices.SortStableFunc(losses, func(a, b Loss) int {
		return cmp.Or(b.Lost-a.Lost, trueFirst(a.Quorum.Lost(), b.Quorum.Lost()), b.Inactive-a.Inactive, trueFirst(b.RecoveryFits, a.RecoveryFits),
			b.StayUndersized-a.StayUndersized, cmp.Compare(fill(b), fill(a)), b.Moved-a.Moved)
	})
	return losses, hosts
}

// large says that every host's loss, and the advice, would take noticeably longer than the rest of the answer.
func (c *Cluster) large() bool {
	const mostOSDs, mostCopies = 500, 50_000
	copies := 0
	for _, p := range c.spec().Pools {
		copies += p.PGNum * p.Width()
	}
	return len(c.spec().OSDs) > mostOSDs || copies > mostCopies && c.room.Layout.Estimated() == ""
}

func (c *Cluster) largestOfEachClass(hosts []*host) []*host {
	most, largest := map[string]float64{}, map[string]*host{}
	for _, h := range hosts {
		sizes := map[string]float64{}
		for _, i := range h.osds {
			o := &c.spec().OSDs[i]
			if sizes[o.Class] += max(o.SizeGB, 1); sizes[o.Class] > most[o.Class] {
				most[o.Class], largest[o.Class] = sizes[o.Class], h
			}
		}
	}
	chosen := slices.Collect(maps.Values(largest))
	return slices.DeleteFunc(hosts, func(h *host) bool { return !slices.Contains(chosen, h) })
}

// bucketTypes are Ceph's own, the smallest first.
var bucketTypes = strings.Fields("host chassis rack row pdu pod room datacenter zone region root")

// staysIn follows the monitors' reasons not to mark down OSDs out.
func (c *Cluster) staysIn(down []int) string {
	const minInRatio = 0.75 // mon_osd_min_in_ratio
	osds, stored := c.spec().OSDs, cmp.Or(c.section.Map, &document.CephMap{})
	stops, in, serving := map[int]bool{}, 0, map[[2]string]bool{}
	for _, i := range down {
		stops[osds[i].ID] = true
	}
	if slices.Contains(stored.Flags, "noout") ||
		slices.ContainsFunc(stored.OSDs, func(o *document.OSD) bool { return stops[int(*o.ID)] && slices.Contains(o.Flags, "noout") }) {
		return "noout is set"
	}
	kinds := bucketTypes[max(slices.Index(bucketTypes, cmp.Or(c.section.DownOutSubtreeLimit, "rack")), 0):]
	for _, o := range osds {
		for _, kind := range kinds {
			bucket := [2]string{kind, o.Location[kind]}
			serving[bucket] = serving[bucket] || !o.Down && !stops[o.ID]
		}
		in += int(min(o.Reweight, 1))
	}
	for _, kind := range kinds {
		for _, i := range down {
			if name := osds[i].Location[kind]; name != "" && !strings.HasPrefix(name, "(") && !serving[[2]string{kind, name}] { // "(no rack)" is no bucket
				return "the whole " + kind + " " + name + " is down"
			}
		}
	}
	if float64(in) < minInRatio*float64(len(osds)) {
		return "under 75% of all OSDs are in"
	}
	return ""
}

// Domains gives the failure domains that hold a pool, the one with most of its PGs first, and whether the pool heals without that one.
func (c *Cluster) Domains(pool int) (names []string, heals bool) {
	spec, osds := &c.spec().Pools[pool], c.spec().OSDs
	domainOf := func(osd int) string {
		if spec.PerOSD {
			return "osd." + strconv.Itoa(osds[osd].ID)
		}
		return osds[osd].Location[spec.FailureDomain]
	}
	pgs := map[string]int{}
	for _, share := range c.room.Shares(pool) {
		pgs[domainOf(share.OSD)] += share.PGs
	}
	names = slices.SortedFunc(maps.Keys(pgs), func(a, b string) int { return cmp.Or(pgs[b]-pgs[a], cmp.Compare(a, b)) })
	if len(names) == 0 || names[0] == "" || len(names) > 2*spec.Width() {
		return names, true
	}
	var lost ceph.Outage
	for i := range osds {
		if domainOf(i) == names[0] {
			lost.Out = append(lost.Out, i)
		}
	}
	return names, c.room.Layout.Lose(lost, c.room.StoredGB)[pool].StayUndersized == 0
}
