package join

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/openstack/internal/records"
	"github.com/novacalc/novacalc/inventory/openstack/internal/saved/found"
)

// noteGaps says what the files leave unknown, and which command would supply it.
func (j *joiner) noteGaps() {
	for _, name := range j.Empty {
		j.NoteOn(name, "the list is empty; one of servers needs --all-projects and the admin role")
	}
	set := j.set
	if len(set.Hypervisors)+len(set.Facts)+len(set.Flavors)+len(set.Wanted) == 0 {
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
			j.NoteOn(h.Name(), "reserves, ratios and disk not known, so defaults stand in; add `%s` and, for each provider, `%s`",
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
		{len(j.set.Services) == 0, "every host is taken to be enabled", found.ServiceList},
		{len(j.set.Aggregates) == 0, "no aggregates are known", found.AggregateList},
		{len(j.set.Flavors) == 0, "only the built-in flavors are known", found.FlavorList},
		{len(j.set.Servers) == 0, "no guests are known, so a host without Placement's usage looks empty", found.ServerList},
		{len(j.set.Servers) > 0 && len(j.set.Groups) == 0, "no server groups are known", found.GroupList},
		{!slices.ContainsFunc(j.set.Facts, func(f records.HostFacts) bool { return f.OSDs != nil }) && j.set.Ceph.RawGB == nil,
			"no host is known to have OSDs", found.OSDTree},
	} {
		if list.missing {
			j.Notef("%s; add `%s`", list.gap, list.command)
		}
	}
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
			j.NoteOn(server.Name, "the guest's flavor is deleted or private; add `%s`, or a spreadsheet with the flavor that "+
				"`openstack --os-compute-api-version 2.47 server show ID -c flavor` shows and the server list at that microversion", found.FlavorList)
		}
	}
}

// isPageLike is true of a length that Nova's max_limit may have: the client does not say that it stopped.
func isPageLike(length int) bool { return length >= 20 && length%10 == 0 }

func (j *joiner) noteCutOffLists() {
	const defaultPage = 1000
	if n := len(j.set.Hypervisors); n == defaultPage && len(j.set.Services) != n {
		j.Notef("the hypervisor list has exactly %d rows and may be one page; add `%s --marker LAST_ID`", n, found.HypervisorList)
	}
	if n := len(j.set.Groups); isPageLike(n) {
		j.Notef("the server group list has exactly %d rows and may be one page; add `%s --offset %d`", n, found.GroupList, n)
	}
	n := len(j.set.Servers)
	listed, used := j.vcpusInUse()
	switch absent := j.absentMembers(); {
	case n == 0:
	case absent > 0:
		j.Notef("the server list lacks %d members of server groups, so it may be cut off at one page; save `%s`", absent, found.ServerList)
	case listed > 0 && 10*listed < 9*used:
		j.Notef("the listed guests have %d of the %d vCPUs in use, so their list may be cut off at one page; save `%s`", listed, used, found.ServerList)
	case n == defaultPage, isPageLike(n) && (listed == 0 || used == 0):
		j.Notef("the server list has exactly %d rows and may be cut off at one page; save `%s`", n, found.ServerList)
	}
}

func (j *joiner) vcpusInUse() (listed, used int64) {
	for i := range j.set.Servers {
		if server := &j.set.Servers[i]; server.Flavor != nil && server.Host != "" {
			listed += server.Flavor.VCPUs
		}
	}
	placement := j.placement()
	for i := range j.set.Hypervisors {
		h := &j.set.Hypervisors[i]
		if p := placement[h]; p != nil && p.Usages != nil {
			used += p.Usages[inventory.VCPU] + p.Usages[inventory.PCPU]
		} else if h.VCPUsUsed != nil {
			used += *h.VCPUsUsed
		}
	}
	return listed, used
}

func (j *joiner) hostsOfServers() map[string]string {
	hosts := make(map[string]string, len(j.set.Servers))
	for i := range j.set.Servers {
		hosts[j.set.Servers[i].ID] = j.set.Servers[i].Host
	}
	return hosts
}

func (j *joiner) absentMembers() (absent int) {
	hosts := j.hostsOfServers()
	for _, group := range j.set.Groups {
		for _, member := range group.Members {
			if _, listed := hosts[member]; !listed {
				absent++
			}
		}
	}
	return absent
}

// noteGroupRules is for the groups that look broken because the list leaves out their rule.
func (j *joiner) noteGroupRules() {
	hosts := j.hostsOfServers()
	for _, group := range j.set.Groups {
		taken := map[string]bool{}
		for _, member := range group.Members {
			if host := hosts[member]; taken[host] && host != "" && group.MaxPerHost == 0 && group.Policy == string(inventory.AntiAffinity) {
				j.NoteOn(group.Name, "the group has two guests on a host, but its list does not show max_server_per_host; add `%s`", found.GroupShow)
			}
			taken[hosts[member]] = true
		}
	}
}
