package rules

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/inventory/novaconf"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Warn notes something for the user, once.
func (s *Set) Warn(format string, args ...any) { s.warnings.Addf(format, args...) }

// WarnOf is Warn about a flavor, host or the like. All that get the same text share one line.
func (s *Set) WarnOf(kind, name, format string, args ...any) {
	s.warnings.About(name, kind+"{s} {}: "+fmt.Sprintf(format, args...))
}

// Warnings gives what Warn and WarnOf have noted.
func (s *Set) Warnings() []string {
	const most = 30 // keeps a cloud with a different fault in each of its flavors readable
	lines := s.warnings.Lines()
	if Driver(s.conf) == "solver" && !s.solving {
		lines = slices.Insert(lines, 0, "nova.conf names the Solver Scheduler, whose costs and constraints "+
			"only `place --engine fast|exact` applies; this is the filter scheduler's answer")
	}
	if len(lines) > most {
		return append(lines[:most], fmt.Sprintf("and %d more warnings", len(lines)-most))
	}
	return lines
}

// warnOfCloud says where the real cloud may answer otherwise, whatever the guest.
func (s *Set) warnOfCloud() {
	for _, account := range s.state.Accounts {
		if account.Incomplete {
			s.warnOfNotes(account)
		}
	}
	s.warnOfDriver()
	s.warnOfUncountedDevices()
}

// warnOfPlacementLimit finds a boot that can fail though a host has room: Placement
// may fill its answer with hosts that Nova's filters then refuse.
func (b *binding) warnOfPlacementLimit(shape *state.Shape) {
	limit := b.conf.Scheduler.MaxPlacementResults
	if int64(len(b.state.Hosts)) <= limit || b.move.Kind != "" {
		return
	}
	left := len(b.state.Hosts)
	for _, word := range shape.Hosts {
		left -= bits.OnesCount64(word)
	}
	if int64(left) < limit {
		return
	}
	offered := slices.DeleteFunc(slices.Clone(shape.Tests), func(t state.Test) bool { return t.Stage != state.Placement })
	var refused int64
	for _, h := range b.state.Hosts {
		if !shape.Hosts.Has(h.Index) && state.Passes(offered, h) {
			refused++
		}
	}
	if refused >= limit && refused < int64(len(b.state.Hosts)) {
		b.WarnOf("flavor", b.Flavor.Name, "Placement offers only max_placement_results = %d hosts, and the filters may refuse them all; "+
			"raise it to %d, or real Nova can fail boots that are counted here", limit, len(b.state.Hosts))
	}
}

// warnOfPinning says what is assumed of hosts whose CPU sets or NUMA nodes are not given.
func (b *binding) warnOfPinning() {
	if !b.wantsCells() {
		return
	}
	shareAs(b.Set, "pinning", b.Allocation, func() bool {
		for _, h := range b.state.Hosts {
			switch {
			case !h.Hardware.CheckedByTotals(b.Hardware):
			case h.PinsSharedCPUs && b.fallsBack() && b.conf.VCPUPinSet == "":
				b.Warn("hosts without PCPU are taken to have no cpu_shared_set, so that Nova pins guests to any of their CPUs; if they have one, give it with --nova-conf")
			case b.hasFilter(numaFilter):
				b.Warn("on hosts that list no numa, CPUs and RAM are counted by host and not by NUMA node, so fewer guests may fit")
			}
		}
		return true
	})
}

// Driver is the scheduler that scheduler_driver names: "filter", "chance" or "solver". It is empty for any other.
func Driver(conf *novaconf.Config) string {
	name := strings.ToLower(conf.Scheduler.Driver)
	for _, driver := range []string{"chance", "solver", "filter"} {
		if strings.Contains(name, driver) {
			return driver
		}
	}
	if name == "" || strings.Contains(name, "caching") {
		return "filter"
	}
	return ""
}

func (s *Set) warnOfDriver() {
	switch Driver(s.conf) {
	case "chance":
		s.Warn("nova.conf names the chance scheduler, which ran no filters; here they still apply, and only place picks at random")
	case "":
		s.Warn("the scheduler driver %q is not simulated; this is the filter scheduler's answer", s.conf.Scheduler.Driver)
	}
}

// warnOfUncountedDevices names a running guest whose devices look free.
func (s *Set) warnOfUncountedDevices() {
	for i := range s.state.Guests {
		if guest := &s.state.Guests[i]; guest.Host != nil && guest.Host.Hardware.HasDevices() && guest.Hardware.DevicesErr() != nil {
			s.Warn("the PCI devices of %s and guests like it are counted as free: %v", guest.Name, guest.Hardware.DevicesErr())
			return
		}
	}
}
