package state

import "slices"

// Shape is a request compiled into the tests and weighers that apply to it.
type Shape struct {
	*Request
	Move     Move
	Tests    []Test  // all of them, in Nova's order
	API      []Test  // the first of them, by which the API refuses a boot whatever the host
	Hosts    HostSet // those that pass the tests of Facts
	Filters  []Test  // the other tests that come before weighing
	Late     []Test  // the tests of the Build stage
	Weighers []*Weigher
	// Offered gives the candidates of a boot for which Placement offers more hosts than the tests admit. Mostly nil.
	Offered *Shape
}

// Candidate reports whether Nova would weigh the host.
func (s *Shape) Candidate(h *Host) bool {
	return h.Available && s.Hosts.Has(h.Index) && Passes(s.Filters, h)
}

// Admits reports whether the host takes one more such guest.
func (s *Shape) Admits(h *Host) bool { return s.Candidate(h) && Passes(s.Late, h) }

// Builds reports whether Placement and the host itself would take the guest, whatever the filters say.
func (s *Shape) Builds(h *Host) bool { return s.passesPlacement(h) && Passes(s.Late, h) }

// ReachesClaim is Builds short of the host's NUMA and PCI claim, which the scheduler does not foresee.
func (s *Shape) ReachesClaim(h *Host) bool {
	for i := range s.Late {
		if s.Late[i].Change != ByHardware && s.Late[i].Room(h) <= 0 {
			return false
		}
	}
	return s.passesPlacement(h)
}

func (s *Shape) passesPlacement(h *Host) bool {
	for i := range s.Filters {
		if s.Filters[i].Stage == Placement && s.Filters[i].Room(h) <= 0 {
			return false
		}
	}
	return true
}

// Room is how many more such guests the host takes, and the test that says so
// (nil if the host is not available). Where a test is stepwise it is at most 1.
func (s *Shape) Room(h *Host) (int, *Test) {
	if !h.Available {
		return 0, nil
	}
	room, limit := Unlimited, (*Test)(nil)
	for i := range s.Tests {
		if n := s.Tests[i].Room(h); n < room {
			room, limit = n, &s.Tests[i]
		}
	}
	return room, limit
}

// WeighingMayFail reports that some host, if Nova weighs it, fails the whole boot.
func (s *Shape) WeighingMayFail() bool {
	return slices.ContainsFunc(s.Weighers, func(w *Weigher) bool { return w.Missing != nil })
}

// Passes reports whether every test has room on the host.
func Passes(tests []Test, h *Host) bool {
	for i := range tests {
		if tests[i].Room(h) <= 0 {
			return false
		}
	}
	return true
}
