package join

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/inventory/internal/source"
	"github.com/novacalc/novacalc/inventory/openstack/internal/records"
	"github.com/novacalc/novacalc/inventory/openstack/internal/saved/found"
)

// noteGaps says what the files leave unknown, and which command would supply it.
func (j *joiner) noteGaps() {
	j.noteEmptyLists()
	set := j.set
	if len(set.Hypervisors)+len(set.Facts)+len(set.Flavors)+len(set.Wanted) == 0 {
		for _, name := range j.Empty {
			j.Problems.Addf(source.Position{File: name}, "the list has no rows")
		}
		j.Problems.Add(errors.New("the files list no host, flavor or wanted guest; add `" + found.HypervisorList +
			"`, `" + found.OSDTree + "` or a spreadsheet"))
	}
	j.noteUnsizedHosts()
	j.sizeServers()
	if !set.CapturedAt.IsZero() || len(set.Hypervisors) == 0 {
		return
	}
	j.notePlacement()
	j.noteMissingLists()
	j.noteCutOffLists()
	j.noteGroupRules()
}

// noteEmptyLists passes over a file that is named for a provider: many have no traits or no resources.
func (j *joiner) noteEmptyLists() {
	providers := map[string]*records.Provider{}
	for i := range j.set.Providers {
		p := &j.set.Providers[i]
		providers[p.Name], providers[p.UUID] = p, p
	}
	for _, file := range j.Empty {
		names := found.NamesInPath(file)
		if i := slices.IndexFunc(names, func(name string) bool { return providers[name] != nil }); i < 0 {
			j.NoteOn(file, "the list has no rows; if it is of servers, it needs --all-projects and the admin role")
		} else if p := providers[names[i]]; p.Inventories == nil && !strings.Contains(file, "trait") {
			p.Inventories = map[string]records.Inventory{}
		}
	}
}

func (j *joiner) noteUnsizedHosts() {
	sized, placement := map[string]bool{}, j.placement()
	for _, facts := range j.set.Facts {
		var lacks []string
		if facts.MemoryMB == nil {
			lacks = append(lacks, "RAM")
		}
		if facts.Cores == nil {
			lacks = append(lacks, "cores")
		}
		if sized[facts.Name] = lacks == nil; lacks != nil && len(j.set.Hypervisors) == 0 {
			j.NoteOn(facts.Name, "%s not known, so the result serves only as a second -i file; add `%s`, `%s` or a spreadsheet",
				strings.Join(lacks, " and "), found.HypervisorList, found.AnsibleSetup)
		}
	}
	for i := range j.set.Hypervisors {
		switch h := &j.set.Hypervisors[i]; {
		case !j.set.CapturedAt.IsZero(), placement[h] != nil:
		case h.MemoryMB == nil && !sized[h.Name()]:
			j.NoteOn(h.Name(), "RAM and cores not known: the hypervisor list shows them only with --long and before microversion 2.88; add `%s` or `%s`",
				found.HypervisorList, found.InventoryList)
		case h.VCPUs != nil && *h.VCPUs == 0:
			j.NoteOn(h.Name(), "no vCPUs are listed, as on a host with only dedicated CPUs; add `%s`", found.InventoryList)
		}
	}
}

func (j *joiner) notePlacement() {
	placement := j.placement()
	for i := range j.set.Hypervisors {
		if h := &j.set.Hypervisors[i]; placement[h] == nil {
			j.NoteOn(h.Name(), "Placement's reserves, ratios, disk and devices are not known, so defaults stand in; add `%s` and, for each provider, `%s`",
				found.ProviderList, found.InventoryList)
		}
	}
	traits := false
	for i := range j.set.Providers {
		p := &j.set.Providers[i]
		traits = traits || len(p.Traits) > 0
		switch {
		case !p.IsRoot() && p.Inventories == nil && len(placement) > 0:
			j.NoteOn(p.Name, "a nested provider whose resources are not known; add `%s`", found.InventoryList)
		case p.IsRoot() && len(p.Inventories) > 0 && !hasRAM(p) && (!p.IsShared() || p.Aggregates == nil):
			j.NoteOn(p.Name, "a provider that lends to no known host; if it shares, add its `%s`, and its and its hosts' `%s`",
				found.TraitList, found.SharedWithList)
		}
	}
	for _, flavor := range j.set.Flavors {
		if !traits && slices.ContainsFunc(slices.Collect(maps.Keys(flavor.ExtraSpecs)), func(key string) bool { return strings.HasPrefix(key, "trait") }) {
			j.NoteOn(flavor.Name, "the flavor asks for traits, and the hosts' are not known; add `%s`", found.TraitList)
		}
	}
}

func (j *joiner) noteMissingLists() {
	for _, list := range []struct {
		missing      bool
		gap, command string
	}{
		{len(j.set.Services) == 0 && j.set.Hypervisors[0].Enabled == nil, "every host is taken to be enabled", found.ServiceList},
		{len(j.set.Aggregates) == 0, "no aggregates are known", found.AggregateList},
		{len(j.set.Flavors) == 0, "only the built-in flavors are known", found.FlavorList},
		{len(j.set.Servers) == 0, "no guests are known", found.ServerList},
		{len(j.set.Servers) > 0 && len(j.set.Groups) == 0, "no server groups are known", found.GroupList},
		{j.needsProjects(), "aggregates are kept for projects, and the guests' projects are not known", found.ServerProjects},
		{!slices.ContainsFunc(j.set.Facts, func(f records.HostFacts) bool { return f.OSDs != nil }) && j.set.Ceph.RawGB == nil,
			"no host is known to have OSDs", found.OSDTree},
	} {
		if list.missing {
			j.Notef("%s; add `%s`", list.gap, list.command)
		}
	}
}

func (j *joiner) needsProjects() bool {
	return slices.ContainsFunc(j.set.Servers, func(s records.Server) bool { return s.ProjectID == "" }) &&
		slices.ContainsFunc(j.set.Aggregates, func(a records.Aggregate) bool { return a.Metadata["filter_tenant_id"] != "" })
}

// sizeServers lets a spreadsheet's flavor stand in for one that was deleted, and notes the servers that are left.
func (j *joiner) sizeServers() {
	byID, byName := map[string]*records.Flavor{}, map[string]*records.Flavor{}
	for i := range j.set.Flavors {
		flavor := &j.set.Flavors[i]
		byID[flavor.ID], byName[flavor.Name] = flavor, flavor
	}
	delete(byID, "")
	for i := range j.set.Servers {
		server := &j.set.Servers[i]
		// A listed flavor of the same name but another id was made anew, perhaps with other sizes.
		if named := byName[server.FlavorName]; named != nil && (named.ID == "" || server.FlavorID == "") {
			server.Flavor = cmp.Or(server.Flavor, named)
		}
		switch server.Flavor = cmp.Or(server.Flavor, byID[server.FlavorID]); {
		case server.Flavor != nil, server.Host == "":
		case len(byID) == 0:
			j.NoteOn(server.Name, "the guest's flavor is not listed; add `%s` or a spreadsheet of flavors", found.FlavorList)
		default:
			j.NoteOn(server.Name, "the guest's flavor is not listed, so it was deleted, or is private and needs `%s`; a spreadsheet of flavors can stand in, "+
				"with the sizes from `openstack --os-compute-api-version 2.47 server show ID -c flavor`%s", found.FlavorList, unnamed(server))
		}
	}
}

// unnamed is advice for a server whose flavor has lost its name.
func unnamed(server *records.Server) string {
	if server.FlavorName != "" {
		return ""
	}
	return ", once the server list is saved at that microversion too"
}
