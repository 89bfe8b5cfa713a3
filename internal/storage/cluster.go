// Package storage answers for Ceph alone: the room in each pool, what a loss does, and what would give more.
package storage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/inventory"
)

// Cluster is Ceph and the machines that it runs on.
type Cluster struct {
	room     *ceph.Room
	section  *document.Ceph
	cloud    *inventory.Cloud // nil for Ceph's own files
	hosts    []*host
	monitors []monitor
}

// host is a machine with OSDs, a monitor, both or neither.
type host struct {
	name string
	osds []int // indexes in the cluster's list
}

type monitor struct {
	host *host // nil: not known
	down bool
}

// FromFiles takes a cluster that was read from Ceph's own output.
func FromFiles(cluster *ceph.Cluster, section *document.Ceph) (*Cluster, error) {
	room, err := ceph.RoomOf(cluster)
	if err != nil {
		return nil, err
	}
	c := &Cluster{room: room, section: section}
	c.addHosts(section.Mons, section.MonsDown)
	return c, nil
}

// FromCloud takes the Ceph of an inventory.
func FromCloud(cloud *inventory.Cloud) (*Cluster, error) {
	cloud = cloud.Whole()
	room, err := cloud.CephRoom()
	if err != nil {
		return nil, err
	}
	c, down := &Cluster{room: room, section: cloud.CephSection(), cloud: cloud}, slices.Clone(cloud.Ceph.MonsDown)
	for i, osds := range cloud.CephOSDs() {
		h := cloud.Hosts[i]
		if c.hosts = append(c.hosts, &host{h.Name, osds}); h.Monitor && !h.Up {
			down = append(down, h.Name)
		}
	}
	c.addHosts(cloud.Ceph.Mons, down)
	return c, nil
}

func (c *Cluster) spec() *ceph.Cluster { return c.room.Layout.Cluster() }

// addHosts adds the machines that only their OSDs or monitors tell of.
func (c *Cluster) addHosts(monitors, down []string) {
	listed, added := map[string]bool{"": true}, map[string]*host{}
	for _, h := range c.hosts {
		listed[h.name] = true
	}
	for i, o := range c.spec().OSDs {
		name := o.HostName()
		if listed[name] {
			continue
		}
		if added[name] == nil {
			added[name] = &host{name: name}
			c.hosts = append(c.hosts, added[name])
		}
		added[name].osds = append(added[name].osds, i)
	}
	for _, name := range monitors {
		m := monitor{down: slices.Contains(down, name)}
		if hosts := c.hostsNamed(name); len(hosts) == 1 {
			m.host = hosts[0]
		} else if len(hosts) == 0 && inventory.TellsHost(name) {
			m.host = &host{name: name}
			c.hosts = append(c.hosts, m.host)
		}
		c.monitors = append(c.monitors, m)
	}
}

func (c *Cluster) hostsNamed(name string) []*host {
	if i := slices.IndexFunc(c.hosts, func(h *host) bool { return h.name == name }); i >= 0 {
		return c.hosts[i : i+1]
	}
	return slices.DeleteFunc(slices.Clone(c.hosts), func(h *host) bool { return !inventory.SameMachine(h.name, name) })
}

// selection is what stops. A host takes its monitor with it, and an OSD does not.
type selection struct {
	osds  []int
	hosts []*host
}

func (s selection) and(other selection) selection {
	osds := slices.Concat(s.osds, other.osds)
	slices.Sort(osds)
	return selection{slices.Compact(osds), slices.Concat(s.hosts, other.hosts)}
}

func wholeHosts(hosts ...*host) selection {
	s := selection{hosts: hosts}
	for _, h := range hosts {
		s.osds = append(s.osds, h.osds...)
	}
	return s
}

func (c *Cluster) findAll(flag string, names []string) (all selection, err error) {
	for _, name := range names {
		found, err := c.find(name)
		if err != nil {
			return all, fmt.Errorf("%s: %w", flag, err)
		}
		all = all.and(found)
	}
	return all, nil
}

func (c *Cluster) find(name string) (selection, error) {
	if name == "" {
		return selection{}, c.unknown(name)
	}
	if number, isOSD := strings.CutPrefix(name, "osd."); isOSD {
		if i := slices.IndexFunc(c.spec().OSDs, func(o ceph.OSD) bool { return strconv.Itoa(o.ID) == number }); i >= 0 {
			return selection{osds: []int{i}}, nil
		}
	}
	found, isBucket := c.bucket(name)
	hosts := c.hostsNamed(name)
	switch {
	case len(hosts) == 1 && (!isBucket || hosts[0].name == name): // a machine may have a bucket under each root
		return found.and(wholeHosts(hosts[0])), nil
	case isBucket:
		return found, nil
	case len(hosts) > 1:
		return found, fmt.Errorf("%s could be any of %s; give its full name", diag.Quote(name), diag.Few(namesOf(hosts), 4))
	case c.cloud != nil && strings.ContainsAny(name, "=*?["):
		return c.selected(name)
	}
	return found, c.unknown(name)
}

// selected takes the selectors of the other commands' --down.
func (c *Cluster) selected(selector string) (selection, error) {
	chosen, err := c.cloud.Select(selector)
	var hosts []*host
	for _, h := range chosen {
		hosts = append(hosts, c.hosts[h.Index])
	}
	return wholeHosts(hosts...), err
}

// bucket selects the OSDs under a bucket, and the hosts that have no others.
func (c *Cluster) bucket(name string) (s selection, known bool) {
	ids, inside := c.idsUnder(name), make([]bool, len(c.spec().OSDs))
	for i, o := range c.spec().OSDs {
		for _, bucket := range o.Location {
			inside[i] = inside[i] || bucket == name
		}
		if inside[i] = inside[i] || ids[int64(o.ID)] && !o.Planned; inside[i] {
			s.osds = append(s.osds, i)
		}
	}
	for _, h := range c.hosts {
		if len(h.osds) > 0 && !slices.ContainsFunc(h.osds, func(osd int) bool { return !inside[osd] }) {
			s.hosts = append(s.hosts, h)
		}
	}
	if c.cloud != nil { // it knows racks that CRUSH may not, and hosts with only a monitor
		var hosts []*host
		for i, h := range c.cloud.Hosts {
			if (h.Rack == name || h.Zone == name) && (len(ids) == 0 || h.OSDs == 0) {
				hosts = append(hosts, c.hosts[i])
			}
		}
		s = s.and(wholeHosts(hosts...))
	}
	return s, len(ids)+len(s.osds)+len(s.hosts) > 0
}

// idsUnder holds a bucket of the CRUSH map and all below it. An OSD's Location has only one of its paths to a root.
func (c *Cluster) idsUnder(name string) map[int64]bool {
	ids, items := map[int64]bool{}, map[int64][]*int64{}
	if c.section.Map == nil {
		return ids
	}
	var open []*int64
	for _, b := range c.section.Map.Buckets {
		if items[*b.ID] = b.Items; b.Name == name {
			open = append(open, b.ID)
		}
	}
	for ; len(open) > 0; open = open[1:] {
		if id := *open[0]; !ids[id] {
			ids[id], open = true, append(open, items[id]...)
		}
	}
	return ids
}

func (c *Cluster) unknown(name string) error {
	known := map[string]bool{}
	for _, o := range c.spec().OSDs {
		for _, bucket := range o.Location {
			known[bucket] = true
		}
	}
	names, osds := append(namesOf(c.hosts), slices.Sorted(maps.Keys(known))...), c.spec().OSDs
	hint := diag.DidYouMean(name, names)
	if _, err := strconv.Atoi(strings.TrimLeft(strings.ToLower(name), "osd.-")); err == nil {
		hint = fmt.Sprintf("the OSDs are between osd.%d and osd.%d", osds[0].ID, osds[len(osds)-1].ID)
	}
	return fmt.Errorf("no host, bucket or OSD is named %s; %s", diag.Quote(name), cmp.Or(hint, "the hosts are "+diag.Few(namesOf(c.hosts), 4)))
}

func namesOf(hosts []*host) (names []string) {
	for _, h := range hosts {
		names = append(names, h.name)
	}
	return names
}

// StartBalancer is the command that turns the balancer on.
const StartBalancer = "ceph balancer mode upmap && ceph balancer on"

// Room is the cluster's fill as it is now.
func (c *Cluster) Room() *ceph.Room { return c.room }
