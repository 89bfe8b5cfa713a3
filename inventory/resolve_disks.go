package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/calc"
	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/units"
)

// Disks are a host's OSDs of one kind.
type Disks struct {
	Count  int
	SizeGB float64 // of each; 0: unknown
	Class  string  // Ceph's device class
	Type   string  // one of calc.OSDTypes, which sets an OSD's RAM and cores
}

// Limits on what a short file can ask for.
const (
	maxHostOSDs = 1000
	maxOSDs     = 2_000_000
)

// diskResolver gives hosts their OSDs, from their own keys and from ceph.map.
type diskResolver struct {
	*resolver
	given   *ceph.Cluster
	inMap   map[string][]int // by host
	classes map[string]bool  // those of the map's OSDs, or else of the pools
	total   int
}

func (r *resolver) newDiskResolver() *diskResolver {
	d := &diskResolver{resolver: r, given: r.cloud.Ceph.source.given, inMap: map[string][]int{}, classes: map[string]bool{}}
	for i, o := range d.given.OSDs {
		d.inMap[o.Host], d.classes[o.Class] = append(d.inMap[o.Host], i), true
	}
	for _, pool := range d.given.Pools {
		if len(d.given.OSDs) == 0 {
			d.classes[pool.Class] = true
		}
	}
	return d
}

// addDisks also says where the host keeps its guests' disks.
func (d *diskResolver) addDisks(h *Host, e *document.Host) {
	sizeGB := or(e.OSDSizeGB, or(e.OSDSizeTB, 0)*units.GiBPerTB)
	h.OutsidePool = or(e.OSDSizeGB, 1) == 0
	switch {
	case e.Disks != nil:
		h.Disks, h.OutsidePool = d.listedDisks(e), false
	case or(e.OSDs, 0) > 0:
		h.Disks = []Disks{{int(*e.OSDs), sizeGB, d.classOf(e.OSDType), cmp.Or(e.OSDType, "hdd")}}
	}
	planned := h.Disks
	if own := d.inMap[h.Name]; own != nil && e.Count == nil {
		mapped := d.compareWithMap(h, e, own, sizeGB)
		d.cloud.Ceph.source.mapped[h.Name], planned = mapped, mapped.added
		d.checkLocation(h, own)
	}
	if d.sumDisks(h, e); h.OSDs == 0 {
		h.OSDSizeGB = sizeGB
	}
	for _, disks := range planned {
		if !h.OutsidePool && !slices.ContainsFunc(d.given.Pools, func(p ceph.PoolSpec) bool { return p.Class == "" || p.Class == disks.Class }) {
			d.hostWarnings.About(h.Name, "no pool uses the "+disks.Class+" OSDs of {}; give their class under disks, or a pool with that device_class")
		}
	}

	h.OnCeph, h.CephPool = d.storage(e) == "ceph" || d.storage(e) == "" && h.OSDs > 0, d.cloud.Ceph.MainPool
	if e.ImagesRBDPool != "" {
		if h.CephPool, h.OnCeph = d.poolNamed(e.KeyAt("images_rbd_pool"), e.ImagesRBDPool), e.Storage != "local"; !h.OnCeph {
			d.hostWarnings.About(h.Name, "images_rbd_pool is not used on {}, with storage: local")
		}
	}
}

func (d *diskResolver) sumDisks(h *Host, e *document.Host) {
	h.OSDType = cmp.Or(e.OSDType, "hdd")
	for i, disks := range h.Disks {
		h.OSDs += disks.Count
		h.OSDSizeGB += (disks.SizeGB - h.OSDSizeGB) * (float64(disks.Count) / float64(h.OSDs))
		if i == 0 {
			h.OSDType = disks.Type
		} else if disks.Type != h.OSDType {
			h.OSDType = "mixed"
		}
	}
	switch d.total += h.OSDs; {
	case e.Flawed():
	case h.OSDs > maxHostOSDs && d.isFirst("osds", e.At().String()):
		d.problems.Addf(e.KeyAt("disks"), "disks: %d OSDs are more than the limit of %d on a host", h.OSDs, maxHostOSDs)
	case d.total > maxOSDs && d.isFirst("osds", ""):
		d.problems.Addf(e.At(), "there are more than the limit of %d OSDs", maxOSDs)
	case h.OSDsDown > h.OSDs:
		d.problems.Addf(e.KeyAt("osds_down"), "osds_down: %d is more than the host's %d osds", h.OSDsDown, h.OSDs)
	}
}

// listedDisks refuses a size beside the list. One from another file is of the OSDs that the list replaces.
func (d *diskResolver) listedDisks(e *document.Host) (list []Disks) {
	for key, given := range map[string]bool{"osd_size_gb": e.OSDSizeGB != nil, "osd_size_tb": e.OSDSizeTB != nil} {
		if at := e.KeyAt(key); given && (at.File == e.KeyAt("disks").File || e.KeyAt("disks").File == e.At().File) && d.isFirst(key, at.String()) {
			d.problems.Addf(at, "%s does not go with disks; give the size of each kind there", key)
		}
	}
	for _, k := range e.Disks {
		disks := Disks{int(or(k.Count, 1)), or(k.SizeGB, or(k.SizeTB, 0)*units.GiBPerTB), k.Class, k.Type}
		if disks.SizeGB == 0 && !k.Flawed() && d.isFirst("disks", k.At().String()) {
			d.problems.Addf(k.At(), "these disks have no size; give size_tb or size_gb")
		}
		disks.Class = cmp.Or(k.Class, d.classOf(cmp.Or(k.Type, e.OSDType)))
		if disks.Type = cmp.Or(k.Type, typeOf(k.Class, e.OSDType)); disks.Count > 0 {
			list = append(list, disks)
		}
	}
	return list
}

// classOf is the device class that Ceph would give a new OSD of this type, which may be empty.
func (d *diskResolver) classOf(osdType string) string {
	switch {
	case osdType == "nvme" && !d.classes["nvme"] && d.classes["ssd"]: // Ceph only tells whether a disk rotates
		return "ssd"
	case osdType == "" && len(d.classes) == 1 && !d.classes[""]:
		return slices.Collect(maps.Keys(d.classes))[0]
	case osdType == "" || osdType == "mixed":
		return "hdd"
	}
	return osdType
}

// typeOf goes by an OSD's class, unless the host's osd_type says more.
func typeOf(class, osdType string) string {
	if !slices.Contains(calc.OSDTypes(), class) || class == "ssd" && osdType == "nvme" {
		return cmp.Or(osdType, "hdd")
	}
	return class
}

// sameSize allows for a drive's nominal size, and for what BlueStore's database adds to it.
func sameSize(a, b float64) bool { return math.Abs(a-b) <= 0.05*max(a, b) }

// compareWithMap sets the host's Disks. Those that ceph.map lacks are added, and OSDs that the host's keys leave out are removed.
func (d *diskResolver) compareWithMap(h *Host, e *document.Host, own []int, sizeGB float64) *mappedHost {
	inMap, meanGB := d.kindsOf(own, e.OSDType)
	count, resized := int(or(e.OSDs, int64(len(own)))), sizeGB > 0 && meanGB > 0 && !sameSize(sizeGB, meanGB)
	switch alike := !slices.ContainsFunc(inMap, func(k Disks) bool { return k.Class != inMap[0].Class || !sameSize(k.SizeGB, meanGB) }); {
	case e.Disks != nil:
	case count == len(own) && !resized:
		h.Disks, h.OutsidePool = inMap, h.OutsidePool && meanGB > 0
		if meanGB == 0 {
			d.setSizes(h, own, sizeGB)
		}
		if !h.OutsidePool {
			return &mappedHost{kept: own}
		}
		return &mappedHost{removed: own}
	case count == 0:
	case alike:
		h.Disks = []Disks{{count, cmp.Or(sizeGB, meanGB), inMap[0].Class, inMap[0].Type}}
	case d.isFirst("unlike disks", e.KeyAt("osds").String()):
		d.problems.Addf(e.KeyAt(map[bool]string{true: "osds", false: "osd_size_gb"}[count != len(own)]),
			"host %s has OSDs of several kinds in ceph.map, so one count and size cannot change them; list all that it is to have, as in disks: [%s]",
			diag.Quote(h.Name), disksInYAML(inMap))
	}
	mapped := &mappedHost{added: slices.Clone(h.Disks)}
	for _, i := range own {
		o := &d.given.OSDs[i]
		if k := slices.IndexFunc(mapped.added, func(k Disks) bool {
			return k.Count > 0 && (k.Class == o.Class || o.Class == "") && sameSize(k.SizeGB, o.SizeGB)
		}); k >= 0 {
			mapped.added[k].Count, mapped.kept = mapped.added[k].Count-1, append(mapped.kept, i)
		} else {
			mapped.removed = append(mapped.removed, i)
			d.hostWarnings.About(fmt.Sprintf("osd.%d", o.ID), "the hosts' keys leave out {} of ceph.map, whose data is taken to move to other OSDs")
		}
	}
	mapped.added = slices.DeleteFunc(mapped.added, func(k Disks) bool { return k.Count == 0 })
	return mapped
}

// setSizes is for OSDs of which the map gives neither size nor weight.
func (d *diskResolver) setSizes(h *Host, own []int, sizeGB float64) {
	for _, i := range own {
		d.given.OSDs[i].SizeGB = sizeGB
	}
	for i := range h.Disks {
		h.Disks[i].SizeGB = sizeGB
	}
}

// kindsOf groups OSDs of the map. The mean leaves out those of unknown size.
func (d *diskResolver) kindsOf(osds []int, osdType string) (kinds []Disks, meanGB float64) {
	sized := 0
	for _, i := range osds {
		o := &d.given.OSDs[i]
		if o.SizeGB > 0 {
			sized++
			meanGB += (o.SizeGB - meanGB) / float64(sized)
		}
		k := slices.IndexFunc(kinds, func(k Disks) bool { return k.Class == o.Class && k.SizeGB == o.SizeGB })
		if k < 0 {
			k, kinds = len(kinds), append(kinds, Disks{0, o.SizeGB, o.Class, osdType})
		}
		if kinds[k].Count++; osdType == "" || osdType == "mixed" {
			kinds[k].Type = typeOf(o.Class, osdType)
		}
	}
	return kinds, meanGB
}

func disksInYAML(kinds []Disks) string {
	var list []string
	for _, k := range kinds {
		list = append(list, fmt.Sprintf("{count: %d, size_gb: %.0f, class: %s}", k.Count, k.SizeGB, k.Class))
	}
	return strings.Join(list, ", ")
}

// checkLocation lets a host's rack complete a tree without racks. It cannot change a CRUSH map.
func (d *diskResolver) checkLocation(h *Host, own []int) {
	for _, i := range own {
		switch o := &d.given.OSDs[i]; {
		case h.Rack == "" || o.Location == nil || o.Location["rack"] == h.Rack:
		case d.given.Crush == nil:
			o.Location = maps.Clone(o.Location)
			o.Location["rack"] = h.Rack
		case o.Location["rack"] != "":
			d.hostWarnings.About(h.Name, "ceph.map has {} in another rack than the inventory does, and Ceph's data is placed by the map")
			return
		}
	}
}
