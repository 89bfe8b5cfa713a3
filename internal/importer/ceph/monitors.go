package ceph

import (
	"regexp"
	"slices"

	"github.com/novacalc/novacalc/internal/importer/internal/records"
)

type monitor struct {
	Rank    int    `json:"rank"`
	Name    string `json:"name"`
	Address string `json:"addr"`
}

var daemonAddress = regexp.MustCompile(`^\[?(?:v[12]:)?\[?([\d.]+|[\da-f:]+)\]?:\d+/`)

// addressIn finds the IP address in 192.0.2.1:6789/0 or [v2:[2001:db8::1]:6800/5,v1:...].
func addressIn(text string) string {
	if match := daemonAddress.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// monitorsOn lists the monitors of the newest map, each with the one host whose OSDs listen on its address.
func (c *cluster) monitorsOn(hosts []*host) (monitors []records.Monitor) {
	monMap := newest(c.parts[monKind])
	if monMap == nil {
		return nil
	}
	for _, mon := range monMap.Mons {
		m := records.Monitor{Name: mon.Name, IP: addressIn(mon.Address)}
		m.Down = slices.ContainsFunc(c.parts[monKind], func(o *output) bool {
			return or(o.Epoch, 0) == or(monMap.Epoch, 0) && len(o.Quorum) > 0 && !slices.Contains(o.Quorum, mon.Rank)
		})
		others := func(h *host) bool {
			return !slices.ContainsFunc(h.osds, func(o *osd) bool { return o.ip != "" && o.ip == m.IP })
		}
		if matching := slices.DeleteFunc(slices.Clone(hosts), others); len(matching) == 1 {
			m.Host = matching[0].name
		}
		if m.Name != "" {
			monitors = append(monitors, m)
		}
	}
	return monitors
}
