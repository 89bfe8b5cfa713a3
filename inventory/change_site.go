package inventory

import "slices"

// Site is where a host stands.
type Site struct{ Rack, Zone string }

// WithHostsAt is WithAddedHosts with one new host at each site. A host in another zone
// than its model's changes aggregates for it; a zone that has none gets one of its name.
func (c *Cloud) WithHostsAt(like *Host, sites []Site) *Cloud {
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
