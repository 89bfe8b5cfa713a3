package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/inventory"
)

// cephChart steps down from the raw disks to what the main pool stores, and shows each pool's room and each OSD's fill.
type cephChart struct {
	*inventory.CephSpace
	Steps   []cephStep
	Rooms   []poolRoom
	Classes []osdClass
	Ratios  ceph.Ratios
}

type cephStep struct {
	Name, Meaning, Class string
	GB, Bar              float64
}

type poolRoom struct {
	inventory.PoolSpace
	Protection string
	Bar        float64 // stored, of stored and left
}

// osdClass is the OSDs of one device class, the fullest first.
type osdClass struct {
	Name             string
	OSDs             int
	Fullest          ceph.OSDFill
	Median, Emptiest float64
	Columns          []osdColumn
}

// FullestName names the fullest OSD in a sentence.
func (c osdClass) FullestName() string { return c.Fullest.String() }

// osdColumn stands for one OSD or, in a large class, for the fullest of a run of them. Lengths are fractions of the chart.
type osdColumn struct {
	X, Width, Top, Height float64
	Class, Title          string
}

func protection(rule ceph.Rule) string {
	if rule.K > 0 {
		return fmt.Sprintf("%d+%d erasure coding", rule.K, rule.M)
	}
	return count(rule.Width(), "replica")
}

func cephChartOf(results Results) *cephChart {
	space, cluster := results.Usage.Ceph, results.Cloud.CephCluster()
	if space == nil {
		return nil
	}
	chart := &cephChart{CephSpace: space, Ratios: cluster.Ratios}
	for i, pool := range space.Pools {
		if pool.Known {
			chart.Rooms = append(chart.Rooms, poolRoom{pool, protection(cluster.Pools[i].Rule), 1 - share(pool.LeftGB.Nearfull, pool.StoredGB+pool.LeftGB.Nearfull)})
		}
	}
	slices.SortStableFunc(chart.Rooms, func(a, b poolRoom) int { return cmp.Compare(b.StoredGB, a.StoredGB) })
	if room, err := results.Cloud.CephRoom(); err == nil { // the space's notes have the error
		chart.Classes = osdClasses(room)
	}
	if !space.Known {
		return chart
	}
	add := func(name, meaning, class string, gb float64) {
		chart.Steps = append(chart.Steps, cephStep{name, meaning, class, gb, share(gb, max(space.RawGB, space.UsedGB))})
	}
	add("Raw", "all its disks together", "muted", space.RawGB)
	add("Usable", "with "+protection(cluster.Pools[results.Cloud.Ceph.MainPool].Rule), "muted", space.UsableGB)
	add("Capacity", "up to Ceph’s nearfull warning", "muted", space.NearfullGB)
	add("Safe", "leaves room to rebuild a lost disk", "muted", space.SafeGB)
	add("Stored", "today", "fill", space.UsedGB)
	return chart
}

// Size gives all of the steps' sizes in one unit.
func (c *cephChart) Size(gb float64) string { return gibBeside(c.RawGB, gb) }

// Level is how far below a chart's top a fill lies.
func (*cephChart) Level(fill float64) string { return width(1 - fill) }

func osdClasses(room *ceph.Room) (classes []osdClass) {
	cluster, byClass := room.Layout.Cluster(), map[string][]ceph.OSDFill{}
	for i, o := range cluster.OSDs {
		if o.SizeGB > 0 && o.Reweight > 0 && !o.Down {
			byClass[o.Class] = append(byClass[o.Class], room.OSD(i))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byClass)) {
		osds := byClass[name]
		slices.SortStableFunc(osds, func(a, b ceph.OSDFill) int { return cmp.Compare(b.Fill, a.Fill) })
		classes = append(classes, osdClass{name, len(osds), osds[0], osds[len(osds)/2].Fill, osds[len(osds)-1].Fill, osdColumns(osds, cluster.Ratios)})
	}
	return classes
}

func osdColumns(osds []ceph.OSDFill, ratios ceph.Ratios) []osdColumn {
	const mostColumns, solid = 120, 0.82
	columns := make([]osdColumn, min(len(osds), mostColumns))
	for i := range columns {
		first, end := i*len(osds)/len(columns), (i+1)*len(osds)/len(columns)
		osd, pitch := &osds[first], 1/float64(len(columns))
		c := osdColumn{(float64(i) + (1-solid)/2) * pitch, solid * pitch, 1 - osd.Fill, osd.Fill, "fill", osd.String() + ": " + percent(osd.Fill)}
		if osd.Fill >= ratios.Full {
			c.Class = string(bad)
		} else if osd.Fill >= ratios.Nearfull {
			c.Class = string(caution)
		}
		if end > first+1 {
			c.Title += ", and " + count(end-first-1, "OSD") + " no fuller"
		}
		columns[i] = c
	}
	return columns
}
