package rvtools

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/inventory"
)

// builder writes an estate as a workload.
type builder struct {
	doc                    *document.Document
	rules                  map[*guest][]*rule
	flavors                map[[2]int64]string
	images                 map[string]bool
	guestNames, groupNames names
}

func (e *estate) workload() *document.Document {
	guests := keep(e.guests, func(g *guest) bool { return !g.isRepeat })
	running := keep(guests, func(g *guest) bool { return g.kind == inventory.PoweredOn })
	b := &builder{
		doc: &document.Document{}, rules: rulesOf(running), flavors: map[[2]int64]string{}, images: map[string]bool{},
		guestNames: names{}, groupNames: names{},
	}
	for _, g := range running {
		b.guestNames[g.name] = 0
	}
	for _, g := range running {
		g.name = b.guestNames.unique(g.name)
	}
	for _, c := range e.clusters {
		c.source.Format, c.source.CPU = "RVTools", c.load.entry()
		c.source.Labels = map[string]string{"vcenter": c.server, "datacenter": c.datacenter, "cluster": c.cluster}
		if maps.DeleteFunc(c.source.Labels, func(_, value string) bool { return value == "" }); len(c.source.Labels) == 0 {
			c.source.Labels = nil
		}
	}
	owners := ownersOf(guests)
	for _, g := range guests {
		b.add(g, owners)
	}
	for _, c := range e.clusters {
		if c.source.Totals != nil {
			b.doc.Sources = append(b.doc.Sources, &c.source)
		}
	}
	slices.SortFunc(b.doc.Flavors, func(x, y *document.Flavor) int {
		return cmp.Or(cmp.Compare(*x.VCPUs, *y.VCPUs), cmp.Compare(*x.RAMMB, *y.RAMMB))
	})
	return b.doc
}

// add boots a guest from volumes, so that its disks neither shape its flavor nor depend on a host's.
func (b *builder) add(g *guest, owners diskOwners) {
	source := &g.cluster.source
	mb, gb := owners.count(g)
	addTotal(source, g, mb)
	switch {
	case g.kind == inventory.PoweredOn:
		request := &document.Request{Name: g.name, Labels: source.Labels}
		request.Flavor.Name, request.Image, request.Group = b.flavorOf(g), b.imageOf(g.os), b.groupOf(g)
		request.BootFromVolume, request.VolumeGB = new(true), &gb
		b.doc.Requests = append(b.doc.Requests, request)
	case g.moves():
		add(&source.StoredGB, gb)
	default:
		return
	}
	for _, kind := range inventory.NoteKinds {
		var details []string
		for _, n := range g.notes {
			if n.kind == kind {
				details = append(details, n.detail)
			}
		}
		if details != nil {
			source.Notes = append(source.Notes, &document.SourceNote{Kind: kind, Guest: g.name, Detail: strings.Join(details, "; ")})
		}
	}
}

func addTotal(source *document.Source, g *guest, disksMB int64) {
	i := slices.IndexFunc(source.Totals, func(t *document.SourceTotal) bool { return t.Kind == g.kind })
	if i < 0 {
		i, source.Totals = len(source.Totals), append(source.Totals, &document.SourceTotal{Kind: g.kind})
	}
	t := source.Totals[i]
	add(&t.Guests, 1)
	add(&t.VCPUs, g.vcpus)
	add(&t.RAMMB, g.ramMB)
	add(&t.DisksMB, disksMB)
	add(&t.ProvisionedMB, g.provisioned)
	add(&t.InUseMB, g.inUse)
}

// add leaves the key out until there is something to count.
func add(sum **int64, amount int64) {
	if amount <= 0 {
		return
	} else if *sum == nil {
		*sum = new(int64)
	}
	**sum += amount
}

// names counts how often each name was given out.
type names map[string]int

// unique gives web, then web (2).
func (given names) unique(name string) string {
	for {
		if given[name]++; given[name] == 1 {
			return name
		}
		numbered := fmt.Sprintf("%s (%d)", name, given[name])
		if _, taken := given[numbered]; !taken {
			given[numbered] = 1
			return numbered
		}
	}
}

func (b *builder) flavorOf(g *guest) string {
	shape := [2]int64{g.vcpus, g.ramMB}
	if b.flavors[shape] == "" {
		name := fmt.Sprintf("%dc-%dm", g.vcpus, g.ramMB)
		if g.ramMB%1024 == 0 {
			name = fmt.Sprintf("%dc-%dg", g.vcpus, g.ramMB/1024)
		}
		b.flavors[shape] = name
		b.doc.Flavors = append(b.doc.Flavors, &document.Flavor{Name: name, VCPUs: new(g.vcpus), RAMMB: new(g.ramMB)})
	}
	return b.flavors[shape]
}

// systems give Nova's os_type and os_distro for VMware's names and guest ids. The first that matches counts.
var systems = []struct{ word, osType, distro string }{
	{"windows", "windows", "windows"}, {"fedora", "linux", "fedora"}, {"centos", "linux", "centos"}, {"red hat", "linux", "rhel"}, {"rhel", "linux", "rhel"},
	{"ubuntu", "linux", "ubuntu"}, {"debian", "linux", "debian"}, {"rocky", "linux", "rocky"}, {"almalinux", "linux", "almalinux"},
	{"opensuse", "linux", "opensuse"}, {"suse", "linux", "sles"}, {"sles", "linux", "sles"}, {"oracle linux", "linux", "ol"},
	{"linux", "linux", ""}, {"photon", "linux", ""}, {"coreos", "linux", ""},
	{"freebsd", "", "freebsd"}, {"openbsd", "", "openbsd"}, {"netbsd", "", "netbsd"}, {"solaris", "", "solaris"},
}

// imageOf lists an image for each operating system.
func (b *builder) imageOf(os string) string {
	if b.images[os] || os == "" {
		return os
	}
	image := &document.Image{Name: os}
	for _, s := range systems {
		if strings.Contains(strings.ToLower(os), s.word) {
			image.Properties = map[string]string{"os_type": s.osType, "os_distro": s.distro}
			maps.DeleteFunc(image.Properties, func(_, value string) bool { return value == "" })
			break
		}
	}
	b.images[os], b.doc.Images = true, append(b.doc.Images, image)
	return os
}
