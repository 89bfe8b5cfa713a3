package inventory

import (
	"cmp"
	"maps"
	"slices"

	"github.com/novacalc/novacalc/internal/document"
)

// The resources of a quota. Any other is a resource class, such as DISK_GB.
const (
	QuotaInstances    = "instances"
	QuotaCores        = "cores"
	QuotaRAM          = "ram_mb"
	QuotaGroupMembers = "server_group_members"
)

// Nova's quota drivers.
const (
	LegacyQuotas  = "legacy"
	UnifiedLimits = "unified"
	NoQuotas      = "none"
)

// NoLimit is the limit of a resource that has none.
const NoLimit = -1

// Amounts are limits or usage, by a quota's resource.
type Amounts map[string]int64

// QuotaSettings say how Nova applies quotas.
type QuotaSettings struct {
	Driver string // empty if the files say nothing of quotas
	// FromPlacement says that cores and RAM are counted only for guests that hold room on a host.
	FromPlacement bool
	Region        string  // of the unified limits
	Default       Amounts // the default quota class, or the registered limits; nil if not known
	Conf          Amounts // nova.conf's defaults, where it sets any
	Registered    bool    // Default has all the registered limits
}

// Apply reports whether any project can have a limit.
func (q *QuotaSettings) Apply() bool { return q.Driver != "" && q.Driver != NoQuotas }

// UnifiedName is a resource's name among Keystone's limits.
func UnifiedName(resource string) string {
	names := map[string]string{QuotaInstances: "servers", QuotaCores: "class:VCPU", QuotaRAM: "class:MEMORY_MB", QuotaGroupMembers: QuotaGroupMembers}
	return cmp.Or(names[resource], "class:"+resource)
}

// LimitSource says where a limit is set.
type LimitSource string

// The sources of a limit.
const (
	OwnLimit          LimitSource = "project"
	DefaultLimit      LimitSource = "default"
	ConfLimit         LimitSource = "nova.conf"
	UnregisteredLimit LimitSource = "unregistered" // unified limits take it for 0
)

// Limit is what Nova allows a project of a resource, or NoLimit.
func (c *Cloud) Limit(project, resource string) (int64, LimitSource) {
	q, listed := &c.Quotas, c.listedProject(project)
	if !q.Apply() || !c.IsProject(project) {
		return NoLimit, ""
	}
	own := or(listed, Project{}).Quota
	if limit, set := own[resource]; set {
		return limit, OwnLimit
	}
	if limit, set := q.Default[resource]; set {
		return limit, DefaultLimit
	}
	if limit, set := q.Conf[resource]; set && own == nil {
		return limit, ConfLimit
	}
	if q.Registered && c.Conf.RefusesUnregistered(UnifiedName(resource)) {
		return 0, UnregisteredLimit
	}
	return NoLimit, ""
}

// WithoutQuotas is the cloud with no limit on any project. Its flavors stay private.
func (c *Cloud) WithoutQuotas() *Cloud {
	changed := *c
	changed.Quotas.Driver = NoQuotas
	return &changed
}

func (r *resolver) addQuotas(e document.Quotas) {
	conf := r.cloud.Conf
	q := QuotaSettings{Driver: cmp.Or(conf.QuotaDriver(), e.Driver), FromPlacement: or(e.FromPlacement, false), Region: e.Region, Default: r.amounts(e.Default)}
	// Where nova.conf sets no limit, the database usually does, so Nova's own defaults would mislead.
	if q.Driver != UnifiedLimits && q.Default == nil && conf.SetsQuota("instances", "cores", "ram", "server_group_members") {
		q.Conf = Amounts{QuotaInstances: conf.Quota.Instances, QuotaCores: conf.Quota.Cores, QuotaRAM: conf.Quota.RAM, QuotaGroupMembers: conf.Quota.GroupMembers}
	}
	if q.Default != nil || q.Conf != nil || slices.ContainsFunc(r.cloud.Projects, func(p *Project) bool { return p.Quota != nil }) {
		q.Driver = cmp.Or(q.Driver, LegacyQuotas)
	}
	if conf.SetsQuota("count_usage_from_placement") {
		q.FromPlacement = conf.Quota.CountFromPlacement
	}
	q.FromPlacement = q.FromPlacement || q.Driver == UnifiedLimits
	q.Registered = q.Driver == UnifiedLimits && e.Driver == UnifiedLimits && q.Default != nil
	r.cloud.Quotas = q
}

func (r *resolver) amounts(e *document.Quota) Amounts {
	if e == nil {
		return nil
	}
	amounts := Amounts{}
	maps.Copy(amounts, r.classes(&e.Entry, "resources", e.Resources))
	for _, own := range [][2]string{{VCPU, QuotaCores}, {MemoryMB, QuotaRAM}} {
		if _, given := amounts[own[0]]; given {
			r.problems.Addf(e.KeyAt("resources"), "resources: in a quota, write %s as %s", own[0], own[1])
		}
	}
	for resource, given := range map[string]*int64{QuotaInstances: e.Instances, QuotaCores: e.Cores, QuotaRAM: e.RAMMB, QuotaGroupMembers: e.GroupMembers} {
		if given != nil {
			amounts[resource] = *given
		}
	}
	return amounts
}

// Resources lists instances, cores and RAM, and then the others by name.
func (a Amounts) Resources() []string {
	first := []string{QuotaInstances, QuotaCores, QuotaRAM}
	rest := slices.DeleteFunc(slices.Sorted(maps.Keys(a)), func(resource string) bool { return slices.Contains(first, resource) })
	return append(first, rest...)
}
