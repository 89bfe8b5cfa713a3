package rvtools

import (
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/importer/internal/table"
	"github.com/novacalc/novacalc/inventory"
)

// index finds the guests of one export. Clones may share a UUID, vCenters an id, and anything a name.
type index struct {
	byUUID, byID, byName map[string][]*guest
	byHost               map[string]*cluster
}

// mostAlike bounds the guests that are compared with one row.
const mostAlike = 256

func (x *index) add(g *guest) {
	if x.byName == nil {
		*x = index{map[string][]*guest{}, map[string][]*guest{}, map[string][]*guest{}, map[string]*cluster{}}
	}
	put := func(by map[string][]*guest, key string) {
		if key != "" && len(by[key]) < mostAlike {
			by[key] = append(by[key], g)
		}
	}
	put(x.byUUID, g.uuid)
	put(x.byID, g.id)
	put(x.byName, g.name)
	x.byHost[g.host] = g.cluster
}

func differ(a, b string) bool { return a != "" && b != "" && a != b }

// with gives the guests that a row may be about: by UUID, by id within a vCenter, and by name last.
func (x *index) with(id identity) []*guest {
	for _, found := range [][]*guest{x.byUUID[id.uuid], x.byID[id.id], x.byName[id.name]} {
		found = keep(found, func(g *guest) bool {
			return !differ(g.vcenter, id.vcenter) && !differ(g.uuid, id.uuid) && !differ(g.id, id.id)
		})
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

func keep(guests []*guest, wanted func(*guest) bool) []*guest {
	unwanted := func(g *guest) bool { return !wanted(g) }
	if !slices.ContainsFunc(guests, unwanted) {
		return guests
	}
	return slices.DeleteFunc(slices.Clone(guests), unwanted)
}

// guestsOf tells namesakes apart by where they run.
func (x *index) guestsOf(r *row) []*guest {
	found := x.with(r.identity())
	for _, same := range []func(*guest) bool{
		func(g *guest) bool { return g.name == r.text(colVM) },
		func(g *guest) bool { return g.cluster.datacenter == r.text(colDatacenter) },
		func(g *guest) bool { return g.cluster.cluster == r.text(colCluster) },
		func(g *guest) bool { return g.host == r.text(colHost) },
	} {
		if len(found) < 2 {
			break
		} else if fewer := keep(found, same); len(fewer) > 0 {
			found = fewer
		}
	}
	return found
}

// eachOfGuests reads the rows of a sheet that adds to vInfo's guests.
func (e *estate) eachOfGuests(s *sheet, read func(*guest, *row)) {
	s.each(colVM, &e.problems, func(r *row) {
		name := r.text(colVM)
		switch found := e.index.guestsOf(r); {
		case len(found) == 0:
			if s.kind == vDisk && name != "" && !table.IsTotalLabel(name) && r.text(colCapacity) != "" {
				e.gaps.About(strings.Clone(name), "vDisk has disks of {}, but vInfo has no such guest or gives other ids; those rows are not counted")
			}
		case len(found) > 1 && s.kind == vDisk && found[0].ownDiskMB() != absent:
			for _, g := range found {
				g.note(inventory.Mismatch, "vDisk cannot tell it from a namesake, so vInfo's figure counts")
			}
		case found[0].moves():
			if g := found[0]; differ(g.name, name) && s.kind == vDisk {
				g.note(inventory.Mismatch, "vDisk has its id under the name %s", diag.Quote(name))
			}
			read(found[0], r)
		}
	})
}
