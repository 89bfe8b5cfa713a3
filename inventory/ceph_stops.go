package inventory

import (
	"cmp"
	"slices"
)

// CephStops says which hosts may stop now. Where OSDs, racks or monitors are unknown, it assumes the worst.
type CephStops struct {
	*CephAvailability
	Assumed []string // what is unknown, and how to state it
	// MonsUnknown reports that any host that Ceph Needs may hold a monitor, so that they stop one at a time.
	MonsUnknown bool

	guess       string
	osdsUnknown bool
	monsSpare   int // see Monitors

	// These serve OneMore and OneMoreEndsQuorum.
	monitorHosts []int
	inactive     map[string]int // by kind of loss
	bySize       [][]int        // the hosts of each set of pools, the largest first
	places       []string       // by host
}

const (
	osdsUnknownNote = "the cloud may use Ceph and no host lists OSDs, so every host is taken to run some: " +
		"give osds, or external: true under ceph, or storage: local for every host"
	monsUnknownNote = "no monitors are listed by host, so any two hosts with OSDs are taken to hold two of three, " +
		"and hosts without OSDs none: list their hosts as mons under ceph"
)

// CephUnlisted reports that the cloud may use a Ceph whose OSDs are neither listed nor said to be elsewhere.
// An import may have missed them, but a file written by hand with no sign of Ceph has none.
func (c *Cloud) CephUnlisted() bool {
	if c.Ceph.External || len(c.Ceph.source.given.OSDs) > 0 || slices.ContainsFunc(c.AllHosts(), func(h *Host) bool { return h.OSDs > 0 }) {
		return false
	}
	signs := !c.CapturedAt.IsZero() || c.MeasuredGB() != nil || len(c.Ceph.Mons) > 0 || c.stated.Ceph != nil && c.stated.Ceph.External != nil
	return slices.ContainsFunc(c.AllHosts(), func(h *Host) bool { return h.OnCeph || signs && (h.own == nil || h.own.Storage != "local") })
}

// CephStops prepares the question for many calls of WhyNot.
func (c *Cloud) CephStops() *CephStops {
	s := &CephStops{CephAvailability: c.CephAvailability(), guess: c.CephGuess(), osdsUnknown: c.CephUnlisted(), inactive: map[string]int{}}
	mons := cmp.Or(s.monitors, 3)
	spare := mons - (mons/2 + 1) - (s.monitors - s.monitorsUp)
	for i, host := range s.Hosts {
		if host.InQuorum {
			s.monitorHosts = append(s.monitorHosts, i)
		}
		if len(host.assumedOSDs) == 0 || c.Ceph.monsPlaced() {
			continue
		}
		if s.MonsUnknown = !c.Ceph.External; !host.Up && !host.Monitor {
			spare--
		}
	}
	if s.monsSpare = max(spare, 0); s.MonsUnknown {
		s.monsSpare = min(s.monsSpare, 1)
	}
	switch {
	case s.osdsUnknown:
		s.Assumed = append(s.Assumed, osdsUnknownNote)
	case s.MonsUnknown:
		s.Assumed = append(s.Assumed, monsUnknownNote)
	}
	if rules := c.CephUnknownRules(); rules != "" {
		s.Assumed = append(s.Assumed, rules)
	}
	if rackless := c.CephRackless(); rackless != "" {
		s.Assumed = append(s.Assumed, "Ceph's failure domain is rack, so a host without one is taken to stand in any: give a rack for "+rackless)
	}
	return s
}

// HoldsCopies reports whether the host at this index runs, or may run, OSDs.
func (s *CephStops) HoldsCopies(host int) bool { return len(s.Hosts[host].assumedOSDs) > 0 }

// Needs reports whether the host at this index runs, or may run, OSDs or a monitor.
func (s *CephStops) Needs(host int) bool { return s.HoldsCopies(host) || s.Hosts[host].Monitor }

// Monitors says that at most spare of the hosts for which holds is true may stop at once.
func (s *CephStops) Monitors() (holds func(host int) bool, spare int) {
	if s.MonsUnknown {
		return func(i int) bool { return s.Needs(i) && s.Hosts[i].Up }, s.monsSpare
	}
	return func(i int) bool { return s.Hosts[i].InQuorum }, s.monsSpare
}

func (s *CephStops) needed(hosts []int) []int {
	return slices.DeleteFunc(slices.Clone(hosts), func(i int) bool { return !s.Needs(i) || !s.Hosts[i].Up })
}

// Allows reports whether the hosts at these indexes may stop together. As for `ceph osd ok-to-stop`, only their own PGs count.
func (s *CephStops) Allows(hosts []int) bool {
	needed := s.needed(hosts)
	return len(needed) == 0 || s.full == nil && !s.Quorum(needed).Lost() && (!s.MonsUnknown || len(needed) <= s.monsSpare) && s.Spare(needed) >= 0
}

// WhyNot is empty if Allows is true.
func (s *CephStops) WhyNot(hosts []int) string {
	if s.Allows(hosts) {
		return ""
	}
	needed := s.needed(hosts)
	loss := s.Lose(needed)
	if !loss.DataKept { // a host that only stops keeps its copies
		loss.DataKept, loss.Reasons = true, nil
		s.explain(&loss)
	}
	switch {
	case s.osdsUnknown:
		return "I/O may stop: " + osdsUnknownNote
	case loss.Full && s.guess != "":
		return loss.Reasons[0] + "; " + s.guess
	case !loss.IOContinues:
		return loss.Reasons[0]
	case s.Spare(needed) < 0:
		return "I/O may stop: min_size is not met if the OSDs of unknown use hold copies"
	}
	return "I/O may stop: " + monsUnknownNote
}
