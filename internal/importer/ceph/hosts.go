package ceph

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	model "github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/importer/internal/records"
)

// host is a machine, which may have a bucket under each of several roots.
type host struct {
	name  string
	short string // its bucket's name, where that is the short form of its own
	at    diag.Position
	osds  []*osd // but those that are destroyed
}

// byHost also gives each OSD its host's name.
func (c *cluster) byHost() (hosts []*host) {
	named, names := map[string]*host{}, c.realNames()
	for _, o := range c.inOrder {
		if len(c.buckets) == 0 {
			short, _, _ := strings.Cut(o.metadata.Hostname, ".") // as Ceph names a host's bucket
			o.location = model.Location{"host": short}
		}
		bucket := o.location["host"]
		if o.Host = cmp.Or(names[bucket], o.metadata.Hostname, bucket); o.Host == "" {
			if len(c.buckets)+len(c.parts[metadataKind]) > 0 {
				c.into.WarnAbout(o.name(), "on no host that Ceph knows")
			}
			continue
		}
		h := named[o.Host]
		if h == nil {
			h = &host{name: o.Host, at: o.at}
			named[o.Host], hosts = h, append(hosts, h)
		}
		if strings.HasPrefix(h.name, bucket+".") && len(c.buckets) > 0 {
			h.short = bucket
		}
		if o.destroyed {
			c.into.WarnAbout(o.name(), "destroyed, so not counted")
		} else {
			h.osds = append(h.osds, o)
		}
	}
	return hosts
}

func (c *cluster) countHosts() int {
	hosts := map[string]bool{}
	for _, o := range c.inOrder {
		hosts[o.location["host"]] = true
	}
	return len(hosts)
}

// realNames maps a bucket such as hci-0-ssd to the one host on which its OSDs run.
func (c *cluster) realNames() map[string]string {
	if len(c.buckets) == 0 {
		return nil
	}
	names, reported := c.namesWithoutAffixes(), map[string]string{}
	for _, o := range c.inOrder {
		bucket, hostname := o.location["host"], o.metadata.Hostname
		if name, seen := reported[bucket]; bucket != "" && hostname != "" {
			if reported[bucket] = hostname; seen && name != hostname {
				reported[bucket] = bucket // containers, each with a name of its own
			}
		}
	}
	maps.Copy(names, reported)
	return names
}

// namesWithoutAffixes is for a cluster that splits its hosts among roots by hand,
// which shows where two buckets differ only by the name of a root or a class.
func (c *cluster) namesWithoutAffixes() map[string]string {
	names, buckets, split := map[string]string{}, map[string]string{}, false
	for _, o := range c.inOrder {
		bucket := o.location["host"]
		if names[bucket] != "" {
			continue
		}
		name := bucket
		for _, word := range []string{o.location["root"], "hdd", "ssd", "nvme", "sata", "sas"} {
			for _, mark := range []string{"-", "_"} {
				name = strings.TrimPrefix(strings.TrimSuffix(name, mark+word), word+mark)
			}
		}
		// ssd-1 and hdd-1 are two machines.
		if strings.Trim(name, "0123456789-_") != "" {
			split = split || buckets[name] != "" && buckets[name] != bucket
			names[bucket], buckets[name] = name, bucket
		}
	}
	if !split {
		clear(names)
	}
	return names
}

// describeHosts gives the facts from which the hosts' reserves of RAM and CPU follow.
func (c *cluster) describeHosts(hosts []*host, resolved *model.Cluster) {
	conf, rackType := c.config(), c.rackType(resolved)
	for _, h := range hosts {
		facts := c.hostFacts(h, rackType)
		facts.OSDMemoryTargetGB = conf.hostTargetGB(h.osds)
		for _, o := range h.osds {
			o.Autotune, o.Flags = unless(conf.isAutotuned(o.daemon()), or(c.section.Autotune, false)), c.flagsOf(o)
		}
		c.into.Facts = append(c.into.Facts, facts)
	}
	for _, o := range c.inOrder {
		if o.destroyed { // it keeps its place in the map, and is none of its host's osds
			o.Host = ""
		}
	}
	c.into.Ceph.RawGB = c.rawGB()
	c.into.WarnOfGap(len(c.parts[optionKind]) == 0, "osd_memory_target and the balancer's settings are taken to be Ceph's defaults", records.CephConfig)
	c.into.WarnOfGap(len(c.into.Ceph.Monitors) == 0, "Ceph's monitors are not known", records.MonDump)
}

// rackType is rack or, in a tree without racks, what a pool spreads its copies over instead.
func (c *cluster) rackType(resolved *model.Cluster) string {
	i := slices.IndexFunc(resolved.Pools, func(p model.PoolSpec) bool { return !isCommonDomain(p.FailureDomain) })
	if i < 0 || slices.ContainsFunc(c.inOrder, func(o *osd) bool { return o.location["rack"] != "" }) {
		return "rack"
	}
	c.into.Warnf("CRUSH spreads copies over each %s, so those are written as the hosts' racks", resolved.Pools[i].FailureDomain)
	return resolved.Pools[i].FailureDomain
}

func (c *cluster) hostFacts(h *host, rackType string) records.HostFacts {
	facts := records.HostFacts{At: h.at, Source: records.FromCeph, IfKnown: len(h.osds) == 0}
	if facts.Name = h.name; h.short != "" {
		facts.Name, facts.FullName = h.short, h.name
	}
	var disks []records.Disk
	for _, o := range h.osds {
		disks = append(disks, records.Disk{Type: o.driveType(), SizeGB: or(o.SizeGB, 0)})
		facts.MemoryMB = cmp.Or(unless(int64(min(o.metadata.MemoryKB/1024, 1e9)), 0), facts.MemoryMB)
		facts.Rack = cmp.Or(facts.Rack, o.location[rackType])
		if o.isMissed() {
			facts.OSDsDown = new(or(facts.OSDsDown, 0) + 1)
			c.into.WarnAbout(o.name(), "down, which the inventory records; import again when Ceph is healthy")
		} else if !o.isIn() {
			c.into.WarnAbout(o.name(), "out or of weight 0, so its space is not counted")
		}
	}
	facts.SetOSDs(disks)
	if len(disks) > 0 && len(c.parts[metadataKind]) == 0 && facts.OSDType != "hdd" && facts.OSDType != "nvme" {
		c.into.WarnAbout(facts.Name, "Ceph's tree does not tell NVMe from other drives; add `%s`", records.OSDMetadata)
	}
	return facts
}

// driveType is empty if not known. CRUSH calls an NVMe drive ssd, and allows any word.
func (o *osd) driveType() (kind string) {
	m := &o.metadata
	devices := cmp.Or(m.DataDevices, m.AllDevices)
	switch medium := strings.ToLower(cmp.Or(m.DeviceType, m.DefaultClass, m.Rotational)); {
	case medium == "hdd", medium == "1":
		kind = "hdd"
	case medium == "nvme", medium != "" && strings.HasPrefix(devices, "nvme") && !strings.Contains(devices, ",sd"): // else it holds only the database
		kind = "nvme"
	case medium == "ssd", medium == "0":
		kind = "ssd"
	}
	if class := strings.ToLower(o.Class); class == "hdd" || class == "nvme" || class == "ssd" && kind != "nvme" {
		return class
	}
	return kind
}

// flagsOf gathers what `ceph osd set-group` has put on an OSD, its class or a bucket above it.
func (c *cluster) flagsOf(o *osd) []string {
	if c.osdMap == nil {
		return nil
	}
	flags := slices.Concat(o.state, c.osdMap.ClassFlags[o.Class])
	for _, bucket := range o.location {
		flags = append(flags, c.osdMap.BucketFlags[bucket]...)
	}
	var set []string
	for _, flag := range []string{"noup", "nodown", "noin", "noout"} {
		if slices.Contains(flags, flag) {
			set = append(set, flag)
		}
	}
	return set
}
