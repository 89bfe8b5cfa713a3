package rvtools

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/importer/internal/table"
	"github.com/novacalc/novacalc/inventory"
)

// maxGuests counts those that move. Templates and the like may be half as many again.
const maxGuests = 100_000

// guest is a row of vInfo, with what the other sheets add.
type guest struct {
	identity
	host, os             string
	kind                 string // one of inventory.SourceKinds
	cluster              *cluster
	vcpus, ramMB         int64
	provisioned, inUse   int64 // MiB or absent, like totalDisk
	totalDisk, diskCount int64
	ruleKinds, ruleNames string

	disks      []disk
	listedMore bool // the export has its rows twice
	isRepeat   bool // of a guest in another export
	notes      []note
}

// identity is equal for two rows about one guest, if it has an id.
type identity struct{ vcenter, uuid, id, name string }

type note struct{ kind, detail string }

func (g *guest) moves() bool {
	return !g.isRepeat && (g.kind == inventory.PoweredOn || g.kind == inventory.PoweredOff || g.kind == inventory.NoSize)
}

func (g *guest) note(kind, format string, args ...any) {
	const most = 60
	if n := (note{kind, fmt.Sprintf(format, args...)}); len(g.notes) < most && !slices.Contains(g.notes, n) {
		g.notes = append(g.notes, n)
	}
}

// place tells clusters of the same name apart.
type place struct{ export, vcenter, datacenter, cluster string }

// cluster gathers what the workload says of one. Guests on a host outside any have one without a name.
type cluster struct {
	place
	server string
	load   load
	source document.Source
}

// estate is what all exports hold.
type estate struct {
	guests   []*guest
	moving   int
	clusters []*cluster
	byPlace  map[place]*cluster
	known    map[identity]*guest
	hosts    map[[2]string]bool // by vCenter and name
	problems diag.Problems

	// Of the export at hand:
	export *export
	first  int // in guests
	index  index
	gaps   diag.Warnings
}

func newEstate() *estate {
	return &estate{byPlace: map[place]*cluster{}, known: map[identity]*guest{}, hosts: map[[2]string]bool{}}
}

func (e *estate) read(x *export) {
	e.export, e.first, e.index, e.gaps = x, len(e.guests), index{}, diag.Warnings{}
	for _, s := range x.sheets {
		switch {
		case e.problems.Len() > 0:
		case s.kind == vInfo:
			e.readInfo(s)
		case s.kind == vDisk && e.canRead(s, colVM, colCapacity):
			e.eachOfGuests(s, (*guest).addDisk)
		case (s.kind == vCPU || s.kind == vMemory) && s.has(colVM) && s.hasAny(colReservation, colLimit):
			e.eachOfGuests(s, (*guest).noteResources)
		case s.kind == vHost && e.canRead(s, colHost, colCores, colLoad):
			e.readHosts(s)
		}
	}
	own := e.guests[e.first:]
	settleDisks(own)
	for _, gap := range e.gaps.Lines() {
		noteGap(own, inventory.Mismatch, gap)
	}
}

// noteGap tells every cluster of an export what that lacks, so that it shows whichever is selected.
func noteGap(guests []*guest, kind, gap string) {
	told := map[*cluster]bool{}
	for _, g := range guests {
		if c := g.cluster; !told[c] {
			told[c], c.source.Notes = true, append(c.source.Notes, &document.SourceNote{Kind: kind, Detail: gap})
		}
	}
}

func (e *estate) canRead(s *sheet, all ...column) bool {
	lacks := s.lacks(all...)
	if lacks != "" && len(s.header.Cells) > 0 {
		e.gaps.Addf("%s is not read: it lacks %s", s.kind, lacks)
	}
	return lacks == ""
}

func (e *estate) readInfo(s *sheet) {
	if lacks := s.lacks(needed...); lacks != "" {
		e.problems.Add(diag.Position{File: s.Name, Line: s.header.Line}.Problemf("the sheet vInfo lacks %s", lacks).WithFix("export it again with all columns"))
		return
	}
	if !s.has(colTemplate) {
		e.gaps.Addf("vInfo lacks the column Template, so any templates count as guests that are off")
	}
	s.each(colVM, &e.problems, func(r *row) {
		if g := e.guestOf(r); g != nil {
			e.add(g)
		}
		if e.moving > maxGuests || len(e.guests) > maxGuests*3/2 {
			r.stop = r.at().Problemf("there are more than the limit of %d guests", maxGuests).WithFix("export each vCenter or cluster on its own")
		}
	})
}

var vCLS = regexp.MustCompile(`^vCLS(?: ?\(\d+\)|-[0-9a-fA-F-]+)?$`)

// guestOf is nil for a row that is no guest, such as a total.
func (e *estate) guestOf(r *row) *guest {
	g := &guest{identity: r.identity()}
	switch state := table.Key(r.text(colPowerstate)); {
	case state == "poweredon" || state == "on":
		g.kind = inventory.PoweredOn
	case state == "poweredoff" || state == "off" || state == "suspended":
		g.kind = inventory.PoweredOff
	case g.name == "" || table.IsTotalLabel(g.name):
		return nil
	case state == "" && r.text(colCPUs) == "" && r.text(colMemory) == "":
		e.gaps.About(diag.Quote(g.name), "vInfo has no Powerstate or size for {}; such rows are not counted")
		return nil
	default:
		r.check(colPowerstate, fmt.Errorf("%s is not poweredOn, poweredOff or suspended", diag.Quote(r.text(colPowerstate))))
		return nil
	}
	if g.name == "" {
		e.gaps.About(fmt.Sprint(r.cells.Line), "vInfo has no name in the column VM of row{s} {}; such rows are not counted")
		return nil
	}
	g.name, g.uuid, g.id, g.vcenter = strings.Clone(g.name), strings.Clone(g.uuid), strings.Clone(g.id), strings.Clone(g.vcenter)
	g.vcpus, g.ramMB = max(r.number(colCPUs, mostCPUs), 0), max(r.number(colMemory, mostRAMMB), 0)
	g.provisioned, g.inUse = r.number(colProvisioned, mostDiskMB), r.number(colInUse, mostDiskMB)
	g.totalDisk, g.diskCount = r.number(colTotalDisk, mostDiskMB), r.number(colDisks, mostDiskMB)
	g.host, g.os, g.cluster = r.kept(colHost), cmp.Or(r.kept(colToolsOS), r.kept(colOS)), e.clusterOf(r)
	g.ruleKinds, g.ruleNames = strings.Clone(r.fullText(colRuleKinds)), strings.Clone(r.fullText(colRuleNames))
	switch isTemplate, isPlaceholder := r.flag(colTemplate), r.flag(colPlaceholder); {
	case isTemplate:
		g.kind = inventory.Template
	case isPlaceholder:
		g.kind = inventory.SRMPlaceholder
	case vCLS.MatchString(g.name):
		g.kind = inventory.VCLS
	case g.kind == inventory.PoweredOn && (g.vcpus == 0 || g.ramMB == 0):
		g.kind = inventory.NoSize
		g.note(inventory.NoSize, "row %d of vInfo lacks its CPUs or Memory", r.cells.Line)
	}
	return g
}

func (r *row) identity() identity {
	return identity{cmp.Or(r.text(colServerUUID), r.text(colServer)), strings.ToLower(r.text(colUUID)), r.text(colID), r.text(colVM)}
}

func (e *estate) placeOf(r *row) place {
	p := place{vcenter: r.identity().vcenter, datacenter: r.text(colDatacenter), cluster: r.text(colCluster)}
	if p.vcenter == "" {
		p.export = e.export.name
	}
	return p
}

func (e *estate) clusterOf(r *row) *cluster {
	p := e.placeOf(r)
	key := p.folded()
	if e.byPlace[key] == nil {
		e.byPlace[key] = &cluster{place: p, server: r.text(colServer)}
		e.clusters = append(e.clusters, e.byPlace[key])
	}
	return e.byPlace[key]
}

// folded keeps a name that someone has retyped from splitting a cluster, and its rules with it.
func (p place) folded() place {
	return place{p.export, fold(p.vcenter), fold(p.datacenter), fold(p.cluster)}
}

func fold(name string) string { return strings.ToLower(norm.NFKC.String(name)) }

// add counts a guest once, however many exports list it. Without an id, a repeated name is another guest.
func (e *estate) add(g *guest) {
	key := g.identity
	if key.uuid == "" {
		key.vcenter += "/" + g.host // an id is only unique in its vCenter, which may not be named
	}
	switch earlier := e.known[key]; {
	case earlier == nil:
		e.known[key] = g
	case g.uuid == "" && g.id == "":
		if e.index.byName[g.name] == nil {
			g.note(inventory.Mismatch, "listed in two exports without an id, and counted twice")
		}
	case slices.Contains(e.index.with(g.identity), earlier):
		earlier.listedMore = true
		earlier.note(inventory.Mismatch, "listed twice, and counted once")
		return
	default:
		g.isRepeat = true
		earlier.note(inventory.Mismatch, "listed twice, and counted once")
	}
	if g.moves() {
		e.moving++
	}
	e.guests = append(e.guests, g)
	e.index.add(g)
}

// noteResources reads a row of vCPU or vMemory.
func (g *guest) noteResources(r *row) {
	if g.kind != inventory.PoweredOn {
		return
	}
	unit := "MiB of RAM"
	if r.kind == vCPU {
		unit = "MHz"
	}
	if reserved := r.number(colReservation, mostRAMMB); reserved > 0 {
		g.note(inventory.Reservation, "%d %s", reserved, unit)
	}
	if limit := r.number(colLimit, mostRAMMB); limit > 0 {
		g.note(inventory.UseLimit, "%d %s", limit, unit)
	}
}
