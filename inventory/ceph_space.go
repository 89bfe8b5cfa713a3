package inventory

import (
	"fmt"
	"math"
	"slices"

	"github.com/novacalc/novacalc/calc/ceph"
)

// CephSpace is the room in each pool. Its own figures are those of Pool, where most hosts keep their guests' disks.
type CephSpace struct {
	ceph.Space
	Pool   string      `json:"pool"`
	UsedGB float64     `json:"used_gb"` // before replication
	Pools  []PoolSpace `json:"pools"`
	// Estimated is empty if the figures come from Ceph's own maps. Otherwise it says what is not known.
	Estimated string   `json:"estimated"`
	Notes     []string `json:"notes"` // what was assumed, and why a space is unknown, 0 or less than it seems
}

// PoolSpace is a pool's room, and what OpenStack has put in it.
type PoolSpace struct {
	ceph.PoolRoom
	Use        []string `json:"use"`
	CapacityGB float64  `json:"capacity_gb"` // up to nearfull, beside the other pools' data
	// ProvisionedGB is the full size of the guests' disks, which are thin and may hold far less.
	ProvisionedGB float64 `json:"provisioned_gb"`
	// Counts is "stored" where StoredGB was measured or stated, and "provisioned" where ProvisionedGB stands in for it.
	Counts string `json:"counts"`
	Limit  string `json:"-"` // what ends its room, as a clause
}

// poolSpaces is what the hardware alone says of the pools' space.
type poolSpaces struct {
	room    *ceph.Room   // once the OSDs that are down have gone out; nil if there is no layout
	domains []ceph.Space // by pool: the arithmetic of its failure domains
	none    []bool       // by pool: it has too few of them to store anything
	notes   []string
	// incomplete says that the inventory tells more of the space than is counted.
	incomplete bool
}

func (c *Cloud) measurePools(m *cephModel) *poolSpaces {
	cluster := m.cluster()
	s := &poolSpaces{}
	goOut := slices.ContainsFunc(cluster.OSDs, func(o ceph.OSD) bool { return o.DownAndIn() })
	for p := range cluster.Pools {
		spec := &cluster.Pools[p]
		space := ceph.New(spec.Rule, c.poolHosts(cluster, p)).Space()
		// A real rule may need fewer failure domains than copies.
		none := cluster.Crush == nil && spec.PerDomain <= 1 && space.Domains < spec.Width() && (space.Known || space.Domains == 0 && len(cluster.OSDs) > 0)
		s.domains, s.none = append(s.domains, space), append(s.none, none)
		if c.Ceph.Pools[p].HoldsGuests() {
			goOut = goOut && !space.Degraded
			s.notes = append(s.notes, c.poolNotes(cluster, p, space)...)
		}
	}
	if unsized := c.CephUnsized(); unsized != "" {
		s.notes = slices.Insert(s.notes, 0, "Ceph's space is not counted: give osd_size_gb for "+unsized)
		s.incomplete = slices.ContainsFunc(cluster.OSDs, func(o ceph.OSD) bool { return o.SizeGB > 0 })
	}
	rebuilt, layOut := *cluster.Cluster, m.asItIs
	if goOut {
		s.notes = append(s.notes, "Ceph's space is counted without the OSDs that are down, on "+c.CephDown())
		rebuilt.OSDs, layOut = slices.Clone(rebuilt.OSDs), func() (*ceph.Room, error) { return ceph.RoomOf(&rebuilt) }
		for i, o := range rebuilt.OSDs {
			if o.Down {
				rebuilt.OSDs[i].Reweight = 0
			}
		}
	}
	var refusal error
	if s.room, refusal = layOut(); refusal != nil { // Nova's questions still need an answer
		rebuilt.Crush, rebuilt.HasOSDMap, s.incomplete = nil, false, true
		s.room, _ = ceph.RoomOf(&rebuilt)
		s.notes = append(s.notes, fmt.Sprintf("Ceph's space is %s: %v", map[bool]string{true: "not counted", false: "only estimated"}[s.room == nil], refusal))
	}
	return s
}

func (c *Cloud) poolNotes(cluster *hostedCluster, pool int, space ceph.Space) (notes []string) {
	spec, name := &cluster.Pools[pool], c.Ceph.poolName(pool, "Ceph")
	note := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	if len(cluster.OSDs) == 0 {
		return nil
	}
	kind := spec.FailureDomain
	if rackless := c.osdHosts(func(h *Host) bool { return kind == "rack" && cluster.domain(h, kind) == noRack }); rackless != "" {
		note("%s's failure domain is rack, and for its space the hosts without one count as a single rack: give a rack for %s", name, rackless)
	}
	if had := c.Ceph.source.given.Pools[pool].PGNum; spec.PGNum != had {
		note("%s is taken to grow from %d PGs to %d with its new OSDs; if the autoscaler does not do that, raise its pg_num", name, had, spec.PGNum)
	}
	if space.Degraded {
		note("%s is degraded, and counted at its full size: without %s, too few failure domains (%s) are left to rebuild %s", name, c.CephDown(), kind, scheme(spec.Rule))
	}
	switch {
	case cluster.Crush != nil || spec.PerDomain > 1:
		return notes
	case space.Domains == 0 && spec.Class != "":
		note("%s has no usable space: no OSD is of its device class, %s", name, spec.Class)
	case space.Domains < spec.Width():
		note("%s has no usable space: %s need %d failure domains (%s) and the cloud has only %d", name, scheme(spec.Rule), spec.Width(), kind, space.Domains)
	}
	for _, stranded := range space.Stranded {
		note("%s strands %.0f GiB of raw space%s: the other failure domains (%s) are too small to match it",
			stranded.Domain, stranded.RawGB, c.Ceph.inPool(pool), kind)
	}
	return notes
}

func scheme(rule ceph.Rule) string {
	if rule.K > 0 {
		return fmt.Sprintf("%d+%d erasure-coded chunks", rule.K, rule.M)
	}
	return fmt.Sprintf("%d replicas", rule.Width())
}

// poolName is a pool in a sentence. The only one needs no name.
func (c *Ceph) poolName(pool int, only string) string {
	if len(c.Pools) == 1 {
		return only
	}
	return "pool " + c.Pools[pool].Name
}

func (c *Ceph) inPool(pool int) string {
	if len(c.Pools) == 1 {
		return ""
	}
	return " in " + c.poolName(pool, "")
}

// capacityGB is the most that a pool holds beside the others' data, until an OSD is this full. It is infinite if that is not known.
func (s *poolSpaces) capacityGB(room *ceph.Room, pool int, ratio float64) float64 {
	switch {
	case s.none[pool]:
		return 0
	case room == nil:
		return math.Inf(1)
	}
	return math.Round(max(0, room.StoredGB[pool]+room.LeftGB(pool, ratio))*1e6) / 1e6
}

func (s *poolSpaces) with(storedGB []float64) *ceph.Room {
	if s.room == nil {
		return nil
	}
	return s.room.With(storedGB)
}

// CephSpace sizes the pools. One limits guests only where it is Known. OSDs that are
// down give no space, unless too few failure domains are left to rebuild their data.
func (c *Cloud) CephSpace() CephSpace {
	spaces, stored, main := c.cephModel().space(), c.StoredByPool(), c.Ceph.MainPool
	room, ratios := spaces.with(stored), c.Ceph.source.given.Ratios
	space := CephSpace{Space: spaces.domains[main], Pool: c.Ceph.Pools[main].Name, UsedGB: stored[main]}
	space.Notes = append(append([]string{}, spaces.notes...), c.Ceph.Assumed...)
	for p, provisioned := range c.ProvisionedByPool() {
		pool := PoolSpace{Use: append([]string{}, c.Ceph.Pools[p].Use...), ProvisionedGB: provisioned, Counts: c.Ceph.Pools[p].Counts()}
		if pool.PoolRoom = (ceph.PoolRoom{Name: c.Ceph.Pools[p].Name, StoredGB: stored[p], Known: spaces.none[p]}); room != nil && !spaces.none[p] {
			pool.PoolRoom = room.Pool(p)
		}
		if pool.Known {
			pool.CapacityGB, pool.Limit = spaces.capacityGB(room, p, ratios.Nearfull), limitClause(pool.LimitedBy, pool.OSD)
		}
		space.Pools = append(space.Pools, pool)
	}
	if space.Known = space.Pools[main].Known; !space.Known {
		space.Space = ceph.Space{Domains: space.Domains, Degraded: space.Degraded, Stranded: space.Stranded}
		return space
	}
	safe := ratios.Nearfull
	if space.UsableGB > 0 && space.SafeGB < space.NearfullGB {
		safe = min(safe, space.SafeGB/space.UsableGB*ratios.Backfillfull/ceph.Backfillfull)
	}
	at := func(ratio float64) float64 { return spaces.capacityGB(room, main, ratio) }
	space.UsableGB, space.NearfullGB, space.BackfillfullGB, space.SafeGB = at(1), at(ratios.Nearfull), at(ratios.Backfillfull), at(safe)
	if room != nil {
		space.Estimated = room.Layout.Estimated()
	}
	return space
}

// limitClause ends a sentence about how much a pool holds.
func limitClause(kind ceph.LimitKind, osd *ceph.OSDFill) string {
	switch kind {
	case ceph.ByOSD:
		return "before " + osd.String() + " is nearfull"
	case ceph.ByQuota:
		return "within its quota"
	case ceph.ByMaxAvail:
		return "below nearfull, by Ceph's MAX AVAIL"
	}
	return "with too few failure domains"
}
