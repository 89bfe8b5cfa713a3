package scheduler

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/calc/ceph"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Room is how many more guests fit.
type Room struct {
	Flavors []FlavorRoom `json:"flavors"`
	Sets    *int         `json:"sets,omitempty"` // of a mix
	// Tolerance is nil unless a reserve is kept. FailsAlready says that it is not met even now.
	*Tolerance
	FailsAlready bool `json:"fails_already,omitempty"`
	// Unprotected are the running guests that the reserve leaves out; nil without a Tolerance.
	Unprotected []Unprotected `json:"unprotected,omitzero"`
	// Risks are the losses that stop Ceph whatever the room; nil without a Tolerance.
	Risks []Risk `json:"risks,omitzero"`
	// OutOfService names the compute hosts that are down or disabled.
	OutOfService []string `json:"-"`
	Warnings     []string `json:"-"`
}

// FlavorRoom is the count for one kind of guest.
type FlavorRoom struct {
	Name      string `json:"name"`
	VCPUs     int64  `json:"vcpus"`
	RAMMB     int64  `json:"ram_mb"`
	Count     int    `json:"count"`
	LimitedBy string `json:"limited_by"`
	// Limits counts the hosts by the rule that stops them, most first.
	Limits []Limit `json:"limits"`
	// Reason is why the next guest is refused, where not even one fits or a mix ends.
	Reason string      `json:"reason,omitempty"`
	Groups []GroupRoom `json:"groups,omitempty"`
	// Reserve is how many more would fit without a Tolerance; nil if there is none, or it fails already.
	Reserve *int `json:"reserve,omitempty"`

	// Ceph is the pool that ends the count, where LimitedBy is "ceph".
	Ceph *PoolLimit `json:"ceph,omitempty"`

	// OverQuota is nil unless LimitedBy is "quota".
	*OverQuota

	Guest inventory.Spec `json:"-"`
	// Shared names the account that ends the count, if one does.
	Shared string `json:"-"`
}

// PoolLimit is the room in a pool that ends a count. New disks count at their full size.
type PoolLimit struct {
	Pool string        `json:"pool"`
	OSD  *ceph.OSDFill `json:"osd"` // the first to reach nearfull; nil where a quota or MAX AVAIL limits
	// LeftGB is the room for such guests' disks in the pool, beside those that they have in others.
	LeftGB int64 `json:"left_gb"`
	// Counts says what is taken for the pool's present data: "stored" or "provisioned".
	Counts    string `json:"counts"`
	Estimated bool   `json:"estimated"`
	Clause    string `json:"-"` // what ends the room, in words
}

// Limit is a rule and the number of hosts that it stops.
type Limit struct {
	Rule  string `json:"rule"`
	Hosts int    `json:"hosts"`
}

// GroupRoom is the count on a host, zone, aggregate or rack. An account is
// shared, so where one limits, each group is counted as if it alone were filled.
type GroupRoom struct {
	Name      string `json:"name"`
	Count     int    `json:"count"`
	LimitedBy string `json:"limited_by"`
}

// Fit counts how many more guests of each kind fit, each kind on its own.
// A count equals the number that Place would boot before its first refusal.
func Fit(cloud *inventory.Cloud, kinds []inventory.Spec, by Grouping, options Options) (*Room, error) {
	return countWithinQuotas(cloud, options, oneOfEach(kinds), func(cloud *inventory.Cloud, options Options) (*Room, error) {
		return fit(cloud, kinds, by, options)
	})
}

func fit(cloud *inventory.Cloud, kinds []inventory.Spec, by Grouping, options Options) (*Room, error) {
	e, groups, err := groupedEngine(cloud, by, options)
	if err != nil {
		return nil, err
	}
	room := &Room{Flavors: []FlavorRoom{}, OutOfService: outOfService(cloud)}
	var worst ramShortage
	var worstFlavor string
	matters := worthAWarning(cloud, options)
	for _, kind := range kinds {
		shape, err := e.Shape(kind)
		if err != nil {
			return nil, err
		}
		count, err := e.Count(shape)
		if err != nil {
			return nil, state.FlavorError(kind.Flavor, err)
		}
		room.Flavors = append(room.Flavors, flavorRoom(e, shape, &count, groups))
		if !matters(kind.Flavor) {
			continue
		}
		if pressure := shortageAfter(e, shape, &count); pressure.excess() > worst.excess() {
			worst, worstFlavor = pressure, kind.Flavor.Name
		}
	}
	room.Warnings = append(e.Warnings(), worst.warning("filled with "+worstFlavor)...)
	return room, e.Err()
}

func outOfService(cloud *inventory.Cloud) (names []string) {
	for _, h := range cloud.Hosts {
		if !h.Usable() && !h.StorageOnly() {
			names = append(names, h.Name)
		}
	}
	return names
}

func newFlavorRoom(guest inventory.Spec, count int) FlavorRoom {
	return FlavorRoom{Name: guest.Flavor.Name, VCPUs: guest.Flavor.VCPUs, RAMMB: guest.Flavor.RAMMB, Count: count, Limits: []Limit{}, Guest: guest}
}

func flavorRoom(e *engine.Engine, shape *state.Shape, count *engine.Count, groups []hostGroup) FlavorRoom {
	room := newFlavorRoom(*shape.Spec, count.Total)
	if count.Shared != nil {
		room.Shared = count.Shared.Account.Name
	}
	_, room.LimitedBy = count.Within(e.Hosts)
	room.Limits = limitsOf(count.Limits)
	e.Rules.WarnOfDefaultRatio(room.LimitedBy)
	if count.Total == 0 {
		refusal := e.Refuse(shape)
		room.LimitedBy, room.Reason = refusal.Limit(), refusal.String()
	}
	if room.LimitedBy == e.Storage().Limit {
		room.Ceph = poolLimit(e, shape)
	}
	for _, group := range groups {
		n, limit := count.Within(group.hosts)
		room.Groups = append(room.Groups, GroupRoom{group.name, n, limit})
	}
	return room
}

// poolLimit finds the pool with room for the fewest such guests. It is nil if they draw on none.
func poolLimit(e *engine.Engine, shape *state.Shape) (limit *PoolLimit) {
	fewest := state.Unlimited
	for p, pool := range e.Storage().Pools {
		for host := range shape.Hosts.All() {
			h := e.Hosts[host].Host
			if guests, bound := pool.Room(shape.Spec, h); guests < fewest && bound != nil {
				fewest, limit = guests, &PoolLimit{pool.Pool, bound.OSD(), pool.Why(shape.Spec, h).Free, e.Cloud.Ceph.Pools[p].Counts(), bound.Estimated, bound.Clause}
			}
		}
	}
	return limit
}

func limitsOf(tests []*state.Test) []Limit {
	limits := []Limit{}
	for _, test := range tests {
		if test == nil {
			continue
		}
		i := slices.IndexFunc(limits, func(l Limit) bool { return l.Rule == test.Name })
		if i < 0 {
			i, limits = len(limits), append(limits, Limit{Rule: test.Name})
		}
		limits[i].Hosts++
	}
	slices.SortStableFunc(limits, func(a, b Limit) int { return cmp.Compare(b.Hosts, a.Hosts) })
	return limits
}

// shortageAfter finds the hosts that are short of RAM once the counted guests run.
func shortageAfter(e *engine.Engine, shape *state.Shape, count *engine.Count) (pressure ramShortage) {
	sum := 0
	for _, n := range count.ByHost {
		sum += n
	}
	for i, n := range count.ByHost {
		if n > 0 {
			// Where an account ends the count first, Nova's spreading gives each host about its share.
			pressure.add(e.Hosts[i], int(float64(n)*float64(count.Total)/float64(sum)), shape.SmallPageMB(e.Hosts[i]))
		}
	}
	return pressure
}

// Bootable gives the flavors that Nova's API would accept, and a warning for each
// other one. One flavor with an undefined PCI alias need not spoil the answer for the others.
func Bootable(cloud *inventory.Cloud, options Options) (flavors []*inventory.Flavor, warnings []string, err error) {
	e, err := engine.New(cloud.WithInstances(nil), options)
	if err != nil {
		return nil, nil, err
	}
	for _, flavor := range cloud.ListedFlavors() {
		if _, err := e.Shape(inventory.Spec{Flavor: flavor}); err != nil {
			warnings = append(warnings, "left out: "+err.Error())
		} else {
			flavors = append(flavors, flavor)
		}
	}
	return flavors, warnings, nil
}
