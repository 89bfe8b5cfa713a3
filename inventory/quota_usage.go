package inventory

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/nova"
)

// QuotaLimit is what an answer gives as limited_by where a quota refuses.
const QuotaLimit = "quota"

// Quota is one limit of one project, and what counts against it in the inventory.
type Quota struct {
	Project  string      `json:"project"`
	Resource string      `json:"resource"`
	Group    string      `json:"group,omitempty"` // for server_group_members
	Used     int64       `json:"used"`
	Limit    int64       `json:"limit"`
	Source   LimitSource `json:"source"`
}

// QuotaUsage counts guests against quotas as Nova does. It belongs to one goroutine.
type QuotaUsage struct {
	cloud   *Cloud
	used    map[string]Amounts // by project
	members map[projectGroup]int64
	takes   map[sizedGuest]Amounts
}

type projectGroup struct {
	project string
	group   *ServerGroup
}

// sizedGuest is all that decides what a guest takes.
type sizedGuest struct {
	flavor     *Flavor
	image      *Image
	fromVolume bool
}

// QuotaUsage counts every guest of the cloud, even outside its selection.
func (c *Cloud) QuotaUsage() *QuotaUsage {
	u := &QuotaUsage{cloud: c, used: map[string]Amounts{}, members: map[projectGroup]int64{}, takes: map[sizedGuest]Amounts{}}
	for _, p := range c.Projects {
		u.used[p.Ref] = Amounts{}
		maps.Copy(u.used[p.Ref], p.OtherUsage)
	}
	alike := map[countedGuest]int64{}
	add := func(guest *Instance) {
		alike[countedGuest{guest.Spec, guest.Host != NoHost, !nova.IsDeleted(guest.Status)}]++
	}
	for i := range c.Instances {
		add(&c.Instances[i])
	}
	for guest := range c.Elsewhere() {
		add(guest)
	}
	for guest, n := range alike {
		u.count(guest, n)
	}
	return u
}

// countedGuest is all that decides how a guest counts.
type countedGuest struct {
	*Spec
	onHost, exists bool
}

// count takes in guests in any state but deleted. Placement knows only those on a host, the soft-deleted among them.
func (u *QuotaUsage) count(guest countedGuest, n int64) {
	if u.used[guest.Project] == nil {
		u.used[guest.Project] = Amounts{}
	}
	for resource, amount := range u.Takes(guest.Spec) {
		counts := guest.onHost
		if resource == QuotaInstances || !u.cloud.Quotas.FromPlacement && (resource == QuotaCores || resource == QuotaRAM) {
			counts = guest.exists
		}
		if counts {
			u.used[guest.Project][resource] += n * amount
		}
	}
	if guest.exists && guest.Group != nil {
		u.members[projectGroup{guest.Project, guest.Group}] += n
	}
}

// Takes is what such a guest takes of its project's quota. The caller must not change it.
func (u *QuotaUsage) Takes(spec *Spec) Amounts {
	key := sizedGuest{spec.Flavor, spec.Image, spec.BootFromVolume}
	if takes := u.takes[key]; takes != nil {
		return takes
	}
	takes := Amounts{QuotaInstances: 1, QuotaCores: spec.Flavor.VCPUs, QuotaRAM: spec.Flavor.RAMMB}
	if demand, err := spec.Demand(); err == nil { // or else the scheduler reports the flavor
		classes := demand.Total()
		if u.cloud.Quotas.Driver == UnifiedLimits {
			takes[QuotaCores], takes[QuotaRAM] = classes[VCPU], classes[MemoryMB]
		}
		if u.cloud.Quotas.Driver == UnifiedLimits && u.cloud.Conf.Quota.PCPUAsVCPU {
			takes[QuotaCores] += classes[PCPU]
		}
		delete(classes, VCPU)
		delete(classes, MemoryMB)
		maps.Copy(takes, classes)
	}
	u.takes[key] = takes
	return takes
}

// Projects names the listed projects and those of the guests, in order.
func (u *QuotaUsage) Projects() []string { return slices.Sorted(maps.Keys(u.used)) }

// Used is what counts against a project's quota. The caller must not change it.
func (u *QuotaUsage) Used(project string) Amounts { return u.used[project] }

// Of is a project's quota of one resource.
func (u *QuotaUsage) Of(project, resource string) Quota {
	q := Quota{Project: project, Resource: resource, Used: u.used[project][resource]}
	q.Limit, q.Source = u.cloud.Limit(project, resource)
	return q
}

// Binding lists the quotas that a boot of such a guest must keep to.
func (u *QuotaUsage) Binding(spec *Spec) (quotas []Quota) {
	if !u.cloud.Quotas.Apply() {
		return nil
	}
	for _, resource := range u.Takes(spec).Resources() {
		// Under that workaround a pinned guest uses VCPU quota, but its boot is not checked against it.
		unchecked := resource == QuotaCores && u.cloud.Quotas.Driver == UnifiedLimits && u.cloud.Conf.Quota.PCPUAsVCPU && u.Takes(spec)[PCPU] == u.Takes(spec)[QuotaCores]
		if q := u.Of(spec.Project, resource); q.Limit != NoLimit && u.Takes(spec)[resource] > 0 && !unchecked {
			quotas = append(quotas, q)
		}
	}
	if q := u.Of(spec.Project, QuotaGroupMembers); q.Limit != NoLimit && spec.Group != nil {
		q.Group, q.Used = spec.Group.Name, u.members[projectGroup{spec.Project, spec.Group}]
		if spec.Group.ID != "" && slices.ContainsFunc(u.cloud.Groups, func(g *ServerGroup) bool { return g != spec.Group && g.Name == q.Group }) {
			q.Group = spec.Group.ID
		}
		quotas = append(quotas, q)
	}
	return quotas
}

func (u *QuotaUsage) draw(q Quota, spec *Spec) int64 {
	if q.Resource == QuotaGroupMembers {
		return 1
	}
	return u.Takes(spec)[q.Resource]
}

// Account is a quota as a limit on new guests. What the running ones use stays used, as when they are shelved.
func (u *QuotaUsage) Account(q Quota) Account {
	return Account{
		Name: "the quota of project " + q.Project, Limit: QuotaLimit, Quota: &q,
		Capacity: float64(q.Limit),
		Draw:     func(spec *Spec, _ *Host) int64 { return u.draw(q, spec) },
		Unit:     q.Unit(), Fix: "raise the quota",
	}
}

// Unit names what the quota counts.
func (q Quota) Unit() string {
	switch q.Resource {
	case QuotaRAM:
		return "MiB of RAM"
	case QuotaGroupMembers:
		return "members of server group " + q.Group
	}
	return q.Resource
}

// String says how much is used, as in "project shop uses 18 of its 20 cores".
func (q Quota) String() string {
	if q.Source == UnregisteredLimit {
		return fmt.Sprintf("project %s may use no %s, since Keystone has no registered limit for it", q.Project, UnifiedName(q.Resource))
	}
	return fmt.Sprintf("project %s uses %d of its %d %s", q.Project, q.Used, q.Limit, q.Unit())
}

// QuotaNeed is a quota that is too low for some guests, and the limit that would do.
type QuotaNeed struct {
	Quota
	Needed int64 `json:"needed"`
	// Unified and Region say how it is raised.
	Unified bool   `json:"-"`
	Region  string `json:"-"`
}

// Needs lists the quotas that would refuse some of these guests, project by project.
func (u *QuotaUsage) Needs(requests []Request) (needs []QuotaNeed) {
	index := map[Quota]int{}
	for i := range requests {
		request := &requests[i]
		for _, q := range u.Binding(&request.Spec) {
			if _, seen := index[q]; !seen {
				index[q], needs = len(needs), append(needs, u.need(q, q.Used))
			}
			needs[index[q]].Needed += int64(request.Count) * u.draw(q, &request.Spec)
		}
	}
	slices.SortStableFunc(needs, func(a, b QuotaNeed) int { return strings.Compare(a.Project, b.Project) })
	return slices.DeleteFunc(needs, func(n QuotaNeed) bool { return n.Needed <= max(n.Limit, n.Used) })
}

func (u *QuotaUsage) need(q Quota, needed int64) QuotaNeed {
	return QuotaNeed{q, needed, u.cloud.Quotas.Driver == UnifiedLimits, u.cloud.Quotas.Region}
}

// Check says what is doubtful about the project of a new guest. A misspelling that would evade a listed project's quota is an error.
func (u *QuotaUsage) Check(project string) (warning string, err error) {
	c := u.cloud
	if !c.IsProject(project) {
		return "", nil
	}
	listed, known := c.listedProject(project), u.used[project] != nil ||
		slices.ContainsFunc(c.Flavors, func(f *Flavor) bool { return slices.Contains(f.Projects, project) })
	switch q := &c.Quotas; {
	case q.Driver == NoQuotas, listed != nil && (listed.Quota != nil || q.Conf == nil):
	case q.Conf != nil:
		warning = "the inventory gives it no quota, so the defaults of nova.conf's [quota] are taken; `novacalc import` reads its own"
	case q.Default != nil:
		warning = "it is not listed under projects, so the default quota is taken"
	case len(c.Projects) > 0 && (!known || q.Driver != ""):
		warning = "it is not listed under projects, so no quota is applied"
	}
	if known || warning == "" {
		return warning, nil
	}
	likely := diag.Nearest(project, append(u.Projects(), c.projects.names()...))
	if likely == "" || likely == NoProject {
		return warning, nil
	}
	if meant := c.projects[likely]; meant != nil && c.Quotas.Apply() && (likely == meant.ID || !inSeries(project, likely)) {
		return "", fmt.Errorf("unknown project %s; did you mean %s? If it is a new one, list it under projects", diag.Quote(project), diag.Quote(likely))
	}
	return fmt.Sprintf("%s; did you mean %s?", warning, diag.Quote(likely)), nil
}

var serial = regexp.MustCompile(`([0-9]+|[-_. ][a-zA-Z])$`)

// inSeries reports whether two names differ only in a last number or letter, as team-1 and team-2 do.
func inSeries(a, b string) bool {
	return !strings.EqualFold(a, b) && serial.ReplaceAllString(a, "") == serial.ReplaceAllString(b, "")
}
