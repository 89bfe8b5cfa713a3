package inventory

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
)

// outside is what Within leaves out. The changed copies of a cloud share it.
type outside struct {
	selectors []string
	whole     *Cloud // as it was when it was cut
	inside    []int  // by host of whole: its index in the selection, or NoHost
	selected  int
	// provisionedGB is, by pool, the size of the disks of the guests that are left out.
	provisionedGB []float64
	hosts         atomic.Pointer[[]*Host] // see AllHosts
}

// Within is the cloud with only the hosts that Select gives, and their guests, so that any question is about those.
// Ceph stays the whole cluster, new hosts join the selection, and the cloud is still saved whole.
func (c *Cloud) Within(selectors ...string) (*Cloud, error) {
	hosts, err := c.Select(selectors...)
	if err != nil {
		return nil, err
	}
	return c.WithinHosts(hosts, selectors), nil
}

// WithinHosts is Within for hosts that are known by name. The selectors say what new hosts join.
func (c *Cloud) WithinHosts(hosts []*Host, selectors []string) *Cloud {
	whole, chosen := c.Whole(), setOf(hostNames(hosts))
	part := *whole
	o := &outside{selectors: selectors, whole: whole, inside: slices.Repeat([]int{NoHost}, len(whole.Hosts))}
	part.Hosts, part.Instances, part.Deleted = nil, nil, nil
	for i, h := range whole.Hosts {
		if chosen[h.Name] {
			o.inside[i], part.Hosts = len(part.Hosts), append(part.Hosts, h.at(len(part.Hosts)))
		}
	}
	for _, guest := range whole.Instances {
		if o.holds(&guest) {
			guest.Host = o.inside[guest.Host]
			part.Instances = append(part.Instances, guest)
		}
	}
	for _, guest := range whole.Deleted {
		if chosen[guest.Host] {
			part.Deleted = append(part.Deleted, guest)
		}
	}
	o.selected, o.provisionedGB = len(part.Hosts), whole.ProvisionedByPool()
	for p, gb := range part.ProvisionedByPool() {
		o.provisionedGB[p] -= gb
	}
	part.outside = o
	return &part
}

func (o *outside) holds(guest *Instance) bool {
	return guest.Host != NoHost && o.inside[guest.Host] != NoHost
}

func (h *Host) at(index int) *Host {
	moved := *h
	moved.Index = index
	return &moved
}

// Selectors are those that Within was given; nil for a whole cloud.
func (c *Cloud) Selectors() []string {
	if c.outside == nil {
		return nil
	}
	return c.outside.selectors
}

// Whole undoes Within, and keeps what has changed since.
func (c *Cloud) Whole() *Cloud {
	o := c.outside
	if o == nil {
		return c
	}
	whole, indexes := *c, make([]int, 0, len(c.Hosts))
	whole.outside, whole.Hosts, whole.Deleted = nil, slices.Clone(o.whole.Hosts), o.whole.Deleted
	for i, inside := range o.inside {
		if inside != NoHost {
			whole.Hosts[i], indexes = c.Hosts[inside].at(i), append(indexes, i)
		}
	}
	for _, added := range c.Hosts[o.selected:] {
		indexes, whole.Hosts = append(indexes, len(whole.Hosts)), append(whole.Hosts, added.at(len(whole.Hosts)))
	}
	own := slices.Clone(c.Instances)
	for i := range own {
		if own[i].Host != NoHost {
			own[i].Host = indexes[own[i].Host]
		}
	}
	whole.Instances = make([]Instance, 0, len(o.whole.Instances))
	for _, guest := range o.whole.Instances {
		if !o.holds(&guest) {
			whole.Instances = append(whole.Instances, guest)
		} else if len(own) > 0 {
			whole.Instances, own = append(whole.Instances, own[0]), own[1:]
		}
	}
	whole.Instances = append(whole.Instances, own...)
	return &whole
}

// AllHosts is Hosts and then, numbered on, those that Within left out. Ceph runs on them all.
func (c *Cloud) AllHosts() []*Host {
	o := c.outside
	if o == nil || o.selected == len(o.inside) {
		return c.Hosts
	}
	rest := o.hosts.Load()
	if rest == nil || (*rest)[0].Index != len(c.Hosts) {
		rest = new([]*Host)
		for i, h := range o.whole.Hosts {
			if o.inside[i] == NoHost {
				*rest = append(*rest, h.at(len(c.Hosts)+len(*rest)))
			}
		}
		o.hosts.Store(rest)
	}
	return slices.Concat(c.Hosts, *rest)
}

// Elsewhere yields the guests that Within left out, with their hosts; nil for a guest that has none.
func (c *Cloud) Elsewhere() iter.Seq2[*Instance, *Host] {
	return func(yield func(*Instance, *Host) bool) {
		o := c.outside
		for i := 0; o != nil && i < len(o.whole.Instances); i++ {
			guest, host := &o.whole.Instances[i], (*Host)(nil)
			if guest.Host != NoHost {
				host = o.whole.Hosts[guest.Host]
			}
			if !o.holds(guest) && !yield(guest, host) {
				return
			}
		}
	}
}

// Emptied is the cloud without any guest or data, even outside its selection.
func (c *Cloud) Emptied() *Cloud {
	empty := c.WithStored(nil).WithInstances(nil)
	if o := c.outside; o != nil {
		empty.outside = &outside{selectors: o.selectors, whole: o.whole.WithInstances(nil), inside: o.inside, selected: o.selected}
	}
	return empty
}

// Selects reports whether a host or template is one that the cloud's selectors name. A whole cloud takes any.
func (c *Cloud) Selects(h *Host) bool {
	return c.outside == nil || slices.ContainsFunc(c.Selectors(), func(selector string) bool { return matches(selector, h) })
}

// Joined is a model for new hosts, with the aggregate, zone, rack or label that puts them in the cloud's selection.
func (c *Cloud) Joined(like *Host) *Host {
	if c.Selects(like) || len(c.Hosts) == 0 {
		return like
	}
	node, peer := new(*like), c.Hosts[0]
	i := slices.IndexFunc(c.Selectors(), func(selector string) bool { return matches(selector, peer) })
	for _, t := range termsOf(c.Selectors()[max(i, 0)]) {
		if !t.matches(node) {
			node.join(t, peer)
		}
	}
	return node
}

// join makes the host meet a term as its peer does.
func (h *Host) join(t term, peer *Host) {
	follow := func(decides func(*Aggregate) bool) {
		h.Aggregates = slices.DeleteFunc(slices.Clone(h.Aggregates), decides)
		for _, a := range peer.Aggregates {
			if decides(a) {
				h.Aggregates = append(h.Aggregates, a)
			}
		}
	}
	named := func(a *Aggregate) bool { return t.kind == "aggregate" && t.names(a.Name) }
	isZone := func(a *Aggregate) bool { return a.Metadata[zoneKey] != "" }
	if t.kind == "zone" || slices.ContainsFunc(slices.Concat(h.Aggregates, peer.Aggregates), func(a *Aggregate) bool { return named(a) && isZone(a) }) {
		h.Zone = peer.Zone
		follow(isZone)
	}
	follow(named)
	switch label, isLabel := strings.CutPrefix(t.kind, "label:"); {
	case isLabel:
		labels := map[string]string{}
		maps.Copy(labels, h.Labels)
		h.Labels, labels[label] = labels, peer.Labels[label]
	case t.kind == "rack":
		h.Rack = peer.Rack
	case t.kind == "cell":
		h.Cell = peer.Cell
	}
}
