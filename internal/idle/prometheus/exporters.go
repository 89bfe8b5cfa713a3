package prometheus

import (
	"cmp"
	"net"
	"slices"
	"strings"

	"github.com/prometheus/common/model"

	"github.com/novacalc/novacalc/internal/idle"
)

// An exporter is one family of metrics. In its queries, $GUESTS stands for
// label matchers and $RANGE for the period that a rate is taken over.
type exporter struct {
	name     string
	label    model.LabelName // tells guests apart
	presence string          // a metric that every guest has
	info     []string        // metrics whose labels name the guest
	identify func(key string, info []model.LabelSet) []owner
	queries  map[idle.Index]string
	sizes    map[idle.Gauge]string
}

// An owner is a guest, with the labels of the series that name it.
type owner struct {
	idle.Guest
	info []model.LabelSet
}

// scrapedWith reports whether a series comes from a target that names the guest.
func (o owner) scrapedWith(series model.Metric) bool {
	return slices.ContainsFunc(o.info, func(info model.LabelSet) bool {
		for name, value := range series {
			if info[name] != value {
				return false
			}
		}
		return true
	})
}

// exporters' queries sum over devices and keep each target's labels, since two targets may use one name for different guests.
func exporters() []exporter {
	perMinute := func(device, metric, matchers string) string {
		return "60 * sum without (" + device + ") (rate(" + metric + "{" + matchers + "$GUESTS}[$RANGE]))"
	}
	return []exporter{{
		name: "node", label: "instance", presence: "node_cpu_seconds_total",
		info: []string{"node_uname_info", "node_dmi_info"}, identify: nodeOwners,
		queries: map[idle.Index]string{
			idle.CPUIdle:         cpuShare("idle"),
			idle.IOWait:          cpuShare("iowait"),
			idle.BytesSent:       perMinute("device", "node_network_transmit_bytes_total", `device!="lo",`),
			idle.BytesReceived:   perMinute("device", "node_network_receive_bytes_total", `device!="lo",`),
			idle.ContextSwitches: perMinute("device", "node_context_switches_total", ""),
			idle.PagingIn:        perMinute("device", "node_vmstat_pgpgin", ""),
			idle.PagingOut:       perMinute("device", "node_vmstat_pgpgout", ""),
		},
		sizes: map[idle.Gauge]string{
			idle.VCPUs:     `count without (cpu, mode) (node_cpu_seconds_total{mode="idle",$GUESTS})`,
			idle.RAMMB:     "node_memory_MemTotal_bytes{$GUESTS} / 2^20",
			idle.UsedRAMMB: "(node_memory_MemTotal_bytes{$GUESTS} - min_over_time(node_memory_MemAvailable_bytes{$GUESTS}[$RANGE])) / 2^20",
		},
	}, {
		name: "libvirt", label: "domain", presence: "libvirt_domain_info_cpu_time_seconds_total",
		info: []string{"libvirt_domain_openstack_info", "libvirt_domain_info_meta"}, identify: domainOwners,
		queries: map[idle.Index]string{
			idle.CPUIdle: "1 - rate(libvirt_domain_info_cpu_time_seconds_total{$GUESTS}[$RANGE])" +
				" / max_over_time(libvirt_domain_info_virtual_cpus{$GUESTS}[$RANGE])",
			idle.BytesSent:     perMinute("target_device", "libvirt_domain_interface_stats_transmit_bytes_total", ""),
			idle.BytesReceived: perMinute("target_device", "libvirt_domain_interface_stats_receive_bytes_total", ""),
			idle.PagingIn:      perMinute("target_device", "libvirt_domain_block_stats_read_bytes_total", "") + " / 1024",
			idle.PagingOut:     perMinute("target_device", "libvirt_domain_block_stats_write_bytes_total", "") + " / 1024",
		},
		sizes: map[idle.Gauge]string{
			idle.VCPUs: "max_over_time(libvirt_domain_info_virtual_cpus{$GUESTS}[$RANGE])", // a bare series keeps its name, which no owner's labels match
			idle.RAMMB: "libvirt_domain_info_maximum_memory_bytes{$GUESTS} / 2^20",
			// usable is the guest's MemAvailable. It stands still where the balloon driver is missing or not polled.
			idle.UsedRAMMB: "(libvirt_domain_info_maximum_memory_bytes{$GUESTS} - min_over_time(libvirt_domain_memory_stats_usable_bytes{$GUESTS}[$RANGE])) / 2^20" +
				" and changes(libvirt_domain_memory_stats_usable_bytes{$GUESTS}[2h]) > 0",
		},
	}}
}

// cpuShare divides by all modes' time, which a reboot or a missed scrape shortens alike.
// Where other modes were dropped at scraping, it falls back on the clock, which errs towards busy.
func cpuShare(mode string) string {
	series := func(mode string) string { return `node_cpu_seconds_total{mode=~"` + mode + `",$GUESTS}[$RANGE]` }
	sum := func(mode string) string { return "sum without (cpu, mode) (rate(" + series(mode) + "))" }
	return "(" + sum(mode) + " / " + sum(".+") + " and " + sum("user") + " and " + sum("system") + ")" +
		" or clamp_max(avg without (cpu, mode) (rate(" + series(mode) + ")), 1)"
}

// nodeOwners names a guest by its target's host, or by its host name where that is only an address.
// Nova makes a guest's id its DMI product UUID.
func nodeOwners(target string, info []model.LabelSet) []owner {
	guest := idle.Guest{Name: target}
	if host, _, err := net.SplitHostPort(target); err == nil {
		guest.Name = host
	}
	if guest.Name == "localhost" || net.ParseIP(guest.Name) != nil {
		guest.Name = cmp.Or(only(info, "nodename"), target)
	}
	guest.ID = strings.ToLower(only(info, "product_uuid"))
	return []owner{{Guest: guest}}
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

// domainOwners reads the inovex and the Tinkoff exporter's labels. Domains in different cells may share a name.
func domainOwners(domain string, info []model.LabelSet) (owners []owner) {
	for _, labels := range info {
		guest := idle.Guest{
			Name: cmp.Or(string(labels["instance_name"]), domain),
			ID:   string(cmp.Or(labels["instance_id"], labels["uuid"])),
		}
		i := slices.IndexFunc(owners, func(known owner) bool { return known.ID == guest.ID })
		if i < 0 {
			i, owners = len(owners), append(owners, owner{Guest: guest})
		}
		owners[i].info = append(owners[i].info, labels)
	}
	if len(owners) == 0 {
		return []owner{{Guest: idle.Guest{Name: domain}}}
	}
	return owners
}
