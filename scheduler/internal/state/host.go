package state

import (
	"iter"
	"math/bits"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/hardware"
)

// Host is a host's usage. As in Nova there are two views of it: Placement's
// accounts, which admit guests, and the resource tracker's, which filters and weighers read.
// Only State's methods may change it.
type Host struct {
	*inventory.Host
	// Available is false while a plan keeps guests away from the host.
	Available bool
	// PinsSharedCPUs marks a host without PCPU that takes pinned guests all the same.
	PinsSharedCPUs bool

	// Standard are the host's own accounts of VCPU, PCPU, MEMORY_MB and DISK_GB.
	Standard [len(standardClasses)]Account
	// Accounts are all that the host can draw on: its own, its nested providers' and shared pools'.
	Accounts []*Account
	// Sources are the providers of those accounts, the host's own first.
	Sources []*Provider

	// The tracker counts what is reserved as used, and knows no allocation ratio.
	UsedVCPUs    int64
	FreeRAMMB    int64
	FreeDiskGB   int64
	IOOps        int
	FailedBuilds int
	// ScheduledDiskGB is what a multi-create under way has taken off FreeDiskGB.
	ScheduledDiskGB int64

	Guests   []GuestID
	Hardware *hardware.Host

	sharedPins int64
	cpu        *CPU
	cpus       map[string]*CPU // the state's
	// candidate is the allocation that a multi-create under way has claimed here. Nova tries no other.
	candidate []draw
}

// Root is the compute node's own resource provider.
func (h *Host) Root() *Provider { return h.Sources[0] }

// Plain reports that the host has no nested or sharing provider.
func (h *Host) Plain() bool { return len(h.Sources) == 1 }

// Overfull gives the host's own accounts that hold more than their capacity.
func (h *Host) Overfull() (over []*Account) {
	for _, account := range h.Accounts {
		if account.Used > account.Capacity && account.Provider.Sharers == nil {
			over = append(over, account)
		}
	}
	return over
}

// GuestRAMMB is the sum of the RAM of the guests' flavors.
func (h *Host) GuestRAMMB() int64 {
	return h.MemoryMB - h.Settings.ReservedMemoryMB.Value - h.FreeRAMMB
}

func (s *State) initHost(h *Host, facts *inventory.Host, traits []string, pinsShared bool) {
	*h = Host{
		Host:           facts,
		Available:      true,
		cpus:           s.cpus,
		PinsSharedCPUs: pinsShared,
		UsedVCPUs:      facts.Settings.ReservedCPUs.Value,
		FreeRAMMB:      facts.MemoryMB - facts.Settings.ReservedMemoryMB.Value,
		FreeDiskGB:     facts.DiskGB - facts.Settings.ReservedDiskMB.Value/1024,
		IOOps:          facts.IOOps,
		FailedBuilds:   facts.FailedBuilds,
		Hardware:       hardware.NewHost(facts, s.Cloud.Conf),
	}
	if pinsShared {
		h.Hardware.PinSharedCPUs()
	}
	h.openAccounts(traits)
}

// HostSet is a set of hosts, by index.
type HostSet []uint64

// HostsWhere gives the hosts for which keep is true.
func (s *State) HostsWhere(keep func(*Host) bool) HostSet {
	set := make(HostSet, (len(s.Hosts)+63)/64)
	for i, host := range s.Hosts {
		if keep(host) {
			set[i/64] |= 1 << (i % 64)
		}
	}
	return set
}

// Has reports whether the host is in the set.
func (set HostSet) Has(host int) bool { return set[host/64]&(1<<(host%64)) != 0 }

// Intersect drops the hosts that other lacks.
func (set HostSet) Intersect(other HostSet) {
	for i := range set {
		set[i] &= other[i]
	}
}

// All yields the hosts in inventory order.
func (set HostSet) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range set {
			for ; word != 0; word &= word - 1 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
