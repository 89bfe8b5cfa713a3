package roll

import (
	"slices"

	"github.com/novacalc/novacalc/scheduler/internal/state"
	"github.com/novacalc/novacalc/scheduler/plan/internal/drain"
)

// lowerBound is a number of batches that any plan for the same hosts needs, and what sets it.
func (s *search) lowerBound(plan *Plan) (bound int, limit string) {
	var hosts []*state.Host
	for _, batch := range plan.Batches {
		hosts = append(hosts, batch.Hosts...)
	}
	raise := func(to int, by string) {
		if to > bound {
			bound, limit = to, by
		}
	}
	raise(s.ceph.boundByConflicts(hosts), "min_size")
	if !s.ceph.Exact() && s.ceph.Down() == "" { // more hosts of a degraded domain may stop at no further cost
		raise(s.ceph.boundByDomains(hosts), "min_size")
	}
	raise(s.ceph.boundByMonitors(hosts), "quorum")
	for _, class := range drain.HostClasses {
		raise(s.boundByRoom(hosts, class), class)
	}
	raise(batchesFor(len(hosts), s.mostHosts), "max_hosts")
	if bound == 1 {
		limit = ""
	}
	return bound, limit
}

func batchesFor[N int | int64](amount, perBatch N) int {
	if amount <= 0 || perBatch <= 0 {
		return 0
	}
	return int((amount-1)/perBatch + 1)
}

// boundByRoom is the bound set by one resource class. A host that stops costs the cloud both its free room
// and the room that its guests need elsewhere.
func (s *search) boundByRoom(hosts []*state.Host, class string) int {
	index := state.StandardIndex(class)
	var free, total int64
	for _, h := range s.Hosts {
		if !h.Plain() && slices.ContainsFunc(h.Accounts, func(a *state.Account) bool { return a.Class == class && a != &h.Standard[index] }) {
			return 0
		}
		if h.Up {
			free += h.Standard[index].Free()
		}
	}
	sizes := make([]int64, len(hosts))
	for i, h := range hosts {
		account := &h.Standard[index]
		sizes[i] = max(0, account.Capacity-account.Used+s.Allocated(h.Guests, class))
		total += sizes[i]
	}
	slices.Sort(sizes)
	most := 0
	for left := free; most < len(sizes) && sizes[most] <= left; most++ {
		left -= sizes[most]
	}
	return max(batchesFor(total, free), batchesFor(len(hosts), most))
}

// boundByConflicts counts some hosts of which no two may stop together, since they share a PG that cannot spare both.
// Without Ceph's maps, boundByDomains says more.
func (s *cephLimits) boundByConflicts(hosts []*state.Host) int {
	if !s.Exact() {
		return 0
	}
	var apart []int
	for _, h := range hosts {
		if s.HoldsCopies(h.Index) && !slices.ContainsFunc(apart, func(other int) bool { return s.Spare([]int{h.Index, other}) >= 0 }) {
			apart = append(apart, h.Index)
		}
	}
	return len(apart)
}

// boundByDomains is the bound set by min_size, which limits the failure domains of each pool that may be down at once.
func (s *cephLimits) boundByDomains(hosts []*state.Host) (bound int) {
	byPools := map[string][]int{} // a host of each domain, among hosts that serve the same pools
	seen := map[[2]string]bool{}
	for _, h := range hosts {
		if key := [2]string{s.PoolsOn(h.Index), s.Place([]int{h.Index})}; s.HoldsCopies(h.Index) && !seen[key] {
			seen[key], byPools[key[0]] = key[1] != "", append(byPools[key[0]], h.Index)
		}
	}
	for _, domains := range byPools {
		slices.SortStableFunc(domains, func(a, b int) int { return len(s.Hosts[a].OSDs) - len(s.Hosts[b].OSDs) })
		most := 0
		for most < len(domains) && s.Spare(domains[:most+1]) >= 0 {
			most++
		}
		bound = max(bound, batchesFor(len(domains), most))
	}
	return bound
}

// boundByMonitors is the bound set by the quorum: only the monitors beyond a majority may stop at once.
func (s *cephLimits) boundByMonitors(hosts []*state.Host) int {
	holds, spare := s.Monitors()
	monitors := 0
	for _, h := range hosts {
		if holds(h.Index) {
			monitors++
		}
	}
	return batchesFor(monitors, spare)
}
