// Package ceph reads the saved output of Ceph's commands. Each knows a part of
// an OSD, so they are gathered in a Cluster before any host is described.
package ceph

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/inventory/internal/source"
	"github.com/novacalc/novacalc/inventory/openstack/internal/records"
	"github.com/novacalc/novacalc/inventory/openstack/internal/saved/found"
)

// Cluster gathers the files of one Ceph cluster.
type Cluster struct {
	into    *found.All
	osds    map[int]*osd
	buckets []bucket // of type host
	// What `ceph df` and the lists of pools, rules and profiles say.
	rawGB, usedGB *float64
	pools         []pool
	rules         map[int]spread // by id
	codes         []erasureCode
	hasMetadata   bool
}

type bucket struct {
	name, rack string
	at         source.Position
}

type osd struct {
	id       int
	at       source.Position
	bucket   bucket
	hostname string // from its metadata
	hostMB   int64
	class    string // CRUSH's
	medium   string // from its metadata
	// Three sizes in GiB, the most exact first; 0 where not known.
	reportedGB, deviceGB, weightGB float64
	gone, idle                     bool
}

func (o *osd) sizeGB() float64 { return cmp.Or(o.reportedGB, o.deviceGB, o.weightGB) }

// kind is empty if not known. CRUSH calls an NVMe drive ssd, and allows any word.
func (o *osd) kind() string {
	if o.class == "hdd" || o.class == "nvme" || o.class == "ssd" && o.medium != "nvme" {
		return o.class
	}
	return o.medium
}

// New gives an empty cluster whose notes and problems go to into.
func New(into *found.All) *Cluster {
	return &Cluster{into: into, osds: map[int]*osd{}, rules: map[int]spread{}}
}

func (c *Cluster) osd(id int, at source.Position) *osd {
	if c.osds[id] == nil {
		c.osds[id] = &osd{id: id, at: at}
	}
	return c.osds[id]
}

// Finish makes a claim for each host and describes the whole cluster.
func (c *Cluster) Finish(whole *records.Ceph) {
	if len(c.osds) == 0 && c.rawGB == nil && len(c.pools)+len(c.rules)+len(c.codes) == 0 {
		return
	}
	hosts := c.byHost()
	for _, host := range hosts {
		c.into.Claims = append(c.into.Claims, c.claim(host))
	}
	whole.RawGB, whole.UsedGB = c.rawGB, c.usedGB
	if len(hosts) == 0 {
		c.into.Notef("the Ceph files do not say which host has which OSD; add `%s`", found.OSDTree)
	}
	if c.usedGB == nil {
		c.into.Notef("how much Ceph stores is not known, so the guests' disks stand in; add `%s`", found.CephDF)
	}
	chosen := c.guestsPool()
	c.describeCopies(whole, chosen)
	c.describeDomain(whole, chosen)
}

type host struct {
	bucket
	short string // its bucket's name, where that is the short form of its own
	osds  []*osd
}

func (c *Cluster) byHost() (hosts []*host) {
	named, names := map[string]*host{}, c.realNames()
	find := func(b bucket) *host {
		crushName := b.name
		if b.name = cmp.Or(names[b.name], b.name); named[b.name] == nil {
			named[b.name] = &host{bucket: b}
			hosts = append(hosts, named[b.name])
		}
		if strings.HasPrefix(b.name, crushName+".") {
			named[b.name].short = crushName
		}
		named[b.name].rack = cmp.Or(named[b.name].rack, b.rack)
		return named[b.name]
	}
	for _, b := range c.buckets {
		find(b)
	}
	for _, id := range slices.Sorted(maps.Keys(c.osds)) {
		o := c.osds[id]
		home := o.bucket
		if len(c.buckets) == 0 {
			home = bucket{name: o.hostname, at: o.at}
		}
		switch {
		case o.gone:
			c.into.NoteOn(o.name(), "destroyed, so not counted")
		case home.name != "":
			h := find(home)
			h.osds = append(h.osds, o)
		case len(c.buckets) > 0 || c.hasMetadata:
			c.into.NoteOn(o.name(), "on no host that Ceph knows, so not counted")
		}
	}
	return hosts
}

// realNames maps a bucket such as hci-0-ssd to the one host on which its OSDs run.
func (c *Cluster) realNames() map[string]string {
	names := map[string]string{}
	for _, o := range c.osds {
		if name, seen := names[o.bucket.name]; o.bucket.name != "" && o.hostname != "" {
			if names[o.bucket.name] = o.hostname; seen && name != o.hostname {
				names[o.bucket.name] = ""
			}
		}
	}
	return names
}

func (c *Cluster) claim(h *host) found.Claim {
	claim := found.Claim{At: h.at, Source: found.Ceph, IfKnown: len(h.osds) == 0}
	claim.Name, claim.Rack = h.name, h.rack
	if h.short != "" {
		claim.Name, claim.FullName = h.short, h.name
	}
	var disks []found.Disk
	for _, o := range h.osds {
		disks = append(disks, found.Disk{Type: o.kind(), SizeGB: o.sizeGB()})
		if o.hostMB > 0 {
			claim.MemoryMB = new(o.hostMB)
		}
		if o.idle {
			c.into.NoteOn(o.name(), "down or out, and counted as if back in service")
		}
	}
	claim.SetOSDs(disks, &c.into.Notes)
	if len(disks) > 0 && !c.hasMetadata && claim.OSDType != "hdd" && claim.OSDType != "nvme" {
		c.into.NoteOn(claim.Name, "Ceph's tree does not tell NVMe from other drives; add `%s`", found.OSDMetadata)
	}
	return claim
}

func gibibytes(bytes found.Amount) *float64 {
	return new(math.Round(float64(bytes)/float64(source.InGiB)*100) / 100)
}
