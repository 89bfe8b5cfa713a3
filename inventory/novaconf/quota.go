package novaconf

import (
	"slices"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/nova"
)

const quotaSection = "quota"

// Quota is the [quota] section.
type Quota struct {
	Driver                              string // empty unless set
	Instances, Cores, RAM, GroupMembers int64
	CountFromPlacement                  bool
	// Strategy and Resources say which resources are refused if they have no registered limit.
	Strategy  string
	Resources []string
	// PCPUAsVCPU is [workarounds] unified_limits_count_pcpu_as_vcpu.
	PCPUAsVCPU bool
}

func defaultQuota() Quota {
	return Quota{Instances: 10, Cores: 20, RAM: 50 * 1024, GroupMembers: 10, Strategy: "require", Resources: []string{"servers"}}
}

func (c *Config) quotaOptions() []*option {
	q := &c.Quota
	limit := func(name string, target *int64) *option {
		return &option{name: name, target: target, min: -1, max: 1e15, old: "quota_" + name}
	}
	return inSection(quotaSection, []*option{
		limit("instances", &q.Instances), limit("cores", &q.Cores), limit("ram", &q.RAM), limit("server_group_members", &q.GroupMembers),
		{name: "driver", target: &q.Driver},
		{name: "count_usage_from_placement", target: &q.CountFromPlacement},
		{name: "unified_limits_resource_strategy", target: &q.Strategy},
		{name: "unified_limits_resource_list", target: &q.Resources},
		{section: "workarounds", name: "unified_limits_count_pcpu_as_vcpu", target: &q.PCPUAsVCPU},
	})
}

// QuotaDriver is legacy, unified or none. It is empty unless a file names one of Nova's drivers.
func (c *Config) QuotaDriver() string {
	return map[string]string{
		"nova.quota.DbQuotaDriver": "legacy", "nova.quota.UnifiedLimitsDriver": "unified", "nova.quota.NoopQuotaDriver": "none",
	}[c.Quota.Driver]
}

// SetsQuota reports whether a file sets one of these options of [quota].
func (c *Config) SetsQuota(options ...string) bool {
	return slices.ContainsFunc(options, func(option string) bool {
		_, set := c.Origin(quotaSection, option)
		return set
	})
}

// RefusesUnregistered reports whether unified limits take a resource without a registered limit, such as class:VGPU, to have one of 0.
func (c *Config) RefusesUnregistered(resource string) bool {
	return !c.Release.Has(nova.OptionalLimits) || slices.Contains(c.Quota.Resources, resource) == (c.Quota.Strategy == "require")
}

// noteQuotaChoice finds a value that is none of its option's choices.
func (r *reader) noteQuotaChoice(o *option, a assignment) {
	switch {
	case o.target == &r.Quota.Driver && r.QuotaDriver() == "":
		r.note(Refused, a, o.name, "Nova has no quota driver %s; write nova.quota.DbQuotaDriver, nova.quota.UnifiedLimitsDriver or nova.quota.NoopQuotaDriver", diag.Quote(r.Quota.Driver))
	case o.target == &r.Quota.Strategy && r.Quota.Strategy != "require" && r.Quota.Strategy != "ignore":
		r.note(Refused, a, o.name, "Nova has no strategy %s; write require or ignore", diag.Quote(r.Quota.Strategy))
	}
}
