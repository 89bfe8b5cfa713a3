package importer

import (
	"github.com/novacalc/novacalc/internal/importer/internal/records"
	"github.com/novacalc/novacalc/inventory"
)

// mayBePageSize reports whether a list's length could be Nova's max_limit. The client does not say when it stops there.
func mayBePageSize(length int) bool { return length >= smallestPage && length%10 == 0 }

const (
	smallestPage = 20
	defaultPage  = 1000
	// Client 6.0 stops at one page without --limit -1, and later ones refuse a negative limit.
	wholeServerList = "save `" + records.ServerList + "`; only client 6.0 and older need --limit -1 as well"
)

func (b *builder) warnOfCutOffLists() {
	if n := len(b.Hypervisors); n == defaultPage && len(b.Services) != n {
		b.Warnf("the hypervisor list has exactly %d rows and may be one page; add `%s --marker LAST_ID`", n, records.HypervisorList)
	}
	if n := len(b.Groups); mayBePageSize(n) {
		b.Warnf("the server group list has exactly %d rows and may be one page; add `%s --offset %d`", n, records.GroupList, n)
	}
	n := len(b.Servers)
	listed, used := b.vcpusInUse()
	switch absent := b.absentMembers(); {
	case n == 0:
	case absent > 0:
		b.Warnf("the server list lacks %d members of server groups, so it may be cut off at one page; %s", absent, wholeServerList)
	case n >= smallestPage && listed > 0 && 10*listed < 9*used:
		b.Warnf("the listed guests have %d of the %d vCPUs in use, so their list may be cut off at one page; %s", listed, used, wholeServerList)
	case n == defaultPage, mayBePageSize(n) && (listed == 0 || used == 0):
		b.Warnf("the server list has exactly %d rows and may be cut off at one page; %s", n, wholeServerList)
	}
}

func (b *builder) vcpusInUse() (listed, used int64) {
	for _, server := range b.Servers {
		if server.Flavor != nil && server.Host != "" {
			listed += server.Flavor.VCPUs
		}
	}
	for _, h := range b.deployed {
		if h.tree != nil && h.tree[0].Usages != nil {
			used += h.tree[0].Usages[inventory.VCPU] + h.tree[0].Usages[inventory.PCPU]
		} else if h.hypervisor.VCPUsUsed != nil {
			used += *h.hypervisor.VCPUsUsed
		}
	}
	return listed, used
}

func (b *builder) hostsOfServers() map[string]string {
	hosts := make(map[string]string, len(b.Servers))
	for _, server := range b.Servers {
		hosts[server.ID] = server.Host
	}
	return hosts
}

func (b *builder) absentMembers() (absent int) {
	hosts := b.hostsOfServers()
	for _, group := range b.Groups {
		for _, member := range group.Members {
			if _, listed := hosts[member]; !listed {
				absent++
			}
		}
	}
	return absent
}

// inferGroupRules is for the groups that look broken because the list leaves out their
// rule. A race may put two guests on one host; on several hosts, Nova has allowed it.
func (b *builder) inferGroupRules() {
	hosts := b.hostsOfServers()
	for _, group := range b.Groups {
		if group.HasRules || group.Policy != string(inventory.AntiAffinity) {
			continue
		}
		members, sharedHosts, most := map[string]int{}, 0, 0
		for _, member := range group.Members {
			if host := hosts[member]; host != "" {
				if members[host]++; members[host] == 2 {
					sharedHosts++
				}
				most = max(most, members[host])
			}
		}
		if sharedHosts > 1 {
			group.MaxPerHost = int64(most)
			b.WarnAbout(group.Name, "the list does not show max_server_per_host, so it is taken to be the most guests that the group has on a host; add `%s`", records.GroupShow)
		} else if sharedHosts == 1 {
			b.WarnAbout(group.Name, "the group has two guests on a host, but its list does not show max_server_per_host; add `%s`", records.GroupShow)
		}
	}
}
