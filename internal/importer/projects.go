package importer

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/importer/internal/records"
	"github.com/novacalc/novacalc/internal/nova"
)

var quotaWord = regexp.MustCompile(`(?i)^quotas?[-_.](show[-_.])?|[-_.]quotas?$`)

// joinQuotas takes the files' quotas where the live cloud gave none, and lists every project that has one.
func (b *builder) joinQuotas() {
	q := &b.Quotas
	if q.Default == nil && q.Shown == nil {
		*q = b.files.Quotas
	}
	listed := map[string]bool{}
	for _, p := range b.Projects {
		listed[p.ID] = true
	}
	for _, saved := range q.Unowned {
		if project := b.ownerOfQuota(saved); project != "" {
			for name, limit := range saved.Limits {
				records.SetLimit(&q.Shown, project, name, limit)
			}
		}
	}
	unnamed := false
	for _, id := range slices.Concat(slices.Collect(maps.Keys(q.Shown)), slices.Collect(maps.Keys(q.Own))) {
		if !listed[id] {
			listed[id], unnamed, b.Projects = true, true, append(b.Projects, &records.Project{ID: id})
		}
	}
	if !b.isLive() {
		b.WarnOfGap(unnamed, "some projects that have a quota are known only by id", records.ProjectList)
		b.WarnOfGap(q.Shown != nil && q.Default == nil && !q.Unified(), "the default quota is not known, so projects that have it are not limited", records.DefaultQuota)
		b.WarnOfGap(q.Default != nil && q.Shown == nil && !q.Unified(), "every project is given the default quota", records.QuotaList)
		b.WarnOfGap(q.Unified() && q.Registered == nil, "the registered limits are not known", records.RegisteredLimitList)
		b.WarnOfGap(q.Unified() && q.Own == nil, "projects' own unified limits are not known", records.LimitList)
	}
	if len(q.Registered) > 0 && !q.Unified() && !q.Off {
		b.Warnf("Keystone's unified limits are left out: Nova shows other quotas, so it does not use them")
	}
}

func (b *builder) hasQuotas() bool {
	q := &b.Quotas
	return len(q.Default)+len(q.Shown)+len(q.Registered)+len(q.Own) > 0
}

// ownerOfQuota finds the project that a saved quota is named for.
func (b *builder) ownerOfQuota(saved records.UnownedQuota) string {
	stem := strings.TrimSuffix(filepath.Base(saved.At.File), filepath.Ext(saved.At.File))
	for _, name := range []string{stem, quotaWord.ReplaceAllString(stem, "")} {
		named := slices.DeleteFunc(slices.Clone(b.Projects), func(p *records.Project) bool { return p.Name != name && p.ID != name })
		if len(named) == 1 {
			return named[0].ID
		}
		if slices.ContainsFunc(b.Servers, func(s *records.Server) bool { return s.ProjectID == name }) {
			return name
		}
	}
	b.Problems.Add(saved.At.Problemf("this quota does not say whose it is, and the file is named for no one project").
		WithFix("name it quota-default.json or quota-PROJECT.json, by name or id, and add `" + records.ProjectList + "`"))
	return ""
}

// nameProjects keeps the id of a project whose name could not stand in a list of an aggregate's tenants.
func (b *builder) nameProjects() {
	b.projects = sortAndName(b.Projects, func(p *records.Project) (string, string) {
		if strings.Contains(p.Name, ",") || p.Name != strings.TrimSpace(p.Name) {
			return p.ID, ""
		}
		return p.ID, p.Name
	})
}

func (b *builder) project(id string) string { return cmp.Or(b.projects[id], id) }

// addProjects comes after the guests, to tell which of them are left out.
func (b *builder) addProjects() {
	q, unified := &b.Quotas, b.Quotas.Unified()
	switch {
	case q.Off:
		b.doc.Quotas = &document.Quotas{Driver: "none"}
	case unified:
		b.doc.Quotas = &document.Quotas{Driver: "unified", Region: q.Region, Default: b.unifiedQuota(q.Registered)}
	case q.Default != nil:
		b.doc.Quotas = &document.Quotas{Driver: "legacy", FromPlacement: records.UnlessZero(q.FromPlacement), Default: quotaEntry(q.Default)}
	}
	leftOut := b.usageLeftOut()
	for _, p := range b.Projects {
		entry := &document.Project{Name: p.Name, ID: p.ID, Quota: quotaEntry(q.Shown[p.ID]), OtherUsage: quotaEntry(leftOut[p.ID])}
		if unified {
			entry.Quota = b.unifiedQuota(b.ownLimits(p.ID))
		}
		b.doc.Projects = append(b.doc.Projects, entry)
	}
	for _, entry := range b.doc.Flavors {
		flavor := b.flavorByName[entry.Name]
		if flavor.Access == nil {
			entry.Private = records.UnlessZero(flavor.Private)
			continue
		}
		entry.Projects = []string{}
		for _, id := range *flavor.Access {
			entry.Projects = append(entry.Projects, b.project(id))
		}
		slices.Sort(entry.Projects)
	}
}

// ownLimits are a project's unified limits or, where Keystone kept them back, what Nova shows of them.
func (b *builder) ownLimits(project string) records.Limits {
	q := &b.Quotas
	own := maps.Clone(q.Own[project])
	if q.Own == nil {
		own = maps.Clone(q.Shown[project])
		maps.DeleteFunc(own, func(name string, limit int64) bool { return limit == q.Registered[name] })
	}
	maps.DeleteFunc(own, func(name string, _ int64) bool { return name != "servers" && !strings.HasPrefix(name, "class:") })
	return records.UnlessEmpty(own)
}

// unifiedQuota writes a limit of -1 as what it amounts to in the cloud's release.
func (b *builder) unifiedQuota(limits records.Limits) *document.Quota {
	release, _ := nova.ParseRelease(b.doc.Release) // without one it is the newest
	limits = maps.Clone(limits)
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		if limits[name] < 0 && !release.Has(nova.OptionalLimits) {
			limits[name] = 0
			b.WarnAbout(name, "before %s, Nova takes a unified limit of -1 for one that is always exceeded; set a large number instead", nova.OptionalLimits)
		}
	}
	return quotaEntry(limits)
}

func quotaEntry(limits records.Limits) *document.Quota {
	if limits == nil {
		return nil
	}
	entry := &document.Quota{}
	keys := map[string]**int64{"servers": &entry.Instances, "class:VCPU": &entry.Cores, "class:MEMORY_MB": &entry.RAMMB, records.GroupMembers: &entry.GroupMembers}
	resources := map[string]int64{}
	for name, limit := range limits {
		if class, isClass := strings.CutPrefix(name, "class:"); keys[name] != nil {
			*keys[name] = &limit
		} else if isClass && nova.IsPlacementName(class) {
			resources[class] = limit
		}
	}
	entry.Resources = records.UnlessEmpty(resources)
	return entry
}

// usageLeftOut sums up, by project, the servers that count against a quota and are not in the inventory, such as bare metal.
func (b *builder) usageLeftOut() (usage map[string]records.Limits) {
	written := make(map[[2]string]bool, len(b.doc.Instances))
	for _, instance := range b.doc.Instances {
		written[[2]string{instance.ID, instance.Name}] = true
	}
	add := func(s *records.Server, name string, amount int64) {
		records.SetLimit(&usage, s.ProjectID, name, usage[s.ProjectID][name]+amount)
	}
	for _, s := range b.Servers {
		if written[[2]string{s.ID, s.Name}] || nova.IsDeleted(strings.ToLower(s.Status)) {
			continue
		}
		// Placement holds no VCPU or RAM for bare metal.
		if add(s, "servers", 1); s.Flavor != nil && !b.Quotas.FromPlacement && b.doc.Quotas != nil && b.doc.Quotas.Driver == "legacy" {
			add(s, "class:VCPU", s.Flavor.VCPUs)
			add(s, "class:MEMORY_MB", s.Flavor.RAMMB)
		}
	}
	return usage
}
