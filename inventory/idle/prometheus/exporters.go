package prometheus

import (
	"cmp"
	"net"
	"slices"
	"strings"

	"github.com/prometheus/common/model"

	"github.com/novacalc/novacalc/inventory/idle"
)

// An exporter is one family of metrics. In its queries, $GUESTS stands for
// label matchers and $RANGE for the stretch that a rate is taken over.
type exporter struct {
	name     string
	label    model.LabelName // tells guests apart
	presence string          // a metric that every guest has
	info     []string        // metrics whose labels name the guest
	identify func(key string, info []model.LabelSet) []idle.Guest
	queries  map[idle.Index]string
}

func exporters() []exporter {
	perMinute := func(label, metric, matchers string) string {
		return "60 * sum by (" + label + ") (rate(" + metric + "{" + matchers + "$GUESTS}[$RANGE]))"
	}
	return []exporter{{
		name: "node", label: "instance", presence: "node_cpu_seconds_total",
		info: []string{"node_uname_info", "node_dmi_info"}, identify: nodeGuest,
		queries: map[idle.Index]string{
			idle.CPUIdle:         cpuShare("idle"),
			idle.IOWait:          cpuShare("iowait"),
			idle.BytesSent:       perMinute("instance", "node_network_transmit_bytes_total", `device!="lo",`),
			idle.BytesReceived:   perMinute("instance", "node_network_receive_bytes_total", `device!="lo",`),
			idle.ContextSwitches: perMinute("instance", "node_context_switches_total", ""),
			idle.PagingIn:        perMinute("instance", "node_vmstat_pgpgin", ""),
			idle.PagingOut:       perMinute("instance", "node_vmstat_pgpgout", ""),
		},
	}, {
		name: "libvirt", label: "domain", presence: "libvirt_domain_info_cpu_time_seconds_total",
		info: []string{"libvirt_domain_openstack_info", "libvirt_domain_info_meta"}, identify: domainGuests,
		queries: map[idle.Index]string{
			idle.CPUIdle: "1 - sum by (domain) (rate(libvirt_domain_info_cpu_time_seconds_total{$GUESTS}[$RANGE]))" +
				" / max by (domain) (max_over_time(libvirt_domain_info_virtual_cpus{$GUESTS}[$RANGE]))",
			idle.BytesSent:     perMinute("domain", "libvirt_domain_interface_stats_transmit_bytes_total", ""),
			idle.BytesReceived: perMinute("domain", "libvirt_domain_interface_stats_receive_bytes_total", ""),
			idle.PagingIn:      perMinute("domain", "libvirt_domain_block_stats_read_bytes_total", "") + " / 1024",
			idle.PagingOut:     perMinute("domain", "libvirt_domain_block_stats_write_bytes_total", "") + " / 1024",
		},
	}}
}

// cpuShare divides by all modes' time, which a reboot or a missed scrape shortens alike.
// Where other modes were dropped at scraping, it falls back on the clock, which errs towards busy.
func cpuShare(mode string) string {
	series := func(mode string) string { return `node_cpu_seconds_total{mode=~"` + mode + `",$GUESTS}[$RANGE]` }
	sum := func(mode string) string { return "sum by (instance) (rate(" + series(mode) + "))" }
	return "(" + sum(mode) + " / " + sum(".+") + " and " + sum("user") + " and " + sum("system") + ")" +
		" or clamp_max(avg by (instance) (rate(" + series(mode) + ")), 1)"
}

// nodeGuest names a guest by its target's host, or by its host name where that is only an address.
// Nova makes a guest's id its DMI product UUID.
func nodeGuest(target string, info []model.LabelSet) []idle.Guest {
	guest := idle.Guest{Name: target}
	if host, _, err := net.SplitHostPort(target); err == nil {
		guest.Name = host
	}
	if guest.Name == "localhost" || net.ParseIP(guest.Name) != nil {
		guest.Name = cmp.Or(only(info, "nodename"), target)
	}
	guest.ID = strings.ToLower(only(info, "product_uuid"))
	return []idle.Guest{guest}
}

// only gives a label's value, unless it changed: the address then passed from one guest to another.
func only(info []model.LabelSet, name model.LabelName) (value string) {
	for _, labels := range info {
		next := string(labels[name])
		if value != "" && next != "" && next != value {
			return ""
		}
		value = cmp.Or(value, next)
	}
	return value
}

// domainGuests reads the inovex and the Tinkoff exporter's labels. Domains in
// different cells may share a name; each is then charged with the load of all.
func domainGuests(domain string, info []model.LabelSet) (guests []idle.Guest) {
	for _, labels := range info {
		guest := idle.Guest{
			Name: cmp.Or(string(labels["instance_name"]), domain),
			ID:   string(cmp.Or(labels["instance_id"], labels["uuid"])),
		}
		if !slices.ContainsFunc(guests, func(known idle.Guest) bool { return known.ID == guest.ID }) {
			guests = append(guests, guest)
		}
	}
	if len(guests) == 0 {
		return []idle.Guest{{Name: domain}}
	}
	return guests
}
