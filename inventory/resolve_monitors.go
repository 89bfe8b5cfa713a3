package inventory

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
)

// addMonitors only warns of a name that is no host's, since monitors may run on other machines.
func (r *resolver) addMonitors(given *document.Ceph) {
	if given.Mons == nil {
		if len(given.MonsDown) > 0 {
			r.problems.Addf(given.KeyAt("mons_down"), "mons_down needs mons, the list of all monitors")
		}
		return
	}
	c, at := &r.cloud.Ceph, given.KeyAt("mons")
	var elsewhere []string
	c.Mons = r.monitorNames(at, given.Mons)
	for _, name := range c.Mons {
		switch {
		case r.hosts[name] != nil:
			r.hosts[name].Monitor = true
		case !TellsHost(name):
			c.MonsUnplaced = append(c.MonsUnplaced, name)
		default:
			elsewhere = append(elsewhere, name)
		}
	}
	if len(elsewhere) > 0 {
		advice := diag.DidYouMean(elsewhere[0], r.cloud.allHostNames())
		r.warnf("%s: monitors that are no hosts of the inventory are taken never to fail: %s%s",
			at, firstFew(elsewhere), strings.TrimSuffix("; "+advice, "; "))
	}
	if len(c.MonsUnplaced) > 0 {
		r.warnf("%s: the hosts of these monitors are not known: %s; list their hosts' names instead, or give each host its ip", at, firstFew(c.MonsUnplaced))
	}
	if given.MonsDown != nil {
		c.MonsDown = r.monitorNames(given.KeyAt("mons_down"), given.MonsDown)
	}
	listed := setOf(c.Mons)
	for _, name := range c.MonsDown {
		if !listed[name] {
			r.problems.Addf(given.KeyAt("mons_down"), "mons_down: %s is not one of mons", diag.Quote(name))
		}
	}
}

// TellsHost reports whether a monitor's name is a machine's, unlike an address or Ceph's a, b and c.
func TellsHost(monitor string) bool {
	_, notAddress := netip.ParseAddr(monitor)
	return notAddress != nil && len(monitor) > 1
}

// monitorNames gives each monitor once, under its host's own name where it has a host.
func (r *resolver) monitorNames(at diag.Position, written []string) []string {
	names, seen, spelt := []string{}, map[string]bool{}, map[*Host]string{}
	add := func(name string) {
		if !seen[name] {
			seen[name], names = true, append(names, name)
		}
	}
	for _, name := range written {
		hosts := r.hostsNamed(name)
		if len(hosts) == 0 {
			h := r.hostAlsoNamed(at, name)
			if h == nil {
				add(name)
				continue
			}
			if other := spelt[h]; other != "" && !SameMachine(other, name) && h.IP != name && h.IP != other {
				r.problems.Addf(at, "mons: %s and %s could both be host %s; write its monitor as %s", diag.Quote(other), diag.Quote(name), diag.Quote(h.Name), h.Name)
			}
			hosts, spelt[h] = []*Host{h}, name
		}
		for _, h := range hosts {
			if h.Index >= 0 { // a template runs nothing
				add(h.Name)
			}
		}
	}
	return names
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// hostAlsoNamed finds the one host that a name stands for though it is not the
// host's own: its short or full name, its nodename or its address. Ceph and Nova
// seldom agree on these. Several such hosts are a problem, and the first is returned.
func (r *resolver) hostAlsoNamed(at diag.Position, name string) *Host {
	if r.hostsByShortName == nil {
		r.hostsByShortName = map[string][]*Host{}
		for _, h := range r.cloud.Hosts {
			for _, key := range slices.Compact([]string{shortName(h.Name), shortName(h.Nodename), h.IP}) {
				r.hostsByShortName[key] = append(r.hostsByShortName[key], h)
			}
		}
	}
	var hosts []*Host
	for _, key := range slices.Compact([]string{shortName(name), name}) {
		for _, h := range r.hostsByShortName[key] {
			if name != "" && (SameMachine(name, h.Name) || SameMachine(name, h.Nodename) || name == h.IP) {
				hosts = append(hosts, h)
			}
		}
	}
	if hosts = slices.Compact(hosts); len(hosts) == 0 {
		return nil
	}
	if len(hosts) > 1 && r.isFirst("ambiguous host", name) {
		r.problems.Addf(at, "%s could be any of the hosts %s; write the name in full", diag.Quote(name), firstFew(hostNames(hosts)))
	}
	return hosts[0]
}

func shortName(name string) string {
	short, _, _ := strings.Cut(strings.ToLower(name), ".")
	return short
}

// SameMachine reports whether one name is the other, with or without more of its domain.
func SameMachine(a, b string) bool {
	a, b = strings.ToLower(a)+".", strings.ToLower(b)+"."
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}
