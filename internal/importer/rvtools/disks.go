package rvtools

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/importer/internal/table"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
)

// disk is a row of vDisk, or all of a guest's disks where vDisk lacks them.
type disk struct {
	label       string
	mb          int64
	raw, shared bool
	key         string // the same under each guest that has the disk; may be empty
}

func (g *guest) addDisk(r *row) {
	sharing, bus := table.Key(r.text(colSharing)), table.Key(r.text(colSharedBus))
	d := disk{
		label: r.kept(colDisk), mb: max(r.number(colCapacity, mostDiskMB), 0), raw: r.flag(colRaw),
		shared: strings.Contains(sharing, "multiwriter") || bus == "physicalsharing" || bus == "virtualsharing",
	}
	// Disk Path may be where the guest mounts the disk. Clones keep their disks' UUIDs, so the file is the better key.
	file := ""
	for _, c := range []column{colDiskPath, colPath} {
		if path := r.fullText(c); strings.HasSuffix(path, ".vmdk") {
			file = path
		}
	}
	switch key := cmp.Or(r.text(colLUN), file, r.text(colDiskUUID)); {
	case key != "" && (d.shared || d.raw):
		d.key = fmt.Sprint(g.cluster.export, "/", g.cluster.vcenter, "/", d.mb, "/", key)
	case file != "" && !r.has(colSharing) && g.cluster.cluster != "": // older versions do not say which disks are shared
		d.key = fmt.Sprint(g.cluster.place, "/", d.mb, "/", file)
	}
	const mostDisks = 1000
	if len(g.disks) == mostDisks {
		r.check(colVM, fmt.Errorf("the guest has more than the limit of %d disks", mostDisks))
	} else if !g.listedMore || !slices.Contains(g.disks, d) {
		g.disks = append(g.disks, d)
	}
}

// ownDiskMB is vInfo's best figure. Provisioned has the swap file and snapshots too.
func (g *guest) ownDiskMB() int64 {
	for _, mb := range []int64{g.totalDisk, g.provisioned, g.inUse} {
		if mb != absent {
			return mb
		}
	}
	return absent
}

// settleDisks gives the guests of one export their disks, and notes those that do not count at their capacity.
func settleDisks(guests []*guest) {
	var gaps diag.Warnings
	sized := false
	for _, g := range guests {
		g.settleDisks(&gaps)
		sized = sized || g.moves() && slices.ContainsFunc(g.disks, func(d disk) bool { return d.mb > 0 })
	}
	if !sized && len(gaps.Lines()) > 0 {
		noteGap(guests, inventory.NoDisks, fmt.Sprintf("the sheet vInfo has no sizes in the column %q or %q, nor vDisk in %q", colTotalDisk, colProvisioned, colCapacity))
		return
	}
	for _, gap := range gaps.Lines() {
		noteGap(guests, inventory.DiskSize, gap)
	}
}

// settleDisks takes from vInfo what vDisk lacks.
func (g *guest) settleDisks(gaps *diag.Warnings) {
	var listed, raw int64
	for _, d := range g.disks {
		if listed += d.mb; d.raw {
			raw += d.mb
		}
	}
	rows := int64(len(g.disks))
	agrees := func(mb int64) bool { return max(g.totalDisk-mb, mb-g.totalDisk) <= rows } // each is rounded
	switch {
	case !g.moves():
		g.disks = []disk{{mb: max(g.totalDisk, 0)}}
	case listed == 0 && g.ownDiskMB() == absent:
		if g.diskCount != 0 {
			gaps.About(g.name, "the export has no disk size for {}, so no storage counts")
		}
	case listed == 0:
		if g.disks = []disk{{mb: g.ownDiskMB()}}; g.totalDisk == absent && g.provisioned != absent {
			gaps.About(g.name, "the export has no disk capacity for {}, so Provisioned counts, with swap files and snapshots")
		} else if g.totalDisk == absent {
			gaps.About(g.name, "the export has no disk capacity for {}, so only In Use counts, though thin disks may fill")
		}
	case g.totalDisk == absent || agrees(listed) || agrees(listed-raw):
	case g.totalDisk > listed && (g.diskCount == absent || g.diskCount > rows):
		g.disks = append(g.disks, disk{mb: g.totalDisk - listed})
		g.note(inventory.Mismatch, "its disks are %d MiB in vDisk and %d in vInfo, which counts", listed, g.totalDisk)
	default:
		g.note(inventory.Mismatch, "its disks are %d MiB in vInfo and %d in vDisk, which counts", g.totalDisk, listed)
	}
}

// diskOwners gives each disk that several guests may have to the first of them that is on, or else to the first.
type diskOwners map[string]*diskOwner

type diskOwner struct {
	*guest
	guests  int
	counted bool
}

func ownersOf(guests []*guest) diskOwners {
	owners := diskOwners{}
	for _, g := range guests {
		for _, d := range g.disks {
			if d.key == "" {
				continue
			}
			if owners[d.key] == nil {
				owners[d.key] = &diskOwner{guest: g}
			}
			owner := owners[d.key]
			if owner.guests++; owner.kind != inventory.PoweredOn && g.kind == inventory.PoweredOn {
				owner.guest = g
			}
		}
	}
	return owners
}

// count gives the disks that move with a guest, in MiB and as Cinder's volumes of whole GiB, and notes the rest.
func (owners diskOwners) count(g *guest) (mb, gb int64) {
	for _, d := range g.disks {
		owner := owners[d.key]
		if d.raw || d.shared || owner != nil && owner.guests > 1 {
			g.noteDisk(d, owner)
		}
		if d.raw || owner != nil && (owner.guest != g || owner.counted) {
			continue
		}
		if mb, gb = mb+d.mb, gb+(d.mb+1023)/1024; owner != nil {
			owner.counted = true
		}
	}
	return mb, gb
}

func (g *guest) noteDisk(d disk, owner *diskOwner) {
	what := cmp.Or(d.label, "a disk") + " of " + units.GiB(float64(d.mb)/1024)
	switch {
	case d.raw && owner != nil && owner.guest != g:
		g.note(inventory.RawDisk, "%s, the same as %s has", what, owner.name)
	case d.raw:
		g.note(inventory.RawDisk, "%s", what)
	case owner == nil:
		g.note(inventory.SharedDisk, "%s, counted for each guest since vDisk has no Path or Disk UUID", what)
	case owner.guest != g:
		g.note(inventory.SharedDisk, "%s, counted with %s", what, owner.name)
	default:
		g.note(inventory.SharedDisk, "%s", what)
	}
}
