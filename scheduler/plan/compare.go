package plan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

// CompareOptions say which reserve a comparison judges.
type CompareOptions struct {
	Tolerance scheduler.Tolerance
	Flavor    string // the one that room is counted in; empty for the commonest
	Scheduler scheduler.Options
}

// Comparison is what changed between two inventories of a cloud.
type Comparison struct {
	Changed bool `json:"changed"`
	scheduler.Tolerance
	Flavor      string                 `json:"flavor"` // of the Reserve's room
	Before      Snapshot               `json:"before"`
	After       Snapshot               `json:"after"`
	Guests      GuestChanges           `json:"guests"`
	Projects    []ProjectChange        `json:"projects"` // the greatest change in RAM first
	Differences []inventory.Difference `json:"differences"`
	Warnings    []string               `json:"-"`
}

// Snapshot is one side of a Comparison.
type Snapshot struct {
	CapturedAt *time.Time     `json:"captured_at"`
	Total      scheduler.Load `json:"total"` // of the hosts that are up and enabled
	Pools      []PoolUse      `json:"pools"`
	Reserve    *Reserve       `json:"reserve"` // nil if Nova's rules cannot be run
}

// PoolUse is a Ceph pool's data, and its room up to nearfull.
type PoolUse struct {
	Name   string   `json:"name"`
	UsedGB float64  `json:"used_gb"` // stored or, where that is not known, provisioned
	LeftGB *float64 `json:"left_gb"` // nil if not known
}

// Reserve is failover's verdict, and fit's count with the same tolerance.
type Reserve struct {
	Survives  bool        `json:"survives"`
	Failed    int         `json:"failed_cases"`
	Cases     int         `json:"cases"`
	NotJudged []NotJudged `json:"not_judged"`
	Room      int         `json:"room"`
	LimitedBy string      `json:"limited_by"`
}

// GuestChanges counts guests, which are told apart by id or else by name.
type GuestChanges struct {
	Added   int `json:"added"`
	Removed int `json:"removed"`
	Moved   int `json:"moved"`
	Resized int `json:"resized"`
	Status  int `json:"changed_status"`
}

// ProjectChange is a project whose guests hold other amounts than before.
type ProjectChange struct {
	Name   string     `json:"name"`
	Before ProjectUse `json:"before"`
	After  ProjectUse `json:"after"`
}

// ProjectUse sums a project's guests that have a host.
type ProjectUse struct {
	Guests int64 `json:"guests"`
	VCPUs  int64 `json:"vcpus"`
	RAMMB  int64 `json:"ram_mb"`
}

// Compare says what changed from one inventory to a later one, and what that did to the reserve.
func Compare(ctx context.Context, before, after *inventory.Cloud, options CompareOptions) (*Comparison, error) {
	c := &Comparison{
		Tolerance: options.Tolerance, Differences: inventory.Differences(before, after),
		Guests: guestChanges(before, after), Projects: projectChanges(before, after),
	}
	flavor := commonestFlavor(after)
	var err error
	if options.Flavor != "" {
		if flavor, err = after.Flavor(options.Flavor); err != nil {
			return nil, err
		}
	}
	c.Flavor = flavor.Name
	if c.Before, err = c.snapshot(ctx, "earlier", before, flavor, options); err != nil {
		return nil, err
	}
	if c.After, err = c.snapshot(ctx, "later", after, flavor, options); err != nil {
		return nil, err
	}
	if len(after.Hosts) > 0 && !slices.ContainsFunc(before.Hosts, hostsNamedIn(after)) {
		c.Warnings = append(c.Warnings, "the inventories share no host: are they of the same cloud, and is neither made with --anonymize?")
	}
	c.Changed = len(c.Differences)+len(c.Projects) > 0 || c.Guests != GuestChanges{} || !c.Before.equals(&c.After)
	return c, nil
}

func hostsNamedIn(cloud *inventory.Cloud) func(*inventory.Host) bool {
	names := map[string]bool{}
	for _, h := range cloud.Hosts {
		names[h.Name] = true
	}
	return func(h *inventory.Host) bool { return names[h.Name] }
}

func (s Snapshot) equals(other *Snapshot) bool {
	s.CapturedAt = other.CapturedAt
	return reflect.DeepEqual(&s, other)
}

func (c *Comparison) snapshot(ctx context.Context, which string, cloud *inventory.Cloud, flavor *inventory.Flavor, options CompareOptions) (s Snapshot, err error) {
	usage, err := scheduler.Usage(cloud, scheduler.ByZone)
	if err != nil {
		return s, fmt.Errorf("in the %s inventory: %w", which, err)
	}
	if s.Total = usage.Total; !cloud.CapturedAt.IsZero() {
		s.CapturedAt = &cloud.CapturedAt
	}
	for i := 0; usage.Ceph != nil && i < len(usage.Ceph.Pools); i++ {
		pool := &usage.Ceph.Pools[i]
		use := PoolUse{Name: pool.Name, UsedGB: pool.StoredGB}
		if pool.Counts != "stored" {
			use.UsedGB = pool.ProvisionedGB
		}
		if pool.Known {
			use.LeftGB = &pool.LeftGB.Nearfull
		}
		s.Pools = append(s.Pools, use)
	}
	if s.Reserve, err = reserveOf(ctx, cloud, flavor, options); err != nil {
		c.Warnings = append(c.Warnings, fmt.Sprintf("the %s inventory's reserve is not judged: %v", which, err))
	}
	return s, ctx.Err()
}

func reserveOf(ctx context.Context, cloud *inventory.Cloud, flavor *inventory.Flavor, options CompareOptions) (*Reserve, error) {
	failover, err := Failover(ctx, cloud, options.Tolerance, options.Scheduler)
	if err != nil {
		return nil, err
	}
	kinds := []inventory.Spec{{Flavor: flavor, Project: "default", Zone: cloud.Conf.DefaultScheduleZone}}
	count := func(cloud *inventory.Cloud) (*scheduler.Room, error) {
		return scheduler.FitTolerating(ctx, cloud, kinds, "", options.Tolerance, options.Scheduler)
	}
	room, err := count(cloud)
	if err == nil && room.FailsAlready {
		room, _, err = scheduler.FitByHostPool(ctx, cloud, room, options.Scheduler, count)
	}
	if err != nil {
		return nil, err
	}
	return &Reserve{failover.Survives, failover.Failed, len(failover.Cases), failover.NotJudged, room.Flavors[0].Count, room.Flavors[0].LimitedBy}, nil
}

func commonestFlavor(cloud *inventory.Cloud) *inventory.Flavor {
	guests := map[string]int{}
	for i := range cloud.Instances {
		guests[cloud.Instances[i].Flavor.Name]++
	}
	return slices.MaxFunc(cloud.ListedFlavors(), func(a, b *inventory.Flavor) int { return guests[a.Name] - guests[b.Name] })
}

func guestChanges(before, after *inventory.Cloud) (changes GuestChanges) {
	hostOf := func(cloud *inventory.Cloud, guest *inventory.Instance) string {
		if guest.Host == inventory.NoHost {
			return ""
		}
		return cloud.Hosts[guest.Host].Name
	}
	size := func(f *inventory.Flavor) [4]int64 { return [...]int64{f.VCPUs, f.RAMMB, f.DiskGB, f.EphemeralGB} }
	earlier := make(map[string]*inventory.Instance, len(before.Instances))
	for i := range before.Instances {
		earlier[before.Instances[i].Ref()] = &before.Instances[i]
	}
	for i := range after.Instances {
		guest := &after.Instances[i]
		was := earlier[guest.Ref()]
		if was == nil {
			changes.Added++
			continue
		}
		if from, to := hostOf(before, was), hostOf(after, guest); from != to && from != "" && to != "" {
			changes.Moved++
		}
		if size(was.Flavor) != size(guest.Flavor) {
			changes.Resized++
		}
		if was.Status != guest.Status {
			changes.Status++
		}
	}
	changes.Removed = max(0, len(before.Instances)+changes.Added-len(after.Instances))
	return changes
}

func projectChanges(before, after *inventory.Cloud) []ProjectChange {
	uses := map[string][2]ProjectUse{}
	for side, cloud := range []*inventory.Cloud{before, after} {
		for i := range cloud.Instances {
			if guest := &cloud.Instances[i]; guest.Host != inventory.NoHost {
				project := cloud.LaterRef(guest.Project, after)
				both := uses[project]
				both[side] = ProjectUse{both[side].Guests + 1, both[side].VCPUs + guest.Flavor.VCPUs, both[side].RAMMB + guest.Flavor.RAMMB}
				uses[project] = both
			}
		}
	}
	var changes []ProjectChange
	for _, name := range slices.Sorted(maps.Keys(uses)) {
		if both := uses[name]; both[0] != both[1] {
			changes = append(changes, ProjectChange{name, both[0], both[1]})
		}
	}
	size := func(p ProjectChange) int64 { return max(p.After.RAMMB-p.Before.RAMMB, p.Before.RAMMB-p.After.RAMMB) }
	slices.SortStableFunc(changes, func(a, b ProjectChange) int { return cmp.Compare(size(b), size(a)) })
	return changes
}
