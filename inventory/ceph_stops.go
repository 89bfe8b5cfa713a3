package inventory

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/calc/ceph"
)

// CephStops says which hosts may stop now. Where OSDs, racks or monitors are unknown, it assumes the worst.
type CephStops struct {
	Pool    *ceph.Pool  // with the OSDs that are assumed
	Hosts   []ceph.Host // of Pool; the cloud's come first, in their order
	Assumed []string    // what is unknown, and how to state it
	// MonsUnknown reports that any host that Ceph Needs may hold a monitor, so that they stop one at a time.
	MonsUnknown bool

	usedGB      float64
	guess       string
	osdsUnknown bool
	monsSpare   int // see Monitors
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
	if c.Ceph.External || slices.ContainsFunc(c.AllHosts(), func(h *Host) bool { return h.OSDs > 0 }) {
		return false
	}
	signs := !c.CapturedAt.IsZero() || c.MeasuredGB() != nil || len(c.Ceph.Mons) > 0 || c.stated.Ceph != nil && c.stated.Ceph.External != nil
	return slices.ContainsFunc(c.AllHosts(), func(h *Host) bool { return h.OnCeph || signs && (h.own == nil || h.own.Storage != "local") })
}

// CephStops prepares the question for many calls of WhyNot.
func (c *Cloud) CephStops() *CephStops {
	s := &CephStops{Hosts: c.cephHosts(), usedGB: c.CephPoolGB(c.StoredByPool()), guess: c.CephGuess(), osdsUnknown: c.CephUnlisted()}
	mons := cmp.Or(len(c.Ceph.Mons), 3)
	spare := mons - (mons/2 + 1)
	all := c.AllHosts()
	for i := range s.Hosts {
		host := &s.Hosts[i]
		switch {
		case i >= len(all):
		case s.osdsUnknown:
			host.OSDs, host.OSDSizeGB = 1, 0
		case host.OSDs == 0 && all[i].OSDs > 0: // its OSDs may serve other pools, so they count as copies, with next to no space
			host.OSDs, host.OSDsDown, host.OSDSizeGB = all[i].OSDs, all[i].OSDsDown, 0.01
		}
		if host.OSDs > 0 && !c.Ceph.monsPlaced() && !c.Ceph.External {
			s.MonsUnknown = true
		}
		if host.MonDown || host.Down && (host.Mon || host.OSDs > 0 && !c.Ceph.monsPlaced()) {
			spare--
		}
	}
	if s.MonsUnknown {
		spare = min(spare, 1)
	}
	s.Pool, s.monsSpare = ceph.New(c.Ceph.rule(), s.Hosts), max(spare, 0)
	switch {
	case s.osdsUnknown:
		s.Assumed = append(s.Assumed, osdsUnknownNote)
	case s.MonsUnknown:
		s.Assumed = append(s.Assumed, monsUnknownNote)
	}
	if rackless := c.CephRackless(); rackless != "" {
		s.Assumed = append(s.Assumed, "Ceph's failure domain is rack, so a host without one is taken to stand in any: give a rack for "+rackless)
	}
	return s
}

// Needs reports whether the host at this index runs, or may run, OSDs or a monitor.
func (s *CephStops) Needs(host int) bool { return s.Hosts[host].OSDs > 0 || s.Hosts[host].Mon }

// Monitors says that at most spare of the hosts for which holds is true may stop at once.
func (s *CephStops) Monitors() (holds func(host int) bool, spare int) {
	if s.MonsUnknown {
		return func(i int) bool { return s.Needs(i) && !s.Hosts[i].Down }, s.monsSpare
	}
	return func(i int) bool { return s.Hosts[i].Mon && !s.Hosts[i].MonDown && !s.Hosts[i].Down }, s.monsSpare
}

// WhyNot is empty if the hosts at these indexes may stop together.
func (s *CephStops) WhyNot(hosts []int) string {
	needed := slices.DeleteFunc(slices.Clone(hosts), func(i int) bool { return !s.Needs(i) || s.Hosts[i].Down })
	if len(needed) == 0 {
		return ""
	}
	loss := s.Pool.Lose(needed, s.usedGB)
	switch {
	case loss.IOContinues && (!s.MonsUnknown || len(needed) <= s.monsSpare):
		return ""
	case s.osdsUnknown:
		return "I/O may stop: " + osdsUnknownNote
	case loss.Full && s.guess != "":
		return loss.Reasons[0] + "; " + s.guess
	case loss.IOContinues:
		return "I/O may stop: " + monsUnknownNote
	}
	return loss.Reasons[0]
}
