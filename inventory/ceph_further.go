package inventory

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/calc/ceph"
)

// OneMore finds the host whose failure leaves the most PGs inactive while these are stopped. Its name is empty if none leaves any.
func (s *CephStops) OneMore(stopped []int) (host string, inactive int) {
	stopped = s.needed(stopped)
	for _, other := range s.candidates(stopped) {
		hosts := append(slices.Clip(stopped), other)
		kind := s.osdKind(hosts)
		pgs, known := s.inactive[kind]
		if !known {
			for p, loss := range s.copies().Lose(ceph.Outage{Down: s.assumedOSDsOf(hosts)}, s.room.StoredGB) {
				if s.osdsUnknown || slices.Contains(s.pools, p) {
					pgs += loss.Inactive
				}
			}
			s.inactive[kind] = pgs
		}
		if pgs > inactive {
			host, inactive = s.Hosts[other].Name, pgs
		}
	}
	return host, inactive
}

// candidates has the worst host for certain where the PGs are mapped. An estimate goes by size: for each set
// of pools, it has the largest host that shares a failure domain with those stopped, and the largest that does not.
func (s *CephStops) candidates(stopped []int) (hosts []int) {
	if mapping, exact := s.copies().(*ceph.Mapping); exact {
		osds := make([][]int, len(s.Hosts))
		for i, h := range s.Hosts {
			if osds[i] = h.OSDs; len(h.OSDs) > 0 && s.cluster.StretchType != "" && !slices.Contains(stopped, i) {
				hosts = append(hosts, i) // there, min_size is not all that a PG needs
			}
		}
		if weakest := mapping.Weakest(s.osdsOf(stopped), osds); weakest >= 0 {
			hosts = append(hosts, weakest)
		}
		return hosts
	}
	if s.bySize == nil {
		s.sortBySize()
	}
	places := map[string]bool{}
	for _, h := range stopped {
		places[s.places[h]] = true
	}
	for _, group := range s.bySize {
		for _, beside := range []bool{false, true} {
			if at := slices.IndexFunc(group, func(h int) bool { return places[s.places[h]] == beside && !slices.Contains(stopped, h) }); at >= 0 {
				hosts = append(hosts, group[at])
			}
		}
	}
	return hosts
}

func (s *CephStops) sortBySize() {
	groups, sizes := map[string]int{}, make([]float64, len(s.Hosts))
	s.bySize, s.places = [][]int{}, make([]string, len(s.Hosts))
	for i, h := range s.Hosts {
		if !h.Up || !s.HoldsCopies(i) {
			continue
		}
		pools := s.PoolsOn(i)
		if _, seen := groups[pools]; !seen {
			groups[pools], s.bySize = len(s.bySize), append(s.bySize, nil)
		}
		s.bySize[groups[pools]], s.places[i], sizes[i] = append(s.bySize[groups[pools]], i), s.Place([]int{i}), s.RawGB([]int{i})
	}
	for _, group := range s.bySize {
		slices.SortStableFunc(group, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	}
}

// OneMoreEndsQuorum says whether some host's failure ends the quorum while these are stopped. It is nil if the monitors' hosts are not known.
func (s *CephStops) OneMoreEndsQuorum(stopped []int) *bool {
	q := s.Quorum(stopped)
	if q == nil || s.unplaced > 0 {
		return nil
	}
	return new(q.Lost() || q.Left == q.Needed && slices.ContainsFunc(s.monitorHosts, func(h int) bool { return !slices.Contains(stopped, h) }))
}
