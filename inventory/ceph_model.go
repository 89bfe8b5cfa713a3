package inventory

import (
	"cmp"
	"hash/maphash"
	"maps"
	"slices"
	"sync"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/calc/ceph/crush"
)

// cephSource is what the files say of Ceph. A cloud and all its changed copies share one.
type cephSource struct {
	given  *ceph.Cluster          // the pools, and the OSDs of ceph.map
	mapped map[string]*mappedHost // by name
	// stale says that a pool was changed after the import, so that the OSDs' measured use is left out.
	stale bool

	mutex  sync.Mutex
	recent []*cephModel // the last used comes last
}

// mappedHost is how a host's keys differ from its OSDs in ceph.map. OSDs are indexes in the cluster's list.
type mappedHost struct {
	kept, removed []int
	added         []Disks
}

// cephModel is Ceph on one list of hosts. Each part is made on first use.
type cephModel struct {
	key     uint64
	cluster func() *hostedCluster
	asItIs  func() (*ceph.Room, error)
	space   func() *poolSpaces
}

type hostedCluster struct {
	*ceph.Cluster
	osdsOf [][]int // by host
}

// keptModels is enough for the numbers of nodes that a search goes back and forth between.
const keptModels = 8

var hostSeed = maphash.MakeSeed()

// cephModel goes by what the hosts say of their OSDs, so any copy of the cloud that leaves those alone shares it.
func (c *Cloud) cephModel() *cephModel {
	type facts struct {
		name, rack, zone string
		up               bool
		osdsDown         int
	}
	var key uint64
	mix := func(hash uint64) { key = (key ^ hash) * 0x100000001b3 }
	hosts := c.AllHosts()
	for _, h := range hosts {
		mix(maphash.Comparable(hostSeed, facts{h.Name, h.Rack, h.Zone, h.Up || h.OSDs == 0, h.OSDsDown}))
		for _, disks := range h.Disks {
			mix(maphash.Comparable(hostSeed, disks))
		}
	}
	s := c.Ceph.source
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var m *cephModel
	if i := slices.IndexFunc(s.recent, func(m *cephModel) bool { return m.key == key }); i >= 0 {
		m = s.recent[i]
		s.recent = slices.Delete(s.recent, i, i+1)
	} else {
		m, s.recent = newCephModel(&Cloud{Ceph: c.Ceph, Hosts: slices.Clone(hosts)}, key), s.recent[max(0, len(s.recent)+1-keptModels):]
	}
	s.recent = append(s.recent, m)
	return m
}

func newCephModel(c *Cloud, key uint64) *cephModel {
	m := &cephModel{key: key, cluster: sync.OnceValue(c.buildCluster)}
	m.asItIs = sync.OnceValues(func() (*ceph.Room, error) { return ceph.RoomOf(m.cluster().Cluster) })
	m.space = sync.OnceValue(func() *poolSpaces { return c.measurePools(m) })
	return m
}

// CephCluster is the imported map, if there is one, with the OSDs that only the hosts' keys give.
// Its pools are in the order of Ceph.Pools.
func (c *Cloud) CephCluster() *ceph.Cluster { return c.cephModel().cluster().Cluster }

// CephOSDs lists the OSDs of each host, as indexes in CephCluster's list.
func (c *Cloud) CephOSDs() [][]int { return c.cephModel().cluster().osdsOf }

// CephRoom is CephCluster's layout with the data stored now. OSDs that are down keep their place in it.
// It fails on a map that uses something novacalc does not run.
func (c *Cloud) CephRoom() (*ceph.Room, error) {
	room, err := c.cephModel().asItIs()
	if err != nil {
		return nil, err
	}
	return room.With(c.StoredByPool()), nil
}

func (c *Cloud) buildCluster() *hostedCluster {
	source := c.Ceph.source
	cluster, count := *source.given, 0
	for _, h := range c.Hosts {
		count += h.OSDs
	}
	cluster.OSDs = append(make([]ceph.OSD, 0, max(count, len(cluster.OSDs))), cluster.OSDs...)
	osdsOf, indexes, places := make([][]int, len(c.Hosts)), make([]int, 0, count), newOSDPlaces(source.given.OSDs, c.Hosts)
	for i, h := range c.Hosts {
		first, planned := len(indexes), h.Disks
		if mapped := source.mapped[h.Name]; mapped != nil {
			indexes, planned = append(indexes, mapped.kept...), mapped.added
			for _, osd := range mapped.removed {
				cluster.OSDs[osd].Reweight = 0
			}
		}
		for _, disks := range planned {
			if h.OutsidePool {
				break
			}
			osd := ceph.OSD{Host: h.Name, SizeGB: disks.SizeGB, Reweight: crush.One, PrimaryAffinity: crush.One, Planned: true}
			osd.Class, osd.Location = disks.Class, places.locate(h, disks.Class)
			for range disks.Count {
				if n := len(cluster.OSDs); n > 0 {
					osd.ID = cluster.OSDs[n-1].ID + 1
				}
				indexes, cluster.OSDs = append(indexes, len(cluster.OSDs)), append(cluster.OSDs, osd)
			}
		}
		osdsOf[i] = slices.Clip(indexes[first:])
		h.markDown(cluster.OSDs, osdsOf[i])
	}
	cluster.Pools = slices.Clone(cluster.Pools)
	newNodes := slices.ContainsFunc(c.Hosts, func(h *Host) bool { return h.added && h.OSDs > 0 })
	for p := range cluster.Pools {
		if newNodes { // MAX AVAIL is that of the cluster without them
			cluster.Pools[p].MaxAvailGB = nil
		}
		growPGs(&cluster.Pools[p], source.given.OSDs, cluster.OSDs)
	}
	return &hostedCluster{&cluster, osdsOf}
}

// growPGs doubles an imported pool's PGs each time its OSDs double, as the autoscaler
// or the operator would. With its old PGs, it could not fill the new OSDs.
func growPGs(pool *ceph.PoolSpec, before, after []ceph.OSD) {
	if len(before) == 0 || len(after) == len(before) {
		return
	}
	count := func(osds []ceph.OSD) (n int) {
		for i := range osds {
			if osds[i].Reweight > 0 && serves(&osds[i], pool) {
				n++
			}
		}
		return n
	}
	for had, has := count(before), count(after); had > 0 && 2*had <= has; had *= 2 {
		pool.PGNum, pool.PGPNum = 2*pool.PGNum, 2*pool.PGPNum
	}
}

// markDown makes a host's OSDs agree with its up and osds_down. Where the map does not say which are down, the largest are.
func (h *Host) markDown(osds []ceph.OSD, own []int) {
	wanted, down, downAndIn := h.OSDsDown, 0, 0
	if !h.Up {
		wanted = len(own)
	}
	for _, i := range own {
		if osds[i].Down {
			down++
			downAndIn += int(min(osds[i].Reweight, 1))
		}
	}
	if wanted <= down && wanted >= downAndIn {
		return
	}
	for _, i := range slices.SortedStableFunc(slices.Values(own), func(a, b int) int { return cmp.Compare(osds[b].SizeGB, osds[a].SizeGB) }) {
		switch o := &osds[i]; {
		case !o.Down && down < wanted:
			o.Down, down = true, down+1
		case o.DownAndIn() && downAndIn > wanted:
			o.Down, downAndIn = false, downAndIn-1
		}
	}
}

// osdPlaces finds where in the imported tree an operator would put a new OSD: beside those most like it.
type osdPlaces map[osdPlace]ceph.Location

// osdPlace leaves empty what may be anything.
type osdPlace struct{ host, rack, class string }

func newOSDPlaces(osds []ceph.OSD, hosts []*Host) osdPlaces {
	places, rackOf := osdPlaces{}, map[string]string{}
	if len(osds) == 0 {
		return places
	}
	for _, h := range hosts { // a host's rack may stand for a room or a datacenter of the tree
		rackOf[h.Name] = h.Rack
	}
	for _, o := range osds {
		if o.Location == nil || o.Weight == 0 {
			continue
		}
		racks := []string{"", o.Location["rack"]}
		if rack := rackOf[o.Host]; rack != o.Location["rack"] && slices.Contains(slices.Collect(maps.Values(o.Location)), rack) {
			racks = append(racks, rack)
		}
		for _, rack := range racks {
			places[osdPlace{"", rack, o.Class}], places[osdPlace{"", rack, ""}] = o.Location, o.Location
		}
		places[osdPlace{o.Host, "", o.Class}], places[osdPlace{o.Host, "", ""}] = o.Location, o.Location
	}
	return places
}

func (places osdPlaces) locate(h *Host, class string) ceph.Location {
	rack := cmp.Or(h.Rack, noRack)
	if len(places) == 0 {
		return ceph.Location{"host": h.Name, "rack": rack, "zone": h.Zone, "root": "default"}
	}
	for _, place := range []osdPlace{{h.Name, "", class}, {h.Name, "", ""}} {
		if own := places[place]; own != nil {
			return own
		}
	}
	var location ceph.Location
	for _, place := range []osdPlace{{}, {"", rack, ""}, {"", "", class}, {"", rack, class}} {
		if like := places[place]; like != nil {
			location = like
		}
	}
	location = maps.Clone(location)
	for kind, name := range map[string]string{"rack": rack, "zone": h.Zone} {
		if location[kind] != "" && (kind == "rack" || places[osdPlace{"", rack, ""}] == nil) {
			location[kind] = name
		}
	}
	location["host"] = h.Name
	return location
}
