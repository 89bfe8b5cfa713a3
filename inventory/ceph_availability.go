package inventory

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/novacalc/novacalc/calc/ceph"
)

// CephAvailability judges losses of hosts for every question, PG by PG. It is for one goroutine.
type CephAvailability struct {
	// Hosts has the cloud's AllHosts in their order, and then those that only ceph.map lists.
	Hosts []CephHost

	cloud     *Cloud
	cluster   *ceph.Cluster
	room      *ceph.Room
	assumed   ceph.Layout // the worst for the PGs' copies, where the inventory leaves their places open; else nil
	estimated string
	pools     []int // those that have OSDs
	down      []int // the OSDs whose data is yet to be rebuilt
	sized     bool
	full      *ceph.OSDFill

	monitors, monitorsUp, unplaced, unplacedUp int

	kinds   []string // by host: its osdKind, once that is known
	impacts map[string]ceph.Impact
}

// CephHost is a machine as Ceph sees it. A disabled host's OSDs still serve.
type CephHost struct {
	Name, Rack, Zone string
	OSDs             []int // indexes in CephCluster's list
	Up               bool
	Monitor          bool
	InQuorum         bool
	OSDsDown         bool // some, and their data is yet to be rebuilt

	assumedOSDs []int // OSDs, and one that it may have
}

// CephAvailability takes Ceph as it stands: the copies on OSDs that are down are missing, unless those are out too.
// Monitors on machines that neither the inventory nor the map lists are taken to be up.
func (c *Cloud) CephAvailability() *CephAvailability {
	m := c.cephModel()
	cluster := m.cluster()
	a := &CephAvailability{cloud: c, cluster: cluster.Cluster, Hosts: c.cephHosts(cluster)}
	a.addMonitors()
	room, refusal := m.asItIs()
	if refusal != nil {
		unmapped := *cluster.Cluster
		unmapped.Crush, unmapped.HasOSDMap = nil, false
		room, _ = ceph.RoomOf(&unmapped) // only a map can be refused
	}
	if a.layOut(room); refusal != nil {
		a.estimated = fmt.Sprintf("Ceph's maps cannot be run: %v", refusal)
	}
	return a.With(c.StoredByPool())
}

func (a *CephAvailability) layOut(room *ceph.Room) {
	osds := room.Layout.Cluster().OSDs
	a.room, a.kinds, a.pools, a.down, a.estimated = room, make([]string, len(a.Hosts)), nil, nil, ""
	for i := range osds {
		if osds[i].DownAndIn() {
			a.down = append(a.down, i)
		}
	}
	for p := range a.cluster.Pools {
		if len(room.Shares(p)) > 0 || slices.ContainsFunc(a.down, func(osd int) bool { return serves(&osds[osd], &a.cluster.Pools[p]) }) {
			a.pools, a.estimated = append(a.pools, p), room.Layout.Estimated()
		}
	}
	a.sized = len(a.pools) > 0 && !slices.ContainsFunc(a.pools, func(p int) bool { return !room.Sized(p) && len(room.Shares(p)) > 0 })
	a.assumed = a.assumeWorst(room.Layout.Cluster())
}

// With is the same with this much stored in each pool.
func (a *CephAvailability) With(storedGB []float64) *CephAvailability {
	if a.impacts != nil && slices.Equal(storedGB, a.room.StoredGB) {
		return a
	}
	changed := *a
	changed.room, changed.impacts = a.room.With(storedGB), map[string]ceph.Impact{}
	changed.full = changed.room.FullOSD()
	return &changed
}

// Rebuilt is the same once Ceph has rebuilt the data of the OSDs that are down, if there are failure domains for that.
func (a *CephAvailability) Rebuilt() *CephAvailability {
	room := a.cloud.cephModel().space().room
	if len(a.down) == 0 || room == nil {
		return a
	}
	rebuilt := *a
	rebuilt.Hosts, rebuilt.impacts = slices.Clone(a.Hosts), nil
	rebuilt.layOut(room)
	return rebuilt.With(a.room.StoredGB)
}

// WithoutMonitors leaves the quorum out of every verdict.
func (a *CephAvailability) WithoutMonitors() *CephAvailability {
	without := *a
	without.monitors = 0
	return &without
}

// HasOSDs reports that some pool has OSDs.
func (a *CephAvailability) HasOSDs() bool { return len(a.pools) > 0 }

// Exact reports that every PG is mapped, so that no host stands for another.
func (a *CephAvailability) Exact() bool { return a.HasOSDs() && a.estimated == "" }

// Degraded reports that some OSD is down, and its data yet to be rebuilt.
func (a *CephAvailability) Degraded() bool { return len(a.down) > 0 }

// Down names the first few hosts with OSDs whose data is yet to be rebuilt; it is empty if there is none.
func (a *CephAvailability) Down() string {
	var names []string
	for _, h := range a.Hosts {
		if h.OSDsDown {
			names = append(names, h.Name)
		}
	}
	return firstFew(names)
}

func (c *Cloud) cephHosts(cluster *hostedCluster) []CephHost {
	all := c.AllHosts()
	hosts := make([]CephHost, len(all))
	for i, h := range all {
		hosts[i] = CephHost{Name: h.Name, Rack: h.Rack, Zone: h.Zone, OSDs: cluster.osdsOf[i], Up: h.Up}
	}
	hosts = append(hosts, c.hostsOnlyInMap(cluster)...)
	for i := range hosts {
		h := &hosts[i]
		h.OSDsDown = slices.ContainsFunc(h.OSDs, func(osd int) bool { return cluster.OSDs[osd].DownAndIn() })
	}
	return hosts
}

// hostsOnlyInMap gives each the rack and zone that the inventory has for the hosts beside it.
func (c *Cloud) hostsOnlyInMap(cluster *hostedCluster) (hosts []CephHost) {
	given := c.Ceph.source.given.OSDs
	if len(given) == 0 {
		return nil
	}
	listed, beside, rackType := map[string]bool{"": true}, map[string]*Host{}, "rack"
	for _, h := range c.AllHosts() {
		if listed[h.Name] = true; len(cluster.osdsOf[h.Index]) == 0 {
			continue
		}
		location := cluster.OSDs[cluster.osdsOf[h.Index][0]].Location
		for kind, name := range location {
			if name == h.Rack && location["rack"] == "" { // an import writes, say, datacenters as racks
				rackType = kind
			}
		}
		beside[location[rackType]] = h
	}
	at := map[string]int{}
	for i, o := range given {
		name, rack := o.HostName(), o.Location[rackType]
		if listed[name] || c.Ceph.source.mapped[name] != nil {
			continue
		}
		if _, seen := at[name]; !seen {
			host := CephHost{Name: name, Rack: rack, Zone: o.Location["zone"]}
			if other := beside[rack]; other != nil && rack != "" {
				host.Rack, host.Zone = cmp.Or(other.Rack, rack), other.Zone
			}
			at[name], hosts = len(hosts), append(hosts, host)
		}
		host := &hosts[at[name]]
		host.OSDs, host.Up = append(host.OSDs, i), host.Up || !o.Down
	}
	return hosts
}

func (a *CephAvailability) addMonitors() {
	c, listed := a.cloud, len(a.cloud.AllHosts())
	down, unplaced := setOf(c.Ceph.MonsDown), setOf(c.Ceph.MonsUnplaced)
	a.monitors, a.unplaced = len(c.Ceph.Mons), len(unplaced)
	for _, name := range c.Ceph.Mons {
		at := slices.IndexFunc(a.Hosts, func(h CephHost) bool { return h.Name == name })
		if inMap := slices.IndexFunc(a.Hosts[listed:], func(h CephHost) bool { return SameMachine(h.Name, name) }); at < 0 && inMap >= 0 {
			at = listed + inMap
		}
		up := !down[name] && (at < 0 || a.Hosts[at].Up)
		if at >= 0 {
			a.Hosts[at].Monitor, a.Hosts[at].InQuorum = true, up
		}
		if up {
			a.monitorsUp++
		}
		if up && unplaced[name] {
			a.unplacedUp++
		}
	}
}

func (a *CephAvailability) osdsOf(hosts []int) (osds []int) {
	for _, h := range hosts {
		osds = append(osds, a.Hosts[h].OSDs...)
	}
	return osds
}

func (a *CephAvailability) assumedOSDsOf(hosts []int) (osds []int) {
	for _, h := range hosts {
		osds = append(osds, a.Hosts[h].assumedOSDs...)
	}
	return osds
}

// copies is the layout that says which PGs keep enough copies.
func (a *CephAvailability) copies() ceph.Layout { return cmp.Or(a.assumed, a.room.Layout) }

// Spare is how many more copies the worst hit PG of these hosts could lose, beyond theirs, and stay active. It is negative if one is inactive.
func (a *CephAvailability) Spare(hosts []int) int { return a.copies().Spare(a.assumedOSDsOf(hosts)) }

// PoolsOn is the same for hosts whose OSDs serve the same pools.
func (a *CephAvailability) PoolsOn(host int) (key string) {
	cluster := a.copies().Cluster()
	for p := range cluster.Pools {
		if slices.ContainsFunc(a.Hosts[host].assumedOSDs, func(osd int) bool { return serves(&cluster.OSDs[osd], &cluster.Pools[p]) }) {
			key += cluster.Pools[p].Name + "\x00"
		}
	}
	return key
}

// Copies is the number of PG copies that a loss of these hosts remaps, which is what judging it costs. An estimate remaps none.
func (a *CephAvailability) Copies(hosts []int) (copies int) {
	if !a.Exact() {
		return 0
	}
	for _, p := range a.cluster.Pools {
		copies += p.PGNum * p.Width()
	}
	return copies * len(a.osdsOf(hosts)) / len(a.cluster.OSDs)
}

// RawGB is the size of the hosts' OSDs. One of unknown size counts as 1.
func (a *CephAvailability) RawGB(hosts []int) (gb float64) {
	for _, h := range hosts {
		for _, osd := range a.Hosts[h].OSDs {
			gb += max(a.cluster.OSDs[osd].SizeGB, 1)
		}
	}
	return gb
}

func (a *CephAvailability) osdKind(hosts []int) string {
	if len(hosts) == 1 && a.kinds[hosts[0]] != "" {
		return a.kinds[hosts[0]]
	}
	kind := a.room.Layout.Kind(a.osdsOf(hosts))
	if a.assumed != nil {
		kind += "|" + a.assumed.Kind(a.assumedOSDsOf(hosts))
	}
	if len(hosts) == 1 {
		a.kinds[hosts[0]] = kind
	}
	return kind
}

// Kind is the same for two losses only if they get the same verdict.
func (a *CephAvailability) Kind(hosts []int) string {
	kind := a.osdKind(hosts)
	for _, h := range hosts {
		if a.Hosts[h].InQuorum {
			kind += "m"
		}
	}
	return kind
}

// Place names the failure domains that these hosts may share with others.
// Hosts of one Kind and Place can stand for each other in a larger loss too.
func (a *CephAvailability) Place(hosts []int) (place string) {
	cluster := a.copies().Cluster()
	var kinds []string
	for _, p := range cluster.Pools {
		if !slices.Contains([]string{"", "osd", "host"}, p.FailureDomain) && !slices.Contains(kinds, p.FailureDomain) {
			kinds = append(kinds, p.FailureDomain)
		}
	}
	for _, h := range hosts {
		for _, kind := range kinds {
			if osds := a.Hosts[h].assumedOSDs; len(osds) > 0 {
				place += cluster.OSDs[osds[0]].Location[kind] + "\x00"
			}
		}
	}
	return place
}

// CephLacksDomains says why a pool has too few failure domains even before a loss. It is empty if each has enough, or no OSDs.
func (c *Cloud) CephLacksDomains() string {
	m := c.cephModel()
	for p, space := range m.space().domains {
		pool := &m.cluster().Pools[p]
		oneEach := pool.PerDomain <= 1 && (m.cluster().Crush == nil || p == c.Ceph.MainPool) && c.takesOf(p) <= 1
		if oneEach && c.Ceph.Pools[p].HoldsGuests() && space.Domains > 0 && space.Domains < pool.Width() {
			return fmt.Sprintf("%s needs %d failure domains (%s) and has %d", c.Ceph.poolName(p, "Ceph"), pool.Width(), pool.FailureDomain, space.Domains)
		}
	}
	return ""
}

// CephWidth is the most copies or chunks that a pool keeps.
func (c *Cloud) CephWidth() (width int) {
	for _, pool := range c.Ceph.source.given.Pools {
		width = max(width, pool.Width())
	}
	return width
}
