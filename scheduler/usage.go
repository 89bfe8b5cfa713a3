package scheduler

import (
	"slices"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/engine"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Amount is one resource as Placement counts it: Capacity is (total - reserved) x ratio.
// Free sums what is left on each host, so an overfull host takes nothing from another's room.
type Amount struct {
	Capacity int64 `json:"capacity"`
	Used     int64 `json:"used"`
	Free     int64 `json:"free"`
}

// Fraction is the share that is used; above 1 where overfull.
func (a Amount) Fraction() float64 {
	if a.Capacity == 0 {
		return float64(min(1, a.Used))
	}
	return float64(a.Used) / float64(a.Capacity)
}

// Load is the usage of some hosts.
type Load struct {
	Hosts  int    `json:"hosts"`
	Guests int    `json:"guests"`
	VCPUs  Amount `json:"vcpus"`
	RAMMB  Amount `json:"ram_mb"`
	// DiskGB leaves out the hosts on Ceph, each of which reports the whole pool, and those of unknown disk.
	DiskGB    Amount            `json:"disk_gb"`
	Resources map[string]Amount `json:"resources"` // PCPU and all other classes
}

// GroupLoad is the usage of a host, zone, aggregate or rack.
type GroupLoad struct {
	Name   string `json:"name"`
	Status string `json:"status,omitempty"` // down or disabled
	Load
}

// CloudUsage is capacity, used and free.
type CloudUsage struct {
	Total  Load        `json:"total"` // of the hosts that are up and enabled
	By     Grouping    `json:"by"`
	Groups []GroupLoad `json:"groups"`
	// Unavailable are the down and disabled hosts. Their room is never free.
	Unavailable []GroupLoad          `json:"unavailable"`
	Ceph        *inventory.CephSpace `json:"ceph"` // nil without OSDs or pools
	Accounts    []AccountUsage       `json:"-"`
}

// AccountUsage is the usage of a limit that is not on a host.
type AccountUsage struct {
	Name           string
	Capacity, Used float64
}

// Usage sums up what Placement holds.
func Usage(cloud *inventory.Cloud, by Grouping) (*CloudUsage, error) {
	s, err := state.New(cloud)
	if err != nil {
		return nil, err
	}
	return usageOf(s, by)
}

// UsageByHostPool is Usage, and that of each pool of hosts if there are several.
func UsageByHostPool(cloud *inventory.Cloud, by Grouping) (*CloudUsage, []HostPoolLoad, error) {
	e, err := engine.New(cloud, Options{})
	if err != nil { // usage needs no rules
		usage, err := Usage(cloud, by)
		return usage, nil, err
	}
	usage, err := usageOf(e.State, by)
	return usage, hostPoolsOf(e, ByHost, Options{}).loads(), err
}

func usageOf(s *state.State, by Grouping) (*CloudUsage, error) {
	cloud := s.Cloud
	usage := &CloudUsage{By: by, Groups: []GroupLoad{}, Unavailable: []GroupLoad{}}
	hasOSDs := slices.ContainsFunc(cloud.AllHosts(), func(h *inventory.Host) bool { return h.OSDs > 0 })
	if hasOSDs || len(cloud.Ceph.Pools) > 1 || s.Storage().Limits() {
		usage.Ceph = new(cloud.CephSpace())
	}
	for _, account := range s.Accounts {
		if account.Limits() && account.Capacity > 0 && !account.NoGuests {
			usage.Accounts = append(usage.Accounts, AccountUsage{account.Heading, account.Capacity, account.Used()})
		}
	}
	var usable []*state.Host
	for _, h := range s.Hosts {
		switch {
		case !h.Up:
			usage.Unavailable = append(usage.Unavailable, GroupLoad{h.Name, "down", loadOf(h)})
		case !h.Enabled:
			usage.Unavailable = append(usage.Unavailable, GroupLoad{h.Name, "disabled", loadOf(h)})
		default:
			usable = append(usable, h)
		}
	}
	groups, err := by.groups(usable)
	if err != nil {
		return nil, err
	}
	for _, group := range groups {
		usage.Groups = append(usage.Groups, GroupLoad{Name: group.name, Load: loadOf(group.hosts...)})
	}
	usage.Total = loadOf(usable...)
	return usage, nil
}

func loadOf(hosts ...*state.Host) Load {
	load := Load{Hosts: len(hosts), Resources: map[string]Amount{}}
	counted := map[*state.Account]bool{} // a shared pool counts once
	for _, h := range hosts {
		load.Guests += len(h.Guests)
		for _, account := range h.Accounts {
			if account.Provider.Sharers != nil {
				if counted[account] {
					continue
				}
				counted[account] = true
			}
			load.add(h, account)
		}
	}
	return load
}

func (l *Load) add(h *state.Host, account *state.Account) {
	plus := func(sum Amount) Amount {
		if h.Usable() {
			sum.Free += account.Free()
		}
		return Amount{sum.Capacity + account.Capacity, sum.Used + account.Used, sum.Free}
	}
	switch account.Class {
	case inventory.VCPU:
		l.VCPUs = plus(l.VCPUs)
	case inventory.MemoryMB:
		l.RAMMB = plus(l.RAMMB)
	case inventory.DiskGB:
		if account.Provider != h.Root() || h.HasDisk && !h.OnCeph {
			l.DiskGB = plus(l.DiskGB)
		}
	default:
		if account.Capacity != 0 || account.Used != 0 {
			l.Resources[account.Class] = plus(l.Resources[account.Class])
		}
	}
}

func ownAmount(h *state.Host, class string) Amount {
	account := &h.Standard[state.StandardIndex(class)]
	return Amount{account.Capacity, account.Used, account.Free()}
}
