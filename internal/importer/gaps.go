package importer

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/importer/internal/records"
)

// warnOfGaps says what the files leave unknown, and which command would supply it.
func (b *builder) warnOfGaps() {
	b.warnOfEmptyLists()
	if !b.isLive() && len(b.deployed)+len(b.added)+len(b.Flavors)+len(b.doc.Requests) == 0 && !b.hasQuotas() {
		for _, name := range b.files.Empty {
			b.Problems.Addf(diag.Position{File: name}, "the list has no rows")
		}
		if len(b.deleted) > 0 {
			b.Problems.Add(b.checkHistory())
		}
		b.Problems.Add(errors.New("the files list no host, flavor or wanted guest; add `" + records.HypervisorList +
			"`, `" + records.OSDTree + "` or a spreadsheet"))
	}
	b.warnOfUnsizedHosts()
	if b.isLive() || len(b.deployed) == 0 {
		return
	}
	b.warnOfPlacement()
	b.warnOfMissingLists()
	b.warnOfCutOffLists()
	b.WarnOfGap(b.files.ServerPages.IsCutOff(), "the saved reply of servers links to a next page, so guests are missing", records.ServerList)
	b.inferGroupRules()
}

// warnOfEmptyLists passes over a file that is named for a provider: many have no traits or no resources.
func (b *builder) warnOfEmptyLists() {
	providers := map[string]*records.Provider{}
	for _, p := range b.Providers {
		providers[p.Name], providers[p.UUID] = p, p
	}
	for _, file := range b.files.Empty {
		names := records.NamesInPath(file)
		if i := slices.IndexFunc(names, func(name string) bool { return providers[name] != nil }); i < 0 {
			b.WarnAbout(file, "the list has no rows; if it is of servers, it needs --all-projects and the admin role")
		} else if p := providers[names[i]]; p.Inventories == nil && !strings.Contains(file, "trait") {
			p.Inventories = map[string]records.Inventory{}
		}
	}
}

func (b *builder) warnOfUnsizedHosts() {
	for _, h := range b.added {
		var lacks []string
		if h.facts.MemoryMB == nil {
			lacks = append(lacks, "RAM")
		}
		if h.facts.Cores == nil {
			lacks = append(lacks, "cores")
		}
		if lacks != nil && len(b.deployed) == 0 {
			b.WarnAbout(h.Name, "%s not known, so the result serves only as a second -i file; add `%s`, `%s` or a spreadsheet",
				strings.Join(lacks, " and "), records.HypervisorList, records.AnsibleSetup)
		}
	}
	for _, h := range b.deployed {
		switch {
		case b.isLive(), h.tree != nil:
		case h.hypervisor.MemoryMB == nil && (h.facts.MemoryMB == nil || h.facts.Cores == nil):
			b.WarnAbout(h.Name, "RAM and cores not known: the hypervisor list shows them only with --long and before microversion 2.88; add `%s` or `%s`",
				records.HypervisorList, records.InventoryList)
		case h.hypervisor.VCPUs != nil && *h.hypervisor.VCPUs == 0:
			b.WarnAbout(h.Name, "it has only dedicated CPUs, and the list does not say how many, so none are taken to be free; add `%s`", records.InventoryList)
		}
	}
}

func (b *builder) warnOfPlacement() {
	somePlacement := false
	for _, h := range b.deployed {
		if somePlacement = somePlacement || h.tree != nil; h.tree == nil {
			b.WarnAbout(h.Name, "Placement's reserves, ratios, disk and devices are not known, so defaults stand in; add `%s` and, for each provider, `%s`",
				records.ProviderList, records.InventoryList)
		}
	}
	traits := false
	for _, p := range b.Providers {
		traits = traits || len(p.Traits) > 0
		switch {
		case !p.IsRoot() && p.Inventories == nil && somePlacement:
			b.WarnAbout(p.Name, "a nested provider whose resources are not known; add `%s`", records.InventoryList)
		case p.IsRoot() && len(p.Inventories) > 0 && !p.HasRAM() && (!p.IsShared() || p.Aggregates == nil):
			b.WarnAbout(p.Name, "a provider that shares with no known host; if it does share, add its `%s` and, for it and its hosts, `%s`",
				records.TraitList, records.SharedWithList)
		}
	}
	for _, flavor := range b.Flavors {
		if !traits && slices.ContainsFunc(slices.Collect(maps.Keys(flavor.ExtraSpecs)), func(key string) bool { return strings.HasPrefix(key, "trait") }) {
			b.WarnAbout(flavor.Name, "the flavor asks for traits, and a host is known to have them only if such a guest runs on it; add `%s`", records.TraitList)
		}
	}
}

func (b *builder) warnOfMissingLists() {
	b.WarnOfGap(len(b.Services) == 0 && b.Hypervisors[0].Enabled == nil, "every host is taken to be enabled", records.ServiceList)
	b.WarnOfGap(len(b.Aggregates) == 0, "no aggregates are known", records.AggregateList)
	b.WarnOfGap(len(b.Flavors) == 0, "only the built-in flavors are known", records.FlavorList)
	b.WarnOfGap(len(b.Servers) == 0, "no guests are known", records.ServerList)
	b.WarnOfGap(len(b.Servers) > 0 && len(b.Groups) == 0, "no server groups are known", records.GroupList)
	b.warnOfUnknownProjects()
	b.WarnOfGap(!b.knowsOSDs() && b.Ceph.RawGB == nil, "no host is known to have OSDs", records.OSDTree)
}

// warnOfUnknownProjects is needed even for --long, which does not show the project.
func (b *builder) warnOfUnknownProjects() {
	unknown := slices.DeleteFunc(slices.Clone(b.Servers), func(s *records.Server) bool { return s.ProjectID != "" })
	if slices.ContainsFunc(b.Aggregates, func(a *records.Aggregate) bool { return a.Metadata["filter_tenant_id"] != "" }) {
		b.WarnOfGap(len(unknown) > 0, "aggregates are kept for projects, and the guests' projects are not known", records.ServerProjects)
		return
	}
	fromClient := slices.ContainsFunc(unknown, func(s *records.Server) bool { return s.ID != "" })
	b.WarnOfGap(fromClient, "the server list has no column Project ID, so the guests' projects are not known", records.ServerProjects)
}
