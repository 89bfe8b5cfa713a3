package plan_test

import (
	"testing"

	"github.com/novacalc/novacalc/scheduler"
	"github.com/novacalc/novacalc/scheduler/internal/testcloud"
	"github.com/novacalc/novacalc/scheduler/plan"
)

func TestASearchEndsEarlyOnlyWhereNodesCannotHelp(t *testing.T) {
	const hosts = `hosts:
- {name: old, count: 4, ram_gb: 256, cores: 64, osds: 2, osd_type: ssd, osd_size_gb: 1000}
- {name: new, count: 0, ram_gb: 256, cores: 64, osds: 2, osd_type: hdd, osd_size_gb: 1000, price: 1}
server_groups: [{name: apart, policy: anti-affinity}]
`
	const twoPools = "ceph: {pools: [{name: vms, use: [ephemeral], device_class: ssd}, {name: volumes, use: [volumes]}]}"
	for name, c := range map[string]struct {
		ceph, request string
		enough        bool
	}{
		"a class that the node lacks": {twoPools, "flavor: m1.large, count: 100", false},
		"a quota":                     {"ceph: {pools: [{name: vms, quota_gb: 500}]}", "flavor: m1.large, count: 100", false},
		"no spare copy":               {"ceph: {failure_domain: osd, replicas: 2, min_size: 2}", "flavor: m1.large, count: 100", false},
		"a trait that no node has":    {"", `flavor: {name: f, vcpus: 1, ram_mb: 512, extra_specs: {"trait:CUSTOM_X": required}}`, false},
		"one very large volume":       {twoPools, "flavor: m1.tiny, volume_gb: 40000", true},
		"a large multi-create":        {"", "flavor: m1.tiny, count: 90, group: apart, atomic: true", true},
	} {
		cloud, most := testcloud.Load(t, hosts+c.ceph, "", "requests: [{"+c.request+"}]"), 0
		options := scheduler.Options{Progress: func(hosts, _ int) { most = max(most, hosts) }}
		size := resultOf(plan.Size(t.Context(), cloud, plan.SizeOptions{Goal: oneHost, Requests: cloud.Requests, Scheduler: options}))
		mixed := resultOf(plan.Size(t.Context(), cloud, plan.SizeOptions{Goal: oneHost, Requests: cloud.Requests, Scheduler: options, Combine: true}))
		forecast := resultOf(plan.Forecast(t.Context(), cloud, plan.ForecastOptions{Goal: oneHost, Monthly: cloud.Requests, Horizon: 1, Scheduler: options}))
		if (size.Add != nil) != c.enough || (mixed.Add != nil) != c.enough || (forecast.Unmet == "") != c.enough || most > 300 {
			t.Errorf("%s: size says %q and forecast %q, after a trial with %d hosts", name, size.Quotes[0].Reason, forecast.Unmet, most)
		}
	}
}
