package importer

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/novacalc/novacalc/internal/importer/internal/records"
)

func (b *builder) addCeph(storage string) {
	section := b.Ceph.Ceph
	for _, monitor := range b.Ceph.Monitors {
		name := b.hostOfMonitor(monitor)
		if section.Mons = append(section.Mons, name); monitor.Down {
			section.MonsDown = append(section.MonsDown, name)
		}
	}
	if section.Map != nil {
		for _, osd := range section.Map.OSDs {
			osd.Host = b.hostOfOSD(osd.Host)
		}
	}
	// OpenStack cannot see OSDs. Without this, plans would take its hosts to have none.
	if len(b.deployed) > 0 && storage != "local" && !b.knowsOSDs() {
		section.External = new(false)
	}
	if !reflect.ValueOf(section).IsZero() {
		b.doc.Ceph = &section
	}
}

// knowsOSDs reports whether a file says how many OSDs any host has.
func (b *builder) knowsOSDs() bool {
	return slices.ContainsFunc(slices.Concat(b.deployed, b.added), func(h *host) bool { return h.facts.OSDs != nil })
}

// hostOfOSD tries the short name too, since Ceph's network may have a domain of its own.
func (b *builder) hostOfOSD(name string) string {
	short, _ := shorten(name)
	for _, hosts := range [][]*host{b.directory.find(name), b.directory.find(short)} {
		if len(hosts) == 1 {
			return hosts[0].Name
		}
	}
	return name
}

// hostOfMonitor goes by the monitor's name, and then by its address. Some deployment
// tools name a monitor by its address. One that fits no single host keeps its own name.
func (b *builder) hostOfMonitor(monitor records.Monitor) string {
	byIP := slices.DeleteFunc(slices.Clone(b.hosts), func(h *host) bool { return h.IP == "" || h.IP != monitor.IP && h.IP != monitor.Name })
	for _, hosts := range [][]*host{b.directory.find(monitor.Name), b.directory.find(monitor.Host), byIP} {
		if len(hosts) == 1 {
			return hosts[0].Name
		}
	}
	return monitor.Name
}

// decideStorage goes by DISK_GB, for which Nova's rbd driver reports the whole
// cluster's raw size. Identical hosts have identical disks, so equal totals alone prove nothing.
func (b *builder) decideStorage(stated string) {
	alike := map[int64][]string{}
	for _, h := range b.hosts {
		if h.Storage = cmp.Or(h.Storage, stated); h.Storage == "" && positive(h.DiskGB) != nil && h.tree != nil {
			alike[*h.DiskGB] = append(alike[*h.DiskGB], h.Name)
		}
	}
	raw := b.Ceph.RawGB
	if raw == nil {
		b.warnOfEqualDisks(alike)
		return
	}
	var assumed, local []string
	for _, h := range b.hosts {
		if h.Storage != "" || positive(h.DiskGB) == nil {
			continue
		}
		// The raw size moves as OSDs go in and out, and the files may be of different times.
		const rounding, drift = 0.005, 0.35
		switch off := math.Abs(*raw - float64(*h.DiskGB)); {
		case off <= max(1, *raw*rounding):
			h.Storage = "ceph"
		case h.tree == nil:
		case len(alike[*h.DiskGB]) > 1 && b.haveOSDs(alike[*h.DiskGB]) && (off <= *raw*drift || b.Ceph.HasGuestsDisks):
			h.Storage, assumed = "ceph", append(assumed, h.Name)
		case positive(h.OSDs) != nil:
			h.Storage, local = "local", append(local, h.Name)
		default:
			h.Storage = "local"
		}
	}
	b.warnOf("some hosts report one DISK_GB, which is taken to be Ceph's although it is not its raw size", assumed,
		"save the files at one time, or choose with --storage ceph or --storage local")
	b.warnOf("some hosts with OSDs keep guests' disks locally, for their DISK_GB is not Ceph's raw size", local, "")
}

func (b *builder) haveOSDs(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return positive(b.byName[name].OSDs) != nil })
}

// warnOfEqualDisks is for hosts without OSDs that may share a Ceph of which no file tells.
func (b *builder) warnOfEqualDisks(undecided map[int64][]string) {
	maps.DeleteFunc(undecided, func(_ int64, names []string) bool { return b.haveOSDs(names) })
	var commonest int64
	for size, names := range undecided {
		if cmp.Or(cmp.Compare(len(names), len(undecided[commonest])), cmp.Compare(size, commonest)) > 0 {
			commonest = size
		}
	}
	if names := undecided[commonest]; len(names) > 1 {
		b.warnOf(fmt.Sprintf("%d hosts report the same %d GiB of disk, which is taken to be each one's own", len(names), commonest), names,
			"if it is one Ceph pool, add the output of `ceph osd df tree -f json` or --storage ceph; if not, --storage local")
	}
}
