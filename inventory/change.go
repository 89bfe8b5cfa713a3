package inventory

import (
	"slices"

	"github.com/novacalc/novacalc/internal/document"
)

// WithInstances is the cloud with these instances in place of its own. Where a
// pool's data is stated, it follows the change in the guests' disks.
func (c *Cloud) WithInstances(instances []Instance) *Cloud {
	changed := c.withOwnPools()
	changed.Instances = instances
	if c.MeasuredGB() == nil {
		return changed
	}
	before := c.ProvisionedByPool()
	for p, after := range changed.ProvisionedByPool() {
		if pool := &changed.Ceph.Pools[p]; pool.StoredGB != nil {
			pool.StoredGB = new(max(0, *pool.StoredGB+(after-before[p])))
		}
	}
	return changed
}

// WithDown is the cloud with these hosts down. Their guests stay listed on them.
func (c *Cloud) WithDown(hosts []*Host) *Cloud {
	return c.withChanged(hosts, func(h *Host) { h.Up = false })
}

// WithDisabled is the cloud with the compute services of these hosts disabled.
func (c *Cloud) WithDisabled(hosts []*Host) *Cloud {
	return c.withChanged(hosts, func(h *Host) { h.Enabled = false })
}

func (c *Cloud) withChanged(hosts []*Host, change func(*Host)) *Cloud {
	changed := *c
	changed.Hosts = slices.Clone(c.Hosts)
	for _, h := range hosts {
		if h.Index >= 0 {
			changed.Hosts[h.Index] = new(*c.Hosts[h.Index])
			change(changed.Hosts[h.Index])
		}
	}
	return &changed
}

// WithAddedHosts is the cloud with n more hosts like this host or template,
// after the present ones, with fresh names and in the same aggregates and
// shared pools. They are enabled, up and unused, and have no address.
func (c *Cloud) WithAddedHosts(like *Host, n int) *Cloud {
	changed := *c
	like = c.Joined(like)
	names := c.freshNames(like, n)
	hasLike := func(a *Aggregate) bool {
		return slices.ContainsFunc(like.Aggregates, func(own *Aggregate) bool { return own.Name == a.Name })
	}
	joined := map[*Aggregate]*Aggregate{}
	changed.Aggregates = slices.Clone(c.Aggregates)
	for i, aggregate := range c.Aggregates {
		if hasLike(aggregate) {
			joined[aggregate] = &Aggregate{aggregate.Name, slices.Concat(aggregate.Hosts, names), aggregate.Metadata}
			changed.Aggregates[i] = joined[aggregate]
		}
	}
	changed.Pools = slices.Clone(c.Pools)
	for i, pool := range c.Pools {
		if slices.Contains(pool.Hosts, like.Name) {
			changed.Pools[i] = &SharedPool{pool.Provider, slices.Concat(pool.Hosts, names), pool.OtherUsage}
		}
	}
	changed.Hosts, changed.Templates = rejoin(c.Hosts, joined), rejoin(c.Templates, joined)

	fresh := *like
	fresh.Enabled, fresh.Up, fresh.IP, fresh.OtherUsage, fresh.IOOps, fresh.FailedBuilds = !like.StorageOnly(), true, "", nil, 0, 0
	fresh.OSDsDown, fresh.Monitor, fresh.added = 0, false, true
	if like.Monitor {
		_, _ = c.resolveSettings(&fresh, c.Precedence, 0) // what passed with a monitor passes without
	}
	fresh.Traits = slices.DeleteFunc(slices.Clone(like.Traits), func(trait string) bool { return trait == "COMPUTE_STATUS_DISABLED" })
	fresh.Aggregates = slices.DeleteFunc(slices.Clone(changed.Aggregates), func(a *Aggregate) bool { return !hasLike(a) })
	for _, name := range names {
		added := fresh
		added.Name, added.Nodename, added.Index = name, name, len(changed.Hosts)
		changed.Hosts = append(changed.Hosts, &added)
	}
	return &changed
}

// rejoin copies the hosts whose aggregates have been replaced.
func rejoin(hosts []*Host, replaced map[*Aggregate]*Aggregate) []*Host {
	hosts = slices.Clone(hosts)
	for i, h := range hosts {
		for j, aggregate := range h.Aggregates {
			if replaced[aggregate] == nil {
				continue
			}
			if hosts[i] == h {
				hosts[i] = new(*h)
				hosts[i].Aggregates = slices.Clone(h.Aggregates)
			}
			hosts[i].Aggregates[j] = replaced[aggregate]
		}
	}
	return hosts
}

// freshNames go on from the highest number in use: hci-3 after hci-2.
func (c *Cloud) freshNames(like *Host, n int) []string {
	stem, _, numbered := document.CutNumber(like.Name)
	if !numbered || like.Index < 0 {
		stem = like.Name
	}
	var next int64
	for _, name := range c.allHostNames() {
		if other, number, ok := document.CutNumber(name); ok && other == stem {
			next = max(next, number+1)
		}
	}
	names := make([]string, max(0, n))
	for i := range names {
		names[i] = document.Numbered(stem, next+int64(i))
	}
	return names
}

// Site is where a host stands.
type Site struct{ Rack, Zone string }

// WithHostsAt is WithAddedHosts with one new host at each site. A host in another zone
// than its model's changes aggregates for it; a zone that has none gets one of its name.
func (c *Cloud) WithHostsAt(like *Host, sites []Site) *Cloud {
	like = c.Joined(like)
	changed := c.WithAddedHosts(like, len(sites))
	added, moved := changed.Hosts[len(c.Hosts):], map[string]bool{}
	for i, h := range added {
		h.Rack, h.Zone, moved[h.Name] = sites[i].Rack, sites[i].Zone, sites[i].Zone != like.Zone
	}
	if !slices.ContainsFunc(added, func(h *Host) bool { return moved[h.Name] }) {
		return changed
	}
	replaced := map[*Aggregate]*Aggregate{}
	for i, a := range changed.Aggregates {
		if a.Metadata[zoneKey] != "" {
			stay := slices.DeleteFunc(slices.Clone(a.Hosts), func(name string) bool { return moved[name] })
			replaced[a] = &Aggregate{a.Name, stay, a.Metadata}
			changed.Aggregates[i] = replaced[a]
		}
	}
	changed.Hosts, changed.Templates = rejoin(changed.Hosts, replaced), rejoin(changed.Templates, replaced)
	for _, h := range changed.Hosts[len(c.Hosts):] {
		if moved[h.Name] {
			changed.joinZone(h)
		}
	}
	return changed
}

// joinZone changes the host and the zone's aggregate in place, so both must be this cloud's own.
func (c *Cloud) joinZone(h *Host) {
	h.Aggregates = slices.DeleteFunc(slices.Clone(h.Aggregates), func(a *Aggregate) bool { return a.Metadata[zoneKey] != "" })
	i := slices.IndexFunc(c.Aggregates, func(a *Aggregate) bool { return a.Metadata[zoneKey] == h.Zone })
	switch {
	case i < 0 && h.Zone == c.Conf.DefaultAvailabilityZone:
		return
	case i < 0:
		name := h.Zone
		for slices.ContainsFunc(c.Aggregates, func(a *Aggregate) bool { return a.Name == name }) {
			name += "-zone"
		}
		i, c.Aggregates = len(c.Aggregates), append(c.Aggregates, &Aggregate{Name: name, Metadata: map[string]string{zoneKey: h.Zone}})
	}
	c.Aggregates[i].Hosts = append(c.Aggregates[i].Hosts, h.Name)
	h.Aggregates = append(h.Aggregates, c.Aggregates[i])
}
