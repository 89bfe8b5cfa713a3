package rules

import (
	"slices"
	"strings"

	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// warnOfCloud says where the real cloud may answer otherwise, whatever the guest.
func (s *Set) warnOfCloud() {
	hosts := s.state.Hosts
	if limit := s.conf.Scheduler.MaxPlacementResults; int64(len(hosts)) > limit {
		s.Warn("the cloud has %d hosts, but real Nova weighs at most max_placement_results = %d of them; "+
			"it picks the hosts shown here only with that option raised", len(hosts), limit)
	}
	if s.conf.Filter.PCIInPlacement {
		s.Warn("pci_in_placement is not simulated: PCI devices are counted from the hosts' pci lists, as PciPassthroughFilter does")
	}
	if !s.state.Ceph.Known && slices.ContainsFunc(hosts, func(h *state.Host) bool { return h.OSDs > 0 && h.OSDSizeGB > 0 }) {
		for _, note := range s.state.Ceph.Notes { // sizes on some hosts were meant to limit
			s.Warn("%s", note)
		}
	}
	s.warnOfDriver()
	s.warnOfUncountedDevices()
}

// solverUnused stands until EnableSolver takes it back.
const solverUnused = "nova.conf names the Solver Scheduler, whose costs and constraints only `place --engine fast|exact` applies; this is the filter scheduler's answer"

func (s *Set) warnOfDriver() {
	driver := s.conf.Scheduler.Driver
	is := func(kind string) bool { return strings.Contains(strings.ToLower(driver), kind) }
	switch {
	case is("chance"):
		s.Warn("nova.conf names the chance scheduler, which ran no filters; here they still apply, and only place picks at random")
	case is("solver"):
		s.Warn(solverUnused)
	case driver != "" && !is("filter") && !is("caching"):
		s.Warn("the scheduler driver %q is not simulated; this is the filter scheduler's answer", driver)
	}
}

// warnOfUncountedDevices names a running guest whose devices look free.
func (s *Set) warnOfUncountedDevices() {
	for i := range s.state.Guests {
		if guest := &s.state.Guests[i]; guest.Host != nil && len(guest.Host.PCI) > 0 && guest.Hardware.DevicesErr() != nil {
			s.Warn("the PCI devices of %s and guests like it are counted as free: %v", guest.Name, guest.Hardware.DevicesErr())
			return
		}
	}
}
